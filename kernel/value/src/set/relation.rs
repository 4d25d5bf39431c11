//! The operators on relations and functions.

use std::borrow::Cow;

use super::build::row;
use super::{Form, Repr, Set, ones, too_large};
use crate::control::{BRIEF, aside, spend, tick};
use crate::{Fault, Pile, Result, Value};

type Pairs = Pile<(Value, Value)>;

/// One side of a pair or of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    #[inline]
    pub fn pick<T>(self, left: T, right: T) -> T {
        if self == Side::Left { left } else { right }
    }
}

#[inline]
fn image_of_bits(rows: &[u64], bits: u64) -> u64 {
    ones(bits).fold(0, |image, at| image | row(rows, at))
}

/// The pairs of a sorted relation that start with `left`.
fn starting_with<'a>(pairs: &'a [Value], left: &'a Value) -> impl Iterator<Item = &'a Value> {
    let later = &pairs[pairs.partition_point(|pair| pair.as_pair().is_ok_and(|pair| pair.0 < *left))..];
    later.iter().map_while(move |pair| pair.as_pair().ok().filter(|pair| pair.0 == *left).map(|pair| &pair.1))
}

impl Set {
    #[inline]
    pub fn contains_pair(&self, left: &Value, right: &Value) -> Result<bool> {
        match &self.0 {
            Repr::Bits(_) => Ok(false),
            Repr::Matrix(rows) => {
                Ok(left.as_bit().zip(right.as_bit()).is_some_and(|(at, bit)| row(rows, at) >> bit & 1 == 1))
            }
            Repr::Function(values) => match values.header().domain.position_of_equal(left)? {
                Some(at) => values[at].equals(right),
                None => Ok(false),
            },
            _ => self.contains(&Value::pair(left.clone(), right.clone())),
        }
    }

    /// `f(x)` where both are words and no more than a look-up is needed.
    #[inline]
    pub fn apply_to_word(&self, word: i64) -> Option<i64> {
        match &self.0 {
            Repr::Matrix(rows) => {
                let row = *rows.get(usize::try_from(word).ok()?)?;
                (row != 0 && row & (row - 1) == 0).then(|| row.trailing_zeros().into())
            }
            Repr::Function(values) => match values[values.header().domain.position(&Value::Int(word))?] {
                Value::Int(result) => Some(result),
                _ => None,
            },
            _ => None,
        }
    }

