//! What an experiment has found: the verdict, the histogram, the runs worth opening, and the statistics.

use egui::{Color32, Id, Label, ProgressBar, RichText, Ui, WidgetInfo, WidgetType, vec2};
use egui_plot::{Bar, BarChart, Plot};
use itertools::Itertools;
use skep_kernel::Verdict;
use skep_kernel::simulate::{Claim, Histogram, Problem, Results};

use super::SimulationMessage;
use super::form::count;
use super::monte_carlo::input;
use super::study::{Interim, Stand, Study};
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::panes::whole_marks;
use crate::window::widgets::{List, Row, Text, counted, diagnostic, filled_button, grouped, heading};

const PLOT_HEIGHT: f32 = 104.0;
const OPERATION_ROWS: usize = 12;

/// `run` is the text of the field that opens any run.
pub fn show(ui: &mut Ui, study: &Study, run: &mut String, out: &mut Outbox) {
    if study.is_stale {
        ui.colored_label(colors(ui).unknown, "The model or the simulation has changed. Run the experiment again.");
    }
    match study.stand() {
        Stand::Running(interim) => progress(ui, icons::HOURGLASS, "", &interim, Id::new(study.started)),
        Stand::Stopped(interim) => progress(ui, icons::STOP, "Stopped at ", &interim, Id::new(study.started)),
        Stand::Refused(report) => {
            let is_in_file =
                |span: skep_kernel::Span| report.sources.get(span.file).is_some_and(|it| it.path.is_file());
            for error in report.diagnostics.iter().take(1) {
                diagnostic(ui, error, &report.sources, error.span.is_some_and(is_in_file));
            }
        }
        Stand::Done(results, bars) => drop(ui.add_enabled_ui(!study.is_stale, |ui| {
            verdict(ui, results);
            problems(ui, study, results, out);
            runs(ui, results, run, out);
            histogram(ui, bars, Id::new((study.started, "done")));
            operations(ui, results, out);
        })),
    }
}

fn headline(ui: &mut Ui, icon: &str, text: &str, color: Color32) {
    ui.add(Label::new(Text::default().and(&format!("{icon}  {text}"), look::bold(sizes().text + 1.0), color)).wrap());
}

fn progress(ui: &mut Ui, icon: &str, preface: &str, interim: &Interim, occasion: Id) {
    let counts = format!("{} of {}", grouped(interim.runs as usize), counted(interim.planned as usize, "run"));
    headline(ui, icon, &format!("{preface}{counts}"), colors(ui).accent);
    let share = interim.runs as f32 / interim.planned as f32;
    ui.add(ProgressBar::new(share).desired_height(6.0).fill(colors(ui).accent));
    ui.weak(interim.estimate.as_ref().map(|it| format!("So far: {it}")).unwrap_or_default());
    histogram(ui, &interim.histogram, occasion);
}

fn verdict(ui: &mut Ui, results: &Results) {
    let colors = colors(ui);
    let (icon, color) = match results.verdict() {
        Verdict::Holds if results.experiment.claim == Claim::None => (icons::CHART_BAR, colors.strong),
        Verdict::Holds => (icons::CHECK_CIRCLE, colors.holds),
        Verdict::Violated => (icons::X_CIRCLE, colors.violated),
        Verdict::Incomplete => (icons::QUESTION, colors.unknown),
    };
    headline(ui, icon, &results.summary().replace('`', ""), color);
    ui.add(Label::new(Text::message(&results.experiment.to_string(), colors.text)).wrap());
    ui.add(Label::new(RichText::new(results.details().join("  ·  ")).weak()).wrap());
}

