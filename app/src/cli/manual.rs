//! `skep completions` and `skep manual`

use std::path::Path;

use clap::Command;
use clap_complete::Shell;
use serde_json::json;
use skep_kernel::{Report, write_atomically};

use super::output::{Conclusion, Status, written};

pub(super) fn completions(mut program: Command, shell: Shell) -> Conclusion {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "skep", &mut script);
    let text = String::from_utf8_lossy(&script).into_owned();
    Conclusion { status: Status::Ok, json: json!({ "script": text }), text, report: Report::default() }
}

pub(super) fn pages(program: Command, folder: &Path) -> Result<Conclusion, Report> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    written(folder, std::fs::create_dir_all(folder))?;
    for command in program.get_subcommands().filter(|it| !it.is_hide_set()).chain([&program]) {
        let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
        let path = folder.join(page.get_filename());
        written(&path, page.render(&mut text).and_then(|()| write_atomically(&path, &text)))?;
    }
    let text = format!("Wrote the manual pages to {}", folder.display());
    Ok(Conclusion { status: Status::Ok, text, json: json!({}), report: Report::default() })
}
