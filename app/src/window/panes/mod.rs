//! The panes, and the dock that holds them.

mod dock;
mod history;
mod marks;
mod operations;
mod picker;
mod rails;
mod source;
mod state;

use egui::Ui;
use serde::{Deserialize, Serialize};

pub use dock::Layout;
pub use marks::verdict_look;
pub use operations::FILTER as OPERATION_FILTER;

use super::App;
use super::message::Outbox;
use super::session::Session;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Operations,
    History,
    Source,
    State,
}

impl Pane {
    const ALL: [Self; 4] = [Self::Operations, Self::History, Self::Source, Self::State];

    fn title(self) -> &'static str {
        match self {
            Self::Operations => "Operations",
            Self::History => "History",
            Self::Source => "Source",
            Self::State => "State",
        }
    }

    fn show(self, ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
        match self {
            Self::Operations => operations::show(ui, app, session, out),
            Self::History => history::show(ui, app, session, out),
            Self::Source => source::show(ui, session, out),
            Self::State => state::show(ui, app, session, out),
        }
    }
}
