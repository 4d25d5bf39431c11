//! Rodin's `.bum` and `.buc` files. Whatever plug-ins have added to them is passed over.

use quick_xml::events::{BytesStart, Event as Xml};
use quick_xml::{Reader, XmlVersion};

use super::{Flaw, MAX_ELEMENTS};
use crate::event_b::component::{Component, Convergence, Element, Event, INITIALISATION, Kind};

const PREFIX: &[u8] = b"org.eventb.core.";
const MAX_DEPTH: usize = 256;
const MAX_PARTS: usize = 500_000;

pub(in crate::event_b) fn read_component(kind: Kind, name: &str, text: &str) -> Result<Component, Flaw> {
    let mut reader = Reader::from_str(text);
    let component = Component { kind, name: Element::named(name), ..Component::default() };
    fill(component, &mut reader).map_err(|message| Flaw { message, offset: reader.buffer_position() as usize })
}

fn fill(mut component: Component, reader: &mut Reader<&[u8]>) -> Result<Component, String> {
    let (mut depth, mut elements, mut is_in_event) = (0, 0, false);
    let root = format!("{}File", component.kind.word());
    let foreign = format!("this is not a Rodin {}", component.kind.word());
    for _ in 0..MAX_PARTS {
        let (tag, has_content) = match reader.read_event().map_err(|error| format!("the XML is faulty: {error}"))? {
            Xml::Start(_) if depth == MAX_DEPTH => return Err(format!("the XML is over {MAX_DEPTH} levels deep")),
            Xml::Start(tag) => (tag, true),
            Xml::Empty(tag) => (tag, false),
            Xml::End(_) if depth == 1 => return Ok(component),
            Xml::End(_) => {
                depth -= 1;
                continue;
            }
            Xml::DocType(_) => return Err("the XML has a DOCTYPE, which Rodin does not write".into()),
            Xml::Eof => return Err(if depth == 0 { foreign } else { "the XML ends too early".into() }),
            _ => continue,
        };
        let name = tag.name().into_inner().strip_prefix(PREFIX).unwrap_or_default();
        elements += usize::from(!name.is_empty());
        match (depth, component.events.last_mut()) {
            _ if elements > MAX_ELEMENTS => return Err(format!("the component has over {MAX_ELEMENTS} elements")),
            (0, _) if name != root.as_bytes() => return Err(foreign),
            (0, _) => component.name.comment = attributes(&tag)?.name.comment,
            (1, _) if !name.is_empty() => add_to_component(&mut component, name, attributes(&tag)?),
            (2, Some(event)) if is_in_event && !name.is_empty() => add_to_event(event, name, attributes(&tag)?.name),
            _ => {}
        }
        match depth {
            0 if !has_content => return Ok(component),
            1 => is_in_event = name == b"event",
            _ => {}
        }
        depth += usize::from(has_content);
    }
    Err(format!("the XML has over {MAX_PARTS} parts"))
}

/// Reads a tag as an event, since an event has all the attributes that any element has.
fn attributes(tag: &BytesStart) -> Result<Event, String> {
    let mut found = Event::default();
    // The check for repeated attributes takes quadratic time.
    for attribute in tag.attributes().with_checks(false) {
        let faulty = |error: &dyn std::fmt::Display| format!("the XML is faulty: {error}");
        let attribute = attribute.map_err(|error| faulty(&error))?;
        let value = || attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| faulty(&error));
        let key = attribute.key.into_inner();
        match key.strip_prefix(PREFIX).unwrap_or_default() {
            b"label" => found.name.label = value()?.trim().into(),
            b"identifier" | b"target" | b"predicate" | b"expression" | b"assignment" => {
                found.name.text = value()?.trim().into();
            }
            b"comment" => found.name.comment = value()?.into(),
            b"theorem" => found.name.is_theorem = value()? == "true",
            b"extended" => found.is_extended = value()? == "true",
            b"convergence" if value()? == "1" => found.convergence = Convergence::Convergent,
            b"convergence" if value()? == "2" => found.convergence = Convergence::Anticipated,
            _ if key == b"de.prob.symbolic.symbolicAttribute" => found.name.is_symbolic = value()? == "true",
            _ => {}
        }
    }
    Ok(found)
}

fn add_to_component(component: &mut Component, tag: &[u8], mut found: Event) {
    match tag {
        b"refinesMachine" | b"extendsContext" => component.parents.push(found.name),
        b"seesContext" => component.sees.push(found.name),
        b"carrierSet" => component.sets.push(found.name),
        b"variable" | b"constant" => component.names.push(found.name),
        b"invariant" | b"axiom" => component.predicates.push(found.name),
        // Before Rodin 1.0, a theorem was an element of its own.
        b"theorem" => component.predicates.push(Element { is_theorem: true, ..found.name }),
        b"variant" => component.variants.push(found.name),
        b"event" => {
            found.name.text = std::mem::take(&mut found.name.label);
            if found.is_extended && found.name.text == INITIALISATION {
                found.refines.push(Element::named(INITIALISATION));
            }
            component.events.push(found);
        }
        _ => {}
    }
}

fn add_to_event(event: &mut Event, tag: &[u8], element: Element) {
    match tag {
        b"refinesEvent" => event.refines.push(element),
        b"parameter" => event.parameters.push(element),
        b"guard" => event.guards.push(element),
        b"witness" => event.witnesses.push(element),
        b"action" => event.actions.push(element),
        _ => {}
    }
}
