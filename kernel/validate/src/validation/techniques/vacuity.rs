//! Finds the parts of guards and invariants that make no difference in any reachable state.

use std::sync::Arc;

use itertools::Itertools;
use skep_syntax::Notation;

use super::conditions::{Part, Sighting};
use super::{Conclusion, Job};
use crate::validation::{Line, Outcome, Sheet, Status, counted, instance};

/// A part is vacuous unless it decides with this value in some state.
struct Suspect {
    place: Arc<str>,
    part: Part,
    value: bool,
}

/// The parts within a part, each before its own.
fn within(part: &Part, place: &Arc<str>, must_stay_true: bool, suspects: &mut Vec<Suspect>) {
    for part in part.parts() {
        let can_decide = |value: &bool| !must_stay_true || part.sign == Some(*value);
        if let Some(value) = part.neutral.map(|neutral| !neutral).filter(can_decide) {
            suspects.push(Suspect { place: place.clone(), part: part.clone(), value });
        }
        within(&part, place, must_stay_true, suspects);
    }
}

impl Job<'_> {
    pub(super) fn find_vacuous_guards(&self) -> Conclusion {
        let mut suspects = Vec::new();
        for operation in &self.model.machine().operations {
            let place = &operation.name;
            for guard in Part::guards(self.model.machine(), operation) {
                suspects.extend([true, false].map(|value| Suspect {
                    place: place.clone(),
                    part: guard.clone(),
                    value,
                }));
                within(&guard, place, false, &mut suspects);
            }
        }
        self.try_suspects(suspects)
    }

    pub(super) fn find_vacuous_invariants(&self) -> Conclusion {
        let mut suspects = Vec::new();
        for conjunct in &self.model.machine().invariant {
            let place = conjunct.label().unwrap_or("INVARIANT").into();
            within(&Part::whole(conjunct.clone(), Vec::new()), &place, true, &mut suspects);
        }
        self.try_suspects(suspects)
    }

    fn try_suspects(&self, suspects: Vec<Suspect>) -> Conclusion {
        let cases = suspects.iter().map(|it| (it.part.clone(), it.value)).collect_vec();
        let (mut vacuous, mut open, mut outer) = (Vec::new(), Vec::new(), None::<&Part>);
        for (Suspect { place, part, value }, sighting) in suspects.iter().zip(self.sight(&cases, usize::MAX)?.1) {
            // What lies within a vacuous part says nothing new.
            let encloses = |outer: &&Part| outer.level < part.level && outer.formula.any(&mut |it| *it == part.formula);
            if outer.as_ref().is_some_and(encloses) {
                continue;
            }
            let row = |remark: String| Line {
                span: Some(part.formula.span),
                ..[place.to_string(), self.model.print(&part.formula, Notation::Ascii), remark].into()
            };
            match sighting {
                Sighting::At(..) => {}
                Sighting::Unknown(fault) => open.push(row(format!("is undecided: {fault}"))),
                Sighting::Nowhere => {
                    let when = if part.level == 0 { "" } else { " where that would decide" };
                    vacuous.push(row(format!("is never {value}{when}")));
                    outer = Some(part);
                }
            }
        }
        let status = if vacuous.is_empty() { Status::Undecided } else { Status::Failed };
        let rows = [vacuous, open].concat();
        let Some([place, part, remark]) = rows.first().map(|row| &row.cells[..]) else {
            let parts = counted(suspects.iter().dedup_by(|a, b| a.part.formula == b.part.formula).count(), "part");
            return Ok(Outcome::new(Status::Passed, format!("none of {parts} is vacuous{}", instance(self.model))));
        };
        let more = if rows.len() > 1 { format!(" (and {} more)", rows.len() - 1) } else { String::new() };
        let outcome = Outcome::new(status, format!("in {place}, `{part}` {remark}{more}"));
        Ok(Outcome { sheets: vec![Sheet::new(&["In", "Part", "Remark"], rows)], ..outcome })
    }
}
