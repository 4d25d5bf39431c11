//! The DEFINITIONS form of VisB, where B records describe elements.

use itertools::Itertools;
use skep_eval::Expression;
use skep_explore::Typed;
use skep_model::Type;
use skep_syntax::Span;
use skep_value::control;

use super::{Context, Hover, Sheet};
use crate::click::Click;
use crate::scope::{Scope, evaluate};
use crate::svg::{Document, ElementId};

const MAX_RECORDS: usize = 200_000;
/// The fields that are no attributes.
const SPECIAL: [&str; 10] =
    ["id", "svg_class", "event", "predicate", "predicates", "hovers", "children", "group_id", "comment", "optional"];

/// In the order in which they apply.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Box,
    Contents,
    Objects,
    Hovers,
    Events,
    Updates,
}

impl Role {
    const ALL: [(Self, &str); 6] = [
        (Self::Box, "VISB_SVG_BOX"),
        (Self::Contents, "VISB_SVG_CONTENTS"),
        (Self::Objects, "VISB_SVG_OBJECTS"),
        (Self::Hovers, "VISB_SVG_HOVERS"),
        (Self::Events, "VISB_SVG_EVENTS"),
        (Self::Updates, "VISB_SVG_UPDATES"),
    ];
}

/// One definition, such as `VISB_SVG_OBJECTS2`.
pub struct Table {
    pub role: Role,
    pub name: String,
    pub span: Span,
    expression: Result<Expression, String>,
}

impl Table {
    pub fn all(context: Context) -> Vec<Self> {
        let family = |(role, prefix)| {
            context.glue.family(prefix).map(move |it| {
                let expression = context.scope.compile(&it.name.text);
                Self { role, name: it.name.text.to_string(), span: it.name.span, expression }
            })
        };
        Role::ALL.into_iter().flat_map(family).collect()
    }

    pub fn value(&self, context: Context) -> Result<Typed, String> {
        evaluate(self.expression.as_ref().map_err(String::clone)?, context.state)
    }

    pub fn apply(&self, value: Result<&Typed, &String>, scope: &Scope, sheet: &mut Sheet) {
        sheet.has_gaps |= value.is_err();
        let applied = value.map_err(String::clone).and_then(|value| match self.role {
            Role::Contents => {
                let warnings = sheet.document.paste(&scope.text(value)).map_err(|error| error.message)?;
                warnings.into_iter().next().map_or(Ok(()), |warning| Err(warning.message))
            }
            _ => self.apply_records(&records(value)?, scope, sheet),
        });
        if let Err(message) = applied {
            sheet.complain(self.span, format!("`{}`: {message}", self.name));
        }
    }

    /// The attributes that it gives one element.
    pub fn attributes_of(&self, id: &str, context: Context) -> Vec<(String, String)> {
        let records = self.value(context).and_then(|value| records(&value)).unwrap_or_default();
        let names = |it: Typed| spellings(&it, context.scope).iter().any(|name| name == id);
        let own = records.iter().filter(|record| record.field("id").is_some_and(names));
        own.flat_map(|record| attributes(record, context.scope).map(|(name, text)| (name.to_owned(), text))).collect()
    }

    fn apply_records(&self, records: &[Typed], scope: &Scope, sheet: &mut Sheet) -> Result<(), String> {
        let (mut outcome, mut placed) = (Ok(()), Vec::new());
        for record in records {
            control::spend(16).map_err(|fault| fault.to_string())?;
            let id = record.field("id");
            let known = id.as_ref().and_then(|id| find(&sheet.document, id, scope));
            let element = match (self.role, known, record.field("svg_class")) {
                (Role::Box, ..) => Document::ROOT,
                (_, Some(element), _) => element,
                (Role::Objects, None, Some(class)) => {
                    let id = id.map(|id| spelling(&id, "_", scope));
                    sheet.document.append(Document::ROOT, &scope.text(&class), id.as_deref())
                }
                (role, ..) => {
                    outcome = outcome.and(Err(match id {
                        _ if role == Role::Objects => "an object needs `svg_class`".to_owned(),
                        Some(id) => format!("the drawing has no element `{}`", spelling(&id, "_", scope)),
                        None => "a record needs `id`".to_owned(),
                    }));
                    continue;
                }
            };
            match self.role {
                Role::Hovers => add_hovers(record, element, scope, sheet),
                Role::Events => {}
                Role::Objects if known.is_some() => {}
                _ => attributes(record, scope).for_each(|(name, text)| sheet.document.set(element, name, text)),
            }
            if self.role != Role::Updates {
                outcome = outcome.and(self.add_behaviour(record, element, scope, sheet));
                placed.push((record, element));
            }
        }
        let moves = placed.into_iter().flat_map(|(record, element)| nesting(record, element, scope, &sheet.document));
        let moves = moves.collect_vec();
        sheet.document.regroup(moves);
        outcome
    }

