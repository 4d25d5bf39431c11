//! Enormous values are refused, and whatever runs long can be stopped.

use std::time::Duration;

use skep_eval::{Frame, Layout};
use skep_kernel::{Animator, Control, Expression, FaultKind, Notation, Query, State, Value};

use crate::{evaluate, exhaustive, explore, model};

/// Why a loop that assigns `next` to `v` again and again was cut.
fn cut_of_loop(first: &str, next: &str) -> String {
    let model = model(&format!(
        "MACHINE Main OPERATIONS grow = VAR v, i IN v := {first}; i := 0;
           WHILE 1 = 1 DO v := {next}; i := i + 1 INVARIANT 1 = 1 VARIANT 10**9 - i END END END"
    ));
    let outcome = explore(&model, exhaustive(&model));
    assert!(outcome.findings.is_empty());
    outcome.cuts[0].message().to_owned()
}

#[test]
fn a_value_that_keeps_growing_is_cut() {
    let (string, term) = ("this string would have over 16777216 bytes", "the term for this set has grown too large");
    assert_eq!(cut_of_loop("2**16777200", "v + v"), "this number would have over 16777216 bits");
    assert_eq!(cut_of_loop("\"ab\"", "v ^ v"), string);
    assert_eq!(cut_of_loop("\"ab\"", "FORMAT_TO_STRING(\"~w~w~w\", [v, v, v])"), string);
    assert_eq!(cut_of_loop("\"ab\"", "REGEX_REPLACE(\"aaaaaaaa\", \"a\", v)"), string);
    assert_eq!(cut_of_loop("NATURAL * {0}", "v \\/ (NATURAL * {i})"), term);
    assert_eq!(cut_of_loop("NATURAL * {0}", "v \\/ v"), term);
}

#[test]
fn work_on_another_thread_gives_the_same_values() {
    let model = model("MACHINE Main END");
    assert_eq!(evaluate(&model, "SORT({y | #x.(x : 1..270000 & y = -3 * x)})(2)"), "-809997");
    assert_eq!(evaluate(&model, "(2**1100000 + 5) mod 8"), "5");
    assert_eq!(evaluate(&model, "STRING_LENGTH(STRING_TO_UPPER(TO_STRING(SORT(1..50000))))"), "288895");
}

#[test]
fn a_long_text_is_cut_or_shortened() {
    let model = model("MACHINE Main END");
    let (answer, ty, _) = Animator::new(&model).answer("2**100000", &State::default()).unwrap();
    let value = answer.unwrap().value;
    assert_eq!(model.show(&value, &ty, Notation::Ascii, 80), "(a number of 100001 bits)…");
    assert!(model.show_whole(&value, &ty, Notation::Ascii, 30_000).unwrap_err().is_cut());
    assert_eq!(model.show_whole(&value, &ty, Notation::Ascii, 40_000).unwrap().len(), 30_103);
}

fn cancelled<T>(work: impl FnOnce() -> T) -> T {
    let control = Control::new();
    control.cancel();
    control.run(work)
}

#[test]
fn endless_work_ends_when_cancelled() {
    let model = model("MACHINE Main END");
    // Planning each of these takes twice as long with each level.
    let nested = |inner: &str, wrap: fn(String) -> String| (0..40).fold(inner.to_owned(), |text, _| wrap(text));
    let formulas = [
        nested("1 = 1", |inner| format!("#x.(x : NAT & (x = 0 or {inner}))")),
        nested("3", |inner| format!("SIGMA(x).(x : NAT & x < {inner} | 1)")),
        "SIGMA(x, y).(x : 1..1000000 & y : 1..1000000 | x * y)".into(),
        "FORCE((1..4000) * (1..4000))".into(),
        "GCD(3**5000000 + 1, 7**2000000 + 1)".into(),
        "closure1(succ)[{0}]".into(),
        "REGEX_MATCH(\"a\", \"a\")".into(),
    ];
    for formula in formulas {
        let (answer, ..) = cancelled(|| Animator::new(&model).answer(&formula, &State::default())).unwrap();
        assert_eq!(answer.err().map(|fault| fault.kind()), Some(FaultKind::Interrupted), "{formula}");
    }
}

#[test]
fn code_whose_compiling_was_cancelled_still_works() {
    let model =
        model("MACHINE Main CONSTANTS k PROPERTIES k = 3 VARIABLES n INVARIANT n : NAT INITIALISATION n := 4 END");
    let text = "SIGMA(x).(x : NAT & x < n + k & #y.(y : 0..n & x = 2 * y) | card({z | z : 0..x & z /= k}))";
    let formula = model.read(text, Query::default()).unwrap().0;
    let expression = cancelled(|| Expression::new(&Layout::new(&model, |_| Some(Value::Int(3))), &formula));
    let values = [4, 1].map(|n| expression.evaluate(&mut Frame::new(vec![Value::Int(n)])));
    assert_eq!(values, [Ok(Value::Int(14)), Ok(Value::Int(4))]);
}

#[test]
fn a_plan_that_is_interrupted_halfway_gives_the_same_values() {
    let model = model("MACHINE Main END");
    let text = "{x, y | y = x * x & #(a, b).(a : 1..3 & b : {c | c : NAT & c < a} & x = 1000 * a + b) & y mod 2 = 1}";
    let formula = model.read(text, Query::default()).unwrap().0;
    let value = |control: Control| {
        control.run(|| Expression::new(&Layout::open(&model), &formula)).evaluate(&mut Frame::default()).unwrap()
    };
    // Wherever the limit strikes, the value is the same.
    let expected = value(Control::new());
    for micros in (0..3000).step_by(20) {
        assert_eq!(value(Control::new().with_time_limit(Duration::from_micros(micros))), expected);
    }
}
