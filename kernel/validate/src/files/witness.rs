//! Remembers what was read, to notice when it changes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use skep_model::{Disk, Files};

/// Tells whether a file still holds what was read from it. The same in every version of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// FNV-1a.
    pub fn of(bytes: &[u8]) -> Self {
        Self(
            bytes
                .iter()
                .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)),
        )
    }

    /// `None` if there is no such file.
    pub fn of_file(path: &Path) -> io::Result<Option<Self>> {
        match Disk.read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(Self::of(&bytes?))),
        }
    }
}

/// The disk, noting what is read.
#[derive(Default)]
pub struct Witness(Mutex<IndexMap<PathBuf, Option<Fingerprint>>>);

impl Witness {
    /// In the order of reading, each with what it first held, if it could be read.
    pub fn files(&self) -> Vec<(PathBuf, Option<Fingerprint>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }
}

impl Files for Witness {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = Disk.read(path);
        let fingerprint = bytes.as_deref().ok().map(Fingerprint::of);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_insert(fingerprint);
        bytes
    }
}
