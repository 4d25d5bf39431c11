//! Kernel work, off the window's thread.
//!
//! Whoever wants a result owns its [`Task`]. Dropping the task cancels the work, so a stale result has nowhere to
//! arrive.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use egui::mutex::Mutex;
use skep_kernel::{Control, DEEP_STACK, Report};

use super::update::plain_report;
use crate::panics::caught;

/// How long a job may hold up the queue before it is left alone with its thread.
const PATIENCE: Duration = Duration::from_millis(15);

/// How long an old view may stand in for one that is being computed.
pub const GRACE: Duration = Duration::from_millis(120);

type Work = Box<dyn FnOnce() + Send>;

pub enum Progress<'a, T> {
    Working,
    Done(&'a T),
    /// The work was stopped or panicked. The text is for the user.
    Failed(&'a str),
}

pub struct Task<T> {
    result: Arc<OnceLock<Result<T, String>>>,
    control: Control,
    /// How many a search has found so far.
    states: Arc<AtomicUsize>,
}

impl<T> Task<T> {
    pub fn progress(&self) -> Progress<'_, T> {
        match self.result.get() {
            Some(Ok(value)) => Progress::Done(value),
            Some(Err(reason)) => Progress::Failed(reason),
            None if self.control.is_cancelled() => Progress::Failed("Stopped before it had an answer"),
            None => Progress::Working,
        }
    }

    pub fn done(&self) -> Option<&T> {
        self.result.get()?.as_ref().ok()
    }

    /// The result of work that is over.
    pub fn take(mut self) -> Result<T, String> {
        if let Progress::Failed(reason) = self.progress() {
            return Err(reason.to_owned());
        }
        // The worker lets go of the result just after it has set it.
        while Arc::strong_count(&self.result) > 1 {
            std::thread::yield_now();
        }
        Arc::get_mut(&mut self.result).and_then(OnceLock::take).unwrap_or_else(|| Err("It gave no answer".into()))
    }

    pub fn is_working(&self) -> bool {
        matches!(self.progress(), Progress::Working)
    }

    pub fn states(&self) -> usize {
        self.states.load(Ordering::Relaxed)
    }
}

impl<T: Clone> Task<Result<T, Report>> {
    /// `None` while it runs.
    pub fn outcome(&self) -> Option<Result<T, Report>> {
        match self.progress() {
            Progress::Working => None,
            Progress::Done(result) => Some(result.clone()),
            Progress::Failed(reason) => Some(Err(plain_report(reason))),
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

#[derive(Default)]
struct Unfinished {
    issued: u64,
    jobs: BTreeMap<u64, (Instant, Control)>,
}

/// Runs tasks in order on one thread, and on more when one of them takes long.
#[derive(Clone)]
pub struct Workers {
    queue: Sender<Work>,
    unfinished: Arc<Mutex<Unfinished>>,
    ctx: egui::Context,
}

impl Workers {
    pub fn new(ctx: &egui::Context) -> Self {
        let (queue, jobs) = channel();
        std::thread::spawn(move || dispatch(jobs));
        Self { queue, unfinished: Arc::default(), ctx: ctx.clone() }
    }

    pub fn context(&self) -> &egui::Context {
        &self.ctx
    }

    pub fn spawn<T: Send + Sync + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        self.attempt(|| Ok(work()))
    }

    /// For work that can fail. Its error is for the user.
    pub fn attempt<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Task<T> {
        self.start(self.unfinished.clone(), work)
    }

    /// For work that shows its own progress. It does not count as being busy, and [`Self::stop_all`] spares it.
    pub fn spawn_aside<T: Send + Sync + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        self.start(Arc::default(), || Ok(work()))
    }

    /// Runs aside, for a limited time. The work is given a function that takes its count of states.
    pub fn spawn_search<T: Send + Sync + 'static>(
        &self,
        limit: Duration,
        work: impl FnOnce(&dyn Fn(usize)) -> T + Send + 'static,
    ) -> Task<T> {
        let (states, control) = (Arc::<AtomicUsize>::default(), Control::new().with_time_limit(limit));
        let found = states.clone();
        let mut task = self.spawn_aside(move || control.run(|| work(&|count| found.store(count, Ordering::Relaxed))));
        task.states = states;
        task
    }

    fn start<T: Send + Sync + 'static>(
        &self,
        unfinished: Arc<Mutex<Unfinished>>,
        work: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Task<T> {
        let task = Task { result: Arc::default(), control: Control::new().with_memory_guard(), states: Arc::default() };
        let (result, control) = (task.result.clone(), task.control.clone());
        let ctx = self.ctx.clone();
        let ticket = {
            let mut unfinished = unfinished.lock();
            unfinished.issued += 1;
            let ticket = unfinished.issued;
            unfinished.jobs.insert(ticket, (Instant::now(), control.clone()));
            ticket
        };
        let job = move || {
            if !control.is_cancelled() {
                let outcome = caught(|| control.run(work)).flatten();
                // What interrupted work returns is no answer.
                if !control.is_cancelled() {
                    result.get_or_init(|| outcome);
                }
            }
            drop(result);
            unfinished.lock().jobs.remove(&ticket);
            ctx.request_repaint();
        };
        self.queue.send(Box::new(job)).expect("the dispatcher outlives the queue");
        task
    }

    /// The age of the oldest task that is still wanted.
    pub fn busy_for(&self) -> Option<Duration> {
        let unfinished = self.unfinished.lock();
        unfinished.jobs.values().find(|(_, control)| !control.is_cancelled()).map(|(since, _)| since.elapsed())
    }

    pub fn stop_all(&self) {
        self.unfinished.lock().jobs.values().for_each(|(_, control)| control.cancel());
    }
}

