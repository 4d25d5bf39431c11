//! Where a model comes from: a file, or an example that is built into the program.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use skep_kernel::{Disk, Model, Report, Settings};

pub struct Example {
    pub name: &'static str,
    pub summary: &'static str,
    text: &'static str,
}

pub static EXAMPLES: [Example; 3] = [
    Example {
        name: "Lift",
        summary: "Five floors, a door and a set of calls",
        text: include_str!("../../../visualisations/lift/Lift.mch"),
    },
    Example {
        name: "Interlocking",
        summary: "Routes, signals and trains, as relations",
        text: include_str!("../../../visualisations/interlocking/Interlocking.mch"),
    },
    Example {
        name: "Jugs",
        summary: "A puzzle: solve it by breaking the invariant",
        text: include_str!("../../../visualisations/jugs/Jugs.mch"),
    },
];

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Example(&'static Example),
}

impl Origin {
    /// A path as people type or paste it: perhaps in quotes, perhaps starting with `~`.
    pub fn typed(text: &str) -> Self {
        let path = Path::new(text.trim().trim_matches(['"', '\'']));
        Self::File(match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        })
    }

    pub fn file_name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Example(example) => format!("{}.mch", example.name),
        }
    }

    pub fn load(&self, settings: &Settings) -> Result<Model, Report> {
        match self {
            Self::File(path) => skep_kernel::load(path, &Disk, settings),
            Self::Example(example) => {
                let path = PathBuf::from(self.file_name());
                skep_kernel::load(&path, &HashMap::from([(path.clone(), example.text.to_owned())]), settings)
            }
        }
    }
}
