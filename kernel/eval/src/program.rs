//! The successor interface: a state vector, routines that step it, and conditions on it, with what each reads and
//! writes. Animation and search see nothing else of the evaluator.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use skep_model::{CarrierId, Formula, Head, OperationId, Type, Variable, VariableId, VariableSet};
use skep_syntax::{Op, Span, with_deep_stack};
use skep_value::{Fault, FaultKind, Result, Value};

use crate::Model;
use crate::compile::{self, Compiler, Operand, Place, ids};
use crate::frame::{Code, Flow, Frame, Gaps};
use crate::solve::Mode;

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Action {
    SetUp,
    Initialise,
    Operation(OperationId),
}

pub struct Signature<'a> {
    pub name: Arc<str>,
    /// The constants for the set-up, and the variables for the initialisation.
    pub parameters: &'a [Variable],
    pub outputs: &'a [Variable],
    pub description: Option<Arc<str>>,
    pub span: Span,
}

impl Model {
    pub fn signature(&self, action: Action) -> Signature<'_> {
        let machine = self.machine();
        let special = |name: &str, parameters, span| Signature {
            name: name.into(),
            parameters,
            outputs: &[],
            description: None,
            span,
        };
        match action {
            Action::SetUp => special(
                "SETUP_CONSTANTS",
                &machine.constants,
                machine.properties.first().map_or(Span::default(), |first| first.span),
            ),
            Action::Initialise => special("INITIALISATION", &machine.variables, machine.initialisation.span),
            Action::Operation(id) => {
                let it = &machine.operations[id.0];
                Signature {
                    name: it.name.clone(),
                    parameters: &it.parameters,
                    outputs: &it.outputs,
                    description: it.description.clone(),
                    span: it.span,
                }
            }
        }
    }

    /// The variables that an action solves for, and the conjuncts that they must satisfy.
    pub fn guard(&self, action: Action) -> (Vec<Variable>, Vec<Formula>) {
        let machine = self.machine();
        let (parameters, body) = match action {
            Action::SetUp => {
                return (machine.constants.clone(), self.pins().chain(machine.properties.clone()).collect());
            }
            Action::Initialise => (&[][..], &machine.initialisation),
            Action::Operation(id) => (&machine.operations[id.0].parameters[..], &machine.operations[id.0].body),
        };
        let guarded = body.guarded();
        ([parameters, &guarded.locals].concat(), guarded.guard)
    }

    /// Equations that fix the constants which name the first elements of deferred sets.
    fn pins(&self) -> impl Iterator<Item = Formula> {
        (0..).map(CarrierId).zip(self.carriers()).flat_map(|(id, carrier)| {
            (0..).zip(&carrier.pinned).map(move |(index, constant)| {
                let element = Formula::new(Head::Element(id, index), Vec::new(), Type::Given(id), constant.span);
                Formula::predicate(Op::Equal, [constant.formula(), element])
            })
        })
    }
}

/// Says which constants are compiled in, and where the others and the variables are in the state vector.
pub struct Layout {
    model: Model,
    slots: Vec<Variable>,
    places: FxHashMap<VariableId, Place>,
}

impl Layout {
    /// `constant` gives the value of each constant that is the same in all states, by its index.
    pub fn new(model: &Model, constant: impl Fn(usize) -> Option<Value>) -> Self {
        let (machine, mut layout) = (model.machine(), Self::closed(model));
        let constants = machine.constants.iter().enumerate().map(|(index, it)| (it, constant(index)));
        for (variable, value) in constants.chain(machine.variables.iter().map(|it| (it, None))) {
            if let Some(value) = value {
                layout.know(variable.id, value);
                continue;
            }
            layout.append(variable);
        }
        layout
    }

    /// Further names follow the state vector. The caller fills their slots before each use of the code.
    pub fn with_inputs(mut self, inputs: &[Variable]) -> Self {
        inputs.iter().for_each(|input| self.append(input));
        self
    }

    fn append(&mut self, variable: &Variable) {
        self.places.insert(variable.id, Place::Slot { index: self.slots.len(), depth: 1 });
        self.slots.push(variable.clone());
    }

    /// The state vector is all the constants, and then the variables.
    pub fn open(model: &Model) -> Self {
        Self::new(model, |_| None)
    }

    /// The state vector is empty.
    pub(crate) fn closed(model: &Model) -> Self {
        Self { model: model.clone(), slots: Vec::new(), places: FxHashMap::default() }
    }

    pub(crate) fn know(&mut self, id: VariableId, value: Value) {
        self.places.insert(id, Place::Known(value));
    }

