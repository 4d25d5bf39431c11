//! Splits text into tokens. It never fails: what it cannot read becomes an [`TokenKind::Invalid`] token.

use std::sync::{Arc, LazyLock};

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use crate::{Binder, FileId, Op, Shape, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    Name(Arc<str>),
    Integer(IBig),
    Real(f64),
    Text(Arc<str>),
    /// A keyword or a punctuation mark in its ASCII spelling.
    Symbol(&'static str),
    /// A known pragma and its argument.
    Pragma(&'static str, Arc<str>),
    Comment,
    /// Says what is wrong, and gives a hint.
    Invalid(String, &'static str),
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// The keywords that start a clause, with their synonyms.
pub const CLAUSES: &[&[&str]] = &[
    &["REFINES"],
    &["SEES"],
    &["USES"],
    &["INCLUDES"],
    &["EXTENDS"],
    &["IMPORTS"],
    &["PROMOTES"],
    &["CONSTRAINTS"],
    &["SETS"],
    &["FREETYPES"],
    &["CONSTANTS", "CONCRETE_CONSTANTS", "VISIBLE_CONSTANTS"],
    &["ABSTRACT_CONSTANTS", "HIDDEN_CONSTANTS"],
    &["PROPERTIES"],
    &["VALUES"],
    &["VARIABLES", "ABSTRACT_VARIABLES", "HIDDEN_VARIABLES"],
    &["CONCRETE_VARIABLES", "VISIBLE_VARIABLES"],
    &["INVARIANT"],
    &["ASSERTIONS"],
    &["INITIALISATION", "INITIALIZATION"],
    &["OPERATIONS", "EVENTS"],
    &["LOCAL_OPERATIONS"],
    &["DEFINITIONS"],
    &["EXPRESSIONS"],
    &["PREDICATES"],
];

const SYNONYMS: &[&[&str]] = &[
    &["MACHINE", "MODEL", "SYSTEM"],
    &[":=", "≔"],
    &["::", ":∈"],
    &["<--", "⟵", "←"],
    &["==", "≙"],
    &["|", "∣"],
    &["·", "⋅", "•"],
];

const OTHER_SYMBOLS: &str = "REFINEMENT IMPLEMENTATION END BEGIN PRE ASSERT THEN IF ELSIF ELSE SELECT WHEN CASE OF \
    EITHER OR CHOICE ANY WHERE LET BE IN VAR WHILE DO VARIANT WITNESS skip @prj1 @prj2 \
    ( ) [ ] { } , . ' $0 ∅ ∋ ∌ ⊇ ⊃ ⊉ ⊅";

const PRAGMAS: [&str; 6] = ["label", "desc", "symbolic", "file", "package", "import-package"];

/// No spelling has more characters than this, keywords apart.
const LONGEST_MARK: usize = 5;

/// Literals above this length would take seconds to convert.
const MAX_DIGITS: usize = 1_000_000;

static SYMBOLS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let bracketed = |op: &Op| op.shape() == Shape::Special && op.spellings()[0].starts_with(['[', '(', '{']);
    let operators = Op::ALL.iter().filter(|op| !bracketed(op)).map(|op| op.spellings().to_vec());
    let binders = Binder::PREFIXED.map(|binder| binder.spellings().to_vec());
    let keywords = CLAUSES.iter().chain(SYNONYMS).map(|spellings| spellings.to_vec());
    let others = OTHER_SYMBOLS.split_whitespace().map(|symbol| vec![symbol]);
    let groups = operators.chain(binders).chain(keywords).chain(others);
    groups.flat_map(|group| group.iter().map(|&spelling| (spelling, group[0])).collect::<Vec<_>>()).collect()
});

/// Whether a name can be written without backquotes.
pub fn is_plain_name(name: &str) -> bool {
    name.split('.').all(|part| !part.is_empty() && word_length(part) == part.len() && !SYMBOLS.contains_key(part))
}

/// All the tokens of a text, comments included, and then [`TokenKind::End`].
pub fn tokenize(file: FileId, text: &str) -> Vec<Token> {
    tokens(file, text).collect()
}

pub(crate) fn tokens(file: FileId, text: &str) -> impl Iterator<Item = Token> {
    scan(file, text, if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 }, next_token)
}

/// The tokens from the byte `start` on. `next_token` gives the token at the start of a text, and its length.
pub(crate) fn scan(
    file: FileId,
    text: &str,
    start: usize,
    next_token: impl Fn(&str) -> (TokenKind, usize),
) -> impl Iterator<Item = Token> {
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
        let rest = text[next?..].trim_start_matches(is_blank);
        let (at, (kind, length)) = (text.len() - rest.len(), next_token(rest));
        next = (!rest.is_empty()).then_some(at + length);
        Some(Token { kind, span: Span { file, start: at as u32, end: (at + length) as u32 } })
    })
}

pub(crate) fn next_token(rest: &str) -> (TokenKind, usize) {
    let Some(first) = rest.chars().next() else { return (TokenKind::End, 0) };
    if rest.starts_with("//") {
        return (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len()));
    }
    if let Some(body) = rest.strip_prefix("/*") {
        return match body.find("*/") {
            Some(end) => (pragma(&body[..end]).unwrap_or(TokenKind::Comment), end + 4),
            None => (TokenKind::Invalid("this comment never ends".into(), "close it with `*/`"), rest.len()),
        };
    }
    if let Some(quote) = ["'''", "```", "\"", "`"].into_iter().find(|quote| rest.starts_with(quote)) {
        return quoted(rest, quote);
    }
    if first.is_ascii_digit() {
        return number(rest);
    }
    let at_sign = usize::from(first == '@');
    let word = &rest[..at_sign + word_length(&rest[at_sign..])];
    match SYMBOLS.get(word) {
        Some(symbol) => (TokenKind::Symbol(symbol), word.len()),
        None if !word.is_empty() && first != '@' => (TokenKind::Name(word.into()), word.len()),
        None => mark(rest, &SYMBOLS).unwrap_or_else(|| (stray(first), first.len_utf8())),
    }
}

