//! The choices of one operation, narrowed by typed values and a predicate, a page at a time.

use itertools::Itertools;
use skep_kernel::{Action, Filter, NodeId, Report, State, Step};

use super::{Choices, Engine, sheet};
use crate::window::task::{Pending, Smooth, Task};

const FIRST_PAGE: usize = 50;

pub struct Picker {
    pub node: NodeId,
    pub action: Action,
    pub filter: Filter,
    pub page: Smooth<Task<Result<Page, Report>>>,
    state: State,
    limit: usize,
}

pub struct Page {
    pub choices: Choices,
    /// What each choice changes, which tells apart those with the same arguments.
    pub effects: Vec<String>,
}

impl Pending for Task<Result<Page, Report>> {
    fn is_pending(&self) -> bool {
        self.is_working()
    }
}

impl Picker {
    pub fn new(engine: &Engine, node: NodeId, state: &State, action: Action) -> Self {
        let parameters = engine.animator().signature(action).parameters.len();
        let filter = Filter { predicate: String::new(), arguments: vec![String::new(); parameters] };
        let page = Smooth::new(search(engine, state.clone(), action, filter.clone(), FIRST_PAGE));
        Self { node, action, filter, page, state: state.clone(), limit: FIRST_PAGE }
    }

    pub fn set_filter(&mut self, engine: &Engine, filter: Filter) {
        (self.filter, self.limit) = (filter, FIRST_PAGE);
        self.search_again(engine);
    }

    pub fn extend(&mut self, engine: &Engine) {
        if self.page.is_current() && !self.page.shown().is_working() {
            self.limit *= 2;
            self.search_again(engine);
        }
    }

    fn search_again(&mut self, engine: &Engine) {
        self.page.replace(search(engine, self.state.clone(), self.action, self.filter.clone(), self.limit));
    }
}

fn search(engine: &Engine, state: State, action: Action, filter: Filter, limit: usize) -> Task<Result<Page, Report>> {
    engine.spawn(move |engine| {
        let steps = engine.animator().steps_where(&state, action, &filter, limit)?;
        let effects = steps.steps.iter().map(|step| effect(engine, &state, step)).collect();
        Ok(Page { choices: Choices::new(engine, &state, steps), effects })
    })
}

fn effect(engine: &Engine, before: &State, step: &Step) -> String {
    let values = engine.model().machine().variables.iter().zip(before.variables()).zip(step.target.variables());
    let changed = values.filter(|((_, before), after)| before != after).take(3);
    changed
        .map(|((variable, before), after)| {
            let changes = sheet::changes(engine, "", before, after, &variable.ty);
            format!("{} {}", variable.name, changes.iter().map(|change| &change.text).join(" "))
        })
        .join(", ")
}
