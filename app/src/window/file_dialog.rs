//! The desktop's file dialog, on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// A desktop without a dialog answers like a user who cancels, only faster than any user can.
const FASTEST_CANCEL: Duration = Duration::from_millis(400);

pub struct FileRequest {
    pub title: &'static str,
    pub folder: Option<PathBuf>,
    pub extensions: &'static [&'static str],
    /// The name to suggest, if the file is to be written.
    pub new_name: Option<String>,
}

pub enum FileAnswer {
    Picked(PathBuf),
    Cancelled,
    Unavailable,
}

/// Returns when the user has answered.
pub type FileDialog = fn(FileRequest) -> FileAnswer;

pub fn native(request: FileRequest) -> FileAnswer {
    let asked = Instant::now();
    let dialog = rfd::FileDialog::new()
        .set_title(request.title)
        .add_filter(request.extensions.join(", "), request.extensions)
        .add_filter("All files", &["*"]);
    let dialog = request.folder.into_iter().fold(dialog, rfd::FileDialog::set_directory);
    let picked = match request.new_name {
        Some(name) => dialog.set_file_name(name).save_file(),
        None => dialog.pick_file(),
    };
    let unpicked = if asked.elapsed() < FASTEST_CANCEL { FileAnswer::Unavailable } else { FileAnswer::Cancelled };
    picked.map_or(unpicked, FileAnswer::Picked)
}

pub fn ask(ctx: &egui::Context, dialog: FileDialog, request: FileRequest) -> Receiver<FileAnswer> {
    let (reply, answer) = channel();
    let ctx = ctx.clone();
    std::thread::spawn(move || {
        if reply.send(dialog(request)).is_ok() {
            ctx.request_repaint();
        }
    });
    answer
}
