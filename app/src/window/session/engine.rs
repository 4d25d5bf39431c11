//! A loaded model, and the means to work on it in the background.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use itertools::Itertools;
use skep_kernel::{
    Action, Animator, CheckPlan, Declarations, Formula, Model, NodeId, Notation, Progress, Step, Timeline, Value,
    Variable, write_atomically,
};

use super::Notice;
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

    /// An error fails the task.
    pub fn attempt<T: Send + Sync + 'static, E: ToString>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Task<T> {
        let engine = self.clone();
        self.workers.attempt(move || work(&engine).map_err(|error| error.to_string()))
    }

    /// Runs for as long as the plan allows. The work is given a function that takes its progress.
    pub fn spawn_search<T: Send + Sync + 'static>(
        &self,
        plan: &CheckPlan,
        work: impl FnOnce(&Self, &dyn Fn(Progress)) -> T + Send + 'static,
    ) -> Task<T> {
        let (engine, limit) =
            (self.clone(), plan.max_seconds.map_or(Duration::MAX, |it| Duration::from_secs(it as u64)));
        self.workers.spawn_search(limit, move |count| work(&engine, &|progress| count(progress.states)))
    }

    /// Writes the bytes that the work gives, and says how that went.
    pub fn export(
        &self,
        path: PathBuf,
        work: impl FnOnce(&Self) -> Result<Vec<u8>, String> + Send + 'static,
    ) -> Task<Notice> {
        self.spawn(move |engine| {
            let written = work(engine).and_then(|bytes| write_atomically(&path, &bytes).map_err(|it| it.to_string()));
            Notice::of_export(&path, written)
        })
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
