//! Event-B's formulas and actions.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parsed, Parser};
use crate::event_b::{OPERATORS, level, lexer, may_follow, spelling};
use crate::lexer::{TokenKind, scan};
use crate::tree::{Expr, ExprKind, Name, Stmt, StmtKind};
use crate::{Binder, Diagnostic, Notation, Op, Shape, Span};

type IsDeclared<'a> = &'a dyn Fn(&str) -> bool;

/// Parses the predicate or expression at `place` in `text`.
pub fn parse_formula(place: Span, text: &str, is_declared: IsDeclared) -> Result<Expr, Vec<Diagnostic>> {
    parser(place, text, is_declared).run(|parser| EventB(parser).above(0))
}

/// Parses the assignment at `place` in `text`. In `x :∣ P`, the predicate names the after-value `x′`.
pub fn parse_action(place: Span, text: &str, is_declared: IsDeclared) -> Result<Stmt, Vec<Diagnostic>> {
    parser(place, text, is_declared).run(|parser| EventB(parser).action())
}

fn parser<'a>(place: Span, text: &'a str, is_declared: IsDeclared) -> Parser<'a> {
    let text = &text[..place.end as usize];
    Parser::new(text, scan(place.file, text, place.start as usize, |rest| lexer::next_token(rest, is_declared)))
}

static BY_SYMBOL: LazyLock<FxHashMap<&str, (Op, Shape)>> =
    LazyLock::new(|| OPERATORS.iter().map(|&(op, shape, spellings)| (spellings[0], (op, shape))).collect());

struct EventB<'p, 'a>(&'p mut Parser<'a>);

impl EventB<'_, '_> {
    fn action(&mut self) -> Parsed<Stmt> {
        let start = self.0.span();
        let targets = self.list(Self::postfixed)?;
        let kind = if self.0.accept(":=") {
            StmtKind::Assign(targets, self.list(Self::formula)?)
        } else if self.0.accept("::") {
            StmtKind::BecomesIn(targets, self.formula()?)
        } else if self.0.accept(":|") {
            StmtKind::BecomesSuch(targets, self.formula()?)
        } else {
            return Err(self.0.unexpected("`≔`, `:∈` or `:∣`"));
        };
        Ok(Stmt { kind, span: self.0.since(start) })
    }

