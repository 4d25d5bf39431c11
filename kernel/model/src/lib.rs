//! Turns syntax trees into one flat, typed [`Machine`]: plain data that can be printed, built and transformed.

mod classical;
mod files;
mod formula;
mod library;
mod machine;
mod print;
mod statement;
mod types;

pub use classical::{Query, load_machine, read_formula};
pub use files::{Disk, Files, MAX_FILE_BYTES, Report};
pub use formula::{Formula, Head, Variable, VariableId, VariableSet};
pub use library::Builtin;
pub use machine::{Abstraction, Carrier, FreeType, Guarded, Machine, Operation, OperationId};
pub use print::{print_real, quote};
pub use statement::{Effect, Footprint, Statement};
pub use types::{CarrierId, Type};
