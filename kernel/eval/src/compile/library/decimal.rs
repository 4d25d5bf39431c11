//! Integers as decimal strings with a moved point.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use skep_value::{Fault, Result, Value};

const MAX_PLACES: u64 = 100_000;

pub(super) fn places(count: &Value) -> Result<isize> {
    let count = count.as_word()?;
    if count.unsigned_abs() <= MAX_PLACES { Ok(count as isize) } else { Err(Fault::cut("these are too many places")) }
}

fn split_sign(text: &str) -> (i32, &str) {
    text.trim().strip_prefix('-').map_or((1, text.trim()), |digits| (-1, digits.trim_start()))
}

fn digits(text: &str) -> Option<IBig> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn parse_integer(text: &str) -> Option<IBig> {
    let (sign, unsigned) = split_sign(text);
    Some(digits(unsigned)? * sign)
}

/// The number times ten to the `places`, with halves rounded away from zero.
pub(super) fn scaled(text: &str, places: isize) -> Option<IBig> {
    let (sign, unsigned) = split_sign(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let (number, shift) = (digits(&format!("{whole}{fraction}"))?, places - fraction.len() as isize);
    let factor = IBig::from(10).pow(shift.unsigned_abs());
    Some(if shift >= 0 { number * factor } else { (number + &factor / 2) / factor } * sign)
}

pub(super) fn with_point(number: &IBig, places: isize) -> String {
    if places <= 0 {
        return (number * IBig::from(10).pow(places.unsigned_abs())).to_string();
    }
    let magnitude = number.unsigned_abs().to_string();
    let mut text = "0".repeat((places as usize + 1).saturating_sub(magnitude.len())) + &magnitude;
    text.insert(text.len() - places as usize, '.');
    if *number < IBig::ZERO { format!("-{text}") } else { text }
}
