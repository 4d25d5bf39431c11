//! Shows a state as a picture: VisB glue and a state give an SVG document, its pixels and its clicks.

mod click;
mod export;
mod glue;
mod picture;
mod render;
mod scenery;
mod scope;
mod svg;

pub use click::{Click, Obstacle, Pointer, Reaction};
pub use export::{Export, Format, Moment, Story};
pub use glue::{Destination, NewBinding};
pub use picture::{Hovering, Picture, View};
pub use render::{Raster, Scene};
pub use scenery::{Binding, Kind, Theme};
pub use scope::Scope;
pub use svg::{Document, Element, ElementId, escape};

/// A picture reads its images when a state first shows them, so it keeps its files.
pub type SharedFiles = std::sync::Arc<dyn skep_model::Files + Send + Sync>;

/// For each image, and for the glue and the drawing together.
const MAX_BYTES: usize = 32 << 20;
/// Further problems are not listed.
const MOST_PROBLEMS: usize = 200;
