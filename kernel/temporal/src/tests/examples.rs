//! Verdicts that follow from the definitions by hand.

use skep_explore::Animator;
use skep_explore::Verdict::{self, Holds, Incomplete, Violated};

use super::{judge, labels, load, read, successors};
use crate::{Automaton, Ending, Logic, Monitor, Options, check};

const DESK: &str = "MACHINE Desk VARIABLES asked, open INVARIANT asked : BOOL & open : BOOL
INITIALISATION asked, open := FALSE, FALSE
OPERATIONS ask = SELECT asked = FALSE THEN asked := TRUE END; swing = open := bool(open = FALSE);
  serve = SELECT asked = TRUE & open = TRUE THEN asked := FALSE END END";

fn counter(operations: &str) -> skep_eval::Model {
    load(&format!("MACHINE M VARIABLES n INVARIANT n : INTEGER INITIALISATION n := 0 OPERATIONS {operations} END"))
}

fn assert_verdicts(model: &skep_eval::Model, logic: Logic, cases: &[(&str, Verdict)]) {
    for &(text, verdict) in cases {
        let judgement = judge(model, logic, text);
        assert_eq!(judgement.verdict, verdict, "{text} {}", judgement.summary());
    }
}

#[test]
fn a_flickering_chance_needs_strong_fairness() {
    let (model, response) = (load(DESK), "G([ask] => F [serve])");
    let evidence = judge(&model, Logic::Ltl, &format!("WF(serve) => {response}")).evidence.unwrap();
    assert_eq!(labels(&model, &evidence.trace), "INITIALISATION ask swing swing");
    assert_eq!(evidence.summary(), "`F [serve]` is false after step 1, and steps 3 to 4 repeat for ever");
    assert_verdicts(
        &model,
        Logic::Ltl,
        &[(&format!("SF(serve) => {response}"), Holds), (&format!("SEF => {response}"), Holds)],
    );
}

#[test]
fn a_path_ends_in_a_deadlock_without_stuttering() {
    let model = counter("up = SELECT n < 2 THEN n := n + 1 END");
    let cases = [
        ("G X true", Violated),
        ("FG {n = 2}", Holds),
        ("GF [up]", Violated),
        ("XX not X true", Holds),
        ("SF(up) => F {n = 3}", Violated),
    ];
    assert_verdicts(&model, Logic::Ltl, &cases);
    assert_eq!(judge(&model, Logic::Ltl, "GF [up]").evidence.unwrap().ending, Ending::Stop);
    assert_verdicts(&model, Logic::Ctl, &[("EG true", Holds), ("EF AX false", Holds), ("AG EX true", Violated)]);
}

#[test]
fn an_endless_space_gives_its_violations_and_never_a_false_assurance() {
    let model = counter("up = n := n + 1; back = SELECT n = 3000 THEN n := 5 END");
    let cases =
        [("G {n < 900}", Violated), ("F {n = 3001}", Violated), ("G {n >= 0}", Incomplete), ("F {n = 9}", Holds)];
    assert_verdicts(&model, Logic::Ltl, &cases);
    let cases = [
        ("EF {n = 4000}", Holds),
        ("AF {n = 3001}", Violated),
        ("AG {n >= 0}", Incomplete),
        ("EF {n < 0}", Incomplete),
    ];
    assert_verdicts(&model, Logic::Ctl, &cases);
}

#[test]
fn a_long_loop_is_found_in_a_space_too_wide_to_finish() {
    let model = load(
        "MACHINE M VARIABLES n, bits INVARIANT n : 0..39 & bits <: 1..40 INITIALISATION n, bits := 0, {}
         OPERATIONS step(b) = PRE b <: {n + 1} & n < 39 THEN n, bits := n + 1, bits \\/ b END;
           reset = SELECT n = 39 THEN n, bits := 0, {} END END",
    );
    assert_eq!(judge(&model, Logic::Ltl, "FG {n > 0}").evidence.unwrap().trace.len(), 41);
}

#[test]
fn what_is_cut_or_undefined_decides_nothing() {
    let model = counter("set(k) = PRE k : INTEGER & k * k mod 7 = 1 & n = 0 THEN n := k END; rest = skip");
    assert_verdicts(
        &model,
        Logic::Ltl,
        &[("G {n < 100}", Incomplete), ("G {n < 1}", Violated), ("G not [set(6)]", Violated)],
    );
    assert_verdicts(&model, Logic::Ctl, &[("EF {n > 100}", Incomplete), ("EX {n = 1}", Holds)]);
    let model = counter("flip = n := 1 - n");
    assert_verdicts(&model, Logic::Ltl, &[("G {1 / n = 1}", Incomplete), ("G ({n /= 0} => {1 / n = 1})", Holds)]);
    let model = counter("split = n := 1 / n");
    assert_verdicts(&model, Logic::Ltl, &[("deadlock", Incomplete), ("not deadlock", Incomplete), ("error", Holds)]);
}

