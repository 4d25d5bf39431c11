//! Editors for the preferences. A change reloads the model and replays the history.

use egui::Ui;
use skep_kernel::Settings;

use crate::window::look::colors;
use crate::window::message::{Message, Outbox};
use crate::window::session::Session;
use crate::window::widgets::{Text, diagnostic, setting};

/// Each bound's label, its preference, and the value that it has now.
fn bound_list(session: &Session) -> Vec<(String, String, String)> {
    let (model, (min, max)) = (session.engine.model(), session.engine.model().integer_bounds());
    let sets = model.carriers().iter().filter(|set| set.deferred);
    let sizes = sets.map(|set| (format!("Size of {}", set.name), format!("scope_{}", set.name), set.size.to_string()));
    sizes
        .chain([("MININT", min), ("MAXINT", max)].map(|(name, value)| (name.into(), name.into(), value.to_string())))
        .collect()
}

/// A blank value takes the preference away.
fn edit(ui: &mut Ui, settings: &Settings, label: &str, name: &str, default: &str, out: &mut Outbox) {
    let current = settings.preferences.get(name).map_or("", String::as_str);
    if let Some(text) = setting(ui, label, default, current) {
        out.send(Message::SetSettings(with(settings, name, &text)));
    }
}

fn with(settings: &Settings, name: &str, value: &str) -> Settings {
    let mut settings = settings.clone();
    match value.trim() {
        "" => settings.preferences.remove(name.trim()),
        value => settings.preferences.insert(name.trim().into(), value.into()),
    };
    settings
}

pub fn bounds(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let settings = &session.workspace.settings;
    for (label, name, value) in bound_list(session) {
        edit(ui, settings, &label, &name, &value, out);
    }
    let mut prob_defaults = settings.prob_defaults;
    if ui.checkbox(&mut prob_defaults, "ProB's defaults: integers from -1 to 3").changed() {
        let settings = with(&with(settings, "MININT", ""), "MAXINT", "");
        out.send(Message::SetSettings(Settings { prob_defaults, ..settings }));
    }
    let report = &session.workspace.editor.report;
    for error in report.diagnostics.iter().filter(|it| it.is_error() && it.span.is_none()) {
        diagnostic(ui, error, &report.sources, false);
    }
}

pub fn others(ui: &mut Ui, session: &Session, out: &mut Outbox) {
    let (settings, bounds) = (&session.workspace.settings, bound_list(session));
    for name in settings.preferences.keys().filter(|name| bounds.iter().all(|it| it.1 != **name)) {
        edit(ui, settings, name, name, "", out);
    }
    let typed = setting(ui, "Add", "NAME = value", "");
    if let Some((name, value)) = typed.as_ref().and_then(|text| text.split_once('=')) {
        out.send(Message::SetSettings(with(settings, name, value)));
    }
    let advice = "They go by ProB's names, such as `DEFAULT_SETSIZE`. Clear a value to take it away.";
    ui.add(egui::Label::new(Text::message(advice, colors(ui).subdued)).wrap());
}
