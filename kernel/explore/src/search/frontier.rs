//! The stored states that are still to be expanded, and the order in which they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use skep_eval::Expression;
use skep_model::Formula;
use skep_value::Result;

use super::space::Space;

/// Only a breadth-first search gives shortest traces, and only it runs on several threads.
#[derive(Clone, Debug, Default)]
pub enum Order {
    #[default]
    BreadthFirst,
    DepthFirst,
    /// From this seed.
    Random(u64),
    /// The state where this integer is least comes first.
    Heuristic(Formula),
}

pub(super) enum Frontier {
    /// States are numbered as they are found, so the waiting ones are simply the last.
    Queue {
        next: u32,
        level_end: u32,
        depth: usize,
    },
    Ranked {
        waiting: BinaryHeap<Reverse<Waiting>>,
        too_deep: Vec<Reverse<Waiting>>,
        ranked: u32,
        ranking: Ranking,
    },
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Waiting {
    rank: i64,
    id: u32,
    depth: usize,
}

pub(super) enum Ranking {
    Newest,
    Random(fastrand::Rng),
    Least(Expression),
}

impl Frontier {
    /// Starts with all the stored states, which lie at `depth`.
    pub fn new(order: &Order, space: &Space, depth: usize) -> Result<Self> {
        let ranking = match order {
            Order::BreadthFirst => return Ok(Self::Queue { next: 0, level_end: space.store.len() as u32, depth }),
            Order::DepthFirst => Ranking::Newest,
            Order::Random(seed) => Ranking::Random(fastrand::Rng::with_seed(*seed)),
            Order::Heuristic(formula) => Ranking::Least(Expression::new(&space.system.layout, formula)),
        };
        let mut frontier = Self::Ranked { waiting: BinaryHeap::new(), too_deep: Vec::new(), ranked: 0, ranking };
        frontier.rank_new(space, depth).map(|()| frontier)
    }

    /// Lets the states that were too deep wait again, since the limit may have been raised.
    pub fn resume(&mut self) {
        if let Self::Ranked { waiting, too_deep, .. } = self {
            waiting.extend(too_deep.drain(..));
        }
    }

    /// The next states to expand, at most `most` and all within the limit on depth, and their depth. They stay waiting.
    ///
    /// Only a queue knows what comes after its first states, `from` a later one on.
    #[inline(always)]
    pub fn waiting(&mut self, space: &Space, from: Option<u32>, most: usize, max_depth: usize) -> (Range<u32>, usize) {
        match self {
            &mut Self::Queue { next, level_end, depth } => {
                let start = from.unwrap_or(next);
                let (end, depth) =
                    if start < level_end { (level_end, depth) } else { (space.store.len() as u32, depth + 1) };
                (start..if depth > max_depth { start } else { end.min(start + most as u32) }, depth)
            }
            Self::Ranked { waiting, too_deep, .. } => {
                while waiting.peek().is_some_and(|first| first.0.depth > max_depth) {
                    too_deep.extend(waiting.pop());
                }
                waiting.peek().filter(|_| from.is_none()).map_or((0..0, 0), |Reverse(it)| (it.id..it.id + 1, it.depth))
            }
        }
    }

    /// Takes out the first waiting state, whose successors are stored by now. Returns its depth.
    #[inline(always)]
    pub fn advance(&mut self, space: &Space) -> Result<usize> {
        match self {
            Self::Queue { next, level_end, depth } => {
                let own = *depth;
                *next += 1;
                if next == level_end {
                    (*level_end, *depth) = (space.store.len() as u32, own + 1);
                }
                Ok(own)
            }
            Self::Ranked { waiting, .. } => {
                let depth = waiting.pop().map_or(0, |first| first.0.depth);
                self.rank_new(space, depth + 1).map(|()| depth)
            }
        }
    }

    /// Even an interrupted call queues every new state, so that none is lost to a resumed search.
    fn rank_new(&mut self, space: &Space, depth: usize) -> Result<()> {
        let Self::Ranked { waiting, ranked, ranking, .. } = self else { return Ok(()) };
        let mut result = Ok(());
        for id in std::mem::replace(ranked, space.store.len() as u32)..*ranked {
            let rank = match ranking {
                Ranking::Newest => -i64::from(id),
                Ranking::Random(random) => random.i64(..),
                Ranking::Least(heuristic) => {
                    let value = heuristic.evaluate(&mut space.system.frame(space.store.get(id)));
                    value.and_then(|value| value.as_word()).unwrap_or_else(|fault| {
                        result = result.clone().and(fault.recoverable().map(drop));
                        i64::MAX
                    })
                }
            };
            waiting.push(Reverse(Waiting { rank, id, depth }));
        }
        result
    }
}
