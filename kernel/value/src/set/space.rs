//! Power sets, function spaces and their kin: their members, and a lazy walk through them.

use dashu_int::IBig;
use itertools::Itertools;
use skep_syntax::Op;

use super::{Elements, Form, Repr, Set, all, ones, too_large};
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
    pub const BIJECTION: Arrow = Arrow { functional: true, total: true, injective: true, surjective: true };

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
                let pairs = a.elements()?.cartesian_product(b.elements()?);
                Elements::of(pairs.map(|(left, right)| Value::pair(left, right)))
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
}

fn relations(from: &Set, arrow: Arrow, to: &Set) -> Result<Elements> {
    if !arrow.functional && !arrow.total && !arrow.surjective {
        let subsets = from.product(to)?.to_vec()?.into_iter().powerset();
        return Ok(Elements::of(subsets.map(|pairs| Set::from_ascending(pairs).into())));
    }
    let (keys, values) = (from.to_vec()?, to.to_vec()?);
    if !arrow.functional {
        return covering_relations(keys, arrow, values);
    }
    let (uses, unused) = (vec![0; values.len()], values.len());
    Ok(Elements::of(Functions {
        keys,
        values,
        arrow,
        picks: Vec::new(),
        uses,
        unused,
        first_unused: 0,
        started: false,
    }))
}

/// The total or surjective relations, picked from all the sets of pairs as bit masks.
fn covering_relations(keys: Vec<Value>, arrow: Arrow, values: Vec<Value>) -> Result<Elements> {
    let (height, width) = (keys.len(), values.len());
    // The filter cannot be interrupted, so it must not face an endless run of misfits.
    if height * width > 24 {
        return Err(too_large());
    }
    let rows = (0..height).filter(|_| arrow.total).map(|row| ((1 << width) - 1) << (row * width));
    let columns =
        (0..width).filter(|_| arrow.surjective).map(|column| (0..height).map(|row| 1 << (row * width + column)).sum());
    let (lines, pairs) = (rows.chain(columns).collect::<Vec<u64>>(), itertools::iproduct!(keys, values).collect_vec());
    let masks = (0..1 << pairs.len()).filter(move |mask| lines.iter().all(|line| mask & line != 0));
    Ok(Elements::of(
        masks.map(move |mask| Set::from_ascending_pairs(ones(mask).map(|at| pairs[at].clone()).collect()).into()),
    ))
}

/// Walks through a function space depth first, and enters no branch that has no leaf.
#[derive(Clone)]
struct Functions {
    keys: Vec<Value>,
    values: Vec<Value>,
    arrow: Arrow,
    /// For each key so far: 0 for "undefined here", or else one more than the index of its value.
    picks: Vec<usize>,
    uses: Vec<usize>,
    unused: usize,
    first_unused: usize,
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
        let left = self.keys.len() - self.picks.len();
        let needs_unused = self.arrow.injective || self.arrow.surjective && self.unused >= left;
        let first = least.max(1 + if needs_unused { self.first_unused } else { 0 });
        for pick in (least == 0 && !self.arrow.total).then_some(0).into_iter().chain(first..=self.values.len()) {
            if pick > 0 && needs_unused && self.uses[pick - 1] > 0 {
                continue;
            }
            self.picks.push(pick);
            if pick > 0 {
                self.unused -= usize::from(self.uses[pick - 1] == 0);
                self.uses[pick - 1] += 1;
            }
            if self.can_finish() {
                self.first_unused += self.uses[self.first_unused..].iter().take_while(|&&uses| uses > 0).count();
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
            if self.uses[pick - 1] == 0 {
                (self.unused, self.first_unused) = (self.unused + 1, self.first_unused.min(pick - 1));
            }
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
