//! The one row widget: operations, values, steps, headers and menu items are all rows.
//!
//! ```text
//! | indent | icon | title      | detail  note                  buttons  marks  chip |
//! ```

use std::sync::Arc;

use egui::containers::menu::{MenuConfig, is_in_menu};
use egui::emath::GuiRounding;
use egui::{Align2, Color32, FontId, Galley, Rect, Response, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};
use egui::{Id, Key, Modifiers, Popup, PopupCloseBehavior, SetOpenCommand};
use itertools::Itertools;

use super::Text;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox};

/// Something at the right end of a row.
struct Accessory {
    face: String,
    color: Option<Color32>,
    label: String,
    message: Option<Message>,
    on_hover_only: bool,
}

#[derive(Default)]
pub struct Row {
    title: Text,
    detail: Text,
    note: Text,
    hint: String,
    cells: Vec<(Text, f32)>,
    column: f32,
    indent: f32,
    icon: Option<(&'static str, Color32)>,
    fill: Option<Color32>,
    selected: bool,
    rounded: bool,
    without_full_text: bool,
    label: Option<String>,
    status: Option<&'static str>,
    tooltip: Option<String>,
    accessories: Vec<Accessory>,
    click: Option<Message>,
    menu: Vec<Row>,
}

impl Row {
    /// The width of an icon with its gap, and of one level of a tree.
    pub const SLOT: f32 = 20.0;

    pub fn new(title: Text) -> Self {
        Self { title, ..Self::default() }
    }

    pub fn detail(self, detail: Text) -> Self {
        Self { detail, ..self }
    }

    /// Follows the detail, which gives way when there is no room for both.
    pub fn note(self, note: Text) -> Self {
        Self { note, ..self }
    }

    /// Quiet text at the right end, such as a shortcut.
    pub fn hint(self, hint: String) -> Self {
        Self { hint, ..self }
    }

    /// Table cells in place of the title, each with the width that it would like.
    pub fn cells(self, cells: Vec<(Text, f32)>) -> Self {
        Self { cells, ..self }
    }

    /// The least width that titles get, so that the details of a list line up.
    pub fn column(self, column: f32) -> Self {
        Self { column, ..self }
    }

    pub fn indent(self, indent: f32) -> Self {
        Self { indent, ..self }
    }

    /// An empty icon keeps the slot free.
    pub fn icon(self, icon: &'static str, color: Color32) -> Self {
        Self { icon: Some((icon, color)), ..self }
    }

    pub fn fold(self, ui: &Ui, open: bool) -> Self {
        self.icon(if open { icons::CARET_DOWN } else { icons::CARET_RIGHT }, colors(ui).subdued)
    }

    pub fn fill(self, fill: impl Into<Option<Color32>>) -> Self {
        Self { fill: fill.into(), ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    /// For rows that do not span a pane.
    pub fn rounded(self) -> Self {
        Self { rounded: true, ..self }
    }

    /// Text that does not fit gets no tooltip, which would cover a preview.
    pub fn without_full_text(self) -> Self {
        Self { without_full_text: true, ..self }
    }

    /// What a screen reader calls the row, if not its title.
    pub fn label(self, label: String) -> Self {
        Self { label: Some(label), ..self }
    }

    /// What the icon says, for a screen reader.
    pub fn status(self, status: &'static str) -> Self {
        Self { status: Some(status), ..self }
    }

    pub fn tooltip(self, tooltip: Option<impl Into<String>>) -> Self {
        Self { tooltip: tooltip.map(Into::into), ..self }
    }

    pub fn on_click(self, message: impl Into<Message>) -> Self {
        Self { click: Some(message.into()), ..self }
    }

    /// A status that is always in view. Accessories line up from the right.
    pub fn mark(self, face: impl Into<String>, color: Color32, label: impl Into<String>) -> Self {
        self.with(face.into(), Some(color), label.into(), None, false)
    }

    /// A button that is always in view.
    pub fn chip(self, face: String, label: String, message: impl Into<Message>) -> Self {
        self.with(face, None, label, Some(message.into()), false)
    }

    pub fn colored_chip(self, icon: &str, color: Color32, label: String, message: impl Into<Message>) -> Self {
        self.with(icon.into(), Some(color), label, Some(message.into()), false)
    }

    /// A button that appears under the pointer.
    pub fn button(self, icon: &str, label: impl Into<String>, message: impl Into<Message>) -> Self {
        self.with(icon.into(), None, label.into(), Some(message.into()), true)
    }

    /// An item of the menu that a right click or Shift+F10 opens.
    pub fn menu_item(mut self, ui: &Ui, icon: &'static str, label: &str, message: impl Into<Message>) -> Self {
        let item = Self::new(Text::plain(label, colors(ui).text)).icon(icon, colors(ui).subdued);
        self.menu.push(item.rounded().on_click(message));
        self
    }

    fn with(
        mut self,
        face: String,
        color: Option<Color32>,
        label: String,
        message: Option<Message>,
        shy: bool,
    ) -> Self {
        self.accessories.push(Accessory { face, color, label, message, on_hover_only: shy });
        self
    }

    pub fn show(mut self, ui: &mut Ui, out: &mut Outbox) -> Response {
        let (sizes, colors) = (sizes(), colors(ui));
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), sizes.row), Sense::click());
        self.describe(ui, &response);

