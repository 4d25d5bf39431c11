//! Breadth-first search over an exact store of packed states.

mod checks;
mod crew;
mod effects;
mod finding;
mod frontier;
mod harvest;
mod interned;
mod memo;
mod pace;
mod packing;
mod reduction;
mod rows;
mod space;
mod state_space;
mod store;
mod symmetry;
mod system;
mod trace;
mod walk;
mod worker;

use indexmap::IndexMap;
use skep_eval::{Action, Flow, Frame, Gaps, Layout, Model};
use skep_model::Formula;
use skep_value::{Control, Fault, FaultKind, Result};

pub use checks::{Checks, Outcome, Progress, Verdict};
use finding::Cause;
pub use finding::{Finding, FindingKind, Marks};
pub use frontier::Order;
pub use reduction::{Reduction, Selection};
use space::Space;
pub use state_space::{Edge, Probe, StateId, StateSpace};
use symmetry::Symmetry;
use system::System;
use walk::Walk;

use crate::{Stage, State};

/// A search that can be stopped and resumed.
pub struct Search {
    model: Model,
    checks: Checks,
    /// `None` until the constants are solved.
    walk: Option<Walk>,
    outcome: Outcome,
}

fn limit_reached(limit: &str) -> Fault {
    Fault::new(FaultKind::Interrupted, format!("the limit on {limit} was reached"))
}

impl Search {
    pub fn new(model: &Model, checks: Checks) -> Self {
        let checks = Checks { reduction: checks.reduction.clone().filter(|it| it.suits(&checks)), ..checks };
        let outcome = Outcome { progress: Progress { states: 1, ..Progress::default() }, ..Outcome::default() };
        Self { model: model.clone(), checks, walk: None, outcome }
    }

    /// Changes the limits for the next run.
    pub fn set_limits(&mut self, max_states: Option<usize>, max_depth: Option<usize>) {
        (self.checks.max_states, self.checks.max_depth) = (max_states, max_depth);
    }

    /// Runs until the end, a limit, an interruption or, unless all is to be explored, a new kind of finding.
    pub fn run(&mut self, mut report: impl FnMut(Progress)) -> Outcome {
        let reported = self.outcome.kinds();
        self.outcome.interruption =
            Control::new().with_memory_guard().run(|| self.explore(reported, &mut report)).err();
        self.outcome.clone()
    }

    /// `reported` has the kinds of finding that earlier runs gave.
    fn explore(&mut self, reported: Marks, report: &mut dyn FnMut(Progress)) -> Result<()> {
        let walk = match self.walk.take() {
            Some(walk) => walk,
            None => self.set_up(&[]).and_then(Walk::new)?,
        };
        self.walk.insert(walk).go(&self.checks, reported, &mut self.outcome, report)
    }

    /// Expands the root if the search starts there, and compiles the model for the constants found.
    /// Constants that the `mentioned` formulas tell apart are not merged.
    fn set_up(&mut self, mentioned: &[&Formula]) -> Result<Space> {
        let follows_set_up = self.checks.start.stage() == Stage::Root && self.model.machine().has_set_up();
        let origins = if follows_set_up { self.constants(mentioned)? } else { vec![self.checks.start.clone()] };
        // A given start may lie outside the ranges that the invariant states.
        let tight = !self.model.is_plain() && self.checks.start.stage() != Stage::Initialised;
        let system = System::new(&self.model, System::common_constants(&origins, &self.model), &self.checks, tight)?;
        Space::new(system, &origins, follows_set_up)
    }

    fn constants(&mut self, mentioned: &[&Formula]) -> Result<Vec<State>> {
        let mut origins = IndexMap::<_, _, rustc_hash::FxBuildHasher>::default();
        let formulas = [&self.checks.formulas(), mentioned].concat();
        let symmetry = if self.model.is_plain() { None } else { Symmetry::new(&self.model, &formulas, &[])? };
        let bounds = symmetry.as_ref().map(|symmetry| symmetry.bounds(&self.model.machine().constants));
        let routine = Layout::open(&self.model).routine(Action::SetUp, &bounds.unwrap_or_default());
        let gaps = routine.run(&mut Frame::default(), |frame| {
            let values = || routine.label.iter().map(|&slot| &frame.slots[slot]);
            let origin = State::with_constants(values().cloned().collect());
            let class = match &symmetry {
                Some(symmetry) => {
                    let typed = Vec::from_iter(
                        values().zip(self.model.machine().constants.iter().map(|constant| &constant.ty)),
                    );
                    State::with_constants(symmetry.representative(&typed)?.0)
                }
                None => origin.clone(),
            };
            origins.entry(class).or_insert(origin);
            if origins.len() < self.checks.state_limit() { Ok(Flow::Continue) } else { Err(limit_reached("states")) }
        });
        self.outcome.progress =
            Progress { states: 1 + origins.len(), transitions: origins.len() as u64, ..Progress::default() };
        self.note_set_up(gaps?, origins.is_empty());
        Ok(origins.into_values().collect())
    }

    fn note_set_up(&mut self, gaps: Gaps, is_barren: bool) {
        let outcome = &mut self.outcome;
        outcome.progress.expanded = 1;
        (outcome.findings, outcome.cuts) = Default::default();
        if is_barren && gaps.is_empty() && self.checks.deadlock {
            outcome.findings.push(Finding::of_deadlock(&self.model, &State::default()));
        }
        for fault in gaps.0 {
            match FindingKind::of(&fault) {
                Some(kind) if outcome.findings.is_empty() => {
                    outcome.findings.push(Finding::of_fault(&self.model, kind, Action::SetUp, &fault))
                }
                Some(_) => {}
                None => outcome.cuts.push(fault),
            }
        }
    }
}
