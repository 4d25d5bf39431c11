//! Checking without a search: induction, and then bounded checking with k-induction.
//!
//! The circuits only propose counterexamples. The evaluator takes each step again, and says what is wrong at the end.

mod template;

use skep_circuit::{Answer, Lit, Substitution, attempt};
use skep_eval::{Action, Expression, Layout, Model};
use skep_explore::{Checks, Finding, Order, Outcome, Progress, Search, State, Step, Verdict};
use skep_model::Formula;
use skep_syntax::with_deep_stack;
use skep_value::{Fault, Result};

use crate::{Analysis, CELL_WORK};
use template::Template;

/// How many operations in a row are tried if the checks set no limit on the depth.
pub const DEFAULT_DEPTH: usize = 50;
/// What one depth may take to rule out. A proof is only hoped for, so it gets less.
const DEPTH_WORK: u32 = 1 << 29;
const PROOF_WORK: u32 = 1 << 24;
/// The search that words a finding looks at one state, but it may have many successors.
const MAX_NEIGHBOURS: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct SymbolicOutcome {
    /// What is wrong in the last state of one trace. That trace is a shortest, unless there are `gaps`.
    pub findings: Vec<Finding>,
    /// The number of operations in the longest traces that were examined.
    pub depth: usize,
    /// The `k` of the induction that proved all that was checked. Plain induction has 1.
    pub proof: Option<usize>,
    pub instances: usize,
    /// How many conjuncts of the invariant are inductive.
    pub proved_conjuncts: usize,
    /// What was left open.
    pub gaps: Vec<Fault>,
    pub interruption: Option<Fault>,
}

impl SymbolicOutcome {
    /// In the terms of a search, which has stored no state.
    pub fn outcome(&self) -> Outcome {
        let progress = Progress { depth: self.depth, ..Progress::default() };
        Outcome {
            progress,
            // A shorter trace may lie in a gap.
            findings: self
                .findings
                .iter()
                .map(|it| Finding { is_shortest: self.gaps.is_empty(), ..it.clone() })
                .collect(),
            cuts: self.gaps.clone(),
            interruption: self.interruption.clone(),
        }
    }

    /// How far it got, in a few words.
    pub fn summary(&self) -> String {
        match self.proof {
            Some(1) => "proved by induction".into(),
            Some(k) => format!("proved by induction over {k} steps"),
            None => format!("examined the traces of up to {} operations", self.depth),
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.proof {
            _ if !self.findings.is_empty() => Verdict::Violated,
            Some(_) => Verdict::Holds,
            None => Verdict::Incomplete,
        }
    }
}

/// Starts at the root, whatever the checks say. `report` hears of each new depth.
pub fn check(model: &Model, checks: &Checks, mut report: impl FnMut(usize)) -> SymbolicOutcome {
    let mut outcome = SymbolicOutcome::default();
    let result = with_deep_stack(|| {
        let analysis = Analysis::proving(model, checks.goal.as_ref())?;
        outcome.instances = analysis.instances.len();
        outcome.proved_conjuncts = analysis.invariant().iter().filter(|proof| proof.is_proved()).count();
        Unrolling::new(analysis, checks, &mut outcome).run(&mut report)
    });
    outcome.interruption = result.err();
    outcome
}

/// States in a row, and what it takes for them to be a path.
#[derive(Default)]
struct Path {
    states: Vec<Vec<Lit>>,
    views: Vec<Substitution>,
    possible: Vec<Lit>,
    certain: Vec<Lit>,
}

struct Unrolling<'a> {
    analysis: Analysis,
    checks: &'a Checks,
    outcome: &'a mut SymbolicOutcome,
    template: Template,
}

impl<'a> Unrolling<'a> {
    fn new(mut analysis: Analysis, checks: &'a Checks, outcome: &'a mut SymbolicOutcome) -> Self {
        Self { template: Template::new(&mut analysis, checks), analysis, checks, outcome }
    }

    fn leave_open(&mut self, what: impl Into<String>) {
        self.outcome.gaps.push(Fault::cut(what.into()));
    }

