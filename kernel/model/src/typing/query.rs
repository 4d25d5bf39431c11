//! Formulas from outside the machine.

use std::sync::Arc;

use skep_syntax::tree::{Definition, Expr};
use skep_syntax::{Diagnostic, Dialect, Source, Sources, Span, event_b, parse_formula, with_deep_stack};

use super::{Checker, Entity};
use crate::{Formula, Machine, Type, Variable};

pub(super) type Literals<'a> = &'a dyn Fn(&str) -> Option<Formula>;

/// How to read a formula that the user typed.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// Names in scope beside the machine's own, such as an operation's parameters.
    pub locals: &'a [Variable],
    /// Further names for values, such as those of a deferred set's elements.
    pub literals: Option<Literals<'a>>,
    /// Definitions beside the machine's own, which they override.
    pub definitions: &'a [Arc<Definition>],
    pub expected: Option<&'a Type>,
    /// Whether unknown names are unknowns to solve for, rather than errors.
    pub open: bool,
    /// With none, the formula may be in the machine's own dialect, or else in classical B.
    pub dialect: Option<Dialect>,
}

type Reading = Result<(Formula, Vec<Variable>), Vec<Diagnostic>>;

/// Types a formula in a machine's scope, and adds its text to `sources`. Also returns its unknowns.
pub fn read_formula(machine: &Machine, sources: &mut Sources, text: &str, query: Query) -> Reading {
    let file = sources.add(Source::new("formula", text));
    let text = &sources[file].text;
    let classical = |expr| check(machine, &expr, Dialect::Classical, query);
    if query.dialect.unwrap_or(machine.dialect) == Dialect::Classical {
        return parse_formula(file, text).and_then(classical);
    }
    let is_declared = |word: &str| {
        let variables = machine.constants.iter().chain(&machine.variables).chain(query.locals).map(|it| &it.name);
        let sets = machine.carriers.iter().flat_map(|it| it.elements.iter().flatten().chain([&it.name]));
        variables.chain(sets).any(|name| **name == *word)
    };
    let expr = event_b::parse_formula(Span { file, start: 0, end: text.len() as u32 }, text, &is_declared);
    let is_parsed = expr.is_ok();
    let reading = expr.and_then(|expr| check(machine, &expr, Dialect::EventB, query));
    match (reading.is_err() && query.dialect.is_none()).then(|| parse_formula(file, text)) {
        // The errors to show are those of the dialect that got further.
        Some(Ok(expr)) if is_parsed => classical(expr).or(reading),
        Some(Ok(expr)) => classical(expr),
        _ => reading,
    }
}

fn check(machine: &Machine, expr: &Expr, dialect: Dialect, query: Query) -> Reading {
    with_deep_stack(|| {
        let mut checker = Checker::new(Machine { dialect, ..machine.types_only() });
        checker.literals = query.literals;
        checker.state = Some(machine.constants.iter().chain(&machine.variables).map(Variable::formula).collect());
        checker.unknowns = query.open.then(Vec::new);
        checker.definitions = machine
            .definitions
            .iter()
            .chain(query.definitions)
            .map(|item| (item.name.text.clone(), item.clone()))
            .collect();
        for (id, carrier) in (0..).map(crate::CarrierId).zip(&machine.carriers) {
            checker.globals.extend(Entity::of_carrier(id, carrier));
        }
        for (id, free_type) in machine.free_types.iter().enumerate() {
            for (number, (name, _)) in
                free_type.constructors.iter().enumerate().filter(|(_, (_, argument))| argument.is_none())
            {
                let parts = [number, 0].map(|part| Formula::integer(part, expr.span));
                checker.globals.insert(
                    name.clone(),
                    Entity::Term(Formula::operation(skep_syntax::Op::Pair, parts.into(), Type::Free(id))),
                );
            }
        }
        let variables = machine.constants.iter().chain(&machine.variables).chain(query.locals);
        checker.globals.extend(Entity::named(variables, Entity::Constant));
        let mut formula = match query.expected {
            Some(expected) => checker.expect(expr, expected, None),
            None => checker.formula(expr, None),
        };
        checker.settle();
        checker.finish_formula(&mut formula);
        let mut unknowns = checker.unknowns.take().unwrap_or_default();
        checker.finish_variables(&mut unknowns);
        if checker.has_failed() { Err(checker.into_diagnostics()) } else { Ok((formula, unknowns)) }
    })
}
