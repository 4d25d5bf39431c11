//! Prints values as B. Values carry no type, so the type guides the printing.

use std::fmt::{Result, Write};

use dashu_int::IBig;
use skep_model::{Type, print_real, quote};
use skep_syntax::{Dialect, Notation, Op};
use skep_value::control::{aside, spend};
use skep_value::number::{bits, brief};
use skep_value::{Fault, Form, Set, Side, Value};

use crate::Model;

/// Longer runs of integers are printed as intervals.
const LONGEST_LISTED_RUN: u64 = 100;

impl Model {
    /// B text for a value. It ends in `…` if it would be longer than `max_chars`.
    pub fn show(&self, value: &Value, ty: &Type, notation: Notation, max_chars: usize) -> String {
        let mut printer = Printer {
            model: self,
            notation,
            out: String::new(),
            room: max_chars,
            is_interruptible: false,
            fault: None,
        };
        if printer.value(value, ty).is_err() {
            printer.out.push('…');
        }
        printer.out
    }

    /// All of a value's B text. A cut if that would be longer than `max_chars`, and it can be interrupted.
    pub fn show_whole(
        &self,
        value: &Value,
        ty: &Type,
        notation: Notation,
        max_chars: usize,
    ) -> skep_value::Result<String> {
        let mut printer =
            Printer { model: self, notation, out: String::new(), room: max_chars, is_interruptible: true, fault: None };
        match printer.value(value, ty) {
            Ok(()) => Ok(printer.out),
            Err(_) => {
                Err(printer.fault.unwrap_or_else(|| Fault::cut(format!("this value has over {max_chars} characters"))))
            }
        }
    }
}

struct Printer<'a> {
    model: &'a Model,
    notation: Notation,
    out: String,
    room: usize,
    /// Whether an interruption ends the printing, and the one that did.
    is_interruptible: bool,
    fault: Option<Fault>,
}

/// Fails when the room is used up, which ends the printing.
impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        if self.is_interruptible {
            self.unless_stopped(spend(1 + text.len() / 8))?;
        }
        text.chars().try_for_each(|c| {
            self.room = self.room.checked_sub(1).ok_or(std::fmt::Error)?;
            self.out.write_char(c)
        })
    }
}

