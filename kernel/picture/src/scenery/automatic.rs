//! A picture from types alone. The types also fix the size of every card, so nothing moves between steps.

use itertools::Itertools;
use skep_eval::Expression;
use skep_explore::Typed;
use skep_model::{Formula, Type, Variable};
use skep_syntax::{Notation, Op};
use skep_value::{Arrow, Value};

use super::sketch::{Area, CHAR_WIDTH, Sketch, width_of};
use super::{Context, Sheet};
use crate::scope::evaluate;

const WIDTH: f32 = 280.0;
const PADDING: f32 = 14.0;
const INNER: f32 = WIDTH - 2.0 * PADDING;
const TITLE: f32 = 36.0;
const ROW: f32 = 26.0;
/// How many values a set may range over and still get a place for each.
const MAX_PLACES: usize = 64;
const MAX_ROWS: usize = 24;
const MAX_COLUMNS: usize = 16;
const LIST_ROWS: usize = 5;
const MAX_CARDS: usize = 300;

#[derive(Clone)]
struct Place {
    value: Value,
    label: String,
}

enum Widget {
    Lamp,
    Gauge(i64, i64),
    /// One chip is lit for a value, and any number for a set.
    Chips(Vec<Place>),
    /// A function: one row for each argument.
    Table(Vec<Place>, Box<Widget>),
    /// A relation, or a function of two arguments.
    Matrix {
        rows: Vec<Place>,
        columns: Vec<Place>,
        has_values: bool,
    },
    List,
    Text,
}

struct Card {
    variable: Variable,
    widget: Widget,
    corner: [f32; 2],
}

pub struct Dashboard {
    cards: Vec<Card>,
    size: [f32; 2],
}

/// A machine without variables is about its constants.
fn subjects<'a>(context: Context<'a>) -> (&'a [Variable], &'a [Formula], &'a [Value]) {
    let machine = context.scope.model().machine();
    if machine.variables.is_empty() {
        (&machine.constants, &machine.properties, context.state.constants())
    } else {
        (&machine.variables, &machine.invariant, context.state.variables())
    }
}

/// In ASCII, for which the monospaced font has every glyph.
fn show(typed: &Typed, context: Context) -> String {
    context.scope.model().show(&typed.value, &typed.ty, Notation::Ascii, 400)
}

/// Chooses widgets. A `within` is the set that the invariant confines a value to.
struct Chooser<'a>(Context<'a>);

