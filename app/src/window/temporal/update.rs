//! Starting temporal checks, and taking in their verdicts.

use std::sync::Arc;

use skep_kernel::temporal::{Options, Property, check};
use skep_kernel::{Verdict, counted};

use super::{Entry, Standing, TemporalMessage};
use crate::window::App;
use crate::window::panes::Pane;
use crate::window::session::{Notice, Session};

impl App {
    pub(in crate::window) fn apply_to_temporal(&mut self, message: TemporalMessage) {
        let Some(session) = &mut self.session else { return };
        let temporal = &mut session.temporal;
        match message {
            TemporalMessage::Edit(claim) => {
                temporal.draft.claim = claim.clone();
                temporal.drafted().into_iter().for_each(|index| temporal.entries[index].claim.fails = claim.fails);
            }
            TemporalMessage::Negate(is_negated) => temporal.draft.is_negated = is_negated,
            TemporalMessage::Check(index) => {
                temporal.draft.claim = temporal.entries[index].claim.clone();
                session.check_formula(index, true);
            }
            TemporalMessage::Select(index) => {
                temporal.draft.claim = temporal.entries[index].claim.clone();
                self.saved.layout.bring_forward(Pane::Temporal);
            }
            TemporalMessage::Open(index) => {
                temporal.draft.claim = temporal.entries[index].claim.clone();
                session.show_evidence(index, true);
                self.saved.layout.bring_forward(Pane::Trace);
            }
            TemporalMessage::Play(index) => {
                if !temporal.is_playing() {
                    session.show_evidence(index, true);
                }
                self.play_branch();
            }
            TemporalMessage::Remove(index) => drop(temporal.entries.remove(index)),
        }
    }

    pub(in crate::window) fn play_branch(&mut self) {
        self.in_session(Session::play_or_pause);
        if self.session.as_ref().is_some_and(|session| session.temporal.is_playing()) {
            self.saved.layout.bring_forward(Pane::Picture);
        }
    }

    pub(in crate::window) fn poll_temporal(&mut self, ctx: &egui::Context) {
        let Some(session) = &mut self.session else { return };
        if let Some(index) = session.poll_formulas() {
            self.apply_to_temporal(TemporalMessage::Open(index));
        }
        self.in_session(|session| {
            session.poll_playback(ctx);
            session.temporal.draft.read(&session.engine);
            if session.run.is_none() && session.temporal.draft.can_follow() {
                let trail = session.trail();
                session.temporal.draft.follow(&session.engine, session.history.tip(), &trail);
            }
        });
    }
}

impl Session {
    /// Checks the formula being typed, and lists it.
    pub fn check_draft(&mut self) {
        let temporal = &mut self.temporal;
        let index = temporal.drafted().unwrap_or_else(|| {
            temporal.entries.push(Entry::new(temporal.draft.claim.clone(), None));
            temporal.entries.len() - 1
        });
        self.check_formula(index, true);
    }

    pub fn check_formulas(&mut self) {
        (0..self.temporal.entries.len()).for_each(|index| self.check_formula(index, false));
    }

    /// Whether a formula or a refinement is being checked.
    pub fn is_judging(&self) -> bool {
        self.temporal.is_checking() || self.comparing.is_checking()
    }

    pub fn stop_judging(&mut self) {
        let mut states = self.comparing.stop();
        for entry in self.temporal.entries.iter_mut().filter(|it| it.is_checking()) {
            if let Standing::Running(task) = std::mem::replace(&mut entry.standing, Standing::Unchecked) {
                states += task.states();
            }
        }
        self.notice = Some(Notice::warning(format!("Stopped after {}, with no verdict", counted(states, "state"))));
    }

    fn check_formula(&mut self, index: usize, opens: bool) {
        let (history, entry) = (&self.history, &mut self.temporal.entries[index]);
        let start = if self.workspace.plan.from_current_state { history.depth(history.cursor()) } else { 0 };
        entry.prefix = history.path()[..=start].iter().filter_map(|&node| history.step(node).cloned()).collect();
        (entry.opens_from, entry.standing) = (opens.then_some(history.cursor()), Standing::Waiting);
        self.notice = None;
    }

    /// Gives the entry whose evidence is to be opened now.
    fn poll_formulas(&mut self) -> Option<usize> {
        let mut opened = None;
        for index in 0..self.temporal.entries.len() {
            let entry = &mut self.temporal.entries[index];
            let Standing::Running(task) = &entry.standing else { continue };
            entry.standing = Standing::Done(task.outcome()?);
            // Opening must not replace a formula that the user has typed since.
            let is_drafted = entry.is_about(&self.temporal.draft.claim);
            match entry.opens_from.filter(|_| entry.evidence().is_some()) {
                Some(from) if is_drafted && from == self.history.cursor() && self.run.is_none() => opened = Some(index),
                Some(_) => self.notice = Some(Notice::warning("The formula has a run to show, in the Checks pane")),
                None if is_drafted => self.show_evidence(index, false),
                None => {}
            }
        }
        let current = Some(self.state().clone());
        if let Some(entry) = self.temporal.entries.iter_mut().find(|it| matches!(it.standing, Standing::Waiting)) {
            let (start, plan) =
                (entry.prefix.last().map(|it| it.target.clone()).unwrap_or_default(), &self.workspace.plan);
            let options = Options { max_states: plan.max_states, start, current, ..Options::default() };
            let (claim, assertion, prefix) = (entry.claim.clone(), entry.assertion.clone(), entry.prefix.clone());
            entry.standing = Standing::Running(self.engine.spawn_search(plan, move |engine, report| {
                let typed = || Property::read(engine.model(), claim.logic, &claim.text);
                let mut judgement =
                    check(&assertion.map_or_else(typed, |it| it.read(engine.model()))?, &options, report);
                judgement.evidence.iter_mut().for_each(|evidence| evidence.prepend(&prefix));
                Ok(Arc::new(judgement))
            }));
        }
        opened
    }

    /// Unless it is to be opened, it shows only if the current branch is that run already.
    fn show_evidence(&mut self, index: usize, opens: bool) {
        let entry = &self.temporal.entries[index];
        let (Some(evidence), Standing::Done(Ok(judgement))) = (entry.evidence(), &entry.standing) else { return };
        let name = if judgement.verdict == Verdict::Holds { "Witness" } else { "Counterexample" };
        let evidence = evidence.clone();
        let (claim, broken) = (entry.claim.clone(), evidence.table.broken().map(|(step, _)| step));
        if opens {
            let cursor = broken.unwrap_or(evidence.trace.len());
            self.open_run(name, &evidence.trace, cursor);
        }
        self.mark_run(&evidence.trace, evidence.ending, Some((claim, Arc::new(evidence.table))));
    }
}
