//! Finite parts of sets that are too large to enumerate.

use itertools::Itertools;

use super::{Arrow, Form, Set};
use crate::number::{Add, Arithmetic};
use crate::{Result, Value};

/// The integers that stand in for an unbounded range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub low: i64,
    pub high: i64,
    /// A window that has to move up stops here, unless it starts beyond.
    pub ceiling: i64,
}

impl Default for Window {
    fn default() -> Self {
        Self { low: -1, high: 3, ceiling: i64::MAX - 1 }
    }
}

/// How many elements of an infinite set are tried in the hope of a quick counterexample.
const SAMPLE: usize = 64;

impl Set {
    /// A finite subset that stands in for a set too large to enumerate, or `None` if the term gives no such subset.
    pub fn window(&self, window: Window) -> Result<Option<Set>> {
        let Some(form) = self.form() else { return Ok(Some(self.window_of_listed(window))) };
        macro_rules! part {
            ($set:expr) => {
                match $set.window(window)? {
                    Some(part) => part,
                    None => return Ok(None),
                }
            };
        }
        Ok(Some(match form {
            Form::Interval(low, high) => {
                let start = Value::Int(window.low).clamp(low.clone(), high.clone());
                let end = Add::values(&start, &Value::Int(window.high.saturating_sub(window.low)))?;
                Set::interval(&start, &end.min(high.clone())).canonical()?
            }
            Form::Inductive(some) => part!(some),
            Form::Texts => Set::from_values(vec![Value::text("STRING1"), Value::text("STRING2")]),
            Form::Reals => Set::from_values(vec![Value::real(0.0)?, Value::real(1.0)?]),
            Form::Subsets { base, filled, finite } => {
                Set::symbolic(Form::Subsets { base: part!(base), filled: *filled, finite: *finite })
            }
            Form::Product(a, b) => part!(a).product(&part!(b))?,
            Form::Records(sets) => {
                let parts: Option<Vec<_>> = sets.iter().map(|set| set.window(window)).try_collect()?;
                return Ok(parts.map(|parts| Set::symbolic(Form::Records(parts))));
            }
            Form::Relations(from, arrow, to) => {
                let (some_from, some_to) = (part!(from), part!(to));
                if arrow.total && some_from != *from || arrow.surjective && some_to != *to {
                    return Ok(Some(Set::EMPTY));
                }
                Set::symbolic(Form::Relations(some_from, *arrow, some_to))
            }
            Form::Sequences { base, injective: true, onto: true, .. } if part!(base) != *base => Set::EMPTY,
            Form::Sequences { base, filled, injective: true, onto } => {
                Set::symbolic(Form::Sequences { base: part!(base), filled: *filled, injective: true, onto: *onto })
            }
            Form::Sequences { base, filled, .. } => {
                let (items, total) = (part!(base), Arrow { functional: true, total: true, ..Arrow::default() });
                let of_length = |length| Set::symbolic(Form::Relations(Set::range(1, length), total, items.clone()));
                let spaces = (i64::from(*filled)..=window.high.max(1)).map(of_length);
                let moderate = spaces.take_while(|space| space.estimate() <= Set::MAX_CANONICAL).take(SAMPLE);
                Set::union_of(&moderate.map(Value::Set).collect_vec())?
            }
            Form::Union(a, b) => part!(a).union(&part!(b))?,
            Form::Filter { base, by, keep } => {
                let some = part!(base);
                if !some.is_listable() {
                    return Ok(None);
                }
                some.filter(|value| Ok(by.contains(value)? == *keep))?
            }
            Form::Identity(set) => part!(set).identity()?,
            _ => return Ok(None),
        }))
    }

    /// The window itself where it meets the set, or else as many elements from the nearest end.
    fn window_of_listed(&self, window: Window) -> Set {
        let Some(spans) = self.spans().filter(|_| !self.is_listable()) else { return self.clone() };
        let clip = |low: i64, high: i64| {
            Set::from_spans(
                spans.iter().map(|span| (span.0.max(low), span.1.min(high))).filter(|span| span.0 <= span.1),
            )
        };
        let width = window.high.saturating_sub(window.low);
        match (clip(window.low, window.high), spans.iter().find(|span| span.0 > window.high)) {
            (inside, _) if inside != Set::EMPTY => inside,
            (_, Some(&(low, _))) if low <= window.ceiling => clip(low, low.saturating_add(width).min(window.ceiling)),
            (_, Some(&(low, _))) => clip(low, low.saturating_add(width).min(i64::MAX - 1)),
            _ => spans.last().map_or(Set::EMPTY, |&(_, high)| clip(high.saturating_sub(width).max(i64::MIN + 1), high)),
        }
    }

    /// A few elements of a large set, if its term gives any.
    pub(super) fn sample(&self) -> Result<Vec<Value>> {
        let wide = Window { low: -4, high: 4, ..Window::default() };
        let some = match self.window(wide)? {
            Some(some) => some,
            None if matches!(self.form(), Some(Form::Rule(closure)) if closure.rule.is_function()) => {
                self.tabulate(&Set::from_values(self.domain()?.sample()?))?
            }
            None => return Ok(Vec::new()),
        };
        Ok(some.elements()?.take(SAMPLE).collect())
    }
}
