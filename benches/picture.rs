//! From a click to the pixels of the new picture. Also takes `MODEL GLUE…`.
//!
//! Each round finds the element under a point, solves its event, evaluates the glue, and paints the result.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use skep_kernel::picture::{Picture, Pointer, Reaction, SharedFiles, Theme};
use skep_kernel::{Animator, Disk, Settings, load};

use crate::in_workspace;
use crate::kernel::first_state;
use crate::machines::shapes;

const ROOM: [f32; 2] = [1400.0, 900.0];
const ROUNDS: usize = 100;

pub fn run(arguments: &[String]) {
    let shapes = HashMap::from([(PathBuf::from("Shapes.mch"), shapes(8000))]);
    measure(Path::new("Shapes.mch"), None, Arc::new(shapes));
    let examples = in_workspace("visualisations");
    for example in ["lights/CarLights.mch", "station/Station.mch"] {
        measure(&examples.join(example), None, Arc::new(Disk));
    }
    let paths: Vec<PathBuf> = arguments.iter().map(in_workspace).collect();
    for pair in paths.chunks(2) {
        measure(&pair[0], pair.get(1).map(PathBuf::as_path), Arc::new(Disk));
    }
}

fn measure(path: &Path, glue: Option<&Path>, files: SharedFiles) {
    let model = load(path, &*files, &Settings::default()).expect("the model loads");
    let (animator, picture) = (Animator::new(&model), Picture::load(&model, glue, files));
    let state = first_state(&animator);
    let show = |state: &_| {
        let view = picture.view(&animator, state, Theme::Light).expect("it is initialised");
        let scene = view.scene().expect("it can be laid out");
        std::hint::black_box(scene.raster(scene.scale_to_fit(ROOM)).expect("it can be painted"));
        (view, scene)
    };
    let ((mut view, mut scene), mut times) = (show(&state), Vec::new());
    for round in 0..ROUNDS {
        let step_at =
            |point| match view.click(&animator, view.clickable(&scene.elements_at(point))?, Pointer::default()) {
                Some(Reaction::Steps { mut steps, .. }) => steps.pop(),
                _ => None,
            };
        let centre = |[left, top, right, bottom]: [f32; 4]| [(left + right) / 2.0, (top + bottom) / 2.0];
        let centres = view.clickables().take(40).filter_map(|element| scene.bounds(element)).map(centre);
        let live: Vec<_> = centres.filter(|&point| step_at(point).is_some()).collect();
        let started = Instant::now();
        let step = match live.get(round % live.len().max(1)) {
            Some(&point) => step_at(point),
            // Where nothing in the drawing can be clicked, the click goes to the list of operations.
            None => {
                let mut actions = animator.actions(view.state());
                let first = round % actions.len();
                actions.rotate_left(first);
                actions.into_iter().find_map(|action| animator.steps(view.state(), action, 1).steps.pop())
            }
        };
        (view, scene) = show(&step.expect("there is no deadlock").target);
        times.push(started.elapsed());
    }
    times.sort();
    let (name, median, slow) = (&model.machine().name, times[ROUNDS / 2], times[ROUNDS * 95 / 100]);
    println!("{name:32} median {median:8.1?}   95th percentile {slow:8.1?}");
}
