//! Printed formulas read back.

use skep_model::{Machine, Query, read_formula};
use skep_syntax::{Notation, Sources};

#[test]
fn a_composition_keeps_its_brackets_as_an_argument() {
    let machine = Machine::empty("M");
    for text in ["f((a ; b)) = 1", "f((a || b)) = 1", "[(a ; b)] = q"] {
        let query = Query { open: true, ..Query::default() };
        let (formula, _) = read_formula(&machine, &mut Sources::default(), text, query).unwrap();
        assert_eq!(machine.print(&formula, Notation::Ascii), text);
    }
}
