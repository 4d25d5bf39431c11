//! Keeps keys that are typed faster than frames are drawn, until what they are meant for is there.
//!
//! Otherwise the words after Ctrl+K would arrive before the palette, and count as shortcuts.

use egui::{Event, Key};

/// A command opens a dialog, the dialog is measured, and its field takes the focus.
const SETTLING_FRAMES: u8 = 3;

#[derive(Default)]
pub struct TypeAhead {
    waiting: Vec<Event>,
    /// For how many more frames the last event can move the focus.
    settling: Option<u8>,
    /// That event, while its key is down. Its repeats do not wait, or they would go on after the release.
    held: Option<Event>,
}

impl TypeAhead {
    /// Leaves in `events` those that this frame is ready for.
    pub fn hold_back(&mut self, events: &mut Vec<Event>, is_typing: bool) {
        self.waiting.append(events);
        self.settling = self.settling.and_then(|frames| frames.checked_sub(1));
        let (mut has_typed, mut follows_key) = (false, false);
        let is_early = |event: &Event| {
            let is_key = matches!(event, Event::Key { pressed: true, .. });
            // The text of a key goes with it.
            let is_text = matches!(event, Event::Text(_) | Event::Paste(_)) && !follows_key;
            follows_key = is_key;
            let (moves, is_repeat) = (may_move_focus(event, is_typing), self.held.as_ref() == Some(event));
            if (is_key || is_text) && !is_repeat && (self.settling.is_some() || (moves && has_typed)) {
                return true;
            }
            has_typed |= is_key || is_text;
            if moves {
                (self.settling, self.held) = (Some(SETTLING_FRAMES), Some(event.clone()));
            } else if matches!(event, Event::Key { pressed: false, .. }) {
                self.held = None;
            }
            false
        };
        let ready = self.waiting.iter().position(is_early).unwrap_or(self.waiting.len());
        events.extend(self.waiting.drain(..ready));
    }

    pub fn needs_frames(&self) -> bool {
        self.settling.is_some() || !self.waiting.is_empty()
    }
}

fn may_move_focus(event: &Event, is_typing: bool) -> bool {
    match event {
        Event::Key { key, modifiers, pressed: true, .. } => {
            use Key::*;
            !is_typing || modifiers.command || matches!(key, Enter | Escape | Tab | ArrowUp | ArrowDown | F2 | F5 | F6)
        }
        Event::PointerButton { pressed, .. } => !pressed,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use egui::Modifiers;

    use super::*;

    #[test]
    fn a_shortcut_its_words_and_enter_each_get_a_frame() {
        let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        let palette = vec![key(Key::K, Modifiers::COMMAND)];
        let words = vec![key(Key::U, Modifiers::NONE), Event::Text("u".into()), Event::Text("é".into())];
        let enter = vec![key(Key::Enter, Modifiers::NONE); 2];
        let (mut ahead, mut events) = (TypeAhead::default(), [&palette[..], &words, &enter].concat());
        let frames = [false, false, false, true, true, true].map(|is_typing| {
            ahead.hold_back(&mut events, is_typing);
            std::mem::take(&mut events)
        });
        assert_eq!(frames, [palette, vec![], vec![], vec![], words, enter]);
    }
}
