//! Compiles formulas and substitutions to closures. The type of a formula chooses the kind of code:
//! a truth value, a word, a bit mask or a general value.

mod binder;
mod library;
mod mask;
mod operand;
mod parallel;
mod predicate;
mod reuse;
mod rule;
mod statement;
mod value;
mod word;

use rustc_hash::FxHashMap;
use skep_model::{Formula, Type, Variable, VariableId};
use skep_value::Value;

pub(crate) use operand::Operand;
pub(crate) use predicate::weightier;
pub(crate) use statement::Action;
pub(crate) use word::{Word, is_word};

use crate::frame::Code;
use crate::{Layout, Model};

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
    /// Whether some plan can give a solution twice.
    pub may_repeat: bool,
    /// For each open enumeration, the cache slots to clear when it starts.
    loops: Vec<Vec<usize>>,
    /// The set that is being defined in terms of itself.
    pub recursive: Option<VariableId>,
    /// The parts of a tabulated term need no tables of their own.
    is_tabulating: bool,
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
            may_repeat: false,
            loops: Vec::new(),
            recursive: None,
            is_tabulating: false,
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

pub(crate) fn ids(variables: &[Variable]) -> impl Iterator<Item = VariableId> + use<'_> {
    variables.iter().map(|variable| variable.id)
}
