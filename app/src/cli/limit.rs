//! What ends a subcommand early: its time limit, Ctrl-C, or a lack of memory.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::Value as Json;
use signal_hook::consts::SIGINT;
use skep_kernel::{Control, Diagnostic, Disk, Fault, Model, Report, Settings, Verdict, load};

use super::output::{Conclusion, Status, verdict_line};
use crate::panics::caught;

const LOOK_INTERVAL: Duration = Duration::from_millis(20);
/// How long work that was told to stop may take to say what it has found.
const PATIENCE: Duration = Duration::from_secs(2);
const SHORT_PATIENCE: Duration = Duration::from_millis(30);

/// A subcommand's options, and its time limit.
#[derive(Args)]
#[group(skip)]
pub(super) struct Limited<Options: Args> {
    #[command(flatten)]
    options: Options,
    /// Stop after this long, loading included
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("give a number of seconds")
}

pub(super) struct Limit {
    /// For the whole run.
    pub time: Duration,
    started: Instant,
    control: Control,
    is_json: bool,
    /// The subcommand's keys when it has found nothing.
    blank: Json,
    has_nothing_to_lose: AtomicBool,
    was_interrupted: Arc<AtomicBool>,
    /// Whoever sets it prints the one conclusion.
    is_concluded: AtomicBool,
}

type Subcommand<Options> = fn(&Options, &Settings, &Limit) -> Result<Conclusion, Report>;

impl<Options: Args> Limited<Options> {
    /// Prints the conclusion, and ends the program.
    pub fn run(&self, subcommand: Subcommand<Options>, settings: &Settings, is_json: bool, blank: Json) -> ! {
        let time = self.time_limit.unwrap_or(Duration::MAX);
        let control = Control::new().with_time_limit(time).with_memory_guard();
        let (has_nothing_to_lose, was_interrupted, is_concluded) = Default::default();
        let started = Instant::now();
        let limit =
            Limit { time, started, control, is_json, blank, has_nothing_to_lose, was_interrupted, is_concluded };
        // Without the handler, Ctrl-C still ends the program.
        _ = signal_hook::flag::register(SIGINT, limit.was_interrupted.clone());
        std::thread::scope(|scope| {
            scope.spawn(|| limit.watch());
            let outcome = caught(|| subcommand(&self.options, settings, &limit));
            let outcome = outcome.unwrap_or_else(|panic| Err(Diagnostic::error(None, panic).into()));
            limit.conclude(outcome.unwrap_or_else(Conclusion::from))
        })
    }
}

impl Limit {
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        self.control.run(work)
    }

    /// For work that must end when this much of the run's time has passed.
    pub fn until(&self, time: Duration) -> Control {
        self.control.clone().with_time_limit(time.saturating_sub(self.started.elapsed()))
    }

    /// For work that has nothing to show once it is stopped. The run then ends at once, whatever the work is doing.
    pub fn all_or_nothing<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.has_nothing_to_lose.swap(true, Ordering::Relaxed);
        let result = self.run(|| {
            let result = work();
            Control::checkpoint().map(|()| result)
        });
        self.has_nothing_to_lose.store(outer, Ordering::Relaxed);
        result.unwrap_or_else(|reason| self.give_up(&reason))
    }

    pub fn load(&self, path: &Path, settings: &Settings) -> Result<Model, Report> {
        self.all_or_nothing(|| load(path, &Disk, settings))
    }

    /// Passes on Ctrl-C, and ends a run that does not notice that it was told to stop.
    fn watch(&self) {
        while !self.was_interrupted.load(Ordering::Relaxed) && self.started.elapsed() < self.time {
            std::thread::sleep(LOOK_INTERVAL);
        }
        let stopped = Instant::now();
        let patience = || if self.has_nothing_to_lose.load(Ordering::Relaxed) { SHORT_PATIENCE } else { PATIENCE };
        loop {
            if self.was_interrupted.load(Ordering::Relaxed) {
                self.control.cancel();
            }
            if stopped.elapsed() >= patience() {
                match self.run(Control::checkpoint) {
                    // The conclusion is still being printed, perhaps to a reader that is not reading.
                    _ if self.is_concluded.load(Ordering::SeqCst) => self.die_if_interrupted(),
                    reason => reason.unwrap_or_else(|reason| self.give_up(&reason)),
                }
            }
            std::thread::sleep(LOOK_INTERVAL / 2);
        }
    }

    pub fn give_up(&self, reason: &Fault) -> ! {
        let (text, mut json) = (format!("{reason} before there was a result"), self.blank.clone());
        json["stopped"] = reason.message().into();
        let text = verdict_line(Verdict::Incomplete, &text);
        self.conclude(Conclusion { status: Status::Incomplete, text, json, report: Report::default() })
    }

    fn conclude(&self, conclusion: Conclusion) -> ! {
        let is_second = self.is_concluded.swap(true, Ordering::SeqCst);
        if is_second {
            loop {
                std::thread::park();
            }
        }
        let status = conclusion.print(self.is_json);
        self.die_if_interrupted();
        std::process::exit(status.into())
    }

    /// A shell stops its script only if the signal itself has ended the program.
    fn die_if_interrupted(&self) {
        if self.was_interrupted.load(Ordering::Relaxed) {
            _ = signal_hook::low_level::emulate_default_handler(SIGINT);
        }
    }
}