    fn list(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Vec<Expr>> {
        let mut items = vec![item(self)?];
        while self.0.accept(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn formula(&mut self) -> Parsed<Expr> {
        self.above(0)
    }

    /// A formula whose operators all have at least this level.
    fn above(&mut self, lowest: u8) -> Parsed<Expr> {
        self.0.nested(|parser| EventB(parser).operations(lowest))
    }

    fn operations(&mut self, lowest: u8) -> Parsed<Expr> {
        let start = self.0.span();
        let (mut left, mut previous) = (self.prefixed(lowest)?, None);
        while let Some(&(op, Shape::Infix(level))) = BY_SYMBOL.get(self.0.symbol())
            && level >= lowest
        {
            let neighbour = previous.filter(|&(_, before)| before == level).map(|(before, _)| before);
            if let Some(before) = neighbour.filter(|&before| !may_follow(before, op)) {
                let [before, op] = [before, op].map(|it| spelling(it, Notation::Unicode));
                let error = Diagnostic::error(self.0.span(), format!("`{op}` cannot follow `{before}` in Event-B"));
                return Err(Box::new(error.hint("say with brackets which goes first")));
            }
            let is_chained = neighbour.is_some() && matches!(op, Op::And | Op::Or);
            if !is_chained {
                self.0.deepen()?;
            }
            self.0.advance();
            let right = self.above(level + 1)?;
            match &mut left.kind {
                ExprKind::Op(_, operands) if is_chained => operands.push(right),
                _ => left = Expr::new(ExprKind::Op(op, vec![left, right]), start),
            }
            (left.span, previous) = (self.0.since(start), Some((op, level)));
        }
        Ok(left)
    }

    fn prefixed(&mut self, lowest: u8) -> Parsed<Expr> {
        let (start, symbol) = (self.0.span(), self.0.symbol());
        let binder = Binder::PREFIXED.into_iter().find(|binder| binder.spellings()[0] == symbol);
        if binder.is_none() && !["-", "not"].contains(&symbol) {
            return self.postfixed();
        }
        self.0.advance();
        let kind = match binder {
            Some(binder) => self.binder(binder)?,
            None if symbol == "-" => ExprKind::Op(Op::Negate, vec![self.above(lowest.max(level::PRODUCT))?]),
            None => ExprKind::Op(Op::Not, vec![self.above(level::COMPARISON)?]),
        };
        Ok(Expr::new(kind, self.0.since(start)))
    }

    fn postfixed(&mut self) -> Parsed<Expr> {
        let start = self.0.span();
        let mut expr = self.primary()?;
        while let symbol @ ("(" | "[" | "~") = self.0.symbol() {
            self.0.deepen()?;
            let kind = match symbol {
                "(" => match (&expr.kind, self.enclosed(")")?) {
                    (ExprKind::Op(side @ (Op::Left | Op::Right), none), pair) if none.is_empty() => {
                        ExprKind::Op(*side, vec![pair])
                    }
                    (_, argument) => ExprKind::Call(Box::new(expr), vec![argument]),
                },
                "[" => ExprKind::Op(Op::Image, vec![expr, self.enclosed("]")?]),
                _ => self.0.expect("~").map(|()| ExprKind::Op(Op::Inverse, vec![expr]))?,
            };
            expr = Expr::new(kind, self.0.since(start));
        }
        Ok(expr)
    }

    /// The formula between the bracket at hand and its partner.
    fn enclosed(&mut self, closing: &str) -> Parsed<Expr> {
        let opening = self.0.span();
        self.0.advance();
        let inner = self.formula()?;
        if self.0.symbol() == "," {
            return Err(Box::new(Diagnostic::hint(*self.0.unexpected("`↦`"), "Event-B writes a pair as `a ↦ b`")));
        }
        self.0.close(closing, opening).map(|()| Expr { is_bracketed: true, ..inner })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, symbol) = (self.0.span(), self.0.symbol());
        let operator = BY_SYMBOL.get(symbol).copied();
        let atom = match (self.0.peek(), operator) {
            (TokenKind::Name(name), _) => Some(ExprKind::Name(name.clone())),
            (TokenKind::Integer(integer), _) => Some(ExprKind::Integer(integer.clone())),
            (TokenKind::Symbol("("), _) => return self.enclosed(")"),
            (TokenKind::Symbol("∅"), _) => Some(ExprKind::Op(Op::SetOf, Vec::new())),
            (_, Some((op, Shape::Constant) | (op @ (Op::Left | Op::Right), _))) => Some(ExprKind::Op(op, Vec::new())),
            (TokenKind::Symbol("{"), _) | (_, Some((_, Shape::Call(_)) | (Op::Partition, _))) => None,
            _ => return Err(self.0.unexpected("a formula")),
        };
        self.0.advance();
        let kind = match (atom, operator) {
            (Some(atom), _) => atom,
            (None, None) => self.braces(start)?,
            (None, Some((op, _))) => {
                let opening = self.0.span();
                self.0.expect("(")?;
                let operands = if op == Op::Partition { self.list(Self::formula)? } else { vec![self.formula()?] };
                self.0.close(")", opening)?;
                ExprKind::Op(op, operands)
            }
        };
        Ok(Expr::new(kind, self.0.since(start)))
    }

    fn braces(&mut self, opening: Span) -> Parsed<ExprKind> {
        let kind = if self.0.symbol() == "}" {
            ExprKind::Op(Op::SetOf, Vec::new())
        } else if self.is_at_declarations() {
            self.binder(Binder::Collect)?
        } else {
            match self.list(Self::formula)? {
                mut items if items.len() == 1 && self.0.symbol() == "|" => {
                    self.implicit_binder(Binder::Collect, items.remove(0))?
                }
                items => ExprKind::Op(Op::SetOf, items),
            }
        };
        self.0.close("}", opening).map(|()| kind)
    }

    /// Whether names, perhaps with their types, and then a dot follow.
    fn is_at_declarations(&self) -> bool {
        const BETWEEN: [&str; 9] = [",", "oftype", "INT", "BOOL", "POW", "(", ")", "**", "<->"];
        let mut rest = (0..).filter(|&at| !matches!(self.0.ahead(at), TokenKind::Name(_)));
        rest.find(|&at| !BETWEEN.contains(&self.0.symbol_ahead(at))).is_some_and(|at| self.0.symbol_ahead(at) == ".")
    }

    /// What follows the sign of a binder.
    fn binder(&mut self, binder: Binder) -> Parsed<ExprKind> {
        if matches!(binder, Binder::Union | Binder::Intersection) && !self.is_at_declarations() {
            let body = self.above(level::PAIR)?;
            return self.implicit_binder(binder, body);
        }
        let (mut names, mut typings) = (Vec::new(), Vec::new());
        let patterns = self.list(|parser| parser.above(level::PAIR))?;
        let patterns = patterns.into_iter().map(|pattern| declare(pattern, &mut names, &mut typings));
        let mut patterns = patterns.collect::<Parsed<Vec<_>>>()?;
        // Only a lambda makes a tuple of them.
        patterns.retain(|_| binder == Binder::Lambda);
        patterns.iter().try_for_each(|_| self.0.deepen())?;
        self.0.expect(".")?;
        let mut constraint = self.formula()?;
        if !typings.is_empty() {
            let (span, joint) = (constraint.span, if binder == Binder::ForAll { Op::Implies } else { Op::And });
            let typings = Expr::new(ExprKind::Op(Op::And, typings), span);
            constraint = Expr::new(ExprKind::Op(joint, vec![typings, constraint]), span);
        }
        if matches!(binder, Binder::ForAll | Binder::Exists) {
            return Ok(ExprKind::Bind(binder, names, vec![constraint]));
        }
        self.0.expect("|")?;
        let body = self.above(level::PAIR)?;
        Ok(match patterns.into_iter().reduce(pair) {
            Some(pattern) => bind(Binder::Collect, names, constraint, pair(pattern, body)),
            None => bind(binder, names, constraint, body),
        })
    }

    /// `E ∣ P` binds every name that is free in `E`.
    fn implicit_binder(&mut self, binder: Binder, body: Expr) -> Parsed<ExprKind> {
        self.0.expect("|")?;
        let mut names = Vec::new();
        free_names(&body, &mut ["succ", "pred"].map(Arc::from).into_iter().collect(), &mut names);
        if names.is_empty() {
            let error = Diagnostic::error(body.span, "this has no name to bind");
            return Err(Box::new(error.hint("list the names first, as in `{x · P ∣ E}`")));
        }
        Ok(bind(binder, names, self.formula()?, body))
    }
}

fn pair(left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    Expr::new(ExprKind::Op(Op::Pair, vec![left, right]), span)
}

/// Gathers the names of a pattern, and turns each `x ⦂ T` into `x` and the typing `x ∈ T`.
fn declare(pattern: Expr, names: &mut Vec<Name>, typings: &mut Vec<Expr>) -> Parsed<Expr> {
    let kind = match pattern.kind {
        ExprKind::Name(text) => {
            names.push(Name::new(text.clone(), pattern.span));
            ExprKind::Name(text)
        }
        ExprKind::Op(Op::Pair, sides) => {
            ExprKind::Op(Op::Pair, sides.into_iter().map(|it| declare(it, names, typings)).collect::<Parsed<_>>()?)
        }
        ExprKind::Op(Op::Typed, sides) => {
            let name = declare(sides[0].clone(), names, typings);
            typings.push(Expr::new(ExprKind::Op(Op::In, sides), pattern.span));
            return name;
        }
        _ => return Err(Box::new(Diagnostic::error(pattern.span, "expected a name").hint("write `x, y · P`"))),
    };
    Ok(Expr::new(kind, pattern.span))
}

fn free_names(expr: &Expr, known: &mut FxHashSet<Arc<str>>, names: &mut Vec<Name>) {
    match &expr.kind {
        ExprKind::Name(text) if known.insert(text.clone()) => names.extend(expr.as_name()),
        ExprKind::Op(_, parts) => parts.iter().for_each(|part| free_names(part, known, names)),
        ExprKind::Call(callee, parts) => [&**callee, &parts[0]].iter().for_each(|it| free_names(it, known, names)),
        ExprKind::Bind(_, bound, parts) => {
            let hidden: Vec<_> = bound.iter().filter(|name| known.insert(name.text.clone())).collect();
            parts.iter().for_each(|part| free_names(part, known, names));
            for name in hidden {
                known.remove(&name.text);
            }
        }
        _ => {}
    }
}

/// Recognises the sets that are plain comprehensions or lambdas, which the evaluator can use without listing them.
fn bind(binder: Binder, names: Vec<Name>, constraint: Expr, mut body: Expr) -> ExprKind {
    if binder == Binder::Collect {
        if let Some(ordered) = as_tuple(&body, &names) {
            return ExprKind::Bind(Binder::Comprehension, ordered, vec![constraint]);
        }
        if let ExprKind::Op(Op::Pair, sides) = &mut body.kind
            && let Some(ordered) = as_tuple(&sides[0], &names)
        {
            return ExprKind::Bind(Binder::Lambda, ordered, vec![constraint, sides.remove(1)]);
        }
    }
    ExprKind::Bind(binder, names, vec![constraint, body])
}

/// The names in the order of `(x ↦ y) ↦ z`, if that lists each of them once.
fn as_tuple(mut expr: &Expr, names: &[Name]) -> Option<Vec<Name>> {
    let mut parts = Vec::new();
    while let ExprKind::Op(Op::Pair, sides) = &expr.kind {
        parts.push(&sides[1]);
        expr = &sides[0];
    }
    parts.push(expr);
    let mut unused = Some(names).filter(|_| parts.len() == names.len())?.to_vec();
    let take = |part: &Expr| {
        let at = unused.iter().position(|name| matches!(&part.kind, ExprKind::Name(text) if *text == name.text))?;
        Some(unused.swap_remove(at))
    };
    parts.into_iter().rev().map(take).collect()
}
