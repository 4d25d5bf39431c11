//! Graphs of one state, and of the model itself.

mod custom;
mod hierarchy;
mod relations;

use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;
use skep_explore::Typed;
use skep_model::Type;
use skep_picture::Scope;
use skep_value::Value;

pub use custom::{custom_graph, has_custom_graph};
pub use hierarchy::hierarchy;
pub use relations::relations;

use crate::{Diagram, Node, Rgb};

/// Hues that can be told apart on light and on dark paper.
const HUES: [Rgb; 8] = [
    [59, 130, 246],
    [234, 124, 36],
    [22, 163, 110],
    [217, 70, 160],
    [139, 92, 246],
    [8, 160, 190],
    [190, 150, 10],
    [225, 75, 75],
];

/// A diagram with one node for each value.
#[derive(Default)]
struct ValueGraph {
    diagram: Diagram,
    nodes: FxHashMap<(Type, Value), NodeIndex>,
}

impl ValueGraph {
    fn node(&mut self, scope: &Scope, typed: &Typed) -> NodeIndex {
        let new = || self.diagram.add_node(Node { is_round: true, ..Node::new(scope.text(typed)) });
        *self.nodes.entry((typed.ty.clone(), typed.value.clone())).or_insert_with(new)
    }
}
