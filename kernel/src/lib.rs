#![doc = include_str!("../../docs/library.md")]

mod declarations;
pub mod picture;

use std::collections::HashMap;
use std::path::Path;

pub use declarations::Declarations;
pub use skep_analysis as analysis;
pub use skep_eval::{
    Action, Answer, Blocker, CarrierSet, Explanation, Expression, Flow, Model, Reading, Settings, Signature, Truth,
};
pub use skep_explore::*;
pub use skep_graph as graph;
pub use skep_model::{
    Abstraction, Builtin, Carrier, CarrierId, ComponentNode, Disk, Effect, Files, Footprint, Formula, FreeType,
    Guarded, Head, Machine, Operation, OperationId, Query, Report, Statement, Type, Variable, VariableId, VariableSet,
    event_b,
};
pub use skep_simulate as simulate;
pub use skep_syntax::{
    Binder, DEEP_STACK, Diagnostic, Dialect, FileId, Location, Notation, Op, Severity, Source, Sources, Span, counted,
    grouped, lexer, tree,
};
pub use skep_temporal as temporal;
pub use skep_validate::*;
pub use skep_value::{Bulky, Control, Fault, FaultKind, Set, Value};

/// Loads the machine at `path`, with all that it refers to, and decides its set sizes.
pub fn load(path: &Path, files: &dyn Files, settings: &Settings) -> Result<Model, Report> {
    let (machine, report) = skep_model::load_machine(path, files)?;
    Model::new(machine, report, settings)
}

/// Loads a classical machine that refers to no file. Messages call it `machine`.
pub fn load_text(text: &str, settings: &Settings) -> Result<Model, Report> {
    let path = Path::new("machine");
    load(path, &HashMap::from([(path.to_owned(), text.to_owned())]), settings)
}
