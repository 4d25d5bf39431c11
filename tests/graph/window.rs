//! The Graph and Space panes.

use egui::{Event, Key, Modifiers, PointerButton, vec2};

use crate::driver::Window;
use crate::{COUNTER, ENDLESS};

fn graph(text: &str, kind: &str) -> Window {
    let mut window = Window::machine(text);
    window.click_all(&["Graph", "Kind of graph", kind]);
    window
}

#[test]
fn the_neighbourhood_grows_with_the_cursor() {
    let mut window = graph(COUNTER, "Neighbourhood");
    assert!(window.has("Node n = 0, on = TRUE") && !window.has("Node n = 1, on = TRUE"));
    window.click_all(&["Node n = 0, on = TRUE", "Node n = 1, on = TRUE"]);
    assert_eq!(window.cursor(), "Step 3: up");
    window.click("flip");
    assert!(window.has("Node n = 2, on = TRUE") && window.has("Node n = 1, on = FALSE"));
}

#[test]
fn a_node_is_reached_by_a_shortest_branch_and_an_edge_by_an_example() {
    let mut window = graph(COUNTER, "Projection");
    window.click_all(&["flip", "flip", "Suggestion on"]);
    assert_eq!(window.row("Node TRUE"), "6states,violation,deadlock");
    window.hover("Node FALSE");
    assert!(window.mentions("One of 5 states"));
    window.click("Node TRUE");
    assert_eq!((window.cursor(), window.has("Step 3: flip")), ("Step 7: up".into(), true));
    window.click("Edge up");
    assert_eq!(window.cursor(), "Step 3: up");
    window.click("Hide loops");
    assert!(!window.has("Edge up"));
}

#[test]
fn a_node_can_be_found_dragged_and_exported_and_the_window_then_rests() {
    let mut window = graph(COUNTER, "Whole state space");
    window.click("Graph search");
    window.type_text("n = 3 & on = TRUE");
    assert!(window.has("Match 1 of 1"));
    let (label, other) = ("Node n = 3, on = TRUE", "Node n = 3, on = FALSE");
    let (start, beside) = (window.node(label).rect().center(), window.node(other).rect());
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let moves = [0.0, 20.0, 40.0, 60.0].map(|by| Event::PointerMoved(start + vec2(by, 0.0)));
    for event in [Event::PointerMoved(start), button(start, true)]
        .into_iter()
        .chain(moves)
        .chain([button(start + vec2(60.0, 0.0), false)])
    {
        window.harness.event(event);
        window.settle();
    }
    assert!((window.node(label).rect().center().x - start.x - 60.0).abs() < 1.0);
    assert_eq!((window.node(other).rect(), window.cursor()), (beside, "Step 1: INITIALISATION".into()));
    window.click("Export graph…");
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.read("M.graph.svg").contains("n = 5"));
    window.harness.remove_cursor();
    // Until then, the timer of the recovery file asks for frames.
    window.draw_until(|window| window.harness.state().is_kept());
    window.harness.run_steps(60);
    assert!(!window.harness.ctx.has_requested_repaint());
}

#[test]
fn an_endless_space_offers_projections() {
    let window = graph(ENDLESS, "Whole state space");
    assert!(window.mentions("Too large to draw") && window.has("Suggestion on"));
}

#[test]
fn tables_sort_lead_to_states_and_flag_the_source() {
    let mut window = Window::machine(COUNTER);
    window.click_all(&["Space", "Coverage", "Sort by States", "Export space table…"]);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.read("M.space.csv").contains("\nnever,never enabled,0,0\nup,covered,5,5\n"));
    assert!(window.has("never is never enabled"));
    window.click("Row up");
    assert_eq!(window.cursor(), "Step 2: flip");
    window.click_all(&["Values", "List the values of n", "Row 2"]);
    assert_eq!(window.cursor(), "Step 4: up");
}

#[test]
fn a_projection_that_takes_for_ever_can_be_stopped_and_started_again() {
    let mut window = graph(COUNTER, "Projection");
    window.click("Projection");
    window
        .harness
        .event(Event::Text("card({a, b | a : 1..99999 & b : 1..99999 & (a * b) mod 9973 = n + 9973})".into()));
    window.harness.key_press(Key::Enter);
    for _ in 0..2 {
        window.draw_until(|window| window.mentions("Working for"));
        window.click("Stop");
        assert!(window.mentions("Stopped before it had an answer"));
        window.node("Try again").click();
    }
}

#[test]
fn shift_and_an_arrow_move_the_node_that_has_the_focus() {
    let mut window = graph(COUNTER, "Whole state space");
    let (label, other) = ("Node n = 3, on = TRUE", "Node n = 3, on = FALSE");
    window.node(label).focus();
    window.settle();
    let apart = |window: &Window| window.node(label).rect().center() - window.node(other).rect().center();
    let before = apart(&window);
    (0..3).for_each(|_| window.press(Modifiers::SHIFT, Key::ArrowRight));
    assert!(apart(&window).x > before.x + 10.0, "{before} {}", apart(&window));
    assert_eq!(window.focus(), label);
}
