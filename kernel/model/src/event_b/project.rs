//! Finds components, in a folder, in a zip or in a package. A path may lead on into either kind of file, as in
//! `Lift.zip/M1.bum`.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skep_syntax::{Diagnostic, Source};

use super::component::{Component, Kind};
use super::read::{Archive, Flaw, Package, read_component};
use crate::{Disk, Files};

const MAX_BYTES: usize = 64 << 20;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// A checked file stands for the one that it was derived from.
pub(super) fn kind_of(path: &Path) -> Option<Kind> {
    [(Kind::Machine, ["bum", "bcm"]), (Kind::Context, ["buc", "bcc"])]
        .into_iter()
        .find_map(|(kind, extensions)| has_extension(path, &extensions).then_some(kind))
}

/// The zip or the package that a path names or leads into.
fn container<'a>(path: &'a Path, files: &dyn Files) -> Option<&'a Path> {
    path.ancestors().find(|it| has_extension(it, &["zip", "eventb"]) && files.list(it).is_err())
}

/// A path in a real folder that stands for `path`, to name the files that go with a model. `Lift.zip/M1.bum` gives
/// `Lift.M1.bum`.
pub fn on_disk(path: &Path) -> PathBuf {
    match container(path, &Disk).filter(|&it| it != path && it.is_file()) {
        Some(file) => file.with_extension(format!("{}.{}", stem(path), kind_of(path).unwrap_or_default().extension())),
        None => path.to_owned(),
    }
}

/// Whether a path is read as Event-B: a component, a folder, a zip, a package, or a place in one.
pub fn is_model(path: &Path, files: &dyn Files) -> bool {
    kind_of(path).is_some() || container(path, files).is_some() || files.list(path).is_ok()
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) struct Project<'a> {
    /// The folder, the zip or the package.
    pub root: PathBuf,
    files: &'a dyn Files,
    archive: Option<Archive>,
    pub package: Option<Package>,
}

pub(super) enum Failure {
    Missing,
    /// A limit is exceeded.
    Refused(Diagnostic),
    Faulty(Diagnostic),
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(None, format!("cannot read `{}`: {error}", path.display()))
}

fn parse<T>(path: &Path, bytes: &[u8], read: impl FnOnce(&str) -> Result<T, Flaw>) -> Result<T, Diagnostic> {
    if bytes.len() > MAX_BYTES {
        return Err(unreadable(path, format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    let source = Source::decode(path, bytes);
    read(&source.text).map_err(|Flaw { message, offset }| match source.location(offset.min(source.text.len())) {
        _ if offset == 0 => unreadable(path, message),
        at => unreadable(path, format!("line {}, column {}: {message}", at.line, at.column)),
    })
}

impl<'a> Project<'a> {
    /// The project that a path names or lies in.
    pub fn open(path: &Path, files: &'a dyn Files) -> Result<Self, Diagnostic> {
        let mut project = Self { root: path.to_owned(), files, archive: None, package: None };
        if let Some(root) = container(path, files) {
            let bytes = files.read(root).map_err(|error| unreadable(root, error))?;
            match has_extension(root, &["zip"]) {
                true => project.archive = Some(Archive::open(root, bytes).map_err(|error| unreadable(root, error))?),
                false => project.package = Some(parse(root, &bytes, Package::read)?),
            }
            project.root = root.to_owned();
        } else if kind_of(path).is_some() {
            project.root.pop();
        }
        Ok(project)
    }

    pub fn is_folder(&self) -> bool {
        self.archive.is_none() && self.package.is_none()
    }

    fn files(&self) -> &dyn Files {
        self.archive.as_ref().map_or(self.files, |archive| archive)
    }

    /// The path of the component that the one at `path` refers to by this name.
    pub fn sibling(path: &Path, kind: Kind, name: &str) -> PathBuf {
        // A name must not lead out of the project.
        path.with_file_name(format!("{}.{}", name.replace(['/', '\\'], "_"), kind.extension()))
    }

    fn packaged(&self) -> impl Iterator<Item = (PathBuf, &Component)> {
        let components = self.package.iter().flat_map(|package| &package.components);
        components.map(|it| (Self::sibling(&self.root.join("_"), it.kind, &it.name.text), it))
    }

    /// The path of every component: in a package's own order, or else sorted.
    pub fn paths(&self) -> Vec<PathBuf> {
        if self.package.is_some() {
            return self.packaged().map(|(path, _)| path).unique().collect();
        }
        let paths = self.files().list(&self.root).unwrap_or_default().into_iter();
        // macOS adds a `._` file beside each one that it copies.
        paths.filter(|path| has_extension(path, &["bum", "buc"]) && !stem(path).starts_with("._")).sorted().collect()
    }

    pub fn component(&self, path: &Path) -> Result<Component, Failure> {
        if self.package.is_some() {
            return self.packaged().find(|it| it.0 == path).map(|it| it.1.clone()).ok_or(Failure::Missing);
        }
        let bytes = self.files().read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::Missing,
            io::ErrorKind::FileTooLarge => Failure::Refused(unreadable(path, error)),
            _ => Failure::Faulty(unreadable(path, error)),
        })?;
        let kind = kind_of(path).unwrap_or_default();
        parse(path, &bytes, |text| read_component(kind, &stem(path), text)).map_err(Failure::Faulty)
    }

    /// Whether the component at `path` can use operators and datatypes of the Theory plug-in.
    pub fn has_theories(&self, path: &Path) -> bool {
        let neighbours = || self.files().list(path.parent().unwrap_or(path)).unwrap_or_default();
        match &self.package {
            Some(package) => package.has_theories,
            None => neighbours().iter().any(|it| has_extension(it, &["tuf", "dtf", "tul", "tcl"])),
        }
    }
}
