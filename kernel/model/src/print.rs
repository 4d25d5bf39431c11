//! Prints formulas and types in the machine's dialect, as text that parses back to the same tree.

use itertools::Itertools;
use skep_syntax::lexer::is_plain_name;
use skep_syntax::{Binder, Dialect, Notation, Op, Shape, event_b};

use crate::{Builtin, Formula, Head, Machine, Type, Variable};

/// A string literal.
pub fn quote(text: &str) -> String {
    enclose(text, '"')
}

fn enclose(text: &str, mark: char) -> String {
    let mut quoted = String::from(mark);
    for (c, next) in text.chars().zip(text.chars().skip(1).chain([mark])) {
        match c {
            // Before any other character a backslash stands for itself.
            '\\' if "nrt\"'`\\\n\r\t".contains(next) => quoted += "\\\\",
            '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if c == mark => quoted.extend(['\\', c]),
            _ => quoted.push(c),
        }
    }
    quoted.push(mark);
    quoted
}

impl Machine {
    pub fn print(&self, formula: &Formula, notation: Notation) -> String {
        self.print_with(formula, notation, &|_| None)
    }

    /// Prints the parts for which `special` gives a text as that text.
    pub fn print_with(
        &self,
        formula: &Formula,
        notation: Notation,
        special: &dyn Fn(&Formula) -> Option<String>,
    ) -> String {
        let mut printer = Printer { machine: self, notation, special, out: String::new() };
        skep_syntax::with_deep_stack(|| printer.above(formula, UNBRACKETED));
        printer.out
    }

    pub fn print_type(&self, ty: &Type) -> String {
        let sign = |op| self.dialect.spelling(op, Notation::Ascii);
        let times = sign(Op::Product);
        match ty {
            Type::Predicate => "predicate".into(),
            Type::Bool => "BOOL".into(),
            Type::Integer => sign(Op::Integers).into(),
            Type::Real => "REAL".into(),
            Type::Text => "STRING".into(),
            Type::Open(_) => "?".into(),
            Type::Given(carrier) => self.carriers[carrier.0 as usize].name.to_string(),
            Type::Free(id) => self.free_types[*id].name.to_string(),
            Type::Set(element) => format!("POW({})", self.print_type(element)),
            Type::Pair(pair) if pair.1.sides().is_some() => {
                format!("{}{times}({})", self.print_type(&pair.0), self.print_type(&pair.1))
            }
            Type::Pair(pair) => format!("{}{times}{}", self.print_type(&pair.0), self.print_type(&pair.1)),
            Type::Record(fields) => {
                format!(
                    "struct({})",
                    fields.iter().map(|(name, ty)| format!("{name}:{}", self.print_type(ty))).join(",")
                )
            }
        }
    }
}

/// Above `;` and `||`.
const UNBRACKETED: u8 = 21;

struct Printer<'a> {
    machine: &'a Machine,
    notation: Notation,
    special: &'a dyn Fn(&Formula) -> Option<String>,
    out: String,
}

