//! Predicates and expressions, by precedence climbing over one merged grammar.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::lexer::TokenKind;
use crate::tree::{Expr, ExprKind, Name, Note};
use crate::{Binder, Diagnostic, Op, Shape, Span};

/// Above `;` and `||`, which are operators only inside brackets.
const UNBRACKETED: u8 = 21;
/// A label covers an equivalence but not a conjunction.
const LABELLED: u8 = 50;

static OPERATORS: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
    Op::ALL.iter().filter(|op| op.shape() != Shape::Special).map(|&op| (op.spellings()[0], op)).collect()
});

/// The comparison that a mirrored Unicode sign stands for.
fn mirrored(symbol: &str) -> Option<Op> {
    Some(match symbol {
        "∋" => Op::In,
        "∌" => Op::NotIn,
        "⊇" => Op::Subset,
        "⊃" => Op::StrictSubset,
        "⊉" => Op::NotSubset,
        "⊅" => Op::NotStrictSubset,
        _ => return None,
    })
}

fn operation(op: Op, operands: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Op(op, operands), span)
}

fn annotate(expr: &mut Expr, change: impl FnOnce(&mut Note)) {
    change(Arc::make_mut(expr.note.get_or_insert_default()));
}

impl Parser<'_> {
    pub(super) fn formula(&mut self) -> Parsed<Expr> {
        self.above(UNBRACKETED)
    }

    pub(super) fn bracketed_formula(&mut self) -> Parsed<Expr> {
        self.above(0)
    }

    /// A formula whose operators all have at least this level.
    fn above(&mut self, lowest: u8) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let label = parser.pragma("label").filter(|_| lowest <= LABELLED);
            let mut left = if label.is_some() { parser.above(LABELLED + 1)? } else { parser.prefixed()? };
            if label.is_some() {
                annotate(&mut left, |note| note.label = label);
            }
            let mut chain = None;
            loop {
                if let Some(text) = parser.pragma("desc").filter(|_| lowest <= LABELLED && chain.is_none()) {
                    annotate(&mut left, |note| note.description = Some(text));
                }
                let mirror = mirrored(parser.symbol());
                let Some(op) = mirror.or_else(|| OPERATORS.get(parser.symbol()).copied()) else { return Ok(left) };
                let level = match op.shape() {
                    Shape::Infix(level) if level >= lowest => level,
                    _ => return Ok(left),
                };
                if chain != Some(op) {
                    parser.deepen()?;
                }
                parser.advance();
                let right = parser.above(if op == Op::Power { level } else { level + 1 })?;
                let span = parser.since(start);
                match &mut left.kind {
                    ExprKind::Op(_, operands) if chain == Some(op) => {
                        operands.push(right);
                        left.span = span;
                    }
                    _ => {
                        left = operation(op, if mirror.is_some() { vec![right, left] } else { vec![left, right] }, span)
                    }
                }
                chain = matches!(op, Op::And | Op::Or).then_some(op);
            }
        })
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if !self.accept("-") {
            return self.postfixed();
        }
        let operand = self.above(Op::NEGATION)?;
        Ok(operation(Op::Negate, vec![operand], self.since(start)))
    }

    /// A primary formula with its applications, images, inverses and fields.
    pub(super) fn postfixed(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let symbolic = self.pragma("symbolic").is_some();
        let mut expr = self.primary()?;
        if symbolic {
            annotate(&mut expr, |note| note.symbolic = true);
        }
        while ["(", "[", "~", "'"].contains(&self.symbol()) {
            let opening = self.span();
            self.deepen()?;
            let kind = if self.accept("[") {
                let set = self.bracketed_formula()?;
                self.close("]", opening)?;
                ExprKind::Op(Op::Image, vec![expr, set])
            } else if self.accept("~") {
                ExprKind::Op(Op::Inverse, vec![expr])
            } else if self.accept("'") {
                ExprKind::Field(Box::new(expr), self.name()?)
            } else {
                ExprKind::Call(Box::new(expr), self.optional_list(Self::formula)?)
            };
            expr = Expr::new(kind, self.since(start));
        }
        Ok(expr)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek().clone() {
            TokenKind::Name(_) => {
                let name = self.dotted_name()?.text;
                if self.accept("$0") { ExprKind::Previous(name) } else { ExprKind::Name(name) }
            }
            TokenKind::Text(_) if self.text[start.range()].starts_with("```") => self.template()?,
            TokenKind::Symbol("(") => return self.tuple(),
            TokenKind::Symbol(symbol) => self.keyword_formula(symbol)?,
            token => {
                let literal = match token {
                    TokenKind::Integer(integer) => ExprKind::Integer(integer),
                    TokenKind::Real(real) => ExprKind::Real(real),
                    TokenKind::Text(text) => ExprKind::Text(text),
                    _ => return Err(self.unexpected("a formula")),
                };
                self.advance();
                literal
            }
        };
        Ok(Expr::new(kind, self.since(start)))
    }

    /// `(a)` or `(a, b, c)`.
    fn tuple(&mut self) -> Parsed<Expr> {
        let opening = self.span();
        self.expect("(")?;
        let tuple = self.pairs_above(0)?;
        self.close(")", opening)?;
        Ok(Expr { is_bracketed: true, ..tuple })
    }

    /// A definition's body may be a tuple without brackets.
    pub(super) fn definition_formula(&mut self) -> Parsed<Expr> {
        self.nested(|parser| parser.pairs_above(UNBRACKETED))
    }

    fn pairs_above(&mut self, lowest: u8) -> Parsed<Expr> {
        let mut tuple = self.above(lowest)?;
        while self.accept(",") {
            self.deepen()?;
            let right = self.above(lowest)?;
            let span = tuple.span.to(right.span);
            tuple = operation(Op::Pair, vec![tuple, right], span);
        }
        Ok(tuple)
    }

    fn keyword_formula(&mut self, symbol: &'static str) -> Parsed<ExprKind> {
        let (start, before) = (self.span(), self.at);
        self.advance();
        if let Some(binder) = Binder::PREFIXED.into_iter().find(|binder| binder.spellings()[0] == symbol) {
            return self.quantified(binder);
        }
        Ok(match (symbol, OPERATORS.get(symbol).map(|&op| (op, op.shape()))) {
            (_, Some((op, Shape::Constant))) => ExprKind::Op(op, Vec::new()),
            (_, Some((op, Shape::Call(arity)))) => ExprKind::Op(op, self.keyword_arguments(symbol, start, arity)?),
            ("prj1" | "@prj1", _) => ExprKind::Op(Op::Left, self.optional_list(Self::bracketed_formula)?),
            ("prj2" | "@prj2", _) => ExprKind::Op(Op::Right, self.optional_list(Self::bracketed_formula)?),
            ("@partition", _) => ExprKind::Op(Op::Partition, self.optional_list(Self::bracketed_formula)?),
            ("rec", _) => self.fields(Op::Record)?,
            ("struct", _) => self.fields(Op::Records)?,
            ("∅", _) => ExprKind::Op(Op::SetOf, Vec::new()),
            ("<", _) if self.accept(">") => ExprKind::Op(Op::SequenceOf, Vec::new()),
            ("{", _) => self.braces(start)?,
            ("[", _) => self.square_brackets(start)?,
            ("IF", _) => self.conditional(start)?,
            ("LET", _) => {
                let names = self.names()?;
                self.expect("BE")?;
                let values = self.formula()?;
                self.expect("IN")?;
                let body = self.bracketed_formula()?;
                self.close("END", start)?;
                ExprKind::Bind(Binder::Let, names, vec![values, body])
            }
            _ => {
                self.at = before;
                return Err(self.unexpected("a formula"));
            }
        })
    }

    fn keyword_arguments(&mut self, keyword: &str, start: Span, arity: usize) -> Parsed<Vec<Expr>> {
        let arguments = self.optional_list(Self::bracketed_formula)?;
        if arguments.len() == arity {
            return Ok(arguments);
        }
        let usage = if arity == 1 { "one argument" } else { "two arguments" };
        let error = Diagnostic::error(self.since(start), format!("`{keyword}` takes {usage} in round brackets"));
        Err(Box::new(error.hint(format!("write `{keyword}(…)`; the word is reserved, so it cannot be a name"))))
    }

    fn fields(&mut self, op: Op) -> Parsed<ExprKind> {
        if self.symbol() != "(" {
            return Err(self.unexpected("`(`"));
        }
        let fields = self.optional_list(|parser| {
            let name = parser.name()?;
            parser.expect(":")?;
            Ok((name, parser.formula()?))
        })?;
        Ok(ExprKind::Fields(op, fields))
    }

    fn bound_names(&mut self) -> Parsed<Vec<Name>> {
        if self.symbol() == "(" { self.optional_list(Self::name) } else { self.names() }
    }

    fn quantified(&mut self, binder: Binder) -> Parsed<ExprKind> {
        let names = self.bound_names()?;
        if !self.accept("·") {
            self.expect(".")?;
        }
        let opening = self.span();
        self.expect("(")?;
        let mut parts = vec![self.bracketed_formula()?];
        if !matches!(binder, Binder::ForAll | Binder::Exists) {
            self.expect("|")?;
            parts.push(self.bracketed_formula()?);
        }
        self.close(")", opening)?;
        Ok(ExprKind::Bind(binder, names, parts))
    }

    /// Reads the names of a comprehension, if that is what the braces hold.
    fn comprehension_head(&mut self) -> Option<(Binder, Vec<Name>)> {
        let bracketed = self.symbol() == "(";
        let mut end = usize::from(bracketed);
        while matches!(self.ahead(end), TokenKind::Name(_)) && self.symbol_ahead(end + 1) == "," {
            end += 2;
        }
        if !matches!(self.ahead(end), TokenKind::Name(_)) || (bracketed && self.symbol_ahead(end + 1) != ")") {
            return None;
        }
        let binder = match self.symbol_ahead(end + 1 + usize::from(bracketed)) {
            "|" => Binder::Comprehension,
            "·" => Binder::Collect,
            "." if bracketed || self.symbol_ahead(end + 2) == "(" => Binder::Collect,
            _ => return None,
        };
        let names = self.bound_names().ok()?;
        self.advance();
        Some((binder, names))
    }

    fn braces(&mut self, opening: Span) -> Parsed<ExprKind> {
        let kind = if self.symbol() == "}" {
            ExprKind::Op(Op::SetOf, Vec::new())
        } else if let Some((binder, names)) = self.comprehension_head() {
            let mut parts = vec![self.bracketed_formula()?];
            if binder == Binder::Collect {
                self.expect("|")?;
                parts.push(self.bracketed_formula()?);
            }
            ExprKind::Bind(binder, names, parts)
        } else {
            ExprKind::Op(Op::SetOf, self.separated(",", Self::bracketed_formula)?)
        };
        self.close("}", opening)?;
        Ok(kind)
    }

    fn square_brackets(&mut self, opening: Span) -> Parsed<ExprKind> {
        let items = if self.symbol() == "]" { Vec::new() } else { self.separated(",", Self::formula)? };
        if !self.accept(":=") {
            self.close("]", opening)?;
            return Ok(ExprKind::Op(Op::SequenceOf, items));
        }
        let values = self.separated(",", Self::formula)?;
        self.close("]", opening)?;
        let names = items.iter().map(Expr::as_name);
        let Some(names) = names.collect::<Option<Vec<_>>>().filter(|names| names.len() == values.len()) else {
            let error = Diagnostic::error(self.since(opening), "this substitution needs one value for each name");
            return Err(Box::new(error.hint("write `[x, y := E, F] P`")));
        };
        Ok(ExprKind::Substituted(names.into_iter().zip(values).collect(), Box::new(self.above(Op::COMPARISON)?)))
    }

    /// What follows `IF` or `ELSIF`, up to and including `END`.
    fn conditional(&mut self, opening: Span) -> Parsed<ExprKind> {
        let condition = self.formula()?;
        self.expect("THEN")?;
        let then = self.formula()?;
        let start = self.span();
        let otherwise = if self.accept("ELSIF") {
            let kind = self.nested(|parser| parser.conditional(opening))?;
            Expr::new(kind, self.since(start))
        } else {
            self.expect("ELSE")?;
            let otherwise = self.formula()?;
            self.close("END", opening)?;
            otherwise
        };
        Ok(ExprKind::Op(Op::If, vec![condition, then, otherwise]))
    }
}
