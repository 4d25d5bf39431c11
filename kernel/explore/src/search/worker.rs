//! Checks and expands states. Workers share only the system, so several can run side by side.

use skep_eval::Frame;
use skep_model::OperationId;
use skep_value::Result;
use skep_value::control::{charge, progress, spend};

use super::crew::Explorer;
use super::effects::{Effects, Recorder, Tally};
use super::harvest::{Harvest, Run};
use super::memo::{Memo, remember};
use super::packing::{Bits, INITIALISED, Unpacked};
use super::reduction::Filter;
use super::store::hash;
use super::system::{Property, System, Transition};
use super::{Cause, FindingKind};

/// A run ends early once its successors fill this many words.
const MAX_HARVEST: usize = 1 << 20;

pub(super) struct Worker {
    unpacked: Unpacked,
    effects: Vec<Option<Memo<Effects>>>,
    truths: Vec<Option<Memo<bool>>>,
    recorder: Recorder,
    filter: Filter,
}

impl Worker {
    pub fn new(system: &System) -> Box<Self> {
        let mut unpacked = Unpacked::new(&system.packing);
        unpacked.frame.copies = (system.checks.threads > 1).then(Default::default);
        Box::new(Self {
            unpacked,
            effects: system.operations.iter().map(|it| it.is_memoised.then(|| Memo::new(&it.reads))).collect(),
            truths: system.properties.iter().map(|it| it.is_memoised.then(|| Memo::new(&it.reads))).collect(),
            recorder: Recorder::new(&system.packing),
            filter: Filter::default(),
        })
    }

    #[inline(always)]
    pub fn run<E: Explorer>(&mut self, system: &System, run: &Run, harvest: &mut Harvest) {
        // With the commonest width as a constant, the loops over a state's words vanish.
        match system.packing.width() {
            1 => self.run_with_width::<E>(system, run, harvest, 1),
            width => self.run_with_width::<E>(system, run, harvest, width),
        }
    }

    #[inline(always)]
    fn run_with_width<E: Explorer>(&mut self, system: &System, run: &Run, harvest: &mut Harvest, width: usize) {
        harvest.restart(run.first);
        if E::EDGES {
            harvest.edges.clear();
        }
        let (started, mut rest) = (progress(), &run.words[..]);
        // `chunks` would divide, which shows when a run has one state.
        while let Some((pair, later)) = rest.split_at_checked(2 * width).filter(|_| !harvest.has_ended_early) {
            rest = later;
            match self.visit::<E>(system, pair.split_at(width), run, harvest) {
                Ok(None) => harvest.has_ended_early = true,
                Ok(Some(transitions)) => {
                    while let Some(successor) = harvest.successors[harvest.hashes.len() * width..].get(..width) {
                        harvest.hashes.push(hash(successor));
                    }
                    harvest.expanded.push((transitions, harvest.hashes.len()));
                }
                Err(fault) => (harvest.has_ended_early, harvest.interruption) = (true, Some(fault)),
            }
            if E::EDGES {
                harvest.edges.marks.push(std::mem::take(&mut harvest.edges.marked));
            }
            harvest.has_ended_early |=
                harvest.successors.len() > MAX_HARVEST && !rest.is_empty() || !E::EDGES && harvest.has_news(run.known);
        }
        harvest.work = progress().saturating_sub(started);
    }

