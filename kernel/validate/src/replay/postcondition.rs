//! Tests a trace's postconditions.

use skep_eval::Action;
use skep_explore::{FindingKind, Stage, State};
use skep_model::Type;
use skep_value::Fault;

use super::{Remark, RemarkKind, Replayer};
use crate::{Postcondition, Record};

/// Why the postcondition is false, if it is. A fault leaves it without a value.
type Complaint = Result<Option<String>, Fault>;

impl Replayer<'_> {
    /// A remark on each postcondition of the record that does not hold.
    pub fn test_all(&self, state: &State, record: &Record) -> Vec<Remark> {
        record.postconditions.iter().filter_map(|it| self.test(state, it)).collect()
    }

    fn test(&self, state: &State, postcondition: &Postcondition) -> Option<Remark> {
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
        let (kind, is_error, why) = match complaint.transpose()? {
            Ok(why) => (RemarkKind::Failed, false, why),
            Err(fault) if FindingKind::of(&fault).is_some() => (RemarkKind::Failed, true, fault.to_string()),
            Err(fault) => (RemarkKind::Undecided, false, fault.to_string()),
        };
        let verb = if kind == RemarkKind::Failed { "fails" } else { "is undecided" };
        Some(Remark { kind, text: format!("the postcondition {claim} {verb}: {why}"), is_error })
    }

    fn test_predicate(&self, state: &State, text: &str) -> Complaint {
        let predicate = self.read(text, &Type::Predicate, &[]).map_err(Fault::undefined)?;
        let why = || self.animator.explainer(state, self.notation).formula(&predicate).reason;
        let value = self.animator.evaluate(&self.animator.compile(&predicate), state);
        Ok((value.map_err(|fault| Fault::new(fault.kind(), why()))? != true.into()).then(why))
    }

    fn test_offer(&self, state: &State, operation: &str, text: &str, enabled: bool) -> Complaint {
        let action = self.action(operation).map_err(Fault::undefined)?;
        let signature = self.model.signature(action);
        let locals = [signature.parameters, signature.outputs].concat();
        let filter = match text.trim() {
            "" => Vec::new(),
            _ => self.read(text, &Type::Predicate, &locals).map_err(Fault::undefined)?.into_conjuncts(),
        };
        if matches!(action, Action::Operation(_)) != (state.stage() == Stage::Initialised) {
            return Ok(enabled.then(|| "it is not on offer at this stage".into()));
        }
        let found = self.animator.steps_satisfying(state, action, &filter, 1);
        match (found.steps.first(), found.faults.first()) {
            (Some(step), _) => {
                Ok((!enabled).then(|| format!("`{}` can be taken", step.label(self.model, self.notation))))
            }
            (None, Some(fault)) => Err(fault.clone()),
            (None, None) => Ok(enabled.then(|| "there is no such step".into())),
        }
    }
}
