use skep_explore::Verdict;
use skep_simulate::{End, Experiment, Results, Simulation};
use skep_value::Control;

use crate::{TANK, load, story, tank, tank_with};

fn until_idle(simulation: &Simulation) -> Results {
    simulation.run(&Experiment { runs: 2, end: End::Idle, ..Experiment::default() }, 1, |_| ()).unwrap()
}

#[test]
fn an_agenda_that_keeps_growing_ends_the_experiment() {
    let results = until_idle(&tank("'x'", &format!("{{id: 'x', execute: 'a', activating: [{}]}}", "'x',".repeat(999))));
    assert_eq!((results.verdict(), results.runs), (Verdict::Incomplete, 1));
    assert_eq!(results.problems[0].fault.message(), "more than 100,000 activations are waiting");
}

#[test]
fn a_timer_that_is_set_again_and_again_waits_only_once() {
    let ticks = "{id: 'x', execute: 'a', after: 1, activating: ['x', 't']}";
    let timer = "{id: 't', execute: 'b', after: 900000, activationKind: 'single:max'}";
    let experiment = Experiment { runs: 1, end: End::Steps(120_000), ..Experiment::default() };
    let results = tank("'x'", &format!("{ticks}, {timer}")).run(&experiment, 1, |_| ()).unwrap();
    assert_eq!((results.verdict(), results.steps), (Verdict::Holds, 120_000));
}

#[test]
fn a_variable_that_keeps_growing_is_a_cut() {
    let doubling = "{id: 'x', execute: 'a', activating: 'x', updating: {word: '$word ^ $word'}}";
    let results = until_idle(&tank_with("'x'", doubling, r#"variables: {word: '"ab"'}"#));
    assert_eq!(results.problems[0].fault.message(), "this value has over 100000 characters");
}

#[test]
fn runs_in_which_nothing_happens_can_be_cancelled() {
    let (simulation, control) = (load(TANK, "{activations: []}").unwrap(), Control::new());
    control.cancel();
    let results = control.run(|| simulation.run(&Experiment { runs: u64::MAX, ..Experiment::default() }, 1, |_| ()));
    assert_eq!(results.unwrap().stopped.as_deref(), Some("cancelled"));
}

#[test]
fn the_order_of_keys_changes_no_draw() {
    let told = |choices: &str, amounts: &str| {
        let activations = format!(
            "{{id: 'pick', chooseActivation: {{{choices}}}}}, {{id: 'y', execute: 'b', activating: 'pick'}},
             {{id: 'x', execute: 'fill', probabilisticVariables: {{amount: {{{amounts}}}}}, activating: 'pick'}}"
        );
        story(&tank("'pick'", &activations), 30)
    };
    assert_eq!(told("x: 1, y: 2", "'1': 1, '2': 3"), told("y: 2, x: 1", "'2': 3, '1': 1"));
}
