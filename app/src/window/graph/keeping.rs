//! Keeps a graph or a table as a task of the project.

use egui::{Popup, Ui};
use itertools::Itertools;
use skep_kernel::validation::{Table, Technique};
use skep_kernel::{Action, Query, Type};

use super::{Choice, Listing, View};
use crate::window::look::{colors, icons};
use crate::window::message::Outbox;
use crate::window::obligations::{BoardMessage, keep_button};
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, icon_button};

pub fn graph_button(ui: &mut Ui, choice: &Choice, session: &Session, out: &mut Outbox) {
    let table = || match choice.view {
        View::Projection => Table::Projection(tuple(session, &choice.terms())),
        View::Signature => Table::Signatures,
        _ => Table::StateSpace,
    };
    if choice.view.needs_space() && (choice.view != View::Projection || !choice.terms().is_empty()) {
        keep_button(ui, "the graph", out, || keep(table(), choice, session));
    }
}

pub fn table_buttons(ui: &mut Ui, listing: &Listing, choice: &Choice, session: &Session, out: &mut Outbox) {
    let (what, table) = match listing {
        Listing::Statistics => ("the statistics", Table::Statistics),
        Listing::Coverage => ("the coverage", Table::OperationCoverage),
        Listing::Values(name) => ("the values", Table::Projection(name.to_string())),
        Listing::Variables => return variables_menu(ui, choice, session, out),
    };
    keep_button(ui, what, out, || keep(table, choice, session));
}

/// This listing joins two tables.
fn variables_menu(ui: &mut Ui, choice: &Choice, session: &Session, out: &mut Outbox) {
    Popup::menu(&icon_button(ui, icons::BOOKMARK_SIMPLE, "Keep as task…", false)).width(260.0).show(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (what, table) in
            [("the least and greatest", Table::MinMax), ("the counts of values", Table::VariableCoverage)]
        {
            let row = Row::new(Text::plain(&format!("Keep {what} as task"), colors(ui).text));
            row.rounded().on_click(keep(table, choice, session)).show(ui, out);
        }
    });
}

fn keep(table: Table, choice: &Choice, session: &Session) -> BoardMessage {
    let first = session.history.path().get(1).and_then(|&node| session.history.step(node));
    let start = first.filter(|step| choice.keeps_constants && step.action == Action::SetUp);
    BoardMessage::KeepFrom(start.into_iter().cloned().collect(), Box::new(Technique::Inspect(table, String::new())))
}

/// One expression with the values of all the terms.
fn tuple(session: &Session, terms: &[String]) -> String {
    let part = |term: &String| match session.engine.model().read(term, Query::default()) {
        Ok((formula, ..)) if terms.len() == 1 || formula.variable().is_some() => term.clone(),
        Ok((formula, ..)) if formula.ty == Type::Predicate => format!("bool({term})"),
        _ => format!("({term})"),
    };
    terms.iter().map(part).join(" |-> ")
}
