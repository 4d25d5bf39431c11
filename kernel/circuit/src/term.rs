//! Values that depend on the inputs.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use skep_model::Type;
use skep_value::control::spend;
use skep_value::{Arrow, Form, Result, Set, Value};

use crate::gates::{Gates, Lit};
use crate::number::Number;
use crate::{Circuit, untranslatable};

/// An integer with more possible values than this is kept in binary.
pub(crate) const MAX_OPTIONS: usize = 256;
/// The most values that one term may list.
pub(crate) const MAX_LISTED: usize = 1 << 17;

/// Values, each with the condition under which it applies.
pub(crate) type Listing = Rc<BTreeMap<Value, Lit>>;

#[derive(Clone)]
pub(crate) enum Term {
    /// An unknown that has no circuit.
    Opaque,
    Known(Value),
    /// Exactly one of the values, where the term is defined.
    OneOf(Listing),
    Number(Rc<Number>),
    Pair(Rc<(Term, Term)>),
    /// The set of the values whose conditions hold.
    Set(Listing),
    /// A function with a known domain. Its values may be functions again.
    Map(Rc<BTreeMap<Value, Term>>),
}

impl Term {
    /// The value in the solver's solution. Adds the literals that fix it to `reasons`.
    pub fn read(&self, gates: &Gates, reasons: &mut Vec<Lit>) -> Value {
        let mut note = |lit: Lit| {
            reasons.push(if gates.holds(lit) { lit } else { !lit });
            gates.holds(lit)
        };
        match self {
            Term::Opaque => Value::Unset,
            Term::Known(value) => value.clone(),
            Term::OneOf(options) => options
                .iter()
                .find(|(_, lit)| gates.holds(**lit) && note(**lit))
                .map(|(value, _)| value.clone())
                .unwrap_or_default(),
            Term::Number(number) => {
                let sign = -i64::from(gates.holds(number.bits[number.bits.len() - 1]));
                Value::Int(number.bits.iter().rev().fold(sign, |word, &bit| word << 1 | i64::from(note(bit))))
            }
            Term::Pair(pair) => Value::pair(pair.0.read(gates, reasons), pair.1.read(gates, reasons)),
            Term::Set(members) => Set::from_values(
                members.iter().filter(|(_, lit)| note(**lit)).map(|(value, _)| value.clone()).collect(),
            )
            .into(),
            Term::Map(points) => {
                Set::from_pairs(points.iter().map(|(key, value)| (key.clone(), value.read(gates, reasons))).collect())
                    .into()
            }
        }
    }
}

pub(crate) fn listed(set: &Set) -> Result<Vec<Value>> {
    let set = set.clone().canonical()?;
    if set.estimate() <= MAX_LISTED as f64 { set.to_vec() } else { Err(untranslatable()) }
}

