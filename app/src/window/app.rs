//! The state of the window, and one frame of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use egui::{CentralPanel, Pos2, Ui};
use skep_kernel::{Expression, Report, Settings};

use super::command::Command;
use super::file_dialog::{self, FileAnswer, FileDialog};
use super::focus::Focus;
use super::graph::Graphs;
use super::matrices::Matrices;
use super::message::{Message, Outbox};
use super::obligations::Board;
use super::origin::Origin;
use super::picture::{self, Pictures};
use super::question::Question;
use super::saved::Saved;
use super::screen_reader::ScreenReader;
use super::session::{Notice, Session};
use super::settings_file::SettingsFile;
use super::simulation::Simulator;
use super::task::{GRACE, Task, Workers};
use super::type_ahead::TypeAhead;
use super::update::{Chooser, Listing, Reloading};
use super::workspace::{Opened, Workspace};
use super::{APP_ID, Launch, NAME, chrome, look, panes};

pub struct App {
    pub(super) saved: Saved,
    pub(super) settings_file: SettingsFile,
    pub(super) settings: Settings,
    pub(super) data: PathBuf,
    pub(super) workers: Workers,
    pub(super) session: Option<Session>,
    pub(super) pictures: Pictures,
    pub(super) graphs: Graphs,
    pub(super) matrices: Matrices,
    pub(super) simulator: Simulator,
    pub(super) board: Board,
    pub(super) loading: Option<Loading>,
    pub(super) listing: Option<Listing>,
    pub(super) reloading: Option<Reloading>,
    pub(super) exports: Vec<Task<Notice>>,
    /// The last attempt to open a model, if it failed. The session before it lives on.
    pub(super) failure: Option<Failure>,
    pub(super) overlay: Option<Overlay>,
    pub(super) file_dialog: FileDialog,
    pub(super) browsing: Option<(Question, Receiver<FileAnswer>)>,
    pub(super) copying: Option<Task<String>>,
    /// Where the pointer took the last step. While it rests there, no preview hides what the step changed.
    pub(super) resting_pointer: Option<Pos2>,
    pub(super) focus: Focus,
    /// The one that last had the focus or a click.
    pub(super) pane: Option<panes::Pane>,
    type_ahead: TypeAhead,
    title: String,
}

pub struct Loading {
    pub origin: Origin,
    pub trace: Option<PathBuf>,
    pub task: Task<Result<Opened, Report>>,
}

pub struct Failure {
    pub origin: Origin,
    pub report: Report,
    /// The files, if there are any to correct.
    pub workspace: Option<Workspace>,
    pub notice: Option<Notice>,
}

pub enum Overlay {
    Palette { query: String, selected: usize },
    Prompt(Prompt),
    Chooser(Chooser),
}

pub struct Prompt {
    pub question: Question,
    pub text: String,
    /// Why the question is asked, if the user did not ask for it.
    pub preface: Option<&'static str>,
    /// The text as a formula, if the question wants one.
    pub formula: Option<Task<Result<Arc<Expression>, Report>>>,
    pub submitted: bool,
    /// Where a relative path starts, if not in the working folder.
    pub folder: Option<PathBuf>,
    /// The file that the user has agreed to replace.
    pub replaceable: Option<PathBuf>,
    pub objection: Option<Report>,
}

impl App {
    pub fn new(ctx: &egui::Context, storage: Option<&dyn eframe::Storage>, launch: Launch) -> Self {
        look::install(ctx);
        ctx.add_plugin(ScreenReader);
        let data = launch.data.or_else(|| eframe::storage_dir(APP_ID)).unwrap_or_else(|| format!(".{APP_ID}").into());
        let (settings_file, saved) = SettingsFile::open(&data, ctx, storage);
        let mut app = Self {
            saved,
            settings_file,
            settings: launch.settings,
            data,
            workers: Workers::new(ctx),
            session: None,
            pictures: Pictures::new(launch.visb, launch.present, launch.view),
            simulator: Simulator::new(launch.simb),
            graphs: Graphs::default(),
            matrices: Matrices::default(),
            board: Board::default(),
            loading: None,
            listing: None,
            reloading: None,
            exports: Vec::new(),
            failure: None,
            overlay: None,
            file_dialog: file_dialog::native,
            browsing: None,
            copying: None,
            resting_pointer: None,
            focus: Focus::default(),
            pane: None,
            type_ahead: TypeAhead::default(),
            title: NAME.to_owned(),
        };
        if let Some(path) = launch.model {
            app.open_with(Origin::File(path), launch.trace);
        }
        app
    }

    /// Asks for files in another way than with the desktop's dialog.
    pub fn set_file_dialog(&mut self, dialog: FileDialog) {
        self.file_dialog = dialog;
    }

