//! Decides whether an undefined term matters, where it left a variable without a value.
//!
//! In `n = f(i) & n : S`, an undefined `f(i)` is no error if `S` is empty. The plan cannot see that, since it has no
//! `n` to test. So the other conjuncts are solved for the variables that were left out.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use skep_model::{Formula, Variable, VariableId};
use skep_syntax::Op;
use skep_value::{Result, Value};

use super::Mode;
use super::apart::Plan;
use crate::compile::{Compiler, Operand};
use crate::frame::{Flow, Frame};
use crate::{Layout, Model};

pub(super) struct Residue {
    pub model: Model,
    /// With their slots.
    pub unknowns: Vec<(Variable, usize)>,
    /// Each with the variable that the plan takes from it, if any.
    pub conjuncts: Vec<(Formula, Option<VariableId>)>,
    pub given: Vec<(VariableId, Operand)>,
    /// By the variables that have no value.
    pub plans: Mutex<FxHashMap<Vec<VariableId>, Arc<Plan>>>,
}

/// Whether a formula has an operator that is commonly applied outside its domain.
pub(super) fn is_partial(formula: &Formula) -> bool {
    use Op::{Apply, Divide, Drop, First, Front, IntersectionOf, Last, Max, Min, Modulo, Power, Size, Tail, Take};
    formula.any(&mut |part| {
        matches!(
            part.op(),
            Some(
                Apply
                    | Divide
                    | Modulo
                    | Power
                    | Min
                    | Max
                    | Size
                    | First
                    | Last
                    | Front
                    | Tail
                    | Take
                    | Drop
                    | IntersectionOf
            )
        )
    })
}

impl Residue {
    /// Whether some conjunct is false, whatever values the variables without one take.
    pub fn is_refuted(&self, frame: &mut Frame) -> Result<bool> {
        let is_missing = |(_, slot): &&(Variable, usize)| frame.slots[*slot] == Value::Unset;
        let missing: Vec<_> = self.unknowns.iter().filter(is_missing).map(|(variable, _)| variable.clone()).collect();
        if missing.is_empty() {
            return Ok(false);
        }
        let key = missing.iter().map(|variable| variable.id).collect();
        let plan = self
            .plans
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert_with(|| Arc::new(self.plan(&missing)))
            .clone();
        let mut inputs: Vec<_> = self.unknowns.iter().map(|(_, slot)| frame.slots[*slot].clone()).collect();
        inputs.extend(self.given.iter().map(|(_, operand)| operand.value(frame).unwrap_or_default()));
        let mut is_possible = false;
        let gaps = plan.solver.solve(&mut plan.frame(inputs), Mode::Exact, &mut |_| {
            is_possible = true;
            Ok(Flow::Stop)
        })?;
        Ok(!is_possible && gaps.is_empty())
    }

    fn plan(&self, missing: &[Variable]) -> Plan {
        let layout = Layout::closed(&self.model);
        let mut compiler = Compiler::new(&layout);
        for id in self.unknowns.iter().map(|(variable, _)| variable.id).chain(self.given.iter().map(|(id, _)| *id)) {
            compiler.bind(id);
        }
        // The conjunct that failed is the source of a missing variable, and needs no other missing one.
        let is_kept = |(conjunct, source): &&(Formula, Option<VariableId>)| {
            missing.iter().any(|it| Some(it.id) != *source && conjunct.mentions(it.id))
        };
        let conjuncts = self.conjuncts.iter().filter(is_kept).map(|(conjunct, _)| conjunct.clone()).collect();
        compiler.scoped(missing.iter().map(|it| it.id), |compiler| Plan::new(compiler, missing, conjuncts))
    }
}
