//! LTL cut down to seven operators and negation, with equal terms shared.

use std::ops::Not;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::property::{AtomId, Binary, Node, PartId, Property, Unary};

/// The index of a core, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(u32);

impl Term {
    pub const TRUE: Term = Term(0);
    pub const FALSE: Term = Term(1);

    pub fn number(self) -> u32 {
        self.0
    }
}

impl Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        Term(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Core {
    True,
    Atom(AtomId),
    And(Term, Term),
    Next(Term),
    Until(Term, Term),
    Yesterday(Term),
    Since(Term, Term),
}

struct About {
    /// The terms whose truth one step ago it can depend on.
    recalled: Box<[Term]>,
    is_propositional: bool,
}

pub(super) struct Terms(IndexMap<Core, About, FxBuildHasher>);

impl Terms {
    /// All the terms of a property, and that of one part.
    pub fn of(property: &Property, part: PartId) -> (Terms, Term) {
        let mut terms = Terms(IndexMap::default());
        terms.add(Core::True);
        let mut made: Vec<Term> = Vec::new();
        for node in property.nodes() {
            made.push(match node {
                Node::Constant(true) => Term::TRUE,
                Node::Constant(false) => Term::FALSE,
                Node::Atom(atom) => terms.add(Core::Atom(atom)),
                Node::Unary(operator, f) => terms.unary(operator, made[f.0]),
                Node::Binary(operator, f, g) => terms.binary(operator, made[f.0], made[g.0]),
            });
        }
        (terms, made[part.0])
    }

    /// Its core, and whether it is that rather than its negation.
    pub fn view(&self, term: Term) -> (Core, bool) {
        (*self.entry(term).0, term.0 & 1 == 0)
    }

    pub fn recalled(&self, term: Term) -> &[Term] {
        &self.entry(term).1.recalled
    }

    pub fn is_propositional(&self, term: Term) -> bool {
        self.entry(term).1.is_propositional
    }

    fn entry(&self, term: Term) -> (&Core, &About) {
        self.0.get_index(term.0 as usize / 2).expect("a term has a core")
    }

    fn add(&mut self, core: Core) -> Term {
        let term = Term(2 * self.0.get_index_of(&core).unwrap_or(self.0.len()) as u32);
        let (operands, own) = match core {
            Core::True | Core::Atom(_) => (vec![], None),
            Core::Next(f) => (vec![f], None),
            Core::Yesterday(f) => (vec![f], Some(f)),
            Core::And(f, g) | Core::Until(f, g) => (vec![f, g], None),
            Core::Since(f, g) => (vec![f, g], Some(term)),
        };
        let recalled = operands.iter().flat_map(|&f| self.recalled(f)).copied().chain(own).unique().collect();
        let is_propositional = matches!(core, Core::True | Core::Atom(_) | Core::And(..))
            && operands.iter().all(|&operand| self.is_propositional(operand));
        self.0.insert(core, About { recalled, is_propositional });
        term
    }

    fn and(&mut self, f: Term, g: Term) -> Term {
        match (f.min(g), f.max(g)) {
            (Term::TRUE, other) => other,
            (Term::FALSE, _) => Term::FALSE,
            _ if f == g => f,
            (f, g) => self.add(Core::And(f, g)),
        }
    }

    fn or(&mut self, f: Term, g: Term) -> Term {
        !self.and(!f, !g)
    }

    /// "Until" or "since", whichever `core` makes.
    fn stretch(&mut self, core: fn(Term, Term) -> Core, f: Term, g: Term) -> Term {
        let is_repeated =
            matches!(self.view(g), (inner @ (Core::Until(_, h) | Core::Since(_, h)), true) if inner == core(f, h));
        if f == Term::FALSE || g <= Term::FALSE || is_repeated { g } else { self.add(core(f, g)) }
    }

    fn unary(&mut self, operator: Unary, f: Term) -> Term {
        match operator {
            Unary::Not => !f,
            Unary::Next => self.add(Core::Next(f)),
            Unary::Yesterday => self.add(Core::Yesterday(f)),
            Unary::Eventually => self.stretch(Core::Until, Term::TRUE, f),
            Unary::Always => !self.stretch(Core::Until, Term::TRUE, !f),
            Unary::Once => self.stretch(Core::Since, Term::TRUE, f),
            Unary::Historically => !self.stretch(Core::Since, Term::TRUE, !f),
            _ => unreachable!("an LTL formula has no path quantifier"),
        }
    }

    fn recurs(&mut self, f: Term) -> Term {
        let eventually = self.unary(Unary::Eventually, f);
        self.unary(Unary::Always, eventually)
    }

    fn binary(&mut self, operator: Binary, f: Term, g: Term) -> Term {
        let (either, or) = match operator {
            Binary::And => return self.and(f, g),
            Binary::Until => return self.stretch(Core::Until, f, g),
            Binary::Release => return !self.stretch(Core::Until, !f, !g),
            Binary::Since => return self.stretch(Core::Since, f, g),
            Binary::Trigger => return !self.stretch(Core::Since, !f, !g),
            Binary::WeakUntil => {
                let neither = self.and(!f, !g);
                return !self.stretch(Core::Until, !g, neither);
            }
            Binary::Or => (f, g),
            Binary::Implies | Binary::Assuming => (!f, g),
            Binary::Equivalent => (self.and(f, g), self.and(!f, !g)),
            Binary::WeaklyFair => (self.recurs(!f), self.recurs(g)),
            Binary::StronglyFair => (!self.recurs(f), self.recurs(g)),
            Binary::SomeUntil | Binary::AllUntil => unreachable!("an LTL formula has no path quantifier"),
        };
        self.or(either, or)
    }
}
