//! The counterpart of each of ProB2-UI's task types.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value as Json;
use skep_simulate::Experiment;

use super::layouts::{items, kind};
use super::{Importer, list, text};
use crate::validation::{Member, Table, Task, Technique};
use crate::{CheckPlan, SearchOrder};

/// Old files write numbers as strings, and `-` or -1 for none.
fn number(json: &Json) -> Option<usize> {
    json.as_u64().or_else(|| text(json).parse().ok()).map(|it| it as usize)
}

fn texts(json: &Json) -> Vec<String> {
    list(json).iter().map(|it| text(it).into()).collect()
}

/// ProB2-UI runs whatever is neither a SimB file nor a folder.
fn is_program(simulation: &str) -> bool {
    Path::new(simulation).extension().is_some_and(|it| !it.eq_ignore_ascii_case("json"))
}

impl Importer {
    pub(super) fn add_tasks(&mut self, mut member: Member, machine: &Json) {
        let (charts, items): (Vec<_>, Vec<_>) = items(machine).into_iter().partition(|it| kind(it) == "CHART_FORMULA");
        member.watches.extend(charts.iter().map(|chart| text(&chart["formula"]).into()));
        let simulations = list(&machine["simulations"]).iter().chain(list(&machine["simulation"])).map(text);
        let is_unused = |path: &&str| !path.is_empty() && items.iter().all(|it| text(&it["simulationPath"]) != *path);
        for path in simulations.filter(is_unused) {
            let why = if is_program(path) { "is a program, and Skep runs none" } else { "has no task" };
            self.leave_out(format!("{}: the simulation {path} {why}", member.name));
        }
        // Those with an id go first, so that none loses it to a made-up one.
        for item in items.iter().sorted_by_key(|item| text(&item["id"]).is_empty()) {
            let technique = self.technique(&member.name, item).unwrap_or_else(Technique::Unsupported);
            let given = text(&item["id"]);
            let id = self.claim_id(given, &technique);
            if let Technique::Unsupported(reason) = &technique {
                self.leave_out(format!("{}, task {id}: {reason}", member.name));
            }
            self.ids.entry((text(&machine["name"]).into(), given.into())).or_insert_with(|| id.clone());
            let is_selected = item["selected"] != false && item["shouldExecute"] != false;
            self.catalogue.tasks.push(Task {
                note: text(&item["description"]).into(),
                max_states: number(&item["nodesLimit"]).or(number(&item["stateLimit"])),
                max_seconds: number(&item["timeLimit"]),
                on_request: !is_selected || matches!(technique, Technique::Inspect(..)),
                ..Task::new(&id, &member.name, technique)
            });
        }
        self.catalogue.machines.push(member);
    }

