use skep_kernel::picture::Hovering;

use crate::Studio;

fn colour_at(studio: &Studio, [x, y]: [usize; 2]) -> [u8; 3] {
    let raster = studio.view().scene().unwrap().raster(1.0).unwrap();
    raster.pixels[4 * (y * raster.size[0] as usize + x)..][..3].try_into().unwrap()
}

#[test]
fn ill_formed_svg_is_drawn_as_in_a_browser() {
    let studio = Studio::drawing(
        r##"<?xml version="1.0"?><svg viewBox="0 0 40 10"><style><![CDATA[ g > .b { fill: blue } ]]></style>
        <g fill="lime"><rect id="a" id="b" width=10 height="10" fill="null"/></span>
        <rect class="b" x="10" width="10" height="10"/><use xlink:href="#a" x="20"/></svg>"##,
    );
    assert_eq!([5, 15, 25, 35].map(|x| colour_at(&studio, [x, 5])), [[0, 255, 0], [0, 0, 255], [0, 255, 0], [255; 3]]);
}

#[test]
fn css_variables_are_put_in() {
    let studio = Studio::drawing(
        r#"<svg viewBox="0 0 40 10"><style>/* colours */ :root { --go: lime; --on: var(--go); --loop: var(--loop) }
        .on { fill: var(--on) }</style><rect class="on" width="10" height="10"/>
        <g style="--go: blue"><rect x="10" width="10" height="10" style="fill: var(--go)"/></g>
        <rect x="20" width="10" height="10" fill="var(--none, rgb(255, 0, 0))"/>
        <rect x="30" width="10" height="10" fill="var(--loop)"/></svg>"#,
    );
    assert_eq!([5, 15, 25, 35].map(|x| colour_at(&studio, [x, 5])), [[0, 255, 0], [0, 0, 255], [255, 0, 0], [0; 3]]);
}

#[test]
fn dashes_follow_path_length() {
    let studio = Studio::drawing(
        r#"<svg width="100" height="10"><path d="M0 5H100" stroke="red" stroke-width="10" pathLength="2" stroke-dasharray="1 1"/></svg>"#,
    );
    assert_eq!([45, 48, 52, 55].map(|x| colour_at(&studio, [x, 5])[1]), [0, 0, 255, 255]);
}

#[test]
fn text_is_drawn_with_bundled_fonts() {
    for family in ["Calibri", "serif", "monospace", "No Such Font"] {
        let svg = format!(r#"<svg width="60" height="30"><text y="20" font-family="{family}">a▲∈</text></svg>"#);
        assert!(
            Studio::drawing(&svg).view().scene().unwrap().raster(1.0).unwrap().pixels.iter().any(|&byte| byte < 99),
            "{family}"
        );
    }
}

#[test]
fn nothing_runs_is_fetched_or_is_read_but_images() {
    let studio = Studio::drawing(
        r#"<svg width="9" height="9" onload="run()"><script>run()</script><foreignObject><p>run()</p></foreignObject>
        <style>@import "x.css"; a { fill: URL( 'x.svg') } b { fill: \75rl(x.svg) } c { fill: url(#ok) }</style>
        <a href="javascript:run()"><set attributeName="href" to="run()"/></a><use href="x.svg#a"/>
        <image href="secret.txt"/><image href="a.png"/><image href="https://example.invalid/x.png"/></svg>"#,
    );
    let svg = studio.view().svg().to_lowercase();
    for word in ["run()", "@import", "href=", "secret", "example.invalid"] {
        assert!(!svg.contains(word), "{word} in {svg}");
    }
    assert_eq!((svg.matches("url(").count(), studio.problems().len()), (1, 6));
}

#[test]
fn strings_stay_text() {
    let studio =
        Studio::tank(r#"{"svg": "d.svg", "items": [{"id": "label", "text": "\"<b>&\"", "onclick": "\"run()\""}]}"#);
    assert!(studio.view().svg().contains(r#"y="95">&lt;b&gt;&amp;</text>"#));
}

#[test]
fn the_pointer_hits_shapes_not_their_boxes_and_hovers_apply() {
    let studio = Studio::tank(
        r#"{"svg": "d.svg", "items": [{"id": "tap", "title": "\"The tap\""}], "events": [{"id": "tap", "event": "fill",
            "hovers": [{"id": "water", "attr": "x", "enter": "5", "leave": "1"}]}]}"#,
    );
    let (view, scene) = (studio.view(), studio.view().scene().unwrap());
    assert_eq!(view.clickable(&scene.elements_at([32.0, 32.0])), None);
    let under = scene.elements_at([40.0, 40.0]);
    assert_eq!(view.clickable(&under), view.document().find("tap"));
    assert_eq!(scene.document().tooltip(under[0]).as_deref(), Some("The tap"));
    let x = |hovering| {
        let mut document = view.document().clone();
        view.hover(&mut document, &hovering);
        document[document.find("water").unwrap()].get("x").unwrap().to_owned()
    };
    assert_eq!(x(Hovering { over: view.hovered(&under), left: vec![] }), "5");
    assert_eq!(x(Hovering { over: vec![], left: view.hovered(&under) }), "1");
}
