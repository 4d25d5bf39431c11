//! LTL and CTL formulas: typing one, checking it, and following it along the history.

mod draft;
mod pane;
mod run;
pub mod truths;
mod update;
mod verdicts;

use std::sync::Arc;

use skep_kernel::temporal::{Assertion, Evidence, Judgement, Logic, assertions};
use skep_kernel::{Model, NodeId, Report, Step};

use super::message::Message;
use super::task::Task;
use draft::Draft;
pub use pane::{FORMULA, show as pane};
pub use run::Lasso;
use run::{Playback, Shown};
pub use verdicts::{section as checks_section, verdict_look};

/// A formula as the user gave it.
#[derive(Clone, Default, PartialEq)]
pub struct Claim {
    pub logic: Logic,
    pub text: String,
    pub fails: bool,
}

#[derive(Clone)]
pub enum TemporalMessage {
    Edit(Claim),
    /// Whether the automaton is that of the formula's negation.
    Negate(bool),
    /// These go by an entry's place in the list.
    Check(usize),
    Select(usize),
    Open(usize),
    Play(usize),
    Remove(usize),
}

impl From<TemporalMessage> for Message {
    fn from(message: TemporalMessage) -> Self {
        Self::Temporal(message)
    }
}

#[derive(Default)]
pub struct Temporal {
    draft: Draft,
    /// The machine's own formulas, and then those that the user has checked.
    entries: Vec<Entry>,
    /// The branches that were opened as evidence.
    shown: Vec<Shown>,
    playback: Option<Playback>,
}

struct Entry {
    claim: Claim,
    assertion: Option<Assertion>,
    /// The steps to where its last check started.
    prefix: Arc<[Step]>,
    /// The cursor goes to its evidence only if it is still here.
    opens_from: Option<NodeId>,
    standing: Standing,
}

enum Standing {
    Unchecked,
    /// One check runs at a time, since each may fill the memory.
    Waiting,
    Running(Task<Result<Arc<Judgement>, Report>>),
    Done(Result<Arc<Judgement>, Report>),
}

impl Entry {
    fn new(claim: Claim, assertion: Option<Assertion>) -> Self {
        Self { claim, assertion, prefix: Arc::default(), opens_from: None, standing: Standing::Unchecked }
    }

    fn is_about(&self, claim: &Claim) -> bool {
        self.claim.logic == claim.logic && self.claim.text.trim() == claim.text.trim()
    }

    fn is_checking(&self) -> bool {
        matches!(self.standing, Standing::Waiting | Standing::Running(_))
    }

    fn evidence(&self) -> Option<&Evidence> {
        if let Standing::Done(Ok(judgement)) = &self.standing { judgement.evidence.as_ref() } else { None }
    }
}

impl Temporal {
    pub fn new(model: &Model) -> Self {
        let entry = |it: Assertion| {
            Entry::new(Claim { logic: it.logic, text: it.text.to_string(), fails: it.is_expected_to_fail() }, Some(it))
        };
        Self { entries: assertions(model).into_iter().map(entry).collect(), ..Self::default() }
    }

    /// Takes over what was typed before a reload. What was checked from the root is checked again.
    pub fn inherit(&mut self, mut before: Temporal) {
        let was_checked = |entry: &Entry| !matches!(entry.standing, Standing::Unchecked) && entry.prefix.is_empty();
        let name = |entry: &Entry| entry.assertion.as_ref().map(|it| it.name.clone());
        let typed = before.entries.iter().filter(|it| it.assertion.is_none());
        self.entries.extend(typed.map(|it| Entry::new(it.claim.clone(), None)));
        for entry in &mut self.entries {
            let is_same = |it: &&Entry| name(it) == name(entry) && (it.assertion.is_some() || it.claim == entry.claim);
            if before.entries.iter().find(is_same).is_some_and(was_checked) {
                entry.standing = Standing::Waiting;
            }
        }
        (self.draft.claim, self.draft.is_negated) = (std::mem::take(&mut before.draft.claim), before.draft.is_negated);
    }

    pub fn is_checking(&self) -> bool {
        self.entries.iter().any(Entry::is_checking)
    }

    /// Whether there is a formula in the field, with no error that is known.
    pub fn can_check(&self) -> bool {
        !self.draft.claim.text.trim().is_empty() && !self.draft.has_error()
    }

    pub fn has_formulas(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    pub fn claim(&self) -> &Claim {
        &self.draft.claim
    }

    /// The entry of the formula being typed.
    fn drafted(&self) -> Option<usize> {
        self.entries.iter().position(|entry| entry.is_about(&self.draft.claim))
    }
}
