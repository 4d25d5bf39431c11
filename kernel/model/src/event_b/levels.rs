//! Types the contexts, and then each machine of the refinement chain on top of the one before.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use skep_syntax::event_b::PRIME;
use skep_syntax::tree::Name;
use skep_syntax::{Diagnostic, Op, Sources};

use super::component::{Component, Element, Kind};
use super::events::Event;
use super::infinite::{self, Aliases};
use super::scope::Scope;
use super::{enumeration, refinement};
use crate::typing::{Entity, Names};
use crate::{Abstraction, Carrier, CarrierId, ComponentNode, Formula, Machine, Type, Variable, VariableId};

/// One machine of the chain.
#[derive(Default)]
pub(super) struct Level {
    pub name: Arc<str>,
    pub variables: IndexMap<VariableId, StateVariable>,
    pub variants: Vec<Formula>,
    pub events: Vec<Event>,
}

#[derive(Clone)]
pub(super) struct StateVariable {
    pub before: Variable,
    /// `x′`
    pub after: Variable,
}

struct Lowering<'a> {
    scope: Scope<'a>,
    main: &'a Component,
    /// What each context declares, with all that it extends.
    contexts: FxHashMap<&'a str, Names>,
    levels: Vec<Level>,
}

/// Each component comes after those that it refers to, so the last is the one that was opened.
pub(super) fn lower(components: &[Component], sources: &Sources) -> (Machine, Vec<Diagnostic>) {
    let of_kind = |kind| components.iter().filter(move |it| it.kind == kind);
    let with_contexts = |aliases: &Aliases| {
        let main = components.last().expect("the main component was loaded");
        let scope = Scope::new(&main.name.text, components, sources);
        let mut lowering = Lowering { scope, main, contexts: FxHashMap::default(), levels: Vec::new() };
        of_kind(Kind::Context).for_each(|context| lowering.context(context, aliases));
        infinite::fix_bijections(&mut lowering.scope.checker.machine, aliases);
        lowering
    };
    let mut lowering = with_contexts(&Aliases::default());
    let aliases = infinite::find(&lowering.scope.checker.machine);
    if !aliases.is_empty() && !lowering.scope.checker.has_failed() {
        lowering = with_contexts(&aliases);
    }
    lowering.scope.checker.machine.components = hierarchy(components);
    lowering.enumerate();
    let symbolic = of_kind(Kind::Context).flat_map(|it| &it.names).filter(|it| it.is_symbolic).map(|it| &*it.text);
    keep_symbolic(&mut lowering.scope.checker.machine, &symbolic.collect());
    lowering.scope.checker.globals.clear();
    of_kind(Kind::Machine).for_each(|machine| lowering.machine(machine));
    lowering.finish()
}

fn hierarchy(components: &[Component]) -> Vec<ComponentNode> {
    let node = |component: &Component| {
        let keyword = if component.kind == Kind::Machine { "refines" } else { "extends" };
        let parents = component.parents.iter().map(|name| (keyword, component.kind, name));
        let links = parents.chain(component.sees.iter().map(|name| ("sees", Kind::Context, name)));
        let links = links.filter_map(|(keyword, kind, name)| {
            Some((keyword, components.iter().rev().position(|it| it.kind == kind && it.name.text == name.text)?))
        });
        let Element { text, span, .. } = &component.name;
        ComponentNode { name: text.as_str().into(), kind: component.kind.word(), span: *span, links: links.collect() }
    };
    components.iter().rev().map(node).collect()
}

/// Marks the sets that define these constants.
fn keep_symbolic(machine: &mut Machine, names: &FxHashSet<&str>) {
    let ids: FxHashSet<_> = machine.constants.iter().filter(|it| names.contains(&*it.name)).map(|it| it.id).collect();
    for equation in machine.properties.iter_mut().filter(|it| it.op() == Some(Op::Equal)) {
        if let Some(at) = equation.operands.iter().position(|it| it.variable().is_some_and(|id| ids.contains(&id))) {
            Arc::make_mut(equation.operands[1 - at].note.get_or_insert_default()).symbolic = true;
        }
    }
}

impl<'a> Lowering<'a> {
    /// Brings what these contexts declare into scope.
    fn see(&mut self, contexts: &[Element]) {
        for context in contexts {
            for (name, entity) in self.contexts.get(&*context.text).into_iter().flatten() {
                let other = self.scope.checker.globals.insert(name.clone(), entity.clone());
                if other.is_some_and(|other| other.formula().head != entity.formula().head) {
                    self.scope.checker.declared_twice(&Name::new(name.clone(), context.span));
                }
            }
        }
    }

    fn context(&mut self, context: &'a Component, aliases: &Aliases) {
        self.scope.checker.globals.clear();
        self.see(&context.parents);
        for element in &context.sets {
            let Some(Variable { name, span, .. }) = self.scope.variable(element) else { continue };
            let (checker, carrier) = (&mut self.scope.checker, Carrier { name, span, elements: None, scope: None });
            if let Some(all) = aliases.get(&span).and_then(|alias| Formula::universe(&alias.ty, span)) {
                let constant = Variable::new(carrier.name.clone(), all.ty.clone(), span);
                checker.globals.insert(carrier.name, Entity::Term(all.clone()));
                checker.machine.properties.push(Formula::predicate(Op::Equal, [constant.formula(), all]));
                checker.machine.constants.push(constant);
                continue;
            }
            checker.globals.extend(Entity::of_carrier(CarrierId(checker.machine.carriers.len() as u32), &carrier));
            checker.machine.carriers.push(carrier);
        }
        for element in &context.names {
            let Some(constant) = self.scope.variable(element) else { continue };
            self.scope.checker.globals.insert(constant.name.clone(), Entity::Constant(constant.clone()));
            self.scope.checker.machine.constants.push(constant);
        }
        let axioms = self.predicates(context);
        self.scope.checker.machine.properties.extend(axioms);
        self.contexts.insert(&context.name.text, self.scope.checker.globals.clone());
    }

