//! The state pane.

use egui::OutputCommand;

use crate::driver::Window;

#[test]
fn changes_show_inside_values() {
    let mut window = Window::example("Interlocking");
    window.click_all(&["arrive", "reserve", "clear", "move"]);
    assert_eq!(window.row("occupied"), "{North}|+North,-West");
    assert!(window.row("signal").ends_with("|signal(R1):greentored"));
}

#[test]
fn changed_only_hides_the_rest() {
    let mut window = Window::example("Interlocking");
    window.click_all(&["arrive", "Changed values only"]);
    assert!(window.has("occupied") && !window.has("reserved") && !window.has("ROUTE"));
}

#[test]
fn a_relation_unfolds_as_a_table_and_stays_open_across_steps() {
    let mut window = Window::example("Jugs");
    window.click("level");
    assert!(window.has("JUG | INTEGER") && window.has("small | 0"));
    window.click("fill");
    assert!(window.has("small | 3") && window.has("large | 0") && window.has("Changed by this step"));
}

#[test]
fn a_large_value_unfolds_a_page_at_a_time() {
    let text =
        "MACHINE M VARIABLES r INVARIANT r : struct(ids: POW(INTEGER)) INITIALISATION r := rec(ids: 1..100000) END";
    let mut window = Window::build(Window::builder().with_size([1360.0, 4800.0]), None);
    window.open(&window.write("M.mch", text));
    window.click_all(&["r", "ids"]);
    assert_eq!(window.row("Show more"), "50of100,000shown");
    window.click("Show more");
    assert!(window.has("100") && !window.has("101"));
}

#[test]
fn a_broken_conjunct_is_named_and_leads_to_its_line() {
    let mut window = Window::example("Jugs");
    window.click_all(&["fill", "pour", "fill", "pour", "Choose for empty", "empty: jug = large", "pour", "fill"]);
    assert!(window.has("Invariant holds") && window.has("pour leads to an error"));
    window.click("pour");
    assert!(window.has("Broken: level(large) ≠ 4"));
    window.click("Invariant violated");
    window.click("Source");
    assert!(window.has("Marked line 12"));
}

#[test]
fn an_undefined_conjunct_is_not_called_false() {
    let window = Window::machine("MACHINE M VARIABLES x INVARIANT x : NAT & 1 / x = 1 INITIALISATION x := 0 END");
    assert!(window.has("Invariant undefined") && !window.has("Invariant violated"));
}

#[test]
fn a_watch_follows_the_state_until_it_is_removed() {
    let mut window = Window::example("Lift");
    window.click("Watch a formula…");
    window.answer("10 / card(calls)");
    assert!(window.row("10 / card(calls)").starts_with("Undefined:"));
    window.click_all(&["call", "call"]);
    assert_eq!(window.row("10 / card(calls)"), "5|10to5");
    window.click("Stop watching 10 / card(calls)");
    assert!(!window.has("10 / card(calls)"));
}

#[test]
fn a_value_is_copied_as_ascii_b() {
    let mut window = Window::example("Jugs");
    window.node("Copy capacity as B").click();
    let mut copied = None;
    window.draw_until(|window| {
        if let Some(OutputCommand::CopyText(text)) = window.harness.output().platform_output.commands.first() {
            copied = Some(text.replace([' ', '(', ')'], ""));
        }
        copied.is_some()
    });
    assert_eq!(copied.as_deref(), Some("{small|->3,large|->5}"));
}
