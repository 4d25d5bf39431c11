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

    pub fn take(&self, count: &Value) -> Result<Set> {
        Ok(Set::sequence(self.items()?[..self.split_point(count)?].to_vec()))
    }

    pub fn drop_first(&self, count: &Value) -> Result<Set> {
        Ok(Set::sequence(self.items()?[self.split_point(count)?..].to_vec()))
    }

    pub fn reverse(&self) -> Result<Set> {
        Ok(Set::sequence(self.items()?.iter().rev().cloned().collect()))
    }

    fn joined(parts: &[&[Value]]) -> Result<Set> {
        if parts.iter().map(|part| part.len()).sum::<usize>() > Set::MAX_ELEMENTS {
            return Err(super::too_large());
        }
        Ok(Set::sequence(parts.concat()))
    }

    pub fn concatenate(&self, other: &Set) -> Result<Set> {
        Set::joined(&[&self.items()?, &other.items()?])
    }

    pub fn prepend(&self, item: Value) -> Result<Set> {
        Set::joined(&[&[item], &self.items()?])
    }

    pub fn append(&self, item: Value) -> Result<Set> {
        Set::joined(&[&self.items()?, &[item]])
    }

    /// `conc(self)`
    pub fn flatten(&self) -> Result<Set> {
        let sequences = self.items()?;
        let parts = sequences.iter().map(|sequence| tick().and_then(|()| sequence.as_set()?.items()));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Set::joined(&parts.iter().map(|part| &**part).collect::<Vec<_>>())
    }
}
