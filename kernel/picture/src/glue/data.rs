//! JSON and RON as one tree. It keeps repeated keys, as VisB nests loops by repeating `for`, and their places.

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use skep_syntax::{Diagnostic, FileId, Source, Span};

#[derive(Clone, Debug)]
pub enum Data {
    /// Files write numbers as strings and the reverse, so every scalar is text.
    Text(String),
    List(Vec<Data>),
    Object(Vec<Member>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: String,
    pub value: Data,
    pub span: Span,
    /// Where the parser found the key. Neither parser reports places, but both lend keys out of the text.
    address: usize,
}

pub fn is_ron(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

impl Data {
    pub fn parse(file: FileId, source: &Source) -> Result<Self, Diagnostic> {
        let error = |line: usize, message: &str| {
            let start = source.line_range(line.clamp(1, source.line_count())).start as u32;
            Diagnostic::error(Span { file, start, end: start }, message)
        };
        let mut data: Self = if is_ron(&source.path) {
            ron::from_str(&source.text).map_err(|it| match it.code {
                ron::Error::ExceededRecursionLimit => error(it.span.end.line, "bad RON: it is nested too deeply"),
                code => error(it.span.end.line, &format!("bad RON: {code}")),
            })?
        } else {
            serde_json_lenient::from_str_lenient(&source.text)
                .map_err(|it| error(it.line(), &format!("bad JSON: {it}")))?
        };
        data.place(file, &source.text);
        Ok(data)
    }

    fn place(&mut self, file: FileId, text: &str) {
        match self {
            Self::Text(_) => {}
            Self::List(items) => items.iter_mut().for_each(|item| item.place(file, text)),
            Self::Object(members) => members.iter_mut().for_each(|member| {
                let offset = member.address.checked_sub(text.as_ptr().addr()).filter(|&offset| offset < text.len());
                let (start, end) = offset.map_or((0, 0), |start| (start as u32, (start + member.key.len()) as u32));
                member.span = Span { file, start, end };
                member.value.place(file, text);
            }),
        }
    }

    pub fn members(&self) -> &[Member] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().find(|member| member.key == key)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.member(key)?.value.as_text()
    }

    /// A lone value counts as a list of one.
    pub fn items(&self) -> &[Data] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn list(&self, key: &str) -> &[Data] {
        self.member(key).map_or(&[], |member| member.value.items())
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

macro_rules! scalars {
    ($($method:ident $ty:ty, $format:literal;)*) => {
        $(fn $method<E: Error>(self, value: $ty) -> Result<Data, E> {
            Ok(Data::Text(format!($format, value)))
        })*
    };
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a string, a number, a list or an object")
    }

    scalars! {
        visit_bool bool, "{}";
        visit_i64 i64, "{}";
        visit_u64 u64, "{}";
        visit_f32 f32, "{:?}";
        visit_f64 f64, "{:?}";
        visit_str &str, "{}";
    }

    fn visit_unit<E: Error>(self) -> Result<Data, E> {
        Ok(Data::List(Vec::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Data, A::Error> {
        let member = |(Key(key, address), value)| Member { key, value, span: Span::default(), address };
        let members = std::iter::from_fn(|| entries.next_entry().map(|entry| entry.map(member)).transpose());
        members.collect::<Result<_, _>>().map(Data::Object)
    }
}

struct Key(String, usize);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct KeyVisitor;

        impl Visitor<'_> for KeyVisitor {
            type Value = Key;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a key")
            }

            fn visit_str<E: Error>(self, key: &str) -> Result<Key, E> {
                Ok(Key(key.to_owned(), key.as_ptr().addr()))
            }
        }

        input.deserialize_any(KeyVisitor)
    }
}
