//! The one place where messages and finished background work change the state.

mod checks;
mod choosing;
mod commands;
mod editing;
mod files;
mod keeping;
mod prompt;
mod reload;
mod rescuing;
mod session;

use skep_kernel::{NodeId, Notation, Step};

pub use choosing::{Chooser, Listing};
pub use files::plain_report;
pub use reload::Reloading;

use super::App;
use super::app::Overlay;
use super::message::{ConsoleMessage, EditorMessage, Message, Outbox, SessionMessage};
use super::panes::Pane;
use super::question::Question;
use super::session::Notice;
use super::task::Progress;

/// How far the pointer must move after a step before it previews again.
const RESTING_RADIUS: f32 = 10.0;

impl App {
    pub(super) fn poll(&mut self, ctx: &egui::Context) {
        self.poll_browsing();
        self.poll_listing();
        self.poll_loading();
        self.poll_files();
        self.poll_prompt();
        self.poll_exports();
        self.poll_copying(ctx);
        if let Some(session) = &mut self.session {
            if session.poll_searches() {
                self.saved.layout.bring_forward(Pane::Why);
            }
            session.poll_jump();
            session.poll();
            session.poll_comparing();
        }
        self.poll_temporal(ctx);
        self.poll_simulation(ctx);
        self.poll_board();
        self.poll_picture(ctx);
        self.poll_graphs(ctx);
        self.poll_matrices();
    }

    pub(super) fn update(&mut self, ctx: &egui::Context, mut out: Outbox) {
        // What was typed in this frame is there before a shortcut saves it.
        out.messages.sort_by_key(|message| !matches!(message, Message::Editor(EditorMessage::Edit(..))));
        if !out.messages.is_empty() {
            ctx.request_repaint();
        }
        for message in out.messages {
            self.apply(ctx, message);
        }
        self.preview(ctx, out.hovered);
        self.paint(ctx, out.canvas);
        self.provide_graphs(ctx, out.graphs);
        self.in_session(|session| session.provide(out.wanted));
    }

    pub(super) fn apply(&mut self, ctx: &egui::Context, message: Message) {
        match message {
            Message::Command(command) => self.execute(ctx, command),
            Message::Picture(message) => self.apply_to_picture(message),
            Message::Simulation(message) => self.apply_to_simulation(message),
            Message::Matrices(message) => self.apply_to_matrices(message),
            Message::Graph(message) => self.apply_to_graphs(ctx, message),
            Message::Temporal(message) => self.apply_to_temporal(message),
            Message::Refinement(message) => self.apply_to_refinement(message),
            Message::Board(message) => self.apply_to_board(message),
            Message::Open(origin) => self.open(origin),
            Message::Forget(path) => self.saved.recent.retain(|recent| *recent != path),
            Message::DismissFailure => self.close(),
            Message::Ask(question) => self.ask(question),
            Message::EditPrompt(text) => self.edit_prompt(text),
            Message::Browse => self.browse(ctx),
            Message::ShowPane(pane) => self.show_pane(pane),
            Message::SubmitPrompt => self.submit_prompt(),
            Message::EditPalette { query, selected } => match &mut self.overlay {
                Some(Overlay::Chooser(chooser)) => (chooser.query, chooser.selected) = (query, selected),
                overlay => *overlay = Some(Overlay::Palette { query, selected }),
            },
            Message::CloseOverlay => self.overlay = None,
            Message::CopyText(text) => self.copy(ctx, text),
            Message::CopyValue(typed) => {
                self.copying = self.session.as_ref().map(|session| {
                    session
                        .engine
                        .spawn(move |it| it.model().show(&typed.value, &typed.ty, Notation::Ascii, usize::MAX))
                });
            }
            Message::Reveal(span) => {
                if self.pictures.is_presenting() {
                    self.switch_presenting(ctx);
                }
                if let Some(session) = &mut self.session {
                    session.workspace.editor.reveal(span, session.engine.model().sources(), false);
                    self.saved.layout.bring_forward(Pane::Source);
                }
            }
            Message::Editor(message) => {
                self.saved.layout.bring_forward(Pane::Source);
                self.edit(message);
            }
            Message::Console(message) => self.in_session(|session| match message {
                ConsoleMessage::Edit(text) => session.console.edit(&session.engine, text),
                ConsoleMessage::Complete(index) => session.console.complete(index),
                ConsoleMessage::Recall { earlier } => session.console.recall(earlier),
                ConsoleMessage::Submit => {
                    let (state, step) = (session.state().clone(), session.history.depth(session.history.cursor()));
                    session.console.submit(&session.engine, state, step);
                }
            }),
            Message::Explain(topic) => {
                self.in_session(|session| session.explain(topic));
                self.saved.layout.bring_forward(Pane::Why);
            }
            Message::Pin(node) => {
                self.in_session(|session| session.view.pinned = node);
                self.saved.layout.bring_forward(Pane::Compare);
            }
            Message::Watch(text) => {
                self.ask(Question::Watch);
                self.edit_prompt(text.to_string());
                self.submit_prompt();
            }
            Message::SetSettings(settings) => self.change_settings(|it| *it = settings),
            Message::SetPlan(plan) => self.in_session(|session| {
                session.workspace.plan = plan;
                session.workspace.revision += 1;
            }),
            Message::Session(message) => {
                if matches!(message, SessionMessage::Take { .. }) {
                    self.resting_pointer = ctx.pointer_latest_pos();
                }
                if let Some(session) = &mut self.session {
                    session.apply(message);
                }
            }
        }
    }

    fn preview(&mut self, ctx: &egui::Context, hovered: Option<(NodeId, Step)>) {
        let pointer = ctx.pointer_latest_pos();
        self.resting_pointer.take_if(|rest| pointer.is_none_or(|pointer| pointer.distance(*rest) > RESTING_RADIUS));
        let Some(session) = &mut self.session else { return };
        let wanted = self.resting_pointer.is_none() && session.run.is_none() && !session.playback.is_playing();
        let step = hovered.filter(|(from, _)| wanted && *from == session.history.cursor()).map(|(_, step)| step);
        if session.set_preview(step) {
            ctx.request_repaint();
        }
    }

    fn poll_copying(&mut self, ctx: &egui::Context) {
        let Some(task) = self.copying.take_if(|task| !task.is_working()) else { return };
        match task.progress() {
            Progress::Done(text) => self.copy(ctx, text.clone()),
            _ => self.notify(Notice::warning("Nothing was copied")),
        }
    }

    fn copy(&mut self, ctx: &egui::Context, text: String) {
        ctx.copy_text(text);
        self.notify(Notice::plain("Copied"));
    }

    fn notify(&mut self, notice: Notice) {
        match (&mut self.failure, &mut self.session) {
            (Some(failure), _) => failure.notice = Some(notice),
            (_, Some(session)) => session.notice = Some(notice),
            _ => {}
        }
    }
}
