//! Project files: `NAME.skep`, in RON.

use std::collections::BTreeMap;
use std::io;
use std::mem::swap;
use std::path::{Path, PathBuf};

use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};
use skep_eval::Settings;
use skep_model::{Disk, MAX_FILE_BYTES, Report};
use skep_syntax::{Diagnostic, FileId, Source};

use super::{Fingerprint, error_at, line_start, report_on, write_atomically};
use crate::validation::{Catalogue, is_default};
use crate::{CheckPlan, Outline};

/// A project that needs nothing of version 2 is written as version 1, which every release reads.
const FIRST_VERSION: u32 = 1;
const VERSION: u32 = 2;

/// In memory its paths are absolute. In a file they are relative to that file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub version: Version,
    pub model: PathBuf,
    #[serde(default)]
    pub prob_defaults: bool,
    #[serde(default)]
    pub preferences: BTreeMap<String, String>,
    /// For the picture, if not the glue that the model names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub glue: Option<PathBuf>,
    #[serde(default)]
    pub watches: Vec<String>,
    #[serde(default)]
    pub checks: CheckPlan,
    #[serde(default)]
    pub history: Outline,
    #[serde(default, skip_serializing_if = "is_default")]
    pub validation: Catalogue,
    /// The machine that has changed places with the project's own model. See [`Project::visit`].
    #[serde(skip)]
    pub visiting: Option<String>,
    /// Only in a recovery file: edits that are not saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drafts: Vec<Draft>,
    /// Only in a recovery file: the project file that it continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<Fingerprint>,
    /// Only in a recovery file: `validation` as that project file has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub saved_validation: Catalogue,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(FIRST_VERSION)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub path: PathBuf,
    /// The file as it was when the editing began.
    pub base: Fingerprint,
    pub text: String,
}

impl Project {
    pub const EXTENSION: &str = "skep";

    pub fn settings(&self) -> Settings {
        Settings { prob_defaults: self.prob_defaults, preferences: self.preferences.clone(), ..Settings::default() }
    }

    /// Lets the machine of this name change places with the own model, or for a blank name, brings that back.
    ///
    /// Each has its own settings, watches and history. A file always has them in their own places.
    pub fn visit(&mut self, machine: &str) {
        for name in self.visiting.take().into_iter().chain([machine.to_owned()]) {
            self.visiting = self.validation.machines.iter_mut().find(|it| it.name == name).map(|member| {
                swap(&mut self.model, &mut member.model);
                swap(&mut self.prob_defaults, &mut member.prob_defaults);
                swap(&mut self.preferences, &mut member.preferences);
                swap(&mut self.glue, &mut member.glue);
                swap(&mut self.watches, &mut member.watches);
                swap(&mut self.history, &mut member.history);
                name
            });
        }
    }

    /// Also gives the fingerprint of what was read.
    pub fn load(path: &Path) -> Result<(Project, Fingerprint), Report> {
        let bytes = super::read(path, &Disk)?;
        let source = Source::decode(path, &bytes);
        let parsed = options().from_str::<Project>(&source.text);
        let is_intact = |project| options().to_string(project).is_ok_and(|text| !text.contains('\u{fffd}'));
        // In a comment, such bytes do no harm.
        if let Some(error) = source.encoding_error(FileId::default()).filter(|_| !parsed.as_ref().is_ok_and(is_intact))
        {
            return Err(report_on(source, error));
        }
        let version = match &parsed {
            Ok(project) => Some(project.version.0),
            Err(_) => declared_version(&source.text),
        };
        if let Some(version) = version.filter(|&version| version > VERSION) {
            let message =
                format!("{} has format version {version}, and this Skep reads up to {VERSION}", path.display());
            return Err(Diagnostic::error(None, message)
                .hint("open it with a newer Skep; it was left untouched")
                .into());
        }
        let mut project = match parsed {
            Ok(project) => project,
            Err(error) => {
                let (line, column) =
                    (line_start(&source, error.span.start.line), error.span.start.col.saturating_sub(1));
                let offset = line + source.text[line..].chars().take(column).map(char::len_utf8).sum::<usize>();
                let is_deep = error.code == ron::Error::ExceededRecursionLimit;
                let reason = if is_deep { "it is nested too deeply".into() } else { error.code.to_string() };
                return Err(error_at(source, offset, format!("this is no project file: {reason}")));
            }
        };
        if let Some((id, message)) = project.validation.bad_id() {
            let declared = |key| source.text.rfind(&format!("{key}: \"{id}\""));
            let offset = declared("id").or_else(|| declared("name")).unwrap_or_default();
            return Err(error_at(source, offset, message));
        }
        project.version = Version::default();
        project.settle_paths(path);
        Ok((project, Fingerprint::of(&bytes)))
    }

    /// Makes paths absolute that are relative to the file at `origin`.
    pub(crate) fn settle_paths(&mut self, origin: &Path) {
        let folder = folder_of(origin);
        self.move_paths(|relative| {
            let path = folder.join(relative);
            path.file_name().map_or(path.clone(), |name| folder_of(&path).join(name))
        });
    }

    pub fn save(mut self, path: &Path) -> io::Result<Fingerprint> {
        self.visit("");
        let is_plain = self.glue.is_none()
            && !self.checks.reduce
            && self.validation.is_empty()
            && self.saved_validation.is_empty();
        self.version = Version(if is_plain { FIRST_VERSION } else { VERSION });
        let folder = folder_of(path);
        self.move_paths(|absolute| {
            let relative = pathdiff::diff_paths(absolute, &folder).unwrap_or_else(|| absolute.to_owned());
            // Every system reads forward slashes.
            relative.to_str().map_or(relative.clone(), |text| text.replace(std::path::MAIN_SEPARATOR, "/").into())
        });
        let style = ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n").escape_strings(true);
        let text = options().to_string_pretty(&self, style).map_err(io::Error::other)? + "\n";
        if text.len() as u64 > MAX_FILE_BYTES {
            let reason = format!("a file over {} MiB could not be read again. Delete a branch", MAX_FILE_BYTES >> 20);
            return Err(io::Error::other(reason));
        }
        write_atomically(path, text.as_bytes()).map(|()| Fingerprint::of(text.as_bytes()))
    }

    fn move_paths(&mut self, moved: impl Fn(&Path) -> PathBuf) {
        let drafts = self.drafts.iter_mut().map(|draft| &mut draft.path);
        let named = [&mut self.validation, &mut self.saved_validation].into_iter().flat_map(Catalogue::paths_mut);
        drafts.chain([&mut self.model]).chain(&mut self.glue).chain(named).for_each(|path| *path = moved(path));
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn folder_of(path: &Path) -> PathBuf {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

/// The version of a file whose other fields may be unknown.
fn declared_version(text: &str) -> Option<u32> {
    let rest = text.split_once("version:")?.1.trim_start();
    rest[..rest.find(|c: char| !c.is_ascii_digit())?].parse().ok()
}
