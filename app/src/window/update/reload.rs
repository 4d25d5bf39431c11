//! Loading the open model again, and replaying its history.

use std::path::PathBuf;

use skep_kernel::{Report, Settings};

use super::plain_report;
use crate::window::App;
use crate::window::app::Overlay;
use crate::window::question::Question;
use crate::window::session::{Notice, Session};
use crate::window::task::Task;
use crate::window::widgets::counted;
use crate::window::workspace::{Build, Built};

pub struct Reloading {
    /// Of the history and the number of watches. If they change meanwhile, the replay is out of date.
    revision: (u64, usize),
    trace: Option<PathBuf>,
    task: Task<Result<Reloaded, Report>>,
}

enum Reloaded {
    Files(Build),
    /// The model is the same, and the history has gained a trace.
    Trace {
        built: Built,
        needs_prob_defaults: bool,
    },
}

impl App {
    /// Reads the files again, or with a trace, adds that to the history.
    pub(super) fn reload(&mut self, trace: Option<PathBuf>) {
        let Some(session) = self.visible_session() else {
            return self.origin().cloned().into_iter().for_each(|origin| self.open(origin));
        };
        let (contents, path) = (session.contents(), trace.clone());
        let task = session.engine.spawn(move |engine| {
            let mut project = contents.into_project();
            let Some(path) = path else { return Ok(Reloaded::Files(Build::new(&project, engine.notation))) };
            Built::add_trace(&mut project, &path)?;
            let built = Built::new(engine.loaded.clone(), &project, engine.notation);
            let is_in_doubt = !built.history.is_faithful() && !std::mem::replace(&mut project.prob_defaults, true);
            let replays = || Build::new(&project, engine.notation).result.is_ok_and(|it| it.history.is_faithful());
            Ok(Reloaded::Trace { needs_prob_defaults: is_in_doubt && replays(), built })
        });
        self.reloading = Some(Reloading { revision: (session.history.revision(), session.watches.len()), trace, task });
        self.in_session(|session| session.run = None);
    }

    pub(super) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let Some(workspace) = self.workspace_mut() else { return };
        change(&mut workspace.settings);
        workspace.revision += 1;
        // From here on the user's choice counts, not the command line's.
        self.settings = Settings::default();
        self.reload(None);
    }

    pub(super) fn poll_files(&mut self) {
        if let Some(workspace) = self.workspace_mut() {
            workspace.editor.poll();
        }
        if let Some(Reloading { revision, trace, task }) = self.reloading.take_if(|it| !it.task.is_working()) {
            match &self.session {
                Some(session) if revision != (session.history.revision(), session.watches.len()) => self.reload(trace),
                _ => self.finish_reload(task.take().unwrap_or_else(|why| Err(plain_report(&why)))),
            }
        }
        if self.reloading.is_none() && self.workspace().is_some_and(|workspace| workspace.take_file_change()) {
            self.reload(None);
        }
    }

    fn finish_reload(&mut self, result: Result<Reloaded, Report>) {
        let Some(mut session) = self.session.take() else { return };
        let checked_from = session.check.as_ref().filter(|it| !it.was_paused()).map(|it| it.prefix.len());
        match result {
            Ok(Reloaded::Trace { built, needs_prob_defaults }) => {
                session = session.replace(built);
                session.notice = Some(match needs_prob_defaults {
                    true => {
                        Notice::warning("This trace replays only with ProB's defaults, which are in the Check menu")
                    }
                    false => session.replay_notice("Opened the trace"),
                });
            }
            Ok(Reloaded::Files(build)) => {
                session.workspace.take_in(&build, &self.workers);
                session.is_stale = build.result.is_err();
                session.notice = None;
                if let Ok(built) = build.result {
                    session = session.replace(built);
                    session.notice = Some(session.replay_notice("Reloaded"));
                    if let Some(start) = checked_from {
                        session.check_quietly(start);
                    }
                }
            }
            Err(report) => {
                let place = |span| {
                    report.sources.locate(span).map(|(it, at)| format!("{}, line {}: ", it.file_name(), at.line))
                };
                let text =
                    report.diagnostics.first().map(|it| format!("{}{it}", it.span.and_then(place).unwrap_or_default()));
                session.notice = text.map(Notice::warning);
            }
        }
        self.session = Some(session);
        // These name a step by its place in the history before.
        self.overlay.take_if(|overlay| {
            matches!(overlay, Overlay::Prompt(it) if matches!(it.question, Question::BranchName(_) | Question::Caption(_)))
        });
    }
}

impl Session {
    /// Says how the history has replayed, after `what` was done.
    pub(super) fn replay_notice(&self, what: &str) -> Notice {
        let nodes = || self.history.rails().rows.iter().map(|row| row.node);
        let misfits = nodes().filter(|&node| self.history.misfit(node).is_some_and(|it| it.cause.is_some())).count();
        let remarked = nodes().filter(|&node| !self.history.remarks(node).is_empty()).count();
        match (misfits, remarked) {
            (0, 0) => Notice::plain(format!("{what}. Every step replays")),
            (0, _) => Notice::warning(format!("{what}. Not as recorded: {}", counted(remarked, "step"))),
            (1, _) => Notice::warning(format!("{what}. 1 step no longer fits")),
            _ => Notice::warning(format!("{what}. {} no longer fit", counted(misfits, "step"))),
        }
    }
}
