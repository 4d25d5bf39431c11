//! Builds a function or a subset point by point, with forward checking.
//!
//! Each universally quantified conjunct is split into its instances. An instance watches the open point that its
//! evaluation needs next, and strikes out the options there that would make it false. This only prunes: the plan
//! still tests every conjunct on the finished value.

use skep_model::{Formula, Head, Type, Variable};
use skep_syntax::{Binder, Op};
use skep_value::control::tick;
use skep_value::{Arrow, Form, Result, Set, Value};

use super::equations::Equation;
use super::normalise::converse;
use super::table::{Pick, Table, reads_pointwise};
use super::{Mode, Solver};
use crate::compile::{Compiler, Place, Word, ids};
use crate::frame::{Code, Flow, Frame};

/// A smaller space is quicker to enumerate and test.
const SMALL_SPACE: f64 = 64.0;
/// The most instances, and the most options over all points, that are held in memory.
pub(super) const MAX_ENTRIES: usize = 1 << 22;

pub(super) struct Points {
    pub table: usize,
    /// Holds the keys while the constraints are split.
    keys_slot: usize,
    constraints: Vec<Constraint>,
    /// Comparisons of `card` with a number.
    sizes: Vec<(Op, Word)>,
}

pub(super) struct Constraint {
    instances: Solver,
    slots: Vec<usize>,
    test: Code<bool>,
    pub equation: Option<Equation>,
}

/// A constraint with values for its quantified names.
pub(super) type Instance<'a> = (&'a Constraint, Vec<Value>);

impl Compiler<'_> {
    /// `conjuncts` are those whose only variable without a value is this one.
    pub(super) fn points(&mut self, variable: &Variable, conjuncts: &[&Formula]) -> Option<Points> {
        let element = variable.ty.element()?;
        if conjuncts.is_empty() || self.model.is_plain() || self.model.universe(&variable.ty).estimate() <= SMALL_SPACE
        {
            return None;
        }
        let is_size =
            |side: &Formula| matches!(side.shape(), Some((Op::Card, [set])) if set.variable() == Some(variable.id));
        let sizes = conjuncts.iter().filter_map(|conjunct| match conjunct.shape()? {
            (op, [a, b]) if is_size(a) && !b.mentions(variable.id) => converse(op).map(|_| (op, self.word(b))),
            (op, [a, b]) if is_size(b) && !a.mentions(variable.id) => Some((converse(op)?, self.word(a))),
            _ => None,
        });
        let sizes = sizes.collect();
        let keys = Variable::new("keys", Type::set(element.clone()), variable.span);
        let mut points = Points { table: self.tables, keys_slot: self.bind(keys.id), constraints: Vec::new(), sizes };
        self.tables += 1;
        self.scoped([variable.id], |compiler| {
            compiler.set_place(variable.id, Place::Table { index: points.table, depth: compiler.depth() });
            let mut splitter = Splitter { compiler, variable, keys: &keys, constraints: &mut points.constraints };
            conjuncts.iter().for_each(|conjunct| splitter.split(&[], &[], &[], conjunct));
        });
        (!points.constraints.is_empty() || !points.sizes.is_empty()).then_some(points)
    }
}

struct Splitter<'a, 'b> {
    compiler: &'a mut Compiler<'b>,
    variable: &'a Variable,
    /// Stands for a set that holds every element that the variable can have.
    keys: &'a Variable,
    constraints: &'a mut Vec<Constraint>,
}

