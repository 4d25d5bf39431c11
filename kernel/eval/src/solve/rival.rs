//! The SAT route. When enumeration has found nothing for a while, a SAT solver takes turns with it.
//!
//! Whichever finishes first ends the search, so neither a hard circuit nor a large space costs much more than the
//! better method alone. The circuit only proposes values; a plan confirms them.

use skep_circuit::{Circuit, translated};
use skep_model::{Formula, Variable, VariableId};
use skep_value::control::{progress, tick, with_allowance};
use skep_value::{Result, Set, Value};

use super::apart::Plan;
use super::candidates::{Target, Unknowns};
use super::choice::Domain;
use super::{Ground, Search};
use crate::compile::{Compiler, Operand, ids};
use crate::frame::{Flow, Frame};
use crate::{Layout, Model};

/// Enumeration may go this many steps without a solution before the first turn. Each turn doubles that.
const PATIENCE: u32 = 1 << 18;

/// The part of a plan that starts at its first enumeration.
pub(super) struct Rival {
    pub model: Model,
    pub unknowns: Unknowns,
    pub conjuncts: Vec<Formula>,
    /// The other names in the conjuncts.
    pub given: Vec<(VariableId, Operand)>,
    /// Where the caller expects the unknowns, and the caches that depend on them.
    pub slots: Vec<usize>,
    pub caches: Vec<usize>,
}

/// One run of the rival beside one run of the plan.
pub(super) struct Race<'a> {
    rival: &'a Rival,
    patience: u32,
    /// The progress at which the next turn is due.
    due: u64,
    /// The plan solves the conjuncts once the circuit's inputs are given.
    prepared: Option<Box<(Circuit<'a>, Plan)>>,
}

impl<'a> Race<'a> {
    pub fn new(rival: &'a Rival) -> Self {
        let due = if rival.model.preferences().prefers_sat { 0 } else { progress() + u64::from(PATIENCE) };
        Self { rival, patience: PATIENCE, due, prepared: None }
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        progress() >= self.due
    }

    pub fn postpone(&mut self) {
        self.due = progress() + u64::from(self.patience);
    }

    /// Takes one turn, or as many as needed if `alone`. Gives `None` if the conjuncts have no circuit, and otherwise
    /// whether enumeration must go on.
    pub fn turn(&mut self, search: &mut Search, frame: &mut Frame, alone: bool) -> Result<Option<Flow>> {
        let alone = alone || self.rival.model.preferences().prefers_sat;
        let allowance = if alone { u32::MAX } else { self.patience.saturating_mul(2) };
        let end = progress() + u64::from(allowance);
        while alone || progress() < end {
            tick()?;
            let step = with_allowance(allowance, || {
                if self.prepared.is_none() {
                    self.prepared = self.rival.prepare(frame)?.map(Box::new);
                }
                self.prepared.as_mut().map(|prepared| prepared.0.next_solution()).transpose()
            });
            let (inputs, confirmation) = match (step, &self.prepared) {
                (Ok(Some(Some(inputs))), Some(prepared)) => (inputs, &prepared.1),
                (Ok(Some(_)), _) => return Ok(Some(Flow::Stop)),
                (Ok(None), _) => return Ok(None),
                (Err(fault), _) if fault.clone().recoverable().is_ok() => return Ok(None),
                (Err(fault), _) if alone => return Err(fault),
                (Err(_), _) => break,
            };
            if self.rival.confirm(confirmation, inputs, search, frame)? == Flow::Stop {
                return Ok(Some(Flow::Stop));
            }
        }
        self.patience = self.patience.saturating_mul(2);
        self.postpone();
        Ok(Some(Flow::Continue))
    }
}

impl Rival {
    fn layout(&self, frame: &mut Frame) -> Result<Layout> {
        let mut layout = Layout::closed(&self.model);
        self.given.iter().try_for_each(|(id, operand)| operand.value(frame).map(|value| layout.know(*id, value)))?;
        Ok(layout)
    }

