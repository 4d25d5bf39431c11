use skep_explore::Verdict;

use super::{labels, load, load_first};
use crate::{Comparison, Flaw, Question, Refinement, Semantics};

const SHELF: &str = "MACHINE Shelf SETS BOOK VARIABLES lent INVARIANT lent <: BOOK INITIALISATION lent := {}
OPERATIONS lend(b) = PRE b : BOOK - lent THEN lent := lent \\/ {b} END;
  r <-- recall = ANY b WHERE b : lent THEN r, lent := b, lent - {b} END END";

/// A refinement of the shelf that keeps a queue.
fn queue(clauses: &str, guard: &str, after: &str, more: &str) -> Result<Refinement, String> {
    let text = format!(
        "REFINEMENT Queue REFINES Shelf {clauses} VARIABLES queue INVARIANT queue : seq(BOOK) & ran(queue) = lent
         INITIALISATION queue := [] OPERATIONS lend(b) = PRE b : BOOK & {guard} THEN queue := queue <- b END;
           r <-- recall = PRE queue /= [] THEN r, queue := first(queue), {after} END {more} END"
    );
    let concrete = load_first(&[("Queue.ref", &text), ("Shelf.mch", SHELF)]);
    Refinement::new(&concrete, &load_first(&[("Shelf.mch", SHELF)]))
        .map_err(|report| report.diagnostics[0].message.clone())
}

fn compare(refinement: &Refinement, semantics: Semantics) -> Comparison {
    refinement.check(Question { semantics, max_states: Some(5000), ..Question::default() }, |_| ())
}

/// The trace and the message of the witness.
fn flaw(refinement: &Refinement, semantics: Semantics, expected: Flaw) -> String {
    let witness = compare(refinement, semantics).witness.unwrap();
    assert_eq!(witness.flaw, expected, "{}", witness.message);
    format!("{}: {}", labels(refinement.concrete(), &witness.trace), witness.message)
}

#[test]
fn choosing_an_output_refuses_nothing_and_sizes_come_from_the_refinement() {
    let refinement = queue("PROPERTIES card(BOOK) = 3", "b /: ran(queue)", "tail(queue)", "").unwrap();
    assert!(refinement.has_gluing());
    assert_eq!(Semantics::ALL.map(|it| compare(&refinement, it).verdict()), [Verdict::Holds; 3]);
}

#[test]
fn each_flaw_has_a_shortest_witness_that_names_it() {
    let lax = queue("", "1 = 1", "tail(queue)", "").unwrap();
    assert_eq!(
        flaw(&lax, Semantics::Traces, Flaw::Trace),
        "INITIALISATION lend(BOOK1) lend(BOOK1): Shelf cannot do `lend(BOOK1)` here; it can do only `lend(BOOK2)`, `recall --> BOOK1`"
    );
    let strict = queue("", "queue = []", "tail(queue)", "").unwrap();
    assert_eq!(compare(&strict, Semantics::Traces).verdict(), Verdict::Holds);
    assert_eq!(
        flaw(&strict, Semantics::Failures, Flaw::Refusal),
        "INITIALISATION lend(BOOK1): Queue refuses `lend(BOOK2)`, which Shelf cannot refuse here"
    );
    let fidgety =
        queue("", "b /: ran(queue)", "tail(queue)", "; turn = PRE size(queue) = 2 THEN queue := rev(queue) END")
            .unwrap();
    assert_eq!(compare(&fidgety, Semantics::Failures).verdict(), Verdict::Holds);
    assert!(
        flaw(&fidgety, Semantics::Divergences, Flaw::Divergence)
            .ends_with("turn turn: Queue can repeat `turn`, `turn` for ever, unseen by Shelf")
    );
    let forgetful = queue("", "b /: ran(queue)", "[]", "").unwrap();
    assert!(
        flaw(&forgetful, Semantics::Traces, Flaw::Gluing)
            .ends_with("recall --> BOOK1: the gluing invariant is broken: `ran(queue) = lent` is false")
    );
}

#[test]
fn new_operations_are_refused_only_if_the_model_says_so() {
    let refused =
        queue("DEFINITIONS SET_PREF_ALLOW_NEW_OPERATIONS_IN_REFINEMENT == FALSE", "1 = 1", "[]", "; idle = skip");
    assert_eq!(refused.err().unwrap(), "`idle` is not an operation of `Shelf`");
}