    /// Returns the number of transitions, or `None` where a finding must be reported first: an operation may never end.
    #[inline(always)]
    fn visit<E: Explorer>(
        &mut self,
        system: &System,
        (state, parent): (&[u64], &[u64]),
        run: &Run,
        harvest: &mut Harvest,
    ) -> Result<Option<u64>> {
        spend(state.len())?;
        let start = harvest.successors.len();
        // States outside the scope end a path, so with one, steps that commute may not be swapped.
        let reduction = system.checks.reduction.as_deref().filter(|_| !E::EDGES && system.scope.is_none());
        let is_initialised = state[0] & INITIALISED != 0;
        if is_initialised {
            self.check(system, state, parent, harvest)?;
            if !E::EDGES && harvest.has_news(run.known) {
                return Ok(None);
            }
        }
        self.filter.instances.clear();
        let mut tally = Tally { parent, transitions: 0, is_certain: true, instances: &mut self.filter.instances };
        if !is_initialised {
            let all = Bits((0..state.len()).map(|word| (word, u64::MAX)).collect());
            self.recorder.scratch.copy_from_slice(state);
            self.recorder.scratch[0] |= INITIALISED;
            let (mut frame, unreduced) = (system.frame(state), None::<fn(&Frame) -> _>);
            self.recorder.record(&system.initialisation, &all, &system.packing, &mut frame, unreduced)?;
            tally.add::<E>(&self.recorder.effects, &all, None, state, harvest);
        } else {
            for (index, transition) in system.operations.iter().enumerate() {
                let Transition { routine, reads, writes, requires, .. } = transition;
                if requires.iter().any(|&(word, mask, bits)| state[word] & mask != bits) {
                    continue;
                }
                if let Some(known) = self.effects[index].as_mut().and_then(|memo| memo.get(reads, state)) {
                    tally.add::<E>(known, writes, Some(index), state, harvest);
                    continue;
                }
                let frame = self.unpacked.load(&system.packing, state, reads);
                let instance = reduction
                    .map(|it| move |frame: &Frame| it.instance(OperationId(index), &routine.unknowns, &frame.slots));
                self.recorder.record(routine, writes, &system.packing, frame, instance)?;
                let effects = &self.recorder.effects;
                tally.add::<E>(effects, writes, Some(index), state, harvest);
                remember(&mut self.effects[index], || (effects.clone(), effects.size()));
            }
        }
        // Remembered steps take no ticks, however many there are.
        charge(harvest.successors.len() - start);
        let Tally { transitions, is_certain, .. } = tally;
        if transitions == 0 && is_certain && system.checks.deadlock {
            harvest.find(FindingKind::Deadlock, || Cause::Deadlock);
        }
        if system.symmetry.is_some() {
            for successor in harvest.successors[start..].chunks_exact_mut(system.packing.width()) {
                let slots = system.frame(successor).slots;
                system
                    .representative(&slots)?
                    .0
                    .iter()
                    .enumerate()
                    .try_for_each(|(slot, value)| system.packing.put(slot, value, successor))?;
            }
        }
        if let Some(scope) = &system.scope {
            self.keep_in_scope::<E>(system, scope, start, harvest)?;
        }
        if let Some(reduction) = reduction {
            if !is_certain {
                self.filter.instances.clear();
            }
            harvest.reduced.push(self.filter.apply(reduction, run.depth, &mut harvest.successors, start, state.len()));
        }
        Ok(Some(transitions))
    }

    /// Evaluates the properties that the step into this state can have changed. The parent has passed the others.
    #[inline(always)]
    fn check(&mut self, system: &System, state: &[u64], parent: &[u64], harvest: &mut Harvest) -> Result<()> {
        let parent = Some(parent).filter(|parent| parent[0] & INITIALISED != 0 && !system.is_plain);
        let (mut broken, mut faults) = (Vec::new(), Vec::new());
        for (index, property) in system.properties.iter().enumerate() {
            if property.holds_if.is_some_and(|(word, mask, most)| state[word] & mask <= most)
                || parent.is_some_and(|parent| !property.reads.differ(parent, state))
            {
                continue;
            }
            let holds = match self.truths[index].as_mut().and_then(|memo| memo.get(&property.reads, state)) {
                Some(&known) => known,
                None => match self.holds(system, property, state) {
                    Ok(holds) => {
                        remember(&mut self.truths[index], || (holds, 0));
                        holds
                    }
                    Err(fault) => {
                        faults.push((index, fault.recoverable()?));
                        continue;
                    }
                },
            };
            if holds == (property.kind == FindingKind::Goal) {
                broken.push(property.kind);
                harvest.find(property.kind, || Cause::Property(index, None));
            }
        }
        // A false conjunct may be the guard of an undefined one.
        for (index, fault) in
            faults.iter().filter(|(index, fault)| fault.is_cut() || !broken.contains(&system.properties[*index].kind))
        {
            harvest.note(fault, |fault| Cause::Property(*index, Some(fault)));
        }
        Ok(())
    }

    #[inline(always)]
    fn holds(&mut self, system: &System, property: &Property, state: &[u64]) -> Result<bool> {
        property.condition.holds(self.unpacked.load(&system.packing, state, &property.reads))
    }

    fn keep_in_scope<E: Explorer>(
        &mut self,
        system: &System,
        scope: &Property,
        start: usize,
        harvest: &mut Harvest,
    ) -> Result<()> {
        let width = system.packing.width();
        let mut operations = harvest.edges.operations.split_off(if E::EDGES { start / width } else { 0 }).into_iter();
        for successor in harvest.successors.split_off(start).chunks_exact(width) {
            let operation = operations.next();
            match self.holds(system, scope, successor) {
                Ok(false) => {
                    harvest.edges.gaps.extend(operation.map(|operation| (harvest.expanded.len(), operation)));
                    continue;
                }
                Ok(true) => {}
                Err(fault) => harvest.note(&fault.recoverable()?, Cause::Scope),
            }
            harvest.edges.operations.extend(operation);
            harvest.successors.extend(successor);
        }
        Ok(())
    }
}
