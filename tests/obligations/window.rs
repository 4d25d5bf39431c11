use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;
use skep_kernel::Project;

use crate::driver::Window;
use crate::files::{CLINIC, RELEASED};
use crate::{COUNTER, copy_crossing};

impl Window {
    #[track_caller]
    fn standing(&self, label: &str) -> String {
        self.node(label).accesskit_node().description().unwrap_or_default()
    }

    fn save_project(&mut self) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.draw_until(|window| window.harness.state().is_kept());
    }

    fn fill_in(&mut self, field: &str, text: &str) {
        self.node(field).focus();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.answer(text);
    }

    fn change(&mut self, file: &str, old: &str, new: &str) {
        self.write(file, &self.read(file).replace(old, new));
    }
}

/// Tall enough for a tree and its details.
fn tall() -> Window {
    Window::build(Window::builder().with_size([1500.0, 1600.0]), None)
}

fn counter() -> Window {
    let mut window = tall();
    window.open(&window.write("M.mch", COUNTER));
    window
}

#[test]
fn a_change_makes_just_its_results_stale_and_a_failure_leads_to_its_evidence() {
    let mut window = tall();
    copy_crossing(&window.path(""));
    window.open(&window.path("Crossing.skep"));
    window.click("Checks");
    assert_eq!(window.standing("Requirement SAF1"), "not run");
    window.click("Validate all requirements");
    assert!(window.mentions("Requirements: 29 passed"));

    window.change("Signals.mch", "SELECT walkers = red & cars = red", "SELECT walkers = red");
    window.draw_until(|window| window.standing("Requirement SAF1") == "stale");
    assert_eq!(window.standing("Requirement SAF4"), "passed");
    window.click_all(&["Requirement SAF1", "Run"]);
    assert_eq!([window.standing("Obligation VO8"), window.standing("Requirement FUN7")], ["failed", "stale"]);
    window.click("Task MC1");
    assert!(window.has("Affects") && window.has("SAF1"));
    window.click("Open: Counterexample");
    assert_eq!((window.harness.state().title(), &*window.cursor()), ("Signals.mch – Skep", "Step 3: let_walk"));
    window.click("Checks");
    assert_eq!(window.standing("Task MC1"), "failed");

    window.save_project();
    assert!(window.read("Crossing.skep").contains("model: \"Crossing.mch\",\n    prob_defaults"));
    let mut window = window.killed_and_restarted();
    window.open(&window.path("Crossing.mch"));
    window.click_all(&["Checks", "Machine in view", "Machine Signals"]);
    assert_eq!(window.cursor(), "Step 3: let_walk");
}

#[test]
fn a_trace_and_a_check_become_tasks_of_a_requirement_without_a_file_being_edited() {
    let mut window = counter();
    window.click_all(&["up", "up", "Keep branch as task"]);
    assert_eq!(window.standing("Task TR1"), "passed");
    window.click_all(&["This model", "Keep the check as task", "Use for a requirement", "A new requirement"]);
    window.fill_in("Text", "It counts to three");
    window.click_all(&["Add an obligation", "With a formula to write"]);
    window.fill_in("Formula", "TR1; not MC1");
    window.click("Validate all requirements");
    assert_eq!(
        ["Obligation VO1", "Obligation VO2", "Requirement REQ1"].map(|it| window.standing(it)),
        ["passed", "failed", "failed"]
    );

    window.click("Task TR1");
    window.fill_in("Name", "MC1");
    assert!(window.mentions("two tasks are called MC1"));
    window.fill_in("Name", "twice");
    window.click_all(&["Obligation VO1", "Remove", "Undo the change"]);
    window.press(Modifiers::COMMAND, Key::K);
    window.answer("validation report");
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.read("M.report.html").contains("It counts to three"));

    let mut window = window.killed_and_restarted();
    window.open(&window.path("M.mch"));
    window.save_project();
    let saved = window.read("M.skep");
    assert!(saved.contains("twice; not MC1") && saved.contains("VO1"), "{saved}");
}

