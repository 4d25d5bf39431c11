//! A state as a graph: its relations are the links, and its sets and other values name the nodes that they hold.

use skep_eval::Model;
use skep_explore::{State, Typed};
use skep_model::Type;
use skep_picture::Scope;
use skep_value::Result;
use skep_value::control::spend;

use super::{HUES, ValueGraph};
use crate::{Diagram, Link, Node, Tone};

const MOST_ELEMENTS: usize = 500;

/// Also says which names are left out, because they are too large. `is_shown` chooses among the names.
pub fn relations(model: &Model, state: &State, is_shown: impl Fn(&str) -> bool) -> Result<(Diagram, Vec<String>)> {
    let (machine, scope) = (model.machine(), Scope::new(model, &model.machine().definitions, state));
    let (mut graph, mut left_out, mut hues) = (ValueGraph::default(), Vec::new(), HUES.into_iter().cycle());
    let variables = machine.variables.iter().zip(state.variables());
    let all = variables.chain(machine.constants.iter().zip(state.constants()));
    let mut scalars = Vec::new();
    for (variable, value) in all {
        // A relation keeps its colour while others come and go.
        let hue = variable.ty.element().and_then(Type::sides).and_then(|_| hues.next());
        let (name, typed) = (&*variable.name, Typed::new(value, &variable.ty));
        let elements = match variable.ty {
            _ if !is_shown(name) => continue,
            Type::Set(_) => typed.elements(MOST_ELEMENTS),
            Type::Given(_) | Type::Pair(_) => Ok(vec![typed]),
            _ => {
                scalars.push(format!("{name} = {}", scope.text(&typed)));
                continue;
            }
        };
        left_out.extend(elements.is_err().then(|| name.to_owned()));
        for element in elements.unwrap_or_default() {
            spend(16)?;
            let fact = match element.sides() {
                // Every Boolean function would meet in the same two nodes.
                Some((key, value)) if value.ty == Type::Bool => (key, format!("{name}: {}", scope.text(&value))),
                Some((from, to)) => {
                    let ends = [from, to].map(|end| graph.node(&scope, &end));
                    graph.diagram.add_edge(
                        ends[0],
                        ends[1],
                        Link { tone: hue.map_or(Tone::Plain, Tone::Own), ..Link::new(name) },
                    );
                    continue;
                }
                None => (element, format!("{} {name}", if variable.ty.element().is_some() { "in" } else { "is" })),
            };
            let node = graph.node(&scope, &fact.0);
            let caption = &mut graph.diagram[node].caption;
            *caption = format!("{caption}\n{}", fact.1).trim_start().to_owned();
        }
    }
    if !scalars.is_empty() {
        graph.diagram.add_node(Node { tone: Tone::Quiet, ..Node::new(scalars.join("\n")) });
    }
    Ok((graph.diagram, left_out))
}
