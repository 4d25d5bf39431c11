//! Keeps keys that are typed faster than frames are drawn, until what they are meant for is there.
//!
//! Otherwise the words after Ctrl+K would arrive before the palette, and count as shortcuts.

use egui::{Event, Key};

/// A command opens a dialog, the dialog is measured, and its field takes the focus.
const SETTLING_FRAMES: u8 = 3;

#[derive(Default)]
pub struct TypeAhead {
    waiting: Vec<Event>,
    /// The last event that may have moved the focus, and for how many more frames that can take effect.
    settling: Option<(Event, u8)>,
}

impl TypeAhead {
    /// Leaves in `events` those that this frame is ready for.
    pub fn hold_back(&mut self, events: &mut Vec<Event>, is_typing: bool) {
        self.waiting.append(events);
        self.settling = self.settling.take().and_then(|(event, frames)| Some((event, frames.checked_sub(1)?)));
        let (mut has_typed, mut follows_key) = (false, false);
        let is_early = |event: &Event| {
            let is_key = matches!(event, Event::Key { pressed: true, .. });
            // The text of a key goes with it.
            let is_text = matches!(event, Event::Text(_) | Event::Paste(_)) && !follows_key;
            follows_key = is_key;
            let is_repeat = self.settling.as_ref().is_some_and(|(last, _)| last == event);
            let moves = may_move_focus(event, is_typing);
            if (is_key || is_text) && !is_repeat && (self.settling.is_some() || (moves && has_typed)) {
                return true;
            }
            has_typed |= is_key || is_text;
            if moves {
                self.settling = Some((event.clone(), SETTLING_FRAMES));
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
