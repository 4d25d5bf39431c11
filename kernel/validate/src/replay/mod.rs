//! Finds the step of a model that a record describes, or says why there is none.

mod literal;
mod postcondition;
mod problem;
mod wanted;

use rustc_hash::FxHashMap;
use skep_eval::{Action, Explanation, Flow, Model, Reading};
use skep_explore::{Animator, FindingKind, Stage, State, Step};
use skep_model::{Formula, Query, Report, Type, Variable};
use skep_syntax::Notation;
use skep_value::{Control, Fault};

use crate::record::{INITIALISE, Keys, Record, SET_UP, keys};
use literal::Literals;
pub use problem::Problem;
use wanted::Wanted;

/// How many steps are looked through before the recorded values are solved for, and how many after.
const QUICK_CANDIDATES: usize = 200;
const SOLVED_CANDIDATES: usize = 20_000;
/// Longer values are not stated in the first attempt to solve for a step.
const STATED_CHARS: usize = 20_000;

/// A recorded step that the model cannot take.
#[derive(Debug)]
pub struct Misfit {
    pub record: Record,
    /// The last state that was reached.
    pub state: State,
    /// `None` if an earlier step is to blame. Its reading is a fault if the step may yet be possible.
    pub cause: Option<Explanation>,
    /// Whether an error is to blame, in the model or in the record, and not a guard.
    pub is_error: bool,
}

impl Misfit {
    /// Whether a cut or an interruption leaves it open.
    pub fn is_undecided(&self) -> bool {
        matches!(&self.cause, Some(Explanation { reading: Reading::Fault(fault), .. }) if FindingKind::of(fault).is_none())
    }

    pub fn reason(&self) -> String {
        self.cause.as_ref().map_or("an earlier step does not fit".into(), Explanation::sentence)
    }
}

/// Something to know about a step that was replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: RemarkKind,
    pub text: String,
    /// Whether it is about an undefined term, or about text that means nothing in the model.
    pub is_error: bool,
}

/// Why a step is not taken. See [`Misfit`].
pub(crate) struct Refusal {
    pub cause: Box<Explanation>,
    pub is_error: bool,
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RemarkKind {
    /// A postcondition is false, undefined or unreadable.
    Failed,
    /// The step has another outcome than the recorded one.
    Differs,
    /// A comparison or a postcondition was cut.
    Undecided,
}

pub(crate) struct Replayer<'a> {
    animator: &'a Animator,
    model: &'a Model,
    notation: Notation,
    literals: Literals,
    variables: Keys,
    actions: FxHashMap<&'a str, Action>,
}

/// The candidate that agrees best with the record so far.
struct Best<'a> {
    wanted: &'a Wanted<'a>,
    step: Option<(usize, Step)>,
    room: usize,
}

impl Best<'_> {
    fn consider(&mut self, step: Step) -> Flow {
        if let Some(distance) = self.wanted.distance(&step)
            && self.step.as_ref().is_none_or(|(best, _)| distance < *best)
        {
            self.step = Some((distance, step));
        }
        self.room = self.room.saturating_sub(1);
        if self.is_exact() || self.room == 0 { Flow::Stop } else { Flow::Continue }
    }

    fn is_exact(&self) -> bool {
        matches!(self.step, Some((0, _)))
    }
}

impl Refusal {
    fn senseless(record: &Record, reason: String) -> Self {
        Self::new(record, Reading::Enabled(false), reason)
    }

    fn faulty(record: &Record, fault: Fault) -> Self {
        Self::new(record, Reading::Fault(fault.clone()), fault.to_string())
    }

    fn new(record: &Record, reading: Reading, reason: String) -> Self {
        let cause = Explanation { reason, ..Explanation::new(record.label().0, None, reading) };
        Self { cause: Box::new(cause), is_error: true }
    }
}

impl<'a> Replayer<'a> {
    pub fn new(animator: &'a Animator, notation: Notation) -> Self {
        let (model, machine) = (animator.model(), animator.model().machine());
        let operations = machine.operation_ids().map(|id| (&*machine.operations[id.0].name, Action::Operation(id)));
        let actions = operations.chain([(SET_UP, Action::SetUp), (INITIALISE, Action::Initialise)]).collect();
        Self { animator, model, notation, literals: Literals::new(model), variables: keys(&machine.variables), actions }
    }

