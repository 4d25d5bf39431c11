//! The explanation for the state at the cursor.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use skep_kernel::{Action, Explanation, Move, NodeId, Query, Reading, Report, Subject, Timeline};

use super::{Engine, Trail};
use crate::window::task::{Pending, Task};

#[derive(Clone, PartialEq)]
pub enum Topic {
    /// An index into the invariant followed by the assertions.
    Conjunct(usize),
    Action(Action),
    Deadlock,
    /// The model's GOAL.
    Goal,
    Typed(Arc<str>),
    /// Why the step at the cursor does not fit.
    Misfit,
}

pub struct Why {
    pub node: NodeId,
    pub topic: Option<Topic>,
    pub answer: Option<Task<Result<Because, Report>>>,
}

pub struct Because {
    pub summary: String,
    pub tree: Explanation,
    /// Only for something that is wrong, or sought.
    pub influence: Option<Arc<Influence>>,
}

/// The steps before `node` that cannot have influenced what is explained there.
pub struct Influence {
    pub node: NodeId,
    pub idle: HashSet<NodeId>,
}

impl Pending for Why {
    fn is_pending(&self) -> bool {
        self.answer.as_ref().is_some_and(Task::is_working)
    }
}

impl Why {
    pub fn none() -> Self {
        Self { node: NodeId::ROOT, topic: None, answer: None }
    }

    /// With a trail, it also finds the steps without influence.
    pub fn new(engine: &Engine, history: &Timeline, topic: Option<Topic>, trail: Option<Arc<Trail>>) -> Self {
        let node = history.cursor();
        let (state, reached) = (history.state(node).clone(), history.reached(node));
        let (number, step) = (history.depth(reached), history.step(reached).cloned());
        let misfit =
            (history.depth(node) > number).then(|| history.misfit(history.path()[number + 1]).cloned()).flatten();
        let explain = move |engine: &Engine, topic| {
            let (animator, machine) = (engine.animator(), engine.model().machine());
            let subject = match (topic, misfit) {
                (Topic::Misfit, Some(misfit)) if let Some(tree) = misfit.cause.clone() => {
                    let (name, rest) = misfit.record.label();
                    let verb = if misfit.is_undecided() { "may no longer fit" } else { "no longer fits" };
                    let summary = format!("Step {}, {name}{rest}, {verb}: {}", number + 1, tree.sentence());
                    return Ok(Because { summary, tree, influence: None });
                }
                (Topic::Conjunct(index), _) => {
                    machine.invariant.iter().chain(&machine.assertions).nth(index).cloned().map(Subject::Formula)
                }
                (Topic::Action(action), _) => {
                    animator.actions(&state).contains(&action).then_some(Subject::Action(action))
                }
                (Topic::Deadlock, _) => Some(Subject::Deadlock),
                (Topic::Goal, _) => machine.goal.clone().map(Subject::Formula),
                (Topic::Typed(text), _) => Some(Subject::Formula(engine.model().read(&text, Query::default())?.0)),
                (Topic::Misfit, _) => None,
            };
            let subject =
                subject.ok_or_else(|| crate::window::update::plain_report("That has no meaning at this step"))?;
            let tree = animator.explain(&state, &subject, engine.notation);
            let influence = trail.filter(|_| tree.reading != Reading::Enabled(true)).map(|trail| {
                let taken = trail.moves[..number].iter().filter_map(Move::step).collect_vec();
                let steps = trail.nodes[1..].iter().zip(animator.influence(&taken, &subject));
                Arc::new(Influence { node: reached, idle: steps.filter(|it| !it.1).map(|it| *it.0).collect() })
            });
            Ok(Because { summary: animator.summary(number, step.as_ref(), &tree, engine.notation), tree, influence })
        };
        let answer = topic.clone().map(|topic| engine.spawn(move |engine| explain(engine, topic)));
        Self { node, topic, answer }
    }

    pub fn because(&self) -> Option<&Because> {
        self.answer.as_ref()?.done()?.as_ref().ok()
    }
}
