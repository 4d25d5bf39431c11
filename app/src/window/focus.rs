//! The keyboard focus, for all widgets alike: it is marked, it is kept in view, and it goes into popups and back.

use egui::accesskit::{Action, ActionRequest, Role, TreeId};
use egui::{Context, Event, EventFilter, FocusDirection, Id, Key, LayerId, Modifiers, Order, Response, StrokeKind};
use egui::{Ui, Vec2, WidgetRect, vec2};

use super::look::{colors, sizes};

/// A taller widget fills its pane, and does its own scrolling.
const TALLEST_SCROLLED: f32 = 80.0;

#[derive(Default)]
pub struct Focus {
    /// It gets the focus in the next frame, when its pane is in front.
    wanted: Option<Id>,
    /// What had the focus when this frame began.
    held: Option<Id>,
    popup: Option<LayerId>,
    /// What had the focus before the popup, unless the pointer has been used since.
    opener: Option<Id>,
}

impl Focus {
    pub fn request(&mut self, widget: Id) {
        self.wanted = Some(widget);
    }

    pub fn before_drawing(&mut self, ctx: &Context) {
        // A dialog blocks what lies under it for one frame after it has closed.
        if let Some(widget) = self.wanted.take_if(|_| ctx.memory(|memory| memory.top_modal_layer().is_none())) {
            ctx.memory_mut(|memory| memory.request_focus(widget));
        }
        match self.popup {
            Some(layer) => move_within(ctx, layer),
            None => move_along_rows(ctx),
        }
        let focused = ctx.memory(|memory| memory.focused());
        if std::mem::replace(&mut self.held, focused) != focused {
            last_seen(ctx).inspect(|widget| scroll_to(ctx, widget));
        }
    }

    pub fn after_drawing(&mut self, ui: &Ui) {
        let ctx = ui.ctx();
        let focused = ctx.memory(|memory| memory.focused());
        let widget = focused.and_then(|id| ctx.viewport(|it| it.this_pass.widgets.get(id).copied()));
        if let Some(widget) = widget.filter(|it| it.sense.senses_click() && !ctx.text_edit_focused()) {
            let painter = ctx.layer_painter(widget.layer_id).with_clip_rect(widget.interact_rect);
            painter.rect_stroke(widget.rect, sizes().corner, (1.5, colors(ui).accent), StrokeKind::Inside);
        }
        let popup = open_popup(ctx);
        if ctx.input(|input| input.pointer.any_click()) {
            self.opener = None;
        } else if popup.is_none() {
            self.wanted = self.wanted.or(self.opener.filter(|_| self.popup.is_some() && widget.is_none()));
            self.opener = self.wanted.or(focused);
        }
        (self.popup, self.wanted) = (popup, self.wanted.filter(|_| popup.is_none()));
        if self.wanted.is_some() || self.held != focused {
            ctx.request_repaint();
        }
    }
}

/// Whether a popup may give the focus to its first field: it has none in it, and nobody types elsewhere.
pub fn is_free(ui: &Ui) -> bool {
    !ui.ctx().text_edit_focused() && last_seen(ui.ctx()).is_none_or(|it| it.layer_id != ui.layer_id())
}

/// The widget that has the focus, as the frame before drew it.
pub fn last_seen(ctx: &Context) -> Option<WidgetRect> {
    let id = ctx.memory(|memory| memory.focused())?;
    ctx.viewport(|it| it.prev_pass.widgets.get(id).copied())
}

/// Keeps the arrows for a widget that has the focus, and adds up where they point.
pub fn steering(response: &Response) -> Vec2 {
    if !response.has_focus() {
        return Vec2::ZERO;
    }
    let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
    response.ctx.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    take_arrows(&response.ctx, Modifiers::NONE)
}

pub fn take_arrows(ctx: &Context, modifiers: Modifiers) -> Vec2 {
    let presses = |key| take_presses_with(ctx, modifiers, key) as f32;
    vec2(presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp))
}

