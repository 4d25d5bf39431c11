//! What a screen reader is told: every control has a name, and the keyboard reaches it.

use std::collections::HashSet;

use egui::accesskit::{Action, Role};
use egui::{Key, Modifiers};
use egui_kittest::Node;
use egui_kittest::kittest::{By, NodeT, Queryable};
use itertools::Itertools;

use crate::driver::Window;

pub const MENUS: [&str; 8] = ["File", "Animate", "Check", "Go", "Picture", "Graphs", "Analyse", "View"];

fn supports(node: &Node, action: Action) -> bool {
    node.accesskit_node().data().supports_action(action)
}

pub fn controls(window: &Window) -> impl Iterator<Item = Node<'_>> {
    let nodes = window.harness.query_all(By::new().predicate(|node| !node.is_disabled()));
    nodes.filter(|node| supports(node, Action::Click) || supports(node, Action::Focus))
}

/// The controls in view that have no name, or that only a pointer can work.
pub fn faults(window: &Window) -> Vec<String> {
    let fault = |node: Node| {
        let told = node.accesskit_node();
        let name = told.label().unwrap_or_default();
        // An icon is a private-use character.
        let is_named = name.chars().any(|it| it.is_ascii_graphic() || it.is_alphanumeric())
            && !name.chars().any(|it| ('\u{e000}'..='\u{f8ff}').contains(&it));
        let lack = match told.role() {
            // Text can be selected, the wheel has its keys, and the arrows move among the cells of a matrix.
            Role::Label | Role::ScrollBar | Role::GenericContainer => return None,
            _ if !is_named => "has no name",
            Role::Cell => return None,
            _ if !supports(&node, Action::Focus) => "cannot take the focus",
            _ => return None,
        };
        Some(format!("{:?} {name:?} at {:?} {lack}", told.role(), told.raw_bounds().map(|it| (it.x0, it.y0))))
    };
    controls(window).filter_map(fault).collect()
}

#[track_caller]
fn audit(window: &Window, place: &str) {
    assert!(faults(window).is_empty(), "in {place}: {:#?}", faults(window));
}

fn labels(window: &Window) -> Vec<String> {
    let buttons = window.harness.query_all_by_role(Role::Button);
    buttons.filter_map(|node| node.accesskit_node().label()).collect()
}

/// The commands in the menus, also the disabled ones.
pub fn commands() -> Vec<String> {
    let mut window = Window::new();
    let mut items = |menu| {
        let mut outside = labels(&window).into_iter().counts();
        window.click(menu);
        let mut inside = labels(&window);
        inside.retain(|label| outside.remove(label).is_none());
        window.press_all(&[Key::Escape]);
        inside
    };
    MENUS.into_iter().flat_map(&mut items).collect()
}

/// The palette's entries for the panes.
pub fn panes() -> Vec<String> {
    let mut window = Window::example("Jugs");
    window.press(Modifiers::COMMAND, Key::K);
    window.type_text("go to the pane");
    let first = labels(&window);
    window.press_all(&[Key::ArrowUp]);
    first
        .into_iter()
        .chain(labels(&window))
        .filter(|it| it.ends_with(" pane") && it.starts_with("Go to"))
        .unique()
        .collect()
}

/// A model with a drawing, a simulation, requirements, a refinement, a history and a check.
fn busy_window() -> Window {
    let mut window = Window::example("Crossing");
    window.click_all(&["Random step", "Random step", "Not checked"]);
    window
}

#[test]
fn every_command_leads_to_controls_with_names() {
    let (commands, mut window) = (commands(), busy_window());
    assert!(commands.len() > 80, "{commands:?}");
    let last = ["Start again", "Close model"];
    for command in commands.iter().sorted_by_key(|it| last.iter().position(|last| it == last)) {
        // These take long, and add no kind of control.
        if ["Validate all requirements", "Play the branch"].contains(&&**command) {
            continue;
        }
        window.command(command);
        audit(&window, command);
        if window.has("Stop presenting") || window.has("Cancel") || window.has("Command") {
            window.press_all(&[Key::Escape]);
        }
        window.press(Modifiers::COMMAND, Key::Period);
    }
    window.open(&window.write("M.mch", "MACHINE M VARIABLES"));
    audit(&window, "a model with errors");
}

#[test]
fn tab_goes_through_every_pane_and_its_controls_have_names() {
    let (panes, mut window) = (panes(), busy_window());
    assert!(panes.len() >= 18, "{panes:?}");
    for pane in panes {
        window.command(&pane);
        let title = window.focus();
        window.click(&format!("Enlarge {title}"));
        audit(&window, &pane);
        let id = |node: Node| node.accesskit_node().id();
        let offered = controls(&window).filter(|node| supports(node, Action::Focus)).map(id).collect_vec();
        let mut seen = HashSet::new();
        window.command(&pane);
        // Backwards, because the editor keeps Tab for itself.
        while let Some(focused) = window.focused().filter(|&it| seen.insert(id(it))) {
            match focused.accesskit_node().role() {
                Role::MultilineTextInput => window.node("Files").focus(),
                _ => window.harness.key_press_modifiers(Modifiers::SHIFT, Key::Tab),
            }
            window.harness.run_steps(2);
        }
        // A long list may have scrolled some rows away.
        let missed = controls(&window).filter(|&node| offered.contains(&id(node)) && !seen.contains(&id(node)));
        let missed = missed.map(|it| it.accesskit_node().label());
        assert_eq!(missed.collect_vec(), [], "in {pane}");
        window.press_all(&[Key::Escape]);
        window.click("Show all panes");
    }
}

#[test]
fn a_screen_reader_is_never_sent_to_a_widget_that_was_not_drawn() {
    let mut window = Window::example("Jugs");
    let ghost = |ui: &mut egui::Ui| ui.memory_mut(|memory| memory.request_focus(egui::Id::new("ghost")));
    window.harness.ctx.on_end_pass("ghost", std::sync::Arc::new(ghost));
    window.harness.run_steps(3);
    assert!(window.focused().is_none());
}