impl Printer<'_> {
    fn is_event_b(&self) -> bool {
        self.machine.dialect == Dialect::EventB
    }

    fn sign(&self, op: Op) -> &'static str {
        self.machine.dialect.spelling(op, self.notation)
    }

    fn level(&self, formula: &Formula) -> u8 {
        let op = match formula.head {
            _ if matches!(formula.ty, Type::Free(_)) => return u8::MAX,
            Head::Bind(binder, _) if self.is_event_b() && event_b::is_open_ended(binder) => {
                return event_b::BINDER_LEVEL;
            }
            Head::Op(Op::Identity) if self.is_event_b() && !formula.operands[0].is_universal() => Op::DomainRestriction,
            Head::Op(Op::Negate) if self.is_event_b() => Op::Subtract,
            Head::Op(Op::Negate) => return Op::NEGATION,
            Head::Op(op) => op,
            _ => return u8::MAX,
        };
        if let Shape::Infix(level) = self.machine.dialect.shape(op) { level } else { u8::MAX }
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn name(&mut self, name: &str) {
        if self.is_event_b() || is_plain_name(name) { self.text(name) } else { self.text(&enclose(name, '`')) }
    }

    /// In brackets unless its operator has at least this level.
    fn above(&mut self, formula: &Formula, lowest: u8) {
        match (self.special)(formula) {
            Some(text) => self.text(&text),
            None if self.level(formula) >= lowest => self.formula(formula),
            None => {
                self.text("(");
                self.formula(formula);
                self.text(")");
            }
        }
    }

    fn list(&mut self, opening: &str, items: &[Formula], closing: &str) {
        self.text(opening);
        for (at, item) in items.iter().enumerate() {
            self.text(if at == 0 { "" } else { ", " });
            self.above(item, UNBRACKETED);
        }
        self.text(closing);
    }

    fn call(&mut self, name: &str, arguments: &[Formula]) {
        self.list(&format!("{name}("), arguments, ")");
    }

    fn keyword(&mut self, keyword: &str, formula: &Formula) {
        self.text(keyword);
        self.above(formula, UNBRACKETED);
    }

    fn formula(&mut self, formula: &Formula) {
        let operands = &formula.operands[..];
        let carrier = |id: &crate::CarrierId| &self.machine.carriers[id.0 as usize];
        match &formula.head {
            Head::Integer(integer) => self.text(&integer.to_string()),
            Head::Real(real) => self.text(&print_real(*real)),
            Head::Text(text) => self.text(&quote(text)),
            Head::Variable(_, name) => self.name(name),
            Head::Carrier(id) => self.name(&carrier(id).name),
            Head::Element(id, index) => match &carrier(id).elements {
                Some(names) => self.name(&names[*index as usize]),
                None => self.name(&format!("{}{}", carrier(id).name, index + 1)),
            },
            Head::Op(Op::Pair) if let (Type::Free(id), Head::Integer(number)) = (&formula.ty, &operands[0].head) => {
                match &self.machine.free_types[*id].constructors[usize::try_from(number).unwrap_or_default()] {
                    (name, Some(_)) => self.call(name, &operands[1..]),
                    (name, None) => self.name(name),
                }
            }
            Head::Op(op) => self.operation(*op, formula),
            Head::Bind(binder, variables) if self.is_event_b() && *binder != Binder::Let => {
                self.event_b_binder(*binder, variables, operands);
            }
            Head::Bind(binder, variables) => self.binder(*binder, variables, operands),
            Head::Field(name) => self.field(&operands[0], name),
            Head::WithField(changed) => self.fields("rec(", &formula.ty, |printer, _, name| {
                if name == &**changed {
                    printer.above(&operands[1], UNBRACKETED)
                } else {
                    printer.field(&operands[0], name)
                }
            }),
            Head::Library(Builtin::CountSteps) => self.call(Builtin::CountSteps.name(), &operands[..1]),
            Head::Library(builtin) => self.call(builtin.name(), operands),
            Head::Unavailable(name) if operands.is_empty() => self.name(name),
            Head::Unavailable(name) => self.call(name, operands),
        }
    }

    fn field(&mut self, record: &Formula, name: &str) {
        self.above(record, Op::POSTFIX);
        self.text("'");
        self.name(name);
    }

    fn fields(&mut self, opening: &str, record: &Type, value: impl Fn(&mut Self, usize, &str)) {
        self.text(opening);
        for (at, (name, _)) in record.fields().iter().enumerate() {
            self.text(if at == 0 { "" } else { ", " });
            self.name(name);
            self.text(": ");
            value(self, at, name);
        }
        self.text(")");
    }

    fn operation(&mut self, op: Op, formula: &Formula) {
        let (spelling, operands) = (self.sign(op), &formula.operands[..]);
        match (op, self.machine.dialect.shape(op)) {
            (Op::Identity, Shape::Constant) if !operands[0].is_universal() => {
                self.above(&operands[0], Op::POSTFIX);
                self.text(&format!(" {} {spelling}", self.sign(Op::DomainRestriction)));
            }
            (_, Shape::Constant) => self.text(spelling),
            (_, Shape::Infix(own)) => {
                for (at, operand) in operands.iter().enumerate() {
                    if at > 0 {
                        self.text(&if op == Op::Interval { spelling.to_owned() } else { format!(" {spelling} ") });
                    }
                    // Mixed operators of one level are legal without brackets, but few readers know how they group.
                    let chains = (operand.op() == Some(op) || own >= 170)
                        && match self.is_event_b() {
                            true => at == 0 && event_b::may_follow(op, op),
                            false => (at == 0) != (op == Op::Power),
                        };
                    self.above(operand, if chains && ![Op::And, Op::Or].contains(&op) { own } else { own + 1 });
                }
            }
            (Op::Negate, _) => {
                self.text(spelling);
                self.above(&operands[0], Op::POSTFIX);
            }
            (Op::Inverse | Op::Image | Op::Apply, _) => {
                self.above(&operands[0], Op::POSTFIX);
                match op {
                    Op::Inverse => self.text(spelling),
                    Op::Image => self.list("[", &operands[1..], "]"),
                    _ => self.call("", &operands[1..]),
                }
            }
            (Op::SetOf, _) if operands.is_empty() && self.notation == Notation::Unicode => self.text("∅"),
            (Op::SetOf, _) => self.list("{", operands, "}"),
            (Op::SequenceOf, _) => self.list("[", operands, "]"),
            (Op::If, _) => {
                ["IF ", " THEN ", " ELSE "]
                    .iter()
                    .zip(operands)
                    .for_each(|(keyword, part)| self.keyword(keyword, part));
                self.text(" END");
            }
            (Op::Record | Op::Records, _) => {
                let record = formula.ty.element().unwrap_or(&formula.ty);
                self.fields(&format!("{spelling}("), record, |printer, at, _| {
                    printer.above(&operands[at], UNBRACKETED)
                });
            }
            _ => self.call(spelling, operands),
        }
    }

    fn names(&mut self, variables: &[Variable]) {
        for (at, variable) in variables.iter().enumerate() {
            self.text(if at == 0 { "" } else { ", " });
            self.name(&variable.name);
        }
    }

    fn event_b_binder(&mut self, binder: Binder, variables: &[Variable], parts: &[Formula]) {
        let unicode = usize::from(self.notation == Notation::Unicode);
        let (keyword, dot, bar) = (binder.spellings()[unicode], [". ", " · "][unicode], [" | ", " ∣ "][unicode]);
        self.text(keyword);
        self.text(if keyword.ends_with(char::is_uppercase) { " " } else { "" });
        let is_pattern = matches!(binder, Binder::Lambda | Binder::Comprehension);
        let between = if is_pattern { format!(" {} ", self.sign(Op::Pair)) } else { ", ".into() };
        self.text(&variables.iter().map(|it| &it.name).join(&between));
        self.text(if binder == Binder::Comprehension { bar } else { dot });
        match (binder, parts) {
            (Binder::ForAll, [premise, body]) if premise.op() == Some(Op::True) => self.above(body, UNBRACKETED),
            (Binder::ForAll, _) => self.implication(parts),
            _ => {
                self.above(&parts[0], UNBRACKETED);
                parts[1..].iter().for_each(|body| self.keyword(bar, body));
            }
        }
        self.text(if keyword == "{" { "}" } else { "" });
    }

    fn implication(&mut self, parts: &[Formula]) {
        self.above(&parts[0], 31);
        self.text(&format!(" {} ", self.sign(Op::Implies)));
        self.above(&parts[1], 31);
    }

    fn binder(&mut self, binder: Binder, variables: &[Variable], parts: &[Formula]) {
        let unicode = self.notation == Notation::Unicode;
        let keyword = binder.spellings()[usize::from(unicode)];
        let several = variables.len() > 1;
        let (opening, after_names, between, closing) = match binder {
            Binder::Let => ("LET ".to_owned(), " BE ", " IN ", " END"),
            Binder::Comprehension => ("{".to_owned(), " | ", "", "}"),
            Binder::Collect if unicode => ("{".to_owned(), " · ", " | ", "}"),
            Binder::Collect => ("{(".to_owned(), ").", " | ", "}"),
            _ if several || keyword.ends_with(char::is_uppercase) => (format!("{keyword}("), ").(", " | ", ")"),
            _ => (keyword.to_owned(), ".(", " | ", ")"),
        };
        self.text(&opening);
        self.names(variables);
        self.text(after_names);
        if binder == Binder::ForAll {
            self.implication(parts);
        } else {
            self.above(&parts[0], UNBRACKETED);
            parts[1..].iter().for_each(|body| self.keyword(between, body));
        }
        self.text(closing);
    }
}

/// B's reals always have a point, also before an exponent.
pub fn print_real(real: f64) -> String {
    let text = format!("{real:?}").replace('e', "E");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}
