//! The bars above the graph, which say what it shows.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Align, Button, Key, Layout, Popup, PopupCloseBehavior, Response, ScrollArea, Ui, vec2};
use itertools::Itertools;
use skep_kernel::graph::{Suggestion, has_custom_graph};
use skep_kernel::{Machine, Stage};

use super::{Choice, GraphMessage, Graphs, View};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::{List, Row, Text, command_button, counted, entry, failure, field, icon_button, toolbar};

pub const SEARCH: &str = "Graph search";
pub const EXPRESSION: &str = "Projection";

const VIEWS: [(View, &str, &str); 7] = [
    (View::Neighbourhood, "Neighbourhood", "The states you have seen, and those next to them"),
    (View::Whole, "Whole state space", "Every reachable state"),
    (View::Projection, "Projection", "States merge where an expression has one value"),
    (View::Signature, "Signature merge", "States merge where the same operations are enabled"),
    (View::Relations, "Current state", "Its relations as edges"),
    (View::Custom, "Custom graph", "What the CUSTOM_GRAPH definitions describe"),
    (View::Hierarchy, "Machine hierarchy", "The components of the model"),
];

fn menu_button(ui: &mut Ui, title: &str, label: &str) -> Response {
    let text = Text::plain(title, colors(ui).strong).and_plain(&format!("  {}", icons::CARET_DOWN), colors(ui).subdued);
    let button = ui.add(Button::new(text).truncate());
    button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, label));
    button
}

fn menu_item(ui: &Ui, text: Text, is_on: bool) -> Row {
    Row::new(text).icon(if is_on { icons::CHECK } else { "" }, colors(ui).accent).rounded()
}

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (graphs, machine) = (&app.graphs, session.engine.model().machine());
    let choice = &graphs.choice;
    toolbar(ui, |ui| {
        command_button(ui, app, Command::ExportGraph, out);
        super::keeping::graph_button(ui, choice, session, out);
        if choice.view.shows_states() {
            switches(ui, choice, session, out);
            let names = machine.operations.iter().map(|it| it.name.clone()).collect_vec();
            let button = icon_button(ui, icons::FUNNEL, "Choose operations", !choice.hidden_operations.is_empty());
            let chosen = |hidden_operations| Choice { hidden_operations, ..choice.clone() };
            hide_some(&button, &names, &choice.hidden_operations, chosen, out);
        } else if choice.view == View::Relations {
            let names = machine.variables.iter().chain(&machine.constants).map(|it| it.name.clone()).collect_vec();
            let button =
                icon_button(ui, icons::FUNNEL, "Choose variables and constants", !choice.hidden_names.is_empty());
            hide_some(
                &button,
                &names,
                &choice.hidden_names,
                |hidden_names| Choice { hidden_names, ..choice.clone() },
                out,
            );
        }
        ui.add_space(sizes().gap);
        ui.allocate_ui(vec2((ui.available_width() - 160.0).clamp(40.0, 200.0), sizes().row), |ui| {
            search(ui, graphs, out)
        });
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| views(ui, choice, session, out));
    });
    if choice.view == View::Projection {
        toolbar(ui, |ui| projection(ui, graphs, machine, out));
    }
    if let Some(colour) = choice.colour.as_ref().filter(|_| choice.view.shows_states()) {
        toolbar(ui, |ui| {
            if let Some(text) = entry(ui, "Colouring predicate", "Fill the nodes where this predicate holds", colour) {
                out.send(GraphMessage::Choose(Choice { colour: Some(text), ..choice.clone() }));
            }
        });
    }
}

fn views(ui: &mut Ui, choice: &Choice, session: &Session, out: &mut Outbox) {
    let title = VIEWS.iter().find(|it| it.0 == choice.view).map_or("", |it| it.1);
    Popup::menu(&menu_button(ui, title, "Kind of graph")).show(|ui| {
        ui.set_width(500.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (view, name, what) in
            VIEWS.into_iter().filter(|it| it.0 != View::Custom || has_custom_graph(session.engine.model()))
        {
            let row = menu_item(ui, Text::plain(name, colors(ui).text), view == choice.view);
            let row = row.column(120.0).detail(Text::plain(what, colors(ui).subdued));
            row.on_click(GraphMessage::Choose(Choice { view, ..choice.clone() })).show(ui, out);
        }
    });
}

fn switches(ui: &mut Ui, choice: &Choice, session: &Session, out: &mut Outbox) {
    if choice.view == View::Neighbourhood && icon_button(ui, icons::BROOM, "Forget the other states", false).clicked() {
        out.send(GraphMessage::ForgetNeighbourhood);
    }
    let mut next = choice.clone();
    if choice.view.needs_space()
        && session.engine.model().machine().has_set_up()
        && session.state().stage() != Stage::Root
    {
        next.keeps_constants ^=
            icon_button(ui, icons::PUSH_PIN, "Only the current constants", choice.keeps_constants).clicked();
    }
    next.shows_pictures ^= icon_button(ui, icons::IMAGE, "Pictures in the nodes", choice.shows_pictures).clicked();
    next.hides_loops ^= icon_button(ui, icons::ARROW_COUNTER_CLOCKWISE, "Hide loops", choice.hides_loops).clicked();
    if icon_button(ui, icons::PAINT_BUCKET, "Colour by a predicate", choice.colour.is_some()).clicked() {
        next.colour = choice.colour.is_none().then(String::new);
    }
    if next != *choice {
        out.send(GraphMessage::Choose(next));
    }
}

fn search(ui: &mut Ui, graphs: &Graphs, out: &mut Outbox) {
    let (response, edited) = field(ui, SEARCH, "Find text or a predicate", &graphs.search, look::plain());
    out.messages.extend(edited.map(|text| GraphMessage::Search(text).into()));
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        out.send(GraphMessage::NextMatch);
        response.request_focus();
    }
}

