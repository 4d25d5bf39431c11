//! The abstraction made deterministic: a node is the set of states that it can be in after a trace.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use skep_eval::Action;
use skep_explore::Stage;
use skep_model::OperationId;
use skep_value::control::spend;
use skep_value::{Fault, Result, Value};

use super::Pair;
use super::alphabet::Event;
use super::lts::{Lts, Outgoing, ROOT};
use crate::Tri;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Node {
    /// Sorted.
    pub states: Vec<u32>,
    /// Whether a step that was cut or undefined may lead to more.
    pub is_open: bool,
}

struct Ways {
    /// Each event with a state that it leads to, sorted.
    targets: Vec<(u32, u32)>,
    gaps: Vec<Action>,
}

/// Nodes and events go by their numbers.
pub(super) struct NormalForm {
    pair: Arc<Pair>,
    pub lts: Lts,
    nodes: IndexMap<Node, Option<Ways>, FxBuildHasher>,
    /// With the number of its call.
    events: IndexMap<Event, u32, FxBuildHasher>,
    calls: IndexSet<Event, FxBuildHasher>,
    /// The operations with an event that holds a symbolic set. It may be equal to one that is written otherwise.
    inexact: FxHashSet<OperationId>,
    /// For each label of the abstraction, its events.
    labelled: Vec<Vec<u32>>,
    /// The node of the initial states.
    pub initial: u32,
    /// Whether all initial states are known for each choice of constants that is known.
    is_initialised_in_full: bool,
    /// One for each place where the abstraction gave no answer.
    pub faults: Vec<Fault>,
}

impl NormalForm {
    pub fn new(pair: &Arc<Pair>, max_states: usize) -> Result<Self> {
        let (nodes, events, calls, inexact, labelled, faults) = Default::default();
        let lts = Lts::new(&pair.abstraction, max_states)?;
        let mut form = Self {
            pair: pair.clone(),
            lts,
            nodes,
            events,
            calls,
            inexact,
            labelled,
            initial: 0,
            is_initialised_in_full: true,
            faults,
        };
        let (mut initial, mut pending) = (Node { states: Vec::new(), is_open: false }, vec![ROOT]);
        while let Some(state) = pending.pop() {
            if form.lts.stage(state) == Stage::Initialised {
                initial.states.push(state);
            } else {
                let outgoing = form.outgoing(state)?;
                initial.is_open |= !outgoing.gaps.is_empty();
                form.is_initialised_in_full &= outgoing.gaps.iter().all(|gap| gap.0 == Action::SetUp);
                pending.extend(outgoing.moves.iter().map(|it| it.1));
            }
        }
        initial.states.sort_unstable();
        form.initial = form.intern(initial);
        Ok(form)
    }

    fn intern(&mut self, node: Node) -> u32 {
        let entry = self.nodes.entry(node);
        let index = entry.index();
        entry.or_default();
        index as u32
    }

    pub fn node(&self, node: u32) -> &Node {
        self.nodes.get_index(node as usize).expect("nodes are never removed").0
    }

    pub fn event(&mut self, event: Event) -> u32 {
        if !event.1.iter().all(Value::is_exact) && self.inexact.insert(event.0) {
            let name = &self.pair.concrete.machine().operations[event.0.0].name;
            note(&mut self.faults, Fault::cut(format!("in {name}: a set is too large to compare")));
        }
        let call = self.calls.insert_full(self.pair.alphabet.call(&event)).0;
        self.events.insert_full(event, call as u32).0 as u32
    }

    /// Whether events that differ are known to be different.
    pub fn is_exact(&self) -> bool {
        self.inexact.is_empty()
    }

    pub fn call_of(&self, event: u32) -> u32 {
        self.events[event as usize]
    }

    pub fn events_of(&self, label: u32) -> &[u32] {
        &self.labelled[label as usize]
    }

    pub fn outgoing(&mut self, state: u32) -> Result<Arc<Outgoing>> {
        let outgoing = self.lts.outgoing(state)?;
        while let Some(label) = self.lts.labels.get_index(self.labelled.len()) {
            let events = self.pair.alphabet.of_abstract(label)?.into_iter().map(|event| self.event(event)).collect();
            self.labelled.push(events);
        }
        for (action, fault) in &outgoing.gaps {
            let place = format!("in {} of {}", self.lts.model.signature(*action).name, self.lts.model.machine().name);
            note(&mut self.faults, Fault::cut(format!("{place}: {fault}")));
        }
        spend(outgoing.moves.len()).map(|()| outgoing)
    }

