//! Loading, where it meets unusual files and its limits, and printing.

mod files;
mod limits;
mod printing;
