//! Compiles a machine to closures: formulas, the solving of predicates, and successors.

mod compile;
mod explain;
mod expression;
mod frame;
mod model;
mod program;
mod solve;

pub use explain::{Blocker, Explainer, Explanation, Reading, blocker, conflict};
pub use expression::{Answer, Expression, Truth, answer};
pub use frame::{Flow, Frame, Gaps};
pub use model::{CarrierSet, Model, Settings};
pub use program::{Action, Condition, Layout, Routine, Signature, StatedRange};
pub use solve::Ground;
