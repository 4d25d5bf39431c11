//! Writes the project file on request, and a recovery file after every change.

use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use skep_kernel::validation::Catalogue;
use skep_kernel::{Fingerprint, Project, Report, event_b};

use super::Contents;
use super::recovery::Recovery;

/// The least time between two writes. Slow writes are also kept to a fifth of the time.
const PAUSE: Duration = Duration::from_millis(300);

/// How long a warning of work that would be lost is taken as read.
const WARNING_LASTS: Duration = Duration::from_secs(30);

/// The revisions of the workspace and of the history.
pub type Revision = (u64, u64);

pub struct Store {
    pub project_path: PathBuf,
    /// The project file as it was last read or written. Anything else in its place is not ours to overwrite.
    project: Option<Fingerprint>,
    /// What that file holds, so that unsaved edits can be told from its changes.
    catalogue: Catalogue,
    recovery: Recovery,
    written: Option<Revision>,
    writing: Option<JoinHandle<Written>>,
    next_write: Instant,
    pub wants_project: bool,
    /// What the project file holds, if it was written here.
    saved: Option<Revision>,
    /// Why the last write of the recovery file failed.
    trouble: Option<String>,
    warned: Option<Instant>,
}

/// How a write went.
pub struct Receipt {
    /// `None` if the project was not asked for.
    pub project: Option<io::Result<()>>,
    pub recovery: io::Result<()>,
}

struct Written {
    project: Option<Fingerprint>,
    catalogue: Catalogue,
    receipt: Receipt,
    took: Duration,
}

impl Store {
    /// Reads a project, or the one beside a model, and continues it from its recovery file. May give a warning.
    pub(super) fn open(path: &Path, data: &Path) -> Result<(Self, Project, Option<String>), Report> {
        // The folder is resolved, but a linked model keeps its name and its neighbours.
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let resolve = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
        let resolved = path.ancestors().skip(1).filter(|it| it.is_dir()).find_map(resolve);
        let path = resolved.unwrap_or(path);
        let (project_path, mut warning) = (event_b::on_disk(&path).with_extension(Project::EXTENSION), None);
        let same_file =
            |other: &Path| other == path || other.canonicalize().is_ok_and(|it| path.canonicalize().ok() == Some(it));
        let saved = match project_path.exists().then(|| Project::load(&project_path)) {
            _ if path == project_path => Some(Project::load(&path)?),
            own if Project::is_prob_project(&path) => match (Project::import(&path)?, own) {
                (imported, Some(Ok(own))) if own.0.model == imported.0.model && !own.0.validation.is_empty() => {
                    let name = project_path.file_name().unwrap_or_default().display();
                    warning = Some(format!("Opened {name}. To import the project again, move that file away"));
                    Some(own)
                }
                (imported, _) => Some(imported),
            },
            Some(Ok(saved)) => Some(saved).filter(|(project, _)| same_file(&project.model)),
            Some(Err(report)) => {
                warning = report.diagnostics.first().map(|it| format!("The project was not opened: {it}"));
                None
            }
            None => None,
        };
        let (fingerprint, fresh) =
            (saved.as_ref().map(|it| it.1), Project { model: path.clone(), ..Project::default() });
        let mut project = saved.map_or(fresh, |it| it.0);
        // Only this program's own recovery file may propose edits.
        project.drafts.clear();
        let catalogue = project.validation.clone();

        let (recovery, trouble) = Recovery::open(data, &project_path, fingerprint, &mut project);
        let store = Self {
            project_path,
            project: fingerprint,
            catalogue,
            recovery,
            written: None,
            writing: None,
            next_write: Instant::now(),
            wants_project: false,
            saved: None,
            trouble: None,
            warned: None,
        };
        Ok((store, project, trouble.or(warning)))
    }

    pub fn is_same(&self, other: &Store) -> bool {
        self.recovery.key == other.recovery.key
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    pub fn has_written(&self, revision: Revision) -> bool {
        self.written == Some(revision) && !self.wants_project
    }

    pub fn has_saved(&self, revision: Revision) -> bool {
        self.saved == Some(revision)
    }

    /// Whether the last write failed, or another window has taken its file over.
    pub fn needs_rewrite(&self) -> bool {
        self.trouble.is_some() || !self.recovery.path.exists()
    }

    /// Why the work is not in the recovery file, unless that was just asked.
    pub fn warn(&mut self) -> Option<&str> {
        let trouble = self.trouble.as_deref()?;
        self.warned.replace(Instant::now()).is_none_or(|before| before.elapsed() > WARNING_LASTS).then_some(trouble)
    }

    /// How long the next write should wait.
    pub fn delay(&self) -> Duration {
        if self.wants_project { Duration::ZERO } else { self.next_write.saturating_duration_since(Instant::now()) }
    }

    /// Takes in a finished write, or waits for it.
    pub fn finish(&mut self, wait: bool) -> Option<Receipt> {
        let receipt = match self.writing.take_if(|thread| wait || thread.is_finished())?.join() {
            Ok(Written { project, catalogue, receipt, took }) => {
                (self.project, self.catalogue) = (project, catalogue);
                self.next_write = Instant::now() + PAUSE.max(4 * took);
                receipt
            }
            Err(_) => Receipt { project: None, recovery: Err(io::Error::other("internal error")) },
        };
        if let Some(Ok(())) = receipt.project {
            self.saved = self.written;
        }
        self.trouble = receipt.recovery.as_ref().err().map(ToString::to_string);
        Some(receipt)
    }

    pub fn write(&mut self, revision: Revision, contents: Contents) {
        let project_path = std::mem::take(&mut self.wants_project).then(|| self.project_path.clone());
        let (mut project, recovery) = (self.project, self.recovery.clone());
        let mut catalogue = self.catalogue.clone();
        let write = move || {
            let (started, mut contents) = (Instant::now(), contents.into_project());
            contents.visit("");
            let saved = project_path.map(|path| {
                project = Some(save_project(&path, project, contents.clone())?);
                catalogue = contents.validation.clone();
                Ok(())
            });
            let kept = recovery.write(Project { continues: project, saved_validation: catalogue.clone(), ..contents });
            Written { project, catalogue, receipt: Receipt { project: saved, recovery: kept }, took: started.elapsed() }
        };
        (self.written, self.writing) = (Some(revision), Some(std::thread::spawn(write)));
    }
}

fn save_project(path: &Path, known: Option<Fingerprint>, project: Project) -> io::Result<Fingerprint> {
    match Fingerprint::of_file(path)? {
        Some(_) if known.is_none() => Err(io::Error::other("a file of that name is in the way")),
        Some(found) if Some(found) != known => {
            Err(io::Error::other("it has changed on disk. Close and open it to join both histories"))
        }
        _ => Project { drafts: Vec::new(), ..project }.save(path),
    }
}
