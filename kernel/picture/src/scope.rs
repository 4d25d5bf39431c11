//! Compiles and evaluates the formulas of glue, for one choice of constants.

use std::sync::Arc;

use itertools::Itertools;
use skep_eval::{Expression, Frame, Layout, Model};
use skep_explore::{State, Typed};
use skep_model::{Formula, Query, Type, Variable};
use skep_syntax::Notation;
use skep_syntax::tree::Definition;
use skep_value::Value;

/// Values that are not strings are cut off at this length.
const MAX_CHARS: usize = 4000;

pub struct Scope {
    pub layout: Layout,
    pub constants: Vec<Value>,
    definitions: Vec<Arc<Definition>>,
}

pub(crate) fn frame(state: &State) -> Frame {
    Frame::new(state.variables().to_vec())
}

impl Scope {
    pub fn new(model: &Model, definitions: &[Arc<Definition>], state: &State) -> Self {
        let layout = Layout::new(model, |index| state.constants().get(index).cloned());
        let definitions = definitions[model.machine().definitions.len()..].to_vec();
        Self { layout, constants: state.constants().to_vec(), definitions }
    }

    pub fn model(&self) -> &Model {
        self.layout.model()
    }

    pub fn read(&self, text: &str, locals: &[Variable], expected: Option<&Type>) -> Result<Formula, String> {
        // Glue is classical B whatever the model is, as in ProB.
        let (definitions, dialect) = (&self.definitions, Some(skep_syntax::Dialect::Classical));
        let query = Query { locals, expected, definitions, dialect, ..Query::default() };
        self.model().read(text, query).map(|read| read.0).map_err(|report| {
            let error = report.diagnostics.into_iter().find(|it| it.is_error());
            error.map(|it| [Some(it.message), it.hint].into_iter().flatten().join("; ")).unwrap_or_default()
        })
    }

    pub fn compile(&self, text: &str) -> Result<Expression, String> {
        Ok(Expression::new(&self.layout, &self.read(text, &[], None)?))
    }

    pub fn value(&self, text: &str, state: &State) -> Result<Typed, String> {
        evaluate(&self.compile(text)?, state)
    }

    /// A value as an attribute or a label: a string has no quotes.
    pub fn text(&self, typed: &Typed) -> String {
        match &typed.value {
            Value::Text(text) => text.to_string(),
            Value::Int(number) if typed.ty == Type::Integer => number.to_string(),
            value => self.model().show(value, &typed.ty, Notation::Ascii, MAX_CHARS),
        }
    }
}

pub(crate) fn evaluate(expression: &Expression, state: &State) -> Result<Typed, String> {
    let value = expression.evaluate(&mut frame(state)).map_err(|fault| fault.to_string())?;
    Ok(Typed::new(&value, expression.ty()))
}
