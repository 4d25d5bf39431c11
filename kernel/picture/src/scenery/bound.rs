//! A drawing whose attributes and clicks are bound by VisB glue.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use skep_eval::{Action, Expression};
use skep_explore::Typed;
use skep_model::{Formula, OperationId};
use skep_syntax::Span;
use skep_value::control;

use super::records::{Role, Table, attribute_text};
use super::{Context, Hover, Sheet};
use crate::click::{Click, Pointer};
use crate::glue::{Allowance, Data, Entry, Instance};
use crate::scope::evaluate;
use crate::svg::Document;

/// The keys of an entry that are no attributes.
const RESERVED: [&str; 9] = ["id", "attr", "value", "svg_class", "comment", "optional", "override", "for", "repeat"];

/// What sets an attribute, and what that gives in a state.
#[derive(Clone, Debug)]
pub struct Binding {
    pub attribute: String,
    pub formula: String,
    pub value: Result<String, String>,
    pub span: Span,
}

/// Where an entry stands, and whether it may fail in silence.
#[derive(Clone, Copy)]
struct Origin {
    span: Span,
    optional: bool,
}

impl Origin {
    fn of(entry: &Entry) -> Self {
        Self { span: entry.span, optional: entry.data.text("optional") == Some("true") }
    }

    fn complain(self, sheet: &mut Sheet, message: impl Into<String>) {
        if !self.optional {
            sheet.complain(self.span, message);
        }
    }
}

enum Rule {
    Always(Arc<Expression>),
    ByEnabling { operation: OperationId, conjuncts: Vec<Formula>, enabled: Arc<Expression>, disabled: Arc<Expression> },
}

struct Item {
    rule: Rule,
    text: String,
    origin: Origin,
}

struct Event {
    id: String,
    click: Option<Click>,
    hovers: Vec<Hover>,
    origin: Origin,
}

type Values = Vec<Result<Typed, String>>;

#[derive(Default)]
pub struct Bound {
    /// The drawing with the literal objects, and the problems found while compiling.
    base: Sheet,
    tables: Vec<Table>,
    /// By id, attribute, and for `class` the formula, as several items may each add a class.
    items: IndexMap<(String, String, String), Item, FxBuildHasher>,
    events: Vec<Event>,
    /// The last sheet with the objects of the tables, and their values. Mostly these never change.
    built: Mutex<Option<(Values, Sheet)>>,
}

struct Compiler<'a> {
    bound: Bound,
    context: Context<'a>,
    compiled: FxHashMap<String, Result<Arc<Expression>, String>>,
    allowance: Allowance,
}

fn required(data: &Data, key: &str, instance: &Instance) -> Result<String, String> {
    data.text(key).map(|text| instance.fill(text)).ok_or_else(|| format!("`{key}` is missing here"))
}

/// Both the `attr` and `value` pair, and every key that is an attribute.
fn attributes(data: &Data) -> impl Iterator<Item = (&str, &str, Span)> {
    let pair = data.member("value").and_then(|it| Some((data.text("attr")?, it.value.as_text()?, it.span)));
    let keys = data.members().iter().filter(|member| !RESERVED.contains(&member.key.as_str()));
    pair.into_iter().chain(keys.filter_map(|it| Some((it.key.as_str(), it.value.as_text()?, it.span))))
}

