use egui::{Event, Key, Modifiers, PointerButton, Vec2, vec2};

use crate::driver::Window;
use crate::{DRAWING, TANK};

/// `offset` is from the middle of the picture.
fn click_picture(window: &mut Window, offset: Vec2) {
    let pos = window.node("The state as a picture").rect().center() + offset;
    window.harness.event(Event::PointerMoved(pos));
    window.settle();
    for pressed in [true, false] {
        window.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    window.settle();
    window.settle();
}

fn tank(glue: &str) -> Window {
    let mut window = Window::new();
    window.write("d.svg", DRAWING);
    window.write("M.visb.ron", glue);
    window.open(&window.write("M.mch", TANK));
    window.settle();
    window
}

#[test]
fn a_click_offers_steps_takes_the_only_one_and_then_says_what_blocks_it() {
    let mut window = tank(r#"(svg: "d.svg", events: [(id: "tap", event: "fill")])"#);
    click_picture(&mut window, Vec2::ZERO);
    assert!(window.has("Fill: 2"));
    window.click("Fill: 1");
    click_picture(&mut window, vec2(-20.0, -20.0));
    assert!(window.cursor().starts_with("Step 4"), "{}", window.cursor());
    click_picture(&mut window, Vec2::ZERO);
    assert!(window.harness.output().platform_output.cursor_icon == egui::CursorIcon::Help);
    assert!(window.has("Show in the source"));
}

#[test]
fn saving_the_glue_reloads_it() {
    let mut window = tank(r#"(svg: "d.svg")"#);
    window.write("M.visb.ron", r#"(svg: "d.svg", items: [(id: "gone", x: "1")])"#);
    window.draw_until(|window| window.mentions("no element gone"));
}

#[test]
fn the_inspector_binds_a_click_and_keeps_comments() {
    let mut window = tank("// Mine\n(svg: \"d.svg\", items: [(id: \"water\", x: \"1\"), // Too\n])");
    window.press(Modifiers::NONE, Key::I);
    click_picture(&mut window, Vec2::ZERO);
    for (field, text) in
        [("Attribute", "fill"), ("B expression", "\"red\""), ("Operation", "fill"), ("Predicate, if any", "by = 2")]
    {
        window.click(field);
        window.type_text(text);
    }
    window.click_all(&["Bind attribute", "Bind click"]);
    let glue = window.read("M.visb.ron");
    assert!(glue.starts_with("// Mine\n") && glue.contains("\"1\"), // Too\n"), "{glue}");
    assert!(glue.contains(r##"(id: "tap", attr: "fill", value: r#""red""#)"##), "{glue}");
    window.click("Inspect and bind");
    click_picture(&mut window, Vec2::ZERO);
    assert!(window.cursor().contains("fill"), "{}", window.cursor());
}

#[test]
fn a_what_if_branches_off_the_presented_trace_and_one_key_returns() {
    let mut window = Window::example("Jugs");
    window.press(Modifiers::NONE, Key::P);
    window.press(Modifiers::NONE, Key::ArrowRight);
    assert!(!window.has("Back to the trace (T)"));
    window.click("Fill: small");
    assert!(window.has("Back to the trace (T)"));
    window.press(Modifiers::NONE, Key::T);
    assert!(!window.has("Back to the trace (T)"));
    window.press(Modifiers::COMMAND, Key::E);
    window.press(Modifiers::NONE, Key::End);
    window.press(Modifiers::NONE, Key::Escape);
    assert!(window.cursor().starts_with("Step 8"), "{}", window.cursor());

    window.click("Export picture, film or page…");
    window.press(Modifiers::COMMAND, Key::A);
    window.answer(&window.path("story.html").to_string_lossy());
    let page = window.read("story.html");
    assert!(page.contains("fill(small)") && page.contains("Empty the small jug."));
}

#[test]
fn a_what_if_can_be_chosen_by_keyboard_and_leaves_the_trace_the_current_branch() {
    let mut window = Window::example("Jugs");
    window.press_all(&[Key::P, Key::ArrowRight, Key::ArrowDown]);
    assert_eq!(window.focus(), "Fill: small");
    window.press_all(&[Key::Enter]);
    assert!(window.has("Back to the trace (T)"));
    window.press_all(&[Key::T, Key::Escape]);
    assert!(window.has("Step 3 of 8"));
}

#[test]
fn a_shape_is_chosen_from_the_list_and_bound_with_enter() {
    let mut window = tank(r#"(svg: "d.svg")"#);
    window.press_all(&[Key::I]);
    window.click_all(&["Shape water", "Choose an operation", "fill", "Predicate, if any"]);
    window.answer("by = 1");
    assert!(window.read("M.visb.ron").contains(r#"id: "water", event: "fill""#), "{}", window.read("M.visb.ron"));
}

#[test]
fn a_binding_leaves_json_glue_alone() {
    let mut window = Window::machine(TANK);
    let json = r#"{"svg": "d.svg", "events": [{"id": "tap", "event": "turn"}]}"#;
    window.write("d.svg", DRAWING);
    window.open(&window.write("g.json", json));
    window.press(Modifiers::NONE, Key::I);
    click_picture(&mut window, Vec2::ZERO);
    window.click("Operation");
    window.type_text("fil");
    window.click("Bind click");
    assert!(!window.path("M.visb.ron").exists());
    window.click("Operation");
    window.type_text("l");
    window.click_all(&["Bind click", "Inspect and bind"]);
    assert!(window.read("M.visb.ron").contains(r#"include: "g.json""#) && window.read("g.json") == json);
    click_picture(&mut window, Vec2::ZERO);
    assert!(window.has("Fill: 2") && !window.has("Turn: VALVE1"));
}

#[test]
fn playing_walks_along_the_trace() {
    let mut window = Window::example("Mutex");
    window.click("Present");
    window.press(Modifiers::NONE, Key::End);
    window.click_all(&["Previous", "Play"]);
    window.draw_until(|window| window.has("Play"));
    window.click("Stop presenting");
    assert!(window.has("Invariant violated"));
}
