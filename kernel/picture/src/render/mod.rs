//! Turns a document into pixels, and finds what lies under the pointer.

mod fonts;
mod hit;
mod layers;

use std::sync::Arc;

use resvg::tiny_skia::{PixmapMut, PixmapRef, Transform};
use resvg::usvg::{ImageHrefResolver, Options, Resolvers, Tree};
use skep_value::control::aside;

use crate::svg::{Audience, Document, Images};

/// The longest side of a raster.
pub const MAX_SIDE: u32 = 8192;
const MAX_THREADS: usize = 4;
/// resvg recurses into groups and references.
const STACK: usize = 64 << 20;
/// For the layers and tiles of one raster.
const MAX_LAYER_PIXELS: u32 = 256 << 20;

/// A document, laid out.
pub struct Scene {
    document: Document,
    tree: Arc<Tree>,
}

/// Opaque RGBA pixels, row by row.
pub struct Raster {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

/// resvg cannot be interrupted, and a small drawing may keep it long.
fn abandonable<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    const STEPS: usize = 1 << 20;
    aside(STEPS, job).map_err(|fault| fault.to_string())
}

fn lay_out(svg: String) -> Result<Arc<Tree>, String> {
    let work = move || {
        let options = Options { font_family: fonts::DEFAULT_FAMILY.into(), font_size: 16.0, ..Options::default() };
        // The writer has embedded every image that may be read.
        let image_href = ImageHrefResolver { resolve_string: Box::new(|_, _, _| None), ..ImageHrefResolver::default() };
        Tree::from_str(&svg, &options, &Resolvers { image_href, font: &*fonts::FONTS }).map_err(|it| it.to_string())
    };
    abandonable(work)?.map(Arc::new).map_err(|error| format!("the drawing cannot be laid out: {error}"))
}

impl Raster {
    /// For SVG that Skep wrote itself. The scale is lowered if need be, so that all of it fits.
    pub fn of_svg(svg: &str, scale: f32) -> Result<Self, String> {
        let scene = Scene { document: Document::default(), tree: lay_out(svg.to_owned())? };
        scene.raster(scale.min(scene.scale_to_fit([MAX_SIDE as f32; 2])))
    }

    pub fn png(&self) -> Result<Vec<u8>, String> {
        let pixmap = PixmapRef::from_bytes(&self.pixels, self.size[0], self.size[1]);
        pixmap.expect("a raster has whole rows").encode_png().map_err(|error| error.to_string())
    }
}

impl Scene {
    pub(crate) fn new(document: Document, images: &Images) -> Result<Self, String> {
        document.weigh(Some(images)).map_err(|why| format!("the drawing is too large: {why}"))?;
        Ok(Self { tree: lay_out(document.write(Some(images), Audience::Resvg))?, document })
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// In the units that all places in a scene have.
    pub fn size(&self) -> [f32; 2] {
        [self.tree.size().width(), self.tree.size().height()]
    }

    /// The scale at which the whole drawing just fits into `room`.
    pub fn scale_to_fit(&self, room: [f32; 2]) -> f32 {
        (room[0] / self.size()[0]).min(room[1] / self.size()[1])
    }

    pub fn raster(&self, scale: f32) -> Result<Raster, String> {
        self.raster_part(scale, [0.0; 2], self.size().map(|side| (side * scale + 0.01) as u32))
    }

    /// `size` pixels of the scaled drawing on white paper, starting at the pixel `corner`.
    pub fn raster_part(&self, scale: f32, corner: [f32; 2], size: [u32; 2]) -> Result<Raster, String> {
        let size @ [width, height] = size.map(|side| side.clamp(1, MAX_SIDE));
        let zoom = Transform::from_scale(scale, scale);
        if layers::peak(self.tree.root(), zoom, (width * height) as f32) > MAX_LAYER_PIXELS as f32 {
            let most = MAX_LAYER_PIXELS >> 20;
            return Err(format!(
                "at this size, the drawing's patterns and layers need more than {most} million pixels"
            ));
        }
        let (tree, transform) = (self.tree.clone(), zoom.post_translate(-corner[0], -corner[1]));
        abandonable(move || paint(&tree, transform, size))
    }
}

/// In bands, one for each core.
fn paint(tree: &Tree, transform: Transform, size @ [width, height]: [u32; 2]) -> Raster {
    let row_bytes = 4 * width as usize;
    let mut pixels = vec![u8::MAX; row_bytes * height as usize];
    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREADS));
    let rows = (height as usize).div_ceil(threads);
    std::thread::scope(|scope| {
        for (index, band) in pixels.chunks_mut(rows * row_bytes).enumerate() {
            let (top, band_height) = ((index * rows) as f32, (band.len() / row_bytes) as u32);
            let mut band = PixmapMut::from_bytes(band, width, band_height).expect("a band has whole rows");
            let paint = move || resvg::render(tree, transform.post_translate(0.0, -top), &mut band);
            std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, paint).expect("a thread can start");
        }
    });
    Raster { size, pixels }
}
