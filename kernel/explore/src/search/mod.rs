//! Breadth-first search over an exact store of packed states.
//!
//! Workers expand runs of states side by side; one thread then inserts their successors in the order of the states.
//! So counts, verdicts and traces do not depend on the number of threads.

mod finding;
mod memo;
mod packing;
mod store;
mod system;
mod worker;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use skep_eval::{Action, Flow, Frame, Gaps, Layout, Model};
use skep_model::Formula;
use skep_syntax::{DEEP_STACK, with_deep_stack};
use skep_value::{Control, Fault, FaultKind, Result};

use finding::Cause;
pub use finding::{Finding, FindingKind};
use store::{Store, hash};
use system::System;
use worker::{Harvest, Worker};

use crate::State;

/// A worker takes this many states at a time.
const RUN: usize = 128;
/// Threads start for a batch of at least this many runs, and a batch has at most `MAX_RUNS`.
const MIN_PARALLEL_RUNS: usize = 4;
const MAX_RUNS: usize = 64;
const REPORT_INTERVAL: Duration = Duration::from_millis(50);
const NO_PARENT: u32 = u32::MAX;

/// What to look for, and how far.
#[derive(Clone, Debug)]
pub struct Checks {
    pub invariant: bool,
    pub deadlock: bool,
    pub assertions: bool,
    pub goal: Option<Formula>,
    /// Goes on past findings, through violating states too.
    pub all: bool,
    pub max_states: Option<usize>,
    pub threads: usize,
}

impl Checks {
    /// Everything that the model states, up to the first finding, on all cores.
    pub fn of(model: &Model) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            invariant: true,
            deadlock: true,
            assertions: true,
            goal: model.machine().goal.clone(),
            all: false,
            max_states: None,
            threads,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The root, the constants states and the initialised states found so far.
    pub states: usize,
    pub transitions: u64,
    pub expanded: usize,
    /// The length of the trace to the state expanded last.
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

    pub fn verdict(&self) -> Verdict {
        match self.findings.is_empty() {
            false => Verdict::Violated,
            true if self.is_exhausted() && self.cuts.is_empty() => Verdict::Holds,
            true => Verdict::Incomplete,
        }
    }
}

/// The states found so far. They are numbered in breadth-first order, so the unexpanded ones are the last.
struct Space {
    system: System,
    checks: Checks,
    is_plain: bool,
    store: Store,
    parents: Vec<u32>,
}

impl Space {
    #[inline]
    fn parent(&self, id: u32) -> Option<u32> {
        Some(self.parents[id as usize]).filter(|&parent| parent != NO_PARENT)
    }

    #[inline]
    fn add(&mut self, state: &[u64], hash: u32, parent: u32) {
        if let Err(at) = self.store.find(state, hash) {
            self.store.insert(at, state, hash);
            self.parents.push(parent);
        }
    }
}

/// A search that can be stopped and resumed.
pub struct Search {
    model: Model,
    checks: Checks,
    /// `None` until the constants are solved.
    space: Option<Space>,
    workers: Vec<Worker>,
    next: u32,
    /// The first state of the next level.
    level_end: u32,
    outcome: Outcome,
}

fn limit_reached() -> Fault {
    Fault::new(FaultKind::Interrupted, "the limit on states was reached")
}

impl Search {
    pub fn new(model: &Model, checks: Checks) -> Self {
        let outcome = Outcome { progress: Progress { states: 1, ..Progress::default() }, ..Outcome::default() };
        Self { model: model.clone(), checks, space: None, workers: Vec::new(), next: 0, level_end: 0, outcome }
    }

    /// Runs until the end, a limit, an interruption or, unless all is to be explored, a new kind of finding.
    pub fn run(&mut self, mut report: impl FnMut(Progress)) -> Outcome {
        self.outcome.interruption = with_deep_stack(|| self.explore(&mut report)).err();
        self.outcome.clone()
    }

    fn max_states(&self) -> usize {
        self.checks.max_states.unwrap_or(usize::MAX).min(Store::CAPACITY)
    }

    fn explore(&mut self, report: &mut dyn FnMut(Progress)) -> Result<()> {
        let known = self.outcome.findings.len();
        if self.space.is_none() {
            self.set_up()?;
        }
        let (mut ids, mut harvests) = (Vec::new(), Vec::from_iter((0..MAX_RUNS).map(|_| Harvest::default())));
        let (mut reported, mut since_report) = (Instant::now(), 0);
        while let Some(space) = self.space.as_ref().filter(|space| (self.next as usize) < space.store.len()) {
            if !self.checks.all && self.outcome.findings.len() > known {
                break;
            }
            let waiting = space.store.len() - self.next as usize;
            let is_parallel = self.workers.len() > 1 && waiting >= RUN * MIN_PARALLEL_RUNS;
            ids.clear();
            ids.extend((self.next..).take(waiting.min(if is_parallel { RUN * MAX_RUNS } else { RUN })));
            if is_parallel {
                run_in_parallel(space, &mut self.workers, &ids, &mut harvests);
            } else {
                self.workers[0].run(space, &ids, &mut harvests[0]);
            }
            for (run, harvest) in ids.chunks(RUN).zip(&mut harvests) {
                if !self.merge(run, harvest)? {
                    break;
                }
            }
            since_report += ids.len();
            if since_report >= RUN && reported.elapsed() >= REPORT_INTERVAL {
                report(self.outcome.progress);
                reported = Instant::now();
            }
            since_report %= RUN;
        }
        Ok(())
    }

