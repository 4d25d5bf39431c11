//! Draws the pictures that Skep makes up itself.

use super::Sheet;
use crate::svg::{Document, ElementId};

/// For grids and automatic pictures. A drawing has its own colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

pub struct Palette {
    pub paper: &'static str,
    pub card: &'static str,
    pub well: &'static str,
    pub faint: &'static str,
    pub text: &'static str,
    pub accent: &'static str,
    pub on_accent: &'static str,
    pub lamp: &'static str,
}

const LIGHT: Palette = Palette {
    paper: "#f3f5f8",
    card: "#ffffff",
    well: "#eceff3",
    faint: "#6b7280",
    text: "#1f2530",
    accent: "#1463d6",
    on_accent: "#ffffff",
    lamp: "#1fae5b",
};

const DARK: Palette = Palette {
    paper: "#16181b",
    card: "#202328",
    well: "#2d3138",
    faint: "#92969e",
    text: "#e6e8ec",
    accent: "#62a4ff",
    on_accent: "#0b1526",
    lamp: "#56c98a",
};

pub const FONT_SIZE: f32 = 12.0;
/// Labels are set in a monospaced font, so that their width is known.
pub const CHAR_WIDTH: f32 = 0.6 * FONT_SIZE;

/// Left, top, width and height.
pub type Area = [f32; 4];

pub fn width_of(text: &str) -> f32 {
    text.chars().count() as f32 * CHAR_WIDTH
}

pub struct Sketch {
    pub sheet: Sheet,
    pub palette: &'static Palette,
    /// What new elements go into.
    pub parent: ElementId,
}

impl Sketch {
    pub fn new(theme: Theme, [width, height]: [f32; 2]) -> Self {
        let palette = if theme == Theme::Dark { &DARK } else { &LIGHT };
        let mut sketch = Self { sheet: Sheet::default(), palette, parent: Document::ROOT };
        sketch.set(Document::ROOT, [("width", width), ("height", height), ("font-size", FONT_SIZE)]);
        sketch.set(Document::ROOT, [("font-family", "'JetBrains Mono', monospace")]);
        sketch.rectangle(None, [0.0, 0.0, width, height], 0.0, palette.paper);
        sketch
    }

    pub fn set<const N: usize>(&mut self, element: ElementId, attributes: [(&str, impl ToString); N]) {
        for (name, value) in attributes {
            self.sheet.document.set(element, name, value.to_string());
        }
    }

    pub fn shape(&mut self, name: &str, id: Option<&str>, [x, y, width, height]: Area) -> ElementId {
        let element = self.sheet.document.append(self.parent, name, id);
        self.set(element, [("x", x), ("y", y), ("width", width), ("height", height)]);
        element
    }

    /// One with an id glides.
    pub fn rectangle(&mut self, id: Option<&str>, area: Area, radius: f32, fill: &str) -> ElementId {
        let element = self.shape("rect", id, area);
        self.set(element, [("rx", radius.to_string().as_str()), ("fill", fill)]);
        element
    }

    /// One line in the middle of the area's height. What does not fit goes into a tooltip.
    pub fn label(&mut self, text: &str, [x, y, width, height]: Area, anchor: &str, fill: &str) -> ElementId {
        let element = self.sheet.document.append(self.parent, "text", None);
        let room = (width / CHAR_WIDTH + 0.01) as usize;
        let x = match anchor {
            "middle" => x + width / 2.0,
            "end" => x + width,
            _ => x,
        };
        self.set(element, [("x", x), ("y", y + height / 2.0 + 0.35 * FONT_SIZE)]);
        self.set(element, [("text-anchor", anchor), ("fill", fill), ("text", text)]);
        if text.chars().count() > room {
            let start: String = text.chars().take(room.saturating_sub(1)).chain(['…']).collect();
            self.set(element, [("text", start.as_str()), ("title", text)]);
        }
        element
    }
}
