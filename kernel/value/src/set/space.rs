//! Counts and enumerates power sets, function spaces and their kin, lazily.

use dashu_int::IBig;
use itertools::Itertools;
use skep_syntax::Op;

use super::{Elements, Form, Repr, Set, all, too_large};
use crate::control::tick;
use crate::number::{Add, Arithmetic, Multiply, Power, Subtract};
use crate::{Result, Value};

/// What one of B's arrows demands of a relation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arrow {
    pub functional: bool,
    pub total: bool,
    pub injective: bool,
    pub surjective: bool,
}

impl Arrow {
    pub fn of(op: Op) -> Option<Arrow> {
        let demands = match op {
            Op::Relations => "",
            Op::TotalRelations => "t",
            Op::SurjectiveRelations => "s",
            Op::TotalSurjectiveRelations => "ts",
            Op::PartialFunctions => "f",
            Op::TotalFunctions => "ft",
            Op::PartialInjections => "fi",
            Op::TotalInjections => "fti",
            Op::PartialSurjections => "fs",
            Op::TotalSurjections => "fts",
            Op::PartialBijections => "fis",
            Op::TotalBijections => "ftis",
            _ => return None,
        };
        let [functional, total, injective, surjective] = ['f', 't', 'i', 's'].map(|letter| demands.contains(letter));
        Some(Arrow { functional, total, injective, surjective })
    }

    pub fn operator(self) -> Option<Op> {
        Op::ALL.iter().copied().find(|&op| Arrow::of(op) == Some(self))
    }

    pub(super) fn implies(self, other: Arrow) -> bool {
        (self.functional || !other.functional)
            && (self.total || !other.total)
            && (self.injective || !other.injective)
            && (self.surjective || !other.surjective)
    }
}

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

impl Form {
    pub(super) fn estimate(&self) -> f64 {
        // A finite count that overflows must not read as infinite.
        let finite = |count: f64, parts: &[&Set]| {
            if parts.iter().all(|part| part.estimate().is_finite()) { count.min(f64::MAX) } else { f64::INFINITY }
        };
        let arrangements = |of: f64, places: f64| {
            (0..places.min(200.0) as u32).map(|at| (of - f64::from(at)).max(0.0)).product::<f64>()
        };
        match self {
            Form::Interval(low, high) => match Subtract::values(high, low) {
                Ok(Value::Int(width @ ..=0xff_ffff)) => width as f64 + 1.0,
                _ => f64::INFINITY,
            },
            Form::Texts
            | Form::Reals
            | Form::Inductive(_)
            | Form::Rule(_)
            | Form::Composition(..)
            | Form::Closure(_) => f64::INFINITY,
            Form::Subsets { base, .. } => finite(base.estimate().exp2(), &[base]),
            Form::Product(a, b) => finite(a.estimate() * b.estimate(), &[a, b]),
            Form::Records(sets) => finite(sets.iter().map(Set::estimate).product(), &sets.iter().collect_vec()),
            Form::Relations(a, arrow, b) => {
                let (from, to) = (a.estimate(), b.estimate());
                let count = match arrow {
                    Arrow { functional: false, .. } => (from * to).exp2(),
                    Arrow { total: true, injective: true, .. } => arrangements(to, from),
                    Arrow { total, .. } => (to + f64::from(!total)).powf(from),
                };
                finite(count, &[a, b])
            }
            Form::Sequences { base, injective: true, onto, .. } => {
                finite(arrangements(base.estimate(), base.estimate()) * if *onto { 1.0 } else { 3.0 }, &[base])
            }
            Form::Sequences { base, .. } => {
                if base.estimate() == 0.0 {
                    1.0
                } else {
                    f64::INFINITY
                }
            }
            Form::Union(a, b) => finite(a.estimate() + b.estimate(), &[a, b]),
            Form::Filter { base, by, keep: true } => base.estimate().min(by.estimate()),
            Form::Filter { base: set, .. }
            | Form::Identity(set)
            | Form::Inverse(set)
            | Form::Restriction { relation: set, .. }
            | Form::Projection(set, _) => set.estimate(),
        }
    }
}

impl Set {
    /// `self : from arrow to`, where no `to` means that any range fits.
    pub fn is_relation(&self, from: &Set, arrow: Arrow, to: Option<&Set>) -> Result<bool> {
        if arrow.functional && !self.is_function()? {
            return Ok(false);
        }
        let domain = self.domain()?;
        if !(if arrow.total { domain.equals(from)? } else { domain.is_subset(from)? }) {
            return Ok(false);
        }
        let range_fits = match (&self.0, to) {
            (_, None) => true,
            (_, Some(to)) if arrow.surjective => self.range_of()?.equals(to)?,
            (Repr::Function(values), Some(to)) => all(values.iter(), |value| to.contains(value))?,
            (_, Some(to)) => self.range_is_within(to)?,
        };
        Ok(range_fits && (!arrow.injective || self.is_injective()?))
    }

