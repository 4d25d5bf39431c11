//! Changes to the open model's history and view.

use std::sync::Arc;

use skep_kernel::{Expression, History, Step};

use crate::window::message::SessionMessage;
use crate::window::session::{Notice, Picker, Run, Session};
use crate::window::widgets::counted;

impl Session {
    pub(super) fn apply(&mut self, message: SessionMessage) {
        match message {
            SessionMessage::Take { from, step } if from == self.history.cursor() => {
                self.change_history(|history| history.take(step));
            }
            SessionMessage::Take { .. } => {}
            SessionMessage::GoTo(node) => self.change_history(|history| history.go_to(node)),
            SessionMessage::DeleteBranch(tip) => {
                let what = format!("“{}”", self.history.branch_name(tip));
                self.delete(&what, |history| history.delete_branch(tip));
            }
            SessionMessage::DeleteFrom(node) => {
                let what = format!("step {} and what followed", self.history.depth(node));
                self.delete(&what, |history| history.delete_from(node));
            }
            SessionMessage::FilterOperations(text) => self.view.operation_filter = text,
            SessionMessage::OpenPicker(action) if self.offers.is_current() => {
                self.picker = Some(Picker::new(&self.engine, self.history.cursor(), self.state(), action));
            }
            SessionMessage::OpenPicker(_) => {}
            SessionMessage::FilterPicker(filter) => {
                if let Some(picker) = &mut self.picker {
                    picker.set_filter(&self.engine, filter);
                }
            }
            SessionMessage::ExtendPicker => self.picker.iter_mut().for_each(|picker| picker.extend(&self.engine)),
            SessionMessage::ClosePicker => self.picker = None,
            SessionMessage::FilterState(text) => self.view.state_filter = text,
            SessionMessage::ToggleSection(kind) => {
                if !self.view.collapsed.remove(&kind) {
                    self.view.collapsed.insert(kind);
                }
            }
            SessionMessage::Unfold(path, parts) => {
                let unfolded = Arc::make_mut(&mut self.view.unfolded);
                match parts {
                    0 => unfolded.remove(&path),
                    _ => unfolded.insert(path, parts),
                };
                self.relist(true);
            }
            SessionMessage::RemoveWatch(text) => {
                self.watches.retain(|watch| watch.text != text);
                self.relist(true);
            }
        }
    }

    pub(super) fn start_run(&mut self, limit: usize, goal: Option<Arc<Expression>>) {
        self.run = Some(Run::new(&self.engine, self.state().clone(), limit, goal));
        self.notice = None;
    }

    pub(super) fn stop_run(&mut self) {
        self.notice =
            self.run.take().map(|run| Notice::plain(format!("Stopped after {}", counted(run.taken, "random step"))));
        self.follow_cursor();
    }

    pub(super) fn undo_delete(&mut self) {
        self.change_history(History::undo_delete);
    }

    fn delete(&mut self, what: &str, delete: impl FnOnce(&mut History<Step>) -> bool) {
        if self.change_history(delete) {
            self.notice = Some(Notice { offers_undo: true, ..Notice::plain(format!("Deleted {what}")) });
        }
    }

    /// The user takes over from a run, whose steps would no longer start at the cursor.
    fn change_history<T>(&mut self, change: impl FnOnce(&mut History<Step>) -> T) -> T {
        (self.run, self.notice) = (None, None);
        let result = change(&mut self.history);
        self.follow_cursor();
        result
    }
}
