//! The values and conjuncts of the state at the cursor, or of the state that is being previewed.

use egui::{Color32, Ui};
use itertools::Itertools;
use skep_kernel::{Stage, Truth};

use super::marks;
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::session::{
    Conjunct, Face, Hazard, Line, Section, SectionKind, Session, Sheet, Topic, ValueLine, View,
};
use crate::window::task::Progress;
use crate::window::widgets::{List, Row, Text, command_button, field, grouped, matches_filter, toolbar};

/// How many parts of a value are listed at first. Each request for more doubles it.
const FIRST_PARTS: usize = 50;

/// How many broken conjuncts are repeated above the values.
const ALERTS: usize = 3;

const INDENT: f32 = 14.0;

enum Item<'a> {
    Alert(&'a Conjunct),
    Header(&'a Section),
    Line(SectionKind, &'a Line),
    /// Lines that are not there: their name, and why unless they are on their way.
    Missing(SectionKind, &'a std::sync::Arc<str>, Option<&'a str>),
    Advice(&'static str),
}

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    toolbar(ui, |ui| {
        for command in [Command::AddWatch, Command::ChangedOnly] {
            command_button(ui, app, command, out);
        }
        ui.add_space(4.0);
        if let (_, Some(text)) = field(ui, "State filter", "Filter", &session.view.state_filter, look::plain()) {
            out.send(SessionMessage::FilterState(text));
        }
    });

    let (colors, current) = (colors(ui), session.sheet.shown());
    let caption = |lead: String, (name, rest): (std::sync::Arc<str>, String), color| {
        Row::new(Text::plain(&lead, color)).detail(Text::plain(&name, colors.text).and_code(&rest, colors.text))
    };
    let (sheet, heading) = match session.preview.as_ref().filter(|preview| preview.is_worth_showing()) {
        Some(preview) => {
            let heading = caption("Preview of".into(), session.engine.caption(&preview.step), colors.accent);
            (&preview.sheet, heading.icon(icons::EYE, colors.accent).fill(colors.selection))
        }
        None => {
            let reached = session.history.reached(current.node);
            let step = session.history.step(reached);
            let lead = step
                .map_or("At the start".into(), |_| format!("After step {}", grouped(session.history.depth(reached))));
            (
                &current.sheet,
                caption(lead, step.map(|it| session.engine.caption(it)).unwrap_or_default(), colors.subdued)
                    .icon(icons::MAP_PIN, colors.subdued),
            )
        }
    };
    heading.show(ui, out);

    let items = items(sheet, &session.view);
    let glyph = ui.fonts_mut(|fonts| fonts.glyph_width(&look::code(), 'x'));
    let name_chars = items.iter().filter_map(|item| match item {
        Item::Line(_, Line::Value(line)) => Some(line.name.chars().count() + 2 * line.depth),
        &Item::Line(_, Line::Undefined { name, .. }) | &Item::Missing(_, name, _) => Some(name.chars().count()),
        _ => None,
    });
    let column = (name_chars.max().unwrap_or(0) as f32 * glyph + 2.0).min(ui.available_width() * 0.45);
    List::new("state", items.len()).show(ui, |ui, index| {
        let row = match items[index] {
            Item::Alert(conjunct) => conjunct_row(ui, conjunct)
                .label(format!("Broken: {}", conjunct.text))
                .fill(colors.tint(colors.violated)),
            Item::Header(section) => header(ui, sheet, section, &session.view),
            Item::Line(kind, line) => line_row(ui, kind, line, column, glyph),
            Item::Missing(kind, name, why) => {
                let title = Text::code(name, colors.text);
                let row = match why {
                    Some(why) => marks::failed(ui, title, why),
                    None => marks::working(ui, title),
                };
                removable(row, kind, name)
            }
            Item::Advice(text) => Row::new(Text::plain(text, colors.subdued)).indent(Row::SLOT),
        };
        row.show(ui, out);
    });
}

fn items<'a>(sheet: &'a Sheet, view: &View) -> Vec<Item<'a>> {
    let mut items = sheet.errors().take(ALERTS).map(Item::Alert).collect_vec();
    if sheet.state.stage() != Stage::Initialised {
        items.push(Item::Advice("No variables yet. Take the next step."));
    }
    let is_filtered = view.changed_only || !view.state_filter.trim().is_empty();
    for section in &sheet.sections {
        let mut body = Vec::new();
        for block in &section.blocks {
            match block.lines.progress() {
                Progress::Working => body.push(Item::Missing(section.kind, &block.name, None)),
                Progress::Failed(why) => body.push(Item::Missing(section.kind, &block.name, Some(why))),
                Progress::Done(lines) => body.extend(filtered(lines, view).map(|line| Item::Line(section.kind, line))),
            }
        }
        if !body.is_empty() {
            items.push(Item::Header(section));
            items.extend(body.into_iter().filter(|_| !view.collapsed.contains(&section.kind)));
        }
    }
    if is_filtered && items.is_empty() {
        items.push(Item::Advice(if view.changed_only { "No value changed." } else { "Nothing matches the filter." }));
    }
    items
}

