//! What the type checker knows: names in scope, definitions being expanded, and types still to be decided.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use skep_syntax::tree::{Definition, Expr, ExprKind, Name};
use skep_syntax::{Diagnostic, Dialect, FileId, Op, Span, counted, parse_definition_file};

use super::infer::{Misfit, Unifier};
use super::limits::Usage;
use super::names::{ByName, Entity, Locals, Names};
use crate::{Formula, Head, Machine, Type, Variable};

const MAX_DIAGNOSTICS: usize = 50;
/// Comparing names takes quadratic time.
const LONGEST_MISSPELLING: usize = 100;

pub(crate) static PRELUDE: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    parse_definition_file(FileId::default(), include_str!("prelude.def")).expect("the prelude is well formed").items
});

/// A call of a definition whose body is being checked. Its arguments are checked where the body uses them.
pub(crate) struct Expansion<'a> {
    pub definition: &'a Definition,
    pub arguments: &'a [Expr],
    pub caller: Env<'a>,
}

pub(crate) type Env<'a> = Option<&'a Expansion<'a>>;

/// The argument that a definition's parameter stands for, and where it was written.
pub(crate) fn argument<'a>(name: &str, env: Env<'a>) -> Option<(&'a Expr, Env<'a>)> {
    let expansion = env?;
    let index = expansion.definition.parameters.iter().position(|parameter| &*parameter.text == name)?;
    Some((&expansion.arguments[index], expansion.caller))
}

/// The name that a name stands for, where it is a definition's parameter.
pub(crate) fn actual_name(name: &Arc<str>, env: Env) -> Arc<str> {
    match argument(name, env) {
        Some((Expr { kind: ExprKind::Name(actual), .. }, caller)) => actual_name(actual, caller),
        _ => name.clone(),
    }
}

/// A typing decision that must wait for more to be known.
pub(crate) enum Pending {
    /// `a * b`: numbers or sets.
    Times([Type; 3]),
    Field {
        record: Type,
        name: Arc<str>,
        value: Type,
    },
    Number(Type),
}

pub(crate) struct Checker<'a> {
    pub machine: Machine,
    pub unifier: Unifier,
    pub pending: Vec<(Pending, Span)>,
    pub diagnostics: Vec<Diagnostic>,
    pub globals: Names,
    pub locals: Locals,
    pub definitions: ByName<Arc<Definition>>,
    /// The operations that may be called, as indices into the machine's routines.
    pub callable: ByName<usize>,
    /// Collects unknown names, where they are allowed.
    pub unknowns: Option<Vec<Variable>>,
    pub literals: Option<super::query::Literals<'a>>,
    /// The constants and variables, where a formula may ask about the steps of its state.
    pub state: Option<Vec<Formula>>,
    /// The call of a prelude definition whose body is being checked. That body sees none of the model's names.
    pub prelude_call: Option<Span>,
    /// Whether both sides of `||` may assign one variable.
    pub allows_simultaneous: bool,
    pub(super) usage: Usage,
}

