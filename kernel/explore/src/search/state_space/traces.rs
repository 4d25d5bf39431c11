//! A state space that starts with what some traces have seen.

use indexmap::IndexSet;
use itertools::Itertools;
use skep_eval::{Action, Model};
use skep_syntax::with_deep_stack;
use skep_value::{Fault, Result};

use super::grow::keep_distinct;
use super::{Edge, Outgoing, StateId, StateSpace, UNEXPANDED};
use crate::search::space::{NO_PARENT, Space};
use crate::search::system::System;
use crate::search::{Checks, Order, Outcome, Progress};
use crate::{State, Step};

impl StateSpace {
    /// Only the states and edges of these traces, which start at the root. No state but the root counts as expanded.
    pub fn along(model: &Model, checks: &Checks, traces: &[Vec<Step>]) -> Result<Self> {
        let checks = Checks {
            all: true,
            symmetry: false,
            order: Order::BreadthFirst,
            start: State::default(),
            reduction: None,
            ..checks.clone()
        };
        let follows_set_up = model.machine().has_set_up();
        let firsts = traces.iter().filter_map(|trace| Some(trace.first()?.target.clone()));
        let origins = if follows_set_up { firsts.unique().collect() } else { vec![State::default()] };
        with_deep_stack(|| {
            let system = System::new(model, System::common_constants(&origins, model), &checks, false)?;
            let space = Space::new(system, &origins, follows_set_up)?;
            let root = usize::from(follows_set_up);
            let (states, transitions) = (root + origins.len(), (root * origins.len()) as u64);
            let cuts =
                Vec::from_iter(follows_set_up.then(|| Fault::cut("only the constants of the traces were tried")));
            let progress = Progress { states, transitions, expanded: root, ..Progress::default() };
            let mut space = Self::of_origins(space, Outcome { progress, cuts, ..Outcome::default() });
            space.add_traces(traces).map(|()| space)
        })
    }

    fn add_traces(&mut self, traces: &[Vec<Step>]) -> Result<()> {
        let (offset, space, mut transitions) = (self.offset(), &mut self.space, IndexSet::new());
        for trace in traces {
            let mut from = if offset == 0 { 0 } else { NO_PARENT };
            for step in trace {
                let to = space.add_unpacked(&step.target, from)?;
                if step.action != Action::SetUp {
                    transitions.insert((from, to, step.action, &step.arguments, &step.outputs));
                }
                from = to;
            }
        }
        space.marks.resize(space.store.len(), None);
        self.outgoing.resize(space.store.len() + offset as usize, UNEXPANDED);
        self.outcome.progress.states = self.outgoing.len();
        self.outcome.progress.transitions += transitions.len() as u64;
        for (from, to, action, ..) in transitions {
            let edge = Edge::of(action, StateId(to + offset));
            self.transitions[edge.action as usize] += 1;
            self.traced.entry(StateId(from + offset)).or_default().push(edge);
        }
        for (id, edges) in &self.traced {
            let start = self.edges.len();
            self.edges.extend(edges);
            self.outgoing[id.index()] = Outgoing { start, edges: keep_distinct(&mut self.edges, start), ..UNEXPANDED };
        }
        Ok(())
    }
}
