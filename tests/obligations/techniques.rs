use itertools::Itertools;
use skep_kernel::validation::Status::{Failed, Invalid, Passed, Undecided};
use skep_kernel::validation::{Judgement, Runner, Status, Technique};
use skep_kernel::{Checks, Disk, Fingerprint, Query, Search, load};

use crate::{COUNTER, ENDLESS, Folder, INIT, trace};

#[track_caller]
fn run(machine: &str, technique: &str, status: Status, words: &str) -> Judgement {
    Folder::project(machine, &[("T", technique)]).expect("T", status, words)
}

fn rows(judgement: &Judgement) -> Vec<String> {
    judgement
        .runs()
        .flat_map(|run| &run.outcome.sheets)
        .flat_map(|sheet| &sheet.rows)
        .map(|row| row.cells.join(" | "))
        .collect()
}

const PICKER: &str = "MACHINE M SETS S CONSTANTS k PROPERTIES k : 1..2 VARIABLES s, f INVARIANT s <: S & f : S +-> 0..k
    INITIALISATION s, f := {}, {}
    OPERATIONS add(x) = PRE x : S & x /: s THEN s := s \\/ {x} || f(x) := k END;
               use(x) = SELECT x : dom(f) & f(x) > 1 THEN f(x) := 0 END END";