#[test]
fn outputs_and_the_current_state_are_atoms() {
    let model = counter("r <-- draw = r :: {0, n}; up = n := (n + 1) mod 3");
    assert_verdicts(&model, Logic::Ltl, &[("G (det_output <=> {n = 0})", Holds), ("G not current", Holds)]);
    let animator = Animator::new(&model);
    let start = successors(&animator, &animator.root()).remove(0).target;
    let one = successors(&animator, &start).pop().unwrap().target;
    let verdict = |text, options: Options| check(&read(&model, Logic::Ltl, text), &options, |_| ()).verdict;
    assert_eq!(verdict("G (current <=> {n = 1})", Options { current: Some(one.clone()), ..Options::default() }), Holds);
    assert_eq!(verdict("{n = 1} & not Y true", Options { start: one, ..Options::default() }), Holds);
}

#[test]
fn a_definition_can_hide_a_quantified_name() {
    let model = load("MACHINE M DEFINITIONS hit == (n = k) VARIABLES n INVARIANT n : NAT INITIALISATION n := 1 END");
    assert_verdicts(&model, Logic::Ltl, &[("#k.({k : 1..2} & {hit})", Holds), ("!k.({k : 0..1} => {hit})", Violated)]);
}

#[test]
fn constants_that_a_formula_tells_apart_are_not_merged() {
    let model = load("MACHINE M SETS S CONSTANTS c PROPERTIES c : S OPERATIONS go(s) = PRE s = c THEN skip END END");
    let cases = [
        ("{c = S1}", Violated),
        ("{c = S2}", Violated),
        ("[go(S1)]", Violated),
        ("[go(S2)]", Violated),
        ("[go(c)]", Holds),
    ];
    assert_verdicts(&model, Logic::Ltl, &cases);
}

#[test]
fn a_promise_that_is_never_called_in_is_vacuous() {
    let model = load(DESK);
    let vacuity = |logic, text| judge(&model, logic, text).vacuity;
    assert!(vacuity(Logic::Ltl, "SF(serve) => G([ask] => F [serve])").len() <= 1);
    assert_eq!(vacuity(Logic::Ltl, "G([serve] => O [ask])"), [""; 0]);
    assert!(vacuity(Logic::Ltl, "G(deadlock => F [serve])")[0].starts_with("`F [serve]` is never put to the test"));
    assert!(
        vacuity(Logic::Ctl, "AG(deadlock => AF e(serve))")[0].starts_with("`AF e(serve)` is never put to the test")
    );
    let barren = load("MACHINE M VARIABLES n INVARIANT n : NAT INITIALISATION n :: 1..0 END");
    assert_eq!(judge(&barren, Logic::Ltl, "false").vacuity, ["the machine has no initial state"]);
}

#[test]
fn the_automaton_follows_a_run() {
    let model = load(DESK);
    let (animator, property) = (Animator::new(&model), read(&model, Logic::Ltl, "G([ask] => F [serve])"));
    let trace = judge(&model, Logic::Ltl, "G not [serve]").evidence.unwrap().trace;
    assert_eq!(labels(&model, &trace), "INITIALISATION ask swing serve");
    let states =
        Automaton::new(&property, true).unwrap().follow(&Monitor::new(&property), &animator, &animator.root(), &trace);
    assert_eq!(states, [[0], [0], [1], [1], [0]]);
}

#[test]
fn a_range_may_depend_on_a_name_that_has_no_values() {
    let judgement = judge(&load("MACHINE M END"), Logic::Ltl, "!x.({x : 1..0} => !y.({y : 1..x} => {y = 0}))");
    assert_eq!(judgement.verdict, Holds);
}

#[test]
fn an_assumption_that_is_undefined_proves_nothing() {
    let cases = [
        ("WF(go(1)) & WF(go(1 / n)) => F {n = 5}", Incomplete),
        ("SF(go(1)) & SF(go(1 / n)) => F {n = 5}", Incomplete),
    ];
    assert_verdicts(&counter("go(x) = PRE x = 1 THEN skip END"), Logic::Ltl, &cases);
}
