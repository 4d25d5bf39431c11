//! Types predicates and expressions, expanding definitions on the way.

use std::sync::Arc;

use itertools::Itertools;
use skep_syntax::tree::{Definition, Expr, ExprKind, Name};
use skep_syntax::{Binder, Diagnostic, Op, Span};

use super::checker::{Checker, Env, PRELUDE, Pending, actual_name, argument};
use super::limits::measure;
use super::names::{Entity, Locals};
use super::signature::{Signature, of_operator};
use crate::library::outside_function;
use crate::{Builtin, Formula, Head, Type, Variable};

/// Where a library function repeats an argument with more terms than this, a `LET` names it, so that nested calls do
/// not multiply.
const LARGEST_REPEATED: usize = 200;

/// Puts the values in place of the names that `body` uses at most once, and binds the others.
fn share(mut named: Vec<(Variable, Formula)>, mut body: Formula, span: Span) -> Formula {
    let is_repeated = |body: &Formula, name: &Variable| {
        let mut uses = 0;
        body.any(&mut |part| {
            uses += usize::from(part.variable() == Some(name.id));
            uses > 1
        })
    };
    for (name, value) in named.extract_if(.., |(name, _)| !is_repeated(&body, name)).collect_vec() {
        body = body.replaced(&mut |part| (part.variable() == Some(name.id)).then(|| value.clone()));
    }
    if named.is_empty() {
        return body;
    }
    let equated = |(name, value): (Variable, _)| (Formula::predicate(Op::Equal, [name.formula(), value]), name);
    let ((equations, names), ty) = (named.into_iter().map(equated).unzip(), body.ty.clone());
    Formula::new(Head::Bind(Binder::Let, names), vec![Formula::conjunction(equations), body], ty, span)
}

fn prelude_definition(name: &str, arity: usize) -> Option<&'static Definition> {
    PRELUDE.iter().find(|definition| &*definition.name.text == name && definition.parameters.len() == arity)
}

