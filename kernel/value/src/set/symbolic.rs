//! Sets that are kept as a term. Membership and application never enumerate them.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use triomphe::Arc;

use super::{Arrow, Repr, Set, Side, all, too_large};
use crate::control::{aside, spend, tick};
use crate::{Fault, Result, Value};

/// A loop can wrap a term again and again. One that is stored may nest this deep, and have this many parts.
const MAX_DEPTH: u32 = 10_000;
const MAX_TERMS: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// An interval with a bound that does not fit a word.
    Interval(Value, Value),
    Texts,
    Reals,
    /// All the values of a recursive free type, with a few of them.
    Inductive(Set),
    Subsets {
        base: Set,
        filled: bool,
        finite: bool,
    },
    Product(Set, Set),
    Records(Vec<Set>),
    Relations(Set, Arrow, Set),
    Sequences {
        base: Set,
        filled: bool,
        injective: bool,
        onto: bool,
    },
    Union(Set, Set),
    /// An intersection if `keep`, or else a difference.
    Filter {
        base: Set,
        by: Set,
        keep: bool,
    },
    Identity(Set),
    Inverse(Set),
    /// `closure1`
    Closure(Set),
    Composition(Set, Set),
    Restriction {
        relation: Set,
        side: Side,
        by: Set,
        keep: bool,
    },
    /// A domain or a range.
    Projection(Set, Side),
    Rule(Closure),
}

impl Form {
    fn each_part(&self, mut visit: impl FnMut(&Set)) {
        match self {
            Form::Interval(..) | Form::Texts | Form::Reals => {}
            Form::Inductive(set)
            | Form::Subsets { base: set, .. }
            | Form::Sequences { base: set, .. }
            | Form::Identity(set)
            | Form::Inverse(set)
            | Form::Closure(set)
            | Form::Projection(set, _) => visit(set),
            Form::Product(a, b)
            | Form::Relations(a, _, b)
            | Form::Union(a, b)
            | Form::Composition(a, b)
            | Form::Filter { base: a, by: b, .. }
            | Form::Restriction { relation: a, by: b, .. } => [a, b].into_iter().for_each(visit),
            Form::Records(sets) => sets.iter().for_each(visit),
            Form::Rule(closure) => closure
                .captured
                .iter()
                .filter_map(|it| if let Value::Set(set) = it { Some(set) } else { None })
                .for_each(visit),
        }
    }
}

/// A compiled comprehension or lambda. `this` is the set itself, for recursion.
pub trait Rule: Send + Sync {
    /// The term as text. Rules with the same text and captured values are the same set.
    fn identity(&self) -> &str;
    /// The term as B, with its captured values.
    fn describe(&self, captured: &[Value], notation: skep_syntax::Notation) -> String;
    /// Whether this is a lambda. Only then are `apply` and `domain` called.
    fn is_function(&self) -> bool;
    fn contains(&self, this: &Set, captured: &[Value], value: &Value) -> Result<bool>;
    fn apply(&self, this: &Set, captured: &[Value], argument: &Value) -> Result<Option<Value>>;
    fn domain(&self, this: &Set, captured: &[Value]) -> Result<Set>;
    /// The values on the other side of the pairs that have `value` on this `side`.
    fn partners(&self, this: &Set, captured: &[Value], side: Side, value: &Value) -> Result<Set>;
    fn expand(&self, this: &Set, captured: &[Value]) -> Result<Set>;
    /// Whether some element is found.
    fn is_inhabited(&self, this: &Set, captured: &[Value]) -> Result<bool>;
}

#[derive(Clone)]
pub struct Closure {
    pub rule: std::sync::Arc<dyn Rule>,
    pub captured: Vec<Value>,
}

pub(super) struct Symbolic {
    form: Form,
    estimate: f64,
    depth: u32,
    terms: u32,
    /// The listed set, or the cut that expanding ended in.
    expansion: OnceLock<Result<Set>>,
}

