//! Inspect mode: what an element is bound to, and a form that binds it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Frame, Key, Popup, ScrollArea, Ui};
use itertools::Itertools;
use skep_kernel::picture::{Binding, Document, ElementId, Kind, NewBinding, View, save_binding};

use super::PictureMessage;
use super::pane::place;
use crate::window::look::{self, colors, icons, sizes};
use crate::window::message::Outbox;
use crate::window::session::{Engine, Session};
use crate::window::task::Task;
use crate::window::widgets::{List, Row, Text, field, filled_button, heading, icon_button, placeholder};

#[derive(Clone, Default, PartialEq)]
pub struct Form {
    attribute: String,
    formula: String,
    operation: String,
    predicate: String,
}

/// The half of the form that is submitted.
#[derive(Clone, Copy)]
pub enum Bound {
    Attribute,
    Click,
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
    pub const FIRST_FIELD: &str = "Attribute";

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

    pub fn bind(&mut self, engine: &Engine, view: &Arc<View>, bound: Bound) {
        let (Form { attribute, formula, operation, predicate }, id) = (self.form.clone(), self.id.clone());
        let binding = match bound {
            Bound::Click => NewBinding::Click { id, operation: operation.trim().to_owned(), predicate },
            Bound::Attribute => NewBinding::Attribute { id, attribute: attribute.trim().to_owned(), formula },
        };
        let view = view.clone();
        self.saving.get_or_insert_with(|| engine.spawn(move |_| save_binding(&view, &binding)));
    }

    pub fn show(&self, ui: &mut Ui, view: &View, session: &Session, out: &mut Outbox) {
        let Some(element) = view.document().find(&self.id) else { return shapes(ui, view.document(), out) };
        ui.spacing_mut().item_spacing.y = 0.0;
        let back = Row::new(Text::plain("All shapes", colors(ui).subdued)).icon(icons::CARET_LEFT, colors(ui).subdued);
        back.on_click(PictureMessage::Inspect(String::new())).show(ui, out);
        ScrollArea::vertical().id_salt(&self.id).auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(sizes().gap).show(ui, |ui| self.show_shape(ui, view, element, session, out));
        });
    }

    fn show_shape(&self, ui: &mut Ui, view: &View, element: ElementId, session: &Session, out: &mut Outbox) {
        let (colors, document) = (colors(ui), view.document());
        ui.spacing_mut().item_spacing.y = 5.0;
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
            self.show_form(ui, view, element, session, out);
        }
        heading(ui, "Attributes");
        for (name, value) in document[element].attributes() {
            ui.label(pair(ui, name, value, colors.text));
        }
    }

    fn show_form(&self, ui: &mut Ui, view: &View, element: ElementId, session: &Session, out: &mut Outbox) {
        heading(ui, "Bind");
        if let Some(objection) = &self.objection {
            ui.label(Text::message(objection, colors(ui).violated));
        }
        let own = view.document()[element].attributes().iter().map(|(name, _)| &**name).filter(|name| *name != "id");
        let attributes = own.chain(["fill", "stroke", "visibility", "text"]).unique().collect_vec();
        let operations = session.engine.model().machine().operations.iter().map(|it| &*it.name).collect_vec();
        let mut form = self.form.clone();
        let Form { attribute, formula, operation, predicate } = &mut form;
        let attribute = [(Self::FIRST_FIELD, attribute, &attributes[..]), ("B expression", formula, &[])];
        let click = [("Operation", operation, &operations[..]), ("Predicate, if any", predicate, &[])];
        let mut submitted = None;
        for (fields, verb, bound) in
            [(attribute, "Bind attribute", Bound::Attribute), (click, "Bind click", Bound::Click)]
        {
            let entered = fields.map(|(label, text, choices)| input(ui, label, text, choices)).contains(&true);
            if filled_button(ui, verb, false).clicked() || entered {
                submitted = Some(PictureMessage::Bind(bound));
            }
        }
        (form != self.form)
            .then_some(PictureMessage::EditForm(form))
            .into_iter()
            .chain(submitted)
            .for_each(|it| out.send(it));
    }
}

/// Every element with an id, also those that are hidden or too small to click.
fn shapes(ui: &mut Ui, document: &Document, out: &mut Outbox) {
    let (mut named, mut waiting) = (Vec::new(), vec![Document::ROOT]);
    while let Some(element) = waiting.pop() {
        named.extend(document[element].get("id").map(|id| (id, document[element].name())));
        waiting.extend(document.children(element).collect_vec().into_iter().rev());
    }
    if named.is_empty() {
        return placeholder(ui, "No shape has an id, so nothing can be bound. Give them ids in your drawing program.");
    }
    placeholder(ui, "Click a shape, or choose it here.");
    List::new("shapes", named.len()).show(ui, |ui, index| {
        let (id, kind) = named[index];
        let row = Row::new(Text::code(id, colors(ui).text)).hint(kind.to_owned()).label(format!("Shape {id}"));
        row.on_click(PictureMessage::Inspect(id.to_owned())).show(ui, out);
    });
}

/// A field, with a menu of `choices` if there are any. Returns whether Enter was pressed in it.
fn input(ui: &mut Ui, label: &str, text: &mut String, choices: &[&str]) -> bool {
    let size = egui::vec2(ui.available_width(), sizes().row);
    let line = ui.allocate_ui_with_layout(size, egui::Layout::right_to_left(egui::Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if !choices.is_empty() {
            Popup::menu(&icon_button(ui, icons::CARET_DOWN, &format!("Choose an {}", label.to_lowercase()), false))
                .show(|ui| {
                    ui.set_width(200.0);
                    ui.set_height(choices.len().min(12) as f32 * sizes().row);
                    List::new("choices", choices.len()).show(ui, |ui, index| {
                        let row = Row::new(Text::code(choices[index], colors(ui).text)).rounded();
                        if row.show(ui, &mut Outbox::default()).clicked() {
                            choices[index].clone_into(text);
                        }
                    });
                });
        }
        let (response, edited) = field(ui, label, label, text, look::code());
        edited.into_iter().for_each(|edited| *text = edited);
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    });
    line.inner
}

fn pair(ui: &Ui, name: &str, value: &str, color: egui::Color32) -> Text {
    Text::code(&format!("{name}  "), colors(ui).subdued).and_code(&value.chars().take(160).collect::<String>(), color)
}
