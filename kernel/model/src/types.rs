//! B's types.

use std::sync::Arc;

/// An index into [`crate::Machine::carriers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CarrierId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Predicate,
    Bool,
    Integer,
    Real,
    Text,
    /// A deferred or enumerated set.
    Given(CarrierId),
    /// An index into [`crate::Machine::free_types`].
    Free(usize),
    Pair(Arc<(Type, Type)>),
    Set(Arc<Type>),
    /// Sorted by field name.
    Record(Arc<[(Arc<str>, Type)]>),
    /// Not inferred yet. A finished machine has none.
    Open(u32),
}

impl Type {
    pub fn pair(left: Type, right: Type) -> Type {
        Type::Pair(Arc::new((left, right)))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn relation(left: Type, right: Type) -> Type {
        Type::set(Type::pair(left, right))
    }

    pub fn element(&self) -> Option<&Type> {
        if let Type::Set(element) = self { Some(element) } else { None }
    }

    pub fn sides(&self) -> Option<(&Type, &Type)> {
        if let Type::Pair(pair) = self { Some((&pair.0, &pair.1)) } else { None }
    }

    pub fn fields(&self) -> &[(Arc<str>, Type)] {
        if let Type::Record(fields) = self { fields } else { &[] }
    }

    /// The same shape, with `change` applied to each direct part.
    pub(crate) fn map(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Pair(pair) => Type::pair(change(&pair.0), change(&pair.1)),
            Type::Set(element) => Type::set(change(element)),
            Type::Record(fields) => Type::Record(fields.iter().map(|(name, ty)| (name.clone(), change(ty))).collect()),
            simple => simple.clone(),
        }
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let sides = self.sides().into_iter().flat_map(<[_; 2]>::from);
        sides.chain(self.element()).chain(self.fields().iter().map(|(_, ty)| ty))
    }
}
