//! The Graph pane.

use egui::{Frame, Panel, PopupAnchor, Tooltip, Ui};
use itertools::Itertools;
use skep_kernel::graph::{Highlights, Stroke};

use super::scene::{FIRST_STATES, Failure, Scene};
use super::{Choice, GraphMessage, Graphs, View, controls};
use crate::window::App;
use crate::window::look::{colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, counted, diagram, failure, first_diagnostic, grouped, placeholder};

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (graphs, choice) = (&app.graphs, &app.graphs.choice);
    out.graphs.graph = true;
    controls::show(ui, app, session, out);
    let scene = graphs.scene().filter(|_| choice.view != View::Projection || !choice.terms().is_empty());
    footer(ui, "graph footer", remarks(ui, graphs, scene.map(|it| &**it)), out);
    let offer = |ui: &mut Ui, reason: &str, out: &mut Outbox| {
        Frame::new().inner_margin(sizes().padding).show(ui, |ui| {
            ui.weak(reason);
            ui.add_space(sizes().gap);
            ui.set_max_width(ui.available_width().min(420.0));
            controls::suggestions(ui, graphs, session.engine.model().machine(), out);
        });
    };
    match (scene, graphs.scene.result(), graphs.scene.failure()) {
        _ if choice.view.needs_space() && graphs.explorer.extent().is_none() => {}
        _ if choice.view == View::Projection && choice.terms().is_empty() => {
            offer(ui, "Tick variables, type an expression, or take a suggestion.", out);
        }
        (Some(scene), ..) if scene.drawing.boxes().is_empty() => {
            placeholder(ui, "There is nothing to draw in this state.")
        }
        (Some(scene), ..) => {
            if scene.is_excerpt {
                offer(
                    ui,
                    &format!(
                        "Too large to draw, so these are its first {FIRST_STATES} states. A projection shows all."
                    ),
                    out,
                );
            }
            canvas(ui, graphs, scene, out);
        }
        (_, Some(Err(Failure::TooLarge)), _) => {
            offer(ui, "This graph is too large to draw. Try a coarser projection.", out)
        }
        (_, Some(Err(Failure::Error(report))), _) => {
            Frame::new().inner_margin(sizes().padding).show(ui, |ui| {
                first_diagnostic(ui, report);
            });
        }
        (.., Some(reason)) => failure(ui, reason, out),
        _ => {}
    }
}

fn canvas(ui: &mut Ui, graphs: &Graphs, scene: &Scene, out: &mut Outbox) {
    let none = Highlights::default();
    let seen = diagram(
        ui,
        graphs.diagram_id(),
        &scene.drawing,
        graphs.whereabouts.result().map_or(&none, |it| &it.highlights),
    );
    out.graphs.hovered = seen.hovered;
    out.messages.extend(
        seen.clicked
            .map(GraphMessage::Click)
            .into_iter()
            .chain(seen.rearranged.map(GraphMessage::Rearrange))
            .map(Into::into),
    );
    if let Some(details) = seen.hovered.and_then(|part| graphs.details.answer(&(graphs.epoch, part))) {
        let id = seen.response.id.with(seen.hovered);
        Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), id, PopupAnchor::Pointer)
            .gap(16.0)
            .show(|ui| details.show(ui));
    }
}

pub(super) fn footer(ui: &mut Ui, id: &str, rows: Vec<Row>, out: &mut Outbox) {
    if !rows.is_empty() {
        let panel = Panel::bottom(ui.id().with(id)).frame(Frame::new().fill(colors(ui).bar));
        panel.resizable(false).exact_size(rows.len() as f32 * sizes().row).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            rows.into_iter().for_each(|row| _ = row.show(ui, out));
        });
    }
}

/// How much of the space is known.
pub(super) fn extent_row(ui: &Ui, graphs: &Graphs) -> Row {
    let (colors, explorer) = (colors(ui), &graphs.explorer);
    let (extent, is_complete) = (explorer.extent(), explorer.extent().is_some_and(|it| it.is_complete()));
    let counts = extent
        .map(|it| format!("{}, {}", counted(it.counts.states, "state"), counted(it.counts.transitions, "transition")));
    let unexplored = extent.map(|it| format!("{} unexplored", grouped(it.counts.states - it.counts.expanded)));
    let (icon, color, status) = match extent {
        _ if explorer.is_exploring() => (icons::HOURGLASS, colors.accent, "Exploring".to_owned()),
        Some(extent) if is_complete && extent.is_cut => {
            (icons::SCISSORS, colors.unknown, "Some domains were cut".into())
        }
        _ if is_complete => (icons::CHECK, colors.holds, "Fully explored".into()),
        _ => (icons::CIRCLE_DASHED, colors.unknown, explorer.halt.iter().chain(&unexplored).join(", ")),
    };
    let scope = if graphs.choice.keeps_constants { ", for the current constants" } else { "" };
    let row = Row::new(Text::message(&status, color)).label("Explored space".into()).icon(icon, color);
    let row = row.detail(Text::plain(&counts.map(|it| it + scope).unwrap_or_default(), colors.subdued));
    match extent {
        _ if explorer.is_exploring() => {
            row.chip("Pause".into(), "Pause exploring".into(), GraphMessage::PauseExploring)
        }
        None if !graphs.choice.keeps_constants && explorer.halt.is_some() => current_constants(row, &graphs.choice),
        _ if is_complete || graphs.choice.view == View::Whole && graphs.scene().is_some_and(|it| it.is_excerpt) => row,
        _ => row.chip("Explore more".into(), "Explore more".into(), GraphMessage::ExploreMore),
    }
}

fn current_constants(row: Row, choice: &Choice) -> Row {
    let message = GraphMessage::Choose(Choice { keeps_constants: true, ..choice.clone() });
    row.chip("Use the current ones".into(), "Use the current constants".into(), message)
}

fn remarks(ui: &Ui, graphs: &Graphs, scene: Option<&Scene>) -> Vec<Row> {
    let (colors, view, whereabouts) =
        (colors(ui), graphs.choice.view, graphs.whereabouts.result().filter(|_| scene.is_some()));
    let remark = |icon, text: &str| Row::new(Text::message(text, colors.subdued)).icon(icon, colors.subdued);
    let mut rows = Vec::new();
    if let Some(found) = whereabouts.map(|it| it.found.len()).filter(|_| !graphs.search.trim().is_empty()) {
        let text = if found == 0 {
            "No match".into()
        } else {
            format!("Match {} of {}", graphs.found % found + 1, grouped(found))
        };
        rows.push(remark(icons::MAGNIFYING_GLASS, &text));
    }
    if let Some(scene) = scene {
        let has = |stroke| scene.drawing.diagram().edge_weights().any(|link| link.stroke == stroke);
        let legend = [(Stroke::Dashed, "dashed: only some can"), (Stroke::Dotted, "dotted: not known for all")];
        let legend = legend.into_iter().filter(|it| view.needs_space() && has(it.0)).map(|it| it.1).join("; ");
        rows.extend(
            (!legend.is_empty()).then(|| remark(icons::INFO, &format!("Solid: every state can take it; {legend}"))),
        );
        let names = scene.left_out.iter().map(|name| format!("`{name}`")).join(", ");
        rows.extend((!names.is_empty()).then(|| remark(icons::WARNING, &format!("Too large to draw: {names}"))));
    }
    if whereabouts.is_some_and(|it| it.is_foreign) {
        rows.push(current_constants(
            remark(icons::WARNING, "This space has other constants than the cursor"),
            &graphs.choice,
        ));
    }
    rows.extend(view.needs_space().then(|| extent_row(ui, graphs)));
    rows
}
