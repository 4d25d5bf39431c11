//! Checking in the background, and understanding what was found.

use egui::{Key, Modifiers};

use crate::driver::Window;

const COUNTER: &str = "MACHINE M VARIABLES x, lamp INVARIANT x : NATURAL & lamp : BOOL & x /= 3
    INITIALISATION x, lamp := 0, FALSE
    OPERATIONS flip = lamp := bool(lamp = FALSE); inc = x := x + 1; reset = SELECT x > 1 THEN x := 0 END END";

fn check(window: &mut Window) {
    window.press(Modifiers::NONE, Key::F5);
}

#[test]
fn a_finding_becomes_a_branch_and_its_operations_are_marked() {
    let mut window = Window::machine(COUNTER);
    window.click("flip");
    check(&mut window);
    assert_eq!(window.cursor(), "Step 4: inc");
    assert!(window.has("Step 2: flip") && window.has("Rename Invariant violation"));
    assert!(window.has("Step 4, inc: x = 3, but it must not be"));
    window.click_all(&["Step 1: INITIALISATION", "inc leads toward a finding"]);
    assert_eq!(window.cursor(), "Step 2: inc");
    window.click("Step 2: flip");
    assert!(!window.mentions("leads toward a finding"));
}

#[test]
fn a_check_can_start_at_the_current_state() {
    let mut window = Window::machine(COUNTER);
    window.click_all(&["flip", "inc", "Checks", "From the current state", "Check now"]);
    assert!(window.has("Step 5, inc: x = 3, but it must not be"));
    assert!(window.is_dimmed("Step 2: flip") && !window.is_dimmed("Step 3: inc"));
}

#[test]
fn an_endless_check_pauses_and_resumes_while_animation_goes_on() {
    let mut window = Window::machine(&COUNTER.replace("& x /= 3", ""));
    window.harness.key_press(Key::F5);
    window.draw_until(|window| window.mentions("so far"));
    window.node("inc").click();
    window.draw_until(|window| window.cursor() == "Step 2: inc");
    window.press(Modifiers::SHIFT, Key::F5);
    assert!(window.mentions("Paused at"));
    window.click("Checks");
    window.node("Resume").click();
    window.draw_until(|window| window.mentions("so far"));
}

#[test]
fn a_limit_leaves_the_check_incomplete_until_it_is_widened() {
    let mut window = Window::machine(&COUNTER.replace("x /= 3", "x /= 7"));
    window.click_all(&["Checks", "Most steps"]);
    window.answer("5");
    check(&mut window);
    assert!(window.mentions("Incomplete after"));
    window.click("Double the limits");
    assert_eq!(window.cursor(), "Step 8: inc");
}

#[test]
fn a_cut_is_named_and_can_be_widened() {
    let mut window = Window::machine(
        "MACHINE M VARIABLES x INVARIANT x : NAT & x /= 6 INITIALISATION x := 0
         OPERATIONS set(k) = PRE k : NATURAL THEN x := k END END",
    );
    window.click_all(&["Checks", "Check now"]);
    assert!(window.mentions("Incomplete after") && window.has("Cut"));
    window.click("Try more integers");
    window.click("Open: Invariant violation");
    assert_eq!(window.cursor(), "Step 2: set(6)");
}

#[test]
fn the_verdict_follows_the_set_sizes_and_probs_defaults() {
    let mut window = Window::machine(
        "MACHINE M SETS S VARIABLES s INVARIANT s <: S & card(s) + 1 : NAT INITIALISATION s := {}
         OPERATIONS toggle(e) = PRE e : S THEN s := (s \\/ {e}) - (s /\\ {e}) END END",
    );
    check(&mut window);
    assert!(window.has("No error in 5 states"));
    window.click_all(&["Set sizes and integer bounds", "Size of S"]);
    window.answer("3");
    assert!(window.has("No error in 9 states"));
    window.click("ProB's defaults: integers from -1 to 3");
    assert!(window.has("Found: invariant violation"));
}

#[test]
fn a_state_is_found_by_a_predicate_or_shown_to_be_unreachable() {
    let mut window = Window::example("Lift");
    window.press(Modifiers::NONE, Key::F);
    window.answer("floor = 2");
    assert_eq!((window.cursor().as_str(), window.row("floor").starts_with('2')), ("Step 5: up", true));
    window.press(Modifiers::NONE, Key::F);
    window.answer("floor = 9");
    assert!(window.has("No reachable state satisfies the predicate") && window.has("Not checked"));
}

