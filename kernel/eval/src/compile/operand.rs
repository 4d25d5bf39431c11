//! Operands that are read in place, so that using a variable or a constant copies nothing.

use std::sync::Arc;

use skep_model::Formula;
use skep_syntax::Span;
use skep_value::{Fault, Result, Value};

use super::Compiler;
use crate::frame::{Code, Frame};

pub(crate) enum Operand {
    Known(Value),
    Slot(usize, Unset),
    /// Computed at its first use and kept in a slot, until an enumeration clears that.
    Cached(usize, Code<Value>),
    /// Looked up by the word in a slot. The code is for the words that have no entry, or an unset one.
    Tabled(usize, Box<[Value]>, Code<Value>),
    Code(Code<Value>),
}

/// What to say when a slot has no value.
pub(crate) struct Unset(Arc<str>, Span);

pub(super) fn unset(name: &Arc<str>, span: Span) -> Unset {
    Unset(name.clone(), span)
}

impl Unset {
    #[cold]
    pub fn fault(&self) -> Fault {
        Fault::undefined(format!("`{}` is read before it has a value", self.0)).at(self.1)
    }
}

#[inline(always)]
pub(super) fn entry<'a, T>(table: &'a [T], slot: usize, frame: &Frame) -> Option<&'a T> {
    if let Some(&Value::Int(word)) = frame.slots.get(slot) { table.get(word as usize) } else { None }
}

impl Operand {
    /// Does whatever needs the frame mutably. Pass the result to [`Operand::get`].
    #[inline(always)]
    pub fn prepare(&self, frame: &mut Frame) -> Result<Option<Value>> {
        match self {
            Operand::Code(code) => return code(frame).map(Some),
            Operand::Tabled(slot, table, code) if matches!(entry(table, *slot, frame), None | Some(Value::Unset)) => {
                return code(frame).map(Some);
            }
            Operand::Slot(slot, unset) if matches!(frame.slots[*slot], Value::Unset) => return Err(unset.fault()),
            Operand::Cached(slot, code) if matches!(frame.slots[*slot], Value::Unset) => {
                frame.slots[*slot] = code(frame)?
            }
            _ => {}
        }
        Ok(None)
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, prepared: &'a Option<Value>, frame: &'a Frame) -> &'a Value {
        match self {
            Operand::Known(value) => value,
            Operand::Slot(slot, _) | Operand::Cached(slot, _) => &frame.slots[*slot],
            Operand::Tabled(slot, table, _) => {
                prepared.as_ref().or_else(|| entry(table, *slot, frame)).unwrap_or(&Value::Unset)
            }
            Operand::Code(_) => prepared.as_ref().unwrap_or(&Value::Unset),
        }
    }

    #[inline(always)]
    pub fn with<T>(&self, frame: &mut Frame, read: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
        let prepared = self.prepare(frame)?;
        read(self.get(&prepared, frame))
    }

    #[inline]
    pub fn value(&self, frame: &mut Frame) -> Result<Value> {
        match self {
            Operand::Code(code) => code(frame),
            Operand::Known(value) => Ok(frame.constant(value)),
            Operand::Tabled(slot, table, code) => match entry(table, *slot, frame) {
                None | Some(Value::Unset) => code(frame),
                Some(value) => Ok(frame.constant(value)),
            },
            _ => self.with(frame, |value| Ok(value.clone())),
        }
    }

    /// The value in a form that can be stored.
    #[inline]
    pub fn stored(&self, frame: &mut Frame) -> Result<Value> {
        self.value(frame)?.canonical()
    }
}

impl Compiler<'_> {
    /// Code for an operator with one operand. Its faults point at `span`.
    pub(super) fn unary<T>(
        &mut self,
        a: &Formula,
        span: Span,
        op: impl Fn(&Value) -> Result<T> + Send + Sync + 'static,
    ) -> Code<T> {
        let a = self.operand(a);
        Box::new(move |frame| a.with(frame, &op).map_err(|fault| fault.at(span)))
    }

    pub(super) fn binary<T>(
        &mut self,
        [a, b]: [&Formula; 2],
        span: Span,
        op: impl Fn(&Value, &Value) -> Result<T> + Send + Sync + 'static,
    ) -> Code<T> {
        let (a, b) = (self.operand(a), self.operand(b));
        Box::new(move |frame| {
            let (x, y) = (a.prepare(frame)?, b.prepare(frame)?);
            op(a.get(&x, frame), b.get(&y, frame)).map_err(|fault| fault.at(span))
        })
    }

    pub(super) fn ternary<T>(
        &mut self,
        [a, b, c]: [&Formula; 3],
        span: Span,
        op: impl Fn(&Value, &Value, &Value) -> Result<T> + Send + Sync + 'static,
    ) -> Code<T> {
        let (a, b, c) = (self.operand(a), self.operand(b), self.operand(c));
        Box::new(move |frame| {
            let (x, y, z) = (a.prepare(frame)?, b.prepare(frame)?, c.prepare(frame)?);
            op(a.get(&x, frame), b.get(&y, frame), c.get(&z, frame)).map_err(|fault| fault.at(span))
        })
    }

    /// Code for an operator with any number of operands, which it may store.
    pub(super) fn variadic<T>(
        &mut self,
        formula: &Formula,
        op: impl Fn(Vec<Value>) -> Result<T> + Send + Sync + 'static,
    ) -> Code<T> {
        let operands: Vec<_> = formula.operands.iter().map(|operand| self.operand(operand)).collect();
        let span = formula.span;
        Box::new(move |frame| {
            let mut values = Vec::with_capacity(operands.len());
            for operand in &operands {
                values.push(operand.stored(frame)?);
            }
            op(values).map_err(|fault| fault.at(span))
        })
    }
}
