use serde_json::json;

use crate::{CLINIC, Folder};

fn summary(machine: &str) -> String {
    let outcome = Folder::with(machine).json(&["check", "M.mch"]);
    outcome["findings"][0]["summary"].as_str().unwrap_or_else(|| panic!("nothing was found: {outcome}")).to_owned()
}

/// Why an assertion is false in one fixed state.
fn reason(predicate: &str) -> String {
    let summary = summary(&format!(
        "MACHINE M SETS S = {{a, b, c}} VARIABLES n, s, f, r, q
         INVARIANT n : INTEGER & s <: S & f : S +-> INTEGER & r : S <-> INTEGER & q : seq(S)
         ASSERTIONS {predicate}
         INITIALISATION n, s, f, r, q := 4, {{a, c}}, {{a |-> 1, b |-> 1}}, {{a |-> 1, a |-> 2}}, [a, a]
         OPERATIONS idle = skip END"
    ));
    summary.trim_start_matches("Step 1, INITIALISATION: ").to_owned()
}

#[test]
fn the_culprit_of_each_kind_of_predicate_is_named() {
    let cases = [
        ("card(s) + 2 <= 3", "card(s) + 2 = 4, but the limit is 3"),
        ("5 <= n", "n = 4, but the minimum is 5"),
        ("n < card(s)", "n = 4, but it must be below card(s) = 2"),
        ("n = 3", "n = 4, not 3"),
        ("n /= 4", "n = 4, but it must not be"),
        ("n : 0..3", "n = 4 is not in 0..3"),
        ("s <: dom(f)", "s has c, which dom(f) lacks"),
        ("s = S", "s lacks b, which S has"),
        ("s /\\ dom(f) = {}", "s /\\ dom(f) has a, but must be empty"),
        ("r : S +-> INTEGER", "r is no function: it maps a to both 1 and 2"),
        ("f : S --> INTEGER", "f is not total: it has no value at c"),
        ("f : s +-> INTEGER", "f is defined at b, outside s"),
        ("f : S +-> 2..3", "f maps a to 1, outside 2..3"),
        ("f : S >+> INTEGER", "f is not injective: it maps both a and b to 1"),
        ("f : S +->> 1..2", "f is not surjective: nothing is mapped to 2"),
        ("q : iseq(S)", "q is not injective: it maps both 1 and 2 to a"),
        ("!x.(x : s => x : dom(f))", "x = c is not in dom(f) = {a,b}"),
        ("!x.(x : dom(f) => (x = b => f(x) > 1))", "x = b holds, yet f(x) = 1, but it must be above 1"),
        ("#x.(x : s & n > 0 & x = b)", "no x satisfies x : s and x = b"),
        ("n = 1 or n = 2", "n = 4, not 1 and n = 4, not 2"),
        ("not(a : s)", "a : s holds, as s = {a,c}"),
        ("/*@label small */ n <= 3", "n = 4, but the limit is 3 (small)"),
    ];
    let wrong: Vec<_> = cases.iter().map(|(it, wanted)| (reason(it), *wanted)).filter(|it| it.0 != it.1).collect();
    assert_eq!(wrong, []);
}

#[test]
fn an_undefined_term_is_shown_with_its_operands() {
    assert!(reason("!x.(x : S => f(x) > 0)").starts_with("f(x) is undefined for x = c and f = "));
    let machine = "MACHINE M VARIABLES n INVARIANT n : INTEGER INITIALISATION n := 1
                   OPERATIONS share(k) = PRE k : 0..3 THEN IF k > 1 THEN n := 6 / (k - 3) END END END";
    let summary = summary(machine);
    assert!(summary.contains("share fails: for k = 3, 6 / (k - 3) is undefined for k - 3 = 0"), "{summary}");
}

#[test]
fn a_deadlock_lists_what_blocks_each_operation() {
    let folder = Folder::with(
        "MACHINE M VARIABLES n INVARIANT n : INTEGER INITIALISATION n := 0 OPERATIONS
         up = SELECT n >= 0 & n < 1 THEN n := n + 1 END;
         pick(k) = PRE k : 1..2 & k > n + 1 THEN n := 1 END;
         inner = BEGIN skip || SELECT n = 7 THEN n := 0 END END END",
    );
    let finding = &folder.json(&["check", "M.mch"])["findings"][0];
    assert_eq!(finding["summary"], "Step 2, up: all 3 operations are disabled");
    let reasons: Vec<_> = (0..3).map(|index| &finding["explanation"]["parts"][index]["reason"]).collect();
    assert_eq!(reasons, ["n = 1, but it must be below 1", "no k satisfies k : 1..2 and k > n + 1", "n = 1, not 7"]);
}

#[test]
fn properties_without_a_solution_give_a_minimal_conflict() {
    let machine = "MACHINE M CONSTANTS x, y, z PROPERTIES z : 1..9 & x : 1..9 & y = x + 1 & z > 2 & y > 20 END";
    assert_eq!(
        summary(machine),
        "At the start: the properties have no solution: no x, y satisfies x : 1..9, y = x + 1 and y > 20"
    );
}

#[test]
fn check_prints_the_sentence_and_the_tree() {
    let text = Folder::with(&CLINIC.replace("MACHINE Clinic", "MACHINE M")).text(&["check", "M.mch"]);
    let sentence = "Step 8, send_back: card(waiting) = 4, but the limit is chairs = 3 (everyone has a chair)";
    assert!(text.contains(sentence) && text.contains("false  card(waiting) <= chairs"), "{text}");
}

#[test]
fn influence_follows_guards_and_ends_at_overwritten_values() {
    let folder = Folder::with(
        "MACHINE M VARIABLES key, n, noise INVARIANT key : BOOL & n : 0..9 & noise : 0..1 & not(n = 9 & noise > 1)
         INITIALISATION key, n, noise := FALSE, 0, 0 OPERATIONS
         scribble = SELECT n = 0 THEN n := 1 || noise := 1 END;
         unlock = key := TRUE;
         set = SELECT key = TRUE THEN n := 10 END END",
    );
    let finding = &folder.json(&["check", "M.mch"])["findings"][0];
    assert_eq!(
        (&finding["trace"], &finding["influence"]),
        (&json!(["INITIALISATION", "unlock", "set"]), &json!([true, true, true]))
    );

    let model = skep_kernel::load(&folder.path("M.mch"), &skep_kernel::Disk, &Default::default()).expect("it loads");
    let (animator, mut trace) = (skep_kernel::Animator::new(&model), Vec::<skep_kernel::Step>::new());
    for index in [0, 0, 1, 1, 2] {
        let state = trace.last().map(|step| step.target.clone()).unwrap_or_default();
        trace.extend(animator.steps(&state, animator.actions(&state)[index], 1).steps);
    }
    let subject = skep_kernel::Subject::Formula(model.machine().invariant[1].clone());
    assert_eq!(animator.influence(&trace.iter().collect::<Vec<_>>(), &subject), [true, false, true, false, true]);
}

#[test]
fn other_search_orders_still_give_a_shortest_trace() {
    let folder = Folder::with(&CLINIC.replace("MACHINE Clinic", "MACHINE M"));
    for order in [["--search", "depth"], ["--search", "random"], ["--heuristic", "-card(waiting)"]] {
        let finding = &folder.json(&["check", "M.mch", order[0], order[1]])["findings"][0];
        assert_eq!((finding["trace"].as_array().map(Vec::len), &finding["shortest"]), (Some(8), &json!(true)));
    }
    assert_eq!(folder.json(&["check", "M.mch", "--search", "heuristic"])["result"], "error");
}
