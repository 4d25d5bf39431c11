//! What is selected in the tree: its result, and its definition to edit.

use egui::{Label, RichText, Ui};
use itertools::Itertools;
use skep_kernel::validation::{Catalogue, Obligation, Requirement, Status, Task};

use super::pane::{Standing, drop_down, machine_title};
use super::update::accept;
use super::{Board, BoardMessage, Item, discard, edit, evidence, form};
use crate::window::look::{self, colors, sizes};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::{Row, Text, filled_button, heading, wide_setting};

pub fn exists(catalogue: &Catalogue, item: &Item) -> bool {
    match item {
        Item::Requirement(id) => catalogue.requirements.iter().any(|it| it.id == *id),
        Item::Obligation(id) => catalogue.obligations().any(|it| it.id == *id),
        Item::Task { id, .. } => catalogue.task(id).is_some(),
        Item::LeftOut => !catalogue.left_out.is_empty(),
    }
}

pub fn show(ui: &mut Ui, board: &Board, session: &Session, item: &Item, out: &mut Outbox) {
    let catalogue = &session.workspace.catalogue;
    match item {
        Item::Requirement(id) => catalogue
            .requirements
            .iter()
            .filter(|it| it.id == *id)
            .for_each(|it| requirement(ui, board, catalogue, it, out)),
        Item::Obligation(id) => {
            catalogue.obligations().filter(|it| it.id == *id).for_each(|it| obligation(ui, board, it, out))
        }
        Item::Task { id, formula, index } => {
            catalogue.task(id).into_iter().for_each(|it| task(ui, board, session, it, (formula, *index), out))
        }
        Item::LeftOut => {
            if filled_button(ui, "Dismiss the list", false).clicked() {
                out.send(discard(|catalogue| catalogue.left_out.clear()));
            }
            catalogue.left_out.iter().for_each(|what| paragraph(ui, what));
        }
    }
}

fn paragraph(ui: &mut Ui, message: &str) {
    ui.add(Label::new(Text::message(message, colors(ui).text)).wrap());
}

fn title(ui: &mut Ui, id: &str, standing: Standing) {
    let (icon, color, word) = standing.look(ui);
    ui.label(Text::default().and(&format!("{icon}  {id}: {word}"), look::bold(sizes().text), color));
}

fn button(ui: &mut Ui, label: &str, is_primary: bool, out: &mut Outbox, message: impl FnOnce() -> BoardMessage) {
    if filled_button(ui, label, is_primary).clicked() {
        out.send(message());
    }
}

fn requirement(ui: &mut Ui, board: &Board, catalogue: &Catalogue, it: &Requirement, out: &mut Outbox) {
    let (id, formulas) = (it.id.clone(), it.obligations.iter().map(|it| &it.formula));
    title(ui, &id, board.standing(formulas.clone(), board.examiner.fresh.of_requirement(it)));
    if !it.text.is_empty() {
        ui.add(Label::new(&it.text).wrap());
    }
    ui.horizontal_wrapped(|ui| {
        button(ui, "Run", true, out, || BoardMessage::Run(formulas.cloned().collect()));
        button(ui, "Remove", false, out, || {
            let id = id.clone();
            discard(move |catalogue| catalogue.requirements.retain(|it| it.id != id))
        });
        drop_down(ui, "Add an obligation", "Add an obligation", |ui| {
            let formula = Row::new(Text::plain("With a formula to write", colors(ui).text));
            formula.rounded().on_click(obligate(&id, "")).show(ui, out);
            for task in catalogue.loose_tasks().chain(&catalogue.tasks).unique_by(|task| &task.id) {
                let row = Row::new(Text::plain(&task.id, colors(ui).text)).label(format!("With {}", task.id));
                row.detail(Text::plain(task.technique.title(), colors(ui).subdued))
                    .rounded()
                    .on_click(obligate(&id, &task.id))
                    .show(ui, out);
            }
        });
    });
    let name = wide_setting(ui, "Name", "", &it.id).filter(|name| !name.is_empty());
    let text = wide_setting(ui, "Text", "What the system must do", &it.text);
    if name.is_some() || text.is_some() {
        out.send(edit(move |catalogue| {
            let it = catalogue.requirements.iter_mut().find(|it| it.id == id)?;
            it.text = text.clone().unwrap_or(it.text.clone());
            name.clone().inspect(|name| it.id.clone_from(name)).map(Item::Requirement)
        }));
    }
}

fn obligate(requirement: &str, formula: &str) -> BoardMessage {
    let (requirement, formula) = (requirement.to_owned(), formula.to_owned());
    edit(move |catalogue| catalogue.add_obligation(&requirement, &formula).map(Item::Obligation))
}

