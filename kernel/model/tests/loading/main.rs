//! Loading, where it meets unusual files and its limits.

mod files;
mod limits;
