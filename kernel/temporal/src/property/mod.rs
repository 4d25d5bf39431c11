//! A temporal formula, typed against a model.

mod assertions;
mod atoms;
mod fairness;
mod parser;
mod quantifier;
mod scanner;
mod words;

use std::sync::Arc;

use indexmap::IndexMap;
use skep_eval::Model;
use skep_model::{Formula, OperationId, Report, Variable};
use skep_syntax::{Source, Span, with_deep_stack};

pub use assertions::{Assertion, assertions};
use quantifier::Bindings;
pub use words::{TEMPLATES, Template};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Logic {
    #[default]
    Ltl,
    Ctl,
}

impl Logic {
    pub fn name(self) -> &'static str {
        match self {
            Logic::Ltl => "LTL",
            Logic::Ctl => "CTL",
        }
    }
}

/// A subformula. Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PartId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AtomId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Constant(bool),
    Atom(AtomId),
    Unary(Unary, PartId),
    Binary(Binary, PartId, PartId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Next,
    Always,
    Eventually,
    Yesterday,
    Historically,
    Once,
    /// `EX`, by a step that makes the atom true if there is one.
    SomeNext(Option<AtomId>),
    AllNext,
    SomeEventually,
    AllEventually,
    SomeAlways,
    AllAlways,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    And,
    Or,
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
    Since,
    Trigger,
    SomeUntil,
    AllUntil,
    /// Between the atoms `e(op)` and `[op]`.
    WeaklyFair,
    StronglyFair,
    /// An implication with fairness on its left.
    Assuming,
}

#[derive(Clone, Debug)]
pub(crate) enum Atom {
    Holds(Formula),
    /// So many of the patterns are enabled.
    Enabled(Vec<Pattern>, Count),
    Taken(Pattern),
    /// A predicate over the variables after the next step, and [`Parts::before`].
    Across(Formula),
    Sink,
    Current,
    Error,
    OneOutput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    None,
    AtMostOne,
    One,
}

/// An operation, and the values that its parameters must have in the state before.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub operation: OperationId,
    /// By the parameter's position.
    pub arguments: Vec<(usize, Formula)>,
    pub text: String,
}

#[derive(Clone)]
struct Part {
    node: Node,
    span: Span,
    bindings: Bindings,
}

#[derive(Clone)]
struct Parts {
    model: Model,
    logic: Logic,
    text: String,
    /// The whole formula is the last.
    parts: Vec<Part>,
    /// Each by its text, and by its B formulas printed in full.
    atoms: IndexMap<(String, Vec<String>), Atom>,
    /// `x$0` for each variable `x`.
    before: Vec<Variable>,
}

/// An LTL or CTL formula about one model. Cheap to clone.
#[derive(Clone)]
pub struct Property(Arc<Parts>);

impl Property {
    /// The spans of its errors point into `text`, which is the last of the report's sources.
    pub fn read(model: &Model, logic: Logic, text: &str) -> Result<Property, Report> {
        let mut sources = model.sources().clone();
        let file = sources.add(Source::new("formula", text));
        let parts = with_deep_stack(|| parser::parse(model, logic, file, &sources[file].text));
        parts.map(|parts| Property(Arc::new(parts))).map_err(|error| Report { sources, diagnostics: vec![error] })
    }

    pub fn model(&self) -> &Model {
        &self.0.model
    }

    pub fn logic(&self) -> Logic {
        self.0.logic
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// A subformula as it was written, with the values of the quantified names around it.
    pub(crate) fn text_of(&self, part: PartId) -> String {
        let Part { node, bindings, .. } = &self.0.parts[part.0];
        match node {
            Node::Atom(atom) => self.atom_text(*atom).to_owned(),
            _ => bindings.spell(self.source_of(part)),
        }
    }

    fn source_of(&self, part: PartId) -> &str {
        &self.0.text[self.0.parts[part.0].span.range()]
    }

    pub(crate) fn root(&self) -> PartId {
        PartId(self.0.parts.len() - 1)
    }

    pub(crate) fn node(&self, part: PartId) -> Node {
        self.0.parts[part.0].node
    }

    /// In the order of their ids.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.0.parts.iter().map(|part| part.node)
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.0.atoms.values()
    }

    pub(crate) fn atom(&self, atom: AtomId) -> &Atom {
        &self.0.atoms[atom.0]
    }

    pub(crate) fn atom_text(&self, atom: AtomId) -> &str {
        self.0.atoms.get_index(atom.0).map_or("", |((text, _), _)| text)
    }

    pub(crate) fn before(&self) -> &[Variable] {
        &self.0.before
    }

    /// A part and all the parts within it, each before its operands.
    pub(crate) fn within(&self, part: PartId) -> Vec<PartId> {
        let (mut found, mut pending) = (Vec::new(), vec![part]);
        while let Some(part) = pending.pop() {
            found.push(part);
            pending.extend(self.node(part).operands().rev());
        }
        found
    }

    pub(crate) fn atoms_within(&self, part: PartId) -> impl Iterator<Item = AtomId> {
        self.within(part)
            .into_iter()
            .filter_map(|it| if let Node::Atom(atom) = self.node(it) { Some(atom) } else { None })
    }

    /// The same formula, with a constant in place of one part.
    pub(crate) fn replacing(&self, part: PartId, truth: bool) -> Property {
        let mut parts = Parts::clone(&self.0);
        parts.parts[part.0].node = Node::Constant(truth);
        Property(Arc::new(parts))
    }

    /// The fairness assumptions at the top, and what is claimed under them.
    pub(crate) fn assumptions_and_claim(&self) -> (Vec<PartId>, PartId) {
        let (mut assumptions, mut claim) = (Vec::new(), self.root());
        while let Node::Binary(Binary::Assuming, fairness, rest) = self.node(claim) {
            assumptions.push(fairness);
            claim = rest;
        }
        (assumptions, claim)
    }
}

impl std::fmt::Debug for Property {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.logic().name(), self.text())
    }
}

impl Node {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = PartId> {
        let operands = match self {
            Node::Constant(_) | Node::Atom(_) => [None, None],
            Node::Unary(_, operand) => [Some(operand), None],
            Node::Binary(_, left, right) => [Some(left), Some(right)],
        };
        operands.into_iter().flatten()
    }

    pub fn is_about_past(self) -> bool {
        use {Binary::*, Unary::*};
        matches!(self, Node::Unary(Yesterday | Once | Historically, _) | Node::Binary(Since | Trigger, ..))
    }
}

impl Atom {
    pub fn patterns(&self) -> &[Pattern] {
        match self {
            Atom::Enabled(patterns, _) => patterns,
            Atom::Taken(pattern) => std::slice::from_ref(pattern),
            _ => &[],
        }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let predicate =
            if let Atom::Holds(predicate) | Atom::Across(predicate) = self { Some(predicate) } else { None };
        self.patterns().iter().flat_map(|pattern| &pattern.arguments).map(|(_, value)| value).chain(predicate)
    }

    /// Whether it speaks of the next step, and so is false where a path ends.
    pub fn is_about_step(&self) -> bool {
        matches!(self, Atom::Taken(_) | Atom::Across(_))
    }
}
