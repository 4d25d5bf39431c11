//! Avoids evaluating a term again: constant terms are folded, terms of one small variable are tabulated, and terms
//! that an enumeration does not change are cached.

use std::sync::OnceLock;

use skep_model::{Builtin, Formula, Head, Type, VariableId};
use skep_syntax::Op;
use skep_value::control::with_allowance;
use skep_value::{Control, FaultKind, Result, Value};

use super::operand::unset;
use super::{Compiler, Operand, Place};
use crate::frame::{Code, Frame};

/// A constant term that takes more steps than this is evaluated at its first use instead.
const FOLDING_ALLOWANCE: u32 = 20_000;
/// A table has an entry for each element of a type up to this size, or for this many integers from 0.
const TABLE_SIZE: usize = 32;

impl Compiler<'_> {
    /// The deepest enumeration that a formula depends on, or 0 if it is constant. Printing is never reused.
    pub(super) fn dependence(&self, formula: &Formula) -> usize {
        let mut deepest = 0;
        formula.any(&mut |part| {
            if let Some(Place::Slot { depth, .. } | Place::Table { depth, .. }) =
                part.variable().and_then(|id| self.place(id))
            {
                deepest = deepest.max(*depth);
            }
            if part.head == Head::Library(Builtin::Print) {
                deepest = self.depth();
            }
            deepest >= self.depth()
        });
        deepest
    }

    /// Compiles a formula that need not be evaluated each time.
    pub(super) fn shortcut(&mut self, formula: &Formula) -> Option<Operand> {
        match &formula.head {
            Head::Integer(integer) => Some(Operand::Known(integer.clone().into())),
            Head::Element(_, index) => Some(Operand::Known(Value::Int((*index).into()))),
            Head::Variable(id, name) => Some(match (self.place(*id), unset(name, formula.span)) {
                (Some(Place::Known(value)), _) => Operand::Known(value.clone()),
                (Some(Place::Slot { index, .. }), unset) => Operand::Slot(*index, unset),
                (_, unset) => Operand::Code(Box::new(move |_| Err(unset.fault()))),
            }),
            _ if self.model.is_plain() => None,
            _ => match self.dependence(formula) {
                0 => Some(self.fold(formula)),
                depth => self.tabulate(formula).or_else(|| self.cache(formula, depth)),
            },
        }
    }

    /// Code for a frame of its own, where `parameter` has the first slot. Also gives the size of that frame.
    fn detached(&mut self, formula: &Formula, parameter: Option<VariableId>) -> (Code<Value>, usize) {
        let outer = (std::mem::take(&mut self.loops), std::mem::take(&mut self.slots));
        let code = self.scoped(parameter, |compiler| {
            parameter.map(|id| compiler.bind(id));
            compiler.computed(formula)
        });
        let slots = self.slots;
        (self.loops, self.slots) = outer;
        (code, slots)
    }

    fn fold(&mut self, formula: &Formula) -> Operand {
        let (code, slots) = self.detached(formula, None);
        let evaluate = move || code(&mut Frame::new(vec![Value::Unset; slots]));
        if let Ok(value) = Control::checkpoint().and_then(|()| with_allowance(FOLDING_ALLOWANCE, &evaluate)) {
            return Operand::Known(value);
        }
        let once: OnceLock<Result<Value>> = OnceLock::new();
        Operand::Code(Box::new(move |_| match once.get() {
            Some(known) => known.clone(),
            None => match evaluate() {
                Err(fault) if fault.kind() == FaultKind::Interrupted => Err(fault),
                result => once.get_or_init(|| result).clone(),
            },
        }))
    }

    /// A term that looks up constant relations with one variable, evaluated in advance for its small values.
    fn tabulate(&mut self, formula: &Formula) -> Option<Operand> {
        let (mut parameter, mut looks_up) = (None, false);
        let mut is_unfit = |part: &Formula| {
            looks_up |= matches!(part.op(), Some(Op::Apply | Op::Image | Op::DomainRestriction | Op::RangeRestriction));
            match part.variable().map(|id| (id, self.place(id))) {
                None => matches!(part.head, Head::Bind(..) | Head::Library(_)) || part.op() == Some(Op::Power),
                Some((_, Some(Place::Known(_)))) => false,
                Some((id, Some(Place::Slot { index, .. }))) => {
                    let size =
                        if part.ty == Type::Integer { Some(TABLE_SIZE) } else { self.model.enumeration_size(&part.ty) };
                    size.filter(|&size| size <= TABLE_SIZE)
                        .is_none_or(|size| parameter.get_or_insert((id, *index, size)).0 != id)
                }
                Some(_) => true,
            }
        };
        if self.is_tabulating || formula.any(&mut is_unfit) {
            return None;
        }
        let (id, slot, size) = parameter.filter(|_| looks_up && Control::checkpoint().is_ok())?;
        self.is_tabulating = true;
        let (code, slots) = self.detached(formula, Some(id));
        let in_general = self.computed(formula);
        self.is_tabulating = false;
        let mut frame = Frame::new(vec![Value::Unset; slots]);
        let entry = |word| {
            frame.slots[0] = Value::from(word);
            code(&mut frame).unwrap_or_default()
        };
        let table = with_allowance(FOLDING_ALLOWANCE, || (0..size).map(entry).collect());
        Some(Operand::Tabled(slot, table, in_general))
    }

    fn cache(&mut self, formula: &Formula, depth: usize) -> Option<Operand> {
        let is_lookup = matches!(formula.op(), Some(Op::Apply | Op::In));
        let has_set = formula.operands.iter().chain([formula]).any(|part| part.ty.element().is_some());
        if depth >= self.depth() || !(matches!(formula.head, Head::Bind(..)) || has_set && !is_lookup) {
            return None;
        }
        let inner = self.loops.split_off(depth - 1);
        let code = self.computed(formula);
        self.loops.extend(inner);
        let slot = self.temporary();
        self.loops[depth - 1].push(slot);
        Some(Operand::Cached(slot, code))
    }
}
