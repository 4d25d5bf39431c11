//! A matrix with fixed headers. Only the cells in view are drawn, and only they are asked for.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use egui::accesskit::Role;
use egui::epaint::TextShape;
use egui::{
    Align2, EventFilter, Key, Pos2, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, WidgetType,
    pos2, vec2,
};
use skep_kernel::analysis::{Table, Unit};

use super::marks::{Look, Mark, usage_look};
use super::outline::{Line, Outline};
use super::study::Study;
use super::{Matrices, MatrixMessage, Subject};
use crate::window::look::{self, Colors, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::widgets::Text;

const USAGE_WIDTH: f32 = 38.0;
/// Before a label: the fold's arrow, and then the indent of what it holds.
const ARROW: f32 = 22.0;
const INDENT: f32 = 8.0;
/// The headers take at most this share of the room.
const HEADER_SHARE: f32 = 0.3;

pub struct Grid<'a> {
    pub matrices: &'a Matrices,
    pub study: &'a Study,
    pub outline: &'a Outline,
    pub table: Table,
    /// Of the whole pane, so that the headers keep their size when the details open.
    pub room: Vec2,
}

/// A row and a column.
type Position = (usize, usize);

/// Where things are on the screen.
struct Frame {
    /// The top left of the first cell, which may be scrolled out of view.
    origin: Pos2,
    cell: Vec2,
    /// All that is in view, and the part of it that has cells.
    room: Rect,
    body: Rect,
}

impl Frame {
    fn rect(&self, row: usize, column: usize) -> Rect {
        Rect::from_min_size(self.origin + self.cell * vec2(column as f32, row as f32), self.cell)
    }

    /// The columns in view along axis 0, or the rows along axis 1.
    fn in_view(&self, axis: usize, count: usize) -> Range<usize> {
        let at = |edge: Pos2| ((edge[axis] - self.origin[axis]) / self.cell[axis]).max(0.0);
        (at(self.body.min) as usize).min(count)..(at(self.body.max).ceil() as usize).min(count)
    }
}

