//! Sizes the runs by the work that recent states took, so that cheap and costly ones are shared equally well.

use super::harvest::Harvest;

/// A run should take about this many steps: enough to hide the cost of handing it over.
const RUN_WORK: u64 = 8192;
const MAX_RUN: u64 = 512;

#[derive(Default)]
pub(super) struct Pace {
    /// How many states take the work of a run. 0 if a single one takes more, and at the start.
    fitting: usize,
    /// Since that was last worked out.
    states: u64,
    work: u64,
}

impl Pace {
    #[inline]
    pub fn note(&mut self, harvest: &Harvest) {
        self.states += harvest.expanded.len() as u64;
        self.work += harvest.work;
        if self.work >= RUN_WORK || self.states > 2 * self.fitting as u64 {
            let fitting = (RUN_WORK * self.states / self.work.max(1)).min(MAX_RUN);
            *self = Self { fitting: fitting as usize, ..Self::default() };
        }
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

    /// How many runs may be under way for each thread. A costly state may have millions of successors.
    pub fn backlog(&self) -> usize {
        if self.fitting == 0 { 4 } else { 32 }
    }
}
