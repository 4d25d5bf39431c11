//! The built-in functions of the standard library.

mod decimal;
mod meta;
mod regex;
mod svg;

use std::io::Write;
use std::sync::Arc;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use itertools::Itertools;
use skep_model::{Builtin, Formula, Type};
use skep_syntax::Notation;
use skep_value::control::{aside, spend};
use skep_value::number::bits;
use skep_value::{Fault, Result, Set, Value};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Compiler;
use crate::Model;
use crate::frame::Code;

impl Compiler<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, formula: &Formula) -> Code<Value> {
        if builtin == Builtin::CountSteps {
            let counter = meta::StepCounter::new(self.model);
            return self
                .variadic(formula, move |values| counter.count(values[0].as_text()?, &values[1..]).map(Value::from));
        }
        let (model, last) = (self.model.clone(), formula.operands[formula.operands.len() - 1].ty.clone());
        let site = Arc::new((model, last, regex::Patterns::default()));
        self.variadic(formula, move |arguments| {
            let (work, site) = (arguments.iter().map(weight).sum::<usize>(), site.clone());
            spend(work / 16)?;
            match aside(work, move || call(builtin, &arguments, &site.0, &site.1, &site.2))?? {
                Value::Text(text) if text.len() > Value::MAX_TEXT => Err(too_long()),
                result => Ok(result),
            }
        })
    }
}

/// About how many steps it takes to go through a string or a number.
fn weight(argument: &Value) -> usize {
    match argument {
        Value::Text(text) => text.len(),
        Value::Big(big) => bits(big),
        _ => 0,
    }
}

fn too_long() -> Fault {
    Fault::cut(format!("this string would have over {} bytes", Value::MAX_TEXT))
}

/// Appends to a string that may not outgrow the limit.
fn append(text: &mut String, more: &str) -> Result<()> {
    spend(1 + more.len() / 64)?;
    if text.len() + more.len() > Value::MAX_TEXT {
        return Err(too_long());
    }
    text.push_str(more);
    Ok(())
}

/// A string stays itself; any other value becomes its B text, with nested pairs in one bracket.
fn to_text(value: &Value, ty: &Type, model: &Model) -> Result<String> {
    let show = |value, ty| model.show_whole(value, ty, Notation::Ascii, Value::MAX_TEXT);
    let (mut parts, mut rest) = (Vec::new(), (value, ty));
    while let (Value::Pair(pair), Type::Pair(types)) = rest {
        parts.insert(0, show(&pair.1, &types.1)?);
        rest = (&pair.0, &types.0);
    }
    match value {
        Value::Text(text) => Ok(text.to_string()),
        _ if parts.is_empty() => show(value, ty),
        _ => Ok(format!("({}|->{})", show(rest.0, rest.1)?, parts.join("|->"))),
    }
}

fn whole(real: f64) -> Result<Value> {
    IBig::try_from(real).map(Value::from).map_err(|_| Fault::undefined("this real has no integer value"))
}

