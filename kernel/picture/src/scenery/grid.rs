//! `ANIMATION_FUNCTION`: a grid of images and texts.

use std::collections::BTreeMap;

use itertools::Itertools;
use skep_eval::Expression;
use skep_explore::Typed;
use skep_model::Type;
use skep_syntax::tree::{Definition, Expr, Stmt, StmtKind};
use skep_syntax::{Sources, Span};
use skep_value::Value;

use super::sketch::{Sketch, width_of};
use super::{Context, Sheet};
use crate::click::{Click, positional_name};
use crate::glue::Glue;
use crate::scope::evaluate;
use crate::svg::Document;

const MAX_CELLS: usize = 40_000;
const MARGIN: f32 = 12.0;
const TEXT_CELL: f32 = 30.0;
const MAX_TEXT_WIDTH: f32 = 480.0;

/// The background first, and then by number.
pub fn layers(glue: &Glue) -> impl Iterator<Item = &Definition> {
    let rank = |it: &Definition| match it.name.text.strip_prefix("ANIMATION_FUNCTION")? {
        "_DEFAULT" => Some(-2),
        "" => Some(-1),
        number => number.parse::<i64>().ok(),
    };
    glue.family("ANIMATION_FUNCTION").filter(move |it| rank(it).is_some()).sorted_by_key(move |it| rank(it))
}

pub struct Grid {
    layers: Vec<(Span, Result<Expression, String>)>,
    menu: Vec<MenuItem>,
}

/// A row or a column: its place in the order, and its B text.
type Line = (i64, String);

type Cell = ((Line, Line), Face);

enum Face {
    Image(String),
    Text(String),
}

/// A call in `ANIMATION_RIGHT_CLICK` or `ANIMATION_CLICK`, with what leads to it.
#[derive(Clone)]
struct MenuItem {
    operation: String,
    /// The column and the row come first.
    names: Vec<String>,
    conditions: Vec<String>,
    is_drag: bool,
    span: Span,
}

impl Grid {
    pub fn new(Context { glue, scope, .. }: Context) -> Self {
        let mut menu = Vec::new();
        for definition in ["ANIMATION_RIGHT_CLICK", "ANIMATION_CLICK"].iter().filter_map(|name| glue.definition(name)) {
            let names = definition.parameters.iter().map(|name| name.text.to_string()).collect_vec();
            if let Some(body) = definition.substitution.as_ref().filter(|_| names.len() >= 2) {
                let start = MenuItem {
                    operation: String::new(),
                    is_drag: names.len() == 4,
                    names,
                    conditions: Vec::new(),
                    span: body.span,
                };
                start.collect(body, &glue.report.sources, &mut menu);
            }
        }
        Self { layers: layers(glue).map(|it| (it.name.span, scope.compile(&it.name.text))).collect(), menu }
    }

    pub fn draw(&self, context: Context) -> Sheet {
        let (mut cells, mut problems) = (BTreeMap::new(), Vec::new());
        for (span, layer) in &self.layers {
            match layer.as_ref().map_err(String::clone).and_then(|layer| cells_of(layer, context)) {
                Ok(layer) => cells.extend(layer),
                Err(message) => problems.push((*span, message)),
            }
        }
        let size = |face: &Face| match face {
            Face::Image(href) => context.images.size(href).map_or([TEXT_CELL; 2], |it| [it.0 as f32, it.1 as f32]),
            Face::Text(text) => [(width_of(text) + 16.0).clamp(TEXT_CELL, MAX_TEXT_WIDTH), TEXT_CELL],
        };
        let (columns, width) = spread(cells.iter().map(|((_, column), face)| (column, size(face)[0])));
        let (rows, height) = spread(cells.iter().map(|((row, _), face)| (row, size(face)[1])));
        let sides = [("ANIMATION_STR_JUSTIFY_LEFT", "start"), ("ANIMATION_STR_JUSTIFY_RIGHT", "end")];
        let anchor = sides.iter().find(|it| context.glue.definition(it.0).is_some()).map_or("middle", |it| it.1);

        let mut sketch = Sketch::new(context.theme, [width, height]);
        for ((row, column), face) in &cells {
            let ((x, width), (y, height)) = (columns[column], rows[row]);
            let cell = sketch.sheet.document.append(Document::ROOT, "g", Some(&format!("cell_{}_{}", row.1, column.1)));
            sketch.parent = cell;
            match face {
                Face::Image(href) => {
                    let image = sketch.shape("image", None, [x, y, width, height]);
                    sketch.set(image, [("href", href.as_str()), ("image-rendering", "optimizeSpeed")]);
                }
                Face::Text(text) => {
                    sketch.rectangle(None, [x + 1.0, y + 1.0, width - 2.0, height - 2.0], 4.0, sketch.palette.card);
                    sketch.label(text, [x + 8.0, y, width - 16.0, height], anchor, sketch.palette.text);
                }
            }
            if !self.menu.is_empty() {
                let clicks = self.menu.iter().map(|item| item.click([column, row], [&columns, &rows]));
                sketch.sheet.behaviour(cell).clicks = clicks.collect();
            }
        }
        problems.into_iter().for_each(|(span, message)| sketch.sheet.leave_gap(span, message));
        sketch.sheet
    }
}

