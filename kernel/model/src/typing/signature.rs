//! The types of the operators.
//!
//! A signature lists the operand types, then `>` and the result. `p`, `b`, `i`, `r` and `s` are predicate, BOOL,
//! INTEGER, REAL and STRING. `w` to `z` are any type, and `m` and `n` any number. `{x}` is a set, `{xy}` a relation,
//! `[x]` a sequence and `(xy)` a pair. Further operands take the last type listed.

use std::str::Chars;

use skep_syntax::Op;

use super::infer::Unifier;
use crate::Type;

pub(super) fn of_operator(op: Op) -> &'static str {
    use Op::*;
    match op {
        True | False => ">p",
        And | Or | Implies | Equivalent | Not => "p>p",
        Equal | NotEqual => "x>p",
        Less | LessEqual | Greater | GreaterEqual => "n>p",
        In | NotIn => "x{x}>p",
        Subset | StrictSubset | NotSubset | NotStrictSubset | Finite | Partition => "{x}>p",
        Typed => "x{x}>x",
        Relations
        | TotalRelations
        | SurjectiveRelations
        | TotalSurjectiveRelations
        | PartialFunctions
        | TotalFunctions
        | PartialInjections
        | TotalInjections
        | PartialSurjections
        | TotalSurjections
        | PartialBijections
        | TotalBijections => "{x}{y}>{{xy}}",
        Pair => "xy>(xy)",
        Left => "(xy)>x",
        Right => "(xy)>y",
        Union | Intersection | Difference => "{x}>{x}",
        Product => "{x}{y}>{xy}",
        Override => "{xy}>{xy}",
        Compose => "{xy}{yz}>{xz}",
        BackwardCompose => "{yz}{xy}>{xz}",
        Parallel => "{wx}{yz}>{(wy)(xz)}",
        DirectProduct => "{xy}{xz}>{x(yz)}",
        DomainRestriction | DomainSubtraction => "{x}{xy}>{xy}",
        RangeRestriction | RangeSubtraction => "{xy}{y}>{xy}",
        Concatenate | Front | Tail | Reverse => "[x]>[x]",
        Prepend => "x[x]>[x]",
        Append => "[x]x>[x]",
        Take | Drop => "[x]i>[x]",
        Interval => "i>{i}",
        Add | Divide | Negate => "n>n",
        Subtract => "x>x",
        Multiply => "xy>z",
        Power => "ni>n",
        Modulo => "i>i",
        BoolTrue | BoolFalse => ">b",
        MinInt | MaxInt => ">i",
        Integers | Naturals | Naturals1 | Int | Nat | Nat1 => ">{i}",
        Booleans => ">{b}",
        Strings => ">{s}",
        Reals => ">{r}",
        Bool => "p>b",
        Card => "{x}>i",
        Min | Max => "{n}>n",
        Pow | Pow1 | Fin | Fin1 => "{x}>{{x}}",
        UnionOf | IntersectionOf => "{{x}}>{x}",
        Domain => "{xy}>{x}",
        Range => "{xy}>{y}",
        Identity => "{x}>{xx}",
        Closure | Closure1 => "{xx}>{xx}",
        Iterate => "{xx}i>{xx}",
        ToFunction => "{xy}>{x{y}}",
        ToRelation => "{x{y}}>{xy}",
        Seq | Seq1 | InjectiveSeq | InjectiveSeq1 | Permutations => "{x}>{[x]}",
        Size => "[x]>i",
        First | Last => "[x]>x",
        Flatten => "[[x]]>[x]",
        Inverse => "{xy}>{yx}",
        Image => "{xy}{x}>{y}",
        Apply => "{xy}x>y",
        SetOf => "x>{x}",
        SequenceOf => "x>[x]",
        If => "px>x",
        // Their fields decide; the checker types them itself.
        Record | Records => ">x",
    }
}

/// A signature with fresh types for its variables.
pub(super) struct Signature {
    pub operands: Vec<Type>,
    pub result: Type,
    /// The types that must turn out to be numbers.
    pub numbers: Vec<Type>,
}

impl Signature {
    pub fn instantiate(text: &str, unifier: &mut Unifier) -> Signature {
        let mut reader = Reader { rest: text.chars(), unifier, variables: Default::default() };
        let operands = std::iter::from_fn(|| reader.next_type()).collect();
        let result = reader.next_type().expect("every signature has a result");
        Signature { operands, result, numbers: reader.variables.into_iter().skip(4).flatten().collect() }
    }

    pub fn operand(&self, index: usize) -> &Type {
        &self.operands[index.min(self.operands.len() - 1)]
    }
}

struct Reader<'a> {
    rest: Chars<'a>,
    unifier: &'a mut Unifier,
    variables: [Option<Type>; 6],
}

impl Reader<'_> {
    /// `None` at a closing bracket and at `>`.
    fn next_type(&mut self) -> Option<Type> {
        let letter = self.rest.next()?;
        Some(match letter {
            'p' => Type::Predicate,
            'b' => Type::Bool,
            'i' => Type::Integer,
            'r' => Type::Real,
            's' => Type::Text,
            '{' => Type::set(self.tuple()?),
            '[' => Type::relation(Type::Integer, self.tuple()?),
            '(' => self.tuple()?,
            _ => self.variables["wxyzmn".find(letter)?].get_or_insert_with(|| self.unifier.fresh()).clone(),
        })
    }

    fn tuple(&mut self) -> Option<Type> {
        std::iter::from_fn(|| self.next_type()).reduce(Type::pair)
    }
}
