//! Narrows the range of an integer by interval arithmetic on the comparisons that mention it.

use indexmap::IndexSet;
use itertools::Itertools;
use skep_model::{Formula, Type, VariableId};
use skep_syntax::Op;
use skep_value::{Result, Set, Value};

use super::candidates::Target;
use super::interval::{ANY, INFINITE, Interval, is_infinite};
use super::normalise::converse;
use crate::compile::{Compiler, Operand, Word};
use crate::frame::Frame;

/// A cycle such as `x < y & y < x` narrows by one step a round, so the rounds need a limit.
const MAX_ROUNDS: usize = 64;

/// The parts of a term come before it.
enum Term {
    Known(Word),
    Unknown(usize),
    Add(usize, usize),
    Subtract(usize, usize),
    Multiply(usize, usize),
    Square(usize),
    Divide(usize, usize),
    Modulo(usize, usize),
    /// The greater if true, or else the lesser.
    Extreme(usize, usize, bool),
    Opaque(Interval),
    /// Holds for the difference of the two sides, so it only passes an interval down.
    Within(usize, Limit),
}

enum Limit {
    Fixed(Interval),
    Set(Operand),
}

pub(super) struct Bounds {
    terms: Vec<Term>,
    /// The first is the variable to be enumerated.
    unknowns: IndexSet<VariableId>,
}

pub(super) fn is_arithmetic(conjunct: &Formula) -> bool {
    matches!(conjunct.shape(), Some((op, [left, _])) if left.ty == Type::Integer && op != Op::NotEqual && (op == Op::In || converse(op).is_some()))
}

impl Compiler<'_> {
    pub(super) fn bounds(&mut self, target: Target, conjuncts: &[&Formula]) -> Option<Bounds> {
        let mut bounds = Bounds { terms: Vec::new(), unknowns: IndexSet::from([target.variable.id]) };
        // Narrowing would also drop the values at which such a term is undefined, and so hide the error.
        let mut is_risky = |part: &Formula| match part.shape() {
            Some((Op::Divide | Op::Modulo, [_, divisor])) => !target.is_ground(divisor),
            shape => matches!(shape, Some((Op::Apply, _))) && !target.is_ground(part),
        };
        for conjunct in
            conjuncts.iter().filter(|conjunct| target.exact_set(conjunct).is_none() && !conjunct.any(&mut is_risky))
        {
            let Some((op, [a, b])) = conjunct.shape() else { continue };
            let mut compare = |compiler: &mut Self, a, b, allowed| {
                let difference = Term::Subtract(bounds.term(a, target, compiler), bounds.term(b, target, compiler));
                let difference = bounds.push(difference);
                bounds.push(Term::Within(difference, Limit::Fixed(allowed)));
            };
            match op {
                Op::Equal => compare(self, a, b, Interval(0, 0)),
                Op::Less => compare(self, a, b, Interval(-INFINITE, -1)),
                Op::LessEqual => compare(self, a, b, Interval(-INFINITE, 0)),
                Op::Greater => compare(self, b, a, Interval(-INFINITE, -1)),
                Op::GreaterEqual => compare(self, b, a, Interval(-INFINITE, 0)),
                _ if let Some((Op::Interval, [low, high])) = b.shape() => {
                    compare(self, low, a, Interval(-INFINITE, 0));
                    compare(self, a, high, Interval(-INFINITE, 0));
                }
                _ if target.is_ground(b) => {
                    let term = bounds.term(a, target, self);
                    bounds.push(Term::Within(term, Limit::Set(self.operand(b))));
                }
                _ => {}
            }
        }
        (!bounds.terms.is_empty()).then_some(bounds)
    }
}

impl Bounds {
    fn push(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    fn term(&mut self, formula: &Formula, target: Target, compiler: &mut Compiler) -> usize {
        let mut part = |formula| self.term(formula, target, compiler);
        let term = match (formula.shape(), formula.variable()) {
            _ if target.is_ground(formula) => Term::Known(compiler.word(formula)),
            (_, Some(id)) => Term::Unknown(self.unknowns.insert_full(id).0),
            (Some((Op::Add, [a, b])), _) if a.variable().is_some() && a.variable() == b.variable() => {
                Term::Multiply(part(a), part(&Formula::integer(2, a.span)))
            }
            (Some((Op::Add, [a, b])), _) => Term::Add(part(a), part(b)),
            (Some((Op::Subtract, [a, b])), _) => Term::Subtract(part(a), part(b)),
            (Some((Op::Multiply, [a, b])), _) if a.variable().is_some() && a.variable() == b.variable() => {
                Term::Square(part(a))
            }
            (Some((Op::Power, [a, b])), _) if b.head == Formula::integer(2, b.span).head => Term::Square(part(a)),
            (Some((Op::Multiply, [a, b])), _) => Term::Multiply(part(a), part(b)),
            (Some((Op::Divide, [a, b])), _) => Term::Divide(part(a), part(b)),
            (Some((Op::Modulo, [a, b])), _) => Term::Modulo(part(a), part(b)),
            (Some((Op::Negate, [a])), _) => {
                Term::Subtract(part(&Formula::integer(0, a.span)), self.term(a, target, compiler))
            }
            (Some((op @ (Op::Min | Op::Max), [list])), _) if let Some((Op::SetOf, items @ [_, ..])) = list.shape() => {
                let items = items.iter().map(part).collect_vec();
                return items
                    .into_iter()
                    .reduce(|a, b| self.push(Term::Extreme(a, b, op == Op::Max)))
                    .unwrap_or_default();
            }
            (Some((Op::Card, [range])), _) if let Some((Op::Interval, [low, high])) = range.shape() => {
                let (high, low, one, zero) = (
                    part(high),
                    part(low),
                    part(&Formula::integer(1, range.span)),
                    part(&Formula::integer(0, range.span)),
                );
                let width = self.push(Term::Subtract(high, low));
                Term::Extreme(self.push(Term::Add(width, one)), zero, true)
            }
            (Some((Op::Card | Op::Size, _)), _) => Term::Opaque(Interval(0, INFINITE)),
            _ => Term::Opaque(ANY),
        };
        self.push(term)
    }

    /// A range that holds every solution for the variable, given the range that it is known to be in.
    pub fn range(&self, known: Option<(i64, i64)>, frame: &mut Frame) -> Result<Set> {
        let mut unknowns = vec![ANY; self.unknowns.len()];
        unknowns[0] = known.map_or(ANY, Interval::of_words);
        let mut values = match self.terms.iter().map(|term| initial(term, frame)).collect::<Result<Vec<_>>>() {
            Ok(values) => values,
            // The test of the term's conjunct reports the fault, so no value may be dropped before that.
            Err(fault) => return fault.recoverable().map(|_| Set::range(i64::MIN, i64::MAX)),
        };
        for _ in 0..MAX_ROUNDS {
            let before = unknowns.clone();
            if !self.round(&mut values, &mut unknowns) {
                return Ok(Set::EMPTY);
            }
            if unknowns == before {
                break;
            }
        }
        let Interval(low, high) = unknowns[0];
        let word = |bound: i128| i64::try_from(bound).ok().filter(|word| *word != i64::MIN && *word != i64::MAX);
        Ok(match (word(low), word(high)) {
            (Some(low), Some(high)) => Set::range(low, high),
            _ if !is_infinite(low) && !is_infinite(high) => {
                Set::interval(&dashu_int::IBig::from(low).into(), &dashu_int::IBig::from(high).into())
            }
            (low, high) => Set::range(low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX)),
        })
    }

