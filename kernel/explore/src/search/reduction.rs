//! Lets a partial order reduction say which of a state's steps the search takes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use skep_model::{Formula, OperationId};
use skep_value::Value;

use super::harvest::Harvest;
use super::space::Space;
use super::{Checks, FindingKind};

/// States at the multiples of this depth are expanded thoroughly. Otherwise an endless run of new states could put
/// off for ever the step that breaks the invariant.
const THOROUGH_EVERY: usize = 128;
const MAX_REMEMBERED: usize = 1 << 16;

/// Splits the operations into numbered instances, and picks among those that are enabled.
pub trait Reduction: std::fmt::Debug + Send + Sync {
    /// Whether it keeps all that these checks look for. If not, the search does without it.
    fn suits(&self, checks: &Checks) -> bool;
    /// Whether this conjunct or assertion always holds, or this goal is never reached.
    fn proves(&self, kind: FindingKind, formula: &Formula) -> bool;
    /// The instance of a step. The values that the operation was solved for are in the slots `unknowns`.
    fn instance(&self, operation: OperationId, unknowns: &[usize], slots: &[Value]) -> Option<usize>;
    /// `enabled` ascends, and is not empty.
    fn select(&self, enabled: &[usize], must_be_thorough: bool) -> Selection;
}

pub struct Selection {
    /// In ascending order.
    pub instances: Vec<usize>,
    /// If not, it puts off steps that matter, and must not close a cycle.
    pub is_thorough: bool,
}

/// One worker's part in a reduction.
#[derive(Default)]
pub(super) struct Filter {
    /// The instance of each successor of the state in hand.
    pub instances: Vec<Option<usize>>,
    enabled: Vec<usize>,
    /// By the enabled instances: the free selections, and the thorough ones.
    known: [FxHashMap<Vec<usize>, Selection>; 2],
}

/// A state's successors come in two groups: those of a selection that is not thorough, and those to take instead if
/// it may close a cycle. Only the store can tell that.
#[derive(Clone, Copy)]
pub(super) struct Reduced {
    /// The size of the first group.
    bold: usize,
    /// How many successors there were before.
    enabled: usize,
}

impl Reduced {
    /// The successors to follow from the state `id`, and how many of its transitions that skips.
    pub fn choose(
        self,
        space: &Space,
        id: u32,
        harvest: &Harvest,
        both: Range<usize>,
        transitions: u64,
    ) -> (Range<usize>, u64) {
        // Numbers cannot rise for ever along a cycle. A state that is not stored yet will get a higher one.
        let is_newer = |at| {
            let (state, hash) = harvest.successor(at, space.system.packing.width());
            space.store.find(state, hash).ok().is_none_or(|other| other > id)
        };
        let bold = both.start..both.start + self.bold;
        let chosen = if bold.clone().any(is_newer) { bold } else { bold.end..both.end };
        let skipped = if chosen.len() < self.enabled { transitions.saturating_sub(chosen.len() as u64) } else { 0 };
        (chosen, skipped)
    }
}

impl Filter {
    /// Sorts the successors from the word `start` on into the two groups.
    pub fn apply(
        &mut self,
        reduction: &dyn Reduction,
        depth: usize,
        successors: &mut Vec<u64>,
        start: usize,
        width: usize,
    ) -> Reduced {
        let mut reduced = Reduced { bold: 0, enabled: (successors.len() - start) / width };
        if self.instances.is_empty() || self.instances.contains(&None) {
            return reduced;
        }
        self.enabled.clear();
        self.enabled.extend(self.instances.iter().flatten());
        self.enabled.sort_unstable();
        self.enabled.dedup();
        let all = successors.split_off(start);
        let is_due = depth % THOROUGH_EVERY == THOROUGH_EVERY - 1;
        for (known, must_be_thorough) in self.known.iter_mut().zip([false, true]).skip(is_due.into()) {
            if known.len() >= MAX_REMEMBERED {
                known.clear();
            }
            let selection = match known.get(&self.enabled) {
                Some(selection) => selection,
                None => known.entry(self.enabled.clone()).or_insert(reduction.select(&self.enabled, must_be_thorough)),
            };
            if must_be_thorough && !selection.is_thorough {
                break;
            }
            let steps = self.instances.iter().flatten().zip(all.chunks_exact(width));
            successors
                .extend(steps.filter(|(it, _)| selection.instances.binary_search(it).is_ok()).flat_map(|it| it.1));
            if selection.is_thorough {
                return reduced;
            }
            reduced.bold = (successors.len() - start) / width;
        }
        successors.extend(all);
        reduced
    }
}
