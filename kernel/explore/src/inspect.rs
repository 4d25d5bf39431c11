//! Values taken apart for people: as trees, as tables, and as what changed inside them.

use skep_eval::Model;
use skep_model::Type;
use skep_syntax::Notation;
use skep_value::{Result, Set, Value};

/// How many characters of one value a change shows.
const CHANGE_CHARS: usize = 60;

/// A value with the type that says how to read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub value: Value,
    pub ty: Type,
}

/// The direct parts of a value.
#[derive(Debug, Default)]
pub struct Parts {
    /// The head of the table, if the value is a set of tuples or of records.
    pub columns: Vec<String>,
    pub parts: Vec<Part>,
    /// How many parts there are, listed or not.
    pub total: usize,
}

#[derive(Debug)]
pub struct Part {
    /// A field's name, or a position in a tuple. Elements of a set have none.
    pub name: String,
    pub whole: Typed,
    /// One for each column.
    pub cells: Vec<Typed>,
    /// What stood in its place in the earlier value.
    pub before: Option<Value>,
    /// Whether the earlier value lacked it, or had something else there.
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: ChangeKind,
    /// `+R5`, `-R2`, `f(3): 0 to 1`
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Replaced,
    /// Stands for the changes past the limit.
    Others,
}

impl Typed {
    pub fn new(value: &Value, ty: &Type) -> Self {
        Self { value: value.clone(), ty: ty.clone() }
    }

    pub fn sides(&self) -> Option<(Typed, Typed)> {
        let ((left, right), types) = (self.value.as_pair().ok()?, self.ty.sides()?);
        Some((Self::new(left, types.0), Self::new(right, types.1)))
    }

    /// The parts of nested pairs.
    pub fn parts(&self) -> Vec<Typed> {
        self.sides().map_or_else(|| vec![self.clone()], |(left, right)| [left.parts(), right.parts()].concat())
    }

    /// The elements of a set with no more than `limit`.
    pub fn elements(&self, limit: usize) -> Result<Vec<Typed>, String> {
        let (Ok(set), Some(ty)) = (self.value.as_set(), self.ty.element()) else {
            return Err("a set is needed".into());
        };
        match set.card().map_err(|fault| fault.to_string())? {
            Value::Int(size) if size as usize <= limit => {
                Ok(set.to_vec().map_err(|fault| fault.to_string())?.iter().map(|it| Self::new(it, ty)).collect())
            }
            _ => Err(format!("this set has more than {limit} elements")),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Typed)> {
        let values = self.value.as_record().unwrap_or_default();
        self.ty.fields().iter().zip(values).map(|((name, ty), value)| (&**name, Self::new(value, ty)))
    }

    pub fn field(&self, name: &str) -> Option<Typed> {
        let index = self.ty.fields().iter().position(|(field, _)| &**field == name)?;
        Some(Self::new(self.value.as_record().ok()?.get(index)?, &self.ty.fields()[index].1))
    }

    /// Symbolic and infinite sets stay folded: listing them could take forever.
    pub fn can_unfold(&self) -> bool {
        match &self.value {
            Value::Set(set) => set.listed().is_some_and(|count| count > 0),
            value => matches!(value, Value::Pair(_) | Value::Record(_)),
        }
    }

    /// The components of a tuple or record, or the first `limit` elements of a set, compared with an earlier value.
    pub fn unfold(&self, model: &Model, before: Option<&Value>, limit: usize) -> Parts {
        let (Value::Set(set), Some(element_type)) = (&self.value, self.ty.element()) else {
            return self.unfold_components(before);
        };
        let before = before.and_then(|before| before.as_set().ok());
        let part = |value: Value| {
            let changed = before.is_some_and(|before| before.contains(&value) == Ok(false));
            let whole = Typed { value, ty: element_type.clone() };
            let cells = whole.components().into_iter().map(|(_, cell)| cell).collect();
            Part { name: String::new(), whole, cells, before: None, changed }
        };
        let elements = self.can_unfold().then(|| set.elements().ok()).flatten();
        Parts {
            columns: columns(model, element_type),
            parts: elements.into_iter().flatten().take(limit).map(part).collect(),
            total: set.listed().unwrap_or(0),
        }
    }

    fn unfold_components(&self, before: Option<&Value>) -> Parts {
        let mut earlier = before.into_iter().flat_map(|before| Typed::new(before, &self.ty).components());
        let part = |(name, whole): (String, Typed)| {
            let before = earlier.next().map(|(_, earlier)| earlier.value);
            let changed = before.as_ref().is_some_and(|before| *before != whole.value);
            Part { name, whole, cells: Vec::new(), before, changed }
        };
        let parts: Vec<_> = self.components().into_iter().map(part).collect();
        Parts { columns: Vec::new(), total: parts.len(), parts }
    }

    /// The fields of a record, or the members of a tuple with nested pairs laid flat.
    fn components(&self) -> Vec<(String, Typed)> {
        match &self.value {
            Value::Record(_) => self.fields().map(|(name, field)| (name.to_owned(), field)).collect(),
            Value::Pair(_) => (1..).map(|position| position.to_string()).zip(self.parts()).collect(),
            _ => Vec::new(),
        }
    }

    /// How the value called `name` differs from an earlier one, in at most `limit` changes and a mark for the rest.
    pub fn changes(&self, before: &Value, name: &str, model: &Model, notation: Notation, limit: usize) -> Vec<Change> {
        let mut differ = Differ { model, notation, name, limit, changes: Vec::new() };
        differ.compare("", before, &self.value, &self.ty);
        if differ.changes.len() > limit {
            differ.changes.truncate(limit);
            differ.changes.push(Change { kind: ChangeKind::Others, text: "…".into() });
        }
        differ.changes
    }
}

fn columns(model: &Model, ty: &Type) -> Vec<String> {
    let side = |ty: &Type| if ty.sides().is_some() { columns(model, ty) } else { vec![type_name(model, ty)] };
    match ty.sides() {
        Some((left, right)) => [side(left), side(right)].concat(),
        None => ty.fields().iter().map(|(name, _)| name.to_string()).collect(),
    }
}

fn type_name(model: &Model, ty: &Type) -> String {
    match ty {
        Type::Record(_) => "struct".into(),
        _ => model.machine().print_type(ty),
    }
}

struct Differ<'a> {
    model: &'a Model,
    notation: Notation,
    name: &'a str,
    limit: usize,
    changes: Vec<Change>,
}

