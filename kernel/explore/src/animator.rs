//! Answers questions about single states. Each part of the model is compiled when it is first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;
use skep_eval::{
    Action, Answer, Blocker, Condition, Expression, Flow, Frame, Layout, Model, Routine, Signature, Truth,
};
use skep_model::{Formula, Query, Report, Type};
use skep_syntax::{Diagnostic, Notation, Op, with_deep_stack};
use skep_value::{Fault, Value};

use crate::{Stage, State, Step};

/// A random step picks among at most this many steps of one operation.
const RANDOM_CHOICES: usize = 1000;

pub struct Animator {
    model: Model,
    open: Layout,
    /// For the constants used last.
    code: Mutex<Arc<Code>>,
    /// The state that was asked about last, and the copy of its variables that a frame ran on.
    spare: Mutex<Option<(State, Vec<Value>)>>,
}

/// The model, compiled for one choice of constants.
struct Code {
    constants: State,
    layout: Layout,
    /// The set-up, the initialisation, and then the operations.
    routines: Vec<OnceLock<Routine>>,
    invariant: OnceLock<Vec<Condition>>,
    assertions: OnceLock<Vec<Condition>>,
}

/// The steps of one action, in a fixed order. With no steps, the action is disabled only if there are no faults.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub steps: Vec<Step>,
    /// Whether a larger limit would give more.
    pub more: bool,
    /// Where a branch was undefined, failed, was cut or was interrupted.
    pub faults: Vec<Fault>,
}

/// What the user typed to narrow an action's steps. Blank text allows anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    pub predicate: String,
    /// An expression for each parameter. It may lie outside the window of a cut.
    pub arguments: Vec<String>,
}

impl Code {
    fn new(model: &Model, state: &State) -> Self {
        let routines = (0..model.machine().operations.len() + 2).map(|_| OnceLock::new()).collect();
        Self {
            constants: state.clone(),
            layout: state.layout(model),
            routines,
            invariant: OnceLock::new(),
            assertions: OnceLock::new(),
        }
    }

    fn routine(&self, action: Action) -> &Routine {
        let index = match action {
            Action::SetUp => 0,
            Action::Initialise => 1,
            Action::Operation(id) => id.0 + 2,
        };
        self.routines[index].get_or_init(|| self.layout.routine(action, &[]))
    }

    fn truths(&self, compiled: &OnceLock<Vec<Condition>>, conjuncts: &[Formula], state: &State) -> Vec<Truth> {
        if state.stage() != Stage::Initialised {
            return Vec::new();
        }
        let mut frame = frame_of(state);
        with_deep_stack(|| {
            let conditions =
                compiled.get_or_init(|| conjuncts.iter().map(|conjunct| self.layout.condition(conjunct)).collect());
            conditions.iter().map(|condition| condition.holds(&mut frame).into()).collect()
        })
    }
}

fn frame_of(state: &State) -> Frame {
    Frame::new(state.variables().to_vec())
}

impl Animator {
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            open: Layout::open(model),
            code: Mutex::new(Arc::new(Code::new(model, &State::default()))),
            spare: Mutex::default(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    fn code(&self, state: &State) -> Arc<Code> {
        let mut code = self.code.lock().unwrap_or_else(PoisonError::into_inner);
        if !code.constants.shares_constants(state) {
            *code = Arc::new(Code::new(&self.model, state));
        }
        code.clone()
    }

    /// For work that leaves the variables as they were. The operations of one state then share one copy of them.
    fn with_frame<T>(&self, state: &State, work: impl FnOnce(&mut Frame) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = spare().take().filter(|(last, _)| std::ptr::eq(last.variables(), state.variables()));
        let mut frame = kept.map_or_else(|| frame_of(state), |(_, slots)| Frame::new(slots));
        let result = work(&mut frame);
        frame.slots.truncate(state.variables().len());
        *spare() = Some((state.clone(), std::mem::take(&mut frame.slots)));
        result
    }

    pub fn root(&self) -> State {
        State::default()
    }

    /// What is on offer at this stage, enabled or not.
    pub fn actions(&self, state: &State) -> Vec<Action> {
        match state.stage() {
            Stage::Root if self.model.machine().has_set_up() => vec![Action::SetUp],
            Stage::Root | Stage::Constants => vec![Action::Initialise],
            Stage::Initialised => self.model.machine().operation_ids().map(Action::Operation).collect(),
        }
    }

    pub fn signature(&self, action: Action) -> Signature<'_> {
        self.model.signature(action)
    }

    pub fn label(&self, step: &Step, notation: Notation) -> String {
        step.label(&self.model, notation)
    }

    /// The first `limit` steps of an action.
    pub fn steps(&self, state: &State, action: Action, limit: usize) -> Steps {
        with_deep_stack(|| self.collect(self.code(state).routine(action), state, action, limit))
    }

