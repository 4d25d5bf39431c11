//! Explicit model checking.

use std::time::Duration;

use skep_eval::Model;
use skep_explore::{Checks, Finding, FindingKind, Order, Search};
use skep_syntax::Notation;
use skep_value::Control;

use super::{Conclusion, Job, Seen};
use crate::CheckPlan;
use crate::validation::{Outcome, Scenario, Status, counted, instance};

/// A random search must give the same result each time.
const SEED: u64 = 1;

impl Job<'_> {
    pub(super) fn check(&mut self, plan: &CheckPlan) -> Conclusion {
        let mut checks = Checks { start: self.start(), ..plan.checks(self.model, SEED)? };
        checks.max_states = self.task.max_states.or(checks.max_states);
        let limit = plan.max_seconds.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds as u64));
        let claim = checks.claims(self.model);
        Control::new().with_time_limit(limit).run(|| {
            plan.reduce(self.model, &mut checks)?;
            Ok(self.search(self.model, checks, |_| true, &claim))
        })
    }

    pub(super) fn check_invariant(&mut self, invariant: &str) -> Conclusion {
        let (model, checks) = (self.with_invariant(invariant)?, Checks { invariant: true, ..self.bare_checks() });
        let outcome = self.search(&model, checks, |kind| kind == FindingKind::Invariant, "no violation");
        Ok(asking(outcome, invariant))
    }

    pub(super) fn check_deadlock(&mut self) -> Conclusion {
        let checks = Checks { deadlock: true, ..self.bare_checks() };
        Ok(self.search(self.model, checks, |kind| kind == FindingKind::Deadlock, "no deadlock"))
    }

    pub(super) fn check_finiteness(&mut self) -> Conclusion {
        Ok(self.search(self.model, self.bare_checks(), |_| false, "nothing left to explore"))
    }

    pub(super) fn seek(&mut self, text: &str) -> Conclusion {
        let goal = match text.trim() {
            "" => self.model.machine().goal.clone().ok_or_else(|| Outcome::invalid("the model defines no GOAL"))?,
            _ => self.predicate(text)?,
        };
        let checks = Checks { goal: Some(goal), ..self.bare_checks() };
        let outcome = self.search(self.model, checks, |kind| kind == FindingKind::Goal, "no such state");
        Ok(asking(Outcome { status: outcome.status.negated(), ..outcome }, text))
    }

    /// Fails at a finding that `counts`. Any other is an error that leaves something unexplored.
    fn search(&mut self, model: &Model, checks: Checks, counts: impl Fn(FindingKind) -> bool, claim: &str) -> Outcome {
        let is_in_order = matches!(checks.order, Order::BreadthFirst);
        let is_reduced = checks.symmetry || checks.reduction.is_some();
        let (mut search, mut known) = (Search::new(model, checks), 0);
        let found = loop {
            let found = search.run(|_| ());
            let is_over = std::mem::replace(&mut known, found.findings.len()) == known || found.interruption.is_some();
            if is_over || found.findings.iter().any(|finding| counts(finding.kind)) {
                break found;
            }
        };
        if found.is_exhausted() || is_in_order && !is_reduced {
            let expanded = (!found.is_exhausted()).then_some(found.progress.expanded);
            self.trail.seen.push(Seen::Beyond(self.trace.clone(), expanded));
        }
        let states = counted(found.progress.states, "state");
        let doubt = found.interruption.iter().chain(&found.cuts).next();
        match (found.findings.iter().min_by_key(|finding| !counts(finding.kind)), doubt) {
            (Some(finding), _) if counts(finding.kind) => self.report_finding(Status::Failed, finding),
            (Some(error), _) => self.report_finding(Status::Undecided, error),
            (None, Some(doubt)) => Outcome::new(Status::Undecided, format!("{doubt}, after {states}")),
            (None, None) => Outcome::new(found.verdict().into(), format!("{claim} in {states}{}", instance(model))),
        }
    }

    /// The finding's trace leads on from the start.
    pub(super) fn report_finding(&mut self, status: Status, finding: &Finding) -> Outcome {
        let name = if finding.kind == FindingKind::Goal { "Way to the goal" } else { "Counterexample" };
        let scenario = self.go_on(name, &finding.trace);
        let finding = Finding { trace: [&self.trace, &finding.trace[..]].concat(), ..finding.clone() };
        let (animator, trace) = (&self.subject.animator, &finding.trace);
        let summary = match finding.kind {
            FindingKind::Goal => format!("the goal is reached after {}", counted(trace.len(), "step")),
            _ => animator.summary(
                trace.len(),
                trace.last(),
                &finding.explain(animator, Notation::Ascii),
                Notation::Ascii,
            ),
        };
        let is_error = matches!(finding.kind, FindingKind::Undefined | FindingKind::Runtime);
        Outcome { scenarios: vec![scenario], is_error, ..Outcome::new(status, summary) }
    }
}

/// Has the predicate explained at the end of the outcome's traces.
pub(super) fn asking(outcome: Outcome, predicate: &str) -> Outcome {
    let question = Some(predicate.to_owned()).filter(|it| !it.trim().is_empty() && outcome.status != Status::Undecided);
    let scenarios = outcome.scenarios.into_iter().map(|it| Scenario { question: question.clone(), ..it }).collect();
    Outcome { scenarios, ..outcome }
}
