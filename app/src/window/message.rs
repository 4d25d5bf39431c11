//! Everything that drawing can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use skep_kernel::{Action, Filter, NodeId, Span, Step, Typed};

use super::command::Command;
use super::origin::Origin;
use super::session::{SectionKind, ValuePath};

#[derive(Clone)]
pub enum Message {
    Command(Command),
    Open(Origin),
    Forget(PathBuf),
    DismissFailure,
    Reveal(Span),
    CopyText(String),
    CopyValue(Typed),
    Ask(Question),
    EditPrompt(String),
    SubmitPrompt,
    EditPalette { query: String, selected: usize },
    CloseOverlay,
    Session(SessionMessage),
}

/// What a prompt asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Path,
    StepCount,
    Goal,
    Watch,
    BranchName(NodeId),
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

/// What one frame's drawing asked for.
#[derive(Default)]
pub struct Outbox {
    pub messages: Vec<Message>,
    /// The step under the pointer, and where it starts.
    pub hovered: Option<(NodeId, Step)>,
}

impl Outbox {
    pub fn send(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }
}