impl Printer<'_> {
    fn unless_stopped<T>(&mut self, result: skep_value::Result<T>) -> std::result::Result<T, std::fmt::Error> {
        result.map_err(|fault| {
            self.fault = Some(fault);
            std::fmt::Error
        })
    }

    fn big(&mut self, big: &IBig) -> Result {
        // A digit takes less than four bits.
        if bits(big) / 4 > self.room {
            return self.write_str(&brief(big)).and(Err(std::fmt::Error));
        }
        let (work, big) = (if self.is_interruptible { bits(big) } else { 0 }, big.clone());
        let digits = self.unless_stopped(aside(work, move || big.to_string()))?;
        self.write_str(&digits)
    }

    fn sign(&mut self, op: Op) -> Result {
        self.write_str(op.spelling(self.notation))
    }

    fn list<T>(
        &mut self,
        brackets: [&str; 2],
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> Result,
    ) -> Result {
        let comma = if self.notation == Notation::Unicode { ", " } else { "," };
        self.write_str(brackets[0])?;
        for (at, next) in items.into_iter().enumerate() {
            self.write_str(if at == 0 { "" } else { comma })?;
            item(self, next)?;
        }
        self.write_str(brackets[1])
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Result {
        match (value, ty) {
            (Value::Int(truth), Type::Bool | Type::Predicate) => {
                self.write_str(if *truth == 0 { "FALSE" } else { "TRUE" })
            }
            (Value::Int(index), Type::Given(id)) => {
                self.write_str(&self.model.carriers()[id.0 as usize].element_name(*index as usize))
            }
            (Value::Int(word), _) => write!(self, "{word}"),
            (Value::Big(big), _) => self.big(big),
            (Value::Real(real), _) => self.write_str(&print_real(real.get())),
            (Value::Text(text), _) => self.write_str(&quote(text)),
            (Value::Pair(pair), Type::Pair(types)) => {
                self.write_str("(")?;
                self.value(&pair.0, &types.0)?;
                self.sign(Op::Pair)?;
                self.value(&pair.1, &types.1)?;
                self.write_str(")")
            }
            (Value::Pair(made), Type::Free(id)) => {
                let (name, argument) =
                    &self.model.machine().free_types[*id].constructors[made.0.as_word().unwrap_or(0) as usize];
                self.write_str(name)?;
                argument
                    .iter()
                    .try_for_each(|ty| self.list(["(", ")"], [&made.1], |printer, value| printer.value(value, ty)))
            }
            (Value::Record(fields), _) => {
                self.list(["rec(", ")"], fields.iter().zip(ty.fields()), |printer, (field, (name, ty))| {
                    write!(printer, "{name}:")?;
                    printer.value(field, ty)
                })
            }
            (Value::Set(set), Type::Set(element)) => {
                self.set(&set.clone().canonical().unwrap_or_else(|_| set.clone()), element)
            }
            _ => self.write_str("?"),
        }
    }

    fn set(&mut self, set: &Set, element: &Type) -> Result {
        if let Some(form) = set.form() {
            return self.form(form, element);
        }
        let is_long = |&(low, high): &(i64, i64)| high.abs_diff(low) >= LONGEST_LISTED_RUN;
        match (element, set.spans()) {
            _ if *set == Set::EMPTY && self.notation == Notation::Unicode => self.write_str("∅"),
            (Type::Integer, Some(spans)) if spans.iter().any(is_long) => self.spans(&spans),
            (Type::Pair(pair), None)
                if pair.0 == Type::Integer
                    && self.model.machine().dialect == Dialect::Classical
                    && let Ok(items) = set.items() =>
            {
                self.list(["[", "]"], items.iter(), |printer, item| printer.value(item, &pair.1))
            }
            _ => self.list(["{", "}"], set.elements().into_iter().flatten(), |printer, value| {
                printer.value(&value, element)
            }),
        }
    }

    fn spans(&mut self, spans: &[(i64, i64)]) -> Result {
        self.write_str(if spans.len() > 1 { "(" } else { "" })?;
        for (at, &span) in spans.iter().enumerate() {
            if at > 0 {
                write!(self, " {} ", Op::Union.spelling(self.notation))?;
            }
            match span {
                (i64::MIN, i64::MAX) => self.sign(Op::Integers),
                (0, i64::MAX) => self.sign(Op::Naturals),
                (1, i64::MAX) => self.sign(Op::Naturals1),
                (i64::MIN, high) => write!(self, "{{x|x {} {high}}}", Op::LessEqual.spelling(self.notation)),
                (low, i64::MAX) => write!(self, "{{x|x {} {low}}}", Op::GreaterEqual.spelling(self.notation)),
                (low, high) if low == high => write!(self, "{{{low}}}"),
                (low, high) => write!(self, "({low}..{high})"),
            }?;
        }
        self.write_str(if spans.len() > 1 { ")" } else { "" })
    }

    fn call(&mut self, op: Op, set: &Set, element: &Type) -> Result {
        self.sign(op)?;
        self.list(["(", ")"], [set], |printer, set| printer.set(set, element))
    }

    fn infix(&mut self, left: (&Set, &Type), op: Op, right: (&Set, &Type)) -> Result {
        self.write_str("(")?;
        self.set(left.0, left.1)?;
        write!(self, " {} ", op.spelling(self.notation))?;
        self.set(right.0, right.1)?;
        self.write_str(")")
    }

    fn form(&mut self, form: &Form, element: &Type) -> Result {
        // A composition or a projection hides a type. Only rules, which know their own, can be printed without it.
        let hidden = &Type::Open(0);
        let inner = element.element().unwrap_or(hidden);
        let (left, right) = element.sides().or(inner.sides()).unwrap_or((hidden, hidden));
        let pair = |left: &Type, right: &Type| Type::pair(left.clone(), right.clone());
        match form {
            Form::Interval(low, high) => {
                let show = |bound| self.model.show(bound, &Type::Integer, self.notation, self.room);
                write!(self, "({}..{})", show(low), show(high))
            }
            Form::Inductive(_) => self.write_str(&self.model.machine().print_type(element)),
            Form::Texts => self.sign(Op::Strings),
            Form::Reals => self.sign(Op::Reals),
            Form::Subsets { base, filled, finite } => self.call(
                [[Op::Pow, Op::Pow1], [Op::Fin, Op::Fin1]][usize::from(*finite)][usize::from(*filled)],
                base,
                inner,
            ),
            Form::Sequences { base, onto: true, .. } => self.call(Op::Permutations, base, right),
            Form::Sequences { base, filled, injective, .. } => {
                let ops = [[Op::Seq, Op::Seq1], [Op::InjectiveSeq, Op::InjectiveSeq1]];
                self.call(ops[usize::from(*injective)][usize::from(*filled)], base, right)
            }
            Form::Product(a, b) => self.infix((a, left), Op::Product, (b, right)),
            Form::Relations(a, arrow, b) => {
                let op = arrow.operator();
                self.infix((a, left), op.unwrap_or(Op::Relations), (b, right))
            }
            Form::Records(sets) => {
                self.list(["struct(", ")"], sets.iter().zip(element.fields()), |printer, (set, (name, ty))| {
                    write!(printer, "{name}:")?;
                    printer.set(set, ty)
                })
            }
            Form::Union(a, b) => self.infix((a, element), Op::Union, (b, element)),
            Form::Filter { base, by, keep } => {
                self.infix((base, element), if *keep { Op::Intersection } else { Op::Difference }, (by, element))
            }
            Form::Identity(set) => self.call(Op::Identity, set, left),
            Form::Inverse(relation) => self.set(relation, &pair(right, left)).and_then(|()| self.sign(Op::Inverse)),
            Form::Closure(relation) => self.call(Op::Closure1, relation, element),
            Form::Composition(a, b) => self.infix((a, &pair(left, hidden)), Op::Compose, (b, &pair(hidden, right))),
            Form::Restriction { relation, side: Side::Left, by, keep } => self.infix(
                (by, left),
                if *keep { Op::DomainRestriction } else { Op::DomainSubtraction },
                (relation, element),
            ),
            Form::Restriction { relation, by, keep, .. } => self.infix(
                (relation, element),
                if *keep { Op::RangeRestriction } else { Op::RangeSubtraction },
                (by, right),
            ),
            Form::Projection(relation, Side::Left) => self.call(Op::Domain, relation, &pair(element, hidden)),
            Form::Projection(relation, Side::Right) => self.call(Op::Range, relation, &pair(hidden, element)),
            Form::Rule(closure) => self.write_str(&closure.rule.describe(&closure.captured, self.notation)),
        }
    }
}
