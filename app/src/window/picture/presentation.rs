//! The prepared trace of a presentation, and playing it.

use std::time::{Duration, Instant};

use skep_kernel::{NodeId, Stage, Timeline};

const STEP_TIME: Duration = Duration::from_millis(1100);
const TIME_PER_CHAR: Duration = Duration::from_millis(35);

#[derive(Default)]
pub struct Presentation {
    /// The name of a branch, and how long it was. Unlike nodes, those survive a reload.
    pub prepared: Option<(String, usize)>,
    pub has_begun: bool,
    /// When the step at the cursor came up, while playing.
    pub playing: Option<Instant>,
}

/// The steps that lead to `node` and have a picture.
fn way_to(history: &Timeline, node: NodeId) -> Vec<NodeId> {
    let is_shown = |&node: &NodeId| history.step(node).is_some_and(|it| it.target.stage() == Stage::Initialised);
    let mut way: Vec<_> = std::iter::successors(Some(node), |&it| history.parent(it)).filter(is_shown).collect();
    way.reverse();
    way
}

pub fn branch_named(history: &Timeline, name: &str) -> Option<NodeId> {
    history.rails().tips.iter().copied().find(|&tip| history.branch_name(tip) == name)
}

impl Presentation {
    pub fn prepare(&mut self, history: &Timeline) {
        self.prepared = Some((history.branch_name(history.tip()), way_to(history, history.tip()).len()));
    }

    /// Empty if there was no more than a first state to prepare.
    pub fn trace(&self, history: &Timeline) -> Vec<NodeId> {
        let Some((name, length)) = self.prepared.as_ref().filter(|it| it.1 > 1) else { return Vec::new() };
        let mut way = branch_named(history, name).map(|tip| way_to(history, tip)).unwrap_or_default();
        way.truncate(*length);
        way
    }

    /// The prepared trace, or the "what if" that the cursor is on.
    pub fn timeline(&self, history: &Timeline) -> Vec<NodeId> {
        Some(self.trace(history))
            .filter(|it| it.contains(&history.cursor()))
            .unwrap_or_else(|| way_to(history, history.tip()))
    }

    /// Where the cursor left the prepared trace, if it has.
    pub fn departure(&self, history: &Timeline) -> Option<NodeId> {
        let (trace, way) = (self.trace(history), way_to(history, history.cursor()));
        let shared = trace.iter().zip(&way).take_while(|(a, b)| a == b).count();
        trace.get(shared.saturating_sub(1)).copied().filter(|&node| node != history.cursor())
    }

    pub fn neighbour(&self, history: &Timeline, distance: isize) -> Option<NodeId> {
        let timeline = self.timeline(history);
        let at = timeline.iter().position(|&node| node == history.cursor());
        let to = at.map_or(0, |at| at.saturating_add_signed(distance).min(timeline.len() - 1));
        timeline.get(to).copied().filter(|&node| node != history.cursor())
    }

    /// While playing, how much longer the step at the cursor stays. Longer captions get more time.
    pub fn time_left(&self, history: &Timeline) -> Option<Duration> {
        let reading = TIME_PER_CHAR * history.caption(history.cursor()).len().min(400) as u32;
        Some((STEP_TIME + reading).saturating_sub(self.playing?.elapsed()))
    }
}
