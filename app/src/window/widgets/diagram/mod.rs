//! A drawing that can be panned, zoomed, dragged and clicked.

mod camera;
mod shapes;
mod surface;

use std::sync::Arc;

use egui::mutex::Mutex;
use egui::{
    Align, Context, Id, Key, Layout, Modifiers, Rect, Response, Sense, Ui, UiBuilder, Vec2, WidgetInfo, WidgetType,
    vec2,
};
use skep_kernel::graph::{Drawing, Highlights, Part, Point};

use super::icon_button;
use crate::window::focus;
use crate::window::look::{colors, icons, sizes};
use camera::Camera;
pub use camera::Steering;
use shapes::to_rect;
use surface::Surface;

/// A drawing with no more parts than this offers each to the keyboard and to screen readers.
const MOST_FOCUSABLE: usize = 400;
const ZOOM_STEP: f32 = 1.4;
const KEY_STEP: f32 = 60.0;
/// How far a key moves a node.
const NUDGE: f32 = 20.0;

pub struct Seen {
    pub response: Response,
    pub hovered: Option<Part>,
    pub clicked: Option<Part>,
    /// The drawing after the user has dropped a node.
    pub rearranged: Option<Arc<Drawing>>,
}

#[derive(Default)]
struct View {
    surface: Surface,
    camera: Camera,
    orders: Vec<Steering>,
}

fn view(ctx: &Context, id: Id) -> Arc<Mutex<View>> {
    ctx.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<View>>>(id).clone())
}

/// Takes effect when the diagram with this id is next shown.
pub fn steer_diagram(ctx: &Context, id: Id, order: Steering) {
    view(ctx, id).lock().orders.push(order);
    ctx.request_repaint();
}

/// Fills the room that is left. The drawing is fitted into it until the user moves it.
pub fn diagram(ui: &mut Ui, id: Id, drawing: &Arc<Drawing>, highlights: &Highlights) -> Seen {
    let (room, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Diagram"));
    let view = view(ui.ctx(), id);
    let View { surface, camera, orders } = &mut *view.lock();
    surface.set_drawing(drawing);
    orders.extend(steering(ui, &response));
    orders.drain(..).for_each(|order| camera.steer(order, surface, room));
    let place = camera.place(surface.bounds(), room);
    let mut seen = surface.show(ui, response, place, highlights);
    if surface.is_held() {
        camera.steer(Steering::Pan(surface.take_pan()), surface, room);
    }
    if let Some(part) = offer_parts(ui, id, &surface.drawing(), room, |rect| place * rect, orders) {
        seen.clicked = seen.clicked.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(part));
        let by = focus::take_arrows(ui.ctx(), Modifiers::SHIFT) * NUDGE;
        if let Part::Node(node) = part
            && by != Vec2::ZERO
        {
            seen.rearranged = Some(nudged(&surface.drawing(), node, by));
            orders.push(Steering::Reveal(part));
        }
    }
    orders.extend(buttons(ui, room));
    if !orders.is_empty() {
        ui.ctx().request_repaint();
    }
    seen
}

/// What the wheel and the arrow keys ask for.
fn steering(ui: &Ui, response: &Response) -> Vec<Steering> {
    let mut orders = Vec::new();
    if let Some(pointer) = response.hover_pos() {
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp());
        orders.extend((factor != 1.0).then_some(Steering::Zoom(factor, Some(pointer))));
    }
    let by = focus::steering(response);
    orders.extend((by != Vec2::ZERO).then_some(Steering::Pan(-by * KEY_STEP)));
    orders
}

fn nudged(drawing: &Drawing, node: usize, by: Vec2) -> Arc<Drawing> {
    let (mut drawing, to) = (drawing.clone(), to_rect(drawing.boxes()[node]).center() + by);
    drawing.move_node(node, Point::new(to.x.into(), to.y.into()));
    _ = drawing.settle();
    Arc::new(drawing)
}

/// Returns the part that has the focus.
fn offer_parts(
    ui: &Ui,
    id: Id,
    drawing: &Drawing,
    room: Rect,
    place: impl Fn(Rect) -> Rect,
    orders: &mut Vec<Steering>,
) -> Option<Part> {
    if drawing.boxes().len() + drawing.routes().len() > MOST_FOCUSABLE {
        return None;
    }
    let nodes = drawing.boxes().iter().enumerate().map(|(at, rect)| (Part::Node(at), *rect, &drawing.node(at).label));
    let labels = drawing
        .routes()
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((Part::Link(at), it.label?, &drawing.link(at).label)));
    let mut focused = None;
    for (part, rect, label) in nodes.chain(labels) {
        let response = ui.interact(place(to_rect(rect)), id.with(part), Sense::focusable_noninteractive());
        response.widget_info(|| {
            let (kind, caption) =
                if let Part::Node(at) = part { ("Node", &*drawing.node(at).caption) } else { ("Edge", "") };
            let name = WidgetInfo::labeled(WidgetType::Other, true, format!("{kind} {}", label.replace('\n', ", ")));
            WidgetInfo { current_text_value: Some(caption.replace('\n', ", ")), ..name }
        });
        if response.has_focus() {
            let ring = egui::Stroke::new(1.5, colors(ui).strong);
            ui.painter_at(room).rect_stroke(response.rect.expand(7.0), sizes().corner, ring, egui::StrokeKind::Outside);
            orders.extend(response.gained_focus().then_some(Steering::Reveal(part)));
            focused = Some(part);
        }
    }
    focused
}

fn buttons(ui: &mut Ui, room: Rect) -> Option<Steering> {
    let size = vec2(3.0 * sizes().row, sizes().row);
    let corner = egui::Align2::RIGHT_BOTTOM.align_size_within_rect(size, room.shrink(sizes().gap));
    ui.painter().rect_filled(corner, sizes().corner, colors(ui).raised);
    let mut ui = ui.new_child(UiBuilder::new().max_rect(corner).layout(Layout::left_to_right(Align::Center)));
    ui.spacing_mut().item_spacing.x = 0.0;
    let all = [
        (icons::MAGNIFYING_GLASS_MINUS, "Zoom diagram out", Steering::Zoom(1.0 / ZOOM_STEP, None)),
        (icons::MAGNIFYING_GLASS_PLUS, "Zoom diagram in", Steering::Zoom(ZOOM_STEP, None)),
        (icons::CORNERS_OUT, "Fit diagram", Steering::Fit),
    ];
    all.map(|(icon, label, order)| icon_button(&mut ui, icon, label, false).clicked().then_some(order))
        .into_iter()
        .flatten()
        .next()
}
