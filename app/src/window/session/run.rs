//! Random steps in the background, which join the history as they come.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use skep_kernel::{Expression, Stage, State, Step, Timeline, Value};

use super::{Engine, Hazard, Notice};
use crate::window::task::{Progress, Task};
use crate::window::widgets::counted;

/// How far the run may be ahead of the history.
const BACKLOG: usize = 8192;

/// How much of a frame may go into adding steps.
const FRAME_SHARE: Duration = Duration::from_millis(4);

pub struct Run {
    pub taken: usize,
    pub limit: usize,
    seeks_goal: bool,
    steps: Receiver<Step>,
    ending: Task<Ending>,
}

enum Ending {
    Limit,
    Goal,
    Stuck,
    Error,
    GoalUnknown(String),
}

impl Run {
    /// The most steps that a run takes in search of a goal.
    pub const GOAL_LIMIT: usize = 100_000;

    pub fn new(engine: &Engine, state: State, limit: usize, goal: Option<Arc<Expression>>) -> Self {
        let (sender, steps) = sync_channel(BACKLOG);
        let seeks_goal = goal.is_some();
        let ending = engine.spawn(move |engine| walk(engine, state, limit, goal.as_deref(), &sender));
        Self { taken: 0, limit, seeks_goal, steps, ending }
    }

    /// Adds the steps that have arrived. Says how the run ended, once it has.
    pub fn advance(&mut self, history: &mut Timeline) -> Option<Notice> {
        // Read before the steps, so that none is sent after the last look.
        let (ending, started) = (self.ending.progress(), Instant::now());
        for step in self.steps.try_iter() {
            history.take(step);
            self.taken += 1;
            if started.elapsed() > FRAME_SHARE {
                return None;
            }
        }
        let steps = counted(self.taken, "random step");
        Some(match ending {
            Progress::Working => return None,
            Progress::Failed(reason) => Notice::warning(format!("{reason}, after {steps}")),
            Progress::Done(Ending::Limit) if self.seeks_goal => {
                Notice::warning(format!("The predicate did not hold within {steps}. It may still be reachable"))
            }
            Progress::Done(Ending::Limit) => Notice::plain(format!("Took {steps}")),
            Progress::Done(Ending::Goal) => Notice::plain(format!("The predicate holds after {steps}")),
            Progress::Done(Ending::Stuck) => Notice::warning(format!("Found no further step after {steps}")),
            Progress::Done(Ending::Error) => Notice::warning(format!("Stopped at an error after {steps}")),
            Progress::Done(Ending::GoalUnknown(reason)) => {
                Notice::warning(format!("The predicate has no value after {steps}: {reason}"))
            }
        })
    }
}

fn walk(engine: &Engine, mut state: State, limit: usize, goal: Option<&Expression>, out: &SyncSender<Step>) -> Ending {
    let mut random = fastrand::Rng::new();
    for taken in 0.. {
        if let Some(goal) = goal.filter(|_| state.stage() == Stage::Initialised) {
            match engine.animator().evaluate(goal, &state) {
                Ok(Value::Int(0)) => {}
                Ok(_) => return Ending::Goal,
                Err(fault) => return Ending::GoalUnknown(fault.message().to_owned()),
            }
        }
        if taken > 0 && Hazard::of(engine, &state).is_some_and(Hazard::is_error) {
            return Ending::Error;
        }
        if taken == limit {
            break;
        }
        let Some(step) = engine.animator().random_step(&state, &mut random) else { return Ending::Stuck };
        state = step.target.clone();
        if out.send(step).is_err() {
            break;
        }
    }
    Ending::Limit
}
