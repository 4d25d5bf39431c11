//! The names of SVG. HTML's tokenizer lowers their case, and whatever is not listed here is never written.

const ELEMENTS: &str = "svg g a defs symbol use switch title desc style path rect circle ellipse line polyline polygon \
    text tspan textPath image marker pattern clipPath mask linearGradient radialGradient stop filter feBlend \
    feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight \
    feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology \
    feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence";

const MIXED_CASE_ATTRIBUTES: [&str; 40] = [
    "baseFrequency",
    "clipPathUnits",
    "diffuseConstant",
    "edgeMode",
    "filterUnits",
    "gradientTransform",
    "gradientUnits",
    "kernelMatrix",
    "lengthAdjust",
    "limitingConeAngle",
    "markerHeight",
    "markerUnits",
    "markerWidth",
    "maskContentUnits",
    "maskUnits",
    "numOctaves",
    "pathLength",
    "patternContentUnits",
    "patternTransform",
    "patternUnits",
    "pointsAtX",
    "pointsAtY",
    "pointsAtZ",
    "preserveAlpha",
    "preserveAspectRatio",
    "primitiveUnits",
    "refX",
    "refY",
    "specularConstant",
    "specularExponent",
    "spreadMethod",
    "startOffset",
    "stdDeviation",
    "stitchTiles",
    "surfaceScale",
    "systemLanguage",
    "textLength",
    "viewBox",
    "xChannelSelector",
    "yChannelSelector",
];

/// The proper spelling of an element that can neither run nor fetch anything.
pub fn element(name: &str) -> Option<&'static str> {
    ELEMENTS.split(' ').find(|known| known.eq_ignore_ascii_case(name))
}

pub fn attribute(name: &str) -> &str {
    let name = if name == "xlink:href" { "href" } else { name };
    MIXED_CASE_ATTRIBUTES.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name)
}

/// Whether an attribute is well formed, and neither a script, a namespace nor an address to notify.
pub fn is_inert(attribute: &str) -> bool {
    let is_name = attribute.starts_with(|first: char| first.is_ascii_alphabetic())
        && attribute.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
    let starts = |prefix: &str| attribute.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix));
    attribute == "xml:space" || is_name && !["on", "xml", "ping"].into_iter().any(starts)
}

/// What the user should know about an element that is left out.
pub fn omission(name: &str) -> Option<&'static str> {
    match name {
        "script" => Some("scripts in a drawing are never run"),
        "foreignobject" => Some("`foreignObject` is not drawn"),
        "animate" | "animatetransform" | "animatemotion" | "set" => Some("SVG animations are not played"),
        _ => None,
    }
}
