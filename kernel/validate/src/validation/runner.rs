//! Evaluates obligations. A task runs once for each ground that it starts from.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use skep_model::Report;
use skep_value::Control;

use super::techniques::{self, Job, Trail};
use super::{Basis, Junction, Logic, Outcome, Status, Subject, Task};
use crate::{Project, Trace, Witness, write_atomically};

/// A trace file is named after its task, and this many of those before it.
const NAMED_PREDECESSORS: usize = 4;

/// The result of one formula.
pub struct Judgement {
    pub status: Status,
    /// What is wrong with the formula.
    pub objection: Option<String>,
    /// One for each task in the formula, from left to right.
    pub mentions: Vec<Mention>,
    pub basis: Basis,
}

pub struct Mention {
    pub task: String,
    /// `None` if the tasks before it had decided the matter.
    pub run: Option<Arc<Run>>,
}

pub struct Run {
    pub task: String,
    /// The tasks whose trace and explored space it started from.
    pub after: Vec<String>,
    pub subject: Option<Arc<Subject>>,
    pub outcome: Outcome,
}

impl Judgement {
    pub fn runs(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.mentions.iter().filter_map(|mention| mention.run.as_ref())
    }
}

/// What earlier tasks have left on one machine, as indices of their runs.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Ground {
    explorers: BTreeSet<usize>,
    /// The run that left the current trace.
    leader: Option<usize>,
}

/// By the names of the machines.
type Grounds = BTreeMap<String, Ground>;

/// One formula, while it is being judged.
struct Hearing<'a> {
    judgement: &'a mut Judgement,
    starting: &'a mut dyn FnMut(&Task),
    /// Whether the part at hand lies under an odd number of `not`.
    is_negated: bool,
}

struct Loaded {
    subject: Result<Arc<Subject>, Report>,
    files: Witness,
}

struct Finished {
    run: Arc<Run>,
    trail: Trail,
    files: Witness,
}

pub struct Runner<'a> {
    project: &'a Project,
    /// For the tasks that set none.
    pub time_limit: Duration,
    machines: HashMap<String, Loaded>,
    finished: Vec<Finished>,
    known: HashMap<(String, Ground), usize>,
}

