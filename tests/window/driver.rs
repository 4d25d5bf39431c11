//! Works the real window without a display, as a user would. Tests, screenshots and the benchmark share it.
#![allow(dead_code, reason = "each program uses a part")]

use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::{Harness, HarnessBuilder, Node};
use skep::window::{App, FileAnswer, Launch};

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Window {
    pub harness: Harness<'static, App>,
    folder: Rc<tempfile::TempDir>,
}

impl Window {
    pub fn builder() -> HarnessBuilder<App> {
        Harness::builder().with_size([1360.0, 840.0]).with_step_dt(1.0 / 60.0)
    }

    pub fn build(builder: HarnessBuilder<App>, storage: Option<&dyn eframe::Storage>) -> Self {
        Self::start(builder, storage, Rc::new(tempfile::tempdir().expect("a temporary folder")))
    }

    fn start(
        builder: HarnessBuilder<App>,
        storage: Option<&dyn eframe::Storage>,
        folder: Rc<tempfile::TempDir>,
    ) -> Self {
        let launch = Launch { data: Some(folder.path().join("data")), ..Launch::default() };
        let mut harness = builder.build_eframe(|context| App::new(&context.egui_ctx, storage, launch));
        harness.state_mut().set_file_dialog(|_| FileAnswer::Unavailable);
        Self { harness, folder }
    }

    /// Ends the program as `kill -9` would, once it has had time to write, and starts it again.
    pub fn killed_and_restarted(mut self) -> Self {
        self.draw_until(|window| window.harness.state().is_kept());
        self.beside()
    }

    /// A second program on the same files and data.
    pub fn beside(&self) -> Self {
        Self::start(Self::builder(), None, self.folder.clone())
    }

    /// Closes the window at once, and starts the program again.
    pub fn closed_and_restarted(mut self) -> Self {
        eframe::App::on_exit(self.harness.state_mut(), None);
        self.beside()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect("the file is there")
    }

    pub fn new() -> Self {
        Self::build(Self::builder(), None)
    }

    pub fn example(name: &str) -> Self {
        let mut window = Self::new();
        window.click(name);
        window
    }

    /// Opens `text` as the file `M.mch`.
    pub fn machine(text: &str) -> Self {
        let mut window = Self::new();
        let path = window.write("M.mch", text);
        window.open(&path);
        window
    }

    pub fn write(&self, name: &str, text: &str) -> std::path::PathBuf {
        let path = self.path(name);
        std::fs::write(&path, text).expect("the folder is writable");
        path
    }

    pub fn open(&mut self, path: &Path) {
        self.drop_file(path);
        self.settle();
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path.to_owned())));
    }

    /// Draws frames until one holds the results of all work.
    pub fn finish_work(&mut self) {
        let mut was_idle = false;
        self.draw_until(|window| {
            let is_idle = window.harness.state().is_idle();
            std::mem::replace(&mut was_idle, is_idle) && is_idle
        });
    }

    /// Also lets popups find their size and place.
    pub fn settle(&mut self) {
        self.finish_work();
        self.harness.run_steps(2);
        self.finish_work();
    }

    pub fn draw_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let started = Instant::now();
        loop {
            self.harness.step();
            if done(self) {
                return;
            }
            assert!(started.elapsed() < PATIENCE, "the window did not get there");
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    /// What is drawn last lies on top, so that is the one meant.
    #[track_caller]
    pub fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness.get_all_by_label(label).last().expect("there is at least one")
    }

    pub fn has(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// What a row shows beside its label, without spaces.
    #[track_caller]
    pub fn row(&self, label: &str) -> String {
        self.node(label).value().unwrap_or_default().replace(' ', "")
    }

    /// The label of the selected row of the history.
    pub fn cursor(&self) -> String {
        let steps = self.harness.query_all_by_label_contains("Step ").map(|node| node.accesskit_node());
        steps.filter(|node| node.is_selected() == Some(true)).find_map(|node| node.label()).unwrap_or_default()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.node(label).click();
        self.settle();
    }

    #[track_caller]
    pub fn click_all(&mut self, labels: &[&str]) {
        for label in labels {
            self.click(label);
        }
    }

    #[track_caller]
    pub fn hover(&mut self, label: &str) {
        self.node(label).hover();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    /// Presses keys without modifiers.
    pub fn press_all(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| self.press(Modifiers::NONE, key));
    }

    /// Takes the first match in the palette.
    pub fn command(&mut self, words: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.answer(words);
    }

    pub fn focused(&self) -> Option<Node<'_>> {
        self.harness.query_all(By::new().predicate(|node| node.is_focused() && node.parent().is_some())).next()
    }

    /// The label of what has the focus.
    pub fn focus(&self) -> String {
        self.focused().and_then(|node| node.accesskit_node().label()).unwrap_or_default()
    }

    /// Finds text in the source, and types in front of it.
    pub fn insert_before(&mut self, found: &str, text: &str) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::F);
        self.press(Modifiers::COMMAND, Key::A);
        self.type_text(found);
        self.press(Modifiers::NONE, Key::Escape);
        self.type_text(text);
    }

    pub fn source(&self) -> String {
        self.node("Source text").value().unwrap_or_default()
    }

    pub fn is_dimmed(&self, label: &str) -> bool {
        self.node(label).accesskit_node().description().as_deref() == Some("No influence")
    }

    /// Types into the field that has the focus, and presses Enter.
    pub fn answer(&mut self, text: &str) {
        self.type_text(text);
        self.press(Modifiers::NONE, Key::Enter);
    }
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
