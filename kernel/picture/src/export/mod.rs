//! Pictures as files: a state, a trace as a film, or a whole history as a page.

mod film;
mod page;

use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use skep_explore::{Animator, History, NodeId, Step, Transition};
use skep_syntax::Diagnostic;
use skep_value::Control;

use crate::{Picture, Theme, View};

/// The room that a PNG is fitted into.
const STILL_ROOM: [f32; 2] = [1600.0, 1200.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Gif,
    Html,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Svg, Self::Png, Self::Gif, Self::Html];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Gif => "gif",
            Self::Html => "html",
        }
    }

    pub fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default();
        let format = Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()));
        format.ok_or_else(|| format!("`{}` must end in .svg, .png, .gif or .html", path.display()))
    }
}

/// A history, copied out so that it can be exported in the background.
pub struct Story {
    moments: Vec<Moment>,
    /// For each moment, the one before it.
    parents: Vec<Option<usize>>,
    /// Each has a name, and its last moment.
    branches: Vec<(String, Option<usize>)>,
    branch: usize,
    cursor: Option<usize>,
}

pub struct Moment {
    pub step: Step,
    pub caption: String,
}

impl Story {
    pub fn new<T: Transition>(history: &History<T>, moment: impl Fn(NodeId) -> Option<Moment>) -> Self {
        let rails = history.rails();
        let moments: IndexMap<_, _> = rails.rows.iter().filter_map(|row| Some((row.node, moment(row.node)?))).collect();
        let latest =
            |node| std::iter::successors(node, |&it| history.parent(it)).find_map(|it| moments.get_index_of(&it));
        Self {
            parents: moments.keys().map(|&node| latest(history.parent(node))).collect(),
            branches: rails.tips.iter().map(|&tip| (history.branch_name(tip), latest(Some(tip)))).collect(),
            branch: rails.tips.iter().position(|&tip| tip == history.tip()).unwrap_or_default(),
            cursor: latest(Some(history.cursor())),
            moments: moments.into_values().collect(),
        }
    }

    /// The moments from the first to this one.
    fn way_to(&self, last: Option<usize>) -> Vec<usize> {
        std::iter::successors(last, |&it| self.parents[it]).collect_vec().into_iter().rev().collect()
    }
}

pub struct Export {
    pub bytes: Vec<u8>,
    /// Their spans point into [`Picture::sources`].
    pub problems: Vec<Diagnostic>,
}

struct Studio<'a> {
    picture: &'a Arc<Picture>,
    animator: &'a Animator,
    problems: IndexSet<Diagnostic>,
}

impl Studio<'_> {
    fn view(&mut self, moment: &Moment) -> Result<Option<View>, String> {
        let view = self.picture.view(self.animator, &moment.step.target, Theme::Light);
        // An interruption leaves gaps.
        Control::checkpoint().map_err(|fault| fault.to_string())?;
        self.problems.extend(view.iter().flat_map(View::problems).cloned());
        Ok(view)
    }
}

const NOT_INITIALISED: &str = "there is no picture before the initialisation";

impl Picture {
    /// A still shows the cursor's state, a film the current branch, and a page every branch.
    pub fn export(self: &Arc<Self>, animator: &Animator, story: &Story, format: Format) -> Result<Export, String> {
        if story.moments.is_empty() {
            return Err(NOT_INITIALISED.into());
        }
        let mut studio = Studio { picture: self, animator, problems: IndexSet::new() };
        let mut still =
            || studio.view(&story.moments[story.cursor.ok_or(NOT_INITIALISED)?])?.ok_or(NOT_INITIALISED.to_owned());
        let bytes = match format {
            Format::Svg => still()?.svg().into_bytes(),
            Format::Png => {
                let scene = still()?.scene()?;
                scene.raster(scene.scale_to_fit(STILL_ROOM))?.png()?
            }
            Format::Gif => film::shoot(&mut studio, story)?,
            Format::Html => page::write(&mut studio, story)?.into_bytes(),
        };
        Ok(Export { bytes, problems: studio.problems.into_iter().collect() })
    }
}