impl Compiler<'_> {
    fn each(&mut self, entries: &[Entry], add: fn(&mut Self, &Entry, &Instance) -> Result<(), String>) {
        let Context { scope, state, .. } = self.context;
        let integer = |text: &str| {
            let bound = scope.read(text, &[], Some(&skep_model::Type::Integer))?;
            if scope.model().machine().variables.iter().any(|variable| bound.mentions(variable.id)) {
                return Err(format!("the bound `{text}` must not depend on variables"));
            }
            evaluate(&Expression::new(&scope.layout, &bound), state)?.value.as_word().map_err(|it| it.to_string())
        };
        for entry in entries {
            let outcome = entry.instances(&mut self.allowance, integer).and_then(|instances| {
                // One round that fails does not stop the others.
                instances.iter().try_fold(Ok(()), |outcome, instance| {
                    control::spend(64).map(|()| outcome.and(add(self, entry, instance))).map_err(|it| it.to_string())
                })?
            });
            if let Err(message) = outcome {
                Origin::of(entry).complain(&mut self.bound.base, message);
            }
        }
    }

    fn expression(&mut self, text: &str) -> Result<Arc<Expression>, String> {
        self.compiled.entry(text.to_owned()).or_insert_with(|| self.context.scope.compile(text).map(Arc::new)).clone()
    }

    fn object(&mut self, entry @ Entry { data, .. }: &Entry, instance: &Instance) -> Result<(), String> {
        let (class, id) = (required(data, "svg_class", instance)?, required(data, "id", instance).ok());
        let document = &mut self.bound.base.document;
        if id.as_ref().is_none_or(|id| document.find(id).is_none()) {
            let element = document.append(Document::ROOT, &class, id.as_deref());
            attributes(data).for_each(|(name, value, _)| document.set(element, name, instance.fill(value)));
        }
        if data.member("event").is_some() {
            self.event(entry, instance)?;
        }
        Ok(())
    }

    fn item(&mut self, entry: &Entry, instance: &Instance) -> Result<(), String> {
        let id = required(&entry.data, "id", instance)?;
        for (attribute, text, span) in attributes(&entry.data) {
            let (text, origin) = (instance.fill(text), Origin { span, ..Origin::of(entry) });
            match self.expression(&text) {
                Ok(expression) => self.bind(&id, attribute, Item { rule: Rule::Always(expression), text, origin }),
                Err(message) => origin.complain(&mut self.bound.base, format!("`{attribute}` of `{id}`: {message}")),
            }
        }
        let is_whole = entry.data.member("attr").is_some() == entry.data.member("value").is_some();
        if is_whole { Ok(()) } else { Err("`attr` and `value` go together".into()) }
    }

    fn bind(&mut self, id: &str, attribute: &str, item: Item) {
        let distinction = if attribute == "class" { item.text.clone() } else { String::new() };
        self.bound.items.insert((id.to_owned(), attribute.to_owned(), distinction), item);
    }

    fn event(&mut self, entry: &Entry, instance: &Instance) -> Result<(), String> {
        let (data, origin, scope) = (&entry.data, Origin::of(entry), self.context.scope);
        let id = required(data, "id", instance)?;
        let hover = |hover: &Data| {
            Ok(Hover {
                id: required(hover, "id", instance).unwrap_or_else(|_| id.clone()),
                attribute: required(hover, "attr", instance)?,
                enter: required(hover, "enter", instance)?,
                leave: required(hover, "leave", instance).ok(),
            })
        };
        let hovers = data.list("hovers").iter().map(hover).collect::<Result<_, String>>()?;
        let predicates = data.list("predicates").iter().filter_map(Data::as_text).map(|it| instance.fill(it)).collect();
        let operation = required(data, "event", instance).ok().filter(|name| !name.trim().is_empty());
        let click = operation.map(|operation| Click { operation, predicates, span: entry.span });
        let is_known = click.as_ref().map(|click| click.operation_id(scope)).transpose();
        self.bound.events.push(Event {
            id: id.clone(),
            click: click.clone().filter(|_| is_known.is_ok()),
            hovers,
            origin,
        });
        is_known?;
        let Some(click) = click else { return Ok(()) };
        for item in data.list("items") {
            let (operation, conjuncts) = click.conjuncts(scope, Pointer::default())?;
            let (on, off) = (required(item, "enabled", instance)?, required(item, "disabled", instance)?);
            let rule = Rule::ByEnabling {
                operation,
                conjuncts,
                enabled: self.expression(&on)?,
                disabled: self.expression(&off)?,
            };
            let text = format!("IF ENABLED({:?}) THEN {on} ELSE {off} END", click.operation);
            self.bind(
                &required(item, "id", instance).unwrap_or_else(|_| id.clone()),
                &required(item, "attr", instance)?,
                Item { rule, text, origin },
            );
        }
        Ok(())
    }

    /// Glue can have many thousands of events, so their predicates are read on a click. One of each entry is read now.
    fn check_predicates(&mut self) {
        let Bound { events, base, .. } = &mut self.bound;
        for event in events.chunk_by(|a, b| a.origin.span == b.origin.span).map(|it| &it[0]).take(200) {
            if let Some(Err(message)) =
                event.click.as_ref().map(|it| it.conjuncts(self.context.scope, Pointer::default()))
            {
                event.origin.complain(base, format!("the click on `{}`: {message}", event.id));
            }
        }
    }
}

