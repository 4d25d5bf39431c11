//! Where a replay departs from its records.

use skep_eval::Explanation;
use skep_explore::Animator;
use skep_syntax::Notation;

use crate::{RemarkKind, Timeline};

pub struct Problem<'a> {
    pub number: usize,
    pub label: String,
    /// B text is in backticks.
    pub message: String,
    pub is_certain: bool,
    /// Whether it is an undefined term, a run-time error, or text that means nothing in the model.
    pub is_error: bool,
    pub cause: Option<&'a Explanation>,
}

impl Timeline {
    /// Those of the current branch, up to the first step that cannot be taken.
    pub fn problems(&self, animator: &Animator) -> Vec<Problem<'_>> {
        // After an undecided step, the replay may be in another state than the recorded one.
        let (mut problems, mut is_on_course) = (Vec::new(), true);
        for (number, &node) in self.path().iter().enumerate() {
            if let Some(misfit) = self.misfit(node) {
                let (name, rest) = misfit.record.label();
                let (message, is_certain) = (misfit.reason(), is_on_course && !misfit.is_undecided());
                problems.push(Problem {
                    number,
                    label: format!("{name}{rest}"),
                    message,
                    is_certain,
                    is_error: misfit.is_error,
                    cause: misfit.cause.as_ref(),
                });
                break;
            }
            let Some(step) = self.step(node) else { continue };
            problems.extend(self.remarks(node).iter().map(|remark| Problem {
                number,
                label: animator.label(step, Notation::Ascii),
                message: remark.text.clone(),
                is_certain: is_on_course && remark.kind != RemarkKind::Undecided,
                is_error: remark.is_error,
                cause: None,
            }));
            is_on_course &= self.remarks(node).iter().all(|remark| remark.kind != RemarkKind::Undecided);
        }
        problems
    }
}
