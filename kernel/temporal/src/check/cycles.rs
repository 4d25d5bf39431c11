//! Finds the fair cycles of the product that put off no eventuality for ever, and a short lasso through one.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use skep_value::Result;
use skep_value::control::{spend, tick};

use super::product::{Arc, Product};
use super::system::System;
use crate::Tri;
use crate::automaton::Term;
use crate::graph::{Components, Walk, path_through};
use crate::property::{AtomId, Binary, Node, PartId, Property};

/// Each pair with the arc that leaves it.
pub(super) type Path = Vec<(u32, Arc)>;

/// Other places to enter the loop are tried for as long as they cost about this many pairs.
const SHORTENING_EFFORT: usize = 200_000;
const MAX_ENTRIES: usize = 64;

pub(super) struct Cycles<'a, 'b> {
    pub property: &'a Property,
    pub system: &'a mut System<'b>,
    pub product: &'a Product,
}

/// `WF(op)` or `SF(op)`.
#[derive(Clone, Copy)]
struct Fairness {
    is_strong: bool,
    enabled: AtomId,
    taken: AtomId,
}

/// What a loop still has to do.
enum Errand {
    Fulfil(Term),
    Serve(Fairness),
}

impl Cycles<'_, '_> {
    /// The way to a loop, and the loop.
    pub fn lasso(&mut self) -> Result<Option<(Path, Path)>> {
        let (product, components) = (self.product, self.accepting()?);
        let numbered = components.iter().enumerate().flat_map(|(at, pairs)| pairs.iter().map(move |&pair| (pair, at)));
        let homes = FxHashMap::from_iter(numbered);
        let (mut walk, mut best, mut effort) = (Walk::from(0), None::<(Path, Path)>, 0);
        while effort < SHORTENING_EFFORT && !homes.is_empty() {
            let arcs = |pair| product.arcs(pair).map(|arc| (arc, arc.target));
            let Some(entry) = walk.find(arcs, |pair| homes.contains_key(&pair))? else { break };
            let (stem, shortest) = (walk.path_to(entry), best.as_ref().map_or(usize::MAX, |(a, b)| a.len() + b.len()));
            if stem.len() + 1 >= shortest {
                break;
            }
            let component = &components[homes[&entry]];
            let cycle = self.cycle(entry, component, |pair| homes.get(&pair) == homes.get(&entry))?;
            if stem.len() + cycle.len() < shortest {
                best = Some((stem, cycle));
            }
            effort += component.len().max(SHORTENING_EFFORT / MAX_ENTRIES);
        }
        Ok(best)
    }

    /// The parts of the product in which a path that takes every arc again and again is a counterexample.
    fn accepting(&mut self) -> Result<Vec<Vec<u32>>> {
        let (product, mut components, mut found) = (self.product, Components::default(), Vec::new());
        let targets = |pair| product.arcs(pair).map(|arc| arc.target);
        // Finding components costs most, so a set is first rid of what no fair cycle within it can use.
        let mut candidates = Vec::from_iter(product.regions()?.into_iter().map(|pairs| (pairs, false)));
        let mut is_inside = vec![false; product.len() as usize];
        while let Some((mut pairs, is_component)) = candidates.pop() {
            spend(pairs.len())?;
            pairs.sort_unstable();
            pairs.iter().for_each(|&pair| is_inside[pair as usize] = true);
            let remedies = {
                let arcs = self.arcs_within(&pairs, |pair| is_inside[pair as usize]);
                if self.put_off(arcs.clone()).is_some() { Some(Vec::new()) } else { self.remedies(arcs)? }
            };
            pairs.iter().for_each(|&pair| is_inside[pair as usize] = false);
            match remedies {
                None if is_component => found.push(pairs),
                None => candidates.extend(components.cyclic(&pairs, targets)?.into_iter().map(|pairs| (pairs, true))),
                Some(remedies) => {
                    for fairness in remedies {
                        let mut rest = Vec::new();
                        for &pair in &pairs {
                            rest.extend(self.is_disabled(fairness, pair)?.then_some(pair));
                        }
                        candidates.push((rest, false));
                    }
                }
            }
        }
        // Alternatives can overlap, and a loop must stay within one.
        let mut taken = FxHashSet::default();
        found.retain(|pairs| {
            pairs.iter().all(|pair| !taken.contains(pair)) && pairs.iter().all(|&pair| taken.insert(pair))
        });
        Ok(found)
    }

    /// An eventuality that every arc puts off.
    fn put_off(&self, arcs: impl Iterator<Item = (u32, Arc)>) -> Option<Term> {
        let mut sets = arcs.dedup_by(|a, b| a.1.pending == b.1.pending).map(|(_, arc)| self.product.pending(arc));
        let mut common = sets.next()?.to_vec();
        sets.find(|set| {
            common.retain(|term| set.contains(term));
            common.is_empty()
        });
        common.first().copied()
    }

    /// `None` if taking all the arcs is fair. Otherwise a fair cycle among them must disable one of these throughout.
    fn remedies(&mut self, arcs: impl Iterator<Item = (u32, Arc)> + Clone) -> Result<Option<Vec<Fairness>>> {
        let mut assumptions = self.property.assumptions_and_claim().0.into_iter();
        assumptions.find_map(|part| self.remedies_for(part, &arcs).transpose()).transpose()
    }

