//! A trace as an animated GIF, with each step's caption under its picture.

use gif::{Encoder, Frame, Repeat};
use skep_syntax::Notation;

use super::{NOT_INITIALISED, Story, Studio};
use crate::svg::Document;
use crate::{Raster, View};

const MAX_STEPS: usize = 2000;
const WIDTH: u32 = 800;
const MAX_HEIGHT: f32 = 600.0;
const CAPTION_HEIGHT: u32 = 60;
const CAPTION_CHARS: usize = 88;
/// Longer films go without gliding.
const MAX_GLIDING_STEPS: usize = 60;
const GLIDE_FRAMES: u8 = 5;
/// In hundredths of a second.
const GLIDE_DELAY: u16 = 5;
const STEP_DELAY: u16 = 70;
const DELAY_PER_CHAR: u16 = 3;

struct Film {
    encoder: Encoder<Vec<u8>>,
    height: u32,
    last: Vec<u8>,
}

pub fn shoot(studio: &mut Studio, story: &Story) -> Result<Vec<u8>, String> {
    let moments = story.branches.get(story.branch).map(|branch| story.way_to(branch.1)).unwrap_or_default();
    if moments.len() > MAX_STEPS {
        return Err(format!("a GIF holds at most {MAX_STEPS} steps, and this trace has {}", moments.len()));
    }
    let (mut film, mut before) = (None, None::<View>);
    for moment in moments.iter().map(|&index| &story.moments[index]) {
        let Some(view) = studio.view(moment)? else { continue };
        let film = match &mut film {
            Some(film) => film,
            None => film.insert(Film::new(&view)?),
        };
        let label = || moment.step.label(studio.animator.model(), Notation::Unicode);
        let text = if moment.caption.is_empty() { label() } else { moment.caption.clone() };
        let caption = view.lay_out(caption_drawing(&text))?.raster(1.0)?;
        for before in before.iter().filter(|_| moments.len() <= MAX_GLIDING_STEPS) {
            let progress = (1..=GLIDE_FRAMES).map(|frame| f64::from(frame) / f64::from(GLIDE_FRAMES + 1));
            for between in progress.filter_map(|it| view.approached_from(before.document(), it)) {
                film.add(&view, between, &caption, GLIDE_DELAY)?;
            }
        }
        let reading = DELAY_PER_CHAR * moment.caption.len().min(2 * CAPTION_CHARS) as u16;
        film.add(&view, view.document().clone(), &caption, STEP_DELAY + reading)?;
        before = Some(view);
    }
    film.ok_or(NOT_INITIALISED)?.encoder.into_inner().map_err(|error| error.to_string())
}

impl Film {
    fn new(first: &View) -> Result<Self, String> {
        let scene = first.scene()?;
        let height = ((scene.size()[1] * scene.scale_to_fit([WIDTH as f32, MAX_HEIGHT])) as u32).max(1);
        let encoder = Encoder::new(Vec::new(), WIDTH as u16, (height + CAPTION_HEIGHT) as u16, &[]);
        let mut encoder = encoder.map_err(|error| error.to_string())?;
        encoder.set_repeat(Repeat::Infinite).map_err(|error| error.to_string())?;
        Ok(Self { encoder, height, last: Vec::new() })
    }

    fn add(&mut self, view: &View, document: Document, caption: &Raster, delay: u16) -> Result<(), String> {
        let scene = view.lay_out(document)?;
        let scale = scene.scale_to_fit([WIDTH as f32, self.height as f32]);
        let left = (scene.size()[0] * scale - WIDTH as f32) / 2.0;
        let pixels =
            [&scene.raster_part(scale, [left, 0.0], [WIDTH, self.height])?.pixels[..], &caption.pixels].concat();
        // Pixels that stay are left transparent, which keeps the file small and its colours steady.
        let mut changes = pixels.clone();
        for (pixel, _) in changes.chunks_mut(4).zip(self.last.chunks(4)).filter(|(new, old)| new == old) {
            pixel.fill(0);
        }
        let frame = Frame::from_rgba_speed(WIDTH as u16, (self.height + CAPTION_HEIGHT) as u16, &mut changes, 10);
        self.last = pixels;
        self.encoder.write_frame(&Frame { delay, ..frame }).map_err(|error| error.to_string())
    }
}

fn caption_drawing(text: &str) -> Document {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.chars().count() + word.chars().count() < CAPTION_CHARS => {
                line.extend([word, " "])
            }
            _ => lines.push(format!("{word} ")),
        }
    }
    if lines.len() > 2 {
        lines.truncate(2);
        lines[1].push('…');
    }
    let mut drawing = Document::default();
    let mut add = |name, attributes: &[(&str, &dyn ToString)]| {
        let element = if name == "svg" { Document::ROOT } else { drawing.append(Document::ROOT, name, None) };
        attributes.iter().for_each(|(attribute, value)| drawing.set(element, attribute, value.to_string()));
    };
    add(
        "svg",
        &[("width", &WIDTH), ("height", &CAPTION_HEIGHT), ("font-family", &"Inter"), ("text-anchor", &"middle")],
    );
    add("rect", &[("width", &WIDTH), ("height", &CAPTION_HEIGHT), ("fill", &"#15171b")]);
    let top = 46 - 11 * lines.len();
    for (line, y) in lines.iter().zip((top..).step_by(22)) {
        add("text", &[("x", &(WIDTH / 2)), ("y", &y), ("fill", &"white"), ("text", line)]);
    }
    drawing
}
