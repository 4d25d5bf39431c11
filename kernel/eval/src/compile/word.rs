//! Numbers, Booleans and set elements as machine words.
//!
//! A number that is no word, big or real, travels in the frame's spill while the code returns [`SPILLED`].

use std::cmp::Ordering;

use skep_model::{Formula, Head, Type};
use skep_syntax::{Op, Span};
use skep_value::number::{Add, Arithmetic, Divide, Modulo, Multiply, Power, Subtract};
use skep_value::{Result, Set, Value};

use super::operand::{Unset, entry};
use super::{Compiler, Operand};
use crate::frame::{Code, Frame};

pub(super) const SPILLED: i64 = i64::MIN;

/// A constant function is copied into a table if its domain spans no more than this.
const MAX_TABLE: u64 = 4096;

pub(crate) fn is_word(ty: &Type) -> bool {
    matches!(ty, Type::Integer | Type::Bool | Type::Given(_) | Type::Real)
}

#[inline]
fn spill(value: &Value, spill: &mut Value) -> i64 {
    match value {
        Value::Int(word) if *word != SPILLED => *word,
        _ => {
            *spill = value.clone();
            SPILLED
        }
    }
}

#[inline]
pub(super) fn unspill(word: i64, frame: &mut Frame) -> Value {
    if word == SPILLED { std::mem::take(&mut frame.spill) } else { Value::Int(word) }
}

pub(crate) enum Word {
    Known(i64),
    Slot(usize, Unset),
    /// As [`Operand::Tabled`], with [`SPILLED`] for the entries that are no words.
    Tabled(usize, Box<[i64]>, Code<Value>),
    Code(Code<i64>),
}

impl Word {
    #[inline(always)]
    pub(super) fn get(&self, frame: &mut Frame) -> Result<i64> {
        match self {
            Word::Known(word) => Ok(*word),
            Word::Slot(slot, unset) => match frame.slots[*slot] {
                Value::Int(word) if word != SPILLED => Ok(word),
                _ => spill_slot(*slot, unset, frame),
            },
            Word::Tabled(slot, table, code) => match entry(table, *slot, frame) {
                Some(&word) if word != SPILLED => Ok(word),
                _ => spill_result(code, frame),
            },
            Word::Code(code) => code(frame),
        }
    }

    /// The word, if no code has to run for it.
    #[inline(always)]
    fn peek(&self, frame: &Frame) -> Option<i64> {
        match self {
            Word::Known(word) => Some(*word),
            Word::Slot(slot, _) => {
                if let Some(&Value::Int(word)) = frame.slots.get(*slot) {
                    Some(word)
                } else {
                    None
                }
            }
            Word::Tabled(slot, table, _) => entry(table, *slot, frame).copied().filter(|&word| word != SPILLED),
            Word::Code(_) => None,
        }
    }

    /// Puts the value in a slot, without a trail entry.
    #[inline(always)]
    pub fn store(&self, slot: usize, frame: &mut Frame) -> Result<()> {
        self.get(frame).map(|word| {
            if word == SPILLED { frame.slots[slot] = unspill(word, frame) } else { frame.set_word(slot, word) }
        })
    }

    #[inline(always)]
    pub fn value(&self, frame: &mut Frame) -> Result<Value> {
        self.get(frame).map(|word| unspill(word, frame))
    }
}

#[cold]
fn spill_slot(slot: usize, unset: &Unset, frame: &mut Frame) -> Result<i64> {
    if frame.slots[slot] == Value::Unset { Err(unset.fault()) } else { Ok(spill(&frame.slots[slot], &mut frame.spill)) }
}

#[inline(never)]
fn spill_result(code: &Code<Value>, frame: &mut Frame) -> Result<i64> {
    Ok(spill(&code(frame)?, &mut frame.spill))
}

/// Code that tries `words` on two operands, and falls back on `values`.
#[inline]
fn on_words<T>(
    a: Word,
    b: Word,
    words: impl Fn(i64, i64) -> Option<T> + Send + Sync + 'static,
    values: impl Fn(Value, Value, &mut Frame) -> Result<T> + Send + Sync + 'static,
) -> Code<T> {
    type Values<'a, T> = &'a dyn Fn(Value, Value, &mut Frame) -> Result<T>;
    #[cold]
    fn slowly<T>(x: Value, y: Result<Value>, frame: &mut Frame, values: Values<T>) -> Result<T> {
        values(x, y?, frame)
    }
    #[cold]
    fn afresh<T>(a: &Word, b: &Word, frame: &mut Frame, values: Values<T>) -> Result<T> {
        slowly(a.value(frame)?, b.value(frame), frame, values)
    }
    // Code that calls nothing on its usual path saves no registers, which is half of its cost.
    match (&a, &b) {
        (Word::Code(_), _) | (_, Word::Code(_)) => Box::new(move |frame| {
            let x = a.get(frame)?;
            if x == SPILLED {
                return slowly(unspill(x, frame), b.value(frame), frame, &values);
            }
            match b.get(frame)? {
                y if y != SPILLED
                    && let Some(result) = words(x, y) =>
                {
                    Ok(result)
                }
                y => slowly(Value::Int(x), Ok(unspill(y, frame)), frame, &values),
            }
        }),
        (&Word::Slot(slot, _), &Word::Known(y)) => Box::new(move |frame| match frame.slots.get(slot) {
            Some(&Value::Int(x)) if let Some(result) = words(x, y) => Ok(result),
            _ => afresh(&a, &b, frame, &values),
        }),
        _ => Box::new(move |frame| match a.peek(frame).and_then(|x| words(x, b.peek(frame)?)) {
            Some(result) => Ok(result),
            None => afresh(&a, &b, frame, &values),
        }),
    }
}