impl Splitter<'_, '_> {
    /// Adds `!bound.(generators & conditions => body)`, where only the generators are free of the variable.
    fn split(&mut self, bound: &[Variable], generators: &[Formula], conditions: &[Formula], body: &Formula) {
        let id = self.variable.id;
        let (inner, guard, body) = match (&body.head, &body.operands[..]) {
            (Head::Op(Op::And), parts) => {
                let rows = self.compiler.row_equations(id, &body.conjuncts());
                return parts.iter().chain(&rows).for_each(|part| self.split(bound, generators, conditions, part));
            }
            (Head::Bind(Binder::ForAll, inner), [guard, body]) => (&inner[..], guard, body),
            (Head::Op(Op::Implies), [guard, body]) => (&[][..], guard, body),
            _ if let Some((element, claim)) = self.elementwise(body) => {
                let member = Formula::predicate(Op::In, [element.formula(), body.operands[0].clone()]);
                return self.split(
                    bound,
                    generators,
                    conditions,
                    &Formula::new(
                        Head::Bind(Binder::ForAll, vec![element]),
                        vec![member, claim],
                        Type::Predicate,
                        body.span,
                    ),
                );
            }
            _ => {
                let test = Formula::predicate(Op::Implies, [Formula::conjunction(conditions.to_vec()), body.clone()]);
                if test.mentions(id) && reads_pointwise(&test, id) {
                    self.add(bound, generators, if conditions.is_empty() { body } else { &test });
                }
                return;
            }
        };
        let (mut generators, mut conditions) = (generators.to_vec(), conditions.to_vec());
        for conjunct in guard.conjuncts() {
            if !conjunct.mentions(id) {
                generators.push(conjunct.clone());
                continue;
            }
            conditions.push(conjunct.clone());
            if let Some((Op::In, [element, set])) = conjunct.shape()
                && !element.mentions(id)
                && reads_pointwise(conjunct, id)
                && (set.variable() == Some(id)
                    || set.op() == Some(Op::Domain) && set.operands[0].variable() == Some(id))
            {
                generators
                    .push(conjunct.replaced(&mut |part| (part.variable() == Some(id)).then(|| self.keys.formula())));
            }
        }
        self.split(&[bound, inner].concat(), &generators, &conditions, body);
    }

    /// Reads `S <: T` as "each element of S is in T", where one side is the variable.
    fn elementwise(&self, formula: &Formula) -> Option<(Variable, Formula)> {
        let (Op::Subset, sides @ [part, whole]) = formula.shape()? else { return None };
        let element = Variable::new("element", part.ty.element()?.clone(), formula.span);
        let claim = Formula::predicate(Op::In, [element.formula(), whole.clone()]);
        sides.iter().any(|side| side.variable() == Some(self.variable.id)).then_some((element, claim))
    }

    fn add(&mut self, bound: &[Variable], generators: &[Formula], test: &Formula) {
        self.constraints.push(self.compiler.scoped(ids(bound), |compiler| {
            let (instances, ()) = compiler.solver(bound, generators.to_vec(), |_| ());
            Constraint {
                instances,
                slots: ids(bound).map(|id| compiler.slot(id)).collect(),
                test: compiler.predicate(test),
                equation: compiler.equation(self.variable.id, test),
            }
        }));
    }
}

/// What backtracking must restore.
enum Undo {
    /// A point had one more option, which still lies behind its live ones.
    Struck(usize),
    Watched(usize),
}

struct Builder<'a> {
    points: &'a Points,
    arrow: Arrow,
    keys: Vec<Value>,
    instances: Vec<Instance<'a>>,
    /// For each point, its options and how many of the first are live.
    options: Vec<(Vec<Pick>, usize)>,
    watchers: Vec<Vec<usize>>,
    trail: Vec<Undo>,
    /// How many points may be present.
    sizes: std::ops::RangeInclusive<i64>,
    uses: Vec<usize>,
}

impl Points {
    /// Calls `found` with the members of `space` that no constraint rules out. `None` if it is no space to build.
    pub fn build(
        &self,
        space: &Set,
        frame: &mut Frame,
        found: &mut dyn FnMut(Option<Value>, &mut Frame) -> Result<Flow>,
    ) -> Result<Option<Flow>> {
        let (mut builder, table) = match self.prepare(space, frame) {
            Ok(Some(prepared)) => prepared,
            Ok(None) => return Ok(None),
            Err(fault) => return fault.recoverable().map(|_| None),
        };
        self.install(table, frame);
        let mut found = |set: Option<Set>, frame: &mut Frame| match set.map(Value::Set) {
            Some(set) if demands_more(space) && !space.contains(&set)? => found(None, frame),
            set => found(set, frame),
        };
        builder.start(frame, &mut found).map(Some)
    }

    pub fn install(&self, table: Table, frame: &mut Frame) {
        if frame.tables.len() <= self.table {
            frame.tables.resize_with(self.table + 1, Table::default);
        }
        frame.tables[self.table] = table;
    }

