//! Enumerates one variable. The plan lists where its values may come from; the run picks the smallest source.

use std::sync::Arc;

use skep_syntax::Span;
use skep_value::control::charge;
use skep_value::{Fault, Result, Set, Value, Window, ones};

use super::bounds::Bounds;
use super::points::Points;
use super::{Mode, Search};
use crate::compile::{Operand, weightier};
use crate::frame::{Flow, Frame};

/// Narrowing a domain of this size costs more than testing its values.
const SMALL: f64 = 12.0;
/// More values than plain enumeration will ever get through.
const HOPELESS: f64 = 1e12;

pub(super) struct Choice {
    pub slot: usize,
    pub name: Arc<str>,
    pub span: Span,
    /// The cached subterms that depend on earlier variables.
    pub caches: Vec<usize>,
    /// Sets that the variable must be in. Their conjuncts are not tested again.
    pub sets: Vec<Operand>,
    /// Sets that hold every solution, and maybe more.
    pub hints: Vec<Operand>,
    /// Sets that hold every solution, but leave out values for which a conjunct may be undefined.
    pub guesses: Vec<Operand>,
    pub bounds: Option<Bounds>,
    pub points: Option<Points>,
    pub universe: Set,
    pub window: Window,
}

/// The smallest source so far, and the other sets that a value must be in.
#[derive(Clone, Default)]
pub(super) struct Domain {
    pub source: Option<Set>,
    filters: Vec<Set>,
}

impl Domain {
    fn estimate(&self) -> f64 {
        self.source.as_ref().map_or(f64::INFINITY, Set::estimate)
    }

    #[inline]
    pub fn narrow(&mut self, set: Set, is_required: bool) -> Result<()> {
        self.source = Some(match self.source.take() {
            None => set,
            Some(source) if source.bounds().is_some() && set.bounds().is_some() => source.intersection(&set)?,
            Some(source) if let Some(common) = source.common_space(&set)? => {
                self.filters.extend([source].into_iter().chain(is_required.then_some(set)));
                common
            }
            Some(source) if is_better(&set, &source) => {
                self.filters.push(source);
                set
            }
            Some(source) => {
                self.filters.extend(is_required.then_some(set));
                source
            }
        });
        Ok(())
    }

    pub fn consult(&mut self, hints: &[Operand], frame: &mut Frame) -> Result<()> {
        for hint in hints {
            match hint.value(frame).and_then(Value::into_set) {
                Ok(set) if set.estimate().is_finite() || !matches!(set.form(), Some(skep_value::Form::Rule(_))) => {
                    self.narrow(set, false)?
                }
                Ok(_) => {}
                Err(fault) => drop(fault.recoverable()?),
            }
        }
        Ok(())
    }
}

/// Between two spaces too large to count, a function space is the easier to build.
fn is_better(set: &Set, than: &Set) -> bool {
    let is_functional =
        |set: &Set| matches!(set.form(), Some(skep_value::Form::Relations(_, arrow, _)) if arrow.functional);
    set.estimate() < than.estimate() || set.estimate() == than.estimate() && is_functional(set) && !is_functional(than)
}

impl Choice {
    pub fn enumerate(
        &self,
        search: &mut Search,
        next: usize,
        frame: &mut Frame,
        mut pending: Option<Fault>,
    ) -> Result<Flow> {
        self.caches.iter().for_each(|&slot| frame.slots[slot] = Value::Unset);
        let mut domain = Domain::default();
        for set in &self.sets {
            match set.value(frame).and_then(Value::into_set) {
                Ok(set) => domain.narrow(set, true)?,
                Err(fault) => pending = Some(weightier(pending, fault.recoverable()?)),
            }
        }
        if domain.estimate() > SMALL {
            self.narrow(&mut domain, frame)?;
            if domain.estimate() > Set::MAX_ELEMENTS as f64 && !self.guesses.is_empty() {
                return self.enumerate_guessing(domain, search, next, frame, pending);
            }
        }
        self.go_through(domain, search, next, frame, pending)
    }

    /// Takes the solutions from the guesses, and then looks among the other values for one that is undefined.
    #[cold]
    fn enumerate_guessing(
        &self,
        whole: Domain,
        search: &mut Search,
        next: usize,
        frame: &mut Frame,
        pending: Option<Fault>,
    ) -> Result<Flow> {
        let mut guessed = whole.clone();
        guessed.consult(&self.guesses, frame)?;
        let rest = whole.source.as_ref().zip(guessed.source.as_ref()).map(|(whole, guessed)| whole.difference(guessed));
        if self.go_through(guessed, search, next, frame, pending.clone())? == Flow::Stop {
            return Ok(Flow::Stop);
        }

        let mut filters = whole.filters;
        let (part, cut) = match rest.unwrap_or(Ok(Set::EMPTY)).and_then(|rest| self.finite_part(rest, &mut filters)) {
            Ok(found) => found,
            Err(fault) => return search.gap(fault.at(self.span)),
        };
        match (self.go_through(Domain { source: Some(part), filters }, search, next, frame, pending)?, cut) {
            (Flow::Continue, Some(cut)) => search.gap(cut),
            (flow, _) => Ok(flow),
        }
    }

