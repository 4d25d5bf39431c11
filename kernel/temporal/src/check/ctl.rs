//! Labels the states with the truth of each CTL subformula.
//!
//! Where edges are missing a label may be unknown, so a part of the space can settle a formula without the rest.

use itertools::Itertools;
use skep_explore::{Stage, StateId};
use skep_value::Result;
use skep_value::control::{spend, tick};

use super::system::System;
use super::{Answer, witness};
use crate::Tri;
use crate::property::{AtomId, Binary, Node, Property, Unary};

const FIRST_ROUND: usize = 512;
const GROWTH: usize = 8;

/// One truth for each state.
pub(super) type Labels = Vec<Tri>;

pub(super) fn check(property: &Property, system: &mut System) -> Result<Answer> {
    let mut size = FIRST_ROUND;
    loop {
        system.explore(size)?;
        let labels = Labeller::new(system)?.label(property)?;
        let (initial, is_open) = initial_states(system);
        let having =
            |truth| Vec::from_iter(initial.iter().copied().filter(|it| labels[property.root().0][it.index()] == truth));
        if let Some(route) = witness::shortest(property, system, &labels, &having(Tri::False))? {
            return Ok(Answer::Violated(route));
        } else if !is_open && having(Tri::Unknown).is_empty() {
            return Ok(Answer::Holds(witness::shortest(property, system, &labels, &initial)?));
        } else if system.space.is_complete() {
            let has_gaps = system.space.ids().any(|state| system.is_open(state));
            return Ok(Answer::Cut(system.cuts((0..property.atoms().count()).map(AtomId), has_gaps)));
        }
        system.check_limit()?;
        size = system.space.len().saturating_mul(GROWTH);
    }
}

/// Also says whether there may be more.
pub(super) fn initial_states(system: &System) -> (Vec<StateId>, bool) {
    let (mut initial, mut is_open, mut pending) = (Vec::new(), false, vec![StateId::START]);
    while let Some(state) = pending.pop() {
        if system.space.stage(state) == Stage::Initialised {
            initial.push(state);
        } else {
            is_open |= system.is_open(state);
            pending.extend(system.space.edges(state).iter().rev().map(|edge| edge.target));
        }
    }
    (initial, is_open)
}

struct Labeller<'a, 'b> {
    system: &'a mut System<'b>,
    /// The sources of all edges, ordered by their targets, and where each target's begin.
    sources: Vec<StateId>,
    starts: Vec<usize>,
}

fn not(f: &[Tri]) -> Labels {
    f.iter().map(|&truth| !truth).collect()
}

fn connect(operator: Binary, f: &[Tri], g: &[Tri]) -> Labels {
    f.iter().zip(g).map(|(&f, &g)| operator.connect(f, g)).collect()
}

impl<'a, 'b> Labeller<'a, 'b> {
    fn new(system: &'a mut System<'b>) -> Result<Self> {
        let space = &system.space;
        let mut starts = vec![0; space.len() + 1];
        for state in space.ids() {
            tick()?;
            space.edges(state).iter().for_each(|edge| starts[edge.target.index()] += 1);
        }
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut sources = vec![StateId::START; starts[space.len()]];
        for source in space.ids() {
            tick()?;
            for edge in space.edges(source) {
                starts[edge.target.index()] -= 1;
                sources[starts[edge.target.index()]] = source;
            }
        }
        Ok(Self { system, sources, starts })
    }

