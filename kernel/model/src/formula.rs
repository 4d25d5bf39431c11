//! Typed predicates and expressions.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use skep_syntax::tree::Note;
use skep_syntax::{Binder, Op, Span};

use crate::{Builtin, CarrierId, Type};

/// Unique in the process, so that formulas from different places combine without capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(u64);

/// In the order of first occurrence.
pub type VariableSet = IndexSet<VariableId, FxBuildHasher>;

/// A constant, a variable, a parameter or a bound name.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub id: VariableId,
    pub name: Arc<str>,
    pub ty: Type,
    pub span: Span,
    pub description: Option<Arc<str>>,
}

impl Variable {
    pub fn new(name: impl Into<Arc<str>>, ty: Type, span: Span) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: VariableId(NEXT.fetch_add(1, Ordering::Relaxed)), name: name.into(), ty, span, description: None }
    }

    pub fn formula(&self) -> Formula {
        Formula::new(Head::Variable(self.id, self.name.clone()), Vec::new(), self.ty.clone(), self.span)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub head: Head,
    pub operands: Vec<Formula>,
    pub ty: Type,
    pub span: Span,
    pub note: Option<Arc<Note>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    Integer(IBig),
    Real(f64),
    Text(Arc<str>),
    Variable(VariableId, Arc<str>),
    Carrier(CarrierId),
    Element(CarrierId, u32),
    Op(Op),
    /// The operands are the constraint, and then the body if the binder has one.
    Bind(Binder, Vec<Variable>),
    Field(Arc<str>),
    /// The first operand, with this field replaced by the second.
    WithField(Arc<str>),
    Library(Builtin),
    /// An external function that Skep does not provide. Evaluating it is a cut.
    Unavailable(Arc<str>),
}

impl Formula {
    pub fn new(head: Head, operands: Vec<Formula>, ty: Type, span: Span) -> Self {
        Self { head, operands, ty, span, note: None }
    }

    pub fn integer(value: impl Into<IBig>, span: Span) -> Self {
        Self::new(Head::Integer(value.into()), Vec::new(), Type::Integer, span)
    }

    /// An operation that spans its operands.
    pub fn operation(op: Op, operands: Vec<Formula>, ty: Type) -> Self {
        let span = operands.iter().map(|operand| operand.span).reduce(Span::to).unwrap_or_default();
        Self::new(Head::Op(op), operands, ty, span)
    }

    pub fn predicate(op: Op, operands: impl Into<Vec<Formula>>) -> Self {
        Self::operation(op, operands.into(), Type::Predicate)
    }

    pub fn conjunction(mut conjuncts: Vec<Formula>) -> Self {
        match conjuncts.len() {
            0 => Self::predicate(Op::True, []),
            1 => conjuncts.remove(0),
            _ => Self::predicate(Op::And, conjuncts),
        }
    }

    pub fn pair(left: Formula, right: Formula) -> Self {
        let ty = Type::pair(left.ty.clone(), right.ty.clone());
        Self::operation(Op::Pair, vec![left, right], ty)
    }

    /// `((a |-> b) |-> c)`. There must be at least one part.
    pub fn tuple(parts: impl IntoIterator<Item = Formula>) -> Self {
        parts.into_iter().reduce(Self::pair).expect("the grammar has no empty tuple")
    }

    pub fn singleton(element: Formula) -> Self {
        let ty = Type::set(element.ty.clone());
        Self::operation(Op::SetOf, vec![element], ty)
    }

    /// The set of all the values of a type. Free types have none.
    pub fn universe(ty: &Type, span: Span) -> Option<Self> {
        let head = match ty {
            Type::Given(id) => Head::Carrier(*id),
            Type::Bool => Head::Op(Op::Booleans),
            Type::Integer => Head::Op(Op::Integers),
            Type::Real => Head::Op(Op::Reals),
            Type::Text => Head::Op(Op::Strings),
            Type::Pair(_) => Head::Op(Op::Product),
            Type::Set(_) => Head::Op(Op::Pow),
            Type::Record(_) => Head::Op(Op::Records),
            _ => return None,
        };
        let parts = ty.parts().map(|part| Self::universe(part, span)).collect::<Option<_>>()?;
        Some(Self::new(head, parts, Type::set(ty.clone()), span))
    }

