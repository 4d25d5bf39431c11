//! `skep check`

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{HumanCount, ProgressBar};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::{
    Checks, Control, Diagnostic, Disk, Finding, Model, Notation, Outcome, Progress, Query, Report, Search, Settings,
    Sources, Type, Verdict, load,
};

use super::output::{Conclusion, Status, located, placed};

/// Text shows this many steps from each end of a longer trace.
const TRACE_ENDS: usize = 50;

#[derive(Args)]
pub(super) struct Options {
    /// The machine to check
    model: PathBuf,
    /// Explore everything, instead of stopping at the first finding
    #[arg(long)]
    all: bool,
    /// Do not check the invariant
    #[arg(long)]
    no_invariant: bool,
    /// Do not look for deadlocks
    #[arg(long)]
    no_deadlock: bool,
    /// Do not check the assertions
    #[arg(long)]
    no_assertions: bool,
    /// Look for a state where this holds, instead of the model's GOAL
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true)]
    goal: Option<String>,
    /// How many threads search [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Stop after this long, loading included
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Stop once more states than this are found
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds")
}

pub(super) fn run(options: &Options, settings: &Settings) -> Result<Conclusion, Report> {
    let started = Instant::now();
    Control::new().with_time_limit(options.time_limit.unwrap_or(Duration::MAX)).run(|| {
        let model = load(&options.model, &Disk, settings)?;
        let (mut checks, mut sources) = (Checks::of(&model), model.sources().clone());
        if let Some(text) = &options.goal {
            let (goal, _, with_goal) =
                model.read(text, Query { expected: Some(&Type::Predicate), ..Query::default() })?;
            (checks.goal, sources) = (Some(goal), with_goal);
        }
        let checks = Checks {
            invariant: !options.no_invariant,
            deadlock: !options.no_deadlock,
            assertions: !options.no_assertions,
            all: options.all,
            max_states: options.max_states,
            threads: options.threads.map_or(checks.threads, |threads| threads.get().into()),
            ..checks
        };
        let bar = ProgressBar::new_spinner();
        let mut search = Search::new(&model, checks.clone());
        let outcome = search.run(|progress| bar.set_message(counts(progress, started)));
        bar.finish_and_clear();
        // The process is about to end, and freeing millions of values one by one would only delay that.
        std::mem::forget(search);
        Ok(Conclusion {
            status: match outcome.verdict() {
                Verdict::Holds => Status::Ok,
                Verdict::Violated => Status::Violation,
                Verdict::Incomplete => Status::Incomplete,
            },
            text: text(&model, &sources, &checks, &outcome, started),
            json: json(&model, &sources, &outcome),
            report: Report { sources, diagnostics: model.warnings().to_vec() },
        })
    })
}

fn counts(progress: Progress, started: Instant) -> String {
    let (states, transitions) = (HumanCount(progress.states as u64), HumanCount(progress.transitions));
    format!(
        "{states} states, {transitions} transitions, depth {}, {:.2} s",
        progress.depth,
        started.elapsed().as_secs_f64()
    )
}

fn labels(model: &Model, finding: &Finding) -> Vec<String> {
    finding.trace.iter().map(|step| step.label(model, Notation::Ascii)).collect()
}

fn json(model: &Model, sources: &Sources, outcome: &Outcome) -> Json {
    let finding = |it: &Finding| {
        located(json!({ "kind": it.kind.name(), "message": it.message, "trace": labels(model, it) }), it.span, sources)
    };
    let sizes =
        model.carriers().iter().filter(|carrier| carrier.deferred).map(|carrier| (&*carrier.name, carrier.size));
    json!({
        "states": outcome.progress.states,
        "transitions": outcome.progress.transitions,
        "exhausted": outcome.is_exhausted(),
        "stopped": outcome.interruption.as_ref().map(|fault| fault.message()),
        "cuts": outcome.cuts.iter().map(|cut| placed(cut, sources)).collect::<Json>(),
        "findings": outcome.findings.iter().map(finding).collect::<Json>(),
        "sizes": sizes.collect::<Json>(),
    })
}

fn text(model: &Model, sources: &Sources, checks: &Checks, outcome: &Outcome, started: Instant) -> String {
    let mut lines = outcome.findings.iter().map(|finding| describe(model, sources, finding)).collect_vec();
    let (colour, verdict) = match outcome.verdict() {
        Verdict::Holds => (AnsiColor::Green, format!("Holds: {}", established(model, checks))),
        Verdict::Violated => {
            (AnsiColor::Red, format!("Found: {}", outcome.findings.iter().map(|it| it.kind.name()).join(", ")))
        }
        Verdict::Incomplete => (AnsiColor::Yellow, "Incomplete: nothing was found, but not all was explored".into()),
    };
    let style = Style::new().fg_color(Some(colour.into())).bold();
    lines.push(format!("{style}{verdict}{style:#}"));
    lines.push(format!("  {}", counts(outcome.progress, started)));
    let sizes = model.carriers().iter().filter(|it| it.deferred).map(|it| format!("card({}) = {}", it.name, it.size));
    let scope = model.machine().scope.iter().map(|_| "states within SCOPE".to_owned());
    lines.extend(
        Some(sizes.chain(scope).join(", ")).filter(|it| !it.is_empty()).map(|instance| format!("  for {instance}")),
    );
    lines.extend(outcome.interruption.iter().map(|fault| format!("  stopped: {fault}")));
    lines.extend(outcome.cuts.iter().map(|cut| format!("  cut: {}", placed(cut, sources))));
    lines.join("\n")
}

fn established(model: &Model, checks: &Checks) -> String {
    let claims = [
        (checks.invariant, "no invariant violation"),
        (checks.deadlock, "no deadlock"),
        (checks.assertions && !model.machine().assertions.is_empty(), "no false assertion"),
        (checks.goal.is_some(), "no goal state"),
        (true, "no run-time error"),
    ];
    claims.iter().filter(|(checked, _)| *checked).map(|(_, claim)| claim).join(", ")
}

fn describe(model: &Model, sources: &Sources, finding: &Finding) -> String {
    let mut lines = vec![Diagnostic::error(finding.span, &finding.message).render(sources, true)];
    let labels = labels(model, finding);
    for (index, label) in labels.iter().enumerate() {
        if index < TRACE_ENDS || index + TRACE_ENDS >= labels.len() {
            lines.push(format!("{:>6}  {label}", index + 1));
        } else if index == TRACE_ENDS {
            lines.push(format!("{:>6}  {} more steps", "…", labels.len() - 2 * TRACE_ENDS));
        }
    }
    if let Some(last) = finding.trace.last().filter(|last| !last.target.variables().is_empty()) {
        lines.push("  in the state".into());
        for (variable, value) in model.machine().variables.iter().zip(last.target.variables()) {
            lines.push(format!(
                "        {} = {}",
                variable.name,
                model.show(value, &variable.ty, Notation::Ascii, 200)
            ));
        }
    }
    lines.join("\n") + "\n"
}
