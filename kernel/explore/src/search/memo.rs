//! Remembers results by the bits of the state that they depend on, for as long as that pays.

use std::convert::Infallible;

use super::packing::Bits;
use super::store::{Store, hash};

/// The hit rate is judged whenever the misses reach a multiple of this.
const TRIAL: usize = 1 << 12;
/// A full memo starts afresh. A small one stays in the processor's cache, and breadth-first search has locality.
const MAX_ENTRIES: usize = 30_000;
const MAX_WORDS: usize = 1 << 22;

pub(super) struct Memo<T> {
    keys: Store,
    results: Vec<T>,
    key: Vec<u64>,
    /// Where the last key that was not found belongs.
    vacancy: (usize, u32),
    /// How many words the entries take.
    size: usize,
    hits: usize,
    misses: usize,
}

impl<T> Memo<T> {
    pub fn new(reads: &Bits) -> Self {
        let width = reads.0.len();
        Self {
            keys: Store::new(width),
            results: Vec::new(),
            key: vec![0; width],
            vacancy: (0, 0),
            size: 0,
            hits: 0,
            misses: 0,
        }
    }

    #[inline]
    pub fn get(&mut self, reads: &Bits, state: &[u64]) -> Option<&T> {
        self.key.iter_mut().zip(&reads.0).for_each(|(key, &(word, mask))| *key = state[word] & mask);
        let hash = hash(&self.key);
        match self.keys.find(&self.key, hash) {
            Ok(id) => {
                self.hits += 1;
                Some(&self.results[id as usize])
            }
            Err(at) => {
                self.vacancy = (at, hash);
                None
            }
        }
    }

    /// Stores the result for the key that `get` has just missed, and counts the words that it refers to.
    fn put(&mut self, (result, size): (T, usize)) {
        self.size += self.key.len() + size;
        self.keys.insert(self.vacancy.0, &self.key, self.vacancy.1);
        let Ok(()) = self.keys.reserve(1, || Ok::<(), Infallible>(()));
        self.results.push(result);
        self.misses += 1;
    }

    /// Makes room if need be. Returns false if the memo is not worth keeping.
    fn review(&mut self) -> bool {
        if self.results.len() >= MAX_ENTRIES || self.size >= MAX_WORDS {
            (self.keys, self.results, self.size) = (Store::new(self.key.len()), Vec::new(), 0);
        }
        !self.misses.is_multiple_of(TRIAL) || self.hits * 2 >= self.misses
    }
}

/// Stores a result of some size after a miss, and drops a memo that does not pay.
#[inline]
pub(super) fn remember<T>(memo: &mut Option<Memo<T>>, result: impl FnOnce() -> (T, usize)) {
    if let Some(kept) = memo {
        kept.put(result());
        if !kept.review() {
            *memo = None;
        }
    }
}
