//! `skep eval`

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::{
    Animator, Diagnostic, Disk, Fault, FindingKind, Machine, Model, Notation, Report, Settings, Stage, Step, load,
};

use super::limit::Limit;
use super::output::{Conclusion, Status, placed};

/// A value with a longer text is not printed.
const MAX_CHARS: usize = 1 << 28;

#[derive(Args)]
pub(super) struct Options {
    /// Evaluate in this machine's first initial state
    #[arg(long)]
    model: Option<PathBuf>,
    /// An expression or a predicate. Put `--` before one that starts with a minus
    formula: String,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    limit.all_or_nothing(|| {
        let model = match &options.model {
            Some(path) => load(path, &Disk, settings)?,
            None => Model::new(Machine::empty("formula"), Report::default(), settings)?,
        };
        let animator = Animator::new(&model);
        let state = first_steps(&animator)?.pop().map(|step| step.target).unwrap_or_default();
        let (answer, ty, sources) = animator.answer(&options.formula, &state)?;
        let shown = answer.and_then(|answer| {
            let show = |value, ty| model.show_whole(value, ty, Notation::Ascii, MAX_CHARS);
            let solution = answer.solution.iter().map(|(it, value)| Ok((it.name.to_string(), show(value, &it.ty)?)));
            Ok((show(&answer.value, &ty)?, solution.collect::<Result<Vec<_>, Fault>>()?))
        });
        let (status, text, json) = match shown {
            Ok((value, solution)) => {
                let text =
                    value.clone() + &solution.iter().map(|(name, value)| format!("\n  {name} = {value}")).join("");
                (Status::Value, text, json!({ "value": value, "solution": solution.into_iter().collect::<Json>() }))
            }
            Err(fault) if FindingKind::of(&fault).is_some() => {
                let text = Diagnostic::error(fault.span(), format!("not well defined: {fault}")).render(&sources, true);
                (
                    Status::Undefined,
                    text,
                    super::output::located(json!({ "message": fault.message() }), fault.span(), &sources),
                )
            }
            Err(fault) => {
                (Status::Incomplete, format!("Unknown: {fault}"), json!({ "cuts": [placed(&fault, &sources)] }))
            }
        };
        Ok(Conclusion { status, text, json, report: Report { sources, diagnostics: model.warnings().to_vec() } })
    })
}

/// The way to the first initial state.
pub(super) fn first_steps(animator: &Animator) -> Result<Vec<Step>, Report> {
    let (mut state, mut steps) = (animator.root(), Vec::new());
    while state.stage() != Stage::Initialised {
        let action = animator.actions(&state)[0];
        let found = animator.steps(&state, action, 1);
        let Some(step) = found.steps.into_iter().next() else {
            let signature = animator.signature(action);
            let reason = found.faults.first().map_or("it has no result".into(), ToString::to_string);
            let error = Diagnostic::error(
                signature.span,
                format!("no initial state was found, because of {}: {reason}", signature.name),
            );
            return Err(Report {
                sources: animator.model().sources().clone(),
                diagnostics: vec![error.hint("`skep check` says more")],
            });
        };
        state = step.target.clone();
        steps.push(step);
    }
    Ok(steps)
}
