//! The front end for classical B.

mod checker;
mod finish;
mod flatten;
mod formulas;
mod infer;
mod loader;
mod signature;
mod substitutions;
mod textual;

use std::path::Path;
use std::sync::Arc;

use skep_syntax::tree::Definition;
use skep_syntax::{Diagnostic, Source, Sources, parse_formula, with_deep_stack};

use crate::{Files, Formula, Machine, Report, Type, Variable};
use checker::{Checker, Entity};
use loader::Loader;

/// Loads a machine with everything that it refers to. On success, the report holds the warnings.
pub fn load_machine(path: &Path, files: &dyn Files) -> Result<(Machine, Report), Report> {
    with_deep_stack(|| {
        let mut loader = Loader::new(files);
        let Some(main) = loader.main(path) else { return Err(loader.report) };
        let mut report = loader.report;
        let (machine, diagnostics) = flatten::flatten(&main);
        report.diagnostics.extend(diagnostics);
        if report.diagnostics.iter().any(Diagnostic::is_error) { Err(report) } else { Ok((machine, report)) }
    })
}

type Literals<'a> = &'a dyn Fn(&str) -> Option<Formula>;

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
}

/// Types a formula in a machine's scope, and adds its text to `sources`. Also returns its unknowns.
pub fn read_formula(
    machine: &Machine,
    sources: &mut Sources,
    text: &str,
    query: Query,
) -> Result<(Formula, Vec<Variable>), Vec<Diagnostic>> {
    let file = sources.add(Source::new("formula", text));
    let expr = parse_formula(file, &sources[file].text)?;
    with_deep_stack(|| {
        let mut checker = Checker::new(machine.types_only());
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
        for variable in machine.constants.iter().chain(&machine.variables).chain(query.locals) {
            checker.globals.insert(variable.name.clone(), Entity::Constant(variable.clone()));
        }
        let mut formula = match query.expected {
            Some(expected) => checker.expect(&expr, expected, None),
            None => checker.formula(&expr, None),
        };
        checker.settle();
        checker.finish_formula(&mut formula);
        let mut unknowns = checker.unknowns.take().unwrap_or_default();
        checker.finish_variables(&mut unknowns);
        if checker.diagnostics.iter().any(Diagnostic::is_error) {
            Err(checker.diagnostics)
        } else {
            Ok((formula, unknowns))
        }
    })
}
