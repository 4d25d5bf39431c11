//! Where a model comes from: a file, or an example that is built into the program.

use std::io;
use std::path::{Path, PathBuf};

use skep_kernel::{Fingerprint, Trace, write_atomically};

pub struct Example {
    pub name: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
}

pub static EXAMPLES: [Example; 4] = [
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
    Example {
        name: "Clinic",
        summary: "Has a bug: check, see why, and mend it",
        text: include_str!("../../../visualisations/clinic/Clinic.mch"),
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

    pub fn trace(&self) -> Option<&Path> {
        let Self::File(path) = self else { return None };
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(Trace::EXTENSION)).then_some(path)
    }

    /// An example is copied to the data folder, where it can be edited like any other model.
    pub fn path(&self, data: &Path) -> io::Result<PathBuf> {
        match self {
            Self::File(path) => Ok(path.clone()),
            Self::Example(example) => {
                let edition = Fingerprint::of(example.text.as_bytes()).0 as u32;
                let folder = data.join("examples").join(format!("{}-{edition:08x}", example.name));
                let path = folder.join(self.file_name());
                if !path.exists() {
                    std::fs::create_dir_all(&folder)?;
                    write_atomically(&path, example.text.as_bytes())?;
                }
                Ok(path)
            }
        }
    }
}
