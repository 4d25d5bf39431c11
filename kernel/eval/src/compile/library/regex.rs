//! Regular expressions, with look-around and back references.

use std::sync::{Arc, Mutex, PoisonError};

use fancy_regex::{Expander, Regex};
use skep_value::control::spend;
use skep_value::{Control, Fault, Result, Set, Value};

use super::append;

/// What compiling a pattern counts as against a job's allowance.
const COMPILING_WORK: usize = 1000;

/// Keeps the pattern that one call site used last, which is nearly always the one that it uses next.
#[derive(Default)]
pub(super) struct Patterns(Mutex<Option<(String, Arc<Regex>)>>);

fn gave_up(error: fancy_regex::Error) -> Fault {
    Fault::cut(format!("the regular expression gave up: {error}"))
}

fn texts<'a>(items: impl Iterator<Item = &'a str>) -> Value {
    Set::sequence(items.map(Value::text).collect()).into()
}

impl Patterns {
    /// One search can backtrack for milliseconds, so each starts with a look at the clock.
    fn compiled(&self, pattern: &str) -> Result<Arc<Regex>> {
        Control::checkpoint()?;
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, regex)) = last.as_ref().filter(|(known, _)| known == pattern) {
            return Ok(regex.clone());
        }
        spend(COMPILING_WORK)?;
        // In ProB this class takes in accented letters.
        let regex = Regex::new(&pattern.replace("[:alpha:]", r"\p{L}"));
        let regex = regex.map_err(|error| Fault::undefined(format!("this is no regular expression: {error}")))?;
        Ok(last.insert((pattern.to_owned(), Arc::new(regex))).1.clone())
    }

    pub fn is_valid(&self, pattern: &str) -> Result<bool> {
        self.compiled(pattern).map(|_| true).or_else(|fault| fault.recoverable().map(|_| false))
    }

    pub fn matches(&self, text: &str, pattern: &str) -> Result<bool> {
        self.compiled(&format!("^(?:{pattern})$"))?.is_match(text).map_err(gave_up)
    }

    pub fn replace(&self, text: &str, pattern: &str, replacement: &str) -> Result<Value> {
        // `$1a` is group 1 and then a letter, so each number gets braces.
        let braced = (0..10)
            .fold(replacement.to_owned(), |text, group| text.replace(&format!("${group}"), &format!("${{{group}}}")));
        let (mut replaced, mut end) = (String::new(), 0);
        for captures in self.compiled(pattern)?.captures_iter(text) {
            Control::checkpoint()?;
            let captures = captures.map_err(gave_up)?;
            let found = captures.get(0).map_or(end..end, |whole| whole.range());
            append(&mut replaced, &text[end..found.start])?;
            append(&mut replaced, &Expander::default().expansion(&braced, &captures))?;
            end = found.end;
        }
        Ok(Value::text(replaced + &text[end..]))
    }

    pub fn search_all(&self, text: &str, pattern: &str) -> Result<Value> {
        let regex = self.compiled(pattern)?;
        let found = regex.find_iter(text).map(|found| Control::checkpoint().and(found.map_err(gave_up)));
        Ok(texts(found.collect::<Result<Vec<_>>>()?.iter().map(|found| found.as_str())))
    }

    /// The position of the first match from the character `from` on, or -1, paired with the match and its groups.
    pub fn find(&self, text: &str, from: i64, pattern: &str) -> Result<Value> {
        let start = text.char_indices().nth(from.max(1) as usize - 1).map_or(text.len(), |(at, _)| at);
        let Some(captures) = self.compiled(pattern)?.captures_from_pos(text, start).map_err(gave_up)? else {
            return Ok(Value::pair(Value::Int(-1), texts([""].into_iter())));
        };
        let position = text[..captures.get(0).map_or(0, |whole| whole.start())].chars().count() + 1;
        Ok(Value::pair(position.into(), texts(captures.iter().map(|group| group.map_or("", |group| group.as_str())))))
    }
}
