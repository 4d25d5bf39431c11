//! What a prompt can ask for, and in which words.

use skep_kernel::{NodeId, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    StepCount,
    Goal,
    Watch,
    State,
    BranchName(NodeId),
    Caption(NodeId),
    Read(Input),
    Export(Output),
    SaveElsewhere(Unsaved),
}

/// What could not be saved in its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Source,
    Project,
}

/// A file to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Model,
    Machine,
    Glue,
    Simulation,
}

/// A file to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Trace,
    TimedTrace,
    Table,
    Picture,
    Graph,
    Matrix,
    Figures,
    Report,
}

pub struct Wording {
    pub title: &'static str,
    pub help: &'static str,
    /// The name of the field.
    pub field: &'static str,
    pub verb: &'static str,
}

impl Question {
    pub fn wording(self) -> Wording {
        let read = |title, help, verb| (title, help, "Path", verb);
        let export = |title, help| (title, help, "Path", "Export");
        let (title, help, field, verb) = match self {
            Self::StepCount => {
                ("Random steps", "Stops early at an error, or where no step is found.", "Number of steps", "Run")
            }
            Self::Goal => ("Run until", "Takes random steps until a predicate holds.", "Predicate", "Run"),
            Self::Watch => {
                ("Watch a formula", "Its value is shown in every state.", "Expression or predicate", "Watch")
            }
            Self::State => {
                ("Find a state where", "Searches for a state in which a predicate holds.", "Predicate", "Find")
            }
            Self::BranchName(_) => ("Name branch", "The name stays with the branch as it grows.", "Name", "Rename"),
            Self::Caption(_) => {
                ("Caption step", "Presentations show it, and traces and projects keep it.", "Caption", "Set caption")
            }
            Self::Read(Input::Model) => {
                read("Open by path", "A model, a project, or a trace for the open model.", "Open")
            }
            Self::Read(Input::Machine) => read("Add a machine", "Its tasks and its history join this project.", "Add"),
            Self::Read(Input::Glue) => read(
                "Choose glue or drawing",
                "An .svg drawing, or VisB glue as .json, .ron or .def. Blank lets the model say.",
                "Use",
            ),
            Self::Read(Input::Simulation) => read(
                "Choose a simulation",
                "A SimB file, or a folder of timed traces. Blank lets the model say.",
                "Use",
            ),
            Self::SaveElsewhere(_) => ("Not saved", "Try again, or give another path for a copy.", "Path", "Save"),
            Self::Export(Output::Trace) => export("Export trace", "The current branch, for ProB2-UI or Skep."),
            Self::Export(Output::TimedTrace) => {
                export("Export timed trace", "This branch with its times, as a SimB file.")
            }
            Self::Export(Output::Table) => export("Export table", "Variables and watches along the current branch."),
            Self::Export(Output::Picture) => {
                export("Export picture", "This state as .svg or .png, this branch as .gif, or all as .html.")
            }
            Self::Export(Output::Graph) => export("Export graph", "As .svg, .png or .dot, on white paper."),
            Self::Export(Output::Matrix) => {
                export("Export matrix", "As CSV. The enabling graph also as .svg, .png or .dot.")
            }
            Self::Export(Output::Figures) => export("Export space table", "As CSV, in the order shown."),
            Self::Export(Output::Report) => export("Export report", "The results so far, as one page with pictures."),
        };
        Wording { title, help, field, verb }
    }

    pub fn wants_formula(self) -> bool {
        matches!(self, Self::Goal | Self::Watch | Self::State)
    }

    /// Whether a blank answer takes something away, rather than being no answer.
    pub fn takes_blank(self) -> bool {
        matches!(self, Self::BranchName(_) | Self::Caption(_) | Self::Read(Input::Glue | Input::Simulation))
    }

    /// Of the files that answer it. There are none if it asks for something else.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Read(Input::Model) => {
                &["mch", "ref", "imp", "sys", "bum", "buc", "eventb", "zip", "skep", "prob2project", Trace::EXTENSION]
            }
            Self::Read(Input::Machine) => &["mch", "ref", "imp", "sys", "bum", "eventb"],
            Self::Read(Input::Glue) => &["svg", "json", "ron", "def"],
            Self::Read(Input::Simulation) | Self::Export(Output::TimedTrace) => &["json"],
            Self::Export(Output::Trace) => &[Trace::EXTENSION],
            Self::Export(Output::Table | Output::Figures) => &["csv"],
            Self::Export(Output::Picture) => &["html", "svg", "png", "gif"],
            Self::Export(Output::Graph) => &["svg", "png", "dot"],
            Self::Export(Output::Matrix) => &["csv", "svg", "png", "dot"],
            Self::Export(Output::Report) => &["html"],
            _ => &[],
        }
    }
}
