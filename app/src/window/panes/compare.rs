//! A pinned state beside the one at the cursor: how their values differ, and the steps since they parted.

use egui::Ui;
use skep_kernel::{NodeId, Timeline};

use super::marks;
use super::table::value_text;
use crate::window::command::Command;
use crate::window::look::{colors, icons};
use crate::window::message::{Message, Outbox};
use crate::window::session::{Cell, Session};
use crate::window::widgets::{List, Row, Text, counted, grouped};

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let Some(pinned) = session.view.pinned else { return choose(ui, session, out) };
    out.wanted.comparison = true;
    let (colors, history, cursor) = (colors(ui), &session.history, session.history.cursor());
    let differences = session.views.comparison.fresh();
    let ways = ways(history, [pinned, cursor]);
    let width = ui.available_width();
    let columns = |name: Text, [left, right]: [Text; 2]| {
        Row::default().cells(vec![(name, width * 0.13), (left, width * 0.27), (right, width * 0.27)])
    };
    let head = |node, word| Text::plain(&format!("{word}, step {}", grouped(history.depth(node))), colors.strong);
    columns(Text::default(), [head(pinned, "Pinned"), head(cursor, "Cursor")])
        .fill(colors.bar)
        .chip(icons::X.into(), "Stop comparing".into(), Message::Pin(None))
        .show(ui, out);

    let Some(differences) = differences else {
        return drop(match session.views.comparison.failure() {
            Some(reason) => marks::failed(ui, Text::default(), reason).show(ui, out),
            None => marks::working(ui, Text::default()).show(ui, out),
        });
    };
    let (listed, steps) = (differences.len().max(1), ways[0].len().max(ways[1].len()));
    List::new("comparison", listed + steps + usize::from(steps > 0)).show(ui, |ui, index| {
        let row = match (differences.get(index), index.checked_sub(listed + 1)) {
            (Some(difference), _) => {
                let changes = if let Cell::Changed(_, it) = &difference.cells[1] { &it[..] } else { &[] };
                columns(
                    Text::code(&difference.name, colors.changed),
                    difference.cells.each_ref().map(|it| value_text(ui, it)),
                )
                .note(if marks::is_replacement(changes) { Text::default() } else { marks::changes(ui, changes) })
                .label(format!("Difference in {}", difference.name))
            }
            _ if index == 0 => Row::new(Text::plain("The states are the same.", colors.subdued)),
            (_, None) => {
                let fork = grouped(history.depth(pinned) - ways[0].len());
                Row::new(Text::plain(&format!("Since step {fork}"), colors.subdued)).fill(colors.bar)
            }
            (_, Some(step)) => {
                let caption = |way: &Vec<NodeId>| {
                    let (name, rest) =
                        way.get(step).map(|&node| session.engine.caption_at(history, node)).unwrap_or_default();
                    Text::plain(&name, colors.text).and_code(&rest, colors.text)
                };
                let number = grouped(history.depth(pinned) - ways[0].len() + step + 1);
                columns(Text::code(&number, colors.subdued), ways.each_ref().map(caption))
                    .label(format!("Steps {number}"))
            }
        };
        row.show(ui, out);
    });
}

/// The steps to each of two nodes from the last one that they share.
fn ways(history: &Timeline, mut ends: [NodeId; 2]) -> [Vec<NodeId>; 2] {
    let mut ways = [Vec::new(), Vec::new()];
    while ends[0] != ends[1] {
        let deeper = usize::from(history.depth(ends[1]) > history.depth(ends[0]));
        ways[deeper].push(ends[deeper]);
        ends[deeper] = history.parent(ends[deeper]).unwrap_or(NodeId::ROOT);
    }
    ways.iter_mut().for_each(|way| way.reverse());
    ways
}

fn choose(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (colors, history) = (colors(ui), &session.history);
    Row::new(Text::plain("Pin this step", colors.strong))
        .icon(icons::PUSH_PIN, colors.accent)
        .detail(Text::plain("then go to any other to compare the two", colors.subdued))
        .on_click(Command::Compare)
        .show(ui, out);
    let others: Vec<_> = history.rails().tips.iter().filter(|&&tip| tip != history.tip()).collect();
    List::new("other branches", others.len()).show(ui, |ui, index| {
        Row::new(Text::plain(&format!("Compare with {}", history.branch_name(*others[index])), colors.text))
            .icon(icons::GIT_BRANCH, colors.subdued)
            .hint(counted(history.depth(*others[index]), "step"))
            .on_click(Message::Pin(Some(*others[index])))
            .show(ui, out);
    });
}
