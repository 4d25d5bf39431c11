//! Comprehensions and lambdas that stay symbolic. Each way of using one is compiled when it is first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use skep_model::{Formula, Head, Type, Variable, VariableId};
use skep_syntax::{Binder, Notation, Op, is_stack_low};
use skep_value::control::tick;
use skep_value::{Closure, Fault, Form, Result, Rule, Set, Side, Value};

use super::binder::{as_collection, matching, tuple_of};
use super::{Compiler, Operand};
use crate::frame::{Code, Frame};
use crate::{Layout, Model};

/// A recursive relation forgets its images when it has this many.
const MAX_IMAGES: usize = 1 << 18;

struct Term {
    model: Model,
    formula: Formula,
    /// The free names, in the order of the captured values.
    free: Vec<Formula>,
    /// The name by which the term refers to itself.
    this: Option<VariableId>,
    identity: OnceLock<String>,
    /// The images that a recursive relation has computed, by its captured values and then the argument.
    images: Mutex<FxHashMap<Vec<Value>, Set>>,
    contains: Use<bool>,
    apply: Use<Option<Value>>,
    domain: Use<Value>,
    partners: [Use<Value>; 2],
    expand: Use<Set>,
    is_inhabited: Use<bool>,
}

/// Code with the number of slots that it needs.
type Use<T> = OnceLock<(Code<T>, usize)>;

/// What a use of a rule is given.
struct Call<'a> {
    this: &'a Set,
    captured: &'a [Value],
    argument: Option<(&'a Value, &'a Type)>,
}

impl Compiler<'_> {
    /// Code that captures the free names of a set binder.
    pub(super) fn rule(&mut self, formula: &Formula, this: Option<VariableId>) -> Code<Value> {
        let mut wanted = formula.free_variables();
        wanted.retain(|id| Some(*id) != this);
        let mut free = Vec::new();
        formula.any(&mut |part| {
            free.extend(part.variable().filter(|id| wanted.swap_remove(id)).map(|_| part.clone()));
            wanted.is_empty()
        });
        let captured: Vec<Operand> = free.iter().map(|name| self.operand(name)).collect();
        let rule: Arc<dyn Rule> = Arc::new(Term {
            model: self.model.clone(),
            formula: formula.clone(),
            free,
            this,
            identity: OnceLock::new(),
            images: Mutex::default(),
            contains: Use::new(),
            apply: Use::new(),
            domain: Use::new(),
            partners: Default::default(),
            expand: Use::new(),
            is_inhabited: Use::new(),
        });
        Box::new(move |frame| {
            let captured = captured.iter().map(|operand| operand.value(frame)).collect::<Result<_>>()?;
            Ok(Set::symbolic(Form::Rule(Closure { rule: rule.clone(), captured })).into())
        })
    }

    /// The set that satisfies `this = definition`, where the definition mentions `this`.
    pub fn recursive_set(&mut self, this: VariableId, definition: &Formula) -> Code<Value> {
        if as_collection(definition).is_some() {
            return self.rule(definition, Some(this));
        }
        let element = definition.ty.element().unwrap_or(&definition.ty);
        let types = element.sides().map_or(vec![element], |(left, right)| vec![left, right]);
        let names: Vec<_> = ["x", "y"]
            .into_iter()
            .zip(types)
            .map(|(name, ty)| Variable::new(name, ty.clone(), definition.span))
            .collect();
        let member = Formula::predicate(Op::In, [tuple_of(&names), definition.clone()]);
        let head = Head::Bind(Binder::Comprehension, names);
        self.rule(&Formula::new(head, vec![member], definition.ty.clone(), definition.span), Some(this))
    }
}

impl Term {
    fn run<T>(&self, code: &Use<T>, call: Call, compile: impl FnOnce(&mut Compiler, Formula) -> Code<T>) -> Result<T> {
        if self.this.is_some() && is_stack_low() {
            return Err(Fault::cut("this recursion is too deep, or never ends").at(self.formula.span));
        }
        tick()?;
        let (code, slots) = code.get_or_init(|| {
            let layout = Layout::closed(&self.model);
            let mut compiler = Compiler::new(&layout);
            let argument =
                Variable::new("argument", call.argument.map_or(Type::Integer, |(_, ty)| ty.clone()), self.formula.span);
            for id in self.free.iter().filter_map(Formula::variable).chain([argument.id]).chain(self.this) {
                compiler.bind(id);
            }
            compiler.recursive = self.this;
            (compile(&mut compiler, argument.formula()), compiler.slots)
        });
        let mut values = Vec::with_capacity(*slots);
        values.extend_from_slice(call.captured);
        values.push(call.argument.map(|(value, _)| value.clone()).unwrap_or_default());
        values.extend(self.this.map(|_| call.this.clone().into()));
        values.resize(*slots, Value::Unset);
        code(&mut Frame::new(values))
    }

    /// Without this, a definition that refers to itself twice would take exponential time.
    fn remembered(&self, captured: &[Value], argument: &Value, image: impl FnOnce() -> Result<Set>) -> Result<Set> {
        let key = [captured, std::slice::from_ref(argument)].concat();
        let images = || self.images.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = images().get(&key) {
            return Ok(known.clone());
        }
        let (image, mut images) = (image()?, images());
        if images.len() >= MAX_IMAGES {
            images.clear();
        }
        images.insert(key, image.clone());
        Ok(image)
    }

    fn parts(&self) -> (&[Variable], &Formula, Formula) {
        as_collection(&self.formula).expect("a rule is made from a set binder")
    }

    fn element_type(&self) -> &Type {
        self.formula.ty.element().unwrap_or(&self.formula.ty)
    }

