//! A search under way: takes states from the frontier, and counts and stores what they give.

use std::ops::Range;
use std::time::{Duration, Instant};

use skep_eval::Flow;
use skep_value::Result;

use super::crew::{Crew, Explorer};
use super::frontier::Frontier;
use super::harvest::Harvest;
use super::packing::overflow;
use super::space::Space;
use super::{Checks, Marks, Outcome, Progress, limit_reached};

const REPORT_INTERVAL: Duration = Duration::from_millis(50);
/// How much work passes between two looks at the clock.
const LOOK_EVERY: u64 = 4096;

pub(super) struct Walk {
    space: Space,
    frontier: Frontier,
    crew: Crew,
}

impl Walk {
    pub fn new(space: Space) -> Result<Self> {
        let frontier = Frontier::new(&space.system.checks.order, &space, space.follows_set_up.into())?;
        Ok(Self { space, frontier, crew: Crew::default() })
    }

    /// Goes on until the end, a limit or, unless all is to be explored, a finding of a kind that is not `reported`.
    pub fn go(
        &mut self,
        checks: &Checks,
        reported: Marks,
        outcome: &mut Outcome,
        report: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let Walk { space, frontier, crew } = self;
        frontier.resume();
        let (max_states, max_depth) = (checks.state_limit(), checks.max_depth.unwrap_or(usize::MAX));
        let reporter = Reporter { report, last: Instant::now(), work: 0 };
        let mut leg = Leg { space, frontier, reported, max_states, max_depth, outcome, reporter };
        while !leg.has_found() && leg.outcome.progress.expanded < leg.outcome.progress.states {
            if leg.waiting(None, 1).0.is_empty() {
                return Err(limit_reached("depth"));
            }
            match crew.explore(&mut leg) {
                Err(fault) if fault == overflow() => {
                    *crew = Crew::default();
                    leg.space.widen()?;
                }
                result => result?,
            }
        }
        Ok(())
    }
}

struct Reporter<'a> {
    report: &'a mut dyn FnMut(Progress),
    last: Instant,
    /// Since the last look at the clock.
    work: u64,
}

impl Reporter<'_> {
    #[inline(always)]
    fn note(&mut self, work: u64, progress: &Progress) {
        self.work += work;
        if self.work >= LOOK_EVERY {
            self.work = 0;
            if self.last.elapsed() >= REPORT_INTERVAL {
                (self.report)(*progress);
                self.last = Instant::now();
            }
        }
    }
}

/// One run of a search, between two stops.
struct Leg<'a> {
    space: &'a mut Space,
    frontier: &'a mut Frontier,
    /// The kinds of finding that earlier runs gave.
    reported: Marks,
    max_states: usize,
    max_depth: usize,
    outcome: &'a mut Outcome,
    reporter: Reporter<'a>,
}

impl Explorer for Leg<'_> {
    const EDGES: bool = false;

    #[inline(always)]
    fn space(&self) -> &Space {
        self.space
    }

    #[inline(always)]
    fn waiting(&mut self, from: Option<u32>, most: usize) -> (Range<u32>, usize) {
        self.frontier.waiting(self.space, from, most, self.max_depth)
    }

    #[inline(always)]
    fn known(&self) -> Marks {
        self.outcome.kinds()
    }

    #[inline(always)]
    fn merge(&mut self, harvest: &Harvest) -> Result<Flow> {
        match self.space.system.packing.width() {
            1 => self.merge_with_width(harvest, 1),
            width => self.merge_with_width(harvest, width),
        }
    }
}

impl Leg<'_> {
    fn has_found(&self) -> bool {
        !self.space.system.checks.all && self.outcome.kinds() != self.reported
    }

    #[inline(always)]
    fn merge_with_width(&mut self, harvest: &Harvest, width: usize) -> Result<Flow> {
        let (space, outcome) = (&mut *self.space, &mut *self.outcome);
        for (position, transitions, successors) in harvest.states() {
            if outcome.progress.states > self.max_states {
                return Err(limit_reached("states"));
            }
            if harvest.is_eventful() {
                space.note(position, harvest, outcome)?;
            }
            let id = harvest.first + position as u32;
            let (successors, skipped) = match harvest.reduced.get(position) {
                Some(reduced) => reduced.choose(space, id, harvest, successors, transitions),
                None => (successors, 0),
            };
            space.make_room(successors.len())?;
            harvest.warm(position, successors.start, &space.store);
            for at in successors {
                let (state, hash) = harvest.successor(at, width);
                space.add(state, hash, id);
            }
            let progress = &mut outcome.progress;
            progress.states = usize::from(space.follows_set_up) + space.store.len();
            progress.transitions += transitions - skipped;
            progress.skipped += skipped;
            progress.expanded += 1;
            progress.depth = progress.depth.max(self.frontier.advance(space)?);
        }
        self.reporter.note(harvest.work, &outcome.progress);
        if !harvest.has_ended_early {
            return Ok(Flow::Continue);
        }
        // What was found in an unfinished state is true all the same.
        space.note(harvest.expanded.len(), harvest, outcome)?;
        harvest.interruption.clone().map_or(Ok(if self.has_found() { Flow::Stop } else { Flow::Continue }), Err)
    }
}
