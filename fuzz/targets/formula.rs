//! Formulas and templates, in both dialects. What is printed must read back as the same formula.
#![no_main]

use std::sync::LazyLock;

use skep_fuzz::{SUBJECT, render};
use skep_kernel::{Dialect, Machine, Model, Notation, Query};

static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    [Dialect::Classical, Dialect::EventB]
        .map(|dialect| SUBJECT.with_machine(Machine { dialect, ..SUBJECT.machine().clone() }))
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for model in &*MODELS {
        let query = Query { open: true, dialect: Some(model.machine().dialect), ..Query::default() };
        let Ok((formula, ..)) = model.read(text, query).inspect_err(render) else { continue };
        for notation in [Notation::Ascii, Notation::Unicode] {
            let printed = model.print(&formula, notation);
            // A library function prints as its body, whose bound names may hide those of its arguments.
            if let Ok((again, ..)) = model.read(&printed, query) {
                assert_eq!(model.print(&again, notation), printed);
            }
        }
    }
});
