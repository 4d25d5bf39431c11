//! Every feature through the library, the command line and the window, at a usual size and at ten times that.
//!
//! The command line's time is that of the whole process. The other two start from an open model, unless opening is the
//! job. The window's runs from the last input until a frame shows the result. Takes `FEATURE…` to run only those.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use skep_kernel::analysis::{Analysis, Table};
use skep_kernel::graph::{self, Drawing, Lens, Quotient};
use skep_kernel::picture::{self, Picture, story};
use skep_kernel::simulate::{Experiment, Simulation};
use skep_kernel::temporal::{self, Logic, Property, Question, Refinement};
use skep_kernel::validation::{Runner, Status};
use skep_kernel::{
    Animator, Checks, Disk, Model, Notation, Outline, Project, Search, Settings, Timeline, Trace, Verdict, load,
};

use crate::driver::Window;
use crate::kernel::{first_state, open, walk};
use crate::machines::{counters, dials, repeated, shapes};

const RUNS: usize = 3;
const RESPONSE: &str = "WF(one) => G ({a = 0} => F {a = 9})";

/// Its name, what its size counts, the usual size, and its job for a size.
type Feature = (&'static str, &'static str, usize, fn(usize) -> Job);
/// Gets the model and its folder, and says whether the result is the right one.
type Call = Box<dyn Fn(&Model, &Path) -> bool>;

const FEATURES: [Feature; 12] = [
    ("open", "variables and operations", 200, opening),
    ("step", "random steps", 5000, stepping),
    ("check", "states", 200_000, checking),
    ("eval", "candidates", 200_000, evaluating),
    ("replay", "steps", 5000, replaying),
    ("render", "shapes", 800, rendering),
    ("graph", "nodes", 500, drawing),
    ("analyse", "operations", 20, analysing),
    ("temporal", "states", 200_000, judging),
    ("refinement", "states", 50_000, comparing),
    ("simulate", "runs", 1000, simulating),
    ("validate", "obligations", 20, validating),
];

/// One piece of work, and how to ask each interface for it.
struct Job {
    /// The text of `M.mch`.
    machine: String,
    other_file: Option<(&'static str, String)>,
    library: Call,
    /// All that follows ` -- ` is one argument.
    command: String,
    /// Ends with the input that starts the work.
    window: Box<dyn Fn(&mut Window)>,
    /// What the window then says.
    shown: String,
}

pub fn run(chosen: &[String]) {
    println!("{:<46}{:^20}{:^20}{:^20}", "milliseconds, best of three", "library", "command line", "window");
    println!("{:<46}{}", "", format!("{:>10}{:>10}", "usual", "10 x").repeat(3));
    for (name, unit, size, job) in FEATURES.into_iter().filter(|it| chosen.is_empty() || chosen.contains(&it.0.into()))
    {
        let jobs = [job(size), job(10 * size)];
        print!("{name:<12}{:<34}", format!("{size} {unit}"));
        for (interface, job) in itertools::iproduct!([Job::in_library, Job::in_shell, Job::in_window], &jobs) {
            let best = || (0..RUNS).map(|_| interface(job, &mut job.lay_out())).min().unwrap_or_default();
            match catch_unwind(AssertUnwindSafe(best)) {
                Ok(best) => print!("{:>10.1}", best.as_secs_f64() * 1e3),
                Err(_) => print!("{:>10}", "failed"),
            }
        }
        println!();
    }
}

impl Job {
    /// A new window, with the files in its folder.
    fn lay_out(&self) -> Window {
        let window = Window::new();
        window.write("M.mch", &self.machine);
        self.other_file.iter().for_each(|(name, text)| _ = window.write(name, text));
        window
    }

    fn in_library(&self, window: &mut Window) -> Duration {
        let model = load(&window.path("M.mch"), &Disk, &Settings::default()).unwrap();
        let started = Instant::now();
        assert!((self.library)(&model, &window.path("")), "the library fails at {}", self.command);
        started.elapsed()
    }

    fn in_shell(&self, window: &mut Window) -> Duration {
        let (started, mut skep) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_skep")));
        let mut parts = self.command.split(" -- ");
        skep.args(parts.next().unwrap().split(' ')).args(parts);
        let output = skep.current_dir(window.path("")).output().unwrap();
        assert!(output.status.success(), "{}: {output:?}", self.command);
        started.elapsed()
    }

