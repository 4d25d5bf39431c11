//! `skep check`

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::styling::AnsiColor;
use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::analysis::symbolic;
use skep_kernel::{
    Animator, CheckPlan, Checks, Control, Fault, Model, Outcome, Progress, Query, Report, Search, SearchOrder,
    Settings, Sources, Timeline, Type, Verdict, counted, temporal,
};

use super::explanation::Explained;
use super::limit::Limit;
use super::output::{Conclusion, headline, placed};
use super::replay::save_trace;
use super::temporal::Formulas;

/// What was found before the time limit may take this much longer to explain.
const EXPLAINING_TIME: Duration = Duration::from_millis(300);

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
    #[command(flatten)]
    formulas: Formulas,
    /// How many threads search [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Stop once more states than this are found
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// Leave states unchecked that lie more steps than this from the root
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Merge states that differ only by a renaming of deferred sets
    #[arg(long)]
    symmetry: bool,
    /// Prove what can be proved, and leave out the steps whose order does not matter
    #[arg(long)]
    por: bool,
    /// Use induction and bounded checking on a SAT solver, instead of a search
    #[arg(long, conflicts_with_all = ["por", "all", "symmetry", "search", "heuristic", "max_states"])]
    symbolic: bool,
    /// Which states are expanded first
    #[arg(long, value_enum, value_name = "ORDER")]
    search: Option<Order>,
    /// Expand first the states where this integer is least [default: the model's HEURISTIC_FUNCTION]
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, conflicts_with = "search")]
    heuristic: Option<String>,
    /// The seed of a random search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the first finding's trace as a .prob2trace file, or as a table if FILE ends in .csv
    #[arg(long, value_name = "FILE")]
    save_trace: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Breadth,
    Depth,
    Random,
    Heuristic,
}

impl Options {
    fn plan(&self) -> CheckPlan {
        let order = match self.search.or(self.heuristic.as_ref().map(|_| Order::Heuristic)) {
            None | Some(Order::Breadth) => SearchOrder::BreadthFirst,
            Some(Order::Depth) => SearchOrder::DepthFirst,
            Some(Order::Random) => SearchOrder::Random,
            Some(Order::Heuristic) => SearchOrder::Heuristic,
        };
        CheckPlan {
            invariant: !self.no_invariant,
            deadlock: !self.no_deadlock,
            assertions: !self.no_assertions,
            all: self.all,
            symmetry: self.symmetry,
            reduce: self.por,
            order,
            heuristic: self.heuristic.clone().unwrap_or_default(),
            max_states: self.max_states,
            max_depth: self.max_depth,
            ..CheckPlan::default()
        }
    }
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let started = Instant::now();
    Control::new().with_time_limit(limit.time.saturating_add(EXPLAINING_TIME)).run(|| {
        let model = limit.load(&options.model, settings)?;
        let (mut checks, mut sources) = (options.plan().checks(&model, options.seed)?, model.sources().clone());
        if let Some(text) = &options.goal {
            let (goal, _, with_goal) =
                model.read(text, Query { expected: Some(&Type::Predicate), ..Query::default() })?;
            (checks.goal, sources) = (Some(goal), with_goal);
        }
        checks.threads = options.threads.map_or(checks.threads, |threads| threads.get().into());
        if options.formulas.are_given() {
            let asked =
                temporal::Options { max_states: checks.max_states, threads: checks.threads, ..Default::default() };
            return limit.run(|| options.formulas.run(&model, &asked, options.save_trace.as_deref()));
        }
        let bar = ProgressBar::new_spinner();
        let (outcome, method) = limit.run(|| match options.symbolic {
            true => check_symbolically(&model, &checks, &bar),
            false => search(&model, &options.plan(), &mut checks, &bar, started),
        });
        bar.finish_and_clear();
        let animator = Animator::new(&model);
        let findings = outcome.findings.iter().map(|it| Explained::new(&animator, it.clone(), &checks)).collect_vec();
        let mut diagnostics = model.warnings().to_vec();
        let mut text = text(&model, &sources, &checks, &outcome, &findings, &method);
        match (&options.save_trace, findings.first()) {
            (Some(path), Some(first)) => {
                let timeline = Timeline::of(first.finding.trace.clone());
                match save_trace(path, &animator, &timeline, &first.summary, &[]) {
                    Ok(note) => text += &note,
                    Err(error) => diagnostics.push(error),
                }
            }
            (Some(_), None) => text += "\n  no trace was saved, as nothing was found",
            (None, _) => {}
        }
        Ok(Conclusion {
            status: outcome.verdict().into(),
            text,
            json: json(&model, &sources, &outcome, &findings, method),
            report: Report { sources, diagnostics },
        })
    })
}

