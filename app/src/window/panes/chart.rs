//! A small chart for each variable and watch, along the current branch.

use egui::{Frame, Key, Margin, PointerButton, ScrollArea, Ui, Vec2, vec2};
use egui_plot::{GridInput, GridMark, Line, Plot, PlotPoints, PlotUi, VLine};
use skep_kernel::{Type, Value};

use crate::window::focus;
use crate::window::look::{colors, sizes};
use crate::window::message::{Outbox, SessionMessage};
use crate::window::session::{Series, Session};
use crate::window::widgets::{Text, grouped, placeholder};

const HEIGHT: f32 = 84.0;
const AXIS_WIDTH: f32 = 56.0;
const LABEL_CHARS: usize = 8;
const ZOOM_STEP: f64 = 1.5;

pub fn show(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    out.wanted.charts = true;
    let Some((_, charts)) = session.views.charts.get() else { return };
    if charts.iter().all(|series| series.lines.is_empty()) {
        return placeholder(
            ui,
            "Numbers, Booleans, elements and the sizes of sets are charted here. Watch a formula to chart it.",
        );
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, HEIGHT + sizes().row, charts.len(), |ui, rows| {
        for series in &charts[rows] {
            Frame::new()
                .inner_margin(Margin::symmetric(sizes().padding as i8, 0))
                .show(ui, |ui| chart(ui, session, series, out));
        }
    });
}

/// Marks at whole numbers, about `wanted` of them.
pub fn whole_marks(input: GridInput, wanted: f64) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let least = ((high - low) / wanted).max(1.0);
    let decade = 10_f64.powf(least.log10().floor());
    let step_size =
        [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|step| *step >= least).unwrap_or(10.0 * decade);
    let marks = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    // Marks are drawn fainter the smaller their step is, so these claim to be far apart.
    marks.take(100).map(|index| GridMark { value: index as f64 * step_size, step_size: high - low }).collect()
}

/// Left and Right pan, Up and Down zoom about the cursor's step if that is in view, and Enter shows all.
fn steer(plot: &mut PlotUi, cursor: f64) {
    let (by, bounds) = (focus::steering(plot.response()), plot.plot_bounds());
    if by != Vec2::ZERO {
        let pivot = if bounds.range_x().contains(&cursor) { cursor } else { bounds.center().x };
        let moved = |x: f64| pivot + (x - pivot) * ZOOM_STEP.powf(by.y.into()) + f64::from(by.x) * bounds.width() / 8.0;
        plot.set_plot_bounds_x(moved(bounds.min()[0])..=moved(bounds.max()[0]));
    } else if plot.response().has_focus() && focus::take_presses(plot.ctx(), Key::Enter) > 0 {
        plot.set_auto_bounds(true);
    }
}

fn chart(ui: &mut Ui, session: &Session, series: &Series, out: &mut Outbox) {
    let (colors, history, model) = (colors(ui), &session.history, session.engine.model());
    ui.allocate_ui(vec2(ui.available_width(), sizes().row), |ui| {
        ui.horizontal_centered(|ui| ui.add(egui::Label::new(Text::code(&series.name, colors.text)).truncate()));
    });
    let choices = model.enumeration_size(&series.ty);
    let name = |value: f64| match choices {
        Some(count) if !(0.0..count as f64).contains(&value) => String::new(),
        Some(_) => model.show(&Value::Int(value as i64), &series.ty, session.engine.notation, LABEL_CHARS),
        None => value.to_string(),
    };
    let (last, width) = (history.path().len() - 1, f64::from(ui.available_width()));
    let mut plot = Plot::new(("chart", &series.name))
        .height(HEIGHT)
        .y_axis_min_width(AXIS_WIDTH)
        .link_axis(egui::Id::new("charts"), [true, false])
        .allow_zoom([true, false])
        .allow_drag([true, false])
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_background(false)
        .show_crosshair(false)
        .grid_color(colors.border)
        .set_margin_fraction(vec2(0.01, 0.15))
        .include_x(1.0)
        .include_x(last as f64 + 0.5)
        .x_grid_spacer(|input| whole_marks(input, width / 70.0))
        .x_axis_formatter(|mark, _| grouped(mark.value as usize))
        .y_axis_formatter(|mark, _| name(mark.value))
        .label_formatter(|_| None);
    if series.ty != Type::Real {
        plot = plot.y_grid_spacer(|input| whole_marks(input, 4.5));
    }
    if let Some(count) = choices {
        plot = plot.include_y(0.0).include_y(count as f64 - 1.0);
    }
    let shown = plot.show(ui, |plot| {
        steer(plot, history.depth(history.cursor()) as f64);
        plot.vline(VLine::new("", history.depth(history.cursor()) as f64).color(colors.subdued).allow_hover(false));
        for line in &series.lines {
            plot.line(
                Line::new(&series.name, PlotPoints::new(line.clone()))
                    .color(colors.accent)
                    .width(1.5)
                    .allow_hover(false),
            );
        }
        plot.pointer_coordinate().map(|point| (point.x.round().max(0.0) as usize).min(last))
    });
    shown
        .response
        .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, format!("Chart of {}", series.name)));
    if let Some(step) = shown.inner {
        let (node, (name, rest)) = (history.path()[step], session.engine.caption_at(history, history.path()[step]));
        if shown
            .response
            .on_hover_text_at_pointer(format!("Step {}: {name}{rest}", grouped(step)))
            .clicked_by(PointerButton::Primary)
        {
            out.send(SessionMessage::GoTo(node));
        }
    }
}
