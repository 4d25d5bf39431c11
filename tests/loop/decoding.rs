//! Files that hold no B, as editors save them.

use crate::{Folder, Json};

const MACHINE: &str = "MACHINE M VARIABLES n INVARIANT n : NAT INITIALISATION n := 0 END";

/// A file, its text, and a command that reads it.
const FILES: [(&str, &str, &str); 6] = [
    ("t.prob2trace", "{\"transitionList\": [],\n\"description\": \"é\"}", "replay M.mch t.prob2trace"),
    (
        "p.skep",
        "(version: 2, model: \"M.mch\",\nvalidation: (tasks: [(id: \"T\", note: \"é\", technique: Finite)]))",
        "validate p.skep",
    ),
    (
        "p.prob2project",
        "{\"machines\": [{\"location\": \"M.mch\",\n\"name\": \"é\", \"modelcheckingItems\": [{}]}]}",
        "validate p.prob2project",
    ),
    (
        "s.json",
        "{activations: [{id: '$initialise_machine', execute: '$initialise_machine',\ncomment: 'é'}]}",
        "simulate M.mch s.json --runs 1",
    ),
    ("g.ron", "(\ncomment: \"é\")", "render M.mch --visb g.ron -o o.svg"),
    ("d.svg", "<svg>\n<text>é</text></svg>", "render M.mch --visb d.svg -o o.svg"),
];

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

#[test]
fn unicode_loads_and_other_bytes_are_named() {
    let folder = Folder::with(MACHINE);
    for (name, text, command) in FILES {
        let answer = |bytes: Vec<u8>| {
            folder.write(name, bytes);
            folder.json(&command.split(' ').collect::<Vec<_>>())
        };
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for bytes in [utf16(&windows, u16::to_le_bytes), utf16(&windows, u16::to_be_bytes), windows.clone().into()] {
            let answer = answer(bytes);
            assert!(answer["result"] == "ok" && answer["diagnostics"][0].is_null(), "{name}: {answer}");
        }
        for (bytes, line) in [(latin1(text), 2), (utf16(text, u16::to_le_bytes), 1)] {
            let told = answer(bytes)["diagnostics"].as_array().unwrap().clone();
            let names_it = |it: &Json| it["message"].to_string().contains("neither UTF-8") && it["line"] == line;
            assert!(told.iter().any(names_it), "{name}: {told:?}");
        }
    }
}

#[test]
fn a_comment_in_a_project_may_hold_any_bytes() {
    let folder = Folder::with(MACHINE);
    folder.write("p.skep", latin1(&format!("// é\n{}", FILES[1].1.replace('é', "e"))));
    assert_eq!(folder.json(&["validate", "p.skep"])["result"], "ok");
}
