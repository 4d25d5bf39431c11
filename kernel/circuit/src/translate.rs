//! Walks a formula, and leaves to the evaluator every part that no input affects.

use std::rc::Rc;

use itertools::Itertools;
use skep_model::{Formula, Head, Type, VariableSet};
use skep_syntax::{Binder, Op};
use skep_value::control::tick;
use skep_value::number::{Add, Arithmetic, Divide, Modulo, Multiply, Power, Subtract};
use skep_value::{Result, Value};

use crate::gates::Lit;
use crate::term::{MAX_OPTIONS, Term};
use crate::{Circuit, untranslatable};

impl<'a> Circuit<'a> {
    pub(crate) fn free_in(&mut self, formula: &Formula) -> Rc<VariableSet> {
        self.free.entry(formula).or_insert_with(|| Rc::new(formula.free_variables())).clone()
    }

    /// The formula's value, if no input affects it.
    pub(crate) fn ground(&mut self, formula: &Formula) -> Result<Option<Value>> {
        let mut bound = Vec::new();
        for id in self.free_in(formula).iter() {
            match self.names.get(id) {
                Some(Term::Known(value)) => bound.push((*id, value.clone())),
                Some(_) => return Ok(None),
                None => {}
            }
        }
        self.evaluator.value(formula, &bound).map(Some)
    }

