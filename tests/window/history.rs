//! The history pane.

use egui::{Key, Modifiers};

use crate::driver::Window;

/// `fill(small)` and `pour` on one branch, and the cursor at `fill(large)` on another.
fn branched() -> Window {
    let mut window = Window::example("Jugs");
    window.click_all(&["fill", "pour", "Step 2: INITIALISATION", "Choose for fill", "fill: jug = large"]);
    window
}

#[test]
fn choosing_again_keeps_both_branches() {
    let mut window = branched();
    assert_eq!(window.cursor(), "Step 3: fill(large)");
    window.click_all(&["Branches", "Branch 1"]);
    assert_eq!(window.cursor(), "Step 4: pour(small, large) → 3");
    window.click("Step 3: fill(large)");
    assert!(window.row("level").contains("level(large):0to5"));
}

#[test]
fn keys_walk_along_the_branch() {
    let mut window = branched();
    window.press(Modifiers::ALT, Key::Home);
    assert_eq!(window.cursor(), "Step 0: Start");
    window.press(Modifiers::ALT, Key::ArrowRight);
    assert_eq!(window.cursor(), "Step 1: SETUP_CONSTANTS");
    window.press(Modifiers::ALT, Key::End);
    assert_eq!(window.cursor(), "Step 3: fill(large)");
}

#[test]
fn a_branch_can_be_named_deleted_and_brought_back() {
    let mut window = branched();
    window.click("Name branch…");
    window.answer("large first");
    window.click("Delete branch");
    assert!(window.has("Deleted “large first”") && !window.has("Step 3: fill(large)"));
    window.click("Undo");
    assert_eq!(window.cursor(), "Step 3: fill(large)");
    assert!(window.has("Rename large first"));
}

#[test]
fn a_repeated_state_leads_to_its_first_visit() {
    let mut window = Window::example("Jugs");
    window.click_all(&["fill", "empty", "Step 4 repeats the state of step 2"]);
    assert_eq!(window.cursor(), "Step 2: INITIALISATION");
}

#[test]
fn a_history_of_100_000_steps_draws_only_what_is_in_view() {
    let mut window = Window::machine(
        "MACHINE M VARIABLES x INVARIANT x : NAT INITIALISATION x := 1 OPERATIONS inc = x := x + 1 END",
    );
    window.click("Random steps…");
    window.answer("99999");
    assert_eq!(window.cursor(), "Step 100,000: inc");
    assert!(!window.has("Step 99,900: inc"));
    window.click("First step");
    assert!(window.has("Step 2: inc") && window.has("Step 0 of 100,000"));
}
