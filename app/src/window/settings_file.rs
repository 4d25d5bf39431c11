//! Keeps what is remembered between runs in a file of its own.
//!
//! eframe writes its storage in place, where a crash or a full disk would empty it, and the last window to close wins.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use egui::{Context, ThemePreference};
use serde::{Deserialize, Serialize};
use skep_kernel::{Document, write_atomically};

use super::saved::Saved;

pub struct SettingsFile {
    path: PathBuf,
    /// What the file held when it was last read or written. Anything new in it comes from another window.
    known: Choices,
    /// What was last to be written, even if that failed.
    tried: Choices,
}

#[derive(Serialize, Deserialize)]
struct Contents<S> {
    theme: ThemePreference,
    zoom: f32,
    saved: S,
}

/// The part that is about the user's files.
#[derive(Clone, PartialEq)]
struct Choices {
    recent: Vec<PathBuf>,
    glue: ByModel,
    simulations: ByModel,
}

type ByModel = BTreeMap<PathBuf, PathBuf>;

impl Choices {
    fn of(saved: &Saved) -> Self {
        Self { recent: saved.recent.clone(), glue: saved.glue.clone(), simulations: saved.simulations.clone() }
    }
}

impl SettingsFile {
    /// Until there is such a file, the settings are in eframe's storage, where the first release kept them.
    pub fn open(data: &Path, ctx: &Context, storage: Option<&dyn eframe::Storage>) -> (Self, Saved) {
        let path = data.join("settings.ron");
        let own = Document::load(&path).ok().and_then(|file| parse(&file)).map(|Contents { theme, zoom, saved }| {
            ctx.set_theme(theme);
            ctx.set_zoom_factor(zoom);
            saved
        });
        let saved = own.or_else(|| eframe::get_value(storage?, eframe::APP_KEY)).unwrap_or_default();
        (Self { path, known: Choices::of(&saved), tried: Choices::of(&saved) }, saved)
    }

    pub fn lacks_choices(&self, saved: &Saved) -> bool {
        let Choices { recent, glue, simulations } = &self.tried;
        (recent, glue, simulations) != (&saved.recent, &saved.glue, &saved.simulations)
    }

    /// First takes in what other windows have chosen.
    pub fn write(&mut self, ctx: &Context, saved: &mut Saved) -> io::Result<()> {
        let file = Document::load(&self.path).ok();
        if let Some(Contents { saved: theirs, .. }) = file.as_ref().and_then(parse) {
            let known = std::mem::replace(&mut self.known, Choices::of(&theirs));
            theirs.recent.iter().rev().filter(|path| !known.recent.contains(path)).for_each(|it| saved.remember(it));
            take_in(&mut saved.glue, &known.glue, &theirs.glue);
            take_in(&mut saved.simulations, &known.simulations, &theirs.simulations);
        }
        self.tried = Choices::of(saved);
        let (theme, zoom) = ctx.options(|options| (options.theme_preference, options.zoom_factor));
        let text = ron::to_string(&Contents { theme, zoom, saved: &*saved }).map_err(io::Error::other)?;
        if file.is_none_or(|file| file.text != text) {
            self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            write_atomically(&self.path, text.as_bytes())?;
        }
        self.known = self.tried.clone();
        Ok(())
    }
}

fn parse(file: &Document) -> Option<Contents<Saved>> {
    ron::from_str(&file.text).ok()
}

/// Their choice holds for each model for which ours is still the `known` one.
fn take_in(ours: &mut ByModel, known: &ByModel, theirs: &ByModel) {
    for model in known.keys().chain(theirs.keys()) {
        if ours.get(model) == known.get(model) {
            ours.remove(model);
            ours.extend(theirs.get(model).map(|choice| (model.clone(), choice.clone())));
        }
    }
}
