//! What the targets share.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use skep_kernel::{Control, Disk, Files, Model, Report, Settings};

pub static SUBJECT: LazyLock<Model> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/Subject.mch");
    skep_kernel::load(path.as_ref(), &Disk, &Settings::default()).unwrap_or_else(|report| panic!("{report}"))
});

/// The files of one input. Each starts with a line `--- NAME`.
pub struct Bundle {
    pub first: PathBuf,
    files: HashMap<PathBuf, String>,
}

impl Bundle {
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let text = format!("\n{}", String::from_utf8_lossy(bytes));
        let files = || text.split("\n--- ").skip(1).filter_map(|file| file.split_once('\n'));
        let first = files().next()?.0.into();
        Some(Self { first, files: files().map(|(name, text)| (name.into(), text.to_owned())).collect() })
    }

    /// Parses and types the first file with all that it refers to, and prints the result.
    pub fn load_machine(&self) {
        match skep_model::load_machine(&self.first, self) {
            Ok((machine, warnings)) => {
                render(&warnings);
                for formula in machine.properties.iter().chain(&machine.invariant) {
                    machine.print(formula, Default::default());
                }
            }
            Err(report) => {
                assert!(report.diagnostics.iter().any(|it| it.is_error()), "a refusal must give its reason");
                render(&report);
            }
        }
    }
}

impl Files for Bundle {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.list(folder)
    }
}

/// Panics if a span does not fit its source.
pub fn render(report: &Report) {
    report.render(false);
}

/// An input may ask for an endless evaluation. It is a finding only if that cannot be stopped.
pub fn briefly(work: impl FnOnce()) {
    Control::new().with_time_limit(Duration::from_millis(200)).run(work);
}
