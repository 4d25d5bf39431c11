//! Turns a document into pixels, and finds what lies under the pointer.

mod apart;
mod fonts;
mod hit;
mod layers;

use std::sync::Arc;

use resvg::tiny_skia::{PixmapMut, PixmapRef, Transform};
use resvg::usvg::{ImageHrefResolver, Options, Resolvers, Tree};

use crate::svg::{Audience, Document, Images};
use apart::apart;

/// The longest side of a raster.
pub const MAX_SIDE: u32 = 8192;
const MAX_THREADS: usize = 4;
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

fn lay_out(svg: String) -> Result<Arc<Tree>, String> {
    let work = move || {
        let options = Options { font_family: fonts::DEFAULT_FAMILY.into(), font_size: 16.0, ..Options::default() };
        // The writer has embedded every image that may be read.
        let image_href = ImageHrefResolver { resolve_string: Box::new(|_, _, _| None), ..ImageHrefResolver::default() };
        Tree::from_str(&svg, &options, &Resolvers { image_href, font: &*fonts::FONTS }).map_err(|it| it.to_string())
    };
    apart([work])?.remove(0).map(Arc::new).map_err(|error| format!("the drawing cannot be laid out: {error}"))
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
        let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREADS));
        let rows = height.div_ceil(threads as u32);
        let band = |top: u32| {
            let (tree, rows) = (self.tree.clone(), rows.min(height - top));
            move || {
                let mut pixels = vec![u8::MAX; 4 * (width * rows) as usize];
                let mut band = PixmapMut::from_bytes(&mut pixels, width, rows).expect("a band has whole rows");
                resvg::render(&tree, zoom.post_translate(-corner[0], -corner[1] - top as f32), &mut band);
                pixels
            }
        };
        Ok(Raster { size, pixels: apart((0..height).step_by(rows as usize).map(band))?.concat() })
    }
}