/// How an outcome was reached.
struct Method {
    lines: Vec<String>,
    /// Keys that only this method has, or that mean something else with it.
    keys: Vec<(&'static str, Json)>,
}

fn search(
    model: &Model,
    plan: &CheckPlan,
    checks: &mut Checks,
    bar: &ProgressBar,
    started: Instant,
) -> (Outcome, Method) {
    bar.set_message(if plan.reduce { "analysing the operations" } else { "" });
    // Whatever interrupts the analysis also ends the search at once.
    let stubborn = plan.reduce(model, checks).unwrap_or_default();
    let mut search = Search::new(model, checks.clone());
    let outcome = search.run(|progress| bar.set_message(counts(progress, started)));
    // The process is about to end, and freeing millions of values one by one would only delay that.
    std::mem::forget(search);
    let mut method = Method { lines: vec![counts(outcome.progress, started)], keys: Vec::new() };
    if let Some(stubborn) = stubborn {
        method.lines.push(format!("reduction: {}", stubborn.saving(model, outcome.progress)));
        let reduction = json!({
            "instances": stubborn.instances().len(),
            "inductive": stubborn.is_inductive(),
            "proved_conjuncts": stubborn.proved_conjuncts(),
            "proved": stubborn.settles_all(),
            "skipped": outcome.progress.skipped,
        });
        method.keys.push(("reduction", reduction));
    }
    (outcome, method)
}

fn check_symbolically(model: &Model, checks: &Checks, bar: &ProgressBar) -> (Outcome, Method) {
    bar.set_message("proving by induction");
    let result = symbolic::check(model, checks, |depth| bar.set_message(format!("traces of {depth} operations")));
    let details = json!({
        "depth": result.depth,
        "induction": result.proof,
        "instances": result.instances,
        "proved_conjuncts": result.proved_conjuncts,
    });
    let keys = vec![("exhausted", result.proof.is_some().into()), ("symbolic", details)];
    (result.outcome(), Method { lines: vec![result.summary()], keys })
}

pub(super) fn counts(progress: Progress, started: Instant) -> String {
    let (states, transitions) = (counted(progress.states, "state"), counted(progress.transitions, "transition"));
    // A search that is not breadth first may know no depth.
    let depth = if progress.depth == 0 && progress.expanded > 1 {
        String::new()
    } else {
        format!(", depth {}", progress.depth)
    };
    format!("{states}, {transitions}{depth}, {:.2} s", started.elapsed().as_secs_f64())
}

pub(super) fn sizes_json(model: &Model) -> Json {
    model.carriers().iter().filter(|carrier| carrier.deferred).map(|carrier| (&*carrier.name, carrier.size)).collect()
}

fn json(model: &Model, sources: &Sources, outcome: &Outcome, findings: &[Explained], method: Method) -> Json {
    let mut object = json!({
        "states": outcome.progress.states,
        "transitions": outcome.progress.transitions,
        "exhausted": outcome.is_exhausted(),
        "stopped": outcome.interruption.as_ref().map(|fault| fault.message()),
        "cuts": outcome.cuts.iter().map(|cut| placed(cut, sources)).collect::<Json>(),
        "findings": findings.iter().map(|it| it.json(sources)).collect::<Json>(),
        "sizes": sizes_json(model),
    });
    method.keys.into_iter().for_each(|(key, value)| object[key] = value);
    object
}

fn text(
    model: &Model,
    sources: &Sources,
    checks: &Checks,
    outcome: &Outcome,
    findings: &[Explained],
    method: &Method,
) -> String {
    let mut lines = findings.iter().map(|it| it.text(sources)).collect_vec();
    let (colour, verdict) = match outcome.verdict() {
        Verdict::Holds => (AnsiColor::Green, format!("Holds: {}", checks.claims(model))),
        Verdict::Violated => {
            (AnsiColor::Red, format!("Found: {}", outcome.findings.iter().map(|it| it.kind.name()).join(", ")))
        }
        Verdict::Incomplete => (AnsiColor::Yellow, "Incomplete: nothing was found, but not all was explored".into()),
    };
    lines.push(headline(colour, &verdict));
    lines.extend(method.lines.iter().map(|line| format!("  {line}")));
    lines.extend(limits_and_cuts(model, sources, &outcome.interruption, &outcome.cuts));
    lines.join("\n")
}

/// The instance that a verdict is for, and what was left unexplored.
pub(super) fn limits_and_cuts(
    model: &Model,
    sources: &Sources,
    interruption: &Option<Fault>,
    cuts: &[Fault],
) -> Vec<String> {
    let mut lines = Vec::new();
    let sizes = model.carriers().iter().filter(|it| it.deferred).map(|it| format!("card({}) = {}", it.name, it.size));
    let scope = model.machine().scope.iter().map(|_| "states within SCOPE".to_owned());
    lines.extend(
        Some(sizes.chain(scope).join(", ")).filter(|it| !it.is_empty()).map(|instance| format!("  for {instance}")),
    );
    lines.extend(interruption.iter().map(|fault| format!("  stopped: {fault}")));
    lines.extend(cuts.iter().map(|cut| format!("  cut: {}", placed(cut, sources))));
    lines
}