    /// Whether no work is under way or waits to be shown.
    pub fn is_idle(&self) -> bool {
        self.workers.busy_for().is_none()
            && self.loading.is_none()
            && self.listing.is_none()
            && self.reloading.is_none()
            && self.exports.is_empty()
            && self.copying.is_none()
            && self.pictures.is_current()
            && self.graphs.is_current()
            && self.matrices.is_current()
            && self.simulator.is_current()
            && self.board.is_current()
            && !self.workspace().is_some_and(|workspace| workspace.editor.is_checking())
            && self.session.as_ref().is_none_or(Session::is_current)
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub(super) fn visible_session(&self) -> Option<&Session> {
        self.session.as_ref().filter(|_| self.failure.is_none() && self.loading.is_none())
    }

    /// The files of what is in view, which may be a model that cannot be opened.
    pub(super) fn workspace(&self) -> Option<&Workspace> {
        match &self.failure {
            Some(failure) => failure.workspace.as_ref().filter(|_| self.loading.is_none()),
            None => self.visible_session().map(|session| &session.workspace),
        }
    }

    pub(super) fn workspace_mut(&mut self) -> Option<&mut Workspace> {
        match &mut self.failure {
            _ if self.loading.is_some() => None,
            Some(failure) => failure.workspace.as_mut(),
            None => self.session.as_mut().map(|session| &mut session.workspace),
        }
    }

    /// The model that the window is about, whether or not it could be opened.
    pub(super) fn origin(&self) -> Option<&Origin> {
        let loading = self.loading.as_ref().map(|loading| &loading.origin);
        let failed = self.failure.as_ref().map(|failure| &failure.origin);
        loading.or(failed).or(self.session.as_ref().map(|session| &session.origin))
    }

    fn read_input(&self, ctx: &egui::Context, out: &mut Outbox) {
        if self.overlay.is_none() {
            out.messages.extend(Command::pressed(ctx).into_iter().map(Message::Command));
        }
        if let Some(path) = ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            out.send(Message::Open(Origin::File(path)));
        }
    }

    fn draw_desk(&mut self, ui: &mut Ui, out: &mut Outbox) {
        chrome::top_bar(ui, self, out);
        chrome::status_bar(ui, self, out);
        // Docking rearranges the layout while the panes read the rest.
        let mut layout = std::mem::replace(&mut self.saved.layout, panes::Layout::empty());
        let frame = egui::Frame::new().fill(look::colors(ui).panel);
        CentralPanel::default().frame(frame).show(ui, |ui| match (&self.loading, &self.failure, &self.session) {
            (Some(loading), ..) => chrome::loading(ui, self, loading, out),
            (_, Some(failure), _) => chrome::failure(ui, self, failure, out),
            (.., Some(session)) => layout.show(ui, self, session, out),
            _ => chrome::welcome(ui, self, out),
        });
        self.pane = self.visible_session().and_then(|_| layout.pane_in_use(ui).or(self.pane));
        self.saved.layout = layout;
    }

    fn draw(&mut self, ui: &mut Ui, out: &mut Outbox) {
        match self.visible_session().filter(|_| self.pictures.is_presenting()) {
            Some(session) => picture::presenting(ui, self, session, out),
            None => self.draw_desk(ui, out),
        }
        match &self.overlay {
            Some(Overlay::Palette { query, selected }) => chrome::palette(ui, self, query, *selected, out),
            Some(Overlay::Prompt(prompt)) => chrome::prompt(ui, prompt, out),
            Some(Overlay::Chooser(chooser)) => chrome::chooser(ui, chooser, out),
            None => {}
        }
        chrome::drop_target(ui);
    }

    fn retitle(&mut self, ctx: &egui::Context) {
        let mark = if self.workspace().is_some_and(|workspace| workspace.editor.is_edited()) { "• " } else { "" };
        let title = self.origin().map_or(NAME.to_owned(), |origin| format!("{mark}{} – {NAME}", origin.file_name()));
        if title != self.title {
            ctx.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (ctx, mut out) = (ui.ctx().clone(), Outbox::default());
        self.poll(&ctx);
        self.focus.before_drawing(&ctx);
        self.read_input(&ctx, &mut out);
        self.draw(ui, &mut out);
        self.focus.after_drawing(ui);
        self.update(&ctx, out);
        self.keep(&ctx);
        self.retitle(&ctx);
        if self.type_ahead.needs_frames() || self.session.as_ref().is_some_and(|session| session.run.is_some()) {
            ctx.request_repaint();
        } else if !self.is_idle() {
            ctx.request_repaint_after(GRACE);
        }
    }

    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.type_ahead.hold_back(&mut input.events, ctx.text_edit_focused());
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.keep_now();
    }

    fn save(&mut self, _: &mut dyn eframe::Storage) {
        self.keep_settings();
    }
}