fn word_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_alphabetic() && c != 'λ') {
        return 0;
    }
    let rest =
        text.trim_start_matches(|c: char| c.is_alphabetic() || matches!(c, '0'..='9' | '_' | '\u{300}'..='\u{36f}'));
    text.len() - rest.trim_start_matches(|c| ('₀'..='₉').contains(&c)).trim_start_matches(['′', '‘', '’']).len()
}

/// The longest punctuation mark at the start, reading U+2212 as a minus.
pub(crate) fn mark(rest: &str, symbols: &FxHashMap<&str, &'static str>) -> Option<(TokenKind, usize)> {
    let (mut spelled, mut longest) = (String::with_capacity(4 * LONGEST_MARK), None);
    for (at, c) in rest.char_indices().take(LONGEST_MARK).take_while(|(_, c)| !c.is_whitespace()) {
        spelled.push(if c == '−' { '-' } else { c });
        if let Some(symbol) = symbols.get(spelled.as_str()) {
            longest = Some((TokenKind::Symbol(symbol), at + c.len_utf8()));
        }
    }
    longest
}

fn stray(c: char) -> TokenKind {
    match c {
        char::REPLACEMENT_CHARACTER => undecodable(),
        '\0' => TokenKind::Invalid("this is not a text file".into(), "save it as UTF-8"),
        '“' | '”' => {
            TokenKind::Invalid(format!("`{c}` is a typographic quote"), "write strings between plain `\"`")
        }
        '–' | '—' => TokenKind::Invalid(format!("`{c}` is a dash, not a minus"), "write `-`"),
        '_' => TokenKind::Invalid("a name cannot start with `_`".into(), "start it with a letter"),
        _ => TokenKind::Invalid(format!("B does not use the character {c:?}"), "remove it, or put it in a comment"),
    }
}

fn undecodable() -> TokenKind {
    TokenKind::Invalid("these bytes are not UTF-8".into(), "save the file as UTF-8")
}

fn pragma(comment: &str) -> Option<TokenKind> {
    let body = comment.strip_prefix('@')?.trim();
    let (keyword, argument) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
    let keyword = PRAGMAS.into_iter().find(|known| *known == keyword)?;
    let argument = argument.trim();
    let unquoted = argument.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    Some(TokenKind::Pragma(keyword, unquoted.unwrap_or(argument).into()))
}

pub(crate) fn unescape(written: &str) -> String {
    let (mut text, mut chars) = (String::new(), written.chars());
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()) {
            None => text.push(c),
            Some(Some('n')) => text.push('\n'),
            Some(Some('r')) => text.push('\r'),
            Some(Some('t')) => text.push('\t'),
            Some(Some(escaped @ ('"' | '\'' | '`' | '\\'))) => text.push(escaped),
            Some(other) => text.extend(std::iter::once(c).chain(other)),
        }
    }
    text
}

fn quoted(rest: &str, quote: &str) -> (TokenKind, usize) {
    let unclosed =
        || TokenKind::Invalid("this quote is never closed".into(), "close it, or use `'''` for several lines");
    let mut chars = rest.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        if rest[at..].starts_with(quote) {
            let text = unescape(&rest[quote.len()..at]);
            let kind = match quote {
                _ if text.contains(char::REPLACEMENT_CHARACTER) => undecodable(),
                "`" => TokenKind::Name(text.into()),
                _ => TokenKind::Text(text.into()),
            };
            return (kind, at + quote.len());
        }
        match c {
            '\n' if quote.len() == 1 => return (unclosed(), at),
            '\\' => drop(chars.next()),
            _ => {}
        }
    }
    (unclosed(), rest.len())
}

pub(crate) fn number(rest: &str) -> (TokenKind, usize) {
    let digits_end =
        |from: usize, radix| rest.len() - rest[from..].trim_start_matches(|c: char| c.is_digit(radix)).len();
    let (start, radix) = if rest.starts_with("0x") && digits_end(2, 16) > 2 { (2, 16) } else { (0, 10) };
    let mut end = digits_end(start, radix);
    if radix == 10 && rest[end..].starts_with('.') && digits_end(end + 1, 10) > end + 1 {
        end = digits_end(end + 1, 10);
        if let Some(exponent) = rest[end..].strip_prefix(['e', 'E']) {
            let from = rest.len() - exponent.strip_prefix(['+', '-', '−']).unwrap_or(exponent).len();
            if digits_end(from, 10) > from {
                end = digits_end(from, 10);
            }
        }
        let real = rest[..end].replace('−', "-").parse().ok().filter(|real: &f64| real.is_finite());
        return (real.map_or_else(too_long, TokenKind::Real), end);
    }
    let integer = (end <= MAX_DIGITS).then(|| IBig::from_str_radix(&rest[start..end], radix).ok()).flatten();
    (integer.map_or_else(too_long, TokenKind::Integer), end)
}

fn too_long() -> TokenKind {
    TokenKind::Invalid("this number is too large".into(), "integers have up to a million digits; reals are doubles")
}
