//! The pieces that panes are built from.

mod controls;
mod diagnostic;
mod diagram;
mod failure;
mod list;
mod row;
mod text;

pub use controls::{
    command_button, command_item, command_row, entry, field, filled_button, heading, icon_button, placeholder, setting,
    toolbar, wide_setting,
};
pub use diagnostic::{diagnostic, first_diagnostic, linked_diagnostic};
pub use diagram::{Steering, diagram, steer_diagram};
pub use failure::failure;
pub use list::List;
pub use row::{Row, widest_that_fits};
pub use skep_kernel::{counted, grouped};
pub use text::{Text, matches_filter};
