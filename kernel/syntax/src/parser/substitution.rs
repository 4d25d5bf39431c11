//! Substitutions.

use super::{Parsed, Parser};
use crate::lexer::TokenKind;
use crate::tree::{Expr, ExprKind, Stmt, StmtKind};
use crate::{Diagnostic, Span};

impl Parser<'_> {
    /// `S ; T`, where `||` binds tighter.
    pub(super) fn sequence(&mut self) -> Parsed<Stmt> {
        self.joined(";", Self::parallel, StmtKind::Sequence)
    }

    pub(super) fn parallel(&mut self) -> Parsed<Stmt> {
        self.joined("||", Self::substitution, StmtKind::Parallel)
    }

    fn joined(
        &mut self,
        separator: &str,
        part: fn(&mut Self) -> Parsed<Stmt>,
        join: fn(Vec<Stmt>) -> StmtKind,
    ) -> Parsed<Stmt> {
        let start = self.span();
        let mut parts = self.separated(separator, part)?;
        Ok(if parts.len() == 1 { parts.remove(0) } else { Stmt { kind: join(parts), span: self.since(start) } })
    }

    fn substitution(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        let kind = self.nested(|parser| match parser.peek() {
            TokenKind::Name(_) => parser.assignment_or_call(),
            TokenKind::Symbol("skip") => parser.expect("skip").map(|()| StmtKind::Skip),
            _ => parser.block(),
        })?;
        Ok(Stmt { kind, span: self.since(start) })
    }

    /// A substitution that runs from a keyword to its `END`.
    fn block(&mut self) -> Parsed<StmtKind> {
        let (opening, keyword, before) = (self.span(), self.symbol(), self.at);
        self.advance();
        let kind = match keyword {
            "BEGIN" => StmtKind::Sequence(vec![self.sequence()?]),
            "PRE" => StmtKind::Precondition(self.formula()?, self.body_after("THEN")?),
            "ASSERT" | "WITNESS" => StmtKind::Assert(self.formula()?, self.body_after("THEN")?),
            "IF" => StmtKind::If(self.separated("ELSIF", Self::branch)?, self.otherwise()?),
            "SELECT" => StmtKind::Select(self.separated("WHEN", Self::branch)?, self.otherwise()?),
            "CHOICE" => StmtKind::Choice(self.separated("OR", Self::sequence)?),
            "ANY" => StmtKind::Any(self.names()?, self.formula_after("WHERE")?, self.body_after("THEN")?),
            "LET" => StmtKind::Any(self.names()?, self.formula_after("BE")?, self.body_after("IN")?),
            "VAR" => StmtKind::Var(self.names()?, self.body_after("IN")?),
            "CASE" => self.case(opening)?,
            "WHILE" => StmtKind::While {
                condition: self.formula()?.into(),
                body: self.body_after("DO")?,
                invariant: self.formula_after("INVARIANT")?.into(),
                variant: self.formula_after("VARIANT")?.into(),
            },
            _ => {
                self.at = before;
                return Err(self.unexpected("a substitution"));
            }
        };
        self.close("END", opening)?;
        Ok(kind)
    }

    fn formula_after(&mut self, keyword: &str) -> Parsed<Expr> {
        self.expect(keyword)?;
        self.formula()
    }

    fn body_after(&mut self, keyword: &str) -> Parsed<Box<Stmt>> {
        self.expect(keyword)?;
        self.sequence().map(Box::new)
    }

    fn branch(&mut self) -> Parsed<(Expr, Stmt)> {
        Ok((self.formula()?, *self.body_after("THEN")?))
    }

    fn otherwise(&mut self) -> Parsed<Option<Box<Stmt>>> {
        (self.symbol() == "ELSE").then(|| self.body_after("ELSE")).transpose()
    }

    fn case(&mut self, opening: Span) -> Parsed<StmtKind> {
        let selector = self.formula()?;
        self.expect("OF")?;
        self.expect("EITHER")?;
        let branches =
            self.separated("OR", |parser| Ok((parser.separated(",", Self::formula)?, *parser.body_after("THEN")?)))?;
        let otherwise = self.otherwise()?;
        self.close("END", opening)?;
        Ok(StmtKind::Case(selector, branches, otherwise))
    }

    fn assignment_or_call(&mut self) -> Parsed<StmtKind> {
        let mut targets = self.separated(",", Self::postfixed)?;
        if self.accept(":=") {
            return Ok(StmtKind::Assign(targets, self.separated(",", Self::formula)?));
        }
        if self.accept("::") {
            return Ok(StmtKind::BecomesIn(targets, self.formula()?));
        }
        if self.accept(":") {
            let opening = self.span();
            self.expect("(").map_err(|error| error.hint("write `x :: S` to pick an element, or `x : (P)`"))?;
            let predicate = self.formula()?;
            self.close(")", opening)?;
            return Ok(StmtKind::BecomesSuch(targets, predicate));
        }
        if self.accept("<--") {
            let name = self.dotted_name()?;
            return Ok(StmtKind::Call { outputs: targets, name, arguments: self.optional_list(Self::formula)? });
        }
        let ends_here =
            ["", "END", ";", "||", "OR", "ELSE", "ELSIF", "WHEN"].contains(&self.symbol()) || self.at_clause();
        let call = targets.pop().filter(|_| ends_here && targets.is_empty()).and_then(as_call);
        call.ok_or_else(|| Box::new(Diagnostic::hint(*self.unexpected("`:=`"), "an assignment is written `x := E`")))
    }
}

fn as_call(expr: Expr) -> Option<StmtKind> {
    let (callee, arguments) = match expr.kind {
        ExprKind::Call(callee, arguments) => (*callee, arguments),
        _ => (expr, Vec::new()),
    };
    Some(StmtKind::Call { outputs: Vec::new(), name: callee.as_name()?, arguments })
}
