//! Merges a component with those that it sees, includes and refines.

mod behaviour;
mod free_types;
mod statics;

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use skep_syntax::tree::{ExprKind, Link};
use skep_syntax::{Diagnostic, FileId, Op};

use super::loader::Loaded;
use crate::typing::{ByName, Checker, Entity, Names};
use crate::{Effect, Formula, Machine, Operation, Statement, Type, Variable, VariableId};

/// One instance of a component. `a.M` and `b.M` are two.
#[derive(Default)]
struct Unit {
    name: Arc<str>,
    /// What its variables and operations are renamed with, such as `a.`.
    prefix: String,
    parameters: Vec<Variable>,
    /// The sets and constants that it declares or can see.
    statics: Names,
    /// The variables that it declares or can see, by the names that it uses for them.
    visible: ByName<Variable>,
    /// Variables of its abstractions that it does not keep.
    dropped: IndexMap<VariableId, (Arc<str>, Variable)>,
    variables: Vec<Variable>,
    /// Variables that a refinement inherits without declaring them.
    concrete: Vec<Arc<str>>,
    invariant: Vec<Formula>,
    assertions: Vec<Formula>,
    initialisation: Option<Statement>,
    /// Indices into the machine's routines.
    operations: ByName<usize>,
    links: Vec<Linked>,
}

struct Linked {
    link: Link,
    unit: usize,
    /// The prefix as the referring component writes it.
    renaming: String,
}

impl Linked {
    fn is_inclusion(&self) -> bool {
        !matches!(self.link, Link::Sees | Link::Uses)
    }
}

struct Flattener {
    checker: Checker<'static>,
    units: Vec<Rc<Unit>>,
    instances: FxHashMap<(FileId, String), usize>,
    /// Sets and constants are shared between the instances of a component.
    shared_sets: FxHashMap<FileId, Names>,
    shared_constants: FxHashMap<FileId, Vec<Variable>>,
}

pub(super) fn flatten(main: &Loaded) -> (Machine, Vec<Diagnostic>) {
    let mut flattener = Flattener {
        checker: Checker::new(Machine::empty(main.component.name.text.clone())),
        units: Vec::new(),
        instances: FxHashMap::default(),
        shared_sets: FxHashMap::default(),
        shared_constants: FxHashMap::default(),
    };
    let permission = main.definitions.get("SET_PREF_ALLOW_SIMULTANEOUS_ASSIGNMENTS").and_then(|it| it.formula.as_ref());
    flattener.checker.allows_simultaneous =
        permission.is_some_and(|value| matches!(value.kind, ExprKind::Op(Op::BoolTrue, _)));
    let root = flattener.instance(main, String::new(), false);
    if !flattener.checker.has_stopped() {
        flattener.defer_set_parameters(root);
        flattener.assemble(root);
        flattener.special_definitions(main);
    }
    let Flattener { mut checker, .. } = flattener;
    (checker.finish_machine(), checker.into_diagnostics())
}

/// Mostly there is one long list, which then need not be copied.
fn append<T>(all: &mut Vec<T>, more: Vec<T>) {
    if all.is_empty() { *all = more } else { all.extend(more) }
}

impl Flattener {
    /// Builds an instance, once. If it is `included`, its includer gives its parameters their values.
    fn instance(&mut self, loaded: &Loaded, prefix: String, included: bool) -> usize {
        if let Some(&known) = self.instances.get(&(loaded.file, prefix.clone())) {
            return known;
        }
        let mut unit = Unit { name: loaded.component.name.text.clone(), prefix, ..Unit::default() };
        let references = loaded.component.clauses.references.iter().zip(&loaded.references);
        let mut order: Vec<_> = references.enumerate().collect();
        // An instance that is both included and seen must first be met as included.
        order.sort_by_key(|(_, ((link, _), _))| matches!(link, Link::Sees | Link::Uses));
        let mut links = Vec::new();
        for (position, ((link, reference), target)) in order {
            let name = &reference.name.text;
            let mut linked =
                Linked { link: *link, unit: 0, renaming: name[..name.rfind('.').map_or(0, |dot| dot + 1)].to_owned() };
            let outer = if linked.is_inclusion() { &*unit.prefix } else { "" };
            linked.unit = self.instance(target, format!("{outer}{}", linked.renaming), linked.is_inclusion());
            links.push((position, linked));
        }
        links.sort_by_key(|(position, _)| *position);
        unit.links = links.into_iter().map(|(_, linked)| linked).collect();
        let abstraction = loaded.refines.as_ref().map(|refined| self.instance(refined, unit.prefix.clone(), included));
        let abstraction = abstraction.map(|index| self.units[index].clone());

        // Renaming can double the visible variables at each level.
        let visible = unit.links.iter().map(|linked| self.units[linked.unit].visible.len()).sum();
        if self.checker.admit((visible, 0), loaded.component.name.span) {
            self.checker.definitions = loaded.definitions.clone();
            self.statics(loaded, &mut unit, abstraction.as_deref(), included);
            self.behaviour(&loaded.component.clauses, &mut unit, abstraction.as_deref());
            self.checker.retry();
        }
        self.instances.insert((loaded.file, unit.prefix.clone()), self.units.len());
        self.units.push(Rc::new(unit));
        self.units.len() - 1
    }