    fn prepare(&self, frame: &mut Frame) -> Result<Option<(Circuit<'_>, Plan)>> {
        let (layout, unknowns) = (self.layout(frame)?, Vec::from_iter(self.unknowns.values().cloned()));
        let mut circuit = Circuit::new(&unknowns, Ground::knowing(self.layout(frame)?));
        let definition = |variable| {
            let target = Target { variable, unknowns: &self.unknowns };
            self.conjuncts
                .iter()
                .filter_map(|conjunct| target.equated(conjunct))
                .find(|value| !value.mentions(variable.id))
        };
        let (derived, free): (Vec<_>, Vec<_>) =
            self.unknowns.values().partition(|variable| definition(variable).is_some());
        for variable in free.into_iter().chain(derived) {
            let defined = definition(variable).map_or(Ok(None), |value| translated(circuit.define(variable, value)))?;
            if defined.is_none() {
                translated(self.domain(variable, &layout).and_then(|domain| circuit.declare(variable, &domain)))?;
            }
        }
        let inputs = Vec::from_iter(circuit.inputs().cloned());
        if inputs.is_empty() {
            return Ok(None);
        }
        self.conjuncts.iter().try_for_each(|conjunct| circuit.require(conjunct))?;
        let mut compiler = Compiler::new(&layout);
        ids(&inputs).for_each(|id| _ = compiler.bind(id));
        let rest = Vec::from_iter(unknowns.iter().filter(|unknown| !inputs.contains(unknown)).cloned());
        let mut plan = Plan::new(&mut compiler, &rest, self.conjuncts.clone());
        plan.unknowns = ids(&unknowns).map(|id| compiler.slot(id)).collect();
        Ok(Some((circuit, plan)))
    }

    /// A set that holds every value of the variable, whatever the other unknowns are.
    fn domain(&self, variable: &Variable, layout: &Layout) -> Result<Set> {
        let target = Target { variable, unknowns: &self.unknowns };
        let about: Vec<_> = self.conjuncts.iter().filter(|conjunct| conjunct.mentions(variable.id)).collect();
        let mut compiler = Compiler::new(layout);
        let plain = about
            .iter()
            .filter_map(|conjunct| target.hint(conjunct))
            .filter(|hint| !super::candidates::solves_apart(hint));
        let hints: Vec<_> = plain.chain(target.joint_space(&about)).map(|hint| compiler.operand(&hint)).collect();
        let arithmetic: Vec<_> =
            self.conjuncts.iter().filter(|conjunct| super::bounds::is_arithmetic(conjunct)).collect();
        let bounds = (variable.ty == skep_model::Type::Integer).then(|| compiler.bounds(target, &arithmetic)).flatten();
        let (mut frame, mut domain) = (Frame::new(vec![Value::Unset; compiler.slots]), Domain::default());
        domain.consult(&hints, &mut frame)?;
        domain.narrow(self.model.universe(&variable.ty), false)?;
        if let Some(bounds) = bounds {
            domain.narrow(bounds.range(domain.source.as_ref().and_then(Set::bounds), &mut frame)?, false)?;
        }
        Ok(domain.source.unwrap_or(Set::EMPTY))
    }

    /// Passes on the solutions that have these inputs.
    fn confirm(&self, confirmation: &Plan, inputs: Vec<Value>, search: &mut Search, frame: &mut Frame) -> Result<Flow> {
        let (mut own, mut flow) = (confirmation.frame(inputs), Flow::Continue);
        let gaps = confirmation.solver.solve(&mut own, search.mode, &mut |own| {
            // The enumeration is paused in the middle, and goes on with its own values.
            let paused: Vec<_> = self
                .slots
                .iter()
                .chain(&self.caches)
                .map(|&slot| (slot, std::mem::take(&mut frame.slots[slot])))
                .collect();
            self.slots
                .iter()
                .zip(&confirmation.unknowns)
                .for_each(|(&to, &from)| frame.slots[to] = own.slots[from].clone());
            let result = (search.found)(frame);
            paused.into_iter().for_each(|(slot, value)| frame.slots[slot] = value);
            result.inspect(|next| flow = *next)
        })?;
        for fault in gaps.0 {
            if search.gap(fault)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(flow)
    }
}
