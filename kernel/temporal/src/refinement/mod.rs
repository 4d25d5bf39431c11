//! Whether one machine does only what another allows, in the three models of CSP.
//!
//! An event is an operation with its arguments and outputs. An operation that the abstraction lacks is silent.

mod alphabet;
mod claims;
mod follower;
mod gluing;
mod lts;
mod normal;
mod search;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use skep_eval::Model;
use skep_explore::{Progress, Step, Verdict};
use skep_model::Report;
use skep_syntax::{Notation, Span, with_deep_stack};
use skep_value::{Control, Fault, Result};

use crate::Ending;
use crate::check::Reporter;
use alphabet::Alphabet;
pub use follower::{Echo, Fit, Follower, Offers};
use gluing::Gluing;
use normal::NormalForm;
use search::Search;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Semantics {
    /// The abstraction can do every sequence of events that the refinement can.
    #[default]
    Traces,
    /// Also, where the refinement has no silent step, it refuses no more than the abstraction may.
    Failures,
    /// Also, the refinement never takes silent steps for ever.
    Divergences,
}

impl Semantics {
    pub const ALL: [Semantics; 3] = [Semantics::Traces, Semantics::Failures, Semantics::Divergences];

    pub fn title(self) -> &'static str {
        match self {
            Semantics::Traces => "traces",
            Semantics::Failures => "stable failures",
            Semantics::Divergences => "failures and divergences",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    pub semantics: Semantics,
    /// Whether to check the gluing invariant, if there is one.
    pub gluing: bool,
    /// For each machine, and for their product.
    pub max_states: Option<usize>,
}

impl Default for Question {
    fn default() -> Self {
        Self { semantics: Semantics::default(), gluing: true, max_states: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The abstraction cannot do the last step.
    Trace,
    /// The last state refuses what the abstraction cannot refuse.
    Refusal,
    /// The loop is silent.
    Divergence,
    /// The last state stands for no state that the abstraction can be in.
    Gluing,
}

impl Flaw {
    pub fn name(self) -> &'static str {
        match self {
            Flaw::Trace => "trace",
            Flaw::Refusal => "refusal",
            Flaw::Divergence => "divergence",
            Flaw::Gluing => "gluing",
        }
    }
}

/// A shortest run of the refinement that shows a flaw.
#[derive(Clone, Debug)]
pub struct Witness {
    pub flaw: Flaw,
    pub message: String,
    /// In the refinement's source.
    pub span: Option<Span>,
    pub trace: Vec<Step>,
    pub ending: Ending,
    /// One for each step.
    pub echoes: Vec<Echo>,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub witness: Option<Witness>,
    /// States count as pairs of a state of the refinement and a set of states of the abstraction.
    pub progress: Progress,
    pub cuts: Vec<Fault>,
    pub interruption: Option<Fault>,
    /// Whether no initial state of the refinement was found.
    pub is_vacuous: bool,
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        match self.witness {
            Some(_) => Verdict::Violated,
            None if self.cuts.is_empty() && self.interruption.is_none() => Verdict::Holds,
            None => Verdict::Incomplete,
        }
    }
}

struct Pair {
    concrete: Model,
    abstraction: Model,
    alphabet: Alphabet,
    gluing: Option<Gluing>,
}

/// Two machines with their operations matched. Cheap to clone.
#[derive(Clone)]
pub struct Refinement(Arc<Pair>);

impl Refinement {
    /// Where to load the machine that a model says it refines.
    pub fn abstraction_path(model: &Model) -> Option<PathBuf> {
        let components = &model.machine().components;
        let &(_, refined) = components.first()?.links.iter().find(|(keyword, _)| *keyword == "refines")?;
        Some(model.sources().get(components[refined].span.file)?.path.clone())
    }

    /// The abstraction takes the sizes of its deferred sets from a machine that says it refines it.
    pub fn new(concrete: &Model, abstraction: &Model) -> Result<Self, Report> {
        let pair = with_deep_stack(|| {
            let abstraction = values::aligned(abstraction, concrete, is_declared(concrete, abstraction))?;
            let (alphabet, gluing) = (Alphabet::new(concrete, &abstraction)?, Gluing::new(concrete, &abstraction));
            Ok(Self(Arc::new(Pair { concrete: claims::survived(concrete), abstraction, alphabet, gluing })))
        });
        pair.map_err(|error| Report { sources: concrete.sources().clone(), diagnostics: vec![error] })
    }

    pub fn concrete(&self) -> &Model {
        &self.0.concrete
    }

    /// The model that the abstraction's states and steps belong to.
    pub fn abstraction(&self) -> &Model {
        &self.0.abstraction
    }

    pub fn has_gluing(&self) -> bool {
        self.0.gluing.is_some()
    }

    /// The names of the refinement's new operations.
    pub fn silent(&self) -> Vec<Arc<str>> {
        let machine = self.concrete().machine();
        let silent = machine.operation_ids().filter(|&id| self.0.alphabet.is_silent(id));
        silent.map(|id| machine.operations[id.0].name.clone()).collect()
    }

