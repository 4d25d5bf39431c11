//! Draws the panes where the layout has them. Users rearrange them by dragging their tabs.

use egui::accesskit::Role;
use egui::{Color32, FocusDirection, Id, Key, Sense, Stroke, Style, Ui, Visuals, WidgetRect, WidgetText};
use egui_tiles::{Behavior, LinearDir, ResizeState, SimplificationOptions, TabState, Tabs, TileId, Tiles, UiResponse};

use super::Pane;
use super::layout::{Layout, SMALLEST};
use crate::window::look::{self, Colors, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::icon_button;
use crate::window::{App, focus};

impl Layout {
    pub fn show(&mut self, ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
        self.complete();
        self.steer_divider(ui);
        let is_enlarged = self.is_enlarged();
        let mut dock = Dock { app, session, out, colors: colors(ui), is_enlarged, switched: None };
        self.0.ui(&mut dock, ui);
        name_handles(ui);
        if let Some(group) = dock.switched {
            self.enlarge(Some(group).filter(|_| !is_enlarged));
            ui.ctx().request_repaint();
        }
    }

    /// The pane that has the focus, or that was clicked in this frame.
    pub fn pane_in_use(&self, ui: &Ui) -> Option<Pane> {
        let clicked = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_click()));
        let Some(at) = clicked else {
            let focused = focus::last_seen(ui.ctx()).filter(|it| it.layer_id == ui.layer_id())?;
            let of_tab = Pane::all().find(|&pane| self.tab(pane) == Some(focused.id));
            return of_tab.or_else(|| self.pane_at(focused.interact_rect.center()));
        };
        self.pane_at(at).filter(|_| ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id()))
    }

    /// The arrows move a divider that has the focus.
    fn steer_divider(&mut self, ui: &Ui) {
        let Some(divider) = focus::last_seen(ui.ctx()).filter(|it| is_divider(ui, it)) else { return };
        let (axis, back, forward) = match divider.rect.width() < divider.rect.height() {
            true => (LinearDir::Horizontal, Key::ArrowLeft, Key::ArrowRight),
            false => (LinearDir::Vertical, Key::ArrowUp, Key::ArrowDown),
        };
        let steps = focus::take_presses(ui.ctx(), forward) - focus::take_presses(ui.ctx(), back);
        if steps != 0 {
            self.move_divider(divider.rect, axis, steps as f32);
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
    }
}

fn is_divider(ui: &Ui, widget: &WidgetRect) -> bool {
    let thickness = 2.0 * ui.style().interaction.resize_grab_radius_side + 1.0;
    widget.sense == Sense::click_and_drag() && widget.rect.size().min_elem() <= thickness
}

/// The crates that draw the dock and the charts leave what can be dragged without a name.
fn name_handles(ui: &Ui) {
    for widget in ui.ctx().viewport(|it| Vec::from_iter(it.this_pass.widgets.get_layer(ui.layer_id()).copied())) {
        if widget.sense == Sense::drag() {
            name(ui, widget.id, Role::Image, "Axis");
        } else if is_divider(ui, &widget) {
            name(ui, widget.id, Role::Splitter, "Divider");
        }
    }
}

fn name(ui: &Ui, widget: Id, role: Role, label: &str) {
    if ui.ctx().viewport(|it| it.this_pass.widgets.contains(widget)) {
        ui.ctx().accesskit_node_builder(widget, |node| {
            node.set_role(role);
            node.set_label(label);
        });
    }
}

struct Dock<'a> {
    app: &'a App,
    session: &'a Session,
    out: &'a mut Outbox,
    colors: &'static Colors,
    is_enlarged: bool,
    /// The group whose button for that was clicked.
    switched: Option<TileId>,
}

impl Behavior<Pane> for Dock<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.set_clip_rect(ui.max_rect().intersect(ui.clip_rect()));
        // Each model has its own scroll positions.
        ui.push_id(self.session.origin.file_name(), |ui| pane.show(ui, self.app, self.session, self.out));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        egui::RichText::new(pane.title()).font(look::bold(sizes().text)).into()
    }

    fn top_bar_right_ui(&mut self, tiles: &Tiles<Pane>, ui: &mut Ui, group: TileId, tabs: &Tabs, _: &mut f32) {
        let title = tabs.active.and_then(|tile| tiles.get_pane(&tile)).map_or("", |pane| pane.title());
        let (icon, label) = if self.is_enlarged {
            (icons::ARROWS_IN_SIMPLE, "Show all panes".into())
        } else {
            (icons::ARROWS_OUT_SIMPLE, format!("Enlarge {title}"))
        };
        ui.add_space(4.0);
        ui.visuals_mut().widgets.inactive.fg_stroke.color = self.colors.faint;
        if icon_button(ui, icon, &label, self.is_enlarged).clicked() {
            self.switched = Some(group);
        }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn min_size(&self) -> f32 {
        SMALLEST
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        sizes().tab
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        10.0
    }

    fn tab_bar_trailing_ui(&mut self, _: &Tiles<Pane>, ui: &mut Ui, _: TileId, _: &Tabs) {
        name(ui, ui.id().with("background"), Role::TabList, "Tabs");
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.colors.bar
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { self.colors.strong } else { self.colors.subdued }
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        Stroke::new(1.0, if state == ResizeState::Idle { self.colors.border } else { self.colors.accent })
    }
}