fn arithmetic<A: Arithmetic>(a: Word, b: Word, span: Span) -> Code<i64> {
    let words = |x, y| A::words(x, y).filter(|&result| result != SPILLED);
    on_words(a, b, words, move |x, y, frame| {
        Ok(spill(&A::values(&x, &y).map_err(|fault| fault.at(span))?, &mut frame.spill))
    })
}

fn comparison(a: Word, b: Word, holds: impl Fn(Ordering) -> bool + Copy + Send + Sync + 'static) -> Code<bool> {
    on_words(a, b, move |x, y| Some(holds(x.cmp(&y))), move |x, y, _| Ok(holds(x.cmp(&y))))
}

impl Compiler<'_> {
    pub fn word(&mut self, formula: &Formula) -> Word {
        match self.shortcut(formula) {
            Some(Operand::Known(Value::Int(word))) if word != SPILLED => Word::Known(word),
            Some(Operand::Slot(slot, unset)) => Word::Slot(slot, unset),
            Some(Operand::Tabled(slot, table, code)) => {
                Word::Tabled(slot, table.iter().map(|value| value.as_word().unwrap_or(SPILLED)).collect(), code)
            }
            Some(operand) => Word::Code(Box::new(move |frame| Ok(spill(&operand.value(frame)?, &mut frame.spill)))),
            None => Word::Code(self.computed_word(formula).unwrap_or_else(|| {
                let code = self.computed_value(formula);
                Box::new(move |frame| spill_result(&code, frame))
            })),
        }
    }

    pub(super) fn compare_words(&mut self, op: Op, a: &Formula, b: &Formula) -> Code<bool> {
        let (a, b) = (self.word(a), self.word(b));
        match op {
            Op::Equal => comparison(a, b, Ordering::is_eq),
            Op::NotEqual => comparison(a, b, Ordering::is_ne),
            Op::Less => comparison(a, b, Ordering::is_lt),
            Op::LessEqual => comparison(a, b, Ordering::is_le),
            Op::Greater => comparison(a, b, Ordering::is_gt),
            _ => comparison(a, b, Ordering::is_ge),
        }
    }

    /// `None` where the operator has no code of its own on words.
    pub(super) fn computed_word(&mut self, formula: &Formula) -> Option<Code<i64>> {
        let span = formula.span;
        let operator: fn(Word, Word, Span) -> Code<i64> = match formula.shape().filter(|_| is_word(&formula.ty))? {
            (Op::Add, _) => arithmetic::<Add>,
            (Op::Subtract, _) => arithmetic::<Subtract>,
            (Op::Multiply, _) => arithmetic::<Multiply>,
            (Op::Divide, _) => arithmetic::<Divide>,
            (Op::Modulo, _) => arithmetic::<Modulo>,
            (Op::Power, _) => arithmetic::<Power>,
            (Op::Negate, [operand]) => return Some(arithmetic::<Multiply>(self.word(operand), Word::Known(-1), span)),
            (Op::Bool, [test]) => {
                let test = self.predicate(test);
                return Some(Box::new(move |frame| test(frame).map(i64::from)));
            }
            (Op::If, [test, then, otherwise]) => {
                let (test, then, otherwise) = (self.predicate(test), self.word(then), self.word(otherwise));
                return Some(Box::new(move |frame| if test(frame)? { then.get(frame) } else { otherwise.get(frame) }));
            }
            (Op::Card, [set]) if self.is_mask(&set.ty) => {
                let mask = self.mask(set);
                return Some(Box::new(move |frame| Ok(mask.get(frame)?.count_ones().into())));
            }
            (Op::Apply, [function, argument]) if is_word(&argument.ty) && self.is_materialised(function) => {
                return Some(self.lookup(formula, function, argument));
            }
            _ => return None,
        };
        Some(operator(self.word(&formula.operands[0]), self.word(&formula.operands[1]), span))
    }

    /// Whether a function is applied as a value, rather than by its definition or its table of points.
    fn is_materialised(&self, function: &Formula) -> bool {
        !matches!(function.head, Head::Bind(..))
            && function.op() != Some(Op::Inverse)
            && self.table_of(function).is_none()
            && !self.model.is_plain()
    }

    fn lookup(&mut self, formula: &Formula, function: &Formula, argument: &Formula) -> Code<i64> {
        let apply = self.application(formula);
        let (function, argument) = (self.operand(function), self.word(argument));
        let table = if let Operand::Known(Value::Set(set)) = &function { tabulate(set) } else { None };
        let in_general = move |word: i64, frame: &mut Frame| {
            let argument = unspill(word, frame);
            let result = function.with(frame, |function| match argument {
                Value::Int(word) if let Some(result) = function.as_set()?.apply_to_word(word) => Ok(Value::Int(result)),
                _ => apply.to(function.as_set()?, &argument),
            })?;
            Ok(spill(&result, &mut frame.spill))
        };
        match table {
            None => Box::new(move |frame| in_general(argument.get(frame)?, frame)),
            Some((low, table)) => Box::new(move |frame| {
                let word = argument.get(frame)?;
                match table.get(word.wrapping_sub(low) as usize) {
                    Some(&result) if result != SPILLED => Ok(result),
                    _ => in_general(word, frame),
                }
            }),
        }
    }
}

fn tabulate(function: &Set) -> Option<(i64, Vec<i64>)> {
    let (low, high) =
        function.listed().filter(|&count| count as u64 <= MAX_TABLE).and_then(|_| function.domain().ok()?.bounds())?;
    (high.abs_diff(low) < MAX_TABLE)
        .then(|| (low, (low..=high).map(|word| function.apply_to_word(word).unwrap_or(SPILLED)).collect()))
}
