//! Getting the user's work onto the disk.

use std::path::PathBuf;

use itertools::Itertools;

use crate::window::App;
use crate::window::question::Unsaved;
use crate::window::session::{Notice, Session};
use crate::window::task::GRACE;
use crate::window::workspace::{Receipt, Workspace};

impl App {
    /// Whether everything would survive a crash.
    pub fn is_kept(&self) -> bool {
        self.workspace().is_none_or(|it| !it.store.is_writing() && it.store.has_written(self.revision(it)))
    }

    fn revision(&self, workspace: &Workspace) -> (u64, u64) {
        (workspace.revision, self.visible_session().map_or(0, |session| session.history.revision()))
    }

    /// Starts a write once one is due.
    pub(in crate::window) fn keep(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_leave() {
            ctx.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        }
        if self.settings_file.lacks_choices(&self.saved) {
            self.keep_settings();
        }
        self.finish_write(false);
        let Some(store) = self.workspace().map(|it| &it.store).filter(|_| !self.is_kept()) else { return };
        ctx.request_repaint_after(store.delay().max(GRACE));
        if !store.is_writing() && store.delay().is_zero() {
            self.start_write();
        }
    }

    pub(in crate::window) fn keep_settings(&mut self) {
        if let Err(error) = self.settings_file.write(self.workers.context(), &mut self.saved) {
            self.notify(Notice::warning(format!("The window's settings were not saved: {error}")));
        }
    }

    /// Returns when everything is written.
    pub(in crate::window) fn keep_now(&mut self) {
        self.finish_write(true);
        if !self.is_kept() || self.workspace().is_some_and(|it| it.store.needs_rewrite()) {
            self.start_write();
            self.finish_write(true);
        }
    }

    /// Writes everything. If work would be lost all the same, the user is told, and has to ask again.
    pub(super) fn may_leave(&mut self) -> bool {
        self.keep_now();
        let has_work = self.workspace().is_some_and(|it| {
            it.editor.is_edited() || self.visible_session().is_some() && !it.store.has_saved(self.revision(it))
        });
        let Some(why) = self.workspace_mut().filter(|_| has_work).and_then(|it| it.store.warn()) else { return true };
        let warning = Notice::warning(format!("Unsaved work would be lost. Save it, or do that again to leave: {why}"));
        self.notify(warning);
        false
    }

    fn start_write(&mut self) {
        let Some(workspace) = self.workspace() else { return };
        let contents = self.visible_session().map_or_else(|| workspace.contents(None), Session::contents);
        let revision = self.revision(workspace);
        if let Some(workspace) = self.workspace_mut() {
            workspace.store.write(revision, contents);
        }
    }

    fn finish_write(&mut self, wait: bool) {
        let Some(workspace) = self.workspace_mut() else { return };
        let Some(Receipt { project, recovery }) = workspace.store.finish(wait) else { return };
        let name = workspace.store.project_path.file_name().unwrap_or_default().display().to_string();
        match (project, recovery) {
            (Some(Err(error)), _) => self.report_unsaved(Unsaved::Project, &format!("{name} was not saved: {error}")),
            (Some(Ok(())), _) => self.notify(Notice::plain(format!("Saved {name}"))),
            (None, Err(error)) => {
                self.notify(Notice::warning(format!("Unsaved work would not survive a restart: {error}")))
            }
            (None, Ok(())) => {}
        }
    }

    /// Writes the current branch as a trace or a table.
    pub(super) fn export(&mut self, path: PathBuf) {
        let Some(Session { history, watches, engine, .. }) = &self.session else { return };
        let (snapshot, name) = (history.snapshot_of(&[history.tip()]), history.branch_name(history.tip()));
        let watches = watches.clone();
        self.exports.push(engine.spawn(move |engine| {
            let watches = watches.iter().filter_map(|it| Some((&*it.text, it.expression()?))).collect_vec();
            Notice::of_export(&path, skep_kernel::export(&path, engine.animator(), &snapshot, &name, &watches))
        }));
    }

    pub(super) fn poll_exports(&mut self) {
        for task in self.exports.extract_if(.., |task| !task.is_working()).collect_vec() {
            self.notify(task.take().unwrap_or_else(Notice::warning));
        }
    }
}
