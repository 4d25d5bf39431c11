//! A state written out as lines: values with their changes, unfolded as far as the user wants, and conjuncts.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use skep_kernel::{Animator, Change, Expression, Fault, Report, Span, Stage, State, Truth, Type, Typed, Value};

use super::lister::Lister;
use super::{Engine, Hazard};
use crate::window::task::{Pending, Progress, Task};

const CHANGES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SectionKind {
    Variables,
    /// Those that an Event-B refinement has dropped.
    AbstractVariables,
    Watches,
    Invariant,
    Assertions,
    Constants,
    Sets,
}

impl SectionKind {
    fn lists_conjuncts(self) -> bool {
        matches!(self, Self::Invariant | Self::Assertions)
    }
}

/// A named value, and the way down to one of its parts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ValuePath {
    pub(super) section: SectionKind,
    pub(super) name: Arc<str>,
    pub(super) parts: Vec<usize>,
}

/// How many parts each unfolded value lists.
pub type Unfolded = Arc<HashMap<ValuePath, usize>>;

#[derive(Clone)]
pub struct Watch {
    pub text: Arc<str>,
    /// A watch outlives an edit that takes its names away.
    expression: Result<Arc<Expression>, Fault>,
}

impl Watch {
    pub fn new(animator: &Animator, text: &str) -> Self {
        let complaint = |report: Report| Fault::undefined(report.diagnostics.iter().take(1).join(""));
        Self { text: text.into(), expression: animator.expression(text).map(Arc::new).map_err(complaint) }
    }

    pub fn compiled(text: &str, expression: Arc<Expression>) -> Self {
        Self { text: text.into(), expression: Ok(expression) }
    }

    pub fn expression(&self) -> Option<&Expression> {
        self.expression.as_deref().ok()
    }

    pub fn ty(&self) -> &Type {
        self.expression().map_or(&Type::Text, Expression::ty)
    }

    pub fn value(&self, animator: &Animator, state: &State) -> Result<Value, Fault> {
        animator.evaluate(self.expression.as_ref().map_err(Fault::clone)?, state)
    }
}

pub struct Sheet {
    pub state: State,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub kind: SectionKind,
    pub blocks: Vec<Block>,
}

/// Lines that are computed together.
pub struct Block {
    /// What to call them while they are not there.
    pub name: Arc<str>,
    pub lines: Arc<Task<Vec<Line>>>,
}

pub enum Line {
    Value(ValueLine),
    /// The head of a table.
    Columns {
        depth: usize,
        names: Vec<String>,
        widths: Arc<[usize]>,
    },
    More {
        depth: usize,
        path: ValuePath,
        listed: usize,
        total: usize,
    },
    Conjunct(Conjunct),
    Undefined {
        name: Arc<str>,
        fault: Fault,
    },
}

pub struct ValueLine {
    pub depth: usize,
    pub path: ValuePath,
    pub name: Arc<str>,
    pub face: Face,
    pub typed: Typed,
    pub changed: bool,
    pub changes: Vec<Change>,
    /// Whether it is unfolded, if it can be.
    pub open: Option<bool>,
    pub span: Option<Span>,
    pub description: Option<Arc<str>>,
}

pub enum Face {
    Text(String),
    /// A row of a table, and the width of each column in characters.
    Cells(Vec<String>, Arc<[usize]>),
}

pub struct Conjunct {
    /// Among the invariant followed by the assertions.
    pub index: usize,
    pub text: Arc<str>,
    pub label: Option<String>,
    pub description: Option<String>,
    pub span: Span,
    pub truth: Truth,
}

