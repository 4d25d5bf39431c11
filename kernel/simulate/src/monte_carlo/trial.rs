//! One run of an experiment: its warm-up, its start, and its end.

use skep_eval::{Action, Flow};
use skep_value::{Fault, control};

use super::gauge::{Gauge, Sample};
use super::plan::Plan;
use super::results::Results;
use crate::engine::Engine;
use crate::{End, Halt, Measure, Start, TimedRun};

/// A run is given up after this many activations, beside the steps that the experiment asks for.
const LONGEST_RUN: u64 = 1_000_000;
/// A run that waits for its end gets only this many more activations once its property is decided.
const AFTERMATH: u64 = 10_000;

pub(super) enum Outcome {
    Measured(Sample),
    /// The start never came, or no step after it gave a value.
    Empty,
    /// It was given up before its result was known.
    Endless(Fault),
}

#[derive(Clone, Copy, Default)]
struct Moment {
    steps: u64,
    time: u64,
}

pub(super) struct Trial<'a> {
    plan: &'a Plan<'a>,
    engine: &'a mut Engine,
    results: &'a mut Results,
    number: u64,
    /// The steps so far, if they are wanted.
    pub record: Option<TimedRun>,
    warm_up: u64,
    /// That of the last step, or of the start if that came later.
    last: Moment,
    start: Option<Moment>,
    /// Whether the predicate of the start was false in the state before.
    was_false: bool,
    has_ended: bool,
    gauge: Gauge,
}

impl<'a> Trial<'a> {
    pub fn new(plan: &'a Plan, engine: &'a mut Engine, results: &'a mut Results, number: u64) -> Self {
        engine.reset(plan.script(number), plan.seed(number));
        Self {
            warm_up: engine.course.random.u64(..plan.experiment.warm_up.max(1)),
            record: plan.monitor.as_ref().map(|_| TimedRun::default()),
            last: Moment::default(),
            start: None,
            was_false: false,
            has_ended: false,
            gauge: Gauge::default(),
            plan,
            engine,
            results,
            number,
        }
    }

    pub fn run(&mut self) -> Result<Outcome, Halt> {
        control::tick()?;
        match self.play() {
            Err(Halt::Fault(fault)) if self.engine.course.is_crowded() => Ok(Outcome::Endless(fault)),
            outcome => outcome,
        }
    }

    fn play(&mut self) -> Result<Outcome, Halt> {
        let (script, experiment) = (self.plan.script(self.number), self.plan.experiment);
        let before = if let Start::Steps(count) = experiment.start { count } else { 0 };
        let after = if let End::Steps(count) = experiment.end { count } else { 0 };
        let limit = [self.warm_up, before, after].into_iter().fold(0, u64::saturating_add);
        // Each step may come with an attempt at every other activation.
        let limit = limit.saturating_mul(script.activations.len() as u64).saturating_add(LONGEST_RUN);
        let (mut allowance, mut enabled) = (limit, None);
        self.engine.begin(script)?;
        self.arrive()?;
        while !self.has_ended {
            let Some(due) = self.engine.course.next_due() else {
                self.results.stalled += u64::from(self.start.is_some() && experiment.end != End::Idle);
                break;
            };
            if let (Start::Time(time), None) = (&experiment.start, self.start)
                && due >= *time
                && self.last.steps >= self.warm_up
            {
                self.last.time = self.last.time.max(*time);
                self.set_start()?;
                self.test_end()?;
                continue;
            }
            if matches!((&experiment.end, self.start), (End::Time(time), Some(start)) if due - start.time > *time) {
                break;
            }
            if self.gauge.is_certain(self.plan, self.elapsed()) {
                if matches!(experiment.end, End::Holds(_) | End::Idle) {
                    allowance = allowance.min(AFTERMATH);
                }
                if allowance == 0 {
                    break;
                }
            } else if allowance == 0 {
                let what = if self.start.is_some() { "end" } else { "start" };
                return Ok(Outcome::Endless(Fault::cut(format!("the {what} did not come within {limit} activations"))));
            }
            allowance -= 1;
            if experiment.statistics && enabled.is_none() && self.start.is_some() && self.engine.is_initialised() {
                enabled = Some(self.enabled()?);
            }
            let (taken, result) = self.engine.fire(script);
            if let Some(action) = taken {
                self.note(action, enabled.take());
            }
            result?;
            if taken.is_some() {
                self.arrive()?;
            }
        }
        Ok(self.finish()?.map_or(Outcome::Empty, Outcome::Measured))
    }

