//! Evaluates the formulas of a script. Each is compiled when it is first needed, for the names that are in scope then.

use fastrand::Rng;
use skep_eval::{Action, Expression, Frame, Layout, Model};
use skep_model::{Formula, Head, OperationId, Query, Report, Type, Variable};
use skep_syntax::{Diagnostic, Dialect, Notation, Op, Span};
use skep_value::{Fault, FaultKind, Set, Value, control};

use super::{Engine, Halt, fill_inputs};
use crate::script::{Term, Weighted};

/// How many texts of one term stay compiled. They differ in the values of simulation variables.
const VERSIONS: usize = 256;
/// How many characters a simulation variable holds.
const LONGEST_VALUE: usize = 100_000;

/// The step that scheduled an activation, if it had parameters.
pub(super) type Cause = Option<Box<(OperationId, Vec<Value>)>>;

#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Number,
    Of(&'a Type),
    Anything,
}

pub(super) struct Compiled {
    scope: Option<OperationId>,
    text: String,
    /// The sets from which the inputs after the parameters are drawn.
    draws: Vec<Expression>,
    expression: Expression,
}

/// Reads a term, and moves its errors to its place in the SimB file.
pub(super) fn read(
    model: &Model,
    text: &str,
    span: Span,
    locals: &[Variable],
    wanted: Wanted,
) -> Result<Formula, Halt> {
    // Delays and weights are classical B, whatever the model is.
    let dialect = matches!(wanted, Wanted::Number).then_some(Dialect::Classical);
    let read = |expected| model.read(text, Query { locals, expected, dialect, ..Query::default() });
    let result = match wanted {
        Wanted::Number => read(Some(&Type::Integer)).or_else(|error| read(Some(&Type::Real)).or(Err(error))),
        Wanted::Of(ty) => read(Some(ty)),
        Wanted::Anything => read(None),
    };
    result.map(|(formula, ..)| formula).map_err(|Report { diagnostics, .. }| {
        let error = diagnostics.into_iter().find(Diagnostic::is_error);
        let error = error.unwrap_or_else(|| Diagnostic::error(None, "this is no formula"));
        Halt::from(Diagnostic { span: Some(span), ..error })
    })
}

/// Moves a fault that lies in none of the model's files to `span`.
pub(super) fn placed(fault: Fault, model: &Model, span: Span) -> Fault {
    match fault.span().and_then(|it| model.sources().get(it.file)) {
        Some(_) => fault,
        None => Fault::new(fault.kind(), fault.message().to_owned()).at(span),
    }
}

pub(crate) fn as_number(value: &Value) -> Result<f64, Fault> {
    match value {
        Value::Int(word) => Ok(*word as f64),
        Value::Big(big) => Ok(big.to_f64().value()),
        _ => value.as_real(),
    }
}

/// Replaces each `random_element(S)` and `RANDOM(a, b)` by a new input, and lists the sets to draw those from.
/// A call that depends on a bound name stays, and is a cut.
fn without_draws(formula: &Formula, layout: &Layout, inputs: &mut Vec<Variable>, sets: &mut Vec<Formula>) -> Formula {
    formula.replaced(&mut |part| {
        let Head::Unavailable(name) = &part.head else { return None };
        let operands: Vec<_> = part.operands.iter().map(|it| without_draws(it, layout, inputs, sets)).collect();
        let set = match (&**name, &operands[..]) {
            ("random_element", [set]) => set.clone(),
            ("RANDOM", [low, high]) if low.ty == Type::Integer && high.ty == Type::Integer => {
                let last =
                    Formula::operation(Op::Subtract, vec![high.clone(), Formula::integer(1, high.span)], Type::Integer);
                Formula::operation(Op::Interval, vec![low.clone(), last], Type::set(Type::Integer))
            }
            _ => return None,
        };
        let is_known = |id| layout.slots().iter().chain(&*inputs).any(|it| it.id == id);
        (set.ty.element() == Some(&part.ty) && set.free_variables().into_iter().all(is_known)).then(|| {
            let input = Variable::new(name.clone(), part.ty.clone(), part.span);
            inputs.push(input.clone());
            sets.push(set);
            input.formula()
        })
    })
}

fn draw_from(set: &Set, random: &mut Rng) -> Result<Value, Fault> {
    let count = set.card()?.as_word()?;
    let index =
        (count > 0).then(|| random.i64(0..count)).ok_or_else(|| Fault::undefined("there is nothing to draw"))?;
    match set.bounds() {
        Some((low, high)) if high.checked_sub(low) == Some(count - 1) => Ok(Value::Int(low + index)),
        _ => Ok(set.expanded()?.elements()?.nth(index as usize).unwrap_or_default()),
    }
}

