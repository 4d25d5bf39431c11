//! Orders the conjuncts like a query optimiser: test as early as possible, bind by equality where possible, and
//! otherwise enumerate the variable that seems to have the fewest values.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use skep_model::{Formula, Head, Type, Variable, VariableId};
use skep_syntax::Binder;
use skep_value::{Control, Result};

use super::apart::Postponed;
use super::candidates::{Target, Unknowns, solves_apart};
use super::choice::Choice;
use super::normalise::split;
use super::residue::{Residue, is_partial};
use super::rival::Rival;
use super::{Solver, Step};
use crate::compile::{Compiler, Operand, ids, is_word};

/// With no cheaper variable than this, the witnesses of an existential conjunct are enumerated instead.
const LIFTING_COST: f64 = 4096.0;
/// A space with more combinations than this gets a SAT solver as a rival.
const RIVAL_SPACE: f64 = 1e6;

/// One more value in a conjunct that lacks more than this many changes no variable's cost enough to matter.
const FAR_FROM_TESTABLE: usize = 64;

struct Conjunct {
    formula: Formula,
    /// How many of its variables have no value yet.
    missing: usize,
}

#[derive(Default)]
struct Planner {
    unknowns: Unknowns,
    /// `None` once planned.
    conjuncts: Vec<Option<Conjunct>>,
    uses: FxHashMap<VariableId, Vec<usize>>,
    /// The conjuncts with no variable missing, and those with one.
    testable: BTreeSet<usize>,
    nearly: BTreeSet<usize>,
    costs: FxHashMap<VariableId, f64>,
    /// The same, cheapest first. Ties go to the variable declared first, so that solutions come in the order that a
    /// reader expects. The bits of positive numbers sort as the numbers do.
    ranking: BTreeSet<(u64, VariableId)>,
    /// The variables whose cost may have changed.
    stale: FxHashSet<VariableId>,
    steps: Vec<Step>,
    may_repeat: bool,
    /// Whether an interruption ends the planning.
    can_stop: bool,
    rival: Option<Box<Rival>>,
    bound: Vec<Variable>,
    /// The conjuncts that are planned, each with the variable that is taken from it.
    planned: Vec<(Formula, Option<VariableId>)>,
}

impl Compiler<'_> {
    /// Plans a conjunction and binds its variables. `body` is compiled inside all the enumerations.
    pub fn solver<T>(
        &mut self,
        variables: &[Variable],
        conjuncts: Vec<Formula>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (Solver, T) {
        // A set that is still being built cannot be passed to a later plan.
        let is_unfinished =
            self.tables > 0 && conjuncts.iter().any(|it| it.any(&mut |part| self.table_of(part).is_some()));
        let (mut planner, depth) = (Planner { can_stop: !is_unfinished, ..Planner::default() }, self.depth());
        planner.add(variables, conjuncts);
        if planner.run(self).is_err() {
            (depth..self.depth()).for_each(|_| _ = self.close_loop());
            return (planner.postponed(self), body(self));
        }
        if let Some(rival) = &mut planner.rival {
            rival.slots = rival.unknowns.keys().map(|&id| self.slot(id)).collect();
            planner.may_repeat = true;
        }
        self.may_repeat |= planner.may_repeat;
        let residue = planner.residue(self);
        let body = body(self);
        for step in planner.steps.iter_mut().rev() {
            if let Step::Choose(choice) = step {
                choice.caches.extend(self.close_loop());
                planner.rival.iter_mut().for_each(|rival| rival.caches.extend(&choice.caches));
            }
        }
        (Solver { steps: planner.steps, may_repeat: planner.may_repeat, rival: planner.rival, residue }, body)
    }
}

/// The names from outside a plan that its conjuncts use. `None` if one is a set that is still being built.
fn given<'a>(
    mut conjuncts: impl Iterator<Item = &'a Formula>,
    is_own: impl Fn(VariableId) -> bool,
    compiler: &mut Compiler,
) -> Option<Vec<(VariableId, Operand)>> {
    let mut given = indexmap::IndexMap::new();
    let mut is_unfinished = |part: &Formula| {
        if let Some(id) = part.variable().filter(|&id| compiler.place(id).is_some() && !is_own(id)) {
            given.entry(id).or_insert_with(|| compiler.operand(part));
        }
        compiler.table_of(part).is_some()
    };
    (!conjuncts.any(|conjunct| conjunct.any(&mut is_unfinished))).then(|| given.into_iter().collect())
}

