//! The picture itself, under the pointer. The pane and the presenting view share it.

use egui::{
    Align2, Area, Color32, CursorIcon, Frame, Id, Image, Key, Order, Pos2, Rect, Response, ScrollArea, Sense, Stroke,
    StrokeKind, Ui, WidgetInfo, WidgetType, vec2,
};
use skep_kernel::picture::{ElementId, Pointer, Reaction};

use super::painter::{Painting, placement};
use super::{Camera, Canvas, PictureMessage, Pictures};
use crate::window::focus;
use crate::window::look::{self, colors};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::{Text, placeholder};

/// How many points of scrolling zoom by a factor of e.
const SCROLL_PER_ZOOM: f32 = 300.0;
const KEY_STEP: f32 = 40.0;
const MOST_OUTLINES: usize = 500;

pub fn show(ui: &mut Ui, pictures: &Pictures, session: &Session, out: &mut Outbox) {
    let room = ui.available_rect_before_wrap();
    let mut under_pointer = Vec::new();
    match &pictures.painter.shown {
        Some(Ok(painting)) => {
            let response = ui.allocate_rect(room, Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "The state as a picture"));
            ui.set_clip_rect(room.intersect(ui.clip_rect()));
            steer(ui, &response, pictures.camera, out);
            under_pointer = draw(ui, &response, painting, pictures, session, out);
            answer(ui, pictures, session, out);
        }
        Some(Err(reason)) => placeholder(ui, Text::message(reason, Color32::PLACEHOLDER).as_str()),
        None => {}
    }
    out.canvas = Some(Canvas { room, under_pointer });
}

fn steer(ui: &Ui, response: &Response, camera: Camera, out: &mut Outbox) {
    let mut moved = camera.panned(response.drag_delta() - KEY_STEP * focus::steering(response));
    if let Some(pivot) = response.hover_pos() {
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_PER_ZOOM).exp());
        if factor != 1.0 {
            moved = moved.zoomed(factor, pivot, response.rect);
        }
    }
    if moved != camera {
        out.send(PictureMessage::Look(moved));
    }
}

/// Returns the elements under the pointer.
fn draw(
    ui: &Ui,
    response: &Response,
    painting: &Painting,
    pictures: &Pictures,
    session: &Session,
    out: &mut Outbox,
) -> Vec<ElementId> {
    let (Painting { view, scene, .. }, colors) = (painting, colors(ui));
    let to_screen = placement(scene, pictures.camera, response.rect, ui.pixels_per_point());
    Image::from_texture(&painting.texture).corner_radius(6).paint_at(ui, to_screen.transform_rect(painting.part));
    let outline = |element, color| {
        if let Some([left, top, right, bottom]) = scene.bounds(element) {
            let bounds = to_screen.transform_rect(Rect::from_x_y_ranges(left..=right, top..=bottom));
            ui.painter().rect_stroke(bounds.expand(2.0), 8, Stroke::new(2.0, color), StrokeKind::Outside);
        }
    };
    if pictures.shows_clickables {
        view.clickables().take(MOST_OUTLINES).for_each(|element| outline(element, colors.accent));
    }
    if session.preview.as_ref().is_some_and(|it| it.step.target == *view.state() && view.state() != session.state()) {
        let badge = Rect::from_center_size(response.rect.center_top() + vec2(0.0, 16.0), vec2(72.0, 22.0));
        ui.painter().rect_filled(badge, 11, colors.accent);
        ui.painter().text(badge.center(), Align2::CENTER_CENTER, "Preview", look::plain(), colors.panel);
    }

    let pointer = response.hover_pos().filter(|&at| to_screen.to().contains(at) && !response.dragged());
    let point = pointer.map(|at| to_screen.inverse().transform_pos(at));
    let under = point.map(|point| scene.elements_at(point.into())).unwrap_or_default();
    let document = scene.document();
    if let Some(inspector) = pictures.inspector.as_ref().filter(|_| !pictures.is_presenting()) {
        let mut around = under.iter().flat_map(|&element| document.lineage(element));
        if let Some((element, id)) = around.find_map(|it| Some((it, document[it].get("id")?))) {
            outline(element, colors.unknown);
            if response.clone().on_hover_cursor(CursorIcon::Crosshair).on_hover_text_at_pointer(id).clicked() {
                out.send(PictureMessage::Inspect(id.to_owned()));
            }
        }
        document.find(&inspector.id).into_iter().for_each(|element| outline(element, colors.accent));
        return Vec::new();
    }

    let clickable = view.clickable(&under);
    let hint = pictures.hint.as_ref().filter(|hint| Some(hint.element) == clickable);
    if let (Some(element), Some(at), Some(point)) = (clickable, pointer, point) {
        let is_blocked = matches!(hint.and_then(|hint| hint.reaction()), Some(Reaction::Blocked(_)));
        outline(element, if is_blocked { colors.subdued } else { colors.accent });
        ui.ctx().set_cursor_icon(if is_blocked { CursorIcon::Help } else { CursorIcon::PointingHand });
        if response.clicked() {
            out.send(PictureMessage::Click(element, click_details(ui, point), at));
        }
    }
    let title = under.iter().find_map(|&element| document.tooltip(element));
    if (title.is_some() || hint.is_some()) && pictures.click.is_none() {
        response.clone().on_hover_ui_at_pointer(|ui| {
            ui.set_max_width(360.0);
            title.into_iter().for_each(|title| drop(ui.label(title)));
            hint.into_iter().for_each(|hint| hint.show(ui, session, true, out));
        });
    }
    under
}

fn click_details(ui: &Ui, point: Pos2) -> Pointer {
    let egui::Modifiers { shift, ctrl, alt, mac_cmd, .. } = ui.input(|input| input.modifiers);
    Pointer { shift, control: ctrl, alt, meta: mac_cmd, position: [point.x as i32, point.y as i32] }
}

/// The choices of a click, or what blocks it.
fn answer(ui: &Ui, pictures: &Pictures, session: &Session, out: &mut Outbox) {
    let Some((probe, at)) = pictures.click.as_ref().filter(|(probe, _)| probe.has_answer()) else { return };
    let area = Area::new(Id::new("click answer")).order(Order::Foreground).fixed_pos(*at + vec2(10.0, 10.0));
    let shown = area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
            ui.set_width(300.0);
            ScrollArea::vertical()
                .min_scrolled_height(360.0)
                .max_height(360.0)
                .show(ui, |ui| probe.show(ui, session, false, out));
        });
    });
    let is_elsewhere = |at| !shown.response.rect.contains(at);
    let pressed_elsewhere =
        ui.input(|it| it.pointer.any_pressed() && it.pointer.interact_pos().is_some_and(is_elsewhere));
    if pressed_elsewhere || ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Escape)) {
        // Before a new click of this frame, which must survive.
        out.messages.insert(0, PictureMessage::DismissClick.into());
    }
}
