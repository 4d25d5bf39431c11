//! Applies the picture's messages and commands, and keeps it up with the cursor.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use egui::{Context, ViewportCommand};
use itertools::Itertools;
use skep_kernel::picture::{Format, Hovering, Kind, Pointer, View, story};
use skep_kernel::{Trace, write_atomically};

use super::painter::{Order, Subject};
use super::presentation::branch_named;
use super::{Camera, Canvas, Inspector, PictureMessage, Pictures, Presentation, Probe, Supply};
use crate::window::App;
use crate::window::look::picture_theme;
use crate::window::message::SessionMessage;
use crate::window::origin::Origin;
use crate::window::panes::Pane;
use crate::window::saved::absolute;
use crate::window::session::{Notice, Session};
use crate::window::widgets::counted;

impl App {
    pub(in crate::window) fn poll_picture(&mut self, ctx: &Context) {
        let pictures = &mut self.pictures;
        let open = self.session.as_ref().map(|session| &session.workspace.model_path);
        if pictures.supply.as_ref().is_some_and(|supply| Some(&supply.model_path) != open) {
            if pictures.is_presenting() {
                ctx.send_viewport_cmd(ViewportCommand::Fullscreen(false));
            }
            *pictures = Pictures::default();
        }
        let Some(session) = &mut self.session else { return };
        if pictures.supply.as_mut().is_none_or(|supply| supply.is_out_of_date(session)) {
            let is_first = pictures.supply.as_ref().is_none_or(|supply| supply.is_first);
            if pictures.glue.is_none() {
                let chosen = self.saved.glue.get(&absolute(&session.workspace.model_path));
                pictures.glue = chosen.or(session.workspace.glue.as_ref()).cloned();
            }
            pictures.supply = Some(Supply::new(session, pictures.glue.clone(), is_first));
            (pictures.hint, pictures.click) = (None, None);
        }
        if let Some(supply) = &mut pictures.supply
            && let Some(picture) = supply.picture().cloned()
            && std::mem::take(&mut supply.is_first)
        {
            let has_own =
                picture.kind() != Kind::Automatic || pictures.glue.is_some() || !picture.problems().is_empty();
            if let Some(pane) = pictures.first_pane.or((has_own && !self.board.has_turned).then_some(Pane::Picture)) {
                self.saved.layout.bring_forward(pane);
            }
        }
        pictures.painter.poll();
        pictures.click.take_if(|(probe, _)| probe.view.state() != session.state());
        if let Some(step) = pictures.click.as_ref().and_then(|(probe, _)| probe.only_step()).cloned() {
            pictures.click = None;
            session.apply(SessionMessage::Take { from: session.history.cursor(), step });
        }
        if let (Some(inspector), Some(painting)) = (&mut pictures.inspector, pictures.painter.painting())
            && let Some(path) = inspector.poll(&session.engine, &painting.view)
        {
            session.notice = Some(Notice::plain(format!("Saved to {}", path.display())));
            // The model finds its own RON glue, so only a choice by hand has to follow.
            let glue = pictures.glue.is_some().then_some(path);
            self.choose_glue(glue);
        }
        self.poll_presentation(ctx);
    }

