//! Sets. The content chooses the representation, so equal finite sets are identical.

mod algebra;
mod build;
mod copies;
mod count;
mod elements;
mod relation;
mod runs;
mod sequence;
mod space;
mod symbolic;
mod window;

use std::hash::{Hash, Hasher};

use triomphe::Arc;

pub use copies::Copies;
pub use elements::{Elements, ones};
pub use relation::Side;
use runs::Run;
pub use space::Arrow;
use symbolic::Symbolic;
pub use symbolic::{Closure, Form, Rule};
pub use window::Window;

use crate::control::{spend, tick};
use crate::{Fault, Result, Slice, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Set(Repr);

/// A set takes the first of these forms that can hold it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Repr {
    /// Words in 0..64, and the empty set.
    Bits(u64),
    /// Any other words. The first and the last run may be unbounded.
    Runs(Slice<Run>),
    /// Pairs of words in 0..64: the images of 0, 1, .. up to the last that has one. The header is the domain.
    Matrix(Slice<u64, u64>),
    /// A function: its values in the order of its domain. Over an interval this is an array.
    Function(Slice<Value, Keys>),
    /// Ascending values. The header says whether they are all exact.
    Sorted(Slice<Value, bool>),
    Symbolic(Arc<Symbolic>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Keys {
    domain: Set,
    exact: bool,
}

fn too_large() -> Fault {
    Fault::cut("this set is infinite, or too large to list")
}

pub(crate) fn all<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        tick()?;
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Set {
    pub const EMPTY: Set = Set::from_bits(0);
    /// No set is held in memory with more elements than this, and no larger integer range is enumerated.
    pub const MAX_ELEMENTS: usize = 1 << 24;

    #[inline]
    pub const fn from_bits(bits: u64) -> Set {
        Set(Repr::Bits(bits))
    }

    /// The set as a bit mask, if all its elements are words in 0..64.
    #[inline]
    pub fn as_bits(&self) -> Option<u64> {
        if let Repr::Bits(bits) = self.0 { Some(bits) } else { None }
    }

    #[inline]
    pub fn is_symbolic(&self) -> bool {
        matches!(self.0, Repr::Symbolic(_))
    }

    /// Whether neither the set nor any part of an element is symbolic.
    #[inline]
    pub fn is_exact(&self) -> bool {
        match &self.0 {
            Repr::Function(values) => values.header().exact,
            Repr::Sorted(values) => *values.header(),
            Repr::Symbolic(_) => false,
            _ => true,
        }
    }

    /// How many elements are listed. `None` for a symbolic set, and for integers too many to count in a word.
    #[inline]
    pub fn listed(&self) -> Option<usize> {
        match &self.0 {
            Repr::Bits(bits) => Some(bits.count_ones() as usize),
            Repr::Runs(runs) => runs::count(runs),
            Repr::Matrix(rows) => Some(rows.iter().map(|row| row.count_ones() as usize).sum()),
            Repr::Function(values) => Some(values.len()),
            Repr::Sorted(values) => Some(values.len()),
            Repr::Symbolic(_) => None,
        }
    }

    pub(crate) fn digest(&self, hasher: &mut impl Hasher) -> Result<()> {
        match &self.0 {
            Repr::Function(values) => values.header().domain.digest(hasher).and_then(|()| values.digest(hasher)),
            Repr::Sorted(values) => values.digest(hasher),
            Repr::Runs(runs) => runs.chunks(1024).try_for_each(|it| spend(it.len() / 4).map(|()| it.hash(hasher))),
            other => {
                other.hash(hasher);
                Ok(())
            }
        }
    }

    pub(crate) fn own_bytes(&self) -> usize {
        match &self.0 {
            Repr::Bits(_) => 0,
            Repr::Runs(runs) => runs.own_bytes(|_| 0),
            Repr::Matrix(rows) => rows.own_bytes(|_| 0),
            Repr::Function(values) => match values.own_bytes(Value::own_bytes) {
                0 => 0,
                bytes => bytes + values.header().domain.own_bytes(),
            },
            Repr::Sorted(values) => values.own_bytes(Value::own_bytes),
            Repr::Symbolic(symbolic) if symbolic.is_unique() => symbolic.own_bytes(),
            Repr::Symbolic(_) => 0,
        }
    }

    /// An upper bound on the size: infinite if the set is, or might be.
    #[inline]
    pub fn estimate(&self) -> f64 {
        match &self.0 {
            Repr::Symbolic(symbolic) => symbolic.estimate(),
            _ => self.listed().map_or(f64::INFINITY, |count| count as f64),
        }
    }

    pub fn is_empty(&self) -> Result<bool> {
        match &self.0 {
            Repr::Symbolic(_) => self.is_symbolic_empty(),
            repr => Ok(*repr == Repr::Bits(0)),
        }
    }

    pub fn is_finite(&self) -> Result<bool> {
        match &self.0 {
            Repr::Runs(runs) => Ok(runs::is_bounded(runs)),
            Repr::Symbolic(_) => self.is_symbolic_finite(),
            _ => Ok(true),
        }
    }

    pub fn card(&self) -> Result<Value> {
        if let Some(count) = self.listed() {
            return self.require_distinct().map(|()| count.into());
        }
        if !self.is_finite()? {
            return Err(Fault::undefined("`card` of an infinite set"));
        }
        match &self.0 {
            Repr::Runs(runs) => Ok(runs::big_count(runs).into()),
            _ => self.symbolic_card(),
        }
    }

    /// Two symbolic elements may be one set written in two ways.
    fn require_distinct(&self) -> Result<()> {
        let Repr::Sorted(values) = &self.0 else {
            return if let Repr::Function(values) = &self.0 {
                values.header().domain.require_distinct()
            } else {
                Ok(())
            };
        };
        let unlike_later = |at: usize| all(&values[at + 1..], |later| Ok(!values[at].equals(later)?));
        if self.is_exact() || all(0..values.len(), unlike_later)? {
            Ok(())
        } else {
            Err(Fault::cut("this set holds one symbolic set in two forms"))
        }
    }

    #[inline]
    pub fn contains_word(&self, word: i64) -> Result<bool> {
        match &self.0 {
            Repr::Bits(bits) => Ok((0..64).contains(&word) && bits >> word & 1 == 1),
            Repr::Runs(runs) => Ok(runs::find(runs, word).is_some()),
            _ => self.contains(&Value::Int(word)),
        }
    }

    pub fn contains(&self, value: &Value) -> Result<bool> {
        match (&self.0, value) {
            (Repr::Bits(_) | Repr::Runs(_), Value::Int(word)) => self.contains_word(*word),
            (Repr::Runs(_), Value::Big(_)) => {
                self.contains_word(if *value < Value::Int(0) { i64::MIN } else { i64::MAX })
            }
            (Repr::Symbolic(_), _) => self.symbolic_contains(value),
            (_, Value::Set(set)) if set.is_symbolic() => {
                self.position_of_equal(&value.clone().canonical()?).map(|at| at.is_some())
            }
            _ => self.position_of_equal(value).map(|at| at.is_some()),
        }
    }

    /// As [`Set::position`], but also finds a symbolic element that is written in another way.
    #[inline]
    fn position_of_equal(&self, value: &Value) -> Result<Option<usize>> {
        let position = self.position(value);
        if position.is_some() || (self.is_exact() && value.is_exact()) {
            return Ok(position);
        }
        for (at, element) in self.elements()?.enumerate() {
            if element.equals(value)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Where a value stands among the listed elements.
    #[inline]
    pub fn position(&self, value: &Value) -> Option<usize> {
        let rank =
            |bits: u64, bit: usize| (bits >> bit & 1 == 1).then(|| (bits & ((1 << bit) - 1)).count_ones() as usize);
        match (&self.0, value) {
            (Repr::Bits(bits), _) => rank(*bits, value.as_bit()?),
            (Repr::Runs(runs), Value::Int(word)) => runs::find(runs, *word).map(|run| run.position(*word)),
            (Repr::Matrix(rows), Value::Pair(pair)) => {
                let row = pair.0.as_bit()?;
                let within = rank(*rows.get(row)?, pair.1.as_bit()?)?;
                Some(within + rows[..row].iter().map(|row| row.count_ones() as usize).sum::<usize>())
            }
            (Repr::Function(values), Value::Pair(pair)) => {
                values.header().domain.position(&pair.0).filter(|&at| values[at] == pair.1)
            }
            (Repr::Sorted(values), _) => values.binary_search(value).ok(),
            _ => None,
        }
    }

    pub fn least(&self) -> Result<Value> {
        self.extreme(Side::Left)
    }

    pub fn greatest(&self) -> Result<Value> {
        self.extreme(Side::Right)
    }

    fn extreme(&self, end: Side) -> Result<Value> {
        let name = end.pick("min", "max");
        match (&self.0, self.bounds()) {
            (Repr::Bits(0), _) => Err(Fault::undefined(format!("`{name}` of the empty set"))),
            (Repr::Sorted(values), _) => Ok(values[end.pick(0, values.len() - 1)].clone()),
            (Repr::Symbolic(_), _) if let Some(Form::Interval(low, high)) = self.form() => {
                Ok(end.pick(low, high).clone())
            }
            (_, Some((low, high))) => match end.pick(low, high) {
                i64::MIN | i64::MAX => Err(Fault::undefined(format!("`{name}` of a set with no bound"))),
                word => Ok(Value::Int(word)),
            },
            _ => self.expanded()?.extreme(end),
        }
    }

    /// The least and the greatest of a set of words. The extreme words stand for "unbounded".
    #[inline]
    pub fn bounds(&self) -> Option<(i64, i64)> {
        match &self.0 {
            Repr::Bits(0) => None,
            Repr::Bits(bits) => Some((bits.trailing_zeros().into(), bits.ilog2().into())),
            Repr::Runs(runs) => Some((runs[0].low, runs[runs.len() - 1].high)),
            _ => None,
        }
    }
}
