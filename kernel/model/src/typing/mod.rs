//! Type inference and name resolution, for both dialects.

mod checker;
mod finish;
mod formulas;
mod infer;
mod limits;
mod names;
mod query;
mod signature;
mod substitutions;
mod textual;

pub(crate) use checker::Checker;
pub(crate) use names::{ByName, Entity, Names};
pub use query::{Query, read_formula};
