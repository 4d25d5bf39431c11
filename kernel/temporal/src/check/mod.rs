//! Checks an LTL or CTL formula on a model's state space.

mod ctl;
mod cycles;
mod letters;
mod limits;
mod ltl;
mod product;
mod split;
mod system;
mod vacuity;
mod witness;

use skep_explore::{Edge, Progress, State, StateId, Step, Verdict};
use skep_value::{Bulky, Control, Fault, Result};

use crate::{Ending, Logic, Property, Table};
pub(crate) use limits::{Reporter, state_limit};
use system::System;

#[derive(Clone, Debug)]
pub struct Options {
    pub max_states: Option<usize>,
    pub threads: usize,
    /// Where paths start. An initialised state has no past.
    pub start: State,
    /// The state in which the atom `current` is true.
    pub current: Option<State>,
    /// Whether to look for the parts that a true formula does not need.
    pub vacuity: bool,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { max_states: None, threads, start: State::default(), current: None, vacuity: true }
    }
}

/// A counterexample, or the witness of a CTL formula.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// From the start of the check.
    pub trace: Vec<Step>,
    pub ending: Ending,
    pub table: Table,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub evidence: Option<Evidence>,
    /// Each says why the formula holds more easily than it seems to.
    pub vacuity: Vec<String>,
    pub progress: Progress,
    /// What an incomplete verdict hangs on.
    pub cuts: Vec<Fault>,
    /// The limit or cancellation that ended the check.
    pub interruption: Option<Fault>,
}

enum Answer {
    Holds(Option<Route>),
    Violated(Route),
    Cut(Vec<Fault>),
}

struct Route {
    path: Vec<(StateId, Edge)>,
    ending: Ending,
    /// CTL's truths depend on other runs too, so they come from the check.
    table: Option<Table>,
}

/// Explores only as much of the space as the verdict needs. [`Control::run`] can stop it.
pub fn check(property: &Property, options: &Options, mut report: impl FnMut(Progress)) -> Judgement {
    let (vacuity, progress, cuts) = Default::default();
    let mut judgement =
        Judgement { verdict: Verdict::Incomplete, evidence: None, vacuity, progress, cuts, interruption: None };
    let result = Control::new().with_memory_guard().run(|| {
        let mut system = System::new(property, options, &mut report)?;
        let result = judgement.settle(property, options, &mut system);
        judgement.progress = system.progress();
        if judgement.verdict == Verdict::Holds && options.vacuity {
            judgement.vacuity = vacuity::remarks(property, &mut system).unwrap_or_default();
        }
        drop(Bulky::from(system.space));
        result
    });
    match result {
        Err(fault) if fault.is_cut() => judgement.cuts.push(fault),
        result => judgement.interruption = result.err(),
    }
    judgement
}

fn decide(property: &Property, system: &mut System) -> Result<Answer> {
    match property.logic() {
        Logic::Ltl => ltl::check(property, system),
        Logic::Ctl => ctl::check(property, system),
    }
}

impl Judgement {
    fn settle(&mut self, property: &Property, options: &Options, system: &mut System) -> Result<()> {
        let (verdict, route) = match decide(property, system)? {
            Answer::Holds(route) => (Verdict::Holds, route),
            Answer::Violated(route) => (Verdict::Violated, Some(route)),
            Answer::Cut(cuts) => {
                self.cuts = cuts;
                return Ok(());
            }
        };
        if let Some(Route { path, ending, table }) = route {
            let trace = system.steps(&path)?;
            let table = table.unwrap_or_else(|| system.monitor.table(&system.animator, &options.start, &trace, ending));
            self.evidence = Some(Evidence { trace, ending, table });
        }
        self.verdict = verdict;
        Ok(())
    }

    /// The verdict on a formula that may be expected to fail.
    pub fn expecting(&self, fails: bool) -> Verdict {
        match self.verdict {
            Verdict::Holds if fails => Verdict::Violated,
            Verdict::Violated if fails => Verdict::Holds,
            verdict => verdict,
        }
    }

    /// What was found, to follow the words "the formula".
    pub fn summary(&self) -> String {
        match (self.verdict, &self.evidence) {
            (Verdict::Violated, Some(evidence)) => format!("is false: {}", evidence.summary()),
            (Verdict::Holds, _) if self.vacuity.is_empty() => "holds".to_owned(),
            (Verdict::Holds, _) => format!("holds, but vacuously: {}", self.vacuity[0]),
            _ => match self.interruption.iter().chain(&self.cuts).next() {
                Some(reason) => format!("is undecided: {reason}"),
                None => "is undecided".to_owned(),
            },
        }
    }
}

impl Evidence {
    /// Puts the steps that lead to the start of the check in front.
    pub fn prepend(&mut self, prefix: &[Step]) {
        self.trace.splice(..0, prefix.iter().cloned());
        self.table.first += prefix.len();
        self.table.blamed.iter_mut().for_each(|(_, column)| *column += prefix.len());
        if let Ending::Loop(start) = &mut self.ending {
            *start += prefix.len();
        }
    }

    /// Where the promise is broken, and how the run goes on.
    pub fn summary(&self) -> String {
        let broken = self.table.broken().map_or(format!("the run has {} steps", self.trace.len()), |(_, how)| how);
        match self.ending {
            Ending::Open => broken,
            Ending::Stop => format!("{broken}, and the run ends in a deadlock"),
            Ending::Loop(start) if start + 1 == self.trace.len() => {
                format!("{broken}, and step {} repeats for ever", start + 1)
            }
            Ending::Loop(start) => format!("{broken}, and steps {} to {} repeat for ever", start + 1, self.trace.len()),
        }
    }
}