/// Takes the presses of a key without modifiers out of the frame's input, and counts them.
pub fn take_presses(ctx: &Context, key: Key) -> isize {
    take_presses_with(ctx, Modifiers::NONE, key)
}

fn take_presses_with(ctx: &Context, modifiers: Modifiers, key: Key) -> isize {
    ctx.input_mut(|input| input.count_and_consume_key(modifiers, key)) as isize
}

fn scroll_to(ctx: &Context, widget: &WidgetRect) {
    if widget.rect.height() < TALLEST_SCROLLED && widget.rect.height() - widget.interact_rect.height() > 1.0 {
        let (action, target_node) = (Action::ScrollIntoView, widget.id.accesskit_id());
        let request = ActionRequest { action, target_node, target_tree: TreeId::ROOT, data: None };
        ctx.input_mut(|input| input.events.push(Event::AccessKitActionRequest(request)));
    }
}

/// egui makes a widget of the popup itself.
fn frame_of(layer: LayerId) -> Id {
    layer.id.with("move")
}

/// The topmost menu, picker or dialog of this frame.
fn open_popup(ctx: &Context) -> Option<LayerId> {
    let mut layers = ctx.memory(|memory| Vec::from_iter(memory.layer_ids()));
    layers.retain(|&it| {
        it.order == Order::Foreground && ctx.viewport(|all| all.this_pass.widgets.contains(frame_of(it)))
    });
    for &layer in &layers {
        ctx.accesskit_node_builder(frame_of(layer), |node| {
            node.set_role(Role::Dialog);
            node.remove_action(Action::Focus);
            node.remove_action(Action::Click);
        });
    }
    layers.pop()
}

fn controls(ctx: &Context, layer: LayerId) -> Vec<WidgetRect> {
    let is_control = |it: &&WidgetRect| it.enabled && it.sense.is_focusable() && it.id != frame_of(layer);
    ctx.viewport(|it| it.prev_pass.widgets.get_layer(layer).filter(is_control).copied().collect())
}

fn give(ctx: &Context, widget: Option<&WidgetRect>) {
    ctx.memory_mut(|memory| {
        widget.inspect(|widget| memory.request_focus(widget.id));
        memory.move_focus(FocusDirection::None);
    });
}

/// Tab, Up and Down go round the controls of a popup. egui would also go to those that lie under it.
fn move_within(ctx: &Context, layer: LayerId) {
    let mut distance = -take_presses_with(ctx, Modifiers::SHIFT, Key::Tab) + take_presses(ctx, Key::Tab);
    // A dialog has its own use for the arrows.
    if ctx.memory(|memory| memory.top_modal_layer()) != Some(layer) {
        distance += take_presses(ctx, Key::ArrowDown) - take_presses(ctx, Key::ArrowUp);
    }
    let (controls, focused) = (controls(ctx, layer), ctx.memory(|memory| memory.focused()));
    let from =
        controls.iter().position(|it| Some(it.id) == focused).map_or(-isize::from(distance > 0), |at| at as isize);
    let to = (from + distance).checked_rem_euclid(controls.len() as isize).filter(|_| distance != 0);
    give(ctx, to.map(|to| &controls[to as usize]));
}

/// Up and Down go from row to row. To egui, the buttons on the next row are just as near.
fn move_along_rows(ctx: &Context) {
    let presses = |key| ctx.input(|input| if input.modifiers.any() { 0 } else { input.num_presses(key) as isize });
    let distance = presses(Key::ArrowDown) - presses(Key::ArrowUp);
    let Some(row) = last_seen(ctx).filter(|it| distance != 0 && it.rect.height() == sizes().row) else { return };
    let mut rows = controls(ctx, row.layer_id);
    rows.retain(|it| it.parent_id == row.parent_id && it.rect.x_range() == row.rect.x_range());
    let Some(at) = rows.iter().position(|it| it.id == row.id).filter(|_| !ctx.text_edit_focused()) else { return };
    let to = at.saturating_add_signed(distance).min(rows.len() - 1);
    if to != at {
        give(ctx, rows.get(to));
    }
}
