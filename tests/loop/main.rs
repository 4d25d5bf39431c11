//! Explanations, traces and projects, through the command line and the kernel's interface.

mod decoding;
mod explaining;
mod keeping;
mod replaying;
mod writing;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value as Json;

const CLINIC: &str = include_str!("../../visualisations/clinic/Clinic.mch");

struct Folder(tempfile::TempDir);

impl Folder {
    /// Holds `machine` as `M.mch`.
    fn with(machine: &str) -> Self {
        let folder = Self(tempfile::tempdir().expect("a temporary folder"));
        folder.write("M.mch", machine);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).expect("the folder is writable");
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect("the file is there")
    }

    fn text(&self, arguments: &[&str]) -> String {
        let output = Command::new(env!("CARGO_BIN_EXE_skep")).current_dir(&self.0).args(arguments).output();
        String::from_utf8(output.expect("the program starts").stdout).expect("it prints UTF-8")
    }

    fn json(&self, arguments: &[&str]) -> Json {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).expect("it prints one JSON object")
    }
}
