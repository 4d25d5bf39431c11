//! Reading and writing files, so that a crash or another program never costs the user anything.

mod document;
mod project;
mod table;
mod trace;
mod witness;
mod write;

use std::io;
use std::path::Path;

use skep_eval::Expression;
use skep_explore::Animator;
use skep_model::{Files, Report};
use skep_syntax::{Diagnostic, FileId, Source, Sources, Span};

use crate::Snapshot;

pub use document::Document;
pub use project::{Draft, Project};
pub use trace::Trace;
pub use witness::{Fingerprint, Witness};
pub use write::write_atomically;

/// Writes the first branch of a snapshot: as a table if the file's name ends in `.csv`, and otherwise as a trace.
pub fn export(
    path: &Path,
    animator: &Animator,
    snapshot: &Snapshot,
    description: &str,
    watches: &[(&str, &Expression)],
) -> io::Result<()> {
    let bytes = if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv")) {
        table::trace_table(animator, snapshot.steps(), watches)
    } else {
        let model = animator.model();
        Trace { description: description.into(), steps: snapshot.records(model) }.to_json(model).into_bytes()
    };
    write_atomically(path, &bytes)
}

pub(crate) fn read(path: &Path, files: &dyn Files) -> Result<Vec<u8>, Report> {
    files.read(path).map_err(|error| Diagnostic::error(None, format!("cannot read {}: {error}", path.display())).into())
}

/// Refuses bytes that would silently change a name, a value or a caption.
pub(crate) fn decoded(source: Source) -> Result<Source, Report> {
    match source.encoding_error(FileId::default()) {
        Some(error) => Err(report_on(source, error)),
        None => Ok(source),
    }
}

fn report_on(source: Source, error: Diagnostic) -> Report {
    let mut sources = Sources::default();
    sources.add(source);
    Report { sources, diagnostics: vec![error] }
}

/// An error at a byte of a file that holds no B.
fn error_at(source: Source, offset: usize, message: String) -> Report {
    let start = source.text.floor_char_boundary(offset);
    let end = source.text.ceil_char_boundary(start + 1);
    let span = Span { file: FileId::default(), start: start as u32, end: end as u32 };
    report_on(source, Diagnostic::error(span, message))
}

/// `complaint` says what the file should have been.
pub(crate) fn json_error(source: Source, error: &serde_json::Error, complaint: &str) -> Report {
    let (message, place) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    let offset = line_start(&source, error.line()) + error.column().saturating_sub(1);
    error_at(source, offset, format!("{complaint}: {}", message.trim_end_matches(&place)))
}

/// Where a line starts. Lines count from 1.
fn line_start(source: &Source, line: usize) -> usize {
    source.line_range(line.clamp(1, source.line_count())).start
}
