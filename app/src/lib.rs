//! The `skep` program: a window and a command line over the kernel.

pub mod cli;
mod panics;
pub mod window;