/// The parts of a value go with it. What is not known to be fine counts as changed.
fn filtered<'a>(lines: &'a [Line], view: &View) -> impl Iterator<Item = &'a Line> {
    let passes = |text: &str, changed| (changed || !view.changed_only) && matches_filter(text, &view.state_filter);
    let mut listed = true;
    lines.iter().filter(move |line| {
        listed = match line {
            Line::Value(line) if line.depth == 0 => passes(&line.name, line.changed),
            Line::Conjunct(conjunct) => passes(&conjunct.text, !matches!(conjunct.truth, Truth::True)),
            Line::Undefined { name, .. } => passes(name, true),
            _ => listed,
        };
        listed
    })
}

fn header(ui: &Ui, sheet: &Sheet, section: &Section, view: &View) -> Row {
    let title = match section.kind {
        SectionKind::Variables => "Variables",
        SectionKind::AbstractVariables => "Abstract variables",
        SectionKind::Watches => "Watches",
        SectionKind::Invariant => "Invariant",
        SectionKind::Assertions => "Assertions",
        SectionKind::Constants => "Constants",
        SectionKind::Sets => "Sets",
    };
    let row = Row::new(Text::default().and(title, look::bold(sizes().small), colors(ui).subdued))
        .fold(ui, !view.collapsed.contains(&section.kind))
        .fill(colors(ui).bar)
        .on_click(SessionMessage::ToggleSection(section.kind));
    match sheet.verdict(section.kind).map(|verdict| marks::verdict_look(ui, verdict)) {
        Some((icon, color, word)) => row.mark(icon, color, format!("{title}: {word}")),
        None => row,
    }
}

fn line_row(ui: &Ui, kind: SectionKind, line: &Line, column: f32, glyph: f32) -> Row {
    let colors = colors(ui);
    let below = |row: Row, depth: usize| row.icon("", colors.text).indent(depth as f32 * INDENT);
    match line {
        Line::Value(line)
            if line.depth == 0
                && matches!(kind, SectionKind::Variables | SectionKind::AbstractVariables | SectionKind::Watches) =>
        {
            let jump = SessionMessage::GoToChange { name: line.name.clone(), forward: false };
            let label = format!("Go to where {} last changed", line.name);
            removable(value_row(ui, line, column, glyph).button(icons::SKIP_BACK, label, jump), kind, &line.name)
        }
        Line::Value(line) => value_row(ui, line, column, glyph),
        Line::Conjunct(conjunct) => conjunct_row(ui, conjunct),
        Line::Columns { depth, names, widths } => below(cells(names, widths, glyph, colors.subdued), *depth),
        Line::More { depth, path, listed, total } => {
            let rest = format!("{} of {} shown", grouped(*listed), grouped(*total));
            let row = Row::new(Text::plain("Show more", colors.accent));
            let row = row.detail(Text::plain(&rest, colors.subdued));
            below(row, *depth).on_click(SessionMessage::Unfold(path.clone(), (listed * 2).max(FIRST_PARTS)))
        }
        Line::Undefined { name, fault } => {
            let title = Text::code(name, colors.text);
            let row = marks::unanswered(ui, title, Hazard::of_fault(fault), &marks::fault_text(fault));
            removable(row.column(column), kind, name)
        }
    }
}

