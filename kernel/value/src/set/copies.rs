//! Threads that clone one set fight over the cache line of its count. Each can clone a copy of its own instead.

use rustc_hash::FxHashMap;

use super::{Repr, Set};
use crate::slice::{Part, Slice};

/// A set of more items than this stays shared. Its count matters little beside the work on it.
const MAX_ITEMS: usize = 256;

/// One thread's copies of a fixed number of sets, by their address. Keeping each original keeps its address unique.
#[derive(Default)]
pub struct Copies(FxHashMap<usize, [Set; 2]>);

impl Copies {
    /// An equal set.
    #[inline]
    pub fn of(&mut self, set: &Set) -> Set {
        let address = match &set.0 {
            Repr::Runs(items) => items.address(),
            Repr::Matrix(items) => items.address(),
            Repr::Function(items) => items.address(),
            Repr::Sorted(items) => items.address(),
            Repr::Bits(_) | Repr::Symbolic(_) => return set.clone(),
        };
        self.0.get(&address).map(|[_, copy]| copy.clone()).unwrap_or_else(|| self.add(address, set))
    }

    #[cold]
    fn add(&mut self, address: usize, set: &Set) -> Set {
        self.0.entry(address).or_insert([set.clone(), copy(set)])[1].clone()
    }
}

fn copy(set: &Set) -> Set {
    fn items<T: Clone + Part, H: Clone + Part>(slice: &Slice<T, H>) -> Slice<T, H> {
        if slice.len() > MAX_ITEMS { slice.clone() } else { Slice::new(slice.header().clone(), slice.iter().cloned()) }
    }
    Set(match &set.0 {
        Repr::Runs(slice) => Repr::Runs(items(slice)),
        Repr::Matrix(slice) => Repr::Matrix(items(slice)),
        Repr::Function(slice) => Repr::Function(items(slice)),
        Repr::Sorted(slice) => Repr::Sorted(items(slice)),
        other => other.clone(),
    })
}
