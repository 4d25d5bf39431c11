//! Compiles formulas and substitutions to closures. The type of a formula chooses the kind of code:
//! a truth value, a word, a bit mask or a general value.

mod binder;
mod library;
mod mask;
mod operand;
mod predicate;
mod rule;
mod statement;
mod value;
mod word;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use skep_model::{Formula, Head, Type, Variable, VariableId};
use skep_value::control::with_allowance;
use skep_value::{FaultKind, Result, Value};

pub(crate) use operand::Operand;
pub(crate) use predicate::weightier;
pub(crate) use statement::Action;
pub(crate) use value::arrow_of;
pub(crate) use word::{Word, is_word};

use crate::frame::{Code, Frame};
use crate::{Layout, Model};

/// A constant term that takes more steps than this is evaluated at its first use instead.
const FOLDING_ALLOWANCE: u32 = 20_000;

/// Where a name's value is.
#[derive(Clone)]
pub(crate) enum Place {
    Known(Value),
    /// The depth counts the enumerations around the binding, from 1.
    Slot {
        index: usize,
        depth: usize,
    },
    /// A set that is being built point by point, in this table.
    Table {
        index: usize,
        depth: usize,
    },
}

pub(crate) struct Compiler<'a> {
    pub model: &'a Model,
    layout: &'a Layout,
    places: FxHashMap<VariableId, Place>,
    /// How many slots the code needs.
    pub slots: usize,
    pub tables: usize,
    /// Whether some plan enumerates the witnesses of an existential conjunct, and so can repeat a solution.
    pub has_lifted: bool,
    /// For each open enumeration, the cache slots to clear when it starts.
    loops: Vec<Vec<usize>>,
    /// The set that is being defined in terms of itself.
    recursive: Option<VariableId>,
}

