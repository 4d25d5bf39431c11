//! The analysis of one model, and the work on it that the pane has asked for.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use skep_kernel::analysis::{Analysis, Answer, Enabling, Independence, Table, Unit};
use skep_kernel::graph::{Diagram, Drawing, Link, Node, Stroke, Tone};
use skep_kernel::{Bulky, Fault, StateSpace};

use super::detail::{Detail, Seen};
use super::marks::Mark;
use super::outline::Outline;
use super::reduction::Reduction;
use crate::window::session::Engine;
use crate::window::task::Job;

/// Cells are handed over after this long, so that they fill in as they arrive.
const BATCH: Duration = Duration::from_millis(40);

pub struct Shared {
    pub outline: Outline,
    analysis: Bulky<Mutex<Analysis>>,
    /// The states in which events are looked for.
    pub space: Mutex<Option<StateSpace>>,
}

/// For tasks only: the window's thread must never wait for it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn new(engine: &Engine) -> Result<Arc<Self>, Fault> {
        let analysis = Analysis::new(engine.model())?;
        let outline = Outline::of(engine, &analysis);
        Ok(Arc::new(Self { outline, analysis: Mutex::new(analysis).into(), space: None.into() }))
    }

    pub fn analysis(&self) -> MutexGuard<'_, Analysis> {
        lock(&self.analysis)
    }
}

#[derive(Clone, Copy)]
pub enum Cell {
    Enabling(Enabling),
    Independence(Independence),
}

type Key = (Table, Unit, Unit);

pub struct Graph {
    pub drawing: Arc<Drawing>,
    /// For each node.
    pub units: Vec<Unit>,
}

pub struct Study {
    pub engine: Engine,
    text: Job<Outline>,
    pub shared: Job<Arc<Shared>>,
    pub cells: HashMap<Key, Cell>,
    /// The marks that occur among those, for the legend.
    pub marks: HashSet<(Table, Mark)>,
    pub batch: Job<Vec<(Key, Cell)>>,
    pub graph: Job<Graph>,
    pub detail: Job<Arc<Detail>>,
    /// For each case of the detail.
    pub sightings: Job<Vec<Option<Seen>>>,
    pub reduction: Reduction,
}

impl Study {
    pub fn new(engine: &Engine) -> Self {
        Self {
            engine: engine.clone(),
            text: engine.spawn(Outline::of_text).into(),
            shared: engine.attempt(Shared::new).into(),
            cells: HashMap::new(),
            marks: HashSet::new(),
            batch: Job::default(),
            graph: Job::default(),
            detail: Job::default(),
            sightings: Job::default(),
            reduction: Reduction::default(),
        }
    }

    pub fn outline(&self) -> Option<&Outline> {
        self.shared.result().map(|shared| &shared.outline).or(self.text.result())
    }

    pub fn is_working(&self) -> bool {
        let jobs =
            [self.text.is_working(), self.shared.is_working(), self.graph.is_working(), self.detail.is_working()];
        jobs.contains(&true) || self.batch.is_working() || self.sightings.is_working() || self.reduction.is_working()
    }

    pub fn retry(&mut self) {
        if self.shared.failure().is_some() {
            *self = Self::new(&self.engine);
        }
        self.batch.retry();
        self.graph.retry();
        self.detail.retry();
        self.sightings.retry();
        self.reduction.retry();
    }

    /// Takes in what is finished. Returns whether there is a new outline.
    pub fn poll(&mut self) -> bool {
        _ = (self.batch.poll(), self.graph.poll(), self.detail.poll(), self.sightings.poll());
        self.reduction.poll();
        if let Some(cells) = self.batch.result() {
            self.marks.extend(cells.iter().map(|((table, ..), cell)| (*table, Mark::of(*cell))));
            self.cells.extend(cells.iter().copied());
            self.batch = Job::default();
        }
        self.text.poll() | self.shared.poll()
    }

    pub fn fill(&mut self, table: Table, wanted: Vec<(Unit, Unit)>) {
        let Some(shared) = self.shared.result().cloned().filter(|_| !wanted.is_empty() && !self.batch.is_started())
        else {
            return;
        };
        let task = self.engine.attempt(move |_| {
            let (mut analysis, mut cells) = (shared.analysis(), Vec::new());
            let began = Instant::now();
            for (a, b) in wanted.into_iter().take_while(|_| began.elapsed() < BATCH) {
                if table == Table::Enabling {
                    cells.push(((table, a, b), Cell::Enabling(analysis.enabling(a, b)?)));
                } else {
                    let found = analysis.independence(a, b)?;
                    cells.extend(
                        [((table, b, a), found.mirrored()), ((table, a, b), found)]
                            .map(|(key, it)| (key, Cell::Independence(it))),
                    );
                }
            }
            Ok::<_, Fault>(cells)
        });
        self.batch = task.into();
    }

    pub fn draw(&mut self) {
        let Some(shared) = self.shared.result().cloned().filter(|_| !self.graph.is_started()) else { return };
        let task = self.engine.attempt(move |engine| {
            let units = [vec![Unit::Initialisation], shared.analysis().units(false)].concat();
            let mut diagram = Diagram::new();
            let node = |&unit: &Unit| {
                let node = Node::new(shared.analysis().label(unit, engine.notation));
                diagram.add_node(if unit == Unit::Initialisation {
                    Node { tone: Tone::Quiet, is_round: true, ..node }
                } else {
                    node
                })
            };
            let nodes = Vec::from_iter(units.iter().map(node));
            for (a, b) in itertools::iproduct!(0..units.len(), 1..units.len()) {
                let link = match shared.analysis().can_enable(units[a], units[b])? {
                    Answer::No => continue,
                    Answer::Yes => Link::default(),
                    Answer::Unknown => Link { tone: Tone::Unknown, stroke: Stroke::Dashed, ..Link::new("?") },
                };
                diagram.add_edge(nodes[a], nodes[b], link);
            }
            Drawing::new(diagram).map(|drawing| Graph { drawing: Arc::new(drawing), units })
        });
        self.graph = task.into();
    }
}
