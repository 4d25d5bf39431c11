//! A component's parameters, sets, constants and properties.

use std::sync::Arc;

use skep_syntax::Op;
use skep_syntax::tree::{Clauses, Expr, ExprKind, Name};

use super::{Flattener, Unit, append};
use crate::classical::loader::Loaded;
use crate::typing::{Entity, Names};
use crate::{Carrier, CarrierId, Formula, Head, Type, Variable};

impl Flattener {
    pub(super) fn statics(&mut self, loaded: &Loaded, unit: &mut Unit, abstraction: Option<&Unit>, included: bool) {
        let clauses = &loaded.component.clauses;
        let inherited = abstraction.into_iter().chain(unit.links.iter().map(|linked| &*self.units[linked.unit]));
        self.checker.globals = inherited.flat_map(|other| other.statics.clone()).collect();

        unit.parameters = match abstraction {
            Some(abstraction) => abstraction.parameters.clone(),
            None => {
                loaded.component.parameters.iter().map(|name| self.parameter(name, &unit.prefix, included)).collect()
            }
        };
        if !self.shared_sets.contains_key(&loaded.file) {
            let sets = self.sets(clauses);
            self.shared_sets.insert(loaded.file, sets);
        }
        self.checker.globals.extend(self.shared_sets[&loaded.file].clone());

        // Constants may depend on the parameters, and then each instance needs its own.
        let shared = self.shared_constants.get(&loaded.file).filter(|_| unit.parameters.is_empty()).cloned();
        let names = || clauses.concrete_constants.iter().chain(&clauses.abstract_constants);
        let constants = shared.clone().unwrap_or_else(|| self.constants(loaded, names(), unit, abstraction));
        for (name, constant) in names().zip(&constants) {
            self.checker.globals.insert(name.text.clone(), Entity::Constant(constant.clone()));
        }
        self.shared_constants.insert(loaded.file, constants);

        self.add_properties(&clauses.constraints);
        self.arguments(clauses, unit);
        if shared.is_none() {
            self.add_properties(&clauses.properties);
            self.values(clauses);
        }
        self.scopes(loaded);
        unit.statics = self.checker.globals.clone();
    }

    fn add_properties(&mut self, predicate: &Option<Expr>) {
        if let Some(predicate) = predicate {
            let conjuncts = self.checker.predicate(predicate, None).into_conjuncts();
            append(&mut self.checker.machine.properties, conjuncts);
            self.checker.retry();
        }
    }

    fn carrier(&mut self, name: &Name, elements: Option<Vec<Arc<str>>>) -> Vec<(Arc<str>, Entity)> {
        let carriers = &mut self.checker.machine.carriers;
        carriers.push(Carrier { name: name.text.clone(), span: name.span, elements, scope: None });
        Entity::of_carrier(CarrierId(carriers.len() as u32 - 1), &carriers[carriers.len() - 1])
    }

    /// A name in capitals is a set. Nothing gives the main machine's a value, so they are deferred sets.
    fn parameter(&mut self, name: &Name, prefix: &str, included: bool) -> Variable {
        let mut parameter = self.checker.variable(name, None);
        parameter.name = format!("{prefix}{}", name.text).into();
        let is_set = !name.text.contains(char::is_lowercase);
        if is_set && !included {
            let names = self.carrier(name, None);
            parameter.ty = names[0].1.formula().ty;
            self.checker.globals.extend(names);
            return parameter;
        }
        if is_set {
            parameter.ty = Type::set(parameter.ty);
        }
        self.checker.machine.constants.push(parameter.clone());
        self.checker.globals.insert(name.text.clone(), Entity::Constant(parameter.clone()));
        parameter
    }

    /// A parameter that is not in capitals, but is used as a set of anything, stands for a deferred set too.
    pub(super) fn defer_set_parameters(&mut self, main: usize) {
        for parameter in self.units[main].parameters.clone() {
            if matches!(self.checker.unifier.sketch(&parameter.ty).element(), Some(Type::Open(_))) {
                let name = Name::new(parameter.name.clone(), parameter.span);
                let sides = vec![parameter.formula(), self.carrier(&name, None)[0].1.formula()];
                let equation = self.checker.apply(Op::Equal, sides, parameter.span);
                self.checker.machine.properties.push(equation);
            }
        }
    }

