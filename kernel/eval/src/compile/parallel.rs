//! Simultaneous substitutions. The parts run one after the other, and a later one reads a saved copy of whatever an
//! earlier one writes.

use indexmap::IndexMap;
use skep_model::{Footprint, Formula, Statement, VariableId, VariableSet};
use skep_syntax::Span;
use skep_value::{Result, Set, Side, Value};

use super::statement::runtime;
use super::{Action, Compiler, Place};

impl Compiler<'_> {
    pub(super) fn assignments(&mut self, assignments: &[(VariableId, Formula)]) -> Action {
        let access =
            |(id, value): &(VariableId, Formula)| (value.free_variables(), VariableSet::from_iter([*id]), value.span);
        self.simultaneous(assignments, access, |compiler, (id, value)| compiler.assignment(compiler.slot(*id), value))
    }

    pub(super) fn parallel(&mut self, parts: &[Statement]) -> Action {
        let machine = self.model.machine();
        let access = |part: &Statement| {
            let Footprint { reads, may_write, .. } = part.footprint(machine);
            (reads, may_write, part.span)
        };
        self.simultaneous(parts, access, Self::statement)
    }

    /// `access` gives what a part reads, what it writes, and where it is.
    fn simultaneous<T>(
        &mut self,
        parts: &[T],
        access: impl Fn(&T) -> (VariableSet, VariableSet, Span),
        compile: impl Fn(&mut Self, &T) -> Action,
    ) -> Action {
        let (mut written, mut saved, mut actions) = (VariableSet::default(), IndexMap::new(), Vec::new());
        for part in parts {
            let (mut stale, writes, span) = if parts.len() > 1 { access(part) } else { Default::default() };
            stale.extend(writes.iter().copied());
            stale.retain(|id| written.contains(id));
            let (mut places, mut merges) = (Vec::new(), Vec::new());
            for &id in &stale {
                let (shared, old) = *saved.entry(id).or_insert_with(|| (self.slot(id), self.temporary()));
                if !writes.contains(&id) {
                    places.push((id, old));
                    continue;
                }
                // A second writer, which a preference allows, works on its own copy.
                let own = self.temporary();
                places.push((id, own));
                actions.push(copying(vec![(old, own)]));
                merges.push(merging(old, own, shared, span));
            }
            actions.push(self.scoped(stale, |compiler| {
                places
                    .iter()
                    .for_each(|&(id, index)| compiler.set_place(id, Place::Slot { index, depth: compiler.depth() }));
                compile(compiler, part)
            }));
            actions.append(&mut merges);
            written.extend(writes);
        }
        if !saved.is_empty() {
            actions.insert(0, copying(saved.into_values().collect()));
        }
        Action::sequence(actions)
    }
}

fn copying(copies: Vec<(usize, usize)>) -> Action {
    Action::plain(move |frame| {
        copies.iter().for_each(|&(from, to)| frame.slots[to] = frame.slots[from].clone());
        Ok(())
    })
}

/// Adds the change from `old` to `own` to what the earlier parts left in `shared`.
fn merging(old: usize, own: usize, shared: usize, span: Span) -> Action {
    Action::plain(move |frame| {
        let merged = match (&frame.slots[old], &frame.slots[own], &frame.slots[shared]) {
            (old, own, shared) if own == old || own == shared => Some(shared.clone()),
            (old, own, shared) if shared == old => Some(own.clone()),
            (Value::Set(old), Value::Set(own), Value::Set(shared)) => merged_points(old, own, shared)?.map(Value::Set),
            _ => None,
        };
        frame.assign(shared, merged.ok_or_else(|| runtime("two simultaneous assignments disagree".into(), span))?);
        Ok(())
    })
}

/// `None` unless these are relations, and every point that both changed has the same image in both.
fn merged_points(old: &Set, own: &Set, shared: &Set) -> Result<Option<Set>> {
    let changed = |new: &Set| new.difference(old)?.union(&old.difference(new)?);
    let (mine, theirs) = (changed(own)?, changed(shared)?);
    if !matches!(mine.elements()?.next(), Some(Value::Pair(_))) {
        return Ok(None);
    }
    let (mine, contested) = (mine.domain()?, mine.domain()?.intersection(&theirs.domain()?)?);
    let agree =
        own.restrict(Side::Left, &contested, true)?.equals(&shared.restrict(Side::Left, &contested, true)?)?;
    agree.then(|| shared.restrict(Side::Left, &mine, false)?.union(&own.restrict(Side::Left, &mine, true)?)).transpose()
}
