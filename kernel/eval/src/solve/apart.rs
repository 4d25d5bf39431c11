//! Plans that are made on their own, and run in a frame of their own.

use std::sync::OnceLock;

use skep_model::{Formula, Variable, VariableId};
use skep_value::{Control, Result, Value};

use super::{Search, Solver};
use crate::compile::{Compiler, Operand, ids};
use crate::frame::{Flow, Frame};
use crate::{Layout, Model};

pub(super) struct Plan {
    pub solver: Solver,
    /// Where each unknown is when a solution is found.
    pub unknowns: Vec<usize>,
    slots: usize,
}

impl Plan {
    /// The compiler has bound the inputs, and nothing else.
    pub fn new(compiler: &mut Compiler, unknowns: &[Variable], conjuncts: Vec<Formula>) -> Self {
        let (solver, ()) = compiler.solver(unknowns, conjuncts, |_| ());
        Self { solver, unknowns: ids(unknowns).map(|id| compiler.slot(id)).collect(), slots: compiler.slots }
    }

    pub fn frame(&self, inputs: Vec<Value>) -> Frame {
        let mut frame = Frame::new(inputs);
        frame.reserve(self.slots);
        frame
    }
}

/// A conjunction whose planning was interrupted. The code may outlive that job, so its first run plans it after all.
pub(super) struct Postponed {
    pub model: Model,
    pub unknowns: Vec<Variable>,
    /// Where the caller expects them.
    pub slots: Vec<usize>,
    pub conjuncts: Vec<Formula>,
    pub given: Vec<(VariableId, Operand)>,
    pub recursive: Option<VariableId>,
    pub plan: OnceLock<Plan>,
}

impl Postponed {
    fn plan(&self) -> Result<&Plan> {
        if let Some(plan) = self.plan.get() {
            return Ok(plan);
        }
        Control::checkpoint()?;
        let mut layout = Layout::closed(&self.model);
        for (id, operand) in &self.given {
            if let Operand::Known(value) = operand {
                layout.know(*id, value.clone());
            }
        }
        let mut compiler = Compiler::new(&layout);
        self.inputs().for_each(|(id, _)| _ = compiler.bind(*id));
        compiler.recursive = self.recursive;
        let plan = Plan::new(&mut compiler, &self.unknowns, self.conjuncts.clone());
        Control::checkpoint().map(|()| self.plan.get_or_init(|| plan))
    }

    fn inputs(&self) -> impl Iterator<Item = &(VariableId, Operand)> {
        self.given.iter().filter(|(_, operand)| !matches!(operand, Operand::Known(_)))
    }

    /// This is the whole of the search.
    #[cold]
    pub fn solve(&self, search: &mut Search, frame: &mut Frame) -> Result<Flow> {
        let plan = self.plan()?;
        let mut own = plan.frame(self.inputs().map(|(_, operand)| operand.value(frame).unwrap_or_default()).collect());
        search.gaps = plan.solver.solve(&mut own, search.mode, &mut |own| {
            self.slots.iter().zip(&plan.unknowns).for_each(|(&to, &from)| frame.slots[to] = own.slots[from].clone());
            (search.found)(frame)
        })?;
        Ok(Flow::Stop)
    }
}