    fn label(&mut self, property: &Property) -> Result<Vec<Labels>> {
        let (mut labels, all): (Vec<Labels>, _) = (Vec::new(), vec![Tri::True; self.system.space.len()]);
        for node in property.nodes() {
            spend(all.len())?;
            labels.push(match node {
                Node::Constant(truth) => vec![truth.into(); all.len()],
                Node::Atom(atom) => self.each(|system, state| system.truth(atom, state, None))?,
                Node::Unary(operator, f) => match (operator, &labels[f.0]) {
                    (Unary::SomeNext(step), f) => self.some_next(step, f)?,
                    (Unary::AllNext, f) => not(&self.some_next(None, &not(f))?),
                    (Unary::SomeEventually, f) => self.some_until(&all, f)?,
                    (Unary::AllAlways, f) => not(&self.some_until(&all, &not(f))?),
                    (Unary::SomeAlways, f) => self.some_always(f)?,
                    (Unary::AllEventually, f) => not(&self.some_always(&not(f))?),
                    (Unary::Not, f) => not(f),
                    _ => unreachable!("CTL has no temporal operator without a path quantifier"),
                },
                Node::Binary(Binary::SomeUntil, f, g) => self.some_until(&labels[f.0], &labels[g.0])?,
                Node::Binary(Binary::AllUntil, f, g) => {
                    let (waiting, neither) = (not(&labels[g.0]), not(&connect(Binary::Or, &labels[f.0], &labels[g.0])));
                    not(&connect(Binary::Or, &self.some_until(&waiting, &neither)?, &self.some_always(&waiting)?))
                }
                Node::Binary(operator, f, g) => connect(operator, &labels[f.0], &labels[g.0]),
            });
        }
        Ok(labels)
    }

    /// No path of the formula passes a state that is not initialised.
    fn each(&mut self, mut truth: impl FnMut(&mut System, StateId) -> Result<Tri>) -> Result<Labels> {
        let states = self.system.space.ids();
        let label = |state| match self.system.space.stage(state) {
            Stage::Initialised => tick().and_then(|()| truth(self.system, state)),
            _ => Ok(Tri::False),
        };
        states.map(label).try_collect()
    }

    fn sources_of(&self, state: StateId) -> &[StateId] {
        &self.sources[self.starts[state.index()]..self.starts[state.index() + 1]]
    }

    fn some_next(&mut self, step: Option<AtomId>, f: &[Tri]) -> Result<Labels> {
        self.each(|system, state| {
            (0..system.space.edges(state).len()).try_fold(Tri::found(false, system.is_open(state)), |any, at| {
                let edge = system.space.edges(state)[at];
                let matches = step.map_or(Ok(Tri::True), |step| system.truth(step, state, Some(edge)))?;
                Ok(any | (matches & f[edge.target.index()]))
            })
        })
    }

    /// Raises labels backwards from the goals. Each rises at most twice.
    fn some_until(&mut self, f: &[Tri], g: &[Tri]) -> Result<Labels> {
        let unseen = |system: &System, state| Tri::found(false, system.is_open(state));
        let mut labels =
            self.each(|system, state| Ok(g[state.index()] | (f[state.index()] & unseen(system, state))))?;
        let mut raised = Vec::from_iter(self.system.space.ids().filter(|state| labels[state.index()] != Tri::False));
        while let Some(state) = raised.pop() {
            tick()?;
            for &source in self.sources_of(state) {
                let offer = f[source.index()] & labels[state.index()];
                if offer > labels[source.index()] {
                    labels[source.index()] = offer;
                    raised.push(source);
                }
            }
        }
        Ok(labels)
    }

    /// Drops the states whose every way on was dropped: once for "true", and once for "not false".
    fn some_always(&self, f: &[Tri]) -> Result<Labels> {
        let (system, mut labels) = (&*self.system, f.to_vec());
        for (level, lower) in [(Tri::Unknown, Tri::False), (Tri::True, Tri::Unknown)] {
            let ways_on = |state| {
                let may_end = system.is_deadlocked(state) || level == Tri::Unknown && system.is_open(state);
                let edges = system.space.edges(state).iter().filter(|edge| labels[edge.target.index()] >= level);
                edges.count() as u32 + u32::from(may_end)
            };
            let mut ways = Vec::from_iter(system.space.ids().map(ways_on));
            let mut stuck = Vec::from_iter(system.space.ids().filter(|state| ways[state.index()] == 0));
            while let Some(state) = stuck.pop() {
                tick()?;
                if labels[state.index()] >= level {
                    labels[state.index()] = lower;
                    for &source in self.sources_of(state) {
                        ways[source.index()] -= 1;
                        stuck.extend((ways[source.index()] == 0).then_some(source));
                    }
                }
            }
        }
        Ok(labels)
    }
}
