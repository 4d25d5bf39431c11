//! The model's text, coloured by the kernel's lexer. Other panes point into it.

use egui::text::TextFormat;
use egui::{Align2, Color32, Id, Popup, Sense, Ui, WidgetInfo, WidgetType, vec2};
use itertools::Itertools;
use skep_kernel::lexer::TokenKind;
use skep_kernel::{FileId, Source, Span};

use crate::window::look::{self, Colors, colors, icons, sizes};
use crate::window::message::{Message, Outbox};
use crate::window::session::Session;
use crate::window::widgets::{List, Row, Text, toolbar};

/// How many bytes of one line are drawn. Generated models have lines of megabytes.
const LONGEST_LINE: usize = 2000;

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (sources, revealed) = (session.engine.model().sources(), session.view.revealed);
    let file = revealed.map(|span| span.file).filter(|&file| sources.get(file).is_some()).unwrap_or_default();
    let Some(source) = sources.get(file) else { return };
    let revealed = revealed.filter(|span| span.file == file);
    toolbar(ui, |ui| {
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| file_menu(ui, session, source, out));
    });

    let line = revealed.map_or(0, |span| source.location(span.range().start).line - 1);
    let occasion = Id::new((session.view.reveals, &source.path));
    List::of_lines("source", source.line_count()).follow(occasion, line).show(ui, |ui, index| {
        source_line(ui, session, source, file, index + 1, revealed.unwrap_or_default());
    });
}

fn file_menu(ui: &mut Ui, session: &Session, shown: &Source, out: &mut Outbox) {
    let (colors, sources) = (colors(ui), session.engine.model().sources());
    let face =
        Text::plain(&format!("{}  ", icons::FILE_TEXT), colors.subdued).and_plain(&shown.file_name(), colors.text);
    if sources.iter().count() == 1 {
        ui.add_space(sizes().gap);
        ui.label(face);
        return;
    }
    Popup::menu(&ui.button(face.and_plain(&format!("  {}", icons::CARET_DOWN), colors.subdued))).show(|ui| {
        ui.set_width(280.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (file, source) in sources.iter() {
            Row::new(Text::plain(&source.file_name(), colors.text))
                .icon(if source.path == shown.path { icons::CHECK } else { "" }, colors.accent)
                .rounded()
                .on_click(Message::Reveal(Span { file, start: 0, end: 0 }))
                .show(ui, out);
        }
    });
}

fn source_line(ui: &mut Ui, session: &Session, source: &Source, file: FileId, number: usize, marked: Span) {
    let (colors, sizes, whole) = (colors(ui), sizes(), source.line_range(number));
    let line = whole.start..source.text.floor_char_boundary(whole.end.min(whole.start + LONGEST_LINE));
    let tokens = session.engine.loaded.tokens(file);
    let tokens = &tokens[tokens.partition_point(|token| token.span.range().end <= line.start)..];
    let tokens = &tokens[..tokens.partition_point(|token| token.span.range().start < line.end)];

    let edges = tokens.iter().map(|token| token.span.range()).chain([marked.range(), line.clone()]);
    let edges = edges.flat_map(|range| [range.start, range.end]).map(|at| at.clamp(line.start, line.end));
    let mut text = Text::default();
    for (start, end) in edges.sorted().dedup().tuple_windows() {
        let token = tokens.get(tokens.partition_point(|token| token.span.range().end <= start));
        let color = token.map_or(colors.text, |token| token_color(colors, &token.kind));
        let background = if marked.range().contains(&start) { colors.selection } else { Color32::TRANSPARENT };
        let format = TextFormat { background, ..TextFormat::simple(look::code(), color) };
        text = text.and_formatted(source.text.get(start..end).unwrap_or_default(), format);
    }
    let galley = text.and_code(if line == whole { "" } else { "…" }, colors.subdued).line(ui, f32::INFINITY);

    let gutter = 2.0 * sizes.padding + 7.5 * source.line_count().max(10).to_string().len() as f32;
    let size = vec2((gutter + galley.size().x + sizes.padding).max(ui.available_width()), sizes.line);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    let is_marked = marked.range().start < whole.end && whole.start < marked.range().end;
    if is_marked {
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, format!("Marked line {number}")));
        ui.painter().rect_filled(rect, 0, colors.bar);
        ui.painter().rect_filled(rect.with_max_x(rect.left() + 2.0), 0, colors.accent);
    }
    let number_color = if is_marked { colors.accent } else { colors.faint };
    let text_start = rect.left_center() + vec2(gutter, 0.0);
    ui.painter().text(text_start - vec2(sizes.padding, 0.0), Align2::RIGHT_CENTER, number, look::code(), number_color);
    ui.painter().galley(text_start - vec2(0.0, galley.size().y / 2.0), galley, colors.text);
}

fn token_color(colors: &Colors, kind: &TokenKind) -> Color32 {
    match kind {
        TokenKind::Symbol(symbol) if symbol.starts_with(char::is_alphabetic) => colors.keyword,
        TokenKind::Symbol(_) => colors.accent.lerp_to_gamma(colors.subdued, 0.6),
        TokenKind::Integer(_) | TokenKind::Real(_) | TokenKind::Text(_) => colors.literal,
        TokenKind::Comment | TokenKind::Pragma(..) => colors.subdued,
        TokenKind::Invalid(..) => colors.violated,
        TokenKind::Name(_) | TokenKind::End => colors.text,
    }
}
