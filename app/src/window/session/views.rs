//! What is computed only while a pane shows it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use skep_kernel::{Action, NodeId, Span, Stage, State, Truth};

use super::trail::{Cell, Series, Table, Track};
use super::{Engine, Session, Topic};
use crate::window::task::{GRACE, Progress, Task};

/// What one frame's panes have shown.
#[derive(Default)]
pub struct Wanted {
    pub columns: Range<usize>,
    pub charts: bool,
    pub truths: bool,
    pub comparison: bool,
}

#[derive(Default)]
pub struct Views {
    pub table: Table,
    /// By the tip of the branch.
    pub charts: Latest<NodeId, Vec<Series>>,
    pub truths: Latest<State, Vec<Mark>>,
    pub comparison: Latest<(NodeId, NodeId), Vec<Difference>>,
}

/// The truth of a conjunct in the source.
pub struct Mark {
    pub span: Span,
    pub truth: Truth,
    pub topic: Topic,
}

impl Mark {
    pub fn is_guard(&self) -> bool {
        matches!(self.topic, Topic::Action(_))
    }
}

pub struct Difference {
    pub name: Arc<str>,
    /// On the pinned side, and at the cursor.
    pub cells: [Cell; 2],
}

/// The result for the key asked for last, and until it is there, the one before.
pub struct Latest<K, T> {
    done: Option<(K, Task<T>)>,
    next: Option<(K, Task<T>)>,
    /// When `done` went out of date.
    outdated: Instant,
}

impl<K, T> Default for Latest<K, T> {
    fn default() -> Self {
        Self { done: None, next: None, outdated: Instant::now() }
    }
}

impl<K: PartialEq, T> Latest<K, T> {
    pub fn get(&self) -> Option<(&K, &T)> {
        [&self.next, &self.done].into_iter().flatten().find_map(|(key, task)| Some((key, task.done()?)))
    }

    /// The same, but the one before stands in only for a moment, as it says nothing about the last key.
    pub fn fresh(&self) -> Option<&T> {
        match self.next.as_ref()?.1.progress() {
            Progress::Done(result) => Some(result),
            Progress::Working if self.outdated.elapsed() < GRACE => self.done.as_ref()?.1.done(),
            _ => None,
        }
    }

    /// Why the last key gets no result.
    pub fn failure(&self) -> Option<&str> {
        if let Progress::Failed(reason) = self.next.as_ref()?.1.progress() { Some(reason) } else { None }
    }

    /// The result for this very key.
    pub fn at(&self, key: &K) -> Option<&T> {
        self.get().filter(|(known, _)| *known == key).map(|(_, result)| result)
    }

    pub fn provide(&mut self, key: K, spawn: impl FnOnce() -> Task<T>) {
        if self.next.as_ref().is_none_or(|(known, _)| *known != key)
            && let Some(before) = self.next.replace((key, spawn())).filter(|(_, task)| task.done().is_some())
        {
            (self.done, self.outdated) = (Some(before), Instant::now());
        }
    }
}

impl Session {
    pub fn provide(&mut self, wanted: Wanted) {
        let (engine, cursor, state) = (&self.engine, self.history.cursor(), self.history.state(self.history.cursor()));
        let tracks = || Track::all(engine, &self.watches);
        self.views.table.provide(engine, &self.history, &self.watches, wanted.columns);
        if wanted.truths && self.run.is_none() {
            let shown = state.clone();
            self.views.truths.provide(state.clone(), || engine.spawn(move |engine| marks(engine, &shown)));
        }
        if let Some(pinned) = self.view.pinned.filter(|_| wanted.comparison) {
            self.views.comparison.provide((pinned, cursor), || {
                let (states, tracks) = ([self.history.state(pinned).clone(), state.clone()], tracks());
                engine.spawn(move |engine| differences(engine, &tracks, &states))
            });
        }
        if wanted.charts && self.run.is_none() {
            let (tracks, trail) = (tracks(), self.trail());
            self.views.charts.provide(self.history.tip(), || {
                self.engine.spawn(move |engine| tracks.iter().filter_map(|it| trail.series(engine, it)).collect())
            });
        }
    }
}

fn marks(engine: &Engine, state: &State) -> Vec<Mark> {
    let (animator, machine) = (engine.animator(), engine.model().machine());
    let spans = machine.invariant.iter().chain(&machine.assertions).map(|conjunct| conjunct.span);
    let truths = animator.invariant(state).into_iter().chain(animator.assertions(state));
    let conjuncts =
        spans.zip(truths).enumerate().map(|(at, (span, truth))| Mark { span, truth, topic: Topic::Conjunct(at) });
    let explainer = animator.explainer(state, engine.notation);
    let operations = machine.operation_ids().filter(|_| state.stage() == Stage::Initialised).map(Action::Operation);
    let guards = operations.flat_map(|action| {
        explainer.guard_truths(action).into_iter().map(move |(span, truth)| Mark {
            span,
            truth,
            topic: Topic::Action(action),
        })
    });
    conjuncts.chain(guards).sorted_by_key(|mark| mark.span).collect()
}

fn differences(engine: &Engine, tracks: &[Track], [pinned, current]: &[State; 2]) -> Vec<Difference> {
    let constants = engine.model().machine().constants.iter().zip(pinned.constants()).zip(current.constants());
    let constants = constants.filter(|((_, a), b)| a != b).map(|((constant, a), b)| Difference {
        name: constant.name.clone(),
        cells: [a, b].map(|value| {
            Cell::Changed(engine.values(std::slice::from_ref(constant), std::slice::from_ref(value), false), Vec::new())
        }),
    });
    let values = tracks.iter().map(|track| Difference {
        name: track.name(engine).clone(),
        cells: [track.cell(engine, current, pinned), track.cell(engine, pinned, current)],
    });
    constants.chain(values.filter(|it| !matches!(it.cells, [Cell::Same(_), _] | [Cell::Blank, Cell::Blank]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::window::task::Workers;

    #[test]
    fn a_result_does_not_stand_in_for_one_that_was_stopped() {
        let (workers, mut latest) = (Workers::new(&egui::Context::default()), Latest::default());
        latest.provide(1, || workers.spawn(|| true));
        while latest.fresh().is_none() {
            std::thread::yield_now();
        }
        let (_release, gate) = std::sync::mpsc::channel::<()>();
        latest.provide(2, || workers.spawn(move || gate.recv().is_ok()));
        workers.stop_all();
        assert!(latest.fresh().is_none() && latest.failure().is_some());
    }
}
