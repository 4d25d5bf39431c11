//! Finds a total function whose every point is given by an equation `f(x) = E`, however large its range is.

use skep_model::{Formula, Head, VariableId};
use skep_syntax::{Binder, Notation, Op};
use skep_value::control::tick;
use skep_value::{Arrow, Form, Result, Set, Value};

use super::points::{Instance, Points};
use super::table::{Pick, Table};
use crate::compile::{Compiler, Operand};
use crate::frame::{Code, Frame};

/// `condition => f(key) = value`
pub(super) struct Equation {
    condition: Code<bool>,
    key: Operand,
    value: Operand,
}

impl Compiler<'_> {
    /// Reads `size(f(i)) = n & !j.(j : 1..n => f(i)(j) = E)` as one equation for the whole row `f(i)`.
    pub(super) fn row_equations(&self, function: VariableId, conjuncts: &[&Formula]) -> Vec<Formula> {
        let same = |a: &Formula, b: &Formula| {
            a.free_variables() == b.free_variables()
                && self.model.print(a, Notation::Ascii) == self.model.print(b, Notation::Ascii)
        };
        let row_equation = |conjunct: &&Formula| {
            let (Head::Bind(Binder::ForAll, bound), [range, body]) = (&conjunct.head, &conjunct.operands[..]) else {
                return None;
            };
            let ((Op::In, [index, indices]), (Op::Equal, [cell, value]), [j]) =
                (range.shape()?, body.shape()?, &bound[..])
            else {
                return None;
            };
            let ((Op::Interval, [one, size]), (Op::Apply, [row, at])) = (indices.shape()?, cell.shape()?) else {
                return None;
            };
            let sized = Formula::predicate(
                Op::Equal,
                [Formula::operation(Op::Size, vec![row.clone()], size.ty.clone()), size.clone()],
            );
            let is_row = [index, at].iter().all(|it| it.variable() == Some(j.id))
                && row.mentions(function)
                && !row.mentions(j.id);
            (is_row && one.head == Head::Integer(1.into()) && conjuncts.iter().any(|other| same(other, &sized)))
                .then_some(())?;
            let cells = vec![range.clone(), Formula::singleton(Formula::pair(index.clone(), value.clone()))];
            let whole = Formula::new(Head::Bind(Binder::Union, bound.clone()), cells, row.ty.clone(), conjunct.span);
            Some(Formula::predicate(Op::Equal, [row.clone(), whole]))
        };
        conjuncts.iter().filter_map(row_equation).collect()
    }

    pub(super) fn equation(&mut self, function: VariableId, test: &Formula) -> Option<Equation> {
        let (condition, body) = match test.shape()? {
            (Op::Implies, [condition, body]) => (condition.clone(), body),
            _ => (Formula::conjunction(Vec::new()), test),
        };
        let (Op::Equal, [a, b]) = body.shape()? else { return None };
        let (key, value) = [(a, b), (b, a)].into_iter().find_map(|(point, value)| match point.shape()? {
            (Op::Apply, [name, key]) if name.variable() == Some(function) => Some((key, value)),
            _ => None,
        })?;
        Some(Equation { condition: self.predicate(&condition), key: self.operand(key), value: self.operand(value) })
    }
}

impl Equation {
    fn point(&self, frame: &mut Frame) -> Result<Option<(Value, Value)>> {
        (self.condition)(frame)?.then(|| Ok((self.key.stored(frame)?, self.value.stored(frame)?))).transpose()
    }
}

impl Points {
    /// The only member of `space` that can satisfy the equations, if they determine one.
    pub fn determined(&self, space: &Set, frame: &mut Frame) -> Result<Option<Set>> {
        let Some(Form::Relations(from, Arrow { functional: true, total: true, .. }, to)) = space.form() else {
            return Ok(None);
        };
        let keys = from.clone().canonical()?;
        let Some(count) = keys.listed().filter(|&count| count <= super::points::MAX_ENTRIES) else { return Ok(None) };
        let instances = self.instances(keys.product(to)?, frame, |constraint| constraint.equation.is_some())?;
        self.install(
            Table { keys: keys.clone(), values: Some(Vec::new()), picks: vec![Pick::Open; count], blocked: None },
            frame,
        );
        let mut waiting: Vec<Vec<&Instance>> = vec![Vec::new(); count];
        let mut ready: Vec<_> = instances.iter().rev().collect();
        while let Some(instance) = ready.pop() {
            tick()?;
            self.enter(instance, frame);
            let point = instance.0.equation.as_ref().map_or(Ok(None), |equation| equation.point(frame));
            let table = &mut frame.tables[self.table];
            match (point, &mut table.values) {
                (Ok(Some((key, value))), Some(values))
                    if let Some(at) = keys.position(&key)
                        && table.picks[at] == Pick::Open =>
                {
                    table.picks[at] = Pick::Present(values.len() as u32);
                    values.push(value);
                    ready.append(&mut waiting[at]);
                }
                (Err(fault), _) => {
                    fault.recoverable().map(|_| table.blocked.into_iter().for_each(|at| waiting[at].push(instance)))?
                }
                _ => {}
            }
        }
        let table = &frame.tables[self.table];
        let value = |pick: &Pick| {
            if let Pick::Present(index) = pick { Some(table.values.as_ref()?[*index as usize].clone()) } else { None }
        };
        Ok(table.picks.iter().map(value).collect::<Option<_>>().map(|values| Set::function(keys, values)))
    }
}
