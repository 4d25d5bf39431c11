//! Where the panes are, and how keys rearrange them.

use egui::{Id, Pos2, Rect};
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Pane;

const ID: &str = "dock";

/// For each column, its width and how much of it the upper group takes.
const SHARES: [(f32, f32); 3] = [(0.78, 0.46), (1.38, 0.68), (0.84, 0.58)];
/// The share of the window for a pane that moves to its edge.
const EDGE_SHARE: f32 = 0.25;
/// Resizing makes no group narrower or lower than this.
pub(super) const SMALLEST: f32 = 140.0;
/// How far one key press moves a divider.
const STEP: f32 = 32.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    fn axis(self) -> LinearDir {
        if matches!(self, Self::Left | Self::Right) { LinearDir::Horizontal } else { LinearDir::Vertical }
    }

    /// A point just outside this side, near its start, where the tabs are.
    fn beyond(self, rect: Rect) -> Pos2 {
        let (inside, outside) = (rect.shrink(4.0), rect.expand(4.0));
        match self {
            Self::Left => Pos2::new(outside.left(), inside.top()),
            Self::Right => Pos2::new(outside.right(), inside.top()),
            Self::Top => Pos2::new(inside.left(), outside.top()),
            Self::Bottom => Pos2::new(inside.left(), outside.bottom()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Layout(pub(super) Tree<Pane>);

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

    pub fn tab(&self, pane: Pane) -> Option<Id> {
        Some(self.0.tiles.find_pane(&pane)?.egui_id(self.0.id()))
    }

    /// The pane in view after the group of `from`, or before it.
    pub fn neighbour(&self, from: Option<Pane>, forward: bool) -> Option<Pane> {
        let mut shown = self.shown();
        if !forward {
            shown.reverse();
        }
        let group = from.and_then(|pane| self.place(pane)).map(|(_, group)| group);
        let next = shown.iter().position(|it| Some(it.1) == group).and_then(|at| shown.get(at + 1));
        next.or(shown.first()).map(|it| it.0)
    }

    /// A pane first leaves its group. From there it joins the next group, or else takes the whole edge of the window.
    pub fn move_pane(&mut self, pane: Pane, side: Side) -> Option<()> {
        if self.is_enlarged() {
            self.enlarge(None);
            return None;
        }
        let (tile, group) = self.place(pane)?;
        let next = self.pane_at(side.beyond(self.0.tiles.rect(group)?)).and_then(|next| self.place(next));
        match next {
            _ if self.0.tiles.get_container(group)?.num_children() > 1 => self.split_off(tile, group, side, 0.5),
            Some((_, next)) => self.0.move_tile_to_container(tile, next, usize::MAX, false),
            None => self.split_off(tile, self.0.root()?, side, EDGE_SHARE),
        }
        Some(())
    }

    /// Moves a pane's tab one place along its bar.
    pub fn move_tab(&mut self, pane: Pane, by: isize) -> Option<()> {
        let (tile, group) = self.place(pane)?;
        let Tile::Container(Container::Tabs(tabs)) = self.0.tiles.get_mut(group)? else { return None };
        let at = tabs.children.iter().position(|&it| it == tile)?;
        let to = at.checked_add_signed(by).filter(|&to| to < tabs.children.len())?;
        tabs.children.swap(at, to);
        Some(())
    }

    /// The room comes from what follows the pane, or else from what is before it.
    pub fn grow(&mut self, pane: Pane, axis: LinearDir, steps: f32) -> Option<()> {
        let (_, group) = self.place(pane)?;
        let (child, row) =
            self.lineage(group).tuple_windows().find_map(|(child, parent)| Some((child, self.row(parent, axis)?)))?;
        let at = row.iter().position(|&it| it == child)?;
        self.trade([child, *row.get(at + 1).or_else(|| row.get(at.checked_sub(1)?))?], axis, steps)
    }

    pub(super) fn move_divider(&mut self, divider: Rect, axis: LinearDir, steps: f32) -> Option<()> {
        let rows = self.0.tiles.tile_ids().filter_map(|tile| self.row(tile, axis));
        let touches =
            |&tile: &TileId| self.0.tiles.rect(tile).is_some_and(|it| it.expand(2.0).contains(divider.center()));
        let pair = rows.flat_map(|row| row.array_windows().copied()).find(|pair| pair.iter().all(touches))?;
        self.trade(pair, axis, steps)
    }

    pub(super) fn pane_at(&self, at: Pos2) -> Option<Pane> {
        let is_there = |&group: &TileId| self.0.tiles.rect(group).is_some_and(|rect| rect.contains(at));
        self.shown().into_iter().find(|(_, group)| is_there(group)).map(|(pane, _)| pane)
    }

    pub(super) fn is_enlarged(&self) -> bool {
        self.0.tiles.tile_ids().any(|tile| !self.0.is_visible(tile))
    }

    /// Hides all the tab groups but one, or shows them all.
    pub(super) fn enlarge(&mut self, group: Option<TileId>) {
        let kept = Vec::from_iter(group.into_iter().flat_map(|group| self.lineage(group)));
        for tile in Vec::from_iter(self.0.tiles.tile_ids()) {
            let is_visible = group.is_none() || kept.contains(&tile) || self.0.tiles.get_pane(&tile).is_some();
            self.0.set_visible(tile, is_visible);
        }
    }

    /// A layout saved by an earlier version lacks the newer panes. Each joins the first pane of its group.
    pub(super) fn complete(&mut self) {
        for group in Pane::GROUPS.into_iter().flatten() {
            for &pane in group {
                if self.0.tiles.find_pane(&pane).is_some() {
                    continue;
                }
                let Some((_, tabs)) = self.place(group[0]) else { return *self = Self::default() };
                let tile = self.0.tiles.insert_pane(pane);
                if let Some(Tile::Container(tabs)) = self.0.tiles.get_mut(tabs) {
                    tabs.add_child(tile);
                }
            }
        }
    }

    /// A pane's tile, and that of its group.
    fn place(&self, pane: Pane) -> Option<(TileId, TileId)> {
        self.lineage(self.0.tiles.find_pane(&pane)?).next_tuple()
    }

    /// The panes in view, with their groups.
    fn shown(&self) -> Vec<(Pane, TileId)> {
        let with_group = |tile| Some((*self.0.tiles.get_pane(&tile)?, self.0.tiles.parent_of(tile)?));
        self.0.active_tiles().into_iter().filter_map(with_group).collect()
    }

    fn lineage(&self, tile: TileId) -> impl Iterator<Item = TileId> {
        std::iter::successors(Some(tile), |&tile| self.0.tiles.parent_of(tile))
    }

    /// The children of a tile that lines them up along this axis.
    fn row(&self, tile: TileId, axis: LinearDir) -> Option<&[TileId]> {
        match self.0.tiles.get_container(tile)? {
            Container::Linear(row) if row.dir == axis => Some(&row.children),
            _ => None,
        }
    }

    /// Gives a pane a group of its own, with a share of the room of `host`.
    fn split_off(&mut self, tile: TileId, host: TileId, side: Side, share: f32) {
        let (parent, group) = (self.0.tiles.parent_of(host), self.0.tiles.insert_tab_tile(Vec::new()));
        self.0.move_tile_to_container(tile, group, 0, false);
        let pair = self.0.tiles.insert_container(match side {
            Side::Left | Side::Top => Linear::new_binary(side.axis(), [group, host], share),
            Side::Right | Side::Bottom => Linear::new_binary(side.axis(), [host, group], 1.0 - share),
        });
        match parent.and_then(|parent| self.0.tiles.get_mut(parent)) {
            Some(Tile::Container(parent)) => _ = parent.replace_child(host, pair),
            _ => self.0.root = Some(pair),
        }
    }

    /// Gives the first of two siblings room from the second.
    fn trade(&mut self, [taker, giver]: [TileId; 2], axis: LinearDir, steps: f32) -> Option<()> {
        let tiles = &mut self.0.tiles;
        let length =
            |tile| tiles.rect(tile).map(|it| if axis == LinearDir::Horizontal { it.width() } else { it.height() });
        let (own, other) = (length(taker)?, length(giver)?);
        let distance = (steps * STEP).clamp((SMALLEST - own).min(0.0), (other - SMALLEST).max(0.0));
        let Tile::Container(Container::Linear(row)) = tiles.get_mut(tiles.parent_of(taker)?)? else { return None };
        let share = distance * (row.shares[taker] + row.shares[giver]) / (own + other).max(1.0);
        row.shares[taker] += share;
        row.shares[giver] -= share;
        Some(())
    }
}
