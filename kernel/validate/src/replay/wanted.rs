//! A record's values as the model reads them, and how a step differs from them.

use rustc_hash::FxHashSet;
use skep_eval::Action;
use skep_explore::{FindingKind, State, Step};
use skep_model::{Formula, Type, Variable, VariableId};
use skep_syntax::{Notation, Op};
use skep_value::control::with_allowance;
use skep_value::{Fault, Value};

use super::{Remark, RemarkKind, Replayer};
use crate::record::{Keys, Record, Values, is_defined, keys};

/// How much of a value a remark shows.
const REMARK_CHARS: usize = 80;
/// How much of two symbolic values must read the same for them to count as equal.
const COMPARED_CHARS: usize = 1 << 20;
/// How many steps the comparison with a constant that ProB recorded as a rule may take.
const RULE_STEPS: u32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Parameter,
    Result,
    Constant,
    Variable,
}

struct Item<'a> {
    role: Role,
    index: usize,
    name: &'a Variable,
    /// Unset if the text cannot be read.
    value: Value,
    /// Empty for a value that is only known to be unchanged.
    text: &'a str,
    unreadable: Option<Fault>,
}

impl Item<'_> {
    fn in_step<'s>(&self, step: &'s Step) -> &'s Value {
        let values = match self.role {
            Role::Parameter | Role::Constant => &step.arguments[..],
            Role::Result => &step.outputs,
            Role::Variable => step.target.variables(),
        };
        &values[self.index]
    }
}

pub(super) struct Wanted<'a> {
    replayer: &'a Replayer<'a>,
    pub record: &'a Record,
    before: &'a State,
    action: Action,
    items: Vec<Item<'a>>,
    /// About recorded values that the model has no use for.
    remarks: Vec<Remark>,
}

/// What a step should satisfy, and the values that it should give the variables.
type Conditions = (Vec<Formula>, Vec<(VariableId, Formula)>);

impl<'a> Wanted<'a> {
    /// Fails if a parameter's value means nothing in the model.
    pub fn new(replayer: &'a Replayer, before: &'a State, action: Action, record: &'a Record) -> Result<Self, Fault> {
        let (signature, variables) = (replayer.model.signature(action), &replayer.model.machine().variables);
        let (parameters, outputs) = (signature.parameters, signature.outputs);
        let mut wanted = Self { replayer, record, before, action, items: Vec::new(), remarks: Vec::new() };
        match action {
            Action::SetUp => wanted.add(Role::Constant, parameters, &keys(parameters), &record.state)?,
            Action::Initialise => wanted.add(Role::Variable, variables, &replayer.variables, &record.state)?,
            Action::Operation(_) => {
                wanted.add(Role::Parameter, parameters, &keys(parameters), &record.parameters)?;
                wanted.add(Role::Result, outputs, &keys(outputs), &record.results)?;
                wanted.add(Role::Variable, variables, &replayer.variables, &record.state)?;
                wanted.add_unchanged(variables);
            }
        }
        Ok(wanted)
    }

    fn add_unchanged(&mut self, variables: &'a [Variable]) {
        let listed: Option<FxHashSet<_>> = self.record.unchanged.as_ref().map(|it| it.iter().map(|it| &**it).collect());
        for (index, (name, value)) in variables.iter().zip(self.before.variables()).enumerate() {
            if listed.as_ref().is_none_or(|listed| listed.contains(&*name.name))
                && !self.record.state.contains_key(&self.replayer.variables[index])
            {
                let (role, value) = (Role::Variable, value.clone());
                self.items.push(Item { role, index, name, value, text: "", unreadable: None });
            }
        }
    }

    fn add(&mut self, role: Role, names: &'a [Variable], keys: &Keys, texts: &'a Values) -> Result<(), Fault> {
        for (key, text) in texts {
            // ProB records a machine's parameter as the constant `Machine.name`, even if an INCLUDES clause fixes it.
            let parameter = key.rsplit_once('.').filter(|_| role == Role::Constant).map(|it| it.1);
            let Some(index) = keys.get_index_of(key).or_else(|| keys.get_index_of(parameter?)) else {
                let text = format!("`{key}` was recorded, but the model has no such name");
                let remark = Remark { kind: RemarkKind::Differs, text, is_error: true };
                self.remarks.extend(parameter.is_none().then_some(remark));
                continue;
            };
            let (value, unreadable) = match self.value(text, &names[index].ty) {
                Ok(value) => (value, None),
                Err(_) if parameter.is_some() => continue,
                Err(why) => (
                    Value::Unset,
                    Some(Fault::new(why.kind(), format!("the recorded value of `{key}` cannot be read: {why}"))),
                ),
            };
            if let Some(why) = unreadable.clone().filter(|_| role == Role::Parameter) {
                return Err(why);
            }
            self.items.push(Item { role, index, name: &names[index], value, text, unreadable });
        }
        Ok(())
    }

