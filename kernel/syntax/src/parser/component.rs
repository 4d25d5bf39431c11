//! Machines and their clauses.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::lexer::{CLAUSES, TokenKind};
use crate::tree::{
    Clauses, Component, ComponentKind, Definition, Definitions, FreeType, Link, Name, Operation, Reference,
    SetDeclaration,
};

/// Later errors are mostly consequences of the first ones.
const MAX_ERRORS: usize = 20;

impl Parser<'_> {
    pub(super) fn component(&mut self) -> Parsed<Component> {
        let mut clauses = Clauses {
            package: self.pragma("package"),
            imported_packages: self.pragmas_here("import-package").collect(),
            ..Clauses::default()
        };
        let opening = self.span();
        let kind = match self.symbol() {
            "MACHINE" => ComponentKind::Machine,
            "REFINEMENT" => ComponentKind::Refinement,
            "IMPLEMENTATION" => ComponentKind::Implementation,
            _ if matches!(self.peek(), TokenKind::Name(word) if &**word == "RULES_MACHINE") => {
                let error = Diagnostic::error(opening, "this is a rules machine, which is not supported");
                return Err(Box::new(error.hint("Skep opens machines, refinements and implementations")));
            }
            _ => return Err(self.unexpected("`MACHINE`, `REFINEMENT` or `IMPLEMENTATION`")),
        };
        self.advance();
        let name = self.dotted_name()?;
        let parameters = self.optional_list(Self::name)?;
        let mut seen = Vec::new();
        while !self.at_final_end() && *self.peek() != TokenKind::End && self.errors.len() < MAX_ERRORS {
            let before = self.at;
            if let Err(error) = self.clause(&mut clauses, &mut seen) {
                self.report(*error);
                self.at = self.at.max(before + 1).min(self.tokens.len() - 1);
                self.skip_until(|_| false);
            }
        }
        if self.errors.is_empty() {
            self.close("END", opening)?;
        } else {
            self.at = self.tokens.len() - 1;
        }
        Ok(Component { kind, name, parameters, clauses })
    }

    pub(super) fn definition_file(&mut self) -> Parsed<Definitions> {
        let mut definitions = Definitions::default();
        self.expect("DEFINITIONS")?;
        self.definitions(&mut definitions);
        Ok(definitions)
    }

    pub(super) fn at_clause(&self) -> bool {
        CLAUSES.iter().any(|spellings| spellings[0] == self.symbol())
    }

    fn at_final_end(&self) -> bool {
        self.symbol() == "END" && *self.ahead(1) == TokenKind::End
    }

    fn at_clause_end(&self) -> bool {
        self.at_clause() || self.at_final_end() || *self.peek() == TokenKind::End
    }

    /// Skips to where `resume` holds, or to the end of the clause. A loop's `INVARIANT` ends no clause.
    fn skip_until(&mut self, resume: impl Fn(&Self) -> bool) {
        while !resume(self) && (!self.at_clause_end() || self.at_loop_invariant()) {
            self.advance();
        }
    }

    fn at_loop_invariant(&self) -> bool {
        let stops = ["VARIANT", "INVARIANT", "WHILE"];
        let mut later = (1..self.tokens.len() - self.at).map(|distance| self.symbol_ahead(distance));
        self.symbol() == "INVARIANT" && later.find(|symbol| stops.contains(symbol)) == Some("VARIANT")
    }

    fn clause(&mut self, clauses: &mut Clauses, seen: &mut Vec<&'static str>) -> Parsed<()> {
        let keyword = self.symbol();
        if !self.at_clause() {
            let error = self.unexpected("a clause such as `VARIABLES` or `OPERATIONS`, or the final `END`");
            return Err(if keyword == "END" { Box::new(error.hint("there is one `END` too many")) } else { error });
        }
        if seen.contains(&keyword) {
            let error = Diagnostic::error(self.span(), format!("this machine already has a `{keyword}` clause"));
            self.report(error.hint("merge the two clauses"));
        }
        seen.push(keyword);
        self.advance();
        match keyword {
            "REFINES" => clauses.refines = Some(self.reference()?),
            "SEES" => self.references(Link::Sees, clauses)?,
            "USES" => self.references(Link::Uses, clauses)?,
            "INCLUDES" => self.references(Link::Includes, clauses)?,
            "EXTENDS" => self.references(Link::Extends, clauses)?,
            "IMPORTS" => self.references(Link::Imports, clauses)?,
            "PROMOTES" => clauses.promotes = self.separated(",", Self::dotted_name)?,
            "CONSTRAINTS" => clauses.constraints = Some(self.formula()?),
            "SETS" => clauses.sets = self.separated(";", Self::set_declaration)?,
            "FREETYPES" => clauses.free_types = self.separated(";", Self::free_type)?,
            "CONSTANTS" => clauses.concrete_constants = self.names()?,
            "ABSTRACT_CONSTANTS" => clauses.abstract_constants = self.names()?,
            "PROPERTIES" => clauses.properties = Some(self.formula()?),
            "VALUES" => {
                clauses.values = self.separated(";", |parser| {
                    let name = parser.dotted_name()?;
                    parser.expect("=")?;
                    Ok((name, parser.formula()?))
                })?;
            }
            "VARIABLES" => clauses.abstract_variables = self.separated(",", Self::dotted_name)?,
            "CONCRETE_VARIABLES" => clauses.concrete_variables = self.separated(",", Self::dotted_name)?,
            "INVARIANT" => clauses.invariant = Some(self.formula()?),
            "ASSERTIONS" => clauses.assertions = self.separated(";", Self::formula)?,
            "INITIALISATION" => clauses.initialisation = Some(self.sequence()?),
            "OPERATIONS" => clauses.operations = self.operations(),
            "LOCAL_OPERATIONS" => clauses.local_operations = self.operations(),
            _ => self.definitions(&mut clauses.definitions),
        }
        Ok(())
    }

    fn reference(&mut self) -> Parsed<Reference> {
        Ok(Reference {
            name: self.dotted_name()?,
            arguments: self.optional_list(Self::formula)?,
            file: self.pragma("file"),
        })
    }

    fn references(&mut self, link: Link, clauses: &mut Clauses) -> Parsed<()> {
        let references = self.separated(",", Self::reference)?;
        clauses.references.extend(references.into_iter().map(|reference| (link, reference)));
        Ok(())
    }

    fn set_declaration(&mut self) -> Parsed<SetDeclaration> {
        let name = self.name()?;
        let elements = self.accept("=").then(|| self.formula()).transpose()?;
        if self.symbol() == "," {
            return Err(Box::new(self.unexpected("`;`").hint("sets are separated by `;`")));
        }
        Ok(SetDeclaration { name, elements })
    }

    fn free_type(&mut self) -> Parsed<FreeType> {
        let name = self.name()?;
        self.expect("=")?;
        let constructors = self.separated(",", |parser| {
            let name = parser.name()?;
            Ok((name, (parser.symbol() == "(").then(|| parser.postfixed()).transpose()?))
        })?;
        Ok(FreeType { name, constructors })
    }

    /// Whether `;` and then `names [<-- name] [(names)] sign` follow.
    fn at_next_header(&self, sign: &str) -> bool {
        let in_header = |distance: &usize| match self.ahead(*distance) {
            TokenKind::Symbol(symbol) => [",", ".", "(", ")", "<--"].contains(symbol),
            token => matches!(token, TokenKind::Name(_)),
        };
        let length = if self.symbol() == ";" { (1..).take_while(in_header).count() } else { 0 };
        length > 0 && self.symbol_ahead(length + 1) == sign
    }

    fn operations(&mut self) -> Vec<Operation> {
        let mut operations = Vec::new();
        let mut more = !self.at_clause_end();
        while more && self.errors.len() < MAX_ERRORS {
            match self.operation() {
                Ok(operation) => operations.push(operation),
                Err(error) => {
                    self.report(*error);
                    self.skip_until(|parser| parser.at_next_header("="));
                }
            }
            more = self.accept(";");
            if !more && matches!(self.peek(), TokenKind::Name(_)) {
                self.report(self.unexpected("`;`").hint("operations are separated by `;`"));
                more = true;
            }
        }
        operations
    }

    fn operation(&mut self) -> Parsed<Operation> {
        let mut outputs = self.separated(",", Self::dotted_name)?;
        let mut name = if outputs.len() == 1 && self.symbol() != "<--" {
            outputs.remove(0)
        } else {
            self.expect("<--")?;
            self.dotted_name()?
        };
        let parameters = self.optional_list(Self::name)?;
        // Atelier B's `concrete ref abstract`. A refinement runs alone, so the link is not needed.
        if matches!(self.peek(), TokenKind::Name(word) if &**word == "ref") {
            self.advance();
            self.names()?;
        }
        self.expect("=")?;
        let body = self.parallel()?;
        name.description = name.description.or_else(|| self.pragma("desc"));
        Ok(Operation { name, outputs, parameters, body })
    }

    fn definitions(&mut self, definitions: &mut Definitions) {
        while !self.at_clause_end() && self.errors.len() < MAX_ERRORS {
            if let TokenKind::Text(text) = self.peek().clone() {
                definitions.files.push(Name::new(text, self.span()));
                self.advance();
            } else {
                match self.definition() {
                    Ok(definition) => definitions.items.push(definition),
                    Err(error) => {
                        self.report(*error);
                        self.skip_until(|parser| parser.at_next_header("=="));
                    }
                }
            }
            if !self.accept(";") {
                break;
            }
        }
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let name = self.name()?;
        let parameters = self.optional_list(Self::name)?;
        self.expect("==")?;
        let start = self.at;
        let formula = self.definition_body(Self::definition_formula);
        let formula_end = std::mem::replace(&mut self.at, start);
        let substitution = self.definition_body(Self::parallel);
        let substitution_end = self.at;
        match (formula, substitution) {
            (Err(first), Err(second)) => Err(if substitution_end > formula_end { second } else { first }),
            (formula, substitution) => {
                self.at = if formula.is_ok() { formula_end } else { substitution_end };
                Ok(Definition { name, parameters, formula: formula.ok(), substitution: substitution.ok() })
            }
        }
    }

    fn definition_body<T>(&mut self, rule: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let body = rule(self)?;
        if self.symbol() == ";" || self.at_clause_end() { Ok(body) } else { Err(self.unexpected("`;`")) }
    }
}
