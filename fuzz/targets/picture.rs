//! Glue with its loops, and SVG: read, drawn in two states, blended and written.
#![no_main]

use std::sync::{Arc, LazyLock};

use skep_fuzz::{Bundle, SUBJECT, briefly};
use skep_kernel::picture::{Picture, Theme};
use skep_kernel::{Animator, State};

/// The initial state, and one after it.
static STATES: LazyLock<Vec<State>> = LazyLock::new(|| {
    let animator = Animator::new(&SUBJECT);
    let next = |state: &State| {
        let mut steps = animator.actions(state).into_iter().flat_map(|action| animator.steps(state, action, 1).steps);
        steps.find(|step| step.target != *state).map(|step| step.target)
    };
    std::iter::successors(Some(animator.root()), next).skip(2).take(2).collect()
});

thread_local!(static ANIMATOR: Animator = Animator::new(&SUBJECT));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (Some(files), states) = (Bundle::new(bytes), &*STATES) else { return };
    briefly(|| {
        let picture = Picture::load(&SUBJECT, Some(&files.first.clone()), Arc::new(files));
        let view = |at: usize| ANIMATOR.with(|animator| picture.view(animator, &states[at], Theme::default()));
        let [before, after] = [0, 1].map(|at| view(at).expect("the state is initialised"));
        after.approached_from(before.document(), 0.5);
        after.svg();
        for problem in after.problems() {
            problem.render(picture.sources(), false);
        }
    });
});
