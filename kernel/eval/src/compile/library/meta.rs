//! Lets a formula ask about the steps of the state that it is evaluated in.

use std::sync::OnceLock;

use indexmap::IndexSet;
use itertools::Itertools;
use skep_syntax::Notation;
use skep_value::{Fault, Result, Value};

use crate::{Action, Flow, Frame, Layout, Model, Routine};

pub(super) struct StepCounter {
    layout: Layout,
    routines: Vec<OnceLock<Routine>>,
}

impl StepCounter {
    pub fn new(model: &Model) -> Self {
        Self {
            layout: Layout::open(model),
            routines: model.machine().operations.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// How many steps match `op` or `op(a,b)`, counted up to two.
    pub fn count(&self, label: &str, state: &[Value]) -> Result<usize> {
        let (model, label) = (self.layout.model(), label.replace(' ', ""));
        let (name, wanted) =
            label.split_once('(').map_or((&*label, None), |(name, rest)| (name, rest.strip_suffix(')')));
        let id = model.machine().operation(name);
        let id = id.ok_or_else(|| Fault::undefined(format!("there is no operation `{name}`")))?;
        let routine = self.routines[id.0].get_or_init(|| self.layout.routine(Action::Operation(id), &[]));
        let (parameters, mut steps) = (&model.machine().operations[id.0].parameters, IndexSet::new());
        let gaps = routine.run(&mut Frame::new(state.to_vec()), |frame| {
            let shown = |(&slot, it): (&usize, &skep_model::Variable)| {
                model.show(&frame.slots[slot], &it.ty, Notation::Ascii, usize::MAX)
            };
            if wanted.is_none_or(|wanted| {
                routine.label.iter().zip(parameters).map(shown).join(",").replace(' ', "") == wanted
            }) {
                steps.insert(
                    routine.label.iter().chain(&routine.writes).map(|&slot| frame.slots[slot].clone()).collect_vec(),
                );
            }
            Ok(if steps.len() < 2 { Flow::Continue } else { Flow::Stop })
        })?;
        if steps.is_empty() { gaps.into_result().map(|()| 0) } else { Ok(steps.len()) }
    }
}
