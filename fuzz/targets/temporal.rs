//! LTL, CTL, and the logic of obligations, which must read back as it is printed.
#![no_main]

use skep_fuzz::{SUBJECT, briefly, render};
use skep_kernel::temporal::{Logic, Property};
use skep_kernel::validation;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for logic in [Logic::Ltl, Logic::Ctl] {
        briefly(|| match Property::read(&SUBJECT, logic, text) {
            Ok(property) => drop(property.reading()),
            Err(report) => render(&report),
        });
    }
    if let Ok(logic) = validation::Logic::read(text).map(|logic| logic.to_string())
        && let Ok(again) = validation::Logic::read(&logic)
    {
        assert_eq!(again.to_string(), logic);
    }
});
