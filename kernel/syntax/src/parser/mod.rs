//! A recursive descent parser. After an error it resumes at the next clause, operation or definition.

mod component;
pub(crate) mod event_b;
mod formula;
mod substitution;
mod template;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::lexer::{Token, TokenKind, tokens};
use crate::tree::{Component, Definitions, Expr, Name};
use crate::{Diagnostic, FileId, MAX_NESTING, Span, grouped, with_deep_stack};

/// In one text. It bounds the memory of the tree.
const MAX_TOKENS: usize = 10_000_000;

/// Parses a machine, a refinement or an implementation.
pub fn parse_component(file: FileId, text: &str) -> Result<Component, Vec<Diagnostic>> {
    parse(file, text, Parser::component)
}

/// Parses a `.def` file.
pub fn parse_definition_file(file: FileId, text: &str) -> Result<Definitions, Vec<Diagnostic>> {
    parse(file, text, Parser::definition_file)
}

/// Parses one predicate or expression.
pub fn parse_formula(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    parse(file, text, Parser::bracketed_formula)
}

fn parse<'a, T>(
    file: FileId,
    text: &'a str,
    rule: impl FnOnce(&mut Parser<'a>) -> Parsed<T>,
) -> Result<T, Vec<Diagnostic>> {
    Parser::new(text, tokens(file, text)).run(rule)
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    text: &'a str,
    /// Tokens that are spelt alike share one kind, and so one copy of their name.
    kinds: Vec<TokenKind>,
    /// Each with an index into `kinds`. There is at least the end.
    tokens: Vec<(u32, Span)>,
    /// Each pragma with the index of the token that follows it.
    pragmas: Vec<(usize, &'static str, Arc<str>)>,
    at: usize,
    /// The level of the rule at hand, and the lowest level of the tree that it has built so far.
    depth: usize,
    deepest: usize,
    errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, all: impl Iterator<Item = Token>) -> Self {
        let (mut kinds, mut tokens, mut pragmas, mut errors) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut known = FxHashMap::default();
        for Token { kind, span } in all {
            if tokens.len() + pragmas.len() > MAX_TOKENS {
                let error = Diagnostic::error(span, format!("the text has over {} tokens", grouped(MAX_TOKENS)));
                errors.push(error.hint("split it into several files"));
                break;
            }
            match kind {
                TokenKind::Comment => {}
                TokenKind::Pragma(keyword, argument) => pragmas.push((tokens.len(), keyword, argument)),
                kind => {
                    let spelling = match &kind {
                        // An accent may be a character of its own, or part of its letter.
                        TokenKind::Name(name) if !name.is_ascii() => text[span.range()].nfc().collect(),
                        _ => Cow::Borrowed(&text[span.range()]),
                    };
                    let index = known.entry(spelling).or_insert_with(|| {
                        kinds.push(kind);
                        kinds.len() as u32 - 1
                    });
                    tokens.push((*index, span));
                }
            }
        }
        Self { text, kinds, tokens, pragmas, at: 0, depth: 0, deepest: 0, errors }
    }

    /// Applies a rule that must take all the tokens.
    fn run<T>(mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Result<T, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let result = with_deep_stack(|| rule(&mut self)).and_then(|tree| match self.peek() {
            TokenKind::End => Ok(tree),
            _ => Err(self.unexpected("the end of the text")),
        });
        match result {
            Ok(tree) if self.errors.is_empty() => return Ok(tree),
            Ok(_) => {}
            Err(error) => self.report(*error),
        }
        Err(self.errors)
    }

    fn ahead(&self, distance: usize) -> &TokenKind {
        self.tokens.get(self.at + distance).map_or(&TokenKind::End, |token| &self.kinds[token.0 as usize])
    }

    fn peek(&self) -> &TokenKind {
        self.ahead(0)
    }

    /// The keyword or mark at a distance, or "" for any other token.
    fn symbol_ahead(&self, distance: usize) -> &'static str {
        if let TokenKind::Symbol(symbol) = self.ahead(distance) { symbol } else { "" }
    }

    fn symbol(&self) -> &'static str {
        self.symbol_ahead(0)
    }

    fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].1)
    }

    fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let found = self.symbol() == symbol;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    /// Expects the partner of the bracket or keyword at `opening`.
    fn close(&mut self, symbol: &str, opening: Span) -> Parsed<()> {
        self.expect(symbol).map_err(|error| {
            if matches!(self.peek(), TokenKind::Invalid(..)) {
                return error;
            }
            let line = self.text[..opening.start as usize].matches('\n').count() + 1;
            let open = format!("the `{}` on line {line} is still open", &self.text[opening.range()]);
            Box::new(error.hint(self.likely_slip().map_or(open.clone(), |slip| format!("{open}; {slip}"))))
        })
    }

    /// The pragmas between the last token and the current one.
    fn pragmas_here(&self, keyword: &str) -> impl Iterator<Item = Arc<str>> {
        let here = self.pragmas[self.pragmas.partition_point(|(at, ..)| *at < self.at)..].iter();
        here.take_while(|(at, ..)| *at == self.at).filter(move |pragma| pragma.1 == keyword).map(|p| p.2.clone())
    }

    fn pragma(&self, keyword: &str) -> Option<Arc<str>> {
        self.pragmas_here(keyword).next()
    }

    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let (span, found) = match self.peek() {
            TokenKind::Invalid(message, hint) => return Box::new(Diagnostic::error(self.span(), message).hint(*hint)),
            TokenKind::End => (self.tokens[self.at.saturating_sub(1)].1, "the end of the text".to_owned()),
            TokenKind::Text(_) => (self.span(), "a string".to_owned()),
            _ => (self.span(), format!("`{}`", &self.text[self.span().range()])),
        };
        let hint = self.likely_slip().unwrap_or_else(|| format!("write {expected} here"));
        Box::new(Diagnostic::error(span, format!("expected {expected}, found {found}")).hint(hint))
    }

    /// Recognises the usual slips from the two tokens around an error.
    fn likely_slip(&self) -> Option<String> {
        let previous = &self.kinds[self.tokens[self.at.checked_sub(1)?].0 as usize];
        let ends_operand = !matches!(previous, TokenKind::Symbol(s) if ![")", "}", "]", "TRUE", "FALSE"].contains(s));
        let slip = match (previous, self.peek()) {
            (TokenKind::Symbol(last @ (";" | "||" | "&" | "," | "or")), TokenKind::Symbol(_) | TokenKind::End) => {
                return Some(format!("remove the `{last}` before this, or add what should follow it"));
            }
            (_, TokenKind::Symbol("==")) => "compare with `=`; `==` belongs in DEFINITIONS",
            (_, TokenKind::Symbol(":=")) => "compare with `=`, and separate assignments with `||` or `;`",
            (_, TokenKind::Symbol("OR")) => "disjunction is `or`, in lower case",
            (_, TokenKind::Symbol("!")) if self.symbol_ahead(1) == "=" => "\"not equal\" is `/=`",
            (_, TokenKind::Name(word)) if word.eq_ignore_ascii_case("and") => "conjunction is `&`",
            (_, TokenKind::Name(word)) if ["then", "end", "else", "where"].contains(&&**word) => {
                "keywords are written in capitals"
            }
            (TokenKind::Symbol("END"), TokenKind::Name(_)) => "is a `;` or a `||` missing before this?",
            (_, TokenKind::Name(_) | TokenKind::Integer(_)) if ends_operand => {
                "is a `&`, `,`, `||` or `;` missing before this?"
            }
            _ => return None,
        };
        Some(slip.to_owned())
    }

    fn report(&mut self, error: Diagnostic) {
        if self.errors.last().is_none_or(|last| last.span != error.span) {
            self.errors.push(error);
        }
    }

    /// Puts all that the rule at hand has built one level lower, under a new node.
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest <= MAX_NESTING {
            return Ok(());
        }
        let error = Diagnostic::error(self.span(), format!("this is nested more than {MAX_NESTING} levels deep"));
        Err(Box::new(error.hint("split it into smaller parts")))
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| rule(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(separator) {
            items.push(item(self)?);
        }
        items.shrink_to_fit();
        Ok(items)
    }

    /// A comma list in round brackets, or nothing if no bracket follows.
    fn optional_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let opening = self.span();
        if !self.accept("(") {
            return Ok(Vec::new());
        }
        let items = self.separated(",", item)?;
        self.close(")", opening)?;
        Ok(items)
    }

    fn name(&mut self) -> Parsed<Name> {
        let TokenKind::Name(text) = self.peek().clone() else {
            let error = self.unexpected("a name");
            let word = &self.text[self.span().range()];
            let reserved = word.starts_with(char::is_lowercase) && !self.symbol().is_empty();
            return Err(if reserved { Box::new(error.hint(format!("`{word}` is reserved in B"))) } else { error });
        };
        let span = self.span();
        self.advance();
        Ok(Name { text, span, description: self.pragma("desc") })
    }

    fn dotted_name(&mut self) -> Parsed<Name> {
        let mut parts = vec![self.name()?];
        while self.symbol() == "." && matches!(self.ahead(1), TokenKind::Name(_)) {
            self.advance();
            parts.push(self.name()?);
        }
        let joined = (parts.len() > 1).then(|| Vec::from_iter(parts.iter().map(|part| &*part.text)).join(".").into());
        let (start, last) = (parts[0].span, parts.remove(parts.len() - 1));
        Ok(Name { text: joined.unwrap_or(last.text), span: start.to(last.span), ..last })
    }

    fn names(&mut self) -> Parsed<Vec<Name>> {
        self.separated(",", Self::name)
    }
}