impl<'a> Compiler<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let slots = layout.slots().len();
        Self {
            model: layout.model(),
            layout,
            places: FxHashMap::default(),
            slots,
            tables: 0,
            has_lifted: false,
            loops: Vec::new(),
            recursive: None,
        }
    }

    pub fn place(&self, id: VariableId) -> Option<&Place> {
        self.places.get(&id).or_else(|| self.layout.place(id))
    }

    pub fn depth(&self) -> usize {
        self.loops.len() + 1
    }

    pub fn temporary(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    /// Gives a name a new slot.
    pub fn bind(&mut self, id: VariableId) -> usize {
        let index = self.temporary();
        self.set_place(id, Place::Slot { index, depth: self.depth() });
        index
    }

    pub fn set_place(&mut self, id: VariableId, place: Place) {
        self.places.insert(id, place);
    }

    /// The slot of a name that was bound or belongs to the state.
    pub fn slot(&self, id: VariableId) -> usize {
        match self.place(id) {
            Some(Place::Slot { index, .. }) => *index,
            _ => unreachable!("typing lets only variables with a slot be assigned"),
        }
    }

    /// Runs `compile`, and then gives these names their former places back.
    pub fn scoped<T>(&mut self, ids: impl IntoIterator<Item = VariableId>, compile: impl FnOnce(&mut Self) -> T) -> T {
        let former: Vec<_> = ids.into_iter().map(|id| (id, self.places.remove(&id))).collect();
        let result = compile(self);
        for (id, place) in former {
            match place {
                Some(place) => self.places.insert(id, place),
                None => self.places.remove(&id),
            };
        }
        result
    }

    pub fn open_loop(&mut self) {
        self.loops.push(Vec::new());
    }

    /// Returns the cache slots that must be cleared whenever the enumeration starts.
    pub fn close_loop(&mut self) -> Vec<usize> {
        self.loops.pop().unwrap_or_default()
    }

    /// The deepest enumeration that a formula depends on, or 0 if it is constant.
    fn dependence(&self, formula: &Formula) -> usize {
        let mut deepest = 0;
        formula.any(&mut |part| {
            if let Some(Place::Slot { depth, .. } | Place::Table { depth, .. }) =
                part.variable().and_then(|id| self.place(id))
            {
                deepest = deepest.max(*depth);
            }
            deepest >= self.depth()
        });
        deepest
    }

    /// Compiles a formula that need not be evaluated each time: a name, a constant term, or a costly term that the
    /// innermost enumeration does not change.
    fn shortcut(&mut self, formula: &Formula) -> Option<Operand> {
        match &formula.head {
            Head::Integer(integer) => return Some(Operand::Known(integer.clone().into())),
            Head::Element(_, index) => return Some(Operand::Known(Value::Int((*index).into()))),
            Head::Variable(id, name) => {
                return Some(match self.place(*id) {
                    Some(Place::Known(value)) => Operand::Known(value.clone()),
                    Some(Place::Slot { index, .. }) => Operand::Slot(*index, operand::unset(name, formula.span)),
                    _ => {
                        let unset = operand::unset(name, formula.span);
                        Operand::Code(Box::new(move |_| Err(unset.fault())))
                    }
                });
            }
            _ if self.model.is_plain() => return None,
            _ => {}
        }
        match self.dependence(formula) {
            0 => Some(self.fold(formula)),
            depth if depth < self.depth() && is_costly(formula) => {
                let inner = self.loops.split_off(depth - 1);
                let code = self.computed(formula);
                self.loops.extend(inner);
                let slot = self.temporary();
                self.loops[depth - 1].push(slot);
                Some(Operand::Cached(slot, code))
            }
            _ => None,
        }
    }

    fn fold(&mut self, formula: &Formula) -> Operand {
        // A constant term runs in a frame of its own, so its slots start from 0.
        let outer = (std::mem::take(&mut self.loops), std::mem::take(&mut self.slots));
        let code = self.computed(formula);
        let slots = self.slots;
        (self.loops, self.slots) = outer;
        let evaluate = move || code(&mut Frame::new(vec![Value::Unset; slots]));
        if let Ok(value) = with_allowance(FOLDING_ALLOWANCE, &evaluate) {
            return Operand::Known(value);
        }
        let once: OnceLock<Result<Value>> = OnceLock::new();
        Operand::Code(Box::new(move |_| match once.get() {
            Some(known) => known.clone(),
            None => match evaluate() {
                Err(fault) if fault.kind() == FaultKind::Interrupted => Err(fault),
                result => once.get_or_init(|| result).clone(),
            },
        }))
    }

    /// Code that evaluates the formula's own operator, whatever its type.
    fn computed(&mut self, formula: &Formula) -> Code<Value> {
        if formula.ty == Type::Predicate {
            let test = self.computed_predicate(formula);
            Box::new(move |frame| test(frame).map(Value::from))
        } else if let Some(word) = self.computed_word(formula) {
            Box::new(move |frame| word(frame).map(|word| word::unspill(word, frame)))
        } else if let Some(mask) = self.computed_mask(formula) {
            Box::new(move |frame| mask(frame).map(|bits| skep_value::Set::from_bits(bits).into()))
        } else {
            self.computed_value(formula)
        }
    }

    pub fn operand(&mut self, formula: &Formula) -> Operand {
        self.shortcut(formula).unwrap_or_else(|| Operand::Code(self.computed(formula)))
    }
}

/// Whether remembering the result is worth a slot.
fn is_costly(formula: &Formula) -> bool {
    let walks_a_set = |part: &Formula| {
        let is_lookup = matches!(part.op(), Some(skep_syntax::Op::Apply | skep_syntax::Op::In));
        matches!(part.head, Head::Bind(..))
            || !is_lookup && part.operands.iter().chain([part]).any(|it| it.ty.element().is_some())
    };
    !formula.operands.is_empty() && walks_a_set(formula)
}

pub(crate) fn ids(variables: &[Variable]) -> impl Iterator<Item = VariableId> + use<'_> {
    variables.iter().map(|variable| variable.id)
}
