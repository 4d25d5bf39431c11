//! Finds the few conjuncts that cannot hold together.

use std::sync::Arc;

use skep_model::{Formula, Variable};
use skep_value::control::with_allowance;

use crate::expression::first_solution;
use crate::{Action, Frame, Layout};

/// A part of a guard can be far harder to refute than the whole, so each attempt gets this many steps.
const ALLOWANCE: u32 = 200_000;
/// The whole explanation gets this many.
const TOTAL_ALLOWANCE: u32 = 5_000_000;

/// The conjunct at which a guard becomes impossible.
#[derive(Clone, Debug)]
pub struct Blocker {
    pub formula: Formula,
    /// Earlier conjuncts that it conflicts with.
    pub given: Vec<Formula>,
    /// The parameters in it, for which no values exist.
    pub unknowns: Vec<Arc<str>>,
}

struct Guard<'a> {
    layout: &'a Layout,
    frame: &'a mut Frame,
    unknowns: Vec<Variable>,
}

impl Guard<'_> {
    fn is_refuted(&mut self, conjuncts: &[Formula]) -> bool {
        let free = Formula::conjunction(conjuncts.to_vec()).free_variables();
        let unknowns: Vec<_> = self.unknowns.iter().filter(|unknown| free.contains(&unknown.id)).cloned().collect();
        with_allowance(ALLOWANCE, || first_solution(self.layout, self.frame, &unknowns, conjuncts.to_vec()) == Ok(None))
    }

    /// Drops what it can from refuted conjuncts, in ever smaller blocks.
    fn minimise(&mut self, mut conjuncts: Vec<Formula>) -> Vec<Formula> {
        let mut block = conjuncts.len();
        while block > 1 {
            block = block.div_ceil(2);
            let mut end = conjuncts.len();
            while end > 0 {
                let start = end.saturating_sub(block);
                let rest = [&conjuncts[..start], &conjuncts[end..]].concat();
                if self.is_refuted(&rest) {
                    conjuncts = rest;
                }
                end = start;
            }
        }
        conjuncts
    }
}

/// Conjuncts of an action's guard that cannot hold together, as few as can be found quickly.
///
/// Empty if the guard is not quickly refuted: the action may have steps, or block further in.
pub fn conflict(layout: &Layout, frame: &mut Frame, action: Action) -> Vec<Formula> {
    let (unknowns, conjuncts) = layout.model().guard(action);
    conflict_among(layout, frame, &unknowns, &conjuncts)
}

pub(super) fn conflict_among(
    layout: &Layout,
    frame: &mut Frame,
    unknowns: &[Variable],
    conjuncts: &[Formula],
) -> Vec<Formula> {
    let is_ground = |conjunct: &&Formula| !unknowns.iter().any(|unknown| conjunct.mentions(unknown.id));
    let ground: Vec<_> = conjuncts.iter().filter(is_ground).collect();
    let mut guard = Guard { layout, frame, unknowns: unknowns.to_vec() };
    with_allowance(TOTAL_ALLOWANCE, || {
        if let Some(&conjunct) = ground.iter().find(|conjunct| guard.is_refuted(std::slice::from_ref(conjunct))) {
            return vec![conjunct.clone()];
        }
        if guard.is_refuted(conjuncts) { guard.minimise(conjuncts.to_vec()) } else { Vec::new() }
    })
}

pub fn blocker(layout: &Layout, frame: &mut Frame, action: Action) -> Option<Blocker> {
    let mut given = conflict(layout, frame, action);
    let formula = given.pop()?;
    let (unknowns, _) = layout.model().guard(action);
    let unknowns =
        unknowns.into_iter().filter(|unknown| formula.mentions(unknown.id)).map(|unknown| unknown.name).collect();
    Some(Blocker { formula, given, unknowns })
}
