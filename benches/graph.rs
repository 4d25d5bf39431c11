//! Projections and panning. Takes `MODEL EXPRESSION` in place of its own.

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use skep_kernel::graph::{self, Drawing, Grouping, Lens, Quotient, Term};
use skep_kernel::{Checks, Disk, Model, Notation, Settings, StateSpace, load};

use crate::driver::Window;
use crate::in_workspace;
use crate::machines::counters;

const FRAMES: usize = 300;

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), work());
    crate::print(what, (started.elapsed(), String::new()));
    result
}

pub fn explored(model: &Model) -> StateSpace {
    let mut space = StateSpace::new(model, &Checks::of(model), &[]).expect("it has constants");
    space.explore(usize::MAX).expect("it fits in memory");
    space
}

fn drawn(space: &StateSpace, lens: &Lens) -> Drawing {
    let diagram = Quotient::new(space, lens).expect("it can be drawn").diagram(space, Notation::Unicode);
    diagram.and_then(Drawing::new).expect("nothing interrupts it")
}

pub fn run(arguments: &[String]) {
    let (path, text) = match arguments {
        [path, text] => (&**path, &**text),
        _ => ("benches/models/Depot.mch", "card(carries) |-> charge"),
    };
    let model = load(&in_workspace(path), &Disk, &Settings::default()).expect("the model loads");
    let space = timed("explore, keeping the edges", || explored(&model));
    let lens = Lens {
        grouping: Grouping::Values(vec![Term::read(&model, text).expect("it is well typed")]),
        ..Lens::default()
    };
    timed(&format!("project {} states, and lay out", space.len()), || drawn(&space, &lens));
    timed("merge by signature", || {
        Quotient::new(&space, &Lens { grouping: Grouping::Signature, ..Lens::default() }).is_ok()
    });
    timed("suggest projections", || graph::suggest(&space).is_ok());
    timed("count the values of all variables", || graph::spreads(&space).is_ok());

    let mut window = Window::machine(&counters(5000));
    window.press(Modifiers::NONE, Key::G);
    window.click("Enlarge Graph");
    pan(&mut window, "all in view");
    window.click_all(&["Zoom diagram in"; 8]);
    pan(&mut window, "zoomed in");
}

/// A frame runs from the pointer's event until its triangles are there.
fn pan(window: &mut Window, how: &str) {
    let start = window.node("Diagram").rect().left_top() + vec2(4.0, 4.0);
    let button = |pressed| Event::PointerButton {
        pos: start,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.harness.hover_at(start);
    window.harness.event(button(true));
    window.settle();
    let frame = |number: usize| {
        window.harness.event(Event::PointerMoved(start + vec2(10.0 + (number % 50) as f32, 10.0)));
        let started = Instant::now();
        window.harness.step();
        let output = window.harness.output();
        std::hint::black_box(window.harness.ctx.tessellate(output.shapes.clone(), output.pixels_per_point));
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..FRAMES).map(frame).collect();
    times.sort();
    let [median, most] = [FRAMES / 2, FRAMES * 19 / 20].map(|at| times[at].as_secs_f64() * 1e3);
    println!(
        "{:<56}{median:>10.1} ms, {most:.1} at the 95th percentile",
        format!("a frame of panning 5,001 nodes, {how}")
    );
    window.harness.event(button(false));
    window.settle();
}
