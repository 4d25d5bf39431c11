//! Finds a total function whose every point is given by an equation `f(x) = E`, however large its range is.

use skep_model::{Formula, VariableId};
use skep_syntax::Op;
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
