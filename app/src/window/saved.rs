//! What is remembered between runs. eframe keeps the window's size itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skep_kernel::Notation;

use super::panes::Layout;

const RECENT_FILES: usize = 6;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    /// Latest first.
    pub recent: Vec<PathBuf>,
    pub ascii: bool,
    pub layout: Layout,
    /// For each model, the glue that the user chose for it.
    pub glue: BTreeMap<PathBuf, PathBuf>,
    /// The same for its simulation.
    pub simulations: BTreeMap<PathBuf, PathBuf>,
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl Saved {
    pub fn notation(&self) -> Notation {
        if self.ascii { Notation::Ascii } else { Notation::Unicode }
    }

    pub fn remember(&mut self, path: &Path) {
        let path = absolute(path);
        self.recent.retain(|recent| *recent != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}
