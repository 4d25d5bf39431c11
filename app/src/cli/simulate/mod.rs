//! `skep simulate`

mod options;

use std::path::Path;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::simulate::{Histogram, Results, Simulation, TimedRun, seconds};
use skep_kernel::{Animator, Diagnostic, Disk, Notation, Report, Settings, Timeline};

use super::limit::Limit;
use super::output::{Conclusion, colour, headline, placed, write};
use super::replay::save_trace;
pub(super) use options::Options;

/// How many characters the longest bar of the histogram has.
const BAR_LENGTH: u64 = 40;
const FAILED_IN_TEXT: usize = 10;
const FAILED_IN_JSON: usize = 1000;

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let model = limit.load(&options.model, settings)?;
    let path = options.simulation.clone().or_else(|| Simulation::find(&model, &options.model, &Disk));
    let simulation = limit.all_or_nothing(|| Simulation::load(&model, &path.unwrap_or_default(), &Disk))?;
    let experiment = options.experiment(&simulation);

    let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} runs  {msg}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    let progress = |results: &Results| {
        bar.set_length(results.planned);
        bar.set_position(results.runs);
        bar.set_message(results.estimate_text().unwrap_or_default());
    };
    let results = limit.run(|| simulation.run(&experiment, options.threads.map_or(0, |it| it.get().into()), progress));
    bar.finish_and_clear();
    let results = results?;

    let mut diagnostics = [model.warnings(), simulation.warnings()].concat();
    let (mut text, mut json) = (text(&simulation, &results), json(&simulation, &results));
    if let Some(number) = options.show_run {
        let run = simulation.replay(&experiment, number)?;
        let steps =
            run.times.iter().zip(run.steps.iter().map(|step| step.label(&model, Notation::Ascii))).collect_vec();
        text += &format!("\n\nRun {number}");
        text.extend(steps.iter().map(|(time, label)| format!("\n  {:>10}  {label}", seconds(**time))));
        json["trace"] = steps.iter().map(|(time, label)| json!({ "time": time, "label": label })).collect();
    }
    match (&options.save_trace, options.show_run.or(results.witness())) {
        (Some(path), Some(number)) => match save(path, &simulation, simulation.replay(&experiment, number)?, number) {
            Ok(note) => text += &note,
            Err(error) => diagnostics.push(error),
        },
        (Some(_), None) => text += "\n  no trace was saved, as no run failed; name one with --show-run",
        (None, _) => {}
    }
    let status = results.verdict().into();
    Ok(Conclusion { status, text, json, report: Report { sources: simulation.sources().clone(), diagnostics } })
}

fn save(path: &Path, simulation: &Simulation, run: TimedRun, number: u64) -> Result<String, Diagnostic> {
    let model = simulation.model();
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
        return save_trace(path, &Animator::new(model), &Timeline::of(run.steps), &format!("Run {number}"), &[]);
    }
    write(path, run.to_json(model).as_bytes()).map(|()| format!("\n  saved run {number} to {}", path.display()))
}

fn json(simulation: &Simulation, results: &Results) -> Json {
    let (estimate, histogram) = (results.estimate(), results.histogram());
    let [probability, mean] =
        [true, false].map(|wanted| estimate.filter(|_| results.experiment.measure.is_property() == wanted));
    let problems = results.problems.iter().map(
        |it| json!({ "run": it.run, "is_cut": it.fault.is_cut(), "message": placed(&it.fault, simulation.sources()) }),
    );
    let operations =
        results.operations.iter().map(|it| json!({ "name": it.name, "executed": it.executed, "enabled": it.enabled }));
    let bars = histogram.bars.iter().map(|it| json!({ "from": it.from, "passed": it.passed, "failed": it.failed }));
    json!({
        "runs": results.runs,
        "probability": probability.map(|it| it.value),
        "mean": mean.map(|it| it.value),
        "interval": estimate.map(|it| [it.low, it.high]),
        "p_value": results.p_value(),
        "counted": results.counted(),
        "failures": results.failures,
        "failed": results.failed[..results.failed.len().min(FAILED_IN_JSON)],
        "stalled": results.stalled,
        "steps": results.steps,
        "stopped": results.stopped,
        "problems": problems.collect::<Json>(),
        "operations": operations.collect::<Json>(),
        "histogram": { "title": histogram.title, "width": histogram.width, "bars": bars.collect::<Json>() },
    })
}

fn text(simulation: &Simulation, results: &Results) -> String {
    let mut lines = [vec![results.experiment.to_string()], results.details()].concat();
    lines.extend(
        results.problems.iter().map(|it| format!("run {}: {}", it.run, placed(&it.fault, simulation.sources()))),
    );
    if results.failures > 0 {
        let more = if results.failures > FAILED_IN_TEXT as u64 { ", …" } else { "" };
        lines.push(format!("failed runs: {}{more}", results.failed.iter().take(FAILED_IN_TEXT).join(", ")));
    }
    let tables = [histogram(&results.histogram()), operations(results)];
    lines.extend(tables.into_iter().filter(|it| it.len() > 1).flat_map(|table| [vec![String::new()], table].concat()));
    let lines = lines.iter().map(|line| format!("  {line}").trim_end().to_owned());
    [headline(colour(results.verdict()), &results.summary())].into_iter().chain(lines).join("\n")
}

fn histogram(histogram: &Histogram) -> Vec<String> {
    let most = histogram.bars.iter().map(|bar| bar.passed + bar.failed).max().unwrap_or(1);
    let blocks = |block: &str, count: u64| block.repeat((count * BAR_LENGTH).div_ceil(most) as usize);
    let legend = if histogram.bars.iter().any(|bar| bar.failed > 0) { " (░ failed)" } else { "" };
    let rows = histogram.bars.iter().filter(|bar| bar.passed + bar.failed > 0).map(|bar| {
        let (from, count) = (histogram.label(bar.from), HumanCount(bar.passed + bar.failed).to_string());
        format!("{from:>10} {count:>10} {}{}", blocks("█", bar.passed), blocks("░", bar.failed))
    });
    [format!("{}{legend}", histogram.title)].into_iter().chain(rows).collect()
}

fn operations(results: &Results) -> Vec<String> {
    let width = results.operations.iter().map(|it| it.name.chars().count()).fold("operation".len(), usize::max);
    let row = |name: &str, [executed, enabled, share]: [String; 3]| {
        format!("{name:width$} {executed:>13} {enabled:>13} {share:>7}")
    };
    let rows = results.operations.iter().filter(|_| results.experiment.statistics).map(|it| row(&it.name, it.cells()));
    [row("operation", ["executed", "enabled", "share"].map(str::to_owned))].into_iter().chain(rows).collect()
}
