//! After a save has failed: trying again, or writing a copy elsewhere.

use std::path::PathBuf;

use skep_kernel::{Project, Report};

use super::plain_report;
use super::prompt::claim;
use crate::window::App;
use crate::window::question::{Question, Unsaved};
use crate::window::session::{Notice, Session};

impl App {
    fn own_path(&self, unsaved: Unsaved) -> Option<PathBuf> {
        let workspace = self.workspace()?;
        match unsaved {
            Unsaved::Source => workspace.editor.shown().map(|buffer| buffer.source.path.clone()),
            Unsaved::Project => Some(workspace.store.project_path.clone()),
        }
    }

    pub(super) fn report_unsaved(&mut self, unsaved: Unsaved, reason: &str) {
        self.notify(Notice::warning(reason));
        let Some(path) = self.own_path(unsaved).filter(|_| self.overlay.is_none()) else { return };
        self.ask(Question::SaveElsewhere(unsaved));
        if let Some(prompt) = self.prompt_mut() {
            (prompt.text, prompt.folder) = (path.display().to_string(), path.parent().map(ToOwned::to_owned));
            prompt.objection = Some(plain_report(reason));
        }
    }

    /// `replaceable` is the file that the user has been asked about.
    pub(super) fn save_to(
        &mut self,
        unsaved: Unsaved,
        path: PathBuf,
        replaceable: &mut Option<PathBuf>,
    ) -> Result<(), Report> {
        if self.own_path(unsaved).as_ref() == Some(&path) {
            match unsaved {
                Unsaved::Source => self.save_source(false),
                Unsaved::Project => self.in_session(|session| session.workspace.store.wants_project = true),
            }
            return Ok(());
        }
        let path = claim(path, replaceable, "Save")?;
        let save = |project| Project { drafts: Vec::new(), ..project }.save(&path).map(drop);
        let written = match unsaved {
            Unsaved::Source => self.workspace().and_then(|it| it.editor.shown()).map(|buffer| buffer.save_copy(&path)),
            Unsaved::Project => self.visible_session().map(Session::contents).map(|it| save(it.into_project())),
        };
        let Some(written) = written else { return Ok(()) };
        written.map_err(|error| plain_report(&format!("The copy was not saved: {error}")))?;
        self.notify(Notice::plain(format!("Saved a copy as {}", path.display())));
        Ok(())
    }
}