    /// Orders the painting for the canvas that this frame has drawn.
    pub(in crate::window) fn paint(&mut self, ctx: &Context, canvas: Option<Canvas>) {
        let pictures = &mut self.pictures;
        let picture = pictures.supply.as_ref().and_then(Supply::picture).cloned();
        let (Some(canvas), Some(picture), Some(session)) = (canvas, picture, &self.session) else { return };
        let state = session.preview.as_ref().map_or(session.state(), |preview| &preview.step.target);
        let is_ours = |it: &&Arc<View>| Arc::ptr_eq(it.picture(), &picture);
        match pictures.painter.painting().map(|it| &it.view).filter(is_ours).filter(|view| view.state() == state) {
            Some(view) => {
                let (over, Hovering { over: before, left }) =
                    (view.hovered(&canvas.under_pointer), &mut pictures.hovering);
                left.extend(std::mem::replace(before, over));
                *left = left.drain(..).unique().filter(|id| !before.contains(id)).collect();
                let clickable = view.clickable(&canvas.under_pointer);
                let hint =
                    pictures.hint.take().filter(|it| Some(it.element) == clickable && Arc::ptr_eq(&it.view, view));
                pictures.hint =
                    hint.or_else(|| Some(Probe::new(&session.engine, view, clickable?, Pointer::default())));
            }
            None => pictures.hovering.left.clear(),
        }
        let theme = picture_theme(ctx);
        let order = Order {
            subject: Subject { picture, state: state.clone(), theme },
            hovering: pictures.hovering.clone(),
            camera: pictures.camera,
            room: canvas.room,
            pixels_per_point: ctx.pixels_per_point(),
        };
        pictures.painter.order(&session.engine, order);
    }

    pub(in crate::window) fn apply_to_picture(&mut self, message: PictureMessage) {
        let (pictures, Some(session)) = (&mut self.pictures, &mut self.session) else { return };
        let picture = pictures.supply.as_ref().and_then(Supply::picture);
        let view = pictures.painter.painting().map(|painting| &painting.view);
        // Just after a reload, the painting is still that of the model before.
        let view = view.filter(|view| picture.is_some_and(|picture| Arc::ptr_eq(picture, view.picture())));
        let history = &session.history;
        let mut target = None;
        match (message, &mut pictures.inspector, &mut pictures.presentation) {
            (PictureMessage::Look(camera), ..) => pictures.camera = camera,
            (PictureMessage::Click(element, pointer, at), _, presentation) => {
                presentation.iter_mut().for_each(|it| it.playing = None);
                pictures.click = view.map(|view| (Probe::new(&session.engine, view, element, pointer), at));
            }
            (PictureMessage::DismissClick, ..) => pictures.click = None,
            (PictureMessage::Inspect(id), inspector, _) => {
                *inspector = Some(Inspector::of(id));
                self.focus.request(egui::Id::new(Inspector::FIRST_FIELD));
            }
            (PictureMessage::EditForm(form), Some(inspector), _) => inspector.form = form,
            (PictureMessage::Bind(binding), Some(it), _) if let Some(view) = view => {
                it.bind(&session.engine, view, binding)
            }
            (PictureMessage::PlayOrPause, _, Some(it)) => {
                it.playing = it.playing.is_none().then(Instant::now);
                // At the end, Play starts again.
                target =
                    it.playing.filter(|_| it.neighbour(history, 1).is_none()).and(it.neighbour(history, isize::MIN));
            }
            (PictureMessage::Advance(distance), _, Some(it)) => {
                (target, it.playing) = (it.neighbour(history, distance), None)
            }
            (PictureMessage::ReturnToTrace, _, Some(it)) => {
                (target, it.playing) = (it.departure(history), None);
                // It becomes the current branch again, which is what is exported and presented next.
                it.trace(history).pop().inspect(|&end| session.history.go_to(end));
            }
            _ => {}
        }
        if let Some(node) = target {
            session.apply(SessionMessage::GoTo(node));
        }
    }

    /// `None` goes back to what the model names.
    pub(in crate::window) fn choose_glue(&mut self, glue: Option<PathBuf>) {
        let Some(session) = &self.session else { return };
        match &glue {
            Some(glue) => self.saved.glue.insert(absolute(&session.workspace.model_path), absolute(glue)),
            None => self.saved.glue.remove(&absolute(&session.workspace.model_path)),
        };
        self.pictures.supply = Some(Supply::new(session, glue.clone(), false));
        // A project that names glue goes on naming what is shown.
        if let Some(workspace) = self.workspace_mut().filter(|workspace| workspace.glue.is_some()) {
            workspace.glue = glue.as_deref().map(absolute);
            workspace.revision += 1;
        }
        self.pictures.glue = glue;
        self.saved.layout.bring_forward(Pane::Picture);
    }

