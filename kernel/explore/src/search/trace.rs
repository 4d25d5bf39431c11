//! Rebuilds the trace to a stored state. Only parents are stored, so each step is found again by running the routines.

use itertools::Itertools;
use skep_eval::{Action, Flow, Frame, Model};
use skep_model::Variable;
use skep_value::{Fault, Result, Value};

use super::space::Space;
use super::symmetry::{Renaming, rename};
use crate::{Stage, State, Step};

/// Only the step of a given trace may not be found again: it can have a value that the user typed.
pub(super) fn untried() -> Fault {
    Fault::cut("this step has a value outside the window of a cut")
}

impl Space {
    pub(super) fn trace(&self, id: u32) -> Result<Vec<Step>> {
        let (system, model) = (&self.system, self.system.layout.model());
        let mut path = std::iter::successors(Some(id), |&id| self.parent(id)).collect_vec();
        let origin = path.pop().unwrap_or(id);
        let (mut source, mut frame) = (system.unpack(self.store.get(origin)), system.frame(self.store.get(origin)));
        let set_up = Step {
            action: Action::SetUp,
            arguments: source.constants().to_vec(),
            outputs: Vec::new(),
            target: source.clone(),
        };
        let mut steps = Vec::from_iter(self.follows_set_up.then_some(set_up));
        let (count, mut renamings) = (system.layout.slots().len(), Vec::new());
        for &next in path.iter().rev() {
            let operations = model
                .machine()
                .operation_ids()
                .zip(&system.operations)
                .map(|(id, it)| (Action::Operation(id), &it.routine));
            let routines = if source.stage() == Stage::Initialised {
                operations.collect()
            } else {
                vec![(Action::Initialise, &system.initialisation)]
            };
            let (wanted, mut found) = (system.frame(self.store.get(next)).slots, None);
            for (action, routine) in routines {
                routine.run(&mut frame, |frame| {
                    // With symmetry, the stored state is a renaming of a successor of the stored parent.
                    let (reached, renamed) = system.representative(&frame.slots[..count])?;
                    if *reached == wanted {
                        found = Some((
                            Step::read(
                                model,
                                action,
                                routine,
                                frame,
                                &source,
                                &frame.slots[system.first_variable..count],
                            ),
                            renamed,
                        ));
                    }
                    Ok(if found.is_some() { Flow::Stop } else { Flow::Continue })
                })?;
                if found.is_some() {
                    break;
                }
            }
            let (step, renamed) = found.ok_or_else(untried)?;
            steps.push(step);
            renamings.push(renamed);
            (source, frame) = (system.unpack(self.store.get(next)), Frame::new(wanted));
        }
        // Each step is renamed by its own renaming and by all the later ones, so that the trace ends in the stored state.
        let mut later: Option<Renaming> = None;
        for step in steps.iter_mut().rev() {
            if let Some(own) = renamings.pop().flatten() {
                later = Some(later.map_or(own.clone(), |later| compose(&own, &later)));
            }
            if let Some(renaming) = &later {
                *step = renamed_step(model, step, renaming)?;
            }
        }
        Ok(steps)
    }
}

fn compose(first: &Renaming, second: &Renaming) -> Renaming {
    first.iter().zip(second).map(|(first, second)| first.iter().map(|&index| second[index]).collect()).collect()
}

fn renamed_step(model: &Model, step: &Step, renaming: &Renaming) -> Result<Step> {
    // What cannot be renamed is a fixed constant, which every renaming leaves as it is.
    let one = |(value, name): (&Value, &Variable)| {
        rename(value, &name.ty, renaming).or_else(|fault| fault.recoverable().map(|_| value.clone()))
    };
    let all = |values: &[Value], names: &[Variable]| values.iter().zip(names).map(one).collect::<Result<Vec<_>>>();
    let (machine, signature) = (model.machine(), model.signature(step.action));
    let mut target = State::with_constants(all(step.target.constants(), &machine.constants)?);
    if step.target.stage() == Stage::Initialised {
        target = target.with_variables(&all(step.target.variables(), &machine.variables)?);
    }
    Ok(Step {
        action: step.action,
        arguments: all(&step.arguments, signature.parameters)?,
        outputs: all(&step.outputs, signature.outputs)?,
        target,
    })
}