    fn run(&mut self, report: &mut dyn FnMut(usize)) -> Result<()> {
        self.analysis.prover.allow(CELL_WORK);
        self.check_start()?;
        let (system, scope) = (&self.analysis.system, self.analysis.scope);
        let (first, flow) = (system.changed(&system.initialisation.changes), system.initialisation.flow);
        let mut base =
            Path { possible: vec![flow.may], certain: vec![flow.may, flow.sure, !flow.guess], ..Path::default() };
        let (mut step, anywhere) = (Path::default(), system.bits.clone());
        self.enter(&mut base, first);
        self.enter(&mut step, anywhere);
        let opening = 1 + usize::from(self.analysis.model.machine().has_set_up());
        let limit = self.checks.max_depth.map_or(DEFAULT_DEPTH, |depth| depth.saturating_sub(opening));
        for depth in 0..=limit {
            if !self.outcome.findings.is_empty() {
                return Ok(());
            }
            // No shorter trace ends badly, and no other path does without an earlier bad state.
            let may_be_bad = self.at_end(&mut step, self.template.may_be_bad);
            if self.outcome.gaps.is_empty() && self.solve(PROOF_WORK, &step.possible, may_be_bad)? == Answer::No {
                self.outcome.proof = Some(depth.max(1));
                return Ok(());
            }
            report(depth);
            if !self.check_end(&mut base)? {
                self.leave_open(format!("traces of {depth} operations are too hard for the solver"));
                return Ok(());
            }
            self.outcome.depth = depth;
            step.possible.push(!may_be_bad);
            self.extend(&mut base);
            self.extend(&mut step);
            let (gates, last) = (&mut self.analysis.prover.gates, &step.states[depth + 1]);
            for earlier in &step.states[..=depth] {
                step.possible.push(gates.differ(earlier.iter().copied().zip(last.iter().copied())));
            }
            let claims = self.analysis.claims.iter().zip(&self.analysis.proofs).filter(|(_, proof)| proof.is_proved());
            let proved = gates.and(claims.map(|(claim, _)| claim.truth.yes).chain([!scope.no]));
            let proved = self.at_end(&mut step, proved);
            step.possible.push(proved);
        }
        if self.outcome.findings.is_empty() {
            self.leave_open(format!("traces of more than {limit} operations were not examined"));
        }
        Ok(())
    }

    fn solve(&mut self, work: u32, path: &[Lit], end: Lit) -> Result<Answer> {
        let found = attempt(work, || self.analysis.prover.solve_fully(&[path, &[end]].concat()))?;
        Ok(found.map_or(Answer::Unknown, |found| if found { Answer::Yes } else { Answer::No }))
    }

    fn at_end(&mut self, path: &mut Path, lit: Lit) -> Lit {
        let view = path.views.last_mut().expect("a path starts with a state");
        self.analysis.prover.gates.substitute(lit, view)
    }

    fn enter(&mut self, path: &mut Path, state: Vec<Lit>) {
        path.views.push(self.analysis.system.elsewhere(&state));
        path.states.push(state);
        let [is_outside, is_inside] = [self.analysis.scope.no, self.analysis.scope.yes].map(|it| self.at_end(path, it));
        path.possible.push(!is_outside);
        path.certain.push(is_inside);
    }

    fn extend(&mut self, path: &mut Path) {
        let [may_step, steps] = [self.template.may_step, self.template.steps].map(|lit| self.at_end(path, lit));
        path.possible.push(may_step);
        path.certain.push(steps);
        let next = self.template.next.clone().into_iter().map(|bit| self.at_end(path, bit)).collect();
        self.enter(path, next);
    }

    /// Looks for trouble with the constants or the initialisation.
    fn check_start(&mut self) -> Result<()> {
        let Analysis { set_up, system, prover, .. } = &mut self.analysis;
        let (step, facts) = (system.initialisation.flow, prover.facts().to_vec());
        let (can_fail, is_listed) = (system.initialisation.can_fail, set_up.solutions.is_some());
        let is_troubled = set_up.has_error || is_listed && !set_up.has_solution;
        // What was proved of all states says nothing about constants that have none.
        prover.assume(Vec::new());
        let is_clear = is_listed || set_up.has_solution && prover.refutes(&[system.set_up.doubt])?;
        prover.assume(vec![system.set_up.may]);
        if is_troubled {
            self.judge(Vec::new(), State::default())?;
        }
        if !is_clear || self.analysis.set_up.has_error {
            self.leave_open("the properties are not known to be solvable and well defined");
        }
        let may_block =
            if self.checks.deadlock { self.analysis.close(step.may, step.sure)?.may_be_off } else { Lit::FALSE };
        let trouble = self.analysis.prover.gates.or([may_block, if can_fail { step.doubt } else { Lit::FALSE }]);
        let answer = self.analysis.prover.ask(&[trouble])?;
        if answer == Answer::Yes
            && let Some((trace, constants)) = self.opening()?
        {
            self.judge(trace, constants)?;
        }
        // With the constants listed, the evaluator can simply try each.
        if answer != Answer::No && !(is_listed && self.initialises_cleanly()?) {
            self.leave_open("the initialisation is not known to succeed");
        }
        self.analysis.prover.assume(facts);
        Ok(())
    }

