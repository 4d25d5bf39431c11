//! Cancellation and time limits. Every loop that can run long calls [`tick`].

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Bulky, Fault, FaultKind, Result};

/// How much work passes between two looks at the clock.
const INTERVAL: i64 = 4096;
/// Work of this many steps ends within a few hundredths of a second, so nothing needs to interrupt it.
pub(crate) const BRIEF: usize = 1 << 18;
const WAITING_INTERVAL: Duration = Duration::from_millis(5);
const MEMORY_INTERVAL: Duration = Duration::from_millis(200);
const MEMORY_RESERVE: u64 = 256 << 20;

thread_local! {
    static UNTIL_CHECK: Cell<i64> = const { Cell::new(0) };
    static ALLOWANCE: Cell<i64> = const { Cell::new(i64::MAX) };
    static PROGRESS: Cell<u64> = const { Cell::new(0) };
    static ACTIVE: RefCell<Vec<Control>> = const { RefCell::new(Vec::new()) };
}

/// A handle that stops a job. Clones share it, also across threads.
#[derive(Clone, Debug, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    memory: Option<Arc<MemoryGuard>>,
}

#[derive(Debug)]
struct MemoryGuard {
    last_look: Mutex<Instant>,
    /// It stays stopped, as at a deadline, so that no half-done work is taken for a result.
    has_stopped: AtomicBool,
}

impl MemoryGuard {
    fn stops(&self) -> bool {
        if let Ok(mut last_look) = self.last_look.try_lock()
            && last_look.elapsed() >= MEMORY_INTERVAL
        {
            *last_look = Instant::now();
            self.has_stopped.fetch_or(is_memory_short(), Ordering::Relaxed);
        }
        self.has_stopped.load(Ordering::Relaxed)
    }
}

impl Control {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(limit), ..self }
    }

    /// Also stops the job while there is still enough memory to report what it found.
    pub fn with_memory_guard(self) -> Self {
        let guard = MemoryGuard { last_look: Mutex::new(Instant::now()), has_stopped: AtomicBool::new(false) };
        Self { memory: Some(Arc::new(guard)), ..self }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Runs `work`, whose kernel calls end with [`FaultKind::Interrupted`] once this control stops.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Deactivate;
        impl Drop for Deactivate {
            fn drop(&mut self) {
                ACTIVE.with_borrow_mut(Vec::pop);
            }
        }
        ACTIVE.with_borrow_mut(|active| active.push(self.clone()));
        UNTIL_CHECK.set(0);
        let _deactivate = Deactivate;
        skep_syntax::with_deep_stack(work)
    }

    /// The controls that govern this thread, for a job to pass on to its workers.
    pub fn active() -> Vec<Control> {
        ACTIVE.with_borrow(Vec::clone)
    }

    /// Fails if this thread's work has been told to stop, for whatever reason.
    pub fn checkpoint() -> Result<()> {
        ACTIVE.with_borrow(|active| active.iter().try_for_each(Control::check))
    }

    /// The same as a question. It may be asked while the thread ends.
    pub(crate) fn has_stopped() -> bool {
        ACTIVE.try_with(|_| Self::checkpoint().is_err()).unwrap_or(false)
    }

    fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Fault::new(FaultKind::Interrupted, "cancelled"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Fault::new(FaultKind::Interrupted, "the time limit was reached"))
        } else if self.memory.as_ref().is_some_and(|memory| memory.stops()) {
            Err(Fault::new(FaultKind::Interrupted, "memory is running out"))
        } else {
            Ok(())
        }
    }
}

/// Whether there is too little left for the largest table of this process to double.
fn is_memory_short() -> bool {
    let mut system = System::new();
    let Ok(process) = sysinfo::get_current_pid() else { return false };
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[process]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let used = system.process(process).map_or(0, |process| process.memory());
    let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    used > MEMORY_RESERVE && system.available_memory().min(allowed) < used / 2 + MEMORY_RESERVE
}

#[inline]
pub fn tick() -> Result<()> {
    spend(1)
}

/// Accounts for `work` small steps.
#[inline]
pub fn spend(work: usize) -> Result<()> {
    let left = UNTIL_CHECK.get() - work as i64;
    UNTIL_CHECK.set(left);
    if left < 0 { check(left) } else { Ok(()) }
}

/// Accounts for work that cannot fail. The next [`tick`] looks at the clock if that is due.
#[inline]
pub fn charge(work: usize) {
    UNTIL_CHECK.set(UNTIL_CHECK.get() - work as i64);
}

/// Runs a job of about `work` steps that cannot [`tick`], such as a sort. A long one gets a thread of its own, and
/// an interruption leaves it there to finish unheard.
#[inline]
pub fn aside<T: Send + 'static>(work: usize, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if work <= BRIEF { Ok(job()) } else { wait_for(work, job) }
}

#[cold]
fn wait_for<T: Send + 'static>(work: usize, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if let Err(interruption) = spend(work) {
        drop(Bulky::from(job));
        return Err(interruption);
    }
    // Dropping the sender ends the wait, also in a panic.
    let ((sender, ended), controls) = (mpsc::channel::<()>(), Control::active());
    let thread = std::thread::spawn(move || {
        let _sender = sender;
        ACTIVE.set(controls);
        skep_syntax::with_deep_stack(job)
    });
    while ended.recv_timeout(WAITING_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        Control::checkpoint()?;
    }
    Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// About how many steps this thread has taken.
#[inline]
pub fn progress() -> u64 {
    PROGRESS.get() + (INTERVAL - UNTIL_CHECK.get()).max(0) as u64
}

#[cold]
fn check(overdrawn: i64) -> Result<()> {
    UNTIL_CHECK.set(0);
    Control::checkpoint()?;
    ALLOWANCE.set(ALLOWANCE.get() + overdrawn - INTERVAL);
    if ALLOWANCE.get() < 0 {
        return Err(Fault::new(FaultKind::Interrupted, "this takes too many steps"));
    }
    PROGRESS.set(PROGRESS.get() + (INTERVAL - overdrawn) as u64);
    UNTIL_CHECK.set(INTERVAL);
    Ok(())
}

/// Runs `work`, interrupting it after about `steps` steps. Unlike a time limit, this is repeatable.
pub fn with_allowance<T>(steps: u32, work: impl FnOnce() -> T) -> T {
    let outer = ALLOWANCE.get();
    let granted = outer.min(steps.into());
    ALLOWANCE.set(granted);
    // The caller's own count is settled afterwards, so that many short calls still lead to a check.
    let until_check = UNTIL_CHECK.replace(INTERVAL);
    let result = work();
    ALLOWANCE.set(outer - (granted - ALLOWANCE.get()));
    UNTIL_CHECK.set(until_check - (INTERVAL - UNTIL_CHECK.get()));
    result
}
