//! Translates typed formulas over finite domains to Boolean circuits, and finds their solutions with a SAT solver.
//!
//! A circuit may allow more than its formula does, but never less: an atom that is undefined or does not translate
//! becomes a free input. So "no solution" is final, and each solution must be confirmed by the evaluator.

mod binder;
mod gates;
mod number;
mod sets;
mod term;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use skep_model::{Formula, Variable, VariableId, VariableSet};
use skep_value::{Fault, Result, Set, Value};

use gates::{Gates, Lit};
use term::Term;

/// Evaluates the parts of a formula that no input affects.
pub trait Evaluator {
    /// `bound` has the values of the formula's quantified names, in the same order on each call. The formula stays
    /// at its address for as long as the circuit lives, so that address can key a cache.
    fn value(&mut self, formula: &Formula, bound: &[(VariableId, Value)]) -> Result<Value>;
}

pub struct Circuit<'a> {
    gates: Gates,
    evaluator: Box<dyn Evaluator + 'a>,
    /// What the unknown and the quantified names stand for.
    names: FxHashMap<VariableId, Term>,
    inputs: Vec<(Variable, Term)>,
    /// When the term being translated is well defined.
    defined: Lit,
    free: FxHashMap<*const Formula, Rc<VariableSet>>,
    unrollings: FxHashMap<*const Formula, Rc<binder::Unrolling<'a>>>,
}

fn untranslatable() -> Fault {
    Fault::cut("this has no circuit")
}

impl<'a> Circuit<'a> {
    /// Until they are declared or defined, the unknowns make any atom that mentions them free.
    pub fn new(unknowns: &[Variable], evaluator: impl Evaluator + 'a) -> Self {
        let gates = Gates::new();
        Self {
            defined: gates.truth(true),
            gates,
            evaluator: Box::new(evaluator),
            names: unknowns.iter().map(|unknown| (unknown.id, Term::Opaque)).collect(),
            inputs: Vec::new(),
            free: FxHashMap::default(),
            unrollings: FxHashMap::default(),
        }
    }

    /// Makes an unknown an input that ranges over at least `domain`. A cut if that is too large.
    pub fn declare(&mut self, unknown: &Variable, domain: &Set) -> Result<()> {
        let term = self.input(domain, &unknown.ty)?;
        self.names.insert(unknown.id, term.clone());
        self.inputs.push((unknown.clone(), term));
        Ok(())
    }

    /// Lets an unknown stand for a term over the inputs. A cut if that does not translate, or may be undefined.
    pub fn define(&mut self, unknown: &Variable, value: &'a Formula) -> Result<()> {
        let (term, defined) = self.with_definedness(|circuit| circuit.term(value))?;
        if defined != self.gates.truth(true) {
            return Err(untranslatable());
        }
        self.names.insert(unknown.id, term);
        Ok(())
    }

    /// Fails only when interrupted.
    pub fn require(&mut self, predicate: &'a Formula) -> Result<()> {
        let holds = self.predicate(predicate)?;
        self.gates.require([holds]);
        Ok(())
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Variable> {
        self.inputs.iter().map(|(variable, _)| variable)
    }

    /// Values for the inputs that no earlier call gave, or `None` if there are no more. It can be called again after
    /// an interruption, and keeps what it has learnt.
    pub fn next_solution(&mut self) -> Result<Option<Vec<Value>>> {
        if !self.gates.solve()? {
            return Ok(None);
        }
        let mut reasons = Vec::new();
        let values = self.inputs.iter().map(|(_, term)| term.read(&self.gates, &mut reasons)).collect();
        self.gates.require(reasons.into_iter().map(|lit| !lit));
        Ok(Some(values))
    }
}
