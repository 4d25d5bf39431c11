//! States as pictures.

use std::path::PathBuf;

pub use skep_picture::*;

use crate::{Timeline, write_atomically};

/// Adds a binding to the RON glue, which keeps its encoding and its line ends. Returns that file.
pub fn save_binding(view: &View, binding: &NewBinding) -> Result<PathBuf, String> {
    let destination = view.admit(binding)?;
    let (Destination::Existing(path) | Destination::New(path, _)) = &destination;
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        match &destination {
            Destination::Existing(_) => {
                let file = crate::Document::load(path)?;
                file.save(&binding.added_to(&file.text)?)?;
            }
            Destination::New(..) if path.exists() => return Err("it exists, but is not the glue in use".into()),
            Destination::New(_, text) => write_atomically(path, binding.added_to(text)?.as_bytes())?,
        }
        Ok(())
    };
    write().map(|()| path.clone()).map_err(|error| format!("cannot save to `{}`: {error}", path.display()))
}

/// What an export of this history shows. Steps that do not replay are left out.
pub fn story(timeline: &Timeline) -> Story {
    Story::new(timeline, |node| {
        Some(Moment { step: timeline.step(node)?.clone(), caption: timeline.caption(node).into() })
    })
}
