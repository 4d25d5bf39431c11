//! Finds the values that satisfy a conjunction. A plan orders the conjuncts once; each run follows it.

mod apart;
mod bounds;
mod candidates;
mod choice;
mod equations;
mod estimate;
mod ground;
mod interval;
mod normalise;
mod plan;
mod points;
mod residue;
mod rival;
mod table;

use skep_value::control::tick;
use skep_value::{Fault, Result, Value};

use apart::Postponed;
use choice::Choice;
pub use ground::Ground;
pub(crate) use normalise::converse;
use residue::Residue;
use rival::{Race, Rival};
pub(crate) use table::Table;

use crate::compile::{Operand, Word, weightier};
use crate::frame::{Code, Flow, Frame, Gaps, Next};

pub(crate) struct Solver {
    steps: Vec<Step>,
    may_repeat: bool,
    rival: Option<Box<Rival>>,
    residue: Option<Box<Residue>>,
}

enum Step {
    Test(Code<bool>),
    Assign(usize, Operand),
    AssignWord(usize, Word),
    Choose(Box<Choice>),
    Postponed(Box<Postponed>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Gives up at the first gap, for a caller that needs every solution.
    Exact,
    /// Tries a window of an infinite domain, and reports that as a cut.
    Windowed,
    /// Also accepts a solution that an undecided conjunct may rule out, and reports that as a cut.
    Assuming,
}

/// One run of a plan.
struct Search<'a> {
    solver: &'a Solver,
    mode: Mode,
    found: Next<'a>,
    gaps: Gaps,
    race: Option<Race<'a>>,
}

impl Solver {
    /// Calls `found` for each solution until it says stop. Fails only when interrupted.
    #[inline]
    pub fn solve(&self, frame: &mut Frame, mode: Mode, found: Next) -> Result<Gaps> {
        let mut search =
            Search { solver: self, mode, found, gaps: Gaps::default(), race: self.rival.as_deref().map(Race::new) };
        search.resume(0, frame, None)?;
        Ok(search.gaps)
    }

    /// Whether one solution can be found twice: through different witnesses, or by both methods.
    pub fn may_repeat(&self) -> bool {
        self.may_repeat
    }
}

impl Search<'_> {
    #[cold]
    fn gap(&mut self, fault: Fault) -> Result<Flow> {
        self.gaps.add(fault)?;
        Ok(if self.mode == Mode::Exact { Flow::Stop } else { Flow::Continue })
    }

    /// Counts a step of the enumeration, and gives the rival its turn when that is due.
    #[inline]
    fn pace(&mut self, frame: &mut Frame, pending: &Option<Fault>) -> Result<Flow> {
        tick()?;
        let is_due = self.race.as_ref().is_some_and(Race::is_due) && pending.is_none();
        if is_due { Ok(self.give_turn(frame, false)?.unwrap_or(Flow::Continue)) } else { Ok(Flow::Continue) }
    }

    /// `None` if there is no rival that can take the turn.
    #[cold]
    fn give_turn(&mut self, frame: &mut Frame, alone: bool) -> Result<Option<Flow>> {
        let Some(mut race) = self.race.take() else { return Ok(None) };
        let flow = race.turn(self, frame, alone)?;
        self.race = flow.map(|_| race);
        Ok(flow)
    }

    /// A fault stays `pending` until the end, because a later conjunct may still be false.
    fn resume(&mut self, from: usize, frame: &mut Frame, mut pending: Option<Fault>) -> Result<Flow> {
        for (at, step) in self.solver.steps.iter().enumerate().skip(from) {
            let (fault, unbound) = match step {
                Step::Test(test) => match test(frame) {
                    Ok(true) => continue,
                    Ok(false) => return Ok(Flow::Continue),
                    Err(fault) => (fault, None),
                },
                Step::Assign(slot, value) => match value.stored(frame) {
                    Ok(value) => {
                        frame.slots[*slot] = value;
                        continue;
                    }
                    Err(fault) => (fault, Some(*slot)),
                },
                Step::AssignWord(slot, value) => match value.store(*slot, frame) {
                    Ok(()) => continue,
                    Err(fault) => (fault, Some(*slot)),
                },
                Step::Choose(_) if pending.as_ref().is_some_and(|fault| self.gaps.covers(fault)) => {
                    return Ok(Flow::Continue);
                }
                Step::Choose(choice) => return choice.enumerate(self, at + 1, frame, pending),
                Step::Postponed(postponed) => return postponed.solve(self, frame),
            };
            match unbound {
                Some(slot) => frame.slots[slot] = Value::Unset,
                None if self.assumes(&fault)? => continue,
                None => {}
            }
            pending = Some(weightier(pending, fault.recoverable()?));
        }
        match pending {
            None => {
                let flow = (self.found)(frame).or_else(|fault| self.gap(fault));
                self.race.iter_mut().for_each(Race::postpone);
                flow
            }
            Some(fault) => match self.solver.residue.as_ref().filter(|_| !self.gaps.covers(&fault)) {
                Some(residue) if residue.is_refuted(frame)? => Ok(Flow::Continue),
                _ => self.gap(fault),
            },
        }
    }

    /// Whether an undecided test counts as passed. That is recorded as a cut.
    #[cold]
    fn assumes(&mut self, fault: &Fault) -> Result<bool> {
        let assumed = self.mode == Mode::Assuming && fault.is_cut();
        if assumed {
            let note = Fault::cut(format!("a property was assumed, not checked: {fault}"));
            self.gaps.add(fault.span().into_iter().fold(note, Fault::at))?;
        }
        Ok(assumed)
    }
}
