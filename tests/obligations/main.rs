//! Requirements, obligations and tasks, through the library, the command line and the window.

mod crossing;
#[path = "../window/driver.rs"]
mod driver;
mod files;
mod importing;
mod logic;
mod saving;
mod techniques;
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;
use skep_kernel::Project;
use skep_kernel::validation::{Judgement, Runner, Status};

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A project over one machine. Each task is an id and the rest of its fields.
    fn project(machine: &str, tasks: &[(&str, &str)]) -> Self {
        let tasks: String = tasks.iter().map(|(id, rest)| format!("(id: \"{id}\", technique: {rest}),\n")).collect();
        let project = format!("(version: 2, model: \"M.mch\", validation: (tasks: [{tasks}]))");
        Self::with(&[("M.mch", machine), ("M.skep", &project)])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).expect("the folder is writable");
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect("the file is there")
    }

    fn load(&self, name: &str) -> Project {
        Project::load(&self.path(name)).unwrap_or_else(|report| panic!("{report}")).0
    }

    fn judge(&self, formula: &str) -> Judgement {
        Runner::new(&self.load("M.skep")).judge(formula, &mut |_| ())
    }

    #[track_caller]
    fn expect(&self, formula: &str, status: Status, words: &str) -> Judgement {
        let judgement = self.judge(formula);
        let told = judgement.runs().map(|run| format!("{}\n", run.outcome.summary)).chain(judgement.objection.clone());
        let told: String = told.collect();
        assert!(judgement.status == status && told.contains(words), "{formula} is {:?}: {told}", judgement.status);
        judgement
    }

    /// The exit status, and the JSON.
    fn skep(&self, arguments: &[&str]) -> (i32, Json) {
        let output =
            Command::new(env!("CARGO_BIN_EXE_skep")).current_dir(&self.0).args(arguments).arg("--json").output();
        let output = output.expect("the program starts");
        (output.status.code().expect("it exits"), serde_json::from_slice(&output.stdout).expect("one JSON object"))
    }
}

/// The example, with fewer simulated runs.
fn copy_crossing(folder: &Path) {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../visualisations/crossing");
    for file in example.read_dir().expect("the example is there").flatten() {
        let text = std::fs::read_to_string(file.path()).expect("it is text");
        let text = text.replace("runs: 1000000", "runs: 2000").replace("runs: 10000,", "runs: 1000,");
        std::fs::write(folder.join(file.file_name()), text).expect("the folder is writable");
    }
}

const COUNTER: &str = "MACHINE M VARIABLES n INVARIANT n : 0..3 INITIALISATION n := 0
    OPERATIONS up = SELECT n < 3 THEN n := n + 1 END; reset = SELECT n = 3 THEN n := 0 END END";

const ENDLESS: &str =
    "MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS up = n := n + 1 END";

/// These steps, as a technique.
fn trace(names: &[&str]) -> String {
    format!("Trace([{}])", names.iter().map(|name| format!("(name: \"{name}\", unchanged: []),")).collect::<String>())
}

const INIT: &str = "$initialise_machine";

fn ids_with<'a>(answer: &'a Json, list: &str, test: impl Fn(&Json) -> bool) -> Vec<&'a str> {
    let items = answer[list].as_array().expect("it is a list").iter().filter(|it| test(&it["result"]));
    items.map(|it| it["id"].as_str().expect("it has an id")).collect()
}
