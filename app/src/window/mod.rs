//! The window. Panes draw from one [`App`] and emit messages; `update` applies them; the kernel works in tasks.

mod app;
mod chrome;
mod command;
mod file_dialog;
mod focus;
mod graph;
mod look;
mod matrices;
mod message;
mod obligations;
mod origin;
mod panes;
mod picture;
mod question;
mod refinement;
mod saved;
mod screen_reader;
mod session;
mod settings_file;
mod simulation;
mod task;
mod temporal;
mod type_ahead;
mod update;
mod widgets;
mod workspace;

use std::path::PathBuf;

use skep_kernel::Settings;

pub use app::App;
pub use file_dialog::{FileAnswer, FileRequest};

const NAME: &str = "Skep";
const APP_ID: &str = "skep";

/// A pane in the middle of the window.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum StageView {
    Picture,
    Graph,
    Matrices,
    Source,
    Checks,
}

/// What the window starts with.
#[derive(Default)]
pub struct Launch {
    /// A model or a project.
    pub model: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    /// The glue for the picture, if not the one that the model names.
    pub visb: Option<PathBuf>,
    /// The simulation, if not the model's own.
    pub simb: Option<PathBuf>,
    pub present: bool,
    pub view: Option<StageView>,
    /// They override those of a project.
    pub settings: Settings,
    /// Where unsaved work and the examples are kept, if not in the user's data folder.
    pub data: Option<PathBuf>,
}

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_title(NAME)
        .with_app_id(APP_ID)
        .with_icon(look::app_icon())
        .with_inner_size([1360.0, 840.0])
        .with_min_inner_size([760.0, 480.0])
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |context: &eframe::CreationContext| App::new(&context.egui_ctx, context.storage, launch);
    eframe::run_native(NAME, options, Box::new(|context| Ok(Box::new(create(context))))).map_err(|error| {
        let reason = if has_display() { error.to_string() } else { "there is no display".to_owned() };
        format!(
            "cannot open the window: {reason}\n\
             These work without one: `skep check MODEL` and `skep eval -- FORMULA`. See `skep --help`."
        )
    })
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
