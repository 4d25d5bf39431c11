//! A scrolling list that draws only the rows in view.

use egui::{Id, Rect, ScrollArea, Ui, UiBuilder};

use crate::window::look::sizes;

pub struct List {
    name: &'static str,
    rows: usize,
    row_height: f32,
    sideways: bool,
    follow: Option<(Id, usize)>,
}

impl List {
    pub fn new(name: &'static str, rows: usize) -> Self {
        Self { name, rows, row_height: sizes().row, sideways: false, follow: None }
    }

    /// Lines of source text, which also scroll sideways.
    pub fn of_lines(name: &'static str, rows: usize) -> Self {
        Self { row_height: sizes().line, sideways: true, ..Self::new(name, rows) }
    }

    /// Brings a row into view whenever `occasion` changes.
    pub fn follow(self, occasion: Id, row: usize) -> Self {
        Self { follow: Some((occasion, row)), ..self }
    }

    pub fn show(self, ui: &mut Ui, mut row: impl FnMut(&mut Ui, usize)) {
        let id = ui.id().with(self.name);
        let (followed, offset) = ui.data(|data| data.get_temp::<(Option<Id>, f32)>(id)).unwrap_or_default();
        let mut area =
            ScrollArea::new([self.sideways, true]).id_salt(self.name).auto_shrink(false).min_scrolled_height(0.0);
        if let Some((_, row)) = self.follow.filter(|(occasion, _)| Some(*occasion) != followed) {
            area = area.vertical_scroll_offset(self.offset_showing(row, offset, ui.available_height()));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let output = area.show_viewport(ui, |ui, view| {
            ui.set_height(self.rows as f32 * self.row_height);
            // One more row is drawn at either end, for the focus to move to.
            let end = ((view.bottom() / self.row_height).ceil() as usize + 1).min(self.rows);
            let start = ((view.top() / self.row_height) as usize).saturating_sub(1).min(end);
            let top = |index: usize| ui.max_rect().top() + index as f32 * self.row_height;
            let drawn = Rect::from_x_y_ranges(ui.max_rect().x_range(), top(start)..=top(end));
            ui.scope_builder(UiBuilder::new().max_rect(drawn), |ui| {
                ui.skip_ahead_auto_ids(start);
                (start..end).for_each(|index| row(ui, index));
            });
        });
        ui.data_mut(|data| data.insert_temp(id, (self.follow.map(|(occasion, _)| occasion), output.state.offset.y)));
    }

    /// A row close by scrolls just into view; one far away lands in the upper part.
    fn offset_showing(&self, row: usize, offset: f32, height: f32) -> f32 {
        let (top, margin) = (row as f32 * self.row_height, self.row_height);
        let nearest = offset.max(top + self.row_height + margin - height).min(top - margin);
        let wanted = if (nearest - offset).abs() > 2.0 * self.row_height { top - height / 3.0 } else { nearest };
        wanted.min(self.rows as f32 * self.row_height - height).max(0.0)
    }
}
