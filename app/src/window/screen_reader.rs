//! Mends what egui tells a screen reader.

use egui::{Context, FullOutput, Plugin};

/// The buttons that scroll a tab bar go by their glyphs.
const NAMES: [(&str, &str); 2] = [("⏴", "Earlier tabs"), ("⏵", "Later tabs")];

pub struct ScreenReader;

impl Plugin for ScreenReader {
    fn debug_name(&self) -> &'static str {
        "screen reader"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let Some(update) = &mut output.platform_output.accesskit_update else { return };
        // egui lets a widget that was not drawn keep the focus for a frame, at which AccessKit panics.
        if update.nodes.iter().all(|(id, _)| *id != update.focus) {
            update.focus = egui::accesskit_root_id().accesskit_id();
        }
        for (_, node) in &mut update.nodes {
            if let Some((_, name)) = NAMES.iter().find(|(glyph, _)| node.label() == Some(glyph)) {
                node.set_label(*name);
            }
        }
    }
}
