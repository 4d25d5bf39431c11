//! LTL, CTL and refinement.

use std::path::Path;

use skep_explore::{Step, Verdict};
use skep_temporal::{Ending, Logic, Options, Property, Question, Refinement, check};

use super::{Conclusion, Job, Seen};
use crate::timeline::LOOP_CAPTION;
use crate::validation::{Outcome, Scenario, Status, instance};

impl Job<'_> {
    pub(super) fn check_temporal(&mut self, logic: Logic, formula: &str, fails: bool) -> Conclusion {
        let (start, max_states) = (self.start(), self.task.max_states);
        let options = Options { current: Some(start.clone()), start, max_states, ..Options::default() };
        let judgement = check(&Property::read(self.model, logic, formula)?, &options, |_| ());
        if judgement.progress.expanded == judgement.progress.states && judgement.interruption.is_none() {
            self.trail.seen.push(Seen::Beyond(self.trace.clone(), None));
        }
        let (name, instance) = match judgement.verdict {
            Verdict::Holds => ("Witness", instance(self.model)),
            _ => ("Counterexample", String::new()),
        };
        let scenarios = judgement.evidence.iter().map(|it| self.go_round(name, &it.trace, it.ending)).collect();
        let expectation = if fails { "the formula must fail, and" } else { "the formula" };
        let summary = format!("{expectation} {}{instance}", judgement.summary());
        Ok(Outcome { scenarios, ..Outcome::new(judgement.expecting(fails).into(), summary) })
    }

    pub(super) fn check_refinement(&mut self, abstraction: &Path, question: Question) -> Conclusion {
        self.trace = Default::default();
        let abstraction = self.subject.setup.load(abstraction, self.files)?;
        let refinement = Refinement::new(self.model, &abstraction)?;
        let comparison = refinement.check(question, |_| ());
        Ok(match (&comparison.witness, comparison.interruption.iter().chain(&comparison.cuts).next()) {
            (Some(witness), _) => Outcome {
                scenarios: vec![self.go_round("Counterexample", &witness.trace, witness.ending)],
                ..Outcome::new(Status::Failed, &witness.message)
            },
            (_, Some(doubt)) => return Err(doubt.clone().into()),
            _ => {
                let summary = refinement.summary(question, &comparison) + &instance(self.model);
                Outcome::new(comparison.verdict().into(), summary)
            }
        })
    }

    /// Adds a run from the start to the current trace, and marks its loop.
    fn go_round(&mut self, name: &str, steps: &[Step], ending: Ending) -> Scenario {
        let mut scenario = self.go_on(name, steps);
        if let Ending::Loop(start) = ending
            && let Some(entry) = scenario.steps.get_mut(self.trace.len() + start)
        {
            entry.caption = LOOP_CAPTION.into();
        }
        scenario
    }
}
