//! The three ways from a state to a drawing.

mod automatic;
mod bound;
mod grid;
mod records;
mod sketch;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use skep_explore::{Animator, State};
use skep_syntax::{Diagnostic, Span};

use crate::MOST_PROBLEMS;
use crate::click::Click;
use crate::glue::Glue;
use crate::scope::Scope;
use crate::svg::{Document, ElementId, Images};
pub use bound::Binding;
pub use sketch::Theme;

/// How a picture comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Drawing,
    Grid,
    /// From the types of the variables alone.
    Automatic,
}

impl Kind {
    pub(crate) fn of(glue: &Glue) -> Self {
        match () {
            () if glue.has_drawing() => Self::Drawing,
            () if grid::layers(glue).next().is_some() => Self::Grid,
            () => Self::Automatic,
        }
    }
}

/// What pointing at an element changes.
#[derive(Clone, Debug)]
pub(crate) struct Hover {
    pub id: String,
    pub attribute: String,
    pub enter: String,
    /// Without one, the attribute returns to what it was.
    pub leave: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub clicks: Vec<Click>,
    pub hovers: Vec<Hover>,
}

/// The picture of one state.
#[derive(Clone, Default)]
pub(crate) struct Sheet {
    pub document: Document,
    pub behaviours: Arc<FxHashMap<ElementId, Behaviour>>,
    pub problems: Vec<Diagnostic>,
    /// Whether a formula had no value.
    pub has_gaps: bool,
}

impl Sheet {
    fn behaviour(&mut self, element: ElementId) -> &mut Behaviour {
        Arc::make_mut(&mut self.behaviours).entry(element).or_default()
    }

    fn leave_gap(&mut self, span: Span, message: String) {
        self.has_gaps = true;
        self.complain(span, message);
    }

    /// Only the first at each place, as a loop would repeat it.
    fn complain(&mut self, span: Span, message: impl Into<String>) {
        if self.problems.len() < MOST_PROBLEMS && self.problems.iter().all(|problem| problem.span != Some(span)) {
            self.problems.push(Diagnostic::warning(span, message));
        }
    }
}

/// What every way of drawing works with.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub glue: &'a Glue,
    pub scope: &'a Scope,
    pub images: &'a Images,
    pub animator: &'a Animator,
    pub state: &'a State,
    pub theme: Theme,
}

/// Compiled for one choice of constants.
pub(crate) enum Scenery {
    Bound(Box<bound::Bound>),
    Grid(grid::Grid),
    Automatic(automatic::Dashboard),
}

impl Scenery {
    pub fn new(kind: Kind, context: Context) -> Self {
        match kind {
            Kind::Drawing => Self::Bound(bound::Bound::new(context).into()),
            Kind::Grid => Self::Grid(grid::Grid::new(context)),
            Kind::Automatic => Self::Automatic(automatic::Dashboard::new(context)),
        }
    }

    pub fn draw(&self, context: Context) -> Sheet {
        match self {
            Self::Bound(bound) => bound.draw(context),
            Self::Grid(grid) => grid.draw(context),
            Self::Automatic(dashboard) => dashboard.draw(context),
        }
    }

    pub fn bindings(&self, id: &str, context: Context) -> Vec<Binding> {
        if let Self::Bound(bound) = self { bound.bindings(id, context) } else { Vec::new() }
    }
}
