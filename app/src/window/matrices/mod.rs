//! The static analysis: three matrices, the enabling graph, the proofs, and why a state is not reduced.

mod detail;
mod footer;
mod grid;
mod marks;
mod outline;
mod pane;
mod reduction;
mod study;
mod update;

use std::collections::HashSet;

use skep_kernel::Step;
use skep_kernel::analysis::{Table, Unit};

use outline::{Axes, Line};
pub use pane::show as pane;
use study::Study;

use super::message::Message;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    ReadWrite,
    Enabling,
    Independence,
    Graph,
    Proofs,
    Reduction,
}

impl View {
    /// The matrix that it shows, or is drawn from.
    fn table(self) -> Option<Table> {
        match self {
            View::ReadWrite => Some(Table::ReadWrite),
            View::Enabling | View::Graph => Some(Table::Enabling),
            View::Independence => Some(Table::Independence),
            View::Proofs | View::Reduction => None,
        }
    }
}

/// What the strip at the bottom explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Cell(Table, Unit, Line),
    /// A conjunct of the invariant, or after those an assertion.
    Claim(usize),
}

#[derive(Default)]
pub struct Matrices {
    view: View,
    /// For the rows, and for the columns.
    filters: [String; 2],
    /// The operations and variables that show their instances and parts.
    unfolded: HashSet<Line>,
    axes: Axes,
    subject: Option<Subject>,
    /// Which of the subject's cases shows its example.
    case: usize,
    /// Of the model in view, once the pane has been shown.
    study: Option<Study>,
}

#[derive(Clone)]
pub enum MatrixMessage {
    Show(View),
    /// The pane is in front, and lacks what is not under way: these cells, or whatever else its view needs.
    Want(Vec<(Unit, Unit)>),
    Filter(usize, String),
    Fold(Line),
    FoldAll,
    Select(Option<Subject>),
    ShowCase(usize),
    /// Takes these steps from the root.
    GoTo(Vec<Step>),
}

impl From<MatrixMessage> for Message {
    fn from(message: MatrixMessage) -> Self {
        Self::Matrices(message)
    }
}

impl Matrices {
    pub fn is_current(&self) -> bool {
        self.study.as_ref().is_none_or(|study| !study.is_working())
    }

    pub fn retry(&mut self) {
        self.study.iter_mut().for_each(Study::retry);
    }

    /// Whether there is a matrix to export or to unfold.
    pub fn has_table(&self) -> bool {
        self.view.table().is_some() && self.study.as_ref().is_some_and(|study| study.shared.result().is_some())
    }

    pub fn has_drawing(&self) -> bool {
        self.view == View::Graph && self.study.as_ref().is_some_and(|study| study.graph.result().is_some())
    }

    /// For the name of an exported file.
    pub fn file_ending(&self) -> &'static str {
        match self.view {
            View::ReadWrite => "read-write.csv",
            View::Independence => "independence.csv",
            _ if self.has_drawing() => "enabling.svg",
            _ => "enabling.csv",
        }
    }

    pub fn is_unfolded(&self) -> bool {
        !self.unfolded.is_empty()
    }
}