    /// The units that run, each after those that it refers to.
    fn running(&self, unit: usize, order: &mut IndexSet<usize>) {
        if !order.contains(&unit) {
            self.units[unit].links.iter().for_each(|linked| self.running(linked.unit, order));
            order.insert(unit);
        }
    }

    fn assemble(&mut self, root: usize) {
        let mut order = IndexSet::new();
        self.running(root, &mut order);
        let (machine, mut units) = (&mut self.checker.machine, std::mem::take(&mut self.units));
        let links = order.iter().flat_map(|&index| &units[index].links);
        let included: FxHashSet<_> = links.filter(|it| it.is_inclusion()).map(|it| it.unit).collect();
        for unit in order.iter().rev().filter(|index| !included.contains(index)).map(|&index| &units[index]) {
            for (name, &routine) in &unit.operations {
                machine.operations.push(Operation { name: unit.renamed(name), ..machine.routines[routine].clone() });
            }
        }
        let mut steps = Vec::new();
        for index in order {
            let unit = Rc::into_inner(std::mem::take(&mut units[index])).expect("no refinement is being built");
            append(&mut machine.variables, unit.variables);
            append(&mut machine.invariant, unit.invariant);
            append(&mut machine.assertions, unit.assertions);
            steps.extend(unit.initialisation);
        }
        if let Some(span) = steps.last().map(|step| step.span) {
            machine.initialisation =
                if steps.len() == 1 { steps.remove(0) } else { Statement { effect: Effect::Sequence(steps), span } };
        }
        let initialised = machine.initialisation.footprint(machine).may_write;
        let unset = machine.variables.iter().filter(|it| !initialised.contains(&it.id)).map(
            |Variable { name, span, .. }| {
                let warning = Diagnostic::warning(*span, format!("`{name}` is never initialised"));
                warning.hint(format!("add `{name} := …` to INITIALISATION"))
            },
        );
        let mut names = FxHashSet::default();
        let repeated = machine.constants.iter().chain(&machine.variables).filter(|it| !names.insert(&it.name));
        let repeated = repeated.map(|Variable { name, span, .. }| {
            let warning = Diagnostic::warning(*span, format!("another machine declares `{name}` too"));
            warning.hint("the two are unrelated, and where both are visible, one hides the other; rename one of them")
        });
        Vec::from_iter(unset.chain(repeated)).into_iter().for_each(|warning| self.checker.report(warning));
    }

    /// Reads `GOAL`, `SCOPE`, `HEURISTIC_FUNCTION` and `SET_PREF_…`. A faulty one does not keep the model from loading.
    fn special_definitions(&mut self, main: &Loaded) {
        let checker = &mut self.checker;
        checker.machine.definitions = main.definitions.values().cloned().collect();
        checker.globals.retain(|_, entity| matches!(entity, Entity::Term(_)));
        let state = checker.machine.constants.iter().chain(&checker.machine.variables);
        checker.globals.extend(Entity::named(state, Entity::Constant));
        for (name, definition) in &main.definitions {
            let preference = name.strip_prefix("SET_PREF_").filter(|&it| it != "ALLOW_SIMULTANEOUS_ASSIGNMENTS");
            let Some(body) = definition.formula.as_ref().filter(|_| definition.parameters.is_empty()) else { continue };
            if preference.is_none() && !["GOAL", "SCOPE", "HEURISTIC_FUNCTION"].contains(&&**name) {
                continue;
            }
            let before = checker.diagnostics.len();
            let ty = match &**name {
                "GOAL" | "SCOPE" => Type::Predicate,
                "HEURISTIC_FUNCTION" => Type::Integer,
                _ => checker.unifier.fresh(),
            };
            let formula = checker.expect(body, &ty, None);
            if let Some(error) = checker.diagnostics.split_off(before).into_iter().find(Diagnostic::is_error) {
                let warning = Diagnostic::warning(error.span, format!("`{name}` is ignored: {}", error.message));
                checker.diagnostics.push(Diagnostic { hint: error.hint, ..warning });
                continue;
            }
            match preference {
                Some(preference) => checker.machine.preferences.push((preference.into(), formula)),
                None if &**name == "GOAL" => checker.machine.goal = Some(formula),
                None if &**name == "SCOPE" => checker.machine.scope = Some(formula),
                None => checker.machine.heuristic = Some(formula),
            }
        }
    }
}
