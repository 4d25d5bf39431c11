//! Questions to the user, and what their answers do.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use skep_kernel::{Expression, Report, Trace, Type, graph, picture};

use super::files::plain_report;
use crate::window::App;
use crate::window::app::{Overlay, Prompt};
use crate::window::file_dialog::{self, FileAnswer, FileRequest};
use crate::window::origin::{Origin, typed_path};
use crate::window::question::{Input, Output, Question};
use crate::window::saved::absolute;
use crate::window::session::{Run, SectionKind, Session, Watch};
use crate::window::task::{Progress, Task};
use crate::window::widgets::grouped;

const MOST_STEPS: usize = 1_000_000;
const NO_DIALOG: &str = "This desktop offers no file dialog, so type or paste the path.";

impl App {
    pub(super) fn ask(&mut self, question: Question) {
        let beside = self.session.as_ref().and_then(|session| namesake(session, question)).map(|it| absolute(&it));
        let text = match (question, &self.session) {
            (Question::BranchName(tip), Some(session)) => session.history.branch_name(tip),
            (Question::Caption(node), Some(session)) => session.history.caption(node).to_owned(),
            (Question::Export(output), _) if let Some(stem) = beside.as_ref().and_then(|it| it.file_stem()) => {
                format!("{}.{}", stem.display(), self.file_ending(output))
            }
            (Question::StepCount, _) => "100".to_owned(),
            _ => String::new(),
        };
        self.overlay = Some(Overlay::Prompt(Prompt {
            question,
            text,
            preface: None,
            formula: None,
            submitted: false,
            folder: beside.and_then(|file| Some(file.parent()?.to_owned())),
            replaceable: None,
            objection: None,
        }));
    }

