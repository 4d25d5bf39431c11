//! Searches the product in rounds that grow, and looks for a cycle after each.
//!
//! Most of a round is breadth first, which keeps counterexamples short and cannot get lost in an endless branch. The
//! rest is one dive, which closes long loops in a space too wide to finish.

use skep_value::{Bulky, Result};

use super::cycles::{Cycles, Path};
use super::product::Product;
use super::system::System;
use super::{Answer, Route};
use crate::graph::Walk;
use crate::property::Node;
use crate::{Ending, Property};

const FIRST_ROUND: u32 = 16;
const SMALL: u32 = 512;
const LARGE: u32 = 10_000;
const GROWTH: u32 = 6;
const MAX_DIVE: u32 = 20_000;
/// Below this many pairs, states are expanded only as the product needs them.
const MIN_AHEAD: u32 = 4096;

struct Search<'a, 'b> {
    property: &'a Property,
    system: &'a mut System<'b>,
    product: Bulky<Product>,
    /// All the pairs before this one are expanded.
    waiting: u32,
    /// The pairs at which a finite path falsifies the claim.
    ends: Vec<(u32, Ending)>,
}

pub(super) fn check(property: &Property, system: &mut System) -> Result<Answer> {
    let mut search = Search { property, system, product: Product::new(property).into(), waiting: 0, ends: Vec::new() };
    let (mut size, mut was_found) = (FIRST_ROUND, false);
    loop {
        let dive = if size > SMALL && !was_found { search.dive(size / 16) } else { Ok(()) };
        let mut round = dive.and_then(|()| search.widen(size));
        // A round that ends just before the product does would only double the search for cycles.
        let space = &search.system.space;
        if size > LARGE && search.ends.is_empty() && space.is_complete() && 3 * size as usize > space.len() {
            size = size.saturating_mul(GROWTH);
            round = round.and_then(|()| search.widen(size));
        }
        let is_over = round.is_err() || search.waiting == search.product.len();
        match search.counterexample()? {
            // A shorter one may lie in what is not explored yet. That is worth any small round, and one that is not large.
            Some(route)
                if is_over
                    || size > if was_found { SMALL } else { LARGE }
                    || route.path.len() <= search.depth()? + 1 =>
            {
                return Ok(Answer::Violated(route));
            }
            Some(_) => was_found = true,
            None if is_over => break round?,
            None => {}
        }
        size = size.saturating_mul(if was_found { 2 } else { GROWTH });
    }
    // A cycle was taken for unfair wherever an atom of the assumptions had no value.
    let assumed = property.assumptions_and_claim().0.into_iter().flat_map(|part| property.atoms_within(part));
    let (mut doubts, has_gaps) = (search.product.doubts.clone(), search.product.has_gaps);
    doubts.extend(assumed.filter(|&atom| system.has_failed(atom)));
    Ok(if doubts.is_empty() && !has_gaps { Answer::Holds(None) } else { Answer::Cut(system.cuts(doubts, has_gaps)) })
}

impl Search<'_, '_> {
    #[inline]
    fn expand(&mut self, pair: u32) -> Result<()> {
        if !self.product.is_expanded(pair) {
            self.ends.extend(self.product.expand(self.system, pair)?.map(|ending| (pair, ending)));
        }
        Ok(())
    }

    fn widen(&mut self, size: u32) -> Result<()> {
        let known = self.ends.len();
        while self.waiting < size.min(self.product.len()) && self.ends.len() == known {
            let pairs = self.product.len();
            if pairs > MIN_AHEAD && !self.system.space.is_expanded(self.product.state(self.waiting)) {
                // The state space is faster in bulk, on all threads. It never gets far ahead of the product.
                self.system.explore(pairs as usize * 3 / 2)?;
            }
            self.expand(self.waiting)?;
            self.waiting += 1;
        }
        Ok(())
    }

    fn dive(&mut self, size: u32) -> Result<()> {
        let mut stack =
            Vec::from_iter((self.waiting..self.product.len()).rev().take(size.min(MAX_DIVE) as usize).rev());
        for _ in 0..size.min(MAX_DIVE) {
            let Some(pair) = stack.pop().filter(|_| self.ends.is_empty()) else { break };
            let known = self.product.len();
            self.expand(pair)?;
            stack.extend(known..self.product.len());
        }
        Ok(())
    }

    /// The length of a shortest path to the last pair that was expanded in order.
    fn depth(&self) -> Result<usize> {
        Ok(self.path_to(|pair| pair + 1 == self.waiting)?.map_or(0, |(path, _)| path.len()))
    }

    fn path_to(&self, is_goal: impl FnMut(u32) -> bool) -> Result<Option<(Path, u32)>> {
        let mut walk = Walk::from(0);
        let found = walk.find(|pair| self.product.arcs(pair).map(|arc| (arc, arc.target)), is_goal)?;
        Ok(found.map(|pair| (walk.path_to(pair), pair)))
    }

    fn counterexample(&mut self) -> Result<Option<Route>> {
        let ending_at = |pair| self.ends.iter().find(|end| end.0 == pair).map(|end| end.1);
        let finite = if self.ends.is_empty() { None } else { self.path_to(|pair| ending_at(pair).is_some())? };
        let found = match finite.and_then(|(path, pair)| Some((path, ending_at(pair)?))) {
            Some(finite) => Some(finite),
            None => {
                let lasso = Cycles { property: self.property, system: self.system, product: &self.product }.lasso()?;
                lasso.map(|(stem, cycle)| ([&stem[..], &cycle].concat(), Ending::Loop(stem.len())))
            }
        };
        Ok(found.map(|(path, ending)| {
            let path = path.into_iter().map(|arc| self.product.edge(self.system, arc)).collect();
            let route = Route { path, ending, table: None };
            // The past may need the loop's first pass spelt out to show what goes wrong.
            if self.property.nodes().any(Node::is_about_past) { route } else { route.tightened() }
        }))
    }
}

impl Route {
    /// The same endless run in the fewest steps.
    fn tightened(mut self) -> Self {
        let Ending::Loop(mut start) = self.ending else { return self };
        let cycle = &self.path[start..];
        let is_period =
            |&period: &usize| cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period];
        let period = (1..cycle.len()).find(is_period).unwrap_or(cycle.len());
        while start > 0 && self.path[start - 1] == self.path[start + period - 1] {
            start -= 1;
        }
        self.path.truncate(start + period);
        Self { ending: Ending::Loop(start), ..self }
    }
}
