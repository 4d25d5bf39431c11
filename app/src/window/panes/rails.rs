//! The lines and dots beside the history, like those of a commit graph.

use egui::epaint::CubicBezierShape;
use egui::{Color32, Rect, Stroke, Ui, pos2};
use skep_kernel::{History, RailRow, Step};

use crate::window::look::{colors, sizes};

const LANE: f32 = 14.0;

/// Lanes move closer together rather than take more than this.
const WIDEST: f32 = 110.0;

/// How far the middle of a lane is from the row's left edge.
pub fn lane_offset(history: &History<Step>, lane: usize) -> f32 {
    sizes().gap + 8.0 + lane as f32 * LANE.min(WIDEST / history.rails().lanes as f32)
}

pub fn paint(ui: &Ui, rect: Rect, history: &History<Step>, index: usize) {
    let (colors, painter, rows) = (colors(ui), ui.painter(), &history.rails().rows);
    let RailRow { node, lane, forks, current_lane } = rows[index];
    // Line ends fade, so rails overlap from row to row.
    let rect = rect.expand2(egui::vec2(0.0, 1.0));
    let x = |lane| rect.left() + lane_offset(history, lane);
    let stroke = |current: bool| Stroke::new(1.5, if current { colors.accent } else { colors.faint });
    let (centre, on_path) = (pos2(x(lane), rect.center().y), history.is_on_path(node));

    for passing in 0..lane {
        painter.vline(x(passing), rect.y_range(), stroke(current_lane == Some(passing)));
    }
    if forks {
        let start = pos2(x(lane - 1), rect.top());
        let points = [start, pos2(start.x, centre.y), pos2(start.x + 3.0, centre.y), centre];
        painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke(on_path)));
    } else if index > 0 {
        painter.vline(centre.x, rect.top()..=centre.y, stroke(on_path));
    }
    if !history.is_tip(node) {
        painter.vline(centre.x, centre.y..=rect.bottom(), stroke(on_path));
    }

    if node == history.cursor() {
        painter.circle(centre, 5.5, colors.panel, stroke(true));
        painter.circle_filled(centre, 2.75, colors.accent);
    } else {
        let is_past = on_path && history.depth(node) < history.depth(history.cursor());
        painter.circle(centre, 3.0, if is_past { colors.accent } else { colors.panel }, stroke(on_path));
    }
}
