//! Runs the real program as a script would.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const COUNTER: &str = "MACHINE Counter // Zähler
SETS USER
VARIABLES n
INVARIANT n : 0..2
ASSERTIONS n /= 2
INITIALISATION n := 0
OPERATIONS
  up(by) = PRE by : 1..2 & n + by <= 3 THEN n := n + by END
END
";

struct Run {
    status: i32,
    out: String,
    err: String,
}

fn skep(folder: &Path, arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skep"));
    let output = command
        .current_dir(folder)
        .args(arguments)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn on(model: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("M.mch"), model).unwrap();
    skep(folder.path(), arguments)
}

/// The exit status and the one JSON object.
fn json_on(model: impl AsRef<[u8]>, arguments: &[&str]) -> (i32, Value) {
    let run = on(model, &[&["--json"], arguments].concat());
    (run.status, serde_json::from_str(&run.out).unwrap())
}

fn kinds(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

#[test]
fn check_stops_at_the_first_finding_with_a_shortest_trace() {
    let (status, report) = json_on(COUNTER, &["check", "M.mch"]);
    assert_eq!((status, &report["result"], &report["exhausted"]), (1, &json!("violation"), &json!(false)));
    assert_eq!(
        (kinds(&report), &report["findings"][0]["trace"]),
        (vec!["assertion"], &json!(["INITIALISATION", "up(2)"]))
    );
}

#[test]
fn flags_choose_what_is_checked() {
    let found = |flags: &[&str]| kinds(&json_on(COUNTER, &[&["check", "M.mch", "--all"], flags].concat()).1).join(" ");
    assert_eq!(found(&[]), "assertion invariant deadlock");
    assert_eq!(found(&["--no-invariant", "--goal", "n = 1"]), "goal assertion deadlock");
    let (status, report) = json_on(
        COUNTER,
        &["check", "M.mch", "--no-invariant", "--no-deadlock", "--no-assertions", "-p", "scope_USER=3"],
    );
    assert_eq!(
        (status, &report["result"], &report["states"], &report["transitions"]),
        (0, &json!("ok"), &json!(5), &json!(6))
    );
    assert_eq!(report["sizes"], json!({ "USER": 3 }));
}

#[test]
fn limits_give_an_incomplete_result() {
    let endless = "MACHINE M VARIABLES n INVARIANT n : NAT INITIALISATION n := 0 OPERATIONS up = n := n + 1 END";
    for limit in [["--max-states", "100"], ["--time-limit", "0.05"]] {
        let (status, report) = json_on(endless, &[&["check", "M.mch"], &limit[..]].concat());
        assert_eq!((status, &report["result"], &report["exhausted"]), (3, &json!("incomplete"), &json!(false)));
    }
    assert_eq!(kinds(&json_on(endless, &["check", "M.mch", "--prob-defaults"]).1), ["invariant"]);
}

#[test]
fn files_load_however_they_were_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{COUNTER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = COUNTER.chars().map(|c| c as u8).collect();
    let unicode = COUNTER.replace("<=", "≤").replace(" & ", " ∧ ").replace(" : ", "\u{a0}∈ ");
    let texts = [COUNTER.replace('\n', "\r\n"), COUNTER.replace('\n', "\r"), format!("\u{feff}{COUNTER}"), unicode];
    let summary = |bytes: Vec<u8>| {
        let report = json_on(bytes, &["check", "M.mch", "--all"]).1;
        (report["states"].clone(), report["findings"][1]["line"].clone(), report["findings"][1]["trace"].clone())
    };
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(summary(bytes), (json!(5), json!(4), json!(["INITIALISATION", "up(1)", "up(2)"])));
    }
}

#[test]
fn an_error_shows_its_line_its_place_and_a_hint() {
    let broken = COUNTER.replace("n := n + by", "n := n + bye");
    let run = on(&broken, &["check", "M.mch"]);
    assert_eq!((run.status, run.out.as_str()), (2, ""));
    for part in ["unknown name `bye`", "M.mch:8:54", "THEN n := n + bye END", "^^^", "did you mean `by`?"] {
        assert!(run.err.contains(part), "{}", run.err);
    }
    let diagnostic = &json_on(&broken, &["check", "M.mch"]).1["diagnostics"][0];
    assert_eq!(
        (&diagnostic["file"], &diagnostic["line"], &diagnostic["column"]),
        (&json!("M.mch"), &json!(8), &json!(54))
    );
}