fn obligation(ui: &mut Ui, board: &Board, it: &Obligation, out: &mut Outbox) {
    let id = it.id.clone();
    title(ui, &id, board.standing([&it.formula].into_iter(), board.examiner.fresh.status(&it.formula)));
    let objection = board.examiner.fresh.0.get(&it.formula).and_then(|it| it.objection.clone());
    if let Some(objection) =
        skep_kernel::validation::Logic::read(&it.formula).err().filter(|_| !it.formula.is_empty()).or(objection)
    {
        ui.add(Label::new(Text::message(&objection, colors(ui).violated)).wrap());
    }
    ui.horizontal_wrapped(|ui| {
        button(ui, "Run", true, out, || BoardMessage::Run(vec![it.formula.clone()]));
        button(ui, "Remove", false, out, || {
            let id = id.clone();
            discard(move |catalogue| {
                catalogue.requirements.iter_mut().for_each(|it| it.obligations.retain(|it| it.id != id))
            })
        });
    });
    let name = wide_setting(ui, "Name", "", &it.id).filter(|name| !name.is_empty());
    let formula = wide_setting(ui, "Formula", "(TR1 || TR2); OCT1", &it.formula);
    let help = "Join tasks with `&`, `or` and `not`. `a; b` starts b where a has ended, and `a || b` runs both apart.";
    ui.add(Label::new(Text::message(help, colors(ui).subdued)).wrap());
    if name.is_some() || formula.is_some() {
        out.send(edit(move |catalogue| {
            let it = catalogue.requirements.iter_mut().flat_map(|it| &mut it.obligations).find(|it| it.id == id)?;
            it.formula = formula.clone().unwrap_or(it.formula.clone());
            name.clone().inspect(|name| it.id.clone_from(name)).map(Item::Obligation)
        }));
    }
}

fn task(
    ui: &mut Ui,
    board: &Board,
    session: &Session,
    it: &Task,
    (formula, index): (&String, usize),
    out: &mut Outbox,
) {
    let (catalogue, id) = (&session.workspace.catalogue, &it.id);
    let run = board.examiner.judgement(formula).and_then(|it| it.mentions.get(index)?.run.as_ref());
    let fresh = run.filter(|_| !board.examiner.is_stale(formula));
    title(ui, id, board.standing([formula].into_iter(), fresh.map(|run| run.outcome.status)));
    let machine = machine_title(session, &it.machine);
    match run {
        Some(run) if fresh.is_some() => paragraph(ui, &run.outcome.summary),
        Some(run) => {
            paragraph(ui, &format!("Before the change ({}): {}", run.outcome.status.name(), run.outcome.summary))
        }
        None if board.examiner.fresh.status(formula).is_some() => {
            paragraph(ui, "The obligation was decided without it.")
        }
        None => {}
    }
    let circumstances =
        run.map_or_else(|| format!("{} on {machine}", it.technique.title()), |run| run.circumstances(it, &machine));
    ui.add(Label::new(RichText::new(circumstances).weak()).wrap());
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = sizes().gap;
        for (place, requirement) in catalogue.affected_by(id).enumerate() {
            if place == 0 {
                ui.weak(if fresh.is_some_and(|run| run.outcome.status != Status::Passed) {
                    "Affects"
                } else {
                    "Serves"
                });
            }
            if ui.link(&requirement.id).on_hover_text(&requirement.text).clicked() {
                out.send(BoardMessage::Select(Item::Requirement(requirement.id.clone())));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        button(ui, "Run", true, out, || BoardMessage::Run(vec![formula.clone()]));
        let unaccepted =
            fresh.filter(|run| run.outcome.status != Status::Passed).and_then(|run| run.outcome.acceptance.as_ref());
        if let Some(acceptance) = unaccepted
            && filled_button(ui, "Accept as it is", false).clicked()
        {
            let (id, acceptance) = (id.clone(), acceptance.clone());
            out.send(discard(move |catalogue| accept(catalogue, &id, &acceptance)));
            out.send(BoardMessage::Run(vec![formula.clone()]));
        }
        if let Some(run) = run.filter(|run| !run.outcome.scenarios.is_empty()) {
            button(ui, "Save traces", false, out, || BoardMessage::SaveTraces(run.clone()));
        }
        button(ui, "Remove", false, out, || {
            let id = id.clone();
            discard(move |catalogue| catalogue.tasks.retain(|task| task.id != id))
        });
        drop_down(ui, "Use for a requirement", "Use for", |ui| {
            let task = id.clone();
            let new = edit(move |catalogue| {
                let requirement = catalogue.add_requirement();
                catalogue.add_obligation(&requirement, &task).and(Some(Item::Requirement(requirement)))
            });
            Row::new(Text::plain("A new requirement", colors(ui).text)).rounded().on_click(new).show(ui, out);
            for it in &catalogue.requirements {
                let row = Row::new(Text::plain(&it.id, colors(ui).text)).label(format!("For {}", it.id));
                row.detail(Text::plain(&it.text, colors(ui).subdued))
                    .rounded()
                    .on_click(obligate(&it.id, id))
                    .show(ui, out);
            }
        });
    });
    if let Some(run) = run {
        evidence::show(ui, run, &it.machine, out);
    }
    heading(ui, "Definition");
    form::show(ui, session, it, out);
}
