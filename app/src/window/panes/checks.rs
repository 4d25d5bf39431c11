//! The verdict on the whole model, the options of the check, and the preferences.

use egui::{Color32, Frame, Label, RichText, ScrollArea, Ui};
use skep_kernel::validation::instance;
use skep_kernel::{CheckPlan, FindingKind, SearchOrder};

use super::{marks, preferences};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::obligations::{self, BoardMessage, keep_button};
use crate::window::session::{Check, Hazard, Session, Standing, finding_title};
use crate::window::widgets::{
    Row, Text, command_button, counted, filled_button, first_diagnostic, grouped, heading, setting,
};

/// The icon, the colour and a few words.
pub fn standing_look(ui: &Ui, check: Option<&Check>) -> (&'static str, Color32, String) {
    let colors = colors(ui);
    let Some(check) = check else { return (icons::SHIELD, colors.subdued, "Not checked".into()) };
    let states = counted(check.counts().states, "state");
    let from =
        if check.prefix.is_empty() { String::new() } else { format!(" from step {}", grouped(check.prefix.len())) };
    let from = if check.is_reduced() { format!("{from}, reduced") } else { from };
    match check.standing() {
        Standing::Running => (icons::HOURGLASS, colors.accent, format!("{states} so far")),
        Standing::Holds if check.goal.is_some() => {
            (icons::EMPTY, colors.subdued, format!("None among all {states}{from}"))
        }
        Standing::Holds if check.plan.invariant && check.plan.deadlock && check.plan.assertions => {
            (icons::SHIELD_CHECK, colors.holds, format!("No error in {states}{from}"))
        }
        Standing::Holds => (icons::SHIELD_CHECK, colors.holds, format!("Chosen checks hold in {states}{from}")),
        Standing::Found(kind @ FindingKind::Goal) => (icons::FLAG_CHECKERED, colors.accent, finding_title(kind).into()),
        Standing::Found(kind) => {
            (icons::SHIELD_WARNING, colors.violated, format!("Found: {}", finding_title(kind).to_lowercase()))
        }
        Standing::Incomplete if check.was_paused() => (icons::PAUSE, colors.unknown, format!("Paused at {states}")),
        Standing::Incomplete => (icons::QUESTION, colors.unknown, format!("Incomplete after {states}{from}")),
        Standing::Failed => (icons::QUESTION, colors.unknown, "The check could not run".into()),
    }
}

/// `1,200 transitions, depth 4, 0.1 s, 3,000 states/s`
pub fn statistics(check: &Check) -> String {
    let (counts, seconds) = (check.counts(), check.elapsed().as_secs_f64());
    let rate = if seconds < 0.1 {
        String::new()
    } else {
        format!(", {} states/s", grouped((counts.states as f64 / seconds) as usize))
    };
    let (states, transitions) = (counted(counts.states, "state"), counted(counts.transitions as usize, "transition"));
    format!("{states}, {transitions}, depth {}, {seconds:.1} s{rate}", grouped(counts.depth))
}

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    if obligations::switch(ui, app, session, out) {
        return obligations::show(ui, app, session, out);
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(sizes().padding).show(ui, |ui| {
            verdict(ui, app, session, out);
            if let Some(quest) = &session.quest {
                heading(ui, "Find a state where");
                ui.label(Text::code(quest.goal.as_deref().unwrap_or_default(), colors(ui).text));
                report(ui, session, Some(quest), out);
                let verb = if quest.is_running() { "Pause the search" } else { "Resume the search" };
                let is_open = quest.standing() == Standing::Incomplete && quest.can_resume();
                ui.horizontal(|ui| {
                    if (quest.is_running() || is_open) && filled_button(ui, verb, false).clicked() {
                        out.send(SessionMessage::PauseQuest);
                    }
                    keep_button(ui, "the search", out, || BoardMessage::KeepQuest);
                });
            }
            crate::window::temporal::checks_section(ui, app, session, out);
            options(ui, session, out);
            heading(ui, "Sizes and bounds");
            preferences::bounds(ui, session, out);
            heading(ui, "Other preferences");
            preferences::others(ui, session, out);
        });
    });
}

fn verdict(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    if session.is_stale {
        ui.colored_label(colors(ui).unknown, "The model has errors. This is about the last version without any.");
    }
    report(ui, session, session.check.as_ref(), out);
    ui.horizontal_wrapped(|ui| {
        let is_running = session.check.as_ref().is_some_and(Check::is_running);
        let is_limited = session.check.as_ref().is_some_and(Check::can_resume);
        let buttons = [
            match (is_running, session.can_resume()) {
                (true, _) => ("Pause", Command::PauseCheck),
                (_, true) => ("Resume", Command::Check),
                _ => ("Check now", Command::Check),
            },
            (if is_limited { "Double the limits" } else { "Try more integers" }, Command::Widen),
            ("Find a state…", Command::FindState),
        ];
        for (index, (label, command)) in buttons.into_iter().enumerate().filter(|(_, it)| it.1.is_enabled(app)) {
            if filled_button(ui, label, index == 0).clicked() {
                out.send(command);
            }
        }
        command_button(ui, app, Command::KeepCheck, out);
    });
}

