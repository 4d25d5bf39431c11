//! Syntax trees. Predicates and expressions share one tree; typing tells them apart.

use std::sync::Arc;

use dashu_int::IBig;

use crate::{Binder, Op, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// May hold dots, as in `left.lamp`.
    pub text: Arc<str>,
    pub span: Span,
    /// From a `desc` pragma.
    pub description: Option<Arc<str>>,
}

impl Name {
    pub fn new(text: impl Into<Arc<str>>, span: Span) -> Self {
        Self { text: text.into(), span, description: None }
    }
}

/// What `label` and `desc` pragmas say about a formula.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub label: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
    /// Set by the `symbolic` pragma: do not expand this set.
    pub symbolic: bool,
    /// Of a predicate: once it has taken too long, it is given up as unknown.
    pub is_rationed: bool,
    /// Of an asserted predicate: what it means for the model if this is false.
    pub breach: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub note: Option<Arc<Note>>,
    pub is_bracketed: bool,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, note: None, is_bracketed: false }
    }

    pub fn as_name(&self) -> Option<Name> {
        let ExprKind::Name(text) = &self.kind else { return None };
        Some(Name::new(text.clone(), self.span))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(IBig),
    Real(f64),
    Text(Arc<str>),
    Name(Arc<str>),
    /// `x$0`
    Previous(Arc<str>),
    Op(Op, Vec<Expr>),
    /// A function application, or a call of a definition or a library function.
    Call(Box<Expr>, Vec<Expr>),
    /// The constraint, then the body if the binder has one.
    Bind(Binder, Vec<Name>, Vec<Expr>),
    /// `rec(..)` or `struct(..)`.
    Fields(Op, Vec<(Name, Expr)>),
    Field(Box<Expr>, Name),
    /// `[x := E] P`
    Substituted(Vec<(Name, Expr)>, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Skip,
    Assign(Vec<Expr>, Vec<Expr>),
    BecomesIn(Vec<Expr>, Expr),
    BecomesSuch(Vec<Expr>, Expr),
    Parallel(Vec<Stmt>),
    Sequence(Vec<Stmt>),
    Precondition(Expr, Box<Stmt>),
    Assert(Expr, Box<Stmt>),
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Select(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Case(Expr, Vec<(Vec<Expr>, Stmt)>, Option<Box<Stmt>>),
    Choice(Vec<Stmt>),
    /// `ANY` and `LET`.
    Any(Vec<Name>, Expr, Box<Stmt>),
    Var(Vec<Name>, Box<Stmt>),
    While {
        condition: Box<Expr>,
        body: Box<Stmt>,
        invariant: Box<Expr>,
        variant: Box<Expr>,
    },
    /// A call of an operation or a definition.
    Call {
        outputs: Vec<Expr>,
        name: Name,
        arguments: Vec<Expr>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComponentKind {
    #[default]
    Machine,
    Refinement,
    Implementation,
}

/// A machine, a refinement or an implementation.
#[derive(Clone, Debug)]
pub struct Component {
    pub kind: ComponentKind,
    pub name: Name,
    pub parameters: Vec<Name>,
    pub clauses: Clauses,
}

#[derive(Clone, Debug, Default)]
pub struct Clauses {
    pub refines: Option<Reference>,
    pub references: Vec<(Link, Reference)>,
    pub promotes: Vec<Name>,
    pub constraints: Option<Expr>,
    pub sets: Vec<SetDeclaration>,
    pub free_types: Vec<FreeType>,
    pub concrete_constants: Vec<Name>,
    pub abstract_constants: Vec<Name>,
    pub properties: Option<Expr>,
    pub values: Vec<(Name, Expr)>,
    pub concrete_variables: Vec<Name>,
    pub abstract_variables: Vec<Name>,
    pub invariant: Option<Expr>,
    pub assertions: Vec<Expr>,
    pub initialisation: Option<Stmt>,
    pub operations: Vec<Operation>,
    pub local_operations: Vec<Operation>,
    pub definitions: Definitions,
    /// From `package` and `import-package` pragmas: dotted folder names.
    pub package: Option<Arc<str>>,
    pub imported_packages: Vec<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Sees,
    Uses,
    Includes,
    Extends,
    Imports,
}

#[derive(Clone, Debug)]
pub struct Reference {
    /// The machine's name, after any renaming prefix.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// From a `file` pragma.
    pub file: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct SetDeclaration {
    pub name: Name,
    /// `None` for a deferred set.
    pub elements: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct FreeType {
    pub name: Name,
    pub constructors: Vec<(Name, Option<Expr>)>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub name: Name,
    pub outputs: Vec<Name>,
    pub parameters: Vec<Name>,
    pub body: Stmt,
}

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub items: Vec<Definition>,
    /// The names of included `.def` files.
    pub files: Vec<Name>,
}

/// A body such as `f(x)` reads both as a formula and as a substitution; the use decides.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub formula: Option<Expr>,
    pub substitution: Option<Stmt>,
}