    /// `Err` says why Skep has no counterpart.
    fn technique(&mut self, machine: &str, item: &Json) -> Result<Technique, String> {
        let (code, fails) = (text(&item["code"]), item["expectedResult"] == false);
        // Some versions keep the parameters of test generation in an object of their own.
        let parameter = |key: &str| item.get(key).unwrap_or(&item["additionalInformation"][key]);
        let needed = |key: &str| number(parameter(key)).ok_or_else(|| format!("the task has no {key}"));
        Ok(match kind(item) {
            "REPLAY_TRACE" => Technique::TraceFile(self.path(machine, text(&item["location"]))),
            "MODEL_CHECKING" | "TLC_MODEL_CHECKING" | "LTSMIN_MODEL_CHECKING" => self.search(machine, item),
            "LTL" | "CTL" if item["startState"] == "FROM_EXPRESSION" => {
                return Err("a temporal check cannot start from an expression; put a goal before it".into());
            }
            "LTL" => Technique::Ltl { formula: code.into(), fails },
            "CTL" => Technique::Ctl { formula: code.into(), fails },
            "SIMULATION" => {
                let path = text(&item["simulationPath"]);
                if is_program(path) {
                    return Err(format!("the simulation {path} is a program, and Skep runs none"));
                }
                let experiment = Experiment::from_prob(text(&item["type"]), &item["information"])?;
                let file = if path.is_empty() { Default::default() } else { self.path(machine, path) };
                Technique::Simulation { file, experiment, predicate: String::new() }
            }
            "VISUALIZATION_FORMULA" | "DOT_FORMULA" | "TABLE_FORMULA" | "PLANTUML_FORMULA" => {
                match text(&item["commandType"]) {
                    "transition_diagram" => {
                        Technique::Inspect(Table::Projection(text(&item["formula"]).into()), String::new())
                    }
                    command => return Err(format!("Skep has no task for the view `{command}`")),
                }
            }
            "PROOF_OBLIGATION" => match text(&item["name"]).split('/').collect_vec()[..] {
                [event, label, "INV"] => {
                    Technique::Induction { operation: event.into(), invariant: format!("@{label}") }
                }
                _ => return Err(format!("`{}` is not about preserving an invariant", text(&item["name"]))),
            },
            "CBC_INVARIANT_PRESERVATION_CHECKING" | "INVARIANT" => Technique::Induction {
                operation: [text(&item["operationName"]), code].concat(),
                invariant: String::new(),
            },
            "SYMBOLIC_MODEL_CHECKING" | "SYMBOLIC_MODEL_CHECK" => Technique::Symbolic(String::new()),
            "CBC_FIND_SEQUENCE" | "SEQUENCE" => {
                let names =
                    texts(&item["operationNames"]).into_iter().chain(code.split(';').map(|it| it.trim().into()));
                let steps = names
                    .filter(|it| !it.is_empty())
                    .rfold("true".to_owned(), |rest, it| format!("[{it}] & X ({rest})"));
                Technique::Ltl { formula: format!("not ({steps})"), fails: true }
            }
            "TEST_CASE_GENERATION_MCDC" | "MCDC" => {
                Technique::CoverConditions { level: needed("level")?, depth: needed("maxDepth")? }
            }
            "TEST_CASE_GENERATION_OPERATION_COVERAGE" | "COVERED_OPERATIONS" => {
                Technique::CoverOperations { operations: texts(parameter("operations")), depth: needed("maxDepth")? }
            }
            other => return Err(format!("Skep has no task of the type {other}")),
        })
    }

    fn search(&mut self, machine: &str, item: &Json) -> Technique {
        let options = item["options"].get("options").unwrap_or(&item["options"]);
        let has = |option: &str| list(options).iter().any(|it| it == option);
        // TLC's options are a map, and switch checks off.
        let seeks = |on: &str, off: &str| options.as_object().map_or(has(on), |map| !map.contains_key(off));
        let (invariant, deadlock) =
            (seeks("FIND_INVARIANT_VIOLATIONS", "NO_INVARIANT"), seeks("FIND_DEADLOCKS", "NO_DEADLOCK"));
        let assertions = seeks("FIND_ASSERTION_VIOLATIONS", "NO_ASSERTION");
        let seeks_errors = invariant || deadlock || assertions;
        let goal =
            [&item["customGoal"], &item["goal"]].map(text).into_iter().find(|it| !matches!(*it, "" | "-" | "GOAL"));
        if seeks_errors && (goal.is_some() || has("FIND_GOAL")) {
            let dropped = if goal.is_some() { "errors" } else { "the GOAL" };
            self.leave_out(format!("{machine}: a model check for both errors and a goal no longer seeks {dropped}"));
        }
        let is_deep = item["searchStrategy"] == "DEPTH_FIRST" || has("DEPTH_FIRST_SEARCH");
        let order = if is_deep { SearchOrder::DepthFirst } else { SearchOrder::BreadthFirst };
        match goal {
            Some(goal) => Technique::Goal(goal.into()),
            None if seeks_errors => Technique::Check(CheckPlan {
                invariant,
                deadlock,
                assertions,
                goal: false,
                order,
                ..CheckPlan::default()
            }),
            None if has("FIND_GOAL") => Technique::Goal(String::new()),
            None => Technique::Finite,
        }
    }
}
