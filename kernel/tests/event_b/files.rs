//! Folders, zips and packages, sound and hostile.

use std::collections::HashMap;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use skep_kernel::event_b::choices;
use skep_kernel::{Files, Model, Report, Settings, load};
use zip::write::SimpleFileOptions;

use crate::{first_error, model, rodin, size};

const CHAIN: &str = "--- B.bum
refines A
sees C
variable n
extended INITIALISATION
extended up
 refines up
 guard grd2: n < 2 // not too far
--- A.bum
sees C
variable n // the count
invariant inv1: n ∈ 0‥top
event INITIALISATION
 action act1: n ≔ 0
event up
 guard grd1: n < top
 action act1: n ≔ n + 1
--- C.buc
constant top
axiom axm1: top = 4
";

/// One file, and no folders.
struct File(PathBuf, Vec<u8>);

impl Files for File {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == self.0 { Ok(self.1.clone()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

fn open(path: &str, files: &dyn Files) -> Result<Model, Report> {
    load(path.as_ref(), files, &Settings::default())
}

fn within(folder: &str, sketch: &str) -> HashMap<PathBuf, String> {
    rodin::project(sketch).into_iter().map(|(name, text)| (Path::new(folder).join(name), text)).collect()
}

fn zipped(files: impl IntoIterator<Item = (PathBuf, String)>) -> File {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(path.to_string_lossy(), SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    File("P.zip".into(), zip.finish().unwrap().into_inner())
}

fn name(result: Result<Model, Report>) -> String {
    result.unwrap_or_else(|report| panic!("{report}")).machine().name.to_string()
}

#[test]
fn a_component_is_shown_as_event_b_text() {
    let model = model(CHAIN);
    let texts: Vec<_> = model.sources().iter().map(|(_, source)| source.text.as_str()).collect();
    let events = "events\n  event INITIALISATION\n  extends INITIALISATION\n  end\n
  event up\n  extends up\n  where\n    @grd2 n < 2  // not too far\n  end\nend\n";
    assert_eq!(texts[0], format!("machine B\nrefines A\nsees C\n\nvariables\n  n\n\n{events}"));
    assert_eq!(texts[2], "context C\n\nconstants\n  top\n\naxioms\n  @axm1 top = 4\nend\n");
}

#[test]
fn a_folder_or_a_zip_means_its_last_refinement() {
    let (folder, zip) = (within("P", CHAIN), zipped(within("Export", CHAIN)));
    assert_eq!(size(&open("P", &folder).ok().unwrap()), (5, 4));
    assert_eq!(size(&open("P.zip", &zip).ok().unwrap()), (5, 4));
    assert_eq!(["P/A.bum", "P/A.bcm", "P/C.buc"].map(|path| name(open(path, &folder))), ["A", "A", "C"]);
    assert_eq!(["P.zip/A", "P.zip/A.bum", "P.zip/Export/C.buc"].map(|path| name(open(path, &zip))), ["A", "A", "C"]);
    assert_eq!(first_error(open("P.zip/D", &zip)), "`P.zip` has no single component `D`");
}

#[test]
fn several_chains_are_a_choice() {
    let folder = within("P", &format!("{CHAIN}--- AA.bum\nrefines B\n--- Z.bum\nrefines A\n"));
    let offered = choices("P/C.buc".as_ref(), &folder).unwrap();
    let offered: Vec<_> = offered.iter().map(|it| (&*it.name, it.depth)).collect();
    assert_eq!(offered, [("A", 0), ("B", 1), ("AA", 2), ("Z", 1), ("C", 0)]);
    let report = open("P", &folder).err().unwrap();
    assert!(report.diagnostics[0].hint.as_ref().unwrap().ends_with("`P/Z.bum`:\n  A\n    B\n      AA\n    Z\n  C"));
    let two = zipped(within("One", CHAIN).into_iter().chain(within("Two", CHAIN)));
    assert_eq!(choices("P.zip".as_ref(), &two).unwrap()[3].name, "Two/B");
    assert!(open("P.zip/B", &two).is_err() && open("P.zip/Two/B", &two).is_ok());
}

#[test]
fn line_ends_marks_and_what_plug_ins_add_change_nothing() {
    let foreign =
        r#"<x.diagram><org.eventb.core.guard org.eventb.core.predicate="⊥"/></x.diagram></org.eventb.core.event>"#;
    let mut files = rodin::project(CHAIN);
    for text in files.values_mut() {
        let changed = text.replace("</org.eventb.core.event>", foreign).replace("n + 1", "n&#10;+&#13;&#10;1");
        *text = format!("\u{feff}{}", changed.replace('\n', "\r\n"));
    }
    assert_eq!(size(&open("B.bum", &files).ok().unwrap()), (5, 4));
}

#[test]
fn bombs_and_broken_files_are_refused() {
    let root = |inner: &str| format!("<org.eventb.core.machineFile>{inner}</org.eventb.core.machineFile>");
    let deep = format!(r#"<org.eventb.core.invariant org.eventb.core.predicate="{}"/>"#, "(".repeat(5000));
    for (xml, reason) in [
        (format!(r#"<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>{}"#, root("&b;")), "has a DOCTYPE"),
        (root(&"<a>".repeat(100_000)), "over 256 levels deep"),
        (root(&"<org.eventb.core.variable/>".repeat(20_000)), "over 20000 elements"),
        (root(&deep), "nested more than 4000 levels deep"),
        (root("<a>"), "line 1, column 63: the XML is faulty"),
        ("<org.eventb.core.machineFile>".into(), "ends too early"),
        ("MACHINE M END".into(), "not a Rodin machine"),
    ] {
        let error = first_error(open("M.bum", &File("M.bum".into(), xml.into())));
        assert!(error.contains(reason), "{error}");
    }
    let mut bomb = zipped([("M.bum".into(), root(""))]);
    let directory = bomb.1.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bomb.1[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert!(first_error(open("P.zip", &bomb)).ends_with("the archive unpacks to over 64 MiB"));
    assert!(first_error(open("P.zip", &File("P.zip".into(), b"PK".into()))).starts_with("cannot read `P.zip`"));
}

const PACKAGE: &str = include_str!("Countdown.eventb");

#[test]
fn a_package_loads_like_the_project_that_it_came_from() {
    let package = |text: &str| File("P.eventb".into(), text.into());
    let model = open("P.eventb", &package(PACKAGE)).unwrap_or_else(|report| panic!("{report}"));
    assert_eq!(size(&model), (4, 3));
    let (_, main) = model.sources().iter().next().unwrap();
    assert!(
        main.text.contains("@glue zähler = (−n)") && main.text.contains("zähler ≔ zähler − (3 − 2)"),
        "{}",
        main.text
    );
    assert_eq!(size(&open("P.eventb/m0", &package(PACKAGE)).ok().unwrap()), (5, 13));
    assert!(
        first_error(open("P.eventb", &package(&PACKAGE[..PACKAGE.find("events").unwrap()])))
            .ends_with("the package ends too early")
    );
    let deep = format!("package(load_event_b_project({}", "[".repeat(100_000));
    assert!(first_error(open("P.eventb", &package(&deep))).contains("over 50000 levels"));
}

#[test]
fn a_model_that_needs_a_theory_is_told_so() {
    let text = PACKAGE.replace("natural_set(none)", "extended_expr(none,evens,[],[])");
    let error = first_error(open("P.eventb", &File("P.eventb".into(), text.into())));
    assert!(error.ends_with("needs Rodin's Theory plug-in, which Skep does not support: it uses `evens`"), "{error}");
    for (axiom, loads) in [("top = 4", true), ("top = 2 plus 2", false)] {
        let mut folder = within("P", &CHAIN.replace("top = 4", axiom));
        folder.insert("P/TheoryPath.tul".into(), String::new());
        let result = open("P/B.bum", &folder);
        assert!(if loads {
            result.is_ok()
        } else {
            first_error(result).starts_with("C, axm1: this model needs Rodin's Theory")
        });
    }
}
