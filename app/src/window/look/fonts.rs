//! The bundled fonts.

use egui::{FontData, FontDefinitions, FontFamily, FontId};

use super::sizes;

const BOLD: &str = "bold";

pub fn plain() -> FontId {
    FontId::proportional(sizes().text)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

pub fn code() -> FontId {
    FontId::monospace(sizes().code)
}

pub fn icon() -> FontId {
    FontId::proportional(sizes().icon)
}

pub fn definitions() -> FontDefinitions {
    let files: [(&str, &[u8]); 7] = [
        ("text", include_bytes!("../../../../assets/fonts/Inter-Medium.otf")),
        (BOLD, include_bytes!("../../../../assets/fonts/Inter-SemiBold.otf")),
        ("code", include_bytes!("../../../../assets/fonts/JetBrainsMono-Regular.ttf")),
        ("math", include_bytes!("../../../../assets/fonts/NotoSansMath-Regular.ttf")),
        ("arcs", include_bytes!("../../../../assets/fonts/NotoSansSymbols-Regular.ttf")),
        ("operators", include_bytes!("../../../../assets/fonts/SkepOperators.ttf")),
        ("icons", egui_phosphor::Variant::Regular.font_bytes()),
    ];
    let families = [
        (FontFamily::Proportional, &["text", "icons", "math", "arcs"][..]),
        (FontFamily::Name(BOLD.into()), &[BOLD, "icons", "math", "arcs"]),
        (FontFamily::Monospace, &["code", "operators", "math", "text", "arcs"]),
    ];
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    fonts.font_data.extend(files.map(|(name, bytes)| (name.to_owned(), FontData::from_static(bytes).into())));
    for (family, names) in families {
        fonts.families.insert(family, names.iter().map(ToString::to_string).chain(fallbacks.clone()).collect());
    }
    fonts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn b_symbols_have_glyphs() {
        let ctx = egui::Context::default();
        ctx.set_fonts(definitions());
        let symbols =
            "¬·×÷λ‥⁀⁻¹ℕℙℝℤ₁←↑→↓↔↠↣↦⇒⇔⇸∀∃∅∈∉∏∑−∘∥∧∨∩∪∼≔≠≤≥⊂⊄⊆⊈⊕⊗⊤⊥⌒⌢⋂⋃▷◁⟵⤀⤔⤖⩤⩥…\u{e100}\u{e101}\u{e102}\u{e103}";
        let mut output = ctx.run_ui(Default::default(), |ui| {
            // `has_glyph` denies every glyph of the font that supplies the replacement box.
            let glyph = |symbol: char| {
                ui.painter().layout_no_wrap(symbol.into(), code(), egui::Color32::WHITE).rows[0].glyphs[0].uv_rect
            };
            let lacks = |symbol: &char| glyph(*symbol) == glyph('\u{10FFFD}');
            assert!(lacks(&'\u{10FFFC}'));
            assert_eq!(symbols.chars().filter(lacks).collect::<String>(), "");
        });
        output.textures_delta.clear();
    }
}
