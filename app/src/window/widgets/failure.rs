//! Why a pane's work gave no result, and the way to start it again.

use egui::Ui;

use super::{filled_button, placeholder};
use crate::window::command::Command;
use crate::window::message::Outbox;

pub fn failure(ui: &mut Ui, reason: &str, out: &mut Outbox) {
    placeholder(ui, reason);
    if ui.vertical_centered(|ui| filled_button(ui, "Try again", false)).inner.clicked() {
        out.send(Command::Retry);
    }
}
