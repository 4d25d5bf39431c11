//! Which steps of the two machines count as the same event.

use std::sync::Arc;

use itertools::Itertools;
use skep_eval::{Action, Model};
use skep_model::{Machine, Operation, OperationId, Variable};
use skep_syntax::{Diagnostic, Dialect};
use skep_value::{Result, Value};

use super::is_declared;
use super::lts::Label;
use super::values::Translation;

/// An operation of the refinement with the values of its shared parameters, and then perhaps those of its outputs.
pub(super) type Event = (OperationId, Vec<Value>);

/// How one operation of the refinement shows in the abstraction.
#[derive(Default)]
struct Channel {
    /// Where the shared parameters and the outputs are among its label's values.
    places: Vec<usize>,
    outputs: usize,
    /// The operations that it refines, with their places for the same. None for a new operation.
    refined: Vec<(OperationId, Vec<usize>)>,
}

pub(super) struct Alphabet {
    channels: Vec<Channel>,
    abstraction: Model,
    pub translation: Translation,
}

fn values_of(operation: &Operation) -> impl Iterator<Item = &Variable> {
    operation.parameters.iter().chain(&operation.outputs)
}

/// An event says which events it refines, level by level. Any other operation refines its namesake.
fn refined_names(machine: &Machine, own: &Operation, abstraction: &str) -> Vec<Arc<str>> {
    let level = machine.abstractions.iter().position(|level| *level.name == *abstraction);
    let levels = level.filter(|_| machine.dialect == Dialect::EventB).map_or(&[][..], |at| &machine.abstractions[at..]);
    levels.iter().rfold(vec![own.name.clone()], |names, level| {
        level.refined_events.iter().filter(|it| names.contains(&it.0)).map(|it| it.1.clone()).collect()
    })
}

impl Alphabet {
    pub fn new(concrete: &Model, abstraction: &Model) -> Result<Self, Diagnostic> {
        let channels =
            concrete.machine().operations.iter().map(|operation| Channel::new(concrete, operation, abstraction));
        let channels: Vec<_> = channels.try_collect()?;
        let new = concrete.machine().operations.iter().zip(&channels).find(|(_, channel)| channel.refined.is_empty());
        if let Some((operation, _)) = new.filter(|_| !concrete.allows_new_operations()) {
            let message = format!("`{}` is not an operation of `{}`", operation.name, abstraction.machine().name);
            let hint = "ALLOW_NEW_OPERATIONS_IN_REFINEMENT is FALSE; without that, it would be silent";
            return Err(Diagnostic::error(operation.span, message).hint(hint));
        }
        Ok(Self { channels, abstraction: abstraction.clone(), translation: Translation::new(abstraction, concrete) })
    }

    pub fn is_silent(&self, operation: OperationId) -> bool {
        self.channels[operation.0].refined.is_empty()
    }

    /// Whether an action of the abstraction can give events of this operation.
    pub fn refines(&self, operation: OperationId, action: Action) -> bool {
        self.channels[operation.0].refined.iter().any(|(refined, _)| Action::Operation(*refined) == action)
    }

    /// `None` for a step that the abstraction does not see.
    pub fn of_concrete(&self, (action, values): &Label) -> Option<Event> {
        let &Action::Operation(id) = action else { return None };
        (!self.is_silent(id)).then(|| (id, self.channels[id.0].places.iter().map(|&at| values[at].clone()).collect()))
    }

    /// One for each operation that refines the step's.
    pub fn of_abstract(&self, (action, values): &Label) -> Result<Vec<Event>> {
        let (&Action::Operation(id), mut events) = (action, Vec::new()) else { return Ok(Vec::new()) };
        let names = values_of(&self.abstraction.machine().operations[id.0]).collect_vec();
        for (index, channel) in self.channels.iter().enumerate() {
            let Some((_, places)) = channel.refined.iter().find(|(refined, _)| *refined == id) else { continue };
            let values = places.iter().map(|&at| self.translation.apply(&values[at], &names[at].ty));
            events.extend(values.collect::<Result<Option<_>>>()?.map(|values| (OperationId(index), values)));
        }
        Ok(events)
    }

    /// What a user asks for. The outputs are the machine's choice, so it cannot be blamed for refusing one.
    pub fn call(&self, (operation, values): &Event) -> Event {
        (*operation, values[..values.len() - self.channels[operation.0].outputs].to_vec())
    }
}

impl Channel {
    fn new(concrete: &Model, own: &Operation, abstraction: &Model) -> Result<Self, Diagnostic> {
        let names = refined_names(concrete.machine(), own, &abstraction.machine().name);
        let refined = abstraction.machine().operation_ids().zip(&abstraction.machine().operations);
        let refined = refined.filter(|(_, operation)| names.contains(&operation.name)).collect_vec();
        let (by_name, is_declared) =
            (concrete.machine().dialect == Dialect::EventB, is_declared(concrete, abstraction));
        let place = |at: usize, theirs: &Operation| match own.parameters.get(at) {
            Some(parameter) if by_name || own.parameters.len() != theirs.parameters.len() => {
                theirs.parameters.iter().position(|it| it.name == parameter.name)
            }
            Some(_) => Some(at),
            None => Some(at - own.parameters.len() + theirs.parameters.len()),
        };
        let shared = |&at: &usize| refined.iter().all(|(_, theirs)| place(at, theirs).is_some());
        let places = (0..values_of(own).count()).filter(shared).collect_vec();
        let mut channel = Channel { places, outputs: own.outputs.len(), refined: Vec::new() };
        for (id, theirs) in refined {
            let places = channel.places.iter().filter_map(|&at| place(at, theirs)).collect_vec();
            let types = |model: &Model, operation, places: &[usize]| {
                let types = places.iter().filter_map(|&at| values_of(operation).nth(at));
                types.map(|it| model.machine().print_type(&it.ty)).collect_vec()
            };
            let (ours, others) = (types(concrete, own, &channel.places), types(abstraction, theirs, &places));
            let parameters_fit = by_name || is_declared || own.parameters.len() == theirs.parameters.len();
            if !parameters_fit || own.outputs.len() != theirs.outputs.len() || ours != others {
                let message =
                    format!("`{}` has other parameters or outputs in `{}`", own.name, abstraction.machine().name);
                return Err(Diagnostic::error(own.span, message).hint("give them the same types in both machines"));
            }
            channel.refined.push((id, places));
        }
        Ok(channel)
    }
}
