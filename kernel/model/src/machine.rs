//! The flat machine that every later layer works on.

use std::sync::Arc;

use skep_syntax::tree::Definition;
use skep_syntax::{Dialect, Span};

use crate::{Effect, Formula, Statement, Type, Variable};

/// A main machine with everything that it sees, includes and refines merged in.
#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Arc<str>,
    /// How its formulas are printed, and how the user's are read.
    pub dialect: Dialect,
    /// The components that were merged, the main one first.
    pub components: Vec<ComponentNode>,
    pub carriers: Vec<Carrier>,
    pub free_types: Vec<FreeType>,
    /// Machine parameters come in as constants.
    pub constants: Vec<Variable>,
    /// The conjuncts of CONSTRAINTS, PROPERTIES and VALUES.
    pub properties: Vec<Formula>,
    pub variables: Vec<Variable>,
    pub invariant: Vec<Formula>,
    pub assertions: Vec<Formula>,
    pub initialisation: Statement,
    /// The operations on offer.
    pub operations: Vec<Operation>,
    /// Every operation of every component, for calls.
    pub routines: Vec<Operation>,
    /// The refined machines, the most abstract first.
    pub abstractions: Vec<Abstraction>,
    pub goal: Option<Formula>,
    /// States where this is false are left out of a search.
    pub scope: Option<Formula>,
    /// From `HEURISTIC_FUNCTION`: a directed search goes to the least value first.
    pub heuristic: Option<Formula>,
    /// From `SET_PREF_` definitions, without that prefix.
    pub preferences: Vec<(Arc<str>, Formula)>,
    /// The main machine's definitions, which the user's own formulas may use.
    pub definitions: Vec<Arc<Definition>>,
}

impl Machine {
    pub fn empty(name: impl Into<Arc<str>>) -> Self {
        Self {
            name: name.into(),
            dialect: Dialect::Classical,
            components: Vec::new(),
            carriers: Vec::new(),
            free_types: Vec::new(),
            constants: Vec::new(),
            properties: Vec::new(),
            variables: Vec::new(),
            invariant: Vec::new(),
            assertions: Vec::new(),
            initialisation: Statement::skip(Span::default()),
            operations: Vec::new(),
            routines: Vec::new(),
            abstractions: Vec::new(),
            goal: None,
            scope: None,
            heuristic: None,
            preferences: Vec::new(),
            definitions: Vec::new(),
        }
    }

    /// An otherwise empty machine that can print the same types.
    pub(crate) fn types_only(&self) -> Self {
        let (carriers, free_types) = (self.carriers.clone(), self.free_types.clone());
        Self { dialect: self.dialect, carriers, free_types, ..Self::empty(self.name.clone()) }
    }

    /// Whether any formula of the machine has a part that passes the test.
    pub fn any_formula(&self, test: &mut impl FnMut(&Formula) -> bool) -> bool {
        let mut statements: Vec<_> = self.operations.iter().chain(&self.routines).map(|it| &it.body).collect();
        statements.push(&self.initialisation);
        let mut formulas: Vec<_> =
            itertools::chain!(&self.properties, &self.invariant, &self.assertions, &self.goal, &self.scope).collect();
        while let Some(statement) = statements.pop() {
            let (own, inner) = statement.parts();
            formulas.extend(own);
            statements.extend(inner);
        }
        formulas.into_iter().any(|formula| formula.any(test))
    }

    /// Whether a constants state lies between the root and the initial states.
    pub fn has_set_up(&self) -> bool {
        !self.constants.is_empty() || !self.properties.is_empty()
    }

    /// The operation on offer that has this name.
    pub fn operation(&self, name: &str) -> Option<OperationId> {
        self.operations.iter().position(|operation| *operation.name == *name).map(OperationId)
    }

    pub fn operation_ids(&self) -> impl Iterator<Item = OperationId> + use<> {
        (0..self.operations.len()).map(OperationId)
    }
}

/// A machine or a context that is part of a model.
#[derive(Clone, Debug)]
pub struct ComponentNode {
    pub name: Arc<str>,
    /// "machine", "refinement", "implementation" or "context".
    pub kind: &'static str,
    /// Of its name. The path of that source loads the component on its own.
    pub span: Span,
    /// A keyword in lower case, such as "refines", and an index into [`Machine::components`].
    pub links: Vec<(&'static str, usize)>,
}

/// A deferred or enumerated set.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub name: Arc<str>,
    pub span: Span,
    /// `None` for a deferred set.
    pub elements: Option<Vec<Arc<str>>>,
    /// From a `scope_` definition: a size, or an interval of that size.
    pub scope: Option<Formula>,
}

/// An inductive type. Its values are pairs of a constructor's index and its argument, or 0 if it takes none.
#[derive(Clone, Debug)]
pub struct FreeType {
    pub name: Arc<str>,
    pub constructors: Vec<(Arc<str>, Option<Type>)>,
}

/// An index into [`Machine::operations`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OperationId(pub usize);

#[derive(Clone, Debug)]
pub struct Operation {
    pub name: Arc<str>,
    pub span: Span,
    pub description: Option<Arc<str>>,
    pub parameters: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub body: Statement,
}

/// An operation as "for some values that satisfy the guard, do the action".
pub struct Guarded<'a> {
    /// Those of the outermost `ANY`s.
    pub locals: Vec<Variable>,
    pub guard: Vec<Formula>,
    pub action: &'a Statement,
}

impl Statement {
    /// Splits off the outermost `PRE`, `SELECT` and `ANY`.
    pub fn guarded(&self) -> Guarded<'_> {
        let mut guarded = Guarded { locals: Vec::new(), guard: Vec::new(), action: self };
        if let Effect::Precondition(condition, body) = &self.effect {
            guarded.guard = condition.clone().into_conjuncts();
            guarded.action = body;
        }
        while let Effect::Any(variables, condition, body) = &guarded.action.effect {
            guarded.locals.extend_from_slice(variables);
            guarded.guard.extend(condition.clone().into_conjuncts());
            guarded.action = body;
        }
        guarded
    }
}

/// What a refinement dropped from the machine that it refines. An Event-B machine runs with its abstractions, so
/// there these variables are part of the state, and the gluing conjuncts part of the invariant.
#[derive(Clone, Debug)]
pub struct Abstraction {
    pub name: Arc<str>,
    pub variables: Vec<Variable>,
    /// The refinement's invariant conjuncts that mention those variables. They are not checked.
    pub gluing: Vec<Formula>,
    /// In Event-B: each event of the refinement, with an event of this machine that it refines.
    pub refined_events: Vec<(Arc<str>, Arc<str>)>,
}
