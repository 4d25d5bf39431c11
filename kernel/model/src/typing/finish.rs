//! Writes the inferred types into the finished trees, and picks the meaning of `-` and `*`.

use skep_syntax::{Op, Span};

use super::checker::Checker;
use super::limits::measure;
use crate::{Effect, Formula, Head, Machine, Statement, Type, Variable};

impl Checker<'_> {
    fn finish_type(&mut self, ty: &mut Type, span: Span) {
        match (!self.has_stopped()).then(|| self.unifier.finish(ty)).flatten() {
            Some(finished) => *ty = finished,
            None => self.refuse_type(span),
        }
    }

    pub fn finish_variables(&mut self, variables: &mut [Variable]) {
        variables.iter_mut().for_each(|variable| self.finish_type(&mut variable.ty, variable.span));
    }

    pub fn finish_formula(&mut self, formula: &mut Formula) {
        self.finish_type(&mut formula.ty, formula.span);
        formula.operands.iter_mut().for_each(|operand| self.finish_formula(operand));
        match (&mut formula.head, &formula.ty) {
            _ if self.has_stopped() => {}
            (Head::Bind(_, variables), _) => self.finish_variables(variables),
            (Head::Op(op @ Op::Multiply), Type::Set(_)) => *op = Op::Product,
            (Head::Op(op @ Op::Subtract), Type::Set(_)) => *op = Op::Difference,
            (Head::Op(Op::Subtract), ty) if !matches!(ty, Type::Integer | Type::Real) => {
                self.error(
                    formula.span,
                    format!("`-` cannot take {}", self.describe(ty)),
                    "it subtracts numbers or sets",
                );
            }
            // Event-B's `id` is the identity on a whole type.
            (Head::Op(Op::Identity), Type::Set(pair))
                if let (true, Some((ty, _))) = (formula.operands.is_empty(), pair.sides()) =>
            {
                let all = Formula::universe(ty, formula.span);
                formula.operands.extend(all.filter(|all| self.admit(measure(all), formula.span)));
            }
            (Head::Op(op @ (Op::DomainRestriction | Op::RangeRestriction)), _) => {
                let relation = usize::from(*op == Op::DomainRestriction);
                if matches!(formula.operands[relation].shape(), Some((Op::Identity, [set])) if set.is_universal()) {
                    *op = Op::Identity;
                    formula.operands.remove(relation);
                }
            }
            _ => {}
        }
    }

    /// Reports the first variable whose type nothing decides, unless an earlier error may be the cause.
    pub fn require_types<'v>(&mut self, variables: impl IntoIterator<Item = &'v Variable>) {
        if !self.has_failed()
            && let Some(variable) = variables.into_iter().find(|it| self.unifier.is_open(&it.ty))
        {
            let name = &variable.name;
            let hint = format!("say which set it is in, as in `{name} : NAT`");
            self.error(variable.span, format!("the type of `{name}` is unknown"), hint);
        }
    }

    fn finish_statement(&mut self, statement: &mut Statement) {
        if let Effect::Any(variables, ..) | Effect::Local(variables, _) = &mut statement.effect {
            self.finish_variables(variables);
        }
        let (formulas, statements) = statement.parts_mut();
        formulas.into_iter().for_each(|formula| self.finish_formula(formula));
        statements.into_iter().for_each(|statement| self.finish_statement(statement));
    }

    /// Takes the machine out. Its types stay, for messages.
    pub fn finish_machine(&mut self) -> Machine {
        self.settle();
        let types = self.machine.types_only();
        let mut machine = std::mem::replace(&mut self.machine, types);
        let parameters = machine.operations.iter().flat_map(|operation| &operation.parameters);
        self.require_types(machine.constants.iter().chain(&machine.variables).chain(parameters));
        self.finish_variables(&mut machine.constants);
        self.finish_variables(&mut machine.variables);
        let arguments =
            machine.free_types.iter_mut().flat_map(|it| &mut it.constructors).flat_map(|(_, argument)| argument);
        // Each of these is part of a constructor's type, so one that is too large was reported there.
        arguments.for_each(|ty| self.finish_type(ty, Span::default()));
        machine.abstractions.iter_mut().for_each(|level| self.finish_variables(&mut level.variables));
        let formulas = itertools::chain!(
            &mut machine.properties,
            &mut machine.invariant,
            &mut machine.assertions,
            &mut machine.goal,
            &mut machine.scope,
            &mut machine.heuristic,
            machine.abstractions.iter_mut().flat_map(|level| &mut level.gluing),
            machine.preferences.iter_mut().map(|(_, value)| value),
            machine.carriers.iter_mut().flat_map(|carrier| &mut carrier.scope),
        );
        formulas.for_each(|formula| self.finish_formula(formula));
        self.finish_statement(&mut machine.initialisation);
        for operation in machine.operations.iter_mut().chain(&mut machine.routines) {
            self.finish_variables(&mut operation.parameters);
            self.finish_variables(&mut operation.outputs);
            self.finish_statement(&mut operation.body);
        }
        machine
    }
}
