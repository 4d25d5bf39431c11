//! The conditions of a guard or an invariant, and the states in which each decides the whole.

use std::sync::Arc;

use itertools::Itertools;
use skep_eval::Expression;
use skep_explore::{StateId, StateSpace};
use skep_model::{Effect, Formula, Head, Machine, Operation, Statement, Type, Variable};
use skep_syntax::{Binder, Dialect, Op};
use skep_value::{Fault, FaultKind, Result};

use super::Job;
use super::walk::Walk;

/// A predicate within a larger one.
#[derive(Clone)]
pub(super) struct Part {
    pub formula: Formula,
    /// How many connectives lie above it.
    pub level: usize,
    /// The value at which it might as well be left out.
    pub neutral: Option<bool>,
    /// The value that it gives the whole by being true, where the connectives above say so.
    pub sign: Option<bool>,
    pub is_quantified: bool,
    /// The parameters and the quantified names around it.
    pub bound: Vec<Variable>,
    whole: Arc<Formula>,
    /// What must hold to its left and to its right, for the whole to depend on it.
    before: Vec<Formula>,
    after: Vec<Formula>,
}

fn having(formula: &Formula, value: bool) -> Formula {
    if value { formula.clone() } else { Formula::predicate(Op::Not, [formula.clone()]) }
}

/// Whether the last branch is the `ELSE` of a `SELECT`, whose guard only denies the others.
fn ends_with_else(branches: &[Statement]) -> bool {
    let test =
        |branch: &Statement| if let Effect::Any(_, test, _) = &branch.effect { Some(test.clone()) } else { None };
    branches.split_last().is_some_and(|(last, others)| {
        let denials = others.iter().map(|it| Some(having(&test(it)?, false))).collect::<Option<_>>();
        denials.is_some_and(|denials| test(last) == Some(Formula::conjunction(denials)))
    })
}

impl Part {
    pub fn whole(formula: Formula, bound: Vec<Variable>) -> Self {
        let ((before, after), whole) = (Default::default(), Arc::new(formula.clone()));
        Self { formula, level: 0, neutral: None, sign: Some(true), is_quantified: false, bound, whole, before, after }
    }

    /// The guard, and that of each branch where the operation goes on to choose.
    pub fn guards(machine: &Machine, operation: &Operation) -> Vec<Self> {
        let mut guards = Vec::new();
        Self::gather_guards(machine, &operation.body, &operation.parameters, &[], &mut guards);
        guards
    }

    /// Leaves out the conjuncts that only give types, or that choose new values. `outer` leads to the statement.
    fn gather_guards(
        machine: &Machine,
        statement: &Statement,
        bound: &[Variable],
        outer: &[Formula],
        guards: &mut Vec<Self>,
    ) {
        let guarded = statement.guarded();
        // `x :: S` chooses `x′`, and an event has no `ANY` of its own.
        let is_new_value = |local: &Variable| local.name.ends_with('′') || machine.dialect == Dialect::EventB;
        let (chosen, locals): (Vec<_>, Vec<_>) = guarded.locals.into_iter().partition(is_new_value);
        let is_condition =
            |it: &Formula| !Expression::is_typing(it) && !chosen.iter().any(|value| it.mentions(value.id));
        let conjuncts = guarded.guard.into_iter().filter(is_condition).collect_vec();
        let (bound, inner) = ([bound, &locals].concat(), [outer, &conjuncts].concat());
        if !conjuncts.is_empty() {
            guards.push(Self { before: outer.to_vec(), ..Self::whole(Formula::conjunction(conjuncts), bound.clone()) });
        }
        // A branch may speak of a new value, which is not bound here.
        if let (Effect::Choice(branches), []) = (&guarded.action.effect, &chosen[..]) {
            let written = &branches[..branches.len() - usize::from(ends_with_else(branches))];
            written.iter().for_each(|branch| Self::gather_guards(machine, branch, &bound, &inner, guards));
        }
    }

