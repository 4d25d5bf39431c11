//! Simulations of small machines, against what can be worked out by hand.

mod experiments;
mod files;
mod limits;
mod scheduling;

use std::collections::HashMap;

use itertools::Itertools;
use skep_eval::{Model, Settings};
use skep_model::Report;
use skep_simulate::{End, Experiment, Simulation, TimedRun};
use skep_syntax::Notation;

const TANK: &str = "MACHINE Tank VARIABLES level INVARIANT level : 0..5 INITIALISATION level := 0 OPERATIONS
    a = skip; b = skip; c = skip;
    fill(amount) = PRE amount : 1..6 THEN level := level + amount END;
    drain = PRE level > 0 THEN level := level - 1 END;
    set(to) = PRE to : INTEGER THEN level := to END;
    leak = level :: NATURAL;
    twice = BEGIN level :: 1..3; level := 2 * level END;
    halve = level := 6 / level END";

fn model(text: &str) -> Model {
    let files = HashMap::from([("M.mch".into(), text.to_owned())]);
    let (machine, report) = skep_model::load_machine("M.mch".as_ref(), &files).unwrap();
    Model::new(machine, report, &Settings::default()).unwrap()
}

fn load(machine: &str, json: &str) -> Result<Simulation, Report> {
    Simulation::load(&model(machine), "sim.json".as_ref(), &HashMap::from([("sim.json".into(), json.to_owned())]))
}

/// A simulation of the tank whose initialisation schedules `first`. `more` are further top-level members.
fn tank_with(first: &str, activations: &str, more: &str) -> Simulation {
    let start = format!("{{id: '$initialise_machine', execute: '$initialise_machine', activating: [{first}]}}");
    load(TANK, &format!("{{activations: [{start}, {activations}], {more}}}")).unwrap()
}

fn tank(first: &str, activations: &str) -> Simulation {
    tank_with(first, activations, "")
}

/// Such as `a@0 fill(2)@100`, without the initialisation.
fn told(simulation: &Simulation, run: &TimedRun) -> String {
    let steps = run.steps.iter().map(|step| step.label(simulation.model(), Notation::Ascii)).zip(&run.times);
    steps.filter(|(label, _)| label != "INITIALISATION").map(|(label, time)| format!("{label}@{time}")).join(" ")
}

fn first_run(simulation: &Simulation, steps: u64) -> TimedRun {
    simulation.replay(&Experiment { end: End::Steps(steps + 1), ..Experiment::default() }, 1).unwrap()
}

fn story(simulation: &Simulation, steps: u64) -> String {
    let run = first_run(simulation, steps);
    assert!(run.halt.is_none(), "{:?}", run.halt);
    told(simulation, &run)
}
