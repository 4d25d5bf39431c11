//! How the files of a model are found and decoded.

use std::collections::HashMap;
use std::fs;

use skep_model::{Disk, Machine, Report, load_machine};

/// Writes the files into a new folder, and loads the first.
fn load(files: &[(&str, &[u8])]) -> Result<(Machine, Report), Report> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    load_machine(&folder.path().join(files[0].0), &Disk)
}

fn error(files: &[(&str, &[u8])]) -> String {
    load(files).unwrap_err().diagnostics[0].message.clone()
}

#[test]
fn two_paths_to_one_file_give_one_machine() {
    let (machine, _) = load(&[
        ("main/M.mch", br#"MACHINE M SEES Shared INCLUDES Part /*@file "../parts/Part.mch" */ PROPERTIES c : S END"#),
        (
            "parts/Part.mch",
            br#"MACHINE Part SEES Shared /*@file "../main/Shared.mch" */ CONSTANTS c PROPERTIES c : S END"#,
        ),
        ("main/Shared.mch", b"MACHINE Shared SETS S VARIABLES v INITIALISATION v := 0 END"),
    ])
    .unwrap();
    assert_eq!((machine.carriers.len(), machine.variables.len()), (1, 1));
    let cycle = error(&[("a/M.mch", br#"MACHINE M SEES N /*@file "../a/M.mch" */ END"#)]);
    assert!(cycle.ends_with("refers to itself through this"), "{cycle}");
}

#[test]
fn a_network_path_is_not_followed() {
    let files = [("M.mch", r#"MACHINE M DEFINITIONS "//host/a.def" END"#), ("//host/a.def", "DEFINITIONS A == 1")];
    let report = load_machine("M.mch".as_ref(), &HashMap::from(files.map(|(name, text)| (name.into(), text.into()))));
    assert_eq!(report.unwrap_err().diagnostics[0].message, "cannot find the definition file `//host/a.def`");
}

#[test]
fn a_name_that_two_machines_declare_gets_a_warning() {
    let (_, report) = load(&[
        ("M.mch", b"MACHINE M SEES A CONSTANTS c PROPERTIES c = 2 END"),
        ("A.mch", b"MACHINE A CONSTANTS c PROPERTIES c = 1 END"),
    ])
    .unwrap();
    assert_eq!(report.diagnostics[0].message, "another machine declares `c` too");
}

#[test]
fn utf_16_and_other_bytes_in_comments_load() {
    let text = "\u{feff}MACHINE M\r\nCONSTANTS größe PROPERTIES größe ∈ ℕ\rEND";
    let [little, big] =
        [u16::to_le_bytes, u16::to_be_bytes].map(|order| Vec::from_iter(text.encode_utf16().flat_map(order)));
    for bytes in [text.as_bytes(), &little, &big] {
        assert_eq!(&*load(&[("M.mch", bytes)]).unwrap().0.constants[0].name, "größe");
    }
    assert!(load(&[("M.mch", b"MACHINE M /* gr\xf6\xdfe */ END // \xe4")]).is_ok());
}

#[test]
fn other_bytes_elsewhere_are_named_as_the_cause() {
    for text in
        [&b"MACHINE M SETS gr\xf6\xdfe END"[..], b"MACHINE M PROPERTIES \"\xe4\" = \"\" END", b"MACHINE M\xa0END"]
    {
        assert_eq!(error(&[("M.mch", text)]), "these bytes are not UTF-8");
    }
    let rodin = |attributes: &[u8]| {
        [b"<org.eventb.core.machineFile><org.eventb.core.event ", attributes, b"/></org.eventb.core.machineFile>"]
            .concat()
    };
    assert!(load(&[("M.bum", &rodin(b"org.eventb.core.label='go' org.eventb.core.comment='\xe4'"))]).is_ok());
    let package =
        b"package(load_event_b_project([event_b_model(none,m,[variables(none,[identifier(none,'z\xe4hler')])])],[]";
    for file in [("M.bum", &rodin(b"org.eventb.core.label='z\xe4hle'")[..]), ("M.eventb", package)] {
        assert!(error(&[file]).ends_with("this has bytes that are not UTF-8"));
    }
}

#[test]
fn an_accent_may_be_a_character_of_its_own() {
    assert!(load(&[("M.mch", "MACHINE M CONSTANTS z\u{e4}hler PROPERTIES za\u{308}hler = 1 END".as_bytes())]).is_ok());
}
