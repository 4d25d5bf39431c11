//! Types substitutions, and reduces them to the few forms of [`Effect`].

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use skep_syntax::tree::{Expr, ExprKind, Name, Stmt, StmtKind};
use skep_syntax::{Op, Span};

use super::checker::{Checker, Env, actual_name, argument};
use super::names::Entity;
use crate::library::outside_function;
use crate::{Effect, Formula, Head, Statement, Type, Variable, VariableId};

fn guarded(condition: Formula, body: Statement) -> Statement {
    Statement { span: body.span, effect: Effect::Any(Vec::new(), condition, Box::new(body)) }
}

impl Checker<'_> {
    pub fn statement(&mut self, stmt: &Stmt, env: Env) -> Statement {
        let span = stmt.span;
        let effect = self.nested(span, |checker| checker.effect(stmt, env));
        effect.map_or(Statement::skip(span), |effect| Statement { effect, span })
    }

    fn statements(&mut self, stmts: &[Stmt], env: Env) -> Vec<Statement> {
        stmts.iter().map(|stmt| self.statement(stmt, env)).collect()
    }

    fn body(&mut self, stmt: &Stmt, env: Env) -> Box<Statement> {
        Box::new(self.statement(stmt, env))
    }

    fn branches(&mut self, branches: &[(Expr, Stmt)], env: Env) -> Vec<(Formula, Statement)> {
        branches.iter().map(|(test, body)| (self.predicate(test, env), self.statement(body, env))).collect()
    }

    fn otherwise(&mut self, stmt: &Option<Box<Stmt>>, span: Span, env: Env) -> Box<Statement> {
        stmt.as_ref().map_or_else(|| Box::new(Statement::skip(span)), |stmt| self.body(stmt, env))
    }

    fn effect(&mut self, stmt: &Stmt, env: Env) -> Effect {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Skip => Statement::skip(span).effect,
            StmtKind::Assign(targets, values) => {
                if targets.len() != values.len() {
                    let message = format!("{} values are assigned to {} variables", values.len(), targets.len());
                    self.error(span, message, "give each variable one value");
                }
                let values = values.iter().map(|value| self.expression(value, env)).collect();
                self.assignment(targets, values, env)
            }
            StmtKind::BecomesIn(targets, set) => {
                let chosen = self.stand_ins(targets, env);
                let tuple = self.tuple(chosen.iter().map(Variable::formula).collect(), span);
                let operands = vec![tuple, self.expression(set, env)];
                let constraint = self.apply(Op::In, operands, span);
                Effect::Any(chosen.clone(), constraint, self.assigning(targets, &chosen, span, env))
            }
            StmtKind::BecomesSuch(targets, predicate) => self.becomes_such(targets, predicate, span, env),
            StmtKind::Parallel(parts) => self.parallel(parts, env),
            StmtKind::Sequence(parts) if parts.len() == 1 => self.statement(&parts[0], env).effect,
            StmtKind::Sequence(parts) => Effect::Sequence(self.statements(parts, env)),
            StmtKind::Choice(parts) => Effect::Choice(self.statements(parts, env)),
            StmtKind::Precondition(test, body) => Effect::Precondition(self.predicate(test, env), self.body(body, env)),
            StmtKind::Assert(test, body) => Effect::Assert(self.predicate(test, env), self.body(body, env)),
            StmtKind::If(branches, otherwise) => {
                Effect::If(self.branches(branches, env), self.otherwise(otherwise, span, env))
            }
            StmtKind::Select(branches, otherwise) => {
                let mut branches = self.branches(branches, env);
                if let Some(otherwise) = otherwise {
                    let none = branches.iter().map(|(test, _)| Formula::predicate(Op::Not, [self.copy(test, span)]));
                    branches.push((Formula::conjunction(none.collect()), self.statement(otherwise, env)));
                }
                let mut options = branches.into_iter().map(|(test, body)| guarded(test, body)).collect_vec();
                if options.len() == 1 { options.remove(0).effect } else { Effect::Choice(options) }
            }
            StmtKind::Case(selector, cases, otherwise) => {
                let selector = self.expression(selector, env);
                let mut branches = Vec::new();
                for (values, body) in cases {
                    let values = values.iter().map(|value| self.expect(value, &selector.ty, env)).collect();
                    let values = Formula::operation(Op::SetOf, values, Type::set(selector.ty.clone()));
                    let test = Formula::predicate(Op::In, [self.copy(&selector, span), values]);
                    branches.push((test, self.statement(body, env)));
                }
                Effect::If(branches, self.otherwise(otherwise, span, env))
            }
            StmtKind::Any(names, constraint, body) => {
                let variables = self.variables(names, env);
                self.with(&variables, Entity::Constant, |checker| {
                    Effect::Any(variables.clone(), checker.predicate(constraint, env), checker.body(body, env))
                })
            }
            StmtKind::Var(names, body) => {
                let variables = self.variables(names, env);
                self.with(&variables, Entity::Variable, |checker| {
                    Effect::Local(variables.clone(), checker.body(body, env))
                })
            }
            StmtKind::While { condition, body, invariant, variant } => {
                self.while_loop(condition, body, [invariant, variant], span, env)
            }
            StmtKind::Call { outputs, name, arguments } => self.invocation(outputs, name, arguments, span, env),
        }
    }

    /// In the invariant and the variant, `x$0` is the value that `x` had before the loop.
    fn while_loop(&mut self, condition: &Expr, body: &Stmt, proof: [&Expr; 2], span: Span, env: Env) -> Effect {
        let (condition, body) = (self.predicate(condition, env), self.body(body, env));
        let mut names = Vec::new();
        proof.iter().for_each(|expr| previous_names(expr, &mut names));
        let (mut before, mut equations) = (Vec::new(), Vec::new());
        for name in names.into_iter().unique() {
            if let Some(current) = self.lookup(&name).map(Entity::formula) {
                let old = Variable::new(format!("{name}$0"), current.ty.clone(), span);
                equations.push(Formula::predicate(Op::Equal, [old.formula(), current]));
                before.push(old);
            }
        }
        let effect = self.with(&before, Entity::Constant, |checker| {
            let (invariant, variant) =
                (checker.predicate(proof[0], env), checker.expect(proof[1], &Type::Integer, env));
            Effect::While { condition, body, invariant, variant }
        });
        if before.is_empty() {
            effect
        } else {
            Effect::Any(before, Formula::conjunction(equations), Box::new(Statement { effect, span }))
        }
    }

    fn parallel(&mut self, stmts: &[Stmt], env: Env) -> Effect {
        let mut parts = self.statements(stmts, env);
        // The walks below follow calls, which are bounded only while the limits hold.
        if self.has_stopped() {
            return Effect::Parallel(parts);
        }
        let mut written = FxHashSet::default();
        for part in &parts {
            for id in part.footprint(&self.machine).may_write {
                if !written.insert(id) && !self.allows_simultaneous {
                    self.assigned_twice(id, part.span);
                }
            }
        }
        // As in ProB, a step that one part blocks is no error, whatever the others would do.
        parts.sort_by_cached_key(|part| !part.can_block(&self.machine));
        Effect::Parallel(parts)
    }

    fn assigned_twice(&mut self, id: VariableId, span: Span) {
        if self.has_stopped() {
            return;
        }
        let is_it =
            |(_, entity): &(_, &Entity)| matches!(entity, Entity::Variable(it) | Entity::Constant(it) if it.id == id);
        let name = self.locals.iter().chain(&self.globals).find(is_it).map(|(name, _)| format!("`{name}`"));
        let message = format!("{} is assigned twice at the same time", name.unwrap_or("a variable".into()));
        self.error(span, message, "join the two assignments, or run them one after the other with `;`");
    }

    /// One new variable for each target, to hold its new value.
    fn stand_ins(&mut self, targets: &[Expr], env: Env) -> Vec<Variable> {
        let stand_in = |target: &Expr| {
            let current = self.expression(target, env);
            let name = if let Head::Variable(_, name) = &current.head { format!("{name}′") } else { "value".into() };
            Variable::new(name, current.ty, target.span)
        };
        targets.iter().map(stand_in).collect()
    }

    fn assigning(&mut self, targets: &[Expr], values: &[Variable], span: Span, env: Env) -> Box<Statement> {
        Box::new(Statement {
            effect: self.assignment(targets, values.iter().map(Variable::formula).collect(), env),
            span,
        })
    }

    fn becomes_such(&mut self, targets: &[Expr], predicate: &Expr, span: Span, env: Env) -> Effect {
        let chosen = self.stand_ins(targets, env);
        let mut entities = Vec::new();
        for (target, new) in targets.iter().zip(&chosen) {
            let ExprKind::Name(name) = &target.kind else {
                self.error(target.span, "only variables can stand before `: (…)`", "use ANY to choose the value");
                continue;
            };
            let name = actual_name(name, env);
            entities.push((Arc::from(format!("{name}$0")), Entity::Term(self.expression(target, env))));
            entities.push((name, Entity::Constant(new.clone())));
        }
        let constraint = self.with_entities(entities, |checker| checker.predicate(predicate, env));
        Effect::Any(chosen.clone(), constraint, self.assigning(targets, &chosen, span, env))
    }

    fn assignment(&mut self, targets: &[Expr], values: Vec<Formula>, env: Env) -> Effect {
        let mut assignments: Vec<(VariableId, Formula)> = Vec::with_capacity(targets.len());
        let mut written = FxHashSet::default();
        for (target, value) in targets.iter().zip(values) {
            match self.update(target, value, env) {
                Some((id, _)) if !written.insert(id) => self.assigned_twice(id, target.span),
                assignment => assignments.extend(assignment),
            }
        }
        Effect::Assign(assignments)
    }

    /// Turns an assignment to a point or a field into one to the whole variable.
    fn update(&mut self, target: &Expr, value: Formula, env: Env) -> Option<(VariableId, Formula)> {
        self.nested(target.span, |checker| checker.update_nested(target, value, env))?
    }

    fn update_nested(&mut self, target: &Expr, value: Formula, env: Env) -> Option<(VariableId, Formula)> {
        let span = target.span.to(value.span);
        match &target.kind {
            ExprKind::Name(name) if let Some((actual, caller)) = argument(name, env) => {
                self.update(actual, value, caller)
            }
            ExprKind::Name(name)
                if let Some(definition) = self.definition(name)
                    && let Some(body) = &definition.formula =>
            {
                let expansion = self.expansion(&definition, &[], target.span, env)?;
                self.update(body, value, Some(&expansion))
            }
            ExprKind::Name(name) => {
                match self.lookup(name).cloned() {
                    Some(Entity::Variable(variable)) => {
                        self.require(&variable.ty, &value.ty, value.span);
                        return Some((variable.id, value));
                    }
                    Some(_) => {
                        let hint = "a machine assigns only its own variables, its outputs, and those of VAR";
                        self.error(target.span, format!("`{name}` cannot be assigned here"), hint);
                    }
                    None => drop(self.unknown(name, target.span)),
                }
                None
            }
            ExprKind::Call(function, arguments) => {
                let (old, point) = (self.expression(function, env), self.arguments(arguments, target.span, env));
                let applied = self.apply(Op::Apply, vec![old, point], target.span);
                self.require(&applied.ty, &value.ty, value.span);
                let [old, point] = applied.operands.try_into().ok()?;
                let ty = old.ty.clone();
                let operands = vec![old, Formula::singleton(Formula::pair(point, value))];
                self.update(function, Formula::new(Head::Op(Op::Override), operands, ty, span), env)
            }
            ExprKind::Field(record, name) => {
                let old = self.expression(record, env);
                let field = self.field(old.clone(), &name.text, target.span);
                self.require(&field.ty, &value.ty, value.span);
                let ty = old.ty.clone();
                self.update(record, Formula::new(Head::WithField(name.text.clone()), vec![old, value], ty, span), env)
            }
            _ => {
                self.error(target.span, "this cannot be assigned", "assign to `x`, `f(x)` or `r'field`");
                None
            }
        }
    }

    /// A call of a definition or an operation.
    fn invocation(&mut self, outputs: &[Expr], name: &Name, arguments: &[Expr], span: Span, env: Env) -> Effect {
        let skip = Statement::skip(span).effect;
        let text = actual_name(&name.text, env);
        let definition = self.definition(&text).filter(|_| outputs.is_empty());
        if let Some(definition) = definition.as_ref().filter(|_| !self.is_external(&text)) {
            let Some(body) = &definition.substitution else {
                self.error(
                    span,
                    format!("`{text}` is a formula, not a substitution"),
                    "assign it to a variable with `:=`",
                );
                return skip;
            };
            let expansion = self.expansion(definition, arguments, span, env);
            return expansion.map_or(skip, |expansion| self.statement(body, Some(&expansion)).effect);
        }
        if let Some(&routine) = self.callable.get(&text) {
            return self.operation_call(routine, outputs, arguments, span, env);
        }
        // An external substitution runs as the predicate of the same name.
        let is_external = definition.is_some() || outside_function(&text).is_some();
        let predicate = match &*text {
            "PRINT" | "PRINTF" => self.library(&text, arguments, span, env),
            _ => is_external.then(|| self.unavailable(&text, true, arguments, span, env)),
        };
        if let Some(predicate) = predicate {
            return Effect::Assert(predicate, Box::new(Statement::skip(span)));
        }
        let hint = Self::suggestion(&text, self.callable.keys().chain(self.definitions.keys()));
        let rule = "a machine calls the operations of the machines that it includes, imports or sees";
        self.error(name.span, format!("unknown operation `{text}`"), hint.unwrap_or(rule.into()));
        skip
    }

    fn operation_call(&mut self, routine: usize, targets: &[Expr], arguments: &[Expr], span: Span, env: Env) -> Effect {
        if !self.admit_call(routine, span) {
            return Statement::skip(span).effect;
        }
        let callee = &self.machine.routines[routine];
        let (name, parameters, outputs) = (callee.name.clone(), callee.parameters.clone(), callee.outputs.clone());
        self.has_arity(&name, parameters.len(), arguments.len(), span);
        if outputs.len() != targets.len() {
            let message = format!("`{name}` has {} outputs, but {} are taken", outputs.len(), targets.len());
            self.error(span, message, format!("name a variable for each output, as in `x <-- {name}`"));
        }
        let arguments = arguments
            .iter()
            .zip(&parameters)
            .map(|(argument, parameter)| self.expect(argument, &parameter.ty, env))
            .collect();
        let results =
            outputs.iter().map(|output| Variable::new(output.name.clone(), output.ty.clone(), span)).collect_vec();
        let call = Effect::Call { routine, arguments, outputs: results.iter().map(|result| result.id).collect() };
        if results.is_empty() {
            return call;
        }
        let steps = vec![Statement { effect: call, span }, *self.assigning(targets, &results, span, env)];
        Effect::Local(results, Box::new(Statement { effect: Effect::Sequence(steps), span }))
    }
}

fn previous_names(expr: &Expr, names: &mut Vec<Arc<str>>) {
    let parts = match &expr.kind {
        ExprKind::Previous(name) => return names.push(name.clone()),
        ExprKind::Op(_, parts) | ExprKind::Bind(_, _, parts) => parts.iter().collect(),
        ExprKind::Call(callee, parts) => parts.iter().chain([&**callee]).collect(),
        ExprKind::Fields(_, fields) => fields.iter().map(|(_, value)| value).collect(),
        ExprKind::Field(part, _) | ExprKind::Substituted(_, part) => vec![&**part],
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| previous_names(part, names));
}
