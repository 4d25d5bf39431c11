//! The window, clicked through by label.

mod driver;
mod history;
mod opening;
mod operations;
mod state;
