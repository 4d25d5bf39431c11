//! Tests of the kernel as a whole, written in B.

mod agreement;
mod analysis;
mod cases;
mod generate;
mod limits;
mod search;
mod state_space;
mod threads;

use std::collections::HashMap;

use skep_kernel::{Animator, Checks, Model, Notation, Outcome, Report, Search, Settings, State, load};

/// Loads the first of the machines, which are separated by lines that start with `--- FILE`.
fn model_with(text: &str, settings: &Settings) -> Result<Model, Report> {
    let text = format!("Main.mch\n{text}");
    let files = text.split("\n--- ").filter_map(|file| file.split_once('\n'));
    load(
        "Main.mch".as_ref(),
        &files.map(|(name, text)| (name.into(), text.to_owned())).collect::<HashMap<_, _>>(),
        settings,
    )
}

fn model(text: &str) -> Model {
    model_with(text, &Settings::default()).unwrap_or_else(|report| panic!("{report}"))
}

fn plain() -> Settings {
    Settings { plain: true, ..Settings::default() }
}

fn exhaustive(model: &Model) -> Checks {
    Checks { all: true, threads: 1, ..Checks::of(model) }
}

fn explore(model: &Model, checks: Checks) -> Outcome {
    Search::new(model, checks).run(|_| ())
}

/// A formula's value, or else the kind of its fault, or its error.
fn evaluate(model: &Model, formula: &str) -> String {
    match Animator::new(model).answer(formula, &State::default()) {
        Ok((Ok(answer), ty, _)) => model.show(&answer.value, &ty, Notation::Ascii, usize::MAX),
        Ok((Err(fault), ..)) => format!("{:?}", fault.kind()),
        Err(report) => format!("error: {}", report.diagnostics[0].message),
    }
}
