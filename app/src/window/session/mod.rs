//! One open model: its history, and what is known about the state at the cursor.

mod check;
mod console;
mod engine;
mod lister;
mod offers;
mod picker;
mod run;
mod sheet;
mod trail;
mod views;
mod why;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use skep_kernel::{NodeId, State, Step, Timeline};

pub use check::{Check, Found, Standing, title as finding_title};
pub use console::{Console, Entry, Reply};
pub use engine::{Engine, Loaded};
pub use offers::{Answer, Choice, Choices, Hazard, Offer, Offers};
pub use picker::Picker;
pub use run::Run;
pub use sheet::{Conjunct, Face, Line, Section, SectionKind, Sheet, Unfolded, ValueLine, ValuePath, Verdict, Watch};
pub use trail::{Cell, Series, Track, Trail};
pub use views::{Latest, Mark, Views, Wanted};
pub use why::{Influence, Topic, Why};

use super::origin::Origin;
use super::refinement::Comparing;
use super::simulation::Playback;
use super::task::{GRACE, Pending, Smooth, Task};
use super::temporal::Temporal;
use super::workspace::{Built, Contents, Workspace};

pub struct Session {
    pub origin: Origin,
    pub engine: Engine,
    pub workspace: Workspace,
    pub history: Timeline,
    pub watches: Vec<Watch>,
    pub view: View,
    pub offers: Smooth<Offers>,
    pub sheet: Smooth<NodeSheet>,
    pub preview: Option<Preview>,
    pub picker: Option<Picker>,
    pub run: Option<Run>,
    pub playback: Playback,
    /// The states in which an error has been seen.
    pub errors: HashSet<State>,
    pub notice: Option<Notice>,
    /// Whether the files or the settings have errors, so that the model shown is an earlier one.
    pub is_stale: bool,
    pub check: Option<Check>,
    /// The search of "Find a state where…".
    pub quest: Option<Check>,
    /// For each state on the way to a known finding, the next step.
    pub leads: HashMap<State, Step>,
    pub why: Smooth<Why>,
    /// It stays while the cursor moves along its branch.
    pub influence: Option<Arc<Influence>>,
    pub temporal: Temporal,
    pub comparing: Comparing,
    pub console: Console,
    pub views: Views,
    /// The search for the step that changes a value.
    pub jump: Option<Task<Option<NodeId>>>,
    trail: Option<Arc<Trail>>,
}

/// What the user has filtered, folded and pointed at.
#[derive(Default)]
pub struct View {
    pub operation_filter: String,
    pub enabled_only: bool,
    pub state_filter: String,
    pub changed_only: bool,
    pub collapsed: HashSet<SectionKind>,
    pub unfolded: Unfolded,
    /// What the user has asked "why?" about, and at which step.
    pub topic: Option<(Topic, NodeId)>,
    /// The parts of the explanation that are folded or unfolded against their default.
    pub flipped: HashSet<Vec<usize>>,
    /// The state to compare with.
    pub pinned: Option<NodeId>,
}

pub struct NodeSheet {
    pub node: NodeId,
    pub sheet: Sheet,
}

impl Pending for NodeSheet {
    fn is_pending(&self) -> bool {
        self.sheet.is_pending()
    }
}

/// The state that the step under the pointer would lead to.
pub struct Preview {
    pub step: Step,
    pub sheet: Sheet,
    since: Instant,
}

impl Preview {
    pub fn is_worth_showing(&self) -> bool {
        !self.sheet.is_pending() || self.since.elapsed() >= GRACE
    }
}

/// What the status bar says about the last thing that happened.
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    pub offers_undo: bool,
}

impl Notice {
    pub fn of_export(path: &Path, result: Result<(), impl Display>) -> Self {
        match result {
            Ok(()) => Self::plain(format!("Exported {}", path.display())),
            Err(reason) => Self::warning(format!("Cannot write {}: {reason}", path.display())),
        }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_warning: false, offers_undo: false }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::plain(text) }
    }
}