    #[inline(always)]
    fn go_through(
        &self,
        domain: Domain,
        search: &mut Search,
        next: usize,
        frame: &mut Frame,
        pending: Option<Fault>,
    ) -> Result<Flow> {
        let Domain { source, mut filters } = domain;
        let source = source.unwrap_or(Set::EMPTY);
        if let Some(bits) = source.as_bits().filter(|_| filters.is_empty()) {
            charge(bits.count_ones() as usize);
            if search.pace(frame, &pending)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
            for bit in ones(bits) {
                frame.set_word(self.slot, bit as i64);
                if search.resume(next, frame, pending.clone())? == Flow::Stop {
                    return Ok(Flow::Stop);
                }
            }
            return Ok(Flow::Continue);
        }
        let is_unaided = self.points.is_none() && search.race.is_none();
        let source = match source {
            source if source.estimate() <= Set::MAX_ELEMENTS as f64 => source,
            // No value can be a solution, so the rest of the plan only has to say whether the fault matters.
            _ if pending.is_some() => {
                frame.slots[self.slot] = Value::Unset;
                return search.resume(next, frame, pending);
            }
            source => match self.finite_part(source, &mut filters) {
                // Nothing prunes this, so a set that needs all of it is better left symbolic.
                Ok((part, None)) if search.mode == Mode::Exact && is_unaided && part.estimate() > HOPELESS => {
                    return search
                        .gap(Fault::cut(format!("`{}` has too many values to list", self.name)).at(self.span));
                }
                Ok((part, None)) => part,
                Ok((_, Some(cut))) if search.mode == Mode::Exact => return search.gap(cut),
                Ok((part, Some(cut))) => search.gap(cut).map(|_| part)?,
                Err(fault) => return search.gap(fault.at(self.span)),
            },
        };
        // The builder of points also calls this without a value, just to keep pace.
        let mut try_value = |value: Option<Value>, frame: &mut Frame| {
            let flow = search.pace(frame, &pending)?;
            let Some(value) = value.filter(|_| flow == Flow::Continue) else { return Ok(flow) };
            let mut pending = pending.clone();
            for filter in &filters {
                match filter.contains(&value) {
                    Ok(true) => {}
                    Ok(false) => return Ok(Flow::Continue),
                    Err(fault) if search.assumes(&fault)? => {}
                    Err(fault) => pending = Some(weightier(pending, fault.recoverable()?.at(self.span))),
                }
            }
            frame.slots[self.slot] = value;
            search.resume(next, frame, pending)
        };
        if let Some(points) = &self.points
            && let Some(flow) = points.build(&source, frame, &mut try_value)?
        {
            return Ok(flow);
        }
        match source.elements() {
            Ok(values) => values
                .map(|value| try_value(Some(value), frame))
                .find(|flow| *flow != Ok(Flow::Continue))
                .unwrap_or(Ok(Flow::Continue)),
            Err(fault)
                if fault.is_cut()
                    && let Some(flow) = search.give_turn(frame, true)? =>
            {
                Ok(flow)
            }
            Err(fault) => search.gap(fault.at(self.span)),
        }
    }

    fn narrow(&self, domain: &mut Domain, frame: &mut Frame) -> Result<()> {
        if self.universe.estimate() < domain.estimate() || domain.source.is_none() {
            domain.narrow(self.universe.clone(), false)?;
        }
        if domain.estimate() > SMALL {
            domain.consult(&self.hints, frame)?;
        }
        if let Some(bounds) = self.bounds.as_ref().filter(|_| domain.estimate() > SMALL) {
            let range = bounds.range(domain.source.as_ref().and_then(Set::bounds), frame)?;
            domain.narrow(range, false)?;
        }
        if let (Some(points), Some(space)) = (&self.points, &domain.source)
            && space.estimate() > Set::MAX_ELEMENTS as f64
        {
            let only = points.determined(space, frame).or_else(|fault| fault.recoverable().map(|_| None))?;
            only.into_iter().try_for_each(|function| domain.narrow(Set::singleton(function.into()), false))?;
        }

        Ok(())
    }

    /// What to enumerate of a large set, with the cut if that is not all of it.
    fn finite_part(&self, source: Set, filters: &mut Vec<Set>) -> Result<(Set, Option<Fault>)> {
        let part = match source.window(self.window)? {
            Some(part) if part == source => return Ok((part, None)),
            Some(part) => part,
            None => match source.expanded() {
                Ok(listed) => return Ok((listed.into_owned(), None)),
                Err(fault) if fault.is_cut() => {
                    filters.push(source.clone());
                    self.universe.window(self.window)?.unwrap_or(Set::EMPTY)
                }
                Err(fault) => return Err(fault),
            },
        };
        let tried =
            part.bounds().map_or("a few were tried".into(), |(low, high)| format!("only {low}..{high} were tried"));
        Ok((part, Some(Fault::cut(format!("`{}` has too many possible values: {tried}", self.name)).at(self.span))))
    }
}
