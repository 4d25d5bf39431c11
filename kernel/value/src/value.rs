//! The value type.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use dashu_int::IBig;
use triomphe::Arc;

use crate::control::{spend, tick};
use crate::{Fault, Result, Set, Slice};

/// Two words, cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// What a variable holds before its first assignment.
    #[default]
    Unset,
    /// An integer, a Boolean, or the index of an element in its set.
    Int(i64),
    /// An integer that does not fit a word.
    Big(Arc<IBig>),
    Real(Real),
    Text(Arc<String>),
    Pair(Arc<(Value, Value)>),
    /// The fields in the order of their names.
    Record(Slice<Value>),
    Set(Set),
}

impl Value {
    /// The longest computed string has this many bytes, so that its characters fit a sequence.
    pub const MAX_TEXT: usize = Set::MAX_ELEMENTS;

    #[inline]
    pub fn pair(left: Value, right: Value) -> Value {
        Value::Pair(Arc::new((left, right)))
    }

    pub fn text(text: impl Into<String>) -> Value {
        Value::Text(Arc::new(text.into()))
    }

    pub fn record(fields: Vec<Value>) -> Value {
        Value::Record(Slice::new((), fields.into_iter()))
    }

    pub fn real(real: f64) -> Result<Value> {
        // Adding zero turns -0.0 into 0.0.
        if real.is_finite() {
            Ok(Value::Real(Real((real + 0.0).to_bits())))
        } else {
            Err(Fault::undefined("the result is not a real number"))
        }
    }

    #[inline]
    pub fn as_set(&self) -> Result<&Set> {
        if let Value::Set(set) = self { Ok(set) } else { Err(self.unusable()) }
    }

    #[inline]
    pub fn into_set(self) -> Result<Set> {
        if let Value::Set(set) = self { Ok(set) } else { Err(self.unusable()) }
    }

    #[inline]
    pub fn as_pair(&self) -> Result<&(Value, Value)> {
        if let Value::Pair(pair) = self { Ok(pair) } else { Err(self.unusable()) }
    }

    pub fn as_record(&self) -> Result<&[Value]> {
        if let Value::Record(fields) = self { Ok(fields) } else { Err(self.unusable()) }
    }

    pub fn as_text(&self) -> Result<&str> {
        if let Value::Text(text) = self { Ok(text) } else { Err(self.unusable()) }
    }

    pub fn as_real(&self) -> Result<f64> {
        if let Value::Real(real) = self { Ok(real.get()) } else { Err(self.unusable()) }
    }

    pub fn as_word(&self) -> Result<i64> {
        match self {
            Value::Int(word) => Ok(*word),
            Value::Big(_) => Err(Fault::cut("this number is too large here")),
            _ => Err(self.unusable()),
        }
    }

    pub fn to_big(&self) -> Result<IBig> {
        match self {
            Value::Int(word) => Ok(IBig::from(*word)),
            Value::Big(big) => Ok(IBig::clone(big)),
            _ => Err(self.unusable()),
        }
    }

    /// Typing leaves only one way to get a value of the wrong shape.
    #[cold]
    fn unusable(&self) -> Fault {
        Fault::undefined("this is read before it has a value")
    }

    /// The value as a bit position, if it is one.
    #[inline]
    pub fn as_bit(&self) -> Option<usize> {
        if let Value::Int(word @ 0..64) = self { Some(*word as usize) } else { None }
    }

    /// Expands a symbolic set of moderate size. Whatever is stored, in a state or in another value, must be canonical.
    #[inline]
    pub fn canonical(self) -> Result<Value> {
        match self {
            Value::Set(set) if set.is_symbolic() => set.canonical().map(Value::Set),
            value => Ok(value),
        }
    }

    /// Whether no part is symbolic, so that `==` decides equality.
    #[inline]
    pub fn is_exact(&self) -> bool {
        match self {
            Value::Pair(pair) => pair.0.is_exact() && pair.1.is_exact(),
            Value::Record(fields) => fields.iter().all(Value::is_exact),
            Value::Set(set) => set.is_exact(),
            _ => true,
        }
    }

    /// B's equality, which is a cut where symbolic sets leave it open.
    #[inline]
    pub fn equals(&self, other: &Value) -> Result<bool> {
        match (self, other) {
            (Value::Set(a), Value::Set(b)) => a.equals(b),
            (Value::Pair(a), Value::Pair(b)) => Ok(a.0.equals(&b.0)? && a.1.equals(&b.1)?),
            (Value::Record(a), Value::Record(b)) => crate::set::all(a.iter().zip(b.iter()), |(a, b)| a.equals(b)),
            _ => Ok(self == other),
        }
    }

    /// As [`Hash::hash`], but it can be interrupted: parts that are shared count each time, so it can take very long.
    #[inline]
    pub fn digest(&self, hasher: &mut impl Hasher) -> Result<()> {
        if let Value::Int(word) = self {
            hasher.write_i64(*word);
            return Ok(());
        }
        self.digest_compound(hasher)
    }

    fn digest_compound(&self, hasher: &mut impl Hasher) -> Result<()> {
        match self {
            Value::Pair(pair) => pair.0.digest(hasher).and_then(|()| pair.1.digest(hasher)),
            Value::Record(fields) => fields.digest(hasher),
            Value::Set(set) => set.digest(hasher),
            Value::Text(text) => spend(text.len() / 64).map(|()| text.hash(hasher)),
            _ => tick().map(|()| self.hash(hasher)),
        }
    }

    /// The memory behind the value that no other value shares.
    #[inline]
    pub(crate) fn own_bytes(&self) -> usize {
        match self {
            Value::Big(big) if big.is_unique() => crate::number::bits(big) / 8,
            Value::Text(text) if text.is_unique() => size_of::<String>() + text.len(),
            Value::Pair(pair) if pair.is_unique() => size_of_val(&**pair) + pair.0.own_bytes() + pair.1.own_bytes(),
            Value::Record(fields) => fields.own_bytes(Value::own_bytes),
            Value::Set(set) => set.own_bytes(),
            _ => 0,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Unset => 0,
            Value::Big(big) if **big < IBig::ZERO => 1,
            Value::Int(_) => 2,
            Value::Big(_) => 3,
            Value::Real(_) => 4,
            Value::Text(_) => 5,
            Value::Pair(_) => 6,
            Value::Record(_) => 7,
            Value::Set(_) => 8,
        }
    }

    fn compare_compound(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Big(a), Value::Big(b)) => a.cmp(b),
            (Value::Real(a), Value::Real(b)) => a.get().total_cmp(&b.get()),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Pair(a), Value::Pair(b)) => a.cmp(b),
            (Value::Record(a), Value::Record(b)) => a.cmp(b),
            (Value::Set(a), Value::Set(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

/// Numbers ascend, strings go by character code, and pairs by left then right.
impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        if let (Value::Int(a), Value::Int(b)) = (self, other) { a.cmp(b) } else { self.compare_compound(other) }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<IBig> for Value {
    fn from(big: IBig) -> Value {
        i64::try_from(&big).map_or_else(|_| Value::Big(Arc::new(big)), Value::Int)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value::Int(truth.into())
    }
}

impl From<usize> for Value {
    #[inline]
    fn from(count: usize) -> Value {
        Value::Int(count as i64)
    }
}

impl From<Set> for Value {
    #[inline]
    fn from(set: Set) -> Value {
        Value::Set(set)
    }
}

/// A finite double, kept as its bits so that it can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Real(u64);

impl Real {
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}