impl Session {
    pub fn new(origin: Origin, engine: Engine, workspace: Workspace, built: Built) -> Self {
        let (Built { history, watches, .. }, view) = (built, View::default());
        let node = history.cursor();
        let (state, before) = (history.state(node), history.parent(node).map(|parent| history.state(parent)));
        Self {
            offers: Smooth::new(Offers::new(&engine, node, state)),
            sheet: Smooth::new(NodeSheet {
                node,
                sheet: Sheet::new(&engine, state, before, &watches, &view.unfolded, None),
            }),
            temporal: Temporal::new(engine.model()),
            comparing: Comparing::default(),
            history,
            workspace,
            origin,
            engine,
            view,
            watches,
            preview: None,
            picker: None,
            run: None,
            playback: Playback::default(),
            errors: HashSet::new(),
            notice: None,
            is_stale: false,
            check: None,
            quest: None,
            leads: HashMap::new(),
            why: Smooth::new(Why::none()),
            influence: None,
            console: Console::default(),
            views: Views::default(),
            jump: None,
            trail: None,
        }
    }

    /// Goes on with a history that was replayed, perhaps on another model. What the user typed and folded stays.
    pub fn replace(self, built: Built) -> Self {
        let is_same_model = Arc::ptr_eq(&self.engine.loaded, &built.loaded);
        let engine = Engine { loaded: built.loaded.clone(), ..self.engine };
        let typed = self.view.topic.filter(|it| matches!(it.0, Topic::Typed(_)));
        let topic = typed.map(|it| (it.0, built.history.cursor()));
        let mut next = Self::new(self.origin, engine, self.workspace, built);
        (next.view, next.console) = (View { topic, pinned: None, ..self.view }, self.console);
        next.workspace.revision += 1;
        if is_same_model {
            (next.check, next.quest, next.leads, next.is_stale) = (self.check, self.quest, self.leads, self.is_stale);
        }
        next.temporal.inherit(self.temporal);
        next.inherit_comparing(self.comparing);
        next.rebuild(false);
        next
    }

    pub fn contents(&self) -> Contents {
        let watches = self.watches.iter().map(|watch| watch.text.to_string()).collect();
        self.workspace.contents(Some((self.history.snapshot(), self.engine.model().clone(), watches)))
    }

    pub fn trail(&mut self) -> Arc<Trail> {
        self.trail.take_if(|trail| trail.nodes.last() != Some(&self.history.tip()));
        self.trail.get_or_insert_with(|| Arc::new(Trail::new(&self.history))).clone()
    }

    /// Whether a step is known to have no influence on what was explained last.
    pub fn is_idle_step(&self, node: NodeId) -> bool {
        self.influence.as_ref().is_some_and(|influence| influence.idle.contains(&node))
    }

    pub fn searches(&self) -> impl Iterator<Item = &Check> {
        self.check.iter().chain(&self.quest)
    }

    /// What the user asked about. Away from where it was asked, something that is wrong goes first.
    fn topic(&self) -> Option<Topic> {
        let (offers, cursor) = (self.offers.shown(), self.history.cursor());
        let asked = |here: bool| {
            self.view.topic.clone().filter(|(topic, at)| if here { *at == cursor } else { *topic != Topic::Deadlock })
        };
        (self.history.misfit(cursor).map(|_| Topic::Misfit))
            .or_else(|| asked(true).map(|it| it.0))
            .or_else(|| self.sheet.shown().sheet.errors().next().map(|conjunct| Topic::Conjunct(conjunct.index)))
            .or_else(|| offers.failing().map(Topic::Action))
            .or_else(|| offers.is_deadlock().then_some(Topic::Deadlock))
            .or_else(|| asked(false).map(|it| it.0))
    }

    /// Whether the user asked about this topic.
    pub fn was_asked(&self, topic: &Option<Topic>) -> bool {
        self.view.topic.as_ref().is_some_and(|asked| Some(&asked.0) == topic.as_ref())
    }

