use serde_json::{Value as Json, json};

use crate::{CLINIC, Folder};

const TANK: &str = "MACHINE M CONSTANTS cap PROPERTIES cap : NATURAL1 VARIABLES level, log
    INVARIANT level : NATURAL & log : seq(INTEGER) INITIALISATION level :: NATURAL || log := []
    OPERATIONS
    left <-- fill(amount) = PRE amount : NATURAL1 & level + amount <= cap
        THEN level := level + amount || log := log <- amount || left := cap - level - amount END;
    leak = BEGIN level :: 0..level || log := [] END END";

fn start() -> Vec<Json> {
    vec![
        json!({ "name": "$setup_constants", "destState": { "cap": "9000000" } }),
        json!({ "name": "$initialise_machine", "params": null, "destState": { "level": "5000000", "log": "∅" } }),
    ]
}

fn replay(steps: impl IntoIterator<Item = Json>) -> Json {
    let folder = Folder::with(TANK);
    folder.write(
        "t.prob2trace",
        json!({ "transitionList": start().into_iter().chain(steps).collect::<Json>() }).to_string(),
    );
    folder.json(&["replay", "M.mch", "t.prob2trace"])
}

fn outcome(json: &Json) -> (&str, u64, &str) {
    let message = json["problems"][0]["message"].as_str().unwrap_or_default();
    (json["result"].as_str().unwrap_or_default(), json["replayed"].as_u64().unwrap_or_default(), message)
}

#[test]
fn recorded_values_are_solved_for_far_outside_any_window() {
    let fill = json!({ "name": "fill", "params": { "amount": "70000" }, "results": { "left": "3930000" },
                       "destState": { "level": "5070000", "log": "{(1↦70000)}" } });
    let leak = json!({ "name": "leak", "destState": { "level": "4000000 + 1" } });
    assert_eq!(outcome(&replay([fill, leak])), ("ok", 4, ""));
}

#[test]
fn another_outcome_fails_the_replay_but_does_not_stop_it() {
    let fill = json!({ "name": "fill", "params": { "amount": "1" }, "destState": { "level": "7" } });
    let json = replay([fill, json!({ "name": "leak" })]);
    assert_eq!(outcome(&json), ("violation", 4, "level = 5000001, but 7 was recorded"));
}

#[test]
fn a_step_that_is_impossible_stops_the_replay_and_says_why() {
    let json = replay([json!({ "name": "fill", "params": { "amount": "4000001" } }), json!({ "name": "leak" })]);
    assert_eq!(outcome(&json), ("violation", 2, "level + amount = 9000001, but the limit is cap = 9000000"));
    assert_eq!(outcome(&replay([json!({ "name": "spill" })])), ("violation", 2, "the model has no operation spill"));
}

#[test]
fn postconditions_of_every_version_are_tested() {
    let after = |test: Json| replay([json!({ "name": "fill", "params": { "amount": "1" }, "postconditions": [test] })]);
    let cases = [
        (json!({ "kind": "PREDICATE", "predicate": "log = [1]" }), "ok"),
        (json!({ "kind": "PREDICATE", "value": "log = []" }), "violation"),
        (json!({ "kind": "PREDICATE", "predicate": "log(2) = 1" }), "violation"),
        (json!({ "kind": "PREDICATE", "predicate": "nonsense" }), "violation"),
        (json!({ "kind": "ENABLEDNESS", "value": "leak" }), "ok"),
        (json!({ "kind": "ENABLEDNESS", "operation": "fill", "predicate": "amount = 4000000" }), "violation"),
        (json!({ "kind": "DISABLEDNESS", "operation": "fill", "predicate": "amount > 4000000" }), "ok"),
        (json!({ "kind": "DISABLEDNESS", "operation": "fill", "predicate": "" }), "violation"),
    ];
    for (test, result) in cases {
        assert_eq!(after(test.clone())["result"], result, "{test}");
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let folder = Folder::with(TANK);
    let text = format!("{:#}\n{{\"Model\": \"M\"}}\n", json!({ "transitionList": start() })).replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    for bytes in
        [text.clone().into(), marked.clone().into(), Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes))]
    {
        folder.write("t.prob2trace", bytes);
        assert_eq!(outcome(&folder.json(&["replay", "M.mch", "t.prob2trace"])), ("ok", 2, ""));
    }
}

