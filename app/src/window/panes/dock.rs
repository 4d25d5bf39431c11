//! Where the panes are. Users rearrange them by dragging their tabs.

use egui::accesskit::Role;
use egui::{Color32, Id, Pos2, Sense, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{Behavior, Linear, LinearDir, ResizeState, SimplificationOptions, TabState, Tabs, Tile};
use egui_tiles::{TileId, Tiles, Tree, UiResponse};
use serde::{Deserialize, Serialize};

use super::Pane;
use crate::window::App;
use crate::window::look::{self, Colors, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::session::Session;
use crate::window::widgets::icon_button;

const ID: &str = "dock";

/// For each column, its width and how much of it the upper group takes.
const SHARES: [(f32, f32); 3] = [(0.78, 0.46), (1.38, 0.68), (0.84, 0.58)];

#[derive(Serialize, Deserialize)]
pub struct Layout(Tree<Pane>);

impl Default for Layout {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let mut row = Linear::new(LinearDir::Horizontal, Vec::new());
        for (groups, (width, upper)) in Pane::GROUPS.into_iter().zip(SHARES) {
            let groups = groups.map(|panes| {
                let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
                tiles.insert_tab_tile(panes)
            });
            let column = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, groups, upper));
            row.add_child(column);
            row.shares.set_share(column, width);
        }
        let root = tiles.insert_container(row);
        Self(Tree::new(ID, root, tiles))
    }
}

impl Layout {
    pub fn empty() -> Self {
        Self(Tree::empty(ID))
    }

    pub fn bring_forward(&mut self, pane: Pane) {
        self.complete();
        if self.0.tiles.find_pane(&pane).is_some_and(|tile| self.lineage(tile).any(|it| !self.0.is_visible(it))) {
            self.enlarge(None);
        }
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(it) if *it == pane));
    }

    pub fn show(&mut self, ui: &mut Ui, app: &App, session: &Session, out: &mut Outbox) {
        self.complete();
        let is_enlarged = self.0.tiles.tile_ids().any(|tile| !self.0.is_visible(tile));
        let mut dock = Dock { app, session, out, colors: colors(ui), is_enlarged, switched: None };
        self.0.ui(&mut dock, ui);
        name_handles(ui);
        if let Some(group) = dock.switched {
            self.enlarge(Some(group).filter(|_| !is_enlarged));
            ui.ctx().request_repaint();
        }
    }

    pub fn tab(&self, pane: Pane) -> Option<Id> {
        Some(self.0.tiles.find_pane(&pane)?.egui_id(self.0.id()))
    }

    /// The pane in view after the one at `from`, or before it.
    pub fn neighbour(&self, from: Option<Pos2>, forward: bool) -> Option<Pane> {
        let (tiles, mut shown) = (&self.0.tiles, self.0.active_tiles());
        shown.retain(|&tile| tiles.get_pane(&tile).is_some());
        if !forward {
            shown.reverse();
        }
        let is_here = |&tile: &TileId| {
            tiles
                .parent_of(tile)
                .and_then(|group| tiles.rect(group))
                .zip(from)
                .is_some_and(|(rect, at)| rect.contains(at))
        };
        let next = shown.iter().position(is_here).and_then(|at| shown.get(at + 1));
        tiles.get_pane(next.or(shown.first())?).copied()
    }

    fn lineage(&self, tile: TileId) -> impl Iterator<Item = TileId> {
        std::iter::successors(Some(tile), |&tile| self.0.tiles.parent_of(tile))
    }

    /// Hides all the tab groups but one, or shows them all.
    fn enlarge(&mut self, group: Option<TileId>) {
        let kept = Vec::from_iter(group.into_iter().flat_map(|group| self.lineage(group)));
        for tile in Vec::from_iter(self.0.tiles.tile_ids()) {
            let is_visible = group.is_none() || kept.contains(&tile) || self.0.tiles.get_pane(&tile).is_some();
            self.0.set_visible(tile, is_visible);
        }
    }

    /// A layout saved by an earlier version lacks the newer panes. Each joins the first pane of its group.
    fn complete(&mut self) {
        for group in Pane::GROUPS.into_iter().flatten() {
            for &pane in group {
                let tiles = &mut self.0.tiles;
                if tiles.find_pane(&pane).is_some() {
                    continue;
                }
                let Some(tabs) = tiles.find_pane(&group[0]).and_then(|first| tiles.parent_of(first)) else {
                    return *self = Self::default();
                };
                let tile = tiles.insert_pane(pane);
                if let Some(Tile::Container(tabs)) = tiles.get_mut(tabs) {
                    tabs.add_child(tile);
                }
            }
        }
    }
}

/// The crates that draw the dock and the charts leave what can be dragged without a name.
fn name_handles(ui: &Ui) {
    let thickness = 2.0 * ui.style().interaction.resize_grab_radius_side + 1.0;
    for widget in ui.ctx().viewport(|it| Vec::from_iter(it.this_pass.widgets.get_layer(ui.layer_id()).copied())) {
        if widget.sense == Sense::drag() {
            name(ui, widget.id, Role::Image, "Axis");
        } else if widget.sense == Sense::click_and_drag() && widget.rect.size().min_elem() <= thickness {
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
        140.0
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