impl Chooser<'_> {
    fn constant(&self, set: Option<&Formula>) -> Option<Typed> {
        let Context { scope, state, .. } = self.0;
        let set = set.filter(|set| !scope.model().machine().variables.iter().any(|it| set.mentions(it.id)))?;
        evaluate(&Expression::new(&scope.layout, set), state).ok()
    }

    fn places(&self, ty: &Type, within: Option<&Formula>, limit: usize) -> Option<Vec<Place>> {
        let all = match self.0.scope.model().enumeration_size(ty).filter(|&size| size <= limit) {
            Some(size) => (0..size as i64).map(|index| Typed::new(&Value::Int(index), ty)).collect(),
            None => self.constant(within)?.elements(limit).ok().filter(|all| !all.is_empty())?,
        };
        Some(all.into_iter().map(|it| Place { label: show(&it, self.0), value: it.value }).collect())
    }

    fn for_variable(&self, variable: &Variable, conjuncts: &[Formula]) -> Widget {
        let stated = conjuncts.iter().filter_map(|conjunct| match conjunct.shape()? {
            (Op::In, [name, set]) if name.variable() == Some(variable.id) => Some(set.clone()),
            (Op::Subset, [name, set]) if name.variable() == Some(variable.id) => {
                Some(Formula::operation(Op::Pow, vec![set.clone()], Type::set(set.ty.clone())))
            }
            _ => None,
        });
        let mut widgets = stated.map(|within| self.widget(&variable.ty, Some(&within)));
        widgets.find(|it| !matches!(it, Widget::Text | Widget::List)).unwrap_or_else(|| self.widget(&variable.ty, None))
    }

    fn widget(&self, ty: &Type, within: Option<&Formula>) -> Widget {
        match ty {
            Type::Bool => Widget::Lamp,
            Type::Integer => {
                let bounds = self.constant(within).and_then(|set| set.value.as_set().ok()?.bounds());
                let bounds = bounds.filter(|(low, high)| (1..1 << 24).contains(&high.saturating_sub(*low)));
                bounds.map_or(Widget::Text, |(low, high)| Widget::Gauge(low, high))
            }
            Type::Given(_) => self.places(ty, within, MAX_COLUMNS).map_or(Widget::Text, Widget::Chips),
            Type::Set(element) => {
                let parts = within.map_or(&[][..], |it| &it.operands);
                let widget = match element.sides() {
                    Some(sides) => self.for_relation(sides, within),
                    None => {
                        self.places(element, parts.first().filter(|it| it.ty == *ty), MAX_PLACES).map(Widget::Chips)
                    }
                };
                widget.unwrap_or(Widget::List)
            }
            _ => Widget::Text,
        }
    }

    fn for_relation(&self, (from, to): (&Type, &Type), within: Option<&Formula>) -> Option<Widget> {
        use Op::*;
        let shape = within.and_then(Formula::shape);
        let is_function = shape.and_then(|(op, _)| Arrow::of(op)).is_some_and(|arrow| arrow.functional);
        fn factors(product: Option<&Formula>) -> (Option<&Formula>, Option<&Formula>) {
            product
                .and_then(Formula::shape)
                .and_then(|it| if let (Op::Product, [a, b]) = it { Some((a, b)) } else { None })
                .unzip()
        }
        let (domain, range) = match shape {
            Some((Pow, [product])) => factors(Some(product)),
            Some((op, [domain, range])) if is_function || op == Relations => (Some(domain), Some(range)),
            _ => (None, None),
        };
        let matrix = |(down, across), (rows, columns)| {
            let (rows, columns) = (self.places(down, rows, MAX_ROWS)?, self.places(across, columns, MAX_COLUMNS)?);
            Some(Widget::Matrix { rows, columns, has_values: is_function })
        };
        match from.sides() {
            _ if !is_function => matrix((from, to), (domain, range)),
            Some(sides) => matrix(sides, factors(domain)),
            None => {
                let cell = Some(self.widget(to, range)).filter(|it| it.height(INNER * 0.66) == ROW);
                Some(Widget::Table(self.places(from, domain, MAX_ROWS)?, cell.unwrap_or(Widget::Text).into()))
            }
        }
    }
}

fn widest(places: &[Place]) -> f32 {
    places.iter().map(|place| width_of(&place.label)).fold(CHAR_WIDTH, f32::max)
}

fn chips_per_row(places: &[Place], width: f32) -> usize {
    ((width / (widest(places) + 14.0)) as usize).clamp(1, places.len().max(1))
}

impl Widget {
    fn height(&self, width: f32) -> f32 {
        let rows = match self {
            Self::Lamp | Self::Gauge(..) | Self::Text => 1,
            Self::Chips(places) => places.len().div_ceil(chips_per_row(places, width)),
            Self::Table(rows, _) => rows.len(),
            Self::Matrix { rows, .. } => rows.len() + 1,
            Self::List => LIST_ROWS,
        };
        rows as f32 * ROW
    }

    /// Whether it has a place for all of the value. A state that breaks the invariant may hold more.
    fn can_show(&self, typed: &Typed) -> bool {
        let has = |places: &[Place], it: &Typed| places.iter().any(|place| place.value == it.value);
        let elements = || typed.elements(MAX_ROWS * MAX_PLACES).ok();
        let pairs = || elements()?.iter().map(Typed::sides).collect::<Option<Vec<_>>>();
        let is_function = |pairs: &[(Typed, Typed)]| pairs.iter().map(|pair| &pair.0.value).all_unique();
        match self {
            Self::Chips(places) if typed.ty.element().is_some() => {
                elements().is_some_and(|all| all.iter().all(|it| has(places, it)))
            }
            Self::Chips(places) => has(places, typed),
            Self::Gauge(low, high) => typed.value.as_word().is_ok_and(|number| (*low..=*high).contains(&number)),
            Self::Table(rows, _) => {
                pairs().is_some_and(|all| is_function(&all) && all.iter().all(|it| has(rows, &it.0)))
            }
            Self::Matrix { rows, columns, has_values } => pairs().is_some_and(|all| {
                let is_placed = |pair: &(Typed, Typed)| {
                    let place = if *has_values { pair.0.sides() } else { Some(pair.clone()) };
                    place.is_some_and(|(row, column)| has(rows, &row) && has(columns, &column))
                };
                all.iter().all(is_placed) && (!has_values || is_function(&all))
            }),
            Self::List => elements().is_some_and(|all| !all.is_empty()),
            Self::Lamp | Self::Text => true,
        }
    }