    fn initialises_cleanly(&mut self) -> Result<bool> {
        let depth = usize::from(self.analysis.model.machine().has_set_up());
        let outcome = Search::new(&self.analysis.model, self.shallow(State::default(), depth)).run(|_| ());
        let solutions = self.analysis.set_up.solutions.as_ref().map_or(0, Vec::len);
        skep_value::Control::checkpoint()?;
        let is_whole = outcome.progress.states <= MAX_NEIGHBOURS && outcome.progress.expanded > depth.min(solutions);
        let is_clean = is_whole && outcome.cuts.is_empty() && outcome.findings.is_empty();
        if self.outcome.findings.is_empty() {
            self.outcome.findings = outcome.findings;
        }
        Ok(is_clean)
    }

    /// Looks for a trace along the path that ends badly. Says whether the solver could tell.
    fn check_end(&mut self, path: &mut Path) -> Result<bool> {
        let [may_be_bad, is_bad] = [self.template.may_be_bad, self.template.is_bad].map(|lit| self.at_end(path, lit));
        match self.solve(DEPTH_WORK, &path.possible, may_be_bad)? {
            Answer::Yes => self.replay(path)?,
            answer => return Ok(answer == Answer::No),
        }
        if !self.outcome.findings.is_empty() {
            return Ok(true);
        }
        if self.outcome.gaps.is_empty() {
            self.leave_open("a part of the model has no exact circuit, so only a violation could be shown");
        }
        let answer = self.solve(DEPTH_WORK, &path.certain, is_bad)?;
        if answer == Answer::Yes {
            self.replay(path)?;
        }
        Ok(answer != Answer::Unknown)
    }

    /// The trace to the example's constants, and that state.
    fn opening(&mut self) -> Result<Option<(Vec<Step>, State)>> {
        let has_set_up = self.analysis.model.machine().has_set_up();
        Ok(self.analysis.example_constants()?.map(|state| {
            let step = Step {
                action: Action::SetUp,
                arguments: state.constants().to_vec(),
                outputs: Vec::new(),
                target: state.clone(),
            };
            (Vec::from_iter(has_set_up.then_some(step)), state)
        }))
    }

    fn replay(&mut self, path: &mut Path) -> Result<()> {
        let Some((mut trace, mut state)) = self.opening()? else { return Ok(()) };
        let analysis = &mut self.analysis;
        let compile = |scope: &Formula| Expression::new(&Layout::open(&analysis.model), scope);
        let scope = analysis.model.machine().scope.as_ref().map(compile);
        let mut choices = analysis.choices(None, &mut analysis.system.after(&[]));
        for view in &mut path.views {
            let expected = analysis.variables(view);
            let fits = |step: &Step| {
                let is_out = |scope: &Expression| scope.evaluate(&mut step.target.open_frame()) == Ok(false.into());
                let mut values = expected.iter().zip(step.target.variables());
                values.all(|(expected, value)| expected.as_ref().is_none_or(|it| it == value))
                    && !scope.iter().any(is_out)
            };
            let step = match analysis.find_step(&state, choices.0, &choices.1, fits)? {
                Some(step) => step,
                None => break,
            };
            state = step.target.clone();
            trace.push(step);
            let taken = self.template.selector.iter().position(|&lit| {
                let lit = analysis.prover.gates.substitute(lit, view);
                analysis.prover.holds(lit)
            });
            choices = analysis.choices(taken, view);
        }
        self.judge(trace, state)
    }

    fn shallow(&self, start: State, depth: usize) -> Checks {
        let limits = Checks { max_depth: Some(depth), max_states: Some(MAX_NEIGHBOURS), start, ..self.checks.clone() };
        Checks { all: false, symmetry: false, threads: 1, order: Order::BreadthFirst, reduction: None, ..limits }
    }

    /// Keeps what the evaluator finds wrong in the state that a trace leads to.
    fn judge(&mut self, trace: Vec<Step>, state: State) -> Result<()> {
        let found = Search::new(&self.analysis.model, self.shallow(state, 0)).run(|_| ()).findings;
        if self.outcome.findings.is_empty() {
            self.outcome.findings = found.into_iter().map(|it| Finding { trace: trace.clone(), ..it }).collect();
        }
        if self.outcome.findings.is_empty() { skep_value::Control::checkpoint() } else { Ok(()) }
    }
}
