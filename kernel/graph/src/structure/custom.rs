//! The graph that a model describes in its `CUSTOM_GRAPH` definitions.

use std::str::FromStr;

use indexmap::{IndexMap, IndexSet};
use skep_eval::Model;
use skep_explore::{State, Typed};
use skep_model::Type;
use skep_picture::Scope;

use super::{HUES, ValueGraph};
use crate::{Diagram, Fill, Link, MOST_NODES, Rgb, Stroke, Tone};

/// Graphviz attributes, by name.
type Attributes = IndexMap<String, Typed>;

fn is_numbered(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.trim_start_matches('_').chars().all(|it| it.is_ascii_digit()))
}

fn definitions<'a>(model: &'a Model, stem: &'a str) -> impl Iterator<Item = &'a str> {
    model.machine().definitions.iter().map(|it| &*it.name.text).filter(move |name| is_numbered(name, stem))
}

pub fn has_custom_graph(model: &Model) -> bool {
    ["CUSTOM_GRAPH", "CUSTOM_GRAPH_NODES", "CUSTOM_GRAPH_EDGES"]
        .iter()
        .any(|stem| definitions(model, stem).next().is_some())
}

/// The error is for the user.
pub fn custom_graph(model: &Model, state: &State) -> Result<Diagram, String> {
    let scope = Scope::new(model, &model.machine().definitions, state);
    let values = |stem| {
        let value = |name| scope.value(name, state).map(|it| (name, it)).map_err(|why| format!("in `{name}`: {why}"));
        definitions(model, stem).map(value).collect::<Result<Vec<_>, _>>()
    };
    let (mut nodes, mut edges, mut shared) =
        (values("CUSTOM_GRAPH_NODES")?, values("CUSTOM_GRAPH_EDGES")?, Attributes::new());
    for (name, whole) in values("CUSTOM_GRAPH")? {
        for (field, value) in whole.fields() {
            match field {
                _ if is_numbered(field, "nodes") => nodes.push((name, value)),
                _ if is_numbered(field, "edges") => edges.push((name, value)),
                "directed" => _ = shared.insert(field.to_owned(), value),
                _ => {}
            }
        }
    }
    let listed = |groups: Vec<(&str, Typed)>, field| {
        let list = |(name, it): (_, Typed)| members(it, field, &shared).map_err(|why| format!("in `{name}`: {why}"));
        groups.into_iter().map(list).collect::<Result<Vec<_>, _>>().map(|lists| lists.concat())
    };
    let (nodes, edges) = (listed(nodes, "nodes")?, listed(edges, "edges")?);
    let mut builder = Builder { scope: &scope, graph: ValueGraph::default(), shades: IndexSet::new() };
    let edges = edges.into_iter().map(|(value, attributes)| link(value, attributes)).collect::<Result<Vec<_>, _>>()?;
    for (value, attributes) in nodes {
        builder.node(value, attributes, edges.first().map(|(from, ..)| &from.ty));
    }
    edges.iter().for_each(|(from, to, attributes)| builder.link(from, to, attributes));
    Ok(builder.graph.diagram)
}

/// The elements of a set, which may be wrapped in a record of defaults. An element's own fields are attributes too.
fn members(group: Typed, field: &str, outer: &Attributes) -> Result<Vec<(Typed, Attributes)>, String> {
    let with_fields = |outer: &Attributes, it: &Typed| {
        outer
            .clone()
            .into_iter()
            .chain(it.fields().map(|(name, value)| (name.to_owned(), value)))
            .collect::<Attributes>()
    };
    match group.field(field) {
        Some(inner) => members(inner, field, &with_fields(outer, &group)),
        None => Ok(group.elements(MOST_NODES)?.into_iter().map(|it| (it.clone(), with_fields(outer, &it))).collect()),
    }
}