    /// `elements` holds every element that the variable can have.
    pub fn instances(
        &self,
        elements: Set,
        frame: &mut Frame,
        is_wanted: fn(&Constraint) -> bool,
    ) -> Result<Vec<Instance<'_>>> {
        frame.slots[self.keys_slot] = elements.into();
        let mut instances = Vec::new();
        for constraint in self.constraints.iter().filter(|constraint| is_wanted(constraint)) {
            constraint.instances.solve(frame, Mode::Windowed, &mut |frame| {
                instances.push((constraint, constraint.slots.iter().map(|&slot| frame.slots[slot].clone()).collect()));
                Ok(if instances.len() < MAX_ENTRIES { Flow::Continue } else { Flow::Stop })
            })?;
        }
        Ok(instances)
    }

    /// Readies the frame for evaluating an instance.
    #[inline]
    pub fn enter(&self, (constraint, values): &Instance, frame: &mut Frame) {
        constraint.slots.iter().zip(values).for_each(|(&slot, value)| frame.slots[slot] = value.clone());
        frame.tables[self.table].blocked = None;
    }

    fn prepare(&self, space: &Set, frame: &mut Frame) -> Result<Option<(Builder<'_>, Table)>> {
        let (keys, arrow, to) = match space.form().filter(|_| space.estimate() > SMALL_SPACE) {
            Some(Form::Relations(from, arrow, to)) if arrow.functional => (from.clone(), *arrow, Some(to)),
            Some(Form::Relations(from, _, to)) => (from.product(to)?, Arrow::default(), None),
            Some(Form::Subsets { base, .. }) => (base.clone(), Arrow::default(), None),
            Some(Form::Sequences { base, onto: true, .. }) => {
                (Set::interval(&Value::Int(1), &base.card()?), Arrow::BIJECTION, Some(base))
            }
            _ => return Ok(None),
        };
        if keys.estimate() * to.map_or(1.0, Set::estimate) > MAX_ENTRIES as f64 {
            return Ok(None);
        }
        let (keys, values) = (keys.expanded()?.into_owned(), to.map(Set::to_vec).transpose()?);
        let instances = self.instances(to.map_or(Ok(keys.clone()), |to| keys.product(to))?, frame, |_| true)?;
        let mut sizes = 0..=i64::MAX;
        for (op, bound) in &self.sizes {
            let (bound, (low, high)) = (bound.value(frame)?.as_word()?, sizes.clone().into_inner());
            sizes = match op {
                Op::Equal => low.max(bound)..=high.min(bound),
                Op::Less => low..=high.min(bound.saturating_sub(1)),
                Op::LessEqual => low..=high.min(bound),
                Op::Greater => low.max(bound.saturating_add(1))..=high,
                Op::GreaterEqual => low.max(bound)..=high,
                _ => sizes,
            };
        }
        let (listed, width) = (keys.to_vec()?, values.as_ref().map_or(1, Vec::len));
        let options: Vec<_> =
            (!arrow.total).then_some(Pick::Absent).into_iter().chain((0..width as u32).map(Pick::Present)).collect();
        let table = Table { keys, values, picks: vec![Pick::Open; listed.len()], blocked: None };
        let (options, watchers) =
            (vec![(options.clone(), options.len()); listed.len()], vec![Vec::new(); listed.len()]);
        Ok(Some((
            Builder {
                points: self,
                arrow,
                keys: listed,
                instances,
                options,
                watchers,
                trail: Vec::new(),
                sizes,
                uses: vec![0; width],
            },
            table,
        )))
    }
}

/// Whether the space demands more than the builder ensures.
fn demands_more(space: &Set) -> bool {
    matches!(
        space.form(),
        Some(Form::Subsets { filled: true, .. } | Form::Relations(_, Arrow { functional: false, .. }, _))
    )
}

type Found<'a> = &'a mut dyn FnMut(Option<Set>, &mut Frame) -> Result<Flow>;

