//! A step as text. It depends on no model, so it can be replayed on any.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::izip;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use skep_eval::{Action, Model};
use skep_explore::{State, Step};
use skep_model::{Formula, Variable};
use skep_syntax::{Notation, Op};
use skep_value::Value;

pub(crate) const SET_UP: &str = "$setup_constants";
pub(crate) const INITIALISE: &str = "$initialise_machine";

/// B expressions by name.
pub(crate) type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    pub name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: Values,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub results: Values,
    /// Values after the step: of constants for the set-up, otherwise of variables.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub state: Values,
    /// The variables known to keep their values. `None` stands for all that `state` leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchanged: Option<Vec<String>>,
    /// Further conditions on the parameters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predicates: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub postconditions: Vec<Postcondition>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caption: String,
}

/// A test on the state after a step. A blank predicate allows any parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Postcondition {
    Holds(String),
    Enabled { operation: String, predicate: String },
    Disabled { operation: String, predicate: String },
}

/// What a record calls each of several names, in their order.
pub(crate) type Keys = IndexSet<String, FxBuildHasher>;

/// Two machines may use the same name, so a second `x` is `x#2`.
pub(crate) fn keys(names: &[Variable]) -> Keys {
    let mut keys = Keys::default();
    for Variable { name, .. } in names {
        let numbered = (2..).map(|number| format!("{name}#{number}"));
        keys.extend(std::iter::once(name.to_string()).chain(numbered).find(|key| !keys.contains(key)));
    }
    keys
}

/// Whether an equation among the properties gives a constant.
pub(crate) fn is_defined(model: &Model, constant: &Variable) -> bool {
    let defines = |property: &Formula| match property.shape() {
        Some((Op::Equal, [name, term])) => name.variable() == Some(constant.id) && term.variable().is_none(),
        _ => false,
    };
    model.machine().properties.iter().any(defines)
}

/// Whether a constant is symbolic or huge, and need not be recorded.
fn is_better_derived(model: &Model, constant: &Variable, value: &Value) -> bool {
    const LONGEST_RECORDED: usize = 20_000;
    is_defined(model, constant)
        && (!value.is_exact() || model.show(value, &constant.ty, Notation::Ascii, LONGEST_RECORDED).ends_with('…'))
}

/// Writes steps down.
pub(crate) struct Recorder<'a> {
    model: &'a Model,
    variables: Keys,
}

impl<'a> Recorder<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, variables: keys(&model.machine().variables) }
    }

    pub fn record(&self, before: &State, step: &Step) -> Record {
        let (model, signature) = (self.model, self.model.signature(step.action));
        let text = |name: &Variable, value: &Value| model.show(value, &name.ty, Notation::Ascii, usize::MAX);
        let texts = |names: &[Variable], values: &[Value]| {
            let kept = izip!(keys(names), names, values)
                .filter(|(_, name, value)| step.action != Action::SetUp || !is_better_derived(model, name, value));
            kept.map(|(key, name, value)| (key, text(name, value))).collect()
        };
        let arguments = texts(signature.parameters, &step.arguments);
        match step.action {
            Action::SetUp => Record { name: SET_UP.into(), state: arguments, ..Record::default() },
            Action::Initialise => Record { name: INITIALISE.into(), state: arguments, ..Record::default() },
            Action::Operation(_) => {
                let all =
                    izip!(&self.variables, &model.machine().variables, before.variables(), step.target.variables());
                let changed = all.filter(|(.., old, new)| new != old);
                Record {
                    name: signature.name.to_string(),
                    parameters: arguments,
                    results: texts(signature.outputs, &step.outputs),
                    state: changed.map(|(key, name, _, new)| (key.clone(), text(name, new))).collect(),
                    ..Record::default()
                }
            }
        }
    }
}

impl Record {
    pub fn of(model: &Model, before: &State, step: &Step) -> Record {
        Recorder::new(model).record(before, step)
    }

    /// Its name, and what follows the name in a label.
    pub fn label(&self) -> (&str, String) {
        let name = match &*self.name {
            SET_UP => "SETUP_CONSTANTS",
            INITIALISE => "INITIALISATION",
            name => name,
        };
        let parameters: Vec<_> = match self.parameters.len() {
            0 => return (name, String::new()),
            1 => self.parameters.values().cloned().collect(),
            _ => self.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect(),
        };
        (name, format!("({})", parameters.join(", ")))
    }
}
