//! Template strings: text in triple backquotes, with `${E}` for a value and `$[2f]{E}` for a real with two decimals.

use super::{Parsed, Parser};
use crate::lexer::{Token, TokenKind, next_token, scan, unescape};
use crate::tree::{Expr, ExprKind};
use crate::{Diagnostic, FileId, Op, Span};

const QUOTE: usize = 3;

impl Parser<'_> {
    /// Reads the current token as the concatenation of its pieces.
    pub(super) fn template(&mut self) -> Parsed<ExprKind> {
        let span = self.span();
        let (mut at, end) = (span.start as usize + QUOTE, span.end as usize - QUOTE);
        let expr = |kind| Expr::new(kind, span);
        let call = |name: &str, arguments| expr(ExprKind::Call(Box::new(expr(ExprKind::Name(name.into()))), arguments));
        let text = |start, end| expr(ExprKind::Text(unescape(&self.text[start..end]).into()));
        let (mut pieces, mut deepest) = (Vec::new(), self.deepest);
        while let Some((dollar, format, opening)) = self.next_hole(at, end) {
            pieces.push(text(at, dollar));
            let mut inner =
                Parser { depth: self.depth, ..Parser::new(self.text, hole(span.file, &self.text[..end], opening + 1)) };
            if let Some(error) = inner.errors.pop() {
                return Err(Box::new(error));
            }
            let value = inner.bracketed_formula()?;
            (at, deepest) = (inner.span().end as usize, deepest.max(inner.deepest));
            inner.close("}", Span { start: opening as u32, end: opening as u32 + 1, ..span })?;
            pieces.push(match format.strip_suffix('f').or(format.strip_suffix('d')).map(str::parse::<u16>) {
                _ if format.is_empty() => call("TO_STRING", vec![value]),
                Some(Ok(places)) => {
                    let function = if format.ends_with('f') { "REAL_TO_DEC_STRING" } else { "INT_TO_DEC_STRING" };
                    call(function, vec![value, expr(ExprKind::Integer(places.into()))])
                }
                _ => {
                    return Err(Box::new(
                        Diagnostic::error(span, format!("unknown format `{format}`"))
                            .hint("write `$[2f]{E}` for two decimals"),
                    ));
                }
            });
        }
        pieces.push(text(at, end));
        self.deepest = deepest;
        self.advance();
        Ok(call("STRING_CONC", vec![expr(ExprKind::Op(Op::SequenceOf, pieces))]).kind)
    }

    /// Where the next hole's `$` is, its format, and where its `{` is.
    fn next_hole(&self, from: usize, end: usize) -> Option<(usize, &str, usize)> {
        self.text[from..end].match_indices('$').find_map(|(offset, _)| {
            let after = &self.text[from + offset + 1..end];
            let bracketed = after.strip_prefix('[').and_then(|rest| rest.split('$').next()?.split_once(']'));
            let (format, rest) = bracketed.map_or(("", after), |(format, _)| (format, &after[format.len() + 2..]));
            rest.starts_with('{').then_some((from + offset, format, end - rest.len()))
        })
    }
}

/// The tokens of a hole, up to and including the `}` that closes it.
fn hole(file: FileId, text: &str, start: usize) -> impl Iterator<Item = Token> {
    scan(file, text, start, next_token).scan(1, |open, token| {
        let is_inside = *open > 0;
        *open += i32::from(token.kind == TokenKind::Symbol("{")) - i32::from(token.kind == TokenKind::Symbol("}"));
        is_inside.then_some(token)
    })
}
