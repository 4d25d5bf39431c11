//! Loads the simulation of the open model, and notices when its file changes.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_kernel::simulate::Simulation;
use skep_kernel::{Report, Source, Witness};

use crate::window::session::{Loaded, Session};
use crate::window::task::Task;
use crate::window::workspace::Watcher;

/// How much of a file is read to tell SimB from VisB.
const GLIMPSE: u64 = 1 << 16;

pub struct Supply {
    pub model_path: PathBuf,
    loaded: Arc<Loaded>,
    task: Task<Supplied>,
}

struct Supplied {
    path: Option<PathBuf>,
    result: Result<Simulation, Report>,
    watcher: Watcher,
}

/// Glue is JSON too, and has no activations.
pub fn is_simulation_file(path: &Path) -> bool {
    let mut start = Vec::new();
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
        && path.is_file()
        && std::fs::File::open(path).and_then(|file| file.take(GLIMPSE).read_to_end(&mut start)).is_ok()
        && ["\"activations\"", "\"activating\""].iter().any(|key| Source::decode(path, &start).text.contains(key))
}

impl Supply {
    /// Without a chosen file, it is the model's own or else the default simulation.
    pub fn new(session: &Session, chosen: Option<PathBuf>) -> Self {
        let (engine, model_path) = (session.engine.clone(), session.workspace.model_path.clone());
        let beside = model_path.clone();
        let task = session.engine.workers.spawn_aside(move || {
            let files = Witness::default();
            let path = chosen.or_else(|| Simulation::find(engine.model(), &beside, &files));
            let result = Simulation::load(engine.model(), path.as_deref().unwrap_or(Path::new("")), &files);
            Supplied { path, result, watcher: Watcher::of_files(engine.workers.context(), files.files()) }
        });
        Self { model_path, loaded: session.engine.loaded.clone(), task }
    }

    /// `None` for the default simulation.
    pub fn path(&self) -> Option<&Path> {
        self.task.done()?.path.as_deref()
    }

    pub fn result(&self) -> Option<&Result<Simulation, Report>> {
        self.task.done().map(|supplied| &supplied.result)
    }

    pub fn is_settled(&self) -> bool {
        !self.task.is_working()
    }

    pub fn is_out_of_date(&self, session: &Session) -> bool {
        self.task.done().is_some_and(|it| it.watcher.take_change())
            || !Arc::ptr_eq(&self.loaded, &session.engine.loaded)
    }
}
