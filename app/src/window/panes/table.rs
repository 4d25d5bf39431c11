//! The current branch as a table: a row for each subformula, variable and watch, and a column for each step.

use egui::{Align2, Id, Rect, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, pos2, vec2};
use itertools::Itertools;
use skep_kernel::NodeId;

use super::marks;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Outbox, SessionMessage};
use crate::window::session::{Cell, Hazard, Session, Track};
use crate::window::temporal::truths::Truths;
use crate::window::widgets::{Row, Text, grouped, placeholder};

const COLUMN: f32 = 104.0;
const HEAD: f32 = 38.0;

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (history, tracks) = (&session.history, Track::all(&session.engine, &session.watches));
    // The root and the set-up have no variables.
    let first = 1 + usize::from(session.engine.model().machine().has_set_up());
    let count = history.path().len().saturating_sub(first);
    if count == 0 {
        return placeholder(ui, "Take some steps, and they appear here side by side.");
    }
    let (colors, row_height, area) = (colors(ui), sizes().row, ui.available_rect_before_wrap());
    let glyph = ui.fonts_mut(|fonts| fonts.glyph_width(&look::code(), 'x'));
    let truths = Truths::of(session);
    let total = truths.len() + tracks.len();
    let longest =
        tracks.iter().map(|track| track.name(&session.engine).chars().count()).fold(truths.widest(), usize::max);
    let names = (longest as f32 * glyph + 2.0 * Row::SLOT + 3.0 * sizes().gap).min(area.width() * 0.4).round();

    let id = ui.id().with("table");
    let (followed, offset) = ui.data(|data| data.get_temp::<(Option<NodeId>, f32)>(id)).unwrap_or_default();
    let mut scroll = ScrollArea::both().id_salt(id).auto_shrink(false);
    if followed != Some(history.cursor()) {
        let (left, room) =
            (history.depth(history.cursor()).saturating_sub(first) as f32 * COLUMN, area.width() - names);
        let least = ((left + COLUMN - room) / COLUMN).ceil() * COLUMN;
        scroll = scroll.horizontal_scroll_offset(offset.max(least).min(left));
    }
    // With no rows to scroll through, the wheel moves along the steps.
    ui.style_mut().always_scroll_the_only_direction = true;
    let fits = HEAD + (total as f32 + 0.5) * row_height <= area.height();
    let output = scroll.scroll([true, !fits]).show_viewport(ui, |ui, view| {
        // With this much room after the last column, the first one in view can be whole.
        let spare = (area.width() - names) % COLUMN;
        ui.set_min_size(vec2(names + count as f32 * COLUMN + spare, HEAD + (total as f32 + 0.5) * row_height));
        let span = |start: f32, length: f32, size: f32, total: usize| {
            ((start / size) as usize).min(total)..(((start + length) / size) as usize + 1).min(total)
        };
        let (columns, rows) = (
            span(view.left(), view.width() - names, COLUMN, count),
            span(view.top(), view.height() - HEAD, row_height, total),
        );
        let top = |row: usize| area.top() + HEAD + row as f32 * row_height - view.top();
        out.wanted.columns = (first + columns.start).saturating_sub(8)..first + columns.end + 8;

        let body = Rect::from_min_max(area.min + vec2(names, 0.0), area.max);
        let mut cells = ui.new_child(UiBuilder::new().max_rect(body));
        cells.set_clip_rect(body.intersect(ui.clip_rect()));
        for column in columns {
            let left = body.left() + (column as f64 * f64::from(COLUMN) - f64::from(view.left())) as f32;
            let rect = Rect::from_x_y_ranges(left..=left + COLUMN, area.y_range());
            step_column(&cells, session, first + column, rect, rows.clone().map(|row| (row, top(row))), out);
        }

        let side = Rect::from_min_max(area.min + vec2(0.0, HEAD), pos2(body.left(), area.bottom()));
        let start = Rect::from_min_size(pos2(side.left(), top(rows.start)), vec2(names, area.height() + row_height));
        let mut list = ui.new_child(UiBuilder::new().max_rect(start));
        list.set_clip_rect(side.intersect(ui.clip_rect()));
        list.spacing_mut().item_spacing.y = 0.0;
        for row in rows {
            let Some(track) = row.checked_sub(truths.len()).map(|at| &tracks[at]) else {
                truths.title(ui, session, row).show(&mut list, out);
                continue;
            };
            let (name, is_watch) = (track.name(&session.engine), matches!(track, Track::Watch(_)));
            let jump = |forward| SessionMessage::GoToChange { name: name.clone(), forward };
            Row::new(Text::code(name, if is_watch { colors.keyword } else { colors.text }))
                .label(format!("Row of {name}"))
                .button(icons::SKIP_FORWARD, format!("Go to the next change of {name}"), jump(true))
                .button(icons::SKIP_BACK, format!("Go to the last change of {name}"), jump(false))
                .show(&mut list, out);
        }
        ui.painter().vline(body.left(), area.y_range(), (1.0, colors.border));
        ui.painter().hline(area.x_range(), area.top() + HEAD, (1.0, colors.border));
    });
    ui.data_mut(|data| data.insert_temp(id, (Some(history.cursor()), output.state.offset.x)));
}

