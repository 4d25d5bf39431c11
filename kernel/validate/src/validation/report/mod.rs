//! The results as one HTML file that needs no other, and runs no script.

mod evidence;
mod html;

use std::sync::Arc;

use itertools::Itertools;

use super::{Mention, Requirement, Results, Run, Status};
use crate::Project;
use evidence::Gallery;
use html::{badge, escaped, link, message, row};

struct Page<'a> {
    project: &'a Project,
    results: &'a Results,
    runs: Vec<&'a Arc<Run>>,
}

pub fn report(title: &str, project: &Project, results: &Results) -> String {
    let (catalogue, title) = (&project.validation, escaped(title));
    let page = Page { project, results, runs: results.runs(catalogue) };
    let requirements = || catalogue.requirements.iter().enumerate();
    let overview = requirements().map(|(index, it)| {
        row(2, [badge(results.of_requirement(it)), link(&format!("r{index}"), &it.id), escaped(&it.text)])
    });
    let loose = catalogue.loose_tasks().map(|task| match results.0.get(&task.id) {
        Some(judgement) => judgement.mentions.iter().map(|mention| page.mention(mention)).join(""),
        None => page.mention(&Mention { task: task.id.clone(), run: None }),
    });
    let left_out = catalogue.left_out.iter().map(|it| format!("<li>{}</li>\n", message(it)));
    let mut gallery = Gallery::default();
    // What failed is first in line for pictures.
    let runs = page.runs.iter().enumerate().sorted_by_key(|(_, run)| std::cmp::Reverse(run.outcome.status));
    let chapters = [
        chapter("Requirements", "table", overview),
        chapter("Obligations", "div", requirements().map(|(index, it)| page.requirement(index, it))),
        chapter("Tasks without an obligation", "table", loose),
        chapter("Evidence", "div", runs.map(|(index, run)| page.evidence(index, run, &mut gallery))),
        chapter("Left out of the import", "ul", left_out),
    ];
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Validation of {title}</title>
<style>
{}</style>
<h1>Validation of {title}</h1>
<p>{} {}</p>
{}<p class="quiet">Written by Skep {}.</p>
</html>
"#,
        include_str!("style.css"),
        badge(Some(results.overall(catalogue))),
        results.tallies(catalogue).join(". "),
        chapters.concat(),
        env!("CARGO_PKG_VERSION"),
    )
}

/// Nothing if it has no parts.
fn chapter(title: &str, element: &str, parts: impl Iterator<Item = String>) -> String {
    let body: String = parts.collect();
    if body.is_empty() { body } else { format!("<h2>{title}</h2>\n<{element}>\n{body}</{element}>\n") }
}

impl Page<'_> {
    fn requirement(&self, index: usize, requirement: &Requirement) -> String {
        let obligations = requirement.obligations.iter().map(|obligation| {
            let judgement = self.results.0.get(&obligation.formula);
            let objection = judgement.and_then(|it| it.objection.as_deref()).map(message).unwrap_or_default();
            let formula = format!("<code>{}</code> {objection}", escaped(&obligation.formula));
            let own = [badge(judgement.map(|it| it.status)), format!("<b>{}</b>", escaped(&obligation.id)), formula];
            row(2, own) + &judgement.iter().flat_map(|it| &it.mentions).map(|it| self.mention(it)).join("")
        });
        let body = match requirement.obligations.is_empty() {
            true => r#"<p class="quiet">It has no obligation.</p>"#.to_owned(),
            false => format!("<table>\n{}</table>", obligations.collect::<String>()),
        };
        let (id, text) = (escaped(&requirement.id), escaped(&requirement.text));
        let badge = badge(self.results.of_requirement(requirement));
        format!("<section id=\"r{index}\"><h3>{id} {badge}</h3><p>{text}</p>\n{body}</section>\n")
    }

    fn mention(&self, Mention { task, run }: &Mention) -> String {
        let title = self.project.validation.task(task).map_or("No such task", |it| it.technique.title());
        let Some(run) = run else { return row(2, [badge(None), escaped(task), title.into()]) };
        let index = self.runs.iter().position(|it| Arc::ptr_eq(it, run)).unwrap_or_default();
        let summary = format!("{title}: {}", message(&run.outcome.summary));
        row(2, [badge(Some(run.outcome.status)), link(&format!("e{index}"), task), summary])
    }

    fn evidence(&self, index: usize, run: &Run, gallery: &mut Gallery) -> String {
        let (catalogue, outcome) = (&self.project.validation, &run.outcome);
        let Some(task) = catalogue.task(&run.task) else { return String::new() };
        let place = escaped(&run.circumstances(task, &self.project.machine_title(&task.machine)));
        let affected = catalogue.affected_by(&task.id).map(|requirement| {
            let index = catalogue.requirements.iter().position(|it| it.id == requirement.id).unwrap_or_default();
            link(&format!("r{index}"), &requirement.id)
        });
        let verb = if outcome.status == Status::Passed { "Serves" } else { "Affects" };
        let affected =
            Some(affected.collect_vec()).filter(|it| !it.is_empty()).map(|it| format!("{verb} {}", it.join(", ")));
        let lines = [
            escaped(&task.note),
            message(&task.technique.detail()),
            format!("<b>Result:</b> {}", message(&outcome.summary)),
        ];
        let lines = lines.into_iter().chain(affected).filter(|it| !it.is_empty()).map(|it| format!("<p>{it}</p>\n"));
        format!(
            "<section id=\"e{index}\"><h3>{} {}</h3><p class=\"quiet\">{place}</p>\n{}{}</section>\n",
            escaped(&task.id),
            badge(Some(outcome.status)),
            lines.collect::<String>(),
            gallery.show(run),
        )
    }
}
