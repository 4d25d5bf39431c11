//! Reads `assets/theme.ron`, and maps it onto egui's style.

use std::sync::LazyLock;

use egui::{Color32, CornerRadius, FontId, Margin, Shadow, Stroke, Style, TextStyle, vec2};
use serde::{Deserialize, Deserializer, de::Error};

use super::fonts;

#[derive(Deserialize)]
struct Theme {
    sizes: Sizes,
    dark: Colors,
    light: Colors,
}

#[derive(Deserialize)]
pub struct Sizes {
    pub text: f32,
    pub code: f32,
    pub small: f32,
    pub heading: f32,
    pub title: f32,
    pub icon: f32,
    pub padding: f32,
    pub gap: f32,
    pub bar: f32,
    pub tab: f32,
    pub row: f32,
    /// The height of a line of source text.
    pub line: f32,
    pub corner: u8,
    pub window_corner: u8,
}

macro_rules! roles {
    ($($role:ident)*) => {
        #[derive(Deserialize)]
        pub struct Colors {
            $(#[serde(deserialize_with = "hex")] pub $role: Color32,)*
        }
    };
}

roles! {
    panel bar raised hover border shadow
    faint subdued text strong accent selection
    holds violated unknown changed added removed
    keyword literal
}

impl Colors {
    /// The background of an alert in a status colour.
    pub fn tint(&self, color: Color32) -> Color32 {
        self.panel.lerp_to_gamma(color, 0.14)
    }
}

fn hex<'de, D: Deserializer<'de>>(input: D) -> Result<Color32, D::Error> {
    let text = String::deserialize(input)?;
    Color32::from_hex(&text).map_err(|_| D::Error::custom(format!("{text} is not a colour")))
}

static THEME: LazyLock<Theme> =
    LazyLock::new(|| ron::from_str(include_str!("../../../../assets/theme.ron")).expect("theme.ron is well formed"));

pub fn sizes() -> &'static Sizes {
    &THEME.sizes
}

pub fn colors(ui: &egui::Ui) -> &'static Colors {
    colors_of(ui.style())
}

fn colors_of(style: &Style) -> &'static Colors {
    if style.visuals.dark_mode { &THEME.dark } else { &THEME.light }
}

pub fn apply(style: &mut Style) {
    let (sizes, colors) = (sizes(), colors_of(style));
    style.text_styles = [
        (TextStyle::Body, fonts::plain()),
        (TextStyle::Button, fonts::plain()),
        (TextStyle::Monospace, fonts::code()),
        (TextStyle::Small, FontId::proportional(sizes.small)),
        (TextStyle::Heading, fonts::bold(sizes.heading)),
    ]
    .into();
    style.interaction.selectable_labels = false;
    style.animation_time = 0.06;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(sizes.gap, sizes.gap);
    spacing.button_padding = vec2(sizes.gap, 3.0);
    spacing.interact_size = vec2(sizes.row, sizes.row);
    spacing.menu_margin = Margin::same(6);
    spacing.tooltip_width = 520.0;
    spacing.scroll.bar_width = 6.0;
    spacing.scroll.floating_width = 3.0;
    spacing.scroll.dormant_handle_opacity = 0.25;
    spacing.scroll.active_background_opacity = 0.0;

    let visuals = &mut style.visuals;
    visuals.panel_fill = colors.panel;
    visuals.window_fill = if visuals.dark_mode { colors.bar } else { colors.panel };
    visuals.extreme_bg_color = colors.raised;
    visuals.weak_text_color = Some(colors.subdued);
    visuals.hyperlink_color = colors.accent;
    visuals.selection.bg_fill = colors.selection;
    visuals.selection.stroke = Stroke::new(1.0, colors.accent);
    visuals.window_stroke = Stroke::new(1.0, colors.border);
    visuals.window_corner_radius = CornerRadius::same(sizes.window_corner);
    visuals.menu_corner_radius = visuals.window_corner_radius;
    visuals.popup_shadow = Shadow { offset: [0, 10], blur: 36, spread: 0, color: colors.shadow };
    visuals.window_shadow = visuals.popup_shadow;
    visuals.text_cursor.stroke = Stroke::new(1.5, colors.accent);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, Color32::TRANSPARENT, colors.text),
        (&mut widgets.inactive, Color32::TRANSPARENT, colors.text),
        (&mut widgets.hovered, colors.hover, colors.strong),
        (&mut widgets.active, colors.hover, colors.strong),
        (&mut widgets.open, colors.hover, colors.strong),
    ] {
        widget.weak_bg_fill = fill;
        widget.bg_fill = colors.hover;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.corner_radius = CornerRadius::same(sizes.corner);
        widget.expansion = 0.0;
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, colors.border);
}
