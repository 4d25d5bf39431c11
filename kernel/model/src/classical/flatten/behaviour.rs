//! A component's variables, invariant, initialisation and operations.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use skep_syntax::tree::{self, Clauses, Link};

use super::{Flattener, Unit, append};
use crate::typing::{ByName, Checker, Entity};
use crate::{Abstraction, Effect, Formula, Operation, Statement, Variable, VariableId};

impl Unit {
    pub(super) fn renamed(&self, name: &Arc<str>) -> Arc<str> {
        if self.prefix.is_empty() { name.clone() } else { format!("{}{name}", self.prefix).into() }
    }

    fn keeps(&self, formula: &Formula) -> bool {
        self.dropped.is_empty()
            || !formula.any(&mut |part| part.variable().is_some_and(|id| self.dropped.contains_key(&id)))
    }

    /// Leaves out the proof annotations that speak of dropped variables.
    fn prune(&self, statement: &mut Statement) {
        if let Effect::While { invariant: claim, .. } | Effect::Assert(claim, _) | Effect::Precondition(claim, _) =
            &mut statement.effect
        {
            retain_conjuncts(claim, |conjunct| self.keeps(conjunct));
        }
        statement.parts_mut().1.into_iter().for_each(|part| self.prune(part));
    }
}

fn retain_conjuncts(predicate: &mut Formula, keep: impl Fn(&Formula) -> bool) {
    if !keep(predicate) {
        let kept = predicate.clone().into_conjuncts().into_iter().filter(keep).collect();
        *predicate = Formula { span: predicate.span, ..Formula::conjunction(kept) };
    }
}

impl Flattener {
    pub(super) fn behaviour(&mut self, clauses: &Clauses, unit: &mut Unit, abstraction: Option<&Unit>) {
        self.variables(clauses, unit, abstraction);
        let invariant = clauses.invariant.as_ref().map(|invariant| self.checker.predicate(invariant, None));
        let mut kept = invariant.map(Formula::into_conjuncts).unwrap_or_default();
        let gluing = kept.extract_if(.., |conjunct| !unit.keeps(conjunct)).collect();
        self.checker.retry();
        let assertions =
            clauses.assertions.iter().flat_map(|assertion| self.checker.predicate(assertion, None).into_conjuncts());
        let inherited = |select: fn(&Unit) -> &Vec<Formula>| abstraction.map(select).cloned().unwrap_or_default();
        unit.assertions =
            inherited(|unit| &unit.assertions).into_iter().chain(assertions).filter(|it| unit.keeps(it)).collect();
        unit.invariant = inherited(|unit| &unit.invariant).into_iter().filter(|it| unit.keeps(it)).collect();
        append(&mut unit.invariant, kept);
        if let Some(abstraction) = abstraction {
            let newly_dropped = unit.dropped.iter().filter(|(id, _)| !abstraction.dropped.contains_key(*id));
            let variables = newly_dropped.map(|(_, (_, variable))| variable.clone()).collect();
            let name = abstraction.name.clone();
            self.checker.machine.abstractions.push(Abstraction { name, variables, gluing, refined_events: Vec::new() });
        }

        self.checker.callable.clear();
        for linked in &unit.links {
            for (name, &routine) in &self.units[linked.unit].operations {
                let name: Arc<str> = format!("{}{name}", linked.renaming).into();
                if linked.link == Link::Extends {
                    unit.operations.insert(name.clone(), routine);
                }
                self.checker.callable.insert(name, routine);
            }
        }
        unit.initialisation = match &clauses.initialisation {
            Some(initialisation) => Some(self.concrete_statement(initialisation, unit)),
            None => abstraction
                .and_then(|unit| unit.initialisation.clone())
                .filter(|it| self.dropped_in(it, unit).is_none()),
        };
        self.operations(clauses, unit, abstraction);
    }

    fn variables(&mut self, clauses: &Clauses, unit: &mut Unit, abstraction: Option<&Unit>) {
        for linked in &unit.links {
            let visible = self.units[linked.unit].visible.iter();
            unit.visible.extend(
                visible.map(|(name, variable)| (format!("{}{name}", linked.renaming).into(), variable.clone())),
            );
        }
        let linked: FxHashSet<VariableId> = unit.visible.values().map(|variable| variable.id).collect();
        let inherited = |name: &str| abstraction?.visible.get(name).filter(|variable| !linked.contains(&variable.id));
        unit.concrete = abstraction.map(|unit| unit.concrete.clone()).unwrap_or_default();
        let mut own: ByName<Variable> = unit
            .concrete
            .iter()
            .filter(|name| !unit.visible.contains_key(*name))
            .filter_map(|name| Some((name.clone(), inherited(name)?.clone())))
            .collect();
        let mut declared = FxHashSet::default();
        own.reserve(clauses.concrete_variables.len() + clauses.abstract_variables.len());
        let listed = clauses.concrete_variables.iter().chain(&clauses.abstract_variables);
        for name in &listed.flat_map(|name| self.checker.listed_names(name)).collect_vec() {
            if !declared.insert(name.text.clone()) || unit.statics.contains_key(&name.text) {
                self.checker.declared_twice(name);
            }
            // A refinement may declare again what an included machine holds; the two are one variable.
            if abstraction.is_some() && unit.visible.contains_key(&name.text) {
                continue;
            }
            let fresh = || Variable { name: unit.renamed(&name.text), ..self.checker.variable(name, None) };
            own.insert(name.text.clone(), inherited(&name.text).cloned().unwrap_or_else(fresh));
        }
        unit.concrete.extend(clauses.concrete_variables.iter().map(|name| name.text.clone()));
        unit.variables = own.values().cloned().collect();
        let assignable: FxHashSet<VariableId> = own.values().map(|variable| variable.id).collect();
        if unit.visible.is_empty() {
            unit.visible = own
        } else {
            unit.visible.extend(own)
        }

        if let Some(abstraction) = abstraction {
            let kept: FxHashSet<VariableId> = unit.visible.values().map(|variable| variable.id).collect();
            let earlier = abstraction.dropped.values().cloned();
            let all = earlier.chain(abstraction.visible.clone()).filter(|(_, variable)| !kept.contains(&variable.id));
            unit.dropped = all.map(|(name, variable)| (variable.id, (name, variable))).collect();
        }
        let readable = unit.dropped.values().map(|(name, variable)| (name, variable)).chain(&unit.visible);
        let entity =
            |it: &Variable| if assignable.contains(&it.id) { Entity::Variable } else { Entity::Constant }(it.clone());
        self.checker.globals.reserve(unit.dropped.len() + unit.visible.len());
        self.checker.globals.extend(readable.map(|(name, variable)| (name.clone(), entity(variable))));
    }