impl Checker<'_> {
    pub fn expect(&mut self, expr: &Expr, expected: &Type, env: Env) -> Formula {
        let formula = self.formula(expr, env);
        self.fit(&formula, expected, expr.span);
        formula
    }

    fn fit(&mut self, formula: &Formula, expected: &Type, span: Span) {
        let is_placeholder = formula.op() == Some(Op::True) && formula.ty != Type::Predicate;
        if !is_placeholder {
            self.require(expected, &formula.ty, span);
        }
    }

    pub fn predicate(&mut self, expr: &Expr, env: Env) -> Formula {
        self.expect(expr, &Type::Predicate, env)
    }

    pub fn expression(&mut self, expr: &Expr, env: Env) -> Formula {
        let any = self.unifier.fresh();
        self.expect(expr, &any, env)
    }

    pub fn formula(&mut self, expr: &Expr, env: Env) -> Formula {
        let span = self.prelude_call.unwrap_or(expr.span);
        let mut formula =
            self.nested(span, |checker| checker.unannotated(expr, span, env)).unwrap_or_else(|| self.placeholder(span));
        formula.note = expr.note.clone().or(formula.note);
        formula
    }

    fn unannotated(&mut self, expr: &Expr, span: Span, env: Env) -> Formula {
        let literal = |head, ty| Formula::new(head, Vec::new(), ty, span);
        match &expr.kind {
            ExprKind::Integer(integer) => Formula::integer(integer.clone(), span),
            ExprKind::Real(real) => literal(Head::Real(*real), Type::Real),
            ExprKind::Text(text) => literal(Head::Text(text.clone()), Type::Text),
            ExprKind::Name(name) => self.name(name, span, env),
            ExprKind::Previous(name) => match self.lookup(&format!("{}$0", actual_name(name, env))) {
                Some(entity) => Formula { span, ..entity.formula() },
                // Glue says `x$0` for the value before a click's step.
                None if self.state.is_some() => self.name(name, span, env),
                None => self.invalid(
                    span,
                    format!("`{name}$0` has no meaning here"),
                    "`x$0` is the old value of `x` inside `x : (…)`",
                ),
            },
            ExprKind::Op(op, operands) => self.operation(*op, operands, span, env),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span, env),
            ExprKind::Bind(binder, names, parts) => self.binder(*binder, names, parts, span, env),
            ExprKind::Fields(op, fields) => self.record(*op, fields, span, env),
            ExprKind::Field(record, name) => {
                let record = self.expression(record, env);
                self.field(record, &name.text, span)
            }
            ExprKind::Substituted(values, predicate) => {
                let mut terms = Vec::new();
                for (name, value) in values {
                    terms.push((name.text.clone(), Entity::Term(self.expression(value, env))));
                }
                self.with_entities(terms, |checker| checker.predicate(predicate, env))
            }
        }
    }

    pub fn field(&mut self, record: Formula, name: &Arc<str>, span: Span) -> Formula {
        let value = self.unifier.fresh();
        self.decide(Pending::Field { record: record.ty.clone(), name: name.clone(), value: value.clone() }, span);
        Formula::new(Head::Field(name.clone()), vec![record], value, span)
    }

    fn name(&mut self, name: &Arc<str>, span: Span, env: Env) -> Formula {
        if let Some((argument, caller)) = argument(name, env) {
            return self.formula(argument, caller);
        }
        if let Some(definition) = self.definition(name) {
            return self.expand(&definition, &[], span, env);
        }
        let literal = || self.literals.and_then(|literals| literals(name));
        if let Some(formula) = self.lookup(name).map(Entity::formula).or_else(literal) {
            let fits = formula.operands.is_empty() || self.admit(measure(&formula), span);
            return if fits { Formula { span, ..formula } } else { self.placeholder(span) };
        }
        if let Some(formula) = self.library(name, &[], span, env) {
            return formula;
        }
        let variable = Variable::new(name.clone(), self.unifier.fresh(), span);
        if let Some(unknowns) = &mut self.unknowns {
            unknowns.push(variable.clone());
            self.globals.insert(name.clone(), Entity::Constant(variable.clone()));
            return variable.formula();
        }
        self.unknown(name, span)
    }

    pub fn unknown(&mut self, name: &str, span: Span) -> Formula {
        let known =
            || self.locals.iter().map(|(name, _)| name).chain(self.globals.keys()).chain(self.definitions.keys());
        let hint = match name {
            "true" | "false" | "True" | "False" => Some(format!("write `{}`", name.to_uppercase())),
            _ => Self::suggestion(name, known()),
        };
        let declare = match self.is_event_b() {
            true => "declare it here or in a context; operators of the Theory plug-in are not supported",
            false => "declare it in SETS, CONSTANTS or VARIABLES; PROPERTIES cannot use variables",
        };
        self.invalid(span, format!("unknown name `{name}`"), hint.unwrap_or(declare.into()))
    }

    pub fn is_external(&self, name: &str) -> bool {
        let declared = |kind| self.definitions.contains_key(&*format!("EXTERNAL_{kind}_{name}"));
        ["FUNCTION", "PREDICATE", "SUBSTITUTION"].into_iter().any(declared)
    }

    fn expand(&mut self, definition: &Definition, arguments: &[Expr], span: Span, env: Env) -> Formula {
        let name = &definition.name.text;
        // The body of an external function is a dummy, so using it would give wrong results.
        if self.is_external(name) {
            return self.library(name, arguments, span, env).unwrap_or_else(|| {
                let is_predicate = self.definitions.contains_key(&*format!("EXTERNAL_PREDICATE_{name}"));
                self.unavailable(name, is_predicate, arguments, span, env)
            });
        }
        let Some(body) = &definition.formula else {
            return self.invalid(
                span,
                format!("`{name}` is a substitution, not a formula"),
                "use it in an operation's body",
            );
        };
        match self.expansion(definition, arguments, span, env) {
            Some(expansion) => self.formula(body, Some(&expansion)),
            None => self.placeholder(span),
        }
    }

    pub fn unavailable(&mut self, name: &str, is_predicate: bool, arguments: &[Expr], span: Span, env: Env) -> Formula {
        let reason = if outside_function(name).is_some() {
            "it would reach outside the model, to files, the clock or chance"
        } else {
            "it is not built in"
        };
        let warning = Diagnostic::warning(span, format!("Skep does not run `{name}`: {reason}"));
        self.report(warning.hint("whatever depends on this call stays unknown; put the data into the model instead"));
        let ty = if is_predicate { Type::Predicate } else { self.unifier.fresh() };
        Formula::new(
            Head::Unavailable(name.into()),
            arguments.iter().map(|argument| self.formula(argument, env)).collect(),
            ty,
            span,
        )
    }

    pub fn library(&mut self, name: &str, arguments: &[Expr], span: Span, env: Env) -> Option<Formula> {
        // Simulations draw values, in formulas from outside the machine.
        let is_draw = name == "random_element" && self.state.is_some();
        if self.is_event_b() && !is_draw && !["succ", "pred", "prj1", "prj2"].contains(&name) {
            return None;
        }
        if let Some(builtin) = Builtin::named(name).filter(|_| !arguments.is_empty()) {
            let signature = Signature::instantiate(builtin.signature(), &mut self.unifier);
            if !self.has_arity(name, signature.operands.len(), arguments.len(), span) {
                return Some(self.placeholder(span));
            }
            let operands =
                arguments.iter().zip(&signature.operands).map(|(argument, ty)| self.expect(argument, ty, env));
            let mut operands = operands.collect_vec();
            signature.numbers.into_iter().for_each(|number| self.decide(Pending::Number(number), span));
            if builtin == Builtin::CountSteps {
                // It reads the whole state, which only a formula from outside the machine can be given.
                let Some(state) = self.state.clone() else {
                    return Some(Formula::new(Head::Unavailable("ENABLED".into()), operands, Type::Integer, span));
                };
                self.admit((state.len(), 0), span);
                operands.extend(state);
            }
            return Some(Formula::new(Head::Library(builtin), operands, signature.result, span));
        }
        if let Some(is_predicate) = outside_function(name).filter(|_| !arguments.is_empty() || self.unknowns.is_none())
        {
            return Some(self.unavailable(name, is_predicate, arguments, span, env));
        }
        let definition = prelude_definition(name, arguments.len())?;
        let (mut locals, mut named) = (Locals::default(), Vec::new());
        for (parameter, argument) in definition.parameters.iter().zip(arguments) {
            let mut term = self.expression(argument, env);
            if measure(&term).0 > LARGEST_REPEATED {
                let name = Variable::new(parameter.text.clone(), term.ty.clone(), term.span);
                let value = std::mem::replace(&mut term, name.formula());
                named.push((name, value));
            }
            locals.enter([(parameter.text.clone(), Entity::Term(term))]);
        }
        let body = definition.formula.as_ref()?;
        let outer = (std::mem::replace(&mut self.locals, locals), self.prelude_call.replace(span));
        let body = self.formula(body, None);
        (self.locals, self.prelude_call) = outer;
        Some(share(named, body, span))
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], span: Span, env: Env) -> Formula {
        if let ExprKind::Name(name) = &callee.kind
            && argument(name, env).is_none()
        {
            match self.definition(name) {
                Some(definition) if !definition.parameters.is_empty() => {
                    return self.expand(&definition, arguments, span, env);
                }
                None if self.lookup(name).is_none()
                    && let Some(call) = self.library(name, arguments, span, env) =>
                {
                    return call;
                }
                _ => {}
            }
        }
        let function = self.formula(callee, env);
        let argument = self.arguments(arguments, span, env);
        self.apply(Op::Apply, vec![function, argument], span)
    }

    /// The arguments of a function, as one tuple.
    pub fn arguments(&mut self, arguments: &[Expr], span: Span, env: Env) -> Formula {
        let parts = arguments.iter().map(|part| self.expression(part, env)).collect_vec();
        self.tuple(parts, span)
    }

    /// Each part makes it one level deeper.
    pub fn tuple(&mut self, parts: Vec<Formula>, span: Span) -> Formula {
        if self.admit((0, parts.len()), span) { Formula::tuple(parts) } else { self.placeholder(span) }
    }

    fn operation(&mut self, op: Op, operands: &[Expr], span: Span, env: Env) -> Formula {
        if matches!(op, Op::Left | Op::Right) && operands.len() != 1 || op == Op::Partition && operands.is_empty() {
            let name = op.spellings()[0];
            let projection = self.library(name, operands, span, env);
            return projection.unwrap_or_else(|| {
                self.invalid(span, format!("`{name}` has the wrong number of arguments"), "give it two sets")
            });
        }
        self.compare_with_textual_expansion(op, operands, env);
        let mut operands = operands.iter().map(|operand| self.formula(operand, env)).collect_vec();
        let is_text = |formula: &Formula| *self.unifier.head(&formula.ty) == Type::Text;
        let (builtin, ty) = match op {
            Op::Concatenate if operands.iter().any(is_text) => (Builtin::StringAppend, Type::Text),
            Op::Flatten if self.unifier.sketch(&operands[0].ty) == Type::relation(Type::Integer, Type::Text) => {
                operands.push(Formula::new(Head::Text("".into()), Vec::new(), Type::Text, span));
                return Formula::new(Head::Library(Builtin::StringJoin), operands, Type::Text, span);
            }
            // ProB's `ENABLED` serves as a predicate and as a BOOL.
            Op::Equal | Op::NotEqual
                if operands[0].ty == Type::Predicate
                    && operands[0].any(&mut |part| part.head == Head::Library(Builtin::CountSteps)) =>
            {
                operands[0] = Formula::operation(Op::Bool, vec![operands[0].clone()], Type::Bool);
                return self.apply(op, operands, span);
            }
            Op::Size if operands.iter().any(is_text) => (Builtin::StringLength, Type::Integer),
            Op::BackwardCompose => {
                operands.reverse();
                return self.apply(Op::Compose, operands, span);
            }
            Op::Typed => return self.apply(op, operands, span).operands.remove(0),
            _ => return self.apply(op, operands, span),
        };
        operands.iter().for_each(|operand| self.fit(operand, &Type::Text, operand.span));
        Formula::new(Head::Library(builtin), operands, ty, span)
    }

    /// Checks typed operands against an operator's signature.
    pub fn apply(&mut self, op: Op, operands: Vec<Formula>, span: Span) -> Formula {
        let text = match op {
            Op::If if operands[1].ty == Type::Predicate => "p>p",
            Op::Power if *self.unifier.head(&operands[1].ty) == Type::Real => "r>r",
            Op::Subtract | Op::Multiply if self.is_event_b() => "i>i",
            _ => of_operator(op),
        };
        let signature = Signature::instantiate(text, &mut self.unifier);
        // Checking the set first makes `x : S` blame `x`, and checking the function first makes `f(x)` do so.
        let first = usize::from(matches!(op, Op::In | Op::NotIn));
        for (index, operand) in operands.iter().enumerate().cycle().skip(first).take(operands.len()) {
            // A term from a definition is blamed where it is used.
            self.fit(operand, signature.operand(index), if span.encloses(operand.span) { operand.span } else { span });
        }
        if op == Op::Multiply {
            let types = [signature.operand(0).clone(), signature.operand(1).clone(), signature.result.clone()];
            self.decide(Pending::Times(types), span);
        }
        for number in signature.numbers {
            self.decide(Pending::Number(number), span);
        }
        Formula::new(Head::Op(op), operands, signature.result, span)
    }

    fn binder(&mut self, binder: Binder, names: &[Name], parts: &[Expr], span: Span, env: Env) -> Formula {
        let variables = self.variables(names, env);
        let mut operands = self.with(&variables, Entity::Constant, |checker| {
            let constraint = checker.predicate(&parts[0], env);
            let body = parts.get(1).map(|body| {
                if binder == Binder::Let { checker.formula(body, env) } else { checker.expression(body, env) }
            });
            [constraint].into_iter().chain(body).collect_vec()
        });
        let mut tuple = || self.tuple(variables.iter().map(Variable::formula).collect(), span).ty;
        let body = operands[operands.len() - 1].ty.clone();
        let ty = match binder {
            Binder::ForAll if operands[0].op() == Some(Op::Implies) => {
                operands = operands.remove(0).operands;
                Type::Predicate
            }
            Binder::ForAll => {
                operands.insert(0, Formula { span, ..Formula::predicate(Op::True, []) });
                Type::Predicate
            }
            Binder::Exists | Binder::Let => body,
            Binder::Comprehension => Type::set(tuple()),
            Binder::Collect => Type::set(body),
            Binder::Lambda => Type::relation(tuple(), body),
            Binder::Sum | Binder::Product => {
                self.decide(Pending::Number(body.clone()), span);
                body
            }
            Binder::Union | Binder::Intersection => {
                let set = Type::set(self.unifier.fresh());
                self.require(&set, &body, parts[1].span);
                body
            }
        };
        Formula::new(Head::Bind(binder, variables), operands, ty, span)
    }

    fn record(&mut self, op: Op, fields: &[(Name, Expr)], span: Span, env: Env) -> Formula {
        if let Some((twice, _)) = fields.iter().duplicates_by(|(name, _)| &name.text).next() {
            self.declared_twice(twice);
        }
        let lift = |ty| if op == Op::Records { Type::set(ty) } else { ty };
        let (mut types, mut operands) = (Vec::new(), Vec::new());
        for (name, value) in fields.iter().sorted_by_key(|(name, _)| &name.text) {
            let ty = self.unifier.fresh();
            operands.push(self.expect(value, &lift(ty.clone()), env));
            types.push((name.text.clone(), ty));
        }
        Formula::new(Head::Op(op), operands, lift(Type::Record(types.into())), span)
    }
}
