//! The model's files, to read and to edit. Other panes point into them.

mod colouring;
mod page;
mod viewer;

use egui::{Align, Button, Id, Key, Layout, Popup, Ui};
use itertools::Itertools;

use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{EditorMessage, Outbox};
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, command_button, field, placeholder, toolbar};
use crate::window::workspace::{Buffer, Editor};

pub const SEARCH: &str = "Source search";

/// The text widget lays out a whole file for each key press, so a larger one is only shown.
const LARGEST_EDITED: usize = 300 << 10;

/// How many errors are listed above the text.
const LISTED_ERRORS: usize = 2;

pub fn text_id(buffer: &Buffer) -> Id {
    Id::new(("source text", &buffer.source.path))
}

pub fn is_editing(ctx: &egui::Context, app: &App) -> bool {
    let buffer = app.workspace().and_then(|workspace| workspace.editor.shown());
    buffer.is_some_and(|buffer| ctx.memory(|memory| memory.has_focus(text_id(buffer))))
}

/// Without a session there are no values to show.
pub fn show(ui: &mut Ui, app: &App, editor: &Editor, session: Option<&Session>, out: &mut Outbox) {
    let Some(buffer) = editor.shown() else { return placeholder(ui, "There is no file to show.") };
    toolbar(ui, |ui| {
        if buffer.is_read_only() {
            ui.add_space(sizes().gap);
            ui.weak("Read-only").on_hover_text("Edit it in Rodin. Saving there reloads it here.");
            ui.add_space(sizes().gap);
        } else {
            command_button(ui, app, Command::Save, out);
        }
        ui.allocate_ui(egui::vec2((ui.available_width() * 0.4).min(180.0), sizes().row), |ui| search(ui, editor, out));
        if !editor.search.is_empty() {
            let current = editor.matches.iter().position(|it| Some(it) == editor.marked.as_ref());
            let position = current.map(|index| format!("{} of ", index + 1)).unwrap_or_default();
            ui.add_space(sizes().gap);
            ui.weak(format!("{position}{}", editor.matches.len()));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| file_menu(ui, editor, buffer, out));
    });
    // Below the text, so that the text stays put while errors come and go.
    let alerts = alerts(ui, editor, buffer, session.is_some());
    let height = (ui.available_height() - alerts.len() as f32 * sizes().row).max(0.0);
    ui.allocate_ui(egui::vec2(ui.available_width(), height), |ui| match buffer.source.text.len() {
        0..=LARGEST_EDITED => page::show(ui, editor, buffer, session, app.graphs.never_enabled(), out),
        _ => viewer::show(ui, editor, buffer, out),
    });
    for alert in alerts {
        alert.show(ui, out);
    }
}

fn search(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let (response, edited) = field(ui, SEARCH, "Find", &editor.search, look::plain());
    if let Some(text) = edited {
        out.send(EditorMessage::Search(text));
    }
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        out.send(EditorMessage::NextMatch);
        response.request_focus();
    } else if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        editor.shown().iter().for_each(|buffer| ui.memory_mut(|memory| memory.request_focus(text_id(buffer))));
    }
}

fn file_menu(ui: &mut Ui, editor: &Editor, shown: &Buffer, out: &mut Outbox) {
    let colors = colors(ui);
    let name = |buffer: &Buffer| {
        Text::plain(&buffer.source.file_name(), colors.text)
            .and_plain(if buffer.is_edited { "  •" } else { "" }, colors.accent)
    };
    let button =
        ui.add(Button::new(name(shown).and_plain(&format!("  {}", icons::CARET_DOWN), colors.subdued)).truncate());
    button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, "Files"));
    Popup::menu(&button).show(|ui| {
        ui.set_width(280.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        for buffer in &editor.buffers {
            Row::new(name(buffer))
                .icon(if buffer.source.path == shown.source.path { icons::CHECK } else { "" }, colors.accent)
                .rounded()
                .on_click(EditorMessage::Show(buffer.source.path.clone()))
                .show(ui, out);
        }
        if shown.is_edited {
            let row = Row::new(Text::plain("Discard this file's edits", colors.text));
            row.icon(icons::ARROW_U_UP_LEFT, colors.subdued).rounded().on_click(EditorMessage::Revert).show(ui, out);
        }
    });
}

fn alerts(ui: &Ui, editor: &Editor, buffer: &Buffer, with_errors: bool) -> Vec<Row> {
    let (colors, report) = (colors(ui), &editor.report);
    let mut rows = Vec::new();
    if buffer.has_conflict() {
        let row = Row::new(Text::plain("Changed on disk", colors.strong))
            .icon(icons::WARNING, colors.unknown)
            .fill(colors.tint(colors.unknown))
            .chip("Overwrite".into(), "Overwrite the file with my edits".into(), EditorMessage::Overwrite)
            .chip("Discard mine".into(), "Discard my edits".into(), EditorMessage::Revert);
        rows.push(row);
    }
    for missing in editor.buffers.iter().filter(|buffer| buffer.is_missing) {
        let name = missing.source.file_name();
        let row = Row::new(Text::plain(&format!("{name} is gone from the disk"), colors.strong))
            .icon(icons::WARNING, colors.unknown)
            .fill(colors.tint(colors.unknown))
            .chip("Save".into(), format!("Put {name} back"), Command::Save);
        rows.push(row);
    }
    let errors = report.diagnostics.iter().enumerate().filter(|(_, it)| it.is_error() && with_errors).collect_vec();
    for (position, &(index, error)) in errors.iter().enumerate().take(LISTED_ERRORS) {
        let place = error.span.and_then(|span| report.sources.locate(span)).map(|(source, at)| {
            let file =
                if source.path == buffer.source.path { "Line".into() } else { format!("{}, line", source.file_name()) };
            format!("{file} {}", at.line)
        });
        let more = errors.len().saturating_sub(LISTED_ERRORS);
        let row = Row::new(Text::plain(&place.unwrap_or("Error".into()), colors.violated))
            .icon(icons::X_CIRCLE, colors.violated)
            .detail(Text::message(&error.message, colors.text))
            .hint(if more > 0 && position + 1 == LISTED_ERRORS { format!("{more} more") } else { String::new() })
            .tooltip(error.hint.as_deref())
            .fill(colors.tint(colors.violated))
            .on_click(EditorMessage::ShowDiagnostic(index));
        rows.push(row);
    }
    rows
}
