//! Turns B text into syntax trees with spans, and defines the one diagnostic type.

mod diagnostic;
pub mod lexer;
mod operator;
mod parser;
mod source;
pub mod tree;

pub use diagnostic::{Diagnostic, Severity};
pub use operator::{Binder, Notation, Op, Shape};
pub use parser::{parse_component, parse_definition_file, parse_formula};
pub use source::{FileId, Location, Source, Sources, Span};

/// How deep formulas and substitutions may nest. Every later pass recurses over them.
pub const MAX_NESTING: usize = 4000;

/// Runs `work` on a stack that is large enough for trees of [`MAX_NESTING`] levels.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(DEEP_STACK / 2, DEEP_STACK, work)
}

/// Whether a recursion that the model controls must stop now.
pub fn is_stack_low() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < DEEP_STACK / 8)
}

/// A thread with a stack of this size never has to switch stacks in [`with_deep_stack`].
pub const DEEP_STACK: usize = 512 << 20;
