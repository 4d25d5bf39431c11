//! Puts into words what is wrong with a false comparison.

use skep_model::{Formula, Head, Type};
use skep_syntax::Op;
use skep_value::control::with_allowance;
use skep_value::{Arrow, Set, Value};

use super::{ALLOWANCE, Explainer, SENTENCE_CHARS, listed};
use crate::solve::converse;

/// Whether a set is written as all the subsets, relations or sequences over other sets.
pub(super) fn is_space(formula: &Formula) -> bool {
    formula.op().is_some_and(|op| Arrow::of(op).is_some() || is_power_set(op) || is_sequence_set(op))
}

fn is_power_set(op: Op) -> bool {
    matches!(op, Op::Pow | Op::Pow1 | Op::Fin | Op::Fin1)
}

fn is_sequence_set(op: Op) -> bool {
    matches!(op, Op::Seq | Op::Seq1 | Op::InjectiveSeq | Op::InjectiveSeq1 | Op::Permutations)
}

/// A value, and the B text by which a sentence calls it.
struct Subject<'a> {
    name: String,
    value: Value,
    ty: &'a Type,
}

impl Explainer<'_> {
    /// Whether a formula shows its own value.
    pub(super) fn is_literal(&self, formula: &Formula) -> bool {
        match &formula.head {
            Head::Integer(_) | Head::Real(_) | Head::Text(_) | Head::Element(..) | Head::Carrier(_) => true,
            Head::Op(Op::MinInt | Op::MaxInt | Op::Int | Op::Nat | Op::Nat1) => false,
            Head::Op(Op::SetOf | Op::SequenceOf | Op::Pair | Op::Negate | Op::Interval) => {
                formula.operands.iter().all(|operand| self.is_literal(operand))
            }
            Head::Op(_) => formula.operands.is_empty(),
            _ => false,
        }
    }

    fn show(&self, value: &Value, ty: &Type) -> String {
        self.model.show(value, ty, self.notation, SENTENCE_CHARS)
    }

    /// `x = 3`, or a literal as it is.
    pub(super) fn fact(&self, formula: &Formula) -> String {
        match self.value(formula) {
            Ok(value) if !self.is_literal(formula) && !is_space(formula) => {
                format!("`{} = {}`", self.print(formula, SENTENCE_CHARS), self.show(&value, &formula.ty))
            }
            _ => self.quote(formula),
        }
    }

    /// The values of a comparison's terms.
    pub(super) fn facts(&self, formula: &Formula, truth: bool) -> String {
        let terms = formula.operands.iter().filter(|it| !self.is_literal(it) && !is_space(it));
        match listed(terms.map(|term| self.fact(term))) {
            facts if truth || facts.is_empty() => facts,
            facts => format!("{} is false for {facts}", self.quote(formula)),
        }
    }

    /// What makes a comparison false, where there is more to say than the values of its terms.
    pub(super) fn objection(&self, formula: &Formula) -> Option<String> {
        let (mut op, [left, right]) = formula.shape()? else { return None };
        let (mut left, mut right) = (left, right);
        if let Some(turned) = converse(op).filter(|_| self.is_literal(left) && !self.is_literal(right)) {
            (op, left, right) = (turned, right, left);
        }
        if self.is_literal(left) && self.is_literal(right) && left.ty.element().is_none() {
            return None;
        }
        let subject = Subject { name: self.print(left, SENTENCE_CHARS), value: self.value(left).ok()?, ty: &left.ty };
        let (fact, bound) = (self.fact(left), || self.fact(right));
        with_allowance(ALLOWANCE, || {
            Some(match op {
                Op::LessEqual => format!("{fact}, but the limit is {}", bound()),
                Op::GreaterEqual => format!("{fact}, but the minimum is {}", bound()),
                Op::Less => format!("{fact}, but it must be below {}", bound()),
                Op::Greater => format!("{fact}, but it must be above {}", bound()),
                Op::NotEqual if self.is_literal(right) => format!("{fact}, but it must not be"),
                Op::NotEqual => format!("{fact}, but it must differ from {}", self.quote(right)),
                Op::Equal => self.difference(&subject, right).unwrap_or_else(|| format!("{fact}, not {}", bound())),
                Op::NotIn => format!("{fact} is in {}, but must not be", bound()),
                Op::In => self.outside(&subject, right).unwrap_or_else(|| format!("{fact} is not in {}", bound())),
                Op::Subset | Op::StrictSubset => self
                    .excess(&subject, right)
                    .or_else(|| (op == Op::StrictSubset).then(|| format!("{fact} is all of {}", self.quote(right))))?,
                _ => return None,
            })
        })
    }

    fn set(&self, formula: &Formula) -> Option<Set> {
        self.value(formula).ok()?.into_set().ok()
    }

    /// The members of `set` that `other` lacks, if there are any.
    fn beyond(&self, set: &Set, other: &Set, element: &Type) -> Option<String> {
        let rest = set.difference(other).ok().filter(|rest| rest.is_empty() == Ok(false))?;
        let Some(count) = rest.listed() else {
            return Some(format!("`{}`", self.show(&rest.into(), &Type::set(element.clone()))));
        };
        let shown = if count > 4 { 3 } else { count };
        let members = rest.elements().ok()?.take(shown).map(|it| format!("`{}`", self.show(&it, element)));
        Some(listed(members.chain((count > shown).then(|| format!("{} more", count - shown)))))
    }

    fn excess(&self, subject: &Subject, superset: &Formula) -> Option<String> {
        let members = self.beyond(subject.value.as_set().ok()?, &self.set(superset)?, subject.ty.element()?)?;
        Some(format!("`{}` has {members}, which {} lacks", subject.name, self.quote(superset)))
    }

    fn difference(&self, subject: &Subject, other: &Formula) -> Option<String> {
        let (own, others, element) = (subject.value.as_set().ok()?, self.set(other)?, subject.ty.element()?);
        if self.is_literal(other) && others == Set::EMPTY {
            return Some(format!("`{}` has {}, but must be empty", subject.name, self.beyond(own, &others, element)?));
        }
        self.excess(subject, other).or_else(|| {
            Some(format!(
                "`{}` lacks {}, which {} has",
                subject.name,
                self.beyond(&others, own, element)?,
                self.quote(other)
            ))
        })
    }

    /// Why a value is not in a set of subsets, sequences or relations.
    fn outside(&self, subject: &Subject, space: &Formula) -> Option<String> {
        let (set, name) = (subject.value.as_set().ok()?, &subject.name);
        match space.shape()? {
            (Op::Pow1 | Op::Fin1 | Op::Seq1 | Op::InjectiveSeq1, _) if *set == Set::EMPTY => {
                Some(format!("`{name}` is empty, but must not be"))
            }
            (op, [base]) if is_power_set(op) => self.excess(subject, base),
            (op, [_]) if is_sequence_set(op) && set.sequence_length() == Ok(None) => {
                Some(format!("`{name} = {}` is no sequence", self.show(&subject.value, subject.ty)))
            }
            (op, [base]) if is_sequence_set(op) => {
                let (injective, surjective) = (!matches!(op, Op::Seq | Op::Seq1), op == Op::Permutations);
                self.misfit(subject, None, Arrow { injective, surjective, ..Arrow::default() }, base)
            }
            (op, [from, to]) => self.misfit(subject, Some(from), Arrow::of(op)?, to),
            _ => None,
        }
    }

    /// The point at which a relation is not what an arrow demands.
    fn misfit(&self, subject: &Subject, from: Option<&Formula>, arrow: Arrow, to: &Formula) -> Option<String> {
        let (relation, name) = (subject.value.as_set().ok()?, &subject.name);
        let (left, right) = subject.ty.element()?.sides()?;
        let pairs = relation.pairs().ok()?;
        let clash = |pairs: &[(Value, Value)]| {
            pairs.windows(2).find(|it| it[0].0 == it[1].0).map(|it| [&it[0].0, &it[0].1, &it[1].1].map(Value::clone))
        };
        if let Some([point, a, b]) = clash(&pairs).filter(|_| arrow.functional) {
            let (point, a, b) = (self.show(&point, left), self.show(&a, right), self.show(&b, right));
            return Some(format!("`{name}` is no function: it maps `{point}` to both `{a}` and `{b}`"));
        }
        if let Some(from) = from {
            let (domain, allowed) = (relation.domain().ok()?, self.set(from)?);
            if let Some(points) = self.beyond(&domain, &allowed, left) {
                return Some(format!("`{name}` is defined at {points}, outside {}", self.quote(from)));
            }
            if let Some(points) = self.beyond(&allowed, &domain, left).filter(|_| arrow.total) {
                return Some(format!("`{name}` is not total: it has no value at {points}"));
            }
        }
        let allowed = self.set(to)?;
        if let Some((point, value)) = pairs.iter().find(|(_, value)| allowed.contains(value) == Ok(false)) {
            let point = self.show(point, left);
            let image = Subject { name: format!("{name}({point})"), value: value.clone(), ty: right };
            let plain =
                || format!("`{name}` maps `{point}` to `{}`, outside {}", self.show(value, right), self.quote(to));
            return Some(self.outside(&image, to).filter(|_| arrow.functional).unwrap_or_else(plain));
        }
        if let Some([value, a, b]) = clash(&relation.inverse().ok()?.pairs().ok()?).filter(|_| arrow.injective) {
            let (value, a, b) = (self.show(&value, right), self.show(&a, left), self.show(&b, left));
            return Some(format!("`{name}` is not injective: it maps both `{a}` and `{b}` to `{value}`"));
        }
        let missed = self.beyond(&allowed, &relation.range_of().ok()?, right).filter(|_| arrow.surjective)?;
        Some(format!("`{name}` is not surjective: nothing is mapped to {missed}"))
    }
}