#[test]
fn bad_files_are_refused_with_their_place() {
    let folder = Folder::with(TANK);
    let cases = [
        ("{\n\"transitionList\": [\n{\"name\": oops}]}", "expected value", json!(3)),
        ("{\n\"steps\": []}", "unknown field `steps`", json!(2)),
        ("", "EOF", json!(1)),
        ("{\"novel\": 1, \"metadata\": {\"formatVersion\": 7}}", "format version 7", Json::Null),
    ];
    for (text, message, line) in cases {
        folder.write("t.prob2trace", text);
        let error = &folder.json(&["replay", "M.mch", "t.prob2trace"])["diagnostics"][0];
        assert!(error["message"].as_str().is_some_and(|it| it.contains(message)) && error["line"] == line, "{error}");
    }
}

#[test]
fn a_saved_counterexample_is_complete_and_replays() {
    let folder = Folder::with(&CLINIC.replace("MACHINE Clinic", "MACHINE M"));
    folder.json(&["check", "M.mch", "--save-trace", "t.prob2trace"]);
    let saved: Json = serde_json::from_str(&folder.read("t.prob2trace")).expect("it is strict JSON");
    let arrival = json!({
        "name": "arrive", "params": { "p": "ann" }, "results": {}, "destState": { "waiting": "{ann}" },
        "destStateNotChanged": ["treated", "radio"], "preds": [], "postconditions": [], "description": "",
    });
    assert_eq!((&saved["transitionList"][2], &saved["metadata"]["formatVersion"]), (&arrival, &json!(5)));
    let json = folder.json(&["replay", "M.mch", "t.prob2trace"]);
    assert_eq!(outcome(&json), ("ok", 8, ""));
    assert!(json["broken"].as_str().is_some_and(|why| why.starts_with("card(waiting) = 4")));
    assert_eq!(folder.json(&["check", "M.mch", "--save-trace", "absent/t.prob2trace"])["result"], "error");
}

#[test]
fn the_table_keeps_text_as_text() {
    let folder = Folder::with(TANK);
    let fill = json!({ "name": "fill", "params": { "amount": "2" }, "description": "=SUM(A1), \"so\"" });
    folder.write("t.prob2trace", json!({ "transitionList": ([start(), vec![fill]].concat()) }).to_string());
    folder.json(&["replay", "M.mch", "t.prob2trace", "--save-trace", "t.csv", "--watch", "-size(log)"]);
    let rows = [
        "step,operation,caption,level,log,'-size(log)",
        "1,SETUP_CONSTANTS,,,,",
        "2,INITIALISATION,,5000000,{},0",
        "3,fill(2) --> 3999998,\"'=SUM(A1), \"\"so\"\"\",5000002,[2],-1",
    ];
    assert_eq!(folder.read("t.csv").lines().collect::<Vec<_>>(), rows);
}

