//! Sets over a type of at most 64 elements, as bit masks in a register.

use skep_model::{Formula, Type};
use skep_syntax::{Op, Span};
use skep_value::{Result, Set, Value};

use super::operand::entry;
use super::{Compiler, Operand};
use crate::frame::{Code, Frame};

pub(super) enum Mask {
    Known(u64),
    /// A slot, with the operand that reads it in full.
    Slot(usize, Operand),
    Tabled(usize, Box<[Option<u64>]>, Operand),
    Code(Code<u64>),
}

#[inline]
fn bits(set: &Set) -> Result<u64> {
    set.as_bits().map_or_else(|| Ok(set.expanded()?.as_bits().unwrap_or(0)), Ok)
}

impl Mask {
    #[inline(always)]
    pub fn get(&self, frame: &mut Frame) -> Result<u64> {
        match self {
            Mask::Known(bits) => Ok(*bits),
            Mask::Slot(slot, _)
                if let Value::Set(set) = &frame.slots[*slot]
                    && let Some(bits) = set.as_bits() =>
            {
                Ok(bits)
            }
            Mask::Tabled(slot, table, _) if let Some(&Some(bits)) = entry(table, *slot, frame) => Ok(bits),
            Mask::Slot(_, operand) | Mask::Tabled(_, _, operand) => read(operand, frame),
            Mask::Code(code) => code(frame),
        }
    }
}

#[inline(never)]
fn read(operand: &Operand, frame: &mut Frame) -> Result<u64> {
    operand.with(frame, |set| bits(set.as_set()?))
}

impl Compiler<'_> {
    pub(super) fn is_mask(&self, ty: &Type) -> bool {
        !self.model.is_plain() && self.model.mask_width(ty).is_some()
    }

    pub(super) fn mask(&mut self, formula: &Formula) -> Mask {
        let operand = match self.shortcut(formula) {
            Some(Operand::Known(Value::Set(set))) if let Some(bits) = set.as_bits() => return Mask::Known(bits),
            Some(operand @ Operand::Slot(slot, _)) => return Mask::Slot(slot, operand),
            Some(Operand::Tabled(slot, table, code)) => {
                let masks = table.iter().map(|value| value.as_set().ok()?.as_bits()).collect();
                return Mask::Tabled(slot, masks, Operand::Code(code));
            }
            Some(operand) => operand,
            None if let Some(code) = self.computed_mask(formula) => return Mask::Code(code),
            None => Operand::Code(self.computed_value(formula)),
        };
        Mask::Code(Box::new(move |frame| read(&operand, frame)))
    }

    pub(super) fn on_masks<T>(
        &mut self,
        a: &Formula,
        b: &Formula,
        op: impl Fn(u64, u64) -> T + Send + Sync + 'static,
    ) -> Code<T> {
        let (a, b) = (self.mask(a), self.mask(b));
        Box::new(move |frame| Ok(op(a.get(frame)?, b.get(frame)?)))
    }

    /// `None` where the operator has no code of its own on masks.
    pub(super) fn computed_mask(&mut self, formula: &Formula) -> Option<Code<u64>> {
        let span = formula.span;
        Some(match formula.shape().filter(|_| self.is_mask(&formula.ty))? {
            (Op::Union, [a, b]) => self.on_masks(a, b, |a, b| a | b),
            (Op::Intersection, [a, b]) => self.on_masks(a, b, |a, b| a & b),
            (Op::Difference, [a, b]) => self.on_masks(a, b, |a, b| a & !b),
            (Op::SetOf, [element]) => {
                let element = self.word(element);
                Box::new(move |frame| Ok(1 << element.get(frame)?))
            }
            (Op::SetOf, elements) => {
                let elements: Vec<_> = elements.iter().map(|element| self.word(element)).collect();
                Box::new(move |frame| elements.iter().try_fold(0, |bits, element| Ok(bits | 1 << element.get(frame)?)))
            }
            (Op::Domain, [relation]) => self.unary(relation, span, |relation| bits(&relation.as_set()?.domain()?)),
            (Op::Range, [relation]) => self.unary(relation, span, |relation| bits(&relation.as_set()?.range_of()?)),
            (Op::Image, [relation, set]) if self.is_mask(&set.ty) => match relation.shape() {
                Some((Op::Inverse, [inner])) if self.dependence(relation) > 0 => {
                    self.image_of_mask(inner, set, span, Set::preimage)
                }
                _ => self.image_of_mask(relation, set, span, Set::image),
            },
            _ => return None,
        })
    }

    fn image_of_mask(
        &mut self,
        relation: &Formula,
        set: &Formula,
        span: Span,
        image: impl Fn(&Set, &Set) -> Result<Set> + Send + Sync + 'static,
    ) -> Code<u64> {
        let (relation, set) = (self.operand(relation), self.mask(set));
        Box::new(move |frame| {
            let set = Set::from_bits(set.get(frame)?);
            relation.with(frame, |relation| bits(&image(relation.as_set()?, &set)?)).map_err(|fault| fault.at(span))
        })
    }
}
