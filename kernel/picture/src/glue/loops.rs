//! Unrolls `for` and `repeat`.

use itertools::Itertools;

use super::{Data, Entry};

/// How many instances one entry may have.
const MAX_INSTANCES: usize = 100_000;

/// One round of an entry's loops: the texts for `%0`, `%1` and so on.
#[derive(Clone, Default)]
pub struct Instance(Vec<String>);

impl Instance {
    pub fn fill(&self, template: &str) -> String {
        let mut parts = template.split('%');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let index = part.chars().next().and_then(|digit| digit.to_digit(10));
            match index.and_then(|index| self.0.get(index as usize)) {
                Some(value) => text.extend([value, &part[1..]]),
                None => text.extend(["%", part]),
            }
        }
        text
    }

    fn and(&self, values: impl IntoIterator<Item = String>) -> Self {
        Self(self.0.iter().cloned().chain(values).collect())
    }
}

impl Entry {
    /// `integer` evaluates a bound that is written in B.
    pub fn instances(&self, integer: impl Fn(&str) -> Result<i64, String>) -> Result<Vec<Instance>, String> {
        let mut instances = vec![Instance::default()];
        for member in self.data.members().iter().filter(|member| member.key == "for" || member.key == "repeat") {
            let mut inner = Vec::new();
            for outer in &instances {
                if member.key == "repeat" {
                    let texts = |row: &Data| {
                        row.items().iter().filter_map(Data::as_text).map(|it| outer.fill(it)).collect_vec()
                    };
                    inner.extend(member.value.items().iter().map(|row| outer.and(texts(row))));
                } else {
                    let bound = |key| {
                        let text = outer.fill(member.value.text(key).ok_or(format!("`for` needs `{key}`"))?);
                        text.trim().parse().or_else(|_| integer(&text))
                    };
                    let step = if member.value.member("step").is_some() { bound("step")? } else { 1 };
                    let step =
                        usize::try_from(step).ok().filter(|&step| step > 0).ok_or("`step` must be at least 1")?;
                    let rounds = (bound("from")?..=bound("to")?).step_by(step).take(MAX_INSTANCES + 1);
                    inner.extend(rounds.map(|round| outer.and([round.to_string()])));
                }
                if inner.len() > MAX_INSTANCES {
                    return Err(format!("this loop has more than {MAX_INSTANCES} rounds"));
                }
            }
            instances = inner;
        }
        Ok(instances)
    }
}
