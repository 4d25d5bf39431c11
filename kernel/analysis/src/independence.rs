//! Whether two operations, where both are enabled, leave each other enabled and commute.

use itertools::Itertools;
use skep_circuit::{Answer, Lit};
use skep_syntax::with_deep_stack;
use skep_value::{Control, Result};

use crate::{Analysis, CELL_WORK, Unit};

/// In ascending order of trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    /// An instance with itself.
    Same,
    /// Neither writes what the other reads or writes.
    Separate,
    /// They are never enabled together.
    Exclusive,
    Commuting,
    /// This counts as dependent.
    Unknown,
    Dependent,
}

impl Relation {
    pub fn name(self) -> &'static str {
        match self {
            Relation::Same => "same",
            Relation::Separate => "separate",
            Relation::Exclusive => "exclusive",
            Relation::Commuting => "commuting",
            Relation::Unknown => "unknown",
            Relation::Dependent => "dependent",
        }
    }
}

/// For operations, each answer is the worst over their pairs of different instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Independence {
    pub relation: Relation,
    /// Whether both can be enabled in one state.
    pub together: Answer,
    /// Whether the first can disable the second, and the second the first.
    pub disables: [Answer; 2],
    /// Whether the two orders can end in different states.
    pub diverges: Answer,
}

impl Independence {
    pub fn is_independent(&self) -> bool {
        matches!(self.relation, Relation::Separate | Relation::Exclusive | Relation::Commuting)
    }

    /// The same with the two swapped.
    pub fn mirrored(mut self) -> Self {
        self.disables.reverse();
        self
    }
}

/// A way in which two instances can fail to be independent.
#[derive(Clone, Copy)]
pub(crate) enum Clash {
    Disables,
    IsDisabled,
    Diverges,
}

impl Clash {
    pub const ALL: [Clash; 3] = [Clash::Disables, Clash::IsDisabled, Clash::Diverges];
}

impl Analysis {
    /// The parts of the state that one writes, and that the other reads or writes.
    pub fn contested(&self, a: Unit, b: Unit) -> Vec<usize> {
        let (a, b) = (self.members(a), self.members(b));
        let [a_writes, b_writes] = [&a, &b].map(|it| self.gathered(it.clone(), |it| &it.writes));
        let [a_reads, b_reads] = [a, b].map(|it| self.gathered(it, |it| &it.reads));
        (&(&a_writes & &(&b_reads | &b_writes)) | &(&b_writes & &a_reads)).ones().collect()
    }

