//! Fonts, sizes and colour roles, from `assets/`.

mod fonts;
mod theme;

use skep_kernel::picture::Theme;

pub use egui_phosphor::regular as icons;
pub use fonts::{bold, code, icon, plain};
pub use theme::{Colors, colors, sizes};

pub fn app_icon() -> egui::IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../../../assets/icon.png")).expect("the icon is a PNG")
}

pub fn picture_theme(ctx: &egui::Context) -> Theme {
    if ctx.theme() == egui::Theme::Dark { Theme::Dark } else { Theme::Light }
}

pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts::definitions());
    for theme in [egui::Theme::Dark, egui::Theme::Light] {
        ctx.style_mut_of(theme, theme::apply);
    }
}
