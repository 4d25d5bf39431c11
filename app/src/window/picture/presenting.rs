//! The full-screen view for an audience that does not read B.

use egui::{
    Align, Button, CentralPanel, Color32, FocusDirection, Frame, Key, Label, Layout, Margin, Modifiers, Panel,
    Response, RichText, ScrollArea, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};
use skep_kernel::NodeId;

use super::probe::{action_words, step_words};
use super::{PictureMessage, Presentation, canvas};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons};
use crate::window::message::{Outbox, SessionMessage};
use crate::window::panes::verdict_look;
use crate::window::session::{Answer, SectionKind, Session, Verdict};
use crate::window::simulation::clock_face;

const CAPTION: f32 = 26.0;
const TEXT: f32 = 17.0;
const MARGIN: i8 = 20;

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let Some(presentation) = &app.pictures.presentation else { return };
    let (colors, history) = (colors(ui), &session.history);
    // First, so that Space and the arrows do not go to the button that has the focus.
    if app.overlay.is_none() {
        keys(ui, app, session, out);
    }
    let frame = Frame::new().fill(colors.bar).inner_margin(MARGIN);
    let width = (ui.available_width() * 0.22).clamp(240.0, 380.0);
    Panel::right("actions").frame(frame).resizable(false).exact_size(width).show(ui, |ui| {
        let has_gaps = app.pictures.painter.painting().is_some_and(|painting| painting.view.has_gaps());
        if app.simulator.has_file() || session.playback.is_under_way() {
            let frame = Frame::new().inner_margin(Margin { top: 10, ..Margin::ZERO });
            Panel::bottom("simulation").frame(frame).resizable(false).show(ui, |ui| simulation(ui, app, session, out));
        }
        actions(ui, presentation, session, has_gaps, out);
    });
    let frame = Frame::new().fill(colors.panel).inner_margin(Margin::symmetric(MARGIN, 10));
    Panel::bottom("timeline").frame(frame).resizable(false).exact_size(60.0).show_separator_line(false).show(
        ui,
        |ui| {
            ui.horizontal_centered(|ui| controls(ui, presentation, session, out));
        },
    );
    Panel::bottom("caption").frame(frame).resizable(false).exact_size(92.0).show_separator_line(false).show(ui, |ui| {
        let step = history.step(history.cursor()).map(|step| step_words(&session.engine, step));
        let caption = Some(history.caption(history.cursor()).to_owned()).filter(|it| !it.is_empty()).or(step);
        let caption = caption.unwrap_or_default();
        // Two lines at the full size hold about this many characters.
        let fullness = caption.chars().count() as f32 / (ui.available_width() * 3.4 / CAPTION);
        let size = (CAPTION / fullness.max(1.0).sqrt()).max(14.0);
        ScrollArea::vertical()
            .show(ui, |ui| ui.vertical_centered(|ui| ui.label(RichText::new(caption).size(size).color(colors.strong))));
    });
    CentralPanel::default().frame(frame).show(ui, |ui| canvas::show(ui, &app.pictures, session, out));
}

fn keys(ui: &Ui, app: &App, session: &Session, out: &mut Outbox) {
    use PictureMessage::*;
    let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    if session.playback.is_under_way() && pressed(Key::Space) {
        out.send(Command::Simulate);
    }
    for (key, message) in [
        (Key::Space, PlayOrPause),
        (Key::ArrowRight, Advance(1)),
        (Key::PageDown, Advance(1)),
        (Key::ArrowLeft, Advance(-1)),
        (Key::PageUp, Advance(-1)),
        (Key::Home, Advance(isize::MIN)),
        (Key::End, Advance(isize::MAX)),
        (Key::T, ReturnToTrace),
    ] {
        if pressed(key) {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
            out.send(message);
        }
    }
    if app.pictures.click.is_none() && pressed(Key::Escape) {
        out.send(Command::Present);
    }
}

fn button(ui: &mut Ui, text: &str, fill: Color32, ink: Color32) -> Response {
    let button = Button::new(RichText::new(text).size(TEXT).color(ink)).fill(fill).corner_radius(8);
    ui.spacing_mut().button_padding = vec2(12.0, 8.0);
    ui.add(button).on_hover_cursor(egui::CursorIcon::PointingHand)
}

fn icon_button(ui: &mut Ui, icon: &str, label: &str, key: &str) -> bool {
    let response = button(ui, icon, colors(ui).raised, colors(ui).strong);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label));
    response.on_hover_text(format!("{label}   {key}")).clicked()
}

