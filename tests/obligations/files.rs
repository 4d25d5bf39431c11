use skep_kernel::validation::{Catalogue, Technique};
use skep_kernel::{Animator, Disk, Notation, Project, SearchOrder, Timeline, load};

use crate::{COUNTER, ENDLESS, Folder, copy_crossing, ids_with};

/// As the first release wrote it.
pub const RELEASED: &str = include_str!("released/Clinic.skep");
pub const CLINIC: &str = include_str!("../../visualisations/clinic/Clinic.mch");

#[test]
fn a_project_of_version_1_opens_whole_and_stays_version_1() {
    let folder = Folder::with(&[("Clinic.mch", CLINIC), ("Clinic.skep", RELEASED)]);
    let project = folder.load("Clinic.skep");
    assert_eq!(
        (project.prob_defaults, &*project.preferences["MAXINT"], &*project.watches[0]),
        (true, "100", "card(waiting)")
    );
    assert_eq!(
        (project.checks.deadlock, project.checks.order, project.checks.max_states),
        (false, SearchOrder::DepthFirst, Some(5000))
    );
    let animator = Animator::new(&load(&project.model, &Disk, &project.settings()).unwrap());
    let replayed = Timeline::replay(&animator, &project.history, Notation::Ascii);
    assert_eq!(
        (replayed.rails().tips.len(), replayed.snapshot().outline(animator.model())),
        (2, project.history.clone())
    );

    project.save(&folder.path("Clinic.skep")).unwrap();
    assert_eq!(folder.read("Clinic.skep"), RELEASED);
}

#[test]
fn a_project_of_version_2_opens_whole_with_every_kind_of_task() {
    let released = include_str!("released/Room.skep");
    let folder = Folder::with(&[("Clinic.mch", CLINIC), ("Room.skep", released)]);
    let (_, answer) = folder.skep(&["validate", "Room.skep"]);
    assert_eq!(ids_with(&answer, "obligations", |it| it == "ok"), ["VO2"]);
    assert_eq!(ids_with(&answer, "tasks", |it| it == "violation"), ["MC1"]);
    assert_eq!(ids_with(&answer, "tasks", |it| it == "incomplete"), ["TASK1"]);

    folder.load("Room.skep").save(&folder.path("Room.skep")).unwrap();
    assert_eq!(folder.read("Room.skep"), released);
}

#[test]
fn a_project_with_obligations_reads_back_from_anywhere_whichever_machine_was_in_view() {
    let folder = Folder::with(&[]);
    copy_crossing(folder.0.path());
    std::fs::create_dir(folder.path("elsewhere")).unwrap();
    let (project, mut visiting) = (folder.load("Crossing.skep"), folder.load("Crossing.skep"));
    visiting.visit("Signals");
    visiting.visit("Controller");
    assert!(visiting.model.ends_with("Controller.ref"));
    visiting.save(&folder.path("elsewhere/P.skep")).unwrap();
    let text = folder.read("elsewhere/P.skep");
    assert!(text.contains("version: 2") && text.contains("TraceFile(\"../CarsTurn.prob2trace\")"), "{text}");
    assert_eq!(folder.load("elsewhere/P.skep"), project);
}

#[test]
fn ids_that_clash_are_refused_with_their_line() {
    let folder = Folder::project(COUNTER, &[("A", "Finite"), ("B", "Finite"), ("A", "NoDeadlock")]);
    let refusal = Project::load(&folder.path("M.skep")).unwrap_err().to_string();
    assert!(refusal.contains("two tasks are called `A`") && refusal.contains("M.skep:3:"), "{refusal}");
}

#[test]
fn unsaved_edits_join_those_of_the_file() {
    let of = |tasks: &[(&str, &str)]| {
        let tasks =
            tasks.iter().map(|(id, goal)| skep_kernel::validation::Task::new(id, "", Technique::Goal((*goal).into())));
        Catalogue { tasks: tasks.collect(), ..Catalogue::default() }
    };
    let base = of(&[("kept", ""), ("ours", ""), ("theirs", ""), ("both", ""), ("we_drop", ""), ("they_drop", "")]);
    let mut file =
        of(&[("kept", ""), ("ours", ""), ("theirs", "t"), ("both", "t"), ("we_drop", ""), ("their_new", "")]);
    file.join(
        &base,
        of(&[("kept", ""), ("ours", "o"), ("theirs", ""), ("both", "o"), ("they_drop", ""), ("our_new", "")]),
    );
    assert_eq!(
        file,
        of(&[
            ("kept", ""),
            ("ours", "o"),
            ("theirs", "t"),
            ("both", "t"),
            ("their_new", ""),
            ("both_2", "o"),
            ("our_new", "")
        ])
    );
}

#[test]
fn a_new_task_does_not_take_the_place_of_a_removed_one() {
    let mut catalogue = Catalogue::default();
    let requirement = catalogue.add_requirement();
    catalogue.add_obligation(&requirement, "MC1");
    assert_eq!(catalogue.add_task("", Technique::Finite), "MC2");
}

#[test]
fn the_exit_status_tells_the_worst() {
    let status = |machine: &str, tasks: &[(&str, &str)], more: &[&str]| {
        Folder::project(machine, tasks).skep(&[&["validate", "M.skep"], more].concat())
    };
    let (good, bad) = (("good", "Finite"), ("bad", r#"Goal("n = 9")"#));
    assert_eq!(status(COUNTER, &[good], &[]).0, 0);
    assert_eq!(status(COUNTER, &[good, bad], &[]).0, 1);
    assert_eq!(status(COUNTER, &[good, bad], &["--only", "good"]).0, 0);
    assert_eq!(status(COUNTER, &[good], &["--only", "god"]).0, 2);
    assert_eq!(status(COUNTER, &[], &[]).0, 3);
    assert_eq!(status(&COUNTER.replace("0..3", "NAT"), &[("T", "Check(())")], &["-p", "MAXINT=2"]).0, 1);

    let (exit, answer) =
        status(ENDLESS, &[good, ("near", r#"Goal("n = 2"), max_seconds: 60"#)], &["--task-time-limit", "0.05"]);
    assert_eq!((exit, ids_with(&answer, "tasks", |it| it == "incomplete")), (3, vec!["good"]));
    let (exit, answer) = status(&COUNTER.replace("n + 1", "m + 1"), &[good], &[]);
    assert_eq!((exit, &answer["diagnostics"][0]["line"]), (2, &2.into()));
}

#[test]
fn what_users_wrote_stays_text_in_the_report() {
    let project = r#"(version: 2, model: "M.mch", validation: (
        requirements: [(id: "<i>", text: "<script>1</script>", obligations: [(id: "\"><i>", formula: "T & <i>"), (id: "V", formula: "T")])],
        tasks: [(id: "T", note: "<i>", technique: Trace([(name: "$initialise_machine", caption: "\"><i>"), (name: "<i>")]))],
        left_out: ["`<i>`"]))"#;
    let folder = Folder::with(&[("M.mch", COUNTER), ("M.skep", project)]);
    assert_eq!(folder.skep(&["validate", "M.skep", "-o", "r.html"]).0, 1);
    let page = folder.read("r.html");
    assert!(
        !page.contains("<i>")
            && !page.contains("<script")
            && page.contains("&lt;script&gt;")
            && page.contains("Affects")
    );
}
