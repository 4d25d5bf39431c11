//! The steps of one routine from one state, in a form that can be remembered and applied to other states.

use rustc_hash::FxHashSet;
use skep_eval::{Flow, Frame, Gaps, Routine};
use skep_value::control::tick;
use skep_value::{Result, Value};

use super::Cause;
use super::crew::Explorer;
use super::harvest::Harvest;
use super::packing::{Bits, Packing};
use super::rows::append;
use super::store::same;

#[derive(Clone, Default)]
pub(super) struct Effects {
    /// For each step, the new contents of the written words.
    updates: Vec<u64>,
    transitions: u64,
    /// Boxed, since it is rare and many of these are remembered.
    extra: Option<Box<Extra>>,
}

#[derive(Clone, Default)]
struct Extra {
    /// For each step, its instance. Empty without a reduction.
    instances: Vec<Option<usize>>,
    gaps: Gaps,
}

impl Effects {
    /// About how many words it takes.
    pub fn size(&self) -> usize {
        self.updates.len() + self.extra.as_ref().map_or(0, |extra| 2 * extra.instances.len())
    }
}

/// What the routines have given so far in one state.
pub(super) struct Tally<'a> {
    pub instances: &'a mut Vec<Option<usize>>,
    /// Like the state itself, it is stored already.
    pub parent: &'a [u64],
    pub transitions: u64,
    /// Whether no branch was left without an answer.
    pub is_certain: bool,
}

impl Tally<'_> {
    #[inline(always)]
    pub fn add<E: Explorer>(
        &mut self,
        effects: &Effects,
        writes: &Bits,
        operation: Option<usize>,
        state: &[u64],
        harvest: &mut Harvest,
    ) {
        let (position, number) = (harvest.expanded.len(), operation.map(|index| index as u32));
        // Edges and a reduction must see the loops too.
        let mut loops = usize::from(E::EDGES);
        if let Some(extra) = &effects.extra {
            for fault in &extra.gaps.0 {
                self.is_certain = false;
                harvest.note(fault, |fault| Cause::Step(operation, fault));
            }
            if !E::EDGES {
                self.instances.extend(&extra.instances);
                loops = extra.instances.len();
            } else if !extra.gaps.is_empty() {
                harvest.edges.gaps.push((position, number));
            }
        }
        if effects.transitions == 0 {
            return;
        }
        self.transitions += effects.transitions;
        if E::EDGES {
            harvest.edges.transitions.push((position, number, effects.transitions));
        }
        // An operation that writes nothing has no updates.
        let (mut rest, mut idle) = (&effects.updates[..], if writes.0.is_empty() { loops } else { 0 });
        while !rest.is_empty() || idle > 0 {
            let (at, mut is_loop) = (harvest.successors.len(), true);
            append(&mut harvest.successors, state);
            let (successor, update);
            (successor, (update, rest)) = (&mut harvest.successors[at..], rest.split_at(writes.0.len()));
            for (&(word, mask), bits) in writes.0.iter().zip(update) {
                successor[word] = state[word] & !mask | bits;
                is_loop &= successor[word] == state[word];
            }
            if E::EDGES {
                harvest.edges.operations.push(number);
            } else if loops == 0 && (is_loop || same(successor, self.parent)) {
                harvest.successors.truncate(at);
            }
            idle = idle.saturating_sub(1);
        }
    }
}

/// Runs routines, and holds the effects of the last one.
pub(super) struct Recorder {
    pub effects: Effects,
    labels: Vec<Value>,
    /// The successor in hand. Only the bits that the routine writes are meaningful.
    pub scratch: Vec<u64>,
}

impl Recorder {
    pub fn new(packing: &Packing) -> Self {
        Self { effects: Effects::default(), labels: Vec::new(), scratch: vec![0; packing.width()] }
    }

    /// Counts each distinct label and target once.
    #[inline(always)]
    pub fn record(
        &mut self,
        routine: &Routine,
        writes: &Bits,
        packing: &Packing,
        frame: &mut Frame,
        instance: Option<impl Fn(&Frame) -> Option<usize>>,
    ) -> Result<()> {
        let Recorder { effects, labels, scratch } = self;
        effects.updates.clear();
        effects.transitions = 0;
        if effects.extra.is_some() {
            effects.extra = None;
        }
        if routine.may_repeat {
            labels.clear();
        }
        let gaps = routine.run(
            frame,
            #[inline(always)]
            |frame| {
                for &slot in &routine.writes {
                    packing.put(slot, &frame.slots[slot], scratch)?;
                }
                for &(word, mask) in &writes.0 {
                    effects.updates.push(scratch[word] & mask);
                }
                if let Some(instance) = &instance {
                    effects.extra.get_or_insert_default().instances.push(instance(frame));
                }
                if routine.may_repeat {
                    labels.extend(routine.label.iter().map(|&slot| frame.slots[slot].clone()));
                }
                effects.transitions += 1;
                Ok(Flow::Continue)
            },
        )?;
        if !gaps.is_empty() {
            effects.extra.get_or_insert_default().gaps = gaps;
        }
        if routine.may_repeat && effects.transitions > 1 {
            self.count_distinct(writes.0.len(), routine.label.len())?;
        }
        Ok(())
    }

    fn count_distinct(&mut self, width: usize, arity: usize) -> Result<()> {
        let edge = |at: usize| (&self.effects.updates[at * width..][..width], &self.labels[at * arity..][..arity]);
        let count = self.effects.transitions as usize;
        self.effects.transitions = if count <= 8 {
            (0..count).filter(|&at| (0..at).all(|earlier| edge(earlier) != edge(at))).count()
        } else {
            let mut seen = FxHashSet::with_capacity_and_hasher(count, Default::default());
            (0..count).try_for_each(|at| tick().map(|()| _ = seen.insert(edge(at))))?;
            seen.len()
        } as u64;
        Ok(())
    }
}
