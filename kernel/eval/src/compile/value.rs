//! Expressions on general values.

use skep_model::{Formula, Head, Type};
use skep_syntax::{Binder, Notation, Op, Span};
use skep_value::{Arrow, Fault, Form, Result, Set, Side, Value};

use super::Compiler;
use crate::Model;
use crate::frame::Code;

/// One place where a function is applied. It knows how to word a failure there.
pub(crate) struct Application {
    model: Model,
    function: Option<std::sync::Arc<str>>,
    argument: Type,
    span: Span,
}

impl Application {
    #[inline]
    pub fn to(&self, function: &Set, argument: &Value) -> Result<Value> {
        if matches!(argument, Value::Set(set) if set.is_symbolic()) {
            return self.to_canonical(function, &argument.clone().canonical()?);
        }
        self.to_canonical(function, argument)
    }

    #[inline]
    fn to_canonical(&self, function: &Set, argument: &Value) -> Result<Value> {
        match function.apply(argument).map_err(|fault| fault.at(self.span))? {
            Some(result) => Ok(result.into_owned()),
            None => Err(self.failure(argument, function.is_defined_at(argument) == Ok(true))),
        }
    }

    #[cold]
    pub fn failure(&self, argument: &Value, is_ambiguous: bool) -> Fault {
        let function = self.function.as_ref().map_or("the function".into(), |name| format!("`{name}`"));
        let argument = self.model.show(argument, &self.argument, Notation::Ascii, 80);
        let message = if is_ambiguous {
            format!("{function} has several values at {argument}")
        } else {
            format!("{argument} is not in the domain of {function}")
        };
        Fault::undefined(message).at(self.span)
    }
}

fn field_index(record: &Type, name: &str) -> usize {
    record.fields().iter().position(|(field, _)| **field == *name).unwrap_or_default()
}

fn constant(value: impl Into<Value>) -> Code<Value> {
    let value = value.into();
    Box::new(move |_| Ok(value.clone()))
}

