//! Runs a script: takes what is due from the agenda, steps the machine, and schedules what follows.
//!
//! The state lives in one frame and is changed in place. Each thread has its own engine.

mod agenda;
mod moves;
mod terms;

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use skep_eval::{Action, Frame, Model};
use skep_explore::{Stage, State, Step};
use skep_syntax::{Diagnostic, grouped};
use skep_value::{Fault, Value, control};

use crate::script::{Activation, Chance, Script, Target};
use agenda::{Agenda, MOST_WAITING};
use moves::Move;
pub(crate) use terms::as_number;
use terms::{Cause, Compiled};

/// How many compiled operations are kept. They differ in the names that they bind, and in their predicates.
const MOST_MOVES: usize = 4096;

/// Why a run cannot go on. Places are in [`crate::Simulation::sources`].
#[derive(Clone, Debug)]
pub enum Halt {
    Fault(Fault),
    /// A formula or a name in the SimB file does not fit the model.
    Input(Box<Diagnostic>),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Input(Box::new(error))
    }
}

impl From<Halt> for Diagnostic {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Fault(fault) => Diagnostic::error(fault.span(), fault.message()),
            Halt::Input(error) => *error,
        }
    }
}

/// All that a run has beside the machine's state.
#[derive(Clone, Default)]
pub(crate) struct Course {
    agenda: Agenda,
    variables: Vec<String>,
    pub random: Rng,
}

impl Course {
    pub fn time(&self) -> u64 {
        self.agenda.time()
    }

    pub fn next_due(&self) -> Option<u64> {
        self.agenda.next_due()
    }

    pub fn wait_until(&mut self, time: u64) {
        self.agenda.wait_until(time);
    }

    /// Whether more is scheduled than a run can go on with.
    pub fn is_crowded(&self) -> bool {
        self.agenda.is_crowded()
    }

    /// When each waiting activation is due, and its index in the script.
    pub fn waiting(&self) -> Vec<(u64, usize)> {
        self.agenda.waiting()
    }
}

/// The action, the names that are bound, the predicate, and whether the step is drawn.
type MoveKey = (Action, Vec<String>, Option<String>, bool);

pub(crate) struct Engine {
    model: Model,
    script: Arc<Script>,
    pub course: Course,
    /// Starts with the constants and the variables.
    pub frame: Frame,
    width: usize,
    stage: Stage,
    /// Set where the last step was drawn from only some of the possible ones.
    pub cut: Option<Fault>,
    /// By the term's id.
    terms: Vec<Vec<Compiled>>,
    moves: Vec<Move>,
    move_by_key: FxHashMap<MoveKey, usize>,
    move_by_activation: Vec<Option<usize>>,
    last_move: usize,
    inputs: Vec<Value>,
    running_totals: Vec<f64>,
}

/// Puts values into the slots after the state.
fn fill_inputs(frame: &mut Frame, width: usize, values: &[Value]) {
    if frame.slots.len() < width + values.len() {
        frame.slots.resize(width + values.len(), Value::Unset);
    }
    frame.slots[width..width + values.len()].clone_from_slice(values);
}

impl Engine {
    pub fn new(model: &Model) -> Self {
        let width = model.machine().constants.len() + model.machine().variables.len();
        Self {
            model: model.clone(),
            script: Arc::default(),
            course: Course::default(),
            frame: Frame::new(vec![Value::Unset; width]),
            width,
            stage: Stage::Root,
            cut: None,
            terms: Vec::new(),
            moves: Vec::new(),
            move_by_key: FxHashMap::default(),
            move_by_activation: Vec::new(),
            last_move: 0,
            inputs: Vec::new(),
            running_totals: Vec::new(),
        }
    }

    /// Goes to the root at time 0, with nothing scheduled.
    pub fn reset(&mut self, script: &Arc<Script>, seed: u64) {
        if !Arc::ptr_eq(&self.script, script) {
            self.script = script.clone();
            self.terms = (0..script.terms).map(|_| Vec::new()).collect();
            self.move_by_activation = vec![None; script.activations.len()];
        }
        self.course.agenda.reset(script.activations.len());
        self.course.variables.clone_from(&script.variables);
        self.course.random.seed(seed);
        self.frame.slots[..self.width].fill(Value::Unset);
        self.stage = Stage::Root;
    }

    pub fn enter(&mut self, state: &State) {
        let values = state.constants().iter().chain(state.variables()).cloned().chain(std::iter::repeat(Value::Unset));
        self.frame.slots[..self.width].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        self.stage = state.stage();
    }

    pub fn is_initialised(&self) -> bool {
        self.stage == Stage::Initialised
    }

    /// Schedules the start. In a machine that is running already, that is what follows the initialisation.
    pub fn begin(&mut self, script: &Script) -> Result<(), Halt> {
        match script.initialisation() {
            Some(initialisation) if self.is_initialised() => self.schedule(script, &initialisation.next, &None),
            _ => self.schedule(script, &script.beginning, &None),
        }
    }

    /// Runs the next activation, and gives the action if that took a step, also if what follows the step fails.
    #[inline]
    pub fn fire(&mut self, script: &Script) -> (Option<Action>, Result<(), Halt>) {
        let Some((index, cause)) = self.course.agenda.take() else { return (None, Ok(())) };
        let activation = &script.activations[index];
        match self.execute(index, activation, &cause) {
            Ok(true) => (activation.action, self.follow(script, activation, activation.action)),
            Ok(false) if activation.always_goes_on => (None, self.follow(script, activation, None)),
            result => (None, result.map(drop)),
        }
    }

