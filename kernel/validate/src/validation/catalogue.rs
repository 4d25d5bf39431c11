//! The requirements, obligations, tasks and machines of a project.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Logic, Task, Technique, is_default};
use crate::Outline;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalogue {
    /// Those beside the project's own model.
    #[serde(skip_serializing_if = "is_default")]
    pub machines: Vec<Member>,
    #[serde(skip_serializing_if = "is_default")]
    pub requirements: Vec<Requirement>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Vec<Task>,
    /// What an import could not carry over.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: Vec<String>,
}

/// A further machine of a project. Two may share a file and differ in their preferences.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: String,
    pub model: PathBuf,
    #[serde(default, skip_serializing_if = "is_default")]
    pub prob_defaults: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub preferences: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub glue: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub watches: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: Outline,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub obligations: Vec<Obligation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Obligation {
    pub id: String,
    /// The text of a [`Logic`].
    pub formula: String,
}

impl Obligation {
    /// The ids that it names, from left to right. None if it cannot be read.
    pub fn task_ids(&self) -> Vec<String> {
        let logic = Logic::read(&self.formula).ok();
        logic.iter().flat_map(Logic::task_ids).map(str::to_owned).collect()
    }
}

impl Catalogue {
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    pub fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }

    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.requirements.iter().flat_map(|requirement| &requirement.obligations)
    }

    /// The tasks that no obligation names.
    pub fn loose_tasks(&self) -> impl Iterator<Item = &Task> {
        let named = self.obligations().flat_map(Obligation::task_ids).collect::<std::collections::HashSet<_>>();
        self.tasks.iter().filter(move |task| !named.contains(&task.id))
    }

    /// The requirements that rest on a task.
    pub fn affected_by(&self, task: &str) -> impl Iterator<Item = &Requirement> {
        let names_it = move |obligation: &Obligation| {
            obligation.formula.contains(task) && obligation.task_ids().iter().any(|id| id == task)
        };
        self.requirements.iter().filter(move |requirement| requirement.obligations.iter().any(names_it))
    }

    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let models = self.machines.iter_mut().flat_map(|it| [Some(&mut it.model), it.glue.as_mut()]);
        models.chain(self.tasks.iter_mut().map(|task| task.technique.path_mut())).flatten()
    }

    /// Gives the new task's id.
    pub fn add_task(&mut self, machine: &str, technique: Technique) -> String {
        // An obligation that has lost its task must not get another by accident.
        let named = self.obligations().flat_map(Obligation::task_ids).collect_vec();
        let id = numbered(technique.abbreviation(), |id| self.task(id).is_some() || named.iter().any(|it| it == id));
        self.tasks.push(Task::new(&id, machine, technique));
        id
    }

    /// Gives the new requirement's id.
    pub fn add_requirement(&mut self) -> String {
        let id = numbered("REQ", |id| self.requirements.iter().any(|it| it.id == id));
        self.requirements.push(Requirement { id: id.clone(), ..Requirement::default() });
        id
    }

    /// Gives the new obligation's id, unless there is no such requirement.
    pub fn add_obligation(&mut self, requirement: &str, formula: &str) -> Option<String> {
        let id = numbered("VO", |id| self.obligations().any(|it| it.id == id));
        let requirement = self.requirements.iter_mut().find(|it| it.id == requirement)?;
        requirement.obligations.push(Obligation { id: id.clone(), formula: formula.into() });
        Some(id)
    }

    /// The obligations follow.
    pub fn rename_task(&mut self, old: &str, new: &str) {
        self.tasks.iter_mut().filter(|task| task.id == old).for_each(|task| task.id = new.into());
        for obligation in self.requirements.iter_mut().flat_map(|it| &mut it.obligations) {
            if let Some(mut logic) = Logic::read(&obligation.formula).ok().filter(|it| it.task_ids().contains(&old)) {
                logic.rename(&|id| (id == old).then(|| new.into()));
                obligation.formula = logic.to_string();
            }
        }
    }

    /// An id that stands for two things, or that a formula cannot name, with the reason.
    pub fn bad_id(&self) -> Option<(&str, String)> {
        fn twice<'a>(kind: &str, ids: impl Iterator<Item = &'a String>) -> Option<(&'a str, String)> {
            let id = ids.duplicates().next()?;
            Some((id, format!("two {kind} are called `{id}`")))
        }
        let task_ids = || self.tasks.iter().map(|it| &it.id);
        let unusable = task_ids().find(|id| !Logic::is_id(id));
        (unusable.map(|id| (&**id, format!("`{id}` cannot name a task: use letters, digits and `_ . , -`"))))
            .or_else(|| twice("tasks", task_ids()))
            .or_else(|| twice("requirements", self.requirements.iter().map(|it| &it.id)))
            .or_else(|| twice("obligations", self.obligations().map(|it| &it.id)))
            .or_else(|| twice("machines", self.machines.iter().map(|it| &it.name)))
    }

    /// Takes in the edits that led from `base` to `edited`. Where both sides changed an entry, both versions stay.
    pub fn join(&mut self, base: &Catalogue, edited: Catalogue) {
        join(&mut self.machines, &base.machines, edited.machines, |it| &mut it.name);
        join(&mut self.tasks, &base.tasks, edited.tasks, |it| &mut it.id);
        join(&mut self.requirements, &base.requirements, edited.requirements, |it| &mut it.id);
        let mut seen = Vec::new();
        for obligation in self.requirements.iter_mut().flat_map(|it| &mut it.obligations) {
            obligation.id = unused(&obligation.id, |id| seen.iter().any(|it| it == id));
            seen.push(obligation.id.clone());
        }
    }
}

fn join<T: Clone + PartialEq>(own: &mut Vec<T>, base: &[T], edited: Vec<T>, id: impl Fn(&mut T) -> &mut String) {
    let is_dropped = |entry: &T| base.contains(entry) && !edited.contains(entry);
    let mut changes = edited.iter().filter(|it| !base.contains(it) && !own.contains(it)).cloned().collect_vec();
    own.retain_mut(|entry| {
        let dropped = is_dropped(entry);
        let successor = changes.iter_mut().position(|change| dropped && id(change) == id(entry));
        successor.map(|index| *entry = changes.remove(index)).is_some() || !dropped
    });
    for mut change in changes {
        let taken = own.iter_mut().map(|entry| id(entry).clone()).collect_vec();
        *id(&mut change) = unused(id(&mut change), |name| taken.iter().any(|it| it == name));
        own.push(change);
    }
}

/// `LTL1`, `LTL2`, ...
fn numbered(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    (1..).map(|number| format!("{stem}{number}")).find(|id| !is_taken(id)).expect("the numbers never end")
}

/// The name itself, or else `name_2`, `name_3`, ...
pub fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let variants = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.to_owned()).chain(variants).find(|it| !is_taken(it)).expect("the numbers never end")
}
