//! Tests a B predicate over a table.

use itertools::Itertools;
use skep_eval::{Explainer, Expression, Frame, Layout, Model};
use skep_model::{Formula, Head, Machine, Query, Type, Variable};
use skep_syntax::{Notation, Span};
use skep_value::{Fault, Set, Value};

use super::{Conclusion, Job};
use crate::validation::{Outcome, Status};

/// A longer value is accepted by its size.
const ACCEPTED_CHARS: usize = 20_000;

/// A name that a predicate can use.
pub(super) struct Column {
    name: Variable,
    value: Value,
    /// Why the value may be wrong.
    pub doubt: Option<Fault>,
    pub acceptance: Acceptance,
}

/// What accepting a table says about one of its names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Acceptance {
    Value,
    Size,
    Nothing,
}

#[derive(Default)]
pub(super) struct Inspection {
    pub columns: Vec<Column>,
    /// What there is to look at, and a summary of it.
    pub evidence: Outcome,
    /// The values of the constants that it is about.
    pub constants: Vec<Vec<Value>>,
    /// Whether it holds strings of the model, beside the names of operations and variables.
    pub has_own_strings: bool,
}

impl Column {
    pub fn new(name: &str, ty: Type, value: impl Into<Value>) -> Self {
        let name = Variable::new(name, ty, Span::default());
        Self { name, value: value.into(), doubt: None, acceptance: Acceptance::Value }
    }

    pub fn set(name: &str, element: Type, values: impl IntoIterator<Item = Value>) -> Self {
        Self::new(name, Type::set(element), Set::from_values(values.into_iter().collect()))
    }

    pub fn names<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::set(name, Type::Text, names.into_iter().map(Value::text))
    }

    pub fn relation<'a>(name: &str, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let pairs = pairs.into_iter().map(|(a, b)| Value::pair(Value::text(a), Value::text(b)));
        Self::set(name, Type::pair(Type::Text, Type::Text), pairs)
    }

    pub fn counts<'a>(name: &str, counts: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let pairs = counts.into_iter().map(|(key, count)| Value::pair(Value::text(key), count.into()));
        Self::set(name, Type::pair(Type::Text, Type::Integer), pairs)
    }

    pub fn accepted(self, acceptance: Acceptance) -> Self {
        Self { acceptance, ..self }
    }

    /// A predicate that it is as it is.
    fn as_it_is(&self, model: &Model) -> Option<String> {
        let (name, text) = (&self.name.name, model.show(&self.value, &self.name.ty, Notation::Ascii, ACCEPTED_CHARS));
        match self.acceptance {
            _ if self.doubt.is_some() => None,
            Acceptance::Nothing => None,
            Acceptance::Value if !text.ends_with('…') => Some(format!("{name} = {text}")),
            _ => Some(format!("card({name}) = {}", self.value.as_set().ok()?.card().ok()?.as_word().ok()?)),
        }
    }
}

impl Job<'_> {
    pub(super) fn inspect(&self, inspection: Inspection, text: &str) -> Conclusion {
        let Inspection { columns, evidence, .. } = &inspection;
        let acceptance = columns.iter().filter_map(|column| column.as_it_is(self.model)).join(" & ");
        let acceptance = Some(acceptance).filter(|it| !it.is_empty());
        let verdict = match text.trim() {
            "" => {
                let doubt = columns.iter().find_map(|column| column.doubt.as_ref());
                let why = doubt.map_or("no predicate says what to expect".into(), Fault::to_string);
                Outcome::new(Status::Undecided, format!("{}; {why}", evidence.summary))
            }
            _ => match self.evaluate(&inspection, text) {
                Ok(()) => Outcome::new(Status::Passed, format!("holds of {}", evidence.summary)),
                Err(verdict) => *verdict,
            },
        };
        Ok(Outcome {
            status: verdict.status,
            summary: verdict.summary,
            report: verdict.report,
            acceptance,
            ..inspection.evidence
        })
    }

    fn evaluate(&self, inspection: &Inspection, text: &str) -> Conclusion<()> {
        let (columns, constants) = (&inspection.columns, &inspection.constants[..]);
        let (names, values): (_, Vec<_>) = columns.iter().map(|it| (it.name.clone(), it.value.clone())).unzip();
        let own = self.model.machine();
        let known = if constants.is_empty() { Vec::new() } else { own.constants.clone() };
        let model = self.model.with_machine(Machine { variables: names, constants: known, ..own.clone() });
        let predicate = model.read(text, Query { expected: Some(&Type::Predicate), ..Query::default() })?.0;
        if let Some(unknown) = self.misspelt_name(&predicate).filter(|_| !inspection.has_own_strings) {
            return Err(Outcome::invalid(format!("the model has no operation or variable `{unknown}`")).into());
        }
        // A predicate on the constants alone still needs all their choices.
        let uses_columns = columns.iter().any(|it| predicate.mentions(it.name.id));
        let mut used = columns.iter().filter(|it| !uses_columns || predicate.mentions(it.name.id));
        if let Some(doubt) = used.find_map(|it| it.doubt.clone()) {
            return Err(doubt.into());
        }
        let (expression, none) = (Expression::new(&Layout::open(&model), &predicate), [Vec::new()]);
        let uses_constants = own.constants.iter().any(|constant| predicate.mentions(constant.id));
        let choices = if constants.is_empty() { &none } else { constants };
        for constants in choices.iter().take(if uses_constants { usize::MAX } else { 1 }) {
            if expression.evaluate(&mut Frame::new([&constants[..], &values].concat()))? == false.into() {
                let explanation = Explainer::new(&model, constants, &values, Notation::Ascii).formula(&predicate);
                return Err(Outcome::new(Status::Failed, explanation.sentence()).into());
            }
        }
        Ok(())
    }

    /// Tables name operations and variables by strings, where a slip would go unnoticed.
    fn misspelt_name(&self, predicate: &Formula) -> Option<String> {
        let machine = self.model.machine();
        let names = machine.operations.iter().map(|it| &it.name).chain(machine.variables.iter().map(|it| &it.name));
        let names = names.map(|name| &**name).chain(["INITIALISATION", "SETUP_CONSTANTS"]).collect_vec();
        let mut unknown = None;
        predicate.any(&mut |part| {
            if let Head::Text(text) = &part.head {
                unknown = (!names.contains(&&**text)).then(|| text.to_string());
            }
            unknown.is_some()
        });
        unknown
    }
}
