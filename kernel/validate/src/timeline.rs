//! A history that survives changes of its model: it is written out as text, and replayed.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use skep_eval::Model;
use skep_explore::{Animator, History, NodeId, Stage, State, Step, Transition};
use skep_syntax::{Notation, with_deep_stack};
use skep_temporal::Ending;

use crate::record::{Postcondition, Record, Recorder, SET_UP};
use crate::replay::{Misfit, Refusal, Remark, Replayer};

pub(crate) const LOOP_CAPTION: &str = "The loop starts here";

/// An edge of the history. Cheap to clone.
#[derive(Clone, Debug)]
pub enum Move {
    Taken(Arc<Step>),
    /// It leaves the state as it is, and only misfits follow it.
    Misfit(Arc<Misfit>),
}

impl Move {
    /// `None` for a misfit.
    pub fn step(&self) -> Option<&Step> {
        if let Move::Taken(step) = self { Some(step) } else { None }
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Move::Taken(a), Move::Taken(b)) => a == b,
            (Move::Misfit(a), Move::Misfit(b)) => a.record == b.record,
            _ => false,
        }
    }
}

impl Transition for Move {
    type State = State;

    fn target(&self) -> &State {
        match self {
            Move::Taken(step) => &step.target,
            Move::Misfit(misfit) => &misfit.state,
        }
    }
}

/// What belongs to a step beside its values.
#[derive(Clone, Debug, Default)]
struct Notes {
    caption: String,
    postconditions: Vec<Postcondition>,
    remarks: Vec<Remark>,
}

/// A [`History`] whose steps may be misfits, and may have notes.
pub struct Timeline {
    history: History<Move>,
    notes: FxHashMap<NodeId, Notes>,
    revision: u64,
}

impl Deref for Timeline {
    type Target = History<Move>;

    fn deref(&self) -> &History<Move> {
        &self.history
    }
}

impl DerefMut for Timeline {
    fn deref_mut(&mut self) -> &mut History<Move> {
        self.revision += 1;
        &mut self.history
    }
}

/// A history tree as a list of branches, each of which leaves an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline<T = Record> {
    /// The index of the current branch.
    pub current: usize,
    pub cursor: Place,
    pub branches: Vec<Branch<T>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch<T> {
    pub name: String,
    pub from: Place,
    pub steps: Vec<T>,
}

/// After this many of a branch's own steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub branch: usize,
    pub step: usize,
}

impl Outline {
    /// One branch, with the cursor at its end.
    pub fn linear(name: &str, steps: Vec<Record>) -> Self {
        let cursor = Place { branch: 0, step: steps.len() };
        Self { current: 0, cursor, branches: vec![Branch { name: name.into(), from: Place::default(), steps }] }
    }

    /// Adds the branches of another outline, and takes its cursor. A replay joins the steps that they share.
    pub fn append(&mut self, other: Outline) {
        let offset = self.branches.len();
        let moved = |place: Place| Place { branch: place.branch + offset, ..place };
        (self.current, self.cursor) = (other.current + offset, moved(other.cursor));
        self.branches.extend(other.branches.into_iter().map(|branch| Branch { from: moved(branch.from), ..branch }));
    }
}

/// A timeline at one moment. It is quick to take, so that the slow writing out can happen elsewhere.
pub struct Snapshot(Outline<(Move, Option<Box<Notes>>)>);

impl Snapshot {
    pub fn outline(&self, model: &Model) -> Outline {
        let Outline { current, cursor, branches } = &self.0;
        let (root, recorder, mut written) = (State::default(), Recorder::new(model), Vec::new());
        for Branch { name, from, steps } in branches {
            let fork = from.step.checked_sub(1).map(|last| branches[from.branch].steps[last].0.target());
            let sources = std::iter::once(fork.unwrap_or(&root)).chain(steps.iter().map(|(step, _)| step.target()));
            let steps = steps.iter().zip(sources).map(|((step, notes), source)| {
                let record = match step {
                    Move::Taken(step) => recorder.record(source, step),
                    Move::Misfit(misfit) => misfit.record.clone(),
                };
                let Notes { caption, postconditions, .. } = notes.as_deref().cloned().unwrap_or_default();
                Record { caption, postconditions, ..record }
            });
            written.push(Branch { name: name.clone(), from: *from, steps: steps.collect() });
        }
        Outline { current: *current, cursor: *cursor, branches: written }
    }

