//! Expands states, and records their edges.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use skep_eval::{Flow, Model};
use skep_model::Formula;
use skep_syntax::with_deep_stack;
use skep_value::{Control, Result};

use super::{Edge, Outgoing, StateId, StateSpace, UNEXPANDED};
use crate::search::crew::{Crew, Explorer};
use crate::search::harvest::Harvest;
use crate::search::packing::overflow;
use crate::search::space::Space;
use crate::search::store::Store;
use crate::search::{Checks, Marks, Order, Outcome, Search, limit_reached};

impl StateSpace {
    /// Solves the constants. The checks say where to start, what to mark, and how many constants states may be.
    ///
    /// Constants states that differ only by a renaming of deferred sets merge, unless a `mentioned` formula tells
    /// them apart.
    pub fn new(model: &Model, checks: &Checks, mentioned: &[&Formula]) -> Result<Self> {
        let checks =
            Checks { all: true, symmetry: false, reduction: None, order: Order::BreadthFirst, ..checks.clone() };
        let mut search = Search::new(model, checks);
        let space = Control::new().with_memory_guard().run(|| search.set_up(mentioned))?;
        Ok(Self::of_origins(space, search.outcome))
    }

    pub(super) fn of_origins(mut space: Space, outcome: Outcome) -> Self {
        let origins = space.store.len() as u32;
        let mut root_marks = outcome.kinds();
        outcome.cuts.iter().for_each(|_| root_marks.add(None));
        let (mut outgoing, mut edges) = (Vec::new(), Vec::new());
        let mut transitions = vec![0; space.system.layout.model().machine().operations.len() + 2];
        if space.follows_set_up {
            let gaps = u32::from(root_marks.is_cut() || root_marks.is_faulty());
            edges.extend((1..=origins + gaps).map(|target| Edge { action: 0, target: StateId(target) }));
            outgoing.push(Outgoing { start: 0, edges: origins, gaps });
            transitions[0] = origins.into();
        }
        outgoing.resize(outcome.progress.states, UNEXPANDED);
        space.marks.resize(origins as usize, None);
        let (crew, traced) = Default::default();
        Self { space, crew, outcome, outgoing, edges, transitions, root_marks, traced, waiting: 0 }
    }

    /// Expands breadth first, on all threads, until nothing is left or there are more than `max_states`.
    pub fn explore(&mut self, max_states: usize) -> Result<()> {
        Control::new().with_memory_guard().run(|| {
            while !self.is_complete() && self.len() <= max_states {
                self.grow(max_states, |crew, growth| crew.explore(growth))?;
            }
            Ok(())
        })
    }

    /// Expands what can be reached from one state, until there are more than `max_states`. Says whether that was all.
    pub fn explore_from(&mut self, start: StateId, max_states: usize) -> Result<bool> {
        let mut reached = IndexSet::<_, FxBuildHasher>::from_iter([start]);
        Control::new().with_memory_guard().run(|| {
            for next in 0.. {
                let Some(&id) = reached.get_index(next) else { return Ok(true) };
                if self.len() > max_states {
                    break;
                }
                self.expand(id)?;
                reached.extend(self.edges(id).iter().map(|edge| edge.target));
            }
            Ok(false)
        })
    }

    /// Finds the edges of one state, unless they are known.
    pub fn expand(&mut self, id: StateId) -> Result<()> {
        while !self.is_expanded(id) {
            let stored = id.0 - self.offset();
            with_deep_stack(|| {
                self.grow(usize::MAX, |crew, growth| crew.alone(growth, stored..stored + 1, 0).map(drop))
            })?;
        }
        Ok(())
    }

    /// May do only a part of the work, where the packing had to be widened.
    fn grow(&mut self, max_states: usize, work: impl FnOnce(&mut Crew, &mut Growth) -> Result<()>) -> Result<()> {
        let mut crew = std::mem::take(&mut self.crew);
        let result = work(&mut crew, &mut Growth { states: self, max_states });
        if result == Err(overflow()) {
            return self.space.widen();
        }
        self.crew = crew;
        result
    }

