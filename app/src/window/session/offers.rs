//! What can be done in a state, and why the rest cannot.

use std::sync::Arc;

use itertools::Itertools;
use skep_kernel::{Action, Blocker, Fault, FaultKind, NodeId, Span, State, Step, Steps, Truth};

use super::{Engine, sheet};
use crate::window::task::{Pending, Task};

/// How many choices a row looks at. The picker pages through the rest.
const ROW_CHOICES: usize = 16;

/// Solving for constants can be slow, and two solutions show that there is something to choose.
const SET_UP_CHOICES: usize = 2;

pub struct Offers {
    pub node: NodeId,
    pub offers: Vec<Offer>,
}

pub struct Offer {
    pub action: Action,
    pub answer: Task<Answer>,
}

pub enum Answer {
    Enabled(Choices),
    /// With the conjunct to blame, if one can be named.
    Disabled(Task<Option<Reason>>),
    /// No step was found, but that proves nothing.
    Unknown(Fault),
}

pub struct Reason {
    pub text: String,
    /// The conjuncts that held up to there.
    pub given: Vec<String>,
    pub span: Span,
}

pub struct Choices {
    pub list: Vec<Choice>,
    pub more: bool,
    /// Why the list may lack steps.
    pub faults: Vec<Fault>,
    /// What is wrong after each choice. Apart from the list, as an invariant can take long.
    hazards: Task<Vec<Option<Hazard>>>,
}

pub struct Choice {
    pub step: Step,
    pub arguments: String,
    pub outputs: String,
    /// What it changes, which tells apart choices with the same arguments.
    pub effect: String,
    pub changes_nothing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Violation,
    Undefined,
    Undecided,
}

impl Hazard {
    /// The worst that the invariant and the assertions say of a state.
    pub fn of(engine: &Engine, state: &State) -> Option<Self> {
        let truths = engine.animator().invariant(state).into_iter().chain(engine.animator().assertions(state));
        truths.filter_map(|truth| Self::of_truth(&truth)).min()
    }

    pub fn of_truth(truth: &Truth) -> Option<Self> {
        match truth {
            Truth::True => None,
            Truth::False => Some(Self::Violation),
            Truth::Unknown(fault) => Some(Self::of_fault(fault)),
        }
    }

    pub fn of_fault(fault: &Fault) -> Self {
        match fault.kind() {
            FaultKind::Undefined | FaultKind::Runtime => Self::Undefined,
            FaultKind::Cut | FaultKind::Interrupted => Self::Undecided,
        }
    }

    pub fn is_error(self) -> bool {
        self != Self::Undecided
    }
}

impl Offers {
    pub fn new(engine: &Engine, node: NodeId, state: &State) -> Self {
        let offer = |action| {
            let state = state.clone();
            Offer { action, answer: engine.spawn(move |engine| Answer::find(engine, state, action)) }
        };
        Self { node, offers: engine.animator().actions(state).into_iter().map(offer).collect() }
    }

    pub fn enabled(&self) -> impl Iterator<Item = (Action, &Choices)> {
        self.offers.iter().filter_map(|offer| match offer.answer.done()? {
            Answer::Enabled(choices) => Some((offer.action, choices)),
            _ => None,
        })
    }

    /// The first action with a branch that is undefined or fails.
    pub fn failing(&self) -> Option<Action> {
        let fails = |offer: &&Offer| match offer.answer.done() {
            Some(Answer::Enabled(choices)) => choices.faults.iter().any(|it| Hazard::of_fault(it).is_error()),
            Some(Answer::Unknown(fault)) => Hazard::of_fault(fault).is_error(),
            _ => false,
        };
        self.offers.iter().find(fails).map(|offer| offer.action)
    }

    /// Only when everything is known to be disabled.
    pub fn is_deadlock(&self) -> bool {
        self.offers.iter().all(|offer| matches!(offer.answer.done(), Some(Answer::Disabled(_))))
    }

    /// The set-up or initialisation, if it is known to leave nothing to choose.
    pub fn forced_start(&self) -> Option<&Step> {
        let (_, choices) = self.enabled().find(|(action, _)| !matches!(action, Action::Operation(_)))?;
        let only = choices.list.iter().exactly_one().ok()?;
        (!choices.more && choices.faults.is_empty()).then_some(&only.step)
    }
}

impl Pending for Offers {
    fn is_pending(&self) -> bool {
        self.offers.iter().any(|offer| match offer.answer.done() {
            Some(Answer::Enabled(choices)) => choices.hazards.is_working(),
            Some(Answer::Disabled(reason)) => reason.is_working(),
            _ => offer.answer.is_working(),
        })
    }
}

impl Answer {
    fn find(engine: &Engine, state: State, action: Action) -> Self {
        let limit = if action == Action::SetUp { SET_UP_CHOICES } else { ROW_CHOICES };
        let steps = engine.animator().steps(&state, action, limit);
        if !steps.steps.is_empty() {
            return Self::Enabled(Choices::new(engine, &state, steps, 1));
        }
        match steps.faults.into_iter().min_by_key(Hazard::of_fault) {
            Some(fault) => Self::Unknown(fault),
            None => Self::Disabled(
                engine
                    .spawn(move |engine| engine.animator().blocker(&state, action).map(|it| Reason::new(engine, &it))),
            ),
        }
    }
}

impl Reason {
    fn new(engine: &Engine, blocker: &Blocker) -> Self {
        let (formula, given) =
            (engine.print(&blocker.formula), blocker.given.iter().map(|it| engine.print(it)).collect_vec());
        let text = match blocker.unknowns.as_slice() {
            [] => formula,
            unknowns if given.is_empty() => format!("no {} with {formula}", unknowns.join(", ")),
            unknowns => format!("no {} left with {formula}", unknowns.join(", ")),
        };
        Self { text, given, span: blocker.formula.span }
    }
}

impl Choices {
    /// Only the first `shown` choices get their effect written out.
    pub fn new(engine: &Engine, state: &State, steps: Steps, shown: usize) -> Self {
        let targets: Arc<[State]> = steps.steps.iter().map(|step| step.target.clone()).collect();
        let choice = |(index, step): (usize, Step)| {
            let signature = engine.animator().signature(step.action);
            Choice {
                arguments: engine.values(signature.parameters, &step.arguments, true),
                outputs: engine.values(signature.outputs, &step.outputs, true),
                effect: if index < shown { effect(engine, state, &step) } else { String::new() },
                changes_nothing: step.target == *state,
                step,
            }
        };
        Self {
            list: steps.steps.into_iter().enumerate().map(choice).collect(),
            more: steps.more,
            faults: steps.faults,
            hazards: engine.spawn(move |engine| targets.iter().map(|target| Hazard::of(engine, target)).collect()),
        }
    }

    pub fn hazard(&self, index: usize) -> Option<Hazard> {
        self.hazards.done()?[index]
    }
}

fn effect(engine: &Engine, before: &State, step: &Step) -> String {
    let values = engine.model().machine().variables.iter().zip(before.variables()).zip(step.target.variables());
    let changed = values.filter(|((_, before), after)| before != after).take(3);
    changed
        .map(|((variable, before), after)| {
            let changes = sheet::changes(engine, "", before, after, &variable.ty);
            format!("{} {}", variable.name, changes.iter().map(|change| &change.text).join(" "))
        })
        .sorted_by_key(String::len)
        .join(", ")
}
