//! Unrolls `for` and `repeat`.

use std::iter::once;

use skep_syntax::grouped;
use skep_value::control;

use super::{Data, Entry};

/// How many instances one entry may have, and all entries together.
const MAX_INSTANCES: usize = 100_000;
const MAX_TOTAL: usize = 500_000;
/// How much text all instances together may have.
const MAX_BYTES: usize = 64 << 20;
/// What a text costs beside its letters.
const OVERHEAD: usize = 8;

/// One round of an entry's loops: the texts for `%0`, `%1` and so on.
#[derive(Clone, Default)]
pub struct Instance(Vec<String>);

/// What the loops of all the glue have come to so far.
#[derive(Default)]
pub struct Allowance {
    instances: usize,
    bytes: usize,
}

impl Allowance {
    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            return Err(format!("the glue's loops unroll to more than {} MiB", MAX_BYTES >> 20));
        }
        control::spend(1 + bytes / 8).map_err(|fault| fault.to_string())
    }

    fn fill(&mut self, instance: &Instance, template: &str) -> Result<String, String> {
        self.spend(instance.filled_length(template)).map(|()| instance.fill(template))
    }

    fn extend(&mut self, outer: &Instance, values: Vec<String>) -> Result<Instance, String> {
        self.spend(outer.0.iter().map(|text| OVERHEAD + text.len()).sum())?;
        Ok(Instance(outer.0.iter().cloned().chain(values).collect()))
    }
}

impl Instance {
    pub fn fill(&self, template: &str) -> String {
        self.pieces(template).collect()
    }

    fn filled_length(&self, template: &str) -> usize {
        OVERHEAD + self.pieces(template).map(str::len).sum::<usize>()
    }

    fn pieces<'a>(&'a self, template: &'a str) -> impl Iterator<Item = &'a str> {
        let mut parts = template.split('%');
        let placeholder = |part: &'a str| {
            let index = part.chars().next().and_then(|digit| digit.to_digit(10));
            index.and_then(|index| self.0.get(index as usize)).map_or(["%", part], |value| [value, &part[1..]])
        };
        once(parts.next().unwrap_or_default()).chain(parts.flat_map(placeholder))
    }

    /// How long an entry is in this round.
    fn size(&self, data: &Data) -> usize {
        match data {
            Data::Text(text) => self.filled_length(text),
            Data::List(items) => items.iter().map(|item| self.size(item)).sum(),
            Data::Object(members) => members.iter().filter(|it| !is_loop(&it.key)).map(|it| self.size(&it.value)).sum(),
        }
    }
}

fn is_loop(key: &str) -> bool {
    key == "for" || key == "repeat"
}

impl Entry {
    /// `integer` evaluates a bound that is written in B.
    pub fn instances(
        &self,
        allowance: &mut Allowance,
        integer: impl Fn(&str) -> Result<i64, String>,
    ) -> Result<Vec<Instance>, String> {
        let mut instances = vec![Instance::default()];
        for member in self.data.members().iter().filter(|member| is_loop(&member.key)) {
            let mut inner = Vec::new();
            for outer in &instances {
                let rows = match &*member.key {
                    "repeat" => listed_rows(&member.value, outer, allowance)?,
                    _ => counted_rows(&member.value, outer, allowance, &integer)?,
                };
                if inner.len() + rows.len() > MAX_INSTANCES {
                    return Err(format!("this loop has more than {MAX_INSTANCES} rounds"));
                }
                for row in rows {
                    inner.push(allowance.extend(outer, row)?);
                }
            }
            instances = inner;
        }
        allowance.instances += instances.len();
        if allowance.instances > MAX_TOTAL {
            return Err(format!("the glue unrolls to more than {} entries", grouped(MAX_TOTAL)));
        }
        instances.iter().try_for_each(|instance| allowance.spend(instance.size(&self.data))).map(|()| instances)
    }
}

fn listed_rows(list: &Data, outer: &Instance, allowance: &mut Allowance) -> Result<Vec<Vec<String>>, String> {
    let row = |row: &Data| row.items().iter().filter_map(Data::as_text).map(|it| allowance.fill(outer, it)).collect();
    list.items().iter().map(row).collect()
}

/// Stops one past the limit.
fn counted_rows(
    range: &Data,
    outer: &Instance,
    allowance: &mut Allowance,
    integer: impl Fn(&str) -> Result<i64, String>,
) -> Result<Vec<Vec<String>>, String> {
    let mut bound = |key| {
        let text = allowance.fill(outer, range.text(key).ok_or_else(|| format!("`for` needs `{key}`"))?)?;
        text.trim().parse().or_else(|_| integer(&text))
    };
    let step = if range.member("step").is_some() { bound("step")? } else { 1 };
    let step = usize::try_from(step).ok().filter(|&step| step > 0).ok_or("`step` must be at least 1")?;
    let rounds = (bound("from")?..=bound("to")?).step_by(step).take(MAX_INSTANCES + 1);
    let rows: Vec<_> = rounds.map(|round| vec![round.to_string()]).collect();
    allowance.spend(rows.len() * OVERHEAD).map(|()| rows)
}
