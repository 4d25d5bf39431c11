//! Reads single elements: names to declare, and formulas to parse and type.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use skep_syntax::event_b::{PRIME, parse_formula};
use skep_syntax::tree::{Expr, ExprKind, Name, Note};
use skep_syntax::{Diagnostic, Dialect, Sources, Span};

use super::component::{Component, Element};
use super::text::lines;
use crate::typing::Checker;
use crate::{Formula, Machine, Type, Variable};

type Parse<T> = fn(Span, &str, &dyn Fn(&str) -> bool) -> Result<T, Vec<Diagnostic>>;

pub(super) struct Scope<'a> {
    pub checker: Checker<'static>,
    sources: &'a Sources,
    /// Every name that any component declares.
    declared: FxHashSet<&'a str>,
}

impl Element {
    pub fn description(&self) -> Option<Arc<str>> {
        Some(lines(&self.comment).join(" ")).filter(|comment| !comment.is_empty()).map(Arc::from)
    }

    /// `prefix` goes before the label.
    pub fn note(&self, prefix: &str) -> Option<Arc<Note>> {
        let label = (!self.label.is_empty()).then(|| format!("{prefix}{}", self.label).into());
        Some(Arc::new(Note { label, description: self.description(), ..Note::default() }))
    }
}

impl<'a> Scope<'a> {
    pub fn new(name: &str, components: &'a [Component], sources: &'a Sources) -> Self {
        let names = |it: &'a Component| {
            itertools::chain!(&it.sets, &it.names, it.events.iter().flat_map(|event| &event.parameters))
        };
        Self {
            checker: Checker::new(Machine { dialect: Dialect::EventB, ..Machine::empty(name) }),
            sources,
            declared: components.iter().flat_map(names).map(|it| it.text.as_str()).collect(),
        }
    }

    /// Reports an element that cannot be read.
    pub fn is_readable(&mut self, element: &Element, what: &str) -> bool {
        if [&element.label, &element.text].iter().any(|it| it.contains(char::REPLACEMENT_CHARACTER)) {
            self.checker.error(element.label_span, "this has bytes that are not UTF-8", "save the file as UTF-8");
        } else if element.text.is_empty() {
            let message = format!("this is unfinished: it has no {what}");
            self.checker.error(element.label_span, message, "finish or delete it in Rodin");
        } else {
            return !self.checker.has_stopped();
        }
        false
    }

    pub fn parse<T>(&mut self, element: &Element, what: &str, parse: Parse<T>) -> Option<T> {
        self.is_readable(element, what).then_some(())?;
        let tree = parse(element.span, &self.sources[element.span.file].text, &|word| self.declared.contains(word));
        tree.map_err(|errors| errors.into_iter().for_each(|error| self.checker.report(error))).ok()
    }

    pub fn formula(&mut self, element: &Element, ty: &Type, prefix: &str) -> Option<Formula> {
        let expr = self.parse(element, if *ty == Type::Predicate { "predicate" } else { "formula" }, parse_formula)?;
        Some(Formula { note: element.note(prefix), ..self.checker.expect(&expr, ty, None) })
    }

    /// The name that an element declares.
    pub fn name(&mut self, element: &Element) -> Option<Name> {
        match self.parse(element, "name", parse_formula)? {
            Expr { kind: ExprKind::Name(text), span, .. } if !text.ends_with(PRIME) => {
                Some(Name { text, span, description: element.description() })
            }
            _ => {
                self.checker.error(element.span, "this is not a name", "use letters, digits and `_`");
                None
            }
        }
    }

    /// A variable whose name nothing in scope has.
    pub fn variable(&mut self, element: &Element) -> Option<Variable> {
        let name = self.name(element)?;
        if self.checker.lookup(&name.text).is_some() {
            self.checker.declared_twice(&name);
        }
        Some(self.checker.variable(&name, None))
    }
}
