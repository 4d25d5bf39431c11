//! One sentence on what is wrong, and the formula unfolded down to the cause.

use egui::{Frame, Label, ScrollArea, Ui};
use skep_kernel::{Explanation, Reading, RemarkKind};

use super::marks;
use crate::window::look::{colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::session::{Hazard, Session};
use crate::window::task::Progress;
use crate::window::widgets::{Row, Text, first_diagnostic, placeholder};

const INDENT: f32 = 12.0;
const DEEPEST_INDENT: usize = 10;
const DEEPEST_PART: usize = 100;
const LISTED_REMARKS: usize = 8;

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (colors, why) = (colors(ui), session.why.shown());
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let remarks = session.history.remarks(session.history.cursor());
        for remark in remarks.iter().take(LISTED_REMARKS) {
            let (icon, color) = remark_look(ui, remark.kind);
            sentence(ui, icon, color, &remark.text, false, out);
        }
        match why.answer.as_ref().map(|answer| answer.progress()) {
            None if remarks.is_empty() => {
                placeholder(
                    ui,
                    "Click a conjunct or a disabled operation to see why it is so. An error explains itself here.",
                );
            }
            None => {}
            Some(Progress::Working) => drop(marks::working(ui, Text::default()).show(ui, out)),
            Some(Progress::Failed(reason)) => drop(marks::failed(ui, Text::default(), reason).show(ui, out)),
            Some(Progress::Done(Err(report))) => {
                sentence(ui, icons::QUESTION, colors.subdued, "Nothing to explain", true, out);
                Frame::new().inner_margin(sizes().gap).show(ui, |ui| {
                    first_diagnostic(ui, report);
                });
            }
            Some(Progress::Done(Ok(because))) => {
                let (icon, color) = match because.tree.reading {
                    Reading::Remark => (icons::PROHIBIT, colors.violated),
                    Reading::Value(_) => (icons::EQUALS, colors.subdued),
                    _ => look(ui, &because.tree.reading),
                };
                sentence(ui, icon, color, &because.summary, session.was_asked(&why.topic), out);
                part(ui, session, &because.tree, &mut Vec::new(), out);
            }
        }
    });
}

pub fn remark_look(ui: &Ui, kind: RemarkKind) -> (&'static str, egui::Color32) {
    match kind {
        RemarkKind::Failed => (icons::SEAL_WARNING, colors(ui).violated),
        RemarkKind::Differs => (icons::NOT_EQUALS, colors(ui).unknown),
        RemarkKind::Undecided => marks::hazard_look(ui, Hazard::Undecided),
    }
}

fn sentence(ui: &mut Ui, icon: &str, color: egui::Color32, text: &str, can_close: bool, out: &mut Outbox) {
    let colors = colors(ui);
    Frame::new().fill(colors.tint(color)).inner_margin(sizes().gap).show(ui, |ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            ui.spacing_mut().button_padding = egui::vec2(2.0, 0.0);
            ui.spacing_mut().item_spacing.x = 6.0;
            if can_close {
                let close = ui.button(Text::plain(icons::X, colors.subdued)).on_hover_text("Stop explaining this");
                close.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, "Stop explaining this"));
                if close.clicked() {
                    out.send(SessionMessage::ForgetTopic);
                }
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Min), |ui| {
                ui.label(Text::default().and(icon, crate::window::look::icon(), color));
                ui.add(Label::new(Text::message(text, colors.strong)).wrap().selectable(true));
            });
        });
    });
}

fn look(ui: &Ui, reading: &Reading) -> (&'static str, egui::Color32) {
    let colors = colors(ui);
    match reading {
        Reading::Truth(true) => (icons::CHECK, colors.holds),
        Reading::Truth(false) => marks::hazard_look(ui, Hazard::Violation),
        Reading::Fault(fault) => marks::hazard_look(ui, Hazard::of_fault(fault)),
        Reading::Enabled(true) => (icons::PLAY, colors.holds),
        Reading::Enabled(false) => (icons::PROHIBIT, colors.unknown),
        Reading::Conflicting => (icons::LIGHTNING, colors.unknown),
        Reading::Needless => (icons::MINUS, colors.subdued),
        Reading::Value(_) | Reading::Remark => ("", colors.subdued),
    }
}

/// A part, and its own parts if it is open. Culprits start open.
fn part(ui: &mut Ui, session: &Session, whole: &Explanation, path: &mut Vec<usize>, out: &mut Outbox) {
    let (colors, (icon, color)) = (colors(ui), look(ui, &whole.reading));
    let is_decisive = path.is_empty() || whole.is_culprit;
    let is_open = is_decisive != session.view.flipped.contains(path);
    let text_color = if is_decisive { colors.strong } else { colors.text };
    let title = match whole.reading {
        Reading::Remark => Text::sentence_part(&whole.text, colors.text),
        _ => Text::code(&whole.text, text_color),
    };
    let (detail, status) = match &whole.reading {
        Reading::Value(value) => (Text::code("= ", colors.subdued).and_code(value, colors.literal), ""),
        Reading::Truth(truth) => (Text::default(), if *truth { "True" } else { "False" }),
        Reading::Enabled(false) if !is_open => (Text::sentence_part(&whole.reason, colors.subdued), "Disabled"),
        Reading::Enabled(enabled) => (Text::default(), if *enabled { "Enabled here" } else { "Disabled" }),
        Reading::Fault(fault) => (Text::sentence_part(fault.message(), color), "No value"),
        Reading::Conflicting => (Text::default(), "Part of the conflict"),
        Reading::Needless => (Text::default(), "Has no value, and needs none"),
        Reading::Remark => (Text::default(), ""),
    };
    let row = if detail.as_str().is_empty() { Row::default().detail(title) } else { Row::new(title).detail(detail) };
    let mut row = row
        .label(format!("Part: {}", whole.text.replace('`', "")))
        .indent(path.len().min(DEEPEST_INDENT) as f32 * INDENT)
        .tooltip(whole.title.as_deref());
    row = match (whole.parts.is_empty(), whole.span) {
        (false, _) => row.fold(ui, is_open).on_click(SessionMessage::Flip(path.clone())),
        (true, Some(span)) => row.icon("", color).on_click(Message::Reveal(span)),
        (true, None) => row.icon(icons::ARROW_ELBOW_DOWN_RIGHT, colors.subdued),
    };
    if !icon.is_empty() {
        row = row.mark(icon, color, status);
    }
    if let Some(span) = whole.span {
        row = row.button(icons::CODE, "Show this part in the source", Message::Reveal(span));
    }
    if ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, egui::vec2(1.0, sizes().row))) {
        row.show(ui, out);
    } else {
        ui.add_space(sizes().row);
    }
    let is_listed = is_open && path.len() < DEEPEST_PART;
    for (index, inner) in whole.parts.iter().enumerate().filter(|_| is_listed) {
        path.push(index);
        part(ui, session, inner, path, out);
        path.pop();
    }
}
