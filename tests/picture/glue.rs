use crate::{DRAWING, Studio, TANK};

#[test]
fn json_with_raw_newlines_definitions_and_nested_loops() {
    let mut studio = Studio::tank(
        r#"{"svg": "d.svg", "definitions": [{"name": "height", "value": "10 *
            level"}],
        "svg_objects": [{"for": {"from": 1, "to": "card(VALVE)"}, "for": {"from": "%0", "to": 2},
                         "svg_class": "circle", "id": "v%0_%1", "r": 6}],
        "items": [{"id": "water", "attr": "y", "value": "height", "x": "0.5 * real(level)"},
                  {"id": "label", "text": "```${level} of ${top}```"},
                  {"repeat": [1, 2], "id": "v%0_2", "fill": "IF VALVE%0 : open THEN \"lime\" ELSE \"gray\" END"}],
        "events": [{"id": "tap", "event": "fill", "predicates": ["by = 2"]},
                   {"id": "v2_2", "event": "turn", "predicates": ["valve = VALVE2"]}]}"#,
    );
    assert_eq!(studio.problems(), []);
    assert!(studio.view().document().find("v2_1").is_none());
    assert_eq!([studio.click("tap"), studio.click("v2_2")], ["fill(2)", "turn(VALVE2)"]);
    assert_eq!(
        [studio.get("water", "y"), studio.get("water", "x"), studio.get("label", "text")],
        ["20", "1.0", "2 of 2"]
    );
    assert_eq!([studio.get("v1_2", "fill"), studio.get("v2_2", "fill")], ["gray", "lime"]);
}

#[test]
fn a_click_offers_choices_or_names_what_blocks_it() {
    let mut studio = Studio::tank(
        r#"{"svg": "d.svg", "events": [{"id": "tap", "event": "fill"},
            {"id": "water", "event": "fill", "predicates": ["by = 2"], "items": [{"attr": "x", "enabled": "1", "disabled": "0"}]},
            {"id": "label", "event": "fill", "predicates": ["by = 1 / (level - 1)"]}]}"#,
    );
    assert_eq!(studio.get("water", "x"), "1");
    assert_eq!(studio.click("tap"), "fill(1) fill(2)");
    assert_eq!(studio.click("water"), "needs level + by <= top; by = 2, level = 1");
    assert_eq!(studio.get("water", "x"), "0");
    assert_eq!(studio.click("label"), "unknown");
}

#[test]
fn bad_items_are_listed_with_their_lines_and_the_rest_is_drawn() {
    let studio = Studio::tank(
        r#"{"svg": "d.svg", "items": [
        {"id": "water", "x": "levle"},
        {"id": "gone", "x": "1"},
        {"id": "water", "y": "1 / level"},
        {"id": "gone", "y": "1", "optional": true},
        {"id": "water", "for": {"from": 1, "to": 9000000000}, "rx": "1"},
        {"id": "water", "width": "7"}]}"#,
    );
    let mut lines: Vec<_> = studio.problems().into_iter().map(|problem| problem.0).collect();
    lines.sort();
    assert_eq!(lines, [2, 3, 4, 6]);
    assert!(studio.view().has_gaps());
    assert_eq!(studio.get("water", "width"), "7");
}