    fn follow_topic(&mut self) {
        self.why.poll();
        let shown = self.why.shown().because().and_then(|it| it.influence.clone());
        self.influence = shown.or(self.influence.take()).filter(|it| self.history.is_on_path(it.node));
        let (topic, latest) = (self.topic(), self.why.latest());
        let is_settled = self.run.is_none() && self.offers.is_current() && self.sheet.is_current();
        if is_settled && (latest.topic != topic || latest.node != self.history.cursor()) {
            if latest.topic != topic {
                self.view.flipped.clear();
            }
            // A topic that follows the cursor along the branch must not change which steps are dimmed.
            let is_new = latest.topic != topic || !self.was_asked(&topic);
            let trail = (topic.is_some() && is_new).then(|| self.trail());
            self.why.replace(Why::new(&self.engine, &self.history, topic, trail));
        }
    }

    pub fn state(&self) -> &State {
        self.history.state(self.history.cursor())
    }

    /// Whether everything shown belongs to the cursor.
    pub fn is_current(&self) -> bool {
        self.run.is_none()
            && self.playback.is_current()
            && self.offers.is_current()
            && self.sheet.is_current()
            && self.why.is_current()
            && self.jump.is_none()
            && !self.is_judging()
            && !self.searches().any(Check::is_running)
            && self.picker.as_ref().is_none_or(|picker| picker.page.is_current())
    }

    /// Takes in what the background has finished, and starts what the cursor still lacks.
    pub fn poll(&mut self) {
        if let Some(notice) = self.run.as_mut().and_then(|run| run.advance(&mut self.history)) {
            (self.run, self.notice) = (None, Some(notice));
        }
        let (offers, cursor) = (self.offers.latest(), self.history.cursor());
        if let Some(step) = offers.forced_start().filter(|_| offers.node == cursor && self.run.is_none()) {
            // Someone who steps back to the start wants to stay there.
            if self.history.is_tip(cursor) && self.history.misfit(cursor).is_none() {
                self.history.take(step.clone());
            }
        }
        self.offers.poll();
        self.sheet.poll();
        self.picker.iter_mut().for_each(|picker| picker.page.poll());
        let sheet = &self.sheet.shown().sheet;
        if sheet.errors().next().is_some() {
            self.errors.insert(sheet.state.clone());
        }
        self.follow_cursor();
        self.follow_topic();
    }

    pub fn follow_cursor(&mut self) {
        let cursor = self.history.cursor();
        // A run moves on in every frame. Starting over each time would never show anything.
        let hurried = self.run.is_some() && !(self.offers.is_current() && self.sheet.is_current());
        if self.offers.latest().node != cursor && !hurried {
            self.rebuild(true);
        }
    }

    /// Computes everything again for the cursor. With `reuse`, verdicts on the same state are kept.
    pub fn rebuild(&mut self, reuse: bool) {
        self.offers.replace(Offers::new(&self.engine, self.history.cursor(), self.state()));
        self.picker = None;
        self.relist(reuse);
    }

    /// Writes out the state again, after a change of watches or folds.
    pub fn relist(&mut self, reuse: bool) {
        let node = self.history.cursor();
        let before = self.history.parent(node).map(|parent| self.history.state(parent));
        let earlier = reuse.then(|| &self.sheet.latest().sheet);
        let sheet = Sheet::new(&self.engine, self.state(), before, &self.watches, &self.view.unfolded, earlier);
        self.sheet.replace(NodeSheet { node, sheet });
        self.preview = None;
    }

    /// Returns whether that changed the preview.
    pub fn set_preview(&mut self, step: Option<Step>) -> bool {
        if self.preview.as_ref().map(|preview| &preview.step) == step.as_ref() {
            return false;
        }
        self.preview = step.map(|step| {
            let (before, unfolded) = (Some(self.state()), &self.view.unfolded);
            let sheet = Sheet::new(&self.engine, &step.target, before, &self.watches, unfolded, None);
            Preview { step, sheet, since: Instant::now() }
        });
        true
    }
}
