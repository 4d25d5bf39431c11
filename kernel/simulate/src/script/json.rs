//! JSON with places, read as leniently as published SimB files need: keys may lack quotes, and every scalar is text.

use itertools::Itertools;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use skep_syntax::{Diagnostic, FileId, Span};

const MAX_BYTES: usize = 64 << 20;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

fn span(file: FileId, range: Range) -> Span {
    Span { file, start: range.start as u32, end: range.end as u32 }
}

pub(super) fn parse(file: FileId, text: &str) -> Result<Value<'_>> {
    if text.len() > MAX_BYTES {
        let message = format!("a simulation file may have at most {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::error(None, message));
    }
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let parsed =
        parsed.map_err(|error| Diagnostic::error(span(file, error.range()), format!("bad JSON: {}", error.kind())))?;
    parsed.value.ok_or_else(|| Diagnostic::error(Span { file, start: 0, end: 0 }, "the simulation file is empty"))
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub file: FileId,
    pub value: &'a Value<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Node<'a> {
    pub fn span(self) -> Span {
        span(self.file, self.value.range())
    }

    fn expected(self, what: &str) -> Diagnostic {
        Diagnostic::error(self.span(), format!("expected {what}"))
    }

    pub fn text(self) -> Result<Text<'a>> {
        let text = match self.value {
            Value::StringLit(string) => &string.value,
            Value::NumberLit(number) => number.value,
            Value::BooleanLit(truth) => ["false", "true"][usize::from(truth.value)],
            _ => return Err(self.expected("a string or a number")),
        };
        Ok(Text { text, span: self.span() })
    }

    /// A lone value counts as a list of one.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        let items = self.value.as_array().map_or(std::slice::from_ref(self.value), |array| &array.elements);
        items.iter().map(move |value| Node { value, ..self })
    }

    /// By name, since draws must not depend on the order of keys. Those that are `null` count as absent.
    pub fn members(self) -> Result<impl Iterator<Item = (Text<'a>, Node<'a>)>> {
        Ok(self.written_members()?.sorted_by_key(|(name, _)| name.text))
    }

    fn written_members(self) -> Result<impl Iterator<Item = (Text<'a>, Node<'a>)>> {
        let object = self.value.as_object().ok_or_else(|| self.expected("an object"))?;
        let member = move |ObjectProp { name, value, .. }: &'a ObjectProp<'a>| {
            (Text { text: name.as_str(), span: span(self.file, name.range()) }, Node { value, ..self })
        };
        Ok(object.properties.iter().filter(|it| it.value.as_null_keyword().is_none()).map(member))
    }

    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.written_members().ok()?.filter(|(name, _)| name.text == key).last().map(|(_, value)| value)
    }

    pub fn text_of(self, key: &str) -> Result<Option<Text<'a>>> {
        self.get(key).map(Node::text).transpose()
    }

    pub fn required(self, key: &str) -> Result<Text<'a>> {
        self.text_of(key)?.ok_or_else(|| self.expected(&format!("an object with `{key}`")))
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.get(key).into_iter().flat_map(Node::items)
    }

    pub fn table(self, key: &str) -> Result<Vec<(Text<'a>, Node<'a>)>> {
        self.get(key).map_or(Ok(Vec::new()), |table| table.members().map(Iterator::collect))
    }

    /// A misspelt key would silently change what is simulated.
    pub fn allow_only(self, keys: &str) -> Result<()> {
        match self.written_members()?.find(|(name, _)| !keys.split(' ').any(|key| key == name.text)) {
            Some((name, _)) => Err(Diagnostic::error(name.span, format!("unknown key `{}`", name.text))
                .hint(format!("the keys here are {}", keys.replace(' ', ", ")))),
            None => Ok(()),
        }
    }
}