        let active = ui.is_enabled() && (ui.rect_contains_pointer(rect) || response.has_focus());
        let fill = if self.selected { Some(colors.selection) } else { active.then_some(colors.hover).or(self.fill) };
        if let Some(fill) = fill {
            let corner = if self.rounded { sizes.corner } else { 0 };
            ui.painter().rect_filled(rect.round_to_pixels(ui.pixels_per_point()), corner, fill);
        }

        let mut space = rect.shrink2(vec2(sizes.gap, 0.0));
        space.min.x += self.indent;
        if let Some((icon, color)) = self.icon {
            let centre = pos2(space.left() + sizes.icon / 2.0 + 1.0, rect.center().y);
            ui.painter().text(centre, Align2::CENTER_CENTER, icon, look::icon(), color);
            space.min.x += Self::SLOT;
        }
        let mut slots = space;
        self.accessories.sort_by_key(|accessory| accessory.on_hover_only);
        for (index, accessory) in std::mem::take(&mut self.accessories).into_iter().enumerate() {
            if accessory.show(ui, response.id.with(index), &mut slots, active, out) {
                space = slots;
            }
        }
        if !self.hint.is_empty() {
            let font = FontId::proportional(sizes.small);
            let hint = ui.painter().text(space.right_center(), Align2::RIGHT_CENTER, &self.hint, font, colors.subdued);
            space.max.x = hint.left() - sizes.gap;
        }
        let elided = if self.cells.is_empty() { self.paint_texts(ui, space) } else { self.paint_cells(ui, space) };

        if let Some(message) = self.click.take().filter(|_| response.clicked()) {
            out.send(message);
        }
        // egui closes a menu only for the pointer.
        if response.clicked()
            && is_in_menu(ui)
            && MenuConfig::find(ui).close_behavior == PopupCloseBehavior::CloseOnClick
        {
            ui.close();
        }
        if !self.menu.is_empty() {
            context_menu(ui, &response, std::mem::take(&mut self.menu), out);
        }
        if (!elided || self.without_full_text) && self.tooltip.is_none() {
            return response;
        }
        response.on_hover_ui(|ui| {
            for text in self.texts().filter(|_| elided) {
                ui.label(text.clone());
            }
            if let Some(tooltip) = &self.tooltip {
                ui.label(tooltip);
            }
        })
    }

    fn texts(&self) -> impl Iterator<Item = &Text> {
        let cells = self.cells.iter().map(|(cell, _)| cell);
        [&self.title, &self.detail].into_iter().chain(cells).chain([&self.note]).filter(|it| !it.as_str().is_empty())
    }

