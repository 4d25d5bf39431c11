//! A search that keeps its edges, for graphs and temporal checks. It is never reduced.

mod grow;
mod paths;
mod probe;
mod traces;

use rustc_hash::FxHashMap;
use skep_eval::{Action, Model};
use skep_model::OperationId;
use skep_syntax::with_deep_stack;

pub use probe::Probe;

use super::crew::Crew;
use super::packing::INITIALISED;
use super::space::Space;
use super::store::hash;
use super::system::System;
use super::{Marks, Outcome};
use crate::{Stage, State};

/// States are numbered as they are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateId(pub u32);

impl StateId {
    /// The root, or else the state that the space was told to start in.
    pub const START: StateId = StateId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All the steps of one action from one state to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    /// The set-up, the initialisation, and then the operations.
    action: u32,
    pub target: StateId,
}

impl Edge {
    #[inline]
    fn new(operation: Option<u32>, target: StateId) -> Self {
        Self { action: operation.map_or(1, |index| index + 2), target }
    }

    fn of(action: Action, target: StateId) -> Self {
        match action {
            Action::SetUp => Self { action: 0, target },
            Action::Initialise => Self::new(None, target),
            Action::Operation(id) => Self::new(Some(id.0 as u32), target),
        }
    }

    #[inline]
    pub fn action(self) -> Action {
        match self.action {
            0 => Action::SetUp,
            1 => Action::Initialise,
            number => Action::Operation(OperationId(number as usize - 2)),
        }
    }
}

/// Where a state's edges lie. Its gaps follow them, as edges whose target means nothing.
#[derive(Clone, Copy)]
struct Outgoing {
    start: usize,
    edges: u32,
    gaps: u32,
}

const UNEXPANDED: Outgoing = Outgoing { start: 0, edges: 0, gaps: u32::MAX };

/// The states found so far, and the edges of those that were expanded.
pub struct StateSpace {
    space: Space,
    crew: Crew,
    outcome: Outcome,
    outgoing: Vec<Outgoing>,
    edges: Vec<Edge>,
    /// How many transitions each action has, numbered as in an edge.
    transitions: Vec<u64>,
    /// Those of a root that is not stored.
    root_marks: Marks,
    /// The transitions that only given traces have shown, for each state that is not expanded.
    traced: FxHashMap<StateId, Vec<Edge>>,
    /// All the stored states before this one are expanded.
    waiting: u32,
}

impl StateSpace {
    pub fn model(&self) -> &Model {
        self.system().layout.model()
    }

    fn system(&self) -> &System {
        &self.space.system
    }

    /// A root with constants after it is the one state that is not stored.
    #[inline]
    fn offset(&self) -> u32 {
        self.space.follows_set_up.into()
    }

    #[inline]
    fn packed(&self, id: StateId) -> Option<&[u64]> {
        Some(self.space.store.get(id.0.checked_sub(self.offset())?))
    }

    /// The counts, the first finding of each kind, and the cuts.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    #[allow(clippy::len_without_is_empty, reason = "there always is a start")]
    pub fn len(&self) -> usize {
        self.outgoing.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone + use<> {
        (0..self.len() as u32).map(StateId)
    }

    /// Whether every state found was expanded. There may still be gaps.
    pub fn is_complete(&self) -> bool {
        self.outcome.progress.expanded == self.len()
    }

    #[inline]
    pub fn is_expanded(&self, id: StateId) -> bool {
        self.outgoing[id.index()].gaps != UNEXPANDED.gaps
    }

    /// Ordered by action. Until the state is expanded, only those of given traces.
    #[inline]
    pub fn edges(&self, id: StateId) -> &[Edge] {
        let Outgoing { start, edges, .. } = self.outgoing[id.index()];
        &self.edges[start..][..edges as usize]
    }

    /// The actions with a branch that was cut, failed or left the `SCOPE`. They may have more steps than edges show.
    #[inline]
    pub fn gaps(&self, id: StateId) -> impl Iterator<Item = Action> {
        let Outgoing { start, edges, gaps } = self.outgoing[id.index()];
        let gaps = if self.is_expanded(id) { gaps as usize } else { 0 };
        self.edges[start + edges as usize..][..gaps].iter().map(|gap| gap.action())
    }

    /// Known once the state is expanded.
    #[inline]
    pub fn marks(&self, id: StateId) -> Marks {
        id.0.checked_sub(self.offset())
            .map_or(self.root_marks, |stored| self.space.marks[stored as usize].unwrap_or_default())
    }

    /// Steps that differ only in their arguments or outputs are one edge, but several transitions.
    pub fn transitions(&self, action: Action) -> u64 {
        self.transitions[Edge::of(action, StateId::START).action as usize]
    }

    #[inline]
    pub fn stage(&self, id: StateId) -> Stage {
        match self.packed(id) {
            Some(state) if state[0] & INITIALISED != 0 => Stage::Initialised,
            Some(_) if self.model().machine().has_set_up() => Stage::Constants,
            _ => Stage::Root,
        }
    }

    pub fn state(&self, id: StateId) -> State {
        self.packed(id).map(|state| self.system().unpack(state)).unwrap_or_default()
    }

    pub fn find(&self, state: &State) -> Option<StateId> {
        if state.stage() == Stage::Root {
            return (self.stage(StateId::START) == Stage::Root).then_some(StateId::START);
        }
        let fixed = self.system().fixed.iter().zip(state.constants());
        if fixed.into_iter().any(|(fixed, own)| fixed.as_ref().is_some_and(|fixed| fixed != own)) {
            return None;
        }
        let packed = with_deep_stack(|| self.system().pack(state)).ok()?;
        self.space.store.find(&packed, hash(&packed)).ok().map(|stored| StateId(stored + self.offset()))
    }
}
