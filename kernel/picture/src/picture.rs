//! A model's picture, and its view of one state.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use skep_eval::Model;
use skep_explore::{Animator, Stage, State};
use skep_syntax::{Diagnostic, Sources, Span, with_deep_stack};
use skep_value::Control;

use crate::click::{self, Click, Pointer, Reaction};
use crate::glue::{Destination, Glue, NewBinding, folder, main_path};
use crate::render::Scene;
use crate::scenery::{Binding, Context, Kind, Scenery, Sheet, Theme};
use crate::scope::Scope;
use crate::svg::{Audience, Document, ElementId, Images};
use crate::{MOST_PROBLEMS, SharedFiles};

pub struct Picture {
    glue: Glue,
    kind: Kind,
    images: Images,
    /// For the constants used last.
    compiled: Mutex<Option<Arc<Compiled>>>,
}

struct Compiled {
    scope: Scope,
    scenery: Scenery,
}

/// The picture of one state.
pub struct View {
    picture: Arc<Picture>,
    compiled: Arc<Compiled>,
    state: State,
    sheet: Sheet,
}

/// What the pointer has done to a view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hovering {
    /// The ids of the elements whose hovers apply.
    pub over: Vec<String>,
    /// Those that it was over before.
    pub left: Vec<String>,
}

impl Picture {
    /// `glue` is a JSON, RON, `.def` or bare SVG file. Without one, the model says which. Nothing here fails: what is
    /// wrong is listed in [`Picture::problems`], and the rest is drawn.
    pub fn load(model: &Model, glue: Option<&Path>, files: SharedFiles) -> Arc<Self> {
        let glue = with_deep_stack(|| Glue::load(model, glue, &*files));
        let home = glue.drawing_path.as_deref().or(glue.path.as_deref().filter(|_| glue.has_drawing()));
        let images = Images::new(files, folder(home.unwrap_or(&main_path(model))));
        Arc::new(Self { kind: Kind::of(&glue), glue, images, compiled: Mutex::default() })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn glue_path(&self) -> Option<&Path> {
        self.glue.path.as_deref()
    }

    /// What went wrong in reading the files.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.glue.report.diagnostics
    }

    /// What the spans of problems and bindings point into. The model's sources come first.
    pub fn sources(&self) -> &Sources {
        &self.glue.report.sources
    }

    /// `None` before the initialisation.
    pub fn view(self: &Arc<Self>, animator: &Animator, state: &State, theme: Theme) -> Option<View> {
        (state.stage() == Stage::Initialised).then(|| {
            with_deep_stack(|| {
                let compiled = self.compile(animator, state);
                let mut sheet =
                    compiled.scenery.draw(Context { theme, ..self.context(&compiled.scope, animator, state) });
                let failures = self.images.problems(&sheet.document).into_iter().take(MOST_PROBLEMS);
                sheet.problems.extend(failures.map(|message| Diagnostic::warning(None, message)));
                View { picture: self.clone(), compiled, state: state.clone(), sheet }
            })
        })
    }

    fn context<'a>(&'a self, scope: &'a Scope, animator: &'a Animator, state: &'a State) -> Context<'a> {
        Context { glue: &self.glue, images: &self.images, scope, animator, state, theme: Theme::default() }
    }

    fn compile(&self, animator: &Animator, state: &State) -> Arc<Compiled> {
        let mut last = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = last.as_ref().filter(|it| it.scope.constants == state.constants()) {
            return compiled.clone();
        }
        let scope = Scope::new(animator.model(), &self.glue.definitions, state);
        let compiled =
            Arc::new(Compiled { scenery: Scenery::new(self.kind, self.context(&scope, animator, state)), scope });
        // An interrupted job may have failed where the next one will not.
        if Control::checkpoint().is_ok() {
            *last = Some(compiled.clone());
        }
        compiled
    }
}

impl View {
    pub fn picture(&self) -> &Arc<Picture> {
        &self.picture
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn document(&self) -> &Document {
        &self.sheet.document
    }

    /// Those of the files, and those of this state.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.picture.problems().iter().chain(&self.sheet.problems)
    }

