//! No result depends on the number of threads.

use skep_kernel::{Checks, FindingKind, Model, Outcome, StateSpace, Verdict};

use crate::{exhaustive, explore, model};

/// Three counters up to `top`, each of whose steps solves for a number up to `effort`.
fn counters(top: u32, effort: u32, invariant: &str) -> Model {
    let step = |name| {
        format!(
            "{name}_up = SELECT {name} < {top} & !n.(n : 1..{effort} => n * n + x + y + z > 0) THEN {name} := {name} + 1 END"
        )
    };
    model(&format!(
        "MACHINE Main VARIABLES x, y, z INVARIANT {invariant} INITIALISATION x, y, z := 0, 0, 0 OPERATIONS {} END",
        ["x", "y", "z"].map(step).join("; ")
    ))
}

fn alike(model: &Model, checks: Checks) -> Outcome {
    let [one, three] = [1, 3].map(|threads| explore(model, Checks { threads, ..checks.clone() }));
    let found = |it: &Outcome| Vec::from_iter(it.findings.iter().map(|it| (it.kind, it.trace.clone())));
    assert_eq!((one.progress, found(&one), &one.interruption), (three.progress, found(&three), &three.interruption));
    three
}

#[test]
fn counts_traces_and_limits_are_the_same() {
    for (top, effort) in [(20, 10), (3, 3000)] {
        let model =
            counters(top, effort, &format!("x : 0..{top} & y : NATURAL & z : NATURAL & x + y + z /= {}", 2 * top));
        let (first, whole) = (alike(&model, Checks::of(&model)), alike(&model, exhaustive(&model)));
        assert_eq!((first.findings[0].trace.len(), first.is_exhausted()), (2 * top as usize + 1, false));
        let states = (top as usize + 1).pow(3) + 1;
        assert_eq!((whole.progress.states, whole.is_exhausted()), (states, true));
        assert!(!alike(&model, Checks { max_states: Some(states / 2), ..exhaustive(&model) }).is_exhausted());
        assert_eq!(
            alike(&model, Checks { max_depth: Some(top as usize), ..exhaustive(&model) }).progress.depth,
            top as usize
        );
    }
}

#[test]
fn a_value_outside_its_range_loses_no_state_or_edge() {
    let model = counters(16, 20, "x : 0..15 & y >= 0 & y <= 16 & z : 0..16");
    let outcome = alike(&model, exhaustive(&model));
    assert_eq!((outcome.progress.states, outcome.findings[0].trace.len()), (17 * 17 * 17 + 1, 17));
    let [one, three] = [1, 3].map(|threads| {
        let mut space = StateSpace::new(&model, &Checks { threads, ..Checks::of(&model) }, &[]).unwrap();
        [3000, usize::MAX].into_iter().for_each(|most| space.explore(most).unwrap());
        Vec::from_iter(space.ids().map(|id| (space.edges(id).to_vec(), space.marks(id))))
    });
    assert!(one == three && one.len() == outcome.progress.states);
}

#[test]
fn a_violation_is_reported_although_later_states_never_end() {
    let model = model(
        "MACHINE Main VARIABLES x INVARIANT x : NATURAL & x /= 0 INITIALISATION x :: 0..9000
         OPERATIONS spin = WHILE x > 0 & x < 10**15 DO x := x + 1 INVARIANT x >= 0 VARIANT 10**15 - x END;
         slow = ANY n WHERE n : 1..9000 & n * n = x + 1 THEN skip END END",
    );
    assert_eq!(alike(&model, Checks::of(&model)).findings[0].kind, FindingKind::Invariant);
}

#[test]
fn a_run_that_ends_at_the_mass_of_its_successors_is_taken_up_again() {
    let model = model(
        "MACHINE Main VARIABLES x, y INVARIANT x : 0..1499 & y : 0..19999 INITIALISATION x :: 0..1499 || y := 0
         OPERATIONS fan = SELECT x >= 1400 & y = 0 THEN x := 0 || y :: 0..19999 END END",
    );
    let outcome = alike(&model, Checks { deadlock: false, ..Checks::of(&model) });
    assert_eq!(
        (outcome.verdict(), outcome.progress.states, outcome.progress.transitions),
        (Verdict::Holds, 21_500, 2_001_500)
    );
}
