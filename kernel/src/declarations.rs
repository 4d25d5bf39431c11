//! Where each name of a model is declared.

use std::collections::HashMap;
use std::sync::Arc;

use skep_model::{Effect, Formula, Head, Machine, Statement, Variable};
use skep_syntax::{Span, with_deep_stack};

pub struct Declarations(HashMap<Arc<str>, Vec<Declaration>>);

struct Declaration {
    span: Span,
    /// `None` for a name that is visible everywhere.
    scope: Option<Span>,
}

impl Declarations {
    pub fn new(machine: &Machine) -> Self {
        let mut found = Self(HashMap::new());
        found.variables(machine.constants.iter().chain(&machine.variables), None);
        found.variables(machine.abstractions.iter().flat_map(|it| &it.variables), None);
        for carrier in &machine.carriers {
            for name in carrier.elements.iter().flatten().chain([&carrier.name]) {
                found.add(name, carrier.span, None);
            }
        }
        machine.definitions.iter().for_each(|it| found.add(&it.name.text, it.name.span, None));
        with_deep_stack(|| {
            for operation in machine.routines.iter().chain(&machine.operations) {
                found.add(&operation.name, operation.span, None);
                let names = || operation.parameters.iter().chain(&operation.outputs);
                found.variables(names(), Some(names().fold(operation.body.span, |scope, it| scope.to(it.span))));
                found.statement(&operation.body);
            }
            found.statement(&machine.initialisation);
            let formulas = machine.properties.iter().chain(&machine.invariant).chain(&machine.assertions);
            formulas.for_each(|formula| found.formula(formula));
        });
        found
    }

    /// The declaration that a name means at a place.
    pub fn find(&self, name: &str, at: Span) -> Option<Span> {
        let visible = self.0.get(name)?.iter().filter(|it| it.scope.is_none_or(|scope| scope.encloses(at)));
        let distance =
            |it: &&Declaration| (it.scope.map_or(u32::MAX, |scope| scope.end - scope.start), it.span.file != at.file);
        visible.min_by_key(distance).map(|it| it.span)
    }

    /// Each name that is visible everywhere, in no particular order.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, all)| all.iter().any(|it| it.scope.is_none())).map(|(name, _)| &**name)
    }

    fn add(&mut self, name: &Arc<str>, span: Span, scope: Option<Span>) {
        self.0.entry(name.clone()).or_default().push(Declaration { span, scope });
    }

    fn variables<'a>(&mut self, variables: impl IntoIterator<Item = &'a Variable>, scope: Option<Span>) {
        variables.into_iter().for_each(|variable| self.add(&variable.name, variable.span, scope));
    }

    fn statement(&mut self, statement: &Statement) {
        if let Effect::Any(names, ..) | Effect::Local(names, _) = &statement.effect {
            // The stand-ins of `x :: S` carry the name of the variable that they are assigned to.
            let declared: Vec<_> = names.iter().filter(|it| self.find(&it.name, it.span).is_none()).collect();
            self.variables(declared, Some(statement.span));
        }
        let (formulas, statements) = statement.parts();
        formulas.into_iter().for_each(|formula| self.formula(formula));
        statements.into_iter().for_each(|statement| self.statement(statement));
    }

    fn formula(&mut self, formula: &Formula) {
        formula.any(&mut |part| {
            if let Head::Bind(_, names) = &part.head {
                self.variables(names, Some(part.span));
            }
            false
        });
    }
}
