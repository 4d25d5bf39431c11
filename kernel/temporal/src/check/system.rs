//! The state space, with the truth of a formula's atoms in it.

use skep_eval::Action;
use skep_explore::{Animator, Checks, Edge, Probe, Progress, StateId, StateSpace, Step};
use skep_model::{CarrierId, Formula, Head, Type};
use skep_syntax::Span;
use skep_value::{Fault, Result};

use super::split::Split;
use super::{Options, Reporter, state_limit};
use crate::property::{Atom, AtomId, Count, Pattern, Property};
use crate::{Monitor, Tri};

/// For each operation of the split model, whether its steps match a pattern.
type Matcher = Vec<Match>;

enum Match {
    Never,
    Always,
    If(Box<Probe>),
}

enum Test {
    Holds(Box<Probe>),
    Enabled(Vec<Matcher>, Count),
    Taken(Matcher),
    Sink,
    Error,
    /// Left to the monitor, which needs the states unpacked.
    Other,
}

pub(super) struct System<'a> {
    pub space: StateSpace,
    pub max_states: usize,
    pub monitor: Monitor,
    pub animator: Animator,
    property: Property,
    split: Split,
    tests: Vec<Test>,
    /// The first of each atom.
    faults: Vec<Option<Fault>>,
    reporter: Reporter<'a>,
}

impl<'a> System<'a> {
    pub fn new(property: &Property, options: &Options, report: &'a mut dyn FnMut(Progress)) -> Result<Self> {
        let split = Split::new(property)?;
        let Options { max_states, threads, start, .. } = options.clone();
        let nothing =
            Checks { invariant: false, deadlock: false, assertions: false, goal: None, ..Checks::of(&split.model) };
        let mentioned = mentioned(property);
        let space = StateSpace::new(
            &split.model,
            &Checks { max_states, threads, start, ..nothing },
            &Vec::from_iter(&mentioned),
        )?;
        let matcher = |pattern: &Pattern| {
            let matching = |conditions: Option<Vec<Formula>>| match conditions {
                None => Match::Never,
                Some(conditions) if conditions.is_empty() => Match::Always,
                Some(conditions) => Match::If(space.probe(&Formula::conjunction(conditions)).into()),
            };
            Matcher::from_iter(split.conditions(pattern).into_iter().map(matching))
        };
        let test = |atom: &Atom| match atom {
            Atom::Holds(predicate) => Test::Holds(space.probe(predicate).into()),
            Atom::Enabled(patterns, count) => Test::Enabled(patterns.iter().map(matcher).collect(), *count),
            Atom::Taken(pattern) => Test::Taken(matcher(pattern)),
            Atom::Sink => Test::Sink,
            Atom::Error => Test::Error,
            Atom::Across(_) | Atom::Current | Atom::OneOutput => Test::Other,
        };
        let tests = Vec::from_iter(property.atoms().map(test));
        Ok(Self {
            max_states: max_states.unwrap_or(usize::MAX),
            monitor: Monitor::new(property).with_current(options.current.clone()),
            animator: Animator::new(property.model()),
            property: property.clone(),
            faults: vec![None; tests.len()],
            reporter: Reporter::new(report),
            space,
            split,
            tests,
        })
    }

    /// Fails at the limit on states.
    #[inline]
    pub fn expand(&mut self, state: StateId) -> Result<()> {
        if self.space.is_expanded(state) {
            return Ok(());
        }
        self.check_limit()?;
        self.space.expand(state)?;
        self.report();
        Ok(())
    }

    /// Expands breadth first, until there are more than so many states.
    pub fn explore(&mut self, states: usize) -> Result<()> {
        const PORTION: usize = 1 << 16;
        let states = states.min(self.max_states);
        while self.space.len() <= states && !self.space.is_complete() {
            self.space.explore(states.min(self.space.len() + PORTION))?;
            self.report();
        }
        Ok(())
    }

    pub fn check_limit(&self) -> Result<()> {
        if self.space.len() > self.max_states { Err(state_limit()) } else { Ok(()) }
    }

    pub fn progress(&self) -> Progress {
        self.space.outcome().progress
    }

    fn report(&mut self) {
        self.reporter.report(self.space.outcome().progress);
    }

    /// Whether it may have edges that are not known.
    #[inline]
    pub fn is_open(&self, state: StateId) -> bool {
        !self.space.is_expanded(state) || self.space.gaps(state).next().is_some()
    }

    #[inline]
    pub fn is_deadlocked(&self, state: StateId) -> bool {
        self.space.edges(state).is_empty() && !self.is_open(state)
    }

