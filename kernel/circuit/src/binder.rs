//! Unrolls quantifiers and the other binders into their instances.

use std::rc::Rc;

use itertools::Itertools;
use skep_model::{Formula, Head, Type, Variable, VariableId};
use skep_syntax::{Binder, Op};
use skep_value::{Result, Value};

use crate::gates::Lit;
use crate::term::{Term, listed};
use crate::{Circuit, untranslatable};

/// How to go through the instances of one binder.
pub(crate) struct Unrolling<'a> {
    /// The names that the evaluator can enumerate, as a tuple, and the set of their values.
    known: Option<(Formula, Formula)>,
    /// Conjuncts `pattern : S` and `name = E` that bind the other names from terms over the inputs.
    generators: Vec<&'a Formula>,
    conditions: Vec<&'a Formula>,
}

type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Circuit<'a>, Lit) -> Result<()>;

fn pattern_names(pattern: &Formula) -> Option<Vec<VariableId>> {
    match pattern.shape() {
        Some((Op::Pair, [left, right])) => Some([pattern_names(left)?, pattern_names(right)?].concat()),
        _ => Some(vec![pattern.variable()?]),
    }
}

impl<'a> Circuit<'a> {
    fn plan(&mut self, variables: &[Variable], constraint: &'a Formula) -> Unrolling<'a> {
        let is_input = |id: &VariableId| self.names.get(id).is_some_and(|term| !matches!(term, Term::Known(_)));
        let (mut generators, mut generated) = (Vec::new(), Vec::new());
        let is_new = |id: &VariableId, generated: &[VariableId]| {
            variables.iter().any(|it| it.id == *id) && !generated.contains(id)
        };
        let varies = |formula: &Formula, generated: &[VariableId]| {
            formula.free_variables().iter().any(|id| is_input(id) || generated.contains(id))
        };
        for conjunct in constraint.conjuncts() {
            if let Some((op @ (Op::In | Op::Equal), [pattern, source])) = conjunct.shape()
                && let Some(names) = pattern_names(pattern).filter(|names| op == Op::In || names.len() == 1)
                && names.iter().all_unique()
                && names
                    .iter()
                    .all(|&id| is_new(&id, &generated) && !generators.iter().chain([&source]).any(|it| it.mentions(id)))
                && varies(source, &generated)
            {
                generators.push(conjunct);
                generated.extend(names);
            }
        }
        let others = constraint
            .conjuncts()
            .into_iter()
            .filter(|conjunct| !generators.iter().any(|it| std::ptr::eq(*it, *conjunct)));
        let rest = variables.iter().filter(|it| !generated.contains(&it.id)).cloned().collect_vec();
        let (conditions, fixed): (Vec<_>, Vec<_>) =
            others.partition(|conjunct| rest.is_empty() || varies(conjunct, &generated));
        let known = (!rest.is_empty()).then(|| {
            let tuple = Formula::tuple(rest.iter().map(Variable::formula));
            let (constraint, ty) =
                (Formula::conjunction(fixed.into_iter().cloned().collect()), Type::set(tuple.ty.clone()));
            (tuple, Formula::new(Head::Bind(Binder::Comprehension, rest), vec![constraint], ty, variables[0].span))
        });
        Unrolling { known, generators, conditions }
    }

    /// Calls `visit` with the names bound to each instance, and the condition under which that instance counts.
    fn unroll(&mut self, binder: &'a Formula, visit: Visit<'_, 'a>) -> Result<()> {
        let Head::Bind(_, variables) = &binder.head else { return Err(untranslatable()) };
        let outer = variables.iter().map(|it| (it.id, self.names.remove(&it.id))).collect_vec();
        if !self.unrollings.contains_key(&std::ptr::from_ref(binder)) {
            let plan = self.plan(variables, &binder.operands[0]);
            self.unrollings.insert(binder, Rc::new(plan));
        }
        let result = self.instances(&self.unrollings[&std::ptr::from_ref(binder)].clone(), visit);
        for (id, term) in outer {
            self.names.remove(&id);
            self.names.extend(term.map(|term| (id, term)));
        }
        result
    }

    fn instances(&mut self, plan: &Unrolling<'a>, visit: Visit<'_, 'a>) -> Result<()> {
        let always = self.gates.truth(true);
        let Some((tuple, set)) = &plan.known else { return self.generate(plan, 0, always, visit) };
        for value in listed(self.ground(set)?.ok_or_else(untranslatable)?.as_set()?)? {
            self.bind(tuple, &value)?;
            self.generate(plan, 0, always, visit)?;
        }
        Ok(())
    }

    fn bind(&mut self, pattern: &Formula, value: &Value) -> Result<()> {
        match (pattern.variable(), &pattern.operands[..]) {
            (None, [left, right]) => {
                self.bind(left, &value.as_pair()?.0).and_then(|()| self.bind(right, &value.as_pair()?.1))
            }
            (id, _) => {
                self.names.extend(id.map(|id| (id, Term::Known(value.clone()))));
                Ok(())
            }
        }
    }

    fn generate(&mut self, plan: &Unrolling<'a>, next: usize, test: Lit, visit: Visit<'_, 'a>) -> Result<()> {
        let Some(&generator) = plan.generators.get(next) else {
            let conditions: Vec<_> = plan.conditions.iter().map(|condition| self.predicate(condition)).try_collect()?;
            let test = self.gates.and(conditions.into_iter().chain([test]));
            return if test == self.gates.truth(false) { Ok(()) } else { visit(self, test) };
        };
        let (pattern, source) = (&generator.operands[0], self.guarded(test, &generator.operands[1])?);
        if generator.op() == Some(Op::Equal) {
            self.names.extend(pattern.variable().map(|id| (id, source)));
            return self.generate(plan, next + 1, test, visit);
        }
        for (value, &lit) in self.members(&source)?.iter() {
            self.bind(pattern, value)?;
            let test = self.gates.and([test, lit]);
            self.generate(plan, next + 1, test, visit)?;
        }
        Ok(())
    }

    pub(crate) fn quantifier(&mut self, formula: &'a Formula) -> Result<Lit> {
        let (is_universal, mut witnesses) = (!matches!(formula.head, Head::Bind(Binder::Exists, _)), Vec::new());
        self.unroll(formula, &mut |circuit, test| {
            let refutes = formula.operands.get(1).map(|body| circuit.predicate(body)).transpose()?.map(|holds| !holds);
            witnesses.push(circuit.gates.and(refutes.into_iter().chain([test])));
            Ok(())
        })?;
        let found = self.gates.or(witnesses);
        Ok(if is_universal { !found } else { found })
    }

    pub(crate) fn collection(&mut self, binder: Binder, variables: &[Variable], formula: &'a Formula) -> Result<Term> {
        let mut instances = Vec::new();
        self.unroll(formula, &mut |circuit, test| {
            let pair = |a, b| Term::Pair(Rc::new((a, b)));
            let tuple = variables
                .iter()
                .filter_map(|it| circuit.names.get(&it.id).cloned())
                .reduce(pair)
                .unwrap_or(Term::Opaque);
            let element = match formula.operands.get(1).map(|body| circuit.guarded(test, body)).transpose()? {
                Some(body) if binder == Binder::Lambda => pair(tuple, body),
                body => body.unwrap_or(tuple),
            };
            instances.push((test, element));
            Ok(())
        })?;
        match binder {
            Binder::Comprehension | Binder::Collect | Binder::Lambda => self.set_of(instances),
            Binder::Union => self.merged(&instances, &formula.ty),
            Binder::Sum | Binder::Product => {
                let neutral = Term::Known(Value::Int((binder == Binder::Product).into()));
                let terms = instances
                    .iter()
                    .map(|(test, term)| self.either(*test, term, &neutral, &formula.ty))
                    .try_collect()?;
                self.total(if binder == Binder::Sum { Op::Add } else { Op::Multiply }, terms)
            }
            _ => Err(untranslatable()),
        }
    }
}
