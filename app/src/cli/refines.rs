//! `skep refines`

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::temporal::{Comparison, Echo, Fit, Question, Refinement, Semantics, Witness};
use skep_kernel::{Animator, Diagnostic, Model, Notation, Report, Settings, State, Timeline, Verdict};

use super::check::{counts, limits_and_cuts, sizes_json};
use super::explanation::{plain, state_lines};
use super::limit::Limit;
use super::output::{Conclusion, located, placed, verdict_line};
use super::replay::save_trace;
use super::temporal::run_lines;

/// The refinement's column is no wider than this.
const COLUMN: usize = 44;

#[derive(Args)]
pub(super) struct Options {
    /// The refinement
    concrete: PathBuf,
    /// The machine that it should refine [default: the one that it says it refines]
    #[arg(value_name = "ABSTRACT")]
    abstraction: Option<PathBuf>,
    /// What is compared
    #[arg(long, value_enum, default_value = "traces")]
    semantics: Compared,
    /// Do not check the gluing invariant
    #[arg(long)]
    no_gluing: bool,
    /// Stop once more states than this are found
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// Write the refinement's side of the witness as a .prob2trace file, or as a table if FILE ends in .csv
    #[arg(long, value_name = "FILE")]
    save_trace: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Compared {
    /// What can happen
    Traces,
    /// Also what can be refused
    Failures,
    /// Also whether new operations can go on for ever
    Divergences,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let (started, bar) = (Instant::now(), ProgressBar::new_spinner());
    let semantics = Semantics::ALL[options.semantics as usize];
    let question = Question { semantics, gluing: !options.no_gluing, max_states: options.max_states };
    let (refinement, comparison) = limit.run(|| {
        let concrete = limit.load(&options.concrete, settings)?;
        let unnamed = Diagnostic::error(None, format!("`{}` does not say what it refines", concrete.machine().name));
        let path = options.abstraction.clone().or_else(|| Refinement::abstraction_path(&concrete));
        let path = path.ok_or(unnamed.hint("give the abstraction's file after it"))?;
        let refinement = Refinement::new(&concrete, &limit.load(&path, settings)?)?;
        let comparison = refinement.check(question, |progress| bar.set_message(counts(progress, started)));
        Ok::<_, Report>((refinement, comparison))
    })?;
    bar.finish_and_clear();
    let (model, mut text) = (refinement.concrete(), text(&refinement, question, &comparison, started));
    let (status, mut diagnostics) = (comparison.verdict().into(), model.warnings().to_vec());
    if let (Some(path), Some(witness)) = (&options.save_trace, &comparison.witness) {
        let timeline = Timeline::of_run(&witness.trace, witness.ending);
        match save_trace(path, &Animator::new(model), &timeline, &plain(&witness.message), &[]) {
            Ok(note) => text += &note,
            Err(error) => diagnostics.push(error),
        }
    }
    let json = json!({
        "states": comparison.progress.states,
        "transitions": comparison.progress.transitions,
        "exhausted": comparison.interruption.is_none() && comparison.progress.expanded == comparison.progress.states,
        "stopped": comparison.interruption.as_ref().map(|fault| fault.message()),
        "cuts": comparison.cuts.iter().map(|cut| placed(cut, model.sources())).collect::<Json>(),
        "findings": comparison.witness.iter().map(|witness| finding(&refinement, witness)).collect::<Json>(),
        "silent": refinement.silent(),
        "gluing": question.gluing && refinement.has_gluing(),
        "sizes": sizes_json(model),
    });
    Ok(Conclusion { status, text, json, report: Report { sources: model.sources().clone(), diagnostics } })
}

fn finding(refinement: &Refinement, witness: &Witness) -> Json {
    let echo = |echo: &Echo| echo.step.as_ref().map(|step| step.label(refinement.abstraction(), Notation::Ascii));
    let object = json!({
        "kind": witness.flaw.name(),
        "message": plain(&witness.message),
        "trace": witness.trace.iter().map(|step| step.label(refinement.concrete(), Notation::Ascii)).collect::<Json>(),
        "abstract": witness.echoes.iter().map(echo).collect::<Json>(),
        "loop": witness.ending.loop_start(),
    });
    located(object, witness.span, refinement.concrete().sources())
}

fn text(refinement: &Refinement, question: Question, comparison: &Comparison, started: Instant) -> String {
    let model = refinement.concrete();
    let mut lines = comparison.witness.iter().flat_map(|witness| side_by_side(refinement, witness)).collect_vec();
    lines.push(verdict_line(comparison.verdict(), &refinement.summary(question, comparison)));
    lines.push(format!("  {}", counts(comparison.progress, started)));
    let silent = refinement.silent().join(", ");
    lines.extend((!silent.is_empty()).then(|| format!("  silent: {silent}")));
    let cuts = if comparison.verdict() == Verdict::Incomplete { &comparison.cuts[..] } else { &[] };
    lines.extend(limits_and_cuts(model, model.sources(), &comparison.interruption, cuts));
    lines.join("\n")
}

fn side_by_side(refinement: &Refinement, witness: &Witness) -> Vec<String> {
    let (concrete, abstraction) = (refinement.concrete(), refinement.abstraction());
    let echo = |echo: &Echo| match (&echo.step, echo.fit) {
        (Some(step), _) => step.label(abstraction, Notation::Ascii),
        (None, Fit::Impossible) => "cannot follow".to_owned(),
        (None, Fit::Silent) => "(silent)".to_owned(),
        (None, _) => String::new(),
    };
    let own = witness.trace.iter().map(|step| step.label(concrete, Notation::Ascii)).collect_vec();
    let widths = own.iter().map(|label| label.chars().count()).chain([concrete.machine().name.len()]);
    let width = widths.max().unwrap_or(0).min(COLUMN);
    let indent = if witness.ending.loop_start().is_some() { 10 } else { 8 };
    let mut lines = vec![
        Diagnostic::error(witness.span, &witness.message).render(concrete.sources(), true),
        format!("\n{:indent$}{:width$}    {}", "", concrete.machine().name, abstraction.machine().name),
    ];
    let rows = own.iter().zip(&witness.echoes).map(|(own, other)| format!("{own:width$}    {}", echo(other)));
    lines.extend(run_lines(rows.collect(), witness.ending));
    let mut describe = |model: &Model, state: &State| {
        lines.extend(state_lines(&format!("with {} in the state", model.machine().name), model, state));
    };
    if let Some((step, echo)) = witness.trace.last().zip(witness.echoes.last()) {
        describe(concrete, &step.target);
        describe(abstraction, &echo.state);
    }
    lines.push(String::new());
    lines
}