    fn dropped_in(&self, statement: &Statement, unit: &Unit) -> Option<Arc<str>> {
        if unit.dropped.is_empty() || self.checker.has_stopped() {
            return None;
        }
        let footprint = statement.footprint(&self.checker.machine);
        footprint.reads.iter().chain(&footprint.may_write).find_map(|id| Some(unit.dropped.get(id)?.0.clone()))
    }

    fn concrete_statement(&mut self, stmt: &tree::Stmt, unit: &Unit) -> Statement {
        let mut statement = self.checker.statement(stmt, None);
        unit.prune(&mut statement);
        if let Some(name) = self.dropped_in(&statement, unit) {
            let message = format!("this uses `{name}`, which only the abstraction has");
            self.checker.error(stmt.span, message, "declare it again in VARIABLES to keep it");
        }
        statement
    }

    fn operations(&mut self, clauses: &Clauses, unit: &mut Unit, abstraction: Option<&Unit>) {
        if let Some(twice) = clauses.operations.iter().duplicates_by(|operation| &operation.name.text).next() {
            self.checker.declared_twice(&twice.name);
        }
        for name in &clauses.promotes {
            match self.checker.callable.get(&name.text) {
                Some(&routine) => drop(unit.operations.insert(name.text.clone(), routine)),
                None => {
                    let hint = Checker::suggestion(&name.text, self.checker.callable.keys());
                    let rule = "only the operations of included machines can be promoted";
                    self.checker.error(
                        name.span,
                        format!("unknown operation `{}`", name.text),
                        hint.unwrap_or(rule.into()),
                    );
                }
            }
        }
        // A local operation's implementation replaces its specification for the calls that follow.
        let is_local = |operation: &&tree::Operation| {
            clauses.local_operations.iter().any(|local| local.name.text == operation.name.text)
        };
        for operation in clauses.local_operations.iter().chain(clauses.operations.iter().filter(is_local)) {
            let routine = self.routine(operation, unit, self.checker.callable.get(&operation.name.text).copied());
            self.checker.callable.insert(operation.name.text.clone(), routine);
        }
        for operation in clauses.operations.iter().filter(|operation| !is_local(operation)) {
            let routine = self.routine(
                operation,
                unit,
                abstraction.and_then(|unit| unit.operations.get(&operation.name.text)).copied(),
            );
            unit.operations.insert(operation.name.text.clone(), routine);
        }
        for (name, &routine) in abstraction.iter().flat_map(|unit| &unit.operations) {
            if !unit.operations.contains_key(name)
                && self.dropped_in(&self.checker.machine.routines[routine].body, unit).is_none()
            {
                unit.operations.insert(name.clone(), routine);
            }
        }
    }

    /// Types an operation. It takes the types of its parameters and outputs from the one that it refines.
    fn routine(&mut self, operation: &tree::Operation, unit: &Unit, refined: Option<usize>) -> usize {
        let mut parameters = self.checker.variables(&[&operation.parameters[..], &operation.outputs].concat(), None);
        let outputs = parameters.split_off(operation.parameters.len());
        if let Some(refined) = refined.map(|index| &self.checker.machine.routines[index]) {
            for (mine, theirs) in [(&parameters, &refined.parameters), (&outputs, &refined.outputs)] {
                for (mine, theirs) in mine.iter().zip(theirs).filter(|_| mine.len() == theirs.len()) {
                    self.checker.unifier.unify(&mine.ty, &theirs.ty).ok();
                }
            }
        }
        let names = Entity::named(&parameters, Entity::Constant).chain(Entity::named(&outputs, Entity::Variable));
        let outer = self.checker.locals.enter(names);
        let mut body = self.concrete_statement(&operation.body, unit);
        self.checker.locals.leave(outer);
        // An output has no value yet, so a conjunct about it can only be meant to type it.
        if let Effect::Precondition(guard, _) | Effect::Any(_, guard, _) = &mut body.effect {
            retain_conjuncts(guard, |conjunct| !outputs.iter().any(|output| conjunct.mentions(output.id)));
        }
        let tree::Name { text: name, span, description } = operation.name.clone();
        self.checker.machine.routines.push(Operation { name, span, description, parameters, outputs, body });
        self.checker.machine.routines.len() - 1
    }
}
