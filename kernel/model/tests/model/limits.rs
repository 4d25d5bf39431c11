//! Input that would take too much time, memory or stack is refused with its place. What is merely large loads.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use skep_model::{Disk, Files, MAX_FILE_BYTES, Machine, Report, load_machine};

/// The first file is the main one.
fn load_all(files: impl IntoIterator<Item = (String, String)>) -> Result<(Machine, Report), Report> {
    let files = files.into_iter().map(|(name, text)| (PathBuf::from(name), text)).collect_vec();
    load_machine(&files[0].0.clone(), &files.into_iter().collect::<HashMap<_, _>>())
}

fn load(clauses: &str) -> Result<(Machine, Report), Report> {
    load_all([("M.mch".into(), format!("MACHINE M\n{clauses}\nEND"))])
}

/// The last error, after its file and line.
fn refusal(result: Result<(Machine, Report), Report>) -> String {
    let report = result.expect_err("it is refused");
    let error = report.diagnostics.last().expect("there is a reason");
    let (source, place) = report.sources.locate(error.span.expect("it has a place")).expect("that is in a file");
    format!("{}:{} {error}", source.file_name(), place.line)
}

/// The template for each number from 1 on, with that for `#`, and the one before for `@`.
fn chain(template: &str, count: usize) -> impl DoubleEndedIterator<Item = String> {
    (1..=count).map(|number| template.replace('#', &number.to_string()).replace('@', &(number - 1).to_string()))
}

fn nest(opening: &str, core: &str, closing: &str, levels: usize) -> String {
    format!("{}{core}{}", opening.repeat(levels), closing.repeat(levels))
}

#[test]
fn a_type_that_doubles_is_refused_in_either_order() {
    let constants = |count| format!("CONSTANTS x0, {}\nPROPERTIES", chain("x#", count).join(", "));
    let doublings = |count| chain("x# = (x@, x@)", count);
    for equations in [doublings(40).join(" & "), doublings(40).rev().join(" & ")] {
        for rest in ["x0 = 1", "x0 = 1 & x40 = x40", "x40 = TRUE"] {
            let found = refusal(load(&format!("{} {equations} & {rest}", constants(40))));
            assert!(
                found.ends_with("the type of this has over 10,000 parts") && found.starts_with("M.mch:"),
                "{found}"
            );
        }
    }
    assert!(load(&format!("{} x0 = 1 & {}", constants(11), doublings(11).join(" & "))).is_ok());
}

#[test]
fn every_kind_of_nesting_counts() {
    let sums = nest("(", "1", &format!("{})", "+1".repeat(1000)), 100);
    let images = nest("(", "f", &format!("{})", "~".repeat(1000)), 100);
    for formula in [sums, images, nest("f(", "1", ")", 5000), nest("-", "1", "", 5000)] {
        assert_eq!(
            refusal(load(&format!("DEFINITIONS D == {formula}"))),
            "M.mch:2 this is nested more than 4000 levels deep"
        );
    }
    assert!(load(&format!("PROPERTIES 1 = {}", nest("{1 |-> 1}(", "1", ")", 3900))).is_ok());
    let arguments = format!("CONSTANTS f PROPERTIES f({}) = 1", chain("#", 5000).join(", "));
    let substitutions = format!("PROPERTIES [x := 1] {} x = 1", "[x := x + 1] ".repeat(2100));
    let aliases =
        format!("DEFINITIONS D0 == x; {} VARIABLES x INITIALISATION D5000 := 1", chain("D# == D@", 5000).join("; "));
    for clauses in [arguments, substitutions, aliases] {
        assert_eq!(refusal(load(&clauses)), "M.mch:2 this expands to over 4,000 levels");
    }
}

#[test]
fn a_goal_past_a_limit_is_not_left_out() {
    let definitions =
        format!("DEFINITIONS D0 == 1 = 2; {}; GOAL == D5000; SCOPE == 1 = 2", chain("D# == D@", 5000).join("; "));
    assert_eq!(refusal(load(&definitions)), "M.mch:2 this expands to over 4,000 levels");
}

#[test]
fn a_substitution_that_doubles_a_formula_is_refused() {
    let formula = format!("PROPERTIES [x := 1] {} x = 1", "[x := x + x] ".repeat(40));
    assert_eq!(refusal(load(&formula)), "M.mch:2 this expands to over 5,000,000 terms");
}

#[test]
fn nested_library_functions_do_not_multiply() {
    let (machine, _) = load(&format!("PROPERTIES {} = 1", nest("ABS(", "-1", ")", 40))).unwrap();
    let mut terms = 0;
    machine.any_formula(&mut |_| {
        terms += 1;
        false
    });
    assert!(terms < 5000, "{terms}");
    let (machine, _) = load(&format!("PROPERTIES {} = 1", nest("succ(", "1", ")", 300))).unwrap();
    assert_eq!(machine.print(&machine.properties[0], Default::default()), format!("1{} = 1", " + 1".repeat(300)));
}

#[test]
fn a_definition_file_is_read_once_however_often_it_is_included() {
    let main = ("M.mch".into(), r#"MACHINE M DEFINITIONS "60.def" PROPERTIES ONE = 1 END"#.into());
    let files = chain("#.def", 60).zip(chain(r#"DEFINITIONS "@.def"; "@.def""#, 60));
    let (machine, _) =
        load_all([main, ("0.def".into(), "DEFINITIONS ONE == 1".into())].into_iter().chain(files)).unwrap();
    assert_eq!(machine.definitions.len(), 1);
}

#[test]
fn checking_stops_after_many_errors() {
    let unknown = format!("PROPERTIES {}", chain("x# = 1", 1000).join(" &\n"));
    assert_eq!(refusal(load(&unknown)), "M.mch:202 checking stopped here, after 200 errors");
}

#[test]
fn a_number_has_at_most_a_million_digits() {
    assert_eq!(refusal(load(&format!("PROPERTIES 1 < {}", "9".repeat(1_000_001)))), "M.mch:2 this number is too large");
    assert_eq!(refusal(load("PROPERTIES 1.0 < 1.0e999")), "M.mch:2 this number is too large");
}

#[test]
fn a_template_may_have_many_holes() {
    let (machine, _) = load(&format!("PROPERTIES \"\" /= ```{}```", "${{1}} $[ $[2d]{1}".repeat(10_000))).unwrap();
    assert_eq!(machine.properties[0].operands[1].operands.len(), 2);
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(Disk.read(file.path()).unwrap_err().to_string(), "it is larger than 256 MiB");
}
