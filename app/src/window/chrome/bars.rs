//! The top bar with menus, steps and the verdict, and the status bar.

use egui::{Align, Button, Color32, Frame, Label, Layout, Margin, Panel, Popup, Response, RichText, Ui};
use itertools::Itertools;
use skep_kernel::Stage;

use crate::window::App;
use crate::window::command::{Command, Menu};
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{EditorMessage, Message, Outbox, SessionMessage};
use crate::window::panes::{bounds_editor, standing_look, statistics, verdict_look};
use crate::window::session::{Found, SectionKind, Session, Standing, Topic, Verdict};
use crate::window::task::GRACE;
use crate::window::widgets::{Text, command_button, command_item, counted, diagnostic, grouped};

fn bar(ui: &mut Ui, panel: Panel, height: f32, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(colors(ui).bar).inner_margin(Margin::symmetric(8, 0));
    panel.frame(frame).exact_size(height).resizable(false).show(ui, |ui| ui.horizontal_centered(contents));
}

pub fn top_bar(ui: &mut Ui, app: &App, out: &mut Outbox) {
    bar(ui, Panel::top("top bar"), sizes().bar, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (menu, title) in Menu::ALL {
            Popup::menu(&ui.button(title)).gap(4.0).show(|ui| {
                ui.set_width(290.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for &command in Command::ALL.iter().filter(|command| command.spec().menu == menu) {
                    if command.starts_group() {
                        ui.add(egui::Separator::default().spacing(7.0));
                    }
                    command_item(ui, app, command, out);
                }
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for command in [Command::SwitchTheme, Command::Palette] {
                command_button(ui, app, command, out);
            }
            if let Some(session) = app.visible_session() {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| model_controls(ui, app, session, out));
            }
        });
    });
}

fn model_controls(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    ui.add_space(2.0 * sizes().padding);
    let name = Text::default().and(&session.engine.model().machine().name, look::bold(sizes().text), colors(ui).strong);
    ui.label(name.line(ui, ui.available_width() / 3.0));
    ui.add_space(sizes().padding);
    for command in [Command::First, Command::Back, Command::Forward, Command::Last] {
        command_button(ui, app, command, out);
    }
    ui.add_space(sizes().padding);
    ui.spacing_mut().item_spacing.x = 6.0;

    let (colors, sheet) = (colors(ui), &session.sheet.shown().sheet);
    if sheet.state.stage() != Stage::Initialised {
        pill(ui, icons::CIRCLE_DASHED, colors.subdued, "Not initialised");
    }
    for (kind, subject) in [(SectionKind::Invariant, "Invariant"), (SectionKind::Assertions, "Assertion")] {
        let verdict = sheet.verdict(kind).filter(|it| kind == SectionKind::Invariant || !matches!(it, Verdict::Holds));
        let Some(verdict) = verdict else { continue };
        let (icon, color, word) = verdict_look(ui, verdict);
        let response = pill(ui, icon, color, &format!("{subject} {word}"));
        match verdict {
            Verdict::Holds => drop(response.on_hover_text("In this state.")),
            Verdict::Failed(reason) => drop(response.on_hover_text(reason)),
            Verdict::Working => {}
            Verdict::Fails(_, conjunct) => {
                if response.on_hover_text(Text::code(&conjunct.text, colors.text)).clicked() {
                    out.send(Message::Explain(Topic::Conjunct(conjunct.index)));
                }
            }
        }
    }
    if session.offers.shown().is_deadlock() {
        let response = pill(ui, icons::PROHIBIT, colors.violated, "Deadlock");
        if response.on_hover_text("Nothing is enabled in this state.").clicked() {
            out.send(Message::Explain(Topic::Deadlock));
        }
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| model_verdict(ui, app, session, out));
}