    /// `f(x)`, or `None` unless `x` has exactly one image.
    #[inline]
    pub fn apply(&self, argument: &Value) -> Result<Option<Cow<'_, Value>>> {
        Ok(match &self.0 {
            Repr::Function(values) => {
                values.header().domain.position_of_equal(argument)?.map(|at| Cow::Borrowed(&values[at]))
            }
            Repr::Matrix(_) => self
                .apply_to_word(argument.as_bit().map_or(-1, |bit| bit as i64))
                .map(|word| Cow::Owned(Value::Int(word))),
            Repr::Symbolic(_) if let Some(listed) = self.known_expansion() => listed.apply(argument)?,
            Repr::Symbolic(_)
                if let Some(Form::Rule(closure)) = self.form()
                    && closure.rule.is_function() =>
            {
                closure.rule.apply(self, &closure.captured, argument)?.map(Cow::Owned)
            }
            _ => {
                let image = self.image_of(argument)?;
                let image = image.expanded()?;
                image.require_distinct()?;
                if image.listed() == Some(1) { image.elements()?.next().map(Cow::Owned) } else { None }
            }
        })
    }

    /// `r[{x}]`
    pub fn image_of(&self, left: &Value) -> Result<Set> {
        Ok(match &self.0 {
            Repr::Matrix(rows) => Set::from_bits(left.as_bit().map_or(0, |at| row(rows, at))),
            Repr::Function(_) => self.apply(left)?.map_or(Set::EMPTY, |value| Set::singleton(value.into_owned())),
            Repr::Sorted(pairs) if self.is_exact() && left.is_exact() => {
                Set::from_ascending(starting_with(pairs, left).cloned().collect())
            }
            Repr::Sorted(_) => self.filter_pairs(|key, _| key.equals(left))?.range_of()?,
            Repr::Symbolic(_) => self.symbolic_image_of(left)?,
            _ => Set::EMPTY,
        })
    }

    /// `r[S]`
    #[inline]
    pub fn image(&self, set: &Set) -> Result<Set> {
        match (&self.0, &set.0) {
            (Repr::Matrix(rows), Repr::Bits(bits)) => Ok(Set::from_bits(image_of_bits(rows, bits & rows.header()))),
            _ => self.compound_image(set),
        }
    }

    /// The values of a function at an interval of words, which lie side by side.
    fn values_over(&self, interval: &Set) -> Option<&[Value]> {
        let (Repr::Function(values), (low, high)) = (&self.0, interval.bounds()?) else { return None };
        let position = |word| values.header().domain.position(&Value::Int(word));
        let is_interval = interval.listed()? as u64 == high.abs_diff(low) + 1;
        is_interval.then_some(&values[position(low)?..=position(high)?])
    }

    /// `min(r[S])` or `max(r[S])`, without sorting the image.
    pub fn extreme_of_image(&self, set: &Set, end: Side) -> Result<Value> {
        let Some(values) = self.values_over(set) else { return self.image(set)?.extreme(end) };
        spend(values.len() / 8)?;
        Ok(if end == Side::Left { values.iter().min() } else { values.iter().max() }.cloned().unwrap_or_default())
    }

    fn compound_image(&self, set: &Set) -> Result<Set> {
        match self.values_over(set) {
            Some(values) => set_of(values),
            _ if set.is_listable() && set.estimate() < self.estimate() => {
                let mut images = Pile::<Value>::new(Set::MAX_ELEMENTS);
                for left in set.elements()? {
                    tick()?;
                    images.push(self.image_of(&left)?.into())?;
                }
                Set::union_of(&images.into_vec())
            }
            _ => self.restrict(Side::Left, set, true)?.range_of(),
        }
    }

    /// `r~[S]`, without building the inverse.
    #[inline]
    pub fn preimage(&self, set: &Set) -> Result<Set> {
        match (&self.0, &set.0) {
            (Repr::Matrix(rows), Repr::Bits(bits)) => Ok(Set::from_bits(
                rows.iter().enumerate().fold(0, |found, (at, row)| found | u64::from(row & bits != 0) << at),
            )),
            (Repr::Symbolic(_), _) => self.inverse()?.image(set),
            _ => self.restrict(Side::Right, set, true)?.domain(),
        }
    }

    #[inline]
    pub fn domain(&self) -> Result<Set> {
        match &self.0 {
            Repr::Matrix(rows) => Ok(Set::from_bits(*rows.header())),
            Repr::Function(values) => Ok(values.header().domain.clone()),
            _ => self.project(Side::Left),
        }
    }

    #[inline]
    pub fn range_of(&self) -> Result<Set> {
        match &self.0 {
            Repr::Matrix(rows) => Ok(Set::from_bits(rows.iter().fold(0, |range, row| range | row))),
            Repr::Function(values) => set_of(values),
            _ => self.project(Side::Right),
        }
    }

    fn project(&self, side: Side) -> Result<Set> {
        match self.form() {
            Some(Form::Product(a, b)) if !a.is_empty()? && !b.is_empty()? => Ok(side.pick(a, b).clone()),
            Some(Form::Identity(set)) => Ok(set.clone()),
            Some(Form::Union(a, b)) => a.project(side)?.union(&b.project(side)?),
            Some(Form::Inverse(relation)) => relation.project(side.pick(Side::Right, Side::Left)),
            Some(Form::Restriction { relation, side: restricted, by, keep }) if *restricted == side => {
                side_filter(&relation.project(side)?, by, *keep)
            }
            Some(Form::Rule(closure)) if side == Side::Left && closure.rule.is_function() => {
                closure.rule.domain(self, &closure.captured)
            }
            _ if self.stays_symbolic() => Ok(Set::symbolic(Form::Projection(self.clone(), side))),
            _ => self
                .listing(move |it| Set::gather(it.listed_pairs()?.into_iter().map(|(a, b)| side.pick(a, b)).collect())),
        }
    }

    /// `x : dom(r)`
    #[inline]
    pub fn is_defined_at(&self, left: &Value) -> Result<bool> {
        match &self.0 {
            Repr::Matrix(rows) => Ok(left.as_bit().is_some_and(|bit| rows.header() >> bit & 1 == 1)),
            Repr::Function(values) => values.header().domain.contains(left),
            _ => Ok(!self.image_of(left)?.is_empty()?),
        }
    }

    pub fn inverse(&self) -> Result<Set> {
        if let Some(rows) = self.rows() {
            let (mut columns, mut used) = ([0; 64], 0);
            for (at, &row) in rows.iter().enumerate() {
                ones(row).for_each(|bit| columns[bit] |= 1 << at);
                used |= row;
            }
            return Ok(Set::from_rows(&columns[..64 - used.leading_zeros() as usize]));
        }
        match self.form() {
            Some(Form::Product(a, b)) => b.product(a),
            Some(Form::Identity(_)) => Ok(self.clone()),
            Some(Form::Inverse(relation)) => Ok(relation.clone()),
            _ if self.stays_symbolic() => Ok(Set::symbolic(Form::Inverse(self.clone()))),
            _ => self.listing(|it| Set::gather_pairs(it.listed_pairs()?.into_iter().map(|(a, b)| (b, a)).collect())),
        }
    }

    pub(super) fn filter_pairs(&self, mut keep: impl FnMut(&Value, &Value) -> Result<bool>) -> Result<Set> {
        let mut kept = Vec::new();
        for pair in self.pairs()? {
            tick()?;
            if keep(&pair.0, &pair.1)? {
                kept.push(pair);
            }
        }
        Set::gather_ascending_pairs(kept)
    }

    /// The pairs whose `side` is in `by` if `keep`, or else is not: `<|`, `<<|`, `|>` and `|>>`.
    pub fn restrict(&self, side: Side, by: &Set, keep: bool) -> Result<Set> {
        if let (Some(rows), Some(bits)) = (self.rows(), by.as_bits()) {
            let bits = if keep { bits } else { !bits };
            return Ok(match side {
                Side::Left => Set::from_each_row(rows.len(), |at| rows[at] * (bits >> at & 1)),
                Side::Right => Set::from_each_row(rows.len(), |at| rows[at] & bits),
            });
        }
        match (self.form(), side) {
            (Some(Form::Product(a, b)), Side::Left) => side_filter(a, by, keep)?.product(b),
            (Some(Form::Product(a, b)), Side::Right) => a.product(&side_filter(b, by, keep)?),
            (Some(Form::Identity(set)), _) => side_filter(set, by, keep)?.identity(),
            (_, Side::Left) if keep && by.is_listable() && by.estimate() * 4.0 < self.estimate() => self.tabulate(by),
            _ if self.stays_symbolic() => {
                Ok(Set::symbolic(Form::Restriction { relation: self.clone(), side, by: by.clone(), keep }))
            }
            _ => self.filter_pairs(|left, right| Ok(by.contains(side.pick(left, right))? == keep)),
        }
    }

    /// The pairs that start in `domain`, found point by point.
    pub(super) fn tabulate(&self, domain: &Set) -> Result<Set> {
        domain.related(|left| self.image_of(left))
    }

    /// The relation that takes each element to its `partners`.
    fn related(&self, partners: impl Fn(&Value) -> Result<Set>) -> Result<Set> {
        let mut pairs = Pairs::new(Set::MAX_ELEMENTS);
        for left in self.to_vec()? {
            pair_up(&mut pairs, &left, &partners(&left)?, |right| right)?;
        }
        Set::gather_ascending_pairs(pairs.into_vec())
    }

    /// `self <+ {left |-> right}`
    pub fn with_point(&self, left: Value, right: Value) -> Result<Set> {
        if let (Some(rows), Some(point), Some(bit)) = (self.rows(), left.as_bit(), right.as_bit()) {
            return Ok(Set::from_each_row(rows.len().max(point + 1), |at| {
                if at == point { 1 << bit } else { row(rows, at) }
            }));
        }
        if let Repr::Function(values) = &self.0
            && let Some(at) = values.header().domain.position(&left)
        {
            spend(values.len() / 8)?;
            let values = values.clone();
            return aside(values.len(), move || {
                let mut changed = values.to_vec();
                changed[at] = right;
                Set::function(values.header().domain.clone(), changed)
            });
        }
        self.overridden(&Set::function(Set::singleton(left), vec![right]))
    }

    /// `self <+ other`
    pub fn overridden(&self, other: &Set) -> Result<Set> {
        if let (Some(a), Some(b)) = (self.rows(), other.rows()) {
            return Ok(Set::from_each_row(a.len().max(b.len()), |at| if row(b, at) == 0 { row(a, at) } else { b[at] }));
        }
        self.restrict(Side::Left, &other.domain()?, false)?.union(other)
    }

    /// `(self ; other)`
    pub fn compose(&self, other: &Set) -> Result<Set> {
        if let (Some(a), Some(b)) = (self.rows(), other.rows()) {
            return Ok(Set::from_each_row(a.len(), |at| image_of_bits(b, a[at])));
        }
        if self.stays_symbolic() {
            return Ok(Set::symbolic(Form::Composition(self.clone(), other.clone())));
        }
        self.join(|(left, middle), pairs| pair_up(pairs, left, &other.image_of(middle)?, |right| right))
    }

    /// `self >< other`
    pub fn direct_product(&self, other: &Set) -> Result<Set> {
        self.join(|(left, first), pairs| {
            pair_up(pairs, left, &other.image_of(left)?, |second| Value::pair(first.clone(), second))
        })
    }

    /// `(self || other)`
    pub fn parallel_product(&self, other: &Set) -> Result<Set> {
        let theirs = other.pairs()?;
        self.join(|(a, b), pairs| {
            theirs.iter().try_for_each(|(c, d)| {
                tick()?;
                pairs.push(Value::pair(a.clone(), c.clone()), Value::pair(b.clone(), d.clone()))
            })
        })
    }

    /// The relation made of whatever `extend` adds for each pair.
    fn join(&self, extend: impl Fn(&(Value, Value), &mut Pairs) -> Result<()>) -> Result<Set> {
        let mut pairs = Pairs::new(Set::MAX_ELEMENTS);
        self.pairs()?.iter().try_for_each(|pair| extend(pair, &mut pairs))?;
        pairs.into_set()
    }

    pub fn identity(&self) -> Result<Set> {
        if self.estimate() > Set::MAX_CANONICAL {
            return Ok(Set::symbolic(Form::Identity(self.clone())));
        }
        Ok(Set::function(self.expanded()?.into_owned(), self.to_vec()?))
    }

    /// `closure1(self)`
    pub fn transitive_closure(&self) -> Result<Set> {
        if self.stays_symbolic() {
            return Ok(Set::symbolic(Form::Closure(self.clone())));
        }
        let relation = self.expanded()?;
        let (mut reached, mut frontier) = (relation.clone().into_owned(), relation.clone().into_owned());
        if relation.rows().is_some() {
            while frontier != Set::EMPTY {
                frontier = reached.compose(&reached)?.difference(&reached)?;
                reached = reached.union(&frontier)?;
            }
            return Ok(reached);
        }
        relation.domain()?.related(|start| relation.reachable_from(&Set::singleton(start.clone())))
    }

    /// `closure1(self)[start]`
    pub fn reachable_from(&self, start: &Set) -> Result<Set> {
        let mut pending = self.image(start)?.to_vec()?;
        let mut reached: std::collections::BTreeSet<_> = pending.iter().cloned().collect();
        let mut search = || {
            while let Some(next) = pending.pop() {
                pending.extend(self.image_of(&next)?.to_vec()?.into_iter().filter(|end| reached.insert(end.clone())));
                if reached.len() <= Set::MAX_ELEMENTS { tick() } else { Err(too_large()) }?;
            }
            Ok(())
        };
        let searched = search();
        // Also after an interruption, when only the freeing is left.
        aside(reached.len(), || searched.map(|()| Set::from_ascending(reached.into_iter().collect())))?
    }

    /// `iterate(self, times)`, where no times at all gives the identity on `universe`.
    pub fn iterate(&self, times: i64, universe: &Set) -> Result<Set> {
        match times {
            ..0 => Err(Fault::undefined("`iterate` with a negative count")),
            0 => universe.identity(),
            1 => Ok(self.clone()),
            _ => {
                let half = self.iterate(times / 2, universe)?;
                let even = half.compose(&half)?;
                if times % 2 == 0 { Ok(even) } else { even.compose(self) }
            }
        }
    }

    /// `fnc(self)`
    pub fn to_function(&self) -> Result<Set> {
        let domain = self.domain()?;
        let mut images = Pile::<Value>::new(Set::MAX_ELEMENTS);
        for left in domain.to_vec()? {
            tick()?;
            images.push(self.image_of(&left)?.canonical()?.into())?;
        }
        Ok(Set::function(domain.expanded()?.into_owned(), images.into_vec()))
    }

    /// `rel(self)`
    pub fn to_relation(&self) -> Result<Set> {
        self.join(|(left, rights), pairs| pair_up(pairs, left, rights.as_set()?, |right| right))
    }

    pub fn is_function(&self) -> Result<bool> {
        match (&self.0, self.form()) {
            (Repr::Matrix(rows), _) => Ok(rows.iter().all(|row| row & row.wrapping_sub(1) == 0)),
            (Repr::Sorted(_), _) => self.require_distinct().map(|()| false),
            (_, Some(Form::Identity(_))) => Ok(true),
            (_, Some(Form::Rule(closure))) if closure.rule.is_function() => Ok(true),
            (_, Some(Form::Product(a, b))) => Ok(a.is_empty()? || b.is_finite()? && b.card()? <= Value::Int(1)),
            (_, Some(Form::Composition(a, b))) if a.is_function()? && b.is_function()? => Ok(true),
            (_, Some(Form::Restriction { relation, .. })) if relation.is_function()? => Ok(true),
            (_, Some(Form::Union(a, b))) if a.domain()?.intersection(&b.domain()?)?.is_empty()? => {
                Ok(a.is_function()? && b.is_function()?)
            }
            (_, Some(_)) => self.expanded()?.is_function(),
            _ => self.require_distinct().map(|()| true),
        }
    }

    /// Whether no two pairs of a function share their right side.
    pub(super) fn is_injective(&self) -> Result<bool> {
        if self.is_symbolic() { self.inverse()?.is_function() } else { Ok(self.range_of()?.card()? == self.card()?) }
    }
}

fn side_filter(set: &Set, by: &Set, keep: bool) -> Result<Set> {
    if keep { set.intersection(by) } else { set.difference(by) }
}

/// Pairs `left` with what `right` makes of each of its partners.
fn pair_up(pairs: &mut Pairs, left: &Value, partners: &Set, right: impl Fn(Value) -> Value) -> Result<()> {
    tick()?;
    partners.to_vec()?.into_iter().try_for_each(|it| tick().and_then(|()| pairs.push(left.clone(), right(it))))
}

fn set_of(values: &[Value]) -> Result<Set> {
    let mut copy = Vec::with_capacity(values.len());
    values.chunks(BRIEF).try_for_each(|chunk| spend(chunk.len()).map(|()| copy.extend_from_slice(chunk)))?;
    Set::gather(copy)
}
