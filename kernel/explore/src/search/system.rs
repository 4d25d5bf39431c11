//! The model as a search sees it: compiled for its constants, and with everything read and written as packed bits.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use skep_eval::{Action, Condition, Frame, Layout, Model, Routine, StatedRange};
use skep_model::Formula;
use skep_value::{Result, Value};

use super::packing::{Bits, INITIALISED, Packing};
use super::symmetry::{Renaming, Symmetry};
use super::{Checks, FindingKind};
use crate::{Stage, State};

pub(super) struct System {
    pub checks: Checks,
    pub layout: Layout,
    pub is_plain: bool,
    pub packing: Packing,
    /// Whether the packing trusts the ranges in the invariant.
    pub is_tight: bool,
    /// The value of each constant that is compiled in.
    pub fixed: Vec<Option<Value>>,
    /// The slots before this one hold the other constants.
    pub first_variable: usize,
    pub initialisation: Routine,
    pub operations: Vec<Transition>,
    pub properties: Vec<Property>,
    pub scope: Option<Property>,
    /// Set if symmetric states are to be merged.
    pub symmetry: Option<Symmetry>,
}

pub(super) struct Transition {
    pub routine: Routine,
    pub reads: Bits,
    pub writes: Bits,
    /// Words of the state, each with a mask and the bits that it must select for there to be a step.
    pub requires: Vec<(usize, u64, u64)>,
    pub is_memoised: bool,
}

pub(super) struct Property {
    pub kind: FindingKind,
    pub formula: Formula,
    pub condition: Condition,
    pub reads: Bits,
    /// A quick test that is enough to show it true; see [`Packing::test_of`].
    pub holds_if: Option<(usize, u64, u64)>,
    pub is_memoised: bool,
}

/// Tells a formula from repeats. Text only finds the candidates, since two machines may use one name differently.
fn newness<'a>(model: &Model) -> impl FnMut(&'a Formula) -> bool {
    let mut firsts = FxHashMap::default();
    move |formula| {
        let mut types = Vec::new();
        formula.any(&mut |part| {
            types.push(part.ty.clone());
            false
        });
        let first = *firsts.entry((model.print(formula, Default::default()), types)).or_insert(formula);
        std::ptr::eq(first, formula) || !first.is_like(formula)
    }
}

impl System {
    /// The value of each constant that is the same in all the states.
    pub fn common_constants(states: &[State], model: &Model) -> Vec<Option<Value>> {
        let shared = |index| states.iter().map(|state| &state.constants()[index]).all_equal_value().ok().cloned();
        (0..model.machine().constants.len()).map(shared).collect()
    }

