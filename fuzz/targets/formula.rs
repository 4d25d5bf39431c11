//! Formulas and templates, in both dialects. What is printed must parse, and read back as the same formula.
#![no_main]

use std::sync::LazyLock;

use skep_fuzz::{SUBJECT, render};
use skep_kernel::{Dialect, Machine, Model, Notation, Query, Span};

static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    [Dialect::Classical, Dialect::EventB]
        .map(|dialect| SUBJECT.with_machine(Machine { dialect, ..SUBJECT.machine().clone() }))
});

fn parses(dialect: Dialect, text: &str) -> bool {
    let all = Span { end: text.len() as u32, ..Span::default() };
    match dialect {
        Dialect::Classical => skep_syntax::parse_formula(all.file, text).is_ok(),
        Dialect::EventB => skep_syntax::event_b::parse_formula(all, text, &|_| false).is_ok(),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for model in &*MODELS {
        let dialect = model.machine().dialect;
        let query = Query { open: true, dialect: Some(dialect), ..Query::default() };
        let Ok((formula, unknowns, _)) = model.read(text, query).inspect_err(render) else { continue };
        for notation in [Notation::Ascii, Notation::Unicode] {
            let printed = model.print(&formula, notation);
            assert!(parses(dialect, &printed), "{printed}");
            // Names may change their meaning: a library function prints as its body, which can hide those of its
            // arguments, and an unknown function can become one of the library.
            if let (true, Ok((again, ..))) = (unknowns.is_empty(), model.read(&printed, query)) {
                assert_eq!(model.print(&again, notation), printed);
            }
        }
    }
});
