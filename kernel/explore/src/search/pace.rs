//! Sizes the runs by the time that recent states took, so that cheap and costly ones are shared equally well.

use std::time::{Duration, Instant};

use super::harvest::Harvest;

/// A run should take about this long: enough to hide the cost of handing it over.
const RUN_TIME: Duration = Duration::from_micros(200);
const MAX_RUN: usize = 512;
/// However few states took this many steps, the clock is read.
const LOOK_EVERY: u64 = 8192;

#[derive(Default)]
pub(super) struct Pace {
    /// How many states take the time of a run. 0 if a single one takes more, and at the start.
    fitting: usize,
    /// When that was last worked out, and what was done since.
    since: Option<Instant>,
    states: usize,
    work: u64,
}

impl Pace {
    /// `threads` is how many were at work.
    #[inline]
    pub fn note(&mut self, harvest: &Harvest, threads: usize) {
        self.states += harvest.expanded.len();
        self.work += harvest.work;
        if self.work >= LOOK_EVERY * threads as u64 || self.states > 2 * threads * self.fitting {
            self.revise(threads);
        }
    }

    fn revise(&mut self, threads: usize) {
        let taken = self.since.map_or(RUN_TIME, |since| since.elapsed()).as_nanos() * threads as u128;
        // Harvests that had to wait for an earlier one arrive at once, and then seem cheap.
        let most = if threads == 1 { MAX_RUN } else { MAX_RUN.min(2 * self.fitting + 1) };
        let fitting = (RUN_TIME.as_nanos() * self.states as u128 / taken.max(1)).min(most as u128) as usize;
        *self = Self { fitting, since: Some(Instant::now()), states: 0, work: 0 };
    }

    #[inline]
    pub fn run(&self) -> usize {
        self.fitting.max(1)
    }

    /// Fewer states than this are done before a thread would have started.
    #[inline]
    pub fn enough_to_share(&self) -> usize {
        (self.fitting * 4).max(2)
    }

    /// How many runs may be under way for each thread. They keep the others busy while a large store grows, but each
    /// takes memory, and a costly state may have millions of successors.
    pub fn backlog(&self, stored: usize) -> usize {
        if self.fitting == 0 { 4 } else { (stored >> 13).clamp(4, 32) }
    }
}
