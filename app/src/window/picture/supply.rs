//! Loads the picture of the open model, and notices when its files change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::mutex::Mutex;
use skep_kernel::picture::Picture;
use skep_kernel::{Disk, Files, Fingerprint};

use crate::window::session::{Loaded, Session};
use crate::window::task::Task;
use crate::window::workspace::Watcher;

/// The disk, noting what is read. Images come in late, when a state first shows them.
#[derive(Default)]
struct Witness(Mutex<HashMap<PathBuf, Option<Fingerprint>>>);

impl Files for Witness {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        let bytes = Disk.read(path);
        self.0.lock().insert(path.to_owned(), bytes.as_deref().ok().map(Fingerprint::of));
        bytes
    }
}

pub struct Supply {
    pub model_path: PathBuf,
    loaded: Arc<Loaded>,
    task: Task<Arc<Picture>>,
    files: Arc<Witness>,
    watcher: Watcher,
    watched: usize,
    /// Whether the model has only just been opened.
    pub is_first: bool,
}

impl Supply {
    pub fn new(session: &Session, glue: Option<PathBuf>, is_first: bool) -> Self {
        let (files, loaded) = (Arc::<Witness>::default(), session.engine.loaded.clone());
        let (witness, model) = (files.clone(), loaded.model.clone());
        let task = session.engine.workers.spawn_aside(move || Picture::load(&model, glue.as_deref(), witness));
        let model_path = session.workspace.model_path.clone();
        Self { model_path, loaded, task, files, watcher: Watcher::default(), watched: 0, is_first }
    }

    pub fn picture(&self) -> Option<&Arc<Picture>> {
        self.task.done()
    }

    pub fn is_settled(&self) -> bool {
        !self.task.is_working() && (!self.is_first || self.picture().is_none())
    }

    pub fn is_out_of_date(&mut self, session: &Session) -> bool {
        let files = self.files.0.lock();
        if std::mem::replace(&mut self.watched, files.len()) != files.len() {
            self.watcher = Watcher::of_files(session.engine.workers.context(), files.clone());
        }
        self.watcher.take_change() || !Arc::ptr_eq(&self.loaded, &session.engine.loaded)
    }
}
