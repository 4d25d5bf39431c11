//! What a click on the picture does, and why it does nothing.

use itertools::Itertools;
use skep_eval::{Action, answer};
use skep_explore::{Animator, State, Step};
use skep_model::{Effect, Formula, Machine, OperationId, Statement, Type, Variable};
use skep_syntax::{Notation, Op, Span};
use skep_value::Value;
use skep_value::control::with_allowance;

use crate::scope::{Scope, frame};

/// How many choices a click offers.
const MAX_CHOICES: usize = 40;
/// How many steps the search for the blocking condition may take.
const ALLOWANCE: u32 = 2_000_000;

/// An operation that an element runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    pub operation: String,
    pub predicates: Vec<String>,
    pub span: Span,
}

/// What predicates can ask about a click, as `%shiftKey` and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    pub shift: bool,
    pub control: bool,
    pub alt: bool,
    pub meta: bool,
    /// In the units of the drawing.
    pub position: [i32; 2],
}

#[derive(Clone, Debug)]
pub enum Reaction {
    /// At least one. `complete` is false if there may be others.
    Steps {
        steps: Vec<Step>,
        complete: bool,
    },
    Blocked(Obstacle),
    /// No step was found, which does not mean that there is none.
    Unknown(String),
}

/// Why an operation is certainly disabled.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub action: Action,
    /// The first condition that cannot hold, unless the operation blocks further in.
    pub condition: Option<Formula>,
    /// Where the model states the condition. `None` if it is the click's own.
    pub span: Option<Span>,
    /// What the names in the condition stand for.
    pub values: Vec<(Variable, Value)>,
}

/// The name by which a predicate can speak of an operation's parameter without knowing what it is called.
pub(crate) fn positional_name(index: usize) -> String {
    format!("skep_parameter_{index}")
}

impl Pointer {
    fn fill(&self, predicate: &str) -> String {
        let key = |name, is_down| (name, if is_down { "TRUE" } else { "FALSE" }.to_owned());
        let keys =
            [("%shiftKey", self.shift), ("%ctrlKey", self.control), ("%altKey", self.alt), ("%metaKey", self.meta)];
        let place = ["%pageX", "%pageY"].into_iter().zip(self.position.map(|it| format!("({it})")));
        let words = keys.into_iter().map(|(name, is_down)| key(name, is_down)).chain(place);
        words.fold(predicate.to_owned(), |text, (word, value)| text.replace(word, &value))
    }
}

impl Click {
    pub(crate) fn operation_id(&self, scope: &Scope) -> Result<OperationId, String> {
        let id = scope.model().machine().operation(self.operation.trim());
        id.ok_or_else(|| format!("the model has no operation `{}`", self.operation))
    }

    pub(crate) fn conjuncts(&self, scope: &Scope, pointer: Pointer) -> Result<(OperationId, Vec<Formula>), String> {
        let id = self.operation_id(scope)?;
        let signature = scope.model().signature(Action::Operation(id));
        let alias = |(index, it): (usize, &Variable)| Variable { name: positional_name(index).into(), ..it.clone() };
        let aliases = signature.parameters.iter().enumerate().map(alias).collect_vec();
        let locals = [signature.parameters, signature.outputs, &aliases].concat();
        let texts = self.predicates.iter().filter(|text| !text.trim().is_empty());
        let read = texts.map(|text| scope.read(&pointer.fill(text), &locals, Some(&Type::Predicate)));
        Ok((id, read.map_ok(Formula::into_conjuncts).flatten_ok().try_collect()?))
    }
}