#[test]
fn bad_usage_is_one_json_object_too() {
    for arguments in [
        &["check", "Missing.mch"][..],
        &["check", "M.mch", "--threads", "0"],
        &["check", "M.mch", "-p", "MAXINT=many"],
        &["check", "M.tla"],
    ] {
        let (status, report) = json_on(COUNTER, arguments);
        assert_eq!((status, &report["result"]), (2, &json!("error")), "{arguments:?}");
        assert!(report["diagnostics"][0]["message"].is_string());
    }
}

#[test]
fn eval_gives_values_solutions_and_honest_failures() {
    let eval = |formula| json_on(COUNTER, &["eval", "--model", "M.mch", "--", formula]);
    assert_eq!(eval("-n + card(USER)").1["value"], "2");
    assert_eq!(eval("x * x = 49 & x < n & u : USER - {USER1}").1["solution"], json!({ "x": "-7", "u": "USER2" }));
    assert_eq!(eval("ENABLED(\"up(2)\") & not(ENABLED(\"up(3)\"))").1["value"], "TRUE");
    assert_eq!([eval("1 / n").0, eval("x + 1").0, eval("#x.(x mod 9 = 8 & x > 0)").0], [1, 2, 3]);
    assert_eq!(on("", &["eval", "{}"]).out, "{}\n");
}

#[test]
fn what_a_model_prints_goes_to_standard_error() {
    let run = on("MACHINE M OPERATIONS say = PRINTF(\"got ~w~n\", [7]) END", &["check", "M.mch", "--json"]);
    assert_eq!((run.status, run.err.as_str(), run.out.lines().count()), (0, "got 7\n", 1));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_message_points_to_the_subcommands() {
    let run = on(COUNTER, &["M.mch"]);
    assert!(run.status == 2 && run.err.contains("skep check"), "{}", run.err);
}

#[test]
fn a_simulation_is_tested_and_its_failed_run_replays() {
    let folder = tempfile::tempdir().unwrap();
    let signals = concat!(env!("CARGO_MANIFEST_DIR"), "/../visualisations/crossing/Signals.mch");
    let simulate = |more: &[&str]| {
        let arguments = ["simulate", signals, "--json", "--time", "30000", "--eventually", "cars = green"];
        let run = skep(folder.path(), &[&arguments, more].concat());
        (run.status, serde_json::from_str::<Value>(&run.out).unwrap())
    };
    let (status, report) = simulate(&["--runs", "2000", "--at-least", "0.8", "--save-trace", "failed.prob2trace"]);
    assert_eq!((status, &report["runs"]), (0, &json!(2000)));
    assert!((report["probability"].as_f64().unwrap() - 0.875).abs() < 0.03);
    assert_eq!(skep(folder.path(), &["replay", signals, "failed.prob2trace"]).status, 0);

    let (status, again) = simulate(&["--at-least", "0.95", "--show-run", &report["failed"][0].to_string()]);
    assert_eq!((status, &again["trace"][6]), (1, &json!({ "time": 30000, "label": "end_walk" })));
    assert_eq!(simulate(&["--from", "cars = green & walkers = green", "--runs", "1"]).0, 3);
    assert_eq!([simulate(&["--at-least", "2"]).0, simulate(&["--from", "lorries"]).0], [2, 2]);
}

const LAMPS: &str = "MACHINE M VARIABLES lit, hour INVARIANT lit <: 1..3 & hour : 0..4 & hour /= 3
    INITIALISATION lit := {} || hour := 0 OPERATIONS
    light(lamp) = SELECT lamp : (1..3) - lit THEN lit := lit \\/ {lamp} END;
    wait = SELECT hour < 3 THEN hour := hour + 2 END END";

#[test]
fn analyse_lists_access_relations_and_proofs() {
    let (status, report) = json_on(LAMPS, &["analyse", "M.mch"]);
    assert_eq!((status, &report["operations"], &report["inductive"]), (0, &json!(["light", "wait"]), &json!(false)));
    assert_eq!((&report["reads"]["wait"], &report["writes"]["light"]), (&json!(["hour"]), &json!(["lit"])));
    assert_eq!((&report["enables"], &report["independent"]), (&json!([]), &json!([["light", "wait"]])));
    assert_eq!(report["invariant"][2]["breach"]["source"]["hour"], "1");
    assert!(on(LAMPS, &["analyse", "M.mch"]).out.contains("broken by wait in this state, which may be unreachable"));

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("M.mch"), LAMPS).unwrap();
    assert_eq!(skep(folder.path(), &["analyse", "M.mch", "--unroll", "-o", "M.csv"]).status, 0);
    let table = std::fs::read_to_string(folder.path().join("M.csv")).unwrap();
    assert!(table.starts_with("Origin,light(1),light(2),light(3),wait\nINITIALISATION,guaranteed,"), "{table}");
    assert_eq!(skep(folder.path(), &["analyse", "M.mch", "-o", "no/M.csv"]).status, 2);
}

