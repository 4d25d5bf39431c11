//! Everything that drawing can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use skep_kernel::{Action, CheckPlan, Filter, NodeId, Settings, Span, Step, Typed};

use super::command::Command;
use super::graph::{GraphMessage, Shown};
use super::matrices::MatrixMessage;
use super::obligations::BoardMessage;
use super::origin::Origin;
use super::panes::Pane;
use super::picture::{Canvas, PictureMessage};
use super::question::Question;
use super::refinement::RefinementMessage;
use super::session::{Found, SectionKind, Topic, ValuePath, Wanted};
use super::simulation::SimulationMessage;
use super::temporal::TemporalMessage;

#[derive(Clone)]
pub enum Message {
    Command(Command),
    Open(Origin),
    Forget(PathBuf),
    DismissFailure,
    /// Also gives the focus to its tab.
    ShowPane(Pane),
    Reveal(Span),
    CopyText(String),
    CopyValue(Typed),
    Ask(Question),
    EditPrompt(String),
    SubmitPrompt,
    /// Answers the prompt with the file dialog.
    Browse,
    EditPalette {
        query: String,
        selected: usize,
    },
    CloseOverlay,
    Session(SessionMessage),
    Picture(PictureMessage),
    Graph(GraphMessage),
    Matrices(MatrixMessage),
    Simulation(SimulationMessage),
    Temporal(TemporalMessage),
    Refinement(RefinementMessage),
    Board(BoardMessage),
    Editor(EditorMessage),
    Console(ConsoleMessage),
    Explain(Topic),
    /// Compares the cursor with this step, or with none.
    Pin(Option<NodeId>),
    Watch(Arc<str>),
    SetSettings(Settings),
    SetPlan(CheckPlan),
}

#[derive(Clone)]
pub enum EditorMessage {
    Edit(PathBuf, String),
    Show(PathBuf),
    /// Marks the error or warning with this index.
    ShowDiagnostic(usize),
    /// Moves the text cursor to a declaration.
    GoTo(Span),
    Search(String),
    NextMatch,
    Overwrite,
    Revert,
}

#[derive(Clone)]
pub enum ConsoleMessage {
    Edit(String),
    Complete(usize),
    Recall { earlier: bool },
    Submit,
}

#[derive(Clone)]
pub enum SessionMessage {
    /// Ignored unless the cursor is still at `from`.
    Take {
        from: NodeId,
        step: Step,
    },
    GoTo(NodeId),
    DeleteBranch(NodeId),
    DeleteFrom(NodeId),
    FilterOperations(String),
    OpenPicker(Action),
    FilterPicker(Filter),
    ExtendPicker,
    ClosePicker,
    FilterState(String),
    ToggleSection(SectionKind),
    /// Lists this many parts of a value. Zero folds it.
    Unfold(ValuePath, usize),
    RemoveWatch(Arc<str>),
    /// Goes to the step that changes the variable or watch of this name: the last up to the cursor, or the next.
    GoToChange {
        name: Arc<str>,
        forward: bool,
    },
    OpenFinding(Found),
    /// Pauses or resumes "Find a state where…".
    PauseQuest,
    ForgetTopic,
    /// Folds or unfolds a part of the explanation.
    Flip(Vec<usize>),
}

impl From<Command> for Message {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<SessionMessage> for Message {
    fn from(message: SessionMessage) -> Self {
        Self::Session(message)
    }
}

impl From<EditorMessage> for Message {
    fn from(message: EditorMessage) -> Self {
        Self::Editor(message)
    }
}

impl From<ConsoleMessage> for Message {
    fn from(message: ConsoleMessage) -> Self {
        Self::Console(message)
    }
}

/// What one frame's drawing asked for.
#[derive(Default)]
pub struct Outbox {
    pub messages: Vec<Message>,
    /// The step under the pointer, and where it starts.
    pub hovered: Option<(NodeId, Step)>,
    pub wanted: Wanted,
    pub canvas: Option<Canvas>,
    pub graphs: Shown,
}

impl Outbox {
    pub fn send(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }
}
