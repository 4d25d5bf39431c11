//! Animates the abstraction in step with a run of the refinement.

use std::sync::Arc;

use itertools::Itertools;
use skep_eval::Action;
use skep_explore::{Animator, Stage, State, Step};
use skep_syntax::{Notation, Span, with_deep_stack};
use skep_value::{Bulky, Result};

use super::Pair;
use super::lts::ROOT;
use super::normal::NormalForm;
use crate::Tri;

/// No more steps of one operation are listed.
const MAX_STEPS: usize = 1000;

/// What the abstraction makes of a step of the refinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Matched,
    /// The operation is new, so the abstraction stays where it is.
    Silent,
    Impossible,
    /// None of its known steps match, but one was cut or undefined.
    Unknown,
}

/// The abstraction's side of one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Echo {
    pub fit: Fit,
    pub step: Option<Step>,
    /// Where it is afterwards, on one run that follows for as long as any does.
    pub state: State,
    /// How many states it could be in.
    pub choices: usize,
    /// The conjunct of the gluing invariant that is false from this step on.
    pub unglued: Option<(String, Span)>,
}

/// What the two machines can do next.
#[derive(Clone, Debug, Default)]
pub struct Offers {
    pub steps: Vec<(Step, Fit)>,
    /// The abstraction's calls that the refinement does not offer, in the state where they are fewest.
    pub refused: Vec<String>,
    /// All that the abstraction can do.
    pub allowed: Vec<String>,
}

/// Keeps what it has explored of the abstraction, for the next run.
pub struct Follower {
    pair: Arc<Pair>,
    normal: Bulky<NormalForm>,
    animator: Animator,
}

/// Where the abstraction can be after a step.
#[derive(Clone, Copy)]
struct Stop {
    fit: Fit,
    event: Option<u32>,
    node: u32,
    glued: u32,
    blamed: Option<usize>,
}

impl Follower {
    pub(super) fn new(pair: &Arc<Pair>, normal: Bulky<NormalForm>) -> Self {
        Self { pair: pair.clone(), normal, animator: Animator::new(&pair.concrete) }
    }

    fn start(&self) -> Stop {
        Stop { fit: Fit::Matched, event: None, node: self.normal.initial, glued: self.normal.initial, blamed: None }
    }

    fn after(&mut self, Stop { mut node, mut glued, .. }: Stop, step: &Step) -> Result<Stop> {
        if step.action == Action::SetUp {
            return Ok(self.start());
        }
        let event = self.pair.alphabet.of_concrete(&(step.action, [&step.arguments[..], &step.outputs].concat()));
        let event = event.map(|event| self.normal.event(event));
        if let Some(event) = event {
            (node, glued) = (self.normal.after(node, event)?, self.normal.after(glued, event)?);
        }
        let fit = match self.normal.is_stuck(node, glued) {
            Tri::Unknown => Fit::Unknown,
            Tri::True => Fit::Impossible,
            _ if event.is_none() && step.action != Action::Initialise => Fit::Silent,
            _ => Fit::Matched,
        };
        let values = [step.target.constants(), step.target.variables()].concat();
        let (glued, blamed) = self.normal.glued(glued, step.action, &values, &mut Vec::new())?;
        Ok(Stop { fit, event, node, glued, blamed: blamed.filter(|_| !self.normal.node(glued).is_open) })
    }

    /// Ends with the first step that the abstraction does not follow.
    fn stops(&mut self, trace: &[Step]) -> Result<Vec<Stop>> {
        let (mut stops, mut last) = (Vec::new(), self.start());
        for step in trace {
            last = self.after(last, step)?;
            stops.push(last);
            if matches!(last.fit, Fit::Impossible | Fit::Unknown) {
                break;
            }
        }
        Ok(stops)
    }