fn report(ui: &mut Ui, session: &Session, check: Option<&Check>, out: &mut Outbox) {
    let (colors, (icon, color, words)) = (colors(ui), standing_look(ui, check));
    ui.label(Text::default().and(&format!("{icon}  {words}"), look::bold(sizes().heading), color));
    let Some(check) = check else {
        ui.add(
            Label::new(RichText::new("A check visits every reachable state, while you go on animating.").weak()).wrap(),
        );
        return;
    };
    ui.add(Label::new(RichText::new(statistics(check)).weak()).wrap());
    if let Some(Err(report)) = &check.result {
        first_diagnostic(ui, report);
    }
    let Some(findings) = check.findings() else { return };
    if let Some(saving) = &findings.saving {
        ui.add(Label::new(RichText::new(format!("Reduction: {saving}")).weak()).wrap());
    }
    if check.standing() == Standing::Holds && check.goal.is_none() {
        let instance = instance(session.engine.model());
        ui.add(Label::new(Text::message(&format!("{}{instance}", findings.claims), colors.text)).wrap());
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for found in &findings.list {
            let steps = counted(found.finding.trace.len(), "step");
            Row::new(Text::plain(found.title(), colors.strong))
                .icon(icons::SIGNPOST, colors.accent)
                .label(format!("Open: {}", found.title()))
                .detail(Text::message(&found.summary, colors.text))
                .hint(if found.finding.is_shortest { steps } else { format!("{steps}, may not be the fewest") })
                .rounded()
                .on_click(SessionMessage::OpenFinding(found.clone()))
                .show(ui, out);
        }
        for fault in findings.outcome.interruption.iter().filter(|_| !check.is_running() && !check.was_paused()) {
            marks::unanswered(ui, Text::plain("Stopped", colors.text), Hazard::Undecided, fault.message())
                .rounded()
                .show(ui, out);
        }
        for cut in &findings.outcome.cuts {
            let row =
                marks::unanswered(ui, Text::plain("Cut", colors.text), Hazard::Undecided, cut.message()).rounded();
            cut.span().into_iter().fold(row, |row, span| row.on_click(Message::Reveal(span))).show(ui, out);
        }
    });
}

fn options(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (mut plan, machine) = (session.workspace.plan.clone(), session.engine.model().machine());
    heading(ui, "Look for");
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut plan.invariant, "Invariant violations");
        ui.checkbox(&mut plan.deadlock, "Deadlocks");
        ui.checkbox(&mut plan.assertions, "False assertions");
        if machine.goal.is_some() {
            ui.checkbox(&mut plan.goal, "The GOAL");
        }
    });
    heading(ui, "Search");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let orders = [
            (SearchOrder::BreadthFirst, "Breadth first"),
            (SearchOrder::DepthFirst, "Depth first"),
            (SearchOrder::Random, "Random"),
            (SearchOrder::Heuristic, "Heuristic"),
        ];
        for (order, label) in orders {
            ui.selectable_value(&mut plan.order, order, label);
        }
    });
    if plan.order == SearchOrder::Heuristic {
        let hint = if machine.heuristic.is_some() { "HEURISTIC_FUNCTION" } else { "An integer expression" };
        plan.heuristic = setting(ui, "Least first", hint, &plan.heuristic).unwrap_or(plan.heuristic);
    }
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut plan.from_current_state, "From the current state");
        ui.checkbox(&mut plan.all, "Go on past findings");
        ui.checkbox(&mut plan.symmetry, "Use symmetry")
            .on_hover_text("Merges states that differ only by a renaming of deferred sets");
        ui.checkbox(&mut plan.reduce, "Use partial order reduction")
            .on_hover_text("Proves what it can by induction, and leaves out the steps whose order does not matter");
    });
    let CheckPlan { max_states, max_depth, max_seconds, .. } = &mut plan;
    for (label, limit) in [("Most states", max_states), ("Most steps", max_depth), ("Most seconds", max_seconds)] {
        if let Some(text) = setting(ui, label, "No limit", &limit.map(grouped).unwrap_or_default()) {
            *limit = if text.is_empty() { None } else { text.replace([',', '_'], "").parse().ok().or(*limit) };
        }
    }
    if plan != session.workspace.plan {
        out.send(Message::SetPlan(plan));
    }
}