    /// Whether the glue failed somewhere in this very state, so that a part of the picture may mislead.
    pub fn has_gaps(&self) -> bool {
        self.sheet.has_gaps
    }

    /// Self-contained, and safe to open in a browser.
    pub fn svg(&self) -> String {
        self.document().write(Some(&self.picture.images), Audience::Browser)
    }

    pub fn scene(&self) -> Result<Scene, String> {
        self.lay_out(self.document().clone())
    }

    /// For a variant of this view's document.
    pub fn lay_out(&self, document: Document) -> Result<Scene, String> {
        with_deep_stack(|| Scene::new(document, &self.picture.images))
    }

    /// The document `progress` of the way from `before` to this view, if anything glides.
    pub fn approached_from(&self, before: &Document, progress: f64) -> Option<Document> {
        self.document().approached_from(before, progress * progress * (3.0 - 2.0 * progress))
    }

    /// Writes the attributes that hovers set.
    pub fn hover(&self, document: &mut Document, hovering: &Hovering) {
        let hovers = |id: &String| self.sheet.behaviours.get(&self.document().rendered(id)?).map(|it| &it.hovers);
        let left = hovering.left.iter().filter_map(hovers).flatten().filter_map(|it| Some((it, it.leave.as_ref()?)));
        for (hover, value) in left.chain(hovering.over.iter().filter_map(hovers).flatten().map(|it| (it, &it.enter))) {
            if let Some(element) = document.rendered(&hover.id) {
                document.set(element, &hover.attribute, value.clone());
            }
        }
    }

    /// For [`Hovering::over`]: which of the elements under the pointer, and of those around them, have hovers.
    pub fn hovered(&self, under: &[ElementId]) -> Vec<String> {
        let has_hovers = |it: &ElementId| self.sheet.behaviours.get(it).is_some_and(|it| !it.hovers.is_empty());
        self.around(under).filter(has_hovers).unique().map(|it| self.document().rendered_id(it).into_owned()).collect()
    }

    /// The element that takes a click on those under the pointer.
    pub fn clickable(&self, under: &[ElementId]) -> Option<ElementId> {
        self.around(under).find(|&element| !self.clicks(element).is_empty())
    }

    pub fn clickables(&self) -> impl Iterator<Item = ElementId> {
        self.sheet.behaviours.iter().filter(|(_, it)| !it.clicks.is_empty()).map(|(element, _)| *element)
    }

    fn around(&self, under: &[ElementId]) -> impl Iterator<Item = ElementId> {
        // A hover may have added a title, which this view does not have.
        under.iter().filter(|&&it| self.document().contains(it)).flat_map(|&element| self.document().lineage(element))
    }

    pub fn clicks(&self, element: ElementId) -> &[Click] {
        self.sheet.behaviours.get(&element).map_or(&[], |behaviour| &behaviour.clicks)
    }

    /// `None` if the element is not clickable.
    pub fn click(&self, animator: &Animator, element: ElementId, pointer: Pointer) -> Option<Reaction> {
        with_deep_stack(|| click::react(self.clicks(element), &self.compiled.scope, animator, &self.state, pointer))
    }

    pub fn bindings(&self, animator: &Animator, id: &str) -> Vec<Binding> {
        let context = self.picture.context(&self.compiled.scope, animator, &self.state);
        with_deep_stack(|| self.compiled.scenery.bindings(id, context))
    }

    /// Checks a binding against this state, and says where it is to be saved.
    pub fn admit(&self, binding: &NewBinding) -> Result<Destination, String> {
        let scope = &self.compiled.scope;
        with_deep_stack(|| match binding {
            NewBinding::Attribute { attribute, .. } if attribute.trim().is_empty() => Err("name an attribute".into()),
            NewBinding::Attribute { formula, .. } => scope.value(formula, &self.state).map(drop),
            NewBinding::Click { operation, predicate, .. } => {
                let click =
                    Click { operation: operation.clone(), predicates: vec![predicate.clone()], span: Span::default() };
                click.conjuncts(scope, Pointer::default()).map(drop)
            }
        })?;
        Ok(self.picture.glue.destination(scope.model()))
    }
}