impl Differ<'_> {
    /// `place` leads from the name to the values, as in `(3)'count`.
    fn compare(&mut self, place: &str, before: &Value, after: &Value, ty: &Type) {
        if before == after {
            return;
        }
        let explained = match (before, after, ty.element()) {
            (Value::Set(before), Value::Set(after), Some(element)) if before.listed().and(after.listed()).is_some() => {
                self.compare_sets(place, before, after, element).is_ok()
            }
            (Value::Record(before), Value::Record(after), _) => {
                for ((field, ty), (before, after)) in ty.fields().iter().zip(before.iter().zip(after.iter())) {
                    self.compare(&format!("{place}'{field}"), before, after, ty);
                }
                true
            }
            _ => false,
        };
        if !explained {
            self.note(ChangeKind::Replaced, place, format!("{} to {}", self.show(before, ty), self.show(after, ty)));
        }
    }

    fn compare_sets(&mut self, place: &str, before: &Set, after: &Set, element: &Type) -> Result<()> {
        let function = match element.sides() {
            Some(sides) if before.is_function()? && after.is_function()? => Some(sides),
            _ => None,
        };
        for (kind, sign, from, other) in
            [(ChangeKind::Added, '+', after, before), (ChangeKind::Removed, '-', before, after)]
        {
            for value in from.difference(other)?.elements()? {
                if self.changes.len() > self.limit {
                    return Ok(());
                }
                if let (Some((key_type, value_type)), Value::Pair(point)) = (function, &value)
                    && let Some(counterpart) = other.apply(&point.0)?
                {
                    // A point that moved is both added and removed, and is told once.
                    if kind == ChangeKind::Added {
                        let key = self.model.show(&point.0, key_type, self.notation, CHANGE_CHARS);
                        self.compare(&format!("{place}({key})"), &counterpart, &point.1, value_type);
                    }
                } else {
                    self.note(kind, place, format!("{sign}{}", self.operand(&value, element)));
                }
            }
        }
        Ok(())
    }

    fn show(&self, value: &Value, ty: &Type) -> String {
        self.model.show(value, ty, self.notation, CHANGE_CHARS)
    }

    /// The value as it can follow a sign.
    fn operand(&self, value: &Value, ty: &Type) -> String {
        let text = self.show(value, ty);
        let is_bare_pair = ty.sides().is_some() && !(text.starts_with('(') && text.ends_with(')'));
        if is_bare_pair || text.starts_with(['-', '−']) { format!("({text})") } else { text }
    }

    fn note(&mut self, kind: ChangeKind, place: &str, text: String) {
        let text = if place.is_empty() { text } else { format!("{}{place}: {text}", self.name) };
        self.changes.push(Change { kind, text });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::Animator;

    fn model() -> Model {
        let files = HashMap::from([("M.mch".into(), "MACHINE M SETS ROUTE = {R1, R2, R5} END".to_owned())]);
        let (machine, report) = skep_model::load_machine("M.mch".as_ref(), &files).expect("it is well formed");
        Model::new(machine, report, &Default::default()).expect("it has no deferred set")
    }

    fn typed(model: &Model, text: &str) -> Typed {
        let animator = Animator::new(model);
        let expression = animator.expression(text).expect("the formula is well formed");
        Typed::new(&animator.evaluate(&expression, &animator.root()).expect("it has a value"), expression.ty())
    }

    fn changes(before: &str, after: &str) -> String {
        let model = model();
        let changes = typed(&model, after).changes(&typed(&model, before).value, "f", &model, Notation::Ascii, 3);
        changes.into_iter().map(|change| change.text).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn changes_are_found_inside_values() {
        assert_eq!(changes("{R1}", "{R1}"), "");
        assert_eq!(changes("0", "1"), "0 to 1");
        assert_eq!(changes("{R1, R2}", "{R1, R5}"), "+R5, -R2");
        assert_eq!(changes("{-1}", "{-2}"), "+(-2), -(-1)");
        assert_eq!(changes("{3 |-> 0, 4 |-> 0}", "{3 |-> 1, 4 |-> 0}"), "f(3): 0 to 1");
        assert_eq!(changes("{3 |-> {R1}}", "{3 |-> {R1, R2}}"), "f(3): +R2");
        assert_eq!(changes("rec(a: 1, b: R1)", "rec(a: 1, b: R2)"), "f'b: R1 to R2");
    }

    #[test]
    fn a_relation_that_is_no_function_gains_and_loses_pairs() {
        assert_eq!(changes("{1 |-> R1}", "{1 |-> R1, 1 |-> R2}").replace(' ', ""), "+(1|->R2)");
    }

    #[test]
    fn changes_stop_at_the_limit_however_many_there_are() {
        assert_eq!(changes("{0}", "0..4000000000"), "+1, +2, +3, …");
    }

    #[test]
    fn a_relation_unfolds_as_a_table_with_its_new_rows_marked() {
        let model = model();
        let before = typed(&model, "{R1 |-> 1 |-> TRUE}");
        let after = typed(&model, "{R1 |-> 1 |-> TRUE, R2 |-> 2 |-> FALSE, R5 |-> 3 |-> TRUE}");
        let table = after.unfold(&model, Some(&before.value), 2);
        assert_eq!((table.columns.join(" "), table.total), ("ROUTE INTEGER BOOL".into(), 3));
        let show = |cell: &Typed| model.show(&cell.value, &cell.ty, Notation::Ascii, 20);
        let row = |part: &Part| (part.cells.iter().map(show).collect::<Vec<_>>().join(" "), part.changed);
        assert_eq!(
            table.parts.iter().map(row).collect::<Vec<_>>(),
            [("R1 1 TRUE".into(), false), ("R2 2 FALSE".into(), true)]
        );
    }

    #[test]
    fn a_record_unfolds_into_its_fields() {
        let model = model();
        let before = typed(&model, "rec(a: 1, b: {R1})");
        let parts = typed(&model, "rec(a: 1, b: {R2})").unfold(&model, Some(&before.value), 10).parts;
        let summary: Vec<_> = parts.iter().map(|part| (&*part.name, part.changed, part.whole.can_unfold())).collect();
        assert_eq!(summary, [("a", false, false), ("b", true, true)]);
    }

    #[test]
    fn an_infinite_set_stays_folded() {
        let model = model();
        let naturals = typed(&model, "NATURAL");
        assert!(!naturals.can_unfold() && naturals.unfold(&model, None, 10).parts.is_empty());
    }
}