impl Planner {
    fn add(&mut self, variables: &[Variable], conjuncts: Vec<Formula>) {
        self.unknowns.extend(variables.iter().map(|variable| (variable.id, variable.clone())));
        let mut parts = Vec::with_capacity(conjuncts.len());
        conjuncts.into_iter().for_each(|conjunct| split(conjunct, &|id| self.unknowns.contains_key(&id), &mut parts));
        self.conjuncts.reserve(parts.len());
        self.planned.reserve(parts.len());
        self.steps.reserve(parts.len());
        for formula in parts {
            let mut missing = formula.free_variables();
            missing.retain(|id| self.unknowns.contains_key(id));
            missing.iter().for_each(|id| self.uses.entry(*id).or_default().push(self.conjuncts.len()));
            self.conjuncts.push(Some(Conjunct { formula, missing: missing.len() }));
            self.queue(self.conjuncts.len() - 1);
        }
        self.stale.extend(self.unknowns.keys());
    }

    fn queue(&mut self, index: usize) {
        match self.conjuncts[index].as_ref().map(|conjunct| conjunct.missing) {
            Some(0) => self.testable.insert(index),
            Some(1) => self.nearly.insert(index),
            _ => false,
        };
    }

    fn formula(&self, index: usize) -> Option<&Formula> {
        Some(&self.conjuncts[index].as_ref()?.formula)
    }

    /// The unplanned conjuncts that mention a variable.
    fn about(&self, id: VariableId) -> impl Iterator<Item = (usize, &Formula)> {
        self.uses.get(&id).into_iter().flatten().filter_map(|&index| Some((index, self.formula(index)?)))
    }

    fn target<'a>(&'a self, variable: &'a Variable) -> Target<'a> {
        Target { variable, unknowns: &self.unknowns }
    }

    fn retire(&mut self, index: usize, source_of: Option<VariableId>) {
        self.planned.extend(self.conjuncts[index].take().map(|conjunct| (conjunct.formula, source_of)));
    }

    fn mark_bound(&mut self, id: VariableId) {
        self.bound.extend(self.unknowns.swap_remove(&id));
        self.stale.insert(id);
        for index in self.uses.remove(&id).unwrap_or_default() {
            if let Some(conjunct) = &mut self.conjuncts[index] {
                conjunct.missing -= 1;
                if !self.costs.is_empty() && conjunct.missing <= FAR_FROM_TESTABLE {
                    self.stale.extend(conjunct.formula.free_variables());
                }
                self.queue(index);
            }
        }
    }

    /// Gives up the steps so far, and leaves the whole conjunction to the first run.
    fn postponed(self, compiler: &mut Compiler) -> Solver {
        let unknowns: Vec<_> = self.bound.into_iter().chain(self.unknowns.into_values()).collect();
        let (planned, pending) = (self.planned.into_iter().map(|it| it.0), self.conjuncts.into_iter().flatten());
        let conjuncts: Vec<_> = planned.chain(pending.map(|it| it.formula)).collect();
        let own: FxHashSet<_> = ids(&unknowns).collect();
        let given = given(conjuncts.iter(), |id| own.contains(&id), compiler).unwrap_or_default();
        let slots = ids(&unknowns).map(|id| compiler.bind(id)).collect();
        let (model, recursive) = (compiler.model.clone(), compiler.recursive);
        let postponed = Postponed { model, unknowns, slots, conjuncts, given, recursive, plan: Default::default() };
        compiler.may_repeat = true;
        Solver { steps: vec![Step::Postponed(Box::new(postponed))], may_repeat: true, rival: None, residue: None }
    }

    fn checkpoint(&self) -> Result<()> {
        if self.can_stop { Control::checkpoint() } else { Ok(()) }
    }

    fn run(&mut self, compiler: &mut Compiler) -> Result<()> {
        while self.advance(compiler)? {}
        Ok(())
    }