    /// Expands the root, and compiles the model for the constants found.
    fn set_up(&mut self) -> Result<()> {
        let mut origins = IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        if self.model.machine().has_set_up() {
            let routine = Layout::open(&self.model).routine(Action::SetUp, &[]);
            let gaps = routine.run(&mut Frame::default(), |frame| {
                origins.insert(State::with_constants(
                    routine.label.iter().map(|&slot| frame.slots[slot].clone()).collect(),
                ));
                if origins.len() < self.max_states() { Ok(Flow::Continue) } else { Err(limit_reached()) }
            });
            self.outcome.progress =
                Progress { states: 1 + origins.len(), transitions: origins.len() as u64, ..Progress::default() };
            self.note_set_up(gaps?, origins.is_empty());
        } else {
            origins.insert(State::default());
        }
        let origins = Vec::from_iter(origins);
        let system = System::new(&self.model, &origins, &self.checks)?;
        self.workers = (0..self.checks.threads.max(1)).map(|_| Worker::new(&system)).collect();
        let (store, checks) = (Store::new(system.packing.width()), self.checks.clone());
        let mut space = Space { system, checks, is_plain: self.model.is_plain(), store, parents: Vec::new() };
        for origin in &origins {
            let state = space.system.pack(origin)?;
            space.add(&state, hash(&state), NO_PARENT);
        }
        self.level_end = space.store.len() as u32;
        self.space = Some(space);
        Ok(())
    }

    fn note_set_up(&mut self, gaps: Gaps, is_barren: bool) {
        let outcome = &mut self.outcome;
        (outcome.progress.expanded, outcome.progress.depth) = (1, 1);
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

    /// Takes in one run, state by state. Returns false if the later runs of its batch must be left out.
    #[inline]
    fn merge(&mut self, run: &[u32], harvest: &mut Harvest) -> Result<bool> {
        let max_states = self.max_states();
        let (Some(space), outcome) = (&mut self.space, &mut self.outcome) else { return Ok(false) };
        let (width, root) = (space.system.packing.width(), usize::from(self.model.machine().has_set_up()));
        let mut start = 0;
        for (position, (&id, &(transitions, end))) in run.iter().zip(&harvest.expanded).enumerate() {
            if outcome.progress.states > max_states {
                return Err(limit_reached());
            }
            if id == self.level_end {
                self.level_end = space.store.len() as u32;
                outcome.progress.depth += 1;
            }
            note(space, id, position, harvest, outcome)?;
            (start..end).for_each(|at| space.add(&harvest.successors[at * width..][..width], harvest.hashes[at], id));
            start = end;
            self.next += 1;
            outcome.progress.states = root + space.store.len();
            outcome.progress.transitions += transitions;
            outcome.progress.expanded += 1;
        }
        if let Some(interruption) = harvest.interruption.take() {
            // What was found in the unfinished state is true all the same.
            note(space, run[harvest.expanded.len()], harvest.expanded.len(), harvest, outcome)?;
            return Err(interruption);
        }
        Ok(harvest.findings.is_empty() || self.checks.all)
    }
}

/// Adds the new findings and cuts of one state to the outcome.
#[inline]
fn note(space: &Space, id: u32, position: usize, harvest: &Harvest, outcome: &mut Outcome) -> Result<()> {
    for (_, cut) in harvest.cuts.iter().filter(|(at, _)| *at == position) {
        if outcome.cuts.iter().all(|known| known.span() != cut.span()) {
            outcome.cuts.push(cut.clone());
        }
    }
    for (_, kind, cause) in harvest.findings.iter().filter(|(at, ..)| *at == position) {
        if outcome.findings.iter().all(|known| known.kind != *kind) {
            outcome.findings.push(space.finding(id, *kind, cause)?);
        }
    }
    Ok(())
}

fn run_in_parallel(space: &Space, workers: &mut [Worker], ids: &[u32], harvests: &mut [Harvest]) {
    let runs = Mutex::new(ids.chunks(RUN).zip(harvests));
    let work = |worker: &mut Worker| {
        while let Some((run, harvest)) = { runs.lock().unwrap_or_else(PoisonError::into_inner).next() } {
            worker.run(space, run, harvest);
        }
    };
    let controls = Control::active();
    std::thread::scope(|scope| {
        let Some((own, others)) = workers.split_first_mut() else { return };
        for worker in others {
            // A thread that cannot start leaves its share to the others.
            let _ = std::thread::Builder::new()
                .stack_size(DEEP_STACK)
                .spawn_scoped(scope, || under(&controls, &mut || work(worker)));
        }
        work(own);
    });
}

fn under(controls: &[Control], work: &mut dyn FnMut()) {
    match controls {
        [] => work(),
        [first, rest @ ..] => first.run(|| under(rest, work)),
    }
}
