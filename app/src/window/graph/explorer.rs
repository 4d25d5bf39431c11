//! Explores the state space for the graphs and the tables, a slice at a time so that they can follow.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use skep_kernel::graph::{Use, coverage};
use skep_kernel::{Bulky, Checks, Fault, OperationId, Progress, State, StateSpace};

use crate::window::session::Engine;
use crate::window::task::Task;

/// How far it goes until the user or a check asks for more.
pub const FIRST_LIMIT: usize = 1_000_000;
const MOST_CONSTANTS: usize = 10_000;
const SLICE: Duration = Duration::from_millis(400);
/// Readers get their turn about this often.
const TURN: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    pub counts: Progress,
    pub is_cut: bool,
}

impl Extent {
    pub fn is_complete(self) -> bool {
        self.counts.expanded == self.counts.states
    }
}

/// For tasks only: the window's thread must never wait for it.
#[derive(Clone, Default)]
pub struct SharedSpace(Arc<OnceLock<Bulky<RwLock<StateSpace>>>>);

impl SharedSpace {
    /// Only after an extent has been reported.
    pub fn read<T>(&self, read: impl FnOnce(&StateSpace) -> T) -> T {
        read(&self.0.get().expect("the space is there").read().unwrap_or_else(PoisonError::into_inner))
    }

    fn explore(&self, engine: &Engine, start: State, limit: usize) -> Result<Slice, Fault> {
        if self.0.get().is_none() {
            let checks = Checks { start, max_states: Some(MOST_CONSTANTS), ..Checks::of(engine.model()) };
            _ = self.0.set(RwLock::new(StateSpace::new(engine.model(), &checks, &[])?).into());
        }
        let (lock, began, mut stride) = (self.0.wait(), Instant::now(), 64);
        loop {
            let (mut space, turn) = (lock.write().unwrap_or_else(PoisonError::into_inner), Instant::now());
            let most = limit.min(space.len() + stride);
            let stop = space.explore(most).err();
            stride = if turn.elapsed() < TURN { stride * 2 } else { stride.div_ceil(2) };
            if stop.is_some() || space.is_complete() || space.len() > limit || began.elapsed() > SLICE {
                let uses = space.is_complete().then(|| coverage(&space)).into_iter().flatten();
                return Ok(Slice {
                    extent: Extent { counts: space.outcome().progress, is_cut: !space.outcome().cuts.is_empty() },
                    never_enabled: uses.filter(|it| it.status == Use::Never).map(|it| it.operation).collect(),
                    stop,
                });
            }
        }
    }
}

struct Slice {
    extent: Extent,
    never_enabled: Vec<OperationId>,
    stop: Option<Fault>,
}

#[derive(Default)]
pub struct Explorer {
    /// The root, or a constants state.
    pub start: State,
    pub space: SharedSpace,
    /// The states that are wanted beyond the first limit.
    pub extra: usize,
    /// Why it does not go on.
    pub halt: Option<String>,
    /// It goes on until there are more states than this. With no limit, nobody is looking.
    limit: Option<usize>,
    last: Option<Slice>,
    task: Option<Task<Result<Slice, Fault>>>,
}

impl Explorer {
    pub fn starting_at(start: State) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn extent(&self) -> Option<Extent> {
        self.last.as_ref().map(|slice| slice.extent)
    }

    pub fn never_enabled(&self) -> &[OperationId] {
        self.last.as_ref().map_or(&[], |slice| &slice.never_enabled)
    }

    /// Also between two slices.
    pub fn is_exploring(&self) -> bool {
        let is_short = |limit| self.extent().is_none_or(|it| !it.is_complete() && it.counts.states <= limit);
        self.task.is_some() || self.halt.is_none() && self.limit.is_some_and(is_short)
    }

    pub fn pause(&mut self) {
        (self.task, self.halt) = (None, Some("Paused".into()));
    }

    pub fn poll(&mut self) {
        match self.task.take_if(|task| !task.is_working()).map(Task::take) {
            Some(Ok(Ok(slice))) => (self.halt, self.last) = (slice.stop.as_ref().map(Fault::to_string), Some(slice)),
            Some(Ok(Err(fault))) => self.halt = Some(format!("Not all constants could be listed: {fault}")),
            Some(Err(reason)) => self.halt = Some(reason),
            None => {}
        }
    }

    pub fn want(&mut self, engine: &Engine, limit: Option<usize>) {
        self.limit = limit;
        let Some(limit) = limit else { return self.task = None };
        if self.is_exploring() && self.task.is_none() {
            let (space, start) = (self.space.clone(), self.start.clone());
            self.task = Some(engine.spawn(move |engine| space.explore(engine, start, limit)));
        }
    }
}