impl<'a> Runner<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (machines, finished, known) = Default::default();
        Self { project, time_limit: Duration::MAX, machines, finished, known }
    }

    /// Evaluates an obligation's formula, or a task's id. `starting` hears of each task that has to run.
    pub fn judge(&mut self, formula: &str, starting: &mut dyn FnMut(&Task)) -> Judgement {
        let logic = Logic::read(formula);
        let (objection, basis) = (logic.as_ref().err().cloned(), Basis::default());
        let mut judgement = Judgement { status: Status::Invalid, objection, mentions: Vec::new(), basis };
        let Ok(logic) = logic else { return judgement };
        let ids = logic.task_ids().into_iter().unique();
        judgement.basis.definitions = ids.map(|id| (id.to_owned(), self.project.definition(id))).collect();
        // A misspelt task must not hide behind a short cut.
        if let Some((unknown, _)) = judgement.basis.definitions.iter().find(|it| it.1.is_none()) {
            judgement.objection = Some(format!("there is no task `{unknown}`"));
            skip(&logic, &mut judgement);
            return judgement;
        }
        let mut hearing = Hearing { judgement: &mut judgement, starting, is_negated: false };
        let (status, _) = self.evaluate(&logic, &Grounds::new(), &mut hearing);
        judgement.status = status;
        judgement.basis.files = std::mem::take(&mut judgement.basis.files).into_iter().unique().collect();
        judgement
    }

    fn evaluate(&mut self, logic: &Logic, start: &Grounds, hearing: &mut Hearing) -> (Status, Grounds) {
        let (junction, parts) = match logic {
            Logic::Task(id) => return self.perform(id, start, hearing),
            Logic::Not(inner) => {
                hearing.is_negated ^= true;
                let (status, left) = self.evaluate(inner, start, hearing);
                hearing.is_negated ^= true;
                return (status.negated(), left);
            }
            Logic::Join(junction, parts) => (*junction, parts),
        };
        let (mut status, mut left) = self.evaluate(&parts[0], start, hearing);
        for part in &parts[1..] {
            let is_decided = match junction {
                Junction::Or => status == Status::Passed,
                Junction::And => status == Status::Failed,
                Junction::Parallel => false,
                Junction::Sequence => status != Status::Passed,
            };
            if is_decided {
                skip(part, hearing.judgement);
                continue;
            }
            let from = if junction == Junction::Sequence { &left } else { start };
            let (next, grounds) = self.evaluate(part, from, hearing);
            (status, left) = match junction {
                Junction::Or => (status.or(next), grounds),
                Junction::And | Junction::Parallel => (status.max(next), united(left, grounds, start)),
                Junction::Sequence => (next, grounds),
            };
        }
        (status, left)
    }

    fn perform(&mut self, id: &str, start: &Grounds, hearing: &mut Hearing) -> (Status, Grounds) {
        let Hearing { judgement, starting, is_negated } = hearing;
        let (task, mut left) = (self.project.validation.task(id).expect("the ids were looked up"), start.clone());
        let ground = left.entry(task.machine.clone()).or_default();
        let key = (id.to_owned(), ground.clone());
        let index = self.known.get(&key).copied().unwrap_or_else(|| {
            starting(task);
            let finished = self.run(task, ground);
            self.finished.push(finished);
            self.finished.len() - 1
        });
        self.known.insert(key, index);
        let Finished { run, trail, files } = &self.finished[index];
        ground.explorers.extend((!trail.seen.is_empty()).then_some(index));
        ground.leader = trail.trace.as_ref().map(|_| index).or(ground.leader);
        let machine_files = self.machines.get(&task.machine).map(|it| &it.files);
        judgement.basis.files.extend(machine_files.into_iter().chain([files]).flat_map(Witness::files));
        judgement.mentions.push(Mention { task: id.into(), run: Some(run.clone()) });
        if *is_negated && run.outcome.status == Status::Failed && run.outcome.is_error {
            judgement.objection = Some(format!("`{id}` fails by an error, so `not` cannot rest on it"));
            return (Status::Undecided, left);
        }
        (run.outcome.status, left)
    }

    fn subject(&mut self, machine: &str) -> Result<Arc<Subject>, Box<Outcome>> {
        let unknown = || Outcome::invalid(format!("the project has no machine `{machine}`"));
        let (setup, glue) = self.project.setup(machine).ok_or_else(unknown)?;
        Control::checkpoint()?;
        if !self.machines.contains_key(machine) {
            let files = Witness::default();
            let subject = Subject::load(setup, glue, &files);
            // Set sizes that were decided in a hurry may be wrong.
            Control::checkpoint()?;
            self.machines.insert(machine.into(), Loaded { subject, files });
        }
        Ok(self.machines[machine].subject.clone()?)
    }

    fn run(&mut self, task: &Task, ground: &Ground) -> Finished {
        let limit = task.max_seconds.map_or(self.time_limit, |it| Duration::from_secs(it as u64));
        let control = || Control::new().with_time_limit(limit).with_memory_guard();
        let subject = control().run(|| self.subject(&task.machine));
        let (files, started) = (Witness::default(), Instant::now());
        let explorers = || ground.explorers.iter().map(|&index| &self.finished[index]);
        let (outcome, trail) = match &subject {
            Ok(subject) => {
                let trace = ground.leader.and_then(|index| self.finished[index].trail.trace.clone());
                let seen = explorers().flat_map(|it| &it.trail.seen).cloned().collect();
                control().run(|| techniques::perform(Job::new(task, subject, trace.unwrap_or_default(), seen, &files)))
            }
            Err(outcome) => (Outcome::clone(outcome), Trail::default()),
        };
        let after = explorers().map(|it| it.run.task.clone()).unique().collect();
        let outcome = Outcome { elapsed: started.elapsed(), ..outcome };
        Finished { run: Arc::new(Run { task: task.id.clone(), after, subject: subject.ok(), outcome }), trail, files }
    }
}

fn skip(logic: &Logic, judgement: &mut Judgement) {
    judgement.mentions.extend(logic.task_ids().into_iter().map(|id| Mention { task: id.into(), run: None }));
}

/// All that two tasks explored from `start`, with the later trace that either left.
fn united(mut first: Grounds, second: Grounds, start: &Grounds) -> Grounds {
    for (machine, ground) in second {
        let has_moved = ground.leader != start.get(&machine).and_then(|it| it.leader);
        let joint = first.entry(machine).or_default();
        joint.explorers.extend(ground.explorers);
        joint.leader = if has_moved { ground.leader } else { joint.leader };
    }
    first
}

impl Run {
    /// `Statistics on Lift, after TR1, 0.01 s`
    pub fn circumstances(&self, task: &Task, machine: &str) -> String {
        let after = if self.after.is_empty() { String::new() } else { format!(", after {}", self.after.join(", ")) };
        format!("{} on {machine}{after}, {:.2} s", task.technique.title(), self.outcome.elapsed.as_secs_f64())
    }

    /// Writes each of its traces into a folder, and says how many.
    pub fn save_traces(&self, folder: &Path) -> io::Result<usize> {
        let Some(subject) = self.subject.as_ref().filter(|_| !self.outcome.scenarios.is_empty()) else { return Ok(0) };
        std::fs::create_dir_all(folder)?;
        let stem = self.after.iter().take(NAMED_PREDECESSORS).chain([&self.task]).join("+");
        for (number, scenario) in (1..).zip(&self.outcome.scenarios) {
            let trace = Trace { description: scenario.name.clone(), steps: scenario.steps.clone() };
            let path = folder.join(format!("{stem}-{number}.{}", Trace::EXTENSION));
            write_atomically(&path, trace.to_json(subject.model()).as_bytes())?;
        }
        Ok(self.outcome.scenarios.len())
    }
}
