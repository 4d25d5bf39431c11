//! `skep render`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value as Json, json};
use skep_kernel::picture::{Format, Picture, story};
use skep_kernel::{Animator, Diagnostic, Disk, Notation, Outline, Report, Settings, Severity, Timeline, Trace, load};

use super::explanation::plain;
use super::limit::Limit;
use super::output::{Conclusion, Status, error, write};

#[derive(Args)]
pub(super) struct Options {
    /// The machine to draw
    model: PathBuf,
    /// The glue: VisB JSON, RON, a .def file or a bare drawing. Without it, the model says which
    #[arg(long, value_name = "FILE")]
    visb: Option<PathBuf>,
    /// A .prob2trace file. A still picture shows its last state; without it, the first initial state
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Ends in .svg, .png, .gif or .html
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let (bytes, conclusion) = limit.all_or_nothing(|| render(options, settings))?;
    write(&options.output, &bytes)?;
    Ok(conclusion)
}

/// The file's content, and what to say once it is written.
fn render(options: &Options, settings: &Settings) -> Result<(Vec<u8>, Conclusion), Report> {
    let format = Format::of(&options.output).map_err(error)?;
    let model = load(&options.model, &Disk, settings)?;
    let (animator, picture) = (Animator::new(&model), Picture::load(&model, options.visb.as_deref(), Arc::new(Disk)));
    let report = |diagnostics| Report { sources: picture.sources().clone(), diagnostics };
    // A model may name glue that is gone, but glue that was asked for must be there.
    if options.visb.is_some() && picture.problems().iter().any(Diagnostic::is_error) {
        return Err(report(picture.problems().to_vec()));
    }
    let timeline = match &options.trace {
        Some(path) => Timeline::replay(&animator, &Outline::linear("", Trace::load(path)?.steps), Notation::Ascii),
        None => Timeline::of(super::eval::first_steps(&animator)?),
    };
    let misfit = timeline.path().iter().enumerate().find_map(|(at, &node)| Some((at, timeline.misfit(node)?)));
    let stopped = misfit.map(|(number, misfit)| {
        Diagnostic::warning(None, format!("the trace is drawn only up to step {number}: {}", plain(&misfit.reason())))
    });
    let export = picture.export(&animator, &story(&timeline), format);
    let export = export
        .map_err(|message| report([Diagnostic::error(None, message)].into_iter().chain(stopped.clone()).collect()))?;

    let problems = export.problems.into_iter().chain(stopped);
    let report = report(problems.map(|it| Diagnostic { severity: Severity::Warning, ..it }).collect());
    let placed = |it: &Diagnostic| match it.span.and_then(|span| report.sources.locate(span)) {
        Some((source, location)) => format!("{it} ({}:{})", source.file_name(), location.line),
        None => it.to_string(),
    };
    let status = match misfit {
        None => Status::Ok,
        Some((_, misfit)) if misfit.is_undecided() => Status::Incomplete,
        Some(_) => Status::Violation,
    };
    let json = json!({ "warnings": report.diagnostics.iter().map(placed).collect::<Json>() });
    Ok((export.bytes, Conclusion { status, text: format!("Wrote {}", options.output.display()), json, report }))
}
