//! Many runs on all cores.
//!
//! Each run has a seed of its own, and batches of runs are added up in their order. So no result depends on the
//! number of threads, and any run can be made again from its number.

mod gauge;
mod histogram;
mod plan;
mod results;
mod statistics;
mod trial;
mod wording;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use skep_model::Report;
use skep_syntax::{Diagnostic, with_deep_stack};
use skep_value::{Control, FaultKind};

pub use histogram::{Bar, Histogram};
pub use results::{OperationCount, Problem, Results};
pub use statistics::Estimate;

use crate::engine::Engine;
use crate::{Experiment, Halt, Simulation, TimedRun};
use plan::Plan;
use trial::{Outcome, Trial};

const BATCHES: u64 = 256;
const LARGEST_BATCH: u64 = 1024;
const MOST_THREADS: usize = 256;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Batch = Result<Results, Box<Diagnostic>>;

impl Simulation {
    /// With `threads` 0, there is one for each core. An interrupted experiment gives what it has so far.
    ///
    /// Fails if a formula of the experiment, or one of the SimB file that a run comes to, does not fit the model.
    pub fn run(
        &self,
        experiment: &Experiment,
        threads: usize,
        progress: impl FnMut(&Results),
    ) -> Result<Results, Report> {
        let plan = &Plan::new(self, experiment)?;
        let size = (plan.runs / BATCHES).clamp(1, LARGEST_BATCH);
        let threads = if threads > 0 { threads } else { std::thread::available_parallelism().map_or(1, usize::from) };
        let (next, done, (sender, batches)) = (&AtomicU64::new(0), Control::new(), channel());
        let controls = &[Control::active(), vec![done.clone()]].concat();
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads.min(MOST_THREADS).min(plan.runs.div_ceil(size) as usize))
            {
                let work = move || {
                    let mut engine = Engine::new(&self.model);
                    while let first = next.fetch_add(size, Ordering::Relaxed)
                        && first < plan.runs
                    {
                        let batch = run_batch(plan, &mut engine, first..first.saturating_add(size).min(plan.runs));
                        let is_last = !batch.as_ref().is_ok_and(|it| it.stopped.is_none());
                        if sender.send((first, batch)).is_err() || is_last {
                            break;
                        }
                    }
                };
                scope.spawn(move || governed(controls, &work));
            }
            let results = add_up(plan, batches, progress);
            done.cancel();
            results.map_err(|error| self.report(*error))
        })
    }

    /// The steps of one run of an experiment. Runs count from 1.
    pub fn replay(&self, experiment: &Experiment, number: u64) -> Result<TimedRun, Report> {
        let plan = Plan::new(self, experiment)?;
        if !(1..=plan.runs).contains(&number) {
            return Err(Diagnostic::error(None, format!("the runs are numbered from 1 to {}", plan.runs)).into());
        }
        let (mut engine, mut results) = (Engine::new(&self.model), Results::new(&plan));
        let mut trial = Trial::new(&plan, &mut engine, &mut results, number);
        trial.record = Some(TimedRun::default());
        let halt = match with_deep_stack(|| trial.run()) {
            Ok(Outcome::Endless(fault)) => Some(fault.into()),
            outcome => outcome.err(),
        };
        Ok(TimedRun { halt, ..trial.record.unwrap_or_default() })
    }
}

fn governed(controls: &[Control], work: &dyn Fn()) {
    match controls {
        [] => work(),
        [first, rest @ ..] => first.run(|| governed(rest, work)),
    }
}

/// `runs` counts from 0.
fn run_batch(plan: &Plan, engine: &mut Engine, runs: Range<u64>) -> Batch {
    let mut results = Results::new(plan);
    for number in runs.map(|index| index + 1) {
        match Trial::new(plan, engine, &mut results, number).run() {
            Ok(Outcome::Measured(sample)) => results.add_sample(number, sample),
            Ok(Outcome::Empty) => results.empty += 1,
            Ok(Outcome::Endless(fault)) => {
                // The others would probably take as long.
                results.stopped = Some(format!("run {number} was given up"));
                results.add_undecided(number, fault);
            }
            Err(Halt::Input(error)) => return Err(error),
            Err(Halt::Fault(fault)) if fault.kind() == FaultKind::Interrupted => {
                results.stopped = Some(fault.to_string());
                break;
            }
            Err(Halt::Fault(fault)) => results.add_undecided(number, fault),
        }
        results.runs += 1;
        if results.stopped.is_some() {
            break;
        }
    }
    Ok(results)
}

fn add_up(plan: &Plan, batches: Receiver<(u64, Batch)>, mut progress: impl FnMut(&Results)) -> Batch {
    let (mut total, mut early, mut reported) = (Results::new(plan), BTreeMap::new(), Instant::now());
    for (first, batch) in batches {
        early.insert(first, batch);
        while let Some(batch) = early.remove(&total.runs) {
            total.absorb(batch?);
            if total.stopped.is_some() {
                return Ok(total);
            }
        }
        if reported.elapsed() >= PROGRESS_INTERVAL {
            progress(&total);
            reported = Instant::now();
        }
    }
    Ok(total)
}