#[test]
fn reduced_and_symbolic_checks_find_what_the_search_finds() {
    let [full, reduced, symbolic] =
        ["--all", "--por", "--symbolic"].map(|method| json_on(LAMPS, &["check", "M.mch", method]).1);
    assert_eq!([&full, &reduced, &symbolic].map(kinds), [["deadlock"]; 3]);
    assert_eq!((&full["states"], &reduced["states"]), (&json!(25), &json!(7)));
    assert_eq!(symbolic["findings"][0]["trace"].as_array().map(Vec::len), Some(6));
    let (status, proof) = json_on(LAMPS, &["check", "M.mch", "--symbolic", "--no-deadlock"]);
    assert!(status == 0 && proof["symbolic"]["induction"].is_u64(), "{proof}");
    for method in ["--por", "--symbolic"] {
        assert_eq!(json_on(LAMPS, &["check", "M.mch", method, "--time-limit", "0"]).0, 3);
    }
}

#[test]
fn a_mistyped_or_misplaced_command_is_named() {
    assert!(on(COUNTER, &["chekc", "M.mch"]).err.contains("'check'"));
    assert!(on(COUNTER, &["M.mch", "check", "M.mch"]).err.contains("the command goes before the model"));
}

/// Its first state takes for ever to find.
const STUCK: &str = r#"MACHINE M VARIABLES n INVARIANT n : NATURAL INITIALISATION n := 1; PRINTF("here~n", [n]);
    WHILE n > 0 DO n := n + 1 INVARIANT n > 0 VARIANT 10 ** 15 - n END OPERATIONS stay = skip END"#;

#[test]
fn every_command_ends_as_incomplete_at_its_time_limit() {
    let commands = [
        "check M.mch",
        "check M.mch --ltl G[stay]",
        "eval --model M.mch n",
        "graph M.mch -o a.svg",
        "graph M.mch --show relations",
        "refines M.mch M.mch",
        "render M.mch -o a.svg",
        "simulate M.mch",
    ];
    for (command, limit) in itertools::iproduct!(commands, ["0", "0.05"]) {
        let (status, report) = json_on(STUCK, &Vec::from_iter(command.split(' ').chain(["--time-limit", limit])));
        assert_eq!((status, &report["stopped"]), (3, &json!("the time limit was reached")), "{command}: {report}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_check_says_how_far_it_got_and_ends_by_the_signal() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("M.mch"), STUCK).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_skep"));
    command.current_dir(&folder).args(["check", "M.mch", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.signal(), &report["stopped"]), (Some(2), &json!("cancelled")));
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_skep"));
    command.stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.args(["eval", "1 / 0"]).status().unwrap().code(), Some(1));
}

#[test]
fn a_graph_that_leaves_out_a_relation_is_incomplete() {
    let wide = "MACHINE M CONSTANTS f PROPERTIES f = (1..999) * {1} END";
    let (status, report) = json_on(wide, &["graph", "M.mch", "--show", "relations"]);
    assert_eq!((status, &report["cuts"]), (3, &json!(["f is too large to draw"])));
}
