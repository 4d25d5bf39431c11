//! Why an evaluation gave no value.

use std::borrow::Cow;

use skep_syntax::Span;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// A term is not well defined, such as a division by zero.
    Undefined,
    /// A substitution failed, such as an inner `PRE` or a loop's variant.
    Runtime,
    /// The answer is unknown, because a domain was too large to try in full.
    Cut,
    /// The job was cancelled or ran out of time.
    Interrupted,
}

/// Boxed, so that a `Result` of a word fits in two registers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Details {
    kind: FaultKind,
    message: Cow<'static, str>,
    span: Option<Span>,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), span: None }))
    }

    pub fn undefined(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(FaultKind::Undefined, message)
    }

    pub fn cut(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(FaultKind::Cut, message)
    }

    /// Places the fault, unless an inner term already has.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn is_cut(&self) -> bool {
        self.kind() == FaultKind::Cut
    }

    /// Passes an interruption on, and hands back any other fault for the caller to deal with.
    pub fn recoverable(self) -> Result<Fault> {
        if self.kind() == FaultKind::Interrupted { Err(self) } else { Ok(self) }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.message())
    }
}

impl std::error::Error for Fault {}