    /// The conjuncts of the axioms or the invariants. Theorems become assertions.
    fn predicates(&mut self, component: &Component) -> Vec<Formula> {
        // Each component counts its labels from 1.
        let prefix =
            if std::ptr::eq(component, self.main) { String::new() } else { format!("{}/", component.name.text) };
        let is_background = !prefix.is_empty() && self.main.kind == Kind::Machine;
        let mut conjuncts = Vec::new();
        for element in &component.predicates {
            let mut predicate = self.scope.formula(element, &Type::Predicate, &prefix);
            if let Some(note) = predicate.as_mut().and_then(|it| it.note.as_mut()) {
                // These are written for provers, and must not keep the machine from running.
                Arc::make_mut(note).is_rationed = element.is_theorem && is_background;
            }
            let list = if element.is_theorem { &mut self.scope.checker.machine.assertions } else { &mut conjuncts };
            list.extend(predicate.into_iter().flat_map(Formula::into_conjuncts));
        }
        conjuncts
    }

    fn enumerate(&mut self) {
        let elements = enumeration::enumerate(&mut self.scope.checker.machine);
        for entity in self.contexts.values_mut().flat_map(Names::values_mut) {
            if let Some(element) = entity.formula().variable().and_then(|id| elements.get(&id)) {
                *entity = Entity::Term(element.clone());
            }
        }
    }

    /// What the abstractions see and declare stays in scope, for the gluing invariants and the witnesses.
    fn machine(&mut self, machine: &Component) {
        self.see(&machine.sees);
        let mut level = Level { name: machine.name.text.as_str().into(), ..Level::default() };
        if let Some(twice) = machine.names.iter().filter(|it| !it.text.is_empty()).duplicates_by(|it| &it.text).next() {
            self.scope.checker.declared_twice(&Name::new(&*twice.text, twice.span));
        }
        for variable in machine.names.iter().filter_map(|element| self.variable(element)) {
            level.variables.insert(variable.before.id, variable);
        }
        let checker = &mut self.scope.checker;
        if let Some(above) = self.levels.last() {
            let dropped = above.variables.values().filter(|it| !level.variables.contains_key(&it.before.id));
            let variables = dropped.map(|it| it.before.clone()).collect_vec();
            checker.globals.extend(Entity::named(&variables, Entity::Constant));
            let refined = machine.events.iter().flat_map(|event| event.refines.iter().map(|it| (&event.name, it)));
            let refined_events = refined.map(|(own, theirs)| (own.text.as_str().into(), theirs.text.as_str().into()));
            let (name, refined_events) = (above.name.clone(), refined_events.collect());
            checker.machine.abstractions.push(Abstraction { name, variables, gluing: Vec::new(), refined_events });
        }
        checker.globals.extend(Entity::named(level.variables.values().map(|it| &it.before), Entity::Variable));
        let invariant = self.predicates(machine);
        self.scope.checker.machine.invariant.extend(invariant);
        for variant in &machine.variants {
            let ty = self.scope.checker.unifier.fresh();
            level.variants.extend(self.scope.formula(variant, &ty, ""));
        }
        level.events = self.scope.events(machine, &level, self.levels.last());
        self.levels.push(level);
    }

    /// A variable that the abstraction has too is the same one.
    fn variable(&mut self, element: &Element) -> Option<StateVariable> {
        let mut above = self.levels.last().into_iter().flat_map(|level| level.variables.values());
        if let Some(StateVariable { before, after }) = above.find(|it| *it.before.name == element.text).cloned() {
            let description = element.description().or(before.description);
            return Some(StateVariable { before: Variable { span: element.span, description, ..before }, after });
        }
        let before = self.scope.variable(element)?;
        Some(StateVariable {
            after: Variable::new(format!("{}{PRIME}", before.name), before.ty.clone(), before.span),
            before,
        })
    }

    fn finish(self) -> (Machine, Vec<Diagnostic>) {
        let (mut checker, mut levels) = (self.scope.checker, self.levels);
        let own = levels.last().into_iter().flat_map(|level| level.variables.values().map(|it| it.before.clone()));
        let dropped = checker.machine.abstractions.iter().rev().flat_map(|it| it.variables.clone());
        checker.machine.variables = own.chain(dropped).collect();
        let mut machine = checker.finish_machine();
        for level in &mut levels {
            for StateVariable { before, after } in level.variables.values_mut() {
                [before, after].into_iter().for_each(|it| checker.finish_variables(std::slice::from_mut(it)));
            }
            for variant in &mut level.variants {
                checker.finish_formula(variant);
                if !matches!(variant.ty, Type::Integer | Type::Set(_)) {
                    let message = format!("a variant is an integer or a set, not {}", checker.describe(&variant.ty));
                    checker.error(variant.span, message, "count what the convergent events use up");
                }
            }
            level.events.iter_mut().for_each(|event| event.finish(&mut checker));
        }
        if !checker.has_failed() {
            checker.diagnostics.extend(refinement::add_behaviour(&mut machine, &levels).err());
        }
        (machine, checker.into_diagnostics())
    }
}
