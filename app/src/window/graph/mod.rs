//! The state space as graphs and as tables.

mod controls;
mod explorer;
mod keeping;
mod pane;
mod scene;
mod tables;
mod tooltip;
mod update;
mod whereabouts;

use std::collections::BTreeSet;
use std::sync::Arc;

use skep_kernel::graph::{Drawing, Part, Suggestion, Table};
use skep_kernel::picture::Theme;
use skep_kernel::{NodeId, Notation, OperationId, StateId};

pub use controls::{EXPRESSION as GRAPH_EXPRESSION, SEARCH as GRAPH_SEARCH};
use explorer::{Explorer, Extent};
pub use pane::show as pane;
use scene::{Failure, Journey, Scene};
pub use tables::show as tables;
use tables::{Listing, Sorting};
use tooltip::Details;
use whereabouts::Whereabouts;

use super::message::Message;
use super::session::Loaded;
use super::task::{Job, Task};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    Neighbourhood,
    Whole,
    Projection,
    Signature,
    Relations,
    Custom,
    Hierarchy,
}

impl View {
    fn needs_space(self) -> bool {
        matches!(self, Self::Whole | Self::Projection | Self::Signature)
    }

    fn shows_states(self) -> bool {
        self == Self::Neighbourhood || self.needs_space()
    }
}

/// What the user has chosen. It is all names and text, so it outlives a change of the model.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    view: View,
    ticked: Vec<Arc<str>>,
    expression: String,
    hidden_operations: BTreeSet<Arc<str>>,
    /// The variables and constants that the graph of relations leaves out.
    hidden_names: BTreeSet<Arc<str>>,
    hides_loops: bool,
    /// Blank while the field is open but empty.
    colour: Option<String>,
    shows_pictures: bool,
    /// Whether the space starts at the cursor's constants, not at the root.
    keeps_constants: bool,
}

/// Everything that decides what a scene looks like.
#[derive(Clone, PartialEq)]
struct Order {
    choice: Choice,
    notation: Notation,
    theme: Option<Theme>,
}

type TableOrder = (Listing, Option<Sorting>, Notation);

/// What changes under a scene without the user's asking.
#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Space(Extent),
    /// `pages` counts how often more steps were asked for.
    Cursor {
        cursor: NodeId,
        loop_end: Option<NodeId>,
        pages: usize,
    },
    Fixed,
}

#[derive(Default)]
pub struct Graphs {
    loaded: Option<Arc<Loaded>>,
    choice: Choice,
    search: String,
    /// Which of the parts found is in view.
    found: usize,
    explorer: Explorer,
    scene: Job<Result<Arc<Scene>, Failure>, Order, Stamp>,
    /// The last scene of the neighbourhood, which goes on growing from there.
    near: Option<Arc<Scene>>,
    pages: usize,
    /// Counts the scenes, so that what is known of one is not taken for another.
    epoch: usize,
    whereabouts: Job<Whereabouts, (usize, String), (NodeId, Option<NodeId>)>,
    details: Job<Details, (usize, Part)>,
    suggestions: Job<Vec<Suggestion>, (), Extent>,
    listing: Listing,
    sorting: Option<Sorting>,
    table: Job<Table, TableOrder, Extent>,
    journey: Option<Task<Journey>>,
}

/// What one frame has drawn.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    graph: bool,
    tables: bool,
    hovered: Option<Part>,
}

#[derive(Clone)]
pub enum GraphMessage {
    Choose(Choice),
    Search(String),
    NextMatch,
    Click(Part),
    Rearrange(Arc<Drawing>),
    ForgetNeighbourhood,
    ExploreMore,
    PauseExploring,
    List(Listing),
    Sort(usize),
    Visit(StateId),
    RevealOperation(Arc<str>),
}

impl From<GraphMessage> for Message {
    fn from(message: GraphMessage) -> Self {
        Self::Graph(message)
    }
}

impl Choice {
    fn terms(&self) -> Vec<String> {
        let typed = Some(self.expression.trim()).filter(|text| !text.is_empty());
        self.ticked.iter().map(|name| &**name).chain(typed).map(str::to_owned).collect()
    }
}

impl Graphs {
    fn scene(&self) -> Option<&Arc<Scene>> {
        self.scene.result()?.as_ref().ok().filter(|scene| scene.view == self.choice.view)
    }

    /// Each kind of graph of each machine keeps its own camera.
    fn diagram_id(&self) -> egui::Id {
        egui::Id::new((self.choice.view, self.loaded.as_ref().map(|it| &it.model.machine().name)))
    }

    pub fn has_drawing(&self) -> bool {
        self.scene().is_some()
    }

    pub fn has_table(&self) -> bool {
        self.table.result().is_some()
    }

    /// Known once the whole space has been explored.
    pub fn never_enabled(&self) -> &[OperationId] {
        self.explorer.never_enabled()
    }

    pub fn retry(&mut self) {
        self.scene.retry();
        self.whereabouts.retry();
        self.suggestions.retry();
        self.table.retry();
    }

    pub fn is_current(&self) -> bool {
        let jobs = [
            self.scene.is_working(),
            self.whereabouts.is_working(),
            self.details.is_working(),
            self.suggestions.is_working(),
            self.table.is_working(),
        ];
        !jobs.contains(&true) && self.journey.is_none() && !self.explorer.is_exploring()
    }
}