#[test]
fn a_trace_that_needs_probs_bounds_says_so() {
    let folder = Folder::with("MACHINE M VARIABLES n INVARIANT n : INT INITIALISATION n := MAXINT END");
    folder.write("t.prob2trace", r#"{"transitionList": [{"name": "$initialise_machine", "destState": {"n": "3"}}]}"#);
    assert_eq!(folder.json(&["replay", "M.mch", "t.prob2trace"])["diagnostics"][0]["hint"], "add --prob-defaults");
}

#[test]
fn probs_names_for_elements_and_machine_parameters_are_understood() {
    let folder = Folder::with(
        "MACHINE M SETS CAR CONSTANTS ego PROPERTIES ego : CAR INCLUDES Store(CAR)
         VARIABLES seen INVARIANT seen <: CAR INITIALISATION seen :: POW(CAR) END",
    );
    folder.write("Store.mch", "MACHINE Store(ITEM) END");
    let steps = json!([
        { "name": "$setup_constants", "destState": { "Store.ITEM": "{ego,CAR2}" } },
        { "name": "$initialise_machine", "destState": { "seen": "{ego,CAR2}" } },
    ]);
    folder.write("t.prob2trace", json!({ "transitionList": steps }).to_string());
    assert_eq!(outcome(&folder.json(&["replay", "M.mch", "t.prob2trace"])), ("ok", 2, ""));
}

#[test]
fn variables_of_the_same_name_are_kept_apart() {
    let folder = Folder::with("MACHINE M SEES A INCLUDES B END");
    folder.write("A.mch", "MACHINE A SEES C END");
    folder.write("B.mch", "MACHINE B VARIABLES x INVARIANT x : BOOL INITIALISATION x := TRUE END");
    folder.write("C.mch", "MACHINE C VARIABLES x INVARIANT x : NAT INITIALISATION x := 7 END");
    folder.json(&["check", "M.mch", "--save-trace", "t.prob2trace"]);
    assert_eq!(outcome(&folder.json(&["replay", "M.mch", "t.prob2trace"])), ("ok", 1, ""));
}

#[test]
fn symbolic_values_replay_and_unreadable_ones_are_reported() {
    let folder = Folder::with(
        "MACHINE M CONSTANTS sum PROPERTIES sum : INTEGER +-> INTEGER &
             sum = %n.(n : NATURAL | IF n = 0 THEN 0 ELSE n + sum(n - 1) END)
         VARIABLES x, odd INVARIANT x : NAT & odd <: INTEGER
         INITIALISATION x := sum(3) || odd := {n | n > 0 & n mod 2 = 1} END",
    );
    folder.json(&["check", "M.mch", "--save-trace", "t.prob2trace"]);
    assert_eq!(outcome(&folder.json(&["replay", "M.mch", "t.prob2trace"])), ("ok", 2, ""));
    folder.write("t.prob2trace", folder.read("t.prob2trace").replace("\"x\":\"6\"", "\"x\":\"six\""));
    let json = folder.json(&["replay", "M.mch", "t.prob2trace"]);
    assert_eq!(outcome(&json), ("violation", 2, "the recorded value of x cannot be read: unknown name six"));
}

#[test]
fn a_saved_lasso_says_where_its_loop_starts() {
    let folder = Folder::with(
        "MACHINE M VARIABLES n INVARIANT n : 0..2 INITIALISATION n := 0 OPERATIONS up = n := n mod 2 + 1 END",
    );
    folder.text(&["check", "M.mch", "--ltl", "G F {n = 0}", "--save-trace", "t.csv"]);
    assert!(
        folder.read("t.csv").ends_with("2,up,,1\n3,up,The loop starts here,2\n4,up,,1\n"),
        "{}",
        folder.read("t.csv")
    );
}

#[test]
fn a_caption_stays_text_in_a_table_and_in_a_page() {
    let folder = Folder::with("MACHINE M VARIABLES n INVARIANT n : 0..2 INITIALISATION n := 0 END");
    folder.write("t", r#"{"transitionList": [{"name": "$initialise_machine", "description": "=1,\"</script><i>"}]}"#);
    folder.text(&["replay", "M.mch", "t", "--save-trace", "t.csv"]);
    assert!(folder.read("t.csv").ends_with("1,INITIALISATION,\"'=1,\"\"</script><i>\",0\n"));
    folder.text(&["render", "M.mch", "--trace", "t", "-o", "t.html"]);
    assert!(folder.read("t.html").contains(r"\u003c/script>\u003ci>"));
}
