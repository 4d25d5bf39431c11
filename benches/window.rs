//! How fast the window answers. Takes `MODEL…` in place of the examples.
//!
//! A time runs from the input event until a frame with all results is laid out and turned into triangles. It includes
//! the accessibility tree, and leaves out the graphics driver.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase, Vec2, vec2};
use egui_kittest::kittest::{By, Queryable};

use crate::driver::Window;
use crate::in_workspace;
use crate::machines::couriers;

const LOADS: usize = 10;
const CLICKS: usize = 200;
const FRAMES: usize = 300;

pub fn run(arguments: &[String]) {
    let mut models: Vec<PathBuf> = arguments.iter().map(Into::into).collect();
    if models.is_empty() {
        // These have no drawing, whose glide would count as time to answer.
        let examples = ["interlocking/Interlocking.mch", "clinic/Clinic.mch"];
        models.extend(examples.map(|example| Path::new("visualisations").join(example)));
    }
    println!("{:<56}{:>6}{:>10}{:>10}{:>10}", "milliseconds", "runs", "median", "95%", "worst");
    for model in models {
        let (path, name) = (in_workspace(&model), model.file_name().unwrap_or_default().display());
        report(&format!("{name}: load to ready"), (0..LOADS).map(|_| load(&mut Window::new(), &path)).collect());
        report(&format!("{name}: click to answer"), clicks(&path));
    }
    large_matrix();
    long_trace(&in_workspace("visualisations/lift/Lift.mch"));
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |share: f64| times.get(((times.len().max(1) - 1) as f64 * share) as usize);
    let [median, most, worst] = [0.5, 0.95, 1.0].map(|share| at(share).map_or(f64::NAN, |it| it.as_secs_f64() * 1e3));
    println!("{what:<56}{:>6}{median:>10.1}{most:>10.1}{worst:>10.1}", times.len());
}

fn timed(window: &mut Window, work: impl FnOnce(&mut Window)) -> Duration {
    let started = Instant::now();
    work(window);
    let output = window.harness.output();
    std::hint::black_box(window.harness.ctx.tessellate(output.shapes.clone(), output.pixels_per_point));
    started.elapsed()
}

fn load(window: &mut Window, path: &Path) -> Duration {
    window.drop_file(path);
    let time = timed(window, Window::finish_work);
    assert!(window.has("Operations"), "{} cannot be opened", path.display());
    time
}

/// Clicks enabled operations at random.
fn clicks(path: &Path) -> Vec<Duration> {
    let (mut window, mut random, mut times) = (Window::new(), fastrand::Rng::with_seed(1), Vec::new());
    window.open(path);
    for _ in 0..10 * CLICKS {
        let is_enabled = By::new().predicate(|node| node.description().as_deref() == Some("Enabled"));
        // The last row may be half out of view, so aim at the top of it.
        let rows = window.harness.query_all(is_enabled).map(|row| row.rect().left_top() + vec2(40.0, 2.0));
        match random.choice(rows.collect::<Vec<_>>()) {
            Some(position) => times.extend(click(&mut window, position)),
            None if window.has("Deadlock") => window.press(Modifiers::ALT, Key::Home),
            None => window.press(Modifiers::NONE, Key::R),
        }
        if times.len() == CLICKS {
            break;
        }
    }
    times
}

/// Nothing if the click took no step.
fn click(window: &mut Window, pos: Pos2) -> Option<Duration> {
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    let before = window.cursor();
    window.harness.hover_at(pos);
    window.harness.event(button(true));
    window.settle();
    window.harness.event(button(false));
    let time = timed(window, |window| window.draw_until(|window| window.harness.state().is_idle()));
    (window.cursor() != before).then_some(time)
}

/// Cells are still being worked out while it scrolls, so a frame does not wait for them.
fn large_matrix() {
    let mut window = Window::machine(&couriers(125));
    window.click_all(&["Matrices", "Enlarge Matrices", "Independence", "Unfold instances and elements"]);
    window.hover("Matrix");
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    let frame = |_| {
        window.harness.event(Event::MouseWheel { unit, phase, modifiers, delta: vec2(-30.0, -30.0) });
        timed(&mut window, |window| window.harness.step())
    };
    report("500 x 500 matrix: a frame of scrolling", (0..FRAMES).map(frame).collect());
}

/// Records a random walk, and opens it in other windows.
fn long_trace(model: &Path) {
    let mut recorder = Window::new();
    let trace = recorder.path("long.prob2trace");
    recorder.open(model);
    recorder.click("Random steps…");
    recorder.answer("100000");
    recorder.click_all(&["File", "Export branch as trace…"]);
    recorder.answer(&trace.to_string_lossy());
    let last = recorder.cursor();
    let open = |window: &mut Window, path: &Path| {
        let time = load(window, path);
        assert_eq!(window.cursor(), last);
        time
    };

    let mut window = recorder.closed_and_restarted();
    report("100,000 steps: recover after a restart", vec![open(&mut window, model)]);
    let open_trace = |_| {
        let mut window = Window::new();
        window.open(model);
        open(&mut window, &trace)
    };
    report("100,000 steps: open the trace file", (0..LOADS).map(open_trace).collect());
    report("100,000 steps: a frame of scrolling the history", scrolling(&mut window, &last, vec2(0.0, 2000.0)));
    report("100,000 steps: a frame of scrolling the table", scrolling(&mut window, "Column 100002", vec2(2000.0, 0.0)));
    window.click("Chart");
    report("100,000 steps: a frame of scrolling the charts", scrolling(&mut window, "Chart of floor", vec2(0.0, -1.0)));
}

fn scrolling(window: &mut Window, over: &str, delta: Vec2) -> Vec<Duration> {
    window.hover(over);
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    let frame = |_| {
        window.harness.event(Event::MouseWheel { unit, phase, modifiers, delta });
        timed(window, |window| window.draw_until(|window| window.harness.state().is_idle()))
    };
    (0..FRAMES).map(frame).collect()
}