impl Grid<'_> {
    /// Returns the cells in view that have no result yet.
    pub fn show(&self, ui: &mut Ui, out: &mut Outbox) -> Vec<(Unit, Unit)> {
        let (axes, letter) = (&self.matrices.axes, Text::code("m", colors(ui).text).line(ui, 100.0).size().x);
        let cell = vec2(if self.table == Table::ReadWrite { USAGE_WIDTH } else { sizes().row + 2.0 }, sizes().row);
        let wanted = axes.longest.map(|chars| ARROW + INDENT + chars as f32 * letter + sizes().gap);
        let headers = Vec2::from(wanted).min(self.room * HEADER_SHARE).round();
        let area = ScrollArea::both().id_salt(self.table).auto_shrink(false);
        let shown = area.show_viewport(ui, |ui, viewport| {
            let size =
                headers + cell * vec2(axes.columns.len() as f32, axes.rows.len() as f32) + Vec2::splat(sizes().gap);
            let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
            let room = viewport.translate(whole.min.to_vec2());
            let frame = Frame {
                origin: whole.min + headers,
                cell,
                room,
                body: Rect::from_min_max(room.min + headers, room.max),
            };
            let keys = ui.interact(frame.body, ui.id().with("keys"), Sense::click());
            keys.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Matrix"));
            if keys.has_focus() {
                self.steer(ui, keys.id, out);
            }
            self.reveal(ui, &frame);
            let (missing, hovered) = self.cells(ui, &frame, keys.id, out);
            self.headers(ui, &frame, hovered.or(self.position()), out);
            missing
        });
        shown.inner
    }

    /// Of the selected cell.
    fn position(&self) -> Option<Position> {
        let (Subject::Cell(table, row, column), axes) = (self.matrices.subject?, &self.matrices.axes) else {
            return None;
        };
        let at = |lines: &[Line], line| lines.iter().position(|&it| it == line).filter(|_| table == self.table);
        at(&axes.rows, Line::Unit(row)).zip(at(&axes.columns, column))
    }

    fn select(&self, row: usize, column: usize, out: &mut Outbox) {
        let axes = &self.matrices.axes;
        out.send(MatrixMessage::Select(
            axes.rows[row].unit().map(|row| Subject::Cell(self.table, row, axes.columns[column])),
        ));
    }

    /// Scrolls a newly selected cell clear of the headers.
    fn reveal(&self, ui: &mut Ui, frame: &Frame) {
        let (id, subject) = (ui.id().with("revealed"), self.matrices.subject);
        let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), subject));
        if let Some((row, column)) = self.position().filter(|_| before != subject) {
            let rect = frame.rect(row, column);
            ui.scroll_to_rect(Rect::from_min_max(rect.min - (frame.body.min - frame.room.min), rect.max), None);
        }
    }

    /// The arrows move the selection. Enter folds its row, and with Shift its column.
    fn steer(&self, ui: &mut Ui, id: egui::Id, out: &mut Outbox) {
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        let presses = |key| ui.input(|input| if input.modifiers.any() { 0 } else { input.num_presses(key) as isize });
        let (down, right) =
            (presses(Key::ArrowDown) - presses(Key::ArrowUp), presses(Key::ArrowRight) - presses(Key::ArrowLeft));
        let (axes, position) = (&self.matrices.axes, self.position());
        if down != 0 || right != 0 {
            let moved = |at: usize, by, lines: &[Line]| at.saturating_add_signed(by).min(lines.len() - 1);
            let (row, column) =
                position.map_or((0, 0), |it| (moved(it.0, down, &axes.rows), moved(it.1, right, &axes.columns)));
            self.select(row, column, out);
        }
        if let Some((row, column)) = position.filter(|_| ui.input(|input| input.key_pressed(Key::Enter))) {
            out.send(MatrixMessage::Fold(if ui.input(|it| it.modifiers.shift) {
                axes.columns[column]
            } else {
                axes.rows[row]
            }));
        }
    }

    fn look(&self, row: Unit, column: Line, colors: &Colors) -> Option<Look> {
        match column {
            Line::Unit(column) => {
                self.study.cells.get(&(self.table, row, column)).map(|&cell| Mark::of(cell).look(colors))
            }
            _ => Some(usage_look(self.outline.usage(row, column), colors)),
        }
    }

    /// Also returns the cell under the pointer.
    fn cells(
        &self,
        ui: &mut Ui,
        frame: &Frame,
        keys: egui::Id,
        out: &mut Outbox,
    ) -> (Vec<(Unit, Unit)>, Option<Position>) {
        let (axes, colors, painter) = (&self.matrices.axes, colors(ui), ui.painter().with_clip_rect(frame.body));
        let (mut missing, mut hovered, selected) = (Vec::new(), None, self.position());
        for (row, column) in
            itertools::iproduct!(frame.in_view(1, axes.rows.len()), frame.in_view(0, axes.columns.len()))
        {
            let (Some(unit), line, rect) = (axes.rows[row].unit(), axes.columns[column], frame.rect(row, column))
            else {
                continue;
            };
            let (look, tile) = (self.look(unit, line, colors), rect.shrink(1.0));
            let Some(look) = look else {
                missing.extend(line.unit().map(|column| (unit, column)));
                painter.rect_stroke(tile, sizes().corner, Stroke::new(1.0, colors.raised), StrokeKind::Inside);
                continue;
            };
            painter.rect_filled(tile, sizes().corner, if look.is_loud { colors.tint(look.color) } else { colors.bar });
            painter.text(tile.center(), Align2::CENTER_CENTER, &look.symbol, look.font, look.color);
            let response = ui.interact(rect.intersect(frame.body), keys.with((unit, line)), Sense::CLICK);
            let words =
                || format!("{}, {}: {}", self.outline.label(Line::Unit(unit)), self.outline.label(line), look.words);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, words()));
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_role(Role::Cell));
            if response.clicked() {
                self.select(row, column, out);
                ui.memory_mut(|memory| memory.request_focus(keys));
            }
            if response.hovered() || selected == Some((row, column)) {
                let color = if selected == Some((row, column)) { colors.strong } else { colors.subdued };
                painter.rect_stroke(tile, sizes().corner, Stroke::new(1.5, color), StrokeKind::Inside);
            }
            if response.hovered() {
                hovered = Some((row, column));
                response.on_hover_text(words());
            }
        }
        (missing, hovered)
    }

    fn headers(&self, ui: &mut Ui, frame: &Frame, marked: Option<Position>, out: &mut Outbox) {
        let (axes, room, body) = (&self.matrices.axes, frame.room, frame.body);
        for row in frame.in_view(1, axes.rows.len()) {
            let strip = Rect::from_min_max(pos2(room.left(), body.top()), body.left_bottom());
            let rect = Rect::from_x_y_ranges(strip.x_range(), frame.rect(row, 0).y_range());
            self.header(ui, (axes.rows[row], false), [rect, strip], marked.is_some_and(|it| it.0 == row), out);
        }
        for column in frame.in_view(0, axes.columns.len()) {
            let strip = Rect::from_min_max(pos2(body.left(), room.top()), body.right_top());
            let rect = Rect::from_x_y_ranges(frame.rect(0, column).x_range(), strip.y_range());
            self.header(ui, (axes.columns[column], true), [rect, strip], marked.is_some_and(|it| it.1 == column), out);
        }
        if self.table == Table::Enabling {
            let (painter, font) = (
                ui.painter().with_clip_rect(Rect::from_min_max(room.min, body.min)),
                egui::FontId::proportional(sizes().small),
            );
            let corner = body.min - Vec2::splat(sizes().gap);
            painter.text(
                corner - vec2(0.0, sizes().line),
                Align2::RIGHT_BOTTOM,
                "guard of →",
                font.clone(),
                colors(ui).subdued,
            );
            painter.text(corner, Align2::RIGHT_BOTTOM, "step of ↓", font, colors(ui).subdued);
        }
    }

    /// A column's label runs upward.
    fn header(
        &self,
        ui: &mut Ui,
        (line, is_column): (Line, bool),
        [rect, strip]: [Rect; 2],
        is_marked: bool,
        out: &mut Outbox,
    ) {
        let (colors, painter, label) = (colors(ui), ui.painter().with_clip_rect(strip), self.outline.label(line));
        let (start, along, length) = match is_column {
            true => (rect.center_bottom(), Vec2::UP, rect.height()),
            false => (rect.left_center(), Vec2::RIGHT, rect.width()),
        };
        let color = if is_marked {
            colors.accent
        } else if line.is_inner() {
            colors.subdued
        } else {
            colors.text
        };
        let offset = ARROW + if line.is_inner() { INDENT } else { 0.0 };
        let fitted = |label| Text::code(label, color).line(ui, length - offset - sizes().gap / 2.0);
        let is_cut = fitted(label).elided;
        let text = fitted(if is_cut { self.outline.short_label(line) } else { label });
        let corner = start + along * offset + along.rot90() * text.size().y / 2.0;
        painter.add(TextShape::new(corner.round(), text, color).with_angle(if is_column { -FRAC_PI_2 } else { 0.0 }));
        let can_unfold = self.outline.can_unfold(line);
        let sense = if can_unfold { Sense::CLICK } else { Sense::hover() };
        let response = ui.interact(rect.intersect(strip), ui.id().with((line, is_column)), sense);
        if can_unfold {
            let is_open = self.matrices.unfolded.contains(&line);
            let arrow = if is_open == is_column {
                icons::CARET_RIGHT
            } else if is_open {
                icons::CARET_DOWN
            } else {
                icons::CARET_UP
            };
            let color = if response.hovered() { colors.strong } else { colors.subdued };
            painter.text(start + along * ARROW / 2.0, Align2::CENTER_CENTER, arrow, look::icon(), color);
            let words = || {
                format!(
                    "{} the {} {label}",
                    if is_open { "Fold" } else { "Unfold" },
                    if is_column { "column" } else { "row" }
                )
            };
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, words()));
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_role(Role::Cell));
            if response.clicked() {
                out.send(MatrixMessage::Fold(line));
            }
        }
        if is_cut {
            response.on_hover_text(Text::code(label, colors.text));
        }
    }
}
