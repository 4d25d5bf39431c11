//! Arranging the panes with keys.

use eframe::App;
use egui::{Key, Modifiers, Pos2, Rect};
use egui_kittest::kittest::Queryable;

use crate::driver::Window;

const ALT_SHIFT: Modifiers = Modifiers::ALT.plus(Modifiers::SHIFT);

fn at_pane(title: &str) -> Window {
    let mut window = Window::example("Jugs");
    window.command(&format!("Go to the {title} pane"));
    window
}

fn tab(window: &Window, title: &str) -> Pos2 {
    window.node(title).rect().min
}

/// A group's button is named after the pane in front.
fn groups(window: &Window) -> Vec<Rect> {
    window.harness.query_all_by_label_contains("Enlarge ").map(|it| it.rect()).collect()
}

#[test]
fn a_pane_leaves_its_group_joins_the_next_and_ends_at_the_edge() {
    let mut window = at_pane("Console");
    let row = tab(&window, "Trace").y;
    window.press(ALT_SHIFT, Key::ArrowRight);
    assert_eq!((groups(&window).len(), tab(&window, "Console").y), (7, row));
    assert!(window.has("Enlarge Console") && window.has("Enlarge Trace") && window.focus() == "Console");

    window.press(ALT_SHIFT, Key::ArrowRight);
    assert_eq!((groups(&window).len(), tab(&window, "Console").y), (6, tab(&window, "Why").y));
    assert!(window.has("Enlarge Console") && !window.has("Enlarge Why"));

    window.press(ALT_SHIFT, Key::ArrowDown);
    assert_eq!(tab(&window, "Console").x, tab(&window, "Why").x);
    window.press(ALT_SHIFT, Key::ArrowDown);
    let edge = tab(&window, "Console");
    assert!(edge.x == tab(&window, "History").x && edge.y > tab(&window, "History").y);
    window.press(ALT_SHIFT, Key::ArrowDown);
    assert_eq!((groups(&window).len(), tab(&window, "Console")), (7, edge));

    window.harness.state_mut().save(&mut crate::opening::Memory::default());
    let mut window = window.beside();
    window.click("Jugs");
    assert_eq!(tab(&window, "Console"), edge);
}

#[test]
fn a_tab_moves_along_its_bar_and_stops_at_the_end() {
    let mut window = at_pane("Chart");
    for (key, is_first) in [(Key::PageUp, true), (Key::PageUp, true), (Key::PageDown, false)] {
        window.press(Modifiers::COMMAND | Modifiers::SHIFT, key);
        assert_eq!(tab(&window, "Chart").x < tab(&window, "Trace").x, is_first);
    }
}

#[test]
fn the_pane_that_was_clicked_grows_and_shrinks_to_a_least_size() {
    let mut window = Window::example("Jugs");
    let (source, history) = (tab(&window, "Source"), tab(&window, "History"));
    window.click("History");
    window.command("make pane wider");
    window.press(Modifiers::ALT, Key::T);
    assert_eq!(
        [tab(&window, "Source").x - source.x, tab(&window, "History").y - history.y].map(f32::round),
        [32., -32.]
    );
    (0..12).for_each(|_| window.press(ALT_SHIFT, Key::W));
    assert_eq!((tab(&window, "Source").x - history.x).round(), 141.0);
}

#[test]
fn the_arrows_move_each_divider() {
    let mut window = Window::example("Jugs");
    let dividers = |window: &Window| Vec::from_iter(window.harness.query_all_by_label("Divider").map(|it| it.rect()));
    assert_eq!(dividers(&window).len(), 5);
    for (index, before) in dividers(&window).into_iter().enumerate() {
        let is_upright = before.width() < before.height();
        window.harness.query_all_by_label("Divider").nth(index).unwrap().focus();
        window.settle();
        for (keys, distance) in [([Key::ArrowDown, Key::ArrowRight], 32.0), ([Key::ArrowUp, Key::ArrowLeft], 0.0)] {
            window.press_all(&[keys[usize::from(is_upright)]]);
            assert_eq!((dividers(&window)[index].center() - before.center()).max_elem().round(), distance);
        }
    }
}
