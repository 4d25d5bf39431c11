//! Adds a binding to RON glue. It edits the text, so comments and layout survive.

use std::io::Write;
use std::path::{Path, PathBuf};

use ron::value::RawValue;
use serde::Deserialize;
use skep_eval::Model;
use skep_syntax::Source;

use super::{Data, Glue, companion, folder, is_ron};

#[derive(Clone, Debug, PartialEq)]
pub enum NewBinding {
    Attribute {
        id: String,
        attribute: String,
        formula: String,
    },
    /// The predicate may be blank.
    Click {
        id: String,
        operation: String,
        predicate: String,
    },
}

/// The entries of a RON file, as slices of its text.
#[derive(Deserialize)]
struct Lists<'a> {
    #[serde(borrow, default)]
    items: Option<&'a RawValue>,
    #[serde(borrow, default)]
    events: Option<&'a RawValue>,
}

fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && !text.contains("\"#") { format!("r#\"{text}\"#") } else { format!("{text:?}") }
}

impl NewBinding {
    fn entry(&self) -> String {
        match self {
            Self::Attribute { id, attribute, formula } => {
                format!("(id: {}, attr: {}, value: {})", quoted(id), quoted(attribute), quoted(formula))
            }
            Self::Click { id, operation, predicate } => {
                let predicate = if predicate.trim().is_empty() { String::new() } else { quoted(predicate) };
                format!("(id: {}, event: {}, predicates: [{predicate}])", quoted(id), quoted(operation))
            }
        }
    }

    /// Whether an entry binds the same thing, and holds nothing else that replacing it would lose.
    fn replaces(&self, entry: &str) -> bool {
        let Ok(entry) = ron::from_str::<Data>(entry) else { return false };
        let only = |keys: [&str; 3]| entry.members().iter().all(|member| keys.contains(&member.key.as_str()));
        match self {
            Self::Attribute { id, attribute, .. } => {
                entry.text("id") == Some(id) && entry.text("attr") == Some(attribute) && only(["id", "attr", "value"])
            }
            Self::Click { id, .. } => entry.text("id") == Some(id) && only(["id", "event", "predicates"]),
        }
    }

    /// The entry goes last in its list, where it overrules those before it.
    fn added_to(&self, text: &str) -> Result<String, ron::de::SpannedError> {
        let options = ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let lists: Lists = options.from_str(text)?;
        let (key, list) =
            if matches!(self, Self::Attribute { .. }) { ("items", lists.items) } else { ("events", lists.events) };
        let range = |raw: &RawValue| {
            let slice = raw.trim().get_ron();
            let start = slice.as_ptr().addr() - text.as_ptr().addr();
            start..start + slice.len()
        };
        let entry = self.entry();
        let (place, insertion) = match list {
            Some(list) => match ron::from_str::<Vec<&RawValue>>(list.get_ron())?.last() {
                Some(last) if self.replaces(last.get_ron()) => (range(last), entry),
                Some(last) => {
                    let end = range(last).end;
                    // A comment at the end of the line stays with its entry.
                    let line = text[end..].split('\n').next().unwrap_or_default();
                    match line.strip_prefix(',').filter(|rest| rest.trim_start().starts_with("//")) {
                        Some(_) => (end + line.len()..end + line.len(), format!("\n        {entry},")),
                        None => (end..end, format!(",\n        {entry}")),
                    }
                }
                None => (range(list).end - 1..range(list).end - 1, format!("\n        {entry},\n    ")),
            },
            None => {
                let whole = range(ron::from_str(text)?);
                let start = whole.start + text[whole].find('(').map_or(0, |at| at + 1);
                (start..start, format!("\n    {key}: [\n        {entry},\n    ],"))
            }
        };
        let mut text = text.to_owned();
        text.replace_range(place, &insertion);
        ron::from_str::<Data>(&text).map(|_| text)
    }
}

impl Glue {
    /// Glue in another form stays untouched: a new RON file beside the model includes it. Returns the RON file.
    pub fn save(&self, model: &Model, binding: &NewBinding) -> Result<PathBuf, String> {
        let own = self.path.clone().filter(|path| is_ron(path));
        let path = own.clone().unwrap_or_else(|| companion(model));
        let failed = |error: &dyn std::fmt::Display| format!("cannot save to `{}`: {error}", path.display());
        let (text, has_crlf) = match own {
            Some(_) => {
                let bytes = std::fs::read(&path).map_err(|error| failed(&error))?;
                (Source::decode(&path, &bytes).text, bytes.contains(&b'\r'))
            }
            None if path.exists() => return Err(failed(&"it exists, but is not the glue in use")),
            None => (self.including_text(folder(&path)), false),
        };
        let text = binding.added_to(&text).map_err(|error| failed(&error))?;
        replace(&path, &if has_crlf { text.replace('\n', "\r\n") } else { text }).map_err(|error| failed(&error))?;
        Ok(path)
    }

    fn including_text(&self, home: &Path) -> String {
        let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        let include = self.path.as_deref().map(absolute).map(|path| {
            let key = if path.extension().is_some_and(|it| it == "svg") { "svg" } else { "include" };
            format!("    {key}: {},\n", quoted(&path.strip_prefix(absolute(home)).unwrap_or(&path).to_string_lossy()))
        });
        format!("(\n{}    items: [],\n    events: [],\n)\n", include.unwrap_or_default())
    }
}

/// A crash leaves either the old file or the new one.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let Ok(metadata) = path.metadata() else { return std::fs::write(path, text) };
    let mut file = tempfile::NamedTempFile::new_in(folder(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(metadata.permissions())?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
