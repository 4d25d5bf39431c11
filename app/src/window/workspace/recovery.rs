//! The recovery files of one model.
//!
//! Each window writes a file of its own, so two of them lose nothing. Opening the model takes in all that are there.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skep_kernel::{Draft, Fingerprint, Project};

#[derive(Clone)]
pub struct Recovery {
    /// Starts the name of each file.
    pub key: String,
    pub path: PathBuf,
    /// The files that were taken in, as they were then. They go once this one is written.
    absorbed: Vec<(PathBuf, Fingerprint)>,
}

impl Recovery {
    /// Continues `project`, which is as its file `saved` has it. May give a warning.
    pub fn open(
        data: &Path,
        project_path: &Path,
        saved: Option<Fingerprint>,
        project: &mut Project,
    ) -> (Self, Option<String>) {
        let identity = [project_path, &project.model].map(|it| it.as_os_str().as_encoded_bytes()).concat();
        let (folder, key) = (data.join("recovery"), format!("{:016x}", Fingerprint::of(&identity).0));
        let (mut found, mut warning) = (Vec::<(PathBuf, Project, Fingerprint)>::new(), None);
        for path in newest_first(&folder, &key) {
            match Project::load(&path) {
                Ok((other, _)) if found.iter().any(|(_, newer, _)| disagree(&newer.drafts, &other.drafts)) => {
                    warning = Some(
                        "Another window left other edits. Save or discard these, and reopen the model to get them"
                            .into(),
                    );
                }
                Ok((other, fingerprint)) => found.push((path, other, fingerprint)),
                // Another window has just taken it in.
                Err(_) if !path.exists() => {}
                Err(_) => {
                    let aside = path.with_extension("unreadable");
                    let kept = std::fs::rename(&path, &aside).map_or(&path, |()| &aside);
                    warning = Some(format!("Earlier work could not be read. It is in {}", kept.display()));
                }
            }
        }
        let mut absorbed = Vec::new();
        for (path, recovered, fingerprint) in found.into_iter().rev() {
            let is_current = recovered.continues == saved || saved.is_none();
            if is_current && absorbed.is_empty() {
                *project = Project { model: std::mem::take(&mut project.model), ..recovered };
            } else {
                join(project, recovered, is_current);
            }
            absorbed.push((path, fingerprint));
        }
        let path = folder.join(format!("{key}-{:08x}.{}", fastrand::u32(..), Project::EXTENSION));
        (Self { key, path, absorbed }, warning)
    }

    pub fn write(&self, contents: Project) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let written = std::fs::create_dir_all(folder).and_then(|()| contents.save(&self.path));
        written.map_err(|error| io::Error::other(format!("cannot write to {}: {error}", folder.display())))?;
        for (path, fingerprint) in &self.absorbed {
            // One that has changed belongs to a window that is still at work. One that stays is only taken in again.
            if Fingerprint::of_file(path).ok() == Some(Some(*fingerprint)) {
                _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn newest_first(folder: &Path, key: &str) -> impl Iterator<Item = PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let own = files.filter(|it| {
        it.file_name().to_string_lossy().starts_with(key) && it.path().extension() == Some(Project::EXTENSION.as_ref())
    });
    own.sorted_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok())).map(|it| it.path())
}

fn disagree(ours: &[Draft], theirs: &[Draft]) -> bool {
    ours.iter().cartesian_product(theirs).any(|(a, b)| a.path == b.path && a.text != b.text)
}

/// Keeps both histories. Settings that were made before the project file changed give way to those in it.
fn join(project: &mut Project, recovered: Project, is_current: bool) {
    project.history.append(recovered.history);
    project.watches.retain(|watch| !recovered.watches.contains(watch));
    project.watches.extend(recovered.watches);
    project.drafts.retain(|draft| recovered.drafts.iter().all(|it| it.path != draft.path));
    project.drafts.extend(recovered.drafts);
    project.validation.join(&recovered.saved_validation, recovered.validation);
    if is_current || recovered.continues.is_none() {
        project.prob_defaults |= recovered.prob_defaults;
        project.glue = project.glue.take().or(recovered.glue);
        project.preferences =
            recovered.preferences.into_iter().chain(std::mem::take(&mut project.preferences)).collect();
        if project.checks == Default::default() {
            project.checks = recovered.checks;
        }
    }
}
