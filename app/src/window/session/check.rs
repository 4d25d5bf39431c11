//! A search in the background, which can be paused and resumed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::mutex::Mutex;
use skep_kernel::analysis::Stubborn;
use skep_kernel::{
    Bulky, CheckPlan, Checks, Control, Finding, FindingKind, NodeId, Outcome, Progress as Counts, Query, Report,
    Search, Step, Verdict,
};

use super::{Engine, Topic};
use crate::window::task::Task;

pub struct Check {
    pub plan: CheckPlan,
    /// The predicate that is sought, if it is a search for one state and not a check.
    pub goal: Option<Arc<str>>,
    /// The steps to where it starts.
    pub prefix: Arc<[Step]>,
    /// The cursor moves to a new finding only if it is still here. With `None`, the finding is only listed.
    pub opens_from: Option<NodeId>,
    /// The latest result. While the search runs again, it is that of the run before.
    pub result: Option<Result<Arc<Findings>, Report>>,
    search: Arc<Bulky<Mutex<Option<Resumable>>>>,
    counts: Arc<Mutex<Counts>>,
    running: Option<Running>,
    elapsed: Duration,
}

type Resumable = (Search, Checks, Option<Arc<Stubborn>>);

struct Running {
    task: Task<Result<Arc<Findings>, Report>>,
    pause: Control,
    since: Instant,
}

pub struct Findings {
    pub outcome: Outcome,
    pub list: Vec<Found>,
    /// What was looked for, in words.
    pub claims: String,
    /// What a reduction saved, in words.
    pub saving: Option<String>,
    was_paused: bool,
}

#[derive(Clone)]
pub struct Found {
    /// Its trace starts at the root.
    pub finding: Arc<Finding>,
    pub summary: String,
    /// What to explain at its end, unless that is the first broken conjunct.
    pub topic: Option<Topic>,
}

/// What is known about the whole model.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Running,
    Holds,
    Found(FindingKind),
    Incomplete,
    /// The check could not be made.
    Failed,
}

impl Check {
    pub fn start(engine: &Engine, plan: CheckPlan, goal: Option<Arc<str>>, prefix: Vec<Step>) -> Self {
        let mut check = Self {
            plan: CheckPlan { reduce: plan.reduce && goal.is_none(), ..plan.clone() },
            goal,
            prefix: prefix.into(),
            opens_from: None,
            result: None,
            search: Arc::default(),
            counts: Arc::default(),
            running: None,
            elapsed: Duration::ZERO,
        };
        check.resume(engine, &plan);
        check
    }

    /// Goes on with the limits of `limits`. Its other options are those that it started with.
    pub fn resume(&mut self, engine: &Engine, limits: &CheckPlan) {
        let CheckPlan { max_states, max_depth, max_seconds, .. } = *limits;
        self.plan = CheckPlan { max_states, max_depth, max_seconds, ..self.plan.clone() };
        let pause = Control::new();
        let limited =
            pause.clone().with_time_limit(max_seconds.map_or(Duration::MAX, |it| Duration::from_secs(it as u64)));
        let (plan, goal, prefix) = (self.plan.clone(), self.goal.clone(), self.prefix.clone());
        let (search, counts, engine) = (self.search.clone(), self.counts.clone(), engine.clone());
        let known = self.findings().map(|it| it.list.clone()).unwrap_or_default();
        let task = engine.workers.clone().spawn_aside(move || {
            // Whoever locks the search only takes it or puts it back.
            let resumed = search.lock().take();
            let (mut running, checks, stubborn) = match resumed {
                Some(resumed) => resumed,
                None => {
                    let mut checks = plan.checks(engine.model(), fastrand::u64(..))?;
                    checks.start = prefix.last().map(|step| step.target.clone()).unwrap_or_default();
                    if let Some(text) = &goal {
                        let (goal, ..) = engine.model().read(text, Query::default())?;
                        checks = Checks {
                            invariant: false,
                            deadlock: false,
                            assertions: false,
                            all: false,
                            goal: Some(goal),
                            ..checks
                        };
                    }
                    // Whatever interrupts the analysis also ends the search at once.
                    let stubborn = limited.run(|| plan.reduce(engine.model(), &mut checks)).unwrap_or_default();
                    (Search::new(engine.model(), checks.clone()), checks, stubborn)
                }
            };
            running.set_limits(max_states, max_depth);
            let report = |progress| *counts.lock() = progress;
            let outcome = limited.run(|| if goal.is_some() { running.seek(report) } else { running.run(report) });
            *counts.lock() = outcome.progress;
            let saving = stubborn.as_ref().map(|it| it.saving(engine.model(), outcome.progress));
            // A search that still lacks its reduction starts afresh.
            *search.lock() = (plan.reduce == stubborn.is_some()).then(|| (running, checks.clone(), stubborn));
            let found = |finding: &Finding| {
                let known = known.iter().find(|it| it.finding.kind == finding.kind).cloned();
                known.unwrap_or_else(|| Found::new(&engine, finding, &checks, &prefix, goal.clone()))
            };
            let (list, claims) = (outcome.findings.iter().map(found).collect(), checks.claims(engine.model()));
            Ok(Arc::new(Findings { outcome, list, claims, saving, was_paused: limited.is_cancelled() }))
        });
        self.running = Some(Running { task, pause, since: Instant::now() });
    }

