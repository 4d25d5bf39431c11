//! `skep replay`

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::styling::AnsiColor;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::{
    Animator, Diagnostic, Disk, Expression, Notation, Outline, Problem, Report, Settings, Subject, Timeline, Trace,
    export, load,
};

use super::explanation::{plain, tree_json, tree_lines};
use super::limit::Limit;
use super::output::{Conclusion, Status, headline, written};

/// Text lists this many problems.
const LISTED_PROBLEMS: usize = 20;

#[derive(Args)]
pub(super) struct Options {
    /// The machine to replay on
    model: PathBuf,
    /// A .prob2trace file of any version
    trace: PathBuf,
    /// Write the steps as replayed to a .prob2trace file, or as a table if FILE ends in .csv
    #[arg(long, value_name = "FILE")]
    save_trace: Option<PathBuf>,
    /// Add a column for this formula to the table
    #[arg(long, value_name = "FORMULA", requires = "save_trace", allow_hyphen_values = true)]
    watch: Vec<String>,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    limit.run(|| {
        let (model, trace) =
            (limit.load(&options.model, settings)?, limit.all_or_nothing(|| Trace::load(&options.trace))?);
        let (animator, steps, outline) = (Animator::new(&model), trace.steps.len(), Outline::linear("", trace.steps));
        let timeline = Timeline::replay(&animator, &outline, Notation::Ascii);
        let problems = timeline.problems(&animator);
        let last = timeline.reached(timeline.tip());
        let replayed = steps.saturating_sub(timeline.depth(timeline.tip()) - timeline.depth(last));

        let mut lines = Vec::new();
        for problem in problems.iter().take(LISTED_PROBLEMS) {
            lines.push(format!("Step {}, {}: {}", problem.number, problem.label, plain(&problem.message)));
            lines.extend(problem.cause.filter(|it| !it.parts.is_empty()).into_iter().flat_map(tree_lines));
        }
        lines.extend(
            problems.get(LISTED_PROBLEMS..).filter(|it| !it.is_empty()).map(|it| format!("and {} more", it.len())),
        );
        let (status, colour, word) = match problems.iter().map(|problem| problem.is_certain).max() {
            None => (Status::Ok, AnsiColor::Green, "Replayed"),
            Some(true) => (Status::Violation, AnsiColor::Red, "Does not replay as recorded"),
            Some(false) => (Status::Incomplete, AnsiColor::Yellow, "Incomplete"),
        };
        lines.push(headline(colour, &format!("{word}: {replayed} of {steps} steps taken")));
        let broken = animator.broken_conjunct(timeline.state(last)).map(|conjunct| {
            plain(
                &animator
                    .explain(timeline.state(last), &Subject::Formula(conjunct.clone()), Notation::Ascii)
                    .sentence(),
            )
        });
        lines.extend(broken.iter().map(|why| format!("  the last state has an error: {why}")));

        let mut diagnostics = model.warnings().to_vec();
        if status != Status::Ok && replays_with_prob_defaults(options, settings, &outline) {
            let warning = Diagnostic::warning(None, "the trace replays with ProB's integer bounds");
            diagnostics.push(warning.hint("add --prob-defaults"));
        }
        let mut text = lines.join("\n");
        if let Some(path) = &options.save_trace {
            let watches: Vec<_> = options.watch.iter().map(|text| animator.expression(text)).try_collect()?;
            let watches = options.watch.iter().map(String::as_str).zip(&watches).collect_vec();
            text += &save_trace(path, &animator, &timeline, &trace.description, &watches)?;
        }
        let describe = |it: &Problem| {
            let explanation = it.cause.map(|cause| tree_json(cause, model.sources(), 0));
            json!({ "step": it.number, "label": it.label, "message": plain(&it.message), "explanation": explanation })
        };
        let json = json!({
            "steps": steps,
            "replayed": replayed,
            "problems": problems.iter().map(describe).collect::<Json>(),
            "broken": broken,
        });
        Ok(Conclusion { status, text, json, report: Report { sources: model.sources().clone(), diagnostics } })
    })
}

fn replays_with_prob_defaults(options: &Options, settings: &Settings, outline: &Outline) -> bool {
    !settings.prob_defaults
        && load(&options.model, &Disk, &Settings { prob_defaults: true, ..settings.clone() })
            .is_ok_and(|model| Timeline::replay(&Animator::new(&model), outline, Notation::Ascii).is_faithful())
}

/// Gives a line that says what was done.
pub(super) fn save_trace(
    path: &Path,
    animator: &Animator,
    timeline: &Timeline,
    description: &str,
    watches: &[(&str, &Expression)],
) -> Result<String, Diagnostic> {
    written(path, export(path, animator, &timeline.snapshot(), description, watches))?;
    Ok(format!("\n  saved {}", path.display()))
}
