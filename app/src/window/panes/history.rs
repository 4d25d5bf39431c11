//! The tree of steps, and its branches.

use egui::{Button, Id, Popup, Ui};
use skep_kernel::simulate::seconds;
use skep_kernel::{NodeId, Timeline};

use super::why::remark_look;
use super::{marks, rails};
use crate::window::App;
use crate::window::command::Command;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::{Message, Outbox, SessionMessage};
use crate::window::question::Question;
use crate::window::session::Session;
use crate::window::widgets::{List, Row, Text, command_button, counted, grouped, toolbar};

/// How many characters of a branch's name its tip shows.
const TAG_CHARS: usize = 18;

pub fn show(ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
    let history = &session.history;
    toolbar(ui, |ui| {
        use Command::*;
        for command in [UndoDelete, DeleteBranch, NameBranch, Caption, KeepBranch, PlayBranch] {
            command_button(ui, app, command, out);
        }
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| branch_menu(ui, history, out));
    });

    let (layout, cursor) = (history.rails(), history.cursor());
    let row = layout.row_of(cursor);
    List::new("history", layout.rows.len()).follow(Id::new((cursor, row)), row).show(ui, |ui, index| {
        let (node, lane) = (layout.rows[index].node, layout.rows[index].lane);
        let response = step_row(ui, session, node).indent(rails::lane_offset(history, lane) + 4.0).show(ui, out);
        rails::paint(ui, response.rect, history, index);
        session.lasso().into_iter().for_each(|lasso| rails::paint_loop(ui, response.rect, history, index, lasso));
    });
}

fn step_row(ui: &Ui, session: &Session, node: NodeId) -> Row {
    let (colors, history) = (colors(ui), &session.history);
    let (depth, is_cursor) = (grouped(history.depth(node)), node == history.cursor());
    let (name, rest) = session.engine.caption_at(history, node);
    let color = match (is_cursor, history.is_on_path(node)) {
        (true, _) => colors.strong,
        _ if session.is_idle_step(node) || history.misfit(node).is_some() => colors.faint,
        (_, true) => colors.text,
        _ => colors.subdued,
    };
    let number = Text::default().and(&format!("{depth} "), egui::FontId::monospace(sizes().small), colors.subdued);
    let mut row = Row::new(number.and_plain(&name, color).and(&rest, look::code(), color))
        .label(format!("Step {depth}: {name}{rest}"))
        .detail(Text::plain(history.caption(node), colors.subdued))
        .selected(is_cursor)
        .hint(session.playback.times.get(&node).copied().map(seconds).unwrap_or_default())
        .on_click(SessionMessage::GoTo(node));

    if let Some(step) = history.step(node) {
        let span = session.engine.animator().signature(step.action).span;
        row = row.button(icons::CODE, format!("Show step {depth} in source"), Message::Reveal(span));
    }
    if node != NodeId::ROOT {
        row = row
            .menu_item(ui, icons::CHAT_TEXT, "Caption…", Message::Ask(Question::Caption(node)))
            .menu_item(ui, icons::GIT_DIFF, "Compare the cursor with this", Message::Pin(Some(node)))
            .menu_item(ui, icons::TRASH, "Delete this step and what follows", SessionMessage::DeleteFrom(node));
    }
    if session.is_idle_step(node) {
        row = row.status("No influence").tooltip(Some(marks::NO_INFLUENCE));
    }
    if history.is_tip(node) && history.rails().tips.len() > 1 {
        let name = history.branch_name(node);
        let short: String = name.chars().take(TAG_CHARS).chain(name.chars().nth(TAG_CHARS).map(|_| '…')).collect();
        let rename = Message::Ask(Question::BranchName(node));
        row = row.chip(format!("{} {short}", icons::GIT_BRANCH), format!("Rename {name}"), rename);
    }
    if let Some(misfit) = history.misfit(node) {
        let color = if misfit.cause.is_some() { colors.unknown } else { colors.faint };
        return row.mark(
            icons::LINK_BREAK,
            color,
            format!("Step {depth} does not fit: {}", misfit.reason().replace('`', "")),
        );
    }
    if let Some(remark) = history.remarks(node).iter().min_by_key(|remark| remark.kind) {
        let (icon, color) = remark_look(ui, remark.kind);
        row = row.mark(icon, color, format!("At step {depth}, {}", remark.text.replace('`', "")));
    }
    if session.errors.contains(history.state(node)) {
        row = row.mark(icons::X_CIRCLE, colors.violated, format!("Error at step {depth}"));
    }
    if let Some(broken) = session.broken_promise(node) {
        row = row.mark(icons::FLAG, colors.violated, format!("The promise is broken: {}", broken.replace('`', "")));
    }
    if session.is_in_loop(node) {
        row = row.status("In the loop").fill(colors.tint(colors.keyword));
    }
    if let Some(lasso) = session.lasso().filter(|lasso| lasso.end == node) {
        let earlier = grouped(history.depth(lasso.start));
        let label = format!("Step {depth} leads back to step {earlier}, for ever");
        row = row.chip(format!("{} {earlier}", icons::INFINITY), label, SessionMessage::GoTo(lasso.start));
    } else if let Some(first) = history.repeats(node) {
        let earlier = grouped(history.depth(first));
        let label = format!("Step {depth} repeats the state of step {earlier}");
        row = row.chip(format!("{} {earlier}", icons::REPEAT), label, SessionMessage::GoTo(first));
    }
    row
}

fn branch_menu(ui: &mut Ui, history: &Timeline, out: &mut Outbox) {
    let (colors, tips) = (colors(ui), &history.rails().tips);
    let face = Text::plain(&format!("{}  ", icons::GIT_BRANCH), colors.accent)
        .and_plain(&history.branch_name(history.tip()), colors.text)
        .and_plain(&format!("  {}", icons::CARET_DOWN), colors.subdued);
    let button = ui.add(Button::new(face).truncate());
    button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, "Branches"));
    Popup::menu(&button).show(|ui| {
        ui.allocate_ui(egui::vec2(300.0, tips.len().min(12) as f32 * sizes().row), |ui| {
            List::new("branches", tips.len()).show(ui, |ui, index| {
                let (tip, name) = (tips[index], history.branch_name(tips[index]));
                let mut row = Row::new(Text::plain(&name, colors.text))
                    .icon(if tip == history.tip() { icons::CHECK } else { "" }, colors.accent)
                    .hint(counted(history.depth(tip), "step"));
                if tips.len() > 1 {
                    row = row.button(icons::TRASH, format!("Delete {name}"), SessionMessage::DeleteBranch(tip));
                }
                row.rounded().on_click(SessionMessage::GoTo(tip)).show(ui, out);
            });
        });
    });
}
