//! A drawing as a tree that can be changed. resvg's own tree is read-only, and forgets what it does not draw.

mod glide;
mod images;
mod parse;
mod variables;
mod vocabulary;
mod weight;
mod write;

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use images::{Images, local_path};
pub(crate) use write::Audience;
pub use write::escape;

/// How deep elements may nest.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementId(usize);

#[derive(Clone, Debug, PartialEq)]
enum Child {
    Element(ElementId),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Child>,
    parent: Option<ElementId>,
}

impl Element {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn attributes(&self) -> &[(String, String)] {
        &self.attributes
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }

    /// A presentation attribute, which a declaration in `style` overrules.
    pub fn property(&self, name: &str) -> Option<&str> {
        let declared = declarations(self.get("style").unwrap_or_default()).filter(|it| it.0 == name).last();
        declared.map(|(_, value)| value).or_else(|| self.get(name))
    }

    /// The image that it shows, if it is of that kind.
    fn image(&self) -> Option<&str> {
        let is_link = |href: &&str| self.name == "image" || self.name == "feImage" && !href.starts_with('#');
        self.get("href").filter(is_link).filter(|href| !href.is_empty())
    }

    fn text(&self) -> String {
        self.children.iter().filter_map(|child| if let Child::Text(text) = child { Some(text) } else { None }).join("")
    }

    fn elements(&self) -> impl Iterator<Item = ElementId> {
        self.children.iter().filter_map(|child| if let Child::Element(id) = child { Some(*id) } else { None })
    }
}

fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
    style.split(';').filter_map(|it| it.split_once(':')).map(|(name, value)| (name.trim(), value.trim()))
}

/// Cheap to clone: elements are copied only when they change.
#[derive(Clone, Debug)]
pub struct Document {
    elements: Vec<Arc<Element>>,
    ids: Arc<FxHashMap<String, ElementId>>,
}

impl Default for Document {
    fn default() -> Self {
        let root = Element { name: "svg".into(), attributes: Vec::new(), children: Vec::new(), parent: None };
        Self { elements: vec![root.into()], ids: Arc::default() }
    }
}

impl std::ops::Index<ElementId> for Document {
    type Output = Element;

    fn index(&self, id: ElementId) -> &Element {
        &self.elements[id.0]
    }
}

impl Document {
    pub const ROOT: ElementId = ElementId(0);

    /// The first element with this id, as in a browser.
    pub fn find(&self, id: &str) -> Option<ElementId> {
        self.ids.get(id).copied()
    }

    pub fn contains(&self, element: ElementId) -> bool {
        element.0 < self.elements.len()
    }

    /// The element, and then those around it.
    pub fn lineage(&self, element: ElementId) -> impl Iterator<Item = ElementId> {
        std::iter::successors(Some(element), |&it| self[it].parent)
    }

    pub fn children(&self, element: ElementId) -> impl Iterator<Item = ElementId> {
        self[element].elements()
    }

    pub fn text(&self, element: ElementId) -> String {
        self[element].text()
    }

    /// The tooltip of an element, or of the nearest one around it.
    pub fn tooltip(&self, element: ElementId) -> Option<String> {
        let title = self.lineage(element).filter(|&it| it != Self::ROOT).find_map(|it| self.title(it))?;
        Some(self[title].text().trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn title(&self, element: ElementId) -> Option<ElementId> {
        self.children(element).find(|&child| self[child].name == "title")
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.elements.iter().map(|element| &**element).filter(move |element| element.name == name)
    }

    fn edit(&mut self, element: ElementId) -> &mut Element {
        Arc::make_mut(&mut self.elements[element.0])
    }

    pub(crate) fn append(&mut self, parent: ElementId, name: &str, id: Option<&str>) -> ElementId {
        let element = ElementId(self.elements.len());
        let attributes = id.map(|id| ("id".to_owned(), id.to_owned())).into_iter().collect();
        let name = vocabulary::element(name).unwrap_or(name).to_owned();
        self.elements.push(Element { name, attributes, children: Vec::new(), parent: Some(parent) }.into());
        self.edit(parent).children.push(Child::Element(element));
        if let Some(id) = id {
            Arc::make_mut(&mut self.ids).entry(id.to_owned()).or_insert(element);
        }
        element
    }

    /// Moves each child to the end of its new parent, unless that would make it contain itself.
    pub(crate) fn regroup(&mut self, moves: impl IntoIterator<Item = (ElementId, ElementId)>) {
        let (mut moved, mut left) = (IndexSet::<_, FxBuildHasher>::default(), FxHashSet::default());
        for (parent, child) in moves {
            if self.lineage(parent).take(MAX_DEPTH).take_while(|&it| it != child).contains(&Self::ROOT) {
                left.extend(self.edit(child).parent.replace(parent));
                moved.insert((parent, child));
            }
        }
        // One pass over each old parent, since thousands of objects may leave the root.
        let children: FxHashSet<_> = moved.iter().map(|it| it.1).collect();
        for old in left {
            self.edit(old).children.retain(|it| !matches!(it, Child::Element(child) if children.contains(child)));
        }
        for (parent, child) in moved {
            if self[child].parent == Some(parent) {
                self.edit(parent).children.push(Child::Element(child));
            }
        }
    }

    /// Sets an attribute as VisB does, where `text`, `title` and `class` are special.
    pub(crate) fn set(&mut self, element: ElementId, attribute: &str, value: String) {
        match attribute {
            "id" => {}
            "text" => self.edit(element).children = vec![Child::Text(value)],
            "title" => {
                let title = self.title(element).unwrap_or_else(|| self.append(element, "title", None));
                self.set(title, "text", value);
            }
            "class" if let Some(class) = value.strip_prefix(['+', '-']) => {
                let others =
                    self[element].get("class").unwrap_or_default().split_whitespace().filter(|&it| it != class);
                let classes = others.chain(value.starts_with('+').then_some(class)).join(" ");
                self.set_verbatim(element, attribute, classes);
            }
            _ => self.set_verbatim(element, attribute, value),
        }
    }

    fn set_verbatim(&mut self, element: ElementId, attribute: &str, value: String) {
        let attribute = vocabulary::attribute(attribute);
        match self[element].attributes.iter().position(|(name, _)| name == attribute) {
            Some(index) if self[element].attributes[index].1 == value => {}
            Some(index) => self.edit(element).attributes[index].1 = value,
            None => self.edit(element).attributes.push((attribute.to_owned(), value)),
        }
    }
}
