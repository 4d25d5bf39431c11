//! Numbers for the values that do not fit into a packed state. All threads share them.

use std::hash::Hasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use skep_value::{Fault, FaultKind, Result, Value};

const RECENT: usize = 1 << 14;

pub(super) struct Interned {
    values: boxcar::Vec<Value>,
    /// Hashes and numbers, split up so that threads rarely wait.
    index: [Mutex<HashTable<(u64, u32)>>; 64],
    /// The high half of a hash, and a number. Even a free lock is slow if another core held it last.
    recent: Box<[AtomicU64]>,
}

impl Interned {
    pub fn new() -> Self {
        let recent = std::iter::repeat_with(AtomicU64::default).take(RECENT).collect();
        Self { values: boxcar::Vec::new(), index: std::array::from_fn(|_| Mutex::default()), recent }
    }

    #[inline(always)]
    pub fn get(&self, id: usize) -> &Value {
        &self.values[id]
    }

    pub fn number(&self, value: &Value) -> Result<u32> {
        let mut hasher = FxHasher::default();
        let hash = value.digest(&mut hasher).map(|()| hasher.finish())?;
        let recent = &self.recent[hash as usize % RECENT];
        match recent.load(Acquire) {
            seen if seen >> 32 == hash >> 32 && self.values.get(seen as u32 as usize) == Some(value) => Ok(seen as u32),
            _ => self.look_up(value, hash).inspect(|&id| recent.store(hash >> 32 << 32 | u64::from(id), Release)),
        }
    }

    fn look_up(&self, value: &Value, hash: u64) -> Result<u32> {
        let mut shard =
            self.index[(hash >> 40) as usize % self.index.len()].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, id)) = shard.find(hash, |&(other, id)| other == hash && self.values[id as usize] == *value) {
            return Ok(id);
        }
        let id = u32::try_from(self.values.push(value.clone())).ok().filter(|&id| id < 1 << 30);
        let id = id.ok_or_else(|| Fault::new(FaultKind::Interrupted, "the state store is full"))?;
        shard.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        Ok(id)
    }
}
