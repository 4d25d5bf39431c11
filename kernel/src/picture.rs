//! States as pictures.

pub use skep_picture::*;

use crate::Timeline;

/// What an export of this history shows. Steps that do not replay are left out.
pub fn story(timeline: &Timeline) -> Story {
    Story::new(timeline, |node| {
        Some(Moment { step: timeline.step(node)?.clone(), caption: timeline.caption(node).into() })
    })
}
