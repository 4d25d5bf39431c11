//! Quantifiers, comprehensions, lambdas and the other binders.

use skep_model::{Formula, Head, Type, Variable};
use skep_syntax::{Binder, Op};
use skep_value::number::{Add, Arithmetic, Multiply};
use skep_value::{Fault, Pile, Result, Set, Side, Value};

use super::{Compiler, Operand, ids};
use crate::frame::{Code, Flow, Frame};
use crate::solve::{Mode, Solver};

/// A comprehension with more elements than this stays symbolic until something needs them all.
const MAX_EAGER: usize = 1 << 21;

pub(super) fn tuple_of(variables: &[Variable]) -> Formula {
    Formula::tuple(variables.iter().map(Variable::formula))
}

/// The bound names of a set binder, its constraint, and the element that each solution gives.
pub(super) fn as_collection(formula: &Formula) -> Option<(&[Variable], &Formula, Formula)> {
    let Head::Bind(binder, variables) = &formula.head else { return None };
    let element = match binder {
        Binder::Comprehension => tuple_of(variables),
        Binder::Lambda => Formula::pair(tuple_of(variables), formula.operands[1].clone()),
        Binder::Collect => formula.operands[1].clone(),
        _ => return None,
    };
    Some((variables, &formula.operands[0], element))
}

/// Gathers a value, or the two sides of a pair, for every solution.
pub(super) struct Collector {
    solver: Solver,
    left: Operand,
    right: Option<Operand>,
}

impl Collector {
    #[inline]
    fn each(&self, frame: &mut Frame, mut visit: impl FnMut(&mut Frame) -> Result<()>) -> Result<()> {
        self.solver.solve(frame, Mode::Exact, &mut |frame| visit(frame).map(|()| Flow::Continue))?.into_result()
    }

    pub fn set(&self, frame: &mut Frame, limit: usize) -> Result<Set> {
        let Some(right) = &self.right else {
            let (mut bits, mut values) = (0, Pile::<Value>::new(limit));
            self.each(frame, |frame| {
                match self.left.stored(frame)? {
                    value if let Some(bit) = value.as_bit() => bits |= 1 << bit,
                    value => values.push(value)?,
                }
                Ok(())
            })?;
            let mut values = values.into_vec();
            if values.is_empty() {
                return Ok(Set::from_bits(bits));
            }
            values.extend(skep_value::ones(bits).map(Value::from));
            return Set::gather(values);
        };
        let mut pairs = Pile::<(Value, Value)>::new(limit);
        self.each(frame, |frame| pairs.push(self.left.stored(frame)?, right.stored(frame)?))?;
        pairs.into_set()
    }

    /// Visits one value for each solution, equal ones included.
    fn each_value(&self, frame: &mut Frame, mut visit: impl FnMut(Value) -> Result<()>) -> Result<()> {
        if self.right.is_some() {
            return self.set(frame, Set::MAX_ELEMENTS)?.pairs()?.into_iter().try_for_each(|(_, value)| visit(value));
        }
        self.each(frame, |frame| visit(self.left.value(frame)?))
    }

    fn total<A: Arithmetic>(&self, frame: &mut Frame, mut total: Value) -> Result<Value> {
        self.each_value(frame, |value| A::values(&total, &value).map(|next| total = next))?;
        Ok(total)
    }

    fn joined(&self, frame: &mut Frame, join: fn(&[Value]) -> Result<Set>) -> Result<Value> {
        let mut sets = Pile::<Value>::new(Set::MAX_ELEMENTS);
        self.each_value(frame, |set| sets.push(set))?;
        join(&sets.into_vec()).map(Value::Set)
    }
}

