//! Searches the product of the refinement and the normalised abstraction, breadth first.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use skep_eval::Action;
use skep_explore::{Progress, Stage, Step};
use skep_value::control::tick;
use skep_value::{Bulky, Fault, Result};

use super::lts::{Lts, Outgoing, ROOT};
use super::normal::{NormalForm, note};
use super::{Flaw, Pair, Question, Semantics};
use crate::check::{Reporter, state_limit};
use crate::graph::{Components, path_through};
use crate::{Ending, Tri};

/// The loops from this many places of a silent cycle are compared.
const MAX_ENTRIES: usize = 64;

/// A label and a state of the refinement.
type Move = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    state: u32,
    /// Where the abstraction can be after the same trace.
    node: u32,
    /// Where it can be if the gluing invariant held all along.
    glued: u32,
}

struct Visit {
    /// The place before, and the label from there.
    parent: (u32, u32),
    depth: u32,
    /// Each a label and a place. They are kept only to look for divergence.
    silent: Vec<(u32, u32)>,
}

/// A way to a place, and what goes wrong on the moves after it.
pub(super) struct Found {
    pub flaw: Flaw,
    place: u32,
    tail: Vec<Move>,
    length: usize,
}

pub(super) struct Search {
    pair: Arc<Pair>,
    question: Question,
    concrete: Bulky<Lts>,
    normal: Bulky<NormalForm>,
    /// For each label of the refinement, its event unless it is silent.
    events: Vec<Option<u32>>,
    places: Bulky<IndexMap<Place, Visit, FxBuildHasher>>,
    pub found: Option<Found>,
    pub progress: Progress,
    pub cuts: Vec<Fault>,
}

impl Search {
    pub fn new(pair: &Arc<Pair>, question: Question) -> Result<Self> {
        let max_states = question.max_states.unwrap_or(usize::MAX);
        let (concrete, normal) = (Lts::new(&pair.concrete, max_states)?, NormalForm::new(pair, max_states)?);
        let start = Place { state: ROOT, node: normal.initial, glued: normal.initial };
        let places = IndexMap::from_iter([(start, Visit { parent: (0, 0), depth: 0, silent: Vec::new() })]);
        let (concrete, normal, places) = (concrete.into(), normal.into(), places.into());
        let (events, found, progress, cuts) = Default::default();
        Ok(Self { pair: pair.clone(), question, concrete, normal, events, places, found, progress, cuts })
    }

    /// Runs until no shorter witness can come.
    pub fn run(&mut self, reporter: &mut Reporter) -> Result<()> {
        let mut next_look = 64;
        while let Some((&place, visit)) = self.places.get_index(self.progress.expanded) {
            if self.found.as_ref().is_some_and(|found| found.length <= visit.depth as usize) {
                break;
            } else if self.question.max_states.is_some_and(|most| self.places.len() > most) {
                return self.find_divergence().and(Err(state_limit()));
            }
            self.progress.depth = visit.depth as usize;
            self.expand(self.progress.expanded as u32, place)?;
            self.progress.expanded += 1;
            self.progress.states = self.places.len();
            reporter.report(self.progress);
            if self.progress.expanded == next_look {
                next_look *= 4;
                self.find_divergence()?;
            }
        }
        self.find_divergence()
    }

    /// Of two witnesses of one length, the one about behaviour says more.
    fn offer(&mut self, flaw: Flaw, place: u32, tail: Vec<Move>) {
        let length = self.places[place as usize].depth as usize + tail.len();
        let rank = |length, flaw| (length, flaw == Flaw::Gluing);
        if self.found.as_ref().is_none_or(|found| rank(length, flaw) < rank(found.length, found.flaw)) {
            self.found = Some(Found { flaw, place, tail, length });
        }
    }

    /// The abstraction's known steps say that something is wrong, but it may have others.
    fn doubt(&mut self) {
        self.normal.faults.iter().for_each(|fault| note(&mut self.cuts, fault.clone()));
    }

    fn expand(&mut self, at: u32, place: Place) -> Result<()> {
        let outgoing = self.concrete.outgoing(place.state)?;
        while let Some(label) = self.concrete.labels.get_index(self.events.len()) {
            self.events.push(self.pair.alphabet.of_concrete(label).map(|event| self.normal.event(event)));
        }
        for (action, fault) in &outgoing.gaps {
            let cut = Fault::cut(format!("in {}: {fault}", self.concrete.model.signature(*action).name));
            note(&mut self.cuts, fault.span().into_iter().fold(cut, Fault::at));
        }
        if self.question.semantics != Semantics::Traces {
            self.find_refusal(at, place, &outgoing)?;
        }
        for &(label, state) in &outgoing.moves {
            tick()?;
            self.progress.transitions += 1;
            let Some(target) = self.advance(at, place, (label, state))? else { continue };
            let entry = self.places.entry(target);
            let index = entry.index() as u32;
            entry.or_insert(Visit { parent: (at, label), depth: self.progress.depth as u32 + 1, silent: Vec::new() });
            if self.question.semantics == Semantics::Divergences && self.events[label as usize].is_none() {
                self.places[at as usize].silent.push((label, index));
            }
        }
        Ok(())
    }

