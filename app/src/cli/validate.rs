//! `skep validate`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::styling::AnsiColor;
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::validation::{self, Catalogue, Results, Run, Runner, Status, report};
use skep_kernel::{Diagnostic, Project, Report, Settings, Severity, write_atomically};

use super::explanation::plain;
use super::limit::{Limit, seconds};
use super::output::{self, Conclusion, headline};

#[derive(Args)]
pub(super) struct Options {
    /// A .skep or a .prob2project file
    project: PathBuf,
    /// Write a report that needs no other file
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    /// Run just this requirement, obligation or task. May be repeated
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// List the requirements, obligations and tasks, and run nothing
    #[arg(long, conflicts_with_all = ["output", "only", "save_traces"])]
    list: bool,
    /// Write the generated tests, counterexamples and witnesses into this folder
    #[arg(long, value_name = "FOLDER")]
    save_traces: Option<PathBuf>,
    /// Write the project, such as an imported one, to a new .skep file
    #[arg(long, value_name = "FILE")]
    save_project: Option<PathBuf>,
    /// Give up on each task after this long, unless it has a limit of its own
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    task_time_limit: Option<Duration>,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let path = &options.project;
    let (mut project, _) = if Project::is_prob_project(path) { Project::import(path) } else { Project::load(path) }?;
    override_settings(&mut project, settings);
    let mut lines = Vec::new();
    if let Some(path) = &options.save_project {
        let result = if path.exists() { Err(std::io::Error::other("it exists")) } else { project.clone().save(path) };
        lines.push(saved(path, result)?);
    }
    if !options.only.is_empty() {
        narrow(&mut project.validation, &options.only)?;
    }
    let results = if options.list { Results::default() } else { judge(&project, options, limit) };
    let (catalogue, runs) = (&project.validation, results.runs(&project.validation));
    if let Some(folder) = &options.save_traces {
        lines.push(saved(folder, runs.iter().try_for_each(|run| run.save_traces(folder).map(drop)))?);
    }
    if let Some(output) = &options.output {
        let page = report(&path.file_stem().unwrap_or_default().to_string_lossy(), &project, &results);
        lines.push(saved(output, write_atomically(output, page.as_bytes()))?);
    }
    let overall = if options.list { Status::Passed } else { results.overall(catalogue) };
    let verdict = (!options.list).then(|| verdict(catalogue, &results, overall));
    let text = tree(catalogue, &results, options.list).into_iter().chain(verdict).chain(lines).join("\n");

    let of_models = runs.iter().filter_map(|run| run.subject.as_ref()).flat_map(|it| it.model().warnings());
    let left_out = catalogue.left_out.iter().map(|what| format!("not imported: {what}"));
    let warnings = left_out.chain(of_models.map(ToString::to_string)).unique().map(|it| Diagnostic::warning(None, it));
    let mut report = Report { diagnostics: warnings.collect(), ..Report::default() };
    report.diagnostics.extend(runs.iter().filter(|run| run.outcome.status == Status::Invalid).map(|run| {
        let error = Diagnostic::error(None, format!("task {}: {}", run.task, run.outcome.summary));
        placed(error, run.outcome.report.as_ref(), &mut report.sources)
    }));
    let objections =
        catalogue.obligations().filter_map(|it| Some((&it.id, results.0.get(&it.formula)?.objection.as_ref()?)));
    report.diagnostics.extend(objections.map(|(id, why)| Diagnostic::error(None, format!("obligation {id}: {why}"))));
    // An error would outweigh the verdict, which the rest of the project has decided.
    if overall != Status::Invalid {
        report.diagnostics.iter_mut().for_each(|it| it.severity = Severity::Warning);
    }
    Ok(Conclusion { status: conclusion(overall), text, json: describe(&project, &results), report })
}

/// Gives an error the place and the hint of its cause, whose file joins `sources`.
fn placed(error: Diagnostic, cause: Option<&Report>, sources: &mut skep_kernel::Sources) -> Diagnostic {
    let Some((cause, first)) = cause.and_then(|it| Some((it, it.diagnostics.iter().find(|it| it.is_error())?))) else {
        return error;
    };
    let span = first.span.and_then(|span| {
        let source = cause.sources.get(span.file)?;
        Some(skep_kernel::Span { file: sources.add(skep_kernel::Source::new(&source.path, &source.text)), ..span })
    });
    Diagnostic { span, hint: first.hint.clone(), ..error }
}

fn override_settings(project: &mut Project, settings: &Settings) {
    let members = project.validation.machines.iter_mut().map(|it| (&mut it.prob_defaults, &mut it.preferences));
    for (prob_defaults, preferences) in members.chain([(&mut project.prob_defaults, &mut project.preferences)]) {
        *prob_defaults |= settings.prob_defaults;
        preferences.extend(settings.preferences.clone());
    }
}

/// Keeps the named requirements, obligations and tasks, with the tasks that they need.
fn narrow(catalogue: &mut Catalogue, ids: &[String]) -> Result<(), Diagnostic> {
    let known = catalogue.requirements.iter().map(|it| &it.id).chain(catalogue.obligations().map(|it| &it.id));
    let known = known.chain(catalogue.tasks.iter().map(|it| &it.id)).collect_vec();
    if let Some(unknown) = ids.iter().find(|id| !known.contains(id)) {
        return Err(Diagnostic::error(None, format!("the project has nothing called `{unknown}`")));
    }
    catalogue.requirements.retain_mut(|requirement| {
        let is_named = ids.contains(&requirement.id);
        requirement.obligations.retain(|it| is_named || ids.contains(&it.id));
        is_named || !requirement.obligations.is_empty()
    });
    let needed = catalogue.obligations().flat_map(validation::Obligation::task_ids).collect_vec();
    catalogue.tasks.retain(|task| ids.contains(&task.id) || needed.contains(&task.id));
    catalogue.tasks.iter_mut().for_each(|task| task.on_request = false);
    Ok(())
}

