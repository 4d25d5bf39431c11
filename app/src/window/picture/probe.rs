//! What a click on a shape does, in words.

use std::sync::Arc;

use egui::{RichText, Ui};
use itertools::Itertools;
use skep_kernel::picture::{ElementId, Obstacle, Pointer, Reaction, View};
use skep_kernel::{Action, Step};

use super::PictureMessage;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::session::{Engine, Session};
use crate::window::task::{Progress, Task};
use crate::window::widgets::{Row, Text};

/// How many choices a tooltip lists.
const HINTED_CHOICES: usize = 4;

pub struct Probe {
    pub view: Arc<View>,
    pub element: ElementId,
    task: Task<Option<Reaction>>,
}

/// The author's description of an action, or else its name as a phrase: `open_door` gives "Open door".
pub fn action_words(engine: &Engine, action: Action) -> String {
    let signature = engine.animator().signature(action);
    let mut words = match (signature.description, action) {
        (Some(description), _) => description.to_string(),
        (None, Action::SetUp) => "Choose the constants".to_owned(),
        (None, Action::Initialise) => "Start".to_owned(),
        (None, Action::Operation(_)) => signature.name.replace('_', " "),
    };
    words.get_mut(..1).map(str::make_ascii_uppercase);
    words
}

pub fn step_words(engine: &Engine, step: &Step) -> String {
    let parameters = engine.animator().signature(step.action).parameters;
    let arguments = engine.values(parameters, &step.arguments, parameters.len() > 1);
    let action = action_words(engine, step.action);
    if arguments.is_empty() || !matches!(step.action, Action::Operation(_)) {
        action
    } else {
        format!("{action}: {arguments}")
    }
}

impl Probe {
    pub fn new(engine: &Engine, view: &Arc<View>, element: ElementId, pointer: Pointer) -> Self {
        let clicked = view.clone();
        let task = engine.spawn(move |engine| clicked.click(engine.animator(), element, pointer));
        Self { view: view.clone(), element, task }
    }

    pub fn reaction(&self) -> Option<&Reaction> {
        self.task.done()?.as_ref()
    }

    /// The step, if there certainly is nothing to choose.
    pub fn only_step(&self) -> Option<&Step> {
        let Reaction::Steps { steps, complete: true } = self.reaction()? else { return None };
        steps.iter().exactly_one().ok()
    }

    pub fn has_answer(&self) -> bool {
        !self.task.is_working()
    }

    /// As a menu, or with `is_hint` as a tooltip.
    pub fn show(&self, ui: &mut Ui, session: &Session, is_hint: bool, out: &mut Outbox) {
        let (engine, colors) = (&session.engine, colors(ui));
        match (self.reaction(), self.task.progress()) {
            (Some(Reaction::Steps { steps, .. }), _) if is_hint => {
                for step in steps.iter().take(HINTED_CHOICES) {
                    ui.label(RichText::new(step_words(engine, step)).color(colors.strong));
                }
                if steps.len() > 1 {
                    ui.weak("Click to choose");
                }
            }
            (Some(Reaction::Steps { steps, complete }), _) => {
                ui.spacing_mut().item_spacing.y = 0.0;
                for step in steps {
                    let from = session.history.cursor();
                    let row =
                        Row::new(Text::plain(&step_words(engine, step), colors.text)).icon(icons::PLAY, colors.accent);
                    if row.rounded().on_click(SessionMessage::Take { from, step: step.clone() }).show(ui, out).hovered()
                    {
                        out.hovered = Some((from, step.clone()));
                    }
                }
                if !complete {
                    ui.weak("There may be more. The Operations pane can narrow them down.");
                }
            }
            (Some(Reaction::Blocked(obstacle)), _) => blocked(ui, engine, obstacle, is_hint, out),
            (Some(Reaction::Unknown(reason)), _) => {
                ui.colored_label(colors.unknown, format!("{}  No step was found, but one may exist", icons::QUESTION));
                ui.label(Text::message(reason, colors.text));
            }
            (None, Progress::Failed(reason)) => drop(ui.colored_label(colors.unknown, reason)),
            (None, _) => drop(ui.weak("Working…")),
        }
    }
}

fn blocked(ui: &mut Ui, engine: &Engine, obstacle: &Obstacle, is_hint: bool, out: &mut Outbox) {
    let (colors, title) = (colors(ui), format!("{} is not possible now", action_words(engine, obstacle.action)));
    ui.label(RichText::new(title).font(look::bold(sizes().text)).color(colors.strong));
    if let Some(description) = obstacle.description() {
        ui.label(RichText::new(description).size(sizes().heading).color(colors.unknown));
    }
    match &obstacle.condition {
        Some(condition) => {
            ui.label(Text::plain("It needs  ", colors.subdued).and_code(&engine.print(condition), colors.text))
        }
        None => ui.weak("No single condition is to blame."),
    };
    let facts = obstacle.facts(engine.model(), engine.notation);
    if !facts.is_empty() {
        ui.label(Text::plain("Here  ", colors.subdued).and_code(&facts.join(", "), colors.text));
    }
    if let Some(span) = obstacle.span.filter(|_| !is_hint)
        && ui.link("Show in the source").clicked()
    {
        out.send(Message::Reveal(span));
        out.send(PictureMessage::DismissClick);
    }
}