    fn add_behaviour(
        &self,
        record: &Typed,
        element: ElementId,
        scope: &Scope,
        sheet: &mut Sheet,
    ) -> Result<(), String> {
        for hovers in record.field("hovers").iter().flat_map(records).flatten() {
            add_hovers(&hovers, element, scope, sheet);
        }
        let Some(operation) = record.field("event").map(|it| scope.text(&it)).filter(|it| !it.is_empty()) else {
            return Ok(());
        };
        let fields = ["predicate", "predicates"].into_iter().filter_map(|name| record.field(name));
        let texts =
            fields.flat_map(|it| it.elements(MAX_RECORDS).unwrap_or_else(|_| vec![it])).flat_map(|it| it.parts());
        let predicates = texts.filter(|it| it.ty == Type::Text).map(|it| scope.text(&it)).collect();
        let click = Click { operation, predicates, span: self.span };
        click.operation_id(scope)?;
        sheet.behaviour(element).clicks.push(click);
        Ok(())
    }
}

/// The records in any nesting of sets, sequences and tuples.
fn records(typed: &Typed) -> Result<Vec<Typed>, String> {
    let parts = match typed.ty {
        Type::Record(_) => return Ok(vec![typed.clone()]),
        Type::Pair(_) => typed.parts().into_iter().filter(|part| part.ty != Type::Integer).collect(),
        Type::Set(_) => typed.elements(MAX_RECORDS)?,
        _ => return Err("this must be a record, or a set or tuple of records".into()),
    };
    let all: Vec<_> = parts.iter().map(records).flatten_ok().take(MAX_RECORDS + 1).try_collect()?;
    if all.len() > MAX_RECORDS { Err(format!("this has more than {MAX_RECORDS} records")) } else { Ok(all) }
}

fn attributes<'a>(record: &'a Typed, scope: &'a Scope) -> impl Iterator<Item = (&'a str, String)> {
    record
        .fields()
        .filter(|(name, _)| !SPECIAL.contains(name))
        .map(|(name, it)| (name, attribute_text(name, &it, scope)))
}

pub fn attribute_text(attribute: &str, typed: &Typed, scope: &Scope) -> String {
    match (attribute, &typed.ty) {
        ("visibility", Type::Bool | Type::Predicate) => {
            if typed.value == true.into() { "visible" } else { "hidden" }.into()
        }
        _ => scope.text(typed),
    }
}

fn spelling(id: &Typed, separator: &str, scope: &Scope) -> String {
    id.parts().iter().map(|part| scope.text(part)).join(separator)
}

/// ProB spells `("slot", 1)` as `slot_1`, but its manual says `slot1`.
fn spellings(id: &Typed, scope: &Scope) -> [String; 2] {
    ["_", ""].map(|separator| spelling(id, separator, scope))
}

fn find(document: &Document, id: &Typed, scope: &Scope) -> Option<ElementId> {
    document.find(&spelling(id, "_", scope)).or_else(|| document.find(&spelling(id, "", scope)))
}

fn add_hovers(record: &Typed, element: ElementId, scope: &Scope, sheet: &mut Sheet) {
    let target = record.field("id").and_then(|id| find(&sheet.document, &id, scope)).unwrap_or(element);
    let id = sheet.document.rendered_id(target).into_owned();
    let hover = |(name, enter): (&str, _)| Hover { id: id.clone(), attribute: name.to_owned(), enter, leave: None };
    sheet.behaviour(element).hovers.extend(attributes(record, scope).map(hover));
}

/// The parents and children that a record asks for.
fn nesting(record: &Typed, element: ElementId, scope: &Scope, document: &Document) -> Vec<(ElementId, ElementId)> {
    let parent = record.field("group_id").and_then(|id| find(document, &id, scope));
    let ids = record.field("children").and_then(|children| children.elements(MAX_RECORDS).ok()).unwrap_or_default();
    let children = ids.iter().filter_map(|id| find(document, id, scope));
    parent.map(|parent| (parent, element)).into_iter().chain(children.map(|child| (element, child))).collect()
}
