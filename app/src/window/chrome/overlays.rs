//! What floats above the window: the palette, prompts, and the target for dropped files.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, Id, Key, Label, Layout, Modal, Response, RichText, TextEdit, Ui, vec2};
use itertools::{Itertools, chain};

use crate::window::app::Prompt;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::origin::typed_path;
use crate::window::panes::Pane;
use crate::window::question::Wording;
use crate::window::widgets::{List, Row, Text, command_row, field, filled_button, first_diagnostic, matches_filter};
use crate::window::{App, focus};

const WIDTH: f32 = 500.0;
const PALETTE_ROWS: usize = 14;

fn sheet(ui: &Ui, name: &str, margin: f32, out: &mut Outbox, contents: impl FnOnce(&mut Ui, &mut Outbox)) {
    let id = Id::new(name);
    let modal = Modal::new(id)
        .area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 84.0)))
        .frame(egui::Frame::popup(ui.style()).inner_margin(margin))
        .backdrop_color(colors(ui).shadow.gamma_multiply(0.6));
    let response = modal.show(ui.ctx(), |ui| {
        ui.set_width(WIDTH);
        contents(ui, out);
    });
    if response.should_close() {
        out.send(Message::CloseOverlay);
    }
}

/// Gives a field the focus with its text selected, so that typing replaces a suggestion.
fn offer_field(ui: &Ui, response: &Response, text: &str) {
    if focus::is_free(ui) {
        response.request_focus();
        let mut state = TextEdit::load_state(&response.ctx, response.id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        state.store(&response.ctx, response.id);
    }
}

/// Whether Enter was pressed, and no button or row has the focus to take it.
fn entered(ui: &Ui) -> bool {
    (ui.ctx().text_edit_focused() || ui.memory(|memory| memory.focused().is_none()))
        && focus::take_presses(ui.ctx(), Key::Enter) > 0
}

/// A command, a pane, or the first choice of an enabled operation.
enum Entry {
    Command(Command),
    Pane(Pane),
    Step(String, SessionMessage),
}

fn entries(app: &App, query: &str) -> Vec<Entry> {
    let commands = Command::ALL.iter().filter(|it| **it != Command::Palette && it.is_enabled(app));
    let (named, others): (Vec<&Command>, Vec<&Command>) =
        commands.partition(|it| matches_filter(it.spec().label, query));
    let meant =
        others.into_iter().filter(|it| matches_filter(&format!("{} {}", it.spec().label, it.synonyms()), query));
    let panes = Pane::all().filter(|&it| app.visible_session().is_some() && matches_filter(&pane_label(it), query));
    let steps = app.visible_session().into_iter().flat_map(|session| {
        let offers = session.offers.shown();
        offers.enabled().filter_map(move |(_, choices)| {
            let step = choices.list[0].step.clone();
            let (name, rest) = session.engine.caption(&step);
            let label = format!("Take {name}{rest}");
            matches_filter(&label, query)
                .then_some(Entry::Step(label, SessionMessage::Take { from: offers.node, step }))
        })
    });
    let commands = |list: Vec<&Command>| list.into_iter().map(|it| Entry::Command(*it)).collect_vec();
    chain!(commands(named), steps, panes.map(Entry::Pane), commands(meant.collect())).collect()
}

fn pane_label(pane: Pane) -> String {
    format!("Go to the {} pane", pane.title())
}

pub fn palette(ui: &Ui, app: &App, query: &str, selected: usize, out: &mut Outbox) {
    let entries = entries(app, query);
    let finder = Finder { name: "Command", hint: "Find a command, an operation or a pane", query, selected };
    let chosen = finder.show(ui, entries.len(), out, |ui, index| match &entries[index] {
        Entry::Command(command) => command_row(ui, app, *command),
        Entry::Pane(pane) => {
            Row::new(Text::plain(&pane_label(*pane), colors(ui).text)).icon(icons::BROWSER, colors(ui).subdued)
        }
        Entry::Step(label, _) => Row::new(Text::plain(label, colors(ui).text)).icon(icons::PLAY, colors(ui).holds),
    });
    if let Some(index) = chosen {
        out.send(Message::CloseOverlay);
        match &entries[index] {
            Entry::Command(command) => out.send(*command),
            Entry::Pane(pane) => out.send(Message::ShowPane(*pane)),
            Entry::Step(_, take) => out.send(take.clone()),
        }
    }
}

/// A field above the rows that match it.
pub(super) struct Finder<'a> {
    pub name: &'a str,
    pub hint: &'a str,
    pub query: &'a str,
    pub selected: usize,
}

