//! The states found so far.

use std::ops::Range;
use std::sync::Arc;

use skep_value::control::tick;
use skep_value::{Control, Result};

use super::Marks;
use super::crew::Explorer;
use super::harvest::Run;
use super::rows::{Rows, append};
use super::store::{Store, hash};
use super::system::System;
use crate::State;

pub(super) const NO_PARENT: u32 = u32::MAX;

pub(super) struct Space {
    pub system: Arc<System>,
    pub store: Store,
    parents: Rows<u32>,
    /// For each stored state, once it is expanded. Empty unless edges are kept.
    pub marks: Vec<Option<Marks>>,
    /// Whether the root lies before the stored states, one set-up step away.
    pub follows_set_up: bool,
}

impl Space {
    pub fn new(system: System, origins: &[State], follows_set_up: bool) -> Result<Self> {
        let (store, parents) = (Store::new(system.packing.width()), Rows::new(1));
        let mut space = Self { system: Arc::new(system), store, parents, marks: Vec::new(), follows_set_up };
        origins.iter().try_for_each(|origin| space.add_unpacked(origin, NO_PARENT).map(drop)).map(|()| space)
    }

    /// Moves the states to a packing that holds any value. They keep their numbers.
    pub fn widen(&mut self) -> Result<()> {
        let old = &self.system;
        let system = System::new(old.layout.model(), old.fixed.clone(), &old.checks, false)?;
        let mut wide = Space::new(system, &[], self.follows_set_up)?;
        for id in 0..self.store.len() as u32 {
            wide.add_unpacked(&old.unpack(self.store.get(id)), self.parents.get(id)[0])?;
        }
        *self = Space { marks: std::mem::take(&mut self.marks), ..wide };
        Ok(())
    }

    #[inline]
    pub fn parent(&self, id: u32) -> Option<u32> {
        Some(self.parents.get(id)[0]).filter(|&parent| parent != NO_PARENT)
    }

    /// Must come before adding that many states.
    #[inline(always)]
    pub fn make_room(&mut self, states: usize) -> Result<()> {
        self.store.reserve(states, Control::checkpoint)
    }

    #[inline(always)]
    pub fn add(&mut self, state: &[u64], hash: u32, parent: u32) -> u32 {
        self.store.find(state, hash).unwrap_or_else(|at| {
            self.parents.push(&[parent]);
            self.store.insert(at, state, hash)
        })
    }

    pub fn add_unpacked(&mut self, state: &State, parent: u32) -> Result<u32> {
        tick()?;
        let packed = self.system.pack(state)?;
        self.make_room(1).map(|()| self.add(&packed, hash(&packed), parent))
    }

    #[inline(always)]
    pub fn copy_out<E: Explorer>(&self, ids: Range<u32>, depth: usize, known: Marks, run: &mut Run) {
        (run.first, run.depth, run.known) = (ids.start, depth, known);
        run.words.clear();
        for id in ids {
            // Where each state is marked, what was wrong with the parent must be found again.
            let has_passed = |&parent: &u32| !E::EDGES || self.marks[parent as usize] == Some(Marks::default());
            append(&mut run.words, self.store.get(id));
            match self.parent(id).filter(has_passed) {
                Some(parent) => append(&mut run.words, self.store.get(parent)),
                None => run.words.extend(std::iter::repeat_n(0, self.system.packing.width())),
            }
        }
    }
}