    /// An atom's truth in an initialised state, which the path leaves by `edge`, or else ends in.
    #[inline]
    pub fn truth(&mut self, atom: AtomId, state: StateId, edge: Option<Edge>) -> Result<Tri> {
        let (space, fault) = (&self.space, &mut self.faults[atom.0]);
        let mut known = |truth: Result<bool>| match truth {
            Ok(truth) => Ok(truth.into()),
            Err(error) => error.recoverable().map(|error| _ = fault.get_or_insert(error)).map(|()| Tri::Unknown),
        };
        let mut matches = |matcher: &mut Matcher, action| match action {
            Action::Operation(id) => match &mut matcher[id.0] {
                Match::Never => Ok(Tri::False),
                Match::Always => Ok(Tri::True),
                Match::If(probe) => known(probe.holds(space, state)),
            },
            _ => Ok(Tri::False),
        };
        match (&mut self.tests[atom.0], edge) {
            (Test::Holds(probe), _) => known(probe.holds(space, state)),
            (Test::Taken(matcher), _) => edge.map_or(Ok(Tri::False), |edge| matches(matcher, edge.action())),
            (Test::Other, Some(edge)) if self.property.atom(atom).is_about_step() => {
                known(self.monitor.across(atom, &space.state(state), &space.state(edge.target)))
            }
            (Test::Other, _) => known(self.monitor.atom(&self.animator, atom, &space.state(state), None)),
            _ if !space.is_expanded(state) => Ok(Tri::Unknown),
            (Test::Enabled(matchers, count), _) => {
                let mut is_enabled = |matcher: &mut Matcher| {
                    let edges = space.edges(state).iter().map(|edge| (edge.action(), Tri::True));
                    let mut all = edges.chain(space.gaps(state).map(|action| (action, Tri::Unknown)));
                    all.try_fold(Tri::False, |any, (action, exists)| Ok(any | (exists & matches(matcher, action)?)))
                };
                itertools::process_results(matchers.iter_mut().map(&mut is_enabled), |truths| count.is_met(truths))
            }
            (Test::Sink, _) => {
                let leaves = space.edges(state).iter().any(|edge| edge.target != state);
                Ok(!Tri::found(leaves, space.gaps(state).next().is_some()))
            }
            (Test::Error, _) => Ok(Tri::found(space.marks(state).is_faulty(), space.marks(state).is_cut())),
        }
    }

    /// Whether the atom has had no value somewhere.
    pub fn has_failed(&self, atom: AtomId) -> bool {
        self.faults[atom.0].is_some()
    }

    /// Why a verdict that hung on these atoms, or else on missing edges, is incomplete.
    pub fn cuts(&self, atoms: impl IntoIterator<Item = AtomId>, has_gaps: bool) -> Vec<Fault> {
        let in_model = |span: &Span| self.space.model().sources().get(span.file).is_some();
        let placed =
            |message, span: Option<Span>| span.filter(in_model).into_iter().fold(Fault::cut(message), Fault::at);
        let of_atom = |atom: AtomId| {
            let fault = self.faults[atom.0].as_ref()?;
            Some(placed(format!("in `{}`: {fault}", self.property.atom_text(atom)), fault.span()))
        };
        let mut cuts = Vec::from_iter(atoms.into_iter().filter_map(of_atom));
        if has_gaps || cuts.is_empty() {
            let outcome = self.space.outcome();
            cuts.extend(outcome.cuts.iter().cloned());
            cuts.extend(outcome.findings.iter().map(|error| placed(error.message.clone(), error.span)));
        }
        if cuts.is_empty() {
            cuts.push(Fault::cut("a step leaves the SCOPE"));
        }
        cuts
    }

    /// The steps of the original model along a path.
    pub fn steps(&self, path: &[(StateId, Edge)]) -> Result<Vec<Step>> {
        let mut steps = self.space.steps_along(path)?;
        for step in &mut steps {
            if let Action::Operation(id) = &mut step.action {
                *id = self.split.origins[id.0];
            }
        }
        Ok(steps)
    }
}

/// What must not be renamed by symmetry. The current state may hold any element.
fn mentioned(property: &Property) -> Vec<Formula> {
    let element = |id| Formula::new(Head::Element(id, 0), Vec::new(), Type::Given(id), Span::default());
    let formulas = |atom: &Atom| match atom {
        Atom::Current => (0..property.model().carriers().len() as u32).map(CarrierId).map(element).collect(),
        _ => Vec::from_iter(atom.formulas().cloned()),
    };
    property.atoms().flat_map(formulas).collect()
}
