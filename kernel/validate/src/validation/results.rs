//! The judgements on a project, and what they say about its requirements.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Catalogue, Judgement, Requirement, Run, Runner, Status, Task};

/// By formula, so that renaming or moving an obligation keeps its result. A loose task's formula is its id.
#[derive(Clone, Default)]
pub struct Results(pub HashMap<String, Arc<Judgement>>);

impl Catalogue {
    /// What validating everything evaluates: the obligations, and the tasks that none of them names.
    pub fn agenda(&self) -> Vec<String> {
        let loose = self.loose_tasks().filter(|task| !task.on_request).map(|task| &task.id);
        self.obligations().map(|it| &it.formula).chain(loose).unique().cloned().collect()
    }
}

impl Runner<'_> {
    pub fn judge_all(&mut self, formulas: &[String], starting: &mut dyn FnMut(usize, &Task)) -> Results {
        let judged = formulas.iter().enumerate().map(|(index, formula)| {
            (formula.clone(), Arc::new(self.judge(formula, &mut |task| starting(index, task))))
        });
        Results(judged.collect())
    }
}

impl Results {
    pub fn status(&self, formula: &str) -> Option<Status> {
        self.0.get(formula).map(|judgement| judgement.status)
    }

    /// `None` while an obligation has not run, unless another has failed. Without obligations, it is undecided.
    pub fn of_requirement(&self, requirement: &Requirement) -> Option<Status> {
        let statuses = requirement.obligations.iter().map(|it| self.status(&it.formula)).collect_vec();
        let worst = statuses.iter().flatten().copied().max().unwrap_or(Status::Undecided);
        (worst == Status::Failed || !statuses.contains(&None)).then_some(worst)
    }

    /// Each run once, in the order of the catalogue.
    pub fn runs(&self, catalogue: &Catalogue) -> Vec<&Arc<Run>> {
        let formulas = catalogue.obligations().map(|it| &it.formula).chain(catalogue.tasks.iter().map(|it| &it.id));
        let runs = formulas.filter_map(|formula| self.0.get(formula)).flat_map(|judgement| judgement.runs());
        runs.unique_by(|run| Arc::as_ptr(run)).collect()
    }

    /// Such as `Obligations: 3 passed, 1 failed`.
    pub fn tallies(&self, catalogue: &Catalogue) -> Vec<String> {
        let tasks = if catalogue.obligations().next().is_some() { "Other tasks" } else { "Tasks" };
        let tallies = [
            ("Requirements", tally(catalogue.requirements.iter().map(|it| self.of_requirement(it)))),
            ("Obligations", tally(catalogue.obligations().map(|it| self.status(&it.formula)))),
            (tasks, tally(catalogue.loose_tasks().map(|task| self.status(&task.id)))),
        ];
        tallies.iter().filter(|it| !it.1.is_empty()).map(|(what, tally)| format!("{what}: {tally}")).collect()
    }

    /// Of all requirements and loose tasks. A project with nothing to show is undecided.
    pub fn overall(&self, catalogue: &Catalogue) -> Status {
        let requirements = catalogue.requirements.iter().map(|it| self.of_requirement(it));
        let tasks = catalogue.agenda().into_iter().map(|formula| self.status(&formula));
        requirements.chain(tasks).map(|it| it.unwrap_or(Status::Undecided)).max().unwrap_or(Status::Undecided)
    }
}

/// `3 passed, 1 failed`
fn tally(statuses: impl IntoIterator<Item = Option<Status>>) -> String {
    let counts = statuses.into_iter().counts().into_iter().sorted_by_key(|(status, _)| (status.is_none(), *status));
    counts.map(|(status, count)| format!("{count} {}", status.map_or("not run", Status::name))).join(", ")
}