    fn value(&self, text: &str, ty: &Type) -> Result<Value, Fault> {
        let Replayer { animator, literals, .. } = self.replayer;
        literals.read(text, ty).map(Ok).unwrap_or_else(|| {
            let expression = animator.compile(&self.replayer.read(text, ty, &[]).map_err(Fault::undefined)?);
            animator.evaluate(&expression, self.before)
        })
    }

    /// A fault if the values are symbolic, and neither equality nor their text decides.
    fn agrees(&self, item: &Item, step: &Step) -> Result<bool, Fault> {
        let text = |value| self.replayer.model.show(value, &item.name.ty, Notation::Ascii, COMPARED_CHARS);
        let actual = item.in_step(step);
        if *actual == item.value {
            return Ok(true);
        }
        // The other constants decide this one, so only a difference that shows quickly is worth a remark.
        if item.role == Role::Constant
            && item.text.starts_with("/*@symbolic*/")
            && item.unreadable.is_none()
            && is_defined(self.replayer.model, item.name)
        {
            return Ok(with_allowance(RULE_STEPS, || actual.equals(&item.value)) != Ok(false));
        }
        let decided = match &item.unreadable {
            Some(why) if actual.is_exact() && FindingKind::of(why).is_some() => Ok(false),
            Some(why) => Err(why.clone()),
            None => actual.equals(&item.value),
        };
        decided.or_else(|fault| {
            let actual = text(actual);
            let reads_the_same = !actual.ends_with('…') && (actual == item.text || actual == text(&item.value));
            if reads_the_same { Ok(true) } else { Err(fault) }
        })
    }

    /// How many recorded values the step contradicts. `None` if it has other parameters.
    pub fn distance(&self, step: &Step) -> Option<usize> {
        let mut contradicted = self.items.iter().filter(|item| self.agrees(item, step) == Ok(false));
        contradicted.try_fold(0, |count, item| (item.role != Role::Parameter).then_some(count + 1))
    }

    pub fn arguments(&self) -> Vec<(Variable, Value)> {
        let parameters = self.items.iter().filter(|item| item.role == Role::Parameter);
        parameters.map(|item| (item.name.clone(), item.value.clone())).collect()
    }

    /// Values of more than `max_chars` are left out, but for parameters.
    pub fn conditions(&self, max_chars: usize) -> Result<Conditions, String> {
        let (model, mut conditions) = (self.replayer.model, Conditions::default());
        let signature = model.signature(self.action);
        for text in self.record.predicates.iter().filter(|text| !text.trim().is_empty()) {
            let locals = [signature.parameters, signature.outputs].concat();
            conditions.0.extend(self.replayer.read(text, &Type::Predicate, &locals)?.into_conjuncts());
        }
        for item in self.items.iter().filter(|item| item.unreadable.is_none() && item.value.is_exact()) {
            let room = if item.role == Role::Parameter { usize::MAX } else { max_chars };
            let text = model.show(&item.value, &item.name.ty, Notation::Ascii, room);
            if text.ends_with('…') {
                continue;
            }
            let Ok(literal) = self.replayer.read(&text, &item.name.ty, &[]) else { continue };
            let equation = |literal| Formula::predicate(Op::Equal, [item.name.formula(), literal]);
            match item.role {
                Role::Parameter | Role::Constant => conditions.0.push(equation(literal)),
                Role::Result | Role::Variable => conditions.1.push((item.name.id, literal)),
            }
        }
        Ok(conditions)
    }

    /// With a `cut`, a step that agrees better may exist.
    pub fn remarks(&self, step: &Step, cut: Option<&Fault>) -> Vec<Remark> {
        let Replayer { model, notation, .. } = self.replayer;
        let remark = |item: &Item| {
            let (name, show) = (&item.name.name, |value| model.show(value, &item.name.ty, *notation, REMARK_CHARS));
            let difference =
                || format!("`{name} = {}`, but `{}` was recorded", show(item.in_step(step)), show(&item.value));
            let (kind, text) = match (self.agrees(item, step), cut) {
                (Ok(true), _) => return None,
                (Ok(false), _) if let Some(why) = &item.unreadable => (RemarkKind::Differs, why.to_string()),
                (Ok(false), None) => (RemarkKind::Differs, difference()),
                (Ok(false), Some(cut)) => (RemarkKind::Undecided, format!("{}, and {cut}", difference())),
                (Err(fault), _) => (RemarkKind::Undecided, format!("`{name}` cannot be compared: {fault}")),
            };
            Some(Remark { kind, text, is_error: item.unreadable.is_some() })
        };
        self.remarks.iter().cloned().chain(self.items.iter().filter_map(remark)).collect()
    }
}
