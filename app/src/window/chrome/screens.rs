//! What fills the window while no model is shown.

use egui::{Align, Layout, RichText, ScrollArea, TextureHandle, Ui, UiBuilder, vec2};
use skep_kernel::Settings;

use crate::window::app::{Failure, Loading};
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{EditorMessage, Message, Outbox};
use crate::window::origin::{EXAMPLES, Origin};
use crate::window::widgets::{Row, Text, command_row, counted, filled_button, linked_diagnostic};
use crate::window::{App, NAME, panes};

/// Later errors mostly follow from earlier ones.
const MOST_DIAGNOSTICS: usize = 50;

/// A column in the middle of the window.
fn page(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    let top = (ui.available_height() - 560.0).max(64.0) * 0.36;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let area = ui.available_rect_before_wrap();
        let margin = ((area.width() - width) / 2.0).max(2.0 * sizes().padding).round();
        let column = UiBuilder::new().max_rect(area.shrink2(vec2(margin, 0.0))).layout(Layout::top_down(Align::Min));
        ui.scope_builder(column, |ui| {
            ui.add_space(top.round());
            contents(ui);
            ui.add_space(2.0 * sizes().padding);
        });
    });
}

pub fn welcome(ui: &mut Ui, app: &App, out: &mut Outbox) {
    let (colors, sizes) = (colors(ui), sizes());
    let heading = |ui: &mut Ui, text: &str| {
        ui.add_space(2.0 * sizes.padding);
        ui.horizontal(|ui| {
            ui.add_space(sizes.gap);
            ui.label(RichText::new(text).font(look::bold(sizes.small)).color(colors.subdued));
        });
    };
    page(ui, 480.0, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            ui.image((logo(ui.ctx()).id(), vec2(64.0, 64.0)));
            ui.add_space(sizes.gap);
            ui.vertical(|ui| {
                ui.add_space(4.0);
                ui.label(RichText::new(NAME).font(look::bold(sizes.title)).color(colors.strong));
                ui.weak("Step through a B machine, and see why it does what it does.");
            });
        });

        heading(ui, "Start");
        for command in [Command::Open, Command::OpenPath] {
            command_row(ui, app, command).show(ui, out);
        }
        ui.add_enabled_ui(false, |ui| {
            let hint = Text::plain("Or drop a model or a project on this window", colors.text);
            Row::new(hint).icon(icons::TRAY_ARROW_DOWN, colors.subdued).show(ui, out);
        });

        heading(ui, "Examples");
        for example in EXAMPLES {
            Row::new(Text::plain(example.name, colors.strong))
                .icon(icons::PLAY, colors.accent)
                .detail(Text::plain(example.summary, colors.subdued))
                .column(100.0)
                .rounded()
                .on_click(Message::Open(Origin::Example(example)))
                .show(ui, out);
        }

        if !app.saved.recent.is_empty() {
            heading(ui, "Recent");
        }
        for path in &app.saved.recent {
            let origin = Origin::File(path.clone());
            let (name, folder) = (origin.file_name(), path.parent().unwrap_or(path).to_string_lossy());
            Row::new(Text::plain(&name, colors.strong))
                .icon(icons::FILE_TEXT, colors.subdued)
                .detail(Text::plain(&folder, colors.subdued))
                .button(icons::X, format!("Forget {name}"), Message::Forget(path.clone()))
                .rounded()
                .on_click(Message::Open(origin))
                .show(ui, out);
        }
    });
}

fn logo(ctx: &egui::Context) -> TextureHandle {
    let id = egui::Id::new("logo");
    ctx.data(|data| data.get_temp(id)).unwrap_or_else(|| {
        let texture = ctx.load_texture("logo", egui::ColorImage::from(&look::app_icon()), egui::TextureOptions::LINEAR);
        ctx.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    })
}

pub fn loading(ui: &mut Ui, app: &App, loading: &Loading, out: &mut Outbox) {
    if app.workers.busy_for().is_some_and(|time| time > crate::window::task::GRACE) {
        page(ui, 480.0, |ui| {
            ui.heading(format!("Opening {}…", loading.origin.file_name()));
            if filled_button(ui, "Cancel", false).clicked() {
                out.send(Command::Close);
            }
        });
    }
}

pub fn failure(ui: &mut Ui, app: &App, failure: &Failure, out: &mut Outbox) {
    // While the user mends the text, the list follows it.
    let edited = failure.workspace.as_ref().map(|it| &it.editor).filter(|editor| editor.is_edited());
    let (report, sizes) = (edited.map_or(&failure.report, |editor| &editor.report), sizes());
    if let Some(workspace) = &failure.workspace {
        let panel = egui::Panel::right("source").frame(egui::Frame::new()).exact_size(ui.available_width() / 2.0);
        panel.resizable(false).show(ui, |ui| panes::source(ui, app, &workspace.editor, None, out));
    }
    page(ui, 720.0, |ui| {
        ui.heading(RichText::new(format!("{} cannot be opened", failure.origin.file_name())).color(colors(ui).strong));
        let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let advice = match failure.workspace.as_ref().and_then(|it| it.editor.shown()) {
            Some(buffer) if buffer.is_read_only() => " Save a correction in Rodin.",
            Some(_) => " Save a correction, here or in any editor.",
            None => "",
        };
        match errors {
            0 => ui.colored_label(colors(ui).holds, "Your edits leave no error. Save them to open it."),
            _ => ui.weak(format!("{}.{advice}", counted(errors, "error"))),
        };
        failure.notice.iter().for_each(|notice| drop(ui.colored_label(colors(ui).unknown, &notice.text)));
        ui.horizontal(|ui| {
            let (verb, command) = edited.map_or(("Try again", Command::Reload), |_| ("Save and open", Command::Save));
            if filled_button(ui, verb, true).clicked() {
                out.send(command);
            }
            let is_adjusted = failure.workspace.as_ref().is_some_and(|it| it.settings != Settings::default());
            if is_adjusted && filled_button(ui, "Reset the preferences", false).clicked() {
                out.send(Message::SetSettings(Settings::default()));
            }
            let back = app.session.as_ref().map_or("Back".into(), |it| format!("Back to {}", it.origin.file_name()));
            if filled_button(ui, &back, false).clicked() {
                out.send(Message::DismissFailure);
            }
        });
        for item in report.diagnostics.iter().take(MOST_DIAGNOSTICS) {
            ui.add_space(sizes.padding);
            let shown =
                failure.workspace.as_ref().and_then(|it| it.editor.report.diagnostics.iter().position(|it| it == item));
            if linked_diagnostic(ui, item, &report.sources)
                && let Some(index) = shown
            {
                out.send(EditorMessage::ShowDiagnostic(index));
            }
        }
    });
}
