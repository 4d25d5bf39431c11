//! A history as one HTML file.
//!
//! The page shows each picture as an `img`, where a browser runs and fetches nothing, and writes all else as text.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use skep_eval::Truth;
use skep_syntax::Notation;

use super::{Story, Studio};

const MAX_STEPS: usize = 20_000;
const MAX_BYTES: usize = 256 << 20;
/// About what a reference to a text or a step takes.
const INDEX_BYTES: usize = 5;
const VALUE_CHARS: usize = 2000;

/// What the page's script reads.
#[derive(Default, Serialize)]
struct Page<'a> {
    title: &'a str,
    names: Vec<&'a str>,
    /// Pictures and values mostly repeat, so each distinct tag and value is stored once.
    texts: IndexSet<String, FxBuildHasher>,
    steps: Vec<Slide<'a>>,
    branches: Vec<Branch<'a>>,
    branch: usize,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Serialize)]
struct Slide<'a> {
    label: String,
    caption: &'a str,
    values: Vec<Option<u32>>,
    alerts: Vec<String>,
    picture: Option<Vec<u32>>,
}

#[derive(Serialize)]
struct Branch<'a> {
    name: &'a str,
    steps: Vec<usize>,
}

impl Page<'_> {
    fn intern(&mut self, text: &str) -> u32 {
        self.bytes += INDEX_BYTES;
        self.texts.get_index_of(text).unwrap_or_else(|| {
            self.bytes += text.len();
            self.texts.insert_full(text.to_owned()).0
        }) as u32
    }

    fn grow(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        let refusal = || format!("the page would exceed {} MiB. Export fewer steps", MAX_BYTES >> 20);
        (self.bytes <= MAX_BYTES).then_some(()).ok_or_else(refusal)
    }
}

pub fn write(studio: &mut Studio, story: &Story) -> Result<String, String> {
    if story.moments.len() > MAX_STEPS {
        return Err(format!("a page holds at most {MAX_STEPS} steps, and this history has {}", story.moments.len()));
    }
    let (animator, model) = (studio.animator, studio.animator.model());
    let machine = model.machine();
    let names = machine.variables.iter().chain(&machine.constants).collect_vec();
    let mut page = Page { title: &machine.name, branch: story.branch, ..Page::default() };
    page.names = names.iter().map(|variable| &*variable.name).collect();
    for moment in &story.moments {
        let (state, view) = (&moment.step.target, studio.view(moment)?);
        let variables = (0..machine.variables.len()).map(|index| state.variables().get(index));
        let values = variables.chain(state.constants().iter().map(Some)).zip(&names).map(|(value, name)| {
            value.map(|value| page.intern(&model.show(value, &name.ty, Notation::Unicode, VALUE_CHARS)))
        });
        let values = values.collect_vec();
        let verdict = |(truth, conjunct)| match truth {
            Truth::True => None,
            Truth::False => Some(format!("Invariant violated: {}", model.print(conjunct, Notation::Unicode))),
            Truth::Unknown(fault) => Some(format!("Invariant not decided: {fault}")),
        };
        let gap = view.as_ref().filter(|view| view.has_gaps()).map(|_| "A part of the picture is not known".to_owned());
        let alerts = animator.invariant(state).into_iter().zip(&machine.invariant).filter_map(verdict).chain(gap);
        let slide = Slide {
            label: moment.step.label(model, Notation::Unicode),
            caption: &moment.caption,
            values,
            alerts: alerts.collect(),
            picture: view.map(|view| view.svg().split_inclusive("><").map(|tag| page.intern(tag)).collect()),
        };
        page.grow(slide.alerts.iter().chain([&slide.label, &moment.caption]).map(String::len).sum())?;
        page.steps.push(slide);
    }
    for (name, last) in &story.branches {
        let steps = story.way_to(*last);
        page.grow(steps.len() * INDEX_BYTES)?;
        page.branches.push(Branch { name, steps });
    }
    let data = serde_json::to_string(&page).map_err(|error| error.to_string())?;
    // With no `<` left, nothing can end the element that holds the data.
    Ok(include_str!("page.html").replacen("DATA", &data.replace('<', "\\u003c"), 1))
}
