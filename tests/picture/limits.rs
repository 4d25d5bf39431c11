use skep_kernel::picture::{Format, story};
use skep_kernel::{Control, Record, Timeline};

use crate::{Studio, TANK};

/// Twelve levels, each of which uses the one below ten times. `#N` is a level's id, and `#M` that of the next.
fn tower(level: &str, part: &str, top: &str) -> String {
    let level = |n: usize| {
        let text = level.replace("PARTS", &part.repeat(10));
        text.replace("#N", &format!("l{n}")).replace("#M", &format!("#l{}", n + 1))
    };
    format!(r#"<svg width="9" height="9"><defs>{}</defs>{top}</svg>"#, (0..12).map(level).collect::<String>())
}

#[track_caller]
fn refusal(svg: &str) -> String {
    Studio::drawing(svg).view().scene().and_then(|scene| scene.raster(1.0)).err().expect("it is refused")
}

#[track_caller]
fn expect_problem(studio: &Studio, words: &str) {
    let problems = studio.problems();
    assert!(problems.iter().any(|it| it.1.contains(words)), "{problems:?}");
}

#[test]
fn references_that_multiply_are_refused() {
    let towers = [
        tower(r##"<g id="#N">PARTS</g>"##, r##"<use href="#M"/>"##, r##"<use href="#l0"/>"##),
        tower(
            r##"<pattern id="#N" width="1" height="1">PARTS</pattern>"##,
            r#"<rect width="9" height="9" fill="url(#M)"/>"#,
            "",
        ),
        tower(r##"<mask id="#N">PARTS</mask>"##, r#"<rect width="9" height="9" style="mask: url('#M')"/>"#, ""),
        tower(r##"<marker id="#N"><g marker-mid="url(#M)"><path d="M0 0PARTS"/></g></marker>"##, " 1 1", ""),
        tower(
            r##"<style>.#N path { marker-end: url(#M) }</style><marker id="#N" class="#N">PARTS</marker>"##,
            r#"<path d="M0 0 1 1"/>"#,
            "",
        ),
    ];
    for svg in towers {
        assert!(refusal(&svg).contains("exceeds 500,000 elements"), "{svg}");
    }
    let chain: String = (0..999).map(|n| format!(r##"<use id="u{n}" href="#u{}"/>"##, n + 1)).collect();
    assert!(refusal(&format!("<svg>{chain}</svg>")).contains("nested more than 400 deep"));
    let styled = format!("<svg><style>{}</style>{}</svg>", "g { fill: red }".repeat(10_001), "<g/>".repeat(10_000));
    assert!(refusal(&styled).contains("CSS rules times its elements"));
}

#[test]
fn a_marker_may_carry_itself() {
    let svg = r#"<svg width="9" height="9"><style>path { marker-end: url(#m) }</style>
        <marker id="m"><path d="M0 0 1 1"/></marker><path d="M0 0 9 9" stroke="red"/></svg>"#;
    assert!(Studio::drawing(svg).view().scene().is_ok());
}

#[test]
fn a_vast_tile_is_refused() {
    let svg = r#"<svg width="9" height="9"><rect width="9" height="9" fill="url(#p)"/>
        <pattern id="p" patternUnits="userSpaceOnUse" width="1e6" height="1e6"><circle r="5"/></pattern></svg>"#;
    assert!(refusal(svg).contains("million pixels"));
}

#[test]
fn drawings_have_limits_and_entities_are_not_expanded() {
    expect_problem(&Studio::drawing(&format!("<svg>{}", "<g>".repeat(999))), "nested more than 200 deep");
    expect_problem(&Studio::drawing(&format!("<svg>{}", "<a/>".repeat(250_000))), "more than 250,000 elements");
    let attributes: String = (0..1001).map(|n| format!(" a{n}")).collect();
    expect_problem(&Studio::drawing(&format!("<svg><g{attributes}>")), "more than 1,000 attributes");
    let entity = r#"<!DOCTYPE svg [<!ENTITY e SYSTEM "secret.txt">]><svg><text id="t">&e;</text></svg>"#;
    assert_eq!(Studio::drawing(entity).get("t", "text"), "&e;");
}

#[test]
fn embedded_images_are_checked_like_files() {
    let image = |uri: &str| Studio::drawing(&format!(r#"<svg width="9" height="9"><image href="{uri}"/></svg>"#));
    expect_problem(&image("data:image/gif,GIF89a%ff%ff%ff%ff%00%00%00%00"), "million pixels");
    // `<svg ...></svg>`, with nothing inside.
    let svg = image("data:image/svg+xml,<svg><script>run()</script></svg>").view().svg();
    assert!(svg.contains("base64,PHN2ZyB4bWxucz0i") && svg.contains("Ij48L3N2Zz4"), "{svg}");
}

#[test]
fn loops_and_includes_that_multiply_are_refused() {
    let doubling: String = (0..9).map(|n| format!(r#""repeat": ["{}"], "#, format!("%{n}").repeat(99))).collect();
    let glue = format!(r#"{{"svg": "d.svg", "items": [{{"repeat": ["x"], {doubling} "id": "%9"}}]}}"#);
    expect_problem(&Studio::tank(&glue), "unroll to more than 64 MiB");

    let definitions =
        |n: usize| format!("DEFINITIONS {}", format!("\"{}.def\"; ", n + 1).repeat(10)) + &format!("d{n} == 1");
    let files: Vec<_> = (0..12).map(|n| (format!("{n}.def"), definitions(n))).collect();
    let files: Vec<_> =
        files.iter().map(|it| (&*it.0, &*it.1)).chain([("M.mch", TANK), ("12.def", "DEFINITIONS d == 1")]).collect();
    expect_problem(&Studio::new(&files, Some("0.def")), "more than 256 files");
}

#[test]
fn an_interrupted_export_gives_no_picture() {
    let studio = Studio::tank(r#"{"svg": "d.svg"}"#);
    let steps =
        ["$setup_constants", "$initialise_machine"].map(|name| Record { name: name.into(), ..Default::default() });
    let story = story(&Timeline::default().continued(&studio.animator, &steps));
    let (control, export) = (Control::new(), |format| studio.picture.export(&studio.animator, &story, format));
    control.cancel();
    assert!(Format::ALL.into_iter().all(|format| export(format).is_ok() && control.run(|| export(format)).is_err()));
}
