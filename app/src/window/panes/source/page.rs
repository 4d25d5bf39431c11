//! The text of one file in an editor, with what is known about it drawn around it.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, Color32, FontId, Frame, Galley, Key, Modifiers, Pos2, Rect, Response, ScrollArea, Sense};
use egui::{Shape, Stroke, TextBuffer, TextEdit, Ui, WidgetInfo, WidgetType, pos2, vec2};
use itertools::Itertools;
use skep_kernel::lexer::{Token, TokenKind, tokenize};
use skep_kernel::{FileId, OperationId, Source, Truth};

use super::colouring::coloured;
use super::text_id;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{EditorMessage, Message, Outbox};
use crate::window::panes::marks::hazard_look;
use crate::window::session::{Hazard, Mark, Session};
use crate::window::widgets::{Row, Text, diagnostic};
use crate::window::workspace::{Buffer, Editor, Shift};

/// Text sits this far above the middle of its line.
const LIFT: f32 = 1.5;
const HOVER_CHARS: usize = 600;
/// Room for the truths after the longest line.
const RIGHT_MARGIN: f32 = 60.0;

pub fn gutter_width(source: &Source) -> f32 {
    sizes().gap + 7.5 * source.line_count().max(10).to_string().len() as f32 + Row::SLOT
}

pub fn line_number(ui: &Ui, row: Rect, gutter: f32, number: usize, is_marked: bool) {
    let color = if is_marked { colors(ui).accent } else { colors(ui).faint };
    ui.painter().text(
        row.left_center() + vec2(gutter - Row::SLOT, -LIFT),
        Align2::RIGHT_CENTER,
        number,
        look::code(),
        color,
    );
}

pub fn show(
    ui: &mut Ui,
    editor: &Editor,
    buffer: &Buffer,
    session: Option<&Session>,
    unused: &[OperationId],
    out: &mut Outbox,
) {
    let (source, id, gutter) = (&buffer.source, text_id(buffer), gutter_width(&buffer.source));
    let size = ui.available_size();
    ScrollArea::both().id_salt(id).auto_shrink(false).show(ui, |ui| {
        let (background, left) = (ui.painter().add(Shape::Noop), ui.cursor().left());
        // An editor that is opened anew counts from 0 again.
        let occasion = (editor.reveals, editor.marked.clone());
        let is_new_mark = ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or_default::<(usize, Option<Range<usize>>)>(id), occasion.clone())
        }) != occasion;
        let marked = editor.marked.clone().filter(|marked| source.text.get(marked.clone()).is_some());
        if let Some(marked) = marked.as_ref().filter(|_| is_new_mark) {
            let cursor = CCursor::new(source.text[..marked.start].chars().count());
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            state.store(ui.ctx(), id);
            if editor.takes_focus {
                ui.memory_mut(|memory| memory.request_focus(id));
            }
        }
        indent_new_lines(ui, buffer);

        let mut text = source.text.clone();
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let text = text.as_str();
            let edited = (text != source.text).then(|| tokenize(FileId(0), text));
            ui.painter().layout_job(coloured(
                colors(ui),
                text,
                edited.as_ref().unwrap_or(&buffer.tokens),
                0..text.len(),
            ))
        };
        let margin = egui::Margin { left: gutter as i8, right: RIGHT_MARGIN as i8, top: 0, bottom: sizes().line as i8 };
        let mut fixed = source.text.as_str();
        let content: &mut dyn TextBuffer = if buffer.is_read_only() { &mut fixed } else { &mut text };
        let edit = TextEdit::multiline(content).id(id).code_editor().font(look::code()).layouter(&mut layouter);
        let output = edit.frame(Frame::new().inner_margin(margin)).desired_width(f32::INFINITY).min_size(size).show(ui);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label("Source text"));

        let is_edited = text != source.text;
        let edited = is_edited.then(|| Source::new(&source.path, &text));
        let page = Page {
            ui,
            source: edited.as_ref().unwrap_or(source),
            galley: output.galley,
            origin: output.galley_pos,
            left,
        };
        let marked = marked.filter(|_| !is_edited);
        page.numbers(gutter, marked.as_ref());
        if is_edited {
            return out.send(EditorMessage::Edit(source.path.clone(), text));
        }
        let mut shapes = page.highlights(editor, marked.as_ref());
        page.errors(editor, buffer, &mut shapes);
        if let Some((session, shift)) = session.and_then(|it| Some((it, buffer.shift(it.engine.model().sources())?))) {
            out.wanted.truths = true;
            page.truths(session, shift, gutter, &mut shapes, out);
            page.never_enabled(session, unused, shift, &mut shapes);
            page.names(&output.response, output.cursor_range, buffer, session, shift, out);
        }
        ui.painter().set(background, shapes);
        if let Some(marked) = marked.filter(|_| is_new_mark) {
            let place = Rect::from_min_size(page.position(marked.start), vec2(0.0, sizes().line));
            // What follows a place matters more than what precedes it.
            let rows = place.top() - 0.25 * size.y..=place.top() + 0.7 * size.y;
            let target = Rect::from_x_y_ranges(place.x_range().expand(gutter + RIGHT_MARGIN), rows);
            if !ui.clip_rect().contains_rect(place.expand2(vec2(0.0, sizes().line))) {
                ui.scroll_to_rect_animation(target, None::<Align>, egui::style::ScrollAnimation::none());
            }
        }
    });
}

