//! The Matrices pane.

use egui::{Frame, Id, Margin, Panel, Ui};
use skep_kernel::analysis::{Proof, Table};
use skep_kernel::graph::{Emphasis, Highlights, Part};
use skep_kernel::validation::{self, Technique};

use super::grid::Grid;
use super::outline::{Line, Outline};
use super::study::Study;
use super::{Matrices, MatrixMessage, Subject, View, footer, reduction};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::obligations::keep_button;
use crate::window::session::Session;
use crate::window::widgets::{List, Row, Text, command_button, diagram, failure, field, placeholder, toolbar};

const VIEWS: [(View, &str); 6] = [
    (View::ReadWrite, "Read/write"),
    (View::Enabling, "Enabling"),
    (View::Independence, "Independence"),
    (View::Graph, "Enabling graph"),
    (View::Proofs, "Proofs"),
    (View::Reduction, "Reduction"),
];
/// The share of the pane that the details take at first.
const DETAIL_SHARE: f32 = 0.45;

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (matrices, room) = (&app.matrices, ui.available_size());
    controls(ui, app, out);
    let Some(study) = &matrices.study else { return out.send(MatrixMessage::Want(Vec::new())) };
    let frame = Frame::new().fill(colors(ui).panel);
    match (matrices.subject, matrices.view.table().filter(|_| matrices.view != View::Graph)) {
        (Some(_), _) if study.shared.result().is_some() => {
            let panel = Panel::bottom(ui.id().with("details")).frame(frame).resizable(true);
            panel.default_size(ui.available_height() * DETAIL_SHARE).show(ui, |ui| {
                ui.set_min_height(ui.available_height());
                footer::detail(ui, matrices, study, out)
            });
        }
        (_, Some(table)) => {
            _ = Panel::bottom(ui.id().with("legend"))
                .frame(frame)
                .resizable(false)
                .show(ui, |ui| footer::legend(ui, study, table))
        }
        _ => {}
    }
    let is_ready = study.shared.result().is_some() || matrices.view == View::ReadWrite;
    let Some(outline) = study.outline().filter(|_| is_ready) else {
        return footer::awaited(ui, &study.shared, "Unrolling the operations, and proving the invariant…", out);
    };
    let (missing, lags) = match (matrices.view, matrices.view.table()) {
        (View::Graph, _) => (Vec::new(), graph(ui, matrices, study, out)),
        (View::Reduction, _) => {
            reduction::show(ui, study, matrices.subject, out);
            (Vec::new(), study.reduction.lags(session))
        }
        (_, None) => return proofs(ui, outline, matrices.subject, out),
        _ if matrices.axes.rows.is_empty() || matrices.axes.columns.is_empty() => {
            let is_filtered = matrices.filters.iter().any(|filter| !filter.is_empty());
            return placeholder(
                ui,
                if is_filtered { "Nothing matches the filter" } else { "This matrix has no cells" },
            );
        }
        _ if let Some(reason) = study.batch.failure() => return failure(ui, reason, out),
        (_, Some(table)) => (Grid { matrices, study, outline, table, room }.show(ui, out), false),
    };
    if lags || !missing.is_empty() && !study.batch.is_started() {
        out.send(MatrixMessage::Want(missing));
    }
}

fn controls(ui: &mut Ui, app: &App, out: &mut Outbox) {
    let matrices = &app.matrices;
    ui.spacing_mut().item_spacing.y = 0.0;
    Frame::new().inner_margin(Margin { left: 8, right: 8, top: 6, bottom: 0 }).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        ui.horizontal_wrapped(|ui| {
            for (view, label) in VIEWS {
                if ui.selectable_label(matrices.view == view, label).clicked() {
                    out.send(MatrixMessage::Show(view));
                }
            }
            if let Some((what, technique)) = task(matrices.view) {
                keep_button(ui, what, out, || technique);
            }
        });
    });
    if !matches!(matrices.view, View::ReadWrite | View::Enabling | View::Independence) {
        return ui.add_space(sizes().gap);
    }
    toolbar(ui, |ui| {
        command_button(ui, app, Command::ExportMatrix, out);
        command_button(ui, app, Command::UnfoldMatrix, out);
        let size = egui::vec2(ui.available_width() / 2.0 - sizes().gap / 2.0, sizes().row);
        for (axis, label) in [(1, "Filter columns"), (0, "Filter rows")] {
            ui.add_space(sizes().gap / 4.0);
            let (_, edited) =
                ui.allocate_ui(size, |ui| field(ui, label, label, &matrices.filters[axis], look::code())).inner;
            edited.into_iter().for_each(|text| out.send(MatrixMessage::Filter(axis, text)));
        }
    });
}

