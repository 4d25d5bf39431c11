//! Paints in the background, one picture at a time, and always the latest that is wanted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::emath::RectTransform;
use egui::{ColorImage, Pos2, Rect, TextureHandle, TextureOptions, Vec2};
use skep_kernel::State;
use skep_kernel::picture::{Document, Hovering, Picture, Scene, Theme, View};

use super::Camera;
use crate::window::session::Engine;
use crate::window::task::Task;

const GLIDE: Duration = Duration::from_millis(320);
/// A picture that takes longer than this to paint would stutter, so it jumps.
const SLOWEST_GLIDING: Duration = Duration::from_millis(70);
/// Work on a state that is no longer wanted is given up after this long.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Subject {
    pub picture: Arc<Picture>,
    pub state: State,
    pub theme: Theme,
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.picture, &other.picture) && self.state == other.state && self.theme == other.theme
    }
}

#[derive(Clone, PartialEq)]
pub struct Order {
    pub subject: Subject,
    pub hovering: Hovering,
    pub camera: Camera,
    pub room: Rect,
    pub pixels_per_point: f32,
}

pub struct Painting {
    order: Order,
    pub view: Arc<View>,
    pub scene: Arc<Scene>,
    /// What is shown, without hovers. The next glide starts from here.
    plain: Document,
    glide: Option<(Document, Instant)>,
    pub texture: TextureHandle,
    /// The part of the scene that the texture holds.
    pub part: Rect,
    cost: Duration,
}

/// The error is for the user.
type Outcome = Result<Arc<Painting>, String>;

#[derive(Default)]
pub struct Painter {
    pub shown: Option<Outcome>,
    last: Option<Order>,
    job: Option<(Task<Outcome>, Instant)>,
}

/// From the units of a scene to the screen.
pub fn placement(scene: &Scene, camera: Camera, room: Rect, pixels_per_point: f32) -> RectTransform {
    let size = Vec2::from(scene.size());
    RectTransform::from_to(Rect::from_min_size(Pos2::ZERO, size), camera.place(size, room, pixels_per_point))
}

impl Painter {
    pub fn painting(&self) -> Option<&Arc<Painting>> {
        self.shown.as_ref()?.as_ref().ok()
    }

    pub fn room(&self) -> Option<Rect> {
        self.last.as_ref().map(|order| order.room)
    }

    pub fn is_idle(&self) -> bool {
        self.job.is_none()
    }

    pub fn poll(&mut self) {
        if let Some((task, _)) = self.job.take_if(|(task, _)| !task.is_working()) {
            self.shown = Some(task.take().flatten());
        }
    }

    pub fn order(&mut self, engine: &Engine, order: Order) {
        let is_wanted = self.last.as_ref().is_some_and(|last| last.subject == order.subject);
        self.job.take_if(|(_, since)| !is_wanted && since.elapsed() > PATIENCE);
        let is_gliding = self.painting().is_some_and(|painting| painting.glide.is_some());
        if self.job.is_none() && (is_gliding || self.last.as_ref() != Some(&order)) {
            let before = self.painting().cloned();
            self.last = Some(order.clone());
            self.job = Some((engine.spawn(move |engine| paint(engine, order, before)), Instant::now()));
        }
    }
}

fn paint(engine: &Engine, order: Order, before: Option<Arc<Painting>>) -> Outcome {
    let Subject { picture, state, theme } = &order.subject;
    let same = before.as_ref().filter(|before| before.order.subject == order.subject);
    let (view, glide) = match same {
        Some(same) => (same.view.clone(), same.glide.clone()),
        None => {
            let view = picture.view(engine.animator(), state, *theme);
            let view = view.ok_or("The picture appears once the model is initialised. Choose a step to start.")?;
            let from = before.as_ref().filter(|it| it.cost < SLOWEST_GLIDING && it.view.state() != state);
            (Arc::new(view), from.map(|from| (from.plain.clone(), Instant::now())))
        }
    };
    let started = Instant::now();
    let between = glide.as_ref().and_then(|(from, since)| {
        let progress = Some(since.elapsed().div_duration_f64(GLIDE)).filter(|&progress| progress < 1.0)?;
        view.approached_from(from, progress)
    });
    let glide = glide.filter(|_| between.is_some());
    let plain = between.unwrap_or_else(|| view.document().clone());
    let scene = match same.filter(|same| same.glide.is_none() && same.order.hovering == order.hovering) {
        Some(same) => same.scene.clone(),
        None => {
            let mut document = plain.clone();
            view.hover(&mut document, &order.hovering);
            Arc::new(view.lay_out(document)?)
        }
    };

    let placement = placement(&scene, order.camera, order.room, order.pixels_per_point);
    let (paper, scale) = (*placement.to(), placement.scale().x * order.pixels_per_point);
    let visible = paper.intersect(order.room);
    let corner = ((visible.min - paper.min) * order.pixels_per_point).floor();
    let size = ((visible.max - paper.min) * order.pixels_per_point).floor() - corner;
    let raster = scene.raster_part(scale, corner.into(), [size.x as u32, size.y as u32])?;
    let image = ColorImage::from_rgba_premultiplied(raster.size.map(|side| side as usize), &raster.pixels);
    let part = Rect::from_min_size(corner.to_pos2(), raster.size.map(|side| side as f32).into()) / scale;
    let texture = engine.workers.context().load_texture("picture", image, TextureOptions::LINEAR);
    Ok(Arc::new(Painting { order, view, scene, plain, glide, texture, part, cost: started.elapsed() }))
}
