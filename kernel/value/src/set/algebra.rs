//! Union, intersection, difference, inclusion and products.

use itertools::Itertools;

use super::build::row;
use super::{Form, Repr, Set, all};
use crate::control::{aside, tick};
use crate::{Fault, Pile, Result, Value};

impl Set {
    /// Whether walking through the elements one by one is reasonable.
    pub(super) fn is_listable(&self) -> bool {
        self.estimate() <= Set::MAX_ELEMENTS as f64
    }

    #[inline]
    pub fn union(&self, other: &Set) -> Result<Set> {
        match (&self.0, &other.0) {
            (Repr::Bits(a), Repr::Bits(b)) => Ok(Set::from_bits(a | b)),
            (Repr::Bits(0), _) => Ok(other.clone()),
            (_, Repr::Bits(0)) => Ok(self.clone()),
            _ => self.compound_union(other),
        }
    }

    fn compound_union(&self, other: &Set) -> Result<Set> {
        if let (Some(a), Some(b)) = (self.rows(), other.rows()) {
            return Ok(Set::from_each_row(a.len().max(b.len()), |at| row(a, at) | row(b, at)));
        }
        if let Some(words) = self.union_of_words(other) {
            return Ok(words);
        }
        let (a, b) = (self.clone().canonical()?, other.clone().canonical()?);
        match (&a.0, &b.0) {
            _ if !a.is_listable() || !b.is_listable() => Ok(Set::symbolic(Form::Union(a, b))),
            (Repr::Function(_), Repr::Function(_) | Repr::Matrix(_)) | (Repr::Matrix(_), Repr::Function(_)) => {
                merged(a.pairs()?, b.pairs()?, Set::from_ascending_pairs)
            }
            _ => merged(a.to_vec()?, b.to_vec()?, Set::from_ascending),
        }
    }

    #[inline]
    pub fn intersection(&self, other: &Set) -> Result<Set> {
        match (&self.0, &other.0) {
            (Repr::Bits(a), Repr::Bits(b)) => Ok(Set::from_bits(a & b)),
            _ if other.estimate() < self.estimate() => other.filter_by(self, true),
            _ => self.filter_by(other, true),
        }
    }

    #[inline]
    pub fn difference(&self, other: &Set) -> Result<Set> {
        match (&self.0, &other.0) {
            (Repr::Bits(a), Repr::Bits(b)) => Ok(Set::from_bits(a & !b)),
            (_, Repr::Bits(0)) => Ok(self.clone()),
            _ => self.filter_by(other, false),
        }
    }

    /// The elements that are in `other` if `keep`, or else those that are not.
    fn filter_by(&self, other: &Set, keep: bool) -> Result<Set> {
        if let (Some(a), Some(b)) = (self.rows(), other.rows()) {
            return Ok(Set::from_each_row(a.len(), |at| a[at] & if keep { row(b, at) } else { !row(b, at) }));
        }
        if let Some(words) = self.filter_of_words(other, keep) {
            return Ok(words);
        }
        match &self.0 {
            Repr::Function(_) => self.filter_pairs(|left, right| Ok(other.contains_pair(left, right)? == keep)),
            _ if self.is_listable() => self.filter(|value| Ok(other.contains(value)? == keep)),
            _ if self == other => Ok(if keep { self.clone() } else { Set::EMPTY }),
            _ => Ok(Set::symbolic(Form::Filter { base: self.clone(), by: other.clone(), keep })),
        }
    }

    pub fn filter(&self, mut keep: impl FnMut(&Value) -> Result<bool>) -> Result<Set> {
        let mut kept = Pile::<Value>::new(usize::MAX);
        for value in self.elements()? {
            tick()?;
            if keep(&value)? {
                kept.push(value)?;
            }
        }
        if self.is_symbolic() { kept.into_set() } else { Set::gather_ascending(kept.into_vec()) }
    }

    #[inline]
    pub fn is_subset(&self, other: &Set) -> Result<bool> {
        match (&self.0, &other.0) {
            (Repr::Bits(a), Repr::Bits(b)) => Ok(a & !b == 0),
            (Repr::Bits(0), _) => Ok(true),
            (Repr::Matrix(a), Repr::Matrix(b)) => Ok(a.iter().enumerate().all(|(at, bits)| bits & !row(b, at) == 0)),
            _ => self.is_compound_subset(other),
        }
    }

    fn is_compound_subset(&self, other: &Set) -> Result<bool> {
        if let Some(answer) = self.is_subset_of_words(other) {
            return Ok(answer);
        }
        if self.listed().is_none_or(|count| count > Set::MAX_ELEMENTS)
            && let Some(answer) = self.is_subset_by_form(other)?
        {
            return Ok(answer);
        }
        all(self.elements()?, |value| other.contains(&value))
    }

    pub fn is_strict_subset(&self, other: &Set) -> Result<bool> {
        Ok(self.is_subset(other)? && !self.equals(other)?)
    }

    #[inline]
    pub fn equals(&self, other: &Set) -> Result<bool> {
        if self == other {
            Ok(true)
        } else if self.is_exact() && other.is_exact() {
            Ok(false)
        } else {
            self.has_same_elements(other)
        }
    }

    fn has_same_elements(&self, other: &Set) -> Result<bool> {
        match (self.is_subset(other), || other.is_subset(self)) {
            (Ok(false), _) => Ok(false),
            (Ok(true), backward) => backward(),
            (Err(fault), backward) if fault.is_cut() && backward() == Ok(false) => Ok(false),
            (Err(fault), _) => Err(fault),
        }
    }

    pub fn product(&self, other: &Set) -> Result<Set> {
        match (&self.0, &other.0) {
            (Repr::Bits(0), _) | (_, Repr::Bits(0)) => Ok(Set::EMPTY),
            (Repr::Bits(a), Repr::Bits(b)) => Ok(Set::from_each_row(a.ilog2() as usize + 1, |at| (a >> at & 1) * b)),
            _ => Ok(Set::symbolic(Form::Product(self.clone().canonical()?, other.clone().canonical()?))),
        }
    }

    pub fn union_of(sets: &[Value]) -> Result<Set> {
        tick()?;
        // Halving keeps the work near linear, where a fold would copy the growing result each time.
        match sets {
            [] => Ok(Set::EMPTY),
            [only] => only.as_set().cloned(),
            _ => Set::union_of(&sets[..sets.len() / 2])?.union(&Set::union_of(&sets[sets.len() / 2..])?),
        }
    }

    pub fn intersection_of(sets: &[Value]) -> Result<Set> {
        let (first, rest) = sets.split_first().ok_or_else(|| Fault::undefined("an intersection of no sets"))?;
        rest.iter()
            .try_fold(first.as_set()?.clone(), |common, set| tick().and_then(|()| common.intersection(set.as_set()?)))
    }
}

fn merged<T: Ord + Send + 'static>(a: Vec<T>, b: Vec<T>, build: fn(Vec<T>) -> Set) -> Result<Set> {
    aside(a.len() + b.len(), move || build(a.into_iter().merge(b).dedup().collect()))
}
