//! The pieces that panes are built from.

mod controls;
mod diagnostic;
mod list;
mod row;
mod text;

pub use controls::{
    command_button, command_item, command_row, field, filled_button, heading, placeholder, setting, toolbar,
};
pub use diagnostic::diagnostic;
pub use list::List;
pub use row::Row;
pub use text::{Text, counted, grouped, matches_filter};
