//! The choices of one operation, narrowed by typed values and a predicate, a page at a time.

use skep_kernel::{Action, Filter, NodeId, Report, State};

use super::{Choices, Engine};
use crate::window::task::{Pending, Smooth, Task};

const FIRST_PAGE: usize = 50;

pub struct Picker {
    pub node: NodeId,
    pub action: Action,
    pub filter: Filter,
    pub page: Smooth<Task<Result<Choices, Report>>>,
    state: State,
    limit: usize,
}

impl Pending for Task<Result<Choices, Report>> {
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

fn search(
    engine: &Engine,
    state: State,
    action: Action,
    filter: Filter,
    limit: usize,
) -> Task<Result<Choices, Report>> {
    engine.spawn(move |engine| {
        let steps = engine.animator().steps_where(&state, action, &filter, limit)?;
        Ok(Choices::new(engine, &state, steps, limit))
    })
}
