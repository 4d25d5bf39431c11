//! The window, clicked through by label.

mod access;
mod checking;
mod docking;
mod driver;
mod editing;
mod event_b;
mod history;
mod keyboard;
mod matrices;
mod monkey;
mod opening;
mod operations;
mod simulating;
mod state;