    /// One function space that holds all that this space and the other have in common, if it is smaller than both.
    pub fn common_space(&self, other: &Set) -> Result<Option<Set>> {
        let parts = |space: &Set| match space.form()? {
            Form::Relations(from, arrow, to) => Some((from.clone(), *arrow, to.clone())),
            Form::Sequences { base, injective, .. } => Some((
                Set::range(1, i64::MAX),
                Arrow { functional: true, injective: *injective, ..Arrow::default() },
                base.clone(),
            )),
            _ => None,
        };
        let Some(((a, mine, b), (c, theirs, d))) = parts(self).zip(parts(other)) else { return Ok(None) };
        let (functional, injective) = (mine.functional || theirs.functional, mine.injective || theirs.injective);
        let from = if mine.total {
            a
        } else if theirs.total {
            c
        } else {
            a.intersection(&c)?
        };
        let arrow = Arrow { functional, injective, total: mine.total || theirs.total, surjective: false };
        let common = Set::symbolic(Form::Relations(from, arrow, b.intersection(&d)?));
        Ok((common.estimate() < self.estimate().min(other.estimate())).then_some(common))
    }

    pub(super) fn symbolic_card(&self) -> Result<Value> {
        let (one, two) = (Value::Int(1), Value::Int(2));
        let count = |set: &Set| set.card()?.as_word();
        match self.form() {
            Some(Form::Interval(low, high)) => Add::values(&Subtract::values(high, low)?, &one),
            Some(Form::Subsets { base, filled, .. }) => {
                Subtract::values(&Power::values(&two, &base.card()?)?, &(*filled).into())
            }
            Some(Form::Product(..) | Form::Records(_)) if self.is_empty()? => Ok(Value::Int(0)),
            Some(Form::Product(a, b)) => Multiply::values(&a.card()?, &b.card()?),
            Some(Form::Records(sets)) => sets.iter().try_fold(one, |total, set| Multiply::values(&total, &set.card()?)),
            Some(Form::Identity(set) | Form::Inverse(set)) => set.card(),
            Some(Form::Relations(a, arrow, b)) if a.is_finite()? && b.is_finite()? => {
                count_relations(count(a)?, *arrow, count(b)?)
            }
            Some(Form::Sequences { base, filled, injective: true, onto }) if base.is_finite()? => {
                let size = count(base)?;
                let mut lengths = if *onto { size } else { (*filled).into() }..=size;
                lengths.try_fold(Value::Int(0), |total, length| Add::values(&total, &arrangements(size, length)?))
            }
            Some(Form::Rule(closure)) if closure.rule.is_function() => self.domain()?.card(),
            _ => self.expanded()?.card(),
        }
    }

