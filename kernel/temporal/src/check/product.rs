//! The product of the state space and the automaton for the claim's negation, built as it is searched.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use skep_explore::{Edge, Stage, StateId};
use skep_value::control::tick;
use skep_value::{Fault, FaultKind, Result};

use super::letters::{Group, Letter, Reaction, Reactions};
use super::system::System;
use crate::Ending;
use crate::automaton::Term;
use crate::property::{AtomId, Property};

const NONE: u32 = u32::MAX;

struct Pair {
    state: StateId,
    /// A state of the tableau.
    duties: u32,
    /// Where its arcs lie, or [`NONE`] until it is expanded.
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub target: u32,
    /// Among those of the source's state.
    edge: u32,
    pub pending: u32,
}

/// Pair 0 is the start. The root and the constants states leave the tableau as it is.
pub(super) struct Product {
    reactions: Reactions,
    pairs: Pairs,
    arcs: Vec<Arc>,
    /// The atoms whose truth was missed.
    pub doubts: BTreeSet<AtomId>,
    /// Whether a path could have gone on by an edge that is not known.
    pub has_gaps: bool,
}

#[derive(Default)]
struct Pairs {
    all: Vec<Pair>,
    /// For the tableau's first states, which most formulas never leave, each state's pair.
    dense: [Vec<u32>; 4],
    sparse: FxHashMap<(StateId, u32), u32>,
}

impl Pairs {
    #[inline]
    fn find_or_add(&mut self, state: StateId, duties: u32) -> u32 {
        let pair = match self.dense.get_mut(duties as usize) {
            Some(table) => {
                if table.len() <= state.index() {
                    table.resize(state.index() + state.index() / 8 + 1, NONE);
                }
                &mut table[state.index()]
            }
            None => self.sparse.entry((state, duties)).or_insert(NONE),
        };
        if *pair == NONE {
            *pair = self.all.len() as u32;
            self.all.push(Pair { state, duties, start: NONE, end: NONE });
        }
        *pair
    }

    /// Adds an arc for each way in which the tableau goes along an edge.
    #[inline]
    fn follow(&mut self, reaction: &Reaction, edge: u32, target: StateId, arcs: &mut Vec<Arc>) {
        for &(duties, pending) in &reaction.targets {
            arcs.push(Arc { target: self.find_or_add(target, duties), edge, pending });
        }
    }
}

impl Product {
    pub fn new(property: &Property) -> Self {
        let mut pairs = Pairs::default();
        pairs.find_or_add(StateId::START, 0);
        Self { reactions: Reactions::new(property), pairs, arcs: Vec::new(), doubts: BTreeSet::new(), has_gaps: false }
    }

    pub fn len(&self) -> u32 {
        self.pairs.all.len() as u32
    }

    #[inline]
    pub fn state(&self, pair: u32) -> StateId {
        self.pairs.all[pair as usize].state
    }

    #[inline]
    pub fn is_expanded(&self, pair: u32) -> bool {
        self.pairs.all[pair as usize].start != NONE
    }

    #[inline]
    pub fn arcs(&self, pair: u32) -> impl Iterator<Item = Arc> + Clone {
        let Pair { start, end, .. } = self.pairs.all[pair as usize];
        self.arcs.get(start as usize..end as usize).unwrap_or_default().iter().copied()
    }

    /// The state and the edge of the model that an arc follows.
    pub fn edge(&self, system: &System, (pair, arc): (u32, Arc)) -> (StateId, Edge) {
        (self.state(pair), system.space.edges(self.state(pair))[arc.edge as usize])
    }

    /// The pairs, grouped so that a cycle stays within one group. Those that no cycle can pass are left out.
    pub fn regions(&self) -> Result<Vec<Vec<u32>>> {
        let components = self.reactions.components()?;
        let mut regions = vec![Vec::new(); components.len()];
        let mut homes = vec![None; self.reactions.len()];
        components
            .iter()
            .enumerate()
            .for_each(|(at, states)| states.iter().for_each(|&it| homes[it as usize] = Some(at)));
        for (number, pair) in (0..).zip(&self.pairs.all).filter(|(_, pair)| pair.start != NONE) {
            homes[pair.duties as usize].into_iter().for_each(|home| regions[home].push(number));
        }
        Ok(regions)
    }

    pub fn pending(&self, arc: Arc) -> &[Term] {
        &self.reactions.pending[arc.pending as usize]
    }

    /// Says how a path ends that falsifies the claim by reaching this pair, if one does.
    #[inline]
    pub fn expand(&mut self, system: &mut System, pair: u32) -> Result<Option<Ending>> {
        tick()?;
        let (Pair { state, duties, .. }, start) = (&self.pairs.all[pair as usize], self.arcs.len());
        let ending = self.add_arcs(system, *state, *duties)?;
        let too_large = || Fault::new(FaultKind::Interrupted, "the search has too many transitions");
        let end = u32::try_from(self.arcs.len()).ok().filter(|&end| end < NONE / 2).ok_or_else(too_large)?;
        let pair = &mut self.pairs.all[pair as usize];
        (pair.start, pair.end) = (start as u32, end);
        Ok(ending)
    }

    #[inline]
    fn add_arcs(&mut self, system: &mut System, state: StateId, duties: u32) -> Result<Option<Ending>> {
        if system.space.stage(state) != Stage::Initialised {
            system.expand(state)?;
            self.has_gaps |= system.is_open(state);
            for (edge, step) in (0..).zip(system.space.edges(state)) {
                self.arcs.push(Arc { target: self.pairs.find_or_add(step.target, duties), edge, pending: 0 });
            }
            return Ok(None);
        }
        let mut letter = self.reactions.read(system, Letter::default(), Group::Unexpanded, (state, None))?;
        if !system.space.is_expanded(state) {
            let reaction = self.reactions.to(duties, letter)?;
            if reaction.is_final || reaction.is_dead_end() {
                return Ok(reaction.is_final.then_some(Ending::Open));
            }
            system.expand(state)?;
        }
        letter = self.reactions.read(system, letter, Group::Expanded, (state, None))?;
        let reads_steps = self.reactions.reads_steps();
        let reaction = self.reactions.to(duties, letter)?;
        if reaction.is_final || reaction.is_dead_end() {
            return Ok(reaction.is_final.then_some(Ending::Open));
        }
        self.has_gaps |= system.is_open(state);
        let edges = system.space.edges(state);
        if !reads_steps && !edges.is_empty() {
            self.doubts.extend(&reaction.doubts);
            (0..).zip(edges).for_each(|(edge, step)| self.pairs.follow(reaction, edge, step.target, &mut self.arcs));
            return Ok(None);
        }
        if system.is_deadlocked(state) {
            let letter = self.reactions.read(system, letter, Group::Step, (state, None))?;
            let reaction = self.reactions.to(duties, letter)?;
            self.doubts.extend(&reaction.doubts);
            return Ok(reaction.may_end.then_some(Ending::Stop));
        }
        for edge in 0..system.space.edges(state).len() as u32 {
            let step = system.space.edges(state)[edge as usize];
            let letter = self.reactions.read(system, letter, Group::Step, (state, Some(step)))?;
            let reaction = self.reactions.to(duties, letter)?;
            self.doubts.extend(&reaction.doubts);
            self.pairs.follow(reaction, edge, step.target, &mut self.arcs);
        }
        Ok(None)
    }
}
