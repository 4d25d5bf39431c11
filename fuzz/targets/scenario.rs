//! Traces with their literals, replayed, and SimB files with their terms, played.
#![no_main]

use std::collections::HashMap;
use std::path::Path;

use skep_fuzz::{SUBJECT, briefly, render};
use skep_kernel::simulate::{End, Experiment, Simulation};
use skep_kernel::{Animator, Timeline, Trace};

thread_local!(static ANIMATOR: Animator = Animator::new(&SUBJECT));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = Path::new("input.json");
    let files = HashMap::from([(path.to_owned(), text.to_owned())]);
    briefly(|| {
        if let Ok(trace) = Trace::read(path, &files).inspect_err(render) {
            ANIMATOR.with(|animator| Timeline::default().continued(animator, &trace.steps));
        }
        let experiment = Experiment { runs: 1, end: End::Steps(8), ..Experiment::default() };
        let played = Simulation::load(&SUBJECT, path, &files).and_then(|it| it.run(&experiment, 1, |_| ()));
        played.err().iter().for_each(render);
    });
});
