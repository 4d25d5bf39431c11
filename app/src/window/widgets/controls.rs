//! Buttons, fields and bars.

use egui::{Align, Button, Frame, Id, Layout, Margin, Response, RichText, TextEdit, Ui, WidgetInfo, WidgetType, vec2};

use super::{Row, Text};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;

fn icon(ui: &mut Ui, icon: &str, label: &str, enabled: bool, on: bool) -> Response {
    let button = Button::new(RichText::new(icon).font(look::icon())).selected(on);
    ui.spacing_mut().button_padding.x = 5.0;
    let response = ui.add_enabled(enabled, button.min_size(vec2(sizes().row, sizes().row)));
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, enabled, on, label));
    response
}

/// An icon, with its label as its tooltip.
pub fn icon_button(ui: &mut Ui, face: &str, label: &str, on: bool) -> Response {
    icon(ui, face, label, true, on).on_hover_text(label)
}

/// An icon, with the command's name and shortcut as its tooltip.
pub fn command_button(ui: &mut Ui, app: &App, command: Command, out: &mut Outbox) {
    let (spec, enabled, on) = (command.spec(), command.is_enabled(app), command.is_on(app));
    let response = icon(ui, spec.icon, spec.label, enabled, on);
    let tooltip = |ui: &mut Ui| {
        let shortcut = format!("   {}", command.shortcut_text(ui.ctx()));
        ui.label(Text::plain(spec.label, colors(ui).text).and_plain(&shortcut, colors(ui).subdued));
    };
    if response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip).clicked() {
        out.send(command);
    }
}

pub fn command_row(ui: &Ui, app: &App, command: Command) -> Row {
    let (spec, colors) = (command.spec(), colors(ui));
    let (icon, color) = if command.is_on(app) { (icons::CHECK, colors.accent) } else { (spec.icon, colors.subdued) };
    let row = Row::new(Text::plain(spec.label, colors.text)).icon(icon, color);
    row.hint(command.shortcut_text(ui.ctx())).rounded().on_click(command)
}

/// A command in a menu.
pub fn command_item(ui: &mut Ui, app: &App, command: Command, out: &mut Outbox) {
    ui.add_enabled_ui(command.is_enabled(app), |ui| command_row(ui, app, command).show(ui, out));
}

pub fn filled_button(ui: &mut Ui, label: &str, primary: bool) -> Response {
    let colors = colors(ui);
    let (fill, text) = if primary { (colors.accent, colors.panel) } else { (colors.hover, colors.text) };
    ui.add(Button::new(RichText::new(label).color(text)).fill(fill).min_size(vec2(0.0, sizes().row + 2.0)))
}

/// A line of input as wide as there is room. `label` also identifies it. Returns the new text if it was edited.
pub fn field(ui: &mut Ui, label: &str, hint: &str, text: &str, font: egui::FontId) -> (Response, Option<String>) {
    let mut text = text.to_owned();
    // A popup may use a label that a pane, or another popup, has too.
    let id = if ui.layer_id().order == egui::Order::Background { Id::new(label) } else { ui.layer_id().id.with(label) };
    let response = line_of_input(ui, id, label, hint, &mut text, font);
    let edited = response.changed().then_some(text);
    (response, edited)
}

fn line_of_input(ui: &mut Ui, id: Id, label: &str, hint: &str, text: &mut String, font: egui::FontId) -> Response {
    let hint = RichText::new(hint).font(look::plain()).color(colors(ui).subdued);
    let edit = TextEdit::singleline(text).id(id).hint_text(hint).font(font);
    let response = ui.add(edit.margin(Margin::symmetric(8, 4)).desired_width(f32::INFINITY));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(label));
    response
}

/// The strip at the top of a pane. It fills from the right, so what comes last can take the rest.
pub fn toolbar(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    Frame::new().inner_margin(Margin::symmetric(8, 6)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let size = vec2(ui.available_width(), sizes().row);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents);
    });
}

/// What an empty pane says.
pub fn placeholder(ui: &mut Ui, text: &str) {
    Frame::new().inner_margin(sizes().padding).show(ui, |ui| ui.vertical_centered(|ui| ui.weak(text)));
}

/// The title of a group of controls.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(sizes().gap);
    ui.label(RichText::new(text).font(look::bold(sizes().small)).color(colors(ui).subdued));
}

/// A named field whose text counts once it is left, or entered. Returns the text then, if it is new.
pub fn setting(ui: &mut Ui, label: &str, hint: &str, current: &str) -> Option<String> {
    setting_within(ui, 300.0, label, hint, current)
}

/// The same, as wide as there is room.
pub fn wide_setting(ui: &mut Ui, label: &str, hint: &str, current: &str) -> Option<String> {
    setting_within(ui, f32::INFINITY, label, hint, current)
}

fn setting_within(ui: &mut Ui, width: f32, label: &str, hint: &str, current: &str) -> Option<String> {
    const LABEL_WIDTH: f32 = 130.0;
    // The same setting can be in view twice.
    let (id, size) = (ui.id().with(label), vec2(ui.available_width().min(width), sizes().row));
    let response = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, sizes().row), egui::Sense::hover());
        let name = Text::plain(label, colors(ui).text).line(ui, LABEL_WIDTH);
        ui.painter().galley(rect.left_center() - vec2(0.0, name.size().y / 2.0), name, colors(ui).text);
        draft(ui, id, label, hint, current)
    });
    response.inner
}

/// The same with no name in front. `label` also identifies it.
pub fn entry(ui: &mut Ui, label: &str, hint: &str, current: &str) -> Option<String> {
    draft(ui, Id::new(label), label, hint, current)
}

fn draft(ui: &mut Ui, id: Id, label: &str, hint: &str, current: &str) -> Option<String> {
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| current.to_owned());
    if line_of_input(ui, id, label, hint, &mut text, look::code()).has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    Some(text.trim().to_owned()).filter(|text| text != current && !ui.input(|it| it.key_pressed(egui::Key::Escape)))
}