#[test]
fn a_search_for_a_state_goes_past_errors_and_then_claims_nothing() {
    let mut window = Window::machine(
        "MACHINE M VARIABLES x INVARIANT x : NAT INITIALISATION x := 0
         OPERATIONS inc = SELECT x < 3 THEN x := x + 1 END; bad = x := 0 / x END",
    );
    window.press(Modifiers::NONE, Key::F);
    window.answer("x = 9");
    assert!(window.has("No such state was found, but the search is incomplete"));
    window.press(Modifiers::NONE, Key::F);
    window.answer("x = 3");
    assert_eq!(window.cursor(), "Step 4: inc");
}

#[test]
fn disabled_operations_and_deadlocks_explain_themselves() {
    let mut window = Window::machine(COUNTER);
    window.click("reset");
    assert!(window.has("Step 1, INITIALISATION: reset is disabled: x = 0, but it must be above 1"));
    assert_eq!(window.row("Part: x"), "x|=0");
    window.click_all(&["inc", "inc", "inc"]);
    assert!(window.has("Step 4, inc: x = 3, but it must not be"));
    let window = Window::machine("MACHINE M CONSTANTS k PROPERTIES k : 1..5 & k /= 2 & k > 7 END");
    assert!(window.mentions("the properties have no solution: no k satisfies k ∈ 1"));
}

#[test]
fn the_table_shows_changes_and_leads_to_the_last_one() {
    let mut window = Window::machine(COUNTER);
    window.click("Watch a formula…");
    window.answer("10 * x");
    window.click_all(&["inc", "flip", "flip"]);
    assert_eq!([2, 3].map(|step| window.row(&format!("Column {step}"))), ["1|·|10", "·|TRUE|·"]);
    window.click("Go to the last change of 10 * x");
    assert_eq!(window.cursor(), "Step 2: inc");
    window.click("Go to the next change of lamp");
    assert_eq!(window.cursor(), "Step 3: flip");
    window.click("Column 2");
    assert_eq!(window.cursor(), "Step 2: inc");
}

#[test]
fn a_click_in_a_chart_moves_the_cursor() {
    let mut window = Window::machine(COUNTER);
    window.click_all(&["inc", "flip", "flip", "flip", "Chart", "Chart of x"]);
    assert_eq!(window.cursor(), "Step 3: flip");
}

#[test]
fn two_branches_can_be_compared() {
    let mut window = Window::machine(COUNTER);
    window.click_all(&["inc", "inc", "Step 2: inc", "flip", "Compare", "Compare with Branch 1"]);
    assert_eq!([window.row("Difference in x"), window.row("Steps 3")], ["x|2|1", "3|inc|flip"]);
}

#[test]
fn the_console_evaluates_solves_completes_and_recalls() {
    let mut window = Window::machine(COUNTER);
    window.click("inc");
    window.press(Modifiers::COMMAND, Key::E);
    window.answer("y : 1..9 & y * y = x + 15");
    assert!(window.has("TRUE for y = 4"));
    window.type_text("{1 |-> la");
    window.press(Modifiers::NONE, Key::Tab);
    window.answer("}");
    assert!(window.has("Asked: {1 |-> lamp}") && window.has("[FALSE]"));
    window.press(Modifiers::NONE, Key::ArrowUp);
    window.answer("(2)");
    assert!(window.has("Asked: {1 |-> lamp}(2)") && window.mentions("Undefined: "));
}

#[test]
fn the_arrows_zoom_and_move_a_chart_and_enter_resets_it() {
    let mut window = Window::machine(COUNTER);
    window.click_all(&["flip"; 19]);
    window.click("Chart");
    let mut middle_after = |keys: &[Key]| {
        window.node("Chart of x").focus();
        window.settle();
        window.press_all(keys);
        window.click("Chart of x");
        window.cursor()
    };
    assert_eq!(middle_after(&[Key::ArrowUp, Key::ArrowUp]), "Step 16: flip");
    assert_eq!(middle_after(&[Key::ArrowLeft; 2]), "Step 14: flip");
    assert_eq!(middle_after(&[Key::Enter]), "Step 11: flip");
}
