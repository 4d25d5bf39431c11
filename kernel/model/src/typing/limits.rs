//! Definitions, library functions and calls can double a tree at each level, so its growth is counted. Past a limit,
//! checking stops.

use skep_syntax::{Diagnostic, MAX_NESTING, Span, grouped};

use super::checker::Checker;
use super::infer::MAX_TYPE_PARTS;
use crate::{Formula, Statement};

const MAX_TERMS: usize = 5_000_000;
/// Each may cost a search through all the names.
const MAX_ERRORS: usize = 200;

#[derive(Default)]
pub(super) struct Usage {
    depth: usize,
    terms: usize,
    errors: usize,
    /// Why checking has stopped.
    pub refusal: Option<Diagnostic>,
}

/// How many terms a formula has, and how many levels.
pub(super) fn measure(formula: &Formula) -> (usize, usize) {
    let operands = formula.operands.iter().map(measure);
    operands.fold((1, 1), |(terms, levels), operand| (terms + operand.0, levels.max(operand.1 + 1)))
}

impl Checker<'_> {
    pub fn has_stopped(&self) -> bool {
        self.usage.refusal.is_some()
    }

    fn refuse(&mut self, span: Span, message: String, hint: &str) {
        self.usage.refusal.get_or_insert(Diagnostic::error(self.prelude_call.unwrap_or(span), message).hint(hint));
    }

    pub(super) fn refuse_type(&mut self, span: Span) {
        let message = format!("the type of this has over {} parts", grouped(MAX_TYPE_PARTS));
        self.refuse(span, message, "use a function or a sequence for many like values");
    }

    pub(super) fn count_error(&mut self, span: Span) {
        self.usage.errors += 1;
        if self.usage.errors > MAX_ERRORS {
            self.refuse(span, format!("checking stopped here, after {MAX_ERRORS} errors"), "mend the earlier ones");
        }
    }

    /// Whether checking may go on, with so many more terms, which reach so many levels down from here.
    pub fn admit(&mut self, (terms, levels): (usize, usize), span: Span) -> bool {
        self.usage.terms += terms;
        if !self.has_stopped() && (self.usage.terms > MAX_TERMS || self.usage.depth + levels > MAX_NESTING) {
            let message = match self.usage.terms > MAX_TERMS {
                true => format!("this expands to over {} terms", grouped(MAX_TERMS)),
                false => format!("this expands to over {} levels", grouped(MAX_NESTING)),
            };
            let hint = "name repeated parts as constants instead of definitions, and nest fewer operation calls";
            self.refuse(span, message, hint);
        }
        !self.has_stopped()
    }

    /// Runs `check` one level deeper, unless checking has stopped.
    pub fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.admit((1, 1), span).then(|| {
            self.usage.depth += 1;
            let result = check(self);
            self.usage.depth -= 1;
            result
        })
    }

    /// A copy that counts, and that is made only within the limits.
    pub(super) fn copy(&mut self, formula: &Formula, span: Span) -> Formula {
        if !self.has_stopped() && self.admit(measure(formula), span) { formula.clone() } else { self.placeholder(span) }
    }

    /// A call is compiled as a copy of its operation.
    pub(super) fn admit_call(&mut self, routine: usize, span: Span) -> bool {
        let (room, mut terms) = (MAX_TERMS.saturating_sub(self.usage.terms), 0);
        self.machine.routines[routine].body.any_part(&self.machine, &mut |part: &Statement| {
            terms += 1 + part.parts().0.into_iter().map(|formula| measure(formula).0).sum::<usize>();
            terms > room
        });
        self.admit((terms, 1), span)
    }
}
