//! The gluing invariant: how a state of the refinement stands for one of its abstraction.

use itertools::Itertools;
use skep_eval::{Condition, Frame, Layout, Model};
use skep_model::{Formula, Machine, Variable};
use skep_syntax::{Notation, Op, Span};
use skep_value::{Fault, Result, Value};

use super::values::Translation;

pub(super) struct Gluing {
    /// The abstraction's constants and variables that it speaks of, each by its place among them.
    read: Vec<(usize, Variable)>,
    /// Their state vector is the refinement's, and then the values that are read.
    conjuncts: Vec<Conjunct>,
    /// Whether the refinement keeps all of the abstraction's constants.
    pub fixes_constants: bool,
}

pub(super) struct Conjunct {
    pub text: String,
    pub span: Span,
    condition: Condition,
}

impl Gluing {
    /// What the refinement states, and that each name which it keeps has the same value in both machines.
    ///
    /// `None` unless it refines this machine and either keeps a variable or says something of a dropped one.
    pub fn new(concrete: &Model, abstraction: &Model) -> Option<Self> {
        let (machine, above) = (concrete.machine(), abstraction.machine());
        let levels = &machine.abstractions[machine.abstractions.iter().position(|it| it.name == above.name)?..];
        let own = || machine.constants.iter().chain(&machine.variables);
        let (mut read, mut twins, mut equations, mut keeps_variable) = (Vec::new(), Vec::new(), Vec::new(), false);
        for (at, theirs) in above.constants.iter().chain(&above.variables).enumerate() {
            let is_namesake =
                |it: &&Variable| it.name == theirs.name && machine.print_type(&it.ty) == above.print_type(&theirs.ty);
            let twin = if let Some(kept) = own().find(is_namesake) {
                let twin = Variable::new(format!("{}.{}", above.name, kept.name), kept.ty.clone(), kept.span);
                equations.push(Formula::predicate(Op::Equal, [kept.formula(), twin.formula()]));
                keeps_variable |= at >= above.constants.len();
                twin
            } else if let Some(dropped) = levels.iter().flat_map(|level| &level.variables).find(is_namesake) {
                dropped.clone()
            } else {
                continue;
            };
            twins.push(twin);
            read.push((at, theirs.clone()));
        }
        // A conjunct about the variables of a level in between has nothing to be tested on.
        let is_known =
            |conjunct: &&Formula| conjunct.free_variables().iter().all(|&id| own().chain(&twins).any(|it| it.id == id));
        let stated = levels.iter().flat_map(|level| &level.gluing).filter(is_known).cloned().collect_vec();
        if stated.is_empty() && !keeps_variable {
            return None;
        }
        let both =
            concrete.with_machine(Machine { variables: [&machine.variables[..], &twins].concat(), ..machine.clone() });
        let layout = Layout::open(&both);
        let conjunct = |formula: &Formula| Conjunct {
            text: both.print(formula, Notation::Ascii),
            span: formula.span,
            condition: layout.condition(formula),
        };
        let is_kept = |at| read.iter().any(|(place, _)| *place == at);
        let fixes_constants = (0..above.constants.len()).all(is_kept);
        Some(Self { fixes_constants, read, conjuncts: equations.iter().chain(&stated).map(conjunct).collect() })
    }

    /// The place of the first conjunct that is false for two states, each given as its constants and variables.
    pub fn broken(&self, concrete: &[Value], above: &[Value], translation: &Translation) -> Result<Option<usize>> {
        let foreign = || Fault::cut("the abstraction holds an element that the refinement's set lacks");
        let read = self.read.iter().map(|(at, name)| translation.apply(&above[*at], &name.ty)?.ok_or_else(foreign));
        let mut frame = Frame::new(concrete.iter().cloned().map(Ok).chain(read).try_collect()?);
        let mut fault = None;
        for (at, conjunct) in self.conjuncts.iter().enumerate() {
            match conjunct.condition.holds(&mut frame) {
                Ok(true) => {}
                Ok(false) => return Ok(Some(at)),
                Err(error) => _ = fault.get_or_insert(error.recoverable()?),
            }
        }
        fault.map_or(Ok(None), Err)
    }

    pub fn conjunct(&self, place: usize) -> &Conjunct {
        &self.conjuncts[place]
    }
}