/// The steps of all the clicks together. `None` if there are no clicks.
pub(crate) fn react(
    clicks: &[Click],
    scope: &Scope,
    animator: &Animator,
    state: &State,
    pointer: Pointer,
) -> Option<Reaction> {
    let (mut steps, mut more, mut doubt, mut first) = (Vec::new(), false, None, None);
    for click in clicks {
        match click.conjuncts(scope, pointer) {
            Ok((id, conjuncts)) => {
                let found = animator.steps_satisfying(state, Action::Operation(id), &conjuncts, MAX_CHOICES);
                steps.extend(found.steps);
                more |= found.more;
                doubt = doubt.or(found.faults.first().map(ToString::to_string));
                first.get_or_insert((id, conjuncts));
            }
            Err(message) => doubt = Some(message),
        }
    }
    if !steps.is_empty() {
        return Some(Reaction::Steps {
            steps: steps.into_iter().unique().collect(),
            complete: !more && doubt.is_none(),
        });
    }
    let blocked = || first.map(|(id, conjuncts)| Reaction::Blocked(Obstacle::find(scope, state, id, conjuncts)));
    doubt.map(Reaction::Unknown).or_else(blocked)
}

/// The guards that every run of a statement meets before anything has changed, also in the operations that it calls.
fn inner_guards(machine: &Machine, statement: &Statement, unknowns: &mut Vec<Variable>, conjuncts: &mut Vec<Formula>) {
    let parts = match &statement.effect {
        Effect::Any(variables, condition, body) => {
            unknowns.extend_from_slice(variables);
            conjuncts.extend(condition.clone().into_conjuncts());
            std::slice::from_ref(&**body)
        }
        Effect::Call { routine, arguments, .. } => {
            let called = &machine.routines[*routine];
            let passed =
                |(it, argument): (&Variable, &Formula)| Formula::predicate(Op::Equal, [it.formula(), argument.clone()]);
            unknowns.extend_from_slice(&called.parameters);
            conjuncts.extend(called.parameters.iter().zip(arguments).map(passed));
            std::slice::from_ref(&called.body)
        }
        Effect::Precondition(_, body) | Effect::Assert(_, body) => std::slice::from_ref(&**body),
        Effect::Parallel(parts) => parts,
        Effect::Sequence(parts) => parts.get(..1).unwrap_or_default(),
        _ => &[],
    };
    parts.iter().for_each(|part| inner_guards(machine, part, unknowns, conjuncts));
}

impl Obstacle {
    /// Adds the guard to the click's predicates, a conjunct at a time, until no values are left.
    fn find(scope: &Scope, state: &State, id: OperationId, mut conjuncts: Vec<Formula>) -> Self {
        let machine = scope.model().machine();
        let (operation, own) = (&machine.operations[id.0], conjuncts.len());
        let guarded = operation.body.guarded();
        let mut unknowns = [&operation.parameters[..], &operation.outputs, &guarded.locals].concat();
        conjuncts.extend(guarded.guard);
        inner_guards(machine, guarded.action, &mut unknowns, &mut conjuncts);
        let mut obstacle = Self { action: Action::Operation(id), condition: None, span: None, values: Vec::new() };
        let mut chosen = Vec::new();
        with_allowance(ALLOWANCE, || {
            for (index, condition) in conjuncts.iter().enumerate() {
                let so_far = Formula::conjunction(conjuncts[..=index].to_vec());
                let unknowns = unknowns.iter().filter(|it| so_far.mentions(it.id)).cloned().collect_vec();
                match answer(&scope.layout, &mut frame(state), &so_far, &unknowns) {
                    Ok(found) if found.value == false.into() => {
                        let variables = machine.variables.iter().cloned().zip(state.variables().iter().cloned());
                        obstacle.values =
                            chosen.drain(..).chain(variables).filter(|it| condition.mentions(it.0.id)).collect();
                        (obstacle.condition, obstacle.span) =
                            (Some(condition.clone()), (index >= own).then_some(condition.span));
                        break;
                    }
                    Ok(found) if index < own => chosen = found.solution,
                    _ => {}
                }
            }
        });
        obstacle
    }

    /// The author's `desc` of the condition, if there is one.
    pub fn description(&self) -> Option<&str> {
        self.condition.as_ref()?.description()
    }

    /// Such as `door = open`, one for each name in the condition.
    pub fn facts(&self, model: &skep_eval::Model, notation: Notation) -> Vec<String> {
        let fact =
            |(it, value): &(Variable, Value)| format!("{} = {}", it.name, model.show(value, &it.ty, notation, 80));
        self.values.iter().map(fact).collect()
    }
}
