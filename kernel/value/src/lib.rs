//! B values, their representations, and the operators on numbers, sets, relations and sequences.
//!
//! Values carry no type: `TRUE`, the second element of an enumerated set and the integer 1 are the same word.
//! Every finite value has one canonical form, so `==` and hashing are structural.

mod bulky;
pub mod control;
mod fault;
pub mod number;
mod pile;
mod set;
mod slice;
mod value;

pub use bulky::Bulky;
pub use control::Control;
pub use fault::{Fault, FaultKind, Result};
pub use pile::Pile;
pub use set::{Arrow, Closure, Copies, Elements, Form, Rule, Set, Side, Window, ones};
pub use slice::Slice;
pub use value::{Real, Value};
