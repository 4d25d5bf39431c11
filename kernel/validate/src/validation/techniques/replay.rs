//! Trace replay.

use itertools::Itertools;
use skep_explore::Stage;
use skep_syntax::Notation;

use super::Job;
use crate::record::{INITIALISE, SET_UP};
use crate::validation::{Outcome, Scenario, Status, counted};
use crate::{Outline, Record, Timeline};

impl Job<'_> {
    /// Goes on from the current trace, unless the steps have a start of their own.
    pub(super) fn replay(&mut self, records: &[Record]) -> Outcome {
        let restarts = match records.first().map(|first| &*first.name) {
            Some(SET_UP) => true,
            Some(INITIALISE) => self.start().stage() != Stage::Constants,
            _ => self.trace.is_empty(),
        };
        let animator = &self.subject.animator;
        let timeline = match restarts {
            true => Timeline::replay(animator, &Outline::linear("", records.to_vec()), Notation::Ascii),
            false => Timeline::of(self.trace.iter().cloned()).continued(animator, records),
        };
        let taken = timeline.path().iter().filter_map(|&node| timeline.step(node).cloned()).collect_vec();
        let before = if restarts { Vec::new() } else { Scenario::of(self.model, "", &self.trace).steps };
        // The evidence is what was recorded, so that opening it shows where the model departs from it.
        let scenario = Scenario { steps: [&before, records].concat(), ..self.go("Trace", &taken) };
        let problems = timeline.problems(animator);
        let outcome = match problems.iter().min_by_key(|problem| !problem.is_certain) {
            None => {
                let broken = animator.broken_conjunct(timeline.state(timeline.tip()));
                let broken =
                    broken.map(|it| format!(", to a state that breaks `{}`", self.model.print(it, Notation::Ascii)));
                let summary = format!("replayed {}{}", counted(records.len(), "step"), broken.unwrap_or_default());
                Outcome::new(Status::Passed, summary)
            }
            Some(problem) => Outcome {
                is_error: problem.is_error,
                ..Outcome::new(
                    if problem.is_certain { Status::Failed } else { Status::Undecided },
                    format!("step {}, {}: {}", problem.number, problem.label, problem.message),
                )
            },
        };
        Outcome { scenarios: vec![scenario], ..outcome }
    }
}
