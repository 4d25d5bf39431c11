//! What a task concludes, and the evidence for it.

use std::sync::Arc;
use std::time::Duration;

use skep_eval::Model;
use skep_explore::{State, Step, Verdict};
use skep_graph::Drawing;
use skep_model::Report;
use skep_syntax::Span;
use skep_value::Fault;

use crate::Record;
use crate::record::Recorder;

/// From the best to the worst, so that the greatest is the status of a conjunction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    #[default]
    Passed,
    /// A limit, a cut or an undefined term left it open, or Skep cannot run it.
    Undecided,
    /// A file or a formula cannot be read.
    Invalid,
    Failed,
}

impl Status {
    pub fn negated(self) -> Status {
        match self {
            Status::Passed => Status::Failed,
            Status::Failed => Status::Passed,
            open => open,
        }
    }

    pub fn or(self, other: Status) -> Status {
        self.negated().max(other.negated()).negated()
    }

    pub fn name(self) -> &'static str {
        ["passed", "undecided", "invalid", "failed"][self as usize]
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Status::Passed,
            Verdict::Violated => Status::Failed,
            Verdict::Incomplete => Status::Undecided,
        }
    }
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub status: Status,
    /// B text is in backticks.
    pub summary: String,
    /// Whether it fails by an undefined term, a run-time error or a name that is not there. That refutes nothing.
    pub is_error: bool,
    /// What makes it invalid.
    pub report: Option<Report>,
    pub scenarios: Vec<Scenario>,
    pub sheets: Vec<Sheet>,
    pub diagram: Option<Arc<Drawing>>,
    /// For an inspection: a predicate that accepts its table as it is now.
    pub acceptance: Option<String>,
    pub elapsed: Duration,
}

/// A trace from the root: a counterexample, a witness or a generated test.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub name: String,
    pub steps: Vec<Record>,
    /// The predicate to explain in the last state.
    pub question: Option<String>,
}

/// A table of text.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub columns: Vec<String>,
    pub rows: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub cells: Vec<String>,
    /// The part of the model that it is about.
    pub span: Option<Span>,
    /// From 0 to 1, where the row is a bar of a chart.
    pub share: Option<f32>,
}

impl Outcome {
    pub(super) fn new(status: Status, summary: impl Into<String>) -> Self {
        Self { status, summary: summary.into(), ..Self::default() }
    }

    pub(super) fn invalid(summary: impl Into<String>) -> Self {
        Self::new(Status::Invalid, summary)
    }
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        let first = report.diagnostics.iter().min_by_key(|it| !it.is_error());
        let place = first.and_then(|it| report.sources.locate(it.span?)).filter(|it| it.0.path.extension().is_some());
        let place = place.map(|(source, at)| format!(" ({}:{})", source.file_name(), at.line)).unwrap_or_default();
        let summary = first.map(|it| format!("{it}{place}")).unwrap_or_default();
        Self { report: Some(report), ..Self::invalid(summary) }
    }
}

impl From<Report> for Box<Outcome> {
    fn from(report: Report) -> Self {
        Box::new(report.into())
    }
}

impl From<Fault> for Box<Outcome> {
    fn from(fault: Fault) -> Self {
        Box::new(Outcome::new(Status::Undecided, fault.to_string()))
    }
}

impl Scenario {
    pub fn of(model: &Model, name: impl Into<String>, steps: &[Step]) -> Self {
        let (root, recorder) = (State::default(), Recorder::new(model));
        let sources = std::iter::once(&root).chain(steps.iter().map(|step| &step.target));
        let steps = steps.iter().zip(sources).map(|(step, source)| recorder.record(source, step)).collect();
        Self { name: name.into(), steps, question: None }
    }
}

impl Sheet {
    pub(super) fn new(columns: &[&str], rows: impl IntoIterator<Item = impl Into<Line>>) -> Self {
        Self {
            columns: columns.iter().map(|&it| it.into()).collect(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }
}

impl<const N: usize> From<[String; N]> for Line {
    fn from(cells: [String; N]) -> Self {
        Self { cells: cells.into(), ..Self::default() }
    }
}