    fn remedies_for(
        &mut self,
        part: PartId,
        arcs: &(impl Iterator<Item = (u32, Arc)> + Clone),
    ) -> Result<Option<Vec<Fairness>>> {
        Ok(match self.property.node(part) {
            Node::Binary(Binary::And, f, g) => match self.remedies_for(f, arcs)? {
                None => self.remedies_for(g, arcs)?,
                remedies => remedies,
            },
            Node::Binary(Binary::Or, f, g) => {
                self.remedies_for(f, arcs)?.zip(self.remedies_for(g, arcs)?).map(|(f, g)| [f, g].concat())
            }
            _ => match self.fairness(part) {
                Some(term) if !self.is_fair(term, arcs.clone())? => {
                    Some(Vec::from_iter(term.is_strong.then_some(term)))
                }
                _ => None,
            },
        })
    }

    fn fairness(&self, part: PartId) -> Option<Fairness> {
        let Node::Binary(strength @ (Binary::WeaklyFair | Binary::StronglyFair), f, g) = self.property.node(part)
        else {
            return None;
        };
        let (Node::Atom(enabled), Node::Atom(taken)) = (self.property.node(f), self.property.node(g)) else {
            return None;
        };
        Some(Fairness { is_strong: strength == Binary::StronglyFair, enabled, taken })
    }

    fn is_disabled(&mut self, fairness: Fairness, pair: u32) -> Result<bool> {
        Ok(self.system.truth(fairness.enabled, self.product.state(pair), None)? == Tri::False)
    }

    fn is_taken(&mut self, fairness: Fairness, arc: (u32, Arc)) -> Result<bool> {
        let (state, edge) = self.product.edge(self.system, arc);
        Ok(self.system.truth(fairness.taken, state, Some(edge))? == Tri::True)
    }

    /// Whether this one arc makes every loop through it fair.
    fn serves(&mut self, fairness: Fairness, arc: (u32, Arc)) -> Result<bool> {
        Ok(self.is_taken(fairness, arc)? || !fairness.is_strong && self.is_disabled(fairness, arc.0)?)
    }

    fn is_fair(&mut self, fairness: Fairness, arcs: impl Iterator<Item = (u32, Arc)>) -> Result<bool> {
        let (mut is_never_enabled, mut last) = (fairness.is_strong, None);
        for arc in arcs {
            // A pair's arcs come together.
            if last.replace(arc.0) != Some(arc.0) {
                tick()?;
                if fairness.is_strong {
                    is_never_enabled = is_never_enabled && self.is_disabled(fairness, arc.0)?;
                } else if self.is_disabled(fairness, arc.0)? {
                    return Ok(true);
                }
            }
            if self.is_taken(fairness, arc)? {
                return Ok(true);
            }
        }
        Ok(is_never_enabled)
    }

    /// Goes to the nearest arc that does what the loop so far leaves undone, until nothing is.
    fn cycle(&mut self, entry: u32, component: &[u32], is_inside: impl Fn(u32) -> bool + Copy) -> Result<Path> {
        let (product, mut out) = (self.product, Path::new());
        let arcs = |pair| product.arcs(pair).filter(move |arc| is_inside(arc.target)).map(|arc| (arc, arc.target));
        loop {
            let end = out.last().map_or(entry, |(_, arc)| arc.target);
            let is_closed = end == entry && !out.is_empty();
            let back = if is_closed { None } else { path_through(end, arcs, |_, _, target| target == entry)? };
            let cycle = [&out[..], &back.unwrap_or_default()].concat();
            let Some(errand) = self.errand(&cycle, self.arcs_within(component, is_inside))? else { return Ok(cycle) };
            let does = |pair, arc, _| match errand {
                Errand::Fulfil(term) => !product.pending(arc).contains(&term),
                Errand::Serve(fairness) => self.serves(fairness, (pair, arc)).unwrap_or(true),
            };
            out.extend(path_through(end, arcs, does)?.expect("the component as a whole does every errand"));
        }
    }

    fn errand(&mut self, cycle: &Path, all: impl Iterator<Item = (u32, Arc)> + Clone) -> Result<Option<Errand>> {
        if let Some(term) = self.put_off(cycle.iter().copied()) {
            return Ok(Some(Errand::Fulfil(term)));
        }
        if self.remedies(cycle.iter().copied())?.is_some() {
            let parts = self.property.assumptions_and_claim().0.into_iter().flat_map(|part| self.property.within(part));
            for term in Vec::from_iter(parts.filter_map(|part| self.fairness(part))) {
                if !self.is_fair(term, cycle.iter().copied())? && self.is_fair(term, all.clone())? {
                    return Ok(Some(Errand::Serve(term)));
                }
            }
        }
        Ok(None)
    }
}

impl<'a> Cycles<'a, '_> {
    fn arcs_within<'p, F: Fn(u32) -> bool + Copy>(
        &self,
        pairs: &'p [u32],
        is_inside: F,
    ) -> impl Iterator<Item = (u32, Arc)> + Clone + use<'a, 'p, F> {
        let product = self.product;
        let arcs = pairs.iter().flat_map(move |&pair| product.arcs(pair).map(move |arc| (pair, arc)));
        arcs.filter(move |(_, arc)| is_inside(arc.target))
    }
}
