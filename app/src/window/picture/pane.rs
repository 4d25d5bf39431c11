//! The Picture pane: a toolbar, the canvas, the inspector, and what is wrong with the glue.

use egui::{Align, Frame, Label, Layout, Panel, RichText, ScrollArea, Ui};
use itertools::Itertools;
use skep_kernel::Diagnostic;
use skep_kernel::picture::{Kind, Picture};

use super::{canvas, supply::Supply};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{colors, icons, sizes};
use crate::window::message::{Message, Outbox};
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, command_button, toolbar};

const MOST_PROBLEMS: usize = 200;
const PROBLEM_ROWS: usize = 3;

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let pictures = &app.pictures;
    let picture = pictures.supply.as_ref().and_then(Supply::picture);
    toolbar(ui, |ui| {
        use Command::*;
        for command in [Present, ExportPicture, ChooseGlue, Inspect, ShowClickables, FitPicture, ZoomIn, ZoomOut] {
            command_button(ui, app, command, out);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(picture.map(|it| provenance(it)).unwrap_or_default()).weak()).truncate());
        });
    });
    let frame = Frame::new().fill(colors(ui).bar);
    let view = pictures.painter.painting().map(|painting| &painting.view);
    let (picture, problems) = match view {
        Some(view) => (Some(view.picture()), view.problems().take(MOST_PROBLEMS).collect_vec()),
        None => (picture, picture.iter().flat_map(|it| it.problems()).take(MOST_PROBLEMS).collect()),
    };
    if let Some(picture) = picture.filter(|_| !problems.is_empty()) {
        let height = problems.len().min(PROBLEM_ROWS) as f32 * sizes().row + 2.0;
        Panel::bottom("glue problems").frame(frame).resizable(false).exact_size(height).show(ui, |ui| {
            ScrollArea::vertical().min_scrolled_height(0.0).show(ui, |ui| {
                problems.iter().for_each(|problem| problem_row(ui, problem, picture, out));
            });
        });
    }
    if let (Some(inspector), Some(view)) = (&pictures.inspector, view) {
        let panel = Panel::right("inspector").frame(Frame::new());
        panel
            .resizable(false)
            .exact_size((ui.available_width() * 0.45).min(300.0))
            .show(ui, |ui| inspector.show(ui, view, session, out));
    }
    canvas::show(ui, pictures, session, out);
}

fn provenance(picture: &Picture) -> String {
    match (picture.kind(), picture.glue_path().and_then(|path| path.file_name())) {
        (Kind::Automatic, _) => "Drawn from the types of the variables".to_owned(),
        (_, Some(name)) => name.to_string_lossy().into_owned(),
        (_, None) => "From the model's definitions".to_owned(),
    }
}

/// Such as `lift.json:12`.
pub fn place(picture: &Picture, span: Option<skep_kernel::Span>) -> String {
    let place = span.and_then(|span| picture.sources().locate(span));
    place.map(|(source, location)| format!("{}:{}", source.file_name(), location.line)).unwrap_or_default()
}

fn problem_row(ui: &mut Ui, problem: &Diagnostic, picture: &Picture, out: &mut Outbox) {
    let (colors, place) = (colors(ui), place(picture, problem.span));
    let (icon, color) =
        if problem.is_error() { (icons::X_CIRCLE, colors.violated) } else { (icons::WARNING, colors.unknown) };
    let copy = Message::CopyText(format!("{place} {problem}"));
    Row::new(Text::message(&problem.message, colors.text)).icon(icon, color).hint(place).on_click(copy).show(ui, out);
}