/// Turns Enter into a new line with the indentation of the one that the text cursor is in.
fn indent_new_lines(ui: &Ui, buffer: &Buffer) {
    let (id, text) = (text_id(buffer), &buffer.source.text);
    if !ui.memory(|memory| memory.has_focus(id)) || !ui.input(|input| input.key_pressed(Key::Enter)) {
        return;
    }
    let cursor = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range());
    let before = &text[..cursor.map_or(0, |range| byte_at(text, range.primary))];
    let line = before.rsplit('\n').next().unwrap_or_default();
    let new_line = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
    ui.input_mut(|input| {
        // The text widget ignores a bare line end that comes as text.
        for event in input.events.iter_mut().filter(|_| new_line.len() > 1) {
            if matches!(event, egui::Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.is_none()) {
                *event = egui::Event::Text(new_line.clone());
            }
        }
    });
}

fn byte_at(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(at, _)| at)
}

/// Lines do not wrap, so each is one row of the galley.
struct Page<'a> {
    ui: &'a Ui,
    source: &'a Source,
    galley: Arc<Galley>,
    origin: Pos2,
    left: f32,
}

impl Page<'_> {
    /// Counted from 1.
    fn visible_lines(&self) -> Range<usize> {
        let line = |y: f32| self.galley.rows.partition_point(|row| self.origin.y + row.rect().bottom() < y) + 1;
        let clip = self.ui.clip_rect();
        line(clip.top())..(line(clip.bottom()) + 1).min(self.source.line_count().min(self.galley.rows.len()) + 1)
    }

    fn line(&self, number: usize) -> Rect {
        self.galley.rows.get(number - 1).map_or(Rect::NOTHING, |row| row.rect().translate(self.origin.to_vec2()))
    }

    fn position(&self, offset: usize) -> Pos2 {
        let at = self.source.location(offset);
        let x = self.galley.rows.get(at.line - 1).map_or(0.0, |row| row.x_offset((at.column - 1).into()));
        self.line(at.line).min + vec2(x, 0.0)
    }

    /// One for each line of the range that is in view.
    fn rects(&self, range: &Range<usize>) -> Vec<Rect> {
        let piece = |number| {
            let line = self.source.line_range(number);
            let indent = line.len() - self.source.text[line.clone()].trim_start().len();
            let start = if range.start < line.start { line.start + indent } else { range.start };
            let end = range.end.min(line.end);
            (start <= end).then(|| {
                let (from, to) = (self.position(start), self.position(end));
                Rect::from_min_max(from, pos2(to.x.max(from.x + 4.0), from.y + sizes().line - 2.0))
            })
        };
        let (lines, line_of) = (self.visible_lines(), |offset| self.source.location(offset).line);
        (line_of(range.start).max(lines.start)..(line_of(range.end) + 1).min(lines.end)).filter_map(piece).collect()
    }

    fn fills(&self, range: &Range<usize>, color: Color32) -> impl Iterator<Item = Shape> + use<> {
        self.rects(range).into_iter().map(move |rect| Shape::rect_filled(rect, 2, color))
    }

    fn numbers(&self, gutter: f32, marked: Option<&Range<usize>>) {
        let marked = marked.map(|marked| self.source.location(marked.start).line);
        for number in self.visible_lines() {
            let row = self.line(number).with_min_x(self.left);
            line_number(self.ui, row, gutter, number, marked == Some(number));
            if marked == Some(number) {
                let response =
                    self.ui.interact(row.with_max_x(self.left + 2.0), self.ui.id().with("mark"), Sense::hover());
                response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, format!("Marked line {number}")));
                self.ui.painter().rect_filled(response.rect, 0, colors(self.ui).accent);
            }
        }
    }

    fn highlights(&self, editor: &Editor, marked: Option<&Range<usize>>) -> Vec<Shape> {
        let (colors, lines) = (colors(self.ui), self.visible_lines());
        let is_visible = |range: &&Range<usize>| lines.contains(&self.source.location(range.start).line);
        let matches =
            editor.matches.iter().filter(is_visible).flat_map(|it| self.fills(it, colors.unknown.gamma_multiply(0.25)));
        marked.into_iter().flat_map(|marked| self.fills(marked, colors.selection)).chain(matches).collect()
    }

    fn errors(&self, editor: &Editor, buffer: &Buffer, shapes: &mut Vec<Shape>) {
        let (colors, report) = (colors(self.ui), &editor.report);
        let Some(shift) = buffer.shift(&report.sources) else { return };
        for (index, item) in report.diagnostics.iter().enumerate() {
            let color = if item.is_error() { colors.violated } else { colors.unknown };
            for rect in item.span.and_then(|span| shift.forward(span)).iter().flat_map(|range| self.rects(range)) {
                shapes.push(Shape::rect_filled(rect, 2, color.gamma_multiply(0.15)));
                shapes.push(Shape::hline(rect.x_range(), rect.bottom(), Stroke::new(1.5, color)));
                if self.ui.rect_contains_pointer(rect) {
                    self.tooltip(self.ui.id().with(index), |ui| diagnostic(ui, item, &Default::default(), false));
                }
            }
        }
    }

    fn tooltip(&self, id: egui::Id, contents: impl FnOnce(&mut Ui)) {
        egui::Tooltip::always_open(self.ui.ctx().clone(), self.ui.layer_id(), id, egui::PopupAnchor::Pointer)
            .gap(12.0)
            .show(contents);
    }

    /// The worst truth of a line in the gutter, and each one after the line.
    fn truths(&self, session: &Session, shift: Shift, gutter: f32, shapes: &mut Vec<Shape>, out: &mut Outbox) {
        let (ui, colors, lines) = (self.ui, colors(self.ui), self.visible_lines());
        let Some(marks) = session.views.truths.fresh().filter(|_| session.run.is_none()) else { return };
        let placed = marks.iter().filter_map(|mark| shift.forward(mark.span).map(|range| (range, mark)));
        let by_line = placed.map(|it| (self.source.location(it.0.start).line, it)).filter(|it| lines.contains(&it.0));
        let look = |mark: &Mark| match (&mark.truth, Hazard::of_truth(&mark.truth)) {
            (Truth::False, _) if mark.is_guard() => (icons::PROHIBIT, colors.subdued, "false"),
            (_, None) => (icons::CHECK, colors.holds, "true"),
            (_, Some(hazard)) => {
                let (icon, color) = hazard_look(ui, hazard);
                (icon, color, ["false", "undefined", "unknown"][hazard as usize])
            }
        };
        for (number, marks) in &by_line.chunk_by(|it| it.0) {
            let (marks, row) = (marks.map(|it| it.1).collect_vec(), self.line(number));
            let mut x = row.right() + sizes().gap;
            for (range, mark) in &marks {
                let (_, color, word) = look(mark);
                let font = FontId::proportional(sizes().small);
                let place = pos2(x, row.center().y - LIFT);
                x = ui.painter().text(place, Align2::LEFT_CENTER, word, font, color.gamma_multiply(0.8)).right()
                    + sizes().gap;
                if mark.truth != Truth::True {
                    shapes.extend(self.fills(range, color.gamma_multiply(0.16)));
                }
            }
            let severity =
                |it: &&(_, &Mark)| Hazard::of_truth(&it.1.truth).map_or(usize::MAX, |hazard| hazard as usize);
            let Some(&(_, worst)) = marks.iter().min_by_key(severity) else { continue };
            let (icon, color, word) = look(worst);
            let slot = Rect::from_x_y_ranges(self.left + gutter - Row::SLOT..=self.left + gutter, row.y_range());
            ui.painter().text(slot.center() - vec2(0.0, LIFT), Align2::CENTER_CENTER, icon, look::plain(), color);
            let response = ui.interact(slot, ui.id().with(("truth", number)), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Line {number} is {word}")));
            if response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text("Why?").clicked() {
                out.send(Message::Explain(worst.topic.clone()));
            }
        }
    }

    /// A flag after the first line of each of these operations, at the right edge so that it clears the truths.
    fn never_enabled(&self, session: &Session, unused: &[OperationId], shift: Shift, shapes: &mut Vec<Shape>) {
        let (ui, color) = (self.ui, colors(self.ui).unknown);
        for operation in unused.iter().map(|id| &session.engine.model().machine().operations[id.0]) {
            let line = shift.forward(operation.span).map(|range| self.source.location(range.start).line);
            let Some(row) = line.filter(|line| self.visible_lines().contains(line)).map(|line| self.line(line)) else {
                continue;
            };
            let right = (ui.clip_rect().right() - sizes().padding).max(row.right() + 2.5 * RIGHT_MARGIN);
            let (text, font) = (format!("{} never enabled", icons::WARNING), FontId::proportional(sizes().small));
            let flag = ui.painter().text(pos2(right, row.center().y - LIFT), Align2::RIGHT_CENTER, text, font, color);
            shapes.push(Shape::rect_filled(
                row.with_max_x(right + 4.0).translate(vec2(0.0, -LIFT)),
                2,
                color.gamma_multiply(0.12),
            ));
            let response = ui.interact(flag, ui.id().with(&operation.name), Sense::hover());
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Label, true, format!("{} is never enabled", operation.name))
            });
            response.on_hover_text("It is enabled in no reachable state");
        }
    }

    /// Values under the pointer, and the way to declarations.
    fn names(
        &self,
        text: &Response,
        cursor: Option<CCursorRange>,
        buffer: &Buffer,
        session: &Session,
        shift: Shift,
        out: &mut Outbox,
    ) {
        let (ui, model) = (self.ui, session.engine.model());
        let name_at = |cursor: CCursor| {
            let offset = byte_at(&self.source.text, cursor);
            let near = buffer.tokens[buffer.tokens.partition_point(|it| it.span.range().end < offset)..].iter();
            near.take_while(|it| it.span.range().start <= offset).find_map(|Token { kind, span }| match kind {
                TokenKind::Name(name) => Some((name, span.range())),
                _ => None,
            })
        };
        let declaration = |name: &str, range: Range<usize>| {
            let declared = session.engine.loaded.declarations.find(name, shift.back(range));
            declared.or_else(|| model.machine().components.iter().find(|it| *it.name == *name).map(|it| it.span))
        };
        let under_pointer = text.hover_pos().and_then(|pos| {
            name_at(self.galley.cursor_from_pos(pos - self.origin))
                .filter(|it| self.rects(&it.1).iter().any(|rect| rect.contains(pos)))
        });
        let is_asked = text.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F12));
        let is_linked = ui.input(|input| input.modifiers.command);
        let chosen = cursor.filter(|_| is_asked).and_then(|it| name_at(it.primary));
        let chosen = chosen.or(under_pointer.clone().filter(|_| is_linked && text.clicked()));
        if let Some(span) = chosen.and_then(|(name, range)| declaration(name, range)) {
            out.send(EditorMessage::GoTo(span));
        }

        let Some((name, declared)) = under_pointer.and_then(|(name, range)| Some((name, declaration(name, range)?)))
        else {
            return;
        };
        if is_linked {
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        let (machine, state) = (model.machine(), session.state());
        let mut values =
            machine.constants.iter().zip(state.constants()).chain(machine.variables.iter().zip(state.variables()));
        if let Some((variable, value)) = values.find(|(it, _)| it.span == declared && it.name == *name) {
            text.clone().on_hover_ui_at_pointer(|ui| {
                let value = model.show(value, &variable.ty, session.engine.notation, HOVER_CHARS);
                ui.label(Text::code(&format!("{name} = "), colors(ui).subdued).and_code(&value, colors(ui).strong));
                variable.description.iter().for_each(|description| drop(ui.weak(&**description)));
            });
        }
    }
}
