//! The Refinement pane: what to compare, the verdict, and the two machines side by side.

use egui::{Align, Frame, Label, Layout, Margin, Ui};
use skep_kernel::Report;
use skep_kernel::temporal::Semantics;
use skep_kernel::validation::Technique;

use super::{Answer, RefinementMessage, lines};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::obligations::keep_button;
use crate::window::session::Session;
use crate::window::task::Progress;
use crate::window::temporal::verdict_look;
use crate::window::widgets::{Row, Text, counted, diagnostic, failure, filled_button, placeholder, setting, toolbar};

const CHOICES: [(Semantics, &str, &str); 3] = [
    (Semantics::Traces, "Traces", "The abstraction can do whatever the refinement does"),
    (Semantics::Failures, "Failures", "The refinement also refuses no more than the abstraction may"),
    (Semantics::Divergences, "Divergences", "The refinement's new operations also cannot go on for ever"),
];

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (comparing, spacing, path) = (&session.comparing, ui.spacing().item_spacing, session.abstraction_path());
    toolbar(ui, |ui| {
        let (label, command) = if comparing.is_checking() {
            ("Stop", Command::Stop)
        } else {
            ("Check refinement", Command::CheckRefinement)
        };
        if ui
            .add_enabled_ui(path.is_some() && command.is_enabled(app), |ui| filled_button(ui, label, true))
            .inner
            .clicked()
        {
            out.send(command);
        }
        if let Some(abstraction) = path.clone() {
            let (semantics, without_gluing) = (comparing.question.semantics, !comparing.question.gluing);
            keep_button(ui, "the refinement check", out, || Technique::Refines {
                abstraction,
                semantics,
                without_gluing,
            });
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add_space(4.0);
            let named = path.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
            if let Some(text) = setting(ui, "Abstraction", named.as_deref().unwrap_or("A file"), &comparing.path) {
                out.send(RefinementMessage::Choose(text));
            }
        });
    });
    if path.is_none() {
        return placeholder(ui, "This machine does not say that it refines another. Name a file to compare it with.");
    }
    let Some(task) = &comparing.pair else { return out.send(RefinementMessage::Wake) };
    Frame::new().inner_margin(Margin::symmetric(sizes().padding as i8, 0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = spacing;
        options(ui, session, out);
        match (task.progress(), &comparing.running, &comparing.answer) {
            (Progress::Done(Err(report)), ..) | (_, _, Some(Err(report))) => error(ui, report),
            (Progress::Failed(reason), ..) => failure(ui, reason, out),
            (_, Some((check, _)), _) => {
                let title = Text::plain(&format!("{} so far", counted(check.states(), "state")), colors(ui).accent);
                Row::new(title).icon(icons::HOURGLASS, colors(ui).accent).rounded().show(ui, out);
            }
            (_, _, Some(Ok(answer))) => verdict(ui, answer, out),
            _ => {}
        }
    });
    if let Some(pair) = comparing.pair() {
        ui.add_space(sizes().gap);
        lines::show(ui, session, &pair.refinement, out);
    }
}

fn error(ui: &mut Ui, report: &Report) {
    report
        .diagnostics
        .iter()
        .filter(|it| it.is_error())
        .take(1)
        .for_each(|it| diagnostic(ui, it, &report.sources, true));
}

fn options(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let mut question = session.comparing.question;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (semantics, label, tip) in CHOICES {
            ui.selectable_value(&mut question.semantics, semantics, label).on_hover_text(tip);
        }
        if session.comparing.pair().is_some_and(|pair| pair.refinement.has_gluing()) {
            ui.add_space(sizes().padding);
            ui.checkbox(&mut question.gluing, "Gluing invariant");
        }
    });
    if question != session.comparing.question {
        out.send(RefinementMessage::Ask(question));
    }
}

fn verdict(ui: &mut Ui, Answer { summary, comparison }: &Answer, out: &mut Outbox) {
    let (colors, (icon, color)) = (colors(ui), verdict_look(ui, comparison.verdict()));
    let row = Row::new(Text::plain(summary, color)).icon(icon, color).label("Refinement verdict".into()).rounded();
    let reasons = match &comparison.witness {
        Some(witness) => {
            let face = format!("{} {}", icons::SIGNPOST, counted(witness.trace.len(), "step"));
            row.chip(face, "Open the witness".into(), RefinementMessage::OpenWitness).show(ui, out);
            vec![witness.message.as_str()]
        }
        None => {
            row.hint(counted(comparison.progress.states, "state")).show(ui, out);
            comparison.interruption.iter().chain(&comparison.cuts).map(|fault| fault.message()).take(3).collect()
        }
    };
    for reason in reasons {
        ui.add(Label::new(Text::sentence_part(&format!("{reason}."), colors.text)).wrap());
    }
}