impl Compiled {
    fn new(model: &Model, text: String, span: Span, scope: Option<OperationId>, wanted: Wanted) -> Result<Self, Halt> {
        let mut inputs = scope.map_or(&[][..], |id| model.signature(Action::Operation(id)).parameters).to_vec();
        let (layout, mut sets) = (Layout::open(model), Vec::new());
        let formula = without_draws(&read(model, &text, span, &inputs, wanted)?, &layout, &mut inputs, &mut sets);
        let layout = layout.with_inputs(&inputs);
        let draws = sets.iter().map(|set| Expression::new(&layout, set)).collect();
        Ok(Self { scope, text, draws, expression: Expression::new(&layout, &formula) })
    }

    fn evaluate(&self, frame: &mut Frame, width: usize, arguments: &[Value], random: &mut Rng) -> Result<Value, Fault> {
        fill_inputs(frame, width, arguments);
        let mut failure = None;
        for (slot, set) in (width + arguments.len()..).zip(&self.draws) {
            // A draw that fails matters only if the formula goes on to read it.
            let drawn = set.evaluate(frame).and_then(|set| draw_from(set.as_set()?, random));
            frame.slots[slot] = drawn.unwrap_or_else(|fault| {
                failure.get_or_insert(fault);
                Value::Unset
            });
        }
        self.expression.evaluate(frame).map_err(|fault| failure.unwrap_or(fault))
    }
}

impl Engine {
    /// Also gives where the compiled term is among the term's versions.
    fn evaluate(&mut self, term: &Term, wanted: Wanted, cause: &Cause) -> Result<(Value, usize), Halt> {
        let (scope, arguments) = cause.as_deref().map_or((None, &[][..]), |(id, arguments)| (Some(*id), arguments));
        let (text, versions) = (term.text(&self.course.variables), &mut self.terms[term.id]);
        let known = versions.iter().position(|it| it.scope == scope && (term.is_fixed_text() || it.text == text));
        if known.is_none() {
            versions.truncate(VERSIONS - 1);
            versions.push(Compiled::new(&self.model, text.into_owned(), term.span, scope, wanted)?);
        }
        let at = known.unwrap_or(versions.len() - 1);
        let value = versions[at].evaluate(&mut self.frame, self.width, arguments, &mut self.course.random);
        Ok((value.map_err(|fault| placed(fault, &self.model, term.span))?, at))
    }

    pub(super) fn value(&mut self, term: &Term, ty: &Type, cause: &Cause) -> Result<Value, Halt> {
        self.evaluate(term, Wanted::Of(ty), cause).map(|(value, _)| value)
    }

    /// A missing predicate holds.
    pub(super) fn holds(&mut self, term: &Option<Term>, cause: &Cause) -> Result<bool, Halt> {
        term.as_ref().map_or(Ok(true), |term| Ok(self.value(term, &Type::Predicate, cause)? == Value::from(true)))
    }

    #[inline]
    pub(super) fn number(&mut self, term: &Term, cause: &Cause) -> Result<f64, Halt> {
        term.literal.map_or_else(|| Ok(as_number(&self.evaluate(term, Wanted::Number, cause)?.0)?), Ok)
    }

    /// The value as B text, for a simulation variable.
    pub(super) fn shown(&mut self, term: &Term) -> Result<String, Halt> {
        let (value, at) = self.evaluate(term, Wanted::Anything, &None)?;
        let ty = self.terms[term.id][at].expression.ty();
        Ok(self.model.show_whole(&value, ty, Notation::Ascii, LONGEST_VALUE).map_err(|fault| fault.at(term.span))?)
    }

    pub(super) fn draw<'a, T>(&mut self, weighted: &'a Weighted<T>) -> Result<&'a T, Halt> {
        let wrong = |message, span| Halt::from(Fault::new(FaultKind::Runtime, message).at(span));
        let mut total = 0.0;
        self.running_totals.clear();
        control::charge(weighted.options.len());
        for (_, term) in &weighted.options {
            let weight = self.number(term, &None)?;
            if weight < 0.0 {
                return Err(wrong("this weight is negative", term.span));
            }
            total += weight;
            self.running_totals.push(total);
        }
        let point = self.course.random.f64() * total;
        let drawn = self.running_totals.iter().position(|&bound| point < bound);
        drawn
            .map(|index| &weighted.options[index].0)
            .ok_or_else(|| wrong("these weights have no positive sum", weighted.span))
    }
}
