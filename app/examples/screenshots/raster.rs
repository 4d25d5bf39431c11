//! Paints egui's triangles without a graphics driver.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ColorImage, Context, FullOutput, Pos2, Rect, TextureId, TexturesDelta, pos2};
use image::RgbImage;

/// Premultiplied, from 0 to 1, and in gamma space as egui blends.
type Color = [f32; 4];

#[derive(Clone, Default)]
pub struct Raster {
    textures: Rc<RefCell<HashMap<TextureId, ColorImage>>>,
}

impl egui_kittest::TestRenderer for Raster {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        let mut textures = self.textures.borrow_mut();
        for (id, updates) in &delta.set {
            for update in updates {
                let ImageData::Color(patch) = &update.image;
                match (update.pos, textures.get_mut(id)) {
                    (Some([left, top]), Some(texture)) => {
                        for (index, &pixel) in patch.pixels.iter().enumerate() {
                            texture[(left + index % patch.width(), top + index / patch.width())] = pixel;
                        }
                    }
                    _ => drop(textures.insert(*id, ColorImage::clone(patch))),
                }
            }
        }
        delta.clear();
    }
}

impl Raster {
    pub fn paint(&self, ctx: &Context, output: &FullOutput) -> RgbImage {
        let (scale, textures) = (output.pixels_per_point, self.textures.borrow());
        let screen = ctx.viewport_rect() * scale;
        let [red, green, blue, _] = ctx.global_style().visuals.panel_fill.to_array();
        let mut canvas = RgbImage::from_pixel(screen.width() as u32, screen.height() as u32, [red, green, blue].into());
        for clipped in ctx.tessellate(output.shapes.clone(), scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            for triangle in mesh.triangles() {
                let corners = triangle.map(|index| mesh.vertices[index as usize]);
                let corners = corners.map(|corner| Vertex { pos: corner.pos * scale, ..corner });
                fill(&mut canvas, (clipped.clip_rect * scale).intersect(screen), corners, &textures[&mesh.texture_id]);
            }
        }
        canvas
    }
}

fn fill(canvas: &mut RgbImage, clip: Rect, corners: [Vertex; 3], texture: &ColorImage) {
    let [a, b, c] = corners.map(|corner| corner.pos);
    let area = |p: Pos2, q: Pos2, x: f64, y: f64| {
        f64::from(q.x - p.x) * (y - f64::from(p.y)) - f64::from(q.y - p.y) * (x - f64::from(p.x))
    };
    let (whole, bounds) =
        (area(a, b, c.x.into(), c.y.into()), Rect::from_points(&[a, b, c]).expand(0.5).intersect(clip));
    let colors = corners.map(|corner| corner.color.to_normalized_gamma_f32());
    for y in bounds.top().round() as u32..bounds.bottom().round() as u32 {
        for x in bounds.left().round() as u32..bounds.right().round() as u32 {
            // Slightly off centre, so that no pixel lies on the edge between two triangles.
            let (px, py) = (f64::from(x) + 0.500_013, f64::from(y) + 0.500_037);
            let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| (area(p, q, px, py) / whole) as f32);
            if !weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
                continue;
            }
            let uv = corners.iter().zip(weights).fold(pos2(0.0, 0.0), |uv, (corner, it)| uv + corner.uv.to_vec2() * it);
            let (tint, texel) = (mix(colors, weights), sample(texture, uv));
            for (channel, value) in canvas.get_pixel_mut(x, y).0.iter_mut().enumerate() {
                let below = f32::from(*value) * (1.0 - tint[3] * texel[3]);
                *value = (below + 255.0 * tint[channel] * texel[channel]).round() as u8;
            }
        }
    }
}

fn mix<const N: usize>(colors: [Color; N], weights: [f32; N]) -> Color {
    std::array::from_fn(|channel| colors.iter().zip(weights).map(|(color, weight)| color[channel] * weight).sum())
}

fn sample(texture: &ColorImage, uv: Pos2) -> Color {
    let [width, height] = texture.size;
    let (x, y) = ((uv.x * width as f32 - 0.5).max(0.0), (uv.y * height as f32 - 0.5).max(0.0));
    let texel =
        |(dx, dy): (usize, usize)| texture[((x as usize + dx).min(width - 1), (y as usize + dy).min(height - 1))];
    let (right, down) = (x.fract(), y.fract());
    let weights = [(1.0 - right) * (1.0 - down), right * (1.0 - down), (1.0 - right) * down, right * down];
    mix([(0, 0), (1, 0), (0, 1), (1, 1)].map(|offset| texel(offset).to_normalized_gamma_f32()), weights)
}
