//! Generates shortest tests: for each operation, or for each condition of each guard.

use itertools::Itertools;
use skep_eval::{Action, Layout, answer};
use skep_explore::{Filter, State, Step};
use skep_model::{Formula, OperationId};
use skep_syntax::{Notation, Span};

use super::conditions::{Part, Sighting};
use super::walk::Walk;
use super::{Conclusion, Job};
use crate::Postcondition;
use crate::validation::{Line, Outcome, Scenario, Sheet, Status, counted};

/// Something to cover, and its test.
struct Target {
    name: String,
    span: Span,
    test: Result<Scenario, Option<skep_value::Fault>>,
}

/// The conditions of a guard: its parts at this level, and those above it that have none.
fn conditions(part: Part, level: usize) -> Vec<Part> {
    let parts = part.parts();
    if part.level >= level || parts.is_empty() || parts.iter().any(|it| it.is_quantified) {
        return vec![part];
    }
    parts.into_iter().flat_map(|part| conditions(part, level)).collect()
}

impl Job<'_> {
    pub(super) fn cover_operations(&mut self, names: &[String], depth: usize) -> Conclusion {
        let machine = self.model.machine();
        let wanted: Vec<OperationId> = match names {
            [] => machine.operation_ids().collect(),
            _ => names.iter().unique().map(|name| self.operation(name)).try_collect()?,
        };
        let (mut walk, mut firsts) = (Walk::new(self, depth)?, vec![None; machine.operations.len()]);
        while wanted.iter().any(|id| firsts[id.0].is_none())
            && let Some(id) = walk.next().filter(|&id| walk.is_inner(id))
        {
            for &edge in walk.space.edges(id) {
                if let Action::Operation(operation) = edge.action() {
                    firsts[operation.0].get_or_insert((id, edge));
                }
            }
        }
        let mut targets = Vec::new();
        for id in wanted {
            let (name, span) = (machine.operations[id.0].name.to_string(), machine.operations[id.0].span);
            let path = firsts[id.0].map(|last| [walk.space.path_to(last.0), vec![last]].concat());
            let steps = path.map(|path| walk.space.steps_along(&path)).transpose()?;
            let test = steps.map(|steps| self.test(&name, &steps)).ok_or(walk.doubt.clone());
            targets.push(Target { name, span, test });
        }
        Ok(conclude(targets, "operation", depth))
    }

    pub(super) fn cover_conditions(&mut self, level: usize, depth: usize) -> Conclusion {
        let machine = self.model.machine();
        let guards_of =
            |id: OperationId| Part::guards(machine, &machine.operations[id.0]).into_iter().map(move |it| (id, it));
        let guards = machine.operation_ids().flat_map(guards_of);
        let parts = guards.flat_map(|(id, guard)| conditions(guard, level).into_iter().map(move |part| (id, part)));
        let (owners, cases): (Vec<_>, Vec<_>) =
            parts.flat_map(|(id, part)| [true, false].map(|value| (id, (part.clone(), value)))).unzip();
        let (space, sightings) = self.sight(&cases, depth)?;
        let mut targets = Vec::new();
        for ((id, (part, value)), sighting) in owners.into_iter().zip(&cases).zip(sightings) {
            let condition = self.model.print(&part.formula, Notation::Ascii);
            let name = format!("{}, `{condition}` {value}", machine.operations[id.0].name);
            let test = match sighting {
                Sighting::At(state, which) => {
                    let mut test = self.test(&name, &space.trace(state)?);
                    let checks = self.observe(&space.state(state), id, part, &part.deciding(*value)[which]);
                    test.steps.last_mut().into_iter().zip([checks]).for_each(|(last, it)| last.postconditions = it);
                    Ok(test)
                }
                Sighting::Nowhere => Err(None),
                Sighting::Unknown(fault) => Err(Some(fault)),
            };
            targets.push(Target { name, span: part.formula.span, test });
        }
        Ok(conclude(targets, "case", depth))
    }

    fn test(&mut self, name: &str, steps: &[Step]) -> Scenario {
        Scenario::of(self.model, name.replace('`', ""), &self.explore(steps))
    }

    /// Whether the operation is enabled, with arguments that make `case` true.
    fn observe(&self, state: &State, id: OperationId, part: &Part, case: &Formula) -> Vec<Postcondition> {
        let (operation, action) = (&self.model.machine().operations[id.0], Action::Operation(id));
        let Ok(found) = answer(&Layout::open(self.model), &mut state.open_frame(), case, &part.bound) else {
            return Vec::new();
        };
        let arguments = found.solution.iter().take(operation.parameters.len());
        let show = |(name, value): &(skep_model::Variable, _)| {
            format!("{} = {}", name.name, self.model.show(value, &name.ty, Notation::Ascii, usize::MAX))
        };
        let (operation, predicate) = (operation.name.to_string(), arguments.map(show).join(" & "));
        let filter = Filter { predicate: predicate.clone(), ..Filter::default() };
        match self.subject.animator.steps_where(state, action, &filter, 1) {
            Ok(found) if !found.steps.is_empty() => vec![Postcondition::Enabled { operation, predicate }],
            Ok(found) if found.faults.is_empty() => vec![Postcondition::Disabled { operation, predicate }],
            _ => Vec::new(),
        }
    }
}

fn conclude(targets: Vec<Target>, noun: &str, depth: usize) -> Outcome {
    let status = |target: &Target| match target.test {
        Ok(_) => Status::Passed,
        Err(Some(_)) => Status::Undecided,
        Err(None) => Status::Failed,
    };
    let remark = |target: &Target| match &target.test {
        Ok(test) => format!("covered in {}", counted(test.steps.len(), "step")),
        Err(Some(doubt)) => format!("undecided: {doubt}"),
        Err(None) => format!("not reached within {}", counted(depth, "operation")),
    };
    let rows = targets.iter().map(|it| Line { span: Some(it.span), ..[it.name.replace('`', ""), remark(it)].into() });
    let sheets = vec![Sheet::new(&["To cover", "Test"], rows)];
    let covered = targets.iter().filter(|target| target.test.is_ok()).count();
    let worst = targets.iter().rev().max_by_key(|it| status(it)).filter(|it| it.test.is_err());
    let gap = worst.map(|it| format!("; {} is {}", it.name, remark(it))).unwrap_or_default();
    let summary = format!("tests cover {covered} of {}{gap}", counted(targets.len(), noun));
    let outcome = Outcome::new(worst.map_or(Status::Passed, status), summary);
    Outcome { sheets, scenarios: targets.into_iter().filter_map(|target| target.test.ok()).collect(), ..outcome }
}