impl Builder<'_> {
    fn table<'f>(&self, frame: &'f mut Frame) -> &'f mut Table {
        &mut frame.tables[self.points.table]
    }

    fn start(&mut self, frame: &mut Frame, found: Found) -> Result<Flow> {
        for instance in 0..self.instances.len() {
            if !self.wake(instance, frame)? {
                return Ok(Flow::Continue);
            }
        }
        self.extend(frame, found)
    }

    /// Whether the instance is false, and otherwise the open point that it waits for.
    fn evaluate(&self, instance: usize, frame: &mut Frame) -> Result<(bool, Option<usize>)> {
        tick()?;
        self.points.enter(&self.instances[instance], frame);
        match (self.instances[instance].0.test)(frame) {
            Ok(holds) => Ok((!holds, None)),
            Err(fault) => fault.recoverable().map(|_| (false, self.table(frame).blocked)),
        }
    }

    fn watch(&mut self, point: usize, instance: usize) {
        self.watchers[point].push(instance);
        self.trail.push(Undo::Watched(point));
    }

    fn strike(&mut self, point: usize, at: usize) {
        let (options, live) = &mut self.options[point];
        *live -= 1;
        options.swap(at, *live);
        self.trail.push(Undo::Struck(point));
    }

    /// Evaluates an instance again and checks ahead. Returns false at a dead end.
    fn wake(&mut self, instance: usize, frame: &mut Frame) -> Result<bool> {
        let (is_false, blocked) = self.evaluate(instance, frame)?;
        let Some(point) = blocked else { return Ok(!is_false) };
        let mut second = None;
        for at in (0..self.options[point].1).rev() {
            self.table(frame).picks[point] = self.options[point].0[at];
            let (is_false, blocked) = self.evaluate(instance, frame)?;
            second = second.or(blocked);
            if is_false {
                self.strike(point, at);
            } else if blocked.is_some() && self.options[point].1 > 2 {
                break;
            }
        }
        self.table(frame).picks[point] = Pick::Open;
        if let Some(second) = second {
            self.watch(point, instance);
            self.watch(second, instance);
        }
        Ok(self.options[point].1 > 0)
    }

    /// Decides the open point with the fewest options, in every way.
    fn extend(&mut self, frame: &mut Frame, found: Found) -> Result<Flow> {
        skep_value::control::spend(self.keys.len() / 8 + 1)?;
        if found(None, frame)? == Flow::Stop {
            return Ok(Flow::Stop);
        }
        let picks = &self.table(frame).picks;
        let open = || (0..picks.len()).filter(|&point| picks[point] == Pick::Open);
        let (present, left) = (self.uses.iter().sum::<usize>() as i64, open().count());
        let unused = self.uses.iter().filter(|&&uses| uses == 0).count();
        let lacks_values = self.arrow.injective && self.arrow.total && unused < left;
        if present > *self.sizes.end()
            || present + (left as i64) < *self.sizes.start()
            || self.arrow.surjective && unused > left
            || lacks_values
        {
            return Ok(Flow::Continue);
        }
        let Some(point) = open().min_by_key(|&point| self.options[point].1) else {
            return found(Some(self.finished(frame)), frame);
        };
        let mut options = self.options[point].0[..self.options[point].1].to_vec();
        options.sort_by_key(|pick| if let Pick::Present(index) = pick { Some(*index) } else { None });
        for pick in options {
            let mark = self.trail.len();
            let used = if let Pick::Present(index) = pick { Some(index as usize) } else { None };
            self.table(frame).picks[point] = pick;
            used.inspect(|&index| self.uses[index] += 1);
            if self.propagate(point, pick, frame)? && self.extend(frame, found)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
            used.inspect(|&index| self.uses[index] -= 1);
            for undo in self.trail.drain(mark..) {
                match undo {
                    Undo::Struck(point) => self.options[point].1 += 1,
                    Undo::Watched(point) => drop(self.watchers[point].pop()),
                }
            }
        }
        self.table(frame).picks[point] = Pick::Open;
        Ok(Flow::Continue)
    }

    fn propagate(&mut self, point: usize, pick: Pick, frame: &mut Frame) -> Result<bool> {
        if self.arrow.injective && pick != Pick::Absent {
            for other in 0..self.keys.len() {
                let (options, live) = &self.options[other];
                if self.table(frame).picks[other] == Pick::Open
                    && let Some(at) = options[..*live].iter().position(|&option| option == pick)
                {
                    self.strike(other, at);
                }
            }
        }
        let mut waiting = self.watchers[point].clone();
        waiting.sort_unstable();
        waiting.dedup();
        for instance in waiting {
            if !self.wake(instance, frame)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn finished(&self, frame: &mut Frame) -> Set {
        let table = self.table(frame);
        let present = self.keys.iter().zip(&table.picks).filter_map(|(key, pick)| match pick {
            Pick::Present(index) => Some((key.clone(), *index as usize)),
            _ => None,
        });
        match &table.values {
            Some(values) => Set::from_pairs(present.map(|(key, index)| (key, values[index].clone())).collect()),
            None => Set::from_values(present.map(|(key, _)| key).collect()),
        }
    }
}
