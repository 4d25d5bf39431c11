//! Finds and loads a model's simulation.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_eval::Model;
use skep_model::{Files, Report};
use skep_syntax::tree::ExprKind;
use skep_syntax::{Diagnostic, Severity, Source, Sources, with_deep_stack};

use crate::script::{self, Script};

/// Cheap to clone.
#[derive(Clone)]
pub struct Simulation {
    pub(crate) model: Model,
    /// One, or one for each timed trace of a folder.
    pub(crate) scripts: Arc<[Arc<Script>]>,
    kind: Kind,
    report: Report,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Default,
    File,
    Folder,
}

impl Simulation {
    /// Reads a SimB file, or a folder of timed traces. An empty path gives the default simulation.
    pub fn load(model: &Model, path: &Path, files: &dyn Files) -> Result<Self, Report> {
        let mut report = Report { sources: model.sources().clone(), diagnostics: Vec::new() };
        let mut read = |path: &Path| {
            let file = report.sources.add(Source::decode(path, &files.read(path).map_err(|it| unreadable(path, it))?));
            let source = &report.sources[file];
            let encoding = source.encoding_error(file);
            report.diagnostics.extend(encoding.clone().map(|it| Diagnostic { severity: Severity::Warning, ..it }));
            let script = with_deep_stack(|| script::read(model, file, &source.text, &mut report.diagnostics));
            script.map(Arc::new).map_err(|error| encoding.unwrap_or(error))
        };
        let (kind, scripts) = if path.as_os_str().is_empty() {
            (Kind::Default, Ok(vec![Arc::new(Script::default_for(model))]))
        } else if path.is_dir() {
            (Kind::Folder, traces_below(path).and_then(|paths| paths.iter().map(|path| read(path)).collect()))
        } else if is_json(path) {
            (Kind::File, read(path).map(|script| vec![script]))
        } else {
            let refusal = Diagnostic::error(None, format!("{} is no SimB file", path.display()));
            (Kind::File, Err(refusal.hint("give a .json file or a folder of timed traces; Skep runs no other program")))
        };
        match scripts {
            Ok(scripts) => Ok(Self { model: model.clone(), scripts: scripts.into(), kind, report }),
            Err(error) => Err(Report { diagnostics: vec![error], ..report }),
        }
    }

    /// The file that `SIMB_JSON_FILE` names, or else `MODEL.simb.json` beside the model's file, if there is one.
    pub fn find(model: &Model, model_path: &Path, files: &dyn Files) -> Option<PathBuf> {
        let definition = model.machine().definitions.iter().find(|it| &*it.name.text == "SIMB_JSON_FILE");
        match definition.and_then(|it| it.formula.as_ref()).map(|it| &it.kind) {
            // A path that starts at the root could name another computer.
            Some(ExprKind::Text(name)) if !name.is_empty() && !name.starts_with(['/', '\\']) => {
                Some(model_path.with_file_name(&**name))
            }
            _ => Some(model_path.with_extension("simb.json")).filter(|path| files.read(path).is_ok()),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The model's files, and then the simulation's.
    pub fn sources(&self) -> &Sources {
        &self.report.sources
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.report.diagnostics
    }

    /// For a folder, how many timed traces it holds. Each is one run.
    pub fn trace_count(&self) -> Option<u64> {
        (self.kind == Kind::Folder).then_some(self.scripts.len() as u64)
    }

    /// Whether it tells a story from the initialisation on, rather than fitting any state.
    pub fn starts_at_root(&self) -> bool {
        self.kind != Kind::Default && self.scripts[0].initialisation().is_some()
    }

    /// Whether it reacts to the user's steps.
    pub fn has_listeners(&self) -> bool {
        !self.scripts[0].listeners.is_empty()
    }

    pub(crate) fn report(&self, error: Diagnostic) -> Report {
        Report { sources: self.sources().clone(), diagnostics: vec![error] }
    }
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

fn unreadable(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(None, format!("cannot read {}: {error}", path.display()))
}

/// Sorted. Links to folders are not followed, as they can form a cycle.
fn traces_below(root: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let (mut folders, mut traces) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in entries.map_err(|error| unreadable(&folder, error))? {
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.push(entry.path());
            } else if is_json(&entry.path()) {
                traces.push(entry.path());
            }
        }
    }
    if traces.is_empty() {
        return Err(Diagnostic::error(None, format!("{} holds no .json file", root.display())));
    }
    traces.sort();
    Ok(traces)
}