fn cells_of(layer: &Expression, context: Context) -> Result<Vec<Cell>, String> {
    let line = |it: &Typed| {
        let text = context.scope.model().show(&it.value, &it.ty, skep_syntax::Notation::Ascii, usize::MAX);
        (it.value.as_word().unwrap_or_default(), text)
    };
    let cell = |cell: &Typed| {
        let (first, last) = cell.sides()?;
        let ((row, column), content) = match first.sides() {
            Some(place) => (place, last),
            None => last.sides().map(|(column, content)| ((first, column), content))?,
        };
        Some(((line(&row), line(&column)), face(&content, context)))
    };
    let cells = evaluate(layer, context.state)?.elements(MAX_CELLS)?;
    cells.iter().map(cell).collect::<Option<_>>().ok_or_else(|| "this must be a set of (row, column, cell)".into())
}

fn face(content: &Typed, Context { glue, scope, .. }: Context) -> Face {
    // The elements of a set count from 1.
    let number = match (&content.value, &content.ty) {
        (Value::Int(number), Type::Integer | Type::Bool) => Some(*number),
        (Value::Int(index), _) => Some(index + 1),
        _ => None,
    };
    let named = |prefix| Some(glue.literal(&format!("{prefix}{}", number?))?.0.to_owned());
    let text = || Face::Text(named("ANIMATION_STR").unwrap_or_else(|| scope.text(content)));
    named("ANIMATION_IMG").map_or_else(text, Face::Image)
}

/// The start and the extent of each row or column.
type Lines<'a> = BTreeMap<&'a Line, (f32, f32)>;

/// Each line gets the extent of its largest cell. Also gives the extent of all.
fn spread<'a>(cells: impl Iterator<Item = (&'a Line, f32)>) -> (Lines<'a>, f32) {
    let mut lines = Lines::new();
    for (line, extent) in cells {
        let largest = &mut lines.entry(line).or_default().1;
        *largest = largest.max(extent);
    }
    let (mut end, mut previous) = (MARGIN, None);
    for (line, (start, extent)) in &mut lines {
        // Numbers that no cell has leave a gap, so that a lone piece is seen to move.
        let missing = previous.map_or(line.0.saturating_sub(1), |it: i64| line.0.saturating_sub(it).saturating_sub(1));
        *start = end + if line.1.parse::<i64>().is_ok() { missing.clamp(0, 64) as f32 * *extent } else { 0.0 };
        (end, previous) = (*start + *extent, Some(line.0));
    }
    (lines, end + MARGIN)
}

impl MenuItem {
    fn collect(&self, statement: &Stmt, sources: &Sources, menu: &mut Vec<Self>) {
        let text = |it: &Expr| {
            format!("({})", sources.get(it.span.file).and_then(|s| s.text.get(it.span.range())).unwrap_or_default())
        };
        let given = |more: Vec<String>| Self { conditions: [self.conditions.clone(), more].concat(), ..self.clone() };
        match &statement.kind {
            StmtKind::Call { name, arguments, .. } => {
                let equations =
                    arguments.iter().enumerate().map(|(at, it)| format!("{} = {}", positional_name(at), text(it)));
                menu.push(Self { operation: name.text.to_string(), ..given(equations.collect()) });
            }
            StmtKind::Choice(options) => options.iter().for_each(|option| self.collect(option, sources, menu)),
            StmtKind::Precondition(condition, body) => given(vec![text(condition)]).collect(body, sources, menu),
            StmtKind::Any(names, condition, body) => {
                let mut inner = given(vec![text(condition)]);
                inner.names.extend(names.iter().map(|name| name.text.to_string()));
                inner.collect(body, sources, menu);
            }
            StmtKind::If(branches, otherwise) | StmtKind::Select(branches, otherwise) => {
                let mut refused = Vec::new();
                for (condition, body) in branches {
                    let before = if matches!(statement.kind, StmtKind::If(..)) { &refused[..] } else { &[] };
                    given([before, &[text(condition)]].concat()).collect(body, sources, menu);
                    refused.push(format!("not{}", text(condition)));
                }
                otherwise.iter().for_each(|body| given(refused.clone()).collect(body, sources, menu));
            }
            _ => {}
        }
    }

    /// The end of a drag may be any cell, so that the menu lists every move from this one.
    fn click(&self, cell: [&Line; 2], all: [&Lines; 2]) -> Click {
        let here = cell.iter().map(|line| line.1.clone());
        let anywhere = all.iter().filter(|_| self.is_drag).map(|lines| lines.keys().map(|line| &line.1).join(","));
        let places = self.names.iter().zip(here.chain(anywhere)).map(|(name, values)| format!("{name} : {{{values}}}"));
        let predicate = format!("#({}).({})", self.names.join(","), places.chain(self.conditions.clone()).join(" & "));
        Click { operation: self.operation.clone(), predicates: vec![predicate], span: self.span }
    }
}