    fn sets(&mut self, clauses: &Clauses) -> Names {
        let mut names = Names::default();
        for set in &clauses.sets {
            let elements = set.elements.as_ref().map(|elements| self.element_names(elements, 0));
            let declared = std::iter::once(set.name.clone()).chain(elements.iter().flatten().cloned());
            let entities = self
                .carrier(&set.name, elements.as_ref().map(|all| all.iter().map(|name| name.text.clone()).collect()));
            for (name, (text, entity)) in declared.zip(entities) {
                if names.insert(text, entity).is_some() {
                    self.checker.declared_twice(&name);
                }
            }
        }
        self.checker.globals.extend(names.clone());
        names.extend(self.free_types(&clauses.free_types));
        names
    }

    fn element_names(&mut self, elements: &Expr, depth: usize) -> Vec<Name> {
        match &elements.kind {
            ExprKind::Op(Op::SetOf, items)
                if !items.is_empty()
                    && let Some(names) = items.iter().map(Expr::as_name).collect() =>
            {
                names
            }
            ExprKind::Name(name)
                if depth < self.checker.definitions.len()
                    && let Some(body) =
                        self.checker.definition(name).and_then(|definition| definition.formula.clone()) =>
            {
                self.element_names(&body, depth + 1)
            }
            _ => {
                self.checker.error(
                    elements.span,
                    "an enumerated set lists new names",
                    "write `S = {a, b}`; any other set is a constant",
                );
                Vec::new()
            }
        }
    }

    fn constants<'a>(
        &mut self,
        loaded: &Loaded,
        names: impl Iterator<Item = &'a Name>,
        unit: &Unit,
        abstraction: Option<&Unit>,
    ) -> Vec<Variable> {
        let mut declared = rustc_hash::FxHashSet::default();
        let constant = |name: &Name| {
            if !declared.insert(name.text.clone()) || self.shared_sets[&loaded.file].contains_key(&name.text) {
                self.checker.declared_twice(name);
            }
            if let Some(Entity::Constant(inherited)) = abstraction.and_then(|unit| unit.statics.get(&name.text)) {
                return inherited.clone();
            }
            let own = if unit.parameters.is_empty() { name.text.clone() } else { unit.renamed(&name.text) };
            let constant = Variable { name: own, ..self.checker.variable(name, None) };
            self.checker.machine.constants.push(constant.clone());
            constant
        };
        names.map(constant).collect()
    }

    /// Equates the parameters of included machines with their arguments.
    fn arguments(&mut self, clauses: &Clauses, unit: &Unit) {
        for ((_, reference), linked) in
            clauses.references.iter().zip(&unit.links).filter(|(_, linked)| linked.is_inclusion())
        {
            let parameters = self.units[linked.unit].parameters.clone();
            self.checker.has_arity(
                &reference.name.text,
                parameters.len(),
                reference.arguments.len(),
                reference.name.span,
            );
            for (parameter, argument) in parameters.iter().zip(&reference.arguments) {
                let value = self.checker.expect(argument, &parameter.ty, None);
                let machine = &mut self.checker.machine;
                if machine.constants.iter().rev().any(|constant| constant.id == parameter.id) {
                    machine.properties.push(Formula {
                        span: argument.span,
                        ..Formula::predicate(Op::Equal, [parameter.formula(), value])
                    });
                }
            }
        }
    }

    /// A deferred set takes only its size from its value.
    fn values(&mut self, clauses: &Clauses) {
        for (name, value) in &clauses.values {
            let span = name.span.to(value.span);
            let target = Expr::new(ExprKind::Name(name.text.clone()), name.span);
            let mut sides = [&target, value].map(|side| self.checker.expression(side, None));
            if matches!(sides[0].head, Head::Carrier(_)) {
                sides = sides.map(|side| self.checker.apply(Op::Card, vec![side], span));
            }
            let equation = self.checker.apply(Op::Equal, sides.into(), span);
            self.checker.machine.properties.push(equation);
        }
    }

    fn scopes(&mut self, loaded: &Loaded) {
        for (name, definition) in &loaded.definitions {
            if let Some(Entity::Term(set)) = name.strip_prefix("scope_").and_then(|set| self.checker.globals.get(set))
                && let (&Head::Carrier(id), Some(body)) = (&set.head, &definition.formula)
            {
                self.checker.machine.carriers[id.0 as usize].scope = Some(match &body.kind {
                    ExprKind::Op(Op::SetOf, names) => Formula::integer(names.len(), body.span),
                    _ => self.checker.expression(body, None),
                });
            }
        }
    }
}
