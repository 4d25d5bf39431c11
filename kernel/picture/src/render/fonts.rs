//! The bundled fonts. Those of the system are not used, so a drawing looks the same everywhere.

use std::sync::{Arc, LazyLock};

use resvg::usvg::FontdbResolver;
use resvg::usvg::fontdb::{Database, Source};

pub const DEFAULT_FAMILY: &str = "Liberation Serif";

/// Liberation has the widths of Arial and Times, for which most drawings were laid out.
const SANS: &[&str] =
    &["Liberation Sans", "Arial", "Helvetica", "Helvetica Neue", "Calibri", "Verdana", "Fira Sans", "Sans"];
const MONO: &[&str] = &["JetBrains Mono", "Courier", "Courier New", "Consolas", "Menlo"];

macro_rules! font {
    ($file:literal) => {
        include_bytes!(concat!("../../../../assets/fonts/", $file))
    };
}

static FACES: [(&[&str], &[u8]); 7] = [
    (SANS, font!("LiberationSans-Regular.ttf")),
    (SANS, font!("LiberationSans-Bold.ttf")),
    (&[DEFAULT_FAMILY], font!("LiberationSerif-Regular.ttf")),
    (&["Inter"], font!("Inter-Medium.otf")),
    (&["Inter"], font!("Inter-SemiBold.otf")),
    (MONO, font!("JetBrainsMono-Regular.ttf")),
    (&["Noto Sans Math"], font!("NotoSansMath-Regular.ttf")),
];

pub static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(database));

fn database() -> Database {
    let (mut files, mut fonts) = (Database::new(), Database::new());
    for (names, bytes) in FACES {
        for id in files.load_font_source(Source::Binary(Arc::new(bytes))) {
            let mut face = files.face(id).expect("it was just loaded").clone();
            let language = face.families[0].1;
            face.families = names.iter().map(|&name| (name.to_owned(), language)).collect();
            fonts.push_face_info(face);
        }
    }
    fonts.set_serif_family(DEFAULT_FAMILY);
    fonts.set_sans_serif_family(SANS[0]);
    fonts.set_monospace_family(MONO[0]);
    fonts
}