/// Compares, hashes and prints a type by a part of it.
macro_rules! identified_by {
    ($type:ty, |$this:ident| $key:expr) => {
        impl Ord for $type {
            fn cmp(&self, other: &Self) -> Ordering {
                let ($this, theirs) = (self, {
                    let $this = other;
                    $key
                });
                $key.cmp(&theirs)
            }
        }
        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }
        impl Eq for $type {}
        impl Hash for $type {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                let $this = self;
                $key.hash(hasher);
            }
        }
        impl std::fmt::Debug for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                let $this = self;
                $key.fmt(out)
            }
        }
    };
}

identified_by!(Closure, |closure| (closure.rule.identity(), &closure.captured));
identified_by!(Symbolic, |symbolic| (&symbolic.form,));

impl Symbolic {
    pub(super) fn estimate(&self) -> f64 {
        self.estimate
    }

    pub(super) fn own_bytes(&self) -> usize {
        let mut bytes =
            size_of::<Self>() + self.expansion.get().and_then(|it| it.as_ref().ok()).map_or(0, Set::own_bytes);
        self.form.each_part(|part| bytes += part.own_bytes());
        bytes
    }
}

impl Set {
    /// Symbolic sets up to this size are expanded when they are stored.
    pub const MAX_CANONICAL: f64 = 65_536.0;

    pub fn symbolic(form: Form) -> Set {
        let (mut depth, mut terms) = (1, 1_u32);
        form.each_part(|part| {
            if let Repr::Symbolic(part) = &part.0 {
                (depth, terms) = (depth.max(part.depth + 1), terms.saturating_add(part.terms));
            }
        });
        Set(Repr::Symbolic(Arc::new(Symbolic {
            estimate: form.estimate(),
            form,
            depth,
            terms,
            expansion: OnceLock::new(),
        })))
    }

    #[inline]
    pub fn form(&self) -> Option<&Form> {
        if let Repr::Symbolic(symbolic) = &self.0 { Some(&symbolic.form) } else { None }
    }

    /// The listed form of a symbolic set, if something has asked for it before.
    #[inline]
    pub(super) fn known_expansion(&self) -> Option<&Set> {
        if let Repr::Symbolic(symbolic) = &self.0 { symbolic.expansion.get()?.as_ref().ok() } else { None }
    }

    pub fn canonical(self) -> Result<Set> {
        match &self.0 {
            Repr::Symbolic(symbolic) if symbolic.estimate <= Set::MAX_CANONICAL => self.expansion(),
            Repr::Symbolic(symbolic) if symbolic.depth > MAX_DEPTH || symbolic.terms > MAX_TERMS => {
                Err(Fault::cut("the term for this set has grown too large"))
            }
            _ => Ok(self),
        }
    }

    pub(super) fn expansion(&self) -> Result<Set> {
        let Repr::Symbolic(symbolic) = &self.0 else { return Ok(self.clone()) };
        if let Some(known) = symbolic.expansion.get() {
            return known.clone();
        }
        let expansion = self.expand(&symbolic.form);
        if expansion.as_ref().err().is_none_or(|fault| fault.is_cut()) {
            symbolic.expansion.get_or_init(|| expansion.clone());
        }
        expansion
    }

