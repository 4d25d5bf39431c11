//! The panes, and the dock that holds them.

mod chart;
mod checks;
mod compare;
mod console;
mod dock;
mod history;
mod layout;
mod marks;
mod operations;
mod picker;
mod preferences;
mod rails;
mod source;
mod state;
mod table;
mod why;

use egui::Ui;
use serde::{Deserialize, Serialize};

pub use chart::whole_marks;
pub use checks::{standing_look, statistics};
pub use console::INPUT as CONSOLE_INPUT;
pub use layout::{Layout, Side};
pub use marks::verdict_look;
pub use operations::FILTER as OPERATION_FILTER;
pub use preferences::bounds as bounds_editor;
pub use source::{SEARCH as SOURCE_SEARCH, is_editing, show as source, text_id as source_text_id};

use super::App;
use super::message::Outbox;
use super::session::Session;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Operations,
    History,
    Source,
    Picture,
    Graph,
    Matrices,
    Checks,
    Temporal,
    Refinement,
    Trace,
    Chart,
    Compare,
    Console,
    Space,
    State,
    Why,
    Simulation,
    MonteCarlo,
}

impl Pane {
    /// The tab groups of the first layout: three columns, each with an upper and a lower group.
    const GROUPS: [[&[Self]; 2]; 3] = [
        [&[Self::Operations], &[Self::History]],
        [
            &[Self::Source, Self::Picture, Self::Graph, Self::Matrices, Self::Checks, Self::Temporal, Self::Refinement],
            &[Self::Trace, Self::Chart, Self::Compare, Self::Space, Self::Console, Self::Simulation],
        ],
        [&[Self::State, Self::MonteCarlo], &[Self::Why]],
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::GROUPS.into_iter().flatten().flatten().copied()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Operations => "Operations",
            Self::History => "History",
            Self::Source => "Source",
            Self::Picture => "Picture",
            Self::Graph => "Graph",
            Self::Matrices => "Matrices",
            Self::Space => "Space",
            Self::Checks => "Checks",
            Self::Temporal => "Temporal",
            Self::Refinement => "Refinement",
            Self::Trace => "Trace",
            Self::Chart => "Chart",
            Self::Compare => "Compare",
            Self::Console => "Console",
            Self::State => "State",
            Self::Why => "Why",
            Self::Simulation => "Simulation",
            Self::MonteCarlo => "Monte Carlo",
        }
    }

    fn show(self, ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
        match self {
            Self::Operations => operations::show(ui, app, session, out),
            Self::History => history::show(ui, app, session, out),
            Self::Source => source::show(ui, app, &session.workspace.editor, Some(session), out),
            Self::Picture => super::picture::pane(ui, app, session, out),
            Self::Checks => checks::show(ui, app, session, out),
            Self::Matrices => super::matrices::pane(ui, app, session, out),
            Self::Graph => super::graph::pane(ui, app, session, out),
            Self::Space => super::graph::tables(ui, app, out),
            Self::Temporal => super::temporal::pane(ui, app, session, out),
            Self::Refinement => super::refinement::pane(ui, app, session, out),
            Self::Trace => table::show(ui, session, out),
            Self::Chart => chart::show(ui, session, out),
            Self::Compare => compare::show(ui, session, out),
            Self::Console => console::show(ui, session, out),
            Self::Why => why::show(ui, session, out),
            Self::Simulation => super::simulation::pane(ui, app, session, out),
            Self::MonteCarlo => super::simulation::monte_carlo_pane(ui, app, out),
            Self::State => state::show(ui, app, session, out),
        }
    }
}