/// Reads `rec(from: a, to: b)`, `a |-> b` or `a |-> label |-> b`.
fn link(value: Typed, mut attributes: Attributes) -> Result<(Typed, Typed, Attributes), String> {
    let named = attributes.get("from").cloned().zip(attributes.get("to").cloned());
    let ends = named.or_else(|| attributes.get("edge").unwrap_or(&value).sides());
    let (from, to) = ends.ok_or("an edge must be a pair, or a record with `from` and `to`")?;
    match from.sides().filter(|(first, _)| first.ty == to.ty && !attributes.contains_key("from")) {
        Some((from, label)) => {
            attributes.insert("label".into(), label);
            Ok((from, to, attributes))
        }
        None => Ok((from, to, attributes)),
    }
}

struct Builder<'a> {
    scope: &'a Scope,
    graph: ValueGraph,
    /// The values that stand for colours without naming one.
    shades: IndexSet<String>,
}

impl Builder<'_> {
    fn text(&self, attributes: &Attributes, name: &str) -> Option<String> {
        attributes.get(name).map(|value| self.scope.text(value).replace("\\n", "\n"))
    }

    fn named_colour(text: &str) -> Option<Rgb> {
        svgtypes::Color::from_str(&text.to_lowercase()).ok().map(|it| [it.red, it.green, it.blue])
    }

    fn colour(&mut self, text: String) -> Rgb {
        Self::named_colour(&text).unwrap_or_else(|| HUES[self.shades.insert_full(text).0 % HUES.len()])
    }

    fn stroke(&self, attributes: &Attributes) -> Stroke {
        match self.text(attributes, "style").unwrap_or_default() {
            style if style.contains("dashed") => Stroke::Dashed,
            style if style.contains("dotted") => Stroke::Dotted,
            _ => Stroke::Solid,
        }
    }

    /// A pair is a node and its colour, unless the links run between such pairs.
    fn node(&mut self, value: Typed, mut attributes: Attributes, linked: Option<&Type>) {
        let value = attributes.get("value").or(attributes.get("id")).cloned().unwrap_or(value);
        let value = match value.sides().filter(|_| linked != Some(&value.ty) && !attributes.contains_key("value")) {
            Some((node, colour)) => {
                attributes.insert("fillcolor".into(), colour);
                node
            }
            None => value,
        };
        let shade = self.text(&attributes, "fillcolor").or(self.text(&attributes, "color"));
        let fill = shade.clone().map_or(Fill::Plain, |text| Fill::Own(self.colour(text)));
        let (label, shape) = (self.text(&attributes, "label"), self.text(&attributes, "shape").unwrap_or_default());
        let border = if shape.starts_with("double") { Stroke::Double } else { self.stroke(&attributes) };
        let index = self.graph.node(self.scope, &value);
        let node = &mut self.graph.diagram[index];
        (node.fill, node.border) = (fill, border);
        node.is_round = !["box", "rect", "rectangle", "square", "record"].contains(&&*shape);
        // There are only so many hues, and not everyone can tell them apart.
        node.caption = shade.filter(|it| Self::named_colour(it).is_none() && *it != node.label).unwrap_or_default();
        label.into_iter().for_each(|label| node.label = label);
    }

    fn link(&mut self, from: &Typed, to: &Typed, attributes: &Attributes) {
        let label = self.text(attributes, "label").unwrap_or_default();
        let colour = self.text(attributes, "color").map(|text| self.colour(text)).or(Self::named_colour(&label));
        let is_undirected = self.text(attributes, "directed").is_some_and(|it| it == "FALSE")
            || ["dir", "arrowhead"].iter().any(|name| self.text(attributes, name).is_some_and(|it| it == "none"));
        // Black would vanish on dark paper.
        let tone = colour.filter(|it| *it != [0; 3]).map_or(Tone::Plain, Tone::Own);
        let link = Link { label, tone, stroke: self.stroke(attributes), is_undirected };
        let (from, to) = (self.graph.node(self.scope, from), self.graph.node(self.scope, to));
        self.graph.diagram.add_edge(from, to, link);
    }
}
