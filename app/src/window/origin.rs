//! Where a model comes from: a file, or an example that is built into the program.

use std::io;
use std::path::{Path, PathBuf};

use skep_kernel::{Fingerprint, Trace, write_atomically};

use super::question::{Input, Question};

pub struct Example {
    pub name: &'static str,
    pub extension: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
    /// The files beside the machine, by their extensions.
    pub companions: &'static [(&'static str, &'static str)],
    /// Its project, with the files that only this needs, by their names.
    pub project: &'static [(&'static str, &'static str)],
}

macro_rules! examples {
    ($($folder:literal $name:literal $kind:literal $summary:literal [$($extension:literal)*] $([$($file:literal)*])?,)*) => {
        &[$(Example {
            name: $name,
            extension: $kind,
            summary: $summary,
            text: include_str!(concat!("../../../visualisations/", $folder, "/", $name, ".", $kind)),
            companions: &[$(($extension, include_str!(concat!("../../../visualisations/", $folder, "/", $name, ".", $extension))),)*],
            project: &[$($(($file, include_str!(concat!("../../../visualisations/", $folder, "/", $file))),)*)?],
        },)*]
    };
}

pub static EXAMPLES: &[Example] = examples! {
    "crossing" "Crossing" "mch" "A pedestrian crossing with a push button" ["svg" "visb.ron" "prob2trace"] [
        "Crossing.simb.json"
        "Signals.mch" "Signals.svg" "Signals.visb.ron" "Signals.simb.json" "CarsTurn.prob2trace" "WalkersTurn.prob2trace"
        "Controller.ref" "Controller.visb.ron" "Footbridge.mch" "Indicator.mch" "Crossing.skep"
    ],
    "lift" "Lift" "mch" "Five floors, a door and a set of calls" ["svg" "visb.ron" "prob2trace"],
    "station" "Station" "mch" "A railway interlocking with routes and points" ["svg" "visb.ron" "prob2trace"],
    "lights" "CarLights" "mch" "Low beam, indicators and hazard warning" ["svg" "visb.ron" "prob2trace"],
    "jugs" "Jugs" "mch" "A puzzle: solve it by breaking the invariant" ["svg" "visb.ron" "prob2trace"],
    "mutex" "Mutex" "mch" "Mutual exclusion, with a bug that you can see" ["svg" "visb.ron" "prob2trace"],
    "lock" "Lock" "bum" "Event-B: a canal lock, and the machine it refines" ["svg" "visb.ron" "prob2trace"] ["Passage.bum" "Canal.buc"],
    "interlocking" "Interlocking" "mch" "No drawing: its picture comes from its types" [],
    "clinic" "Clinic" "mch" "Has a bug: check, see why, and mend it" [],
};

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Example(&'static Example),
}

/// A path as people type or paste it: perhaps in quotes, perhaps starting with `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

impl Origin {
    pub fn typed(text: &str) -> Self {
        Self::File(typed_path(text))
    }

    pub fn file_name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Example(example) => format!("{}.{}", example.name, example.extension),
        }
    }

    /// A folder or a zip, which has components to choose from.
    pub fn rodin_project(&self) -> Option<&Path> {
        let Self::File(path) = self else { return None };
        (path.is_dir() || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"))).then_some(path)
    }

    pub fn trace(&self) -> Option<&Path> {
        let Self::File(path) = self else { return None };
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(Trace::EXTENSION)).then_some(path)
    }

    pub fn glue(&self) -> Option<&Path> {
        let Self::File(path) = self else { return None };
        let extension = path.extension()?;
        Question::Read(Input::Glue).extensions().iter().any(|it| extension.eq_ignore_ascii_case(it)).then_some(path)
    }

    /// An example is copied to the data folder, where it can be edited like any other model.
    pub fn path(&self, data: &Path) -> io::Result<PathBuf> {
        match self {
            Self::File(path) => Ok(path.clone()),
            Self::Example(example) => {
                let edition = Fingerprint::of(
                    example.companions.iter().fold(example.text.to_owned(), |all, it| all + it.1).as_bytes(),
                )
                .0 as u32;
                let folder = data.join("examples").join(format!("{}-{edition:08x}", example.name));
                let path = folder.join(self.file_name());
                if !path.exists() {
                    std::fs::create_dir_all(&folder)?;
                    for (extension, text) in example.companions {
                        write_atomically(&path.with_extension(extension), text.as_bytes())?;
                    }
                    write_atomically(&path, example.text.as_bytes())?;
                }
                for (name, text) in example.project.iter().filter(|file| !folder.join(file.0).exists()) {
                    write_atomically(&folder.join(name), text.as_bytes())?;
                }
                Ok(path)
            }
        }
    }
}
