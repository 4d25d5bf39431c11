//! `#x.({P} & f)` and `!x.({P} => f)`, which are spelt out for each value of `x`.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use skep_eval::{Action, Model};
use skep_explore::Animator;
use skep_model::{Formula, Head, Query, Type, Variable};
use skep_syntax::{Binder, Diagnostic, Notation};
use skep_value::{Fault, Value};

use super::parser::{CONNECTIVES, IMPLICATION, Parser};
use super::scanner::{Parsed, Scanner, is_in_name};
use super::{Atom, Binary, Node, PartId};

const MAX_VALUES: usize = 1000;
const MAX_CONSTANTS: usize = 10_000;

#[derive(Clone)]
struct Binding {
    variable: Variable,
    value: Formula,
    text: String,
}

/// The values of the quantified names, the innermost last.
#[derive(Clone, Default)]
pub(super) struct Bindings(Arc<Vec<Binding>>);

impl Bindings {
    fn with(&self, binding: Binding) -> Self {
        Self(Arc::new([&self.0[..], &[binding]].concat()))
    }

    /// A name stands for itself while the body of an empty range is read.
    fn have_values(&self) -> bool {
        self.0.iter().all(|binding| binding.value.variable() != Some(binding.variable.id))
    }

    pub fn variables(&self) -> Vec<Variable> {
        self.0.iter().map(|binding| binding.variable.clone()).collect()
    }

    pub fn apply(&self, formula: &Formula) -> Formula {
        formula.replaced(&mut |part| {
            let binding = self.0.iter().find(|binding| Some(binding.variable.id) == part.variable())?;
            Some(Formula { span: part.span, ..binding.value.clone() })
        })
    }

    /// The text with values in place of the names.
    pub fn spell(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let pieces = text.chars().chunk_by(|&mark| is_in_name(mark));
        let pieces = pieces.into_iter().map(|(_, piece)| String::from_iter(piece));
        let value = |word: &str| self.0.iter().rfind(|it| *it.variable.name == *word).map(|it| it.text.clone());
        pieces.map(|piece| value(&piece).unwrap_or(piece)).collect()
    }
}

impl Parser<'_> {
    pub fn quantified(&mut self) -> Parsed<Option<PartId>> {
        let (start, mut ahead) = (self.input.start(), self.input);
        let Some(is_universal) = ahead.choose(&[("! ∀", true), ("# ∃", false)]) else { return Ok(None) };
        let name = ahead.name();
        // A `!` with no name and dot is a negation.
        if name.rest().is_empty() || ahead.choose(&[(". ·", ())]).is_none() {
            return Ok(None);
        }
        self.input = ahead;
        self.input.expect("(")?;
        let range_start = self.input.start();
        let range = self.input.enclosed("{", '}')?;
        let (words, link, join) = if is_universal {
            (IMPLICATION, Binary::Implies, Binary::And)
        } else {
            (CONNECTIVES, Binary::And, Binary::Or)
        };
        let after_range = self.input;
        if self.input.choose(words) != Some(link) {
            return Err(after_range.unexpected(if is_universal { "`=>`" } else { "`&`" }));
        }
        let (variable, predicate) = self.range(name, range)?;
        let values = self.bindings.have_values().then(|| candidates(self.model, &variable, &predicate));
        let values = values.unwrap_or(Ok(BTreeSet::new())).map_err(|fault| {
            Diagnostic::error(range.span(), format!("the values of `{}` cannot be listed: {fault}", variable.name))
        })?;
        let (body, outer, parts) = (self.input, self.bindings.clone(), self.made.parts.len());
        if values.is_empty() {
            // The body is read only for its errors.
            let (atoms, text) = (self.made.atoms.clone(), variable.name.to_string());
            self.bindings = outer.with(Binding { value: variable.formula(), variable: variable.clone(), text });
            self.formula()?;
            self.made.parts.truncate(parts);
            self.made.atoms = atoms;
        }
        let is_fixed = predicate.free_variables().iter().all(|&id| id == variable.id);
        let mut cases = Vec::new();
        for value in values {
            self.bindings = outer.with(self.binding(&variable, &value)?);
            self.input = after_range;
            let guard = Atom::Holds(self.bindings.apply(&predicate));
            let guard = (!is_fixed).then(|| self.add_atom(range_start, guard)).transpose()?;
            self.input = body;
            let case = self.formula()?;
            cases.push(guard.map_or(Ok(case), |guard| self.add(range_start, Node::Binary(link, guard, case)))?);
        }
        self.bindings = outer;
        self.close(Some(")"))?;
        self.joined(start, join, cases).map(Some)
    }

    fn range(&self, name: Scanner, range: Scanner) -> Parsed<(Variable, Formula)> {
        let locals = self.bindings.variables();
        let query = Query { locals: &locals, expected: Some(&Type::Predicate), open: true, ..Query::default() };
        let (predicate, unknowns) = self.read(range, query)?;
        if let Some(other) = unknowns.iter().find(|it| *it.name != *name.rest()) {
            return Err(Diagnostic::error(other.span, format!("unknown name `{}`", other.name)));
        }
        let unbound = Diagnostic::error(name.span(), format!("`{}` gets no values here", name.rest()))
            .hint("use a new name, and give its range in the braces, as in `{x : 1..3}`");
        Ok((unknowns.into_iter().next().ok_or(unbound)?, self.bindings.apply(&predicate)))
    }

    fn binding(&self, variable: &Variable, value: &Value) -> Parsed<Binding> {
        let text = self.model.show(value, &variable.ty, Notation::Ascii, usize::MAX);
        let read = self.model.read(&text, Query { expected: Some(&variable.ty), ..Query::default() });
        let unwritable = |_| Diagnostic::error(variable.span, format!("the value {text} cannot be written as B"));
        Ok(Binding { variable: variable.clone(), value: read.map_err(unwritable)?.0, text })
    }
}

/// The values that satisfy, for some constants, the conjuncts which speak of no variable.
fn candidates(model: &Model, variable: &Variable, predicate: &Formula) -> Result<BTreeSet<Value>, Fault> {
    let is_static = |conjunct: &Formula| !model.machine().variables.iter().any(|it| conjunct.mentions(it.id));
    let fixed = Formula::conjunction(predicate.clone().into_conjuncts().into_iter().filter(is_static).collect());
    let needs_constants = model.machine().constants.iter().any(|constant| fixed.mentions(constant.id));
    let head = Head::Bind(Binder::Comprehension, vec![variable.clone()]);
    let animator = Animator::new(model);
    let set = animator.compile(&Formula::new(head, vec![fixed], Type::set(variable.ty.clone()), predicate.span));
    let mut states = vec![animator.root()];
    if needs_constants {
        let found = animator.steps(&animator.root(), Action::SetUp, MAX_CONSTANTS);
        let too_many = found.more.then(|| Fault::cut("the constants have too many values"));
        if let Some(fault) = found.faults.into_iter().chain(too_many).next() {
            return Err(fault);
        }
        states = found.steps.into_iter().map(|step| step.target).collect();
    }
    let mut values = BTreeSet::new();
    for state in states {
        values.extend(animator.evaluate(&set, &state)?.as_set()?.elements()?.take(MAX_VALUES + 1));
        if values.len() > MAX_VALUES {
            return Err(Fault::cut(format!("there are more than {MAX_VALUES}")));
        }
    }
    Ok(values)
}
