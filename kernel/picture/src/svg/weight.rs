//! How much there is to draw once every reference is followed. A few lines of SVG can ask for billions of shapes.

use itertools::Itertools;
use simplecss::{AttributeOperator, PseudoClass, StyleSheet};
use skep_syntax::grouped;

use super::{Child, Document, Element, ElementId, Images, MAX_DEPTH};

/// In elements. Text, long attributes and images count for more.
const MAX_WEIGHT: usize = 500_000;
/// Every CSS rule is tried on every element.
const MAX_MATCHES: usize = 100_000_000;
const MAX_REFERENCE_DEPTH: usize = 2 * MAX_DEPTH;
pub(super) const BYTES_PER_ELEMENT: usize = 512;
const LETTERS_PER_ELEMENT: usize = 8;
const SHAPES: [&str; 8] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text"];

#[derive(Clone, Copy, PartialEq)]
struct Reference {
    target: ElementId,
    /// A marker that is drawn at every vertex of a path.
    is_repeated: bool,
}

struct Scales<'a> {
    document: &'a Document,
    /// For each element, its own weight and what it refers to.
    elements: &'a [(usize, Vec<Reference>)],
    /// The elements that are being weighed. A reference to one of them draws nothing.
    open: Vec<ElementId>,
    total: usize,
}

impl Document {
    /// Fails as soon as it is too heavy. Without `images`, those weigh nothing.
    pub(crate) fn weigh(&self, images: Option<&Images>) -> Result<usize, String> {
        let css = self.named("style").map(Element::text).join("\n");
        let mut sheet = StyleSheet::parse(&css);
        if sheet.rules.len().saturating_mul(self.elements.len()) > MAX_MATCHES {
            return Err(format!("its CSS rules times its elements exceed {}", grouped(MAX_MATCHES)));
        }
        sheet.rules.retain(|rule| rule.declarations.iter().any(|it| it.value.contains("url(")));
        let (mut elements, mut total) = (Vec::new(), 0);
        for id in (0..self.elements.len()).map(ElementId) {
            let rules = sheet.rules.iter().filter(|rule| rule.selector.matches(&Styled(self, id)));
            let styled = rules.flat_map(|rule| &rule.declarations).map(|it| (it.name, it.value));
            let own = self[id].attributes.iter().map(|(name, value)| (&**name, &**value));
            let references = own.chain(styled).flat_map(|(name, value)| self.references(name, value)).collect_vec();
            let weight = self[id].weight(images) + references.len();
            total = within_limit(total + weight)?;
            elements.push((weight, references));
        }
        let mut scales = Scales { document: self, elements: &elements, open: Vec::new(), total: 0 };
        scales.add(Self::ROOT, 1, &[]).map(|()| scales.total)
    }

    fn references(&self, property: &str, value: &str) -> Vec<Reference> {
        let reference =
            |id: &str, is_repeated| Some(Reference { target: self.find(id.strip_prefix('#')?)?, is_repeated });
        match property {
            "href" => Vec::from_iter(reference(value.trim(), false)),
            _ if !value.contains("url(") => Vec::new(),
            "style" => super::declarations(value).flat_map(|(name, value)| self.references(name, value)).collect(),
            _ => {
                let targets = value.split("url(").skip(1).filter_map(|rest| rest.split(')').next());
                let is_repeated = matches!(property, "marker" | "marker-mid");
                targets.filter_map(|it| reference(it.trim().trim_matches(['"', '\'']).trim(), is_repeated)).collect()
            }
        }
    }
}

fn within_limit(weight: usize) -> Result<usize, String> {
    let refusal = || format!("with its copies, text and images, it exceeds {} elements", grouped(MAX_WEIGHT));
    (weight <= MAX_WEIGHT).then_some(weight).ok_or_else(refusal)
}

impl Element {
    fn weight(&self, images: Option<&Images>) -> usize {
        let bytes: usize = self.attributes.iter().filter(|it| it.0 != "href").map(|it| it.1.len()).sum();
        let length = |child: &Child| if let Child::Text(text) = child { text.trim().len() } else { 0 };
        let is_text = matches!(&*self.name, "text" | "tspan" | "textPath");
        let letters: usize = if is_text { self.children.iter().map(length).sum() } else { 0 };
        let image = images.zip(self.image()).map_or(0, |(images, href)| images.weight(href));
        1 + bytes / BYTES_PER_ELEMENT + letters / LETTERS_PER_ELEMENT + image
    }

    /// At most so many, as each takes a number.
    fn vertices(&self) -> usize {
        let numbers = |data: &str| data.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count();
        self.get("d").or(self.get("points")).map_or(4, numbers).max(1)
    }
}

impl Scales<'_> {
    /// Markers and patterns are handed down in `inherited`, and drawn for each shape.
    fn add(&mut self, id: ElementId, copies: usize, inherited: &[Reference]) -> Result<(), String> {
        let (document, (weight, references)) = (self.document, &self.elements[id.0]);
        self.total = within_limit(copies.saturating_mul(weight + inherited.len()).saturating_add(self.total))?;
        if self.open.len() > MAX_REFERENCE_DEPTH {
            return Err(format!("its groups and references are nested more than {MAX_REFERENCE_DEPTH} deep"));
        }
        self.open.push(id);
        let (mut handed_down, mut drawn) = (inherited.to_vec(), Vec::new());
        for &reference in references {
            match document[reference.target].name() {
                "marker" | "pattern" if document[id].name() != "pattern" => handed_down.push(reference),
                "linearGradient" | "radialGradient" => {}
                _ => drawn.push(reference),
            }
        }
        if SHAPES.contains(&document[id].name()) {
            drawn.extend(&handed_down);
        }
        for Reference { target, is_repeated } in drawn {
            if !self.open.contains(&target) {
                let copies = copies.saturating_mul(if is_repeated { document[id].vertices() } else { 1 });
                let is_copy = document[id].name() == "use";
                self.add(target, copies, if is_copy { &handed_down } else { &[] })?;
            }
        }
        document.children(id).try_for_each(|child| self.add(child, copies, &handed_down))?;
        self.open.pop();
        Ok(())
    }
}

/// An element as CSS selectors see it.
struct Styled<'a>(&'a Document, ElementId);

impl simplecss::Element for Styled<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0[self.1].parent.map(|parent| Self(self.0, parent))
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.children(self.0[self.1].parent?).take_while(|&it| it != self.1).last().map(|it| Self(self.0, it))
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0[self.1].name == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0[self.1].get(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