    pub(super) fn symbolic_elements(&self) -> Result<Elements> {
        let Some(form) = self.form().filter(|_| self.estimate().is_finite()) else {
            return self.expanded()?.elements();
        };
        Ok(match form {
            Form::Interval(low, high) => {
                let high = high.to_big()?;
                let integers = std::iter::successors(Some(low.to_big()?), |big| Some(big + IBig::ONE));
                Elements::of(integers.take_while(move |big| *big <= high).map(Value::from))
            }
            Form::Subsets { base, filled, .. } => {
                let subsets = base.to_vec()?.into_iter().powerset().skip((*filled).into());
                Elements::of(subsets.map(|subset| Set::from_ascending(subset).into()))
            }
            Form::Product(a, b) => {
                let b = b.expanded().map_or_else(|_| b.clone(), |listed| listed.into_owned());
                drop(b.elements()?);
                let partners = move |left: Value| {
                    b.elements().into_iter().flatten().map(move |right| Value::pair(left.clone(), right))
                };
                Elements::of(a.elements()?.flat_map(partners))
            }
            Form::Records(sets) => {
                let fields: Vec<_> = sets.iter().map(Set::to_vec).try_collect()?;
                Elements::of(fields.into_iter().multi_cartesian_product().map(Value::record))
            }
            Form::Relations(from, arrow, to) => relations(from, *arrow, to)?,
            Form::Sequences { base, filled, onto, .. } => {
                let items = base.to_vec()?;
                let lengths = if *onto { items.len() } else { (*filled).into() }..=items.len();
                let sequences = lengths.flat_map(move |length| items.clone().into_iter().permutations(length));
                Elements::of(sequences.map(|items| Set::sequence(items).into()))
            }
            _ => self.expanded()?.elements()?,
        })
    }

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

/// The ways to pick `places` of `size` things in order.
fn arrangements(size: i64, places: i64) -> Result<Value> {
    (0..places.min(size + 1))
        .try_fold(Value::Int(1), |total, at| tick().and_then(|()| Multiply::values(&total, &Value::Int(size - at))))
}

fn choose(size: i64, places: i64) -> Result<IBig> {
    Ok(arrangements(size, places)?.to_big()? / arrangements(places, places)?.to_big()?)
}

fn count_relations(from: i64, arrow: Arrow, to: i64) -> Result<Value> {
    if arrow.surjective {
        // Inclusion and exclusion over the values that are missed.
        let term = |missed: i64| -> Result<IBig> {
            let into_rest = count_relations(from, Arrow { surjective: false, ..arrow }, to - missed)?.to_big()?;
            Ok(choose(to, missed)? * into_rest * if missed % 2 == 0 { 1 } else { -1 })
        };
        return (0..=to).map(term).sum::<Result<IBig>>().map(Value::from);
    }
    let options = match arrow {
        Arrow { injective: true, total: true, .. } => return arrangements(to, from),
        Arrow { injective: true, .. } => {
            let term = |size| -> Result<IBig> { Ok(choose(from, size)? * arrangements(to, size)?.to_big()?) };
            return (0..=from.min(to)).map(term).sum::<Result<IBig>>().map(Value::from);
        }
        Arrow { functional: true, .. } => Add::values(&Value::Int(to), &Value::Int(1))?,
        _ => Power::values(&Value::Int(2), &Value::Int(to))?,
    };
    Power::values(&Subtract::values(&options, &arrow.total.into())?, &Value::Int(from))
}

fn relations(from: &Set, arrow: Arrow, to: &Set) -> Result<Elements> {
    let (keys, values) = (from.to_vec()?, to.to_vec()?);
    if !arrow.functional {
        let subsets = from.product(to)?.to_vec()?.into_iter().powerset().map(Set::from_ascending);
        let covers = |side: Result<Set>, count| side.is_ok_and(|side| side.listed() == Some(count));
        let fits = move |relation: &Set| {
            (!arrow.total || covers(relation.domain(), keys.len()))
                && (!arrow.surjective || covers(relation.range_of(), values.len()))
        };
        // The filter cannot be interrupted, so it must not face an endless run of misfits.
        if (arrow.total || arrow.surjective) && from.estimate() * to.estimate() > 24.0 {
            return Err(too_large());
        }
        return Ok(Elements::of(subsets.filter(fits).map(Value::Set)));
    }
    Ok(Elements::of(Functions {
        uses: vec![0; values.len()],
        unused: values.len(),
        keys,
        values,
        arrow,
        picks: Vec::new(),
        started: false,
    }))
}

/// Walks through a function space depth first, and enters no branch that has no leaf.
struct Functions {
    keys: Vec<Value>,
    values: Vec<Value>,
    arrow: Arrow,
    /// For each key so far: 0 for "undefined here", or else one more than the index of its value.
    picks: Vec<usize>,
    uses: Vec<usize>,
    unused: usize,
    started: bool,
}

impl Functions {
    fn can_finish(&self) -> bool {
        let left = self.keys.len() - self.picks.len();
        (!self.arrow.surjective || self.unused <= left)
            && (!(self.arrow.injective && self.arrow.total) || left <= self.unused)
    }

    /// Gives the next key its first possible pick from `least` on.
    fn push(&mut self, least: usize) -> bool {
        for pick in least.max(self.arrow.total.into())..=self.values.len() {
            if pick > 0 && self.arrow.injective && self.uses[pick - 1] > 0 {
                continue;
            }
            self.picks.push(pick);
            if pick > 0 {
                self.unused -= usize::from(self.uses[pick - 1] == 0);
                self.uses[pick - 1] += 1;
            }
            if self.can_finish() {
                return true;
            }
            self.pop();
        }
        false
    }

    fn pop(&mut self) -> Option<usize> {
        let pick = self.picks.pop()?;
        if pick > 0 {
            self.uses[pick - 1] -= 1;
            self.unused += usize::from(self.uses[pick - 1] == 0);
        }
        Some(pick)
    }
}

impl Iterator for Functions {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let mut least = if std::mem::replace(&mut self.started, true) {
            self.pop()? + 1
        } else {
            self.can_finish().then_some(0)?
        };
        while self.picks.len() < self.keys.len() {
            least = if self.push(least) { 0 } else { self.pop()? + 1 };
        }
        let defined = self.keys.iter().zip(&self.picks).filter(|(_, pick)| **pick > 0);
        Some(
            Set::from_ascending_pairs(
                defined.map(|(key, pick)| (key.clone(), self.values[pick - 1].clone())).collect(),
            )
            .into(),
        )
    }
}
