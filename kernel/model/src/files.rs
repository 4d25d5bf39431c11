//! Where a model's files come from, and what comes back when they are faulty.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skep_syntax::{Diagnostic, Sources};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Supplies files, so that built-in examples and unsaved text load like files on disk.
pub trait Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The files in a folder, in any order. Fails if the path is not a folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        // `.` stands in for the empty parent of a bare file name.
        std::fs::read_dir(Path::new(".").join(folder))?.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    }
}

/// The computer's own files.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        // A pipe or a device states no length.
        if file.metadata()?.len() > MAX_FILE_BYTES
            || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
        {
            return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes)
    }
}

impl Files for HashMap<PathBuf, String> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(path).map(|text| text.clone().into_bytes()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let paths = self.keys().filter(|path| path.parent() == Some(folder)).cloned().collect_vec();
        if paths.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(paths) }
    }
}

/// Diagnostics together with the text that they point into.
#[derive(Clone, Default)]
pub struct Report {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn render(&self, styled: bool) -> String {
        self.diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources, styled)).join("\n\n")
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { sources: Sources::default(), diagnostics: vec![diagnostic] }
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.render(false))
    }
}

/// This is what `unwrap` shows, and an error that leaves `main`.
impl std::fmt::Debug for Report {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Report {}
