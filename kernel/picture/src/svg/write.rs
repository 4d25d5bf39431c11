//! Writes well-formed SVG that runs nothing and fetches nothing. Every drawing leaves through here.

use std::borrow::Cow;
use std::fmt::Write;

use itertools::Itertools;

use super::images::MAX_EMBEDDED;
use super::variables::Variables;
use super::{Child, Document, ElementId, Images, MAX_DEPTH, declarations, vocabulary};

/// Starts the ids by which the renderer knows elements that have no id of their own.
const ANONYMOUS: &str = "skep:";

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Browser,
    Resvg,
}

pub fn escape(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '&' => *out += "&amp;",
            '<' => *out += "&lt;",
            '>' => *out += "&gt;",
            '"' => *out += "&quot;",
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            _ => out.push(character),
        }
    }
}

struct Writer<'a> {
    document: &'a Document,
    images: Option<&'a Images>,
    audience: Audience,
    variables: Variables<'a>,
    out: String,
    embedded: usize,
}

impl Document {
    /// Images are embedded. Without `images`, they are left out.
    pub(crate) fn write(&self, images: Option<&Images>, audience: Audience) -> String {
        let variables = Variables::of(self);
        let mut writer = Writer { document: self, images, audience, variables, out: String::new(), embedded: 0 };
        writer.element(Self::ROOT, 0);
        writer.out
    }

    /// The element behind an id in resvg's tree.
    pub(crate) fn rendered(&self, id: &str) -> Option<ElementId> {
        let numbered = || id.strip_prefix(ANONYMOUS)?.parse().ok().filter(|&index| index < self.elements.len());
        self.find(id).or_else(|| numbered().map(ElementId))
    }

    /// Its own id if it is the first to have that, or else a made-up one.
    pub(crate) fn rendered_id(&self, element: ElementId) -> Cow<'_, str> {
        let own = self[element].get("id").filter(|id| self.find(id) == Some(element));
        own.map_or_else(|| format!("{ANONYMOUS}{}", element.0).into(), Cow::Borrowed)
    }
}

impl Writer<'_> {
    fn element(&mut self, id: ElementId, depth: usize) {
        let element = &self.document[id];
        let Some(name) = vocabulary::element(&element.name).filter(|_| depth <= MAX_DEPTH) else { return };
        let _ = write!(self.out, "<{name}");
        if depth == 0 {
            self.out += r#" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
        }
        if self.audience == Audience::Resvg {
            self.attribute("id", &self.document.rendered_id(id));
        }
        for (attribute, value) in element.attributes.iter().filter(|(name, _)| vocabulary::is_inert(name)) {
            match attribute.as_str() {
                "href" => self.link(name, value),
                _ if self.audience == Audience::Browser => self.attribute(attribute, &defused(value)),
                _ => {
                    let value = self.variables.resolve(id, value);
                    for_resvg(attribute, &value).inspect(|value| self.attribute(attribute, value));
                }
            }
        }
        self.out.push('>');
        if name == "style" {
            let css = element.text();
            let css = if self.audience == Audience::Resvg { self.variables.resolve(id, &css) } else { (&css).into() };
            escape(&defused(&css), &mut self.out);
        } else {
            for child in &element.children {
                match child {
                    Child::Element(child) => self.element(*child, depth + 1),
                    Child::Text(text) => escape(text, &mut self.out),
                }
            }
        }
        let _ = write!(self.out, "</{name}>");
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.out.extend([" ", name, "=\""]);
        escape(value, &mut self.out);
        self.out.push('"');
    }

    fn link(&mut self, element: &str, target: &str) {
        if target.starts_with('#') && element != "image" {
            self.attribute("xlink:href", target);
        } else if let ("image" | "feImage", Some(images)) = (element, self.images)
            && let Ok(embedded) = images.embed(target)
        {
            self.embedded += embedded.len();
            if self.embedded <= MAX_EMBEDDED {
                self.attribute("xlink:href", &embedded);
            }
        }
    }
}

/// CSS with every reference to something outside the drawing spoilt.
fn defused(css: &str) -> Cow<'_, str> {
    if !css.contains(['(', '@', '\\']) {
        return css.into();
    }
    // An escape could spell any of the words below.
    let mut css = css.replace('\\', "");
    let lower = css.to_ascii_lowercase();
    for word in ["@import", "url(", "src(", "image(", "image-set("] {
        for (at, _) in lower.match_indices(word) {
            let target = lower[at + word.len()..].trim_start_matches(|it: char| it.is_ascii_whitespace());
            if word != "url(" || !target.strip_prefix(['"', '\'']).unwrap_or(target).starts_with('#') {
                css.replace_range(at + 1..at + 2, "_");
            }
        }
    }
    css.into()
}

/// Makes up for where resvg reads an attribute differently from a browser.
fn for_resvg<'a>(attribute: &str, value: &'a str) -> Option<Cow<'a, str>> {
    match attribute {
        "id" => None,
        // Further octaves change no pixel.
        "numOctaves" => value.trim().parse().ok().map(|octaves: f64| octaves.min(10.0).to_string().into()),
        "fill" | "stroke" => svgtypes::Paint::from_str(value).is_ok().then_some(value.into()),
        "style" => {
            let declaration = |(name, value): (&str, &str)| match name {
                "transform" => Some(format!("{name}:{}", value.replace("px", "").replace("deg", ""))),
                "fill" | "stroke" if value.contains('!') => Some(format!("{name}:{value}")),
                "style" => None,
                _ => for_resvg(name, value).map(|value| format!("{name}:{value}")),
            };
            Some(declarations(value).filter_map(declaration).join(";").into())
        }
        _ => Some(value.into()),
    }
}