    fn in_window(&self, window: &mut Window) -> Duration {
        (self.window)(window);
        let (started, mut was_idle) = (Instant::now(), false);
        window.draw_until(|window| {
            let is_idle = window.harness.state().is_idle();
            // Frames must not take a core from the work.
            std::thread::sleep(if is_idle { Duration::ZERO } else { started.elapsed() / 40 });
            std::mem::replace(&mut was_idle, is_idle) && is_idle
        });
        let elapsed = started.elapsed();
        window.settle();
        let values = window.harness.query_all_by(|node| node.value().is_some_and(|it| it.contains(&self.shown)));
        assert!(window.mentions(&self.shown) || values.count() > 0, "the window does not say {}", self.shown);
        elapsed
    }
}

/// Opens a file, and gives a command from the palette, and then the text that it asks for.
fn asking(file: &'static str, command: &'static str, text: Option<String>) -> Box<dyn Fn(&mut Window)> {
    Box::new(move |window| {
        window.open(&window.path(file));
        window.press(Modifiers::COMMAND, Key::K);
        window.type_text(command);
        if let Some(text) = &text {
            window.press(Modifiers::NONE, Key::Enter);
            window.type_text(text);
        }
        window.harness.key_press(Key::Enter);
    })
}

fn dropping_the_model(window: &mut Window) {
    window.drop_file(&window.path("M.mch"));
}

fn opening(count: usize) -> Job {
    let text = dials(count);
    Job {
        machine: text.clone(),
        other_file: None,
        library: Box::new(move |_, _| open(&text) == count),
        command: "eval --model M.mch d0".into(),
        window: Box::new(dropping_the_model),
        shown: "turn0".into(),
    }
}

fn stepping(steps: usize) -> Job {
    Job {
        machine: dials(10),
        other_file: None,
        library: Box::new(move |model, _| walk(&Animator::new(model)).take(steps).count() == steps),
        command: format!("simulate M.mch --runs 1 --invariant --steps {steps}"),
        window: asking("M.mch", "Random steps", Some(steps.to_string())),
        shown: format!("Step {0} of {0}", skep_kernel::grouped(steps + 1)),
    }
}

fn checking(states: usize) -> Job {
    Job {
        machine: counters(states),
        other_file: None,
        library: Box::new(|model, _| Search::new(model, Checks::of(model)).run(|_| ()).verdict() == Verdict::Holds),
        command: "check M.mch".into(),
        window: asking("M.mch", "Check the model", None),
        shown: skep_kernel::counted(states + 1, "state"),
    }
}

fn evaluating(candidates: usize) -> Job {
    let (text, count) = (format!("card({{x | x : 1..{candidates} & (x * x) mod 8 = 1}})"), candidates / 2);
    Job {
        machine: dials(10),
        other_file: None,
        command: format!("eval --model M.mch -- {text}"),
        window: asking("M.mch", "Evaluate a formula", Some(text.clone())),
        library: Box::new(move |model, _| {
            let animator = Animator::new(model);
            animator.answer(&text, &first_state(&animator)).unwrap().0.unwrap().value == count.into()
        }),
        shown: count.to_string(),
    }
}

fn replaying(steps: usize) -> Job {
    let turns = repeated(r#"{"name": "turn3", "params": {"by": "2"}}"#, steps, ",\n");
    let trace = format!(r#"{{"transitionList": [{{"name": "$initialise_machine"}}, {turns}]}}"#);
    Job {
        machine: dials(10),
        other_file: Some(("T.prob2trace", trace)),
        library: Box::new(|model, folder| {
            let outline = Outline::linear("", Trace::load(&folder.join("T.prob2trace")).unwrap().steps);
            Timeline::replay(&Animator::new(model), &outline, Notation::Ascii).is_faithful()
        }),
        command: "replay M.mch T.prob2trace".into(),
        window: Box::new(|window| {
            window.open(&window.path("M.mch"));
            window.drop_file(&window.path("T.prob2trace"));
        }),
        shown: format!("Step {0} of {0}", skep_kernel::grouped(steps + 1)),
    }
}

fn rendering(count: usize) -> Job {
    Job {
        machine: shapes(count),
        other_file: None,
        library: Box::new(|model, _| {
            let animator = Animator::new(model);
            let story = story(&Timeline::of(walk(&animator).take(1)));
            Picture::load(model, None, Arc::new(Disk)).export(&animator, &story, picture::Format::Png).is_ok()
        }),
        command: "render M.mch -o M.png".into(),
        window: Box::new(dropping_the_model),
        shown: "Fit picture".into(),
    }
}

fn drawing(nodes: usize) -> Job {
    Job {
        machine: counters(nodes),
        other_file: None,
        library: Box::new(|model, _| {
            let space = crate::graph::explored(model);
            let diagram = Quotient::new(&space, &Lens::default()).unwrap().diagram(&space, Notation::Ascii).unwrap();
            Drawing::new(diagram).unwrap().export(graph::Format::Svg, &Default::default()).is_ok()
        }),
        command: "graph M.mch -o M.svg".into(),
        window: asking("M.mch", "Show the whole state space", None),
        shown: "Fit diagram".into(),
    }
}

/// The window works out only the cells in view.
fn analysing(operations: usize) -> Job {
    Job {
        machine: dials(operations),
        other_file: None,
        library: Box::new(|model, _| {
            let mut analysis = Analysis::new(model).unwrap();
            [Table::Enabling, Table::Independence]
                .into_iter()
                .all(|it| analysis.table(it, false, Notation::Ascii).is_ok())
        }),
        command: "analyse M.mch".into(),
        window: asking("M.mch", "Show the independence matrix", None),
        shown: "turn0, turn1: independent".into(),
    }
}

fn judging(states: usize) -> Job {
    Job {
        machine: counters(states),
        other_file: None,
        library: Box::new(|model, _| {
            let property = Property::read(model, Logic::Ltl, RESPONSE).unwrap();
            temporal::check(&property, &Default::default(), |_| ()).verdict == Verdict::Holds
        }),
        command: format!("check M.mch --ltl -- {RESPONSE}"),
        window: asking("M.mch", "Write a temporal formula", Some(RESPONSE.into())),
        shown: skep_kernel::counted(states + 1, "state"),
    }
}

fn comparing(states: usize) -> Job {
    Job {
        machine: counters(states),
        other_file: Some(("R.ref", counters(states).replace("MACHINE M", "REFINEMENT R REFINES M"))),
        library: Box::new(|model, folder| {
            let concrete = load(&folder.join("R.ref"), &Disk, &Settings::default()).unwrap();
            Refinement::new(&concrete, model).unwrap().check(Question::default(), |_| ()).verdict() == Verdict::Holds
        }),
        command: "refines R.ref".into(),
        window: asking("R.ref", "Check the refinement", None),
        shown: "Refinement verdict".into(),
    }
}

fn simulating(runs: usize) -> Job {
    Job {
        machine: dials(10),
        other_file: None,
        library: Box::new(move |model, _| {
            let experiment = Experiment { runs: runs as u64, statistics: true, ..Experiment::default() };
            Simulation::load(model, "".as_ref(), &Disk).unwrap().run(&experiment, 0, |_| ()).is_ok()
        }),
        command: format!("simulate M.mch --runs {runs}"),
        window: Box::new(move |window| {
            window.open(&window.path("M.mch"));
            window.click_all(&["Monte Carlo", "Number of runs"]);
            window.press(Modifiers::COMMAND, Key::A);
            window.type_text(&runs.to_string());
            window.harness.key_press(Key::Enter);
        }),
        shown: skep_kernel::counted(runs, "run"),
    }
}

fn validating(count: usize) -> Job {
    let requirements = repeated(r##"(id: "R#", text: "", obligations: [(id: "O#", formula: "T#")])"##, count, ",");
    let tasks = repeated(r#"(id: "T#", technique: Invariant("a + d /= -1 - #"))"#, count, ",");
    let project =
        format!(r#"(version: 2, model: "M.mch", validation: (requirements: [{requirements}], tasks: [{tasks}]))"#);
    Job {
        machine: counters(10_000),
        other_file: Some(("P.skep", project)),
        library: Box::new(|_, folder| {
            let (project, _) = Project::load(&folder.join("P.skep")).unwrap();
            let results = Runner::new(&project).judge_all(&project.validation.agenda(), &mut |_, _| ());
            results.overall(&project.validation) == Status::Passed
        }),
        command: "validate P.skep".into(),
        window: asking("P.skep", "Validate all requirements", None),
        shown: format!("{count} passed"),
    }
}
