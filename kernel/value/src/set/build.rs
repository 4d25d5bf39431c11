//! Chooses the canonical form for given elements, which must be canonical themselves.

use itertools::Itertools;

use super::{Keys, Repr, Set, ones};
use crate::control::aside;
use crate::{Result, Slice, Value};

fn run_word(value: &Value) -> Option<i64> {
    if let Value::Int(word) = value { Some(*word).filter(|&word| word != i64::MIN && word != i64::MAX) } else { None }
}

impl Set {
    pub fn singleton(value: Value) -> Set {
        match value.as_bit() {
            Some(bit) => Set::from_bits(1 << bit),
            None => Set::from_ascending(vec![value]),
        }
    }

    pub fn from_values(mut values: Vec<Value>) -> Set {
        if let Some(bits) = values.iter().try_fold(0, |bits, value| Some(bits | 1 << value.as_bit()?)) {
            return Set::from_bits(bits);
        }
        values.sort();
        values.dedup();
        Set::from_ascending(values)
    }

    pub fn from_pairs(mut pairs: Vec<(Value, Value)>) -> Set {
        Set::small_relation(pairs.iter().map(|(left, right)| (left, right))).unwrap_or_else(|| {
            pairs.sort();
            pairs.dedup();
            Set::from_ascending_pairs(pairs)
        })
    }

    /// As [`Set::from_values`], for so many that an interruption must not wait for them.
    pub fn gather(values: Vec<Value>) -> Result<Set> {
        aside(values.len(), || Set::from_values(values))
    }

    pub fn gather_pairs(pairs: Vec<(Value, Value)>) -> Result<Set> {
        aside(pairs.len(), || Set::from_pairs(pairs))
    }

    pub(super) fn gather_ascending(values: Vec<Value>) -> Result<Set> {
        aside(values.len(), || Set::from_ascending(values))
    }

    pub(super) fn gather_ascending_pairs(pairs: Vec<(Value, Value)>) -> Result<Set> {
        aside(pairs.len(), || Set::from_ascending_pairs(pairs))
    }

    pub(super) fn from_ascending(values: Vec<Value>) -> Set {
        if values.iter().all(|value| run_word(value).is_some()) {
            return Set::from_spans(values.iter().filter_map(run_word).map(|word| (word, word)));
        }
        if let Value::Pair(_) = values[0] {
            let pairs = || values.iter().filter_map(|value| value.as_pair().ok()).map(|(left, right)| (left, right));
            if let Some(matrix) = Set::small_relation(pairs()) {
                return matrix;
            }
            if pairs().tuple_windows().all(|(a, b)| a.0 != b.0) {
                let (keys, values) = pairs().map(|(left, right)| (left.clone(), right.clone())).unzip();
                return Set::function(Set::from_ascending(keys), values);
            }
        }
        Set(Repr::Sorted(Slice::new(values.iter().all(Value::is_exact), values.into_iter())))
    }

    pub(super) fn from_ascending_pairs(pairs: Vec<(Value, Value)>) -> Set {
        if pairs.iter().tuple_windows().all(|(a, b)| a.0 != b.0) {
            let (keys, values) = pairs.into_iter().unzip();
            return Set::function(Set::from_ascending(keys), values);
        }
        Set::small_relation(pairs.iter().map(|(left, right)| (left, right))).unwrap_or_else(|| {
            Set::from_ascending(pairs.into_iter().map(|(left, right)| Value::pair(left, right)).collect())
        })
    }

    fn small_relation<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Option<Set> {
        let (mut rows, mut height) = ([0; 64], 0);
        for (left, right) in pairs {
            let row = left.as_bit()?;
            rows[row] |= 1 << right.as_bit()?;
            height = height.max(row + 1);
        }
        Some(Set::from_rows(&rows[..height]))
    }

    /// The function that takes the listed elements of `domain` to `values`, in order.
    pub fn function(domain: Set, values: Vec<Value>) -> Set {
        if let Some(bits) = domain.as_bits().filter(|_| values.iter().all(|value| value.as_bit().is_some())) {
            let mut rows = [0; 64];
            for (row, bit) in ones(bits).zip(values.iter().filter_map(Value::as_bit)) {
                rows[row] = 1 << bit;
            }
            return Set::from_rows(&rows[..64 - bits.leading_zeros() as usize]);
        }
        let exact = domain.is_exact() && values.iter().all(Value::is_exact);
        Set(Repr::Function(Slice::new(Keys { domain, exact }, values.into_iter())))
    }

    #[inline]
    pub(super) fn from_rows(rows: &[u64]) -> Set {
        let domain = rows.iter().enumerate().fold(0_u64, |domain, (at, &row)| domain | u64::from(row != 0) << at);
        match 64 - domain.leading_zeros() as usize {
            0 => Set::EMPTY,
            height => Set(Repr::Matrix(Slice::new(domain, rows[..height].iter().copied()))),
        }
    }

    #[inline]
    pub(super) fn from_each_row(height: usize, row: impl Fn(usize) -> u64) -> Set {
        let mut rows = [0; 64];
        for (at, slot) in rows[..height].iter_mut().enumerate() {
            *slot = row(at);
        }
        Set::from_rows(&rows[..height])
    }

    /// The rows of a bit matrix, or none for the empty set.
    #[inline]
    pub(super) fn rows(&self) -> Option<&[u64]> {
        match &self.0 {
            Repr::Matrix(rows) => Some(rows),
            Repr::Bits(0) => Some(&[]),
            _ => None,
        }
    }
}

#[inline]
pub(super) fn row(rows: &[u64], at: usize) -> u64 {
    rows.get(at).copied().unwrap_or(0)
}