    pub(crate) fn overlap(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.signals[a], &self.signals[b]);
        !(a.writes.is_disjoint(&b.reads) && a.writes.is_disjoint(&b.writes) && b.writes.is_disjoint(&a.reads))
    }

    pub(crate) fn pairs(&self, a: Unit, b: Unit) -> impl Iterator<Item = (usize, usize)> + use<> {
        itertools::iproduct!(self.members(a), self.members(b)).filter(|(a, b)| a != b)
    }

    /// Only the relation of [`Analysis::independence`], which needs no solver for units that share nothing.
    pub fn relation(&mut self, a: Unit, b: Unit) -> Result<Relation> {
        Control::checkpoint()?;
        if self.pairs(a, b).next().is_some() && !self.pairs(a, b).any(|(a, b)| self.overlap(a, b)) {
            return Ok(Relation::Separate);
        }
        self.independence(a, b).map(|it| it.relation)
    }

    /// Fails only when interrupted.
    pub fn independence(&mut self, a: Unit, b: Unit) -> Result<Independence> {
        self.prover.allow(CELL_WORK);
        let (mut relation, mut together, mut clashes) = (Relation::Same, Answer::No, [Answer::No; 3]);
        with_deep_stack(|| {
            for (a, b) in self.pairs(a, b) {
                if !self.overlap(a, b) {
                    relation = relation.max(Relation::Separate);
                    together = if together == Answer::Yes { together } else { together.max(self.together(a, b)?) };
                    continue;
                }
                let both = self.together(a, b)?;
                together = together.max(both);
                relation = relation.max(if both == Answer::No { Relation::Exclusive } else { Relation::Commuting });
                for (answer, clash) in clashes.iter_mut().zip(Clash::ALL) {
                    if both != Answer::No && *answer != Answer::Yes {
                        *answer = self.clash(a, b, clash)?.max(*answer);
                    }
                }
            }
            Ok(())
        })?;
        let relation = match clashes.into_iter().max() {
            Some(Answer::Yes) => Relation::Dependent,
            Some(Answer::Unknown) => Relation::Unknown,
            _ if relation == Relation::Exclusive && together != Answer::No => Relation::Commuting,
            _ if relation == Relation::Same && a != b => Relation::Exclusive,
            _ => relation,
        };
        let is_same = self.members(a).len() == 1 && self.members(a) == self.members(b);
        let relation = if is_same { Relation::Same } else { relation };
        Ok(Independence { relation, together, disables: [clashes[0], clashes[1]], diverges: clashes[2] })
    }

    pub(crate) fn together(&mut self, a: usize, b: usize) -> Result<Answer> {
        let (a, b) = (self.signals[a].guard, self.signals[b].guard);
        self.decide(&[a.may_be_on, b.may_be_on], &[a.is_on, b.is_on])
    }

    /// Each choice of a nondeterministic instance must stay possible and commute, and no new one may appear.
    /// After a yes, the prover holds the example.
    pub(crate) fn clash(&mut self, a: usize, b: usize, clash: Clash) -> Result<Answer> {
        if self.prover.is_spent() {
            return Ok(Answer::Unknown);
        }
        self.prover.tidy();
        match clash {
            Clash::Disables => self.disables(a, b),
            Clash::IsDisabled => self.disables(b, a),
            Clash::Diverges if self.instances[a].is_exact && self.instances[b].is_exact => self.diverges(a, b),
            Clash::Diverges => Ok(Answer::Unknown),
        }
    }

    fn disables(&mut self, a: usize, b: usize) -> Result<Answer> {
        let (first, second) = (&self.signals[a], &self.signals[b]);
        if first.writes.is_disjoint(&second.guard_reads) {
            return Ok(Answer::No);
        }
        let mut after = self.system.after(&self.system.moves[a].changes);
        let [runs, is_off] =
            [second.runs, second.guard.is_off].map(|lit| self.prover.gates.substitute(lit, &mut after));
        self.decide(&[first.may_step, second.may_run, !runs], &[first.steps, second.runs, is_off])
    }

    fn diverges(&mut self, a: usize, b: usize) -> Result<Answer> {
        let (system, gates) = (&self.system, &mut self.prover.gates);
        let written = [a, b].map(|it| system.moves[it].changes.iter().map(|change| change.0));
        let written = written.into_iter().kmerge().dedup().collect_vec();
        let [(one, b_runs), (other, a_runs)] = [(a, b), (b, a)].map(|(first, second)| {
            let (mut after, changes) = (system.after(&system.moves[first].changes), &system.moves[second].changes);
            let image = |bit: &usize| {
                changes.binary_search_by_key(bit, |it| it.0).map_or(system.bits[*bit], |at| changes[at].1)
            };
            let state = written.iter().map(|bit| gates.substitute(image(bit), &mut after)).collect_vec();
            (state, gates.substitute(self.signals[second].runs, &mut after))
        });
        let differ = gates.differ(one.into_iter().zip(other));
        let (first, second) = (&self.signals[a], &self.signals[b]);
        let question = [first.runs, second.runs, a_runs, b_runs, differ];
        if !first.has_choices && !second.has_choices {
            return self.prover.ask(&question);
        }
        let gains = [(first, second, b_runs), (second, first, a_runs)].map(|(step, other, runs)| {
            if other.has_choices { gates.and([step.runs, !other.guard.is_off, !other.runs, runs]) } else { Lit::FALSE }
        });
        let differ = gates.and(question);
        let trouble = gates.or([differ, gains[0], gains[1]]);
        Ok(self.prover.ask(&[trouble])?.min(Answer::Unknown))
    }
}
