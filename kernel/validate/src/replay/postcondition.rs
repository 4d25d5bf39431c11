//! Tests a trace's postconditions.

use skep_eval::{Action, Reading};
use skep_explore::{FindingKind, Stage, State};
use skep_model::Type;
use skep_value::Fault;

use super::{Remark, RemarkKind, Replayer};
use crate::Postcondition;

type Complaint = Option<(RemarkKind, String)>;

fn kind_of(fault: &Fault) -> RemarkKind {
    FindingKind::of(fault).map_or(RemarkKind::Undecided, |_| RemarkKind::Failed)
}

impl Replayer<'_> {
    /// Nothing if it holds.
    pub(super) fn test(&self, state: &State, postcondition: &Postcondition) -> Option<Remark> {
        let offer = |operation: &str, predicate: &str, enabled: bool| {
            let with = if predicate.trim().is_empty() { String::new() } else { format!(" with `{predicate}`") };
            let claim = format!("that `{operation}` is {}{with}", if enabled { "enabled" } else { "disabled" });
            (claim, self.test_offer(state, operation, predicate, enabled))
        };
        let (claim, complaint) = match postcondition {
            Postcondition::Holds(predicate) => (format!("`{predicate}`"), self.test_predicate(state, predicate)),
            Postcondition::Enabled { operation, predicate } => offer(operation, predicate, true),
            Postcondition::Disabled { operation, predicate } => offer(operation, predicate, false),
        };
        let (kind, why) = complaint.unwrap_or_else(|unreadable| Some((RemarkKind::Failed, unreadable)))?;
        let verb = if kind == RemarkKind::Failed { "fails" } else { "is undecided" };
        Some(Remark { kind, text: format!("the postcondition {claim} {verb}: {why}") })
    }

    fn test_predicate(&self, state: &State, text: &str) -> Result<Complaint, String> {
        let predicate = self.read(text, &Type::Predicate, &[])?;
        if self.animator.evaluate(&self.animator.compile(&predicate), state) == Ok(true.into()) {
            return Ok(None);
        }
        let explanation = self.animator.explainer(state, self.notation).formula(&predicate);
        let kind = if let Reading::Fault(fault) = &explanation.reading { kind_of(fault) } else { RemarkKind::Failed };
        Ok(Some((kind, explanation.reason)))
    }

    fn test_offer(&self, state: &State, operation: &str, text: &str, enabled: bool) -> Result<Complaint, String> {
        let action = self.action(operation)?;
        if matches!(action, Action::Operation(_)) != (state.stage() == Stage::Initialised) {
            return Ok(enabled.then(|| (RemarkKind::Failed, "it is not on offer at this stage".into())));
        }
        let signature = self.model.signature(action);
        let filter = match text.trim() {
            "" => Vec::new(),
            _ => {
                self.read(text, &Type::Predicate, &[signature.parameters, signature.outputs].concat())?.into_conjuncts()
            }
        };
        let found = self.animator.steps_satisfying(state, action, &filter, 1);
        Ok(match (found.steps.first(), found.faults.first()) {
            (Some(step), _) => (!enabled)
                .then(|| (RemarkKind::Failed, format!("`{}` can be taken", step.label(self.model, self.notation)))),
            (None, Some(fault)) => Some((kind_of(fault), fault.to_string())),
            (None, None) => enabled.then(|| (RemarkKind::Failed, "there is no such step".into())),
        })
    }
}
