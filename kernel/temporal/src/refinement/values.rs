//! Carries the abstraction's values over to the refinement, which may number the same sets' elements differently.

use itertools::Itertools;
use skep_eval::{CarrierSet, Model};
use skep_model::{CarrierId, Formula, Head, Machine, Type};
use skep_syntax::{Diagnostic, Op};
use skep_value::{Fault, Result, Set, Value};

/// The abstraction with the refinement's deferred sets, where the two have one of the same name.
///
/// Each model fixes some constants as the first elements of a set. The abstraction must not fix others.
pub(super) fn aligned(abstraction: &Model, concrete: &Model, is_declared: bool) -> Result<Model, Diagnostic> {
    let (mut carriers, mut machine) = (abstraction.carriers().to_vec(), Machine::clone(abstraction.machine()));
    for (id, own) in (0..).map(CarrierId).zip(&mut carriers).filter(|(_, own)| own.deferred) {
        let Some(theirs) = concrete.carriers().iter().find(|it| it.name == own.name) else { continue };
        if own.size != theirs.size && !is_declared {
            let (name, sizes) = (&own.name, (theirs.size, own.size));
            let message = format!("`{name}` has {} elements in one machine and {} in the other", sizes.0, sizes.1);
            return Err(Diagnostic::error(None, message).hint(format!("give both one size, as in `-p scope_{name}=3`")));
        }
        for (index, pinned) in (0..).zip(&theirs.pinned) {
            let namesake = machine.constants.iter().find(|it| it.name == pinned.name && it.ty == Type::Given(id));
            let element = Formula::new(Head::Element(id, index), Vec::new(), Type::Given(id), Default::default());
            let equation = namesake.map(|constant| Formula::predicate(Op::Equal, [constant.formula(), element]));
            machine.properties.splice(0..0, equation);
        }
        *own = theirs.clone();
        own.pinned.clear();
    }
    Ok(abstraction.with_machine(machine).with_carriers(carriers))
}

/// For each of the abstraction's sets, the refinement's number for each element. `None` where they are the same.
pub(super) struct Translation(Vec<Option<Vec<Option<i64>>>>);

impl Translation {
    pub fn new(abstraction: &Model, concrete: &Model) -> Self {
        let numbers = |own: &CarrierSet| {
            let theirs = concrete.carriers().iter().find(|it| it.name == own.name && !it.deferred && !own.deferred)?;
            let names = (0..theirs.size).map(|index| (theirs.element_name(index), index as i64));
            let names: std::collections::HashMap<_, _> = names.collect();
            let numbers = (0..own.size).map(|index| names.get(&own.element_name(index)).copied()).collect_vec();
            (0..).zip(&numbers).any(|(index, &number)| number != Some(index)).then_some(numbers)
        };
        Self(abstraction.carriers().iter().map(numbers).collect())
    }

    /// `None` if it holds an element that the refinement lacks. Fails if a set that may change cannot be listed.
    pub fn apply(&self, value: &Value, ty: &Type) -> Result<Option<Value>> {
        let all = |parts: &mut dyn Iterator<Item = (&Value, &Type)>| {
            parts.map(|(part, ty)| self.apply(part, ty)).collect::<Result<Option<Vec<_>>>>()
        };
        Ok(match (value, ty) {
            _ if self.0.iter().all(Option::is_none) || value.is_exact() && !self.changes(ty) => Some(value.clone()),
            (Value::Int(index), Type::Given(id)) if let Some(numbers) = &self.0[id.0 as usize] => {
                numbers[*index as usize].map(Value::Int)
            }
            (Value::Pair(pair), Type::Pair(types)) => {
                self.apply(&pair.0, &types.0)?.zip(self.apply(&pair.1, &types.1)?).map(|(a, b)| Value::pair(a, b))
            }
            (Value::Record(fields), Type::Record(types)) => {
                all(&mut fields.iter().zip(types.iter().map(|(_, ty)| ty)))?.map(Value::record)
            }
            (Value::Set(set), Type::Set(element)) if !set.is_symbolic() => {
                all(&mut set.to_vec()?.iter().map(|item| (item, &**element)))?.map(|it| Set::from_values(it).into())
            }
            _ => return Err(Fault::cut("a value cannot be compared, as the machines list a set in different orders")),
        })
    }

    fn changes(&self, ty: &Type) -> bool {
        match ty {
            Type::Given(id) => self.0[id.0 as usize].is_some(),
            Type::Pair(types) => self.changes(&types.0) || self.changes(&types.1),
            Type::Set(element) => self.changes(element),
            Type::Record(fields) => fields.iter().any(|(_, ty)| self.changes(ty)),
            other => matches!(other, Type::Free(_)),
        }
    }
}
