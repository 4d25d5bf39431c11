//! A function or a subset that is only partly built, and the code that reads it.

use skep_model::Formula;
use skep_syntax::Op;
use skep_value::{Fault, Result, Set, Value};

use crate::compile::{Compiler, Place};
use crate::frame::Code;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pick {
    Open,
    Absent,
    /// An index into the table's values.
    Present(u32),
}

pub(crate) struct Table {
    pub(super) keys: Set,
    /// What a key can map to. `None` for a subset, whose keys are its possible elements.
    pub(super) values: Option<Vec<Value>>,
    pub(super) picks: Vec<Pick>,
    /// The first open point that an evaluation has run into.
    pub(super) blocked: Option<usize>,
}

impl Default for Table {
    fn default() -> Self {
        Self { keys: Set::EMPTY, values: None, picks: Vec::new(), blocked: None }
    }
}

fn undecided() -> Fault {
    Fault::cut("not decided yet")
}

impl Table {
    /// The index of the value at a key. An open point is unknown, so what is false without it stays false.
    #[inline]
    fn pick(&mut self, key: &Value) -> Result<Option<usize>> {
        let Some(at) = self.keys.position(key) else {
            return if key.is_exact() && self.keys.is_exact() { Ok(None) } else { Err(undecided()) };
        };
        match self.picks[at] {
            Pick::Absent => Ok(None),
            Pick::Present(index) => Ok(Some(index as usize)),
            Pick::Open => {
                self.blocked.get_or_insert(at);
                Err(undecided())
            }
        }
    }

    #[inline]
    fn value_at(&mut self, key: &Value) -> Result<Option<&Value>> {
        if self.values.is_none() {
            return Err(undecided());
        }
        Ok(self.pick(key)?.zip(self.values.as_ref()).map(|(index, values)| &values[index]))
    }

    fn contains(&mut self, element: &Value) -> Result<bool> {
        if self.values.is_none() {
            return Ok(self.pick(element)?.is_some());
        }
        let (key, wanted) = element.as_pair()?;
        self.value_at(key)?.map_or(Ok(false), |value| value.equals(wanted))
    }
}

/// Whether a formula reads the variable only in ways that a table can answer.
pub(super) fn reads_pointwise(formula: &Formula, id: skep_model::VariableId) -> bool {
    use skep_model::Head;
    use skep_syntax::Binder;
    let is_it = |part: &Formula| part.variable() == Some(id);
    match formula.shape() {
        Some((Op::Apply, [function, argument])) if is_it(function) => reads_pointwise(argument, id),
        Some((Op::In | Op::NotIn, [element, set]))
            if is_it(set) || set.op() == Some(Op::Domain) && is_it(&set.operands[0]) =>
        {
            reads_pointwise(element, id)
        }
        // These may be kept as a term, which would have to capture the unfinished set.
        _ if matches!(formula.head, Head::Bind(Binder::Comprehension | Binder::Collect | Binder::Lambda, _)) => {
            !formula.mentions(id)
        }
        _ => !is_it(formula) && formula.operands.iter().all(|operand| reads_pointwise(operand, id)),
    }
}

impl Compiler<'_> {
    pub(crate) fn table_of(&self, formula: &Formula) -> Option<usize> {
        if let Place::Table { index, .. } = self.place(formula.variable()?)? { Some(*index) } else { None }
    }

    pub(crate) fn table_application(&mut self, table: usize, argument: &Formula) -> Code<Value> {
        let argument = self.operand(argument);
        Box::new(move |frame| {
            let key = argument.stored(frame)?;
            frame.tables[table].value_at(&key)?.cloned().ok_or_else(|| Fault::undefined("outside the domain"))
        })
    }

    pub(crate) fn table_membership(&mut self, element: &Formula, set: &Formula) -> Option<Code<bool>> {
        let of_domain = set.op() == Some(Op::Domain);
        let table = self.table_of(if of_domain { &set.operands[0] } else { set })?;
        let element = self.operand(element);
        Some(Box::new(move |frame| {
            let element = element.stored(frame)?;
            let table = &mut frame.tables[table];
            if of_domain { Ok(table.value_at(&element)?.is_some()) } else { table.contains(&element) }
        }))
    }
}
