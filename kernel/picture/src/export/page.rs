//! A history as one HTML file.
//!
//! The page shows each picture as an `img`, where a browser runs and fetches nothing, and writes all else as text.

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::json;
use skep_eval::Truth;
use skep_syntax::Notation;

use super::{Story, Studio};

const MAX_STEPS: usize = 20_000;
const VALUE_CHARS: usize = 2000;

pub fn write(studio: &mut Studio, story: &Story) -> Result<String, String> {
    if story.moments.len() > MAX_STEPS {
        return Err(format!("a page holds at most {MAX_STEPS} steps, and this history has {}", story.moments.len()));
    }
    let (animator, model) = (studio.animator, studio.animator.model());
    let machine = model.machine();
    let names = machine.variables.iter().chain(&machine.constants).collect_vec();
    // Pictures and values mostly repeat, so each distinct tag and value is stored once.
    let mut texts = IndexSet::<String>::new();
    let mut intern = |text: &str| texts.get_index_of(text).unwrap_or_else(|| texts.insert_full(text.to_owned()).0);
    let mut steps = Vec::new();
    for moment in &story.moments {
        let (state, view) = (&moment.step.target, studio.view(moment)?);
        let variables = (0..machine.variables.len()).map(|index| state.variables().get(index));
        let values = variables.chain(state.constants().iter().map(Some)).zip(&names).map(|(value, name)| {
            value.map(|value| intern(&model.show(value, &name.ty, Notation::Unicode, VALUE_CHARS)))
        });
        let values = values.collect_vec();
        let verdict = |(truth, conjunct)| match truth {
            Truth::True => None,
            Truth::False => Some(format!("Invariant violated: {}", model.print(conjunct, Notation::Unicode))),
            Truth::Unknown(fault) => Some(format!("Invariant not decided: {fault}")),
        };
        let gap = view.as_ref().filter(|view| view.has_gaps()).map(|_| "A part of the picture is not known".to_owned());
        let alerts = animator.invariant(state).into_iter().zip(&machine.invariant).filter_map(verdict).chain(gap);
        steps.push(json!({
            "label": moment.step.label(model, Notation::Unicode),
            "caption": moment.caption,
            "values": values,
            "alerts": alerts.collect_vec(),
            "picture": view.map(|view| view.svg().split_inclusive("><").map(&mut intern).collect_vec()),
        }));
    }
    let data = json!({
        "title": machine.name,
        "names": names.iter().map(|variable| &variable.name).collect_vec(),
        "texts": texts,
        "steps": steps,
        "branches": story.branches.iter().map(|(name, steps)| json!({ "name": name, "steps": steps })).collect_vec(),
        "branch": story.branch,
    });
    // With no `<` left, nothing can end the element that holds the data.
    Ok(include_str!("page.html").replacen("DATA", &data.to_string().replace('<', "\\u003c"), 1))
}