    fn expand(&self, form: &Form) -> Result<Set> {
        let listed = |set: &Set| Ok(set.expanded()?.into_owned());
        let set = match form {
            Form::Rule(closure) => closure.rule.expand(self, &closure.captured)?,
            Form::Union(a, b) => listed(a)?.union(&listed(b)?)?,
            Form::Filter { base, by, keep: true } => {
                let either = listed(base).or_else(|fault: Fault| fault.recoverable().and_then(|_| listed(by)));
                either?.intersection(base)?.intersection(by)?
            }
            Form::Filter { base, by, keep: false } => listed(base)?.difference(by)?,
            Form::Inverse(relation) => listed(relation)?.inverse()?,
            Form::Closure(relation) => listed(relation)?.transitive_closure()?,
            Form::Composition(a, b) => listed(a)?.compose(b)?,
            Form::Restriction { relation, side, by, keep } => listed(relation)?.restrict(*side, by, *keep)?,
            Form::Projection(relation, Side::Left) => listed(relation)?.domain()?,
            Form::Projection(relation, Side::Right) => listed(relation)?.range_of()?,
            Form::Identity(set) => Set::function(listed(set)?, set.to_vec()?),
            Form::Product(a, b) if self.is_listable() && self.estimate() > 0.0 => {
                let (lefts, rights) = (a.to_vec()?, b.to_vec()?);
                let count = lefts.len() * rights.len();
                spend(count)?;
                aside(count, || Set::from_ascending_pairs(itertools::iproduct!(lefts, rights).collect()))?
            }
            _ if self.is_listable() => self.filter(|_| Ok(true))?,
            _ => return Err(too_large()),
        };
        if set.is_symbolic() { Err(too_large()) } else { Ok(set) }
    }

    /// Whether operators on this set must build a term, because it cannot be listed.
    pub(super) fn stays_symbolic(&self) -> bool {
        let is_table = || {
            matches!(self.form(), Some(Form::Rule(closure)) if closure.rule.is_function())
                && self.domain().is_ok_and(|domain| domain.is_listable())
        };
        self.is_symbolic() && !self.is_listable() && self.known_expansion().is_none() && !is_table()
    }

    pub(super) fn symbolic_contains(&self, value: &Value) -> Result<bool> {
        tick()?;
        let Some(form) = self.form() else { return self.contains(value) };
        let (pair, set) = (|| value.as_pair(), || value.as_set());
        Ok(match form {
            Form::Interval(low, high) => low <= value && value <= high,
            Form::Texts | Form::Reals | Form::Inductive(_) => true,
            Form::Subsets { base, filled, finite } => {
                !(*filled && set()?.is_empty()?) && set()?.is_subset(base)? && (!finite || set()?.is_finite()?)
            }
            Form::Product(a, b) => a.contains(&pair()?.0)? && b.contains(&pair()?.1)?,
            Form::Records(sets) => all(sets.iter().zip(value.as_record()?), |(set, field)| set.contains(field))?,
            Form::Relations(from, arrow, to) => set()?.is_relation(from, *arrow, Some(to))?,
            Form::Sequences { base, filled, injective, onto } => match set()?.sequence_length()? {
                Some(length) if length >= usize::from(*filled) => {
                    let arrow = Arrow { functional: true, total: true, injective: *injective, surjective: *onto };
                    set()?.is_relation(&Set::range(1, length as i64), arrow, Some(base))?
                }
                _ => false,
            },
            Form::Union(a, b) => a.contains(value)? || b.contains(value)?,
            Form::Filter { base, by, keep } => base.contains(value)? && by.contains(value)? == *keep,
            Form::Identity(set) => pair()?.0.equals(&pair()?.1)? && set.contains(&pair()?.0)?,
            Form::Inverse(relation) => relation.contains_pair(&pair()?.1, &pair()?.0)?,
            Form::Composition(..) | Form::Closure(_) => self.image_of(&pair()?.0)?.contains(&pair()?.1)?,
            Form::Restriction { relation, side, by, keep } => {
                by.contains(side.pick(&pair()?.0, &pair()?.1))? == *keep && relation.contains(value)?
            }
            Form::Projection(relation, Side::Left) => relation.is_defined_at(value)?,
            Form::Projection(relation, Side::Right) => relation.inverse()?.is_defined_at(value)?,
            Form::Rule(closure) => closure.rule.contains(self, &closure.captured, value)?,
        })
    }

