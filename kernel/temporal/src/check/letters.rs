//! The tableau as a table: for a state and the atoms' truths, where it can go.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use skep_explore::{Edge, StateId};
use skep_value::Result;

use super::system::System;
use crate::Tri;
use crate::automaton::{Tableau, Term};
use crate::graph::Components;
use crate::property::{Atom, AtomId, Property};

/// The truths of the first so many atoms: a node in a trie, so that it is found without hashing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Letter(u32);

/// Atoms in the order in which they become known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Unexpanded,
    Expanded,
    Step,
}

#[derive(Default)]
pub(super) struct Reaction {
    /// The certain ways on: a state of the tableau and a set of pending eventualities. The most hopeful is last.
    pub targets: Vec<(u32, u32)>,
    /// The atoms whose unknown truth may allow more.
    pub doubts: Vec<AtomId>,
    pub may_end: bool,
    /// Whether the claim is false, whatever follows.
    pub is_final: bool,
}

pub(super) struct Reactions {
    tableau: Tableau,
    atoms: Vec<AtomId>,
    /// Where each group ends among the atoms.
    ends: [usize; 3],
    atom_count: usize,
    longer: Vec<[Letter; 3]>,
    shorter: Vec<(Letter, Tri)>,
    known: FxHashMap<(u32, Letter), usize>,
    reactions: Vec<Reaction>,
    pub pending: IndexSet<Vec<Term>, FxBuildHasher>,
}

impl Reaction {
    pub fn is_dead_end(&self) -> bool {
        self.targets.is_empty() && self.doubts.is_empty() && !self.may_end
    }
}

impl Reactions {
    /// For the negation of the property's claim.
    pub fn new(property: &Property) -> Self {
        let group = |&atom: &AtomId| match property.atom(atom) {
            Atom::Holds(_) => Group::Unexpanded,
            atom if atom.is_about_step() => Group::Step,
            _ => Group::Expanded,
        };
        let atoms = property.atoms_within(property.assumptions_and_claim().1);
        let atoms = Vec::from_iter(atoms.unique().sorted_by_key(group));
        let end = |last| atoms.partition_point(|atom| group(atom) <= last);
        Self {
            tableau: Tableau::new(property, false),
            ends: [Group::Unexpanded, Group::Expanded, Group::Step].map(end),
            atom_count: property.atoms().count(),
            atoms,
            longer: vec![Default::default()],
            shorter: vec![Default::default()],
            known: FxHashMap::default(),
            reactions: Vec::new(),
            pending: IndexSet::from_iter([Vec::new()]),
        }
    }

    /// Whether a state's steps can have different reactions.
    pub fn reads_steps(&self) -> bool {
        self.ends[Group::Expanded as usize] < self.atoms.len()
    }

    /// The number of the tableau's states so far.
    pub fn len(&self) -> usize {
        self.tableau.len()
    }

    /// The tableau's cycles, over the reactions that were asked for.
    pub fn components(&self) -> Result<Vec<Vec<u32>>> {
        let mut targets = vec![Vec::new(); self.len()];
        for (&(duties, _), &reaction) in &self.known {
            targets[duties as usize].extend(self.reactions[reaction].targets.iter().map(|it| it.0));
        }
        Components::default().cyclic(&Vec::from_iter(0..self.len() as u32), |it| targets[it as usize].iter().copied())
    }

    /// Adds a group's truths to a letter that has those of the groups before.
    #[inline]
    pub fn read(
        &mut self,
        system: &mut System,
        mut letter: Letter,
        group: Group,
        (state, edge): (StateId, Option<Edge>),
    ) -> Result<Letter> {
        let start = (group as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        for &atom in &self.atoms[start..self.ends[group as usize]] {
            let truth = system.truth(atom, state, edge)?;
            if self.longer[letter.0 as usize][truth as usize] == Letter::default() {
                self.longer[letter.0 as usize][truth as usize] = Letter(self.longer.len() as u32);
                self.longer.push(Default::default());
                self.shorter.push((letter, truth));
            }
            letter = self.longer[letter.0 as usize][truth as usize];
        }
        Ok(letter)
    }

    #[inline]
    pub fn to(&mut self, duties: u32, letter: Letter) -> Result<&Reaction> {
        let index = self.known.get(&(duties, letter)).copied().map_or_else(|| self.learn(duties, letter), Ok)?;
        Ok(&self.reactions[index])
    }

    #[cold]
    fn learn(&mut self, duties: u32, letter: Letter) -> Result<usize> {
        let shorter = |letter: Letter| (letter != Letter::default()).then(|| self.shorter[letter.0 as usize]);
        let backwards = Vec::from_iter(std::iter::successors(shorter(letter), |&(letter, _)| shorter(letter)));
        let mut truths = vec![Tri::Unknown; self.atom_count];
        self.atoms.iter().zip(backwards.iter().rev()).for_each(|(atom, &(_, truth))| truths[atom.0] = truth);
        let (mut reaction, branches) = (Reaction::default(), self.tableau.branches(duties, Some(&truths))?);
        for branch in branches.into_iter().sorted_by_key(|branch| branch.pending.len()).rev() {
            if branch.needs.is_empty() {
                reaction.may_end |= branch.may_end;
                reaction.is_final |= branch.is_final;
                let pending = self.pending.insert_full(branch.pending).0 as u32;
                reaction.targets.extend(branch.target.map(|target| (target, pending)));
            }
            reaction.doubts.extend(branch.needs.iter().map(|&(atom, _)| atom));
        }
        self.known.insert((duties, letter), self.reactions.len());
        self.reactions.push(reaction);
        Ok(self.reactions.len() - 1)
    }
}
