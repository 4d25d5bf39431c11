//! The operations pane, the picker, and random runs.

use egui::{Key, Modifiers};

use crate::driver::Window;

fn with_operations(operations: &str) -> String {
    format!("MACHINE M VARIABLES x INVARIANT x : INTEGER & x /= 7 INITIALISATION x := 0 OPERATIONS {operations} END")
}

#[test]
fn a_click_takes_the_choice_that_the_row_shows() {
    let mut window = Window::example("Jugs");
    assert_eq!(window.row("fill"), "jug=small");
    window.click("fill");
    assert_eq!(window.row("pour"), "from=small,to=large|→litres=3");
    window.click("pour");
    assert_eq!(window.cursor(), "Step 4: pour(small, large) → 3");
}

#[test]
fn a_disabled_row_shows_its_false_conjunct_and_leads_to_its_line() {
    let mut window = Window::machine(&with_operations("\nstay = skip;\ngo = SELECT x >= 0 &\nx > 3 THEN x := 1 END"));
    assert_eq!(window.row("go"), "x>3");
    window.click("go");
    assert!(window.has("Marked line 4"));
    assert_eq!(window.cursor(), "Step 1: INITIALISATION");
}

#[test]
fn a_guard_that_no_parameter_meets_says_so() {
    assert!(Window::example("Interlocking").row("release").starts_with("norwith"));
}

#[test]
fn hovering_previews_without_stepping() {
    let mut window = Window::example("Interlocking");
    window.hover("reserve");
    assert_eq!((window.row("Preview of"), window.row("reserved")), ("reserve(R1)".into(), "{R1}|+R1".into()));
    window.hover("Step back");
    assert!(!window.has("Preview of") && !window.row("reserved").contains("R1"));
    assert_eq!(window.cursor(), "Step 2: INITIALISATION");
}

#[test]
fn rows_are_marked_for_errors_and_for_no_change() {
    let window = Window::machine(&with_operations("bad = x := 7; stay = skip; set(n) = PRE n : 6..8 THEN x := n END"));
    assert!(window.has("bad leads to an error") && window.has("stay changes nothing"));
    assert!(window.has("Another choice for set leads to an error"));
    assert!(!window.has("stay leads to an error") && !window.has("bad changes nothing"));
}

#[test]
fn filters_hide_operations() {
    let mut window = Window::example("Lift");
    window.click("Enabled operations only");
    assert!(window.has("call") && window.has("waiting") && !window.has("up"));
    window.press(Modifiers::COMMAND, Key::F);
    window.type_text("wait");
    assert!(window.has("waiting") && !window.has("call"));
}

#[test]
fn the_picker_pages_and_filters_by_a_predicate() {
    let mut window = Window::machine(&with_operations("set(n) = PRE n : 1..1000000 THEN x := n END"));
    window.click("Choose for set");
    assert!(window.has("The first 50 choices. Scroll for more"));
    window.hover("set: n = 3");
    let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
    window.harness.event(egui::Event::MouseWheel {
        unit,
        phase,
        delta: egui::vec2(0.0, -1000.0),
        modifiers: Modifiers::NONE,
    });
    window.draw_until(|window| window.has("The first 100 choices. Scroll for more"));
    window.click("Predicate");
    window.type_text("n > 500 & n < 503");
    assert!(window.has("2 choices"));
    window.click("set: n = 502");
    assert_eq!(window.cursor(), "Step 2: set(502)");
}

#[test]
fn a_typed_value_may_lie_outside_what_was_tried() {
    let mut window = Window::machine(&with_operations("set(n) = PRE n : INTEGER THEN x := n END"));
    assert!(window.mentions("Choices for set may be missing"));
    window.click("Choose for set");
    window.answer("123456");
    assert_eq!(window.cursor(), "Step 2: set(123456)");
}

#[test]
fn what_is_cut_or_undefined_is_neither_disabled_nor_a_deadlock() {
    let cut = "far(n) = PRE n : INTEGER & n * n * n + n = 1000001000 + x THEN skip END";
    let window = Window::machine(&with_operations(&format!("{cut}; broken = x := 1 / x")));
    assert!(window.row("far").starts_with("Unknown:"), "{}", window.row("far"));
    assert!(window.row("broken").starts_with("Undefined:"));
    assert!(!window.has("Deadlock"));
    assert!(Window::machine(&with_operations("never = SELECT x = 1 THEN skip END")).has("Deadlock"));
}

#[test]
fn an_endless_operation_holds_up_nothing_and_can_be_stopped() {
    let endless = "spin = WHILE x < 1000000000000 DO x := x + 1 INVARIANT x >= 0 VARIANT 1000000000000 - x END";
    let mut window = Window::new();
    let path = window.write("M.mch", &with_operations(&format!("{endless}; inc = x := x + 1")));
    window.drop_file(&path);
    window.draw_until(|window| window.has("Stop") && window.has("spin") && window.row("inc") == "x0to1");
    assert_eq!(window.row("spin"), "Working…");
    window.click("Stop");
    assert!(window.row("spin").starts_with("Stopped") && !window.has("Deadlock"));
}

#[test]
fn an_initialisation_with_choices_waits_for_the_user() {
    let mut window = Window::machine("MACHINE M VARIABLES x INVARIANT x : NAT INITIALISATION x :: 1..3 END");
    assert!(window.has("Not initialised"));
    window.click_all(&["Choose for INITIALISATION", "INITIALISATION: x = 2"]);
    assert_eq!(window.row("x"), "2");
}

#[test]
fn random_runs_take_one_step_many_steps_or_go_until_a_predicate_holds() {
    let mut window = Window::machine(&with_operations("dec = x := x - 1"));
    window.click("Random step");
    assert!(window.has("Step 2 of 2"));
    window.click("Random steps…");
    window.answer("20");
    assert!(window.has("Step 22 of 22"));
    window.click("Run until…");
    window.answer("x = -30");
    assert!(window.has("The predicate holds after 9 random steps") && window.has("Step 31 of 31"));
}

#[test]
fn a_run_stops_at_an_error() {
    let mut window = Window::machine(&with_operations("inc = x := x + 1"));
    window.click_all(&["Random steps…", "Run"]);
    assert!(window.has("Stopped at an error after 7 random steps"));
    assert!(window.has("Invariant violated") && window.has("Error at step 8"));
}

#[test]
fn a_prompt_explains_a_bad_answer_and_stays() {
    let mut window = Window::example("Lift");
    window.click("Run until…");
    window.answer("floor + 1");
    assert!(window.mentions("This is an expression"));
    window.answer(" = 1");
    assert!(window.has("The predicate holds after 0 random steps"));
}
