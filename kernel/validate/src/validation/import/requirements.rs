//! Requirements and their obligations, whether the project or its machines hold them.

use itertools::Itertools;
use serde_json::Value as Json;

use super::{Importer, list, text};
use crate::validation::{Logic, Obligation, Requirement, Task, Technique, unused};

impl Importer {
    pub(super) fn add_requirements(&mut self, requirements: &[Json], machines: &[Json]) {
        for json in requirements.iter().chain(machines.iter().flat_map(|machine| list(&machine["requirements"]))) {
            let requirement = self.add_requirement(text(&json["name"]), text(&json["text"]));
            for obligation in list(&json["validationObligations"]) {
                self.add_obligation(requirement, text(&obligation["machine"]), obligation);
            }
        }
        for machine in machines {
            for obligation in list(&machine["validationObligations"]) {
                let name = text(&obligation["requirement"]);
                let known = self.catalogue.requirements.iter().position(|it| it.id == name);
                let requirement = known.unwrap_or_else(|| self.add_requirement(name, ""));
                self.add_obligation(requirement, text(&machine["name"]), obligation);
            }
        }
    }

    /// Gives its index.
    fn add_requirement(&mut self, name: &str, text: &str) -> usize {
        let requirements = &mut self.catalogue.requirements;
        let id = unused(if name.is_empty() { "REQ" } else { name }, |id| requirements.iter().any(|it| it.id == id));
        requirements.push(Requirement { id, text: text.into(), obligations: Vec::new() });
        requirements.len() - 1
    }

    fn add_obligation(&mut self, requirement: usize, machine: &str, json: &Json) {
        let name =
            Some(text(&json["id"])).filter(|it| !it.is_empty()).unwrap_or(&self.catalogue.requirements[requirement].id);
        let id = unused(name, |id| self.catalogue.obligations().any(|it| it.id == id));
        let written = ["expression", "predicate", "task"].map(|key| text(&json[key])).concat();
        let formula = match Logic::read_prob(&written) {
            Ok(mut logic) => {
                for task in logic.task_ids().into_iter().unique() {
                    if !self.ids.contains_key(&(machine.into(), task.into())) {
                        let stand_in = self.stand_in(task, format!("{machine} has no task `{task}`"));
                        self.ids.insert((machine.into(), task.into()), stand_in);
                    }
                }
                logic.rename(&|task| self.ids.get(&(machine.into(), task.into())).cloned());
                logic.to_string()
            }
            Err(why) => self.stand_in("FORMULA", format!("the obligation `{written}` cannot be read: {why}")),
        };
        self.catalogue.requirements[requirement].obligations.push(Obligation { id, formula });
    }

    /// A task that keeps an obligation undecided. Gives its id.
    fn stand_in(&mut self, name: &str, reason: String) -> String {
        self.leave_out(reason.clone());
        let technique = Technique::Unsupported(reason);
        let id = self.claim_id(name, &technique);
        self.catalogue.tasks.push(Task::new(&id, "", technique));
        id
    }
}
