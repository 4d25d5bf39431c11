//! Types a machine's events, each with what it inherits by extension.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use skep_syntax::event_b::{PRIME, parse_action};
use skep_syntax::tree::{Expr, ExprKind, Name, StmtKind};
use skep_syntax::{Diagnostic, Op, Span};

use super::component::{self, Component, Convergence, Element, INITIALISATION};
use super::levels::{Level, StateVariable};
use super::scope::Scope;
use crate::typing::{Checker, Entity};
use crate::{Effect, Formula, Type, Variable, VariableId};

#[derive(Clone, Default)]
pub(super) struct Event {
    pub name: Arc<str>,
    pub span: Span,
    pub extent: Span,
    pub description: Option<Arc<str>>,
    pub convergence: Convergence,
    /// Indices into the abstraction's events. A new event has none.
    pub refines: Vec<usize>,
    pub parameters: Vec<Variable>,
    pub guards: Vec<Formula>,
    pub theorems: Vec<Formula>,
    /// Each with the name that it is for.
    pub witnesses: Vec<(String, Formula)>,
    pub actions: Vec<Action>,
}

#[derive(Clone)]
pub(super) struct Action {
    pub targets: Vec<VariableId>,
    /// The one target's new value, or else a predicate on the after-values.
    pub formula: Formula,
}

impl Action {
    pub fn is_deterministic(&self) -> bool {
        self.formula.ty != Type::Predicate
    }
}

impl Event {
    pub fn is_initialisation(&self) -> bool {
        &*self.name == INITIALISATION
    }

    pub fn action_on(&self, id: VariableId) -> Option<&Action> {
        self.actions.iter().find(|action| action.targets.contains(&id))
    }

    pub fn finish(&mut self, checker: &mut Checker) {
        checker.require_types(&self.parameters);
        checker.finish_variables(&mut self.parameters);
        let witnesses = self.witnesses.iter_mut().map(|it| &mut it.1);
        let actions = self.actions.iter_mut().map(|it| &mut it.formula);
        itertools::chain!(&mut self.guards, &mut self.theorems, witnesses, actions)
            .for_each(|formula| checker.finish_formula(formula));
    }
}

