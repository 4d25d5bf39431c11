//! Reads plain values without the parser and the compiler, which a long trace could not wait for.

use rustc_hash::FxHashMap;
use skep_eval::Model;
use skep_model::{CarrierId, Type};
use skep_value::{Set, Value};

/// Larger sets are left to the parser.
const MOST_ELEMENTS: usize = 10_000;

pub(super) struct Literals {
    elements: FxHashMap<String, (CarrierId, usize)>,
}

impl Literals {
    pub fn new(model: &Model) -> Self {
        let carriers = (0..).map(CarrierId).zip(model.carriers());
        let elements = carriers.flat_map(|(id, set)| {
            // ProB calls an element by the name of a constant that stands for it.
            let aliases = set.pinned.iter().map(|constant| constant.name.to_string()).enumerate();
            let names = (0..set.size.min(MOST_ELEMENTS)).map(|index| (index, set.element_name(index)));
            names.chain(aliases).map(move |(index, name)| (name, (id, index)))
        });
        Self { elements: elements.collect() }
    }

    /// `None` for anything but integers, Booleans, elements, and bracketed pairs, sets and sequences of them.
    pub fn read(&self, mut text: &str, ty: &Type) -> Option<Value> {
        self.value(&mut text, ty).filter(|_| text.trim().is_empty())
    }

    fn value(&self, text: &mut &str, ty: &Type) -> Option<Value> {
        match ty {
            Type::Integer => word(text).parse().ok().map(Value::Int),
            Type::Bool => ["FALSE", "TRUE"]
                .iter()
                .position({
                    let word = word(text);
                    move |truth| *truth == word
                })
                .map(Value::from),
            Type::Given(id) => self.elements.get(word(text)).filter(|it| it.0 == *id).map(|it| it.1.into()),
            Type::Pair(pair) => {
                skip(text, "(")?;
                let left = self.value(text, &pair.0)?;
                skip(text, "|->").or_else(|| skip(text, "↦"))?;
                let right = self.value(text, &pair.1)?;
                skip(text, ")").map(|()| Value::pair(left, right))
            }
            Type::Set(_) if skip(text, "∅").is_some() => Some(Set::EMPTY.into()),
            Type::Set(element) if skip(text, "{").is_some() => {
                Some(Set::from_values(self.list(text, element, "}")?).into())
            }
            Type::Set(element) => {
                let (_, item) = element.sides().filter(|(index, _)| **index == Type::Integer)?;
                skip(text, "[")?;
                Some(Set::sequence(self.list(text, item, "]")?).into())
            }
            _ => None,
        }
    }

    fn list(&self, text: &mut &str, ty: &Type, end: &str) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        while skip(text, end).is_none() {
            if !items.is_empty() {
                skip(text, ",")?;
            }
            items.push(self.value(text, ty)?);
        }
        Some(items)
    }
}

fn skip(text: &mut &str, sign: &str) -> Option<()> {
    text.trim_start().strip_prefix(sign).map(|rest| *text = rest)
}

fn word<'a>(text: &mut &'a str) -> &'a str {
    let trimmed = text.trim_start();
    let end = trimmed.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(trimmed.len());
    *text = &trimmed[end..];
    &trimmed[..end]
}