    fn elapsed(&self) -> u64 {
        self.start.map_or(0, |start| self.last.time - start.time)
    }

    /// The indices of the operations that are enabled now.
    fn enabled(&mut self) -> Result<Vec<usize>, Fault> {
        let mut enabled = Vec::new();
        for (index, routine) in self.plan.operations.iter().enumerate() {
            let count = enabled.len();
            let gaps = routine.run(&mut self.engine.frame, |_| {
                enabled.push(index);
                Ok(Flow::Stop)
            })?;
            if enabled.len() == count && !gaps.is_empty() {
                self.results.operations[index].enabled = None;
            }
        }
        Ok(enabled)
    }

    /// Counts and records the step that was just taken.
    fn note(&mut self, action: Action, enabled: Option<Vec<usize>>) {
        self.last = Moment { steps: self.last.steps + 1, time: self.engine.course.time() };
        self.results.steps += 1;
        if let (Action::Operation(id), Some(_)) = (action, self.start) {
            self.results.operations[id.0].executed += 1;
        }
        for index in enabled.into_iter().flatten() {
            self.results.operations[index].enabled.iter_mut().for_each(|count| *count += 1);
        }
        if let Some(cut) = self.engine.cut.take() {
            self.results.add_problem(self.number, cut);
        }
        if let Some(record) = &mut self.record {
            let step = self.engine.last_step(action, record.steps.last().map_or(&self.plan.root, |step| &step.target));
            record.push(self.last.time, step);
        }
    }

    /// Looks at the root, or at the state after a step.
    #[inline]
    fn arrive(&mut self) -> Result<(), Fault> {
        if self.start.is_none() {
            if self.is_start()? {
                self.set_start()?;
            }
        } else if self.engine.is_initialised() {
            let elapsed = self.elapsed();
            self.gauge.observe(self.plan, &mut self.engine.frame, elapsed)?;
        }
        self.test_end()
    }

    fn is_start(&mut self) -> Result<bool, Fault> {
        let probe = self.plan.start.as_ref().filter(|_| self.engine.is_initialised());
        let holds = probe.map(|probe| probe.holds(&mut self.engine.frame)).transpose()?;
        let was_false = std::mem::replace(&mut self.was_false, holds == Some(false));
        Ok(self.last.steps >= self.warm_up
            && match self.plan.experiment.start {
                Start::AtOnce => true,
                Start::Steps(count) => self.last.steps >= count,
                Start::Time(_) => false,
                Start::Holds(_) => holds == Some(true),
                Start::Becomes(_) => was_false && holds == Some(true),
            })
    }

    fn set_start(&mut self) -> Result<(), Fault> {
        self.start = Some(self.last);
        if self.engine.is_initialised() { self.gauge.start(self.plan, &mut self.engine.frame) } else { Ok(()) }
    }

    #[inline]
    fn test_end(&mut self) -> Result<(), Fault> {
        self.has_ended = match (self.start, &self.plan.experiment.end, &self.plan.end) {
            (Some(start), End::Steps(count), _) => self.last.steps - start.steps >= *count,
            (Some(_), _, Some(probe)) => self.engine.is_initialised() && probe.holds(&mut self.engine.frame)?,
            _ => false,
        };
        Ok(())
    }

    fn finish(&mut self) -> Result<Option<Sample>, Fault> {
        let Some(start) = self.start.filter(|_| self.engine.is_initialised()) else { return Ok(None) };
        let (before, after) =
            self.record.as_ref().map(|it| it.steps.split_at(start.steps as usize)).unwrap_or_default();
        let first = before.last().map_or(&self.plan.root, |step| &step.target);
        let elapsed = self.elapsed();
        if matches!(self.plan.experiment.measure, Measure::Within(_)) && self.plan.end.is_some() && !self.has_ended {
            // A run that gets stuck early has not reached its end in time.
            return Ok(Some(Sample { value: elapsed as f64, has_failed: true }));
        }
        self.gauge.finish(self.plan, &mut self.engine.frame, elapsed, (first, after))
    }
}
