//! Unfolds a formula, and finds the parts that decide its value.

use skep_model::{Formula, Head, Type};
use skep_syntax::{Op, with_deep_stack};
use skep_value::{Fault, FaultKind, Result, Value};

use super::facts::is_space;
use super::{Explainer, Explanation, MOST_PARTS, PART_CHARS, Reading, listed};

impl Explainer<'_> {
    pub fn formula(&self, formula: &Formula) -> Explanation {
        with_deep_stack(|| self.unfold(formula, self.value_at_any_cost(formula)))
    }

    pub(super) fn part(&self, formula: &Formula) -> Explanation {
        self.unfold(formula, self.value(formula))
    }

    fn reading(&self, formula: &Formula, value: &Result<Value>) -> Reading {
        match value {
            Ok(value) if formula.ty == Type::Predicate => Reading::Truth(*value == true.into()),
            Ok(value) => Reading::Value(self.model.show(value, &formula.ty, self.notation, PART_CHARS)),
            Err(fault) => Reading::Fault(fault.clone()),
        }
    }

    fn unfold(&self, formula: &Formula, value: Result<Value>) -> Explanation {
        self.parts.set(self.parts.get() + 1);
        let mut whole = self.leaf(formula, self.reading(formula, &value));
        match (&formula.head, formula.op()) {
            (Head::Bind(binder, names), _) => self.unfold_binder(&mut whole, formula, *binder, names),
            (_, Some(Op::And | Op::Or | Op::Implies | Op::Equivalent | Op::Not | Op::If | Op::Bool)) => {
                self.unfold_connective(&mut whole, formula);
            }
            _ => self.unfold_operands(&mut whole, formula),
        }
        if whole.reason.is_empty() {
            whole.reason = match &whole.reading {
                Reading::Truth(truth) => format!("{} is {truth}", self.quote(formula)),
                Reading::Fault(fault) => self.fault_reason(formula, fault),
                _ => self.fact(formula),
            };
        }
        whole
    }

    fn has_room(&self) -> bool {
        self.parts.get() < MOST_PARTS
    }

    fn unfold_connective(&self, whole: &mut Explanation, formula: &Formula) {
        let Some(op) = formula.op() else { return };
        let operands = if op == Op::And { formula.conjuncts() } else { formula.operands.iter().collect() };
        let values: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
        let first = |truth: bool| values.iter().position(|value| *value == Ok(truth.into()));
        let culprits: Vec<usize> = match (op, &whole.reading) {
            (Op::If, _) if values[0].is_ok() => vec![if first(true) == Some(0) { 1 } else { 2 }],
            (_, Reading::Fault(fault)) => {
                let same = values.iter().position(|value| value.as_ref().err() == Some(fault));
                same.or(values.iter().position(Result::is_err)).into_iter().collect()
            }
            (Op::And, Reading::Truth(false)) => first(false).into_iter().collect(),
            (Op::Or, Reading::Truth(true)) => first(true).into_iter().collect(),
            (Op::Implies, _) => vec![usize::from(first(false) != Some(0))],
            _ => (0..operands.len()).collect(),
        };
        for (index, (operand, value)) in operands.iter().zip(values).enumerate() {
            let is_culprit = culprits.contains(&index);
            let part = match &value {
                Err(fault) if fault.kind() == FaultKind::Undefined && !is_culprit => {
                    self.leaf(operand, Reading::Needless)
                }
                _ if self.has_room() || culprits.first() == Some(&index) => self.unfold(operand, value),
                _ => self.leaf(operand, self.reading(operand, &value)),
            };
            whole.parts.push(Explanation { is_culprit, ..part });
        }
        let reasons = listed(culprits.iter().map(|&index| whole.parts[index].reason.clone()));
        whole.reason = match (op, &whole.reading, &whole.parts[..]) {
            (Op::Implies, Reading::Truth(false), _) if !reasons.is_empty() => {
                format!("{} holds, yet {reasons}", self.quote(operands[0]))
            }
            (Op::Equivalent, Reading::Truth(false), [left, _]) => {
                let holds = usize::from(left.reading != Reading::Truth(true));
                format!("{} holds, yet {}", self.quote(operands[holds]), whole.parts[1 - holds].reason)
            }
            (Op::Not, Reading::Truth(false), [inner]) if !reasons.contains(&self.quote(operands[0])) => {
                format!("{} holds, as {}", self.quote(operands[0]), inner.reason)
            }
            (Op::Not, Reading::Truth(false), _) => format!("{} holds, but must not", self.quote(operands[0])),
            _ => reasons,
        };
    }

    fn unfold_operands(&self, whole: &mut Explanation, formula: &Formula) {
        // The value of `A --> B` says nothing, and those of `A` and `B` do.
        fn terms<'f>(formula: &'f Formula, found: &mut Vec<&'f Formula>) {
            for operand in &formula.operands {
                if is_space(operand) { terms(operand, found) } else { found.push(operand) }
            }
        }
        let is_fault = matches!(whole.reading, Reading::Fault(_));
        if self.has_room() || is_fault {
            let mut found = Vec::new();
            terms(formula, &mut found);
            whole.parts = found.into_iter().filter(|it| !self.is_literal(it)).map(|it| self.part(it)).collect();
        }
        let faulty = whole.parts.iter_mut().find(|part| is_fault && matches!(part.reading, Reading::Fault(_)));
        if let Some(part) = faulty {
            part.is_culprit = true;
            whole.reason = part.reason.clone();
        } else if let Reading::Truth(truth) = whole.reading {
            let objection = if truth { None } else { self.objection(formula) };
            // Where the objection only repeats the values of the terms, it needs no line of its own.
            let has_sets = formula.operands.first().is_some_and(|it| it.ty.element().is_some());
            let remark = objection.iter().filter(|_| has_sets).map(|it| Explanation::new(it, None, Reading::Remark));
            whole.parts.splice(..0, remark);
            whole.reason = objection.unwrap_or_else(|| self.facts(formula, truth));
        }
    }

    fn fault_reason(&self, formula: &Formula, fault: &Fault) -> String {
        let is_error = matches!(fault.kind(), FaultKind::Undefined | FaultKind::Runtime);
        let terms = formula.operands.iter().rev().filter(|it| !self.is_literal(it));
        let facts = listed(terms.filter(|_| !matches!(formula.head, Head::Bind(..))).map(|it| self.fact(it)));
        match (is_error, facts.is_empty()) {
            (true, false) => format!("{} is undefined for {facts}: {fault}", self.quote(formula)),
            (true, true) => format!("{} is undefined: {fault}", self.quote(formula)),
            (false, _) => format!("{} is unknown: {fault}", self.quote(formula)),
        }
    }
}
