//! The Space pane: statistics, coverage and values.

use std::sync::Arc;

use egui::{Align, Align2, Layout, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};
use itertools::Itertools;
use skep_kernel::graph::{self, Coverage, Spread, Statistics, Table, Tone};
use skep_kernel::{Fault, Notation, StateSpace};

use super::pane::{extent_row, footer};
use super::{GraphMessage, Graphs};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::widgets::{List, Row, Text, command_button, failure, grouped, toolbar, widest_that_fits};

/// The widths of the columns are taken from this many rows.
const MEASURED_ROWS: usize = 200;
const CHARACTER: f32 = 7.3;

#[derive(Clone, Default, PartialEq)]
pub enum Listing {
    #[default]
    Statistics,
    Coverage,
    Variables,
    /// Those of the variable with this name.
    Values(Arc<str>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Sorting {
    pub column: usize,
    pub descending: bool,
}

impl Listing {
    pub(super) fn table(
        &self,
        space: &StateSpace,
        sorting: Option<Sorting>,
        notation: Notation,
    ) -> Result<Table, Fault> {
        let model = space.model();
        let mut table = match self {
            Self::Statistics => Statistics::of(space).table(),
            Self::Coverage => Coverage::table(model, &graph::coverage(space)),
            Self::Variables => Spread::table(space, &graph::spreads(space)?, notation),
            Self::Values(name) => {
                let variable = model
                    .machine()
                    .variables
                    .iter()
                    .find(|it| it.name == *name)
                    .ok_or(Fault::undefined("There is no such variable"))?;
                Spread::of(space, variable)?.value_table(model, notation)
            }
        };
        sorting.into_iter().for_each(|it| table.sort(it.column, it.descending));
        Ok(table)
    }
}

pub fn show(ui: &mut Ui, app: &App, out: &mut Outbox) {
    let graphs = &app.graphs;
    out.graphs.tables = true;
    toolbar(ui, |ui| {
        command_button(ui, app, Command::ExportFigures, out);
        app.visible_session().inspect(|it| super::keeping::table_buttons(ui, &graphs.listing, &graphs.choice, it, out));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let mut all = vec![
                (Listing::Statistics, "Statistics".to_owned()),
                (Listing::Coverage, "Coverage".into()),
                (Listing::Variables, "Values".into()),
            ];
            if let Listing::Values(name) = &graphs.listing {
                all.push((graphs.listing.clone(), format!("Values of {name}")));
            }
            for (listing, title) in all {
                if ui.selectable_label(listing == graphs.listing, title).clicked() {
                    out.send(GraphMessage::List(listing));
                }
            }
        });
    });
    footer(ui, "table footer", vec![extent_row(ui, graphs)], out);
    match (graphs.table.result(), graphs.table.failure()) {
        (Some(table), _) => rows(ui, graphs, table, out),
        (_, Some(reason)) => failure(ui, reason, out),
        _ => {}
    }
}

fn shown(cell: &graph::Cell) -> String {
    cell.text.parse::<u64>().map_or_else(|_| cell.text.clone(), grouped)
}

fn rows(ui: &mut Ui, graphs: &Graphs, table: &Table, out: &mut Outbox) {
    let (colors, sizes) = (colors(ui), sizes());
    let wanted = table.columns.iter().enumerate().map(|(column, title)| {
        let cells = table.rows.iter().take(MEASURED_ROWS).map(|row| shown(&row.cells[column]).chars().count());
        cells.fold(title.len() + 1, usize::max) as f32 * CHARACTER + 2.0 * sizes.gap
    });
    let (wanted, room) = (wanted.collect_vec(), ui.available_width() - 2.0 * Row::SLOT - 2.0 * sizes.gap);
    let widest = widest_that_fits(wanted.iter().copied(), room);
    let slots = |row: Rect| {
        let mut left = row.left() + sizes.gap + Row::SLOT;
        wanted.iter().map(move |width| {
            left += width.min(widest);
            Rect::from_x_y_ranges(left - width.min(widest)..=left, row.y_range())
        })
    };
    let paint = |ui: &Ui, text: Text, slot: Rect| {
        let line = text.line(ui, slot.width() - sizes.gap);
        ui.painter().galley(Align2::LEFT_CENTER.align_size_within_rect(line.size(), slot).min, line, colors.text);
    };

    let (head, _) = ui.allocate_exact_size(vec2(ui.available_width(), sizes.row), Sense::hover());
    ui.painter().rect_filled(head, 0, colors.raised);
    for (column, (slot, title)) in slots(head).zip(&table.columns).enumerate() {
        let response = ui.interact(slot, ui.id().with(("column", column)), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Sort by {title}")));
        let arrow = graphs
            .sorting
            .filter(|it| it.column == column)
            .map(|it| if it.descending { icons::CARET_DOWN } else { icons::CARET_UP });
        let color = if response.hovered() || response.has_focus() { colors.strong } else { colors.subdued };
        paint(
            ui,
            Text::default().and(&format!("{title} {}", arrow.unwrap_or_default()), look::bold(sizes.small), color),
            slot,
        );
        out.messages.extend(response.clicked().then(|| GraphMessage::Sort(column).into()));
    }
    List::new("figures", table.rows.len()).show(ui, |ui, index| {
        let row = &table.rows[index];
        let (icon, color) = match row.tone {
            Tone::Violated => (icons::X_CIRCLE, colors.violated),
            Tone::Unknown => (icons::WARNING, colors.unknown),
            _ => ("", colors.text),
        };
        let (name, all) = (&row.cells[0].text, row.cells[1..].iter().map(shown).join(" | "));
        let mut line = Row::new(Text::default()).label(format!("Row {name}")).icon(icon, color);
        if graphs.listing == Listing::Variables {
            line = line.chip(
                icons::LIST_BULLETS.into(),
                format!("List the values of {name}"),
                GraphMessage::List(Listing::Values(name.as_str().into())),
            );
        }
        let response = line.show(ui, out);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(all));
        let pointer = response.interact_pointer_pos();
        let mut target = row.state();
        for (cell, slot) in row.cells.iter().zip(slots(response.rect)) {
            paint(
                ui,
                if cell.is_prose { Text::plain(&cell.text, color) } else { Text::code(&shown(cell), color) },
                slot,
            );
            target = cell.state.filter(|_| pointer.is_some_and(|it| slot.contains(it))).or(target);
        }
        match target.filter(|_| response.clicked()) {
            Some(state) => out.send(GraphMessage::Visit(state)),
            None if response.clicked() && graphs.listing == Listing::Coverage => {
                out.send(GraphMessage::RevealOperation(name.as_str().into()))
            }
            None => {}
        }
    });
}