#[test]
fn a_kept_variable_must_follow_one_run_of_the_abstraction() {
    let coin =
        "MACHINE Coin VARIABLES side INVARIANT side : 0..1 INITIALISATION side :: 0..1 OPERATIONS look = skip END";
    let cheat = "REFINEMENT Cheat REFINES Coin VARIABLES side INITIALISATION side := 0 OPERATIONS look = side := 1 END";
    let concrete = load_first(&[("Cheat.ref", cheat), ("Coin.mch", coin)]);
    let refinement = Refinement::new(&concrete, &load_first(&[("Coin.mch", coin)])).unwrap();
    assert!(flaw(&refinement, Semantics::Traces, Flaw::Gluing).ends_with("`side = Coin.side` is false"));
}

#[test]
fn cut_constants_excuse_nothing_where_the_refinement_keeps_them() {
    let text = |head, guard| {
        format!(
            "{head} VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 0 OPERATIONS up = PRE {guard} THEN n := n + 1 END END"
        )
    };
    let (plain, eager) = (
        text("MACHINE Plain CONSTANTS top PROPERTIES top : NATURAL1", "n < top"),
        text("REFINEMENT Eager REFINES Plain", "n < 9"),
    );
    let concrete = load_first(&[("Eager.ref", &eager), ("Plain.mch", &plain)]);
    let refinement = Refinement::new(&concrete, &load_first(&[("Plain.mch", &plain)])).unwrap();
    assert_eq!(
        flaw(&refinement, Semantics::Traces, Flaw::Gluing),
        "SETUP_CONSTANTS INITIALISATION up up: the gluing invariant is broken: Plain can follow only from states that Eager does not stand for"
    );
}

#[test]
fn elements_match_by_name_and_not_by_number() {
    let machine = |elements| {
        load(&format!("MACHINE M SETS C = {{{elements}}} OPERATIONS show(c) = PRE c <: {{red, tan}} THEN skip END END"))
    };
    let refinement = Refinement::new(&machine("red, tan, sky"), &machine("sky, tan, red")).unwrap();
    assert_eq!(compare(&refinement, Semantics::Failures).verdict(), Verdict::Holds);
}

#[test]
fn an_abstraction_that_is_cut_convicts_nobody() {
    let machine = |guard| load(&format!("MACHINE M OPERATIONS say(n) = PRE {guard} THEN skip END END"));
    let refinement = Refinement::new(&machine("n = 1000"), &machine("n : NATURAL")).unwrap();
    assert_eq!(compare(&refinement, Semantics::Traces).verdict(), Verdict::Incomplete);
    let refinement = Refinement::new(&machine("n = 1"), &machine("n : NATURAL")).unwrap();
    assert_eq!(compare(&refinement, Semantics::Traces).verdict(), Verdict::Holds);
}

fn giving(elements: &str, output: &str) -> skep_eval::Model {
    load(&format!("MACHINE M SETS C = {{{elements}}} OPERATIONS r <-- get = r := {output} END"))
}

#[test]
fn endless_sets_that_are_written_differently_decide_nothing() {
    let verdict = |own, other| compare(&Refinement::new(&own, &other).unwrap(), Semantics::Failures).verdict();
    let evens = |from| giving("a", &format!("{{x | x > {from} & x mod 2 = 0}}"));
    assert_eq!([verdict(evens(0), evens(0)), verdict(evens(1), evens(0))], [Verdict::Holds, Verdict::Incomplete]);
    assert_eq!(verdict(giving("b, a", "NATURAL * {b}"), giving("a, b", "NATURAL * {a}")), Verdict::Incomplete);
    assert_eq!(verdict(giving("b, a", "1..10**9 |-> a"), giving("a, b", "1..10**9 |-> a")), Verdict::Holds);
}

#[test]
fn unrelated_machines_must_agree_on_the_parameters() {
    let (own, other) = ("set(q, r) = PRE q = 7 & r : BOOL THEN skip END", "set(p) = PRE p : 1..2 THEN skip END");
    let [own, other] = [own, other].map(|it| load(&format!("MACHINE M OPERATIONS {it} END")));
    let error = &Refinement::new(&own, &other).err().unwrap().diagnostics[0];
    assert_eq!(error.message, "`set` has other parameters or outputs in `M`");
}
