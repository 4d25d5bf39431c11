//! One row for each operation. Rows keep their places, so a click can be repeated without aiming again.

use egui::Ui;
use itertools::Itertools;
use skep_kernel::{Action, NodeId, Signature, Span};

use super::{marks, picker};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::session::{Answer, Choices, Hazard, Offer, Session, Topic};
use crate::window::task::Progress;
use crate::window::widgets::{List, Row, Text, command_button, field, matches_filter, placeholder, toolbar};

pub const FILTER: &str = "Operation filter";

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    toolbar(ui, |ui| {
        for command in [Command::RunUntil, Command::RandomSteps, Command::RandomStep, Command::EnabledOnly] {
            command_button(ui, app, command, out);
        }
        ui.add_space(4.0);
        if let (_, Some(text)) = field(ui, FILTER, "Filter", &session.view.operation_filter, look::plain()) {
            out.send(SessionMessage::FilterOperations(text));
        }
    });

    let offers = session.offers.shown();
    let all =
        offers.offers.iter().map(|offer| (offer, session.engine.animator().signature(offer.action))).collect_vec();
    // Very long names overrun the column, so that they do not take the room of all other rows.
    let widths = all.iter().map(|(_, it)| Text::plain(&it.name, colors(ui).text).line(ui, f32::INFINITY).size().x);
    let column = widths.filter(|width| *width < ui.available_width() * 0.4).fold(0.0, f32::max);
    let listed = all.iter().filter(|(offer, signature)| {
        let is_disabled = matches!(offer.answer.done(), Some(Answer::Disabled(_)));
        !(session.view.enabled_only && is_disabled) && matches_filter(&signature.name, &session.view.operation_filter)
    });
    let listed = listed.collect_vec();
    if listed.is_empty() {
        let text = if all.is_empty() { "This machine has no operations." } else { "The filters hide every operation." };
        return placeholder(ui, text);
    }

    let lead = session.leads.get(session.history.state(offers.node));
    List::new("operations", listed.len()).show(ui, |ui, index| {
        let (offer, signature) = listed[index];
        let picker = session.picker.as_ref().filter(|picker| picker.action == offer.action);
        let toggle_picker = picker.map_or(SessionMessage::OpenPicker(offer.action), |_| SessionMessage::ClosePicker);
        let mut row = offer_row(ui, offers.node, offer, signature, toggle_picker);
        if let Some(step) = lead.filter(|step| step.action == offer.action) {
            let (name, rest) = session.engine.caption(step);
            let take = SessionMessage::Take { from: offers.node, step: step.clone() };
            row = row.colored_chip(
                icons::SIGNPOST,
                colors(ui).accent,
                format!("{name}{rest} leads toward a finding"),
                take,
            );
        }
        let row =
            row.button(icons::CODE, format!("Show {} in source", signature.name), Message::Reveal(signature.span));
        let response = row.column(column).selected(picker.is_some()).show(ui, out);
        if let Some(picker) = picker {
            picker::show(&response, picker, signature, out);
        } else if let Some(Answer::Enabled(choices)) = offer.answer.done()
            && session.picker.is_none()
            && (response.contains_pointer() || response.has_focus())
        {
            out.hovered = Some((offers.node, choices.list[0].step.clone()));
        }
        if let Some(span) = blocking_span(offer).filter(|_| response.clicked()) {
            out.send(Message::Reveal(span));
        }
    });
}

fn blocking_span(offer: &Offer) -> Option<Span> {
    match offer.answer.done()? {
        Answer::Disabled(reason) => Some(reason.done()?.as_ref()?.span),
        Answer::Unknown(fault) => fault.span(),
        Answer::Enabled(_) => None,
    }
}

fn offer_row(ui: &Ui, from: NodeId, offer: &Offer, signature: &Signature, toggle_picker: SessionMessage) -> Row {
    let (colors, name) = (colors(ui), &*signature.name);
    let title = Text::plain(name, colors.text);
    let with_picker = |row: Row, count: &str| {
        row.chip(format!("{count}{}", icons::CARET_DOWN), format!("Choose for {name}"), toggle_picker.clone())
    };
    match offer.answer.progress() {
        Progress::Working => with_picker(marks::working(ui, title), ""),
        Progress::Failed(reason) => with_picker(marks::failed(ui, title, reason), ""),
        Progress::Done(Answer::Unknown(fault)) => {
            let row = marks::unanswered(ui, title, Hazard::of_fault(fault), &marks::fault_text(fault));
            with_picker(row.on_click(Message::Explain(Topic::Action(offer.action))), "")
        }
        Progress::Done(Answer::Disabled(reason)) => {
            let reason = reason.done().and_then(Option::as_ref);
            let given = reason.filter(|it| !it.given.is_empty()).map(|it| format!(", given {}", it.given.join(" & ")));
            Row::new(Text::plain(name, colors.subdued))
                .icon(icons::PROHIBIT, colors.faint)
                .status("Disabled")
                .detail(Text::code(reason.map_or("", |reason| &reason.text), colors.subdued))
                .tooltip(Some(format!("Disabled{}. Click to see why.", given.unwrap_or_default())))
                .on_click(Message::Explain(Topic::Action(offer.action)))
        }
        Progress::Done(Answer::Enabled(choices)) => {
            let first = &choices.list[0];
            let detail = match first.arguments.as_str() {
                "" => Text::code(&first.effect, colors.changed),
                arguments => Text::code(arguments, colors.text),
            };
            let mut row = Row::new(Text::plain(name, colors.strong))
                .icon(icons::PLAY, colors.holds)
                .status("Enabled")
                .detail(detail)
                .note(marks::outputs(ui, first))
                .tooltip(signature.description.as_deref())
                .on_click(SessionMessage::Take { from, step: first.step.clone() });
            let is_open = choices.more || !choices.faults.is_empty();
            let has_parameters = matches!(offer.action, Action::Operation(_)) && !signature.parameters.is_empty();
            if choices.list.len() > 1 || is_open || has_parameters {
                row = with_picker(row, &format!("{}{} ", choices.list.len(), if is_open { "+" } else { "" }));
            }
            mark_other_choices(ui, marks::mark_choice(ui, row, choices, 0, name), choices, name)
        }
    }
}

fn mark_other_choices(ui: &Ui, mut row: Row, choices: &Choices, name: &str) -> Row {
    let is_error = |index| choices.hazard(index).is_some_and(Hazard::is_error);
    if !is_error(0) && (1..choices.list.len()).any(is_error) {
        row = row.mark(icons::WARNING, colors(ui).violated, format!("Another choice for {name} leads to an error"));
    }
    if let Some(fault) = choices.faults.iter().min_by_key(|fault| Hazard::of_fault(fault)) {
        let (icon, color) = marks::hazard_look(ui, Hazard::of_fault(fault));
        row = row.mark(icon, color, format!("Choices for {name} may be missing. {}", marks::fault_text(fault)));
    }
    row
}
