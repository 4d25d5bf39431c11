//! Finds and reads the glue: what ties a drawing to a model.

mod data;
mod edit;
mod loops;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_eval::Model;
use skep_model::{Files, Report};
use skep_syntax::tree::{Definition, ExprKind, Name};
use skep_syntax::{Diagnostic, FileId, Severity, Source, Span, parse_definition_file, parse_formula};

use crate::svg::{Document, local_path};
use crate::{MAX_BYTES, MOST_PROBLEMS};
pub(crate) use data::Data;
use data::is_ron;
pub use edit::{Destination, NewBinding};
pub(crate) use loops::{Allowance, Instance};

/// A file counts each time that it is included.
const MAX_FILES: usize = 256;

/// One object of `svg_objects`, `items` or `events`, with its loops still rolled up.
pub(crate) struct Entry {
    pub data: Data,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Glue {
    /// The file that all else is included from, if the model's own definitions are not all there is.
    pub path: Option<PathBuf>,
    pub drawing_path: Option<PathBuf>,
    pub drawing: Document,
    /// The model's own come first.
    pub definitions: Vec<Arc<Definition>>,
    pub objects: Vec<Entry>,
    pub items: Vec<Entry>,
    pub events: Vec<Entry>,
    /// Its sources start with the model's.
    pub report: Report,
}

/// The RON glue that a model gets without naming it.
pub(crate) fn companion(model: &Model) -> PathBuf {
    main_path(model).with_extension("visb.ron")
}

pub(crate) fn main_path(model: &Model) -> PathBuf {
    model.sources().get(FileId::default()).map(|source| skep_model::event_b::on_disk(&source.path)).unwrap_or_default()
}

pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

impl Glue {
    /// Whatever cannot be read is reported, and the rest is used.
    pub fn load(model: &Model, chosen: Option<&Path>, files: &dyn Files) -> Self {
        let report = Report { sources: model.sources().clone(), diagnostics: Vec::new() };
        let glue = Self { definitions: model.machine().definitions.clone(), report, ..Self::default() };
        let mut reader = Reader { glue, files, including: Vec::new(), drawing: None, reads: 0, bytes: 0 };
        let (companion, main) = (companion(model), main_path(model));
        let home = folder(&main);
        let own = chosen.is_none().then(|| files.read(&companion).is_ok().then_some(companion));
        if let Some((path, span)) = reader.named_file("VISB_DEFINITIONS_FILE", home) {
            reader.read(&path, Some(span));
        }
        let top = match chosen.map(Path::to_owned).or(own.flatten()) {
            Some(path) => Some((path, None)).filter(|(path, _)| !path.as_os_str().is_empty()),
            None => reader.named_file("VISB_JSON_FILE", home).map(|(path, span)| (path, Some(span))),
        };
        if let Some((path, span)) = top {
            reader.glue.path = reader.read(&path, span).then_some(path);
        }
        let drawing = reader.drawing.take();
        let named = || reader.named_file("VISB_SVG_FILE", home).map(|(path, span)| (path, Some(span)));
        if let Some((path, span)) = drawing.or_else(named) {
            reader.read_drawing(path, span);
        }
        let mut glue = reader.glue;
        glue.report.diagnostics.truncate(MOST_PROBLEMS);
        let defined = ["VISB_SVG_UPDATES", "VISB_SVG_EVENTS"].iter().flat_map(|it| glue.family(it));
        let first =
            glue.items.iter().chain(&glue.events).map(|it| it.span).chain(defined.map(|it| it.name.span)).next();
        if first.is_some() && !glue.has_drawing() && glue.report.diagnostics.is_empty() {
            let warning = Diagnostic::warning(first, "this glue has no drawing to apply to");
            glue.report.diagnostics.push(warning.hint("name one with `svg` or `VISB_SVG_FILE`"));
        }
        glue
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().rev().find(|definition| &*definition.name.text == name).map(|it| &**it)
    }

    /// Those without parameters whose names start with `prefix`, in the order of their files.
    pub fn family(&self, prefix: &str) -> impl Iterator<Item = &Definition> {
        let is_member = move |it: &&Definition| {
            it.name.text.starts_with(prefix)
                && it.parameters.is_empty()
                && self.definition(&it.name.text).is_some_and(|last| std::ptr::eq(last, *it))
        };
        let mut family: Vec<_> = self.definitions.iter().map(|it| &**it).filter(is_member).collect();
        family.sort_by_key(|definition| definition.name.span);
        family.into_iter()
    }

    /// The value of a definition that is a plain string.
    pub fn literal(&self, name: &str) -> Option<(&str, Span)> {
        let formula = self.definition(name)?.formula.as_ref()?;
        if let ExprKind::Text(text) = &formula.kind { Some((text, formula.span)) } else { None }
    }

    pub fn has_drawing(&self) -> bool {
        let is_generated = ["VISB_SVG_OBJECTS", "VISB_SVG_CONTENTS"].iter().any(|it| self.family(it).next().is_some());
        self.drawing_path.is_some() || is_generated || !self.objects.is_empty()
    }
}

struct Reader<'a> {
    glue: Glue,
    files: &'a dyn Files,
    including: Vec<PathBuf>,
    drawing: Option<(PathBuf, Option<Span>)>,
    reads: usize,
    bytes: usize,
}

