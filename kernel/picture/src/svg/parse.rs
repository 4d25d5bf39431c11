//! Reads SVG as forgivingly as a browser that finds it in a page, because that is where VisB drawings were tested.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use skep_syntax::{Diagnostic, FileId, Span, grouped};
use skep_value::control;

use super::{Child, Document, MAX_DEPTH, escape, vocabulary};

const MAX_ELEMENTS: usize = 250_000;
const MAX_ATTRIBUTES: usize = 1000;

impl Document {
    /// Also gives warnings about what will not be drawn.
    pub(crate) fn parse(file: FileId, text: &str) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let mut document = Self::default();
        let warnings = document.read(file, text, false)?;
        Ok((document, warnings))
    }

    /// Appends markup to the root.
    pub(crate) fn paste(&mut self, markup: &str) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.read(FileId::default(), markup, true)
    }

    fn read(&mut self, file: FileId, text: &str, inside_root: bool) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut open = Vec::from_iter(inside_root.then_some(Self::ROOT));
        let mut warnings = Vec::new();
        let markup = without_cdata(text);
        // The line is still right where the offset no longer is.
        let place = |offset: usize| {
            let line = markup.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count();
            let start = text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() as u32;
            Span { file, start, end: start }
        };
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for token in Tokenizer::new_with_emitter(&*markup, DefaultEmitter::<usize>::new_with_span()).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let refusal = |message| Err(Diagnostic::error(place(tag.span.start), message));
                    if let Err(interruption) = control::spend(4 + tag.attributes.len()) {
                        return refusal(interruption.to_string());
                    } else if self.elements.len() >= MAX_ELEMENTS {
                        return refusal(format!("the drawing has more than {} elements", grouped(MAX_ELEMENTS)));
                    } else if tag.attributes.len() > MAX_ATTRIBUTES {
                        return refusal(format!("this element has more than {} attributes", grouped(MAX_ATTRIBUTES)));
                    }
                    let name = string(&tag.name);
                    let id = tag.attributes.get(&b"id"[..]).map(|id| string(id));
                    let element = match open.last() {
                        Some(&parent) => self.append(parent, &name, id.as_deref()),
                        None if name == "svg" => {
                            if let Some(id) = id {
                                self.set_verbatim(Self::ROOT, "id", id.clone());
                                std::sync::Arc::make_mut(&mut self.ids).insert(id, Self::ROOT);
                            }
                            Self::ROOT
                        }
                        None => continue,
                    };
                    for (attribute, value) in &tag.attributes {
                        self.set_verbatim(element, &string(attribute), string(value));
                    }
                    let is_news = |message: &&str| warnings.iter().all(|it: &Diagnostic| it.message != *message);
                    if let Some(message) = vocabulary::omission(&name).filter(is_news) {
                        warnings.push(Diagnostic::warning(place(tag.span.start), message));
                    }
                    if !tag.self_closing || open.is_empty() {
                        open.push(element);
                    }
                    if open.len() > MAX_DEPTH {
                        return refusal(format!("elements are nested more than {MAX_DEPTH} deep"));
                    }
                }
                Token::EndTag(tag) => {
                    match open.iter().rposition(|&it| self[it].name.as_bytes().eq_ignore_ascii_case(&tag.name)) {
                        Some(0) if !inside_root => break,
                        Some(0) | None => {}
                        Some(depth) => open.truncate(depth),
                    }
                }
                Token::String(text) if let Some(&parent) = open.last() => {
                    self.edit(parent).children.push(Child::Text(string(&text)));
                }
                _ => {}
            }
        }
        if open.is_empty() { Err(Diagnostic::error(place(0), "there is no `svg` element here")) } else { Ok(warnings) }
    }
}

/// The tokenizer cannot know that it is inside SVG, the only place where HTML has CDATA.
fn without_cdata(text: &str) -> Cow<'_, str> {
    let Some((before, rest)) = text.split_once("<![CDATA[") else { return text.into() };
    let mut markup = before.to_owned();
    for section in rest.split("<![CDATA[") {
        let (data, after) = section.split_once("]]>").unwrap_or((section, ""));
        escape(data, &mut markup);
        markup += after;
    }
    markup.into()
}
