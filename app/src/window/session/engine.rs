//! A loaded model, and the means to work on it in the background.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use skep_kernel::{Action, Animator, Declarations, Formula, Model, NodeId, Notation, Step, Timeline, Value, Variable};

use crate::window::task::{Task, Workers};

/// How many characters of one argument a step shows.
const ARGUMENT_CHARS: usize = 80;

pub struct Loaded {
    pub model: Model,
    pub animator: Animator,
    pub declarations: Declarations,
    /// Every state shows the same conjuncts, so they are printed once for each notation.
    printed: [OnceLock<Printed>; 2],
}

pub struct Printed {
    pub invariant: Vec<Arc<str>>,
    pub assertions: Vec<Arc<str>>,
}

impl Loaded {
    pub fn new(model: Model) -> Self {
        let declarations = Declarations::new(model.machine());
        Self { animator: Animator::new(&model), model, declarations, printed: Default::default() }
    }
}

#[derive(Clone)]
pub struct Engine {
    pub loaded: Arc<Loaded>,
    pub notation: Notation,
    pub workers: Workers,
}

impl Engine {
    pub fn spawn<T: Send + Sync + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> Task<T> {
        let engine = self.clone();
        self.workers.spawn(move || work(&engine))
    }

    pub fn model(&self) -> &Model {
        &self.loaded.model
    }

    pub fn animator(&self) -> &Animator {
        &self.loaded.animator
    }

    pub fn print(&self, formula: &Formula) -> String {
        self.model().print(formula, self.notation)
    }

    pub fn printed(&self) -> &Printed {
        self.loaded.printed[self.notation as usize].get_or_init(|| {
            let machine = self.model().machine();
            let print = |formulas: &[Formula]| formulas.iter().map(|formula| self.print(formula).into()).collect();
            Printed { invariant: print(&machine.invariant), assertions: print(&machine.assertions) }
        })
    }

    /// `from = small, to = large`, or without names `small, large`.
    pub fn values(&self, variables: &[Variable], values: &[Value], named: bool) -> String {
        let show = |(variable, value): (&Variable, _)| {
            let value = self.model().show(value, &variable.ty, self.notation, ARGUMENT_CHARS);
            if named { format!("{} = {value}", variable.name) } else { value }
        };
        variables.iter().zip(values).map(show).join(", ")
    }

    /// The step that leads to a node in few words, also if it is a misfit.
    pub fn caption_at(&self, history: &Timeline, node: NodeId) -> (Arc<str>, String) {
        match (history.step(node), history.misfit(node).map(|misfit| misfit.record.label())) {
            (Some(step), _) => self.caption(step),
            (_, Some((name, rest))) => (name.into(), rest),
            _ => ("Start".into(), String::new()),
        }
    }

    /// A step in few words: its name, and what follows the name, as in `pour` and `(small, large) → 3`.
    pub fn caption(&self, step: &Step) -> (Arc<str>, String) {
        let signature = self.animator().signature(step.action);
        let mut rest = String::new();
        if matches!(step.action, Action::Operation(_)) && !step.arguments.is_empty() {
            rest += &format!("({})", self.values(signature.parameters, &step.arguments, false));
        }
        if !step.outputs.is_empty() {
            rest += &format!(" → {}", self.values(signature.outputs, &step.outputs, false));
        }
        (signature.name, rest)
    }
}