impl Reader<'_> {
    fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) {
        self.glue.report.diagnostics.push(Diagnostic::error(span, message));
    }

    fn path(&mut self, folder: &Path, name: &str, span: Span) -> Option<PathBuf> {
        local_path(folder, name).map_err(|message| self.error(span, message)).ok().filter(|_| !name.is_empty())
    }

    /// The file that a definition names: beside the file of that definition, or else beside the model.
    fn named_file(&mut self, definition: &str, home: &Path) -> Option<(PathBuf, Span)> {
        let (name, span) = self.glue.literal(definition).map(|(name, span)| (name.to_owned(), span))?;
        let near = local_path(folder(&self.glue.report.sources.get(span.file)?.path), &name).ok();
        let path = near.filter(|path| self.files.read(path).is_ok()).or_else(|| self.path(home, &name, span))?;
        Some((path, span))
    }

    fn bytes_of(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.reads += 1;
        if self.reads > MAX_FILES {
            return Err(format!("the glue includes more than {MAX_FILES} files"));
        }
        let bytes = self.files.read(path).map_err(|error| error.to_string())?;
        if self.bytes + bytes.len() > MAX_BYTES {
            return Err(format!("the glue and the drawing together exceed {} MiB", MAX_BYTES >> 20));
        }
        self.bytes += bytes.len();
        Ok(bytes)
    }

    fn source(&mut self, path: &Path, span: Option<Span>) -> Option<(FileId, Arc<Source>)> {
        let bytes = self
            .bytes_of(path)
            .map_err(|error| self.error(span, format!("cannot read `{}`: {error}", path.display())))
            .ok()?;
        let file = self.glue.report.sources.add(Source::decode(path, &bytes));
        let source = self.glue.report.sources.get(file)?.clone();
        let warning = source.encoding_error(file).map(|it| Diagnostic { severity: Severity::Warning, ..it });
        self.glue.report.diagnostics.extend(warning);
        Some((file, source))
    }

    /// Returns whether the file exists.
    fn read(&mut self, path: &Path, span: Option<Span>) -> bool {
        if self.including.iter().any(|it| it == path) {
            self.error(span, format!("`{}` includes itself", path.display()));
            return true;
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "svg" {
            self.drawing = Some((path.to_owned(), span));
            return true;
        }
        let Some((file, source)) = self.source(path, span) else { return false };
        self.including.push(path.to_owned());
        if extension == "def" {
            self.read_definitions(file, &source);
        } else {
            match Data::parse(file, &source) {
                Ok(data @ Data::Object(_)) => self.read_data(&data, file, folder(path)),
                Ok(_) => {
                    self.error(Span { file, start: 0, end: 0 }, "glue is an object with `svg`, `items` or `events`")
                }
                Err(error) => self.glue.report.diagnostics.push(error),
            }
        }
        self.including.pop();
        true
    }

    fn read_definitions(&mut self, file: FileId, source: &Source) {
        match parse_definition_file(file, &source.text) {
            Ok(definitions) => {
                // Skep has the standard library built in.
                let is_own = |name: &&Name| !name.text.starts_with("Library") && &*name.text != "SORT.def";
                for name in definitions.files.iter().filter(is_own) {
                    if let Some(path) = self.path(folder(&source.path), &name.text, name.span) {
                        self.read(&path, Some(name.span));
                    }
                }
                self.glue.definitions.extend(definitions.items.into_iter().map(Arc::new));
            }
            Err(errors) => self.glue.report.diagnostics.extend(errors),
        }
    }

    fn read_data(&mut self, data: &Data, file: FileId, folder: &Path) {
        let mut named = |key| {
            let span = data.member(key)?.span;
            Some((self.path(folder, data.text(key)?, span)?, Some(span)))
        };
        let (included, drawing) = (named("include"), named("svg"));
        if let Some((path, span)) = included {
            self.read(&path, span);
        }
        self.drawing = drawing.or(self.drawing.take());
        let entries = |key| {
            let entry = move |entry: &Data| {
                let first = entry.members().first().or(data.member(key));
                Entry { span: first.map_or(Span { file, start: 0, end: 0 }, |it| it.span), data: entry.clone() }
            };
            data.list(key).iter().filter(|entry| entry.member("ignore").is_none()).map(entry)
        };
        entries("definitions").for_each(|entry| self.define(&entry));
        self.glue.objects.extend(entries("svg_objects"));
        self.glue.items.extend(entries("items"));
        self.glue.events.extend(entries("events"));
        const KEYS: [&str; 8] =
            ["svg", "include", "definitions", "svg_objects", "items", "events", "model-name", "comment"];
        for member in data.members().iter().filter(|member| !KEYS.contains(&member.key.as_str())) {
            self.glue
                .report
                .diagnostics
                .push(Diagnostic::warning(member.span, format!("unknown key `{}`", member.key)));
        }
    }

    fn define(&mut self, Entry { data, span }: &Entry) {
        let (Some(name), Some(value)) = (data.text("name"), data.text("value")) else {
            return self.error(*span, "a definition needs `name` and `value`");
        };
        match parse_formula(span.file, value) {
            Ok(formula) => self.glue.definitions.push(Arc::new(Definition {
                name: Name { text: name.into(), span: *span, description: None },
                parameters: Vec::new(),
                formula: Some(formula),
                substitution: None,
            })),
            Err(errors) => errors.iter().take(1).for_each(|error| self.error(*span, format!("`{name}`: {error}"))),
        }
    }

    fn read_drawing(&mut self, path: PathBuf, span: Option<Span>) {
        let Some((file, source)) = self.source(&path, span) else { return };
        match Document::parse(file, &source.text) {
            Ok((drawing, warnings)) => {
                (self.glue.drawing, self.glue.drawing_path) = (drawing, Some(path));
                self.glue.report.diagnostics.extend(warnings);
            }
            Err(error) => self.glue.report.diagnostics.push(error),
        }
    }
}
