//! Substitutions. They assign in place and leave a trail, so that each branch can be taken back.

use indexmap::IndexSet;
use skep_model::{Effect, Formula, Statement, Variable, VariableId};
use skep_syntax::{Notation, Span};
use skep_value::control::tick;
use skep_value::number::brief;
use skep_value::{Fault, FaultKind, Result, Value};

use super::word::{SPILLED, unspill};
use super::{Compiler, Place, Word, ids, is_word};
use crate::frame::{Code, Flow, Frame, Next};
use crate::solve::Mode;

type Branching = Box<dyn Fn(&mut Frame, Next) -> Result<Flow> + Send + Sync>;

pub(crate) enum Action {
    /// Has exactly one result, or fails.
    Plain(Code<()>),
    /// Has one result if its guard holds, and else none. Most operations are of this kind.
    Guarded(Code<bool>, Code<()>),
    /// Calls its continuation once for each result.
    Branching(Branching),
}

impl Action {
    #[inline(always)]
    pub fn run(&self, frame: &mut Frame, mut next: impl FnMut(&mut Frame) -> Result<Flow>) -> Result<Flow> {
        match self {
            Action::Guarded(guard, _) if !guard(frame)? => Ok(Flow::Continue),
            Action::Plain(code) | Action::Guarded(_, code) => {
                code(frame)?;
                next(frame)
            }
            Action::Branching(code) => code(frame, &mut next),
        }
    }

    pub(super) fn plain(code: impl Fn(&mut Frame) -> Result<()> + Send + Sync + 'static) -> Action {
        Action::Plain(Box::new(code))
    }

    fn branching(code: impl Fn(&mut Frame, Next) -> Result<Flow> + Send + Sync + 'static) -> Action {
        Action::Branching(Box::new(code))
    }

    /// The code of all the actions, if none of them branches.
    fn all_plain(actions: Vec<Action>) -> Result<Vec<Code<()>>, Vec<Action>> {
        if !actions.iter().all(|action| matches!(action, Action::Plain(_))) {
            return Err(actions);
        }
        Ok(actions
            .into_iter()
            .filter_map(|action| if let Action::Plain(code) = action { Some(code) } else { None })
            .collect())
    }

    pub fn sequence(mut actions: Vec<Action>) -> Action {
        fn run_all(actions: &[Action], frame: &mut Frame, next: Next) -> Result<Flow> {
            for (at, action) in actions.iter().enumerate() {
                match action {
                    Action::Plain(code) => code(frame)?,
                    Action::Guarded(guard, _) if !guard(frame)? => return Ok(Flow::Continue),
                    Action::Guarded(_, code) => code(frame)?,
                    Action::Branching(code) => {
                        return code(frame, &mut |frame| run_all(&actions[at + 1..], frame, next));
                    }
                }
            }
            next(frame)
        }
        if actions.len() == 1 {
            return actions.remove(0);
        }
        match Action::all_plain(actions) {
            Ok(codes) => Action::plain(move |frame| codes.iter().try_for_each(|code| code(frame))),
            Err(actions) => Action::branching(move |frame, next| run_all(&actions, frame, next)),
        }
    }
}

pub(super) fn runtime(message: String, span: Span) -> Fault {
    Fault::new(FaultKind::Runtime, message).at(span)
}

/// The tests of a loop.
struct Loop {
    condition: Code<bool>,
    invariant: Code<()>,
    variant: Word,
    variant_span: Span,
    /// The slots that the body may assign.
    written: Vec<usize>,
}

impl Loop {
    /// Checks the invariant and the variant, which it updates, and says whether the body runs again.
    fn goes_on(&self, frame: &mut Frame, variant: &mut Value) -> Result<bool> {
        tick()?;
        (self.invariant)(frame)?;
        if !(self.condition)(frame)? {
            return Ok(false);
        }
        let previous = std::mem::replace(variant, self.variant.value(frame)?);
        let complaint = match previous {
            _ if *variant < Value::Int(0) => format!("is negative: {}", brief(&variant.to_big()?)),
            Value::Unset => return Ok(true),
            _ if *variant < previous => return Ok(true),
            _ => format!("does not decrease: {} follows {}", brief(&variant.to_big()?), brief(&previous.to_big()?)),
        };
        Err(runtime(format!("the loop's variant {complaint}"), self.variant_span))
    }

