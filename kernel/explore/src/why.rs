//! Explanations for a state: of a predicate, of an action, of a deadlock, and of what a search found.

use itertools::Itertools;
use skep_eval::{Action, Explainer, Explanation, Model, Reading, Truth};
use skep_model::{Footprint, Formula, VariableSet};
use skep_syntax::{Notation, with_deep_stack};
use skep_value::control::spend;

use crate::{Animator, Checks, Finding, FindingKind, Stage, State, Step};

/// What can be asked "why?" about.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Formula(Formula),
    Action(Action),
    /// Why nothing is enabled.
    Deadlock,
}

impl Finding {
    /// What to explain in the last state of the trace.
    pub fn subject(&self) -> Option<Subject> {
        let deadlock = (self.kind == FindingKind::Deadlock).then_some(Subject::Deadlock);
        deadlock.or(self.formula.clone().map(Subject::Formula)).or(self.action.map(Subject::Action))
    }

    pub fn state(&self) -> State {
        self.trace.last().map(|step| step.target.clone()).unwrap_or_default()
    }

    pub fn explain(&self, animator: &Animator, notation: Notation) -> Explanation {
        let plain = || Explanation {
            reason: self.message.clone(),
            ..Explanation::new(self.kind.name(), self.span, Reading::Remark)
        };
        // The finding stands, even if there is no time left to explain it.
        let explanation = self.subject().map(|subject| animator.explain(&self.state(), &subject, notation));
        explanation.filter(|_| spend(usize::from(u16::MAX)).is_ok()).unwrap_or_else(plain)
    }
}

impl Animator {
    pub fn explainer(&self, state: &State, notation: Notation) -> Explainer<'_> {
        Explainer::new(self.model(), state.constants(), state.variables(), notation)
    }

    pub fn explain(&self, state: &State, subject: &Subject, notation: Notation) -> Explanation {
        match subject {
            Subject::Formula(formula) => self.explainer(state, notation).formula(formula),
            Subject::Action(action) => {
                let whole = self.explain_action(state, *action, notation);
                let verb = match &whole.reading {
                    Reading::Enabled(true) => return whole,
                    Reading::Fault(fault) if FindingKind::of(fault).is_some() => "fails",
                    Reading::Fault(_) => "is undecided",
                    _ => "is disabled",
                };
                Explanation { reason: format!("`{}` {verb}: {}", whole.text, whole.reason), ..whole }
            }
            Subject::Deadlock => self.explain_deadlock(state, notation),
        }
    }

    fn explain_action(&self, state: &State, action: Action, notation: Notation) -> Explanation {
        /// How many steps are looked through for a branch that fails.
        const STEPS: usize = 10_000;
        let limit = if action == Action::SetUp { 1 } else { STEPS };
        let (steps, explainer) = (self.steps(state, action, limit), self.explainer(state, notation));
        let error = steps.faults.iter().find(|fault| FindingKind::of(fault).is_some());
        match (error, steps.steps.first(), steps.faults.first()) {
            (Some(fault), ..) | (_, None, Some(fault)) => explainer.faulty(action, fault),
            (_, None, None) => explainer.disabled(action, &[]),
            (_, Some(step), _) => {
                let signature = self.signature(action);
                let reason = format!("`{}` can be taken", step.label(self.model(), notation));
                Explanation {
                    reason,
                    ..Explanation::new(&*signature.name, Some(signature.span), Reading::Enabled(true))
                }
            }
        }
    }

    fn explain_deadlock(&self, state: &State, notation: Notation) -> Explanation {
        let actions = self.actions(state);
        let mut parts = actions.iter().map(|&action| self.explain_action(state, action, notation)).collect_vec();
        let is_blocked = |part: &Explanation| part.reading == Reading::Enabled(false);
        let reason = match (&actions[..], &mut parts[..]) {
            (_, parts) if !parts.iter().all(is_blocked) => "not every operation is known to be disabled".to_owned(),
            ([action], [only]) => {
                only.is_culprit = true;
                match action {
                    Action::SetUp => format!("the properties have no solution: {}", only.reason),
                    Action::Initialise => format!("the initialisation has no result: {}", only.reason),
                    Action::Operation(_) => {
                        format!("the only operation, `{}`, is disabled: {}", only.text, only.reason)
                    }
                }
            }
            (_, []) => "the machine has no operations".to_owned(),
            (_, parts) => format!("all {} operations are disabled", parts.len()),
        };
        Explanation { reason, parts, ..Explanation::new("Deadlock", None, Reading::Remark) }
    }

    /// The first conjunct of the invariant or the assertions that is false or undefined.
    pub fn broken_conjunct(&self, state: &State) -> Option<&Formula> {
        let machine = self.model().machine();
        let truths = self.invariant(state).into_iter().chain(self.assertions(state));
        let is_broken = |truth: &Truth| match truth {
            Truth::Unknown(fault) => FindingKind::of(fault).is_some(),
            truth => *truth == Truth::False,
        };
        machine.invariant.iter().chain(&machine.assertions).zip(truths).find(|it| is_broken(&it.1)).map(|it| it.0)
    }

    /// For each step of a trace from the root, whether it can have influenced a subject in the last state.
    ///
    /// Without the other steps the trace still runs, and leaves what the subject reads as it is.
    pub fn influence(&self, trace: &[&Step], subject: &Subject) -> Vec<bool> {
        let machine = self.model().machine();
        let footprints: Vec<Footprint> =
            with_deep_stack(|| machine.operations.iter().map(|it| it.body.footprint(machine)).collect());
        let mut wanted: VariableSet = match subject {
            Subject::Formula(formula) => formula.free_variables(),
            Subject::Action(Action::Operation(id)) => footprints[id.0].reads.clone(),
            _ => footprints.iter().flat_map(|it| it.reads.iter().copied()).collect(),
        };
        let mut matters = vec![true; trace.len()];
        for (at, step) in trace.iter().enumerate().skip(1).rev() {
            let (Action::Operation(id), before) = (step.action, &trace[at - 1].target) else { continue };
            debug_assert_eq!(before.stage(), Stage::Initialised);
            let mut values = machine.variables.iter().zip(before.variables().iter().zip(step.target.variables()));
            matters[at] = values.any(|(variable, (old, new))| old != new && wanted.contains(&variable.id));
            if matters[at] {
                wanted.retain(|variable| !footprints[id.0].must_write.contains(variable));
                wanted.extend(&footprints[id.0].reads);
            }
        }
        matters
    }

    /// One sentence for an explanation after step `number`, such as "Step 9, reset: `n = 4`, but the limit is `3`".
    pub fn summary(&self, number: usize, step: Option<&Step>, explanation: &Explanation, notation: Notation) -> String {
        match step {
            Some(step) => format!("Step {number}, {}: {}", self.label(step, notation), explanation.sentence()),
            None => format!("At the start: {}", explanation.sentence()),
        }
    }
}

impl Checks {
    /// What a search that finds nothing has shown.
    pub fn claims(&self, model: &Model) -> String {
        let claims = [
            (self.invariant, "no invariant violation"),
            (self.deadlock, "no deadlock"),
            (self.assertions && !model.machine().assertions.is_empty(), "no false assertion"),
            (self.goal.is_some(), "no goal state"),
            (true, "no run-time error"),
        ];
        claims.iter().filter(|(checked, _)| *checked).map(|(_, claim)| claim).join(", ")
    }
}