    /// One echo for each step of a run from the root, up to the first that the abstraction cannot follow.
    pub fn follow(&mut self, trace: &[Step]) -> Result<Vec<Echo>> {
        with_deep_stack(|| {
            let stops = self.stops(trace)?;
            let (mut echoes, mut later) = (Vec::new(), None);
            for (at, stop) in stops.iter().enumerate().rev() {
                let (state, step) = match (trace[at].action, later.or_else(|| self.choices(stop).next())) {
                    (_, None) => (None, None),
                    (Action::SetUp, Some(state)) => {
                        let target = State::with_constants(self.normal.lts.state(state).constants().to_vec());
                        let (arguments, has_set_up) =
                            (target.constants().to_vec(), self.pair.abstraction.machine().has_set_up());
                        let step = Step { action: Action::SetUp, arguments, outputs: Vec::new(), target };
                        (has_set_up.then(|| step.target.clone()), has_set_up.then_some(step))
                    }
                    (action, Some(state)) => {
                        let (source, step) =
                            self.arrival(action, stop, at.checked_sub(1).map(|at| &stops[at]), state)?;
                        later = Some(source);
                        (Some(self.normal.lts.state(state)), step)
                    }
                };
                let conjunct = self.pair.gluing.as_ref().zip(stop.blamed).map(|(gluing, place)| gluing.conjunct(place));
                let (choices, unglued) =
                    (self.normal.node(stop.node).states.len(), conjunct.map(|it| (it.text.clone(), it.span)));
                echoes.push(Echo { fit: stop.fit, step, state: state.unwrap_or_default(), choices, unglued });
            }
            echoes.reverse();
            if let [.., before, stuck] = &mut echoes[..]
                && stuck.choices == 0
            {
                stuck.state = before.state.clone();
            }
            Ok(echoes)
        })
    }

    /// The states of a stop, the glued ones first.
    fn choices(&self, stop: &Stop) -> impl Iterator<Item = u32> {
        [stop.glued, stop.node].into_iter().flat_map(|node| &self.normal.node(node).states).copied()
    }

    /// The state before, and the step from there unless it is silent.
    fn arrival(
        &mut self,
        action: Action,
        stop: &Stop,
        before: Option<&Stop>,
        state: u32,
    ) -> Result<(u32, Option<Step>)> {
        if action == Action::Initialise {
            let target = self.normal.lts.state(state);
            return Ok((
                state,
                Some(Step { action, arguments: target.variables().to_vec(), outputs: Vec::new(), target }),
            ));
        }
        for source in before.iter().filter(|_| stop.event.is_some()).flat_map(|it| self.choices(it)).collect_vec() {
            let leads_here = |&(label, target): &(u32, u32), normal: &NormalForm| {
                target == state && normal.events_of(label).iter().any(|&event| Some(event) == stop.event)
            };
            let outgoing = self.normal.outgoing(source)?;
            if let Some(&found) = outgoing.moves.iter().find(|it| leads_here(it, &self.normal)) {
                return Ok((source, Some(self.normal.lts.step(found))));
            }
        }
        Ok((state, None))
    }

    /// The steps that can follow a run from the root.
    pub fn offers(&mut self, trace: &[Step], notation: Notation) -> Result<Offers> {
        with_deep_stack(|| {
            let stop = self.stops(trace)?.pop().unwrap_or(self.start());
            let state = trace.last().map(|step| step.target.clone()).unwrap_or_default();
            let (mut offers, mut calls, mut is_complete) = (Offers::default(), Vec::new(), true);
            for action in self.animator.actions(&state) {
                let found = self.animator.steps(&state, action, MAX_STEPS);
                is_complete &= !found.more && found.faults.is_empty();
                for step in found.steps {
                    let next = self.after(stop, &step)?;
                    calls.extend(next.event.map(|event| self.normal.call_of(event)));
                    offers.steps.push((step, next.fit));
                }
            }
            calls.sort_unstable();
            let states =
                if state.stage() == Stage::Initialised { self.normal.node(stop.node).states.clone() } else { vec![] };
            let (mut allowed, mut refusals) = (Vec::new(), Vec::new());
            for state in states {
                allowed.extend(self.normal.outgoing(state)?.moves.iter().map(|it| it.0));
                refusals.push(self.normal.refused(state, &calls)?);
            }
            let label = |label, has_outputs| {
                let step = self.normal.lts.step((label, ROOT));
                Step { outputs: if has_outputs { step.outputs } else { Vec::new() }, ..step }
                    .label(&self.pair.abstraction, notation)
            };
            let fewest = refusals.into_iter().min_by_key(Vec::len).filter(|_| is_complete).unwrap_or_default();
            offers.refused = fewest.into_iter().map(|it| label(it, false)).unique().collect();
            offers.allowed = allowed.into_iter().unique().take(MAX_STEPS).map(|it| label(it, true)).collect();
            Ok(offers)
        })
    }
}
