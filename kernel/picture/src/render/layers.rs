//! Estimates the memory for painting. A translucent group, a filter and a pattern's tile each get pixels of their own.

use resvg::tiny_skia::Transform;
use resvg::usvg::{Group, Node, Paint};

/// resvg filters up to five times the width and the height of what is seen.
const FILTER_REACH: f32 = 25.0;

/// The most pixels that are held at once to paint a group onto `room` pixels.
pub fn peak(group: &Group, transform: Transform, room: f32) -> f32 {
    let transform = transform.pre_concat(group.transform());
    let bounds = group.layer_bounding_box().filter(|_| group.should_isolate()).and_then(|it| it.transform(transform));
    let reach = if group.filters().is_empty() { room } else { FILTER_REACH * room };
    let layer = bounds.map(|it| reach.min(it.width() * it.height()));
    let inner = group.children().iter().map(|node| node_peak(node, transform, layer.unwrap_or(room)));
    layer.unwrap_or(0.0) + inner.fold(0.0, f32::max)
}

fn node_peak(node: &Node, transform: Transform, room: f32) -> f32 {
    let mut most = match node {
        Node::Group(group) => peak(group, transform, room),
        Node::Path(path) => {
            let paints = path.fill().map(|it| it.paint()).into_iter().chain(path.stroke().map(|it| it.paint()));
            return paints.map(|paint| tile_peak(paint, transform)).fold(0.0, f32::max);
        }
        Node::Image(_) | Node::Text(_) => 0.0,
    };
    let inside = if let Node::Group(group) = node { transform.pre_concat(group.transform()) } else { transform };
    node.subroots(|root| most = most.max(peak(root, inside, room)));
    most
}

fn tile_peak(paint: &Paint, transform: Transform) -> f32 {
    let Paint::Pattern(pattern) = paint else { return 0.0 };
    let (x, y) = transform.pre_concat(pattern.transform()).get_scale();
    let tile = pattern.rect().width() * x * pattern.rect().height() * y;
    tile + peak(pattern.root(), Transform::from_scale(x, y), tile)
}