/// `rows` are the rows in view, each with its top.
fn step_column(
    ui: &Ui,
    session: &Session,
    step: usize,
    rect: Rect,
    rows: impl Iterator<Item = (usize, f32)>,
    out: &mut Outbox,
) {
    let (colors, history, gap) = (colors(ui), &session.history, sizes().gap);
    let node = history.path()[step];
    let (is_cursor, is_idle, is_misfit) =
        (node == history.cursor(), session.is_idle_step(node), history.misfit(node).is_some());
    let response = ui.interact(rect, Id::new(("column", node)), Sense::click());
    if is_cursor || response.hovered() {
        ui.painter().rect_filled(rect, 0, if is_cursor { colors.selection.gamma_multiply(0.7) } else { colors.bar });
    }
    let mut painter = ui.painter().clone();
    painter.multiply_opacity(if is_idle || is_misfit { 0.4 } else { 1.0 });
    let (name, rest) = session.engine.caption_at(history, node);
    let caption =
        Text::plain(&name, if is_cursor { colors.strong } else { colors.text }).and_code(&rest, colors.subdued);
    let small = egui::FontId::monospace(sizes().small);
    painter.text(rect.min + vec2(gap, 4.0), Align2::LEFT_TOP, grouped(step), small, colors.subdued);
    painter.galley(rect.min + vec2(gap, 18.0), caption.line(ui, COLUMN - gap), colors.text);
    if is_misfit || session.errors.contains(history.state(node)) {
        let (icon, color) =
            if is_misfit { (icons::LINK_BREAK, colors.unknown) } else { (icons::X_CIRCLE, colors.violated) };
        ui.painter().text(rect.right_top() + vec2(-gap, 4.0), Align2::RIGHT_TOP, icon, look::plain(), color);
    }

    if let Some(lasso) = session.lasso().filter(|_| session.is_in_loop(node)) {
        ui.painter().rect_filled(rect.with_max_y(rect.top() + 3.0), 0, colors.keyword);
        if node == lasso.end {
            let back = format!("{} back to {}", icons::ARROW_BEND_UP_LEFT, grouped(history.depth(lasso.start)));
            let font = egui::FontId::proportional(sizes().small);
            ui.painter().text(
                rect.right_top() + vec2(-gap - Row::SLOT / 2.0, 4.0),
                Align2::RIGHT_TOP,
                back,
                font,
                colors.keyword,
            );
        }
    }

    let truths = Truths::of(session);
    let cells = session.views.table.column(history.path(), step).filter(|_| !is_misfit).unwrap_or_default();
    let painter = painter.with_clip_rect(rect.with_min_y(rect.top() + HEAD));
    let (mut spoken, mut tooltip) = (Vec::new(), None);
    for (row, top) in rows {
        let Some(row) = row.checked_sub(truths.len()) else {
            let place = Rect::from_x_y_ranges(rect.x_range(), top..=top + sizes().row);
            spoken.extend(truths.paint(ui, &painter, place, row, step));
            continue;
        };
        let Some(cell) = cells.get(row) else { continue };
        let text = match cell {
            Cell::Same(_) if !is_cursor => Text::code("·", colors.faint),
            Cell::Changed(value, changes) if marks::is_replacement(changes) => Text::code(value, colors.changed),
            Cell::Changed(_, changes) => marks::changes(ui, changes),
            cell => value_text(ui, cell),
        };
        let galley = text.line(ui, COLUMN - gap);
        painter.galley(pos2(rect.left() + gap, top + (sizes().row - galley.size().y) / 2.0), galley, colors.text);
        if response
            .hover_pos()
            .is_some_and(|pos| pos.y > rect.top() + HEAD && (top..top + sizes().row).contains(&pos.y))
        {
            tooltip = Some([
                value_text(ui, cell),
                if let Cell::Changed(_, it) = cell { marks::changes(ui, it) } else { Text::default() },
            ]);
        }
        spoken.push(text);
    }
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Column {step}")));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(spoken.iter().map(Text::as_str).join(" | ")));
    let remark = Text::plain(if is_idle { marks::NO_INFLUENCE } else { history.caption(node) }, colors.subdued);
    let response = response.on_hover_ui_at_pointer(|ui| {
        tooltip
            .unwrap_or([caption, remark])
            .into_iter()
            .filter(|it| !it.as_str().is_empty())
            .for_each(|it| drop(ui.label(it)));
    });
    if response.clicked() {
        out.send(SessionMessage::GoTo(node));
    }
}

pub fn value_text(ui: &Ui, cell: &Cell) -> Text {
    match cell {
        Cell::Blank => Text::default(),
        Cell::Same(value) | Cell::Changed(value, _) => Text::code(value, colors(ui).text),
        Cell::Fault(fault) => {
            Text::message(&marks::fault_text(fault), marks::hazard_look(ui, Hazard::of_fault(fault)).1)
        }
    }
}
