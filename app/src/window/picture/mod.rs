//! The state as a picture: the pane, its inspector, and the presenting view.

mod camera;
mod canvas;
mod inspector;
mod painter;
mod pane;
mod presentation;
mod presenting;
mod probe;
mod supply;
mod update;

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Pos2, Rect};
use skep_kernel::picture::{ElementId, Hovering, Picture, Pointer};

use camera::Camera;
use inspector::{Bound, Form, Inspector};
use painter::Painter;
pub use pane::show as pane;
use presentation::Presentation;
pub use presenting::show as presenting;
use probe::Probe;
use supply::Supply;

use super::StageView;
use super::message::Message;
use super::panes::Pane;

#[derive(Default)]
pub struct Pictures {
    /// The glue that the user chose for the open model.
    glue: Option<PathBuf>,
    /// What to open the model with. Otherwise that is its picture, if it has one of its own.
    first_pane: Option<Pane>,
    supply: Option<Supply>,
    painter: Painter,
    camera: Camera,
    hovering: Hovering,
    /// What the shape under the pointer would do.
    hint: Option<Probe>,
    /// The last click, until it has taken a step or its answer is dismissed.
    click: Option<(Probe, Pos2)>,
    inspector: Option<Inspector>,
    presentation: Option<Presentation>,
    shows_clickables: bool,
}

/// What a frame found out about the place where the picture is drawn.
pub struct Canvas {
    room: Rect,
    under_pointer: Vec<ElementId>,
}

#[derive(Clone)]
pub enum PictureMessage {
    Look(Camera),
    Click(ElementId, Pointer, Pos2),
    DismissClick,
    Inspect(String),
    EditForm(Form),
    Bind(Bound),
    PlayOrPause,
    /// Moves this many steps along the timeline.
    Advance(isize),
    ReturnToTrace,
}

impl From<PictureMessage> for Message {
    fn from(message: PictureMessage) -> Self {
        Self::Picture(message)
    }
}

impl Pictures {
    /// For the first model that is opened.
    pub fn new(glue: Option<PathBuf>, present: bool, view: Option<StageView>) -> Self {
        let first_pane = view.map(|view| match view {
            StageView::Picture => Pane::Picture,
            StageView::Graph => Pane::Graph,
            StageView::Matrices => Pane::Matrices,
            StageView::Source => Pane::Source,
            StageView::Checks => Pane::Checks,
        });
        Self { glue, first_pane, presentation: present.then(Presentation::default), ..Self::default() }
    }

    pub fn picture(&self) -> Option<&Arc<Picture>> {
        self.supply.as_ref().and_then(Supply::picture)
    }

    pub fn is_presenting(&self) -> bool {
        self.presentation.is_some()
    }

    pub fn is_inspecting(&self) -> bool {
        self.inspector.is_some()
    }

    pub fn shows_clickables(&self) -> bool {
        self.shows_clickables
    }

    pub fn is_current(&self) -> bool {
        self.painter.is_idle() && self.supply.as_ref().is_none_or(Supply::is_settled)
    }
}
