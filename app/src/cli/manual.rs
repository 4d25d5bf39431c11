//! `skep completions` and `skep manual`

use std::path::Path;

use clap::Command;
use clap_complete::Shell;
use serde_json::json;
use skep_kernel::Report;

use super::output::{Conclusion, Status, written};

pub(super) fn completions(mut program: Command, shell: Shell) -> Conclusion {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "skep", &mut script);
    let text = String::from_utf8_lossy(&script).into_owned();
    Conclusion { status: Status::Ok, json: json!({ "script": text }), text, report: Report::default() }
}

pub(super) fn pages(program: Command, folder: &Path) -> Result<Conclusion, Report> {
    written(folder, std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(program, folder)))?;
    let text = format!("Wrote the manual pages to {}", folder.display());
    Ok(Conclusion { status: Status::Ok, text, json: json!({}), report: Report::default() })
}
