//! Hypothesis tests, estimates and statistics over simulated runs.

use std::path::Path;

use itertools::Itertools;
use skep_model::Type;
use skep_simulate::{Claim, Experiment, Results, Simulation};
use skep_value::Fault;

use super::inspection::{Column, Inspection};
use super::{Conclusion, Job, Seen};
use crate::validation::{Line, Outcome, Scenario, Sheet, Status, counted};

impl Job<'_> {
    pub(super) fn simulate(&mut self, file: &Path, experiment: &Experiment, predicate: &str) -> Conclusion {
        let inspects = !predicate.trim().is_empty();
        let experiment = Experiment { statistics: experiment.statistics || inspects, ..experiment.clone() };
        let simulation = Simulation::load(self.model, file, self.files)?;
        let results = simulation.run(&experiment, 0, |_| ())?;
        let mut outcome = Outcome { is_error: results.error().is_some(), ..judge(&results, inspects) };
        outcome.summary.extend(simulation.warnings().first().map(|warning| format!("; {warning}")));
        outcome.summary += if self.trace.is_empty() { "" } else { " (each run from the root)" };
        outcome.sheets =
            [histogram(&results), operations(&results)].into_iter().filter(|it| !it.rows.is_empty()).collect();
        // A run that was given up is too long to show.
        if let Some(number) = results.witness().filter(|&number| results.stopped.is_none() || number < results.runs) {
            let run = simulation.replay(&experiment, number)?;
            let mut scenario = Scenario::of(self.model, format!("Run {number}"), &run.steps);
            scenario
                .steps
                .iter_mut()
                .zip(run.times)
                .for_each(|(step, time)| step.caption = format!("at {}", skep_simulate::seconds(time)));
            outcome.scenarios.push(scenario);
        }
        self.trail.seen.push(Seen::Runs(simulation, Box::new(experiment), results.runs));
        if !inspects || outcome.status != Status::Passed {
            return Ok(outcome);
        }
        let counts = |name, count: &dyn Fn(&skep_simulate::OperationCount) -> Option<u64>| {
            let mut column =
                Column::counts(name, results.operations.iter().map(|it| (&*it.name, count(it).unwrap_or(0) as usize)));
            let unknown = results.operations.iter().find(|it| count(it).is_none());
            column.doubt =
                unknown.map(|it| Fault::cut(format!("it is not always known whether `{}` is enabled", it.name)));
            column
        };
        let columns = vec![
            Column::new("runs", Type::Integer, results.runs as usize),
            Column::new("steps", Type::Integer, results.steps as usize),
            counts("executed", &|it| Some(it.executed)),
            counts("enabled", &|it| it.enabled),
        ];
        let passed = format!("{}; the predicate holds", outcome.summary);
        let inspected = self.inspect(Inspection { columns, evidence: outcome, ..Inspection::default() }, predicate)?;
        // Counts of random runs are nothing to accept as they are.
        let summary = if inspected.status == Status::Passed { passed } else { inspected.summary };
        Ok(Outcome { acceptance: None, summary, ..inspected })
    }
}

fn judge(results: &Results, inspects: bool) -> Outcome {
    let is_unjudged = results.experiment.claim == Claim::None && !inspects && results.failures > 0;
    let remarks = [
        results.stopped.clone().or(results.problems.first().map(|problem| problem.fault.to_string())),
        (results.empty > 0).then(|| format!("{} left out, with nothing to measure", counted(results.empty, "run"))),
        is_unjudged.then(|| format!("{} failed, and no claim says how many may", counted(results.failures, "run"))),
    ];
    let status = Status::from(results.verdict()).max(if is_unjudged { Status::Undecided } else { Status::Passed });
    Outcome::new(status, std::iter::once(results.summary()).chain(remarks.into_iter().flatten()).join("; "))
}

fn histogram(results: &Results) -> Sheet {
    let histogram = results.histogram();
    let most = histogram.bars.iter().map(|bar| bar.passed + bar.failed).max().unwrap_or(0).max(1);
    let rows = histogram.bars.iter().map(|bar| Line {
        share: Some((bar.passed + bar.failed) as f32 / most as f32),
        ..[histogram.label(bar.from), (bar.passed + bar.failed).to_string(), bar.failed.to_string()].into()
    });
    Sheet::new(&[&histogram.title, "Runs", "Failed"], rows)
}

fn operations(results: &Results) -> Sheet {
    let rows = results.operations.iter().filter(|_| results.experiment.statistics).map(|it| {
        [it.name.to_string(), it.executed.to_string(), it.enabled.map_or("unknown".into(), |count| count.to_string())]
    });
    Sheet::new(&["Operation", "Executed", "Enabled"], rows)
}
