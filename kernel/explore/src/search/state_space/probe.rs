//! Evaluates one formula in many stored states.

use skep_eval::Expression;
use skep_model::Formula;
use skep_value::{Fault, Result, Value};

use super::{StateId, StateSpace};
use crate::search::memo::{Memo, remember};
use crate::search::packing::{Bits, INITIALISED, Unpacked};
use crate::search::system::System;

/// A formula compiled for one [`StateSpace`]. It remembers its values by the bits of the state that it reads.
pub struct Probe {
    expression: Expression,
    slots: Vec<usize>,
    reader: Reader,
}

/// What depends on the packing.
struct Reader {
    is_tight: bool,
    reads: Bits,
    unpacked: Unpacked,
    memo: Option<Memo<Value>>,
}

impl Reader {
    fn new(system: &System, slots: &[usize]) -> Self {
        let reads = system.packing.bits(slots.iter().copied());
        let memo = (!system.layout.model().is_plain()).then(|| Memo::new(&reads));
        Self { is_tight: system.is_tight, reads, unpacked: Unpacked::new(&system.packing), memo }
    }
}

impl StateSpace {
    pub fn probe(&self, formula: &Formula) -> Probe {
        let (system, names) = (self.system(), formula.free_variables());
        let slots = system.layout.slots().iter().enumerate().filter(|(_, slot)| names.contains(&slot.id));
        let slots = Vec::from_iter(slots.map(|(index, _)| index));
        Probe { expression: Expression::new(&system.layout, formula), reader: Reader::new(system, &slots), slots }
    }
}

impl Probe {
    /// A predicate gives a Boolean. Nothing has a value before the initialisation.
    #[inline]
    pub fn value(&mut self, space: &StateSpace, id: StateId) -> Result<Value> {
        let system = space.system();
        let state = space.packed(id).filter(|state| state[0] & INITIALISED != 0);
        let state = state.ok_or_else(|| Fault::undefined("the machine is not initialised"))?;
        if self.reader.is_tight != system.is_tight {
            self.reader = Reader::new(system, &self.slots);
        }
        let Reader { reads, unpacked, memo, .. } = &mut self.reader;
        if let Some(known) = memo.as_mut().and_then(|memo| memo.get(reads, state)) {
            return Ok(known.clone());
        }
        let value = self.expression.evaluate(unpacked.load(&system.packing, state, reads))?;
        remember(memo, || (value.clone(), 0));
        Ok(value)
    }

    #[inline]
    pub fn holds(&mut self, space: &StateSpace, id: StateId) -> Result<bool> {
        Ok(self.value(space, id)? == true.into())
    }
}