fn actions(ui: &mut Ui, presentation: &Presentation, session: &Session, has_gaps: bool, out: &mut Outbox) {
    let (colors, engine, history) = (colors(ui), &session.engine, &session.history);
    let text = |text: &str, color| RichText::new(text).size(TEXT).color(color);
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        if icon_button(ui, icons::X, "Stop presenting", "Esc") {
            out.send(Command::Present);
        }
        let name = RichText::new(&*engine.model().machine().name).font(look::bold(CAPTION)).color(colors.strong);
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| ui.add(Label::new(name).truncate()));
    });
    if has_gaps {
        ui.label(text("A part of the picture is not known", colors.unknown));
    }
    for kind in [SectionKind::Invariant, SectionKind::Assertions] {
        if let Some(verdict @ Verdict::Fails(_, conjunct)) = session.sheet.shown().sheet.verdict(kind) {
            let (icon, color, word) = verdict_look(ui, verdict);
            Frame::new().fill(colors.tint(color)).corner_radius(8).inner_margin(12).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.label(text(&format!("{icon}  A rule is {word}"), color));
                ui.label(text(conjunct.description.as_deref().unwrap_or(&conjunct.text), colors.strong));
            });
        }
    }
    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
        if presentation.departure(history).is_some() {
            ui.label(text("What if…", colors.unknown));
            if button(ui, "Back to the trace (T)", colors.accent, colors.panel).clicked() {
                out.send(PictureMessage::ReturnToTrace);
            }
        }
        ui.add_space(8.0);
        let (offers, next) =
            (session.offers.shown(), presentation.neighbour(history, 1).and_then(|it| history.step(it)));
        ui.label(text(
            if offers.is_deadlock() { "Nothing can happen now" } else { "What can happen now" },
            colors.subdued,
        ));
        ScrollArea::vertical().show(ui, |ui| {
            for offer in &offers.offers {
                let doubt = match offer.answer.done() {
                    Some(Answer::Enabled(choices)) => {
                        for step in choices.list.iter().map(|choice| &choice.step) {
                            let fill = if Some(step) == next { colors.selection } else { colors.hover };
                            let response = button(ui, &step_words(engine, step), fill, colors.strong);
                            let is_idle = ui.memory(|memory| memory.focused().is_none());
                            if is_idle && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::ArrowDown)) {
                                response.request_focus();
                                ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
                            }
                            if response.clicked() {
                                out.send(SessionMessage::Take { from: offers.node, step: step.clone() });
                            }
                        }
                        (choices.more || !choices.faults.is_empty()).then_some("there may be more")
                    }
                    Some(Answer::Disabled(_)) => None,
                    Some(Answer::Unknown(_)) | None => Some("not known"),
                };
                if let Some(doubt) = doubt {
                    ui.label(text(&format!("{}: {doubt}", action_words(engine, offer.action)), colors.subdued));
                }
            }
        });
    });
}

fn simulation(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (playback, colors) = (&session.playback, colors(ui));
    let standing = format!("Simulation   {}   {}×", clock_face(playback.time()), app.simulator.speed());
    ui.label(RichText::new(standing).size(TEXT).color(colors.subdued));
    if let Some(error) = playback.error() {
        ui.label(RichText::new(format!("It stopped: {error}")).size(TEXT).color(colors.unknown));
    }
    let play = if playback.is_playing() { Command::PauseSimulation } else { Command::Simulate };
    ui.horizontal(|ui| {
        for command in [play, Command::RestartSimulation, Command::Slower, Command::Faster] {
            if icon_button(ui, command.spec().icon, command.spec().label, &command.shortcut_text(ui.ctx())) {
                out.send(command);
            }
        }
    });
}

fn controls(ui: &mut Ui, presentation: &Presentation, session: &Session, out: &mut Outbox) {
    let (play, verb) = if presentation.playing.is_some() { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
    for (icon, label, key, message) in [
        (icons::CARET_LEFT, "Previous", "←", PictureMessage::Advance(-1)),
        (play, verb, "Space", PictureMessage::PlayOrPause),
        (icons::CARET_RIGHT, "Next", "→", PictureMessage::Advance(1)),
    ] {
        if icon_button(ui, icon, label, key) {
            out.send(message);
        }
    }
    let (timeline, cursor) = (presentation.timeline(&session.history), session.history.cursor());
    let Some(at) = timeline.iter().position(|&node| node == cursor) else { return };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let position = RichText::new(format!("{} of {}", at + 1, timeline.len())).size(TEXT).weak();
        ui.add_sized([84.0, 32.0], Label::new(position).extend());
        let color =
            if presentation.departure(&session.history).is_some() { colors(ui).unknown } else { colors(ui).accent };
        if let Some(node) = scrubber(ui, &timeline, at, color).filter(|&node| node != cursor) {
            out.send(SessionMessage::GoTo(node));
        }
    });
}

/// Returns the step that the pointer holds.
fn scrubber(ui: &mut Ui, timeline: &[NodeId], at: usize, color: Color32) -> Option<NodeId> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 32.0), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Slider, true, "Timeline"));
    let (track, painter) = (rect.shrink2(vec2(16.0, 0.0)), ui.painter());
    let spacing = track.width() / (timeline.len() - 1).max(1) as f32;
    let point = |index: usize| pos2(track.left() + index as f32 * spacing, track.center().y);
    painter.line_segment([track.left_center(), track.right_center()], Stroke::new(4.0, colors(ui).hover));
    painter.line_segment([track.left_center(), point(at)], Stroke::new(4.0, color));
    if spacing > 12.0 {
        for index in 0..timeline.len() {
            painter.circle_filled(point(index), 4.5, if index <= at { color } else { colors(ui).faint });
        }
    }
    painter.circle(point(at), 9.0, color, Stroke::new(3.0, colors(ui).panel));
    let index = ((response.interact_pointer_pos()?.x - track.left()) / spacing).round() as usize;
    timeline.get(index).or(timeline.last()).copied()
}
