//! `skep check --ltl`, `--ctl` and `--temporal`

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use clap::builder::styling::Style;
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::temporal::{Assertion, Ending, Evidence, Judgement, Logic, Options, Property, assertions, check};
use skep_kernel::{Animator, Diagnostic, Model, Notation, Report, Timeline, Verdict};

use super::check::{counts, limits_and_cuts, sizes_json};
use super::explanation::{numbered, plain};
use super::output::{Conclusion, placed, verdict_line};
use super::replay::save_trace;

#[derive(Args)]
#[group(skip)]
pub(super) struct Formulas {
    /// Check only this LTL formula, or the ASSERT_LTL definition of this name
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, group = "formulas", conflicts_with_all = OTHER_SEARCHES)]
    ltl: Option<String>,
    /// Check only this CTL formula, or the ASSERT_CTL definition of this name
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, group = "formulas", conflicts_with_all = OTHER_SEARCHES)]
    ctl: Option<String>,
    /// Check only the machine's ASSERT_LTL and ASSERT_CTL definitions
    #[arg(long, group = "formulas", conflicts_with_all = OTHER_SEARCHES)]
    temporal: bool,
    /// Succeed if the formula is false, and fail if it holds
    #[arg(long, requires = "formulas")]
    expect_failure: bool,
}

const OTHER_SEARCHES: [&str; 5] = ["symbolic", "goal", "max_depth", "search", "heuristic"];

struct Asked {
    name: Option<Arc<str>>,
    property: Property,
    fails: bool,
}

impl Formulas {
    pub fn are_given(&self) -> bool {
        self.temporal || self.ltl.is_some() || self.ctl.is_some()
    }

    /// A definition with an error goes to `diagnostics`, so that the others are still checked.
    fn read(&self, model: &Model, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Asked>, Report> {
        let stated = |assertion: &Assertion| {
            let (name, fails) = (Some(assertion.name.clone()), self.expect_failure || assertion.is_expected_to_fail());
            assertion.read(model).map(|property| Asked { name, property, fails })
        };
        let typed =
            self.ltl.as_ref().map(|text| (Logic::Ltl, text)).or(self.ctl.as_ref().map(|text| (Logic::Ctl, text)));
        let (own, fails) = (assertions(model), self.expect_failure);
        match typed {
            Some((logic, text)) => {
                Ok(vec![match own.iter().find(|it| *it.name == *text.trim() && it.logic == logic) {
                    Some(assertion) => stated(assertion)?,
                    None => Asked { name: None, property: Property::read(model, logic, text)?, fails },
                }])
            }
            None if own.is_empty() => {
                let error = Diagnostic::error(None, "the machine has no ASSERT_LTL or ASSERT_CTL definition");
                Err(error.hint("give a formula with --ltl or --ctl").into())
            }
            None => Ok(own
                .iter()
                .filter_map(|it| stated(it).map_err(|error| diagnostics.extend(error.diagnostics)).ok())
                .collect()),
        }
    }

    pub fn run(&self, model: &Model, options: &Options, trace_file: Option<&Path>) -> Result<Conclusion, Report> {
        let (mut judged, mut blocks, mut diagnostics) = (Vec::new(), Vec::new(), model.warnings().to_vec());
        for asked in self.read(model, &mut diagnostics)? {
            let (bar, started) = (ProgressBar::new_spinner(), Instant::now());
            let judgement = check(&asked.property, options, |progress| bar.set_message(counts(progress, started)));
            bar.finish_and_clear();
            blocks.push(asked.text(&judgement, started));
            judged.push((asked, judgement));
        }
        let verdicts = judged.iter().map(|(asked, judgement)| judgement.expecting(asked.fails)).collect_vec();
        let worst = [Verdict::Violated, Verdict::Incomplete].into_iter().find(|verdict| verdicts.contains(verdict));
        let broken = || judged.iter().filter(|(asked, it)| it.expecting(asked.fails) == Verdict::Violated);
        let mut text = blocks.join("\n\n");
        let shown = broken().chain(&judged).find_map(|(asked, it)| Some((asked, it.evidence.as_ref()?)));
        match (trace_file, shown) {
            (Some(path), Some((asked, evidence))) => {
                let description = plain(&format!("{}: {}", asked.property.text(), evidence.summary()));
                match save_trace(
                    path,
                    &Animator::new(model),
                    &Timeline::of_run(&evidence.trace, evidence.ending),
                    &description,
                    &[],
                ) {
                    Ok(note) => text += &note,
                    Err(error) => diagnostics.push(error),
                }
            }
            (Some(_), None) => text += "\n  no trace was saved, as nothing was found",
            (None, _) => {}
        }
        let all = || judged.iter().map(|(_, judgement)| judgement);
        let json = json!({
            "states": all().map(|it| it.progress.states).max(),
            "transitions": all().map(|it| it.progress.transitions).max(),
            "exhausted": all().all(|it| it.interruption.is_none() && it.progress.expanded == it.progress.states),
            "stopped": all().find_map(|it| it.interruption.as_ref()).map(|fault| fault.message()),
            "cuts": all().flat_map(|it| &it.cuts).map(|cut| placed(cut, model.sources())).unique().collect::<Json>(),
            "findings": broken().map(|(asked, it)| asked.json(it)).collect::<Json>(),
            "formulas": judged.iter().map(|(asked, it)| asked.json(it)).collect::<Json>(),
            "sizes": sizes_json(model),
        });
        let status = worst.unwrap_or(Verdict::Holds).into();
        Ok(Conclusion { status, text, json, report: Report { sources: model.sources().clone(), diagnostics } })
    }
}

impl Asked {
    fn labels(&self, evidence: &Evidence) -> Vec<String> {
        evidence.trace.iter().map(|step| step.label(self.property.model(), Notation::Ascii)).collect()
    }