    /// Enters the target of a step that the user took, and lets the listeners react.
    pub fn hear(&mut self, script: &Script, step: &Step) -> Result<(), Halt> {
        self.enter(&step.target);
        let cause = cause_of(&self.model, step.action, &step.arguments);
        for listener in script.listeners.iter().filter(|it| it.action == step.action) {
            if self.holds(&listener.predicate, &cause)? {
                self.schedule(script, &listener.next, &cause)?;
            }
        }
        Ok(())
    }

    /// The step that was just taken from `source`.
    pub fn last_step(&self, action: Action, source: &State) -> Step {
        let (constants, variables) = self.frame.slots[..self.width].split_at(self.model.machine().constants.len());
        let label = self.moves[self.last_move].label();
        let (arguments, outputs) = label.split_at(label.len() - self.model.signature(action).outputs.len());
        let (arguments, target) = match action {
            Action::SetUp => (constants, State::with_constants(constants.to_vec())),
            Action::Initialise => (variables, source.with_variables(variables)),
            Action::Operation(_) => (arguments, source.with_variables(variables)),
        };
        Step { action, arguments: arguments.to_vec(), outputs: outputs.to_vec(), target }
    }

    /// The stage that an action leads to, if it is on offer now.
    fn stage_after(&self, action: Action) -> Option<Stage> {
        match (action, self.stage, self.model.machine().has_set_up()) {
            (Action::SetUp, Stage::Root, true) => Some(Stage::Constants),
            (Action::Initialise, Stage::Root, false)
            | (Action::Initialise, Stage::Constants, _)
            | (Action::Operation(_), Stage::Initialised, _) => Some(Stage::Initialised),
            _ => None,
        }
    }

    fn execute(&mut self, index: usize, activation: &Activation, cause: &Cause) -> Result<bool, Halt> {
        control::tick()?;
        let Some(action) = activation.action else { return self.holds(&activation.guard, &None) };
        let Some(stage) = self.stage_after(action) else { return Ok(false) };
        if !self.holds(&activation.guard, &None)? {
            return Ok(false);
        }
        let at = match self.move_by_activation[index] {
            Some(at) => at,
            None => self.compile(index, activation, action)?,
        };
        self.inputs.clear();
        for (position, binding) in activation.bindings.iter().enumerate() {
            let (term, cause) = match &binding.value {
                Chance::Fixed(term) => (term, cause),
                Chance::Weighted(options) => (self.draw(options)?, &None),
            };
            let value = self.value(term, &self.moves[at].inputs[position].ty.clone(), cause)?;
            self.inputs.push(value);
        }
        fill_inputs(&mut self.frame, self.width, &self.inputs);
        let is_taken =
            self.moves[at].take(&mut self.frame, &mut self.course.random, &mut self.cut).map_err(|fault| {
                activation.predicate.iter().fold(fault, |fault, term| terms::placed(fault, &self.model, term.span))
            })?;
        if is_taken {
            (self.stage, self.last_move) = (stage, at);
        }
        Ok(is_taken)
    }

    /// Activations that differ only in values share one move, as those of a long timed trace do.
    fn compile(&mut self, index: usize, activation: &Activation, action: Action) -> Result<usize, Halt> {
        if self.moves.len() >= MOST_MOVES {
            self.moves.clear();
            self.move_by_key.clear();
            self.move_by_activation.fill(None);
        }
        let Activation { bindings, predicate, is_uniform, .. } = activation;
        let text = predicate.as_ref().map(|term| term.text(&self.course.variables).into_owned());
        let key = (action, bindings.iter().map(|it| it.name.clone()).collect(), text, *is_uniform);
        if !self.move_by_key.contains_key(&key) {
            let predicate = key.2.as_deref().zip(predicate.as_ref().map(|term| term.span));
            self.moves.push(Move::new(&self.model, action, bindings, predicate, *is_uniform)?);
        }
        let at = *self.move_by_key.entry(key).or_insert(self.moves.len() - 1);
        self.move_by_activation[index] = predicate.as_ref().is_none_or(|term| term.is_fixed_text()).then_some(at);
        Ok(at)
    }

    fn follow(&mut self, script: &Script, activation: &Activation, taken: Option<Action>) -> Result<(), Halt> {
        let cause = taken.and_then(|action| cause_of(&self.model, action, self.moves[self.last_move].label()));
        self.schedule(script, &activation.next, &cause)?;
        if !activation.updates.is_empty() {
            let texts = activation.updates.iter().map(|(index, term)| Ok((*index, self.shown(term)?)));
            for (index, text) in texts.collect::<Result<Vec<_>, Halt>>()? {
                self.course.variables[index] = text;
            }
        }
        Ok(())
    }

    fn schedule(&mut self, script: &Script, targets: &[Target], cause: &Cause) -> Result<(), Halt> {
        control::charge(targets.len());
        for &target in targets {
            let mut target = Some(target);
            while let Some(Target::Choice(choice)) = target {
                target = *self.draw(&script.choices[choice])?;
            }
            if let Some(Target::Activation(index)) = target {
                let activation = &script.activations[index];
                // The cast truncates, and makes what is overdue due now.
                let delay = self.number(&activation.after, cause)? as u64;
                let cause = if activation.bindings.is_empty() { None } else { cause.clone() };
                self.course.agenda.add(index, delay, activation.queueing, cause);
            }
        }
        if self.course.is_crowded() {
            return Err(Fault::cut(format!("more than {} activations are waiting", grouped(MOST_WAITING))).into());
        }
        Ok(())
    }
}

fn cause_of(model: &Model, action: Action, label: &[Value]) -> Cause {
    let Action::Operation(id) = action else { return None };
    let count = model.machine().operations[id.0].parameters.len();
    (count > 0).then(|| Box::new((id, label[..count].to_vec())))
}