    fn run_plain(&self, body: &Code<()>, frame: &mut Frame) -> Result<()> {
        // One trail entry for each slot is enough, however long the loop runs.
        self.written.iter().for_each(|&slot| frame.assign(slot, frame.slots[slot].clone()));
        let (mark, mut variant) = (frame.trail.len(), Value::Unset);
        while self.goes_on(frame, &mut variant)? {
            body(frame)?;
            frame.trail.truncate(mark);
        }
        Ok(())
    }

    /// Runs all branches round by round, so that neither the stack nor equal branches pile up.
    fn run_branching(&self, body: &Action, frame: &mut Frame, next: Next) -> Result<Flow> {
        let snapshot = |frame: &Frame| self.written.iter().map(|&slot| frame.slots[slot].clone()).collect::<Vec<_>>();
        let mut round = IndexSet::from([(snapshot(frame), Value::Unset)]);
        while !round.is_empty() {
            for (values, mut variant) in std::mem::take(&mut round) {
                let flow = frame.branch(|frame| {
                    self.written.iter().zip(values).for_each(|(&slot, value)| frame.assign(slot, value));
                    if !self.goes_on(frame, &mut variant)? {
                        return next(frame);
                    }
                    body.run(frame, |frame| {
                        round.insert((snapshot(frame), variant.clone()));
                        Ok(Flow::Continue)
                    })
                })?;
                if flow == Flow::Stop {
                    return Ok(flow);
                }
            }
        }
        Ok(Flow::Continue)
    }
}

