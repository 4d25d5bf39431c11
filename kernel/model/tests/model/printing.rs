//! Printed formulas read back.

use skep_model::{Machine, Query, read_formula};
use skep_syntax::{Notation, Sources};

fn assert_printed_as_written(texts: &[&str]) {
    let machine = Machine::empty("M");
    for text in texts {
        let query = Query { open: true, ..Query::default() };
        let (formula, _) = read_formula(&machine, &mut Sources::default(), text, query).unwrap();
        assert_eq!(machine.print(&formula, Notation::Ascii), *text);
    }
}

#[test]
fn a_composition_keeps_its_brackets_as_an_argument() {
    assert_printed_as_written(&["f((a ; b)) = 1", "f((a || b)) = 1", "[(a ; b)] = q"]);
}

#[test]
fn names_and_strings_keep_their_escapes() {
    assert_printed_as_written(&[r"`a\`b\nc\\` = 1", r#""a\"b`\n\d\\" = s"#]);
}
