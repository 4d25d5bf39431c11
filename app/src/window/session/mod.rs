//! One open model: its history, and what is known about the state at the cursor.

mod engine;
mod offers;
mod picker;
mod run;
mod sheet;

use std::collections::HashSet;
use std::time::Instant;

use skep_kernel::{History, NodeId, Span, State, Step};

pub use engine::{Engine, Loaded};
pub use offers::{Answer, Choice, Choices, Hazard, Offer, Offers};
pub use picker::Picker;
pub use run::Run;
pub use sheet::{Conjunct, Face, Line, Section, SectionKind, Sheet, Unfolded, ValueLine, ValuePath, Verdict, Watch};

use super::origin::Origin;
use super::task::{GRACE, Pending, Smooth};

pub struct Session {
    pub origin: Origin,
    pub engine: Engine,
    pub history: History<Step>,
    pub watches: Vec<Watch>,
    pub view: View,
    pub offers: Smooth<Offers>,
    pub sheet: Smooth<NodeSheet>,
    pub preview: Option<Preview>,
    pub picker: Option<Picker>,
    pub run: Option<Run>,
    /// The states in which an error has been seen.
    pub errors: HashSet<State>,
    pub notice: Option<Notice>,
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
    /// The marked source text, and how often any was asked for.
    pub revealed: Option<Span>,
    pub reveals: usize,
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
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_warning: false, offers_undo: false }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::plain(text) }
    }
}

impl Session {
    pub fn new(origin: Origin, engine: Engine) -> Self {
        let (node, root, view) = (NodeId::ROOT, engine.animator().root(), View::default());
        Self {
            offers: Smooth::new(Offers::new(&engine, node, &root)),
            sheet: Smooth::new(NodeSheet { node, sheet: Sheet::new(&engine, &root, None, &[], &view.unfolded, None) }),
            history: History::new(root),
            origin,
            engine,
            view,
            watches: Vec::new(),
            preview: None,
            picker: None,
            run: None,
            errors: HashSet::new(),
            notice: None,
        }
    }

    pub fn state(&self) -> &State {
        self.history.state(self.history.cursor())
    }

    /// Whether everything shown belongs to the cursor.
    pub fn is_current(&self) -> bool {
        self.run.is_none()
            && self.offers.is_current()
            && self.sheet.is_current()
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
            if self.history.is_tip(cursor) {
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