fn judge(project: &Project, options: &Options, limit: &Limit) -> Results {
    let (agenda, mut runner) = (project.validation.agenda(), Runner::new(project));
    runner.time_limit = options.task_time_limit.unwrap_or(Duration::MAX);
    let bar = ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(100));
    let results = limit.run(|| {
        runner.judge_all(&agenda, &mut |done, task| {
            bar.set_message(format!("{done} of {} done: {}", agenda.len(), task.id))
        })
    });
    bar.finish_and_clear();
    results
}

fn saved<T>(path: &Path, result: std::io::Result<T>) -> Result<String, Diagnostic> {
    output::written(path, result).map(|_| format!("  saved {}", path.display()))
}

fn conclusion(status: Status) -> output::Status {
    match status {
        Status::Passed => output::Status::Ok,
        Status::Undecided => output::Status::Incomplete,
        Status::Invalid => output::Status::Error,
        Status::Failed => output::Status::Violation,
    }
}

fn coloured(status: Status, text: &str) -> String {
    headline([AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red, AnsiColor::Red][status as usize], text)
}

/// A line for each requirement, with what lies below it unless it has passed.
fn tree(catalogue: &Catalogue, results: &Results, is_listing: bool) -> Vec<String> {
    let line = |depth: usize, status: Option<Status>, id: &str, text: &str| {
        let status = status.map_or(format!("{:10}", "not run"), |it| coloured(it, &format!("{:10}", it.name())));
        let text = plain(text).split_whitespace().join(" ");
        format!("{}{}{id}  {text}", if is_listing { "" } else { &status }, "  ".repeat(depth)).trim_end().to_owned()
    };
    let task = |depth, id: &str, run: Option<&Run>| {
        let technique = catalogue.task(id).map(|task| &task.technique);
        let told = run.map(|run| run.outcome.summary.clone()).or(technique.map(|it| it.detail())).unwrap_or_default();
        let text =
            [technique.map_or("No such task", |it| it.title()), &told].iter().filter(|it| !it.is_empty()).join(": ");
        line(depth, run.map(|run| run.outcome.status), id, &text)
    };
    let tasks = |depth, formula: &str, ids: Vec<String>| match results.0.get(formula) {
        Some(judgement) => judgement.mentions.iter().map(|it| task(depth, &it.task, it.run.as_deref())).collect_vec(),
        None => ids.iter().map(|id| task(depth, id, None)).collect(),
    };
    let mut lines = Vec::new();
    for requirement in &catalogue.requirements {
        let lack = if requirement.obligations.is_empty() { " (no obligation)" } else { "" };
        lines.push(line(
            0,
            results.of_requirement(requirement),
            &requirement.id,
            &format!("{}{lack}", requirement.text),
        ));
        for obligation in
            requirement.obligations.iter().filter(|it| results.status(&it.formula) != Some(Status::Passed))
        {
            lines.push(line(1, results.status(&obligation.formula), &obligation.id, &obligation.formula));
            lines.extend(tasks(2, &obligation.formula, obligation.task_ids()));
        }
    }
    lines.extend(catalogue.loose_tasks().flat_map(|task| tasks(0, &task.id, vec![task.id.clone()])));
    lines
}

fn verdict(catalogue: &Catalogue, results: &Results, overall: Status) -> String {
    let lines = results.tallies(catalogue).iter().map(|tally| format!("\n  {tally}")).join("");
    let word = ["Validated", "Incomplete", "Cannot be validated", "Not validated"][overall as usize];
    coloured(overall, word) + if lines.is_empty() { ": the project has no requirements and no tasks" } else { &lines }
}

fn describe(project: &Project, results: &Results) -> Json {
    let (catalogue, result) = (&project.validation, |status: Option<Status>| status.map(|it| conclusion(it).name()));
    let requirements =
        catalogue.requirements.iter().map(|it| json!({ "id": it.id, "result": result(results.of_requirement(it)) }));
    let obligations = catalogue.requirements.iter().flat_map(|requirement| {
        requirement.obligations.iter().map(|it| {
            json!({ "id": it.id, "result": result(results.status(&it.formula)), "requirement": requirement.id, "formula": it.formula })
        })
    });
    let runs = results.runs(catalogue).into_iter().into_group_map_by(|run| &run.task);
    let tasks = catalogue.tasks.iter().map(|task| {
        let runs = runs.get(&task.id).map_or(&[][..], Vec::as_slice);
        let worst = runs.iter().rev().max_by_key(|run| run.outcome.status);
        json!({
            "id": task.id,
            "result": result(worst.map(|run| run.outcome.status)),
            "machine": project.machine_title(&task.machine),
            "technique": task.technique.title(),
            "message": worst.map(|run| plain(&run.outcome.summary)),
            "affects": catalogue.affected_by(&task.id).map(|it| &*it.id).collect::<Json>(),
            "seconds": runs.iter().map(|run| run.outcome.elapsed.as_secs_f64()).sum::<f64>(),
        })
    });
    json!({
        "requirements": requirements.collect::<Json>(),
        "obligations": obligations.collect::<Json>(),
        "tasks": tasks.collect::<Json>(),
        "left_out": catalogue.left_out,
    })
}