    /// The operands of its outermost connective, or the body of a "for all".
    pub fn parts(&self) -> Vec<Part> {
        let flipped = self.sign.map(|sign| !sign);
        let all = |operands: Vec<&Formula>, neutral: bool| {
            let operands = operands.into_iter().filter(|it| !neutral || !Expression::is_typing(it));
            self.among(operands.map(|operand| (operand, Some(neutral), self.sign)).collect())
        };
        match (&self.formula.head, &self.formula.operands[..]) {
            (Head::Op(Op::And), _) => all(self.formula.conjuncts(), true),
            (Head::Op(Op::Or), operands) => all(operands.iter().collect(), false),
            (Head::Op(Op::Implies), [a, b]) => self.among(vec![(a, Some(true), flipped), (b, Some(false), self.sign)]),
            (Head::Op(Op::Equivalent), [a, b]) => self.among(vec![(a, None, None), (b, None, None)]),
            (Head::Op(Op::Not), [inner]) => Part { formula: inner.clone(), sign: flipped, ..self.clone() }.parts(),
            (Head::Bind(Binder::ForAll, names), [range, body]) if self.sign == Some(true) => {
                let inside = Part { bound: [&self.bound[..], names].concat(), is_quantified: true, ..self.clone() };
                inside.among(vec![(range, Some(true), flipped), (body, Some(false), self.sign)]).split_off(1)
            }
            _ => Vec::new(),
        }
    }

    /// Each operand comes with its neutral value and its sign.
    fn among(&self, operands: Vec<(&Formula, Option<bool>, Option<bool>)>) -> Vec<Part> {
        let neutral = |others: &[(&Formula, Option<bool>, _)]| {
            others.iter().filter_map(|(other, neutral, _)| Some(having(other, (*neutral)?))).collect_vec()
        };
        let parts = operands.iter().enumerate().map(|(index, &(formula, own, sign))| Part {
            formula: formula.clone(),
            level: self.level + 1,
            neutral: own,
            sign,
            is_quantified: self.is_quantified,
            bound: self.bound.clone(),
            whole: self.whole.clone(),
            before: [self.before.clone(), neutral(&operands[..index])].concat(),
            after: [neutral(&operands[index + 1..]), self.after.clone()].concat(),
        });
        parts.collect()
    }

    /// Over the bound names: it has this value, and the whole depends on that. The second says only that it is
    /// evaluated, and that the whole is defined.
    pub fn deciding(&self, value: bool) -> [Formula; 2] {
        let reached = [self.before.clone(), vec![having(&self.formula, value)]].concat();
        // The whole binds the quantified names itself, so it cannot stand under them.
        let defined =
            (!self.is_quantified).then(|| Formula::predicate(Op::Or, [true, false].map(|it| having(&self.whole, it))));
        [&self.after[..], defined.as_slice()].map(|rest| Formula::conjunction([&reached[..], rest].concat()))
    }

    pub fn for_some_values(&self, predicate: Formula) -> Formula {
        let (binder, span) = (Head::Bind(Binder::Exists, self.bound.clone()), predicate.span);
        if self.bound.is_empty() { predicate } else { Formula::new(binder, vec![predicate], Type::Predicate, span) }
    }
}

/// Where a part decides.
#[derive(Clone)]
pub(super) enum Sighting {
    /// In this state, by this one of [`Part::deciding`].
    At(StateId, usize),
    Nowhere,
    Unknown(Fault),
}

impl Job<'_> {
    /// For each part and value, the first state within `depth` operations in which that decides the whole.
    ///
    /// A part also decides where it keeps an undefined term to its right from being evaluated.
    pub(super) fn sight(&self, cases: &[(Part, bool)], depth: usize) -> Result<(StateSpace, Vec<Sighting>)> {
        let formulas = cases.iter().map(|(part, value)| part.deciding(*value).map(|it| part.for_some_values(it)));
        let formulas = formulas.collect_vec();
        let mut walk = Walk::new(self, depth)?;
        let probes = formulas.iter().map(|pair| pair.each_ref().map(|formula| walk.space.probe(formula)));
        let (mut open, mut sightings) = (probes.enumerate().collect_vec(), vec![Sighting::Nowhere; cases.len()]);
        while !open.is_empty()
            && let Some(id) = walk.next()
        {
            open.retain_mut(|(index, [decides, is_evaluated])| {
                let (holds, which) = match decides.holds(&walk.space, id) {
                    Err(fault) if fault.kind() == FaultKind::Undefined => (is_evaluated.holds(&walk.space, id), 1),
                    holds => (holds, 0),
                };
                match holds {
                    Ok(true) => sightings[*index] = Sighting::At(id, which),
                    Ok(false) => {}
                    Err(fault) => sightings[*index] = Sighting::Unknown(fault),
                }
                !matches!(sightings[*index], Sighting::At(..))
            });
        }
        if let Some(doubt) = walk.doubt {
            open.iter().for_each(|(index, _)| sightings[*index] = Sighting::Unknown(doubt.clone()));
        }
        Ok((walk.space, sightings))
    }
}