#[test]
fn broken_files_give_an_error_with_a_line() {
    assert!(Studio::tank(r#"{"items": [{"id": "water", "x": "1"}]}"#).problems()[0].1.contains("no drawing"));
    assert_eq!(Studio::tank("{\n\"items\": [\n}").problems()[0].0, 3);
    assert!(Studio::tank(&"[".repeat(100_000)).problems()[0].1.starts_with("bad JSON"));
    assert!(Studio::tank(r#"{"include": "g.json"}"#).problems()[0].1.contains("includes itself"));
    let ron = "(a: ".repeat(100_000);
    assert!(Studio::new(&[("M.mch", TANK), ("M.visb.ron", &ron)], None).problems()[0].1.starts_with("bad RON"));
    assert!(Studio::drawing(&format!("<svg>{}", "<g>".repeat(100_000))).problems()[0].1.contains("nested"));
}

#[test]
fn ron_beside_the_model_includes_and_overrules_json() {
    let json = "\u{feff}{\"svg\": \"d.svg\",\r\n\"items\": [{\"id\": \"water\", \"x\": \"1\", \"y\": \"2\"}]}";
    let ron =
        "// Why\n(include: \"g.json\", items: [\n(id: \"water\", x: \"3\", r#stroke-width: 4),\n(id: \"no\", x: 1)])";
    let studio = Studio::new(&[("M.mch", TANK), ("g.json", json), ("d.svg", DRAWING), ("M.visb.ron", ron)], None);
    assert_eq!(["x", "y", "stroke-width"].map(|name| studio.get("water", name)), ["3", "2", "4"]);
    assert_eq!(studio.problems(), [(4, "the drawing has no element `no`".into())]);
}

#[test]
fn definitions_make_objects_updates_and_events() {
    let definitions = r#"DEFINITIONS VISB_SVG_BOX == rec(width: 90, height: 30);
        VISB_SVG_OBJECTS == {k • k : 1..top | rec(svg_class: "rect", `id`: ("slot", k), x: 30 * k + level,
            event: "fill", predicate: ```by = ${k}```)};
        VISB_SVG_UPDATES == rec(`id`: ("slot", 1), fill: IF ENABLED("fill") THEN "white" ELSE "navy" END)"#;
    let mut studio = Studio::new(&[("M.mch", TANK), ("v.def", definitions)], Some("v.def"));
    assert_eq!(studio.get("slot_1", "fill"), "white");
    assert_eq!(studio.click("slot_2"), "fill(2)");
    assert_eq!([studio.get("slot_1", "fill"), studio.get("slot_2", "x")], ["navy", "62"]);
    assert_eq!(studio.view().scene().unwrap().size(), [90.0, 30.0]);
}

#[test]
fn a_grid_has_layers_texts_and_a_menu() {
    let machine = r#"MACHINE M VARIABLES board INVARIANT board : (1..2) * (1..2) +-> 1..2 INITIALISATION board := {}
        DEFINITIONS ANIMATION_FUNCTION_DEFAULT == (1..2) * (1..2) * {0}; ANIMATION_FUNCTION == board;
        ANIMATION_STR0 == "free"; ANIMATION_STR1 == "cross";
        ANIMATION_RIGHT_CLICK(c, r) == ANY v WHERE v : 1..2 THEN put(r, (c - 1) * 1 + 1, v) END
        OPERATIONS put(c, r, v) = PRE c : 1..2 & r : 1..2 & v : 1..2 THEN board(c, r) := v END END"#;
    let mut studio = Studio::new(&[("M.mch", machine)], None);
    assert_eq!(studio.click("cell_1_2"), "put(1,2,1) put(1,2,2)");
    let svg = studio.view().svg();
    assert_eq!((svg.matches(">free<").count(), svg.matches(">cross<").count()), (3, 1));
}

#[test]
fn the_automatic_picture_keeps_its_places_and_hides_no_stray_value() {
    let machine = "MACHINE M VARIABLES n, s INVARIANT n : 0..2 & s <: 1..3 INITIALISATION n, s := 1, {2}
        OPERATIONS go = n, s := 7, {99} END";
    let mut studio = Studio::new(&[("M.mch", machine)], None);
    assert!(studio.view().svg().contains(">1 / 2<"));
    assert_eq!(studio.get("s_0", "fill"), studio.get("s_2", "fill"));
    assert_ne!(studio.get("s_0", "fill"), studio.get("s_1", "fill"));
    let size = studio.view().scene().unwrap().size();
    studio.state =
        studio.animator.steps(&studio.state, studio.animator.actions(&studio.state)[0], 1).steps.remove(0).target;
    assert!(studio.view().svg().contains(">7<") && studio.view().svg().contains(">{99}<"));
    assert_eq!(studio.view().scene().unwrap().size(), size);
}

#[test]
fn a_guard_in_a_called_operation_is_named() {
    let outer = "MACHINE M INCLUDES N OPERATIONS go = BEGIN set(1) || skip END END";
    let inner = "MACHINE N VARIABLES n INVARIANT n : NAT INITIALISATION n := 1
        OPERATIONS set(to) = SELECT to /= n THEN n := to END END";
    let glue = r#"(svg: "d.svg", events: [(id: "tap", event: "go")])"#;
    let mut studio = Studio::new(&[("M.mch", outer), ("N.mch", inner), ("d.svg", DRAWING), ("M.visb.ron", glue)], None);
    assert_eq!(studio.click("tap"), "needs to /= n; n = 1");
}