#[test]
fn searches_find_and_explain() {
    run(COUNTER, r#"Invariant("n < 2")"#, Failed, "Step 3, up");
    run(COUNTER, r#"Goal("n = 4")"#, Failed, "no such state in 5 states");
    run(COUNTER, r#"Goal("")"#, Invalid, "defines no GOAL");
    run(PICKER, "NoDeadlock", Failed, "disabled");
    run(PICKER, "Finite", Passed, "for `card(S) = 2`");
    run(&COUNTER.replace("0..3", "0..2"), "Check(())", Failed, "Step 4");
    run(&COUNTER.replace("0..3", "0..2"), "NoDeadlock", Passed, "");
}

#[test]
fn a_limit_or_an_undefined_term_decides_nothing() {
    let open = [
        "Finite",
        "NoDeadlock",
        r#"Goal("n < 0")"#,
        r#"Invariant("")"#,
        r#"Ltl(formula: "G {n >= 0}", fails: true)"#,
        r#"Inspect(MinMax, "greatest'n < 10")"#,
        r#"Inspect(OperationCoverage, "covered = {}")"#,
    ];
    for technique in open {
        run(ENDLESS, &format!("{technique}, max_states: 50"), Undecided, "limit");
    }
    let guarded = ENDLESS
        .replace("up = n := n + 1", "up = SELECT n /= 1000 THEN n := n + 1 END; far = SELECT n = 900 THEN skip END");
    for technique in ["NoVacuousGuards", "CoverOperations(depth: 2000)", "CoverConditions(level: 1, depth: 2000)"] {
        run(&guarded, &format!("{technique}, max_states: 50"), Undecided, "limit");
        run(&guarded, technique, Passed, "");
    }
    let undefined = COUNTER.replace("n := n + 1", "n := n + 1 + 0 / (2 - n)");
    for technique in [
        r#"Goal("n = 3")"#,
        r#"Invariant("n < 3")"#,
        "CoverOperations(depth: 9)",
        r#"Inspect(Statistics, "states = 5")"#,
    ] {
        run(&undefined, technique, Undecided, "");
    }
    run(COUNTER, r#"Inspect(Statistics, "1 / deadlocks = 1")"#, Undecided, "zero");
}

#[test]
fn a_replay_that_is_cut_is_undecided() {
    let setter = ENDLESS.replace("up = n := n + 1", "set(to) = PRE to : NATURAL THEN n := to END");
    let after_start = |step: &str| format!(r#"Trace([(name: "{INIT}"), {step}])"#);
    let huge = "card({x | x : NATURAL & x * x mod 7 = 3})";
    run(
        &setter,
        &after_start(&format!(r#"(name: "set", parameters: {{"to": "{huge}"}})"#)),
        Undecided,
        "cannot be read",
    );
    run(COUNTER, &format!("{}, max_seconds: 0", trace(&[INIT, "up"])), Undecided, "time limit");
    // Whether the first step can give 1000 is not known, so nor is whether the second is possible.
    let leaping = COUNTER.replace(
        "up = SELECT n < 3 THEN n := n + 1",
        "up = ANY x WHERE x : NATURAL & x * x mod 7 = 1 THEN n := x mod 1",
    );
    let steps = r#"(name: "up", state: {"n": "3"}), (name: "reset", unchanged: [])"#;
    run(&leaping, &after_start(steps), Undecided, "step 2");
}

#[test]
fn nothing_is_skipped_in_silence() {
    let set_up = |test: &str| format!(r#"Trace([(name: "$setup_constants", postconditions: [Holds("{test}")])])"#);
    run(COUNTER, &set_up("1 = 1"), Passed, "");
    run(COUNTER, &set_up("1 = 2"), Failed, "no constants");
    run(&COUNTER.replace("0..3", "0..0"), &trace(&[INIT, "up"]), Passed, "to a state that breaks `n : 0..0`");
    let sampled = |more: &str| format!("Simulation(experiment: (runs: 3, end: Steps(9), {more}))");
    run(COUNTER, &sampled(r#"measure: Always("n < 3")"#), Undecided, "3 runs failed, and no claim");
    run(COUNTER, &sampled(r#"measure: Always("n < 4")"#), Passed, "");
    let any_constant = COUNTER.replace("VARIABLES", "CONSTANTS k PROPERTIES k : NATURAL VARIABLES");
    run(&any_constant, r#"Inspect(Statistics, "k < 100")"#, Undecided, "cut");
}

#[test]
fn each_branch_of_a_select_has_a_guard() {
    let with =
        |branches: &str| COUNTER.replace("END END", &format!("END; op = PRE n > 0 THEN SELECT {branches} END END END"));
    run(&with("n = 1 THEN skip WHEN n < 3 THEN skip ELSE skip"), "NoVacuousGuards", Passed, "");
    let vacuous = run(&with("n = 0 THEN skip WHEN n < 3 & n /= 0 THEN skip"), "NoVacuousGuards", Failed, "");
    assert_eq!(rows(&vacuous), ["op | n = 0 | is never true", "op | n /= 0 | is never false where that would decide"]);
    run(&with("n = 1 THEN skip WHEN n = 2 THEN skip"), "CoverConditions(level: 1, depth: 3)", Passed, "10 of 10");
}

#[test]
fn a_guard_that_is_undefined_covers_no_condition() {
    let machine = |guard: &str| COUNTER.replace("END END", &format!("END; op = SELECT {guard} THEN skip END END"));
    let cover = "CoverConditions(level: 1, depth: 3)";
    run(&machine("n > 0 & 3 / n = 1"), cover, Passed, "8 of 8");
    let undefined = run(&machine("n < 1 & 3 / n = 1"), cover, Undecided, "");
    assert!(rows(&undefined).iter().any(|row| row.starts_with("op, n < 1 true | undecided")));
}

#[test]
fn proofs_say_what_they_rest_on() {
    run(ENDLESS, r#"Symbolic("n /= 5")"#, Failed, "Step 6");
    run(COUNTER, r#"Symbolic("")"#, Passed, "induction");
    run(PICKER, r#"Induction(invariant: "dom(f) = s")"#, Passed, "finite instance only, for `card(S) = 2`");
    run(COUNTER, r#"Induction(operation: "reset", invariant: "n < 3")"#, Passed, "`reset` preserves it");
    let broken = run(COUNTER, r#"Induction(operation: "up", invariant: "n < 3")"#, Failed, "`up` breaks it");
    assert_eq!(rows(&broken), ["n | 2 | 3"]);
    run(COUNTER, r#"Induction(operation: "INITIALISATION", invariant: "n > 0")"#, Failed, "`INITIALISATION` breaks it");
    run(COUNTER, r#"Induction(operation: "down")"#, Invalid, "no operation `down`");
    // A false invariant proves nothing else.
    run(&COUNTER.replace("n : 0..3", "n : 0..3 & n < 2"), r#"Induction(invariant: "n < 3")"#, Failed, "");
    let labelled = COUNTER.replace("n : 0..3", "n : 0..3 & /*@label low */ n < 3");
    run(&labelled, r#"Induction(operation: "up", invariant: "@low")"#, Failed, "");
}

#[test]
fn each_table_accepts_itself_and_no_other() {
    let tables = [
        "StateSpace",
        r#"Projection("s |-> card(f)")"#,
        "Signatures",
        "Statistics",
        "Enabling",
        "Independence",
        "ReadWrite",
        "OperationCoverage",
        "VariableCoverage",
        "MinMax",
    ];
    let changed = PICKER
        .replace("x /: s THEN s := s \\/ {x} || f(x) := k", "x /: s & s = {} THEN s := s \\/ {x}")
        .replace("f(x) := 0", "s := {}");
    for table in tables {
        let folder = Folder::project(PICKER, &[("T", &format!("Inspect({table}, \"\")"))]);
        let shown = folder.expect("T", Undecided, "no predicate");
        let mut project = folder.load("M.skep");
        let Technique::Inspect(_, predicate) = &mut project.validation.tasks[0].technique else { unreachable!() };
        *predicate = shown.runs().find_map(|run| run.outcome.acceptance.clone()).expect("it can be accepted");
        let status = || Runner::new(&project).judge("T", &mut |_| ()).status;
        assert_eq!(status(), Passed, "{table}");
        folder.write("M.mch", &changed);
        assert_eq!(status(), Failed, "{table}");
    }
}

#[test]
fn predicates_over_tables_see_typed_values() {
    run(
        COUNTER,
        r#"Inspect(StateSpace, "!(a, b).(a |-> \"reset\" |-> b : edges => contents(a)'n = 3 & contents(b)'n = 0)")"#,
        Passed,
        "",
    );
    run(
        COUNTER,
        r#"Inspect(Projection("n > 1"), "TRUE |-> \"reset\" |-> FALSE : edges & initial = {FALSE}")"#,
        Passed,
        "",
    );
    run(COUNTER, r#"Inspect(Projection("3 / n"), "nodes = {1, 3}")"#, Undecided, "no known value");
    run(COUNTER, r#"Inspect(Statistics, "taken(\"up\") = 4")"#, Failed, "3");
    run(COUNTER, r#"Inspect(OperationCoverage, "\"upp\" /: covered")"#, Invalid, "no operation or variable `upp`");
    run(COUNTER, r#"Inspect(Statistics, "n = 0")"#, Invalid, "`n`");
    run(PICKER, r#"Inspect(MinMax, "greatest's = card(S) & greatest'f >= k")"#, Passed, "");
    run(PICKER, r#"Inspect(MinMax, "greatest'f > k")"#, Failed, "");
}

#[test]
fn a_search_that_stops_early_leaves_the_states_that_it_found() {
    for goal in ["card(s) = 1", "k = 2 & card(s) = 2", "0 : ran(f)"] {
        let folder = Folder::project(
            PICKER,
            &[("G", &format!("Goal(\"{goal}\")")), ("T", r#"Inspect(Statistics, "initial = 2")"#)],
        );
        let model = load(&folder.path("M.mch"), &Disk, &Default::default()).unwrap();
        let goal = Some(model.read(goal, Query::default()).unwrap().0);
        let found = Search::new(&model, Checks { goal, deadlock: false, ..Checks::of(&model) }).run(|_| ()).progress;
        let judgement = folder.expect("G; T", Passed, "");
        assert_eq!(
            rows(&judgement)[..2],
            [format!("States | {}", found.states), format!("Transitions | {}", found.transitions)]
        );
    }
}

#[test]
fn simulated_runs_count_as_explored() {
    let simulate = r#"Simulation(experiment: (runs: 5, end: Steps(3)), predicate: "executed(\"reset\") = 0")"#;
    let folder =
        Folder::project(COUNTER, &[("S", simulate), ("T", r#"Inspect(OperationCoverage, "uncovered = {\"reset\"}")"#)]);
    folder.expect("S; T", Passed, "");
}

#[test]
fn a_refinement_is_compared_with_a_file_that_its_result_rests_on() {
    let folder = Folder::project(COUNTER, &[("T", r#"Refines(abstraction: "A.mch", semantics: Failures)"#)]);
    folder.write("A.mch", &COUNTER.replace("MACHINE M", "MACHINE A"));
    let judgement = folder.expect("T", Passed, "M refines A in stable failures");
    let is_current = || judgement.basis.is_current(&folder.load("M.skep"), |it| Fingerprint::of_file(it).unwrap());
    assert!(is_current());
    folder.write("A.mch", &folder.read("A.mch").replace("n = 3 THEN", "n >= 2 THEN"));
    assert!(!is_current());
    folder.expect("T", Failed, "reset");
}

#[test]
fn a_task_may_start_after_steps_of_its_own() {
    let start = |names| trace(names).replace("Trace(", "start: ").replace(",])", "]");
    run(COUNTER, &format!(r#"Ltl(formula: "{{n = 1}}"), {}"#, start(&[INIT, "up"])), Passed, "");
    run(COUNTER, &format!("NoDeadlock, {}", start(&[INIT, "reset"])), Undecided, "starting state is not reached");
}

#[test]
fn vacuous_parts_are_named() {
    let guards = COUNTER
        .replace("n < 3", "n < 3 & n >= 0")
        .replace("n = 3", "n = 3 or (n = 7 & n > 1)")
        .replace("END END", "END; idle = SELECT n > 5 THEN skip END END");
    let expected = [
        "up | n >= 0 | is never false where that would decide",
        "reset | n = 7 & n > 1 | is never true where that would decide",
        "idle | n > 5 | is never true",
    ];
    assert_eq!(rows(&run(&guards, "NoVacuousGuards", Failed, "")), expected);
    // `x : S` gives a type, and `x : dom(f)` keeps `f(x)` defined.
    run(PICKER, "NoVacuousGuards", Passed, "");
    let choosing = "MACHINE M VARIABLES b INVARIANT b : BOOL INITIALISATION b := TRUE
        OPERATIONS toss = b :: {TRUE, FALSE}; r <-- ask = SELECT b = TRUE THEN r :(r : {TRUE, FALSE}) END END";
    run(choosing, "NoVacuousGuards", Passed, "");

    let with = |conjunct: &str| COUNTER.replace("n : 0..3", &format!("n : 0..3 & {conjunct}"));
    run(&with("(n > 1 => n >= 2) & not(n = 1 & n = 2) & !x.(x : 1..n => x <= 3)"), "NoVacuousInvariants", Passed, "");
    run(&with("(n > 5 => n = 9)"), "NoVacuousInvariants", Failed, "`n = 9` is never true");
    run(&with("(n = 2 => n < 4)"), "NoVacuousInvariants", Failed, "`n = 2` is never false");
    run(&with("!x.(x : 5..n => x = 0)"), "NoVacuousInvariants", Failed, "`x = 0`");
}

#[test]
fn generated_tests_are_shortest_and_catch_a_changed_guard() {
    run(COUNTER, "CoverOperations(depth: 3)", Failed, "reset is not reached within 3 operations");
    run(COUNTER, r#"CoverOperations(operations: ["up"], depth: 1)"#, Passed, "1 of 1");
    let tests = run(COUNTER, "CoverOperations(depth: 4)", Passed, "2 of 2");
    assert_eq!(rows(&tests), ["up | covered in 2 steps", "reset | covered in 5 steps"]);

    let folder = Folder::project(PICKER, &[("T", "CoverConditions(level: 1, depth: 3)")]);
    assert_eq!(folder.skep(&["validate", "M.skep", "--save-traces", "."]).0, 0);
    let failures =
        || (1..=6).filter(|it| folder.skep(&["replay", "M.mch", &format!("T-{it}.prob2trace")]).0 != 0).collect_vec();
    assert_eq!(failures(), [0; 0]);
    folder.write("M.mch", &PICKER.replace(" & f(x) > 1", ""));
    assert_eq!(failures(), [6]);
}

/// Compares with a table of the guard's truths, on guards over three free switches of which some are stuck.
#[test]
fn condition_coverage_agrees_with_truth_tables() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..25 {
        let (stuck, connectives) = (random.u8(..8), [(); 2].map(|()| ["&", "or", "=>", "<=>"][random.usize(..4)]));
        let join = |connective, a: bool, b: bool| match connective {
            "&" => a && b,
            "or" => a || b,
            "=>" => !a || b,
            _ => a == b,
        };
        let guard = |bits: u8| join(connectives[1], join(connectives[0], bits & 1 != 0, bits & 2 != 0), bits & 4 == 0);
        let decides = |bit: u8, value| {
            (0..8).any(|bits| bits & stuck == 0 && (bits & bit != 0) == value && guard(bits) != guard(bits ^ bit))
        };
        let expected =
            [1, 2, 4].into_iter().cartesian_product([true, false]).filter(|&(bit, value)| decides(bit, value)).count();
        let ranges = [1, 2, 4].map(|bit| if stuck & bit == 0 { "{0, 1}" } else { "{0}" });
        let machine = format!(
            "MACHINE M VARIABLES a, b, c INVARIANT a : 0..1 & b : 0..1 & c : 0..1 INITIALISATION a :: {} || b :: {} || c :: {}
             OPERATIONS op = SELECT ((a = 1) {} (b = 1)) {} not(c = 1) THEN skip END END",
            ranges[0], ranges[1], ranges[2], connectives[0], connectives[1]
        );
        run(
            &machine,
            "CoverConditions(level: 3, depth: 0)",
            if expected == 6 { Passed } else { Failed },
            &format!("cover {expected} of 6"),
        );
    }
}
