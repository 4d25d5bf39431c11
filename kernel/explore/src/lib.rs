//! Walks through a machine's states: one step at a time for a user, or all of them in a search.

mod animator;
mod history;
mod inspect;
mod search;
mod state;
mod steer;
mod why;

pub use animator::{Animator, Filter, Steps};
pub use history::{History, NodeId, RailRow, Rails, Transition};
pub use inspect::{Change, ChangeKind, Part, Parts, Typed};
pub use search::{
    Checks, Edge, Finding, FindingKind, Marks, Order, Outcome, Probe, Progress, Reduction, Search, Selection, StateId,
    StateSpace, Verdict,
};
pub use state::{Stage, State, Step};
pub use why::Subject;
