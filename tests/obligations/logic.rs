use skep_kernel::validation::Status::{Failed, Invalid, Passed, Undecided};

use crate::{COUNTER, Folder, INIT, trace};

fn counter() -> Folder {
    let tasks = [
        ("yes", "NoDeadlock"),
        ("no", r#"Invariant("n < 2")"#),
        ("open", r#"Unsupported("unknown")"#),
        ("bad", r#"Goal("m = 1")"#),
        ("three", r#"Goal("n = 3")"#),
        ("one", &trace(&[INIT, "up"])),
        ("two", &trace(&[INIT, "up", "up"])),
        ("reset", &trace(&["reset"])),
        ("up", &trace(&["up"])),
        ("at2", r#"Ltl(formula: "{n = 2}")"#),
        ("upto1", r#"Inspect(MinMax, "greatest'n = 1")"#),
        ("upto2", r#"Inspect(MinMax, "greatest'n = 2")"#),
        ("whole", r#"Inspect(Statistics, "states = 5 & transitions = 5")"#),
        ("small", r#"Inspect(Statistics, "states = 4 & transitions = 3")"#),
        ("sound", r#"Inspect(Statistics, "violations = 0")"#),
    ];
    Folder::project(COUNTER, &tasks)
}

#[test]
fn what_is_open_stays_open_unless_the_rest_decides() {
    let folder = counter();
    let cases = [
        ("not yes", Failed),
        ("not no", Passed),
        ("not open", Undecided),
        ("not bad", Invalid),
        ("open & no", Failed),
        ("open & yes", Undecided),
        ("open or yes", Passed),
        ("open or no", Undecided),
        ("no or no", Failed),
        ("no or bad", Invalid),
        ("open || no", Failed),
        ("open; no", Undecided),
        ("yes or misspelt", Invalid),
        ("yes &", Invalid),
    ];
    cases.into_iter().for_each(|(formula, status)| drop(folder.expect(formula, status, "")));
}

#[test]
fn only_parallel_composition_runs_what_cannot_matter() {
    let folder = counter();
    let ran = |formula| folder.judge(formula).mentions.iter().map(|it| it.run.is_some()).collect::<Vec<_>>();
    assert_eq!(
        ["no & yes", "yes or no", "no; yes", "no || yes"].map(ran),
        [[true, false], [true, false], [true, false], [true, true]]
    );
}

#[test]
fn a_sequence_hands_on_its_trace() {
    let folder = counter();
    folder.expect("reset", Failed, "cannot come before the initialisation");
    folder.expect("three; reset; up; up; at2", Passed, "");
    folder.expect("two; reset", Failed, "step 4, reset");
    folder.expect("not no; at2", Passed, "");
    folder.expect("three; two; at2", Passed, "");
    folder.expect("one; (up || up); at2", Passed, "");
    folder.expect("one; (up & yes); at2", Passed, "");
    folder.expect("two & at2", Failed, "");
}

#[test]
fn a_sequence_hands_on_what_it_explored() {
    let folder = counter();
    folder.expect("one; upto1", Passed, "3 states");
    folder.expect("(two || one); upto2; small", Passed, "");
    folder.expect("one || upto1", Failed, "");
    folder.expect("(one; upto1) & (two; upto2) & whole", Passed, "");
    folder.expect("two; yes; whole", Passed, "");
    folder.expect("three; reset; small", Failed, "");
    folder.expect("two; sound", Undecided, "not checked");
}

#[test]
fn not_makes_no_pass_of_an_error() {
    let checked = |postcondition: &str| format!(r#"Trace([(name: "{INIT}", postconditions: [{postcondition}])])"#);
    let tasks = [
        ("blocked", &*trace(&[INIT, "reset"])),
        ("false", &checked(r#"Holds("n = 1")"#)),
        ("misspelt", &trace(&[INIT, "upp"])),
        ("undefined_step", &trace(&[INIT, "up", "up", "up"])),
        ("undefined_test", &checked(r#"Holds("1 / n = 1")"#)),
        ("unreadable_test", &checked(r#"Disabled(operation: "up", predicate: "m = 1")"#)),
        ("check", "Check(())"),
        ("simulation", "Simulation(experiment: (runs: 1))"),
    ];
    let folder = Folder::project(&COUNTER.replace("n := n + 1", "n := n + 1 + 0 / (2 - n)"), &tasks);
    for (index, (id, _)) in tasks.iter().enumerate() {
        folder.expect(id, Failed, "");
        folder.expect(&format!("not not {id}"), Failed, "");
        folder.expect(&format!("not {id}"), if index < 2 { Passed } else { Undecided }, "");
    }
}
