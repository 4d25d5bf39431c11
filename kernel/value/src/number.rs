//! Arithmetic on integers of any size and on reals.

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use crate::control::{aside, spend};
use crate::{Fault, Result, Value};

/// The largest integer has this many bits: about five million digits.
const MAX_BITS: usize = 1 << 24;
/// Working out the digits of a longer number takes noticeable time.
const BRIEF_BITS: usize = 1 << 12;

/// One binary operator, in each of the three representations of numbers.
pub trait Arithmetic: 'static {
    /// `None` where the result does not fit a word, or is undefined.
    fn words(a: i64, b: i64) -> Option<i64>;
    fn bigs(a: IBig, b: IBig) -> Result<IBig>;
    fn reals(a: f64, b: f64) -> f64;

    fn values(a: &Value, b: &Value) -> Result<Value> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) if let Some(word) = Self::words(*a, *b) => Ok(Value::Int(word)),
            (Value::Real(a), Value::Real(b)) => Value::real(Self::reals(a.get(), b.get())),
            (Value::Real(a), Value::Int(b)) => Value::real(Self::reals(a.get(), *b as f64)),
            _ => {
                let (a, b) = (a.to_big()?, b.to_big()?);
                let size = bits(&a) + bits(&b);
                spend(size / 64)?;
                let result = aside(size / 4, move || Self::bigs(a, b))??;
                require_room(bits(&result)).map(|()| result.into())
            }
        }
    }
}

pub fn bits(big: &IBig) -> usize {
    let (_, words) = big.as_sign_words();
    words.last().map_or(0, |top| size_of_val(words) * 8 - top.leading_zeros() as usize)
}

/// The number for a message: its digits, or only its size if they are very many.
pub fn brief(big: &IBig) -> String {
    match bits(big) {
        ..=BRIEF_BITS => big.to_string(),
        bits => format!("{}(a number of {bits} bits)", if *big < IBig::ZERO { "-" } else { "" }),
    }
}

fn require_room(bits: usize) -> Result<()> {
    if bits <= MAX_BITS { Ok(()) } else { Err(Fault::cut(format!("this number would have over {MAX_BITS} bits"))) }
}

macro_rules! arithmetic {
    ($($name:ident($a:ident, $b:ident) { words: $words:expr, reals: $reals:expr, bigs: $bigs:expr })+) => {$(
        pub struct $name;

        impl Arithmetic for $name {
            #[inline]
            fn words($a: i64, $b: i64) -> Option<i64> { $words }
            fn reals($a: f64, $b: f64) -> f64 { $reals }
            fn bigs($a: IBig, $b: IBig) -> Result<IBig> { $bigs }
        }
    )+};
}

arithmetic! {
    Add(a, b) { words: a.checked_add(b), reals: a + b, bigs: Ok(a + b) }
    Subtract(a, b) { words: a.checked_sub(b), reals: a - b, bigs: Ok(a - b) }
    Multiply(a, b) { words: a.checked_mul(b), reals: a * b, bigs: require_room(bits(&a) + bits(&b)).map(|()| a * b) }
    Divide(a, b) {
        words: a.checked_div(b),
        reals: a / b,
        bigs: if b == IBig::ZERO { Err(Fault::undefined("division by zero")) } else { Ok(a / b) }
    }
    Modulo(a, b) {
        words: (a >= 0 && b > 0).then(|| a % b),
        reals: a % b,
        bigs: if a >= IBig::ZERO && b > IBig::ZERO {
            Ok(a % b)
        } else {
            let (a, b) = (brief(&a), brief(&b));
            Err(Fault::undefined(format!("{a} mod {b} is undefined: `a mod b` needs a >= 0 and b > 0")))
        }
    }
    Power(a, b) { words: a.checked_pow(b.try_into().ok()?), reals: a.powf(b), bigs: power(a, b) }
}

fn power(base: IBig, exponent: IBig) -> Result<IBig> {
    if exponent < IBig::ZERO {
        return Err(Fault::undefined(format!("the exponent {} is negative", brief(&exponent))));
    }
    if bits(&base) <= 1 && exponent > IBig::ZERO {
        return Ok(base.pow(if exponent.bit(0) { 1 } else { 2 }));
    }
    let exponent = usize::try_from(&exponent).unwrap_or(usize::MAX);
    let size = bits(&base).saturating_sub(1).saturating_mul(exponent);
    require_room(size)?;
    spend(size / 64)?;
    aside(size / 4, move || base.pow(exponent))
}
