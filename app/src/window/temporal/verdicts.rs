//! The formulas and their verdicts, for the Checks pane and the Temporal pane.

use egui::{Color32, Label, Ui};
use itertools::Itertools;
use skep_kernel::Verdict;
use skep_kernel::temporal::{Judgement, Logic};
use skep_kernel::validation::Technique;

use super::{Entry, Standing, TemporalMessage};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{colors, icons};
use crate::window::message::{Message, Outbox};
use crate::window::obligations::BoardMessage;
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, counted, filled_button, first_diagnostic, heading};

pub fn verdict_look(ui: &Ui, verdict: Verdict) -> (&'static str, Color32) {
    match verdict {
        Verdict::Holds => (icons::CHECK_CIRCLE, colors(ui).holds),
        Verdict::Violated => (icons::X_CIRCLE, colors(ui).violated),
        Verdict::Incomplete => (icons::QUESTION, colors(ui).unknown),
    }
}

/// The icon, the colour and a few words.
fn look(ui: &Ui, entry: &Entry) -> (&'static str, Color32, String) {
    let (colors, fails) = (colors(ui), entry.claim.fails);
    let judgement = match &entry.standing {
        Standing::Unchecked => return (icons::CIRCLE_DASHED, colors.subdued, "not checked".into()),
        Standing::Waiting => return (icons::HOURGLASS, colors.subdued, "waiting".into()),
        Standing::Running(task) => {
            return (icons::HOURGLASS, colors.accent, counted(task.states(), "state") + " so far");
        }
        Standing::Done(Err(_)) => return (icons::WARNING_OCTAGON, colors.violated, "has an error".into()),
        Standing::Done(Ok(judgement)) => judgement,
    };
    let (icon, color) = verdict_look(ui, judgement.expecting(fails));
    let from = if entry.prefix.is_empty() { String::new() } else { format!(" from step {}", entry.prefix.len()) };
    match judgement.verdict {
        Verdict::Holds if fails => (icon, color, format!("holds{from}, against expectation")),
        Verdict::Holds if !judgement.vacuity.is_empty() => {
            (icons::WARNING, colors.unknown, format!("holds vacuously{from}"))
        }
        Verdict::Holds => (icon, color, format!("holds{from}")),
        Verdict::Violated if fails => (icon, color, format!("false{from}, as expected")),
        Verdict::Violated => (icon, color, format!("false{from}")),
        Verdict::Incomplete => (icon, color, "undecided".into()),
    }
}

/// The Checks pane's list of formulas.
pub fn section(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    heading(ui, "Temporal properties");
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, entry) in session.temporal.entries.iter().enumerate() {
            entry_row(ui, index, entry).show(ui, out);
        }
    });
    ui.horizontal_wrapped(|ui| {
        let run = if session.temporal.is_checking() {
            ("Stop checking", Command::Stop)
        } else {
            ("Check all formulas", Command::CheckFormulas)
        };
        for (label, command) in [run, ("Write a formula…", Command::WriteFormula)] {
            if command.is_enabled(app) && filled_button(ui, label, false).clicked() {
                out.send(command);
            }
        }
    });
}

fn entry_row(ui: &Ui, index: usize, entry: &Entry) -> Row {
    let (colors, (icon, color, words)) = (colors(ui), look(ui, entry));
    let text = entry.claim.text.split_whitespace().join(" ");
    let name = entry.assertion.as_ref().map_or(text.clone(), |it| it.name.to_string());
    let title = entry.assertion.as_ref().map_or(entry.claim.logic.name(), |it| it.name.trim_start_matches("ASSERT_"));
    let mut row = Row::new(Text::plain(title, colors.strong))
        .icon(icon, color)
        .label(format!("Formula {name}"))
        .detail(Text::code(&text, colors.text))
        .note(Text::plain(&words, color))
        .rounded()
        .on_click(TemporalMessage::Select(index));
    if entry.evidence().is_some() {
        row = row.colored_chip(
            icons::SIGNPOST,
            colors.accent,
            format!("Open the run of {name}"),
            TemporalMessage::Open(index),
        );
    }
    row = row.button(icons::BOOKMARK_SIMPLE, format!("Keep {name} as task"), keep(entry));
    row = row.button(icons::PLAY, format!("Check {name}"), TemporalMessage::Check(index));
    match &entry.assertion {
        Some(assertion) => {
            row.button(icons::CODE, format!("Show {name} in the source"), Message::Reveal(assertion.span))
        }
        None => row.button(icons::TRASH, format!("Remove {name}"), TemporalMessage::Remove(index)),
    }
}

fn keep(entry: &Entry) -> BoardMessage {
    let (formula, fails) = (entry.claim.text.trim().to_owned(), entry.claim.fails);
    let technique = match entry.claim.logic {
        Logic::Ltl => Technique::Ltl { formula, fails },
        Logic::Ctl => Technique::Ctl { formula, fails },
    };
    BoardMessage::KeepFrom(entry.prefix.clone(), Box::new(technique))
}

/// The verdict on the formula being typed, in full.
pub(super) fn report(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let Some(index) = session.temporal.drafted() else { return };
    let (colors, entry) = (colors(ui), &session.temporal.entries[index]);
    let (icon, color, words) = look(ui, entry);
    let mut row = Row::new(Text::message(&words, color)).icon(icon, color).label("Verdict".into()).rounded();
    row = row.chip(icons::BOOKMARK_SIMPLE.into(), "Keep the formula as task".into(), keep(entry));
    let Standing::Done(Ok(judgement)) = &entry.standing else {
        row.show(ui, out);
        if let Standing::Done(Err(report)) = &entry.standing {
            first_diagnostic(ui, report);
        }
        return;
    };
    row = row.detail(Text::plain(&extent(session, judgement), colors.subdued));
    if let Some(evidence) = &judgement.evidence {
        let (face, label) =
            (format!("{} {}", icons::SIGNPOST, counted(evidence.trace.len(), "step")), "Open the run".into());
        let play = if Command::PlayBranch.is_on(app) { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
        row = row.chip(face, label, TemporalMessage::Open(index));
        row = row.chip(
            format!("{} {}", play.0, play.1),
            format!("{} the run in the picture", play.1),
            TemporalMessage::Play(index),
        );
    }
    row.show(ui, out);
    let reasons = match judgement.verdict {
        Verdict::Holds => judgement.vacuity.clone(),
        Verdict::Violated => judgement.evidence.iter().map(|evidence| evidence.summary()).collect(),
        Verdict::Incomplete => judgement.interruption.iter().chain(&judgement.cuts).map(|it| it.to_string()).collect(),
    };
    for reason in reasons.iter().take(3) {
        ui.add(Label::new(Text::message(&format!("{reason}."), colors.text)).wrap());
    }
}

/// How many states were seen, and for which sizes of the deferred sets.
fn extent(session: &Session, judgement: &Judgement) -> String {
    let sizes = session.engine.model().carriers().iter().filter(|set| set.deferred);
    let sizes = sizes.map(|set| format!(", card({}) = {}", set.name, set.size));
    counted(judgement.progress.states, "state") + &sizes.collect::<String>()
}
