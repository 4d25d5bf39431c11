//! CSS variables, which resvg does not know. They are put in as text.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Document, Element, ElementId, declarations};

/// Neither a cycle nor a chain of doublings may get far.
const MAX_DEPTH: usize = 3;
const MAX_VALUE_BYTES: usize = 128;

pub(super) struct Variables<'a> {
    document: &'a Document,
    /// Those that a style sheet declares for the root.
    global: FxHashMap<String, String>,
}

impl<'a> Variables<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut global = FxHashMap::default();
        for css in document.named("style").map(Element::text).filter(|css| css.contains("--")) {
            let css: String = css.split("/*").map(|it| it.split_once("*/").map_or(it, |it| it.1)).collect();
            let rules = css.split('}').filter_map(|rule| rule.split_once('{'));
            let own = rules.filter(|rule| rule.0.split(',').any(|it| matches!(it.trim(), ":root" | "svg")));
            global.extend(own.flat_map(|rule| declarations(rule.1)).map(|(name, value)| (name.into(), value.into())));
        }
        Self { document, global }
    }

    /// Replaces each `var(--name, fallback)` that has a value for this element.
    pub fn resolve<'t>(&self, element: ElementId, text: &'t str) -> Cow<'t, str> {
        if text.contains("var(") { self.replace(element, text, 0).into() } else { text.into() }
    }

    fn replace(&self, element: ElementId, mut text: &str, depth: usize) -> String {
        let mut out = String::new();
        while let Some((before, rest)) = text.split_once("var(").filter(|_| depth < MAX_DEPTH)
            && let Some(end) = closing_bracket(rest)
        {
            let (name, fallback) = rest[..end].split_once(',').unwrap_or((&rest[..end], ""));
            let value = self.value(element, name.trim()).unwrap_or(fallback.trim());
            // A reference would escape the weighing of the drawing.
            let is_plain = |it: &str| !it.is_empty() && it.len() <= MAX_VALUE_BYTES && !it.contains("url(");
            let value = is_plain(value).then(|| self.replace(element, value, depth + 1)).filter(|it| is_plain(it));
            out.extend([before, value.as_deref().unwrap_or("unset")]);
            text = &rest[end + 1..];
        }
        out + text
    }

    fn value(&self, element: ElementId, name: &str) -> Option<&str> {
        let inherited = self.document.lineage(element).find_map(|it| self.document[it].property(name));
        inherited.or(self.global.get(name).map(String::as_str))
    }
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut open = 1;
    text.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    })
}
