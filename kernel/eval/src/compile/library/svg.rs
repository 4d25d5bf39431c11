//! Attribute strings for drawings. Every number may be an integer or a real.

use itertools::Itertools;
use skep_model::Builtin;
use skep_value::{Result, Value};

fn number(value: &Value) -> Result<f64> {
    value.as_real().or_else(|_| Ok(value.to_big()?.to_f64().value()))
}

fn pairs(sequence: &Value) -> Result<Vec<(f64, f64)>> {
    sequence
        .as_set()?
        .items()?
        .iter()
        .map(|pair| Ok((number(&pair.as_pair()?.0)?, number(&pair.as_pair()?.1)?)))
        .collect()
}

pub(super) fn call(builtin: Builtin, arguments: &[Value]) -> Result<Value> {
    let at = |index: usize| number(&arguments[index]);
    let marks = || arguments[0].as_set()?.to_vec()?.iter().map(number).collect::<Result<Vec<_>>>();
    let points = match builtin {
        Builtin::SvgTrain => {
            let (back, front, height) = (at(0)? * at(2)?, (at(0)? + at(1)?) * at(2)?, at(4)?);
            vec![(back, height), (front, height), (front - at(3)?, 0.0), (back, 0.0), (back, height)]
        }
        Builtin::SvgAxis => {
            let (scale, half) = (at(1)?, at(3)? / 2.0);
            let ticks = marks()?.into_iter().flat_map(|mark| [0.0, half, -half, 0.0].map(|y| (mark * scale, y)));
            ticks.chain([(at(2)?, 0.0)]).collect()
        }
        Builtin::SvgSetPolygon | Builtin::SvgSetPolygonAuto => {
            let (scale, height) = (at(1)?, at(arguments.len() - 1)?);
            let runs = marks()?
                .into_iter()
                .map(|x| (x, x + 1.0))
                .coalesce(|a, b| if a.1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
            let steps = runs.flat_map(|(from, to)| [(from, 0.0), (from, height), (to, height), (to, 0.0)]);
            steps
                .map(|(x, y)| (x * scale, y))
                .chain((builtin == Builtin::SvgSetPolygon).then_some((at(2)?, 0.0)))
                .collect()
        }
        Builtin::SvgDashes => {
            let edges = pairs(&arguments[0])?.into_iter().flat_map(|(from, to)| [from, to]);
            let lengths = [0.0, 0.0].into_iter().chain(edges).chain([100.0]).tuple_windows().map(|(a, b)| b - a);
            return Ok(Value::text(lengths.map(|length| format!("{length:?}")).join(" ")));
        }
        _ => pairs(&arguments[0])?,
    };
    Ok(Value::text(points.iter().map(|(x, y)| format!("{x},{y} ")).join("")))
}