impl Item {
    fn value(&self, attribute: &str, context: Context) -> Result<String, String> {
        let expression = match &self.rule {
            Rule::Always(expression) => expression,
            Rule::ByEnabling { operation, conjuncts, enabled, disabled } => {
                let found =
                    context.animator.steps_satisfying(context.state, Action::Operation(*operation), conjuncts, 1);
                match found.faults.first() {
                    _ if !found.steps.is_empty() => enabled,
                    Some(fault) => return Err(format!("it is not known whether the event is enabled: {fault}")),
                    None => disabled,
                }
            }
        };
        Ok(attribute_text(attribute, &evaluate(expression, context.state)?, context.scope))
    }
}

impl Bound {
    pub fn new(context: Context) -> Self {
        let base = Sheet { document: context.glue.drawing.clone(), ..Sheet::default() };
        let bound = Self { base, tables: Table::all(context), ..Self::default() };
        let mut compiler = Compiler { bound, context, compiled: FxHashMap::default(), allowance: Allowance::default() };
        compiler.each(&context.glue.objects, Compiler::object);
        compiler.each(&context.glue.events, Compiler::event);
        compiler.each(&context.glue.items, Compiler::item);
        compiler.check_predicates();
        compiler.bound
    }

    pub fn draw(&self, context: Context) -> Sheet {
        let mut sheet = self.with_objects(context);
        for table in self.tables.iter().filter(|table| table.role == Role::Updates) {
            table.apply(table.value(context).as_ref(), context.scope, &mut sheet);
        }
        for ((id, attribute, _), item) in &self.items {
            match sheet.document.find(id).map(|element| (element, item.value(attribute, context))) {
                Some((element, Ok(text))) => sheet.document.set(element, attribute, text),
                Some((_, Err(message))) => {
                    sheet.leave_gap(item.origin.span, format!("`{attribute}` of `{id}`: {message}"))
                }
                None => item.origin.complain(&mut sheet, format!("the drawing has no element `{id}`")),
            }
        }
        sheet
    }

    fn with_objects(&self, context: Context) -> Sheet {
        let tables = self.tables.iter().filter(|table| table.role != Role::Updates);
        let values: Values = tables.clone().map(|table| table.value(context)).collect();
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sheet)) = built.as_ref().filter(|(known, _)| *known == values) {
            return sheet.clone();
        }
        let mut sheet = self.base.clone();
        tables.zip(&values).for_each(|(table, value)| table.apply(value.as_ref(), context.scope, &mut sheet));
        for Event { id, click, hovers, origin } in &self.events {
            let Some(element) = sheet.document.find(id) else {
                origin.complain(&mut sheet, format!("the drawing has no element `{id}`"));
                continue;
            };
            let behaviour = sheet.behaviour(element);
            behaviour.hovers.extend_from_slice(hovers);
            if let Some(click) = click {
                // Events in one file add up to a choice. Those of an including file replace them.
                behaviour.clicks.retain(|earlier| earlier.span.file == click.span.file);
                behaviour.clicks.push(click.clone());
            }
        }
        built.insert((values, sheet)).1.clone()
    }

    pub fn bindings(&self, id: &str, context: Context) -> Vec<Binding> {
        let tables = self.tables.iter().filter(|table| matches!(table.role, Role::Objects | Role::Updates));
        let from_tables = tables.flat_map(|table| {
            let binding = |(attribute, text)| Binding {
                attribute,
                formula: table.name.clone(),
                value: Ok(text),
                span: table.span,
            };
            table.attributes_of(id, context).into_iter().map(binding)
        });
        let from_items = self.items.iter().filter(|(key, _)| key.0 == id).map(|((_, attribute, _), item)| Binding {
            attribute: attribute.clone(),
            formula: item.text.clone(),
            value: item.value(attribute, context),
            span: item.origin.span,
        });
        from_tables.chain(from_items).collect()
    }
}
