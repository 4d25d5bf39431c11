//! Inspect mode: what an element is bound to, and a form that binds it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{RichText, Ui};
use skep_kernel::picture::{Binding, Kind, NewBinding, View, save_binding};

use super::PictureMessage;
use super::pane::place;
use crate::window::look::{self, colors, sizes};
use crate::window::message::Outbox;
use crate::window::session::Engine;
use crate::window::task::Task;
use crate::window::widgets::{Text, field, filled_button};

#[derive(Clone, Default)]
pub struct Form {
    attribute: String,
    formula: String,
    operation: String,
    predicate: String,
}

#[derive(Default)]
pub struct Inspector {
    /// Empty until an element is chosen.
    pub id: String,
    pub form: Form,
    bindings: Option<(Arc<View>, Task<Vec<Binding>>)>,
    saving: Option<Task<Result<PathBuf, String>>>,
    objection: Option<String>,
}

impl Inspector {
    pub fn of(id: String) -> Self {
        Self { id, ..Self::default() }
    }

    /// Gives the glue file once a binding has been saved to it.
    pub fn poll(&mut self, engine: &Engine, view: &Arc<View>) -> Option<PathBuf> {
        if self.bindings.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, view)) {
            let (inspected, id) = (view.clone(), self.id.clone());
            self.bindings =
                Some((view.clone(), engine.spawn(move |engine| inspected.bindings(engine.animator(), &id))));
        }
        let outcome = self.saving.take_if(|task| !task.is_working())?.take().flatten();
        self.objection = outcome.clone().err();
        outcome.ok()
    }

    pub fn bind(&mut self, engine: &Engine, view: &Arc<View>, is_click: bool) {
        let (Form { attribute, formula, operation, predicate }, id) = (self.form.clone(), self.id.clone());
        let binding = match is_click {
            true => NewBinding::Click { id, operation: operation.trim().to_owned(), predicate },
            false => NewBinding::Attribute { id, attribute: attribute.trim().to_owned(), formula },
        };
        let view = view.clone();
        self.saving.get_or_insert_with(|| engine.spawn(move |_| save_binding(&view, &binding)));
    }

    pub fn show(&self, ui: &mut Ui, view: &View, out: &mut Outbox) {
        let (colors, document) = (colors(ui), view.document());
        ui.spacing_mut().item_spacing.y = 5.0;
        let Some(element) = document.find(&self.id) else {
            return drop(ui.weak("Click a shape to see its id and its bindings."));
        };
        let name = format!("  {}", document[element].name());
        ui.label(
            Text::default().and(&self.id, look::bold(sizes().heading), colors.strong).and_code(&name, colors.subdued),
        );
        for id in document.lineage(element).skip(1).filter_map(|it| document[it].get("id")) {
            if ui.link(format!("Inside {id}")).clicked() {
                out.send(PictureMessage::Inspect(id.to_owned()));
            }
        }
        let bindings = self.bindings.as_ref().and_then(|(_, task)| task.done()).map_or(&[][..], Vec::as_slice);
        if !bindings.is_empty() || !view.clicks(element).is_empty() {
            heading(ui, "Bindings");
        }
        for Binding { attribute, formula, value, span } in bindings {
            let (value, color) = value.as_ref().map_or_else(|error| (error, colors.unknown), |it| (it, colors.changed));
            ui.label(pair(ui, attribute, value, color));
            if ui.link(Text::code(formula, colors.subdued)).on_hover_text(place(view.picture(), Some(*span))).clicked()
            {
                let form = Form { attribute: attribute.clone(), formula: formula.clone(), ..self.form.clone() };
                out.send(PictureMessage::EditForm(form));
            }
        }
        for click in view.clicks(element) {
            let text = format!("{} {}", click.operation, click.predicates.join(" & "));
            ui.label(pair(ui, "click", &text, colors.changed)).on_hover_text(place(view.picture(), Some(click.span)));
        }
        if view.picture().kind() == Kind::Drawing {
            self.show_form(ui, out);
        }
        heading(ui, "Attributes");
        for (name, value) in document[element].attributes() {
            ui.label(pair(ui, name, value, colors.text));
        }
    }

    fn show_form(&self, ui: &mut Ui, out: &mut Outbox) {
        heading(ui, "Bind");
        if let Some(objection) = &self.objection {
            ui.label(Text::message(objection, colors(ui).violated));
        }
        let mut form = self.form.clone();
        let attribute = [("Attribute", &mut form.attribute), ("B expression", &mut form.formula)];
        let click = [("Operation", &mut form.operation), ("Predicate, if any", &mut form.predicate)];
        let (mut is_edited, mut submitted) = (false, None);
        for (fields, verb, message) in [
            (attribute, "Bind attribute", PictureMessage::BindAttribute),
            (click, "Bind click", PictureMessage::BindClick),
        ] {
            for (label, text) in fields {
                if let (_, Some(edited)) = field(ui, label, label, text, look::code()) {
                    (*text, is_edited) = (edited, true);
                }
            }
            submitted = submitted.or(filled_button(ui, verb, false).clicked().then_some(message));
        }
        is_edited.then_some(PictureMessage::EditForm(form)).into_iter().chain(submitted).for_each(|it| out.send(it));
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(sizes().gap);
    ui.label(RichText::new(text).font(look::bold(sizes().small)).color(colors(ui).subdued));
}

fn pair(ui: &Ui, name: &str, value: &str, color: egui::Color32) -> Text {
    Text::code(&format!("{name}  "), colors(ui).subdued).and_code(&value.chars().take(160).collect::<String>(), color)
}