    pub fn new(model: &Model, fixed: Vec<Option<Value>>, checks: &Checks, tight: bool) -> Result<Self> {
        let machine = model.machine();
        let layout = Layout::new(model, |index| fixed[index].clone());
        let stated = |conjunct| (conjunct, tight.then(|| layout.stated_range(conjunct)).flatten());
        let invariant = machine.invariant.iter().map(stated).collect_vec();
        let (packing, count) = (Packing::new(&layout, invariant.iter().filter_map(|it| it.1)), layout.slots().len());
        // A result that depends on the whole state is never needed twice.
        let can_repeat = |reads: &[usize]| !model.is_plain() && reads.len() < count;
        let transition = |id| {
            let routine = layout.routine(Action::Operation(id), &[]);
            let mut pattern = vec![0; packing.width()];
            let is_packed = |&&(slot, word): &&(usize, i64)| {
                !model.is_plain() && packing.put(slot, &Value::Int(word), &mut pattern).is_ok()
            };
            let required = routine.requires.iter().filter(is_packed).collect_vec();
            let masks = packing.bits(required.iter().map(|(slot, _)| *slot)).0;
            Transition {
                requires: masks.into_iter().map(|(word, mask)| (word, mask, pattern[word])).collect(),
                reads: packing.bits(routine.reads.iter().copied()),
                writes: packing.bits(routine.writes.iter().copied()),
                is_memoised: can_repeat(&routine.reads),
                routine,
            }
        };
        let property = |kind, (formula, range): (&Formula, Option<StatedRange>)| {
            let condition = layout.condition(formula);
            let is_memoised = can_repeat(&condition.reads) && !condition.is_cheap;
            Property {
                kind,
                holds_if: range.filter(|it| it.is_exact).and_then(|it| packing.test_of(it)),
                formula: formula.clone(),
                reads: packing.bits(condition.reads.iter().copied()),
                condition,
                is_memoised,
            }
        };
        let mut is_new = newness(model);
        let invariant = invariant.into_iter().filter(|(conjunct, _)| checks.invariant && is_new(conjunct));
        let assertions = machine.assertions.iter().filter(|_| checks.assertions);
        let claims = itertools::chain!(
            invariant.map(|it| (FindingKind::Invariant, it)),
            assertions.map(|it| (FindingKind::Assertion, (it, None))),
            checks.goal.iter().map(|it| (FindingKind::Goal, (it, None))),
        );
        let open =
            claims.filter(|&(kind, (formula, _))| !checks.reduction.iter().any(|known| known.proves(kind, formula)));
        let known =
            fixed.iter().zip(&machine.constants).filter_map(|(value, constant)| Some((value.as_ref()?, &constant.ty)));
        // A trace must begin in the very state that was asked for.
        let is_reduced = checks.symmetry && checks.start.stage() == Stage::Root;
        let symmetry = if is_reduced { Symmetry::new(model, &checks.formulas(), &known.collect_vec())? } else { None };
        Ok(System {
            checks: checks.clone(),
            symmetry,
            first_variable: count - machine.variables.len(),
            initialisation: layout.routine(Action::Initialise, &[]),
            operations: machine.operation_ids().map(transition).collect(),
            properties: open.map(|(kind, claim)| property(kind, claim)).collect(),
            scope: machine.scope.as_ref().map(|scope| property(FindingKind::Goal, (scope, None))),
            layout,
            packing,
            is_plain: model.is_plain(),
            is_tight: tight,
            fixed,
        })
    }

    /// The state vector that is stored for this one, and the renaming that leads there.
    pub fn representative<'a>(&self, slots: &'a [Value]) -> Result<(Cow<'a, [Value]>, Option<Renaming>)> {
        let Some(symmetry) = &self.symmetry else { return Ok((slots.into(), None)) };
        let typed = slots.iter().zip(self.layout.slots().iter().map(|slot| &slot.ty)).collect_vec();
        symmetry.representative(&typed).map(|(values, renaming)| (values.into(), Some(renaming)))
    }

    fn open_constants<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a Value> {
        state.constants().iter().zip(&self.fixed).filter(|(_, fixed)| fixed.is_none()).map(|(value, _)| value)
    }

    pub fn pack(&self, state: &State) -> Result<Vec<u64>> {
        let mut words = vec![0; self.packing.width()];
        words[0] = if state.stage() == Stage::Initialised { INITIALISED } else { 0 };
        let mut values = self.open_constants(state).chain(state.variables()).enumerate();
        values.try_for_each(|(slot, value)| self.packing.put(slot, value, &mut words)).map(|()| words)
    }

    /// A frame that holds a packed state in full. Before the initialisation, its variables have no values.
    pub fn frame(&self, state: &[u64]) -> Frame {
        let count = if state[0] & INITIALISED == 0 { self.first_variable } else { self.layout.slots().len() };
        Frame::new((0..count).map(|slot| self.packing.get(slot, state)).collect())
    }

    pub fn unpack(&self, state: &[u64]) -> State {
        let slots = self.frame(state).slots;
        let mut open = slots.iter();
        let constants = self.fixed.iter().filter_map(|fixed| fixed.as_ref().or_else(|| open.next()).cloned()).collect();
        let origin = if self.layout.model().machine().has_set_up() {
            State::with_constants(constants)
        } else {
            State::default()
        };
        if state[0] & INITIALISED == 0 { origin } else { origin.with_variables(&slots[self.first_variable..]) }
    }
}