    /// A verdict in words.
    pub fn summary(&self, question: Question, comparison: &Comparison) -> String {
        let (own, other) = (&self.concrete().machine().name, &self.abstraction().machine().name);
        let (semantics, is_glued) = (question.semantics.title(), question.gluing && self.has_gluing());
        match comparison.verdict() {
            Verdict::Holds if comparison.is_vacuous => {
                format!("{own} refines {other} in {semantics}, but only because it has no initial state")
            }
            Verdict::Holds if is_glued => {
                format!("{own} refines {other} in {semantics}, and the gluing invariant holds")
            }
            Verdict::Holds => format!("{own} refines {other} in {semantics}"),
            Verdict::Violated => format!("{own} does not refine {other}"),
            Verdict::Incomplete => {
                format!("nothing was found against {own} refining {other}, but not all was explored")
            }
        }
    }

    /// Finds the abstraction's initial states.
    pub fn follower(&self, max_states: usize) -> Result<Follower> {
        Ok(Follower::new(&self.0, with_deep_stack(|| NormalForm::new(&self.0, max_states))?.into()))
    }

    /// [`Control::run`] can stop it.
    pub fn check(&self, question: Question, mut report: impl FnMut(Progress)) -> Comparison {
        let mut comparison = Comparison::default();
        let result = Control::new().with_memory_guard().run(|| {
            let mut search = Search::new(&self.0, question)?;
            let result = search.run(&mut Reporter::new(&mut report));
            (comparison.progress, comparison.cuts) = (search.progress, std::mem::take(&mut search.cuts));
            comparison.is_vacuous = !search.has_initialised();
            let Some(found) = &search.found else { return result };
            let (flaw, (trace, ending)) = (found.flaw, search.trace(found));
            let mut follower = Follower::new(&self.0, search.into_normal_form());
            comparison.witness = Some(self.witness(&mut follower, flaw, trace, ending)?);
            Ok(())
        });
        Comparison { interruption: result.err(), ..comparison }
    }

    fn witness(&self, follower: &mut Follower, flaw: Flaw, trace: Vec<Step>, ending: Ending) -> Result<Witness> {
        let (concrete, echoes) = (self.concrete(), follower.follow(&trace)?);
        let (own, other) = (&concrete.machine().name, &self.abstraction().machine().name);
        let label = |step: &Step| step.label(concrete, Notation::Ascii);
        let mut span = trace.last().map(|step| concrete.signature(step.action).span);
        let message = match (flaw, &trace[..]) {
            (Flaw::Trace, [before @ .., last]) => {
                let (mut allowed, name) =
                    (follower.offers(before, Notation::Ascii)?.allowed, concrete.signature(last.action).name);
                allowed.sort_by_key(|label| !label.starts_with(&*name));
                let instead =
                    if allowed.is_empty() { "nothing".to_owned() } else { format!("only {}", listed(&allowed)) };
                format!("{other} cannot do `{}` here; it can do {instead}", label(last))
            }
            (Flaw::Divergence, _) => {
                let start = ending.loop_start().unwrap_or(0);
                format!(
                    "{own} can repeat {} for ever, unseen by {other}",
                    listed(&trace[start..].iter().map(label).collect_vec())
                )
            }
            (Flaw::Gluing, _) => {
                let conjunct = echoes.iter().rev().find_map(|echo| echo.unglued.clone());
                span = conjunct.as_ref().map(|it| it.1).or(span);
                let reason = conjunct
                    .map_or(format!("{other} can follow only from states that {own} does not stand for"), |it| {
                        format!("`{}` is false", it.0)
                    });
                format!("the gluing invariant is broken: {reason}")
            }
            _ => {
                let (refused, choices) =
                    (follower.offers(&trace, Notation::Ascii)?.refused, echoes.last().map_or(0, |it| it.choices));
                span = None;
                match choices {
                    _ if trace.iter().all(|step| step.action == skep_eval::Action::SetUp) => {
                        format!("{own} has no initial state here, but {other} has one")
                    }
                    _ if refused.is_empty() => format!("{own} refuses more than {other} may here"),
                    1 => format!("{own} refuses {}, which {other} cannot refuse here", listed(&refused)),
                    _ => format!(
                        "{own} refuses more than {other} may in any of its {choices} states here, such as {}",
                        listed(&refused)
                    ),
                }
            }
        };
        Ok(Witness { flaw, message, span, trace, ending, echoes })
    }
}

/// Whether the one machine says that it refines the other.
fn is_declared(concrete: &Model, abstraction: &Model) -> bool {
    concrete.machine().abstractions.iter().any(|it| it.name == abstraction.machine().name)
}

fn listed(labels: &[String]) -> String {
    const MOST: usize = 6;
    let shown = labels.iter().take(MOST).map(|label| format!("`{label}`")).join(", ");
    if labels.len() > MOST { format!("{shown} and {} more", labels.len() - MOST) } else { shown }
}
