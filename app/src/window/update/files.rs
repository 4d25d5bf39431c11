//! Opening and closing models.

use std::path::PathBuf;

use skep_kernel::{Diagnostic, Report, event_b};

use crate::window::App;
use crate::window::app::{Failure, Loading, Overlay};
use crate::window::origin::Origin;
use crate::window::panes::source_text_id;
use crate::window::session::{Engine, Notice, Session};
use crate::window::simulation::is_simulation_file;
use crate::window::workspace::Opened;

impl App {
    pub(in crate::window) fn open(&mut self, origin: Origin) {
        if let Origin::File(path) = &origin
            && self.visible_session().is_some()
            && is_simulation_file(path)
        {
            self.overlay = None;
            return self.choose_simulation(Some(path.clone()));
        }
        if let Some(glue) = origin.glue().filter(|_| self.visible_session().is_some()) {
            self.overlay = None;
            return self.choose_glue(Some(glue.to_owned()));
        }
        match origin.trace() {
            Some(trace) if self.visible_session().is_some() => self.reload(Some(trace.to_owned())),
            Some(_) => {
                let report = plain_report("A trace needs a model. Open the model first, and then the trace");
                self.keep_now();
                self.failure = Some(Failure { origin, report, workspace: None, notice: None });
            }
            None => {
                let trace =
                    if let Some(Overlay::Chooser(chooser)) = self.overlay.take() { chooser.trace } else { None };
                self.open_with(origin, trace);
            }
        }
        self.overlay = None;
    }

    pub(in crate::window) fn open_with(&mut self, origin: Origin, trace: Option<PathBuf>) {
        if let Some(project) = origin.rodin_project() {
            return self.offer_components(project, trace);
        }
        // What is opened may be what is open, and must find the latest work.
        if !self.may_leave() {
            return;
        }
        let (source, data, settings) = (origin.clone(), self.data.clone(), self.settings.clone());
        let (replayed, notation, workers) = (trace.clone(), self.saved.notation(), self.workers.clone());
        let task = self.workers.spawn(move || {
            let path =
                source.path(&data).map_err(|it| plain_report(&format!("cannot write to {}: {it}", data.display())))?;
            Opened::new(&path, replayed.as_deref(), &data, &settings, notation, &workers)
        });
        self.loading = Some(Loading { origin, trace, task });
    }

    /// Closes what is in front: the attempt to open a model, or else the model.
    pub(super) fn close(&mut self) {
        if self.may_leave() && self.loading.take().is_none() && self.failure.take().is_none() {
            (self.session, self.reloading) = (None, None);
        }
    }

    pub(super) fn poll_loading(&mut self) {
        let Some(Loading { origin, trace, task }) = self.loading.take_if(|it| !it.task.is_working()) else { return };
        if let Origin::File(path) = &origin
            && (path.is_file() || event_b::on_disk(path) != *path)
        {
            self.saved.remember(path);
        }
        let Opened { mut workspace, result, warning } = match task.take().unwrap_or_else(|why| Err(plain_report(&why)))
        {
            Ok(opened) => opened,
            Err(report) => return self.failure = Some(Failure { origin, report, workspace: None, notice: None }),
        };
        // Two workspaces must never write one recovery file.
        if result.is_ok() || self.session.as_ref().is_some_and(|it| it.workspace.store.is_same(&workspace.store)) {
            (self.session, self.reloading) = (None, None);
        }
        let notice = warning.map(Notice::warning);
        self.failure = match result {
            Ok(built) => {
                let engine = Engine {
                    loaded: built.loaded.clone(),
                    workers: self.workers.clone(),
                    notation: self.saved.notation(),
                };
                let mut session = Session::new(origin, engine, workspace, built);
                let is_worth_telling = |it: &Notice| it.is_warning || trace.is_some();
                session.notice = notice.or(Some(session.replay_notice("Opened")).filter(is_worth_telling));
                self.session = Some(session);
                None
            }
            Err(report) => {
                if let Some(span) = report.diagnostics.iter().find(|it| it.is_error()).and_then(|it| it.span) {
                    workspace.editor.reveal(span, &report.sources, false);
                    workspace.editor.shown().inspect(|buffer| self.focus.request(source_text_id(buffer)));
                }
                let workspace = Some(workspace).filter(|it| !it.editor.buffers.is_empty());
                Some(Failure { origin, report, workspace, notice })
            }
        };
    }
}

pub fn plain_report(message: &str) -> Report {
    Diagnostic::error(None, message).into()
}