    /// Also gives the condition under which what was translated is well defined.
    pub(crate) fn with_definedness<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Lit)> {
        let outer = std::mem::replace(&mut self.defined, self.gates.truth(true));
        let result = translate(self);
        let defined = std::mem::replace(&mut self.defined, outer);
        result.map(|result| (result, defined))
    }

    /// A term that only needs to be defined where `test` holds.
    pub(crate) fn guarded(&mut self, test: Lit, formula: &'a Formula) -> Result<Term> {
        let (term, defined) = self.with_definedness(|circuit| circuit.term(formula))?;
        let harmless = self.gates.or([!test, defined]);
        self.defined = self.gates.and([self.defined, harmless]);
        Ok(term)
    }

    /// Fails only when interrupted.
    pub(crate) fn predicate(&mut self, formula: &'a Formula) -> Result<Lit> {
        tick()?;
        match self.with_definedness(|circuit| circuit.connective(formula)) {
            Ok((holds, defined)) if defined == self.gates.truth(true) => Ok(holds),
            Ok((holds, defined)) => {
                let anything = self.gates.input();
                Ok(self.gates.choose(defined, holds, anything))
            }
            Err(fault) => fault.recoverable().map(|_| self.gates.input()),
        }
    }

    fn connective(&mut self, formula: &'a Formula) -> Result<Lit> {
        if let Some(truth) = self.ground(formula)? {
            return Ok(self.gates.truth(truth == Value::Int(1)));
        }
        let op = match formula.head {
            Head::Op(op @ (Op::And | Op::Or | Op::Not | Op::Implies | Op::Equivalent | Op::If)) => op,
            Head::Op(op) if let [a, b] = &formula.operands[..] => return self.atom(op, a, b),
            Head::Bind(Binder::ForAll | Binder::Exists | Binder::Let, _) => return self.quantifier(formula),
            _ => return Err(untranslatable()),
        };
        let mut lits = Vec::new();
        for operand in &formula.operands {
            lits.push(self.predicate(operand)?);
            match (op, &lits[..]) {
                (Op::And, [.., last]) if *last == self.gates.truth(false) => break,
                (Op::Or, [.., last]) if *last == self.gates.truth(true) => break,
                (Op::Implies, [premise]) if *premise == self.gates.truth(false) => return Ok(!*premise),
                _ => {}
            }
        }
        Ok(match op {
            Op::And => self.gates.and(lits),
            Op::Or => self.gates.or(lits),
            Op::Not => !lits[0],
            Op::Implies => self.gates.or([!lits[0], lits[1]]),
            Op::Equivalent => !self.gates.xor(lits[0], lits[1]),
            _ => self.gates.choose(lits[0], lits[1], lits[2]),
        })
    }

    fn atom(&mut self, op: Op, a: &'a Formula, b: &'a Formula) -> Result<Lit> {
        let positive = match op {
            Op::NotEqual => Op::Equal,
            Op::NotIn => Op::In,
            Op::NotSubset => Op::Subset,
            Op::NotStrictSubset => Op::StrictSubset,
            Op::GreaterEqual => Op::Less,
            Op::LessEqual => Op::Greater,
            op => op,
        };
        let left = self.term(a)?;
        let holds = match (positive, b.shape()) {
            (Op::In, Some((Op::Pow, [base]))) => self.term(base).and_then(|base| self.subset(&left, &base))?,
            (Op::In, Some((Op::Interval, [low, high]))) if self.ground(b)?.is_none() => {
                let (low, high) = (self.term(low)?, self.term(high)?);
                let outside = [self.less(&left, &low)?, self.less(&high, &left)?];
                !self.gates.or(outside)
            }
            (Op::In, Some((op, [from, to]))) if let Some(arrow) = skep_value::Arrow::of(op) => {
                let (from, to) = (self.term(from)?, self.term(to)?);
                self.is_relation(&left, &from, arrow, &to)?
            }
            _ => {
                let right = self.term(b)?;
                match positive {
                    Op::Equal => self.equal(&left, &right, &a.ty)?,
                    Op::Less => self.less(&left, &right)?,
                    Op::Greater => self.less(&right, &left)?,
                    Op::In => self.contains(&right, &left)?,
                    Op::Subset => self.subset(&left, &right)?,
                    Op::StrictSubset => {
                        let conditions = [self.subset(&left, &right)?, !self.subset(&right, &left)?];
                        self.gates.and(conditions)
                    }
                    _ => return Err(untranslatable()),
                }
            }
        };
        Ok(if positive == op { holds } else { !holds })
    }

    /// Whether trying each value of one term with each of the other is cheaper than binary arithmetic.
    fn is_small(a: &Term, b: &Term) -> bool {
        let count = |term: &Term| match term {
            Term::Known(_) => 1,
            Term::OneOf(options) => options.len(),
            _ => MAX_OPTIONS + 1,
        };
        count(a) * count(b) <= MAX_OPTIONS
    }

    fn less(&mut self, a: &Term, b: &Term) -> Result<Lit> {
        if Self::is_small(a, b) {
            let (a, b) = (self.options(a)?, self.options(b)?);
            let ordered = self.crossed(&a, &b, |a, b| (a < b).then_some(Value::Unset))?;
            return Ok(self.gates.or(ordered.values().copied()));
        }
        let (a, b) = (self.number(a)?, self.number(b)?);
        self.gates.less(&a, &b)
    }

    fn arithmetic(&mut self, op: Op, a: &Term, b: &Term) -> Result<Term> {
        if !Self::is_small(a, b) && matches!(op, Op::Add | Op::Subtract | Op::Multiply) {
            let (a, b) = (self.number(a)?, self.number(b)?);
            let result = match op {
                Op::Add => self.gates.add(&a, &b),
                Op::Subtract => self.gates.subtract(&a, &b),
                _ => self.gates.multiply(&a, &b),
            };
            return result.map(|number| Term::Number(Rc::new(number)));
        }
        let words = match op {
            Op::Add => Add::words,
            Op::Subtract => Subtract::words,
            Op::Multiply => Multiply::words,
            Op::Divide => Divide::words,
            Op::Modulo => Modulo::words,
            _ => Power::words,
        };
        let (a, b) = (self.options(a)?, self.options(b)?);
        let result = |a: &Value, b: &Value| words(a.as_word().ok()?, b.as_word().ok()?).map(Value::Int);
        // An overflow counts as undefined, which only leaves more to the evaluator.
        let failures = self.crossed(&a, &b, |a, b| result(a, b).is_none().then_some(Value::Unset))?;
        self.defined = self.gates.and(failures.values().map(|&failure| !failure).chain([self.defined]));
        self.crossed(&a, &b, result).map(Term::OneOf)
    }

    /// A sum or a product, as a balanced tree.
    pub(crate) fn total(&mut self, op: Op, terms: Vec<Term>) -> Result<Term> {
        let neutral = Ok(Term::Known(Value::Int((op == Op::Multiply).into())));
        terms.into_iter().map(Ok).tree_reduce(|a, b| self.arithmetic(op, &a?, &b?)).unwrap_or(neutral)
    }

    pub(crate) fn term(&mut self, formula: &'a Formula) -> Result<Term> {
        if let Some(value) = self.ground(formula)? {
            return Ok(Term::Known(value));
        }
        let (op, ty) = match &formula.head {
            _ if formula.ty == Type::Real => return Err(untranslatable()),
            Head::Variable(id, _) => return Ok(self.names.get(id).cloned().unwrap_or(Term::Opaque)),
            Head::Bind(binder, variables) => return self.collection(*binder, variables, formula),
            Head::Op(op) => (*op, &formula.ty),
            _ => return Err(untranslatable()),
        };
        match (op, &formula.operands[..]) {
            (Op::Bool, [test]) => {
                let holds = self.predicate(test)?;
                return self.listing([(false.into(), !holds), (true.into(), holds)]).map(Term::OneOf);
            }
            (Op::If, [test, then, otherwise]) => {
                let test = self.predicate(test)?;
                let (then, otherwise) = (self.guarded(test, then)?, self.guarded(!test, otherwise)?);
                return self.either(test, &then, &otherwise, ty);
            }
            _ => {}
        }
        let operands: Vec<_> = formula.operands.iter().map(|operand| self.term(operand)).try_collect()?;
        match (op, &operands[..]) {
            (Op::Pair, [a, b]) => Ok(Term::Pair(Rc::new((a.clone(), b.clone())))),
            (Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo | Op::Power, [a, b]) => {
                self.arithmetic(op, a, b)
            }
            (Op::Negate, [a]) => self.arithmetic(Op::Subtract, &Term::Known(Value::Int(0)), a),
            (Op::Apply, [function, argument]) => self.apply(function, argument, ty),
            (Op::Card, [set]) => self.card(set),
            (Op::SequenceOf, _) => Ok(Term::Map(Rc::new((1..).map(Value::Int).zip(operands).collect()))),
            (Op::SetOf, _) => {
                self.set_of(operands.into_iter().map(|element| (self.gates.truth(true), element)).collect())
            }
            _ => self.set_operation(op, &operands),
        }
    }

    /// The set of the elements whose conditions hold.
    pub(crate) fn set_of(&mut self, elements: Vec<(Lit, Term)>) -> Result<Term> {
        let mut entries = Vec::new();
        for (test, element) in elements {
            entries.extend(
                self.options(&element)?.iter().map(|(value, &lit)| (value.clone(), self.gates.and([test, lit]))),
            );
        }
        self.listing(entries).map(Term::Set)
    }
}
