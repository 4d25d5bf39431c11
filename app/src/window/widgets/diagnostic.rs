//! An error or a warning, with its place, its source line and its hint.

use egui::text::TextFormat;
use egui::{Color32, Frame, Label, RichText, Stroke, Ui};
use skep_kernel::{Diagnostic, Report, Source, Sources, Span};

use super::Text;
use crate::window::look::{self, colors, icons, sizes};

/// How many characters of a long line are shown on either side of the place.
const CONTEXT: usize = 100;

/// Typed formulas are one line in no file, so `with_place` is off for them.
pub fn diagnostic(ui: &mut Ui, diagnostic: &Diagnostic, sources: &Sources, with_place: bool) {
    show(ui, diagnostic, sources, |ui, place| drop(with_place.then(|| ui.label(place.weak()))));
}

/// The same beside an editor. Returns whether its place was clicked.
pub fn linked_diagnostic(ui: &mut Ui, diagnostic: &Diagnostic, sources: &Sources) -> bool {
    let mut clicked = false;
    show(ui, diagnostic, sources, |ui, place| clicked = ui.link(place).clicked());
    clicked
}

fn show(ui: &mut Ui, diagnostic: &Diagnostic, sources: &Sources, show_place: impl FnOnce(&mut Ui, RichText)) {
    let (sizes, colors) = (sizes(), colors(ui));
    let (icon, color) =
        if diagnostic.is_error() { (icons::X_CIRCLE, colors.violated) } else { (icons::WARNING, colors.unknown) };
    let beside_icon = |ui: &mut Ui, icon: &str, color: Color32, text: Text| {
        ui.horizontal_top(|ui| {
            ui.label(Text::default().and(icon, look::icon(), color));
            ui.add(Label::new(text).wrap().selectable(true));
        });
    };
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(6.0, 6.0);
        ui.spacing_mut().interact_size.y = 0.0;
        beside_icon(ui, icon, color, Text::message(&diagnostic.message, colors.strong));
        if let Some((span, (source, at))) = diagnostic.span.and_then(|span| Some((span, sources.locate(span)?))) {
            Frame::new().fill(colors.raised).corner_radius(sizes.corner).inner_margin(sizes.gap).show(ui, |ui| {
                ui.set_width(ui.available_width());
                let place = format!("{}, line {}, column {}", source.file_name(), at.line, at.column);
                show_place(ui, RichText::new(place).small());
                ui.add(Label::new(excerpt(ui, source, at.line, span, color)).wrap().selectable(true));
            });
        }
        if let Some(hint) = &diagnostic.hint {
            beside_icon(ui, icons::LIGHTBULB, colors.accent, Text::message(hint, colors.text));
        }
    });
}

/// What is wrong with something that was typed. Later errors mostly follow from the first.
pub fn first_diagnostic(ui: &mut Ui, report: &Report) {
    report.diagnostics.iter().take(1).for_each(|it| diagnostic(ui, it, &report.sources, false));
}

fn excerpt(ui: &Ui, source: &Source, line: usize, span: Span, color: Color32) -> Text {
    let (colors, line) = (colors(ui), source.line_range(line));
    let [start, end] = [span.start, span.end].map(|at| (at as usize).clamp(line.start, line.end));
    let part = |from, to| source.text.get(from..to).unwrap_or_default();
    let (before, culprit, after) = (part(line.start, start).trim_start(), part(start, end), part(end, line.end));
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let [culprit, after] = [culprit, after].map(|text| &text[..text.floor_char_boundary(CONTEXT)]);
    let marked = TextFormat {
        background: color.gamma_multiply(0.2),
        underline: Stroke::new(1.5, color),
        valign: egui::Align::Center,
        ..TextFormat::simple(look::code(), colors.strong)
    };
    let culprit = if culprit.is_empty() { " " } else { culprit };
    Text::code(before, colors.text).and_formatted(culprit, marked).and_code(after, colors.text)
}