    /// Whether this is a set that plainly holds every value of its type.
    pub fn is_universal(&self) -> bool {
        use Op::*;
        match self.shape() {
            Some((Integers | Booleans | Strings | Reals | Pow | Product | Relations | Records, parts)) => {
                parts.iter().all(Self::is_universal)
            }
            _ => matches!(self.head, Head::Carrier(_)),
        }
    }

    /// Whether two formulas differ at most in their places, their notes and the names that they bind.
    pub fn is_like(&self, other: &Formula) -> bool {
        fn alike(a: &Formula, b: &Formula, bound: &mut Vec<(VariableId, VariableId)>) -> bool {
            let heads = match (&a.head, &b.head) {
                (Head::Bind(first, mine), Head::Bind(second, theirs)) => {
                    bound.extend(mine.iter().zip(theirs).map(|(x, y)| (x.id, y.id)));
                    first == second && mine.iter().map(|it| &it.ty).eq(theirs.iter().map(|it| &it.ty))
                }
                (Head::Variable(x, _), Head::Variable(y, _)) => x == y || bound.contains(&(*x, *y)),
                (first, second) => first == second,
            };
            heads
                && a.operands.len() == b.operands.len()
                && a.operands.iter().zip(&b.operands).all(|(a, b)| alike(a, b, bound))
        }
        alike(self, other, &mut Vec::new())
    }

    pub fn op(&self) -> Option<Op> {
        if let Head::Op(op) = self.head { Some(op) } else { None }
    }

    /// The operator and its operands, for matching on both at once.
    pub fn shape(&self) -> Option<(Op, &[Formula])> {
        Some((self.op()?, &self.operands))
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let Head::Variable(id, _) = self.head { Some(id) } else { None }
    }

    pub fn label(&self) -> Option<&str> {
        self.note.as_ref()?.label.as_deref()
    }

    pub fn description(&self) -> Option<&str> {
        self.note.as_ref()?.description.as_deref()
    }

    pub fn breach(&self) -> Option<&str> {
        self.note.as_ref()?.breach.as_deref()
    }

    /// The label and then the description, as far as there are any.
    pub fn title(&self) -> Option<String> {
        [self.label(), self.description()].into_iter().flatten().map(str::to_owned).reduce(|a, b| format!("{a}: {b}"))
    }

    /// The operands of nested conjunctions. Those with no note of their own take the note of the conjunction.
    pub fn into_conjuncts(self) -> Vec<Formula> {
        fn gather(formula: Formula, outer: &Option<Arc<Note>>, conjuncts: &mut Vec<Formula>) {
            let note = formula.note.clone().or_else(|| outer.clone());
            if formula.op() == Some(Op::And) {
                conjuncts.reserve(formula.operands.len());
                formula.operands.into_iter().for_each(|operand| gather(operand, &note, conjuncts));
            } else {
                conjuncts.push(Formula { note, ..formula });
            }
        }
        let mut conjuncts = Vec::with_capacity(1);
        gather(self, &None, &mut conjuncts);
        conjuncts
    }

    pub fn conjuncts(&self) -> Vec<&Formula> {
        if self.op() == Some(Op::And) {
            self.operands.iter().flat_map(Formula::conjuncts).collect()
        } else {
            vec![self]
        }
    }

    pub fn any(&self, test: &mut impl FnMut(&Formula) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }

    pub fn mentions(&self, id: VariableId) -> bool {
        self.any(&mut |part| part.variable() == Some(id))
    }

    pub fn free_variables(&self) -> VariableSet {
        let mut free = VariableSet::default();
        self.collect_free(&mut Vec::new(), &mut free);
        free
    }

    fn collect_free(&self, bound: &mut Vec<VariableId>, free: &mut VariableSet) {
        let outer = bound.len();
        match &self.head {
            Head::Variable(id, _) if !bound.contains(id) => drop(free.insert(*id)),
            Head::Bind(_, variables) => bound.extend(variables.iter().map(|variable| variable.id)),
            _ => {}
        }
        self.operands.iter().for_each(|operand| operand.collect_free(bound, free));
        bound.truncate(outer);
    }

    /// Replaces each outermost part for which `replacement` gives something.
    pub fn replaced(&self, replacement: &mut impl FnMut(&Formula) -> Option<Formula>) -> Formula {
        replacement(self).unwrap_or_else(|| Formula {
            head: self.head.clone(),
            operands: self.operands.iter().map(|operand| operand.replaced(replacement)).collect(),
            ty: self.ty.clone(),
            span: self.span,
            note: self.note.clone(),
        })
    }
}
