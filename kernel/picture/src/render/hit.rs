//! Which elements lie at a point, by the rules of a browser.

use resvg::tiny_skia::{FillRule, Mask, Path, Transform};
use resvg::usvg::{self, Group, Node};

use super::Scene;
use crate::svg::ElementId;

/// The test looks at one pixel of the drawing, magnified this much.
const MAGNIFICATION: f32 = 16.0;

impl Scene {
    /// The topmost first. Of those under a shape, none is listed; text hides nothing.
    pub fn elements_at(&self, point: [f32; 2]) -> Vec<ElementId> {
        let mut found = Vec::new();
        self.search(self.tree.root(), None, point, &mut found);
        found
    }

    /// Left, top, right and bottom.
    pub fn bounds(&self, element: ElementId) -> Option<[f32; 4]> {
        let node =
            self.document.lineage(element).find_map(|it| self.tree.node_by_id(&self.document.rendered_id(it)))?;
        node.abs_stroke_bounding_box().map(|it| [it.left(), it.top(), it.right(), it.bottom()])
    }

    /// Returns whether a shape was hit.
    fn search(&self, group: &Group, owner: Option<ElementId>, point: [f32; 2], found: &mut Vec<ElementId>) -> bool {
        let is_clipped = |clip: &usvg::ClipPath| {
            !clip_covers(clip.root(), group.abs_transform().pre_concat(clip.transform()), point)
        };
        if group.clip_path().is_some_and(is_clipped) {
            return false;
        }
        group.children().iter().rev().filter(|node| is_near(node, point)).any(|node| {
            let owner = self.document.rendered(node.id()).or(owner);
            let mut lineage = owner.into_iter().flat_map(|owner| self.document.lineage(owner));
            let events = lineage.find_map(|it| self.document[it].property("pointer-events")).unwrap_or_default();
            let is_hit = match node {
                Node::Group(group) => return self.search(group, owner, point, found),
                _ if events == "none" => false,
                Node::Path(path) => path_covers(path, events == "all", point),
                Node::Image(image) => image.is_visible(),
                Node::Text(text) => {
                    let is_visible = text.chunks().iter().flat_map(|it| it.spans()).any(|span| span.is_visible());
                    // resvg merges the spans of a text, and any of them may be the one that glue names.
                    let spans = owner.into_iter().flat_map(|owner| self.document.children(owner));
                    found.extend(spans.chain(owner).filter(|_| is_visible));
                    false
                }
            };
            found.extend(owner.filter(|_| is_hit));
            is_hit
        })
    }
}

fn is_near(node: &Node, [x, y]: [f32; 2]) -> bool {
    let bounds = node.abs_stroke_bounding_box();
    bounds.is_some_and(|it| (it.left()..=it.right()).contains(&x) && (it.top()..=it.bottom()).contains(&y))
}

fn path_covers(path: &usvg::Path, even_unpainted: bool, point: [f32; 2]) -> bool {
    let is_even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
    let rule = if is_even_odd { FillRule::EvenOdd } else { FillRule::Winding };
    let inside = || covers(path.data(), rule, path.abs_transform(), point);
    let outline = || path.data().stroke(&path.stroke()?.to_tiny_skia(), 1.0);
    let on_outline = || outline().is_some_and(|it| covers(&it, FillRule::Winding, path.abs_transform(), point));
    (path.is_visible() || even_unpainted) && ((path.fill().is_some() || even_unpainted) && inside() || on_outline())
}

fn clip_covers(clip: &Group, transform: Transform, point: [f32; 2]) -> bool {
    clip.children().iter().any(|node| match node {
        Node::Path(path) => covers(path.data(), FillRule::Winding, transform, point),
        Node::Group(group) => clip_covers(group, transform.pre_concat(group.transform()), point),
        Node::Image(_) | Node::Text(_) => true,
    })
}

fn covers(path: &Path, rule: FillRule, transform: Transform, [x, y]: [f32; 2]) -> bool {
    let mut pixel = Mask::new(1, 1).expect("one pixel is a valid size");
    pixel.fill_path(path, rule, false, transform.post_translate(-x, -y).post_scale(MAGNIFICATION, MAGNIFICATION));
    pixel.data()[0] > 0
}