/// What a list of conjuncts says as a whole.
#[derive(Clone, Copy)]
pub enum Verdict<'a> {
    Holds,
    /// With the first of the worst conjuncts.
    Fails(Hazard, &'a Conjunct),
    Working,
    Failed(&'a str),
}

impl Sheet {
    /// Changes are counted from `before`. The conjuncts of `earlier` are kept if it shows the same state.
    pub fn new(
        engine: &Engine,
        state: &State,
        before: Option<&State>,
        watches: &[Watch],
        unfolded: &Unfolded,
        earlier: Option<&Self>,
    ) -> Self {
        let block = |kind, name: &str, list: Box<dyn FnOnce(&mut Lister) + Send>| {
            let (state, before, unfolded) = (state.clone(), before.cloned(), unfolded.clone());
            let lines = engine.spawn(move |engine| {
                let (state, before) = (&state, before.as_ref());
                let mut lister = Lister { engine, kind, state, before, unfolded: &unfolded, lines: Vec::new() };
                list(&mut lister);
                lister.lines
            });
            Block { name: name.into(), lines: Arc::new(lines) }
        };
        let whole = |kind: SectionKind, list: fn(&mut Lister)| {
            let kept = earlier.filter(|it| kind.lists_conjuncts() && it.state == *state).and_then(|it| it.block(kind));
            let kept = kept.map(|kept| Block { name: kept.name.clone(), lines: kept.lines.clone() });
            Section { kind, blocks: vec![kept.unwrap_or_else(|| block(kind, "", Box::new(list)))] }
        };
        let watch = |watch: &Watch| {
            let owned = watch.clone();
            block(SectionKind::Watches, &watch.text, Box::new(move |lister| lister.watch(&owned)))
        };

        let (machine, initialised) = (engine.model().machine(), state.stage() == Stage::Initialised);
        let sections = [
            (!state.variables().is_empty()).then(|| whole(SectionKind::Variables, |it| it.variables())),
            (initialised && !machine.abstractions.is_empty())
                .then(|| whole(SectionKind::AbstractVariables, |it| it.variables())),
            Some(Section { kind: SectionKind::Watches, blocks: watches.iter().map(watch).collect() }),
            (initialised && !machine.invariant.is_empty()).then(|| whole(SectionKind::Invariant, |it| it.invariant())),
            (initialised && !machine.assertions.is_empty())
                .then(|| whole(SectionKind::Assertions, |it| it.assertions())),
            (!state.constants().is_empty()).then(|| whole(SectionKind::Constants, |it| it.constants())),
            (!engine.model().carriers().is_empty()).then(|| whole(SectionKind::Sets, |it| it.sets())),
        ];
        Self { state: state.clone(), sections: sections.into_iter().flatten().collect() }
    }

    fn block(&self, kind: SectionKind) -> Option<&Block> {
        self.sections.iter().find(|section| section.kind == kind)?.blocks.first()
    }

    /// Nothing if the state has no such conjuncts.
    pub fn verdict(&self, kind: SectionKind) -> Option<Verdict<'_>> {
        Some(match self.block(kind).filter(|_| kind.lists_conjuncts())?.lines.progress() {
            Progress::Working => Verdict::Working,
            Progress::Failed(reason) => Verdict::Failed(reason),
            Progress::Done(_) => {
                let worst = self.troubles(kind).min_by_key(|(hazard, _)| *hazard);
                worst.map_or(Verdict::Holds, |(hazard, conjunct)| Verdict::Fails(hazard, conjunct))
            }
        })
    }

    /// The conjuncts that are false or undefined.
    pub fn errors(&self) -> impl Iterator<Item = &Conjunct> {
        let troubles = self.troubles(SectionKind::Invariant).chain(self.troubles(SectionKind::Assertions));
        troubles.filter(|(hazard, _)| hazard.is_error()).map(|(_, conjunct)| conjunct)
    }

    fn troubles(&self, kind: SectionKind) -> impl Iterator<Item = (Hazard, &Conjunct)> {
        self.block(kind).and_then(|block| block.lines.done()).into_iter().flatten().filter_map(|line| match line {
            Line::Conjunct(conjunct) => Some((Hazard::of_truth(&conjunct.truth)?, conjunct)),
            _ => None,
        })
    }
}

impl Pending for Sheet {
    fn is_pending(&self) -> bool {
        self.sections.iter().flat_map(|section| &section.blocks).any(|block| block.lines.is_working())
    }
}

pub fn changes(engine: &Engine, name: &str, before: &Value, after: &Value, ty: &Type) -> Vec<Change> {
    Typed::new(after, ty).changes(before, name, engine.model(), engine.notation, CHANGES)
}