impl Checker<'_> {
    pub fn new(machine: Machine) -> Self {
        Self {
            machine,
            unifier: Unifier::default(),
            pending: Vec::new(),
            diagnostics: Vec::new(),
            globals: Names::default(),
            locals: Locals::default(),
            definitions: ByName::default(),
            callable: ByName::default(),
            unknowns: None,
            literals: None,
            state: None,
            prelude_call: None,
            allows_simultaneous: false,
            usage: Usage::default(),
        }
    }

    pub fn is_event_b(&self) -> bool {
        self.machine.dialect == Dialect::EventB
    }

    pub fn has_failed(&self) -> bool {
        self.has_stopped() || self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.extend(self.usage.refusal);
        self.diagnostics
    }

    /// Once checking has stopped, what is reported would only follow from that.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        // Warnings are counted apart, so that they can never crowd out an error.
        let alike = || self.diagnostics.iter().filter(|old| old.severity == diagnostic.severity);
        if !self.has_stopped() && alike().count() < MAX_DIAGNOSTICS && alike().all(|old| old.span != diagnostic.span) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.report(Diagnostic::error(self.prelude_call.unwrap_or(span), message).hint(hint));
        self.count_error(span);
    }

    /// Reports an error, and gives a formula that fits anywhere so that checking can go on.
    pub fn invalid(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Formula {
        self.error(span, message, hint);
        self.placeholder(span)
    }

    pub fn placeholder(&mut self, span: Span) -> Formula {
        Formula::new(Head::Op(Op::True), Vec::new(), self.unifier.fresh(), span)
    }

    pub fn lookup(&self, name: &str) -> Option<&Entity> {
        self.locals.get(name).or_else(|| self.globals.get(name).filter(|_| self.prelude_call.is_none()))
    }

    pub fn definition(&self, name: &str) -> Option<Arc<Definition>> {
        self.definitions.get(name).filter(|_| self.prelude_call.is_none() && self.locals.get(name).is_none()).cloned()
    }

    /// The names that a declared name stands for: several if it is a definition such as `(x, y)`.
    pub fn listed_names(&self, name: &Name) -> Vec<Name> {
        fn gather(expr: &Expr, names: &mut Vec<Name>) -> Option<()> {
            match &expr.kind {
                ExprKind::Op(Op::Pair, sides) => sides.iter().try_for_each(|side| gather(side, names)),
                _ => expr.as_name().map(|name| names.push(name)),
            }
        }
        let mut names = Vec::new();
        let is_listed = self.definition(&name.text).and_then(|it| gather(it.formula.as_ref()?, &mut names)).is_some();
        if is_listed { names } else { vec![name.clone()] }
    }

    pub fn variable(&mut self, name: &Name, env: Env) -> Variable {
        let variable =
            Variable::new(actual_name(&name.text, env), self.unifier.fresh(), self.prelude_call.unwrap_or(name.span));
        Variable { description: name.description.clone(), ..variable }
    }

    pub fn variables(&mut self, names: &[Name], env: Env) -> Vec<Variable> {
        if let Some(twice) = names.iter().duplicates_by(|name| &name.text).next() {
            self.declared_twice(twice);
        }
        self.admit((names.len(), 0), names.first().map(|name| name.span).unwrap_or_default());
        names.iter().map(|name| self.variable(name, env)).collect()
    }

    pub fn declared_twice(&mut self, name: &Name) {
        self.error(name.span, format!("`{}` is declared twice", name.text), "rename one of the two");
    }

    /// Runs `check` with the variables in scope.
    pub fn with<T>(
        &mut self,
        variables: &[Variable],
        entity: fn(Variable) -> Entity,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.with_entities(Entity::named(variables, entity), check)
    }

    pub fn with_entities<T>(
        &mut self,
        entities: impl IntoIterator<Item = (Arc<str>, Entity)>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.locals.enter(entities);
        let result = check(self);
        self.locals.leave(outer);
        result
    }

    /// Starts the expansion of a definition, unless the call is faulty.
    pub fn expansion<'e>(
        &mut self,
        definition: &'e Definition,
        arguments: &'e [Expr],
        span: Span,
        env: Env<'e>,
    ) -> Option<Expansion<'e>> {
        let name = &definition.name.text;
        if std::iter::successors(env, |outer| outer.caller).any(|outer| outer.definition.name.text == *name) {
            self.error(span, format!("the definition `{name}` uses itself"), "for recursion, use an abstract constant");
        } else if self.has_arity(name, definition.parameters.len(), arguments.len(), span) {
            return Some(Expansion { definition, arguments, caller: env });
        }
        None
    }

    pub fn has_arity(&mut self, name: &str, wanted: usize, given: usize, span: Span) -> bool {
        if wanted != given {
            let message = format!("`{name}` takes {}, but gets {given}", counted(wanted, "argument"));
            self.error(span, message, "compare this with its declaration");
        }
        wanted == given
    }

    /// A hint for an unknown name: the most similar known one, if there is any.
    pub fn suggestion<'n>(name: &str, known: impl Iterator<Item = &'n Arc<str>>) -> Option<String> {
        let (typed, allowed) = (name.to_lowercase(), name.len() / 3);
        let distance = |other: &&Arc<str>| strsim::osa_distance(&typed, &other.to_lowercase());
        let near =
            known.filter(|other| name.len() <= LONGEST_MISSPELLING && other.len().abs_diff(name.len()) <= allowed);
        let nearest = near.min_by_key(distance).filter(|other| distance(other) <= allowed)?;
        Some(format!("did you mean `{nearest}`?"))
    }

    pub fn describe(&self, ty: &Type) -> String {
        self.word(self.unifier.sketch(ty))
    }

    fn word(&self, sketch: Type) -> String {
        match sketch {
            Type::Predicate => "a predicate".into(),
            Type::Open(_) => "an expression".into(),
            Type::Set(element) if matches!(*element, Type::Open(_)) => "a set".into(),
            ty => format!("`{}`", self.machine.print_type(&ty)),
        }
    }

    /// Makes the two types equal, or reports at `span` that they differ.
    pub fn require(&mut self, expected: &Type, found: &Type, span: Span) {
        if self.has_stopped() {
            return;
        }
        match self.unifier.unify(expected, found) {
            Ok(()) => return,
            Err(Misfit::TooLarge) => return self.refuse_type(span),
            Err(Misfit::Different) => {}
        }
        let (expected, found) = (self.unifier.sketch(expected), self.unifier.sketch(found));
        let hint = match (&expected, &found) {
            (Type::Predicate, Type::Bool) => "a BOOL is a value: write `… = TRUE`",
            (Type::Predicate, _) => "compare this with something, as in `x = E` or `x : S`",
            (_, Type::Predicate) => {
                "`bool(…)` turns a predicate into a value; if that is not meant, check the brackets"
            }
            (Type::Set(element), _) if **element == found => {
                "this is one element: write `{…}` for the set that holds it"
            }
            (_, Type::Set(element)) if **element == expected => "this is a set, where one element is needed",
            (Type::Real, Type::Integer) | (Type::Integer, Type::Real) => "convert with `real(…)` or `floor(…)`",
            _ => "the expected type follows from the operator, or from the earlier uses of these names",
        };
        self.error(span, format!("expected {}, found {}", self.word(expected), self.word(found)), hint);
    }

    /// Decides a pending matter now if possible, or else keeps it for later.
    pub fn decide(&mut self, pending: Pending, span: Span) {
        match &pending {
            Pending::Times(types) => {
                match types.iter().map(|ty| self.unifier.head(ty)).find(|ty| !matches!(ty, Type::Open(_))) {
                    None => self.pending.push((pending, span)),
                    Some(Type::Set(_)) => {
                        let (left, right) = (self.unifier.fresh(), self.unifier.fresh());
                        let sets = [Type::set(left.clone()), Type::set(right.clone()), Type::relation(left, right)];
                        sets.iter().zip(types).for_each(|(set, ty)| self.require(set, ty, span));
                    }
                    Some(number) => {
                        let number = number.clone();
                        types.iter().for_each(|ty| self.require(&number, ty, span));
                        self.decide(Pending::Number(number), span);
                    }
                }
            }
            Pending::Number(ty) => match self.unifier.head(ty) {
                Type::Open(_) => self.pending.push((pending, span)),
                Type::Integer | Type::Real => {}
                _ => self.error(
                    span,
                    format!("this needs numbers, not {}", self.describe(ty)),
                    "for sets, use `\\/`, `/\\`, `-` and `<:`",
                ),
            },
            Pending::Field { record, name, value } => match self.unifier.head(record).clone() {
                Type::Open(_) => self.pending.push((pending, span)),
                ty => match ty.fields().iter().find(|(field, _)| field == name) {
                    Some((_, field)) => self.require(value, field, span),
                    None => self.error(
                        span,
                        format!("{} has no field `{name}`", self.describe(&ty)),
                        "check the field's spelling",
                    ),
                },
            },
        }
    }

    /// Decides what can be decided from the types known by now.
    pub fn retry(&mut self) {
        loop {
            let before = self.pending.len();
            std::mem::take(&mut self.pending).into_iter().for_each(|(pending, span)| self.decide(pending, span));
            // Each further round is counted, since a chain may give way one link at a time.
            let Some(&(_, span)) = self.pending.first().filter(|_| self.pending.len() < before) else { return };
            if !self.admit((self.pending.len(), 0), span) {
                return;
            }
        }
    }

    /// Decides everything, taking arithmetic that nothing pins down to be on integers.
    pub fn settle(&mut self) {
        self.retry();
        for (pending, span) in std::mem::take(&mut self.pending) {
            if let Pending::Number(ty) | Pending::Times([ty, ..]) = &pending {
                self.unifier.unify(ty, &Type::Integer).ok();
            }
            self.decide(pending, span);
        }
        self.retry();
        for (_, span) in std::mem::take(&mut self.pending) {
            self.error(span, "cannot tell which record this is", "give it a type, as in `r : struct(…)`");
        }
    }
}