    pub(super) fn symbolic_image_of(&self, left: &Value) -> Result<Set> {
        tick()?;
        let only_if = |found: bool, image: Set| if found { image } else { Set::EMPTY };
        Ok(match self.form() {
            Some(Form::Product(a, b)) => only_if(a.contains(left)?, b.clone()),
            Some(Form::Identity(set)) => only_if(set.contains(left)?, Set::singleton(left.clone())),
            Some(Form::Union(a, b)) => a.image_of(left)?.union(&b.image_of(left)?)?,
            Some(Form::Filter { base, by, keep: true }) => base.image_of(left)?.intersection(&by.image_of(left)?)?,
            Some(Form::Filter { base, by, keep: false }) => base.image_of(left)?.difference(&by.image_of(left)?)?,
            Some(Form::Closure(relation)) => relation.reachable_from(&Set::singleton(left.clone()))?,
            Some(Form::Composition(a, b)) => b.image(&a.image_of(left)?)?,
            Some(Form::Restriction { relation, side: Side::Left, by, keep }) => {
                if by.contains(left)? == *keep {
                    relation.image_of(left)?
                } else {
                    Set::EMPTY
                }
            }
            Some(Form::Restriction { relation, by, keep: true, .. }) => relation.image_of(left)?.intersection(by)?,
            Some(Form::Restriction { relation, by, .. }) => relation.image_of(left)?.difference(by)?,
            Some(Form::Rule(closure)) => closure.rule.partners(self, &closure.captured, Side::Left, left)?,
            Some(Form::Inverse(relation)) if let Some(Form::Rule(closure)) = relation.form() => {
                closure.rule.partners(relation, &closure.captured, Side::Right, left)?
            }
            _ => self.expanded()?.image_of(left)?,
        })
    }

    pub(super) fn is_symbolic_empty(&self) -> Result<bool> {
        let Some(form) = self.form() else { return self.is_empty() };
        Ok(match form {
            Form::Interval(..) | Form::Texts | Form::Reals | Form::Inductive(_) => false,
            Form::Subsets { base, filled, .. } | Form::Sequences { base, filled, onto: false, .. } => {
                *filled && base.is_empty()?
            }
            Form::Product(a, b) => a.is_empty()? || b.is_empty()?,
            Form::Records(sets) => !all(sets, |set| Ok(!set.is_empty()?))?,
            Form::Relations(from, Arrow { total, injective: false, surjective: false, .. }, to) => {
                *total && !from.is_empty()? && to.is_empty()?
            }
            Form::Relations(_, Arrow { total: false, surjective: false, .. }, _) => false,
            // The identity is in every such space.
            Form::Relations(from, _, to) if from == to => false,
            Form::Relations(..) | Form::Sequences { .. } if self.is_symbolic_finite()? => self.card()? == Value::Int(0),
            Form::Union(a, b) => a.is_empty()? && b.is_empty()?,
            Form::Identity(set) | Form::Inverse(set) | Form::Projection(set, _) => set.is_empty()?,
            Form::Rule(closure) => !closure.rule.is_inhabited(self, &closure.captured)?,
            _ => self.sample()?.is_empty() && self.expanded()?.is_empty()?,
        })
    }

    pub(super) fn is_symbolic_finite(&self) -> Result<bool> {
        let infinite = |set: &Set| set.is_finite().map(|finite| !finite);
        Ok(match self.form() {
            _ if self.estimate().is_finite() => true,
            Some(Form::Interval(..)) => true,
            Some(Form::Texts | Form::Reals | Form::Inductive(_)) => false,
            Some(Form::Subsets { base: set, .. } | Form::Identity(set) | Form::Inverse(set)) => set.is_finite()?,
            Some(Form::Sequences { base, injective: true, onto, .. }) => *onto || base.is_finite()?,
            Some(Form::Sequences { base, .. }) => base.is_empty()?,
            Some(Form::Product(a, b) | Form::Relations(a, Arrow { injective: false, surjective: false, .. }, b)) => {
                a.is_empty()? || b.is_empty()? || a.is_finite()? && b.is_finite()? || self.is_one_constant_function()
            }
            Some(Form::Records(sets)) => self.is_empty()? || all(sets, Set::is_finite)?,
            Some(Form::Union(a, b)) => a.is_finite()? && b.is_finite()?,
            Some(Form::Filter { base, by, keep: false }) if infinite(base)? && by.is_finite()? => false,
            Some(Form::Rule(closure)) if closure.rule.is_function() => self.domain()?.is_finite()?,
            _ => self.expanded()?.is_finite()?,
        })
    }