    /// Without a factor, the picture is fitted.
    pub(in crate::window) fn zoom_picture(&mut self, factor: Option<f32>) {
        let zoomed = factor.zip(self.pictures.painter.room());
        self.pictures.camera =
            zoomed.map_or_else(Camera::default, |(by, room)| self.pictures.camera.zoomed(by, room.center(), room));
    }

    pub(in crate::window) fn switch_inspecting(&mut self) {
        self.pictures.inspector = self.pictures.inspector.is_none().then(Inspector::default);
        self.saved.layout.bring_forward(Pane::Picture);
    }

    pub(in crate::window) fn switch_clickables(&mut self) {
        self.pictures.shows_clickables ^= true;
    }

    pub(in crate::window) fn switch_presenting(&mut self, ctx: &Context) {
        self.pictures.camera = Camera::default();
        if self.pictures.presentation.take().is_some() {
            ctx.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        } else {
            self.pictures.presentation = Some(Presentation::default());
        }
    }

    fn poll_presentation(&mut self, ctx: &Context) {
        let (Some(presentation), Some(session)) = (&mut self.pictures.presentation, &mut self.session) else { return };
        if !std::mem::replace(&mut presentation.has_begun, true) {
            ctx.send_viewport_cmd(ViewportCommand::Fullscreen(true));
            // An example comes with a story, which is told unless the user has captioned one of their own.
            let trace = session.workspace.namesake().with_extension(Trace::EXTENSION);
            let is_captioned = session.history.path().iter().any(|&node| !session.history.caption(node).is_empty());
            if let Origin::Example(example) = session.origin
                && !is_captioned
                && !session.playback.is_under_way()
                && !example.companions.is_empty()
            {
                match branch_named(&session.history, example.name) {
                    Some(tip) => session.apply(SessionMessage::GoTo(tip)),
                    None => return self.open(Origin::File(trace)),
                }
            }
        }
        // A simulated run goes on from where it is, and has no prepared trace.
        if session.playback.is_under_way() {
            presentation.prepared.get_or_insert_default();
        }
        if presentation.prepared.is_none() && self.reloading.is_none() {
            presentation.prepare(&session.history);
            if let Some(&first) = presentation.trace(&session.history).first() {
                session.apply(SessionMessage::GoTo(first));
            }
        }
        if presentation.time_left(&session.history).is_some_and(|left| left.is_zero()) {
            let next = |session: &Session| session.round_loop().or_else(|| presentation.neighbour(&session.history, 1));
            if let Some(next) = next(session) {
                session.apply(SessionMessage::GoTo(next));
            }
            presentation.playing = next(session).map(|_| Instant::now());
        }
        presentation.time_left(&session.history).into_iter().for_each(|left| ctx.request_repaint_after(left));
    }

    pub(in crate::window) fn export_picture(&mut self, path: PathBuf, format: Format) {
        let picture = self.pictures.supply.as_ref().and_then(Supply::picture).cloned();
        let (Some(picture), Some(session)) = (picture, &self.session) else { return };
        let story = story(&session.history);
        self.exports.push(session.engine.spawn(move |engine| {
            let written = picture.export(engine.animator(), &story, format).and_then(|export| {
                write_atomically(&path, &export.bytes).map(|()| export.problems.len()).map_err(|it| it.to_string())
            });
            match written {
                Ok(0) => Notice::plain(format!("Exported {}", path.display())),
                Ok(count) => Notice::warning(format!(
                    "Exported {}, with {} in the glue",
                    path.display(),
                    counted(count, "problem")
                )),
                Err(error) => Notice::warning(format!("Cannot write {}: {error}", path.display())),
            }
        }));
    }
}