/// It scrolls into view whenever `occasion` changes.
fn histogram(ui: &mut Ui, histogram: &Histogram, occasion: Id) {
    let (Some(first), Some(last), colors) = (histogram.bars.first(), histogram.bars.last(), colors(ui)) else { return };
    ui.horizontal_wrapped(|ui| {
        ui.label(Text::message(&histogram.title, colors.subdued));
        if histogram.bars.iter().any(|bar| bar.failed > 0) {
            ui.label(Text::plain(icons::CHECK, colors.accent).and_plain(" passed", colors.accent));
            ui.label(Text::plain(icons::X, colors.violated).and_plain(" failed, on top", colors.violated));
        }
    });
    // The plot counts in bars from zero, so that its marks fall on their edges.
    let (width, room) = (histogram.width, f64::from(ui.available_width()));
    let bar = |from: f64, base: u64, count: u64, fill| {
        Bar::new(from / width + 0.5, count as f64).base_offset(base as f64).width(0.9).fill(fill).stroke((0.0, fill))
    };
    let bars = histogram.bars.iter().flat_map(|it| {
        [bar(it.from, 0, it.passed, colors.accent), bar(it.from, it.passed, it.failed, colors.violated)]
    });
    let margin = (4.0 - histogram.bars.len() as f64 / 2.0).max(0.0);
    let plot = Plot::new("histogram")
        .height(PLOT_HEIGHT)
        .y_axis_min_width(44.0)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .show_crosshair(false)
        .show_grid([false, true])
        .grid_color(colors.border)
        .set_margin_fraction(vec2(0.03, 0.06))
        .include_x(first.from / width - margin)
        .include_x(last.from / width + 1.0 + margin)
        .x_grid_spacer(|input| whole_marks(input, room / 70.0))
        .y_grid_spacer(|input| whole_marks(input, 4.5))
        .x_axis_formatter(|mark, _| histogram.label(mark.value * width))
        .y_axis_formatter(|mark, _| grouped(mark.value as usize))
        .label_formatter(|_| None);
    let shown = plot.show(ui, |plot| {
        plot.bar_chart(BarChart::new("", bars.filter(|bar| bar.value > 0.0).collect()).allow_hover(false));
        plot.pointer_coordinate().map(|point| point.x - first.from / width)
    });
    let seen = Id::new("histogram seen");
    if ui.data(|data| data.get_temp(seen)) != Some(occasion) {
        ui.data_mut(|data| data.insert_temp(seen, occasion));
        let with_axis = shown.response.rect.expand2(vec2(0.0, sizes().row));
        ui.scroll_to_rect_animation(with_axis, None, egui::style::ScrollAnimation::none());
    }
    shown.response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Histogram"));
    if let Some(bar) = shown.inner.filter(|&place| place >= 0.0).and_then(|place| histogram.bars.get(place as usize)) {
        let (from, to) = (histogram.label(bar.from), histogram.label(bar.from + width));
        let runs = counted((bar.passed + bar.failed) as usize, "run");
        let failed = if bar.failed > 0 { format!(", {} failed", grouped(bar.failed as usize)) } else { String::new() };
        shown.response.on_hover_text_at_pointer(format!("From {from} to below {to}: {runs}{failed}"));
    }
}

fn problems(ui: &mut Ui, study: &Study, results: &Results, out: &mut Outbox) {
    let colors = colors(ui);
    for Problem { run, fault } in &results.problems {
        let place = fault.span().and_then(|span| study.simulation.sources().locate(span));
        let (icon, color) =
            if fault.is_cut() { (icons::QUESTION, colors.unknown) } else { (icons::X_CIRCLE, colors.violated) };
        Row::new(Text::plain(&format!("Run {}", grouped(*run as usize)), colors.text))
            .icon(icon, color)
            .detail(Text::message(fault.message(), colors.text))
            .hint(place.map(|(file, at)| format!("{}:{}", file.file_name(), at.line)).unwrap_or_default())
            .rounded()
            .on_click(SimulationMessage::Open(*run))
            .show(ui, out);
    }
}

/// A field for any run's number, and the failed runs around that number.
fn runs(ui: &mut Ui, results: &Results, typed: &mut String, out: &mut Outbox) {
    let number = if typed.trim().is_empty() { 1 } else { count(typed).unwrap_or(0) };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if input(ui, "Number of a run", "Run 1", typed, 84.0) | filled_button(ui, "Open the run", false).clicked() {
            out.send(SimulationMessage::Open(number));
        }
        let nearby = &results.failed[results.failed.partition_point(|&it| it < number).saturating_sub(1)..];
        if !nearby.is_empty() {
            ui.add_space(sizes().gap);
            ui.weak("Failed");
        }
        for &failed in nearby {
            let face = grouped(failed as usize);
            let text = Text::code(&face, colors(ui).violated);
            if text.line(ui, f32::INFINITY).size().x + 2.0 * sizes().padding > ui.available_width() {
                break;
            }
            let (button, label) = (ui.button(text), format!("Open run {face}"));
            button.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &label));
            if button.on_hover_text(format!("{label} in the history")).clicked() {
                out.send(SimulationMessage::Open(failed));
                *typed = face;
            }
        }
    });
}

fn operations(ui: &mut Ui, results: &Results, out: &mut Outbox) {
    let (colors, width) = (colors(ui), ui.available_width() - 2.0 * sizes().padding);
    let columns = if results.experiment.statistics { 4 } else { 2 };
    let row = |texts: [&str; 4], color| {
        let cells = texts.into_iter().zip([0.37, 0.21, 0.21, 0.21]).take(columns);
        let cells = cells.map(|(text, share)| (Text::plain(text, color), width * share)).collect_vec();
        Row::new(Text::plain(texts[0], color)).label(texts[..columns].join(" ")).cells(cells).rounded()
    };
    heading(ui, "Steps after the start");
    ui.spacing_mut().item_spacing.y = 0.0;
    row(["Operation", "Executed", "Enabled", "Share"], colors.subdued).show(ui, out);
    let size = vec2(ui.available_width(), results.operations.len().min(OPERATION_ROWS) as f32 * sizes().row);
    ui.allocate_ui(size, |ui| {
        List::new("operations", results.operations.len()).show(ui, |ui, index| {
            let operation = &results.operations[index];
            let [executed, enabled, share] = operation.cells();
            row([&operation.name, &executed, &enabled, &share], colors.text).show(ui, out);
        });
    });
}