    /// Plans one more step. Returns false when all is planned.
    fn advance(&mut self, compiler: &mut Compiler) -> Result<bool> {
        self.checkpoint()?;
        if let Some(index) = self.testable.pop_first() {
            let test = self.formula(index).map(|conjunct| Step::Test(compiler.predicate(conjunct)));
            self.steps.extend(test);
            self.retire(index, None);
        } else if let Some(index) = self.nearly.pop_first() {
            self.bind_by_equality(index, compiler);
        } else if let Some((variable, cost)) = self.cheapest(compiler)? {
            if cost < LIFTING_COST || !(self.bind_recursively(compiler) || self.lift()) {
                if !self.steps.iter().any(|step| matches!(step, Step::Choose(_))) {
                    self.rival = self.rival(compiler);
                }
                self.choose(&variable, compiler);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn rival(&self, compiler: &mut Compiler) -> Option<Box<Rival>> {
        // A set's size is the exponent of a guess, so only its type can be trusted.
        let size = |it: &Variable| {
            if it.ty.element().is_some() { compiler.model.universe(&it.ty).estimate() } else { self.costs[&it.id] }
        };
        let space: f64 = self.unknowns.values().map(size).product();
        let is_test =
            |conjunct: &Formula| !self.unknowns.values().any(|it| self.target(it).exact_set(conjunct).is_some());
        let is_combinatorial = self.unknowns.len() > 2 || self.unknowns.values().any(|it| it.ty.element().is_some());
        let pending = || self.conjuncts.iter().flatten().map(|conjunct| &conjunct.formula);
        let is_wanted = space >= RIVAL_SPACE && is_combinatorial || compiler.model.preferences().prefers_sat;
        if !is_wanted || compiler.model.is_plain() || !pending().any(is_test) {
            return None;
        }
        let given = given(pending(), |id| self.unknowns.contains_key(&id), compiler)?;
        let (model, unknowns, conjuncts) =
            (compiler.model.clone(), self.unknowns.clone(), pending().cloned().collect());
        Some(Box::new(Rival { model, unknowns, conjuncts, given, slots: Vec::new(), caches: Vec::new() }))
    }

    fn residue(&mut self, compiler: &mut Compiler) -> Option<Box<Residue>> {
        let can_fail = self.planned.iter().any(|(conjunct, source)| source.is_some() && is_partial(conjunct));
        (can_fail && self.planned.len() > 1).then_some(())?;
        let own: FxHashSet<_> = self.bound.iter().map(|variable| variable.id).collect();
        let given = given(self.planned.iter().map(|(conjunct, _)| conjunct), |id| own.contains(&id), compiler)?;
        let unknowns = self.bound.iter().map(|variable| (variable.clone(), compiler.slot(variable.id))).collect();
        let (model, conjuncts) = (compiler.model.clone(), std::mem::take(&mut self.planned));
        Some(Box::new(Residue { model, unknowns, conjuncts, given, plans: Default::default() }))
    }

    fn bind_by_equality(&mut self, index: usize, compiler: &mut Compiler) -> Option<()> {
        let conjunct = self.formula(index)?;
        let named = conjunct.operands.iter().filter_map(|side| self.unknowns.get(&side.variable()?)).next()?;
        let value = self.target(named).equated(conjunct).filter(|value| self.target(named).is_ground(value))?;
        let id = named.id;
        self.steps.push(if is_word(&named.ty) {
            let value = compiler.word(value);
            Step::AssignWord(compiler.bind(id), value)
        } else {
            let value = compiler.operand(value);
            Step::Assign(compiler.bind(id), value)
        });
        self.retire(index, Some(id));
        self.mark_bound(id);
        Some(())
    }

    /// Takes `f = %x.(… f …)` as the definition of `f`, where `f` has too many values to try.
    fn bind_recursively(&mut self, compiler: &mut Compiler) -> bool {
        let definition =
            self.unknowns.values().filter(|variable| variable.ty.element().is_some()).find_map(|variable| {
                self.about(variable.id).find_map(|(index, conjunct)| {
                    let value = self.target(variable).equated(conjunct)?;
                    let is_rule = |part: &Formula| {
                        matches!(part.head, Head::Bind(Binder::Lambda | Binder::Comprehension, _))
                            && part.mentions(variable.id)
                    };
                    (self.conjuncts[index].as_ref()?.missing == 1 && value.any(&mut |part| is_rule(part))).then_some((
                        index,
                        variable.id,
                        value,
                    ))
                })
            });
        let Some((index, id, value)) = definition else { return false };
        let code = compiler.recursive_set(id, value);
        self.steps.push(Step::Assign(compiler.bind(id), Operand::Code(code)));
        self.retire(index, Some(id));
        self.mark_bound(id);
        true
    }

    /// Makes the witnesses of an existential conjunct unknowns of this plan.
    fn lift(&mut self) -> bool {
        let is_existential = |conjunct: &mut Conjunct| matches!(conjunct.formula.head, Head::Bind(Binder::Exists, _));
        let Some(Conjunct { formula, .. }) = self.conjuncts.iter_mut().find_map(|slot| slot.take_if(is_existential))
        else {
            return false;
        };
        let Head::Bind(_, witnesses) = &formula.head else { return false };
        // The same binder may occur elsewhere in the plan, so these get identities of their own.
        let fresh: Vec<_> = witnesses.iter().map(|it| Variable::new(it.name.clone(), it.ty.clone(), it.span)).collect();
        let renamed = formula.operands[0].replaced(&mut |part| {
            let position = witnesses.iter().position(|witness| Some(witness.id) == part.variable())?;
            Some(Formula { span: part.span, ..fresh[position].formula() })
        });
        self.add(&fresh, vec![renamed]);
        self.may_repeat = true;
        true
    }

    fn cheapest(&mut self, compiler: &Compiler) -> Result<Option<(Variable, f64)>> {
        for id in std::mem::take(&mut self.stale) {
            self.checkpoint()?;
            if let Some(cost) = self.costs.remove(&id) {
                self.ranking.remove(&(cost.to_bits(), id));
            }
            if let Some(variable) = self.unknowns.get(&id) {
                let conjuncts: Vec<_> = self.about(id).map(|(_, conjunct)| conjunct).collect();
                let cost = compiler.cost(self.target(variable), &conjuncts);
                self.costs.insert(id, cost);
                self.ranking.insert((cost.to_bits(), id));
            }
        }
        Ok(self.ranking.first().map(|&(cost, id)| (self.unknowns[&id].clone(), f64::from_bits(cost))))
    }

    fn choose(&mut self, variable: &Variable, compiler: &mut Compiler) {
        let target = self.target(variable);
        let all: Vec<_> = self.about(variable.id).collect();
        let formulas: Vec<_> = all.iter().map(|(_, conjunct)| *conjunct).collect();
        let (mut sets, mut hints, mut consumed) = (Vec::new(), Vec::new(), Vec::new());
        for &(index, conjunct) in &all {
            match target.exact_set(conjunct) {
                Some(set) => {
                    sets.push(set);
                    consumed.push(index);
                }
                None => hints.extend(target.hint(conjunct)),
            }
        }
        hints.extend(target.joint_space(&formulas));
        let universe = compiler.model.universe(&variable.ty);
        let smallest =
            |sets: &[Formula]| sets.iter().map(|set| compiler.estimate(set)).fold(universe.estimate(), f64::min);
        let is_small = smallest(&sets) <= LIFTING_COST;
        hints.retain(|hint| !is_small || !solves_apart(hint));
        let guesses: Vec<_> =
            formulas.iter().filter(|_| !is_small).filter_map(|conjunct| target.guess(conjunct)).collect();
        let [sets, hints, guesses] =
            [sets, hints, guesses].map(|sets| sets.iter().map(|set| compiler.operand(set)).collect());
        let bounds = (variable.ty == Type::Integer)
            .then(|| compiler.bounds(target, &self.arithmetic_about(variable.id)))
            .flatten();

        compiler.open_loop();
        let is_last_missing = |index: &usize| {
            !consumed.contains(index) && self.conjuncts[*index].as_ref().is_some_and(|it| it.missing == 1)
        };
        let own: Vec<_> =
            all.iter().filter(|(index, _)| is_last_missing(index)).map(|(_, conjunct)| *conjunct).collect();
        let points = compiler.points(variable, &own);
        let (name, span, window) = (variable.name.clone(), variable.span, compiler.model.preferences().window());
        let slot = compiler.bind(variable.id);
        let choice =
            Choice { slot, name, span, caches: Vec::new(), sets, hints, guesses, bounds, points, universe, window };
        self.steps.push(Step::Choose(Box::new(choice)));
        consumed.into_iter().for_each(|index| self.retire(index, Some(variable.id)));
        self.mark_bound(variable.id);
    }

    /// The conjuncts that are linked to a variable through unknown integers, nearest first.
    fn arithmetic_about(&self, id: VariableId) -> Vec<&Formula> {
        const MAX_CONJUNCTS: usize = 64;
        let (mut variables, mut found) = (indexmap::IndexSet::from([id]), indexmap::IndexMap::new());
        let mut next = 0;
        while let Some(&id) = variables.get_index(next).filter(|_| found.len() < MAX_CONJUNCTS) {
            for (index, conjunct) in self.about(id).filter(|(_, conjunct)| super::bounds::is_arithmetic(conjunct)) {
                found.insert(index, conjunct);
                variables.extend(
                    conjunct
                        .free_variables()
                        .into_iter()
                        .filter(|id| self.unknowns.get(id).is_some_and(|it| it.ty == Type::Integer)),
                );
            }
            next += 1;
        }
        found.into_values().collect()
    }
}
