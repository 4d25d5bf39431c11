//! Graphs whose nodes are states, or classes of states.

mod classes;
mod neighbourhood;
mod quotient;
mod suggest;
mod wording;

use std::collections::BTreeSet;
use std::sync::Arc;

use skep_eval::{Action, Model};
use skep_explore::{Animator, State};
use skep_model::{Formula, OperationId, Query, Report, Type};
use skep_picture::{Picture, Theme};
use skep_value::{Control, Fault, Result};

pub use classes::Key;
pub(crate) use classes::{Partition, values};
pub use neighbourhood::Neighbourhood;
pub use quotient::{Bundle, Class, Quotient};
pub use suggest::{Suggestion, suggest};

use crate::Diagram;

/// No graph has more nodes, or more links, than these.
pub const MOST_NODES: usize = 10_000;
const MOST_LINKS: usize = 60_000;
const MOST_PICTURES: usize = 100;
const PICTURE_PIXELS: [f32; 2] = [600.0, 420.0];

/// A formula as the user wrote it.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub formula: Formula,
}

impl Term {
    pub fn read(model: &Model, text: &str) -> Result<Self, Report> {
        Self::read_as(model, text, None)
    }

    pub fn predicate(model: &Model, text: &str) -> Result<Self, Report> {
        Self::read_as(model, text, Some(&Type::Predicate))
    }

    fn read_as(model: &Model, text: &str, expected: Option<&Type>) -> Result<Self, Report> {
        let (formula, ..) = model.read(text, Query { expected, ..Query::default() })?;
        Ok(Self { text: text.trim().to_owned(), formula })
    }
}

/// Which states become one node.
#[derive(Clone, Debug)]
pub enum Grouping {
    /// None do, and only this many are shown.
    States(usize),
    /// Those in which the terms have the same values.
    Values(Vec<Term>),
    /// Those with the same enabled operations.
    Signature,
}

/// How to look at a state space.
#[derive(Clone, Debug)]
pub struct Lens {
    pub grouping: Grouping,
    /// These operations have no links, and are no part of a signature.
    pub hidden: BTreeSet<OperationId>,
    pub hides_loops: bool,
    /// A predicate that fills the nodes where it holds.
    pub colour: Option<Term>,
}

impl Default for Lens {
    fn default() -> Self {
        Self { grouping: Grouping::States(usize::MAX), hidden: BTreeSet::new(), hides_loops: false, colour: None }
    }
}

impl Lens {
    fn shows(&self, action: Action) -> bool {
        !matches!(action, Action::Operation(id) if self.hidden.contains(&id))
    }

    /// For [`skep_explore::StateSpace::new`].
    pub fn formulas(&self) -> Vec<&Formula> {
        let terms = if let Grouping::Values(terms) = &self.grouping { &terms[..] } else { &[] };
        terms.iter().chain(&self.colour).map(|term| &term.formula).collect()
    }
}

/// Why there is no graph.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    TooLarge,
    Interrupted(Fault),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Interrupted(fault)
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::TooLarge => {
                write!(out, "the graph has over {MOST_NODES} nodes or {MOST_LINKS} edges, too many to draw")
            }
            Self::Interrupted(fault) => fault.fmt(out),
        }
    }
}

/// Gives each of the first nodes the picture of its state.
pub fn illustrate(
    diagram: &mut Diagram,
    (picture, theme): (&Arc<Picture>, Theme),
    animator: &Animator,
    state: impl Fn(usize) -> State,
) -> Result<()> {
    for (index, node) in diagram.node_weights_mut().enumerate().take(MOST_PICTURES) {
        Control::checkpoint()?;
        let scene = picture.view(animator, &state(index), theme).and_then(|view| view.scene().ok());
        node.picture = scene.and_then(|scene| scene.raster(scene.scale_to_fit(PICTURE_PIXELS)).ok()).map(Arc::new);
    }
    Ok(())
}
