//! The popup in which an operation's parameters are chosen.

use egui::{Key, Popup, PopupCloseBehavior, RectAlign, Response, ScrollArea, Ui, vec2};
use skep_kernel::Signature;

use super::marks;
use crate::window::focus;
use crate::window::look::{self, colors, sizes};
use crate::window::message::{Outbox, SessionMessage};
use crate::window::session::{Choices, Hazard, Picker};
use crate::window::task::Progress;
use crate::window::widgets::{List, Row, Text, counted, field, first_diagnostic};

const WIDTH: f32 = 400.0;
const VISIBLE_ROWS: usize = 10;

pub fn show(row: &Response, picker: &Picker, signature: &Signature, out: &mut Outbox) {
    let mut open = true;
    Popup::from_response(row)
        .id(egui::Id::new("picker"))
        .open_bool(&mut open)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .align(RectAlign::RIGHT_START)
        .gap(4.0)
        .show(|ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 4.0;
            let entered = fields(ui, picker, signature, out);
            ui.separator();
            match picker.page.shown().progress() {
                Progress::Working => drop(marks::working(ui, Text::default()).rounded().show(ui, out)),
                Progress::Failed(reason) => {
                    marks::unanswered(ui, Text::default(), Hazard::Undecided, reason).rounded().show(ui, out);
                }
                Progress::Done(Ok(page)) => choices(ui, picker, page, &signature.name, entered, out),
                Progress::Done(Err(report)) => {
                    first_diagnostic(ui, report);
                }
            }
        });
    if !open {
        // First, so that the same click can open another picker.
        out.messages.insert(0, SessionMessage::ClosePicker.into());
    }
}

/// Returns whether Enter was pressed in one of them.
fn fields(ui: &mut Ui, picker: &Picker, signature: &Signature, out: &mut Outbox) -> bool {
    let (mut filter, mut edited, mut entered) = (picker.filter.clone(), false, false);
    let mut wants_focus = focus::is_free(ui);
    let names = signature.parameters.iter().map(|parameter| &*parameter.name);
    let longest = names.clone().chain(["where"]).max_by_key(|name| name.len()).unwrap_or_default();
    let column = Text::code(longest, colors(ui).text).line(ui, WIDTH / 3.0).size().x;
    let mut line = |ui: &mut Ui, name: &str, label: &str, hint: &str, text: &mut String| {
        ui.horizontal(|ui| {
            ui.add_space(sizes().gap);
            let name = Text::code(name, colors(ui).subdued).line(ui, column + 1.0);
            let padding = column - name.size().x;
            ui.label(name);
            ui.add_space(padding);
            let (response, new) = field(ui, label, hint, text, look::code());
            entered |= response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if std::mem::take(&mut wants_focus) {
                response.request_focus();
            }
            edited |= new.map(|new| *text = new).is_some();
        });
    };
    if !signature.parameters.is_empty() {
        let height = (signature.parameters.len() as f32).min(4.5) * (sizes().row + 4.0);
        ScrollArea::vertical().id_salt("arguments").max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for (name, text) in names.zip(&mut filter.arguments) {
                line(ui, name, &format!("Value of {name}"), "Any value, or type one", text);
            }
        });
    }
    line(ui, "where", "Predicate", "A predicate that narrows the choices", &mut filter.predicate);
    if edited {
        out.send(SessionMessage::FilterPicker(filter));
    }
    entered
}

fn choices(ui: &mut Ui, picker: &Picker, choices: &Choices, name: &str, entered: bool, out: &mut Outbox) {
    let colors = colors(ui);
    let take = |index: usize| SessionMessage::Take { from: picker.node, step: choices.list[index].step.clone() };
    if entered && picker.page.is_current() && !choices.list.is_empty() {
        out.send(take(0));
    }
    let size = vec2(WIDTH, choices.list.len().min(VISIBLE_ROWS) as f32 * sizes().row);
    let rows = |ui: &mut Ui| {
        List::new("choices", choices.list.len()).show(ui, |ui, index| {
            let (choice, effect) = (&choices.list[index], &choices.list[index].effect);
            let label = format!("{name}: {}", if choice.arguments.is_empty() { effect } else { &choice.arguments });
            let row = Row::new(Text::code(&choice.arguments, colors.strong))
                .detail(Text::code(effect, colors.subdued))
                .note(marks::outputs(ui, choice));
            let row = marks::mark_choice(ui, row, choices, index, &label);
            let response = row.label(label).rounded().without_full_text().on_click(take(index)).show(ui, out);
            if response.contains_pointer() || response.has_focus() {
                out.hovered = Some((picker.node, choice.step.clone()));
            }
            if choices.more && index + VISIBLE_ROWS >= choices.list.len() && picker.page.is_current() {
                out.send(SessionMessage::ExtendPicker);
            }
        });
    };
    if !choices.list.is_empty() {
        ui.allocate_ui(size, rows);
    }
    for fault in choices.faults.iter().take(2) {
        marks::unanswered(ui, Text::default(), Hazard::of_fault(fault), &marks::fault_text(fault))
            .rounded()
            .show(ui, out);
    }
    let count = counted(choices.list.len(), "choice");
    let summary = match (choices.list.len(), choices.more, choices.faults.is_empty()) {
        (_, true, _) => format!("The first {count}. Scroll for more"),
        (0, _, true) => "No choice fits".to_owned(),
        (_, _, true) => count,
        (_, _, false) => format!("{count} found. There may be others, which you can type"),
    };
    ui.horizontal(|ui| {
        ui.add_space(sizes().gap);
        ui.label(egui::RichText::new(summary).small().weak());
    });
}