    pub(crate) fn knows(&self, id: VariableId) -> bool {
        self.places.contains_key(&id)
    }

    pub(crate) fn place(&self, id: VariableId) -> Option<&Place> {
        self.places.get(&id)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn slots(&self) -> &[Variable] {
        &self.slots
    }

    fn slots_of<'a>(&self, ids: impl IntoIterator<Item = &'a VariableId>) -> Vec<usize> {
        let slot = |id: &VariableId| if let Place::Slot { index, .. } = self.place(*id)? { Some(*index) } else { None };
        ids.into_iter().filter_map(slot).collect()
    }

    /// Compiles an action. Its steps must also satisfy `filter`, which may speak of the signature's names.
    pub fn routine(&self, action: Action, filter: &[Formula]) -> Routine {
        with_deep_stack(|| Routine::compile(self, action, filter))
    }

    /// The range to which a conjunct outright confines an integer variable.
    pub fn stated_range(&self, conjunct: &Formula) -> Option<StatedRange> {
        let (op, [a, b]) = conjunct.shape()? else { return None };
        let first_variable = self.slots.len() - self.model.machine().variables.len();
        let slot_of = |name: &Formula| {
            self.slots_of([&name.variable()?]).pop().filter(|&slot| name.ty == Type::Integer && slot >= first_variable)
        };
        let (slot, bound, is_left) =
            slot_of(a).map(|slot| (slot, b, true)).or_else(|| Some((slot_of(b)?, a, false)))?;
        let is_order = matches!(op, Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual);
        let is_constant = || self.slots_of(&bound.free_variables()).is_empty();
        let known = (is_order || op == Op::In) && is_constant();
        match known.then(|| with_deep_stack(|| Compiler::new(self).operand(bound)))? {
            Operand::Known(Value::Set(set)) => {
                let (low, high) = set.bounds()?;
                let is_exact = set.listed().is_some_and(|count| count as u64 - 1 == high.abs_diff(low));
                Some(StatedRange { slot, low, high, is_exact })
            }
            Operand::Known(Value::Int(word)) => {
                let gap = i64::from(matches!(op, Op::Less | Op::Greater));
                let (low, high) = match matches!(op, Op::Less | Op::LessEqual) == is_left {
                    true => (i64::MIN, word.checked_sub(gap)?),
                    false => (word.checked_add(gap)?, i64::MAX),
                };
                Some(StatedRange { slot, low, high, is_exact: true })
            }
            _ => None,
        }
    }

    pub fn condition(&self, predicate: &Formula) -> Condition {
        with_deep_stack(|| {
            let mut compiler = Compiler::new(self);
            Condition {
                test: compiler.predicate(predicate),
                slots: compiler.slots,
                reads: if Compiler::is_typing(predicate) {
                    Vec::new()
                } else {
                    self.slots_of(&predicate.free_variables())
                },
                is_cheap: !predicate.any(&mut |part| is_heavy(part, &self.model)),
            }
        })
    }
}

/// The extreme words stand for "unbounded".
#[derive(Clone, Copy)]
pub struct StatedRange {
    pub slot: usize,
    pub low: i64,
    pub high: i64,
    /// Whether every word in it satisfies the conjunct.
    pub is_exact: bool,
}

/// Whether a term takes more than a few word operations.
fn is_heavy(part: &Formula, model: &Model) -> bool {
    let is_light = |ty: &Type| *ty == Type::Predicate || compile::is_word(ty) || model.mask_width(ty).is_some();
    matches!(part.head, Head::Bind(..)) || part.variable().is_some() && !is_light(&part.ty)
}

/// A compiled predicate on states.
pub struct Condition {
    test: Code<bool>,
    slots: usize,
    pub reads: Vec<usize>,
    /// Whether evaluating it is about as quick as looking its result up.
    pub is_cheap: bool,
}

impl Condition {
    #[inline]
    pub fn holds(&self, frame: &mut Frame) -> Result<bool> {
        frame.reserve(self.slots);
        (self.test)(frame)
    }
}

/// A compiled action.
pub struct Routine {
    body: compile::Action,
    slots: usize,
    /// Where the parameters and then the outputs are during a step. The set-up's parameters are the constants.
    pub label: Vec<usize>,
    /// Where the variables of [`Model::guard`] are during a step.
    pub unknowns: Vec<usize>,
    /// The state slots that its steps depend on, including those that only some of them write.
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    /// Slots that must hold these words, or else there is no step.
    pub requires: Vec<(usize, i64)>,
    /// Whether two of its steps from one state can have the same label.
    pub may_repeat: bool,
}

