//! Evaluates and solves formulas in the state at the cursor.

use egui::text::{CCursor, CCursorRange};
use egui::{EventFilter, Frame, Id, Key, Label, Margin, Modifiers, Panel, ScrollArea, TextEdit, Ui};

use super::marks;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{ConsoleMessage, Message, Outbox};
use crate::window::session::{Console, Entry, Hazard, Reply, Session, Topic};
use crate::window::task::Progress;
use crate::window::widgets::{Row, Text, diagnostic, field, grouped, placeholder};

pub const INPUT: &str = "Console input";

/// Older entries can still be recalled.
const SHOWN_ENTRIES: usize = 100;

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let console = &session.console;
    let frame = Frame::new().inner_margin(Margin::symmetric(8, 6));
    Panel::bottom("input")
        .frame(frame)
        .show_separator_line(false)
        .resizable(false)
        .show(ui, |ui| input(ui, console, out));
    if console.entries.is_empty() {
        return placeholder(ui, "Type an expression for its value, or a predicate with new names to solve for them.");
    }
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        console.entries[console.entries.len().saturating_sub(SHOWN_ENTRIES)..].iter().for_each(|it| entry(ui, it, out));
    });
}

fn input(ui: &mut Ui, console: &Console, out: &mut Outbox) {
    let id = Id::new(INPUT);
    if ui.memory(|memory| memory.has_focus(id)) {
        let keys = [
            (Key::Tab, ConsoleMessage::Complete(0)),
            (Key::ArrowUp, ConsoleMessage::Recall { earlier: true }),
            (Key::ArrowDown, ConsoleMessage::Recall { earlier: false }),
        ];
        let pressed =
            keys.into_iter().filter(|(key, _)| ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key)));
        pressed.for_each(|(_, message)| out.send(message));
    }
    if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, 0), console.replacements)) != console.replacements
    {
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(console.input.chars().count()))));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    if !console.completions.is_empty() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (index, name) in console.completions.iter().enumerate() {
                let button = egui::Button::new(Text::code(name, colors(ui).text)).selected(index == 0);
                if ui.add(button).on_hover_text("Tab takes the first").clicked() {
                    out.send(ConsoleMessage::Complete(index));
                }
            }
        });
    }
    let (response, edited) = field(ui, INPUT, "Formula", &console.input, look::code());
    let filter = EventFilter {
        tab: !console.completions.is_empty(),
        horizontal_arrows: true,
        vertical_arrows: true,
        escape: false,
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
    edited.into_iter().for_each(|text| out.send(ConsoleMessage::Edit(text)));
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        out.send(ConsoleMessage::Submit);
        response.request_focus();
    }
}

fn entry(ui: &mut Ui, entry: &Entry, out: &mut Outbox) {
    let (colors, text) = (colors(ui), &entry.text);
    Row::new(Text::code(text, colors.subdued))
        .icon(icons::CARET_RIGHT, colors.faint)
        .label(format!("Asked: {text}"))
        .hint(format!("step {}", grouped(entry.step)))
        .button(icons::EYE, format!("Watch {text}"), Message::Watch(text.clone()))
        .button(icons::TREE_VIEW, format!("Unfold {text}"), Message::Explain(Topic::Typed(text.clone())))
        .show(ui, out);
    let margin = Margin { left: (sizes().gap + Row::SLOT) as i8, right: sizes().gap as i8, top: 0, bottom: 4 };
    Frame::new().inner_margin(margin).show(ui, |ui| {
        let reply = match entry.reply.progress() {
            Progress::Working => Text::plain("Working…", colors.subdued),
            Progress::Failed(reason) => Text::plain(reason, colors.unknown),
            Progress::Done(Err(report)) => {
                return report.diagnostics.iter().take(1).for_each(|it| diagnostic(ui, it, &Default::default(), false));
            }
            Progress::Done(Ok(Reply::Fault(fault))) => {
                Text::message(&marks::fault_text(fault), marks::hazard_look(ui, Hazard::of_fault(fault)).1)
            }
            Progress::Done(Ok(Reply::Value(value, solution))) => {
                let lead = if solution.is_empty() { "" } else { " for " };
                Text::code(value, colors.strong)
                    .and_plain(lead, colors.subdued)
                    .and_code(&solution.join(", "), colors.literal)
            }
        };
        ui.add(Label::new(reply).wrap().selectable(true));
    });
}