    fn draw(&self, id: &str, typed: &Typed, area @ [x, y, width, height]: Area, sketch: &mut Sketch, context: Context) {
        let palette = sketch.palette;
        let line = |index: usize| [x, y + index as f32 * ROW, width, ROW];
        let elements = typed.elements(MAX_ROWS * MAX_PLACES).unwrap_or_default();
        let image = |argument: &Value| {
            elements.iter().filter_map(Typed::sides).find(|it| it.0.value == *argument).map(|it| it.1)
        };
        let chip = |sketch: &mut Sketch, id: String, [x, y, width, height]: Area, text: &str, is_lit| {
            let (fill, ink) = if is_lit { (palette.accent, palette.on_accent) } else { (palette.well, palette.faint) };
            sketch.rectangle(Some(&id), [x + 1.5, y + 2.0, width - 3.0, height - 4.0], 6.0, fill);
            sketch.label(text, [x + 2.0, y, width - 4.0, height], "middle", ink);
        };
        match self {
            Self::Lamp => {
                let fill = if typed.value == true.into() { palette.lamp } else { palette.well };
                sketch.rectangle(Some(id), [x + 2.0, y + 4.0, 18.0, 18.0], 9.0, fill);
                sketch.label(&show(typed, context), [x + 28.0, y, width - 28.0, ROW], "start", palette.text);
            }
            Self::Gauge(low, high) if self.can_show(typed) => {
                let number = typed.value.as_word().unwrap_or(*low);
                let track =
                    width - width_of(&format!("{high} / {high}")).max(width_of(&format!("{low} / {high}"))) - 10.0;
                let filled = track * (number - low) as f32 / (high - low) as f32;
                let bar = sketch.rectangle(None, [x, y + 8.0, track, 10.0], 5.0, palette.well);
                sketch.set(bar, [("title", format!("{low}..{high}"))]);
                sketch.rectangle(Some(id), [x, y + 8.0, filled, 10.0], 5.0, palette.accent);
                sketch.label(&format!("{number} / {high}"), area, "end", palette.text);
            }
            Self::Chips(places) if self.can_show(typed) => {
                let per_row = chips_per_row(places, width);
                let step = width / per_row as f32;
                for (index, place) in places.iter().enumerate() {
                    let is_lit = place.value == typed.value || elements.iter().any(|it| it.value == place.value);
                    let area = [x + (index % per_row) as f32 * step, line(index / per_row)[1], step, ROW];
                    chip(sketch, format!("{id}_{index}"), area, &place.label, is_lit);
                }
            }
            Self::Table(rows, cell) if self.can_show(typed) => {
                let head = (widest(rows) + 12.0).min(width * 0.33);
                for (index, row) in rows.iter().enumerate() {
                    let top = line(index)[1];
                    sketch.label(&row.label, [x, top, head - 4.0, ROW], "start", palette.faint);
                    let area = [x + head, top, width - head, ROW];
                    match image(&row.value) {
                        Some(value) => cell.draw(&format!("{id}_{index}"), &value, area, sketch, context),
                        None => drop(sketch.label("–", area, "start", palette.faint)),
                    }
                }
            }
            Self::Matrix { rows, columns, has_values } if self.can_show(typed) => {
                let head = (widest(rows) + 8.0).min(width * 0.33);
                let step = (width - head) / columns.len() as f32;
                let cell = |row: usize, column: usize| [x + head + column as f32 * step, line(row)[1], step, ROW];
                for (across, column) in columns.iter().enumerate() {
                    sketch.label(&column.label, cell(0, across), "middle", palette.faint);
                }
                for (down, row) in rows.iter().enumerate() {
                    sketch.label(&row.label, [x, line(down + 1)[1], head - 4.0, ROW], "start", palette.faint);
                    for (across, column) in columns.iter().enumerate() {
                        let place = Value::pair(row.value.clone(), column.value.clone());
                        let text = match has_values {
                            true => image(&place).map(|it| show(&it, context)),
                            false => elements.iter().any(|it| it.value == place).then(|| "•".to_owned()),
                        };
                        let id = format!("{id}_{down}_{across}");
                        chip(sketch, id, cell(down + 1, across), text.as_deref().unwrap_or_default(), text.is_some());
                    }
                }
            }
            _ if height > ROW && Self::List.can_show(typed) => {
                let room = (height / ROW) as usize;
                let shown = if elements.len() > room { room - 1 } else { room };
                for (index, element) in elements.iter().take(shown).enumerate() {
                    sketch.label(&show(element, context), line(index), "start", palette.text);
                }
                if elements.len() > shown {
                    sketch.label(&format!("and {} more", elements.len() - shown), line(shown), "start", palette.faint);
                }
            }
            _ => drop(sketch.label(&show(typed, context), line(0), "start", palette.text)),
        }
    }

