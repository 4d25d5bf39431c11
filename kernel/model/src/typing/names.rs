//! What names stand for, and the scopes that hold them.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Carrier, CarrierId, Formula, Head, Type, Variable};

/// In the order of declaration.
pub(crate) type ByName<T> = IndexMap<Arc<str>, T, FxBuildHasher>;

pub(crate) type Names = ByName<Entity>;

#[derive(Clone)]
pub(crate) enum Entity {
    /// Anything that cannot be assigned here.
    Constant(Variable),
    Variable(Variable),
    Term(Formula),
}

impl Entity {
    /// The names that a set declaration introduces.
    pub fn of_carrier(id: CarrierId, carrier: &Carrier) -> Vec<(Arc<str>, Entity)> {
        let term = |head, ty| Entity::Term(Formula::new(head, Vec::new(), ty, carrier.span));
        let elements = (0..).zip(carrier.elements.iter().flatten());
        let elements = elements.map(|(index, name)| (name.clone(), term(Head::Element(id, index), Type::Given(id))));
        [(carrier.name.clone(), term(Head::Carrier(id), Type::set(Type::Given(id))))]
            .into_iter()
            .chain(elements)
            .collect()
    }

    /// Each variable under its own name.
    pub fn named<'a>(
        variables: impl IntoIterator<Item = &'a Variable>,
        entity: fn(Variable) -> Entity,
    ) -> impl Iterator<Item = (Arc<str>, Entity)> {
        variables.into_iter().map(move |variable| (variable.name.clone(), entity(variable.clone())))
    }

    pub fn formula(&self) -> Formula {
        match self {
            Entity::Constant(variable) | Entity::Variable(variable) => variable.formula(),
            Entity::Term(formula) => formula.clone(),
        }
    }
}

/// Nested scopes, in which a name hides those that were added before it.
#[derive(Default)]
pub(crate) struct Locals {
    /// The innermost last, each with the position of the one that it hides.
    stack: Vec<(Arc<str>, Entity, Option<usize>)>,
    visible: FxHashMap<Arc<str>, usize>,
}

impl Locals {
    pub fn get(&self, name: &str) -> Option<&Entity> {
        self.visible.get(name).map(|&at| &self.stack[at].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &Entity)> {
        self.stack.iter().map(|(name, entity, _)| (name, entity))
    }

    /// Returns what to give to [`Self::leave`].
    pub fn enter(&mut self, entities: impl IntoIterator<Item = (Arc<str>, Entity)>) -> usize {
        let outer = self.stack.len();
        for (name, entity) in entities {
            let hidden = self.visible.insert(name.clone(), self.stack.len());
            self.stack.push((name, entity, hidden));
        }
        outer
    }

    pub fn leave(&mut self, outer: usize) {
        for (name, _, hidden) in self.stack.drain(outer..).rev() {
            match hidden {
                Some(at) => self.visible.insert(name, at),
                None => self.visible.remove(&name),
            };
        }
    }
}