    fn file_ending(&self, output: Output) -> &'static str {
        match output {
            Output::Trace => Trace::EXTENSION,
            Output::TimedTrace => "timed.json",
            Output::Table => "csv",
            Output::Picture => "html",
            Output::Graph => "graph.svg",
            Output::Matrix => self.matrices.file_ending(),
            Output::Figures => "space.csv",
            Output::Report => "report.html",
        }
    }

    pub(super) fn prompt_mut(&mut self) -> Option<&mut Prompt> {
        if let Some(Overlay::Prompt(prompt)) = &mut self.overlay { Some(prompt) } else { None }
    }

    pub(super) fn edit_prompt(&mut self, text: String) {
        if let Some(prompt) = self.prompt_mut() {
            (prompt.text, prompt.formula, prompt.submitted) = (text, None, false);
            (prompt.replaceable, prompt.objection) = (None, None);
        }
    }

    pub(super) fn submit_prompt(&mut self) {
        let Some(Overlay::Prompt(prompt)) = &mut self.overlay else { return };
        prompt.submitted = !prompt.text.trim().is_empty() || prompt.question.takes_blank();
        if let Some(session) = self.session.as_ref().filter(|_| prompt.submitted && prompt.question.wants_formula()) {
            let text = prompt.text.clone();
            prompt.formula =
                Some(session.engine.spawn(move |engine| engine.animator().expression(&text).map(Arc::new)));
        }
    }

    /// Shows the file dialog for the prompt, or without one, for something to open.
    pub(super) fn browse(&mut self, ctx: &egui::Context) {
        let recent = self.saved.recent.first().and_then(|path| path.parent()).map(ToOwned::to_owned);
        let prompt = self.prompt_mut();
        let question = prompt.as_ref().map_or(Question::Read(Input::Model), |prompt| prompt.question);
        let request = FileRequest {
            title: if question == Question::Read(Input::Model) { "Open" } else { question.wording().title },
            folder: prompt.as_ref().and_then(|prompt| prompt.folder.clone()).or(recent),
            extensions: question.extensions(),
            new_name: prompt.filter(|_| matches!(question, Question::Export(_))).map(|prompt| prompt.text.clone()),
        };
        self.browsing.get_or_insert_with(|| (question, file_dialog::ask(ctx, self.file_dialog, request)));
    }

    pub(super) fn poll_browsing(&mut self) {
        let Some((question, dialog)) = &self.browsing else { return };
        let (question, answer) = match dialog.try_recv() {
            Err(TryRecvError::Empty) => return,
            answer => (*question, answer.unwrap_or(FileAnswer::Unavailable)),
        };
        self.browsing = None;
        // The window stays usable beside the dialog, so the prompt may have gone.
        if !matches!(answer, FileAnswer::Cancelled) && self.prompt_mut().is_none_or(|it| it.question != question) {
            self.ask(question);
        }
        match (answer, self.prompt_mut()) {
            (FileAnswer::Picked(path), _) if question == Question::Read(Input::Model) => self.open(Origin::File(path)),
            (FileAnswer::Picked(path), Some(prompt)) => {
                (prompt.text, prompt.replaceable, prompt.submitted) = (path.display().to_string(), Some(path), true);
            }
            (FileAnswer::Unavailable, Some(prompt)) => prompt.preface = Some(NO_DIALOG),
            _ => {}
        }
    }

    pub(super) fn poll_prompt(&mut self) {
        let is_answered = |it: &Prompt| it.submitted && !it.formula.as_ref().is_some_and(Task::is_working);
        if let Some(Overlay::Prompt(mut prompt)) =
            self.overlay.take_if(|it| matches!(it, Overlay::Prompt(it) if is_answered(it)))
            && let Err(objection) = self.accept(&mut prompt)
        {
            self.overlay = Some(Overlay::Prompt(Prompt { submitted: false, objection: Some(objection), ..prompt }));
        }
    }

    fn accept(&mut self, prompt: &mut Prompt) -> Result<(), Report> {
        let text = prompt.text.trim();
        let path = prompt.folder.clone().unwrap_or_default().join(typed_path(text));
        match (prompt.question, &mut self.session) {
            (Question::Read(Input::Model), _) => self.open(Origin::File(path)),
            (Question::SaveElsewhere(unsaved), _) => self.save_to(unsaved, path, &mut prompt.replaceable)?,
            (_, None) => {}
            (Question::Read(Input::Machine), _) => self.add_machine(path)?,
            (Question::Read(Input::Glue | Input::Simulation), _) if !path.exists() => {
                return Err(plain_report("There is no such file"));
            }
            (Question::Read(Input::Glue), _) => self.choose_glue(Some(path).filter(|_| !text.is_empty())),
            (Question::Read(Input::Simulation), _) => self.choose_simulation(Some(path).filter(|_| !text.is_empty())),
            (Question::Export(output), _) => self.accept_export(output, path, &mut prompt.replaceable)?,
            (Question::BranchName(tip), Some(session)) => session.history.name_branch(tip, text),
            (Question::Caption(node), Some(session)) => session.history.set_caption(node, text),
            (Question::StepCount, Some(session)) => {
                let count = text.replace([',', '_'], "").parse().ok().filter(|count| (1..=MOST_STEPS).contains(count));
                let objection = || plain_report(&format!("Type a number from 1 to {}", grouped(MOST_STEPS)));
                session.start_run(count.ok_or_else(objection)?, None);
            }
            (Question::Goal, Some(session)) => session.start_run(Run::GOAL_LIMIT, Some(predicate(prompt)?)),
            (Question::State, Some(session)) => {
                predicate(prompt)?;
                session.seek(text);
            }
            (Question::Watch, Some(session)) => {
                let watch = Watch::compiled(text, formula(prompt)?);
                session.watches.retain(|known| known.text != watch.text);
                session.watches.push(watch);
                session.view.collapsed.remove(&SectionKind::Watches);
                session.watches_changed();
            }
        }
        Ok(())
    }

    fn accept_export(
        &mut self,
        output: Output,
        path: PathBuf,
        replaceable: &mut Option<PathBuf>,
    ) -> Result<(), Report> {
        let mut claim = |path| claim(path, replaceable, "Export");
        let usual = with_extension(path.clone(), Question::Export(output).extensions()[0]);
        match output {
            Output::Trace | Output::Table => self.export(claim(usual)?),
            Output::TimedTrace => self.export_timed_trace(claim(usual)?),
            Output::Report => self.export_report(claim(usual)?),
            Output::Figures => self.export_graph(claim(usual)?, None),
            Output::Picture => {
                let format = picture::Format::of(&path).map_err(|why| plain_report(&why))?;
                self.export_picture(claim(path)?, format);
            }
            Output::Graph => {
                let format = graph::Format::of(&path).map_err(|why| plain_report(&why))?;
                self.export_graph(claim(path)?, Some(format));
            }
            Output::Matrix => {
                let format = graph::Format::of(&path).ok().filter(|_| self.matrices.has_drawing());
                self.export_matrix(claim(if format.is_some() { path } else { usual })?, format);
            }
        }
        Ok(())
    }
}

/// Refuses a file that exists, until the user asks for it a second time.
pub(super) fn claim(path: PathBuf, replaceable: &mut Option<PathBuf>, verb: &str) -> Result<PathBuf, Report> {
    if path.exists() && replaceable.replace(path.clone()).as_ref() != Some(&path) {
        return Err(plain_report(&format!("That file exists. {verb} again to replace it")));
    }
    Ok(path)
}

/// The file beside which the answer is sought, and after which it is named.
fn namesake(session: &Session, question: Question) -> Option<PathBuf> {
    match question {
        Question::Read(Input::Machine) | Question::Export(Output::Report) => {
            Some(session.workspace.store.project_path.clone())
        }
        Question::Read(Input::Glue | Input::Simulation) | Question::Export(_) => Some(session.workspace.namesake()),
        _ => None,
    }
}

fn with_extension(mut path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case(extension)) {
        path.add_extension(extension);
    }
    path
}

fn predicate(prompt: &Prompt) -> Result<Arc<Expression>, Report> {
    let objection = || plain_report("This is an expression. Compare it with something to make a predicate");
    Some(formula(prompt)?).filter(|formula| *formula.ty() == Type::Predicate).ok_or_else(objection)
}

fn formula(prompt: &Prompt) -> Result<Arc<Expression>, Report> {
    match prompt.formula.as_ref().map(Task::progress) {
        Some(Progress::Done(result)) => result.clone(),
        Some(Progress::Failed(reason)) => Err(plain_report(reason)),
        Some(Progress::Working) | None => Err(plain_report("The formula has not been read yet")),
    }
}
