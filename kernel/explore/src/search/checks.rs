//! What a search is asked, and what it answers.

use std::sync::Arc;

use skep_eval::Model;
use skep_model::Formula;
use skep_value::Fault;

use super::store::Store;
use super::{Finding, Marks, Order, Reduction};
use crate::State;

/// What to look for, and how far.
#[derive(Clone, Debug)]
pub struct Checks {
    pub invariant: bool,
    pub deadlock: bool,
    pub assertions: bool,
    pub goal: Option<Formula>,
    /// Goes on past findings, through violating states too.
    pub all: bool,
    /// Merges the states that differ only by a renaming of deferred sets. Constants states always merge.
    pub symmetry: bool,
    /// Leaves out steps, and properties that are proved.
    pub reduction: Option<Arc<dyn Reduction>>,
    pub max_states: Option<usize>,
    /// States with a longer trace than this are stored, but neither checked nor expanded.
    pub max_depth: Option<usize>,
    pub threads: usize,
    pub order: Order,
    /// Where the search and its traces start.
    pub start: State,
}

impl Checks {
    pub(super) fn formulas(&self) -> Vec<&Formula> {
        self.goal.iter().collect()
    }

    pub(super) fn state_limit(&self) -> usize {
        self.max_states.unwrap_or(usize::MAX).min(Store::CAPACITY)
    }

    /// Everything that the model states, up to the first finding, on all cores.
    pub fn of(model: &Model) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            invariant: true,
            deadlock: true,
            assertions: true,
            goal: model.machine().goal.clone(),
            all: false,
            symmetry: false,
            reduction: None,
            max_states: None,
            max_depth: None,
            threads,
            order: Order::default(),
            start: State::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The root, the constants states and the initialised states found so far.
    pub states: usize,
    pub transitions: u64,
    /// The enabled steps that a reduction did not take.
    pub skipped: u64,
    pub expanded: usize,
    /// The length of the longest trace to an expanded state.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Violated,
    /// Nothing was found, but a limit or a cut left something unexplored.
    Incomplete,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub progress: Progress,
    /// The first of each kind.
    pub findings: Vec<Finding>,
    pub cuts: Vec<Fault>,
    /// The limit or cancellation that ended the run.
    pub interruption: Option<Fault>,
}

impl Outcome {
    /// Whether every state found was expanded.
    pub fn is_exhausted(&self) -> bool {
        self.progress.expanded == self.progress.states && self.interruption.is_none()
    }

    #[inline]
    pub(super) fn kinds(&self) -> Marks {
        let mut kinds = Marks::default();
        self.findings.iter().for_each(|finding| kinds.add(Some(finding.kind)));
        kinds
    }

    pub fn verdict(&self) -> Verdict {
        match self.findings.is_empty() {
            false => Verdict::Violated,
            true if self.is_exhausted() && self.cuts.is_empty() => Verdict::Holds,
            true => Verdict::Incomplete,
        }
    }
}