impl Circuit<'_> {
    /// Joins the conditions of equal values, and drops the values that never apply.
    pub(crate) fn listing(&mut self, entries: impl IntoIterator<Item = (Value, Lit)>) -> Result<Listing> {
        let mut groups: BTreeMap<Value, Vec<Lit>> = BTreeMap::new();
        for (value, lit) in entries.into_iter().filter(|(_, lit)| *lit != self.gates.truth(false)) {
            spend(4)?;
            if !value.is_exact() || groups.len() > MAX_LISTED {
                return Err(untranslatable());
            }
            groups.entry(value).or_default().push(lit);
        }
        Ok(Rc::new(groups.into_iter().map(|(value, lits)| (value, self.gates.or(lits))).collect()))
    }

    /// What `combine` gives for each value of `a` with each of `b`, under both their conditions.
    pub(crate) fn crossed(
        &mut self,
        a: &Listing,
        b: &Listing,
        combine: impl Fn(&Value, &Value) -> Option<Value>,
    ) -> Result<Listing> {
        if a.len() * b.len() > MAX_LISTED * 8 {
            return Err(untranslatable());
        }
        spend(a.len() * b.len())?;
        let entries = itertools::iproduct!(a.iter(), b.iter())
            .filter_map(|((x, &p), (y, &q))| Some((combine(x, y)?, self.gates.and([p, q]))));
        let entries = entries.collect_vec();
        self.listing(entries)
    }

    pub(crate) fn input(&mut self, domain: &Set, ty: &Type) -> Result<Term> {
        let any_of = |circuit: &mut Self, values: Vec<Value>| {
            Rc::new(values.into_iter().map(|value| (value, circuit.gates.input())).collect())
        };
        let function = |circuit: &mut Self, from: &Set, to: &Set| {
            let ty = ty.element().and_then(Type::sides).ok_or_else(untranslatable)?.1;
            let points = listed(from)?.into_iter().map(|key| Ok((key, circuit.input(to, ty)?)));
            Ok(Term::Map(Rc::new(points.collect::<Result<_>>()?)))
        };
        spend(1)?;
        match (domain.form(), domain.bounds()) {
            (Some(Form::Subsets { base, .. }), _) => Ok(Term::Set(any_of(self, listed(base)?))),
            (Some(Form::Relations(from, Arrow { functional: true, total: true, .. }, to)), _) => {
                function(self, from, to)
            }
            (Some(Form::Relations(from, _, to)), _) => Ok(Term::Set(any_of(self, listed(&from.product(to)?)?))),
            (Some(Form::Sequences { base, onto: true, .. }), _) => {
                function(self, &Set::interval(&Value::Int(1), &base.card()?), base)
            }
            (_, Some((low, high)))
                if *ty == Type::Integer
                    && domain.estimate() > MAX_OPTIONS as f64
                    && low > -1 << 60
                    && high < 1 << 60 =>
            {
                Ok(Term::Number(Rc::new(self.gates.number_input(low, high)?)))
            }
            _ => {
                let options: Listing = any_of(self, listed(domain)?);
                let lits = options.values().copied().collect_vec();
                let unique = self.gates.at_most_one(&lits);
                self.gates.require([unique]);
                self.gates.require(lits);
                Ok(Term::OneOf(options))
            }
        }
    }

    /// The values that a term can take.
    pub(crate) fn options(&mut self, term: &Term) -> Result<Listing> {
        match term {
            Term::Known(value) => self.listing([(value.clone(), self.gates.truth(true))]),
            Term::OneOf(options) => Ok(options.clone()),
            Term::Number(number) if number.high.abs_diff(number.low) < MAX_OPTIONS as u64 * 16 => {
                let option = |word| {
                    let constant = self.gates.constant(word);
                    (Value::Int(word), self.gates.equal_numbers(number, &constant))
                };
                Ok(Rc::new((number.low..=number.high).map(option).collect()))
            }
            Term::Pair(pair) => {
                let (left, right) = (self.options(&pair.0)?, self.options(&pair.1)?);
                self.crossed(&left, &right, |left, right| Some(Value::pair(left.clone(), right.clone())))
            }
            _ => Err(untranslatable()),
        }
    }

    pub(crate) fn number(&mut self, term: &Term) -> Result<Rc<Number>> {
        if let Term::Number(number) = term {
            return Ok(number.clone());
        }
        let words: Vec<_> =
            self.options(term)?.iter().map(|(value, &lit)| Ok((value.as_word()?, lit))).collect::<Result<_>>()?;
        Ok(Rc::new(self.gates.number(&words)))
    }

    /// The possible elements of a set.
    pub(crate) fn members(&mut self, set: &Term) -> Result<Listing> {
        let mut entries = Vec::new();
        match set {
            Term::Set(members) => return Ok(members.clone()),
            Term::Map(points) => {
                for (key, value) in points.iter() {
                    entries.extend(
                        self.options(value)?.iter().map(|(value, &lit)| (Value::pair(key.clone(), value.clone()), lit)),
                    );
                }
            }
            Term::Known(set) => {
                entries.extend(listed(set.as_set()?)?.into_iter().map(|element| (element, self.gates.truth(true))))
            }
            _ => {
                for (set, &lit) in self.options(set)?.iter() {
                    entries.extend(listed(set.as_set()?)?.into_iter().map(|element| (element, lit)));
                }
            }
        }
        self.listing(entries)
    }

    pub(crate) fn either(&mut self, test: Lit, then: &Term, otherwise: &Term, ty: &Type) -> Result<Term> {
        if matches!((then, otherwise), (Term::Number(_), _) | (_, Term::Number(_))) {
            let (then, otherwise) = (self.number(then)?, self.number(otherwise)?);
            return Ok(Term::Number(Rc::new(self.gates.either_number(test, &then, &otherwise))));
        }
        self.merged(&[(test, then.clone()), (!test, otherwise.clone())], ty)
    }

    /// The term whose condition holds, of which there is at most one.
    pub(crate) fn merged(&mut self, cases: &[(Lit, Term)], ty: &Type) -> Result<Term> {
        let mut entries = Vec::new();
        for (test, term) in cases {
            let listing = if ty.element().is_some() { self.members(term)? } else { self.options(term)? };
            entries.extend(listing.iter().map(|(value, &lit)| (value.clone(), self.gates.and([*test, lit]))));
        }
        self.listing(entries).map(if ty.element().is_some() { Term::Set } else { Term::OneOf })
    }

    pub(crate) fn equal(&mut self, a: &Term, b: &Term, ty: &Type) -> Result<Lit> {
        let lits = match (a, b) {
            (Term::Number(_), _) | (_, Term::Number(_)) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                return Ok(self.gates.equal_numbers(&a, &b));
            }
            _ if ty.element().is_some() => vec![self.subset(a, b)?, self.subset(b, a)?],
            _ => {
                let (a, b) = (self.options(a)?, self.options(b)?);
                let matches =
                    a.iter().filter_map(|(value, &lit)| Some(self.gates.and([lit, *b.get(value)?]))).collect_vec();
                return Ok(self.gates.or(matches));
            }
        };
        Ok(self.gates.and(lits))
    }
}
