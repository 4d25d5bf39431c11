//! Sequences: functions whose domain is `1..n`.

use std::borrow::Cow;

use super::{Repr, Set};
use crate::control::{spend, tick};
use crate::number::brief;
use crate::{Fault, Result, Value};

impl Set {
    pub fn sequence(items: Vec<Value>) -> Set {
        Set::function(Set::range(1, items.len() as i64), items)
    }

    /// The length, or `None` if this is no sequence.
    #[inline]
    pub fn sequence_length(&self) -> Result<Option<usize>> {
        Ok(match &self.0 {
            Repr::Bits(0) => Some(0),
            Repr::Matrix(rows) => {
                (rows[0] == 0 && rows[1..].iter().all(|row| row.is_power_of_two())).then(|| rows.len() - 1)
            }
            Repr::Function(values) => {
                (values.header().domain.bounds() == Some((1, values.len() as i64))).then(|| values.len())
            }
            Repr::Symbolic(_) if self.is_finite()? => self.expanded()?.sequence_length()?,
            _ => None,
        })
    }

    #[inline]
    pub fn size(&self) -> Result<usize> {
        self.sequence_length()?.ok_or_else(|| Fault::undefined("this is not a sequence"))
    }

    pub fn items(&self) -> Result<Cow<'_, [Value]>> {
        spend(self.size()? / 8)?;
        Ok(match &self.0 {
            Repr::Function(values) => Cow::Borrowed(values),
            Repr::Matrix(rows) => rows[1..].iter().map(|row| Value::Int(row.trailing_zeros().into())).collect(),
            Repr::Symbolic(_) => Cow::Owned(self.expanded()?.items()?.into_owned()),
            _ => Cow::Borrowed(&[]),
        })
    }

    fn filled_size(&self, operator: &str) -> Result<usize> {
        match self.size()? {
            0 => Err(Fault::undefined(format!("`{operator}` of the empty sequence"))),
            size => Ok(size),
        }
    }

    fn item(&self, index: usize) -> Result<Value> {
        Ok(self.apply(&index.into())?.map(Cow::into_owned).unwrap_or_default())
    }

    pub fn first(&self) -> Result<Value> {
        self.filled_size("first")?;
        self.item(1)
    }

    pub fn last(&self) -> Result<Value> {
        self.item(self.filled_size("last")?)
    }

    pub fn front(&self) -> Result<Set> {
        self.take(&(self.filled_size("front")? - 1).into())
    }

    pub fn tail(&self) -> Result<Set> {
        self.filled_size("tail")?;
        self.drop_first(&Value::Int(1))
    }

    fn split_point(&self, count: &Value) -> Result<usize> {
        let size = self.size()?;
        match count {
            Value::Int(count) if (0..=size as i64).contains(count) => Ok(*count as usize),
            _ => Err(Fault::undefined(format!(
                "a sequence of size {size} cannot be split at {}",
                brief(&count.to_big()?)
            ))),
        }
    }

    /// The sequence that `arrange` makes of these items and so many `more`.
    #[inline]
    fn rearranged(
        &self,
        more: usize,
        arrange: impl FnOnce(&[Value]) -> Result<Vec<Value>> + Send + 'static,
    ) -> Result<Set> {
        match self.size()?.saturating_add(more) {
            size if size > Set::MAX_ELEMENTS => Err(super::too_large()),
            size => self.aside(size, |set| arrange(&set.items()?).map(Set::sequence)),
        }
    }

    pub fn take(&self, count: &Value) -> Result<Set> {
        let count = self.split_point(count)?;
        self.rearranged(0, move |items| Ok(items[..count].to_vec()))
    }

    pub fn drop_first(&self, count: &Value) -> Result<Set> {
        let count = self.split_point(count)?;
        self.rearranged(0, move |items| Ok(items[count..].to_vec()))
    }

    pub fn reverse(&self) -> Result<Set> {
        self.rearranged(0, |items| Ok(items.iter().rev().cloned().collect()))
    }

    pub fn concatenate(&self, other: &Set) -> Result<Set> {
        let other = other.clone();
        self.rearranged(other.size()?, move |items| Ok([items, &other.items()?].concat()))
    }

    pub fn prepend(&self, item: Value) -> Result<Set> {
        self.rearranged(1, |items| Ok([&[item], items].concat()))
    }

    pub fn append(&self, item: Value) -> Result<Set> {
        self.rearranged(1, |items| Ok([items, &[item]].concat()))
    }

    /// `conc(self)`
    pub fn flatten(&self) -> Result<Set> {
        let size =
            self.items()?.iter().try_fold(0, |size, part| tick().and_then(|()| Ok(size + part.as_set()?.size()?)))?;
        if size > Set::MAX_ELEMENTS {
            return Err(super::too_large());
        }
        self.aside(size, move |sequences| {
            let mut items = Vec::with_capacity(size);
            for part in sequences.items()?.iter() {
                items.extend_from_slice(&part.as_set()?.items()?);
            }
            Ok(Set::sequence(items))
        })
    }
}
