//! The welcome screen, opening models, and what is remembered.

use std::collections::HashMap;

use eframe::App as _;
use egui::{Key, Modifiers};
use skep::window::FileAnswer;

use crate::driver::Window;

const COUNTER: &str = "MACHINE M VARIABLES x INVARIANT x : NAT INITIALISATION x := 0 OPERATIONS inc = x := x + 1 END";

#[test]
fn every_example_opens_initialised_and_names_the_window() {
    for name in ["Lift", "Interlocking", "Jugs"] {
        let window = Window::example(name);
        assert_eq!(window.harness.state().title(), format!("{name}.mch – Skep"));
        assert_eq!(window.cursor(), "Step 2: INITIALISATION");
        assert!(window.has("Invariant holds"));
    }
}

#[test]
fn a_typed_path_opens_and_becomes_a_recent_file() {
    let mut window = Window::new();
    let path = window.write("M.mch", COUNTER);
    window.click("Open by path…");
    window.answer(&format!("\"{}\"", path.display()));
    assert_eq!(window.row("x"), "0");
    window.click_all(&["File", "Close model"]);
    assert_eq!(window.harness.state().title(), "Skep");
    window.click("M.mch");
    assert_eq!(window.row("x"), "0");
}

#[test]
fn a_syntax_error_shows_its_line_and_place_until_it_is_corrected() {
    let mut window = Window::machine("MACHINE M\nVARIABLES x\nINVARIANT x : NAT &\nINITIALISATION x := 0\nEND");
    assert!(window.has("M.mch cannot be opened"));
    assert!(window.has("M.mch, line 4, column 1") && window.has("Marked line 4"));
    assert!(window.has("INITIALISATION x := 0"));
    window.write("M.mch", COUNTER);
    window.click("Try again");
    assert!(window.has("Invariant holds"));
}

#[test]
fn a_typo_is_mended_where_the_text_cursor_lands() {
    let mut window = Window::machine(&COUNTER.replace("x : NAT", "x : AT").replace("inc = x", "\ninc = 1x"));
    window.press_all(&[Key::Delete]);
    assert!(window.mentions("M.mch, line 1,") && !window.mentions("M.mch, line 2,"));
    window.click("M.mch, line 1, column 37");
    window.type_text("N");
    assert!(window.has("Your edits leave no error. Save them to open it."));
    window.click("Save and open");
    assert!(window.has("Invariant holds"));
}

#[test]
fn the_file_dialog_answers_a_prompt_or_says_that_there_is_none() {
    let mut window = Window::machine(COUNTER);
    window.command("export csv");
    window.click("Browse…");
    window.draw_until(|window| window.mentions("This desktop offers no file dialog"));
    window.click("Cancel");

    // The dialog has asked about replacing the file.
    window.write("Other M.csv", "");
    window.harness.state_mut().set_file_dialog(|request| match (request.folder, request.new_name) {
        (Some(folder), Some(name)) => FileAnswer::Picked(folder.join(format!("Other {name}"))),
        _ => FileAnswer::Cancelled,
    });
    window.command("export csv");
    window.click("Browse…");
    window.draw_until(|window| window.mentions("Exported"));
    assert!(window.read("Other M.csv").starts_with("step,"));
}

#[test]
fn a_misspelt_name_gets_a_hint() {
    let window =
        Window::machine("MACHINE M\nVARIABLES count\nINVARIANT count : NAT\nINITIALISATION count := cuont\nEND");
    assert!(window.has("M.mch, line 4, column 25"));
    assert!(window.has("Did you mean count?"));
}

#[test]
fn a_file_that_cannot_be_opened_leaves_the_session_alone() {
    let mut window = Window::example("Jugs");
    window.click("fill");
    let missing = window.write("M.mch", "").with_file_name("Missing.mch");
    window.open(&missing);
    assert!(window.has("Missing.mch cannot be opened"));
    window.click("Back to Jugs.mch");
    assert_eq!(window.cursor(), "Step 3: fill(small)");
}

#[test]
fn the_palette_runs_commands_and_operations() {
    let mut window = Window::example("Jugs");
    let theme = window.harness.ctx.theme();
    window.press(Modifiers::COMMAND, Key::K);
    window.answer("dark switch");
    assert_ne!(window.harness.ctx.theme(), theme);
    window.press(Modifiers::COMMAND, Key::K);
    window.answer("take fill");
    assert_eq!(window.cursor(), "Step 3: fill(small)");
}

#[derive(Default)]
pub struct Memory(HashMap<String, String>);

impl eframe::Storage for Memory {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.to_owned(), value);
    }

    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }

    fn flush(&mut self) {}
}

#[test]
fn recent_files_and_notation_survive_a_restart() {
    let (mut window, mut memory) = (Window::machine(COUNTER), Memory::default());
    assert!(window.mentions("x ∈ "));
    window.click_all(&["View", "ASCII notation"]);
    window.harness.state_mut().save(&mut memory);
    let mut restarted = window.beside();
    restarted.click("M.mch");
    assert!(restarted.has("x : NAT"));
}

#[test]
fn the_settings_of_the_first_release_are_taken_over() {
    let (first, mut memory) = (Window::new(), Memory::default());
    let settings = format!("(recent:[{:?}],ascii:true,glue:{{}},simulations:{{}})", first.write("M.mch", COUNTER));
    memory.0.insert(eframe::APP_KEY.into(), settings);
    let mut window = Window::build(Window::builder(), Some(&memory));
    window.click("M.mch");
    assert!(window.has("x : NAT"));
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let mut window = Window::example("Interlocking");
    window.click("Operation filter");
    window.draw_until(|window| window.harness.state().is_kept());
    window.harness.run_steps(120);
    assert!(!window.harness.ctx.has_requested_repaint(), "{:?}", window.harness.ctx.repaint_causes());
}
