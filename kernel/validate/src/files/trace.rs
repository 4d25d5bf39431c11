//! ProB's `.prob2trace` files.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value as Json, json};
use skep_eval::Model;
use skep_model::{Disk, Files, Report, Variable, VariableSet};
use skep_syntax::{Diagnostic, Source, with_deep_stack};

use super::{decoded, json_error};
use crate::record::{Keys, Postcondition, Record, SET_UP, Values, keys};

const NEWEST_VERSION: u64 = 6;
/// Version 6 only leaves out what is empty, and would shut out older releases of ProB2-UI.
const WRITTEN_VERSION: u64 = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub description: String,
    pub steps: Vec<Record>,
}

/// Every version at once: what is absent or `null` is empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a trace")]
#[expect(dead_code, reason = "the model's description is allowed, but not needed")]
struct File {
    description: Option<String>,
    transition_list: Vec<Transition>,
    metadata: Option<Metadata>,
    variable_names: Option<IgnoredAny>,
    constant_names: Option<IgnoredAny>,
    set_names: Option<IgnoredAny>,
    machine_operation_infos: Option<IgnoredAny>,
    global_identifier_types: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Header {
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    file_type: Option<String>,
    format_version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a step")]
struct Transition {
    name: String,
    params: Option<Values>,
    results: Option<Values>,
    dest_state: Option<Values>,
    dest_state_not_changed: Option<Vec<String>>,
    preds: Option<Vec<String>>,
    postconditions: Option<Vec<Test>>,
    description: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a postcondition")]
struct Test {
    kind: TestKind,
    operation: Option<String>,
    predicate: Option<String>,
    /// Versions 3 and 4 have this in place of the other two.
    value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum TestKind {
    Predicate,
    Enabledness,
    Disabledness,
}

impl From<Test> for Postcondition {
    fn from(Test { kind, operation, predicate, value }: Test) -> Self {
        let operation = operation.or(value.clone()).unwrap_or_default();
        match kind {
            TestKind::Predicate => Self::Holds(predicate.or(value).unwrap_or_default()),
            TestKind::Enabledness => Self::Enabled { operation, predicate: predicate.unwrap_or_default() },
            TestKind::Disabledness => Self::Disabled { operation, predicate: predicate.unwrap_or_default() },
        }
    }
}

impl From<Transition> for Record {
    fn from(step: Transition) -> Self {
        Record {
            name: step.name,
            parameters: step.params.unwrap_or_default(),
            results: step.results.unwrap_or_default(),
            state: step.dest_state.unwrap_or_default(),
            unchanged: Some(step.dest_state_not_changed.unwrap_or_default()),
            predicates: step.preds.unwrap_or_default(),
            postconditions: step.postconditions.into_iter().flatten().map(Into::into).collect(),
            caption: step.description.unwrap_or_default(),
        }
    }
}

impl Metadata {
    fn refusal(self, path: &Path) -> Option<Report> {
        let reason = match (self.file_type, self.format_version) {
            (Some(kind), _) if kind != "Trace" => format!("is no trace: its file type is `{kind}`"),
            (_, Some(version)) if version > NEWEST_VERSION => {
                format!("has format version {version}, and this Skep reads up to {NEWEST_VERSION}")
            }
            _ => return None,
        };
        Some(Diagnostic::error(None, format!("{} {reason}", path.display())).into())
    }
}

impl Trace {
    pub const EXTENSION: &str = "prob2trace";

    pub fn load(path: &Path) -> Result<Trace, Report> {
        Self::read(path, &Disk)
    }

    pub fn read(path: &Path, files: &dyn Files) -> Result<Trace, Report> {
        Self::parse(Source::decode(path, &super::read(path, files)?))
    }

    pub fn parse(source: Source) -> Result<Trace, Report> {
        let source = decoded(source)?;
        let mut json = serde_json::Deserializer::from_str(&source.text);
        // ProB2-UI 1.0 wrote its metadata as a second object.
        let file = File::deserialize(&mut json)
            .and_then(|file| json.into_iter::<Map<String, Json>>().try_for_each(|rest| rest.map(drop)).map(|()| file));
        match file {
            Ok(file) => match file.metadata.and_then(|it| it.refusal(&source.path)) {
                Some(refusal) => Err(refusal),
                None => Ok(Trace {
                    description: file.description.unwrap_or_default(),
                    steps: file.transition_list.into_iter().map(Into::into).collect(),
                }),
            },
            Err(error) => {
                let header = serde_json::from_str::<Header>(&source.text).ok();
                let refusal = header.and_then(|it| it.metadata?.refusal(&source.path));
                Err(refusal.unwrap_or_else(|| json_error(source, &error, "this is no trace file")))
            }
        }
    }

    /// Strict JSON with every key that ProB2-UI writes itself, one step on each line.
    pub fn to_json(&self, model: &Model) -> String {
        let (machine, keys) = (model.machine(), keys(&model.machine().variables));
        let steps: Vec<_> =
            self.steps.iter().map(|step| format!("\n    {}", transition(step, &machine.variables, &keys))).collect();
        let rest = json!({
            "variableNames": names(&machine.variables),
            "constantNames": names(&machine.constants),
            "setNames": machine.carriers.iter().map(|set| &*set.name).collect::<Json>(),
            "machineOperationInfos": with_deep_stack(|| operation_infos(model)),
            "globalIdentifierTypes": {},
            "metadata": {
                "fileType": "Trace",
                "formatVersion": WRITTEN_VERSION,
                "creator": concat!("Skep ", env!("CARGO_PKG_VERSION")),
                "modelName": &*machine.name,
            },
        });
        let (description, rest) = (json!(self.description), format!("{rest:#}"));
        let (steps, rest) = (steps.join(","), &rest[1..]);
        let text = format!("{{\n  \"description\": {description},\n  \"transitionList\": [{steps}\n  ],{rest}\n");
        // These would be read as line ends.
        text.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
    }
}

fn names<'a>(variables: impl IntoIterator<Item = &'a Variable>) -> Json {
    variables.into_iter().map(|variable| &*variable.name).collect()
}

fn transition(step: &Record, variables: &[Variable], keys: &Keys) -> Json {
    let others = variables.iter().zip(keys).filter(|(_, key)| step.name != SET_UP && !step.state.contains_key(*key));
    let others = others.map(|(variable, _)| variable);
    let test = |it: &Postcondition| match it {
        Postcondition::Holds(predicate) => json!({ "kind": "PREDICATE", "predicate": predicate }),
        Postcondition::Enabled { operation, predicate } => {
            json!({ "kind": "ENABLEDNESS", "operation": operation, "predicate": predicate })
        }
        Postcondition::Disabled { operation, predicate } => {
            json!({ "kind": "DISABLEDNESS", "operation": operation, "predicate": predicate })
        }
    };
    json!({
        "name": step.name,
        "params": step.parameters,
        "results": step.results,
        "destState": step.state,
        "destStateNotChanged": step.unchanged.as_ref().map_or_else(|| names(others), |listed| json!(listed)),
        "preds": step.predicates,
        "postconditions": step.postconditions.iter().map(test).collect::<Json>(),
        "description": step.caption,
    })
}

fn operation_infos(model: &Model) -> Json {
    let machine = model.machine();
    let among = |ids: &VariableSet| names(machine.variables.iter().filter(|it| ids.contains(&it.id)));
    let info = |operation: &skep_model::Operation| {
        let footprint = operation.body.footprint(machine);
        json!({
            "operationName": &*operation.name,
            "parameterNames": names(&operation.parameters),
            "outputParameterNames": names(&operation.outputs),
            "topLevel": true,
            "type": "CLASSICAL_B",
            "readVariables": among(&footprint.reads),
            "writtenVariables": among(&footprint.may_write),
            "nonDetWrittenVariables": [],
            "typeMap": {},
        })
    };
    machine.operations.iter().map(|operation| (&*operation.name, info(operation))).collect()
}