    /// The step with the record's name and parameters that comes closest to its outcome.
    pub fn step(&self, state: &State, record: &Record) -> Result<(Step, Vec<Remark>), Refusal> {
        let found = self.find(state, record);
        // Under an interruption, anything may have looked unreadable or impossible.
        Control::checkpoint().map_err(|fault| Refusal::faulty(record, fault)).and(found)
    }

    fn find(&self, state: &State, record: &Record) -> Result<(Step, Vec<Remark>), Refusal> {
        let senseless = |reason| Refusal::senseless(record, reason);
        let action = self.action(&record.name).map_err(senseless)?;
        let is_on_offer = match (action, state.stage()) {
            (Action::Operation(_), stage) => stage == Stage::Initialised,
            _ => self.animator.actions(state) == [action],
        };
        if !is_on_offer {
            let when = if state.stage() == Stage::Initialised { "after" } else { "before" };
            return Err(senseless(match action {
                Action::SetUp if !self.model.machine().has_set_up() => "the model has no constants to set up".into(),
                _ => format!("`{}` cannot come {when} the initialisation", record.label().0),
            }));
        }
        let wanted = Wanted::new(self, state, action, record).map_err(|fault| {
            if fault.is_cut() { Refusal::faulty(record, fault) } else { senseless(fault.to_string()) }
        })?;
        let (best, faults) = self.search(state, action, &wanted).map_err(senseless)?;
        let Some(step) = best else {
            let explainer = self.animator.explainer(state, self.notation);
            let cause = match faults.iter().min_by_key(|fault| FindingKind::of(fault).is_some()) {
                Some(fault) => explainer.faulty(action, fault),
                None => explainer.disabled(action, &wanted.arguments()),
            };
            return Err(Refusal { cause: Box::new(cause), is_error: !faults.is_empty() });
        };
        let mut remarks = wanted.remarks(&step, faults.iter().find(|fault| FindingKind::of(fault).is_none()));
        remarks.extend(self.test_all(&step.target, record));
        Ok((step, remarks))
    }

    /// Also returns the faults that may hide a better step.
    fn search(&self, state: &State, action: Action, wanted: &Wanted) -> Result<(Option<Step>, Vec<Fault>), String> {
        let mut best = Best { wanted, step: None, room: QUICK_CANDIDATES };
        let mut faults = Vec::new();
        // Finding constants can take far longer than checking given ones.
        if action != Action::SetUp && wanted.record.predicates.is_empty() {
            faults = self.animator.visit(state, action, |step| best.consider(step));
            if best.is_exact() || best.room > 0 && faults.is_empty() {
                return Ok((best.step.map(|it| it.1), Vec::new()));
            }
        }
        // A huge constant is mostly given by an equation, and then solving for it is quicker than stating it.
        let mut tried = None;
        for max_chars in [STATED_CHARS, usize::MAX, 0] {
            let (filter, outcome) = wanted.conditions(max_chars)?;
            if tried.replace(filter.len() + outcome.len()) == Some(filter.len() + outcome.len()) {
                continue;
            }
            // Where the recorded values were ruled out for certain, no cut can hide a step that has them.
            let are_ruled_out = max_chars == 0 && faults.is_empty() && action == Action::SetUp;
            best.room = if action == Action::SetUp { QUICK_CANDIDATES } else { SOLVED_CANDIDATES };
            faults = self.animator.visit_steered(state, action, &filter, &outcome, |step| best.consider(step));
            faults.extend((best.room == 0).then(|| Fault::cut("there are too many steps to look through")));
            if best.is_exact() || are_ruled_out && best.step.is_some() {
                return Ok((best.step.map(|it| it.1), Vec::new()));
            }
        }
        Ok((best.step.map(|it| it.1), faults))
    }

    fn action(&self, name: &str) -> Result<Action, String> {
        self.actions.get(name).copied().ok_or_else(|| format!("the model has no operation `{name}`"))
    }

    fn read(&self, text: &str, ty: &Type, locals: &[Variable]) -> Result<Formula, String> {
        let complaint = |report: Report| report.diagnostics.first().map(ToString::to_string).unwrap_or_default();
        self.model
            .read(text, Query { locals, expected: Some(ty), ..Query::default() })
            .map(|it| it.0)
            .map_err(complaint)
    }
}
