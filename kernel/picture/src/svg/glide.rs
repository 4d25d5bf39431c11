//! The drawings between two steps.

use std::sync::Arc;

use itertools::Itertools;
use svgtypes::Color;

use super::{Document, declarations};

impl Document {
    /// This drawing with its numbers, colours and transforms only `progress` of the way here from `before`.
    /// `None` if nothing can glide.
    pub(crate) fn approached_from(&self, before: &Document, progress: f64) -> Option<Document> {
        let mut between = None;
        for (id, &element) in self.ids.iter() {
            let (Some(old), new) = (before.find(id), &self.elements[element.0]) else { continue };
            if Arc::ptr_eq(&before.elements[old.0], new) {
                continue;
            }
            for (name, to) in &new.attributes {
                let from = before[old].get(name).filter(|from| from != to);
                if let Some(value) = from.and_then(|from| mix(name, from, to, progress)) {
                    between.get_or_insert_with(|| self.clone()).set_verbatim(element, name, value);
                }
            }
        }
        between
    }
}

fn mix(attribute: &str, from: &str, to: &str, progress: f64) -> Option<String> {
    let between = |from: f64, to: f64| from + (to - from) * progress;
    match attribute {
        "class" | "href" | "font-family" | "font-weight" => None,
        _ if attribute != "style" && to.contains("url(") => None,
        "style" => {
            let declaration = |(name, to): (&str, &str)| {
                let from = declarations(from).find(|it| it.0 == name && name != "style");
                format!("{name}:{}", from.and_then(|it| mix(name, it.1, to, progress)).as_deref().unwrap_or(to))
            };
            Some(declarations(to).map(declaration).join(";"))
        }
        "fill" | "stroke" | "color" | "stop-color" | "flood-color" => {
            let channels = |text: &str| text.parse().ok().map(|it: Color| [it.red, it.green, it.blue, it.alpha]);
            let channels = channels(from)?.into_iter().zip(channels(to)?);
            let digits = channels.map(|(from, to)| format!("{:02x}", between(from.into(), to.into()).round() as u8));
            Some(format!("#{}", digits.format("")))
        }
        // The flags of an arc are digits, but no quantities.
        "d" if to.contains(['a', 'A']) => None,
        _ => {
            let (from, to) = (pieces(from), pieces(to));
            let piece = |(from, to): (&&str, &&str)| match (from.parse(), to.parse()) {
                _ if from == to => Some((*to).to_owned()),
                (Ok(from), Ok(to)) => Some(format!("{:.3}", between(from, to))),
                _ => None,
            };
            (from.len() == to.len()).then(|| from.iter().zip(&to).map(piece).collect())?
        }
    }
}

/// Splits text into numbers and what lies between them.
fn pieces(text: &str) -> Vec<&str> {
    let is_numeric = |byte: u8| byte.is_ascii_digit() || byte == b'.' || byte == b'-';
    let runs = text.as_bytes().chunk_by(|&a, &b| is_numeric(a) == is_numeric(b) && b != b'-');
    runs.filter_map(|run| str::from_utf8(run).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::mix;

    #[test]
    fn numbers_colours_and_transforms_meet_halfway() {
        let halfway = |attribute, from, to| mix(attribute, from, to, 0.5);
        assert_eq!(halfway("y", "-10", "20.0").as_deref(), Some("5.000"));
        assert_eq!(halfway("fill", "black", "#c80000").as_deref(), Some("#640000ff"));
        assert_eq!(halfway("transform", "translate(0 4)", "translate(9 4)").as_deref(), Some("translate(4.500 4)"));
        assert_eq!(halfway("style", "opacity:0;fill:none", "opacity:1;fill:red").unwrap(), "opacity:0.500;fill:red");
    }

    #[test]
    fn names_do_not_glide() {
        for (attribute, from, to) in
            [("href", "1.png", "3.png"), ("mask", "url(#m1)", "url(#m3)"), ("transform", "scale(1)", "rotate(3)")]
        {
            assert_eq!(mix(attribute, from, to, 0.5), None);
        }
    }
}