    fn side_type(&self, side: Side) -> &Type {
        self.element_type().sides().map_or(&self.formula.ty, |(left, right)| side.pick(left, right))
    }

    fn collection(
        &self,
        compiler: &mut Compiler,
        variables: Vec<Variable>,
        conjuncts: Vec<Formula>,
        element: Formula,
    ) -> Code<Value> {
        let ty = Type::set(element.ty.clone());
        let set = Formula::new(
            Head::Bind(Binder::Collect, variables),
            vec![Formula::conjunction(conjuncts), element],
            ty,
            self.formula.span,
        );
        let outer = compiler.recursive.take();
        let set = compiler.operand(&set);
        compiler.recursive = outer;
        Box::new(move |frame| set.value(frame))
    }
}

impl Rule for Term {
    fn identity(&self) -> &str {
        self.identity.get_or_init(|| {
            let types: Vec<_> = self.free.iter().chain([&self.formula]).map(|part| &part.ty).collect();
            format!("{} {types:?}", self.model.print(&self.formula, Notation::Ascii))
        })
    }

    fn describe(&self, captured: &[Value], notation: Notation) -> String {
        let value = |part: &Formula| {
            let index = self.free.iter().position(|name| name.variable() == part.variable())?;
            let text = self.model.show(&captured[index], &part.ty, notation, usize::MAX);
            Some(if text.starts_with('-') { format!("({text})") } else { text })
        };
        self.model.machine().print_with(&self.formula, notation, &value)
    }

    fn is_function(&self) -> bool {
        matches!(self.formula.head, Head::Bind(Binder::Lambda, _))
    }

    fn contains(&self, this: &Set, captured: &[Value], value: &Value) -> Result<bool> {
        let call = Call { this, captured, argument: Some((value, self.element_type())) };
        self.run(&self.contains, call, |compiler, value| compiler.satisfies(&value, &self.formula))
    }

    fn apply(&self, this: &Set, captured: &[Value], argument: &Value) -> Result<Option<Value>> {
        let call = Call { this, captured, argument: Some((argument, self.side_type(Side::Left))) };
        let apply = || {
            let result = self.run(&self.apply, call, |compiler, argument| compiler.applied(&self.formula, argument))?;
            result.map(Value::canonical).transpose()
        };
        if self.this.is_none() {
            return apply();
        }
        Ok(self.remembered(captured, argument, || Ok(apply()?.map_or(Set::EMPTY, Set::singleton)))?.elements()?.next())
    }

    fn domain(&self, this: &Set, captured: &[Value]) -> Result<Set> {
        let compile = |compiler: &mut Compiler, _| {
            let (variables, constraint, _) = self.parts();
            match plain_domain(variables, constraint) {
                Some(domain) => compiler.computed(&domain),
                None => self.collection(compiler, variables.to_vec(), vec![constraint.clone()], tuple_of(variables)),
            }
        };
        self.run(&self.domain, Call { this, captured, argument: None }, compile)?.into_set()
    }

    fn partners(&self, this: &Set, captured: &[Value], side: Side, value: &Value) -> Result<Set> {
        if side == Side::Left && self.is_function() {
            return Ok(self.apply(this, captured, value)?.map_or(Set::EMPTY, Set::singleton));
        }
        let compile = |compiler: &mut Compiler, given: Formula| {
            let (variables, constraint, element) = self.parts();
            let other =
                Variable::new("y", self.side_type(side.pick(Side::Right, Side::Left)).clone(), self.formula.span);
            let pair = side.pick(Formula::pair(given.clone(), other.formula()), Formula::pair(other.formula(), given));
            let all = variables.iter().cloned().chain([other.clone()]).collect();
            self.collection(compiler, all, matching(element, pair, constraint), other.formula())
        };
        let call = Call { this, captured, argument: Some((value, self.side_type(side))) };
        let partners = || self.run(&self.partners[side.pick(0, 1)], call, compile)?.into_set();
        if side == Side::Left && self.this.is_some() { self.remembered(captured, value, partners) } else { partners() }
    }

    fn expand(&self, this: &Set, captured: &[Value]) -> Result<Set> {
        self.run(&self.expand, Call { this, captured, argument: None }, |compiler, _| {
            let (variables, constraint, element) = self.parts();
            let collector = compiler.collector(variables, constraint.clone().into_conjuncts(), &element);
            Box::new(move |frame| collector.set(frame, Set::MAX_ELEMENTS))
        })
    }

    fn is_inhabited(&self, this: &Set, captured: &[Value]) -> Result<bool> {
        self.run(&self.is_inhabited, Call { this, captured, argument: None }, |compiler, _| {
            compiler.quantifier(Binder::Exists, self.parts().0, &self.formula.operands[..1])
        })
    }
}

/// `S * T`, where the constraint is `x : S & y : T`. Unlike a comprehension, that can be compared with other sets.
fn plain_domain(variables: &[Variable], constraint: &Formula) -> Option<Formula> {
    let conjuncts = constraint.conjuncts();
    let set_of = |variable: &Variable| {
        conjuncts.iter().find_map(|conjunct| match conjunct.shape()? {
            (Op::In, [name, set])
                if name.variable() == Some(variable.id) && !variables.iter().any(|it| set.mentions(it.id)) =>
            {
                Some(set.clone())
            }
            _ => None,
        })
    };
    let product = |a: Formula, b: Formula| {
        let ty =
            a.ty.element().zip(b.ty.element()).map_or(Type::Integer, |(a, b)| Type::relation(a.clone(), b.clone()));
        Formula::operation(Op::Product, vec![a, b], ty)
    };
    let sets: Vec<_> = variables.iter().map(set_of).collect::<Option<_>>()?;
    sets.into_iter().reduce(product).filter(|_| conjuncts.len() == variables.len())
}