    /// Passes intervals up the terms and then down again. Returns false at a contradiction.
    fn round(&self, values: &mut [Interval], unknowns: &mut [Interval]) -> bool {
        for (at, term) in self.terms.iter().enumerate() {
            let computed = match *term {
                Term::Known(_) | Term::Opaque(_) => continue,
                Term::Unknown(index) => unknowns[index],
                Term::Add(a, b) => values[a].plus(values[b]),
                Term::Subtract(a, b) => values[a].plus(values[b].negated()),
                Term::Multiply(a, b) => values[a].times(values[b]),
                Term::Square(a) => values[a].times(values[a]).meet(Interval(0, INFINITE)),
                Term::Divide(_, b) if values[b].has_zero() => ANY,
                Term::Modulo(a, b) if values[a].0 < 0 || values[b].0 <= 0 => ANY,
                Term::Divide(a, b) => values[a].over(values[b]),
                Term::Modulo(_, b) => Interval(0, values[b].1),
                Term::Extreme(a, b, is_max) => {
                    let pick = if is_max { i128::max } else { i128::min };
                    Interval(pick(values[a].0, values[b].0), pick(values[a].1, values[b].1))
                }
                Term::Within(a, _) => values[a],
            };
            values[at] = values[at].meet(computed);
            if values[at].is_empty() {
                return false;
            }
        }
        for (at, term) in self.terms.iter().enumerate().rev() {
            let whole = values[at];
            let narrowed = match *term {
                _ if whole.is_empty() => return false,
                Term::Unknown(index) => {
                    unknowns[index] = unknowns[index].meet(whole);
                    continue;
                }
                Term::Within(a, _) => [(a, whole), (a, ANY)],
                Term::Add(a, b) => [(a, whole.plus(values[b].negated())), (b, whole.plus(values[a].negated()))],
                Term::Subtract(a, b) => [(a, whole.plus(values[b])), (b, values[a].plus(whole.negated()))],
                Term::Multiply(a, b) => [(a, whole.factor(values[b])), (b, whole.factor(values[a]))],
                Term::Extreme(a, b, is_max) => {
                    // Neither side passes the extreme, and one side is it if the other cannot be.
                    let side = if is_max { Interval(-INFINITE, whole.1) } else { Interval(whole.0, INFINITE) };
                    [(a, b), (b, a)]
                        .map(|(part, other)| (part, if values[other].meet(whole).is_empty() { whole } else { side }))
                }
                Term::Square(a) if !is_infinite(whole.1) => {
                    [(a, Interval(-whole.1.isqrt(), whole.1.isqrt())), (a, ANY)]
                }
                Term::Divide(a, b) if values[b].0 > 0 => [(a, whole.plus(Interval(-1, 1)).times(values[b])), (a, ANY)],
                _ => continue,
            };
            narrowed.into_iter().for_each(|(part, interval)| values[part] = values[part].meet(interval));
        }
        unknowns.iter().all(|interval| !interval.is_empty())
    }
}

fn initial(term: &Term, frame: &mut Frame) -> Result<Interval> {
    Ok(match term {
        Term::Known(word) => match word.value(frame)? {
            Value::Int(word) => Interval(word.into(), word.into()),
            big => {
                let clamped =
                    i128::try_from(big.to_big()?.clamp((-INFINITE).into(), INFINITE.into())).unwrap_or_default();
                Interval::new(clamped, clamped)
            }
        },
        Term::Opaque(interval) | Term::Within(_, Limit::Fixed(interval)) => *interval,
        Term::Within(_, Limit::Set(set)) => {
            set.with(frame, |set| Ok(set.as_set()?.bounds().map_or(ANY, Interval::of_words)))?
        }
        _ => ANY,
    })
}