impl Compiler<'_> {
    pub fn statement(&mut self, statement: &Statement) -> Action {
        match &statement.effect {
            Effect::Assign(assignments) => self.assignments(assignments),
            Effect::Parallel(parts) => self.parallel(parts),
            Effect::Sequence(parts) => Action::sequence(parts.iter().map(|part| self.statement(part)).collect()),
            Effect::Any(variables, constraint, body) => self.scoped(ids(variables), |compiler| {
                compiler.any(variables, constraint.clone().into_conjuncts(), Mode::Windowed, |compiler| {
                    compiler.statement(body)
                })
            }),
            Effect::Choice(parts) => {
                let options: Vec<_> = parts.iter().map(|part| self.statement(part)).collect();
                Action::branching(move |frame, next| {
                    let stopped = options.iter().map(|option| frame.branch(|frame| option.run(frame, &mut *next)));
                    stopped.into_iter().find(|flow| *flow != Ok(Flow::Continue)).unwrap_or(Ok(Flow::Continue))
                })
            }
            Effect::Precondition(claim, body) => {
                Action::sequence(vec![Action::Plain(self.claim("precondition", claim)), self.statement(body)])
            }
            Effect::Assert(claim, body) => {
                Action::sequence(vec![Action::Plain(self.claim("assertion", claim)), self.statement(body)])
            }
            Effect::If(branches, otherwise) => self.conditional(branches, otherwise),
            Effect::Local(variables, body) => self.scoped(ids(variables), |compiler| {
                Action::sequence(vec![compiler.declare(variables), compiler.statement(body)])
            }),
            Effect::While { condition, body, invariant, variant } => {
                let written = body.footprint(self.model.machine()).may_write.iter().map(|&id| self.slot(id)).collect();
                let (condition, invariant) = (self.predicate(condition), self.claim("loop invariant", invariant));
                let tests =
                    Loop { condition, invariant, variant: self.word(variant), variant_span: variant.span, written };
                match self.statement(body) {
                    Action::Plain(body) => Action::plain(move |frame| tests.run_plain(&body, frame)),
                    body => Action::branching(move |frame, next| tests.run_branching(&body, frame, next)),
                }
            }
            Effect::Call { routine, arguments, outputs } => self.call(*routine, arguments, outputs),
        }
    }

    /// Runs `body` for each solution. The variables stay in scope.
    pub fn any(
        &mut self,
        variables: &[Variable],
        conjuncts: Vec<Formula>,
        mode: Mode,
        body: impl FnOnce(&mut Self) -> Action,
    ) -> Action {
        if variables.is_empty() && mode != Mode::Assuming {
            return match (self.predicate(&Formula::conjunction(conjuncts)), body(self)) {
                (guard, Action::Plain(code)) => Action::Guarded(guard, code),
                (guard, body) => {
                    Action::branching(
                        move |frame, next| if guard(frame)? { body.run(frame, next) } else { Ok(Flow::Continue) },
                    )
                }
            };
        }
        let (solver, ()) = self.solver(variables, conjuncts, |_| ());
        let body = body(self);
        Action::branching(move |frame, next| {
            let mut flow = Flow::Continue;
            let gaps = solver.solve(frame, mode, &mut |frame| {
                flow = frame.branch(|frame| body.run(frame, &mut *next))?;
                Ok(flow)
            })?;
            if !gaps.is_empty() {
                gaps.0.into_iter().try_for_each(|fault| frame.gaps.add(fault))?;
            }
            Ok(flow)
        })
    }

    /// Gives the variables slots that hold no value.
    pub fn declare(&mut self, variables: &[Variable]) -> Action {
        let slots: Vec<_> = ids(variables).map(|id| self.bind(id)).collect();
        Action::plain(move |frame| {
            slots.iter().for_each(|&slot| frame.assign(slot, Value::Unset));
            Ok(())
        })
    }

    pub(super) fn assignment(&mut self, slot: usize, value: &Formula) -> Action {
        if is_word(&value.ty) {
            let value = self.word(value);
            return Action::plain(move |frame| {
                value.get(frame).map(|word| match word {
                    SPILLED => {
                        let value = unspill(word, frame);
                        frame.assign(slot, value)
                    }
                    _ => frame.assign_word(slot, word),
                })
            });
        }
        let value = self.operand(value);
        Action::plain(move |frame| value.stored(frame).map(|value| frame.assign(slot, value)))
    }

    /// Code that fails at the first false conjunct.
    fn claim(&mut self, role: &'static str, claim: &Formula) -> Code<()> {
        let conjuncts: Vec<_> =
            claim.clone().into_conjuncts().into_iter().map(|conjunct| (self.predicate(&conjunct), conjunct)).collect();
        let model = self.model.clone();
        Box::new(move |frame| {
            let mut pending = None;
            for (test, conjunct) in &conjuncts {
                match test(frame) {
                    Ok(true) => {}
                    Ok(false) => {
                        let text = model.print(conjunct, Notation::Ascii);
                        let message = match conjunct.breach() {
                            Some(breach) => format!("{breach}: `{text}` is false"),
                            None => format!("the {role} `{text}` is false"),
                        };
                        return Err(runtime(message, conjunct.span));
                    }
                    Err(fault) => pending = Some(super::weightier(pending, fault.recoverable()?)),
                }
            }
            match pending {
                // The result does not depend on the claim, so an undecided one is noted and the branch goes on.
                Some(fault) if fault.is_cut() => frame.gaps.add(fault),
                pending => pending.map_or(Ok(()), Err),
            }
        })
    }

    fn conditional(&mut self, branches: &[(Formula, Statement)], otherwise: &Statement) -> Action {
        let tests: Vec<_> = branches.iter().map(|(test, _)| self.predicate(test)).collect();
        let chosen = move |frame: &mut Frame| {
            for (index, test) in tests.iter().enumerate() {
                if test(frame)? {
                    return Ok(index);
                }
            }
            Ok(tests.len())
        };
        match Action::all_plain(
            branches.iter().map(|(_, body)| body).chain([otherwise]).map(|body| self.statement(body)).collect(),
        ) {
            Ok(bodies) => Action::plain(move |frame| bodies[chosen(frame)?](frame)),
            Err(bodies) => Action::branching(move |frame, next| bodies[chosen(frame)?].run(frame, next)),
        }
    }

    /// Inlines the callee. Its outputs are the caller's variables.
    fn call(&mut self, routine: usize, arguments: &[Formula], outputs: &[VariableId]) -> Action {
        let callee = &self.model.machine().routines[routine];
        let slots: Vec<_> = arguments.iter().map(|_| self.temporary()).collect();
        let mut actions: Vec<_> =
            slots.iter().zip(arguments).map(|(&slot, argument)| self.assignment(slot, argument)).collect();
        let slots: Vec<_> = slots.into_iter().chain(outputs.iter().map(|&id| self.slot(id))).collect();
        let names = || ids(&callee.parameters).chain(ids(&callee.outputs));
        actions.push(self.scoped(names(), |compiler| {
            names()
                .zip(slots)
                .for_each(|(id, index)| compiler.set_place(id, Place::Slot { index, depth: compiler.depth() }));
            compiler.statement(&callee.body)
        }));
        Action::sequence(actions)
    }
}