impl Compiler<'_> {
    pub(super) fn quantifier(&mut self, binder: Binder, variables: &[Variable], parts: &[Formula]) -> Code<bool> {
        // The premise of an inner implication or quantifier may be all that bounds the names.
        let (inner, rest) = match parts.get(1).map(|body| (&body.head, &body.operands[..])) {
            Some((Head::Op(Op::Implies), rest)) => (&[][..], rest),
            Some((Head::Bind(Binder::ForAll, inner), rest)) => (&inner[..], rest),
            _ => (&[][..], &[][..]),
        };
        if let [premise, body] = rest
            && parts[0].conjuncts().into_iter().all(is_loose)
        {
            let constraint = Formula::conjunction(vec![parts[0].clone(), premise.clone()]);
            return self.quantifier(binder, &[variables, inner].concat(), &[constraint, body.clone()]);
        }
        let conjuncts = parts[0].conjuncts().into_iter().cloned().collect();
        let (solver, body) = self.scoped(ids(variables), |compiler| {
            compiler.solver(variables, conjuncts, |compiler| parts.get(1).map(|body| compiler.predicate(body)))
        });
        Box::new(move |frame| {
            let mut decided = false;
            let gaps = solver.solve(frame, Mode::Windowed, &mut |frame| {
                decided = body.as_ref().map_or(Ok(true), |body| body(frame).map(|holds| !holds))?;
                Ok(if decided { Flow::Stop } else { Flow::Continue })
            })?;
            if decided { Ok(binder == Binder::Exists) } else { gaps.into_result().map(|()| binder == Binder::ForAll) }
        })
    }

    pub(super) fn collector(
        &mut self,
        variables: &[Variable],
        conjuncts: Vec<Formula>,
        element: &Formula,
    ) -> Collector {
        let (solver, (left, right)) = self.scoped(ids(variables), |compiler| {
            compiler.solver(variables, conjuncts, |compiler| match element.shape() {
                Some((Op::Pair, [left, right])) => (compiler.operand(left), Some(compiler.operand(right))),
                _ => (compiler.operand(element), None),
            })
        });
        Collector { solver, left, right }
    }

    pub(super) fn binder(&mut self, binder: Binder, variables: &[Variable], formula: &Formula) -> Code<Value> {
        let (span, conjuncts) = (formula.span, formula.operands[0].clone().into_conjuncts());
        if let Some((_, _, element)) = as_collection(formula) {
            let symbolic = self.rule(formula, None);
            let is_recursive = self.recursive.is_some_and(|id| formula.mentions(id));
            if is_recursive || formula.note.as_ref().is_some_and(|note| note.symbolic) && !self.is_mask(&formula.ty) {
                return symbolic;
            }
            let direct = self.set_of_integers(formula);
            let collector = self.collector(variables, conjuncts, &element);
            return Box::new(move |frame| {
                match direct
                    .as_ref()
                    .and_then(|direct| direct(frame).ok())
                    .map_or_else(|| collector.set(frame, MAX_EAGER), Ok)
                {
                    Err(fault) if fault.is_cut() => symbolic(frame),
                    set => set.map(Value::Set),
                }
            });
        }
        let body = &formula.operands[1];
        let mut collector = self.collector(variables, conjuncts.clone(), body);
        if collector.solver.may_repeat() && matches!(binder, Binder::Sum | Binder::Product) {
            collector = self.collector(variables, conjuncts, &Formula::pair(tuple_of(variables), body.clone()));
        }
        let unit = |word: i64| {
            if formula.ty == Type::Real { Value::real(word as f64) } else { Ok(Value::Int(word)) }
        };
        let (zero, one) = (unit(0), unit(1));
        Box::new(move |frame| {
            let result = match binder {
                Binder::Sum => collector.total::<Add>(frame, zero.clone()?),
                Binder::Product => collector.total::<Multiply>(frame, one.clone()?),
                Binder::Union => collector.joined(frame, Set::union_of),
                _ => collector.joined(frame, Set::intersection_of),
            };
            result.map_err(|fault| fault.at(span))
        })
    }

    /// `{x | x > 3 & x /: S}` by operations on runs, which also gives an infinite set its canonical form.
    fn set_of_integers(&mut self, formula: &Formula) -> Option<Code<Set>> {
        let Head::Bind(Binder::Comprehension, variables) = &formula.head else { return None };
        let [x] = &variables[..] else { return None };
        let comparison = |conjunct: &Formula| match conjunct.shape()? {
            (op, [a, b]) if a.variable() == Some(x.id) && !b.mentions(x.id) => Some((op, b.clone())),
            (op, [a, b]) if b.variable() == Some(x.id) && !a.mentions(x.id) => {
                Some((crate::solve::converse(op)?, a.clone()))
            }
            _ => None,
        };
        let comparisons: Vec<_> = formula.operands[0].conjuncts().into_iter().map(comparison).collect::<Option<_>>()?;
        (x.ty == Type::Integer && !self.model.is_plain()).then_some(())?;
        let comparisons: Vec<_> = comparisons.iter().map(|(op, other)| (*op, self.operand(other))).collect();
        Some(Box::new(move |frame| {
            comparisons.iter().try_fold(Set::range(i64::MIN, i64::MAX), |set, (op, other)| {
                let other = other.value(frame)?;
                let word = || {
                    other
                        .as_word()
                        .ok()
                        .filter(|word| word.unsigned_abs() < 1 << 62)
                        .ok_or_else(|| Fault::cut("too large"))
                };
                let narrowed = match op {
                    Op::In => set.intersection(other.as_set()?),
                    Op::NotIn => set.difference(other.as_set()?),
                    Op::Equal => set.intersection(&Set::singleton(other)),
                    Op::NotEqual => set.difference(&Set::singleton(other)),
                    Op::Less | Op::LessEqual => {
                        set.intersection(&Set::range(i64::MIN, word()? - i64::from(*op == Op::Less)))
                    }
                    _ => set.intersection(&Set::range(word()? + i64::from(*op == Op::Greater), i64::MAX)),
                };
                narrowed.and_then(|set| if set.is_symbolic() { Err(Fault::cut("not a set of words")) } else { Ok(set) })
            })
        }))
    }

    /// `LET`: the body at the one solution.
    pub(super) fn local_definition(&mut self, variables: &[Variable], formula: &Formula) -> Code<Value> {
        let missing = Fault::undefined("this LET gives its names no values").at(formula.span);
        let code = self.first_solution(variables, formula.operands[0].clone().into_conjuncts(), &formula.operands[1]);
        Box::new(move |frame| code(frame)?.ok_or_else(|| missing.clone()))
    }

    pub(super) fn first_solution(
        &mut self,
        variables: &[Variable],
        conjuncts: Vec<Formula>,
        body: &Formula,
    ) -> Code<Option<Value>> {
        let (solver, body) = self.scoped(ids(variables), |compiler| {
            compiler.solver(variables, conjuncts, |compiler| compiler.operand(body))
        });
        Box::new(move |frame| {
            let mut result = None;
            let gaps = solver.solve(frame, Mode::Windowed, &mut |frame| {
                result = Some(body.value(frame)?);
                Ok(Flow::Stop)
            })?;
            if result.is_none() { gaps.into_result().map(|()| None) } else { Ok(result) }
        })
    }

    /// Evaluates `value` once, and compiles `inner` with a name for it.
    fn naming<T: 'static>(
        &mut self,
        value: &Formula,
        inner: impl FnOnce(&mut Self, Formula) -> Code<T>,
    ) -> (usize, Code<T>) {
        let name = Variable::new("value", value.ty.clone(), value.span);
        let value = self.operand(value);
        let slot = self.bind(name.id);
        let code = inner(self, name.formula());
        (
            slot,
            Box::new(move |frame| {
                frame.slots[slot] = value.stored(frame)?;
                code(frame)
            }),
        )
    }

    /// `(%x.(P | E))(a)`, without building the function.
    pub(super) fn beta_reduction(&mut self, formula: &Formula) -> Code<Value> {
        if let Some(side) = projection(&formula.operands[0]) {
            return self.unary(&formula.operands[1], formula.span, move |pair| {
                pair.as_pair().map(|(left, right)| side.pick(left, right).clone())
            });
        }
        let apply = self.application(formula);
        let (slot, code) =
            self.naming(&formula.operands[1], |compiler, argument| compiler.applied(&formula.operands[0], argument));
        Box::new(move |frame| code(frame)?.ok_or_else(|| apply.failure(&frame.slots[slot], false)))
    }

    /// The value of a lambda at an argument, if it has one there.
    pub(super) fn applied(&mut self, lambda: &Formula, argument: Formula) -> Code<Option<Value>> {
        let variables = as_collection(lambda).map_or(&[][..], |(variables, ..)| variables);
        self.first_solution(
            variables,
            matching(tuple_of(variables), argument, &lambda.operands[0]),
            &lambda.operands[1],
        )
    }

    /// `x : {y | P}`, without building the set.
    pub(super) fn satisfies(&mut self, element: &Formula, set: &Formula) -> Code<bool> {
        let test = |compiler: &mut Self, value| {
            let (variables, constraint, pattern) = as_collection(set).expect("the caller matched a set binder");
            compiler.quantifier(
                Binder::Exists,
                variables,
                &[Formula::conjunction(matching(pattern, value, constraint))],
            )
        };
        self.naming(element, test).1
    }
}

