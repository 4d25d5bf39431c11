//! Starting checks, and taking in what they find.

use itertools::Itertools;
use skep_kernel::{CheckPlan, FindingKind, NodeId, Step};

use crate::window::App;
use crate::window::session::{Check, Found, Notice, Session, Standing};

/// The preference that says how many integers are tried on either side of 0, and its first widening.
const WINDOW: &str = "WINDOW";
const FIRST_WINDOW: i64 = 8;

impl App {
    /// Doubles the limits that stopped the check, or else the range of integers that a cut tries.
    pub(super) fn widen(&mut self) {
        let Some(session) = &mut self.session else { return };
        if session.check.as_ref().is_some_and(Check::can_resume) {
            let plan = &mut session.workspace.plan;
            for limit in [&mut plan.max_states, &mut plan.max_depth, &mut plan.max_seconds] {
                *limit = limit.map(|limit| limit.saturating_mul(2).max(1));
            }
            session.workspace.revision += 1;
            return session.check();
        }
        self.change_settings(|settings| {
            let window = settings.preferences.get(WINDOW).and_then(|it| it.trim().parse::<i64>().ok());
            settings
                .preferences
                .insert(WINDOW.into(), window.map_or(FIRST_WINDOW, |it| it.saturating_mul(2)).to_string());
        });
    }
}

impl Session {
    /// Resumes a check that was stopped short, if only its limits have changed since. Otherwise starts one.
    pub(super) fn check(&mut self) {
        let cursor = self.history.cursor();
        if self.can_resume()
            && let Some(check) = &mut self.check
        {
            check.resume(&self.engine, &self.workspace.plan);
            check.opens_from = Some(cursor);
        } else {
            self.check = Some(self.search_on_request(None));
        }
        self.notice = None;
    }

    pub fn can_resume(&self) -> bool {
        let unlimited =
            |plan: &CheckPlan| CheckPlan { max_states: None, max_depth: None, max_seconds: None, ..plan.clone() };
        self.check.as_ref().is_some_and(|check| {
            let is_open = check.was_paused() || check.standing() == Standing::Incomplete;
            is_open && check.can_resume() && unlimited(&check.plan) == unlimited(&self.workspace.plan)
        })
    }

    /// Checks a changed model without disturbing the user, from the step where the check before started.
    pub(super) fn check_quietly(&mut self, start: usize) {
        self.check = Some(self.search(None, start.min(self.history.depth(self.history.tip()))));
    }

    pub(super) fn seek(&mut self, predicate: &str) {
        self.quest = Some(self.search_on_request(Some(predicate)));
        self.notice = None;
    }

    fn search_on_request(&self, goal: Option<&str>) -> Check {
        let cursor = self.history.cursor();
        let start = if self.workspace.plan.from_current_state { self.history.depth(cursor) } else { 0 };
        let mut check = self.search(goal, start);
        check.opens_from = Some(cursor);
        check
    }

    /// It starts after this many steps of the current branch.
    fn search(&self, goal: Option<&str>, start: usize) -> Check {
        let prefix = self.history.path()[..=start].iter().filter_map(|&node| self.history.step(node).cloned());
        Check::start(&self.engine, self.workspace.plan.clone(), goal.map(Into::into), prefix.collect())
    }

    /// Returns whether the cursor went to a finding.
    pub(super) fn poll_searches(&mut self) -> bool {
        let searches = self.check.iter_mut().chain(&mut self.quest);
        let ended = searches.filter_map(|it| {
            Some((it.poll()?, it.opens_from, it.goal.as_ref().map(|_| (it.standing(), it.prefix.len()))))
        });
        let ended = ended.collect_vec();
        if !ended.is_empty() {
            self.find_leads();
        }
        let mut has_moved = false;
        for (found, opens_from, quest) in ended {
            match (found, opens_from) {
                (Some(found), Some(from)) if from == self.history.cursor() && self.run.is_none() => {
                    self.open_finding(&found);
                    has_moved = true;
                }
                (Some(found), Some(_)) => {
                    let (cursor, tip) = (self.history.cursor(), self.history.tip());
                    self.add_branch(&found);
                    self.history.go_to(tip);
                    self.history.go_to(cursor);
                    self.notice = Some(Notice::warning("The search found something, and added it to the history"));
                }
                _ => {}
            }
            match quest {
                Some((Standing::Holds, 0)) => {
                    self.notice = Some(Notice::plain("No reachable state satisfies the predicate"))
                }
                Some((Standing::Holds, start)) => {
                    self.notice =
                        Some(Notice::plain(format!("No state reachable from step {start} satisfies the predicate")));
                }
                Some((Standing::Found(FindingKind::Goal), _)) | None => {}
                Some(_) => self.notice = Some(Notice::warning("No such state was found, but the search is incomplete")),
            }
        }
        has_moved
    }

    fn find_leads(&mut self) {
        let traces = self.searches().filter_map(Check::findings).flat_map(|it| &it.list).map(|it| &it.finding.trace);
        let steps = traces.flat_map(|trace| trace.iter().tuple_windows());
        self.leads = steps.map(|(before, step)| (before.target.clone(), step.clone())).collect();
    }

    pub(super) fn open_finding(&mut self, found: &Found) {
        self.change_history(|_| ());
        self.add_branch(found);
        self.view.topic = found.topic.clone().map(|topic| (topic, self.history.cursor()));
        if let Some(span) = found.finding.span {
            self.workspace.editor.reveal(span, self.engine.model().sources(), false);
        }
        self.follow_cursor();
    }

    fn add_branch(&mut self, found: &Found) {
        self.add_run(found.title(), &found.finding.trace);
    }

    /// Leaves the cursor at the end of a run from the root.
    pub fn add_run(&mut self, name: &str, trace: &[Step]) {
        self.history.go_to(NodeId::ROOT);
        let end = trace.iter().fold(NodeId::ROOT, |_, step| self.history.take(step.clone()));
        if self.history.is_tip(end) && !self.history.is_named(end) {
            self.history.name_branch(end, name);
        }
    }
}
