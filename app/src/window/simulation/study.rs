//! An experiment in the background, and what it has found so far.

use std::sync::Arc;
use std::time::Instant;

use egui::mutex::Mutex;
use skep_kernel::simulate::{Experiment, Histogram, Results, Simulation};
use skep_kernel::{Control, Report};

use crate::window::session::Engine;
use crate::window::task::{Progress, Task};
use crate::window::update::plain_report;

pub struct Study {
    pub simulation: Simulation,
    /// Whether the model or the simulation has changed since.
    pub is_stale: bool,
    pub started: Instant,
    interim: Arc<Mutex<Interim>>,
    stop: Control,
    task: Task<Result<(Results, Histogram), Report>>,
}

#[derive(Clone, Default)]
pub struct Interim {
    pub runs: u64,
    pub planned: u64,
    pub estimate: Option<String>,
    pub histogram: Histogram,
}

pub enum Stand<'a> {
    Running(Interim),
    /// A step that cannot be interrupted may still be ending.
    Stopped(Interim),
    Done(&'a Results, &'a Histogram),
    Refused(Report),
}

impl Study {
    pub fn start(engine: &Engine, simulation: Simulation, experiment: Experiment) -> Self {
        let planned = simulation.trace_count().unwrap_or(experiment.runs);
        let (interim, stop) = (Arc::new(Mutex::new(Interim { planned, ..Interim::default() })), Control::new());
        let (subject, shared, control) = (simulation.clone(), interim.clone(), stop.clone());
        let task = engine.workers.spawn_aside(move || {
            let progress = |it: &Results| {
                let latest =
                    Interim { runs: it.runs, planned, estimate: it.estimate_text(), histogram: it.histogram() };
                *shared.lock() = latest;
            };
            let results = control.run(|| subject.run(&experiment, 0, progress))?;
            let histogram = results.histogram();
            Ok((results, histogram))
        });
        Self { simulation, is_stale: false, started: Instant::now(), interim, stop, task }
    }

    /// What was found so far stays.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn is_running(&self) -> bool {
        self.task.is_working()
    }

    pub fn stand(&self) -> Stand<'_> {
        match self.task.progress() {
            Progress::Working if self.stop.is_cancelled() => Stand::Stopped(self.interim.lock().clone()),
            Progress::Working => Stand::Running(self.interim.lock().clone()),
            Progress::Done(Ok((results, histogram))) => Stand::Done(results, histogram),
            Progress::Done(Err(report)) => Stand::Refused(report.clone()),
            Progress::Failed(reason) => Stand::Refused(plain_report(reason)),
        }
    }
}
