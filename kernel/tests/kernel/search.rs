//! Limits, interruptions and orders.

use std::time::Duration;

use skep_kernel::{Animator, Checks, Control, FaultKind, Filter, Notation, Order, Search, Verdict};

use crate::{exhaustive, explore, model};

/// 4,097 states, with one violation seven steps deep.
const GRID: &str = "MACHINE Main DEFINITIONS HEURISTIC_FUNCTION == -card(s /\\ 1..6) VARIABLES s
    INVARIANT s <: 1..12 & s /= 1..6 INITIALISATION s := {}
    OPERATIONS add(x) = PRE x : 1..12 THEN s := s \\/ {x} END END";

#[test]
fn a_stated_range_is_broken_by_the_first_value_outside_it() {
    for (range, step, steps) in [
        ("x >= 0 & x <= 5", 1, 6),
        ("0 <= x & 5 > x", 1, 5),
        ("x > -3 & x < 8", 1, 8),
        ("x > -3 & x < 8", -1, 3),
        ("x : -9..9 & -4 < x", -1, 4),
        ("x : {0, 1, 2, 4}", 1, 3),
        ("x : NATURAL & x <= 7", 1, 8),
        ("x >= 1 & x <= 0", 1, 0),
    ] {
        let model = model(&format!(
            "MACHINE Main VARIABLES x INVARIANT {range} INITIALISATION x := 0 OPERATIONS go = x := x + {step} END"
        ));
        assert_eq!(explore(&model, Checks::of(&model)).findings[0].trace.len(), 1 + steps, "{range}");
    }
}

#[test]
fn a_limited_search_is_incomplete_and_resumes() {
    let model = model(GRID);
    for order in [Order::BreadthFirst, Order::DepthFirst] {
        let mut search =
            Search::new(&model, Checks { max_states: Some(5), invariant: false, order, ..exhaustive(&model) });
        assert_eq!(search.run(|_| ()).verdict(), Verdict::Incomplete);
        search.set_limits(None, Some(3));
        let shallow = search.run(|_| ());
        assert_eq!((shallow.verdict(), shallow.progress.depth), (Verdict::Incomplete, 3));
        search.set_limits(None, None);
        let outcome = search.run(|_| ());
        assert_eq!(
            (outcome.verdict(), outcome.progress.states, outcome.progress.transitions),
            (Verdict::Holds, 4097, 49153)
        );
    }
}

#[test]
fn a_heuristic_leads_straight_to_the_violation() {
    let model = model(GRID);
    let order = Order::Heuristic(model.machine().heuristic.clone().unwrap());
    let outcome = explore(&model, Checks { order, ..Checks::of(&model) });
    assert_eq!((outcome.verdict(), outcome.progress.expanded), (Verdict::Violated, 7));
}

#[test]
fn endless_work_is_interrupted_and_decides_nothing() {
    let endless = [
        "OPERATIONS up = x := x + 1",
        "OPERATIONS spin = WHILE x < 10**15 DO x := x + 1 INVARIANT x >= 0 VARIANT 10**15 - x END",
        "OPERATIONS seek = ANY s WHERE s <: 1..200 & size(TO_STRING(s)) = 0 THEN skip END",
    ];
    for operations in endless {
        let model =
            model(&format!("MACHINE Main VARIABLES x INVARIANT x : NATURAL INITIALISATION x := 0 {operations} END"));
        let outcome =
            Control::new().with_time_limit(Duration::from_millis(50)).run(|| explore(&model, Checks::of(&model)));
        assert_eq!(outcome.verdict(), Verdict::Incomplete, "{operations}");
        assert_eq!(outcome.interruption.map(|fault| fault.kind()), Some(FaultKind::Interrupted));
    }
}

#[test]
fn a_violation_is_reported_although_an_operation_never_ends_there() {
    let model = model(
        "MACHINE Main VARIABLES x INVARIANT x : NATURAL & x /= 1 INITIALISATION x := 0 OPERATIONS up = x := x + 1;
         spin = WHILE x > 0 & x < 10**15 DO x := x + 1 INVARIANT x >= 0 VARIANT 10**15 - x END END",
    );
    let first = explore(&model, Checks::of(&model));
    let all = Control::new().with_time_limit(Duration::from_secs(1)).run(|| explore(&model, exhaustive(&model)));
    assert_eq!([&first, &all].map(|it| it.findings[0].trace.len()), [2, 2]);
    assert!(first.interruption.is_none() && all.interruption.is_some());
}

#[test]
fn steps_come_lazily_and_typed_values_pass_the_window() {
    let model = model(
        "MACHINE Main OPERATIONS any(s) = PRE s <: 1..100 THEN skip END; big(n) = PRE n : NATURAL THEN skip END;
         never(n) = PRE n : 1..3 & n /= 2 & n > 7 THEN skip END END",
    );
    let animator = Animator::new(&model);
    let state = animator.steps(&animator.root(), animator.actions(&animator.root())[0], 1).steps.remove(0).target;
    let actions = animator.actions(&state);
    let some = animator.steps(&state, actions[0], 3);
    assert_eq!((some.steps.len(), some.more), (3, true));
    assert_eq!(animator.steps(&state, actions[1], 99).faults[0].kind(), FaultKind::Cut);
    let typed = animator
        .steps_where(&state, actions[1], &Filter { arguments: vec!["10**6".into()], ..Filter::default() }, 9)
        .unwrap();
    assert_eq!((animator.label(&typed.steps[0], Notation::Ascii), typed.faults.len()), ("big(1000000)".into(), 0));
    let blocker = animator.blocker(&state, actions[2]).unwrap();
    assert_eq!([&blocker.given[0], &blocker.formula].map(|it| model.print(it, Notation::Ascii)), ["n : 1..3", "n > 7"]);
}