impl Compiler<'_> {
    pub fn application(&self, formula: &Formula) -> Application {
        let function = if let Head::Variable(_, name) = &formula.operands[0].head { Some(name.clone()) } else { None };
        Application {
            model: self.model.clone(),
            function,
            argument: formula.operands[1].ty.clone(),
            span: formula.span,
        }
    }

    pub(super) fn computed_value(&mut self, formula: &Formula) -> Code<Value> {
        let (span, operands) = (formula.span, &formula.operands[..]);
        match &formula.head {
            Head::Integer(_) | Head::Element(..) | Head::Variable(..) => {
                let operand = self.operand(formula);
                Box::new(move |frame| operand.value(frame))
            }
            &Head::Real(real) => Box::new(move |_| Value::real(real)),
            Head::Text(text) => constant(Value::text(&**text)),
            Head::Carrier(id) => constant(self.model.universe(&Type::Given(*id))),
            Head::Bind(Binder::Let, variables) => self.local_definition(variables, formula),
            Head::Bind(binder, variables) => self.binder(*binder, variables, formula),
            Head::Library(builtin) => self.builtin(*builtin, formula),
            Head::Unavailable(name) => {
                let fault = Fault::cut(format!("Skep does not run `{name}`")).at(span);
                Box::new(move |_| Err(fault.clone()))
            }
            Head::Field(name) => {
                let index = field_index(&operands[0].ty, name);
                self.unary(&operands[0], span, move |record| Ok(record.as_record()?[index].clone()))
            }
            Head::WithField(name) => {
                let index = field_index(&formula.ty, name);
                self.binary([&operands[0], &operands[1]], span, move |record, value| {
                    let mut fields = record.as_record()?.to_vec();
                    fields[index] = value.clone().canonical()?;
                    Ok(Value::record(fields))
                })
            }
            Head::Op(op) => self.fused(formula).unwrap_or_else(|| self.operator(*op, formula)),
        }
    }

    /// Pairs of operators that are cheaper together than one after the other.
    fn fused(&mut self, formula: &Formula) -> Option<Code<Value>> {
        let span = formula.span;
        let (op, [first, rest @ ..]) = formula.shape()? else { return None };
        Some(match (op, &first.head, &first.operands[..], rest) {
            (Op::Apply, _, _, [argument]) if let Some(table) = self.table_of(first) => {
                self.table_application(table, argument)
            }
            (Op::Apply, Head::Bind(Binder::Lambda, _), _, _) => self.beta_reduction(formula),
            (Op::Image, Head::Op(Op::Closure1), [relation], [set]) => {
                self.on_sets([relation, set], span, Set::reachable_from)
            }
            (Op::Image, Head::Op(Op::Closure), [relation], [set]) => {
                self.on_sets([relation, set], span, |relation, set| relation.reachable_from(set)?.union(set))
            }
            _ if self.model.is_plain() || self.dependence(first) == 0 => return None,
            (Op::Image, Head::Op(Op::Inverse), [relation], [set]) => self.on_sets([relation, set], span, Set::preimage),
            (Op::Apply, Head::Op(Op::Inverse), [relation], [argument]) => {
                let apply = self.application(formula);
                self.binary([relation, argument], span, move |relation, argument| {
                    let sources =
                        relation.as_set()?.preimage(&Set::singleton(argument.clone().canonical()?))?.to_vec()?;
                    <[Value; 1]>::try_from(sources)
                        .map(|[source]| source)
                        .map_err(|all| apply.failure(argument, !all.is_empty()))
                })
            }
            (Op::Override, _, _, [change])
                if let Some((Op::SetOf, [point])) = change.shape()
                    && let Some((Op::Pair, [left, right])) = point.shape() =>
            {
                self.ternary([first, left, right], span, |function, left, right| {
                    function.as_set()?.with_point(left.clone().canonical()?, right.clone().canonical()?).map(Value::Set)
                })
            }
            (Op::Min | Op::Max, Head::Op(Op::Image), [relation, set], _) => {
                let end = if op == Op::Min { Side::Left } else { Side::Right };
                self.binary([relation, set], span, move |relation, set| {
                    relation.as_set()?.extreme_of_image(set.as_set()?, end)
                })
            }
            _ => return None,
        })
    }

    fn on_set<T: Into<Value>>(
        &mut self,
        set: &Formula,
        span: Span,
        op: impl Fn(&Set) -> Result<T> + Send + Sync + 'static,
    ) -> Code<Value> {
        self.unary(set, span, move |set| op(set.as_set()?).map(T::into))
    }

    fn on_sets(
        &mut self,
        sets: [&Formula; 2],
        span: Span,
        op: impl Fn(&Set, &Set) -> Result<Set> + Send + Sync + 'static,
    ) -> Code<Value> {
        self.binary(sets, span, move |a, b| op(a.as_set()?, b.as_set()?).map(Value::Set))
    }

    fn operator(&mut self, op: Op, formula: &Formula) -> Code<Value> {
        match (op, &formula.operands[..]) {
            (Op::SetOf, [element]) => {
                self.unary(element, formula.span, |element| Ok(Set::singleton(element.clone().canonical()?).into()))
            }
            (Op::SetOf, _) => self.variadic(formula, |values| Ok(Set::from_values(values).into())),
            (Op::SequenceOf, _) => self.variadic(formula, |values| Ok(Set::sequence(values).into())),
            (Op::Record, _) => self.variadic(formula, |values| Ok(Value::record(values))),
            (Op::Records, _) => self.variadic(formula, |values| {
                Ok(Set::symbolic(Form::Records(values.into_iter().map(Value::into_set).collect::<Result<_>>()?)).into())
            }),
            (Op::If, [test, then, otherwise]) => {
                let (test, then, otherwise) = (self.predicate(test), self.operand(then), self.operand(otherwise));
                Box::new(move |frame| if test(frame)? { then.value(frame) } else { otherwise.value(frame) })
            }
            (_, []) => self.named_constant(op, &formula.ty),
            (_, [operand]) => self.unary_operator(op, operand, formula.span),
            (_, operands) => self.binary_operator(op, [&operands[0], &operands[1]], formula),
        }
    }

    fn named_constant(&self, op: Op, ty: &Type) -> Code<Value> {
        let (min_int, max_int) = self.model.integer_bounds();
        match op {
            Op::BoolTrue | Op::BoolFalse => constant(op == Op::BoolTrue),
            Op::MinInt => constant(Value::Int(min_int)),
            Op::MaxInt => constant(Value::Int(max_int)),
            Op::Naturals => constant(Set::range(0, i64::MAX)),
            Op::Naturals1 => constant(Set::range(1, i64::MAX)),
            Op::Int => constant(Set::range(min_int, max_int)),
            Op::Nat => constant(Set::range(0, max_int)),
            Op::Nat1 => constant(Set::range(1, max_int)),
            _ => constant(self.model.universe(ty.element().unwrap_or(ty))),
        }
    }

    /// All the values that a relation from a type to itself could relate.
    fn field_of(&self, relation: &Type) -> Set {
        self.model.universe(relation.element().and_then(Type::sides).map_or(relation, |(left, _)| left))
    }

    fn unary_operator(&mut self, op: Op, a: &Formula, span: Span) -> Code<Value> {
        match op {
            Op::Left => self.unary(a, span, |pair| Ok(pair.as_pair()?.0.clone())),
            Op::Right => self.unary(a, span, |pair| Ok(pair.as_pair()?.1.clone())),
            Op::Card => self.on_set(a, span, Set::card),
            Op::Min => self.on_set(a, span, Set::least),
            Op::Max => self.on_set(a, span, Set::greatest),
            Op::Pow | Op::Pow1 | Op::Fin | Op::Fin1 => self.on_set(a, span, move |set| {
                let (filled, finite) = (matches!(op, Op::Pow1 | Op::Fin1), matches!(op, Op::Fin | Op::Fin1));
                Ok(Set::symbolic(Form::Subsets { base: set.clone().canonical()?, filled, finite }))
            }),
            Op::Seq | Op::Seq1 | Op::InjectiveSeq | Op::InjectiveSeq1 | Op::Permutations => {
                self.on_set(a, span, move |set| {
                    let (filled, injective) =
                        (matches!(op, Op::Seq1 | Op::InjectiveSeq1), !matches!(op, Op::Seq | Op::Seq1));
                    Ok(Set::symbolic(Form::Sequences {
                        base: set.clone().canonical()?,
                        filled,
                        injective,
                        onto: op == Op::Permutations,
                    }))
                })
            }
            Op::UnionOf => self.on_set(a, span, |sets| Set::union_of(&sets.to_vec()?)),
            Op::IntersectionOf => self.on_set(a, span, |sets| Set::intersection_of(&sets.to_vec()?)),
            Op::Domain => self.on_set(a, span, Set::domain),
            Op::Range => self.on_set(a, span, Set::range_of),
            Op::Inverse => self.on_set(a, span, Set::inverse),
            Op::Identity => self.on_set(a, span, Set::identity),
            Op::Closure1 => self.on_set(a, span, Set::transitive_closure),
            Op::Closure => {
                let field = self.field_of(&a.ty);
                self.on_set(a, span, move |relation| relation.transitive_closure()?.union(&field.identity()?))
            }
            Op::ToFunction => self.on_set(a, span, Set::to_function),
            Op::ToRelation => self.on_set(a, span, Set::to_relation),
            Op::Size => self.on_set(a, span, Set::size),
            Op::First => self.on_set(a, span, Set::first),
            Op::Last => self.on_set(a, span, Set::last),
            Op::Front => self.on_set(a, span, Set::front),
            Op::Tail => self.on_set(a, span, Set::tail),
            Op::Reverse => self.on_set(a, span, Set::reverse),
            Op::Flatten => self.on_set(a, span, Set::flatten),
            _ => unreachable!("{op:?} compiles to a word or a predicate"),
        }
    }

    fn binary_operator(&mut self, op: Op, both: [&Formula; 2], formula: &Formula) -> Code<Value> {
        let span = formula.span;
        match op {
            Op::Pair => {
                let [left, right] = both.map(|side| self.operand(side));
                Box::new(move |frame| Ok(Value::pair(left.stored(frame)?, right.stored(frame)?)))
            }
            Op::Apply => {
                let apply = self.application(formula);
                self.binary(both, span, move |function, argument| apply.to(function.as_set()?, argument))
            }
            _ if let Some(arrow) = Arrow::of(op) => self.on_sets(both, span, move |from, to| {
                Ok(Set::symbolic(Form::Relations(from.clone().canonical()?, arrow, to.clone())))
            }),
            Op::Interval => self.binary(both, span, |low, high| Ok(Set::interval(low, high).into())),
            Op::Union => self.on_sets(both, span, Set::union),
            Op::Intersection => self.on_sets(both, span, Set::intersection),
            Op::Difference => self.on_sets(both, span, Set::difference),
            Op::Product => self.on_sets(both, span, Set::product),
            Op::Image => self.on_sets(both, span, Set::image),
            Op::Override => self.on_sets(both, span, Set::overridden),
            Op::Compose => self.on_sets(both, span, Set::compose),
            Op::Parallel => self.on_sets(both, span, Set::parallel_product),
            Op::DirectProduct => self.on_sets(both, span, Set::direct_product),
            Op::DomainRestriction => self.on_sets(both, span, |set, relation| relation.restrict(Side::Left, set, true)),
            Op::DomainSubtraction => {
                self.on_sets(both, span, |set, relation| relation.restrict(Side::Left, set, false))
            }
            Op::RangeRestriction => self.on_sets(both, span, |relation, set| relation.restrict(Side::Right, set, true)),
            Op::RangeSubtraction => {
                self.on_sets(both, span, |relation, set| relation.restrict(Side::Right, set, false))
            }
            Op::Iterate => {
                let field = self.field_of(&formula.ty);
                self.binary(both, span, move |relation, times| {
                    Ok(relation.as_set()?.iterate(times.as_word()?, &field)?.into())
                })
            }
            Op::Concatenate => self.on_sets(both, span, Set::concatenate),
            Op::Prepend => {
                self.binary(both, span, |item, rest| Ok(rest.as_set()?.prepend(item.clone().canonical()?)?.into()))
            }
            Op::Append => {
                self.binary(both, span, |rest, item| Ok(rest.as_set()?.append(item.clone().canonical()?)?.into()))
            }
            Op::Take => self.binary(both, span, |sequence, count| Ok(sequence.as_set()?.take(count)?.into())),
            Op::Drop => self.binary(both, span, |sequence, count| Ok(sequence.as_set()?.drop_first(count)?.into())),
            _ => unreachable!("{op:?} compiles to a word or a predicate"),
        }
    }
}