    /// The place after a move, unless the abstraction cannot follow.
    fn advance(
        &mut self,
        at: u32,
        Place { mut node, mut glued, .. }: Place,
        (label, state): Move,
    ) -> Result<Option<Place>> {
        let action = self.concrete.labels[label as usize].0;
        if action == Action::SetUp {
            return Ok(Some(Place { state, node, glued }));
        }
        if let Some(event) = self.events[label as usize] {
            let is_same = node == glued;
            node = self.normal.after(node, event)?;
            glued = if is_same { node } else { self.normal.after(glued, event)? };
        }
        if self.is_lost(self.normal.is_stuck(node, glued), Flaw::Trace, at, (label, state)) {
            return Ok(None);
        }
        // A place that is known has passed the gluing invariant.
        let is_known = || action != Action::Initialise && self.places.contains_key(&Place { state, node, glued });
        if self.question.gluing && self.pair.gluing.is_some() && !is_known() {
            glued = self.normal.glued(glued, action, &self.concrete.values(state), &mut self.cuts)?.0;
            self.is_lost(self.normal.is_stuck(glued, glued), Flaw::Gluing, at, (label, state));
        }
        Ok(Some(Place { state, node, glued }))
    }

    fn is_lost(&mut self, is_stuck: Tri, flaw: Flaw, at: u32, last: Move) -> bool {
        match is_stuck {
            Tri::Unknown => self.doubt(),
            Tri::True => self.offer(flaw, at, vec![last]),
            Tri::False => {}
        }
        is_stuck != Tri::False
    }

    /// In a state with no silent step, the refinement must offer all that some state of the abstraction does.
    fn find_refusal(&mut self, at: u32, place: Place, outgoing: &Outgoing) -> Result<()> {
        let calls = outgoing.moves.iter().map(|it| self.events[it.0 as usize].map(|event| self.normal.call_of(event)));
        let Some(calls) = calls.sorted().collect::<Option<Vec<_>>>().filter(|_| outgoing.gaps.is_empty()) else {
            return Ok(());
        };
        let node = self.normal.node(place.node).clone();
        let mut is_certain = !(node.is_open && self.normal.node(place.glued).is_open);
        if self.concrete.stage(place.state) != Stage::Initialised {
            if !node.states.is_empty() {
                self.offer(Flaw::Refusal, at, Vec::new());
            }
            return Ok(());
        }
        for state in node.states {
            if self.normal.refused(state, &calls)?.is_empty() {
                if self.normal.outgoing(state)?.gaps.is_empty() {
                    return Ok(());
                }
                is_certain = false;
            }
        }
        if is_certain && self.normal.is_exact() {
            self.offer(Flaw::Refusal, at, Vec::new())
        } else {
            self.doubt()
        }
        Ok(())
    }

    fn find_divergence(&mut self) -> Result<()> {
        let silent = |place: u32| self.places[place as usize].silent.iter().copied();
        let busy = Vec::from_iter((0..self.progress.expanded as u32).filter(|&place| silent(place).len() > 0));
        let cyclic = Components::default().cyclic(&busy, |place| silent(place).map(|it| it.1))?.concat();
        let is_cyclic = FxHashSet::from_iter(cyclic.iter().copied());
        let mut loops = Vec::new();
        for entry in cyclic.into_iter().k_smallest(MAX_ENTRIES) {
            let arcs = |place| silent(place).filter(|it| is_cyclic.contains(&it.1)).map(|it| (it, it.1));
            let cycle = path_through(entry, arcs, |_, _, target| target == entry)?.unwrap_or_default();
            loops.push((entry, cycle.into_iter().map(|(_, (label, to))| (label, self.state_at(to))).collect()));
        }
        loops.into_iter().for_each(|(entry, cycle)| self.offer(Flaw::Divergence, entry, cycle));
        Ok(())
    }

    pub fn has_initialised(&self) -> bool {
        self.concrete.labels.iter().any(|label| label.0 == Action::Initialise)
    }

    fn state_at(&self, place: u32) -> u32 {
        self.places.get_index(place as usize).expect("places are never removed").0.state
    }

    /// The refinement's steps from the root, and how they go on.
    pub fn trace(&self, found: &Found) -> (Vec<Step>, Ending) {
        let before = |&place: &u32| Some(self.places[place as usize].parent.0);
        let places = std::iter::successors(Some(found.place), before).take_while(|&place| place != 0).collect_vec();
        let moves = places.iter().rev().map(|&place| (self.places[place as usize].parent.1, self.state_at(place)));
        let steps = moves.chain(found.tail.iter().copied()).map(|it| self.concrete.step(it)).collect();
        (steps, if found.flaw == Flaw::Divergence { Ending::Loop(places.len()) } else { Ending::Open })
    }

    pub fn into_normal_form(self) -> Bulky<NormalForm> {
        self.normal
    }
}