    fn card_height(&self) -> f32 {
        TITLE + self.height(INNER) + 10.0
    }
}

impl Dashboard {
    pub fn new(context: Context) -> Self {
        let (variables, conjuncts, _) = subjects(context);
        let widgets =
            variables.iter().take(MAX_CARDS).map(|it| Chooser(context).for_variable(it, conjuncts)).collect_vec();
        let total: f32 = widgets.iter().map(|widget| widget.card_height() + PADDING).sum();
        // As many columns as make the whole about square.
        let columns = ((total / WIDTH).sqrt().ceil() as usize).clamp(1, widgets.len().max(1));
        let mut bottoms = vec![PADDING; columns];
        let mut place = |(variable, widget): (&Variable, Widget)| {
            let column = bottoms.iter().position_min_by(|a, b| a.total_cmp(b)).unwrap_or_default();
            let corner = [PADDING + column as f32 * (WIDTH + PADDING), bottoms[column]];
            bottoms[column] += widget.card_height() + PADDING;
            Card { variable: variable.clone(), widget, corner }
        };
        let cards = variables.iter().zip(widgets).map(&mut place).collect();
        Self { cards, size: [PADDING + columns as f32 * (WIDTH + PADDING), bottoms.into_iter().fold(TITLE, f32::max)] }
    }

    pub fn draw(&self, context: Context) -> Sheet {
        let (variables, _, values) = subjects(context);
        let mut sketch = Sketch::new(context.theme, self.size);
        if self.cards.is_empty() {
            sketch.label("No variables", [0.0, 0.0, self.size[0], self.size[1]], "middle", sketch.palette.faint);
        }
        for (Card { variable, widget, corner: [x, y] }, value) in self.cards.iter().zip(values) {
            sketch.rectangle(None, [*x, *y, WIDTH, widget.card_height()], 10.0, sketch.palette.card);
            let title = sketch.label(&variable.name, [x + PADDING, y + 6.0, INNER, ROW], "start", sketch.palette.text);
            sketch.set(title, [("font-family", "Inter, sans-serif"), ("font-weight", "600"), ("font-size", "13")]);
            variable.description.iter().for_each(|text| sketch.set(title, [("title", text)]));
            let area = [x + PADDING, y + TITLE, INNER, widget.height(INNER)];
            widget.draw(&variable.name, &Typed::new(value, &variable.ty), area, &mut sketch, context);
        }
        if let Some(first) = variables.get(MAX_CARDS) {
            sketch.sheet.complain(first.span, format!("the picture shows only the first {MAX_CARDS} variables"));
        }
        sketch.sheet
    }
}