    fn message(&self, judgement: &Judgement) -> String {
        let expectation = match judgement.verdict {
            Verdict::Holds if self.fails => ", though it was expected to fail",
            Verdict::Violated if self.fails => ", as expected",
            _ => "",
        };
        format!("the formula {}{expectation}", plain(&judgement.summary()))
    }

    fn json(&self, judgement: &Judgement) -> Json {
        let (evidence, ending) = (judgement.evidence.as_ref(), judgement.evidence.as_ref().map(|it| it.ending));
        json!({
            "kind": self.property.logic().name().to_lowercase(),
            "name": self.name,
            "formula": self.property.text(),
            "reading": self.property.reading(),
            "holds": (judgement.verdict != Verdict::Incomplete).then_some(judgement.verdict == Verdict::Holds),
            "expected": !self.fails,
            "message": self.message(judgement),
            "trace": evidence.map(|it| self.labels(it)).unwrap_or_default(),
            "loop": ending.and_then(Ending::loop_start),
            "deadlock": ending == Some(Ending::Stop),
            "broken": evidence.and_then(|it| it.table.broken()).map(|(step, _)| step),
            "vacuity": judgement.vacuity.iter().map(|it| plain(it)).collect::<Json>(),
        })
    }

    fn text(&self, judgement: &Judgement, started: Instant) -> String {
        let (bold, property, model) = (Style::new().bold(), &self.property, self.property.model());
        let title = self.name.as_deref().unwrap_or(property.logic().name());
        let mut lines =
            vec![format!("{bold}{title}{bold:#}  {}", property.text().trim()), format!("  {}", property.reading())];
        if let Some(evidence) = &judgement.evidence {
            lines.push(if judgement.verdict == Verdict::Holds { "  witness" } else { "  counterexample" }.into());
            let mut labels = self.labels(evidence);
            let broken = evidence.table.broken().and_then(|(step, _)| labels.get_mut(step.checked_sub(1)?));
            broken.into_iter().for_each(|label| *label += "  <- broken here");
            lines.extend(run_lines(labels, evidence.ending));
        }
        lines.push(verdict_line(judgement.expecting(self.fails), &self.message(judgement)));
        lines.extend(judgement.vacuity.iter().skip(1).map(|remark| format!("  also, {}", plain(remark))));
        lines.push(format!("  {}", counts(judgement.progress, started)));
        lines.extend(limits_and_cuts(model, model.sources(), &judgement.interruption, &judgement.cuts));
        lines.join("\n")
    }
}

/// Numbered steps, with a bar beside those of a loop.
pub(super) fn run_lines(labels: Vec<String>, ending: Ending) -> Vec<String> {
    let start = ending.loop_start();
    let bar = |at| start.map_or("", |start| if at < start { "  " } else { "| " });
    let mut lines = numbered(labels.iter().enumerate().map(|(at, label)| format!("{}{label}", bar(at))).collect());
    lines.extend(start.map(|start| format!("{:>6}  and again from step {}", "", start + 1)));
    lines.extend((ending == Ending::Stop).then(|| format!("{:>6}  and then a deadlock", "")));
    lines
}
