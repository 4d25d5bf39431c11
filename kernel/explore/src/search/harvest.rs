//! What a worker is given, and what it hands back. It never sees the store.

use std::ops::Range;

use skep_value::Fault;

use super::reduction::Reduced;
use super::store::Store;
use super::{Cause, FindingKind, Marks};

/// The look-ups for this many states overlap their cache misses.
const WARMED: usize = 32;

/// Waiting states with consecutive numbers.
#[derive(Default)]
pub(super) struct Run {
    pub first: u32,
    pub depth: usize,
    /// The kinds of finding that do not end it.
    pub known: Marks,
    /// Each state, and then its parent if that has passed all properties, or else zeros.
    pub words: Vec<u64>,
}

/// What expanding a run gave.
#[derive(Default)]
pub(super) struct Harvest {
    pub first: u32,
    /// For each state that was finished: how many transitions it has, and where its successors end.
    pub expanded: Vec<(u64, usize)>,
    /// For each of those, what a reduction made of its steps. Empty without one.
    pub reduced: Vec<Reduced>,
    /// The successors side by side, and their hashes.
    pub successors: Vec<u64>,
    pub hashes: Vec<u32>,
    /// The first of each kind, with the position of its state in the run.
    pub findings: Vec<(usize, FindingKind, Cause)>,
    pub cuts: Vec<(usize, Fault)>,
    /// By an interruption, a finding, or the mass of its successors.
    pub has_ended_early: bool,
    pub interruption: Option<Fault>,
    /// How many steps it took.
    pub work: u64,
    /// Filled only where edges are kept.
    pub edges: EdgeHarvest,
}

#[derive(Default)]
pub(super) struct EdgeHarvest {
    /// For each successor: the operation, or else the initialisation.
    pub operations: Vec<Option<u32>>,
    /// The position of a state in the run, and an action with a branch that gave no successor there.
    pub gaps: Vec<(usize, Option<u32>)>,
    /// For each state that was finished.
    pub marks: Vec<Marks>,
    /// Those of the state in hand.
    pub marked: Marks,
    /// The position of a state in the run, an action, and how many transitions it has there.
    pub transitions: Vec<(usize, Option<u32>, u64)>,
}

impl EdgeHarvest {
    pub fn clear(&mut self) {
        self.operations.clear();
        self.gaps.clear();
        self.marks.clear();
        self.marked = Marks::default();
        self.transitions.clear();
    }
}

impl Harvest {
    #[inline(always)]
    pub fn restart(&mut self, first: u32) {
        self.first = first;
        self.expanded.clear();
        self.reduced.clear();
        self.successors.clear();
        self.hashes.clear();
        if self.is_eventful() || self.has_ended_early {
            self.findings.clear();
            self.cuts.clear();
            (self.has_ended_early, self.interruption) = (false, None);
        }
    }

    #[inline(always)]
    pub fn is_eventful(&self) -> bool {
        !self.findings.is_empty() || !self.cuts.is_empty()
    }

    #[inline(always)]
    pub fn has_news(&self, known: Marks) -> bool {
        self.findings.iter().any(|(_, kind, _)| !known.has(*kind))
    }

    #[inline(always)]
    pub fn successor(&self, at: usize, width: usize) -> (&[u64], u32) {
        (&self.successors[at * width..][..width], self.hashes[at])
    }

    /// At every so many states, prepares the look-ups of their successors. Those of this one begin at `start`.
    #[inline(always)]
    pub fn warm(&self, position: usize, start: usize, store: &Store) {
        if self.hashes.len() > 4 && position.is_multiple_of(WARMED) {
            store.warm(
                &self.hashes[start..self.expanded.get(position + WARMED - 1).map_or(self.hashes.len(), |it| it.1)],
            );
        }
    }

    /// For each finished state: its position in the run, its transitions, and which the successors are.
    #[inline(always)]
    pub fn states(&self) -> impl Iterator<Item = (usize, u64, Range<usize>)> {
        let mut start = 0;
        let state =
            move |(position, &(transitions, end))| (position, transitions, std::mem::replace(&mut start, end)..end);
        self.expanded.iter().enumerate().map(state)
    }

    pub fn find(&mut self, kind: FindingKind, cause: impl FnOnce() -> Cause) {
        self.edges.marked.add(Some(kind));
        if self.findings.iter().all(|(_, known, _)| *known != kind) {
            self.findings.push((self.expanded.len(), kind, cause()));
        }
    }

    #[cold]
    pub fn note(&mut self, fault: &Fault, source: impl FnOnce(Fault) -> Cause) {
        self.edges.marked.add(FindingKind::of(fault));
        match FindingKind::of(fault) {
            Some(kind) => self.find(kind, || source(fault.clone())),
            None if self.cuts.iter().any(|(_, known)| known.span() == fault.span()) => {}
            None => self.cuts.push((self.expanded.len(), fault.clone())),
        }
    }
}