fn removable(row: Row, kind: SectionKind, name: &std::sync::Arc<str>) -> Row {
    match kind {
        SectionKind::Watches => row
            .button(icons::TREE_VIEW, format!("Unfold {name}"), Message::Explain(Topic::Typed(name.clone())))
            .button(icons::X, format!("Stop watching {name}"), SessionMessage::RemoveWatch(name.clone())),
        _ => row,
    }
}

fn cells(texts: &[String], widths: &[usize], glyph: f32, color: Color32) -> Row {
    let cells = texts.iter().zip(widths).map(|(text, &width)| (Text::code(text, color), (width + 1) as f32 * glyph));
    Row::default().cells(cells.collect()).label(texts.join(" | "))
}

fn value_row(ui: &Ui, line: &ValueLine, column: f32, glyph: f32) -> Row {
    let colors = colors(ui);
    let (name_color, color) = if line.changed { (colors.changed, colors.strong) } else { (colors.text, colors.text) };
    let part_color = if line.changed { colors.changed } else { colors.text };
    let mut row = match &line.face {
        Face::Cells(texts, widths) => cells(texts, widths, glyph, part_color),
        Face::Text(text) if line.name.is_empty() => Row::new(Text::code(text, part_color)),
        Face::Text(text) => Row::new(Text::code(&line.name, name_color)).detail(Text::code(text, color)).column(column),
    };
    row = row
        .note(marks::changes(ui, &line.changes))
        .indent(line.depth as f32 * INDENT)
        .tooltip(line.description.as_deref());
    row = match line.open {
        Some(open) => {
            row.fold(ui, open).on_click(SessionMessage::Unfold(line.path.clone(), if open { 0 } else { FIRST_PARTS }))
        }
        None => row.icon("", color),
    };
    if line.changed && line.depth > 0 {
        row = row.mark(icons::PLUS_MINUS, colors.changed, "Changed by this step");
    }
    let subject = if line.depth == 0 { &line.name } else { "this part" };
    row = row.button(icons::COPY, format!("Copy {subject} as B"), Message::CopyValue(line.typed.clone()));
    match line.span {
        Some(span) => row.button(icons::CODE, format!("Show {subject} in source"), Message::Reveal(span)),
        None => row,
    }
}

fn conjunct_row(ui: &Ui, conjunct: &Conjunct) -> Row {
    let colors = colors(ui);
    let hazard = Hazard::of_truth(&conjunct.truth);
    let (icon, color) = hazard.map_or((icons::CHECK, colors.holds), |hazard| marks::hazard_look(ui, hazard));
    let label = conjunct.label.as_ref().map(|label| format!("{label}  ")).unwrap_or_default();
    let text =
        Text::plain(&label, colors.subdued).and_code(&conjunct.text, hazard.map_or(colors.text, |_| colors.strong));
    let (note, span) = match &conjunct.truth {
        Truth::True => (String::new(), None),
        Truth::False => ("False".to_owned(), None),
        Truth::Unknown(fault) => (marks::fault_text(fault), fault.span()),
    };
    Row::default()
        .icon(icon, color)
        .detail(text)
        .note(Text::message(&note, color))
        .label(conjunct.text.to_string())
        .tooltip(conjunct.description.as_deref())
        .on_click(Message::Explain(Topic::Conjunct(conjunct.index)))
        .button(
            icons::CODE,
            format!("Show {} in source", conjunct.text),
            Message::Reveal(span.unwrap_or(conjunct.span)),
        )
        .button(icons::COPY, format!("Copy {}", conjunct.text), Message::CopyText(conjunct.text.to_string()))
}