/// The side that a lambda takes, if it is `prj1` or `prj2` on whole types.
fn projection(lambda: &Formula) -> Option<Side> {
    let (Head::Bind(_, variables), [constraint, body]) = (&lambda.head, &lambda.operands[..]) else { return None };
    let position = variables.iter().position(|it| Some(it.id) == body.variable()).filter(|_| variables.len() == 2)?;
    constraint.conjuncts().into_iter().all(Compiler::is_typing).then_some([Side::Left, Side::Right][position])
}

/// Whether a conjunct only puts a name in a set that is named by a keyword or a type, such as `NAT`.
fn is_loose(conjunct: &Formula) -> bool {
    let is_keyword = |set: &Formula| set.op().is_some() && set.operands.is_empty();
    Compiler::is_typing(conjunct)
        || matches!(conjunct.shape(), Some((Op::In, [name, set])) if name.variable().is_some() && is_keyword(set))
}

/// The conjuncts that say that `pattern` is `value` and the constraint holds.
pub(super) fn matching(pattern: Formula, value: Formula, constraint: &Formula) -> Vec<Formula> {
    let mut conjuncts = constraint.clone().into_conjuncts();
    conjuncts.insert(0, Formula::predicate(Op::Equal, [pattern, value]));
    conjuncts
}
