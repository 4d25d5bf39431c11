//! Loads a project's model and replays its history. All of this runs in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_kernel::{
    Document, Fingerprint, Model, Notation, Outline, Project, Report, Settings, Timeline, Trace, Witness,
};

use super::{Store, Workspace};
use crate::window::session::{Loaded, Watch};
use crate::window::task::Workers;

pub struct Build {
    /// The files that were looked for, with what the model was made from.
    pub(super) files: Vec<(PathBuf, Option<Fingerprint>)>,
    /// Those that are there. Should one be newer than the model, the watcher will notice.
    pub(super) documents: Vec<Arc<Document>>,
    pub result: Result<Built, Report>,
}

pub struct Built {
    pub loaded: Arc<Loaded>,
    pub history: Timeline,
    pub watches: Vec<Watch>,
}

impl Build {
    pub fn new(project: &Project, notation: Notation) -> Self {
        let files = Witness::default();
        let result = skep_kernel::load(&project.model, &files, &project.settings())
            .map(|model| Built::new(Arc::new(Loaded::new(model)), project, notation));
        let files = files.files();
        let documents = files.iter().filter_map(|(path, read)| read.and_then(|_| Document::load(path).ok()));
        Self { documents: documents.map(Arc::new).collect(), files, result }
    }

    /// Whether it failed, and could not read this file.
    pub(super) fn lacks(&self, path: &Path) -> bool {
        self.result.is_err() && self.files.iter().any(|(sought, read)| sought == path && read.is_none())
    }

    pub(super) fn report(&self) -> Report {
        match &self.result {
            Ok(built) => warnings(&built.loaded.model),
            Err(report) => report.clone(),
        }
    }
}

pub(super) fn warnings(model: &Model) -> Report {
    Report { sources: model.sources().clone(), diagnostics: model.warnings().to_vec() }
}

impl Built {
    pub fn new(loaded: Arc<Loaded>, project: &Project, notation: Notation) -> Self {
        Self {
            history: Timeline::replay(&loaded.animator, &project.history, notation),
            watches: project.watches.iter().map(|text| Watch::new(&loaded.animator, text)).collect(),
            loaded,
        }
    }

    /// Adds a trace file to a project's history, as the current branch.
    pub fn add_trace(project: &mut Project, path: &Path) -> Result<(), Report> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        project.history.append(Outline::linear(&name, Trace::load(path)?.steps));
        Ok(())
    }
}

pub struct Opened {
    pub workspace: Workspace,
    pub result: Result<Built, Report>,
    /// What the user should know about the project and the recovered work.
    pub warning: Option<String>,
}

impl Opened {
    /// `path` is a model or a project. `overrides` come from the command line.
    pub fn new(
        path: &Path,
        trace: Option<&Path>,
        data: &Path,
        overrides: &Settings,
        notation: Notation,
        workers: &Workers,
    ) -> Result<Self, Report> {
        let (store, mut project, warning) = Store::open(path, data)?;
        project.prob_defaults |= overrides.prob_defaults;
        project.preferences.extend(overrides.preferences.clone());
        trace.map(|trace| Built::add_trace(&mut project, trace)).transpose()?;
        let build = Build::new(&project, notation);
        Ok(Self { workspace: Workspace::new(project, store, &build, workers), result: build.result, warning })
    }
}