    /// The steps that the first branch takes, with their captions.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Step, &str)> {
        self.0.branches.iter().take(1).flat_map(|branch| &branch.steps).map_while(|(step, notes)| match step {
            Move::Taken(step) => Some((&**step, notes.as_ref().map_or("", |notes| &notes.caption))),
            Move::Misfit(_) => None,
        })
    }

    /// The first branch as a test that passes now: a step that the model refuses has to stay impossible.
    pub fn expectations(&self, model: &Model) -> Vec<Record> {
        let (mut records, taken) = (self.records(model), self.steps().count());
        let first_misfit = self.0.branches.first().and_then(|branch| branch.steps.get(taken));
        if let (Some((Move::Misfit(misfit), _)), Some(last)) = (first_misfit, taken.checked_sub(1))
            && !(misfit.is_error || misfit.is_undecided())
            && misfit.state.stage() == Stage::Initialised
        {
            let Record { name, parameters, predicates, .. } = &misfit.record;
            let equations = parameters.iter().map(|(name, value)| format!("{name} = ({value})"));
            let predicate = equations.chain(predicates.iter().map(|it| format!("({it})"))).join(" & ");
            records.truncate(taken);
            records[last].postconditions.push(Postcondition::Disabled { operation: name.clone(), predicate });
        }
        records
    }

    /// The first branch, misfits included.
    pub fn records(&self, model: &Model) -> Vec<Record> {
        self.outline(model).branches.into_iter().next().map(|branch| branch.steps).unwrap_or_default()
    }
}

impl Default for Timeline {
    fn default() -> Self {
        Self { history: History::new(State::default()), notes: FxHashMap::default(), revision: 0 }
    }
}

impl Timeline {
    /// One branch from the root, with the cursor at its end.
    pub fn of(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut timeline = Self::default();
        for step in steps {
            timeline.take(step);
        }
        timeline
    }

    /// The same for a run that may go round. A trace file has no place for a loop, so a caption marks it.
    pub fn of_run(steps: &[Step], ending: Ending) -> Self {
        let mut timeline = Self::of(steps.iter().cloned());
        if let Ending::Loop(before) = ending
            && let Some(&entry) = timeline.path().get(before + 1)
        {
            timeline.set_caption(entry, LOOP_CAPTION);
        }
        timeline
    }

    /// The step that leads to a node, unless it is a misfit.
    pub fn step(&self, node: NodeId) -> Option<&Step> {
        self.history.step(node)?.step()
    }

    /// Empty if the step has none.
    pub fn caption(&self, node: NodeId) -> &str {
        self.notes.get(&node).map_or("", |notes| &notes.caption)
    }

    pub fn set_caption(&mut self, node: NodeId, caption: &str) {
        self.revision += 1;
        caption.clone_into(&mut self.notes.entry(node).or_default().caption);
    }

    /// What the last replay found at a step.
    pub fn remarks(&self, node: NodeId) -> &[Remark] {
        self.notes.get(&node).map_or(&[], |notes| &notes.remarks)
    }

    /// Whether every step of the current branch replayed as recorded.
    pub fn is_faithful(&self) -> bool {
        self.path().iter().all(|&node| self.misfit(node).is_none() && self.remarks(node).is_empty())
    }

