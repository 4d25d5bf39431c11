//! `cargo bench` times every feature in every interface. `cargo bench -- GROUP [ARGUMENT…]` looks closer at one part.

mod analysis;
mod cancel;
#[path = "../tests/window/driver.rs"]
mod driver;
mod event_b;
mod features;
mod graph;
mod kernel;
mod machines;
mod monte_carlo;
mod obligations;
mod picture;
mod temporal;
mod window;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use skep_kernel::{Model, Settings, load_text};

// The allocator of the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Group = fn(&[String]);

const GROUPS: [(&str, Group); 11] = [
    ("features", features::run),
    ("cancel", cancel::run),
    ("kernel", |_| kernel::run()),
    ("event-b", |_| event_b::run()),
    ("analysis", |_| analysis::run()),
    ("temporal", temporal::run),
    ("simulation", |_| monte_carlo::run().unwrap_or_else(|report| panic!("{report}"))),
    ("obligations", |_| obligations::run()),
    ("picture", picture::run),
    ("graph", graph::run),
    ("window", window::run),
];

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with("--")));
    let chosen = arguments.first().map_or("features", String::as_str);
    match GROUPS.iter().find(|(name, _)| *name == chosen) {
        Some((_, run)) => run(arguments.get(1..).unwrap_or_default()),
        None => panic!("the groups are {:?}", GROUPS.map(|(name, _)| name)),
    }
}

/// Cargo runs a benchmark in its package's folder, so paths are taken from the workspace.
fn in_workspace(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn model(text: &str) -> Model {
    load_text(text, &Settings::default()).unwrap_or_else(|report| panic!("{report}"))
}

/// The time and the remark of the fastest run.
fn best(runs: usize, mut work: impl FnMut() -> String) -> (Duration, String) {
    let runs = (0..runs).map(|_| (Instant::now(), work())).map(|(started, remark)| (started.elapsed(), remark));
    runs.min().unwrap_or_default()
}

fn print(name: &str, (elapsed, remark): (Duration, String)) {
    println!("{name:56}{:10.1} ms  {remark}", elapsed.as_secs_f64() * 1e3);
}

/// Prints the best of three runs.
fn time(name: &str, work: impl FnMut() -> String) {
    print(name, best(3, work));
}

/// For work that cannot be repeated, or takes long.
fn time_once(name: &str, work: impl FnMut() -> String) {
    print(name, best(1, work));
}
