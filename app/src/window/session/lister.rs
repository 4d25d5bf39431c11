//! Writes the lines of one block of a sheet.

use std::collections::HashSet;
use std::sync::Arc;

use skep_kernel::{Formula, State, Truth, Typed, Value, Variable};

use super::sheet::changes;
use super::{Conjunct, Engine, Face, Line, SectionKind, Unfolded, ValueLine, ValuePath, Watch};

const VALUE_CHARS: usize = 400;
const CELL_CHARS: usize = 120;

/// Mathematical symbols can be twice as wide as letters.
fn width_in_chars(text: &str) -> usize {
    text.chars().map(|symbol| if symbol.is_ascii() { 1 } else { 2 }).sum()
}

pub struct Lister<'a> {
    pub engine: &'a Engine,
    pub kind: SectionKind,
    pub state: &'a State,
    pub before: Option<&'a State>,
    pub unfolded: &'a Unfolded,
    pub lines: Vec<Line>,
}

impl Lister<'_> {
    pub fn variables(&mut self) {
        let (machine, wants_dropped) = (self.engine.model().machine(), self.kind == SectionKind::AbstractVariables);
        let dropped: HashSet<_> = machine.abstractions.iter().flat_map(|it| &it.variables).map(|it| it.id).collect();
        let listed = machine.variables.iter().enumerate().filter(|(_, it)| dropped.contains(&it.id) == wants_dropped);
        self.declared(listed, State::variables);
    }

    pub fn constants(&mut self) {
        self.declared(self.engine.model().machine().constants.iter().enumerate(), State::constants);
    }

    /// Each variable comes with its index among the values.
    fn declared<'v>(&mut self, variables: impl Iterator<Item = (usize, &'v Variable)>, values: fn(&State) -> &[Value]) {
        for (index, variable) in variables {
            let value = &values(self.state)[index];
            let before = self.before.and_then(|before| values(before).get(index));
            let line = ValueLine {
                changed: before != Some(value),
                span: Some(variable.span),
                description: variable.description.clone(),
                ..self.named(&variable.name, Typed::new(value, &variable.ty), before)
            };
            self.push(line, before);
        }
    }

    pub fn sets(&mut self) {
        let model = self.engine.model();
        for (index, carrier) in model.carriers().iter().enumerate() {
            let (value, ty) = model.carrier_value(index);
            self.push(self.named(&carrier.name, Typed { value, ty }, None), None);
        }
    }

    pub fn watch(&mut self, watch: &Watch) {
        let evaluate = |state| watch.value(self.engine.animator(), state);
        match evaluate(self.state) {
            Ok(value) => {
                let before = self.before.and_then(|before| evaluate(before).ok());
                let typed = Typed::new(&value, watch.ty());
                self.push(self.named(&watch.text, typed, before.as_ref()), before.as_ref());
            }
            Err(fault) => self.lines.push(Line::Undefined { name: watch.text.clone(), fault }),
        }
    }

    pub fn invariant(&mut self) {
        let truths = self.engine.animator().invariant(self.state);
        self.conjuncts(&self.engine.model().machine().invariant, &self.engine.printed().invariant, truths);
    }

    pub fn assertions(&mut self) {
        let truths = self.engine.animator().assertions(self.state);
        self.conjuncts(&self.engine.model().machine().assertions, &self.engine.printed().assertions, truths);
    }

    fn conjuncts(&mut self, formulas: &[Formula], texts: &[Arc<str>], truths: Vec<Truth>) {
        let first = if self.kind == SectionKind::Invariant { 0 } else { self.engine.model().machine().invariant.len() };
        for (index, formula, text, truth) in itertools::izip!(first.., formulas, texts, truths) {
            let [label, description] = [formula.label(), formula.description()].map(|it| it.map(str::to_owned));
            self.lines.push(Line::Conjunct(Conjunct {
                index,
                text: text.clone(),
                label,
                description,
                span: formula.span,
                truth,
            }));
        }
    }

    fn show(&self, typed: &Typed, max_chars: usize) -> String {
        self.engine.model().show(&typed.value, &typed.ty, self.engine.notation, max_chars)
    }

    fn named(&self, name: &Arc<str>, typed: Typed, before: Option<&Value>) -> ValueLine {
        let changes = before.map(|before| changes(self.engine, name, before, &typed.value, &typed.ty));
        ValueLine {
            depth: 0,
            path: ValuePath { section: self.kind, name: name.clone(), parts: Vec::new() },
            name: name.clone(),
            face: Face::Text(self.show(&typed, VALUE_CHARS)),
            changed: before.is_some_and(|before| *before != typed.value),
            changes: changes.unwrap_or_default(),
            open: typed.can_unfold().then_some(false),
            typed,
            span: None,
            description: None,
        }
    }

    /// Adds a line, and below it the parts of its value if it is unfolded.
    fn push(&mut self, line: ValueLine, before: Option<&Value>) {
        let Some(&limit) = self.unfolded.get(&line.path).filter(|_| line.open.is_some()) else {
            return self.lines.push(Line::Value(line));
        };
        let (unfolded, path, depth) =
            (line.typed.unfold(self.engine.model(), before, limit), line.path.clone(), line.depth + 1);
        self.lines.push(Line::Value(ValueLine { open: Some(true), ..line }));

        let show_cells = |cells: &[Typed]| cells.iter().map(|cell| self.show(cell, CELL_CHARS)).collect::<Vec<_>>();
        let rows: Vec<_> = unfolded.parts.iter().map(|part| show_cells(&part.cells)).collect();
        let width =
            |column: usize| rows.iter().chain([&unfolded.columns]).map(|row| width_in_chars(&row[column])).max();
        let widths: Arc<[usize]> = (0..unfolded.columns.len()).filter_map(width).collect();
        if !widths.is_empty() {
            self.lines.push(Line::Columns { depth, names: unfolded.columns, widths: widths.clone() });
        }

        let listed = unfolded.parts.len();
        for (index, (part, cells)) in unfolded.parts.into_iter().zip(rows).enumerate() {
            let is_row = !cells.is_empty();
            let line = ValueLine {
                depth,
                path: ValuePath { parts: [&path.parts[..], &[index]].concat(), ..path.clone() },
                name: part.name.into(),
                open: (part.whole.can_unfold() && (!is_row || part.cells.iter().any(Typed::can_unfold)))
                    .then_some(false),
                face: if is_row {
                    Face::Cells(cells, widths.clone())
                } else {
                    Face::Text(self.show(&part.whole, VALUE_CHARS))
                },
                typed: part.whole,
                changed: part.changed,
                changes: Vec::new(),
                span: None,
                description: None,
            };
            self.push(line, part.before.as_ref());
        }
        if unfolded.total > listed {
            self.lines.push(Line::More { depth, path, listed, total: unfolded.total });
        }
    }
}