/// A menu that stays open while names are ticked.
fn ticks(button: &Response, rows: usize, row: impl FnMut(&mut Ui, usize)) {
    Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(260.0);
        ui.set_height(rows.min(14) as f32 * sizes().row);
        List::new("ticks", rows).show(ui, row);
    });
}

fn hide_some(
    button: &Response,
    names: &[Arc<str>],
    hidden: &BTreeSet<Arc<str>>,
    chosen: impl Fn(BTreeSet<Arc<str>>) -> Choice,
    out: &mut Outbox,
) {
    ticks(button, names.len() + 1, |ui, index| {
        let (row, toggled) = match index.checked_sub(1).map(|index| &names[index]) {
            Some(name) => {
                let row = menu_item(ui, Text::code(name, colors(ui).text), !hidden.contains(name))
                    .label(format!("Show {name}"));
                (row, hidden ^ &BTreeSet::from([name.clone()]))
            }
            None => {
                let all = names.iter().filter(|_| hidden.is_empty()).cloned();
                (menu_item(ui, Text::plain("All", colors(ui).strong), hidden.is_empty()), all.collect())
            }
        };
        row.on_click(GraphMessage::Choose(chosen(toggled))).show(ui, out);
    });
}

fn projection(ui: &mut Ui, graphs: &Graphs, machine: &Machine, out: &mut Outbox) {
    let choice = &graphs.choice;
    Popup::menu(&icon_button(ui, icons::LIGHTBULB, "Suggested projections", false)).show(|ui| {
        ui.set_width(360.0);
        suggestions(ui, graphs, machine, out);
    });
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let title = if choice.ticked.is_empty() { "Variables".into() } else { choice.ticked.join(", ") };
        let button = ui
            .allocate_ui(vec2(ui.available_width() * 0.45, sizes().row), |ui| menu_button(ui, &title, "Tick variables"))
            .inner;
        ticks(&button, machine.variables.len(), |ui, index| {
            let (name, mut next) = (&machine.variables[index].name, choice.clone());
            let is_ticked = next.ticked.extract_if(.., |it| it == name).count() > 0;
            next.ticked.extend((!is_ticked).then(|| name.clone()));
            let row = menu_item(ui, Text::code(name, colors(ui).text), is_ticked).label(format!("Project on {name}"));
            row.on_click(GraphMessage::Choose(next)).show(ui, out);
        });
        if let Some(expression) = entry(ui, EXPRESSION, "Any expression or predicate", &choice.expression) {
            out.send(GraphMessage::Choose(Choice { expression, ..choice.clone() }));
        }
    });
}

pub fn suggestions(ui: &mut Ui, graphs: &Graphs, machine: &Machine, out: &mut Outbox) {
    ui.spacing_mut().item_spacing.y = 0.0;
    if let Some(reason) = graphs.suggestions.failure() {
        return failure(ui, reason, out);
    }
    let Some(all) = graphs.suggestions.result() else {
        ui.weak("Looking for small projections…");
        return;
    };
    if all.is_empty() {
        ui.weak("No variable gives a small projection. Try an expression.");
    }
    ScrollArea::vertical().id_salt("suggestions").show(ui, |ui| {
        for Suggestion { terms, nodes } in all {
            let (names, others): (Vec<_>, Vec<_>) =
                terms.iter().partition(|term| machine.variables.iter().any(|it| *it.name == term.text));
            let (ticked, expression) = (
                names.iter().map(|it| it.text.as_str().into()).collect(),
                others.iter().map(|it| &it.text).join(" |-> "),
            );
            let text = terms.iter().map(|term| &term.text).join(", ");
            Row::new(Text::code(&text, colors(ui).text))
                .label(format!("Suggestion {text}"))
                .icon(icons::LIGHTBULB, colors(ui).accent)
                .hint(counted(*nodes, "node"))
                .rounded()
                .on_click(GraphMessage::Choose(Choice {
                    view: View::Projection,
                    ticked,
                    expression,
                    ..graphs.choice.clone()
                }))
                .show(ui, out);
        }
    });
}
