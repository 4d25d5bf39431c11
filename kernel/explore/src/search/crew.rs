//! Shares the waiting states among threads.
//!
//! The calling thread alone touches the store. It copies states out in runs, merges their harvests in order, and expands
//! runs itself while it has nothing to merge. So no thread waits for a level to end, and no result depends on how many
//! there are.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crossbeam_channel::unbounded;
use skep_eval::Flow;
use skep_value::{Control, Result};

use super::Marks;
use super::harvest::{Harvest, Run};
use super::pace::Pace;
use super::space::Space;
use super::worker::Worker;

/// Says which states to expand, and takes in what they gave.
pub(super) trait Explorer {
    /// Whether it keeps edges and marks.
    const EDGES: bool;

    fn space(&self) -> &Space;
    /// At most `most` waiting states of one depth, and that depth. They start at `from`, or else with the first.
    fn waiting(&mut self, from: Option<u32>, most: usize) -> (Range<u32>, usize);
    /// The kinds of finding that no longer end the search.
    fn known(&self) -> Marks;
    fn merge(&mut self, harvest: &Harvest) -> Result<Flow>;
}

/// Each worker is made by the thread that first needs it, so that their small buffers share no cache lines.
#[derive(Default)]
pub(super) struct Crew {
    own: Option<Box<Worker>>,
    helpers: Vec<Option<Box<Worker>>>,
    pace: Pace,
    run: Run,
    harvest: Harvest,
}

impl Crew {
    /// Expands states until none waits, or the explorer stops.
    pub fn explore<E: Explorer>(&mut self, explorer: &mut E) -> Result<()> {
        self.helpers.resize_with(explorer.space().system.checks.threads.saturating_sub(1), || None);
        // Something among the states that were handed out has ended the sharing, and would end it again.
        let mut handed_out = 0;
        loop {
            let (ids, depth) = explorer.waiting(None, self.pace.enough_to_share());
            let is_shared = ids.len() == self.pace.enough_to_share() && !self.helpers.is_empty();
            let flow = match ids.len() {
                0 => Flow::Stop,
                _ if is_shared && ids.start >= handed_out => self.together(explorer, &mut handed_out)?,
                count => self.alone(explorer, ids.start..ids.start + count.min(self.pace.run()) as u32, depth)?,
            };
            if flow == Flow::Stop {
                return Ok(());
            }
        }
    }

    /// Expands one run on this thread.
    #[inline(always)]
    pub fn alone<E: Explorer>(&mut self, explorer: &mut E, ids: Range<u32>, depth: usize) -> Result<Flow> {
        let space = explorer.space();
        space.copy_out::<E>(ids, depth, explorer.known(), &mut self.run);
        let worker = self.own.get_or_insert_with(|| Worker::new(&space.system));
        worker.run::<E>(&space.system, &self.run, &mut self.harvest);
        self.pace.note(&self.harvest, 1);
        explorer.merge(&self.harvest)
    }

    /// Works on all threads, until too few states wait or a run ends early.
    #[inline(never)]
    fn together<E: Explorer>(&mut self, explorer: &mut E, handed_out: &mut u32) -> Result<Flow> {
        let Crew { own, helpers, pace, .. } = self;
        let (system, controls, alarm) = (explorer.space().system.clone(), Control::active(), Control::new());
        let ((offer, offers), (deliver, deliveries), (recycle, spares)) = (unbounded(), unbounded(), unbounded());
        let expand = |worker: &mut Option<Box<Worker>>, (number, run): (usize, Run)| {
            let mut harvest: Box<Harvest> = spares.try_recv().unwrap_or_default();
            alarm.run(|| worker.get_or_insert_with(|| Worker::new(&system)).run::<E>(&system, &run, &mut harvest));
            if alarm.is_cancelled() {
                // If this run is needed after all, it is done again.
                harvest.restart(run.first);
                harvest.has_ended_early = true;
            } else if harvest.has_ended_early {
                // The runs after this one are not needed, and one of them may never end.
                alarm.cancel();
            }
            (number, harvest)
        };
        let threads = helpers.len() + 1;
        std::thread::scope(|scope| {
            // Dropping the sender lets the helpers go, also after a panic.
            let offer = offer;
            for worker in helpers {
                let mut help = || {
                    for run in &offers {
                        let _ = deliver.send(catch_unwind(AssertUnwindSafe(|| expand(worker, run))));
                    }
                };
                // A thread that cannot start leaves its share to the others.
                let controls = &controls;
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || under(controls, &mut help));
            }
            let (mut pending, mut merged) = (VecDeque::<Option<Box<Harvest>>>::new(), 0);
            let result = loop {
                while pending.len() < pace.backlog(explorer.space().store.len()) * threads {
                    let (ids, depth) = explorer.waiting((!pending.is_empty()).then_some(*handed_out), pace.run());
                    let may_grow = ids.end as usize == explorer.space().store.len();
                    let least = if offers.len() < threads { pace.run().div_ceil(4) } else { pace.run() };
                    if ids.is_empty() || may_grow && ids.len() < least {
                        break;
                    }
                    let mut run = Run::default();
                    *handed_out = ids.end;
                    explorer.space().copy_out::<E>(ids, depth, explorer.known(), &mut run);
                    let _ = offer.send((merged + pending.len(), run));
                    pending.push_back(None);
                }
                if pending.is_empty() {
                    // Whatever waits is done alone first, in case it is too little to hand out.
                    *handed_out = explorer.waiting(None, 1).0.end;
                    break Ok(Flow::Continue);
                } else if let Some(harvest) = pending.pop_front_if(|first| first.is_some()).flatten() {
                    merged += 1;
                    pace.note(&harvest, threads);
                    match explorer.merge(&harvest) {
                        Ok(Flow::Continue) if !harvest.has_ended_early => drop(recycle.send(harvest)),
                        result => break result,
                    }
                    continue;
                }
                let mut expanded = || offers.try_recv().map(|run| Ok(expand(own, run)));
                if let Ok(delivery) = deliveries.try_recv().or_else(|_| expanded()).or_else(|_| deliveries.recv()) {
                    let (number, harvest) = delivery.unwrap_or_else(|panic| resume_unwind(panic));
                    pending[number - merged] = Some(harvest);
                }
            };
            alarm.cancel();
            result
        })
    }
}

fn under(controls: &[Control], work: &mut dyn FnMut()) {
    match controls {
        [] => work(),
        [first, rest @ ..] => first.run(|| under(rest, work)),
    }
}
