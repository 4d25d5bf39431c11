//! ProB's `.eventb` packages: the components of one refinement chain, already parsed by Rodin.

use super::prolog::{Reader, Term};
use super::{Flaw, MAX_ELEMENTS, terms};
use crate::event_b::component::{Component, Convergence, Element, Event, Kind};

const OPENING: &str = "load_event_b_project";

pub(in crate::event_b) struct Package {
    /// The machines, the most concrete first, and then the contexts.
    pub components: Vec<Component>,
    pub has_theories: bool,
}

impl Package {
    /// Proofs and the other extras are not needed, and are not read.
    pub fn read(text: &str) -> Result<Self, Flaw> {
        let foreign = || Flaw { message: "this is not a package that ProB's Rodin plug-in wrote".into(), offset: 0 };
        let mut reader = Reader::new(text, text.find(OPENING).ok_or_else(foreign)? + OPENING.len());
        let mut components = Vec::new();
        for mark in ['(', ','] {
            reader.expect(mark)?;
            components.extend(each(&reader.term(0)?, component)?);
        }
        Ok(Self { components, has_theories: [",theory(", "[theory("].iter().any(|term| text.contains(term)) })
    }
}

fn each<T>(list: &Term, read: impl Fn(&Term) -> Result<T, Flaw>) -> Result<Vec<T>, Flaw> {
    if list.arguments.len() > MAX_ELEMENTS {
        return Err(Flaw { message: format!("this lists over {MAX_ELEMENTS} elements"), offset: list.offset });
    }
    if list.name.is_empty() { list.arguments.iter().map(read).collect() } else { Err(list.unexpected()) }
}

fn component(term: &Term) -> Result<Component, Flaw> {
    let (kind, title, sections) = match term.node() {
        ("event_b_model", [title, sections]) => (Kind::Machine, title, sections),
        ("event_b_context", [title, sections]) => (Kind::Context, title, sections),
        _ => return Err(term.unexpected()),
    };
    let mut component = Component { kind, name: name(title)?, ..Component::default() };
    for section in &sections.arguments {
        let (title, [content]) = section.node() else { return Err(section.unexpected()) };
        match title {
            "refines" => component.parents.push(name(content)?),
            "extends" => component.parents = each(content, name)?,
            "sees" => component.sees = each(content, name)?,
            "sets" => component.sets = each(content, name)?,
            "variables" | "constants" => component.names.extend(each(content, name)?),
            "abstract_constants" => {
                component.names.extend(each(content, |it| Ok(Element { is_symbolic: true, ..name(it)? }))?);
            }
            "invariant" | "axioms" => component.predicates.extend(each(content, formula)?),
            "theorems" => component.predicates.extend(each(content, theorem)?),
            "variant" => component.variants.push(formula(content)?),
            "events" => component.events = each(content, event)?,
            _ => return Err(section.unexpected()),
        }
    }
    Ok(component)
}

fn event(term: &Term) -> Result<Event, Flaw> {
    let (title, status, [refines, parameters, guards], theorems, [actions, witnesses]) = match term.node() {
        ("event", [title, status, r, p, g, theorems, a, w]) => (title, Some(status), [r, p, g], Some(theorems), [a, w]),
        ("event", [title, status, r, p, g, a, w]) => (title, Some(status), [r, p, g], None, [a, w]),
        ("event", [title, r, p, g, a, w]) => (title, None, [r, p, g], None, [a, w]),
        _ => return Err(term.unexpected()),
    };
    let theorems = theorems.map(|list| each(list, theorem)).transpose()?;
    Ok(Event {
        name: name(title)?,
        convergence: match status.map(|status| &*status.name) {
            Some("convergent") => Convergence::Convergent,
            Some("anticipated") => Convergence::Anticipated,
            _ => Convergence::Ordinary,
        },
        refines: each(refines, name)?,
        parameters: each(parameters, name)?,
        guards: [each(guards, formula)?, theorems.unwrap_or_default()].concat(),
        witnesses: each(witnesses, witness)?,
        actions: each(actions, formula)?,
        ..Event::default()
    })
}

fn name(term: &Term) -> Result<Element, Flaw> {
    match term.node() {
        ("identifier" | "deferred_set", [name]) => Ok(Element::named(&*name.name)),
        (name, _) if term.arguments.is_empty() => Ok(Element::named(name)),
        _ => Err(term.unexpected()),
    }
}

fn formula(term: &Term) -> Result<Element, Flaw> {
    let label = match term.arguments.first().map(|position| &position.arguments[..]) {
        Some([_, label, _] | [label, _]) => label.name.to_string(),
        _ => String::new(),
    };
    Ok(Element { label, text: terms::text(term)?, ..Element::default() })
}

fn theorem(term: &Term) -> Result<Element, Flaw> {
    Ok(Element { is_theorem: true, ..formula(term)? })
}

fn witness(term: &Term) -> Result<Element, Flaw> {
    let ("witness", [witnessed, predicate]) = term.node() else { return Err(term.unexpected()) };
    Ok(Element { label: name(witnessed)?.text, ..formula(predicate)? })
}
