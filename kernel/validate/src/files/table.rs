//! A trace as CSV: one row for each step, and one column for each variable and watch.

use std::borrow::Cow;

use skep_eval::Expression;
use skep_explore::{Animator, Stage, Step};
use skep_syntax::Notation;

/// `steps` are the steps with their captions, and `watches` formulas with their text.
pub(super) fn trace_table<'a>(
    animator: &Animator,
    steps: impl IntoIterator<Item = (&'a Step, &'a str)>,
    watches: &[(&str, &Expression)],
) -> std::io::Result<Vec<u8>> {
    let (model, mut table) = (animator.model(), csv::Writer::from_writer(Vec::new()));
    let variables = &model.machine().variables;
    let show = |value: &_, ty: &_| model.show(value, ty, Notation::Ascii, usize::MAX);
    let names = variables.iter().map(|it| &*it.name).chain(watches.iter().map(|it| it.0));
    table.write_record(["step", "operation", "caption"].into_iter().chain(names).map(|it| inert(it).into_owned()))?;
    for ((step, caption), number) in steps.into_iter().zip(1_usize..) {
        let mut row = vec![number.to_string(), step.label(model, Notation::Ascii), caption.to_owned()];
        if step.target.stage() == Stage::Initialised {
            row.extend(variables.iter().zip(step.target.variables()).map(|(it, value)| show(value, &it.ty)));
            row.extend(watches.iter().map(|(_, watch)| match animator.evaluate(watch, &step.target) {
                Ok(value) => show(&value, watch.ty()),
                Err(fault) => format!("no value: {fault}"),
            }));
        }
        row.resize(3 + variables.len() + watches.len(), String::new());
        table.write_record(row.iter().map(|cell| inert(cell).into_owned()))?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Keeps a spreadsheet from running text as a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_number = cell.strip_prefix('-').is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_number { format!("'{cell}").into() } else { cell.into() }
}
