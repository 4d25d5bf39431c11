//! What belongs to a model whether or not it loads: its files, its project, and the copy that survives a crash.

mod buffer;
mod build;
mod editor;
mod recovery;
mod store;
mod watcher;

use std::path::PathBuf;

use skep_kernel::validation::Catalogue;
use skep_kernel::{CheckPlan, Model, Outline, Project, Settings, Snapshot};

pub use buffer::{Buffer, Shift};
pub use build::{Build, Built, Opened};
pub use editor::Editor;
pub use store::Receipt;
use store::Store;
pub use watcher::Watcher;

use super::task::Workers;

pub struct Workspace {
    pub model_path: PathBuf,
    pub settings: Settings,
    pub plan: CheckPlan,
    pub glue: Option<PathBuf>,
    pub catalogue: Catalogue,
    /// The machine of the project that is in view, if not its own model. See [`Project::visit`].
    pub visiting: Option<String>,
    pub editor: Editor,
    pub store: Store,
    /// The history and the watches as they were read, until a model has replayed them.
    unreplayed: Option<(Outline, Vec<String>)>,
    watcher: Watcher,
    /// Grows whenever something that is kept may have changed.
    pub revision: u64,
}

/// Everything to keep, quick to take. Writing it out as a project is slow.
pub struct Contents {
    project: Project,
    history: Option<(Snapshot, Model)>,
}

impl Contents {
    pub fn into_project(self) -> Project {
        match self.history {
            Some((snapshot, model)) => Project { history: snapshot.outline(&model), ..self.project },
            None => self.project,
        }
    }
}

impl Workspace {
    fn new(project: Project, store: Store, build: &Build, workers: &Workers) -> Self {
        let mut workspace = Self {
            settings: project.settings(),
            editor: Editor::new(&project.model, project.drafts),
            model_path: project.model,
            plan: project.checks,
            glue: project.glue,
            catalogue: project.validation,
            visiting: project.visiting,
            store,
            unreplayed: build.result.is_err().then_some((project.history, project.watches)),
            watcher: Watcher::default(),
            revision: 0,
        };
        workspace.take_in(build, workers);
        workspace
    }

    /// Turns to the machine that `project` visits, which `build` has loaded.
    pub fn turn_to(&mut self, project: Project, build: &Build, workers: &Workers) {
        (self.settings, self.model_path, self.glue) = (project.settings(), project.model, project.glue);
        (self.catalogue.machines, self.visiting) = (project.validation.machines, project.visiting);
        self.editor.model_path.clone_from(&self.model_path);
        self.take_in(build, workers);
        build.documents.first().inspect(|main| self.editor.show(&main.path, None, false));
    }

    /// Shows and watches the files that a build has read.
    pub fn take_in(&mut self, build: &Build, workers: &Workers) {
        self.editor.take_in(build);
        self.editor.check_drafts(workers, &self.settings);
        self.watcher = Watcher::of_files(workers.context(), build.files.clone());
        self.revision += 1;
    }

    /// The path that the files beside the model are named after, also if the model lies in a zip.
    pub fn namesake(&self) -> PathBuf {
        skep_kernel::event_b::on_disk(&self.model_path)
    }

    /// Whether a file is no longer what the last build read. Says so once.
    pub fn take_file_change(&self) -> bool {
        self.watcher.take_change()
    }

    /// `animation` is the history with its model, and the watches.
    pub fn contents(&self, animation: Option<(Snapshot, Model, Vec<String>)>) -> Contents {
        let (outline, watches) = self.unreplayed.clone().unwrap_or_default();
        let (history, watches) = animation.map_or((None, watches), |it| (Some((it.0, it.1)), it.2));
        let project = Project {
            model: self.model_path.clone(),
            prob_defaults: self.settings.prob_defaults,
            preferences: self.settings.preferences.clone(),
            watches,
            checks: self.plan.clone(),
            history: outline,
            glue: self.glue.clone(),
            validation: self.catalogue.clone(),
            visiting: self.visiting.clone(),
            drafts: self.editor.drafts(),
            ..Project::default()
        };
        Contents { project, history }
    }
}