    pub fn steps_where(&self, state: &State, action: Action, filter: &Filter, limit: usize) -> Result<Steps, Report> {
        let signature = self.signature(action);
        let locals = [signature.parameters, signature.outputs].concat();
        let read = |text, ty| {
            self.model.read(text, Query { locals: &locals, expected: Some(ty), ..Query::default() }).map(|read| read.0)
        };
        let mut conjuncts = Vec::new();
        for (parameter, text) in
            signature.parameters.iter().zip(&filter.arguments).filter(|(_, text)| !text.trim().is_empty())
        {
            conjuncts.push(Formula::predicate(Op::Equal, [parameter.formula(), read(text, &parameter.ty)?]));
        }
        if !filter.predicate.trim().is_empty() {
            conjuncts.extend(read(&filter.predicate, &Type::Predicate)?.into_conjuncts());
        }
        Ok(self.steps_satisfying(state, action, &conjuncts, limit))
    }

    /// The conjuncts may speak of the names in the action's signature.
    pub fn steps_satisfying(&self, state: &State, action: Action, conjuncts: &[Formula], limit: usize) -> Steps {
        if conjuncts.is_empty() {
            return self.steps(state, action, limit);
        }
        with_deep_stack(|| self.collect(&self.code(state).layout.routine(action, conjuncts), state, action, limit))
    }

    /// Shows each step to `visit` until that says stop. Returns where a branch gave no answer.
    pub fn visit(&self, state: &State, action: Action, visit: impl FnMut(Step) -> Flow) -> Vec<Fault> {
        with_deep_stack(|| self.run(self.code(state).routine(action), state, action, visit))
    }

    pub(crate) fn run(
        &self,
        routine: &Routine,
        state: &State,
        action: Action,
        mut visit: impl FnMut(Step) -> Flow,
    ) -> Vec<Fault> {
        let count = self.model.machine().variables.len();
        let step =
            |frame: &Frame| Ok(visit(Step::read(&self.model, action, routine, frame, state, &frame.slots[..count])));
        let gaps = self.with_frame(state, |frame| routine.run(frame, step));
        gaps.map_or_else(|interruption| vec![interruption], |gaps| gaps.0)
    }

    fn collect(&self, routine: &Routine, state: &State, action: Action, limit: usize) -> Steps {
        let (mut steps, mut seen) = (Vec::new(), FxHashSet::default());
        let faults = self.run(routine, state, action, |step| {
            // Hashing a step reads its whole state.
            if !routine.may_repeat || seen.insert(step.clone()) {
                steps.push(step);
            }
            if steps.len() > limit { Flow::Stop } else { Flow::Continue }
        });
        let more = steps.len() > limit;
        steps.truncate(limit);
        Steps { steps, more, faults }
    }

    /// The conjunct of its guard that disables an action, if one can be named quickly.
    pub fn blocker(&self, state: &State, action: Action) -> Option<Blocker> {
        with_deep_stack(|| self.with_frame(state, |frame| skep_eval::blocker(&self.code(state).layout, frame, action)))
    }

    /// One truth for each conjunct, or none before the initialisation.
    pub fn invariant(&self, state: &State) -> Vec<Truth> {
        let code = self.code(state);
        code.truths(&code.invariant, &self.model.machine().invariant, state)
    }

    pub fn assertions(&self, state: &State) -> Vec<Truth> {
        let code = self.code(state);
        code.truths(&code.assertions, &self.model.machine().assertions, state)
    }

    /// Compiles a formula once, for use in any state.
    pub fn expression(&self, text: &str) -> Result<Expression, Report> {
        Ok(self.compile(&self.model.read(text, Query::default())?.0))
    }

    pub fn compile(&self, formula: &Formula) -> Expression {
        Expression::new(&self.open, formula)
    }

    pub fn evaluate(&self, expression: &Expression, state: &State) -> Result<Value, Fault> {
        expression.evaluate(&mut state.open_frame())
    }

    /// Evaluates a formula, solving for its unknown names if it is a predicate. Also gives its type and its text.
    pub fn answer(
        &self,
        text: &str,
        state: &State,
    ) -> Result<(Result<Answer, Fault>, Type, skep_syntax::Sources), Report> {
        let query = Query { open: true, dialect: Some(self.model.machine().dialect), ..Query::default() };
        let (formula, unknowns, sources) = self.model.read(text, query)?;
        if let Some(unknown) = unknowns.first().filter(|_| formula.ty != Type::Predicate) {
            let error = Diagnostic::error(unknown.span, format!("unknown name `{}`", unknown.name));
            return Err(Report {
                sources,
                diagnostics: vec![error.hint("only a predicate can have names to solve for")],
            });
        }
        Ok((
            skep_eval::answer(&self.code(state).layout, &mut frame_of(state), &formula, &unknowns),
            formula.ty,
            sources,
        ))
    }

    /// Picks an enabled action, and then one of its steps.
    pub fn random_step(&self, state: &State, random: &mut fastrand::Rng) -> Option<Step> {
        let mut actions = self.actions(state);
        random.shuffle(&mut actions);
        with_deep_stack(|| {
            actions.into_iter().find_map(|action| random.choice(self.steps(state, action, RANDOM_CHOICES).steps))
        })
    }
}
