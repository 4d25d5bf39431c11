//! The memory that compiled code runs on. Code is shared between threads; each has its own frame.

use skep_value::{Copies, Fault, Result, Value};

use crate::solve::Table;

pub(crate) type Code<T> = Box<dyn Fn(&mut Frame) -> Result<T> + Send + Sync>;

/// What to do with each solution or successor.
pub(crate) type Next<'a> = &'a mut dyn FnMut(&mut Frame) -> Result<Flow>;

/// As wide as a fault, so that a `Result` of it is returned in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Flow {
    Continue,
    Stop,
}

/// The branches of an enumeration that gave no answer: one fault for each kind and place.
#[derive(Clone, Debug, Default)]
pub struct Gaps(pub Vec<Fault>);

impl Gaps {
    /// Keeps the fault, unless it is an interruption, which is passed on.
    #[cold]
    pub fn add(&mut self, fault: Fault) -> Result<()> {
        let fault = fault.recoverable()?;
        if !self.covers(&fault) {
            self.0.push(fault);
        }
        Ok(())
    }

    pub(crate) fn covers(&self, fault: &Fault) -> bool {
        self.0.iter().any(|known| known.kind() == fault.kind() && known.span() == fault.span())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if there is a gap. An undefined term is certain, so it goes before a cut.
    #[inline]
    pub(crate) fn into_result(self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { self.0.into_iter().min_by_key(Fault::is_cut).map_or(Ok(()), Err) }
    }
}

#[derive(Default)]
pub struct Frame {
    /// The state vector, then parameters, bound names and cached subterms.
    pub slots: Vec<Value>,
    /// A number that does not fit the word in which it is being returned.
    pub(crate) spill: Value,
    /// The old values of assigned slots, for backtracking.
    pub(crate) trail: Vec<(usize, Value)>,
    pub(crate) gaps: Gaps,
    pub(crate) tables: Vec<Table>,
    /// Of the constants in the code. Worth having only while other threads run the same code.
    pub copies: Option<Copies>,
}

impl Frame {
    pub fn new(state: Vec<Value>) -> Self {
        Self { slots: state, ..Self::default() }
    }

    #[inline]
    pub(crate) fn reserve(&mut self, slots: usize) {
        if self.slots.len() < slots {
            self.slots.resize(slots, Value::Unset);
        }
    }

    #[inline(always)]
    pub(crate) fn constant(&mut self, value: &Value) -> Value {
        match (value, &mut self.copies) {
            (Value::Set(set), Some(copies)) => copies.of(set).into(),
            _ => value.clone(),
        }
    }

    /// Stores without a trail entry. Overwriting a word needs no drop, which is the common case.
    #[inline(always)]
    pub fn set_word(&mut self, slot: usize, word: i64) {
        match &mut self.slots[slot] {
            Value::Int(old) => *old = word,
            other => overwrite(other, word),
        }
    }

    #[inline]
    pub(crate) fn assign(&mut self, slot: usize, value: Value) {
        let old = std::mem::replace(&mut self.slots[slot], value);
        self.trail.push((slot, old));
    }

    #[inline(always)]
    pub(crate) fn assign_word(&mut self, slot: usize, word: i64) {
        match &mut self.slots[slot] {
            Value::Int(old) => self.trail.push((slot, Value::Int(std::mem::replace(old, word)))),
            _ => self.assign(slot, Value::Int(word)),
        }
    }

    #[inline(always)]
    pub(crate) fn undo(&mut self, mark: usize) {
        while self.trail.len() > mark {
            match self.trail.last() {
                // Reading the parts of a word, as they were written, is much faster than moving the whole value.
                Some(&(slot, Value::Int(word))) => {
                    self.set_word(slot, word);
                    std::mem::forget(self.trail.pop());
                }
                _ => self.trail.pop().into_iter().for_each(|(slot, old)| self.slots[slot] = old),
            }
        }
    }

    /// Runs one branch and takes back its assignments. A fault ends that branch alone.
    #[inline(always)]
    pub(crate) fn branch(&mut self, run: impl FnOnce(&mut Frame) -> Result<Flow>) -> Result<Flow> {
        let mark = self.trail.len();
        let result = run(self);
        self.undo(mark);
        result.or_else(|fault| self.gaps.add(fault).map(|()| Flow::Continue))
    }
}

#[inline(never)]
fn overwrite(slot: &mut Value, word: i64) {
    *slot = Value::Int(word);
}
