//! How statuses look. Each has its own icon and words, so none relies on colour alone.

use egui::{Color32, Ui};
use skep_kernel::{Change, ChangeKind, Fault, FaultKind};

use crate::window::command::Command;
use crate::window::look::{colors, icons};
use crate::window::session::{Choice, Choices, Hazard, Verdict};
use crate::window::widgets::{Row, Text};

pub const NO_INFLUENCE: &str = "This step cannot have influenced what is explained.";

pub fn hazard_look(ui: &Ui, hazard: Hazard) -> (&'static str, Color32) {
    match hazard {
        Hazard::Violation => (icons::X_CIRCLE, colors(ui).violated),
        Hazard::Undefined => (icons::WARNING_OCTAGON, colors(ui).violated),
        Hazard::Undecided => (icons::QUESTION, colors(ui).unknown),
    }
}

/// The icon, the colour and the word.
pub fn verdict_look(ui: &Ui, verdict: Verdict) -> (&'static str, Color32, &'static str) {
    let colors = colors(ui);
    match verdict {
        Verdict::Holds => (icons::CHECK_CIRCLE, colors.holds, "holds"),
        Verdict::Working => (icons::HOURGLASS, colors.subdued, "being evaluated"),
        Verdict::Failed(_) => (icons::QUESTION, colors.unknown, "unknown"),
        Verdict::Fails(hazard, _) => {
            let (icon, color) = hazard_look(ui, hazard);
            let word = match hazard {
                Hazard::Violation => "violated",
                Hazard::Undefined => "undefined",
                Hazard::Undecided => "unknown",
            };
            (icon, color, word)
        }
    }
}

pub fn fault_text(fault: &Fault) -> String {
    let kind = match fault.kind() {
        FaultKind::Undefined => "Undefined",
        FaultKind::Runtime => "Error",
        FaultKind::Cut | FaultKind::Interrupted => "Unknown",
    };
    format!("{kind}: {}", fault.message())
}

/// A row for something that has no answer, and says why.
pub fn unanswered(ui: &Ui, title: Text, hazard: Hazard, why: &str) -> Row {
    let (icon, color) = hazard_look(ui, hazard);
    Row::new(title).icon(icon, color).detail(Text::message(why, color))
}

/// A row for work that was stopped, or that failed.
pub fn failed(ui: &Ui, title: Text, why: &str) -> Row {
    unanswered(ui, title, Hazard::Undecided, why).tooltip(Some("Click to evaluate again.")).on_click(Command::Retry)
}

pub fn working(ui: &Ui, title: Text) -> Row {
    let subdued = colors(ui).subdued;
    Row::new(title).icon(icons::HOURGLASS, subdued).detail(Text::plain("Working…", subdued))
}

/// `→ count = 2`, or nothing for a choice without outputs.
pub fn outputs(ui: &Ui, choice: &Choice) -> Text {
    let arrow = if choice.outputs.is_empty() { "" } else { "→ " };
    Text::code(arrow, colors(ui).subdued).and_code(&choice.outputs, colors(ui).literal)
}

/// Adds what is special about a choice. `subject` names it.
pub fn mark_choice(ui: &Ui, mut row: Row, choices: &Choices, index: usize, subject: &str) -> Row {
    if let Some(hazard) = choices.hazard(index) {
        let (icon, color) = hazard_look(ui, hazard);
        let outcome = if hazard.is_error() { "an error" } else { "a state whose invariant is unknown" };
        row = row.mark(icon, color, format!("{subject} leads to {outcome}"));
    }
    if choices.list[index].changes_nothing {
        row = row.mark(icons::EQUALS, colors(ui).subdued, format!("{subject} changes nothing"));
    }
    row
}

/// `+R5, -R2`
pub fn changes(ui: &Ui, changes: &[Change]) -> Text {
    let colors = colors(ui);
    changes.iter().fold(Text::default(), |text, change| {
        let color = match change.kind {
            ChangeKind::Added => colors.added,
            ChangeKind::Removed => colors.removed,
            ChangeKind::Replaced => colors.changed,
            ChangeKind::Others => colors.subdued,
        };
        let separator = if text.as_str().is_empty() { "" } else { ", " };
        text.and_code(separator, colors.faint).and_code(&change.text, color)
    })
}

/// Whether the changes say no more than the new value does.
pub fn is_replacement(changes: &[Change]) -> bool {
    changes.iter().all(|change| change.kind == ChangeKind::Replaced && !change.text.starts_with(['(', '\'']))
}
