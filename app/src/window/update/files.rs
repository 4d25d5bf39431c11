//! Opening and closing models.

use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use skep_kernel::{Diagnostic, Report, Sources};

use crate::window::App;
use crate::window::app::{Failure, Loading};
use crate::window::file_dialog::{self, Answer};
use crate::window::message::Question;
use crate::window::origin::Origin;
use crate::window::session::{Engine, Loaded, Session};
use crate::window::task::Progress;

impl App {
    pub(in crate::window) fn open(&mut self, origin: Origin) {
        let (source, settings) = (origin.clone(), self.settings.clone());
        let task = self.workers.spawn(move || source.load(&settings).map(|model| Arc::new(Loaded::new(model))));
        self.loading = Some(Loading { origin, task });
        self.overlay = None;
    }

    /// Closes what is in front: the attempt to open a model, or else the model.
    pub(super) fn close(&mut self) {
        if self.loading.take().is_none() && self.failure.take().is_none() {
            self.session = None;
        }
    }

    pub(super) fn show_file_dialog(&mut self, ctx: &egui::Context) {
        let folder = self.saved.recent.first().and_then(|path| path.parent()).map(ToOwned::to_owned);
        self.file_dialog.get_or_insert_with(|| file_dialog::ask(ctx, folder));
    }

    pub(super) fn poll_file_dialog(&mut self) {
        match self.file_dialog.as_ref().map(|dialog| dialog.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(Answer::Picked(path))) => self.open(Origin::File(path)),
            Some(Ok(Answer::Cancelled)) => {}
            Some(Ok(Answer::Unavailable) | Err(TryRecvError::Disconnected)) => {
                self.ask(Question::Path, Some("This desktop offers no file dialog, so type or paste the path."));
            }
        }
        self.file_dialog = None;
    }

    pub(super) fn poll_loading(&mut self) {
        let Some(Loading { origin, task }) = self.loading.take_if(|loading| !loading.task.is_working()) else { return };
        if let Origin::File(path) = &origin
            && path.is_file()
        {
            self.saved.remember(path);
        }
        self.failure = match task.progress() {
            Progress::Done(Ok(loaded)) => {
                let (loaded, workers) = (loaded.clone(), self.workers.clone());
                self.session = Some(Session::new(origin, Engine { loaded, workers, notation: self.saved.notation() }));
                None
            }
            Progress::Done(Err(report)) => Some(Failure { origin, report: report.clone() }),
            Progress::Failed(reason) => Some(Failure { origin, report: plain_report(reason) }),
            Progress::Working => None,
        };
    }
}

pub(super) fn plain_report(message: &str) -> Report {
    Report { sources: Sources::default(), diagnostics: vec![Diagnostic::error(None, message)] }
}
