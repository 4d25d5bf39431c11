//! The built-in functions of the standard library.

use dashu_int::IBig;
use dashu_int::ops::{Gcd, UnsignedAbs};
use itertools::Itertools;
use skep_model::{Builtin, Formula, Type};
use skep_syntax::Notation;
use skep_value::{Fault, Result, Set, Value};

use super::Compiler;
use crate::Model;
use crate::frame::Code;

impl Compiler<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, formula: &Formula) -> Code<Value> {
        let (model, last) = (self.model.clone(), formula.operands[formula.operands.len() - 1].ty.clone());
        self.variadic(formula, move |arguments| call(builtin, &arguments, &model, &last))
    }
}

/// A string stays itself; any other value becomes its B text.
fn to_text(value: &Value, ty: &Type, model: &Model) -> String {
    value.as_text().map_or_else(|_| model.show(value, ty, Notation::Ascii, usize::MAX), str::to_owned)
}

fn parse_integer(text: &str) -> Option<IBig> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits.trim_start()));
    digits
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| digits.parse::<IBig>().ok())
        .flatten()
        .map(|big| big * sign)
}

fn whole(real: f64) -> Result<Value> {
    IBig::try_from(real).map(Value::from).map_err(|_| Fault::undefined("this real has no integer value"))
}

/// `last` is the type of the last argument.
fn call(builtin: Builtin, arguments: &[Value], model: &Model, last: &Type) -> Result<Value> {
    let first = &arguments[0];
    let text = |index: usize| arguments[index].as_text();
    let big = |index: usize| arguments[index].to_big();
    Ok(match builtin {
        Builtin::ToReal => Value::real(big(0)?.to_f64().value())?,
        Builtin::Floor => whole(first.as_real()?.floor())?,
        Builtin::Ceiling => whole(first.as_real()?.ceil())?,
        Builtin::Choose => match first.as_set()? {
            set if set.bounds().is_some_and(|(low, _)| low == i64::MIN) && set.contains_word(0)? => Value::Int(0),
            set if set.bounds().is_some() => set.least().or_else(|_| set.greatest())?,
            set => set.expanded()?.elements()?.next().ok_or_else(|| Fault::undefined("`CHOOSE` from the empty set"))?,
        },
        Builtin::Sort => Set::sequence(first.as_set()?.to_vec()?).into(),
        Builtin::Force => {
            first.as_set().map_or_else(|_| Ok(first.clone()), |set| Ok(set.expanded()?.into_owned().into()))?
        }
        Builtin::AssertExpr if *first == Value::from(true) => arguments[2].clone(),
        Builtin::AssertExpr => return Err(Fault::undefined(text(1)?.to_owned())),
        Builtin::ToString => Value::text(to_text(first, last, model)),
        Builtin::Format => {
            let item = last.element().and_then(Type::sides).map_or(last, |(_, item)| item);
            let values = arguments[1].as_set()?.items()?;
            if text(0)?.matches("~w").count() != values.len() {
                return Err(Fault::undefined("the format needs one `~w` for each value"));
            }
            let pieces = text(0)?.split("~w").map(|piece| piece.replace("~n", "\n"));
            Value::text(pieces.interleave(values.iter().map(|value| to_text(value, item, model))).join(""))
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
        Builtin::StringIsInt => parse_integer(text(0)?).is_some().into(),
        Builtin::StringToInt => {
            parse_integer(text(0)?).ok_or_else(|| Fault::undefined("this string is no integer"))?.into()
        }
        Builtin::BitAnd => (big(0)? & big(1)?).into(),
        Builtin::BitOr => (big(0)? | big(1)?).into(),
        Builtin::BitXor => (big(0)? ^ big(1)?).into(),
        Builtin::Gcd if big(0)? == IBig::ZERO => IBig::from(big(1)?.unsigned_abs()).into(),
        Builtin::Gcd => IBig::from(big(0)?.gcd(big(1)?)).into(),
    })
}

fn joined(texts: &[Value], separator: &str) -> Result<Value> {
    let texts: Vec<_> = texts.iter().map(Value::as_text).try_collect()?;
    if texts.iter().map(|text| text.len() + separator.len()).sum::<usize>() > Set::MAX_ELEMENTS * 16 {
        return Err(Fault::cut("this string is too long"));
    }
    Ok(Value::text(texts.join(separator)))
}
