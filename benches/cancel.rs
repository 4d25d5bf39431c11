//! How soon hard work ends once it is told to, in each interface. Takes `WORD…` to run only the inputs named so.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use itertools::Itertools;
use skep_kernel::{Bulky, Checks, Control, Search};

use crate::driver::Window;

const INPUTS: &str = include_str!("models/hard.txt");
/// The work is stopped at each of these times.
const MOMENTS: [Duration; 3] = [Duration::from_millis(300), Duration::from_millis(1100), Duration::from_millis(2500)];
/// Lets abandoned steps end, and their memory be freed.
const REST: Duration = Duration::from_millis(300);

pub fn run(words: &[String]) {
    println!("{:<30}{:>14}{:>14}{:>14}", "milliseconds, worst of three", "library", "command line", "window");
    for line in INPUTS.lines().filter(|line| !line.starts_with('#')) {
        let (name, ty, first, step) = line.splitn(4, " | ").collect_tuple().expect("four fields");
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let machine = format!(
            "MACHINE M DEFINITIONS \"LibraryStrings.def\"; \"LibraryMath.def\" VARIABLES n, v
             INVARIANT n : NATURAL & v : {ty} INITIALISATION n, v := 0, {first}
             OPERATIONS go = BEGIN n := n + 1 || {step} END END"
        );
        print!("{name:<30}");
        for interface in [in_library, in_shell, in_window] {
            let delays = MOMENTS.iter().map(|&moment| interface(&machine, moment));
            let worst = delays.inspect(|_| std::thread::sleep(REST)).max().unwrap_or_default();
            print!("{:>14.0}", worst.as_secs_f64() * 1e3);
        }
        println!();
    }
}

/// Until the search returns.
fn in_library(machine: &str, moment: Duration) -> Duration {
    let model = crate::model(machine);
    let (mut search, started) = (Bulky::from(Search::new(&model, Checks::of(&model))), Instant::now());
    let outcome = Control::new().with_time_limit(moment).run(|| search.run(|_| ()));
    assert!(outcome.interruption.is_some(), "it ended by itself");
    started.elapsed().saturating_sub(moment)
}

/// Until the result is printed. The system may take longer to free the process's memory.
fn in_shell(machine: &str, moment: Duration) -> Duration {
    let file = tempfile::Builder::new().suffix(".mch").tempfile().unwrap();
    std::fs::write(&file, machine).unwrap();
    let (started, mut skep) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_skep")));
    skep.args(["check", "--json", "--time-limit", &moment.as_secs_f64().to_string()]).arg(file.path());
    let mut child = skep.stdout(Stdio::piped()).spawn().unwrap();
    let result = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let elapsed = started.elapsed();
    assert_eq!(child.wait().unwrap().code(), Some(3), "{result}");
    elapsed.saturating_sub(moment)
}

/// Until a frame shows that both the check and the listing of the operations have stopped.
fn in_window(machine: &str, moment: Duration) -> Duration {
    let mut window = Window::new();
    window.drop_file(&window.write("M.mch", machine));
    window.draw_until(|window| window.has("Not checked"));
    window.harness.key_press(Key::F5);
    let started = Instant::now();
    window.draw_until(|_| {
        std::thread::sleep(Duration::from_millis(15));
        started.elapsed() >= moment
    });
    let stopped = Instant::now();
    window.harness.key_press_modifiers(Modifiers::SHIFT, Key::F5);
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Period);
    window.draw_until(|window| window.mentions("Paused at") && !window.has("Stop"));
    stopped.elapsed()
}
