//! Loading, solving, stepping and checking.

use itertools::Itertools;
use skep_kernel::{Animator, Checks, Search, Stage, State, Step, Truth};

use crate::machines::repeated;
use crate::{model, time};

pub fn first_state(animator: &Animator) -> State {
    let mut state = animator.root();
    while state.stage() != Stage::Initialised {
        state = animator.steps(&state, animator.actions(&state)[0], 1).steps.remove(0).target;
    }
    state
}

/// Random steps from the root.
pub fn walk(animator: &Animator) -> impl Iterator<Item = Step> {
    let (mut state, mut random) = (animator.root(), fastrand::Rng::with_seed(0));
    std::iter::from_fn(move || animator.random_step(&state, &mut random).inspect(|step| state = step.target.clone()))
}

/// Everything that the window needs before it is ready. Counts the enabled operations.
pub fn open(text: &str) -> usize {
    let animator = Animator::new(&model(text));
    let state = first_state(&animator);
    assert!(animator.invariant(&state).iter().all(|truth| *truth == Truth::True));
    animator.actions(&state).into_iter().filter(|&action| !animator.steps(&state, action, 1).steps.is_empty()).count()
}

fn large_texts(scale: usize) {
    let (variables, operations, properties) = (10_000 * scale, 2000 * scale, 12_000 * scale);
    let state = |count| {
        let [names, types, values] = [("v#", ", "), ("v# : 0..9", " & "), ("v# := 0", " || ")]
            .map(|(each, between)| repeated(each, count, between));
        format!("MACHINE Bench VARIABLES {names} INVARIANT {types} INITIALISATION {values}")
    };
    let text = format!("{} END", state(variables));
    time(&format!("open {variables} variables"), || format!("{} enabled", open(&text)));
    let bodies = repeated("op#(p) = PRE p : 1..9 & v1 + # > p THEN v2 := p END", operations, ";\n");
    let text = format!("{} OPERATIONS {bodies} END", state(100));
    time(&format!("open {operations} operations"), || format!("{} enabled", open(&text)));
    let (names, facts) =
        (repeated("c#", properties / 2, ", "), repeated("c# : NAT & c# = # * 2", properties / 2, " & "));
    let text = format!("MACHINE Bench SETS S CONSTANTS {names} PROPERTIES {facts} END");
    time(&format!("open {properties} properties"), || format!("{} enabled", open(&text)));
}

pub fn run() {
    large_texts(1);
    large_texts(10);
    let puzzles = [
        ("40 queens", include_str!("models/Queens.mch")),
        ("Sudoku", include_str!("models/Sudoku.mch")),
        ("SEND + MORE = MONEY", include_str!("models/Money.mch")),
    ];
    for (name, text) in puzzles {
        time(&format!("solve {name}"), || {
            let animator = Animator::new(&model(text));
            format!("{} solution", animator.steps(&animator.root(), skep_kernel::Action::SetUp, 1).steps.len())
        });
    }
    let depot = model(include_str!("models/Depot.mch"));
    time("100000 random steps", || {
        format!(
            "{} distinct states",
            walk(&Animator::new(&depot)).take(100_000).unique_by(|it| it.target.clone()).count()
        )
    });
    for threads in [1, 2] {
        time(&format!("check on {threads} of the cores"), || {
            let outcome = Search::new(&depot, Checks { threads, ..Checks::of(&depot) }).run(|_| ());
            format!("{:?}, {} states", outcome.verdict(), outcome.progress.states)
        });
    }
}
