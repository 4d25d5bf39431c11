//! Comparing the open model with its abstraction, and animating the two in step.

mod lines;
mod pane;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use skep_kernel::temporal::{Comparison, Echo, Follower, Offers, Question, Refinement};
use skep_kernel::{Disk, Fault, NodeId, Report, load};

use super::App;
use super::message::Message;
use super::origin::Origin;
use super::panes::Pane;
use super::session::{Latest, Notice, Session};
use super::task::Task;
use super::update::plain_report;
pub use pane::show as pane;

/// Following one run needs few states, unless the abstraction has very many initial ones.
const MAX_FOLLOWED_STATES: usize = 1_000_000;

#[derive(Clone)]
pub enum RefinementMessage {
    /// The pane is in view, so the abstraction is needed.
    Wake,
    Choose(String),
    Ask(Question),
    OpenWitness,
}

impl From<RefinementMessage> for Message {
    fn from(message: RefinementMessage) -> Self {
        Self::Refinement(message)
    }
}

#[derive(Default)]
pub struct Comparing {
    /// The abstraction's file. If blank, it is the one that the model names.
    path: String,
    question: Question,
    pair: Option<Task<Result<Arc<Pair>, Report>>>,
    /// With the cursor at its start, which goes to a witness only if it is still there.
    running: Option<(Task<Outcome>, Option<NodeId>)>,
    answer: Option<Outcome>,
    /// By the tip of the branch, and by the cursor.
    echoes: Latest<NodeId, Result<Vec<Echo>, Fault>>,
    offers: Latest<NodeId, Result<Offers, Fault>>,
}

struct Pair {
    refinement: Refinement,
    follower: Mutex<Option<Follower>>,
}

type Outcome = Result<Arc<Answer>, Report>;

struct Answer {
    summary: String,
    comparison: Comparison,
}

impl Pair {
    fn with_follower<T>(&self, work: impl FnOnce(&mut Follower) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut kept = self.follower.lock().unwrap_or_else(PoisonError::into_inner);
        let follower = kept.take().map_or_else(|| self.refinement.follower(MAX_FOLLOWED_STATES), Ok)?;
        work(kept.insert(follower))
    }
}

impl Comparing {
    pub fn is_checking(&self) -> bool {
        self.running.is_some()
    }

    /// Says how many states the check had found.
    pub fn stop(&mut self) -> usize {
        self.running.take().map_or(0, |(task, _)| task.states())
    }

    /// Follows the history afresh, where that was stopped.
    pub fn retry(&mut self) {
        self.pair.take_if(|task| task.done().is_none());
        (self.echoes, self.offers) = Default::default();
    }

    /// The choices, without what was worked out from them.
    fn renewed(&self) -> Self {
        Self { path: self.path.clone(), question: self.question, ..Self::default() }
    }

    fn pair(&self) -> Option<&Arc<Pair>> {
        self.pair.as_ref()?.done()?.as_ref().ok()
    }
}

impl App {
    pub(super) fn apply_to_refinement(&mut self, message: RefinementMessage) {
        self.in_session(|session| match message {
            RefinementMessage::Wake => {
                let read = session.abstraction_reader();
                let pair =
                    move |engine: &_| Ok(Arc::new(Pair { refinement: read(engine)?, follower: Mutex::default() }));
                session.comparing.pair = Some(session.engine.spawn(pair));
            }
            RefinementMessage::Choose(path) => session.comparing = Comparing { path, ..session.comparing.renewed() },
            RefinementMessage::Ask(question) => {
                (session.comparing.question, session.comparing.running, session.comparing.answer) =
                    (question, None, None);
            }
            RefinementMessage::OpenWitness => session.show_witness(true),
        });
    }

    pub(super) fn check_refinement(&mut self) {
        self.saved.layout.bring_forward(Pane::Refinement);
        self.in_session(|session| session.compare(Some(session.history.cursor())));
    }
}

impl Session {
    pub fn abstraction_path(&self) -> Option<PathBuf> {
        match Origin::typed(&self.comparing.path) {
            Origin::File(path) if !path.as_os_str().is_empty() => {
                Some(self.workspace.model_path.with_file_name("").join(path))
            }
            _ => Refinement::abstraction_path(self.engine.model()),
        }
    }

    fn abstraction_reader(&self) -> impl FnOnce(&super::session::Engine) -> Result<Refinement, Report> + use<> {
        let (path, settings) = (self.abstraction_path(), self.workspace.settings.clone());
        move |engine| {
            let path = path.ok_or_else(|| plain_report("name the machine that this one should refine"))?;
            Refinement::new(engine.model(), &load(&path, &Disk, &settings)?)
        }
    }

    /// Keeps the choices over a reload, and repeats a check that was made.
    pub fn inherit_comparing(&mut self, before: Comparing) {
        self.comparing = before.renewed();
        if before.answer.is_some() || before.is_checking() {
            self.compare(None);
        }
    }

    /// Reads the abstraction again, since no watcher follows a file that the model does not name.
    fn compare(&mut self, opens_from: Option<NodeId>) {
        let (read, plan) = (self.abstraction_reader(), &self.workspace.plan);
        let question = Question { max_states: plan.max_states, ..self.comparing.question };
        let task = self.engine.spawn_search(plan, move |engine, report| {
            let refinement = read(engine)?;
            let comparison = refinement.check(question, report);
            Ok(Arc::new(Answer { summary: refinement.summary(question, &comparison), comparison }))
        });
        self.comparing = Comparing { running: Some((task, opens_from)), ..self.comparing.renewed() };
    }

    fn show_witness(&mut self, opens: bool) {
        let Some(Ok(answer)) = self.comparing.answer.clone() else { return };
        let Some(witness) = &answer.comparison.witness else { return };
        if opens {
            self.open_run("Refinement witness", &witness.trace, witness.trace.len());
        }
        self.mark_run(&witness.trace, witness.ending, None);
    }

    pub fn poll_comparing(&mut self) {
        if let Some((result, from)) =
            self.comparing.running.as_ref().and_then(|(task, from)| Some((task.outcome()?, *from)))
        {
            let has_witness = result.as_ref().is_ok_and(|answer| answer.comparison.witness.is_some());
            (self.comparing.running, self.comparing.answer) = (None, Some(result));
            let opens = from == Some(self.history.cursor()) && self.run.is_none();
            self.show_witness(opens);
            if has_witness && from.is_some() && !opens {
                self.notice = Some(Notice::warning("The refinement check has a witness, in the Refinement pane"));
            }
        }
        let Some(pair) = self.comparing.pair().filter(|_| self.run.is_none()).cloned() else { return };
        let (trail, engine, cursor) = (self.trail(), &self.engine, self.history.cursor());
        let (whole, own, depth) = (trail.clone(), pair.clone(), self.history.depth(cursor));
        let follow = move |_: &_| own.with_follower(|follower| follower.follow(&whole.steps()));
        self.comparing.echoes.provide(self.history.tip(), || engine.spawn(follow));
        self.comparing.offers.provide(cursor, || {
            engine.spawn(move |engine| {
                let steps = trail.steps();
                let Some(steps) = steps.get(..depth) else { return Ok(Offers::default()) };
                pair.with_follower(|follower| follower.offers(steps, engine.notation))
            })
        });
    }
}
