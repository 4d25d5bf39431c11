//! Event-B against classical B.

#[path = "../kernel/tests/event_b/rodin.rs"]
mod rodin;

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use skep_kernel::{Checks, Search, Settings, load};

use crate::machines::dials;

fn time(name: &str, main: &str, files: &HashMap<PathBuf, String>, is_checked: bool) {
    crate::time(name, || {
        let model = load(main.as_ref(), files, &Settings::default()).unwrap_or_else(|report| panic!("{report}"));
        let check = || Search::new(&model, Checks { threads: 1, ..Checks::of(&model) }).run(|_| ()).progress.states;
        if is_checked { format!("{} states", check()) } else { String::new() }
    });
}

/// Each level adds dials that go round, and extends the events of the level before.
fn chain(levels: usize, dials_each: usize) -> HashMap<PathBuf, String> {
    let level = |level: usize| {
        let (old, new) = (0..level * dials_each, level * dials_each..(level + 1) * dials_each);
        let mut lines = vec![format!("--- M{level}.bum")];
        lines.extend(level.checked_sub(1).map(|above| format!("refines M{above}")));
        lines.extend((0..new.end).map(|n| format!("variable d{n}")));
        lines.extend(new.clone().map(|n| format!("invariant inv{n}: d{n} ∈ 0‥9")));
        lines.push("extended INITIALISATION".into());
        lines.extend(new.clone().map(|n| format!(" action act{n}: d{n} ≔ 0")));
        lines.extend(old.map(|n| format!("extended turn{n}\n refines turn{n}")));
        lines.extend(new.map(|n| {
            format!("event turn{n}\n parameter by\n guard grd1: by ∈ 1‥2\n action act1: d{n} ≔ (d{n} + by) mod 10")
        }));
        lines.join("\n")
    };
    rodin::project(&(0..levels).map(level).join("\n"))
}

pub fn run() {
    time("open 20 levels, 400 events", "M19.bum", &chain(20, 20), false);
    time("check 6 dials, Event-B in 6 levels", "M5.bum", &chain(6, 1), true);
    time("check 6 dials, classical B", "M.mch", &HashMap::from([("M.mch".into(), dials(6))]), true);
}
