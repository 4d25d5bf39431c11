//! Which part of the picture is in view.

use egui::{Pos2, Rect, Vec2};

const MARGIN: f32 = 12.0;
/// Fitting enlarges a small picture by no more than this.
const LARGEST_FIT: f32 = 2.5;
const ZOOMS: (f32, f32) = (0.2, 200.0);

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    /// 1 fits the room.
    zoom: f32,
    /// From the middle of the room to the middle of the picture.
    offset: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, offset: Vec2::ZERO }
    }
}

impl Camera {
    /// Where a picture of this size lies on the screen. Its corner is on a pixel, so that it is drawn sharp.
    pub fn place(self, size: Vec2, room: Rect, pixels_per_point: f32) -> Rect {
        let fit = (room.shrink(MARGIN).size().max(Vec2::splat(1.0)) / size).min_elem().min(LARGEST_FIT);
        let size = size * fit * self.zoom;
        let corner = room.center() + self.offset - size / 2.0;
        Rect::from_min_size((corner * pixels_per_point).round() / pixels_per_point, size)
    }

    pub fn panned(self, by: Vec2) -> Self {
        Self { offset: self.offset + by, ..self }
    }

    /// What lies at `pivot` stays there.
    pub fn zoomed(self, factor: f32, pivot: Pos2, room: Rect) -> Self {
        let (zoom, pivot) = ((self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1), pivot - room.center());
        Self { zoom, offset: pivot + (self.offset - pivot) * (zoom / self.zoom) }
    }
}
