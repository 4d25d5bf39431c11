//! Sets of integers as sorted runs. The extreme words stand for the two infinities.

use std::borrow::Cow;

use dashu_int::IBig;
use itertools::Itertools;

use super::{Form, Repr, Set, ones};
use crate::{Slice, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Run {
    pub low: i64,
    pub high: i64,
    /// How many elements the earlier runs hold.
    before: u64,
}

impl Run {
    #[inline]
    pub fn position(&self, word: i64) -> usize {
        self.before.wrapping_add(word.abs_diff(self.low)) as usize
    }
}

#[inline]
pub(super) fn find(runs: &[Run], word: i64) -> Option<&Run> {
    let run = if let [only] = runs { only } else { runs.get(runs.partition_point(|run| run.high < word))? };
    (run.low <= word && word <= run.high).then_some(run)
}

#[inline]
pub(super) fn is_bounded(runs: &[Run]) -> bool {
    runs[0].low != i64::MIN && runs[runs.len() - 1].high != i64::MAX
}

#[inline]
pub(super) fn count(runs: &[Run]) -> Option<usize> {
    let last = runs[runs.len() - 1];
    is_bounded(runs).then(|| last.position(last.high) + 1).filter(|&count| i64::try_from(count).is_ok())
}

pub(super) fn big_count(runs: &[Run]) -> IBig {
    runs.iter().map(|run| IBig::from(run.high) - run.low + 1).sum()
}

fn span_bits(low: i64, high: i64) -> u64 {
    (u64::MAX >> (63 - (high - low))) << low
}

impl Set {
    /// The words from `low` to `high`, where `i64::MIN` and `i64::MAX` mean "no bound".
    #[inline]
    pub fn range(low: i64, high: i64) -> Set {
        match (low, high) {
            _ if low > high => Set::EMPTY,
            (0.., ..64) => Set::from_bits(span_bits(low, high)),
            _ => Set(Repr::Runs(Slice::new((), std::iter::once(Run { low, high, before: 0 })))),
        }
    }

    /// B's `low..high`.
    pub fn interval(low: &Value, high: &Value) -> Set {
        match (low, high) {
            _ if low > high => Set::EMPTY,
            (Value::Int(low), Value::Int(high)) if *low != i64::MIN && *high != i64::MAX => Set::range(*low, *high),
            _ => Set::symbolic(Form::Interval(low.clone(), high.clone())),
        }
    }

    /// From spans in the order of their starts, which may touch or overlap.
    pub(super) fn from_spans(spans: impl Iterator<Item = (i64, i64)>) -> Set {
        let join = |a: (i64, i64), b: (i64, i64)| {
            if b.0 <= a.1.saturating_add(1) { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) }
        };
        let mut total = 0_u64;
        let numbered = spans.coalesce(join).map(|(low, high)| {
            let before = total;
            total = total.wrapping_add(high.abs_diff(low)).wrapping_add(1);
            Run { low, high, before }
        });
        let runs = numbered.collect_vec();
        if runs.first().is_none_or(|first| first.low >= 0 && runs[runs.len() - 1].high < 64) {
            return Set::from_bits(runs.iter().fold(0, |bits, run| bits | span_bits(run.low, run.high)));
        }
        Set(Repr::Runs(Slice::new((), runs.into_iter())))
    }

    fn runs(&self) -> Option<Cow<'_, [Run]>> {
        match &self.0 {
            Repr::Runs(runs) => Some(Cow::Borrowed(runs)),
            Repr::Bits(bits) => {
                let (starts, ends) = (ones(bits & !(bits << 1)), ones(bits & !(bits >> 1)));
                Some(
                    starts.zip(ends).map(|(low, high)| Run { low: low as i64, high: high as i64, before: 0 }).collect(),
                )
            }
            _ => None,
        }
    }

    /// The maximal intervals of a set of words.
    pub fn spans(&self) -> Option<Vec<(i64, i64)>> {
        Some(self.runs()?.iter().map(|run| (run.low, run.high)).collect())
    }

    pub(super) fn union_of_words(&self, other: &Set) -> Option<Set> {
        let (a, b) = (self.runs()?, other.runs()?);
        Some(Set::from_spans(a.iter().merge(b.iter()).map(|run| (run.low, run.high))))
    }

    /// The words of `self` that are in `other` if `keep`, or else those that are not.
    pub(super) fn filter_of_words(&self, other: &Set, keep: bool) -> Option<Set> {
        let (mine, theirs) = (self.runs()?, other.runs()?);
        let (mut spans, mut later) = (Vec::with_capacity(mine.len()), &theirs[..]);
        for run in mine.iter() {
            // Usually the next run is near, and a binary search would be the slower way.
            let is_behind = |their: &Run| their.high < run.low;
            let near = later.iter().take(4).position(|their| !is_behind(their));
            later = &later[near.unwrap_or_else(|| later.partition_point(is_behind))..];
            let mut rest = Some(run.low);
            for their in later.iter().take_while(|their| their.low <= run.high) {
                if keep {
                    spans.push((their.low.max(run.low), their.high.min(run.high)));
                } else if let Some(low) = rest.filter(|&low| low < their.low) {
                    spans.push((low, their.low - 1));
                }
                rest = their.high.checked_add(1);
            }
            spans.extend(rest.filter(|&low| !keep && low <= run.high).map(|low| (low, run.high)));
        }
        Some(Set::from_spans(spans.into_iter()))
    }

    pub(super) fn is_subset_of_words(&self, other: &Set) -> Option<bool> {
        let (low, high) = self.bounds()?;
        let covers = |theirs: &[Run], low, high| find(theirs, low).is_some_and(|their| high <= their.high);
        let theirs = other.runs()?;
        Some(covers(&theirs, low, high) || self.runs()?.iter().all(|run| covers(&theirs, run.low, run.high)))
    }
}
