//! The clock, and what is waiting.
//!
//! SimB visits all activations in passes, by rank. So what is scheduled without delay runs in the same pass if its rank
//! is still to come, and otherwise in the next. With the pass in its key, one priority queue gives that order.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::terms::Cause;
use crate::script::Queueing;

/// How many activations may be waiting.
pub(super) const MOST_WAITING: usize = 100_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time: u64,
    pass: u64,
    rank: usize,
    /// Counts from 1, so that ties are first in, first out.
    ticket: u64,
}

#[derive(Clone)]
struct Entry {
    turn: Turn,
    is_single: bool,
    cause: Cause,
}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// That of the entry which was taken last.
    now: Turn,
    tickets: u64,
    entries: BinaryHeap<Reverse<Entry>>,
    /// By rank, the one entry of each single activation. Those that it replaced stay in the heap for a while.
    singles: Vec<Option<Turn>>,
    /// How many entries have not been replaced.
    waiting: usize,
}

impl Agenda {
    pub fn reset(&mut self, ranks: usize) {
        (self.now, self.tickets, self.waiting) = (Turn::default(), 0, 0);
        self.entries.clear();
        self.singles.clear();
        self.singles.resize(ranks, None);
    }

    pub fn time(&self) -> u64 {
        self.now.time
    }

    /// Lets time pass, but not beyond what is due.
    pub fn wait_until(&mut self, time: u64) {
        let time = self.next_due().map_or(time, |due| due.min(time));
        if time > self.now.time {
            self.now = Turn { time, ..Turn::default() };
        }
    }

    pub fn add(&mut self, rank: usize, delay: u64, queueing: Queueing, cause: Cause) {
        let Turn { time, pass, .. } = self.now;
        let is_passed = self.now.ticket > 0 && rank <= self.now.rank;
        let pass = if delay > 0 { 0 } else { pass + u64::from(is_passed) };
        self.tickets += 1;
        let turn = Turn { time: time.saturating_add(delay), pass, rank, ticket: self.tickets };
        let is_wanted = self.singles[rank].is_none_or(|old| match queueing {
            Queueing::KeepEarlier => turn.time < old.time,
            Queueing::KeepLater => turn.time > old.time,
            Queueing::Add | Queueing::KeepOld => false,
        });
        if is_wanted {
            let is_single = queueing != Queueing::Add;
            self.waiting += usize::from(self.singles[rank].is_none());
            self.singles[rank] = is_single.then_some(turn);
            self.entries.push(Reverse(Entry { turn, is_single, cause }));
            self.drop_replaced();
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.waiting > MOST_WAITING
    }

    pub fn next_due(&self) -> Option<u64> {
        self.entries.peek().map(|next| next.0.turn.time)
    }

    /// Moves the clock to the next entry, and gives its rank.
    pub fn take(&mut self) -> Option<(usize, Cause)> {
        let Reverse(Entry { turn, cause, .. }) = self.entries.pop()?;
        (self.now, self.singles[turn.rank]) = (turn, None);
        self.waiting -= 1;
        self.drop_replaced();
        Some((turn.rank, cause))
    }

    /// The time and the rank of what is waiting, in order.
    pub fn waiting(&self) -> Vec<(u64, usize)> {
        let mut turns: Vec<_> = self.entries.iter().filter(|it| !self.is_replaced(&it.0)).map(|it| it.0.turn).collect();
        turns.sort();
        turns.into_iter().map(|turn| (turn.time, turn.rank)).collect()
    }

    fn is_replaced(&self, entry: &Entry) -> bool {
        entry.is_single && self.singles[entry.turn.rank] != Some(entry.turn)
    }

    fn drop_replaced(&mut self) {
        if self.entries.len() > 2 * self.waiting + 64 {
            let mut entries = std::mem::take(&mut self.entries);
            entries.retain(|it| !self.is_replaced(&it.0));
            self.entries = entries;
        }
        while self.entries.peek().is_some_and(|next| self.is_replaced(&next.0)) {
            self.entries.pop();
        }
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.turn.cmp(&other.turn)
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.turn == other.turn
    }
}

impl Eq for Entry {}
