use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};

use super::DESK;
use super::driver::Window;

const SHELF: &str = "MACHINE Shelf VARIABLES lent INVARIANT lent <: 1..2 INITIALISATION lent := {}
OPERATIONS lend(b) = PRE b : (1..2) - lent THEN lent := lent \\/ {b} END END";
const LAX: &str = "REFINEMENT Lax REFINES Shelf VARIABLES log INVARIANT log : seq(1..2) & ran(log) = lent
INITIALISATION log := [] OPERATIONS lend(b) = PRE b : 1..2 & size(log) < 2 THEN log := log <- b END END";

fn writing(formula: &str) -> Window {
    let mut window = Window::machine(DESK);
    window.press(Modifiers::NONE, Key::L);
    window.type_text(formula);
    window
}

fn says(window: &Window, text: &str) -> bool {
    window.mentions(text)
        || window.harness.query_all_by(|node| node.value().is_some_and(|it| it.contains(text))).next().is_some()
}

#[test]
fn typing_shows_errors_words_and_an_automaton_that_follows_the_animation() {
    let mut window = writing("G ([ask] => F [srve");
    assert!(says(&window, "is never closed"));
    window.press(Modifiers::COMMAND, Key::A);
    window.type_text("G ([ask] => F [serve])");
    assert!(says(&window, "whenever ask is executed, sooner or later serve is executed"));
    assert!(says(&window, "2 states, now in q0"));
    window.click("ask");
    assert!(says(&window, "now in q1"));
    window.click_all(&["swing", "serve"]);
    assert!(says(&window, "now in q0"));
    assert!(window.has("Row of F [serve]"));
    window.click("Enlarge Trace");
    assert!(window.row("Column 1").starts_with("?|true|true|true|false|"), "{}", window.row("Column 1"));
}

#[test]
fn a_pattern_waits_for_its_predicate() {
    let mut window = writing("");
    window.click("Never");
    window.answer("asked = TRUE");
    assert_eq!(window.row("Temporal formula"), "Gnot{asked=TRUE}");
    assert_eq!(window.cursor(), "Step 2: ask");
}

#[test]
fn a_counterexample_is_a_lasso_that_plays_round_and_survives_a_reload() {
    let mut window = writing("");
    window.answer("G ([ask] => F [serve])");
    let is_lasso = |window: &Window| window.has("Step 4 leads back to step 2, for ever");
    assert!(is_lasso(&window) && window.has("The promise is broken: F [serve] is false after step 1"));
    assert_eq!(window.node("Step 3: swing").accesskit_node().description().as_deref(), Some("In the loop"));
    assert!(window.row("Column 1").contains("broken"));
    window.press(Modifiers::COMMAND, Key::R);
    assert!(is_lasso(&window));
    window.click("Play the run in the picture");
    for step in ["Step 4: swing", "Step 3: swing"] {
        window.draw_until(|window| window.cursor() == step);
    }
    window.click_all(&["Step 4: swing", "swing"]);
    assert!(!is_lasso(&window), "the branch has gone on");
}

#[test]
fn the_checks_pane_judges_the_machines_own_formulas() {
    let mut window = Window::machine(DESK);
    window.click_all(&["Checks", "Check all formulas"]);
    for (name, verdict) in
        [("LTL_SERVED", "holds"), ("LTL_QUICK_FALSE", "false,asexpected"), ("CTL_IDLE", "holdsvacuously")]
    {
        assert!(window.row(&format!("Formula ASSERT_{name}")).contains(verdict), "{name}");
    }
    window.click("Open the run of ASSERT_LTL_QUICK_FALSE");
    assert!(window.has("Row of X [serve]"));
}

#[test]
fn a_refinement_runs_in_step_with_its_abstraction_until_it_cannot() {
    let mut window = Window::new();
    window.write("Shelf.mch", SHELF);
    window.open(&window.write("Lax.ref", LAX));
    window.click_all(&["Refinement", "Take lend(2) in both"]);
    assert_eq!(window.row("Values in both"), "log=[2]|lent={2}");
    assert_eq!(
        [window.row("Take lend(1) in both"), window.row("Take lend(2) in both")],
        ["lend(1)|follows", "lend(2)|cannotfollow"]
    );
    window.click("Check refinement");
    assert!(says(&window, "Shelf cannot do lend(1) here; it can do only lend(2)"));
    assert_eq!(
        (window.cursor(), window.row("Both at step 3")),
        ("Step 3: lend(1)".into(), "3lend(1)|cannotfollow".into())
    );
}

#[test]
fn stop_ends_an_endless_check_with_no_verdict() {
    let mut window = Window::machine(
        "MACHINE M VARIABLES x INVARIANT x : NATURAL INITIALISATION x := 0 OPERATIONS up = x := x + 1 END",
    );
    window.press(Modifiers::NONE, Key::L);
    window.type_text("G {x >= 0}");
    window.harness.key_press(Key::Enter);
    window.draw_until(|window| says(window, "so far"));
    window.press(Modifiers::COMMAND, Key::Period);
    assert!(says(&window, "with no verdict") && !says(&window, "so far"));
}

#[test]
fn a_refinement_without_an_initial_state_is_said_to_be_vacuous() {
    let mut window = Window::new();
    window.write("Shelf.mch", SHELF);
    let barren = LAX.replace("VARIABLES", "CONSTANTS k PROPERTIES k : 1..2 & k > 2 VARIABLES");
    window.open(&window.write("Lax.ref", &barren));
    window.press(Modifiers::COMMAND, Key::F5);
    assert!(says(&window, "Lax refines Shelf in traces, but only because it has no initial state"));
}