impl Routine {
    fn compile(layout: &Layout, action: Action, filter: &[Formula]) -> Routine {
        let (model, machine) = (layout.model(), layout.model().machine());
        let signature = model.signature(action);
        let (body, results) = match action {
            Action::SetUp => (None, &[][..]),
            Action::Initialise => (Some(&machine.initialisation), signature.parameters),
            Action::Operation(id) => (Some(&machine.operations[id.0].body), signature.outputs),
        };
        let (after, before): (Vec<_>, Vec<_>) =
            filter.iter().cloned().partition(|it| ids(results).any(|id| it.mentions(id)));
        let (unknowns, guard) = model.guard(action);
        let mut compiler = Compiler::new(layout);
        let requires = guard
            .iter()
            .filter(|_| action != Action::SetUp)
            .filter_map(|conjunct| required_word(conjunct, layout))
            .collect();
        let mode = if action == Action::SetUp { Mode::Assuming } else { Mode::Windowed };
        let mut may_repeat = unknowns.len() > signature.parameters.len() || action == Action::Initialise;
        let compiled = compiler.any(&unknowns, before.into_iter().chain(guard).collect(), mode, |compiler| {
            let mut actions =
                Vec::from_iter((!signature.outputs.is_empty()).then(|| compiler.declare(signature.outputs)));
            actions.extend(body.map(|body| compiler.statement(body.guarded().action)));
            actions.extend((!results.is_empty()).then(|| require_values(compiler, results)));
            if !after.is_empty() {
                actions.push(compiler.any(&[], after, Mode::Windowed, |_| compile::Action::sequence(Vec::new())));
            }
            may_repeat |=
                compiler.may_repeat || actions.iter().any(|action| matches!(action, compile::Action::Branching(_)));
            compile::Action::sequence(actions)
        });
        let footprint = body.map(|body| body.footprint(machine)).unwrap_or_default();
        let reads: VariableSet =
            footprint.reads.iter().chain(footprint.may_write.difference(&footprint.must_write)).copied().collect();
        let labelled = if action == Action::Initialise { &[] } else { signature.parameters };
        Routine {
            body: compiled,
            label: ids(labelled).chain(ids(signature.outputs)).map(|id| compiler.slot(id)).collect(),
            unknowns: ids(&unknowns).map(|id| compiler.slot(id)).collect(),
            slots: compiler.slots,
            reads: layout.slots_of(&reads),
            writes: layout.slots_of(&footprint.may_write),
            requires,
            may_repeat,
        }
    }

    /// Calls `step` with the frame in each successor state, and restores it. Equal steps may come more than once.
    ///
    /// Returns the branches that gave no answer. Fails only when interrupted.
    #[inline(always)]
    pub fn run(&self, frame: &mut Frame, mut step: impl FnMut(&Frame) -> Result<Flow>) -> Result<Gaps> {
        frame.reserve(self.slots);
        let result = frame.branch(
            #[inline(always)]
            |frame| {
                self.body.run(
                    frame,
                    #[inline(always)]
                    |frame| step(frame),
                )
            },
        );
        let gaps = std::mem::take(&mut frame.gaps);
        result.map(|_| gaps)
    }
}

fn required_word(conjunct: &Formula, layout: &Layout) -> Option<(usize, i64)> {
    let (Op::Equal, [a, b]) = conjunct.shape()? else { return None };
    let (name, value) = if b.variable().is_some() && a.variable().is_none() { (b, a) } else { (a, b) };
    let slot = *layout.slots_of([&name.variable()?]).first()?;
    let is_literal = value.operands.is_empty() && compile::is_word(&value.ty);
    match is_literal.then(|| Compiler::new(layout).operand(value))? {
        Operand::Known(Value::Int(word)) => Some((slot, word)),
        _ => None,
    }
}

/// Fails on a branch that leaves one of the variables without a value.
fn require_values(compiler: &Compiler, variables: &[Variable]) -> compile::Action {
    let slots: Vec<_> = variables.iter().map(|variable| (compiler.slot(variable.id), variable.clone())).collect();
    compile::Action::Plain(Box::new(move |frame| {
        match slots.iter().find(|(slot, _)| matches!(frame.slots[*slot], Value::Unset)) {
            Some((_, unset)) => {
                Err(Fault::new(FaultKind::Runtime, format!("`{}` is given no value", unset.name)).at(unset.span))
            }
            None => Ok(()),
        }
    }))
}