    fn describe(&self, ui: &Ui, response: &Response) {
        let label = self.label.as_deref().or(self.texts().next().map(Text::as_str)).unwrap_or_default();
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), label));
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_value(self.texts().map(Text::as_str).filter(|text| *text != label).join(" | "));
            node.set_selected(self.selected);
            if let Some(status) = self.status {
                node.set_description(status);
            }
        });
    }

    /// Returns whether some text did not fit.
    fn paint_texts(&self, ui: &Ui, mut space: Rect) -> bool {
        let gap = sizes().padding;
        let alone = self.detail.as_str().is_empty() && self.note.as_str().is_empty();
        let column = self.column - self.indent;
        let title = self.title.line(ui, if alone { space.width() } else { space.width() * 0.75 });
        let mut elided = paint(ui, &mut space, title, column, gap);

        let wanted = self.detail.line(ui, space.width()).size().x;
        let note = self.note.line(ui, (space.width() - wanted - gap).max(space.width() * 0.7));
        let reserved = if note.is_empty() { 0.0 } else { note.size().x + gap };
        let detail = self.detail.line(ui, space.width() - reserved + 1.0);
        elided |= paint(ui, &mut space, detail, 0.0, gap);
        elided | paint(ui, &mut space, note, 0.0, gap)
    }

    fn paint_cells(&self, ui: &Ui, mut space: Rect) -> bool {
        let gap = 2.0 * sizes().padding;
        let room = space.width() - gap * (self.cells.len() - 1) as f32;
        let widest = widest_that_fits(self.cells.iter().map(|(_, width)| *width), room);
        let mut elided = false;
        for (cell, width) in &self.cells {
            let width = width.min(widest);
            elided |= paint(ui, &mut space, cell.line(ui, width + 1.0), width, gap);
        }
        let note = self.note.line(ui, space.width());
        elided | paint(ui, &mut space, note, 0.0, gap)
    }
}

fn context_menu(ui: &Ui, row: &Response, items: Vec<Row>, out: &mut Outbox) {
    let by_key = row.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
    let opened_at =
        row.interact_pointer_pos().filter(|_| row.secondary_clicked()).or(by_key.then(|| row.rect.center_bottom()));
    let at = ui.data_mut(|data| {
        let at = data.get_temp_mut_or_default(Id::new("context menu"));
        *at = opened_at.unwrap_or(*at);
        *at
    });
    Popup::menu(row).open_memory(opened_at.map(|_| SetOpenCommand::Bool(true))).at_position(at).show(|ui| {
        ui.set_width(260.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        items.into_iter().for_each(|item| drop(item.show(ui, out)));
    });
}

/// The limit on widths that makes them add up to `room`, so that only the widest columns are cut.
pub fn widest_that_fits(widths: impl ExactSizeIterator<Item = f32>, mut room: f32) -> f32 {
    let count = widths.len();
    for (done, width) in widths.sorted_by(f32::total_cmp).enumerate() {
        let share = room / (count - done) as f32;
        if width > share {
            return share;
        }
        room -= width;
    }
    f32::INFINITY
}

/// Paints at the left of `space` and uses up at least `width` of it. Returns whether text was left out.
fn paint(ui: &Ui, space: &mut Rect, galley: Arc<Galley>, width: f32, gap: f32) -> bool {
    let (size, fits) = (galley.size(), galley.size().x <= space.width() + 2.0);
    let elided = galley.elided || !(fits || galley.is_empty());
    if fits {
        ui.painter().galley(space.left_center() - vec2(0.0, size.y / 2.0), galley, Color32::PLACEHOLDER);
    }
    if size.x.max(width) > 0.0 {
        space.min.x += size.x.max(width) + gap;
    }
    elided
}

impl Accessory {
    /// Takes its place from the right of `space`, and returns whether it is visible there.
    fn show(self, ui: &Ui, id: Id, space: &mut Rect, row_is_active: bool, out: &mut Outbox) -> bool {
        let (sizes, colors) = (sizes(), colors(ui));
        let face = ui.painter().layout_no_wrap(self.face, look::plain(), Color32::PLACEHOLDER);
        let size = vec2((face.size().x + sizes.gap).max(Row::SLOT), sizes.row - 4.0);
        let rect = Align2::RIGHT_CENTER.align_size_within_rect(size, *space);
        let (sense, kind) = match self.message {
            Some(_) => (Sense::click(), WidgetType::Button),
            None => (Sense::hover(), WidgetType::Image),
        };
        let response = ui.interact(rect, id, sense);
        response.widget_info(|| WidgetInfo::labeled(kind, ui.is_enabled(), &self.label));
        space.max.x = rect.left() - 2.0;
        if self.on_hover_only && !row_is_active && !response.has_focus() {
            return false;
        }
        let lit = self.message.is_some() && (response.hovered() || response.has_focus());
        if lit {
            ui.painter().rect_filled(rect, sizes.corner, colors.faint.gamma_multiply(0.45));
        }
        let color = self.color.unwrap_or(if lit { colors.strong } else { colors.subdued });
        ui.painter().galley(rect.center() - face.size() / 2.0, face, color);
        if let (true, Some(message)) = (response.on_hover_text(self.label).clicked(), self.message) {
            out.send(message);
        }
        true
    }
}