#[test]
fn a_table_is_accepted_as_it_is_and_fails_once_it_differs() {
    let mut window = counter();
    window.click_all(&["Checks", "Requirements", "Add to the project", "New task: Minimum and maximum", "Run"]);
    assert_eq!(window.standing("Task MMV1"), "undecided");
    window.click("Accept as it is");
    assert_eq!(window.standing("Task MMV1"), "passed");
    window.change("M.mch", "n < 3", "n < 2");
    window.draw_until(|window| window.standing("Task MMV1") == "stale");
    window.change("M.mch", "n < 2", "n < 3");
    window.draw_until(|window| window.standing("Task MMV1") == "passed");
    window.fill_in("Predicate", "greatest'n = 2");
    assert_eq!(window.standing("Task MMV1"), "stale");
    window.click("Run");
    assert_eq!(window.standing("Task MMV1"), "failed");
}

#[test]
fn a_project_of_prob_opens_and_is_saved_beside_itself() {
    let mut window = counter();
    let original = crate::importing::current().to_string();
    window.open(&window.write("P.prob2project", &original));
    window.click_all(&["Checks", "Left out of the import"]);
    assert!(window.mentions("Gone.mch is missing") && window.has("Requirement R3"));
    window.click_all(&["Machine in view", "Machine gone"]);
    assert!(window.mentions("The machine cannot be opened"));
    window.save_project();
    assert!(window.read("P.skep").contains("It counts.") && window.read("P.prob2project") == original);
}

#[test]
fn the_example_brings_its_project_and_a_released_project_its_history() {
    let mut window = Window::example("Crossing");
    window.click_all(&["Checks", "Requirement FUN1", "Run"]);
    assert_eq!(window.standing("Requirement FUN1"), "passed");
    window.write("Clinic.mch", CLINIC);
    window.open(&window.write("Clinic.skep", RELEASED));
    assert_eq!(
        (&*window.cursor(), window.has("Rename Morning"), window.has("Requirement FUN1")),
        ("Step 4: arrive(bob)", true, false)
    );
}

#[test]
fn whatever_is_on_screen_is_kept_in_one_step() {
    let mut window = counter();
    window.write("A.mch", &COUNTER.replace("MACHINE M", "MACHINE A"));
    window.click_all(&["Graph", "Kind of graph", "Whole state space", "Keep the graph as task"]);
    window.click_all(&["Graph", "Kind of graph", "Projection", "Tick variables", "Project on n"]);
    window.press(Modifiers::NONE, Key::Escape);
    window.click("Keep the graph as task");
    window.click_all(&["Space", "Keep the statistics as task", "Coverage", "Keep the coverage as task", "Values"]);
    for task in ["Keep the least and greatest as task", "Keep the counts of values as task"] {
        window.click_all(&["Keep as task…", task]);
    }
    window.click_all(&["Matrices", "Keep the matrix as task", "Matrices", "Proofs", "Keep the proof as task"]);
    window.click_all(&["Monte Carlo", "Keep the experiment as task", "Refinement"]);
    window.fill_in("Abstraction", "A.mch");
    window.click("Keep the refinement check as task");
    window.press(Modifiers::NONE, Key::L);
    window.answer("G F {n = 3}");
    window.click_all(&["Keep the formula as task", "up", "This model", "From the current state", "Find a state…"]);
    window.answer("n = 3");
    window.click_all(&["Checks", "Keep the search as task"]);
    let kept = ["SVIS1", "SPRJ1", "STAT1", "OCT1", "MMV1", "VCT1", "RWM1", "PO1", "SIM1", "REF1", "LTL1", "MC1"];
    assert_eq!(kept.map(|id| window.standing(&format!("Task {id}"))), ["passed"; 12]);

    window.save_project();
    let tasks = Project::load(&window.path("M.skep")).unwrap().0.validation.tasks;
    assert!(tasks[1].technique.detail().contains("nodes = {0,1,2,3}") && tasks[11].start.len() == 2, "{tasks:?}");
}

#[test]
fn a_kept_branch_expects_a_step_that_no_longer_fits_to_stay_impossible() {
    let mut window = counter();
    window.click_all(&["up", "up"]);
    window.change("M.mch", "n < 3", "n < 1");
    window.draw_until(|window| window.mentions("1 step no longer fits"));
    window.press(Modifiers::COMMAND, Key::K);
    window.answer("keep branch as task");
    assert_eq!(window.standing("Task TR1"), "passed");

    window.change("M.mch", "n < 1", "n < 3");
    window.draw_until(|window| window.standing("Task TR1") == "stale");
    window.click("Validate all requirements");
    assert_eq!(window.standing("Task TR1"), "failed");
}
