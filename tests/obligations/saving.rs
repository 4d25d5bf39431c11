//! The window loses nothing when the disk lets it down.

use std::fs;

use egui::{Key, Modifiers};

use crate::COUNTER;
use crate::driver::Window;

impl Window {
    fn protect(&self, name: &str, is_read_only: bool) {
        let mut permissions = fs::metadata(self.path(name)).unwrap().permissions();
        permissions.set_readonly(is_read_only);
        fs::set_permissions(self.path(name), permissions).unwrap();
    }

    fn save_as(&mut self, name: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.answer(name);
    }
}

#[test]
fn a_model_that_cannot_be_saved_is_copied_elsewhere_or_tried_again() {
    let mut window = Window::machine(COUNTER);
    window.insert_before("MACHINE", "/* new */");
    window.protect("M.mch", true);
    window.press(Modifiers::COMMAND, Key::S);
    assert!(window.has("Not saved") && window.mentions("M.mch was not saved: it is read-only"));
    window.save_as("Copy.mch");
    assert_eq!([window.read("M.mch"), window.read("Copy.mch")], [COUNTER.into(), format!("/* new */{COUNTER}")]);

    window.press(Modifiers::COMMAND, Key::S);
    window.protect("M.mch", false);
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.read("M.mch"), window.read("Copy.mch"));
}

#[test]
fn a_project_that_cannot_be_saved_is_copied_elsewhere() {
    let mut window = Window::machine(COUNTER);
    window.write("M.skep", "not ours");
    window.click("up");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.draw_until(|window| window.has("Not saved"));
    window.settle();
    window.save_as("Copy.skep");
    window.open(&window.path("Copy.skep"));
    assert_eq!((&*window.read("M.skep"), &*window.cursor()), ("not ours", "Step 2: up"));
}

#[test]
fn a_deleted_model_outlasts_a_crash_and_is_saved_back_or_gives_way() {
    let delete = |mut window: Window| {
        fs::remove_file(window.path("M.mch")).unwrap();
        window.draw_until(|window| window.harness.state().title().starts_with('•'));
        window.killed_and_restarted()
    };
    let mut window = Window::machine(COUNTER);
    window.click("up");
    let mut window = delete(window);
    window.open(&window.path("M.mch"));
    window.click("Put M.mch back");
    assert_eq!((&*window.read("M.mch"), &*window.cursor()), (COUNTER, "Step 2: up"));

    let mut window = delete(window);
    window.open(&window.write("M.mch", &COUNTER.replace("n + 1", "1 + n")));
    assert!(window.source().contains("1 + n") && !window.harness.state().title().starts_with('•'));
}

#[test]
fn work_that_cannot_be_kept_is_not_closed_unasked() {
    let mut window = Window::new();
    fs::create_dir_all(window.path("data")).unwrap();
    window.write("data/recovery", "in the way");
    window.open(&window.write("M.mch", COUNTER));
    window.click("up");
    window.press(Modifiers::COMMAND, Key::W);
    assert!(window.mentions("Unsaved work would be lost") && window.has("Step 2: up"));

    fs::remove_file(window.path("data/recovery")).unwrap();
    let mut window = window.closed_and_restarted();
    window.open(&window.path("M.mch"));
    assert_eq!(window.cursor(), "Step 2: up");
}

#[test]
fn two_windows_keep_what_each_has_opened_and_chosen() {
    let mut first = Window::new();
    let mut second = first.beside();
    for (window, name) in [(&mut first, "A"), (&mut second, "B")] {
        window.open(&window.write(&format!("{name}.mch"), &COUNTER.replace("MACHINE M", &format!("MACHINE {name}"))));
        window.open(&window.write(&format!("{name}.json"), r#"{"activations": []}"#));
    }
    let mut third = first.beside();
    assert!(third.has("A.mch") && third.has("B.mch"));
    third.click_all(&["A.mch", "Simulation"]);
    assert!(third.has("A.json"));
}

#[test]
fn edits_that_another_window_took_over_and_dropped_are_kept_on_closing() {
    let mut first = Window::machine(COUNTER);
    first.insert_before("MACHINE", "/* mine */");
    first.draw_until(|window| window.harness.state().is_kept());
    let mut second = first.beside();
    second.open(&first.path("M.mch"));
    second.click_all(&["Files", "Discard this file's edits"]);
    second.draw_until(|window| window.harness.state().is_kept());
    let mut third = first.closed_and_restarted();
    third.open(&third.path("M.mch"));
    assert!(third.source().starts_with("/* mine */"));
}