/// What the check says, and for which sizes. It fills from the right.
fn model_verdict(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let (colors, model) = (colors(ui), session.engine.model());
    ui.add_space(sizes().gap);
    let deferred = model.carriers().iter().filter(|set| set.deferred).map(|set| format!("{}: {}", set.name, set.size));
    let small = Some(model.integer_bounds()).filter(|bounds| *bounds != (i32::MIN.into(), i32::MAX.into()));
    let bounds = deferred.chain(small.map(|(min, max)| format!("{min}..{max}"))).join("  ");
    let face =
        if bounds.is_empty() { Text::plain("Bounds", colors.subdued) } else { Text::code(&bounds, colors.subdued) };
    let button = ui.button(face.line(ui, ui.available_width() / 3.0)).on_hover_text("Set sizes and integer bounds");
    button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, "Set sizes and integer bounds"));
    Popup::from_toggle_button_response(&button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(
        |ui| {
            Frame::new().inner_margin(sizes().gap).show(ui, |ui| bounds_editor(ui, session, out));
        },
    );

    let check = session.check.as_ref();
    let action = [Command::PauseCheck, Command::Widen].into_iter().find(|it| it.is_enabled(app));
    command_button(ui, app, action.unwrap_or(Command::Check), out);
    let (icon, color, words) = match session.is_stale {
        true => (icons::WARNING, colors.unknown, "Has errors: showing the last good model".into()),
        false => standing_look(ui, check),
    };
    let tooltip = check.map_or("Check every reachable state (F5)".into(), statistics);
    if pill(ui, icon, color, &words).on_hover_text(tooltip).clicked() {
        let worst = |it: &&Found| check.is_some_and(|check| check.standing() == Standing::Found(it.finding.kind));
        match (check, check.and_then(|it| it.findings()?.list.iter().find(worst))) {
            _ if session.is_stale => {
                let first = session.workspace.editor.report.diagnostics.iter().position(|it| it.is_error());
                out.send(EditorMessage::ShowDiagnostic(first.unwrap_or_default()));
            }
            (None, _) => out.send(Command::Check),
            (_, Some(found)) => out.send(SessionMessage::OpenFinding(found.clone())),
            _ => out.send(Command::CheckOptions),
        }
    }
}

/// Where room is short it shows only its icon. Pills on the left leave room for the model's verdict.
fn pill(ui: &mut Ui, icon: &str, color: Color32, text: &str) -> Response {
    const VERDICT_ROOM: f32 = 300.0;
    ui.spacing_mut().button_padding.x = 10.0;
    let short = Text::default().and(icon, look::icon(), color);
    let long = short.clone().and_plain(&format!("  {text}"), color);
    let room = ui.available_width() - if ui.layout().prefer_right_to_left() { 0.0 } else { VERDICT_ROOM };
    let fits = long.line(ui, f32::INFINITY).size().x + 2.0 * sizes().padding <= room;
    let button = Button::new(if fits { long } else { short }).fill(colors(ui).tint(color));
    let response = ui.add(button.corner_radius(sizes().row / 2.0));
    let response = if fits { response } else { response.on_hover_text(text) };
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, text));
    response
}

pub fn status_bar(ui: &mut Ui, app: &App, out: &mut Outbox) {
    let Some(session) = app.visible_session() else { return };
    bar(ui, Panel::bottom("status bar"), sizes().tab, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(4.0);
            model_status(ui, session);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| activity(ui, app, session, out));
        });
    });
}

fn model_status(ui: &mut Ui, session: &Session) {
    let (colors, model, history) = (colors(ui), session.engine.model(), &session.history);
    ui.weak(format!("Step {} of {}", grouped(history.depth(history.cursor())), grouped(history.depth(history.tip()))));
    if !model.warnings().is_empty() {
        let button = ui.button(RichText::new(counted(model.warnings().len(), "warning")).color(colors.unknown));
        Popup::from_toggle_button_response(&button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(
            |ui| {
                ui.set_width(520.0);
                egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                    model.warnings().iter().for_each(|warning| diagnostic(ui, warning, model.sources(), true));
                });
            },
        );
    }
}

fn activity(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let colors = colors(ui);
    let mut say = |text: &str, color, action: Option<(&str, Command)>| {
        ui.add_space(4.0);
        ui.add(Label::new(RichText::new(text).color(color)).truncate());
        if let Some((label, command)) = action
            && ui.button(RichText::new(label).color(colors.accent)).clicked()
        {
            out.send(command);
        }
    };
    let (stop, busy_for) = (Some(("Stop", Command::Stop)), app.workers.busy_for().filter(|time| *time > GRACE));
    match (&session.run, busy_for, &session.notice) {
        (Some(run), Some(_), _) => {
            say(
                &format!("Running: {} of at most {}", grouped(run.taken), counted(run.limit, "step")),
                colors.text,
                stop,
            );
        }
        (_, Some(time), _) => say(&format!("Working for {} s", time.as_secs()), colors.text, stop),
        (.., None) if let Some(check) = session.searches().find(|it| it.standing() == Standing::Running) => {
            let verb = if check.goal.is_some() { "Searching" } else { "Checking" };
            say(&format!("{verb}: {}", statistics(check)), colors.text, Some(("Pause", Command::PauseCheck)));
        }
        (.., Some(notice)) => {
            let color = if notice.is_warning { colors.unknown } else { colors.text };
            say(&notice.text, color, notice.offers_undo.then_some(("Undo", Command::UndoDelete)));
        }
        _ => {
            let offers = session.offers.shown();
            say(&format!("{} of {} enabled", offers.enabled().count(), offers.offers.len()), colors.subdued, None);
        }
    }
}