/// `last` is the type of the last argument.
fn call(
    builtin: Builtin,
    arguments: &[Value],
    model: &Model,
    last: &Type,
    patterns: &regex::Patterns,
) -> Result<Value> {
    let first = &arguments[0];
    let text = |index: usize| arguments[index].as_text();
    let big = |index: usize| arguments[index].to_big();
    let real = |function: fn(f64) -> f64| Value::real(function(first.as_real()?));
    let unaccented = || Ok(text(0)?.nfd().filter(|&c| !is_combining_mark(c)).collect::<String>());
    let no_number = || Fault::undefined("this string is not a number of that kind");
    Ok(match builtin {
        Builtin::ToReal => Value::real(big(0)?.to_f64().value())?,
        Builtin::Floor => whole(first.as_real()?.floor())?,
        Builtin::Ceiling => whole(first.as_real()?.ceil())?,
        Builtin::SquareRoot => real(f64::sqrt)?,
        Builtin::Exponential => real(f64::exp)?,
        Builtin::Logarithm => real(f64::ln)?,
        Builtin::Sine => real(f64::sin)?,
        Builtin::Cosine => real(f64::cos)?,
        Builtin::Tangent => real(f64::tan)?,
        Builtin::ArcSine => real(f64::asin)?,
        Builtin::ArcCosine => real(f64::acos)?,
        Builtin::ArcTangent => real(f64::atan)?,
        Builtin::ArcTangent2 => Value::real(first.as_real()?.atan2(arguments[1].as_real()?))?,
        Builtin::StringToReal => Value::real(text(0)?.trim().parse().map_err(|_| no_number())?)?,
        Builtin::RealToDecimal => {
            Value::text(format!("{:.*}", arguments[1].as_word()?.clamp(0, 1000) as usize, first.as_real()?))
        }
        Builtin::BitAnd => (big(0)? & big(1)?).into(),
        Builtin::BitOr => (big(0)? | big(1)?).into(),
        Builtin::BitXor => (big(0)? ^ big(1)?).into(),
        Builtin::HighestBit if *first > Value::Int(0) => (big(0)?.unsigned_abs().bit_len() - 1).into(),
        Builtin::HighestBit => return Err(Fault::undefined("`MSB` needs a positive number")),
        Builtin::Gcd if big(0)? == IBig::ZERO => IBig::from(big(1)?.unsigned_abs()).into(),
        Builtin::Gcd => IBig::from(big(0)?.gcd(big(1)?)).into(),
        Builtin::Choose => choose(first.as_set()?)?,
        Builtin::Sort => Set::sequence(first.as_set()?.to_vec()?).into(),
        Builtin::Force if let Value::Set(set) = first => set.expanded()?.into_owned().into(),
        Builtin::Force => first.clone(),
        Builtin::AssertExpr if *first == Value::from(true) => arguments[2].clone(),
        Builtin::AssertExpr => return Err(Fault::undefined(text(1)?.to_owned())),
        Builtin::ToString => Value::text(to_text(first, last, model)?),
        Builtin::Format => {
            let item = last.element().and_then(Type::sides).map_or(last, |(_, item)| item);
            let (pieces, values) = (text(0)?.split("~w").collect_vec(), arguments[1].as_set()?.items()?);
            let shown = values.iter().map(|value| to_text(value, item, model)).take(pieces.len() - 1);
            let mut parts = pieces.iter().map(|piece| Ok(piece.replace("~n", "\n"))).interleave(shown);
            let mut whole = String::new();
            parts.try_for_each(|part| append(&mut whole, &part?))?;
            Value::text(whole)
        }
        Builtin::Print => {
            // A closed standard error is no fault of the model.
            let _ = std::io::stderr().write_all(text(0)?.as_bytes());
            true.into()
        }
        Builtin::StringAppend => joined(arguments, "")?,
        Builtin::StringJoin => joined(&first.as_set()?.items()?, text(1)?)?,
        Builtin::StringLength => text(0)?.chars().count().into(),
        Builtin::StringSplit if text(1)?.is_empty() => Set::sequence(vec![first.clone()]).into(),
        Builtin::StringSplit => Set::sequence(text(0)?.split(text(1)?).map(Value::text).collect()).into(),
        Builtin::StringCodes => Set::sequence(text(0)?.chars().map(|c| Value::from(c as usize)).collect()).into(),
        Builtin::CodesToString => {
            let character = |code: &Value| char::from_u32(code.as_word().ok()?.try_into().ok()?);
            let text: Option<String> = first.as_set()?.items()?.iter().map(character).collect();
            Value::text(text.ok_or_else(|| Fault::undefined("this is no character code"))?)
        }
        Builtin::Upper => Value::text(unaccented()?.to_uppercase()),
        Builtin::Lower => Value::text(unaccented()?.to_lowercase()),
        Builtin::StringIsInt => decimal::parse_integer(text(0)?).is_some().into(),
        Builtin::StringToInt => decimal::parse_integer(text(0)?).ok_or_else(no_number)?.into(),
        Builtin::DecimalToInt => {
            decimal::scaled(text(0)?, decimal::places(&arguments[1])?).ok_or_else(no_number)?.into()
        }
        Builtin::IntToDecimal => Value::text(decimal::with_point(&big(0)?, decimal::places(&arguments[1])?)),
        Builtin::IntToHex => Value::text(format!("{:x}", big(0)?)),
        Builtin::IsRegex => patterns.is_valid(text(0)?)?.into(),
        Builtin::RegexMatch => patterns.matches(text(0)?, text(1)?)?.into(),
        Builtin::RegexReplace => patterns.replace(text(0)?, text(1)?, text(2)?)?,
        Builtin::RegexSearchAll => patterns.search_all(text(0)?, text(1)?)?,
        Builtin::RegexFind => patterns.find(text(0)?, arguments[1].as_word()?, text(2)?)?,
        _ => svg::call(builtin, arguments)?,
    })
}

/// The least element, or the one nearest 0 where there is no least.
fn choose(set: &Set) -> Result<Value> {
    match set.bounds() {
        Some((i64::MIN, _)) => set.intersection(&Set::range(0, i64::MAX))?.least().or_else(|_| set.greatest()),
        Some(_) => set.least(),
        None => set.expanded()?.elements()?.next().ok_or_else(|| Fault::undefined("`CHOOSE` from the empty set")),
    }
}

fn joined(texts: &[Value], separator: &str) -> Result<Value> {
    let mut whole = String::new();
    for (at, text) in texts.iter().enumerate() {
        append(&mut whole, if at == 0 { "" } else { separator })?;
        append(&mut whole, text.as_text()?)?;
    }
    Ok(Value::text(whole))
}
