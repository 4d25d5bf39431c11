//! The sizes of symbolic sets, without listing them.

use dashu_int::IBig;
use itertools::Itertools;

use super::{Arrow, Form, Set};
use crate::control::tick;
use crate::number::{Add, Arithmetic, Multiply, Power, Subtract};
use crate::{Result, Value};

impl Form {
    pub(super) fn estimate(&self) -> f64 {
        // A finite count that overflows must not read as infinite.
        let finite = |count: f64, parts: &[&Set]| {
            if parts.iter().all(|part| part.estimate().is_finite()) { count.min(f64::MAX) } else { f64::INFINITY }
        };
        let arrangements = |of: f64, places: f64| {
            (0..places.min(200.0) as u32).map(|at| (of - f64::from(at)).max(0.0)).product::<f64>()
        };
        match self {
            Form::Interval(low, high) => match Subtract::values(high, low) {
                Ok(Value::Int(width @ ..=0xff_ffff)) => width as f64 + 1.0,
                _ => f64::INFINITY,
            },
            Form::Texts
            | Form::Reals
            | Form::Inductive(_)
            | Form::Rule(_)
            | Form::Composition(..)
            | Form::Closure(_) => f64::INFINITY,
            Form::Subsets { base, .. } => finite(base.estimate().exp2(), &[base]),
            Form::Product(a, b) => finite(a.estimate() * b.estimate(), &[a, b]),
            Form::Records(sets) => finite(sets.iter().map(Set::estimate).product(), &sets.iter().collect_vec()),
            Form::Relations(a, arrow, b) => {
                let (from, to) = (a.estimate(), b.estimate());
                let count = match arrow {
                    Arrow { functional: false, .. } => (from * to).exp2(),
                    Arrow { total: true, injective: true, .. } => arrangements(to, from),
                    Arrow { total, .. } => (to + f64::from(!total)).powf(from),
                };
                finite(count, &[a, b])
            }
            Form::Sequences { base, injective: true, onto, .. } => {
                finite(arrangements(base.estimate(), base.estimate()) * if *onto { 1.0 } else { 3.0 }, &[base])
            }
            Form::Sequences { base, .. } => {
                if base.estimate() == 0.0 {
                    1.0
                } else {
                    f64::INFINITY
                }
            }
            Form::Union(a, b) => finite(a.estimate() + b.estimate(), &[a, b]),
            Form::Filter { base, by, keep: true } => base.estimate().min(by.estimate()),
            Form::Filter { base: set, .. }
            | Form::Identity(set)
            | Form::Inverse(set)
            | Form::Restriction { relation: set, .. }
            | Form::Projection(set, _) => set.estimate(),
        }
    }
}

impl Set {
    pub(super) fn symbolic_card(&self) -> Result<Value> {
        let (one, two) = (Value::Int(1), Value::Int(2));
        let count = |set: &Set| set.card()?.as_word();
        match self.form() {
            Some(Form::Interval(low, high)) => Add::values(&Subtract::values(high, low)?, &one),
            Some(Form::Subsets { base, filled, .. }) => {
                Subtract::values(&Power::values(&two, &base.card()?)?, &(*filled).into())
            }
            Some(Form::Product(..) | Form::Records(_)) if self.is_empty()? => Ok(Value::Int(0)),
            Some(Form::Product(a, b)) => Multiply::values(&a.card()?, &b.card()?),
            Some(Form::Records(sets)) => sets.iter().try_fold(one, |total, set| Multiply::values(&total, &set.card()?)),
            Some(Form::Identity(set) | Form::Inverse(set)) => set.card(),
            Some(Form::Relations(a, arrow, b)) if a.is_finite()? && b.is_finite()? => {
                count_relations(count(a)?, *arrow, count(b)?)
            }
            Some(Form::Sequences { base, filled, injective: true, onto }) if base.is_finite()? => {
                let size = count(base)?;
                let mut lengths = if *onto { size } else { (*filled).into() }..=size;
                lengths.try_fold(Value::Int(0), |total, length| Add::values(&total, &arrangements(size, length)?))
            }
            Some(Form::Rule(closure)) if closure.rule.is_function() => self.domain()?.card(),
            _ => self.expanded()?.card(),
        }
    }
}

/// The ways to pick `places` of `size` things in order.
fn arrangements(size: i64, places: i64) -> Result<Value> {
    (0..places.min(size + 1))
        .try_fold(Value::Int(1), |total, at| tick().and_then(|()| Multiply::values(&total, &Value::Int(size - at))))
}

fn choose(size: i64, places: i64) -> Result<IBig> {
    Ok(arrangements(size, places)?.to_big()? / arrangements(places, places)?.to_big()?)
}

fn count_relations(from: i64, arrow: Arrow, to: i64) -> Result<Value> {
    if arrow.surjective {
        // Inclusion and exclusion over the values that are missed.
        let term = |missed: i64| -> Result<IBig> {
            let into_rest = count_relations(from, Arrow { surjective: false, ..arrow }, to - missed)?.to_big()?;
            Ok(choose(to, missed)? * into_rest * if missed % 2 == 0 { 1 } else { -1 })
        };
        return (0..=to).map(term).sum::<Result<IBig>>().map(Value::from);
    }
    let options = match arrow {
        Arrow { injective: true, total: true, .. } => return arrangements(to, from),
        Arrow { injective: true, .. } => {
            let term = |size| -> Result<IBig> { Ok(choose(from, size)? * arrangements(to, size)?.to_big()?) };
            return (0..=from.min(to)).map(term).sum::<Result<IBig>>().map(Value::from);
        }
        Arrow { functional: true, .. } => Add::values(&Value::Int(to), &Value::Int(1))?,
        _ => Power::values(&Value::Int(2), &Value::Int(to))?,
    };
    Power::values(&Subtract::values(&options, &arrow.total.into())?, &Value::Int(from))
}
