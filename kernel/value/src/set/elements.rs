//! Walks through the elements of a set.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Repr, Set, runs, too_large};
use crate::control::{BRIEF, aside, spend};
use crate::{Result, Value};

/// The positions of the bits that are set, ascending.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(bit)
    })
}

/// Listed sets give their elements in ascending order. Symbolic ones produce them lazily, in a fixed order.
#[derive(Clone)]
pub struct Elements(Walk);

#[derive(Clone)]
enum Walk {
    Bits(u64),
    Range(std::ops::RangeInclusive<i64>),
    Other(Box<dyn Walker>),
}

/// Starting a walk can fail, and going on cannot. So a product copies the walk that it must repeat.
trait Walker: Iterator<Item = Value> {
    fn copy(&self) -> Box<dyn Walker>;
}

impl<T: Iterator<Item = Value> + Clone + 'static> Walker for T {
    fn copy(&self) -> Box<dyn Walker> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Walker> {
    fn clone(&self) -> Self {
        (**self).copy()
    }
}

impl Elements {
    pub(super) fn of(values: impl Iterator<Item = Value> + Clone + 'static) -> Self {
        Self(Walk::Other(Box::new(values)))
    }
}

impl Iterator for Elements {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        match &mut self.0 {
            Walk::Bits(bits) => {
                let bit = ones(*bits).next()?;
                *bits &= *bits - 1;
                Some(bit.into())
            }
            Walk::Range(range) => range.next().map(Value::Int),
            Walk::Other(values) => values.next(),
        }
    }
}

impl Set {
    /// A cut for an infinite set.
    #[inline]
    pub fn elements(&self) -> Result<Elements> {
        match &self.0 {
            Repr::Bits(bits) => Ok(Elements(Walk::Bits(*bits))),
            _ => self.compound_elements(),
        }
    }

    fn compound_elements(&self) -> Result<Elements> {
        Ok(match self.0.clone() {
            Repr::Bits(bits) => Elements(Walk::Bits(bits)),
            Repr::Runs(runs) if !runs::is_bounded(&runs) => return Err(too_large()),
            Repr::Runs(runs) if runs.len() == 1 => Elements(Walk::Range(runs[0].low..=runs[0].high)),
            Repr::Runs(runs) => {
                Elements::of((0..runs.len()).flat_map(move |at| runs[at].low..=runs[at].high).map(Value::Int))
            }
            Repr::Matrix(rows) => Elements::of(
                (0..rows.len()).flat_map(move |at| ones(rows[at]).map(move |bit| Value::pair(at.into(), bit.into()))),
            ),
            Repr::Function(values) => {
                let keys = values.header().domain.elements()?;
                Elements::of(keys.enumerate().map(move |(at, key)| Value::pair(key, values[at].clone())))
            }
            Repr::Sorted(values) => Elements::of((0..values.len()).map(move |at| values[at].clone())),
            Repr::Symbolic(_) => return self.symbolic_elements(),
        })
    }

    /// All the elements, ascending. A cut if they do not fit in memory.
    pub fn to_vec(&self) -> Result<Vec<Value>> {
        self.listing(|set| Ok(set.elements()?.collect()))
    }

    /// The pairs of a relation, ascending.
    pub fn pairs(&self) -> Result<Vec<(Value, Value)>> {
        self.listing(Set::listed_pairs)
    }

    #[inline]
    pub(super) fn listing<T: Send + 'static>(
        &self,
        list: impl FnOnce(&Set) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let set = self.expanded()?;
        let count = set.listed().filter(|&count| count <= Set::MAX_ELEMENTS).ok_or_else(too_large)?;
        spend(count)?;
        set.aside(count, list)
    }

    /// As [`aside`], for a job that reads this set.
    #[inline]
    pub(super) fn aside<T: Send + 'static>(
        &self,
        work: usize,
        job: impl FnOnce(&Set) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if work <= BRIEF {
            return job(self);
        }
        let set = self.clone();
        aside(work, move || job(&set))?
    }

    pub(super) fn listed_pairs(&self) -> Result<Vec<(Value, Value)>> {
        Ok(match &self.0 {
            Repr::Matrix(rows) => {
                (0..rows.len()).flat_map(|at| ones(rows[at]).map(move |bit| (at.into(), bit.into()))).collect()
            }
            Repr::Function(values) => values.header().domain.elements()?.zip(values.iter().cloned()).collect(),
            Repr::Sorted(pairs) => pairs.iter().map(|pair| pair.as_pair().cloned()).try_collect()?,
            _ => Vec::new(),
        })
    }

    /// The set in a form that is not symbolic.
    #[inline]
    pub fn expanded(&self) -> Result<Cow<'_, Set>> {
        if self.is_symbolic() { self.expansion().map(Cow::Owned) } else { Ok(Cow::Borrowed(self)) }
    }
}