fn dispatch(jobs: Receiver<Work>) {
    let mut idle = None;
    for job in jobs {
        let (inbox, finished) = idle.take().unwrap_or_else(start_worker);
        if inbox.send(job).is_ok() && finished.recv_timeout(PATIENCE).is_ok() {
            idle = Some((inbox, finished));
        }
    }
}

fn start_worker() -> (Sender<Work>, Receiver<()>) {
    let ((inbox, jobs), (finish, finished)) = (channel::<Work>(), channel());
    let work = move || {
        jobs.into_iter().try_for_each(|job| {
            job();
            finish.send(())
        })
    };
    std::thread::Builder::new().name("kernel".into()).stack_size(DEEP_STACK).spawn(work).expect("a thread can start");
    (inbox, finished)
}

/// A result that is kept up with what it depends on. It changes only when it is polled, so a frame sees one result.
///
/// A new `Ask` cancels the work in hand. A new `Stamp` waits for it, so that a steady stream of them still shows.
pub struct Job<T, Ask = (), Stamp = ()> {
    started: Option<(Ask, Stamp)>,
    task: Option<Task<T>>,
    result: Option<Result<T, String>>,
    is_answered: bool,
}

impl<T, Ask, Stamp> Default for Job<T, Ask, Stamp> {
    fn default() -> Self {
        Self { started: None, task: None, result: None, is_answered: false }
    }
}

impl<T> From<Task<T>> for Job<T> {
    fn from(task: Task<T>) -> Self {
        Self { started: Some(((), ())), task: Some(task), ..Self::default() }
    }
}

impl<T, Ask: PartialEq, Stamp: PartialEq> Job<T, Ask, Stamp> {
    /// It may still be that of an earlier question.
    pub fn result(&self) -> Option<&T> {
        self.result.as_ref()?.as_ref().ok()
    }

    /// The result, if it is for this very question.
    pub fn answer(&self, ask: &Ask) -> Option<&T> {
        self.result().filter(|_| self.is_answered && self.started.as_ref().is_some_and(|it| it.0 == *ask))
    }

    pub fn stamp(&self) -> Option<&Stamp> {
        self.started.as_ref().map(|started| &started.1)
    }

    pub fn result_mut(&mut self) -> Option<&mut T> {
        self.result.as_mut()?.as_mut().ok()
    }

    /// Why the work gave no result.
    pub fn failure(&self) -> Option<&str> {
        self.result.as_ref()?.as_ref().err().map(String::as_str)
    }

    pub fn is_started(&self) -> bool {
        self.started.is_some()
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    /// Returns whether a result has just arrived.
    pub fn poll(&mut self) -> bool {
        let Some(task) = self.task.take_if(|task| !task.is_working()) else { return false };
        (self.result, self.is_answered) = (Some(task.take()), true);
        true
    }

    pub fn want(&mut self, ask: Ask, stamp: Stamp, start: impl FnOnce(&Ask) -> Task<T>) {
        let is_new = self.started.as_ref().is_none_or(|started| started.0 != ask);
        if is_new || self.task.is_none() && self.stamp() != Some(&stamp) {
            self.is_answered &= !is_new;
            (self.task, self.started) = (Some(start(&ask)), Some((ask, stamp)));
        }
    }

    /// Drops the work that nobody looks at any more.
    pub fn rest(&mut self) {
        if self.task.take().is_some() {
            self.started = None;
        }
    }

    /// Forgets a failure, so that the work starts again when it is next wanted.
    pub fn retry(&mut self) {
        if self.failure().is_some() {
            *self = Self::default();
        }
    }
}

/// Something that is made of tasks.
pub trait Pending {
    fn is_pending(&self) -> bool;
}

/// A view and its replacement. The old one stays for a moment, so quick work causes no flicker.
pub struct Smooth<T> {
    shown: T,
    next: Option<(T, Instant)>,
}

impl<T: Pending> Smooth<T> {
    pub fn new(shown: T) -> Self {
        Self { shown, next: None }
    }

    pub fn shown(&self) -> &T {
        &self.shown
    }

    pub fn latest(&self) -> &T {
        self.next.as_ref().map_or(&self.shown, |(next, _)| next)
    }

    pub fn is_current(&self) -> bool {
        self.next.is_none()
    }

    pub fn replace(&mut self, next: T) {
        let since = self.next.take().map_or_else(Instant::now, |(_, since)| since);
        self.next = Some((next, since));
    }

    pub fn poll(&mut self) {
        if let Some((next, _)) = self.next.take_if(|(next, since)| !next.is_pending() || since.elapsed() >= GRACE) {
            self.shown = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome<T: Clone>(task: &Task<T>) -> Result<T, String> {
        loop {
            match task.progress() {
                Progress::Working => std::thread::yield_now(),
                Progress::Done(value) => return Ok(value.clone()),
                Progress::Failed(reason) => return Err(reason.to_owned()),
            }
        }
    }

    #[test]
    fn a_panic_fails_only_its_task() {
        let workers = Workers::new(&egui::Context::default());
        let (broken, sound) = (workers.spawn(|| -> u8 { panic!("oops") }), workers.spawn(|| 7));
        assert_eq!((outcome(&broken), outcome(&sound)), (Err("Internal error: oops".into()), Ok(7)));
    }

    #[test]
    fn endless_work_holds_up_nothing_and_gives_no_answer_once_stopped() {
        let workers = Workers::new(&egui::Context::default());
        let (release, gate) = channel::<()>();
        let endless = workers.spawn(move || gate.recv().is_ok());
        assert_eq!(outcome(&workers.spawn(|| 7)), Ok(7));
        assert!(endless.is_working());
        workers.stop_all();
        drop(release);
        assert!(outcome(&endless).is_err());
        assert_eq!(workers.busy_for(), None);
    }
}
