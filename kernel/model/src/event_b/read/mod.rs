//! The file formats that hold components.

mod archive;
mod package;
mod prolog;
mod rodin;
mod terms;

pub(super) use archive::Archive;
pub(super) use package::Package;
pub(super) use rodin::read_component;

/// Of Event-B's own elements, in a component's file or in a list of a package.
const MAX_ELEMENTS: usize = 20_000;

/// Why a file cannot be read, with the byte at which that shows.
pub(super) struct Flaw {
    pub message: String,
    pub offset: usize,
}
