//! Splits Event-B text into tokens.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::OPERATORS;
use crate::lexer::{Token, TokenKind, mark, number, scan};
use crate::{Binder, FileId};

/// Ends the name of an after-value, which is written `x'`.
pub const PRIME: char = '′';

const MARKS: &[&[&str]] = &[
    &[":=", "≔"],
    &["::", ":∈"],
    &[":|", ":∣"],
    &["|", "∣"],
    &[".", "·", "⋅"],
    &["∅"],
    &["("],
    &[")"],
    &["["],
    &["]"],
    &["{"],
    &["}"],
    &[","],
];

/// These give a component its structure. They are not reserved.
const STRUCTURE: &str = "context machine extends refines sees sets constants axioms variables invariants variant \
    events event convergent anticipated any where with then end theorem";

static SYMBOLS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let binders = [Binder::ForAll, Binder::Exists, Binder::Lambda, Binder::Union, Binder::Intersection];
    let listed = OPERATORS.iter().map(|entry| entry.2).chain(MARKS.iter().copied()).map(<[_]>::to_vec);
    let groups = listed.chain(binders.map(|binder| binder.spellings().to_vec()));
    groups.flat_map(|group| group.iter().map(|&spelling| (spelling, group[0])).collect::<Vec<_>>()).collect()
});

/// The tokens of a whole component, for colouring. A label comes as a text.
pub(crate) fn tokenize(file: FileId, text: &str) -> Vec<Token> {
    let tokens = scan(file, text, 0, |rest| match rest.starts_with('@') {
        true => {
            let label = rest.split(char::is_whitespace).next().unwrap_or(rest);
            (TokenKind::Text(label.into()), label.len())
        }
        false => next_token(rest, &|_| false),
    });
    let mut tokens = Vec::from_iter(tokens);
    for token in &mut tokens {
        if let TokenKind::Name(name) = &token.kind
            && let Some(keyword) = STRUCTURE.split(' ').find(|keyword| **keyword == **name)
        {
            token.kind = TokenKind::Symbol(keyword);
        }
    }
    tokens
}

/// Rodin reserves no word that only stands for a sign, such as `NAT` or `true`, so a declared name goes first.
pub(crate) fn next_token(rest: &str, is_declared: &dyn Fn(&str) -> bool) -> (TokenKind, usize) {
    let Some(first) = rest.chars().next() else { return (TokenKind::End, 0) };
    if rest.starts_with("//") {
        return (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len()));
    }
    if first.is_ascii_digit() {
        return number(rest);
    }
    let is_letter = |c: char| c.is_alphanumeric() && c != 'λ' || matches!(c, '_' | '$' | '\u{300}'..='\u{36f}');
    let word = rest.split(|c| !is_letter(c)).next().unwrap_or_default();
    let prime = rest[word.len()..].chars().next().filter(|c| ['\'', PRIME, '’'].contains(c));
    match (SYMBOLS.get(word), prime) {
        _ if word.is_empty() => mark(rest, &SYMBOLS).unwrap_or_else(|| {
            (TokenKind::Invalid(format!("Event-B does not use the character {first:?}"), "remove it"), first.len_utf8())
        }),
        (Some(symbol), _) if !is_declared(word) => (TokenKind::Symbol(symbol), word.len()),
        (_, Some(prime)) => (TokenKind::Name(format!("{word}{PRIME}").into()), word.len() + prime.len_utf8()),
        (_, None) => (TokenKind::Name(word.into()), word.len()),
    }
}