impl Scope<'_> {
    pub fn events(&mut self, machine: &Component, level: &Level, above: Option<&Level>) -> Vec<Event> {
        if let Some(twice) = machine.events.iter().duplicates_by(|event| &event.name.text).next() {
            self.checker.declared_twice(&Name::new(&*twice.name.text, twice.name.span));
        }
        let name = Element { span: machine.name.span, ..Element::named(INITIALISATION) };
        let missing = machine.events.iter().all(|it| it.name.text != INITIALISATION);
        let empty = missing.then(|| component::Event { name, ..Default::default() });
        machine.events.iter().chain(&empty).map(|event| self.event(event, level, above)).collect()
    }

    fn event(&mut self, written: &component::Event, level: &Level, above: Option<&Level>) -> Event {
        self.is_readable(&written.name, "name");
        let refines = self.refined(written, above);
        let abstracts = refines.iter().filter_map(|&index| above?.events.get(index)).collect_vec();
        let inherited = abstracts.first().filter(|_| written.is_extended).map(|&it| it.clone()).unwrap_or_default();
        let mut event = Event {
            name: written.name.text.as_str().into(),
            span: written.name.span,
            extent: written.extent,
            description: written.name.description(),
            convergence: written.convergence,
            refines,
            witnesses: Vec::new(),
            ..inherited
        };
        let outer = self.checker.locals.enter(Entity::named(&event.parameters, Entity::Constant));
        for element in &written.parameters {
            let parameter = self.variable(element);
            self.checker.locals.enter(Entity::named(&parameter, Entity::Constant));
            event.parameters.extend(parameter);
        }
        let mut dropped: Vec<Variable> = Vec::new();
        for theirs in abstracts.iter().flat_map(|it| &it.parameters) {
            match event.parameters.iter().chain(&dropped).find(|it| it.name == theirs.name) {
                Some(mine) => self.checker.require(&theirs.ty, &mine.ty, mine.span),
                None => dropped.push(theirs.clone()),
            }
        }
        for element in &written.guards {
            let list = if element.is_theorem { &mut event.theorems } else { &mut event.guards };
            list.extend(self.formula(element, &Type::Predicate, ""));
        }
        event.actions.extend(written.actions.iter().flat_map(|it| self.action(it, level).unwrap_or_default()));
        if !written.witnesses.is_empty() {
            let variables = above.into_iter().chain([level]).flat_map(|it| it.variables.values()).map(|it| &it.after);
            self.checker.locals.enter(Entity::named(dropped.iter().chain(variables), Entity::Constant));
        }
        for element in &written.witnesses {
            let witness = self.formula(element, &Type::Predicate, "");
            event.witnesses.extend(witness.map(|it| (element.label.replace('\'', &PRIME.to_string()), it)));
        }
        self.checker.locals.leave(outer);
        self.check_event(&event, level);
        event
    }

    fn refined(&mut self, event: &component::Event, above: Option<&Level>) -> Vec<usize> {
        let events = above.map_or(&[][..], |level| &level.events);
        if event.name.text == INITIALISATION {
            return events.iter().position(Event::is_initialisation).into_iter().collect();
        }
        let mut find = |target: &Element| {
            self.is_readable(target, "event to refine").then_some(())?;
            let found = events.iter().position(|it| *it.name == target.text && !it.is_initialisation());
            if found.is_none() {
                let hint = Checker::suggestion(&target.text, events.iter().map(|it| &it.name));
                let message = format!("the abstraction has no event `{}`", target.text);
                self.checker.error(target.span, message, hint.unwrap_or("refine one that it has, or none".into()));
            }
            found
        };
        event.refines.iter().filter_map(&mut find).unique().collect()
    }

    fn action(&mut self, element: &Element, level: &Level) -> Option<Vec<Action>> {
        let (action, note) = (self.parse(element, "assignment", parse_action)?, element.note(""));
        let (StmtKind::Assign(targets, _) | StmtKind::BecomesIn(targets, _) | StmtKind::BecomesSuch(targets, _)) =
            &action.kind
        else {
            return None;
        };
        let allows_points = matches!(action.kind, StmtKind::Assign(..));
        let targets = targets.iter().map(|it| self.target(it, allows_points, level)).collect::<Option<Vec<_>>>()?;
        let after = targets.iter().map(|it| it.after.clone()).collect_vec();
        let predicate = match &action.kind {
            StmtKind::BecomesIn(_, set) => {
                let chosen = after.iter().map(|it| Formula { span: action.span, ..it.formula() }).collect();
                let chosen = self.checker.tuple(chosen, action.span);
                let set = self.checker.expression(set, None);
                self.checker.apply(Op::In, vec![chosen, set], action.span)
            }
            StmtKind::BecomesSuch(_, predicate) => {
                self.checker.with(&after, Entity::Constant, |checker| checker.predicate(predicate, None))
            }
            _ => {
                let Effect::Assign(assignments) = self.checker.statement(&action, None).effect else { return None };
                let action =
                    |(id, value)| Action { targets: vec![id], formula: Formula { note: note.clone(), ..value } };
                return Some(assignments.into_iter().map(action).collect());
            }
        };
        let targets = targets.iter().map(|it| it.before.id).collect();
        Some(vec![Action { targets, formula: Formula { note, ..predicate } }])
    }

    fn target<'l>(&mut self, target: &Expr, allows_points: bool, level: &'l Level) -> Option<&'l StateVariable> {
        let name = match &target.kind {
            ExprKind::Call(function, _) if allows_points => function,
            _ => target,
        };
        let found = self.checker.expression(name, None).variable().and_then(|id| level.variables.get(&id));
        if found.is_none() {
            let hint = "an action assigns the variables that its own machine lists";
            self.checker.error(name.span, format!("this is not a variable of `{}`", level.name), hint);
        }
        found
    }

    /// The rules that hold for inherited elements too.
    fn check_event(&mut self, event: &Event, level: &Level) {
        let machine = &self.checker.machine;
        let (mut errors, mut assigned) = (Vec::new(), FxHashSet::default());
        // An inherited element is fine where it stands, so the event that extends it gets the error.
        let place = |formula: &Formula| if formula.span.file == event.span.file { formula.span } else { event.span };
        let actions = event.actions.iter().map(|it| (&it.formula, &it.targets[..]));
        for (formula, targets) in event.guards.iter().map(|it| (it, &[][..])).chain(actions) {
            let (reads, mut dropped) =
                (formula.free_variables(), machine.abstractions.iter().flat_map(|it| &it.variables));
            let mut own = level.variables.values().map(|it| &it.before);
            let (message, hint) = if let Some(it) =
                dropped.find(|it| reads.contains(&it.id) || targets.contains(&it.id))
            {
                (format!("this uses `{}`, which only the abstraction has", it.name), "list it as a variable to keep it")
            } else if let Some(it) = own.clone().find(|it| event.is_initialisation() && reads.contains(&it.id)) {
                (format!("`{}` has no value yet", it.name), "the initialisation can use only sets and constants")
            } else if let Some(twice) = targets.iter().find(|&&id| !assigned.insert(id)) {
                let name = own.find(|it| it.id == *twice).map_or("", |it| &it.name);
                (format!("`{name}` is assigned twice at the same time"), "join the two actions")
            } else {
                continue;
            };
            errors.push(Diagnostic::error(place(formula), message).hint(hint));
        }
        if event.is_initialisation() {
            if !event.parameters.is_empty() || !event.guards.is_empty() {
                errors.push(Diagnostic::error(event.span, "the initialisation cannot have parameters or guards"));
            }
            for Variable { name, span, .. } in
                level.variables.values().map(|it| &it.before).filter(|it| !assigned.contains(&it.id))
            {
                let warning =
                    Diagnostic::warning(*span, format!("`{name}` is never initialised, so it starts with any value"));
                errors.push(warning.hint(format!("add `{name} ≔ …` to INITIALISATION")));
            }
        }
        errors.into_iter().for_each(|error| self.checker.report(error));
    }
}