    /// Grows whenever anything may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn misfit(&self, node: NodeId) -> Option<&Arc<Misfit>> {
        if let Move::Misfit(misfit) = self.history.step(node)? { Some(misfit) } else { None }
    }

    /// The node itself, or the last one before it that the model reaches.
    pub fn reached(&self, node: NodeId) -> NodeId {
        let mut ancestry = std::iter::successors(Some(node), |&node| self.history.parent(node));
        ancestry.find(|&node| self.misfit(node).is_none()).unwrap_or(NodeId::ROOT)
    }

    /// Takes a step from the state at the cursor.
    pub fn take(&mut self, step: Step) -> NodeId {
        self.revision += 1;
        self.history.go_to(self.reached(self.history.cursor()));
        self.history.take(Move::Taken(Arc::new(step)))
    }

    /// The whole tree.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_of(&self.history.rails().tips)
    }

    /// The ways from the root to these nodes.
    pub fn snapshot_of(&self, tips: &[NodeId]) -> Snapshot {
        let history = &self.history;
        let mut places = FxHashMap::from_iter([(NodeId::ROOT, Place::default())]);
        let mut branches = Vec::new();
        for (branch, &tip) in tips.iter().enumerate() {
            let ancestry = std::iter::successors(Some(tip), |&node| history.parent(node));
            let own: Vec<_> = ancestry.take_while(|node| !places.contains_key(node)).collect();
            let from =
                own.last().and_then(|&first| history.parent(first)).map_or(Place::default(), |fork| places[&fork]);
            places.extend(own.iter().rev().zip(1..).map(|(&node, step)| (node, Place { branch, step })));
            let entry =
                |&node: &NodeId| Some((history.step(node)?.clone(), self.notes.get(&node).cloned().map(Box::new)));
            branches.push(Branch {
                name: history.branch_name(tip),
                from,
                steps: own.iter().rev().filter_map(entry).collect(),
            });
        }
        let current = tips.iter().position(|&tip| tip == history.tip()).unwrap_or_default();
        Snapshot(Outline { current, cursor: places.get(&history.cursor()).copied().unwrap_or_default(), branches })
    }

    /// Takes every step that the model allows, and keeps the others as misfits.
    pub fn replay(animator: &Animator, outline: &Outline, notation: Notation) -> Self {
        let (replayer, mut timeline) = (Replayer::new(animator, notation), Self::default());
        let has_set_up = animator.model().machine().has_set_up();
        let mut nodes: Vec<Vec<NodeId>> = Vec::new();
        let node_at = |nodes: &[Vec<NodeId>], place: Place| {
            nodes.get(place.branch).and_then(|it| it.get(place.step)).copied().unwrap_or(NodeId::ROOT)
        };
        with_deep_stack(|| {
            for branch in &outline.branches {
                timeline.history.go_to(node_at(&nodes, branch.from));
                let mut reached = vec![timeline.history.cursor()];
                for record in &branch.steps {
                    // A model may have gained its first constant, or lost its last.
                    let is_first = timeline.history.cursor() == NodeId::ROOT;
                    if is_first && has_set_up && record.name != SET_UP {
                        timeline.follow(&replayer, &Record { name: SET_UP.into(), ..Record::default() });
                    }
                    let is_needless = is_first && !has_set_up && record.name == SET_UP;
                    if !is_needless || !replayer.test_all(&State::default(), record).is_empty() {
                        timeline.follow(&replayer, record);
                    }
                    reached.push(timeline.history.cursor());
                }
                let tip = timeline.history.cursor();
                if timeline.history.is_tip(tip) && !is_numbered(&branch.name) {
                    timeline.history.name_branch(tip, &branch.name);
                }
                nodes.push(reached);
            }
        });
        let tip = nodes.get(outline.current).and_then(|it| it.last());
        timeline.history.go_to(tip.copied().unwrap_or(NodeId::ROOT));
        timeline.history.go_to(node_at(&nodes, outline.cursor));
        timeline
    }

    /// Replays further steps from the cursor.
    pub fn continued(mut self, animator: &Animator, records: &[Record]) -> Self {
        let replayer = Replayer::new(animator, Notation::Ascii);
        with_deep_stack(|| records.iter().for_each(|record| self.follow(&replayer, record)));
        self
    }

    fn follow(&mut self, replayer: &Replayer, record: &Record) {
        let (from, mut remarks) = (self.history.cursor(), Vec::new());
        let state = self.history.state(from);
        let misfit = |cause, is_error| {
            Move::Misfit(Arc::new(Misfit { record: record.clone(), state: state.clone(), cause, is_error }))
        };
        let next = match self.misfit(from).is_none().then(|| replayer.step(state, record)) {
            Some(Ok((step, found))) => {
                remarks = found;
                Move::Taken(Arc::new(step))
            }
            Some(Err(Refusal { cause, is_error })) => misfit(Some(*cause), is_error),
            None => misfit(None, false),
        };
        let node = self.history.take(next);
        if !(remarks.is_empty() && record.caption.is_empty() && record.postconditions.is_empty()) {
            let notes = self.notes.entry(node).or_default();
            if !record.caption.is_empty() {
                notes.caption.clone_from(&record.caption);
            }
            let new: Vec<_> = record.postconditions.iter().filter(|it| !notes.postconditions.contains(it)).collect();
            notes.postconditions.extend(new.into_iter().cloned());
            notes.remarks.retain(|known| !remarks.contains(known));
            notes.remarks.extend(remarks);
        }
    }
}

/// Whether a name is one that the history gives by itself.
fn is_numbered(name: &str) -> bool {
    name.is_empty() || name.strip_prefix("Branch ").is_some_and(|number| number.parse::<usize>().is_ok())
}