    fn is_one_constant_function(&self) -> bool {
        matches!(self.form(), Some(Form::Relations(_, Arrow { total: true, .. }, to)) if to.estimate() <= 1.0)
    }

    /// Decides an inclusion without walking through `self`, where the two terms allow that.
    pub(super) fn is_subset_by_form(&self, other: &Set) -> Result<Option<bool>> {
        Ok(Some(match (self.form(), other.form()) {
            _ if self == other || other.is_universal() => true,
            _ if *other == Set::EMPTY => self.is_empty()?,
            (Some(Form::Interval(low, high)), _) if let Some(spans) = other.spans() => {
                let within = |&(from, to): &(i64, i64)| {
                    (from == i64::MIN || Value::Int(from) <= *low) && (to == i64::MAX || *high <= Value::Int(to))
                };
                spans.iter().any(within)
            }
            (_, Some(Form::Interval(low, high))) if self.is_finite()? && !self.is_empty()? => {
                *low <= self.least()? && self.greatest()? <= *high
            }
            (Some(Form::Union(a, b)), _) => a.is_subset(other)? && b.is_subset(other)?,
            (
                Some(Form::Subsets { base: a, filled, finite }),
                Some(Form::Subsets { base: b, filled: f, finite: g }),
            ) => (*filled || !f) && a.is_subset(b)? && (*finite || !g || a.is_finite()?),
            (Some(Form::Relations(a, mine, b)), Some(Form::Relations(c, theirs, d)))
                if mine.implies(*theirs)
                    && (if theirs.total { a.equals(c)? } else { a.is_subset(c)? })
                    && (if theirs.surjective { b.equals(d)? } else { b.is_subset(d)? }) =>
            {
                true
            }
            (_, Some(Form::Subsets { base, filled: false, finite: false }))
                if let Some(Form::Relations(a, _, b)) = self.form()
                    && a.product(b)?.is_subset(base)? =>
            {
                true
            }
            (
                Some(Form::Sequences { base: a, .. }),
                Some(Form::Sequences { base: b, filled: false, injective: false, .. }),
            ) if a.is_subset(b)? => true,
            (Some(Form::Filter { base, .. }), _) if base.is_subset(other) == Ok(true) => true,
            _ if self.is_listable() => return Ok(None),
            _ if other.estimate().is_finite() && self.is_finite() == Ok(false) => false,
            _ if !all(self.sample()?, |value| other.contains(&value))? => false,
            (_, Some(Form::Product(a, b))) => self.domain()?.is_subset(a)? && self.range_is_within(b)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn range_is_within(&self, set: &Set) -> Result<bool> {
        Ok(set.is_universal() || self.range_of()?.is_subset(set)?)
    }

    /// Whether the set plainly holds every value of its type.
    fn is_universal(&self) -> bool {
        match self.form() {
            Some(Form::Texts | Form::Reals | Form::Inductive(_)) => true,
            Some(Form::Subsets { base, filled: false, finite: false }) => base.is_universal(),
            Some(Form::Product(a, b)) => a.is_universal() && b.is_universal(),
            Some(Form::Records(sets)) => sets.iter().all(Set::is_universal),
            Some(_) => false,
            None => self.bounds() == Some((i64::MIN, i64::MAX)) && self.spans().is_some_and(|spans| spans.len() == 1),
        }
    }
}
