//! Working the window without a pointer.

use egui::{Key, Modifiers};

use crate::driver::Window;

fn tab_to(window: &mut Window, label: &str) {
    for _ in 0..60 {
        if window.focus() == label {
            return;
        }
        window.press_all(&[Key::Tab]);
    }
    panic!("Tab does not reach {label}");
}

#[test]
fn a_menu_keeps_the_arrows_closes_on_enter_and_gives_the_focus_back() {
    let mut window = Window::example("Jugs");
    tab_to(&mut window, "Animate");
    window.press_all(&[Key::Enter, Key::ArrowUp]);
    assert_eq!(window.focus(), "Run a Monte Carlo experiment");
    window.press_all(&[Key::ArrowDown, Key::Enter]);
    assert!(window.has("Step 3 of 3") && !window.has("Evaluate again"));
    assert_eq!(window.focus(), "Animate");
}

#[test]
fn f6_goes_round_the_panes_also_from_the_editor() {
    let mut window = Window::example("Clinic");
    let mut next = |modifiers| {
        window.press(modifiers, Key::F6);
        window.focus()
    };
    let round = [Modifiers::NONE; 7].map(&mut next);
    assert_eq!(round, ["Operations", "History", "Source", "Trace", "State", "Why", "Operations"]);
    assert_eq!(next(Modifiers::SHIFT), "Why");
    window.click("Source text");
    window.press_all(&[Key::F6]);
    assert_eq!(window.focus(), "Trace");
}

#[test]
fn a_choice_is_picked_with_the_arrows() {
    let mut window = Window::example("Jugs");
    window.press_all(&[Key::F6]);
    tab_to(&mut window, "Choose for fill");
    window.press_all(&[Key::Enter]);
    assert_eq!(window.focus(), "Value of jug");
    window.press_all(&[Key::ArrowUp, Key::Enter]);
    assert_eq!(window.cursor(), "Step 3: fill(large)");
    assert_eq!(window.focus(), "Choose for fill");
}

#[test]
fn the_arrows_scroll_a_long_list_and_a_row_has_a_menu() {
    let mut window = Window::machine(
        "MACHINE M VARIABLES x INVARIANT x : NAT INITIALISATION x := 0 OPERATIONS inc = x := x + 1 END",
    );
    window.click_all(&["Random steps…", "Run"]);
    window.node("Step 101: inc").focus();
    window.settle();
    window.press_all(&[Key::ArrowUp; 40]);
    assert_eq!(window.focus(), "Step 61: inc");
    window.press(Modifiers::SHIFT, Key::F10);
    window.press_all(&[Key::ArrowUp, Key::Enter]);
    assert!(window.has("Step 60 of 60"));
}

#[test]
fn enter_on_cancel_cancels() {
    let mut window = Window::example("Jugs");
    window.press(Modifiers::SHIFT, Key::R);
    tab_to(&mut window, "Cancel");
    window.press_all(&[Key::Enter]);
    assert!(window.has("Step 2 of 2") && !window.has("Cancel"));
}

#[test]
fn a_field_that_the_palette_opens_has_the_focus() {
    let mut window = Window::example("Jugs");
    window.command("evaluate a formula");
    assert_eq!(window.focus(), "Console input");
}

#[test]
fn the_palette_knows_other_words_for_a_command() {
    let mut window = Window::example("Jugs");
    window.command("regression test trace");
    assert!(window.mentions("Kept as task"));
}
