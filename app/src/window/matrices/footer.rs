//! The strip under a matrix: its legend, or the reasons for the selected cell.

use egui::{Align2, Frame, Label, Sense, Ui, vec2};
use skep_kernel::analysis::{Answer, Table};

use super::detail::{Comparison, Detail};
use super::marks::{Look, Mark, usage_look, usages};
use super::study::Study;
use super::{Matrices, MatrixMessage};
use crate::window::look::{colors, icons, sizes};
use crate::window::message::{Message, Outbox};
use crate::window::task::Job;
use crate::window::widgets::{Row, Text, failure, placeholder};

/// Lists only the marks that the matrix has.
pub fn legend(ui: &mut Ui, study: &Study, table: Table) {
    let colors = colors(ui);
    let looks: Vec<Look> = match table {
        Table::ReadWrite => {
            usages().map(|(usage, words)| Look { words: words.into(), ..usage_look(usage, colors) }).into()
        }
        _ => Mark::all().filter(|&mark| study.marks.contains(&(table, mark))).map(|mark| mark.look(colors)).collect(),
    };
    Frame::new().inner_margin(sizes().gap).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(sizes().padding, 3.0);
        ui.spacing_mut().interact_size.y = sizes().line;
        ui.horizontal_wrapped(|ui| {
            for look in looks {
                let words = Text::default().and(&look.words, egui::FontId::proportional(sizes().small), colors.subdued);
                let (words, side) = (words.line(ui, ui.max_rect().width()), sizes().line);
                let (rect, _) = ui.allocate_exact_size(vec2(side + 5.0 + words.size().x, side), Sense::hover());
                let tile = rect.with_max_x(rect.left() + side);
                ui.painter().rect_filled(
                    tile,
                    sizes().corner,
                    if look.is_loud { colors.tint(look.color) } else { colors.bar },
                );
                ui.painter().text(tile.center(), Align2::CENTER_CENTER, look.symbol, look.font, look.color);
                ui.painter().galley(tile.right_center() + vec2(5.0, -words.size().y / 2.0), words, colors.subdued);
            }
        });
    });
}

/// Stands in for a result that is not there.
pub fn awaited<T>(ui: &mut Ui, job: &Job<T>, doing: &str, out: &mut Outbox) {
    match job.failure() {
        Some(reason) => failure(ui, reason, out),
        None => placeholder(ui, doing),
    }
}

pub fn sentence(ui: &mut Ui, text: &str, color: egui::Color32) {
    let margin = egui::Margin::symmetric(sizes().gap as i8, 3);
    Frame::new().inner_margin(margin).show(ui, |ui| ui.add(Label::new(Text::message(text, color)).wrap()));
}

pub fn detail(ui: &mut Ui, matrices: &Matrices, study: &Study, out: &mut Outbox) {
    let Some(detail) = study.detail.result() else {
        return awaited(ui, &study.detail, "Asking the solver…", out);
    };
    let colors = colors(ui);
    ui.spacing_mut().item_spacing.y = 0.0;
    let title = Row::new(Text::message(&detail.title, colors.strong)).fill(colors.bar);
    let title = title.chip(icons::X.into(), "Close the details".into(), MatrixMessage::Select(None));
    let source = |row: Row, span| row.chip(icons::CODE.into(), "Show in the source".into(), Message::Reveal(span));
    detail.span.into_iter().fold(title, source).show(ui, out);
    egui::ScrollArea::vertical().id_salt(matrices.subject).auto_shrink(false).show(ui, |ui| {
        detail.remarks.iter().for_each(|remark| sentence(ui, remark, colors.text));
        cases(ui, detail, study, matrices.case, out);
    });
}

fn cases(ui: &mut Ui, detail: &Detail, study: &Study, chosen: usize, out: &mut Outbox) {
    let colors = colors(ui);
    let seen = |index: usize| study.sightings.result().and_then(|all| all.get(index)?.as_ref());
    for (index, case) in detail.cases.iter().enumerate() {
        let found = seen(index).and_then(|seen| seen.found.as_ref());
        let (icon, color) = match case.answer {
            Answer::Unknown if found.is_none() => (icons::QUESTION, colors.unknown),
            _ => (if found.is_some() { icons::EYE } else { icons::CIRCLE_DASHED }, colors.subdued),
        };
        let pending =
            study.sightings.failure().unwrap_or(if study.sightings.is_working() { "exploring…" } else { "" });
        let mut row = Row::new(Text::message(&case.words, colors.text)).icon(icon, color);
        row = row.hint(seen(index).map_or(pending, |seen| &seen.words).to_owned());
        if let Some((trace, _)) = found {
            row =
                row.chip("Go there".into(), format!("Go where it {}", case.words), MatrixMessage::GoTo(trace.clone()));
        }
        row.selected(index == chosen && detail.cases.len() > 1).on_click(MatrixMessage::ShowCase(index)).show(ui, out);
    }
    match (
        seen(chosen).and_then(|seen| seen.found.as_ref()),
        detail.cases.get(chosen).and_then(|it| it.example.as_ref()),
    ) {
        (Some((_, comparison)), _) => table(ui, comparison, true, out),
        (_, Some(comparison)) => table(ui, comparison, false, out),
        _ => {}
    }
}

fn table(ui: &mut Ui, comparison: &Comparison, is_reachable: bool, out: &mut Outbox) {
    let (colors, is_initial) = (colors(ui), comparison.rows.iter().all(|row| row.values[0].is_empty()));
    let heads: &[&str] =
        if comparison.orders.len() == 2 { &["Before", "First order", "Second order"] } else { &["Before", "After"] };
    for (head, order) in heads[1..].iter().zip(&comparison.orders) {
        sentence(ui, &format!("{head}{} {order}", if comparison.orders.len() == 2 { ":" } else { "" }), colors.text);
    }
    if !is_reachable && !is_initial {
        sentence(ui, "the solver chose the state before, which may be unreachable", colors.unknown);
    }
    let width = ui.available_width() / (heads.len() as f32 + 0.6);
    let line = |name: Text, values: Vec<Text>| {
        Row::new(name.clone())
            .cells([(name, width * 0.5)].into_iter().chain(values.into_iter().map(|it| (it, width))).collect())
    };
    line(Text::default(), heads.iter().map(|head| Text::plain(head, colors.subdued)).collect()).show(ui, out);
    for row in &comparison.rows {
        let color = |at: usize| if row.differs && at > 0 { colors.changed } else { colors.text };
        let values = row.values.iter().enumerate().map(|(at, value)| Text::code(value, color(at)));
        let name = Text::code(&row.name, colors.strong).and_code(if row.differs { " ≠" } else { "" }, colors.changed);
        line(name, values.collect()).show(ui, out);
    }
}
