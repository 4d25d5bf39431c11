//! Gathers the elements of a set, and refuses more than memory should hold.

use crate::control::BRIEF;
use crate::{Bulky, Fault, Result, Set, Value};

/// The most memory that the elements of one set may own. Few elements can be very large ones.
const MAX_BYTES: usize = 1 << 30;

/// Values, or the two sides of pairs.
pub struct Pile<T: Send + 'static> {
    items: Vec<T>,
    limit: usize,
    bytes: usize,
}

/// A pile is dropped full only when its work was cut or interrupted.
impl<T: Send> Drop for Pile<T> {
    #[inline]
    fn drop(&mut self) {
        if !self.items.is_empty() && self.items.len() + self.bytes / size_of::<Value>() > BRIEF {
            drop(Bulky::from(std::mem::take(&mut self.items)));
        }
    }
}

impl<T: Send> Pile<T> {
    /// For at most `limit` items.
    pub fn new(limit: usize) -> Self {
        Self { items: Vec::new(), limit, bytes: 0 }
    }

    pub fn into_vec(mut self) -> Vec<T> {
        std::mem::take(&mut self.items)
    }

    #[inline]
    fn add(&mut self, item: T, own_bytes: impl Fn(&T) -> usize) -> Result<()> {
        // Whatever made the new item still shares it, so each is weighed when the next one comes.
        self.bytes += self.items.last().map_or(0, own_bytes);
        self.items.push(item);
        let fits = self.items.len() <= self.limit && self.bytes <= MAX_BYTES;
        if fits { Ok(()) } else { Err(Fault::cut("this set is too large to list")) }
    }
}

impl Pile<Value> {
    #[inline]
    pub fn push(&mut self, value: Value) -> Result<()> {
        self.add(value, Value::own_bytes)
    }

    pub fn into_set(self) -> Result<Set> {
        Set::gather(self.into_vec())
    }
}

impl Pile<(Value, Value)> {
    #[inline]
    pub fn push(&mut self, left: Value, right: Value) -> Result<()> {
        self.add((left, right), |(left, right)| left.own_bytes() + right.own_bytes())
    }

    pub fn into_set(self) -> Result<Set> {
        Set::gather_pairs(self.into_vec())
    }
}