    /// The node after an event, which is empty if the abstraction cannot do it.
    pub fn after(&mut self, node: u32, event: u32) -> Result<u32> {
        if self.nodes[node as usize].is_none() {
            let (mut targets, mut gaps) = (Vec::new(), Vec::new());
            for state in self.node(node).states.clone() {
                let outgoing = self.outgoing(state)?;
                let events = |&(label, target): &(u32, u32)| self.events_of(label).iter().map(move |&it| (it, target));
                targets.extend(outgoing.moves.iter().flat_map(events));
                gaps.extend(outgoing.gaps.iter().map(|gap| gap.0));
            }
            targets.sort_unstable();
            targets.dedup();
            self.nodes[node as usize] = Some(Ways { targets, gaps: gaps.into_iter().unique().collect() });
        }
        let Ways { targets, gaps } = self.nodes[node as usize].as_ref().expect("they were just found");
        let own = targets[targets.partition_point(|it| it.0 < event)..].iter().take_while(|it| it.0 == event);
        let operation: OperationId = self.events.get_index(event as usize).expect("events are never removed").0.0;
        let is_open = self.node(node).is_open
            || self.inexact.contains(&operation)
            || gaps.iter().any(|&gap| self.pair.alphabet.refines(operation, gap));
        Ok(self.intern(Node { states: own.map(|it| it.1).collect(), is_open }))
    }

    /// The part of a node that a state of the refinement stands for. If none is left, also the conjunct to blame.
    ///
    /// A state stays where the gluing invariant has no value, and the fault goes to `cuts`.
    pub fn glued(
        &mut self,
        node: u32,
        action: Action,
        concrete: &[Value],
        cuts: &mut Vec<Fault>,
    ) -> Result<(u32, Option<usize>)> {
        let Some(gluing) = &self.pair.gluing else { return Ok((node, None)) };
        let (mut states, mut blamed) = (Vec::new(), None);
        for &state in &self.node(node).states {
            match gluing.broken(concrete, &self.lts.values(state), &self.pair.alphabet.translation) {
                // The state that got furthest is the one that was meant.
                Ok(Some(conjunct)) => blamed = blamed.max(Some(conjunct)),
                Ok(None) => states.push(state),
                Err(fault) => {
                    note(cuts, Fault::cut(format!("in the gluing invariant: {}", fault.recoverable()?)));
                    states.push(state);
                }
            }
        }
        spend(self.node(node).states.len())?;
        let blamed = blamed.filter(|_| states.is_empty());
        // Once the refinement's own constants are among those found, it does not matter which others were cut.
        let is_settled = action == Action::Initialise && gluing.fixes_constants && self.is_initialised_in_full;
        let is_open = self.node(node).is_open && (states.is_empty() || !is_settled);
        Ok((self.intern(Node { states, is_open }), blamed))
    }

    /// Whether no state is left after a trace, for certain. The glued part of a node may be surer than the node.
    pub fn is_stuck(&self, node: u32, glued: u32) -> Tri {
        let is_open = self.node(node).is_open && self.node(glued).is_open;
        !Tri::found(!self.node(node).states.is_empty(), is_open)
    }

    /// The labels of a state's steps for which the refinement offers none of these sorted calls.
    pub fn refused(&mut self, state: u32, calls: &[u32]) -> Result<Vec<u32>> {
        let outgoing = self.outgoing(state)?;
        let is_offered = |label| self.events_of(label).iter().any(|&it| calls.binary_search(&self.call_of(it)).is_ok());
        Ok(outgoing.moves.iter().map(|it| it.0).dedup().filter(|&label| !is_offered(label)).collect())
    }
}

pub(super) fn note(faults: &mut Vec<Fault>, fault: Fault) {
    const MAX_FAULTS: usize = 8;
    if faults.len() < MAX_FAULTS && !faults.contains(&fault) {
        faults.push(fault);
    }
}