    pub fn pause(&self) {
        self.running.iter().for_each(|running| running.pause.cancel());
    }

    /// Returns whether a run has just ended, and the first new finding of that run.
    pub fn poll(&mut self) -> Option<Option<Found>> {
        let running = self.running.take_if(|running| !running.task.is_working())?;
        self.elapsed += running.since.elapsed();
        let known = self.findings().map_or(0, |it| it.list.len());
        self.result = running.task.outcome();
        Some(self.findings().and_then(|it| it.list.get(known).cloned()))
    }

    pub fn findings(&self) -> Option<&Findings> {
        self.result.as_ref()?.as_deref().ok()
    }

    /// Whether it is known to have left out steps.
    pub fn is_reduced(&self) -> bool {
        self.counts().skipped > 0
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn was_paused(&self) -> bool {
        // A step that cannot be interrupted may still be ending.
        let reported = || self.findings().is_some_and(|it| it.was_paused);
        self.running.as_ref().map_or_else(reported, |running| running.pause.is_cancelled())
    }

    pub fn can_resume(&self) -> bool {
        !self.is_running() && self.findings().is_some_and(|it| !it.outcome.is_exhausted())
    }

    pub fn standing(&self) -> Standing {
        let Some(Findings { outcome, .. }) = self.findings().filter(|_| !self.is_running()) else {
            return match self.is_running() {
                true if self.was_paused() => Standing::Incomplete,
                true => Standing::Running,
                false => Standing::Failed,
            };
        };
        // An error outweighs a goal that was reached before it.
        let worst = outcome.findings.iter().min_by_key(|finding| finding.kind == FindingKind::Goal);
        match (worst, outcome.verdict()) {
            (Some(finding), _) => Standing::Found(finding.kind),
            (_, Verdict::Holds) => Standing::Holds,
            _ => Standing::Incomplete,
        }
    }

    pub fn counts(&self) -> Counts {
        *self.counts.lock()
    }

    pub fn elapsed(&self) -> Duration {
        self.elapsed + self.running.as_ref().map_or(Duration::ZERO, |running| running.since.elapsed())
    }
}

impl Found {
    fn new(engine: &Engine, finding: &Finding, checks: &Checks, prefix: &[Step], goal: Option<Arc<str>>) -> Self {
        let mut finding = finding.clone().shortened(engine.model(), checks);
        finding.trace.splice(..0, prefix.iter().cloned());
        let explanation = finding.explain(engine.animator(), engine.notation);
        let summary =
            engine.animator().summary(finding.trace.len(), finding.trace.last(), &explanation, engine.notation);
        let topic = match (finding.kind, finding.action) {
            (FindingKind::Goal, _) => Some(goal.map_or(Topic::Goal, Topic::Typed)),
            (FindingKind::Deadlock, _) => Some(Topic::Deadlock),
            (_, action) => action.map(Topic::Action),
        };
        Self { finding: Arc::new(finding), summary, topic }
    }

    pub fn title(&self) -> &'static str {
        title(self.finding.kind)
    }
}

pub fn title(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Invariant => "Invariant violation",
        FindingKind::Deadlock => "Deadlock",
        FindingKind::Assertion => "False assertion",
        FindingKind::Goal => "Goal found",
        FindingKind::Undefined => "Undefined term",
        FindingKind::Runtime => "Run-time error",
    }
}