/// What a view is called, and the task that keeps it.
fn task(view: View) -> Option<(&'static str, Technique)> {
    let matrix = |table| Some(("the matrix", Technique::Inspect(table, String::new())));
    match view {
        View::ReadWrite => matrix(validation::Table::ReadWrite),
        View::Enabling | View::Graph => matrix(validation::Table::Enabling),
        View::Independence => matrix(validation::Table::Independence),
        View::Proofs => {
            Some(("the proof", Technique::Induction { operation: String::new(), invariant: String::new() }))
        }
        View::Reduction => None,
    }
}

/// Returns whether the drawing is still to be asked for.
fn graph(ui: &mut Ui, matrices: &Matrices, study: &Study, out: &mut Outbox) -> bool {
    let Some(graph) = study.graph.result() else {
        footer::awaited(ui, &study.graph, "Finding what enables what…", out);
        return !study.graph.is_started();
    };
    footer::sentence(
        ui,
        "an arrow leads to each operation that a step can enable. Click one to see how",
        colors(ui).subdued,
    );
    let cell = |link| {
        let (from, to) = graph.drawing.ends(link);
        Subject::Cell(Table::Enabling, graph.units[from], Line::Unit(graph.units[to]))
    };
    let selected = (0..graph.drawing.diagram().edge_count()).find(|&link| Some(cell(link)) == matrices.subject);
    let highlights = Highlights::from_iter(selected.map(|link| (Part::Link(link), Emphasis::Current)));
    if let Some(Part::Link(link)) = diagram(ui, Id::new("enabling graph"), &graph.drawing, &highlights).clicked {
        out.send(MatrixMessage::Select(Some(cell(link))));
    }
    false
}

fn proofs(ui: &mut Ui, outline: &Outline, selected: Option<Subject>, out: &mut Outbox) {
    let (colors, conjuncts) = (colors(ui), || outline.claims.iter().filter(|claim| !claim.is_assertion));
    let headline = match (conjuncts().filter(|claim| claim.proof.is_proved()).count(), conjuncts().count()) {
        (_, 0) => "the machine has no invariant".into(),
        (proved, all) if proved == all => "the whole invariant is proved by induction, for these set sizes".into(),
        (proved, all) => format!(
            "{proved} of the invariant's {all} conjuncts are proved by induction. The matrices assume only those"
        ),
    };
    footer::sentence(ui, &headline, colors.strong);
    List::new("claims", outline.claims.len()).show(ui, |ui, index| {
        let (claim, subject) = (&outline.claims[index], Some(Subject::Claim(index)));
        let (icon, color, status) = match &claim.proof {
            Proof::Proved => (icons::SEAL_CHECK, colors.holds, "proved"),
            Proof::Broken(breach) if breach.is_initial() => (icons::X, colors.violated, "false at first"),
            Proof::Broken(_) => (icons::WARNING, colors.unknown, "not inductive"),
            Proof::Unknown => (icons::QUESTION, colors.unknown, "unknown"),
        };
        Row::new(Text::code(&claim.text, colors.text))
            .icon(icon, color)
            .label(format!("Proof of {}", claim.text))
            .status(status)
            .hint(if claim.is_assertion { format!("assertion, {status}") } else { status.into() })
            .selected(subject == selected)
            .on_click(MatrixMessage::Select(subject))
            .show(ui, out);
    });
}
