//! What a search finds, and the trace that leads there.

use itertools::Itertools;
use skep_eval::{Action, Layout, Model, conflict};
use skep_model::{Formula, OperationId};
use skep_syntax::{Notation, Span};
use skep_value::{Fault, FaultKind, Result};

use super::harvest::Harvest;
use super::space::Space;
use super::{Checks, Order, Outcome, Progress, Search};
use crate::{Stage, State, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FindingKind {
    Invariant,
    Deadlock,
    Assertion,
    Goal,
    /// A term is not well defined.
    Undefined,
    /// A substitution failed.
    Runtime,
}

impl FindingKind {
    /// `None` for a fault that shows no error in the model.
    pub fn of(fault: &Fault) -> Option<FindingKind> {
        match fault.kind() {
            FaultKind::Undefined => Some(FindingKind::Undefined),
            FaultKind::Runtime => Some(FindingKind::Runtime),
            FaultKind::Cut | FaultKind::Interrupted => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            FindingKind::Invariant => "invariant",
            FindingKind::Deadlock => "deadlock",
            FindingKind::Assertion => "assertion",
            FindingKind::Goal => "goal",
            FindingKind::Undefined => "undefined",
            FindingKind::Runtime => "runtime",
        }
    }
}

/// The kinds of finding in one state, and whether something there was cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(u8);

impl Marks {
    const CUT: u8 = 1 << 7;

    /// `None` stands for a cut.
    pub fn add(&mut self, kind: Option<FindingKind>) {
        self.0 |= kind.map_or(Self::CUT, |kind| 1 << kind as u8);
    }

    pub fn has(self, kind: FindingKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    pub fn is_cut(self) -> bool {
        self.0 & Self::CUT != 0
    }

    /// Whether a stated property is false there, or a term or a substitution fails.
    pub fn is_faulty(self) -> bool {
        use FindingKind::{Assertion, Invariant, Runtime, Undefined};
        [Invariant, Assertion, Undefined, Runtime].into_iter().any(|kind| self.has(kind))
    }
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Marks) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub span: Option<Span>,
    /// The conjunct, assertion or goal concerned.
    pub formula: Option<Formula>,
    /// The action that fails in the trace's last state.
    pub action: Option<Action>,
    /// From the root.
    pub trace: Vec<Step>,
    /// Whether the search was one that cannot miss a shorter trace.
    pub is_shortest: bool,
}

/// What a worker knows of a finding.
pub(super) enum Cause {
    Deadlock,
    /// An index into the system's properties, and the fault if it had no truth value.
    Property(usize, Option<Fault>),
    /// An operation, or else the initialisation.
    Step(Option<usize>, Fault),
    Scope(Fault),
}

impl Finding {
    pub(super) fn of_fault(model: &Model, kind: FindingKind, action: Action, fault: &Fault) -> Finding {
        let message = format!("in {}: {fault}", model.signature(action).name);
        Finding {
            kind,
            message,
            span: fault.span(),
            formula: None,
            action: Some(action),
            trace: Vec::new(),
            is_shortest: true,
        }
    }

    pub(super) fn of_deadlock(model: &Model, state: &State) -> Finding {
        let (action, summary) = match state.stage() {
            Stage::Root if model.machine().has_set_up() => (Some(Action::SetUp), "no constants satisfy the properties"),
            Stage::Root | Stage::Constants => (Some(Action::Initialise), "the initialisation has no result"),
            Stage::Initialised => (None, "no operation is enabled"),
        };
        let conjuncts =
            action.map(|action| conflict(&Layout::open(model), &mut state.open_frame(), action)).unwrap_or_default();
        let listed = conjuncts.iter().map(|conjunct| excerpt(model, conjunct)).join(" and ");
        let message = match conjuncts.len() {
            0 => summary.to_owned(),
            1 => format!("{summary}: {listed} cannot hold"),
            _ => format!("{summary}: {listed} conflict"),
        };
        Finding {
            kind: FindingKind::Deadlock,
            message,
            span: conjuncts.last().map(|last| last.span),
            formula: None,
            action,
            trace: Vec::new(),
            is_shortest: true,
        }
    }
}

/// A formula's label, or else the start of its text.
fn excerpt(model: &Model, formula: &Formula) -> String {
    const MAX_CHARS: usize = 160;
    let text = formula.label().map_or_else(|| model.print(formula, Notation::Ascii), str::to_owned);
    text.char_indices().nth(MAX_CHARS).map_or_else(|| format!("`{text}`"), |(end, _)| format!("`{}…`", &text[..end]))
}

impl Space {
    /// Adds the new findings and cuts of one state of a harvest to the outcome.
    pub(super) fn note(&self, position: usize, harvest: &Harvest, outcome: &mut Outcome) -> Result<()> {
        for (_, cut) in harvest.cuts.iter().filter(|(at, _)| *at == position) {
            if outcome.cuts.iter().all(|known| known.span() != cut.span()) {
                outcome.cuts.push(cut.clone());
            }
        }
        for (_, kind, cause) in harvest.findings.iter().filter(|(at, ..)| *at == position) {
            if outcome.findings.iter().all(|known| known.kind != *kind) {
                outcome.findings.push(self.finding(harvest.first + position as u32, *kind, cause)?);
            }
        }
        Ok(())
    }

    fn finding(&self, id: u32, kind: FindingKind, cause: &Cause) -> Result<Finding> {
        let model = self.system.layout.model();
        let plain = |message, span, formula| Finding {
            kind,
            message,
            span,
            formula,
            action: None,
            trace: Vec::new(),
            is_shortest: true,
        };
        let finding = match cause {
            Cause::Deadlock => Finding::of_deadlock(model, &self.system.unpack(self.store.get(id))),
            Cause::Step(operation, fault) => Finding::of_fault(
                model,
                kind,
                operation.map_or(Action::Initialise, |index| Action::Operation(OperationId(index))),
                fault,
            ),
            Cause::Scope(fault) => plain(format!("in SCOPE: {fault}"), fault.span(), None),
            Cause::Property(index, fault) => {
                let property = &self.system.properties[*index];
                let subject = format!("the {} {}", property.kind.name(), excerpt(model, &property.formula));
                let message = match fault {
                    Some(fault) => format!("in {subject}: {fault}"),
                    None if kind == FindingKind::Goal => format!("{subject} is reached"),
                    None => format!("{subject} is false"),
                };
                plain(
                    message,
                    fault.as_ref().and_then(Fault::span).or(Some(property.formula.span)),
                    Some(property.formula.clone()),
                )
            }
        };
        let Checks { order, reduction, .. } = &self.system.checks;
        let is_shortest = matches!(order, Order::BreadthFirst) && reduction.is_none();
        Ok(Finding { trace: self.trace(id)?, is_shortest, ..finding })
    }
}

impl Search {
    /// Runs past errors until the goal is found. An error leaves something unexplored, so it counts as a cut.
    pub fn seek(&mut self, report: impl FnMut(Progress)) -> Outcome {
        let mut outcome = self.run_until(FindingKind::Goal, report);
        let errors = outcome.findings.extract_if(.., |finding| finding.kind != FindingKind::Goal);
        outcome.cuts.extend(errors.map(|error| error.span.into_iter().fold(Fault::cut(error.message), Fault::at)));
        outcome
    }

    fn run_until(&mut self, kind: FindingKind, mut report: impl FnMut(Progress)) -> Outcome {
        let mut known = 0;
        loop {
            let outcome = self.run(&mut report);
            let is_over = outcome.findings.len() == known || outcome.interruption.is_some();
            if is_over || outcome.findings.iter().any(|finding| finding.kind == kind) {
                return outcome;
            }
            known = outcome.findings.len();
        }
    }
}

impl Finding {
    /// Looks breadth first for a shorter way to a finding of this kind.
    pub fn shortened(self, model: &Model, checks: &Checks) -> Finding {
        const MOST_STATES: usize = 200_000;
        if self.is_shortest {
            return self;
        }
        let limits = Checks { all: false, max_states: Some(MOST_STATES), max_depth: None, ..checks.clone() };
        let mut search = Search::new(model, Checks { order: Order::BreadthFirst, reduction: None, ..limits });
        search.run_until(self.kind, |_| ()).findings.into_iter().find(|it| it.kind == self.kind).unwrap_or(self)
    }
}
