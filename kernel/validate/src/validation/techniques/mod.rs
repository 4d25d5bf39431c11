//! Runs one task, from the trace and the explored space that earlier ones have left.

mod conditions;
mod explored;
mod generation;
mod inspection;
mod matrices;
mod proof;
mod replay;
mod search;
mod simulation;
mod tables;
mod temporal;
mod vacuity;
mod walk;

use std::sync::Arc;

use skep_eval::Model;
use skep_explore::{Checks, State, Step};
use skep_model::{Files, Formula, Query, Report, Type};
use skep_temporal::{Logic, Question};
use skep_value::Control;

use super::{Outcome, Scenario, Status, Subject, Task, Technique};
use crate::Trace;
use explored::Seen;

/// `Err` is a task that ends early, as invalid or undecided.
type Conclusion<T = Outcome> = Result<T, Box<Outcome>>;

/// What a task leaves to those after it.
#[derive(Default)]
pub(super) struct Trail {
    /// From the root. `None` leaves the current trace as it was.
    pub trace: Option<Arc<[Step]>>,
    pub seen: Vec<Seen>,
}

pub(super) struct Job<'a> {
    task: &'a Task,
    subject: &'a Subject,
    model: &'a Model,
    /// The way from the root to where the task starts.
    trace: Arc<[Step]>,
    seen: Vec<Seen>,
    files: &'a dyn Files,
    trail: Trail,
}

pub(super) fn perform(mut job: Job) -> (Outcome, Trail) {
    let outcome = job.take_first_steps().and_then(|()| job.apply()).unwrap_or_else(|early| *early);
    // A counterexample stands by itself. Any other verdict may rest on work that was broken off.
    let stands =
        outcome.status == Status::Undecided || outcome.status == Status::Failed && !outcome.scenarios.is_empty();
    match Control::checkpoint() {
        Err(interruption) if !stands => (Outcome::new(Status::Undecided, interruption.message()), job.trail),
        _ => (outcome, job.trail),
    }
}

impl<'a> Job<'a> {
    pub fn new(
        task: &'a Task,
        subject: &'a Subject,
        trace: Arc<[Step]>,
        seen: Vec<Seen>,
        files: &'a dyn Files,
    ) -> Self {
        Self { task, subject, model: subject.model(), trace, seen, files, trail: Trail::default() }
    }

    fn take_first_steps(&mut self) -> Conclusion<()> {
        if !self.task.start.is_empty() {
            let replayed = self.replay(&self.task.start);
            if replayed.status != Status::Passed {
                let summary = format!("its starting state is not reached: {}", replayed.summary);
                return Err(Outcome { status: Status::Undecided, summary, ..replayed }.into());
            }
            self.trace = self.trail.trace.clone().unwrap_or_default();
        }
        Ok(())
    }

    fn apply(&mut self) -> Conclusion {
        match &self.task.technique {
            Technique::Trace(steps) => Ok(self.replay(steps)),
            Technique::TraceFile(path) => Ok(self.replay(&Trace::read(path, self.files)?.steps)),
            Technique::Check(plan) => self.check(plan),
            Technique::Invariant(invariant) => self.check_invariant(invariant),
            Technique::NoDeadlock => self.check_deadlock(),
            Technique::Finite => self.check_finiteness(),
            Technique::Goal(goal) => self.seek(goal),
            Technique::Ltl { formula, fails } => self.check_temporal(Logic::Ltl, formula, *fails),
            Technique::Ctl { formula, fails } => self.check_temporal(Logic::Ctl, formula, *fails),
            Technique::Refines { abstraction, semantics, without_gluing } => {
                let question =
                    Question { semantics: *semantics, gluing: !without_gluing, max_states: self.task.max_states };
                self.check_refinement(abstraction, question)
            }
            Technique::Symbolic(invariant) => self.check_symbolically(invariant),
            Technique::Induction { operation, invariant } => self.prove(operation, invariant),
            Technique::Inspect(table, predicate) => {
                self.tabulate(table, predicate).and_then(|it| self.inspect(it, predicate))
            }
            Technique::NoVacuousGuards => self.find_vacuous_guards(),
            Technique::NoVacuousInvariants => self.find_vacuous_invariants(),
            Technique::CoverOperations { operations, depth } => self.cover_operations(operations, *depth),
            Technique::CoverConditions { level, depth } => self.cover_conditions(*level, *depth),
            Technique::Simulation { file, experiment, predicate } => self.simulate(file, experiment, predicate),
            Technique::Unsupported(reason) => Ok(Outcome::new(Status::Undecided, reason)),
        }
    }

    fn start(&self) -> State {
        self.trace.last().map(|step| step.target.clone()).unwrap_or_default()
    }

    /// A search from the start that looks for nothing.
    fn bare_checks(&self) -> Checks {
        let bare =
            Checks { invariant: false, deadlock: false, assertions: false, goal: None, ..Checks::of(self.model) };
        Checks { start: self.start(), max_states: self.task.max_states, ..bare }
    }

    fn predicate(&self, text: &str) -> Result<Formula, Report> {
        Ok(self.model.read(text, Query { expected: Some(&Type::Predicate), ..Query::default() })?.0)
    }

    /// The model with another invariant, unless the text is blank.
    fn with_invariant(&self, text: &str) -> Result<Model, Report> {
        let mut machine = self.model.machine().clone();
        if !text.trim().is_empty() {
            machine.invariant = self.predicate(text)?.into_conjuncts();
        }
        Ok(self.model.with_machine(machine))
    }

    /// Notes steps from the start as explored, and gives them from the root.
    fn explore(&mut self, steps: &[Step]) -> Arc<[Step]> {
        let whole: Arc<[Step]> = self.trace.iter().chain(steps).cloned().collect();
        self.trail.seen.push(Seen::Trace(whole.clone()));
        whole
    }

    /// Makes steps from the root the current trace.
    fn go(&mut self, name: &str, steps: &[Step]) -> Scenario {
        let steps = Arc::<[Step]>::from(steps);
        self.trail.seen.push(Seen::Trace(steps.clone()));
        Scenario::of(self.model, name, self.trail.trace.insert(steps))
    }

    /// Adds steps from the start to the current trace.
    fn go_on(&mut self, name: &str, steps: &[Step]) -> Scenario {
        self.go(name, &[&self.trace, steps].concat())
    }

    fn operation(&self, name: &str) -> Conclusion<skep_model::OperationId> {
        let unknown = || Outcome::invalid(format!("the model has no operation `{name}`")).into();
        self.model.machine().operation(name.trim()).ok_or_else(unknown)
    }
}