impl Finder<'_> {
    /// Returns the row that was clicked, or chosen with Enter.
    pub fn show(self, ui: &Ui, count: usize, out: &mut Outbox, row: impl Fn(&Ui, usize) -> Row) -> Option<usize> {
        let (query, selected) = (self.query, self.selected.min(count.saturating_sub(1)));
        let mut chosen = (entered(ui) && count > 0).then_some(selected);
        let distance = focus::take_presses(ui.ctx(), Key::ArrowDown) - focus::take_presses(ui.ctx(), Key::ArrowUp);
        if distance != 0 && count > 0 {
            let selected = (selected as isize + distance).rem_euclid(count as isize) as usize;
            out.send(Message::EditPalette { query: query.to_owned(), selected });
        }
        sheet(ui, self.hint, sizes().gap, out, |ui, out| {
            let (response, edited) = field(ui, self.name, self.hint, query, look::plain());
            offer_field(ui, &response, query);
            if let Some(query) = edited {
                out.send(Message::EditPalette { query, selected: 0 });
            }
            if count == 0 {
                ui.vertical_centered(|ui| ui.weak("Nothing matches."));
                return;
            }
            ui.allocate_ui(vec2(WIDTH, count.min(PALETTE_ROWS) as f32 * sizes().row), |ui| {
                List::new("entries", count).follow(Id::new((query, selected)), selected).show(ui, |ui, index| {
                    // The sheet must close before a command can open something else.
                    if row(ui, index).rounded().selected(index == selected).show(ui, &mut Outbox::default()).clicked() {
                        chosen = Some(index);
                    }
                });
            });
        });
        chosen
    }
}

pub fn prompt(ui: &Ui, prompt: &Prompt, out: &mut Outbox) {
    let (question, entered) = (prompt.question, entered(ui));
    let Wording { title, help, field: name, verb } = question.wording();
    sheet(ui, title, sizes().heading, out, |ui, out| {
        ui.heading(RichText::new(title).color(colors(ui).strong));
        ui.weak(prompt.preface.unwrap_or(help));
        let font = if question.wants_formula() { look::code() } else { look::plain() };
        let (response, edited) = field(ui, name, name, &prompt.text, font);
        offer_field(ui, &response, &prompt.text);
        if let Some(text) = edited {
            out.send(Message::EditPrompt(text));
        }
        if let Some(folder) = prompt.folder.as_ref().filter(|_| typed_path(&prompt.text).is_relative()) {
            ui.add(Label::new(RichText::new(format!("In {}", folder.display())).small().weak()).truncate());
        }
        if let Some(report) = &prompt.objection {
            first_diagnostic(ui, report);
        }
        ui.allocate_ui_with_layout(vec2(WIDTH, sizes().tab), Layout::right_to_left(Align::Center), |ui| {
            if filled_button(ui, verb, true).clicked() || entered {
                out.send(Message::SubmitPrompt);
            }
            if filled_button(ui, "Cancel", false).clicked() {
                out.send(Message::CloseOverlay);
            }
            if !question.extensions().is_empty() && prompt.preface.is_none() {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    if filled_button(ui, "Browse…", false).clicked() {
                        out.send(Message::Browse);
                    }
                });
            }
        });
    });
}

pub fn drop_target(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (colors, sizes, rect) = (colors(ui), sizes(), ui.ctx().content_rect());
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::new("drop target")));
        painter.rect_filled(rect, 0, colors.panel.gamma_multiply(0.9));
        painter.rect_stroke(
            rect.shrink(sizes.padding),
            sizes.window_corner,
            (2.0, colors.accent),
            egui::StrokeKind::Inside,
        );
        painter.text(rect.center(), Align2::CENTER_CENTER, "Drop to open", look::bold(sizes.heading), colors.strong);
    }
}
