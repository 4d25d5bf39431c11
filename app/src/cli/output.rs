//! What a subcommand concludes, as text for people and as JSON for programs.

use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value as Json, json};
use skep_kernel::{Diagnostic, Fault, Report, Sources, Span, Verdict, write_atomically};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Ok,
    Value,
    Violation,
    Undefined,
    Error,
    Incomplete,
}

impl Status {
    pub fn name(self) -> &'static str {
        self.name_and_exit_status().0
    }

    fn name_and_exit_status(self) -> (&'static str, u8) {
        match self {
            Status::Ok => ("ok", 0),
            Status::Value => ("value", 0),
            Status::Violation => ("violation", 1),
            Status::Undefined => ("undefined", 1),
            Status::Error => ("error", 2),
            Status::Incomplete => ("incomplete", 3),
        }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Status::Ok,
            Verdict::Violated => Status::Violation,
            Verdict::Incomplete => Status::Incomplete,
        }
    }
}

pub(super) struct Conclusion {
    pub status: Status,
    /// May hold ANSI styles, which are dropped unless it goes to a terminal.
    pub text: String,
    /// An object with the keys beside `result` and `diagnostics`.
    pub json: Json,
    pub report: Report,
}

impl From<Report> for Conclusion {
    fn from(report: Report) -> Self {
        Self { status: Status::Error, text: String::new(), json: json!({}), report }
    }
}

impl Conclusion {
    /// Gives the exit status. An error among the diagnostics outweighs any verdict.
    pub fn print(mut self, as_json: bool) -> u8 {
        let status = if self.report.diagnostics.iter().any(Diagnostic::is_error) { Status::Error } else { self.status };
        let (result, exit_status) = status.name_and_exit_status();
        self.report.diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        if as_json {
            let Report { sources, diagnostics } = &self.report;
            let describe = |it: &Diagnostic| {
                let severity = if it.is_error() { "error" } else { "warning" };
                located(json!({ "severity": severity, "message": it.message, "hint": it.hint }), it.span, sources)
            };
            let diagnostics = json!({ "diagnostics": diagnostics.iter().map(describe).collect::<Json>() });
            self.text = merged(merged(json!({ "result": result }), self.json), diagnostics).to_string();
        } else if !self.report.diagnostics.is_empty() {
            _ = writeln!(anstream::stderr(), "{}", self.report.render(true));
        }
        let printed = if self.text.is_empty() { Ok(()) } else { writeln!(anstream::stdout(), "{}", self.text) };
        match printed {
            // A reader that has gone, as `head` does, is no error.
            Err(why) if why.kind() != ErrorKind::BrokenPipe => {
                Self::from(error(format!("cannot write to standard output: {why}"))).print(false)
            }
            _ => exit_status,
        }
    }
}

pub(super) fn error(message: impl ToString) -> Report {
    Diagnostic::error(None, message.to_string()).into()
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    written(path, write_atomically(path, bytes))
}

/// Names the file in an error.
pub(super) fn written<T>(path: &Path, result: std::io::Result<T>) -> Result<T, Diagnostic> {
    result.map_err(|why| Diagnostic::error(None, format!("cannot write {}: {why}", path.display())))
}

fn merged(mut object: Json, more: Json) -> Json {
    if let (Json::Object(object), Json::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

/// Adds `file`, `line` and `column` to an object.
pub(super) fn located(object: Json, span: Option<Span>, sources: &Sources) -> Json {
    let place = span.and_then(|span| sources.locate(span));
    let (file, line, column) =
        (place.map(|it| it.0.path.to_string_lossy()), place.map(|it| it.1.line), place.map(|it| it.1.column));
    merged(object, json!({ "file": file, "line": line, "column": column }))
}

/// A fault's message, with its file and line.
pub(super) fn placed(fault: &Fault, sources: &Sources) -> String {
    match fault.span().and_then(|span| sources.locate(span)) {
        Some((source, location)) => format!("{fault} ({}:{})", source.file_name(), location.line),
        None => fault.to_string(),
    }
}

pub(super) fn headline(colour: AnsiColor, text: &str) -> String {
    let style = Style::new().fg_color(Some(colour.into())).bold();
    format!("{style}{text}{style:#}")
}

pub(super) fn colour(verdict: Verdict) -> AnsiColor {
    match verdict {
        Verdict::Holds => AnsiColor::Green,
        Verdict::Violated => AnsiColor::Red,
        Verdict::Incomplete => AnsiColor::Yellow,
    }
}

/// A sentence behind the verdict's word, in its colour.
pub(super) fn verdict_line(verdict: Verdict, sentence: &str) -> String {
    let word = match verdict {
        Verdict::Holds => "OK",
        Verdict::Violated => "Violation",
        Verdict::Incomplete => "Incomplete",
    };
    headline(colour(verdict), &format!("{word}: {sentence}"))
}
