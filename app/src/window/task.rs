//! Kernel work, off the window's thread.
//!
//! Whoever wants a result owns its [`Task`]. Dropping the task cancels the work, so a stale result has nowhere to
//! arrive.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use egui::mutex::Mutex;
use skep_kernel::{Control, DEEP_STACK};

/// How long a job may hold up the queue before it is left alone with its thread.
const PATIENCE: Duration = Duration::from_millis(15);

/// How long an old view may stand in for one that is being computed.
pub const GRACE: Duration = Duration::from_millis(120);

type Job = Box<dyn FnOnce() + Send>;

pub enum Progress<'a, T> {
    Working,
    Done(&'a T),
    /// The work was stopped or panicked. The text is for the user.
    Failed(&'a str),
}

pub struct Task<T> {
    result: Arc<OnceLock<Result<T, String>>>,
    control: Control,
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
    queue: Sender<Job>,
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
        self.start(self.unfinished.clone(), work)
    }

    /// For work that shows its own progress. It does not count as being busy, and [`Self::stop_all`] spares it.
    pub fn spawn_aside<T: Send + Sync + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        self.start(Arc::default(), work)
    }

    fn start<T: Send + Sync + 'static>(
        &self,
        unfinished: Arc<Mutex<Unfinished>>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Task<T> {
        let task = Task { result: Arc::default(), control: Control::new().with_memory_guard() };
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
                let outcome = catch_unwind(AssertUnwindSafe(|| control.run(work)));
                // What interrupted work returns is no answer.
                if !control.is_cancelled() {
                    result.get_or_init(|| outcome.map_err(|panic| describe(&*panic)));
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

fn dispatch(jobs: Receiver<Job>) {
    let mut idle = None;
    for job in jobs {
        let (inbox, finished) = idle.take().unwrap_or_else(start_worker);
        if inbox.send(job).is_ok() && finished.recv_timeout(PATIENCE).is_ok() {
            idle = Some((inbox, finished));
        }
    }
}

fn start_worker() -> (Sender<Job>, Receiver<()>) {
    let ((inbox, jobs), (finish, finished)) = (channel::<Job>(), channel());
    let work = move || {
        jobs.into_iter().try_for_each(|job| {
            job();
            finish.send(())
        })
    };
    std::thread::Builder::new().name("kernel".into()).stack_size(DEEP_STACK).spawn(work).expect("a thread can start");
    (inbox, finished)
}

fn describe(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("Internal error: {}", text.unwrap_or("no message"))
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