    fn merge(&mut self, harvest: &Harvest, max_states: usize) -> Result<Flow> {
        let (offset, found, space) = (self.offset(), &harvest.edges, &mut self.space);
        let width = space.system.packing.width();
        let (mut gaps, mut counts) = (found.gaps.iter().peekable(), found.transitions.iter().peekable());
        for (position, transitions, successors) in harvest.states() {
            if self.outgoing.len() > max_states {
                return Ok(Flow::Stop);
            } else if self.outgoing.len() + successors.len() > Store::CAPACITY {
                return Err(limit_reached("states"));
            }
            let (stored, start) = (harvest.first + position as u32, self.edges.len());
            space.note(position, harvest, &mut self.outcome)?;
            space.make_room(successors.len())?;
            harvest.warm(position, successors.start, &space.store);
            for at in successors {
                let (state, hash) = harvest.successor(at, width);
                self.edges.push(Edge::new(found.operations[at], StateId(space.add(state, hash, stored) + offset)));
            }
            let edges = keep_distinct(&mut self.edges, start);
            while let Some(&(_, operation)) = gaps.next_if(|gap| gap.0 == position) {
                self.edges.push(Edge::new(operation, StateId::START));
            }
            let gaps = keep_distinct(&mut self.edges, start + edges as usize);
            while let Some(&(_, operation, count)) = counts.next_if(|count| count.0 == position) {
                self.transitions[Edge::new(operation, StateId::START).action as usize] += count;
            }
            space.marks.resize(space.store.len(), None);
            space.marks[stored as usize] = Some(found.marks[position]);
            self.outgoing.resize(space.store.len() + offset as usize, UNEXPANDED);
            self.outgoing[(stored + offset) as usize] = Outgoing { start, edges, gaps };
            let progress = &mut self.outcome.progress;
            progress.states = self.outgoing.len();
            progress.transitions += transitions;
            progress.expanded += 1;
            if !self.traced.is_empty() {
                for edge in self.traced.remove(&StateId(stored + offset)).unwrap_or_default() {
                    progress.transitions -= 1;
                    self.transitions[edge.action as usize] -= 1;
                }
            }
        }
        harvest.interruption.clone().map_or(Ok(Flow::Continue), Err)
    }
}

struct Growth<'a> {
    states: &'a mut StateSpace,
    max_states: usize,
}

impl Explorer for Growth<'_> {
    const EDGES: bool = true;

    fn space(&self) -> &Space {
        &self.states.space
    }

    #[inline]
    fn waiting(&mut self, from: Option<u32>, most: usize) -> (Range<u32>, usize) {
        let marks = &self.states.space.marks;
        let first_from = |start| (start..marks.len()).find(|&stored| marks[stored].is_none()).unwrap_or(marks.len());
        self.states.waiting = first_from(self.states.waiting as usize) as u32;
        let first = first_from(from.unwrap_or(self.states.waiting) as usize);
        // Most states have a new successor, so any that lie further ahead would be expanded in vain.
        let room = self.max_states.saturating_add(1).saturating_sub(self.states.len());
        let most = most.min(room.saturating_sub(first - self.states.waiting as usize));
        let count = marks[first..].iter().take(most).take_while(|marks| marks.is_none()).count();
        (first as u32..(first + count) as u32, 0)
    }

    fn known(&self) -> Marks {
        Marks::default()
    }

    #[inline]
    fn merge(&mut self, harvest: &Harvest) -> Result<Flow> {
        self.states.merge(harvest, self.max_states)
    }
}

/// Sorts the edges from `start` on, drops repeats, and says how many are left.
#[inline]
pub(super) fn keep_distinct(edges: &mut Vec<Edge>, start: usize) -> u32 {
    edges[start..].sort_unstable();
    let mut kept = start;
    for at in start..edges.len() {
        if kept == start || edges[kept - 1] != edges[at] {
            edges[kept] = edges[at];
            kept += 1;
        }
    }
    edges.truncate(kept);
    (kept - start) as u32
}
