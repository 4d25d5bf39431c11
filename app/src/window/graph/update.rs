//! Applies the graphs' messages, and keeps what is in view up with the model and the cursor.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Context;
use skep_kernel::graph::{Format, MOST_NODES, Part, suggest};
use skep_kernel::picture::{Picture, Theme};
use skep_kernel::{NodeId, Stage, State, Step};

use super::explorer::{Explorer, FIRST_LIMIT};
use super::scene::{Failure, Journey, Material, Scene};
use super::whereabouts::Walk;
use super::{Details, GraphMessage, Graphs, Order, Shown, Sorting, Stamp, View, Whereabouts};
use crate::window::App;
use crate::window::look::picture_theme;
use crate::window::message::Message;
use crate::window::panes::Pane;
use crate::window::session::{Loaded, Notice, Session};
use crate::window::task::Task;
use crate::window::widgets::{Steering, steer_diagram};

/// How many steps before the cursor join the neighbourhood, and how many are marked in a graph.
const NEAR_STEPS: usize = 40;
const MARKED_STEPS: usize = 2000;
/// After a check of a space this small, it is explored again to flag the operations that are never enabled.
const SMALL_SPACE: usize = 100_000;
/// A running check takes the graphs along this far.
const MOST_FOLLOWED: usize = 5_000_000;

impl Session {
    /// The nodes up to the cursor, or the last of them.
    fn recent(&self, most: usize) -> &[NodeId] {
        let end = self.history.depth(self.history.reached(self.history.cursor())) + 1;
        &self.history.path()[end.saturating_sub(most + 1)..end]
    }

    fn constants_state(&self) -> Option<State> {
        let first = self.history.path().get(1).map(|&node| self.history.state(node));
        first.filter(|state| state.stage() == Stage::Constants).cloned()
    }

    fn walk(&self) -> Walk {
        let states = |nodes: &[NodeId]| nodes.iter().map(|&node| self.history.state(node).clone()).collect();
        let looped =
            self.lasso().map(|it| &self.history.path()[self.history.depth(it.start)..=self.history.depth(it.end)]);
        Walk {
            trace: states(self.recent(MARKED_STEPS)),
            cycle: states(looped.unwrap_or_default()),
            constants: self.constants_state(),
        }
    }

    fn loop_end(&self) -> Option<NodeId> {
        self.lasso().map(|lasso| lasso.end)
    }

    /// The steps from the cursor to the end of the branch's loop.
    fn rest_of_loop(&self) -> Vec<Step> {
        let (history, end) = (&self.history, self.loop_end().map_or(0, |end| self.history.depth(end)));
        let ahead = history.path().get(history.depth(history.cursor()) + 1..=end).unwrap_or_default();
        ahead.iter().take(NEAR_STEPS).filter_map(|&node| history.step(node).cloned()).collect()
    }

    fn go_along(&mut self, journey: Journey) {
        let start = self
            .history
            .rails()
            .rows
            .iter()
            .map(|row| row.node)
            .find(|&node| *self.history.state(node) == journey.from);
        let Some(start) = start else {
            return self.notice = Some(Notice::warning("The way there is no longer in the history"));
        };
        let example = journey.steps.last().filter(|_| journey.is_example).map(|step| self.engine.caption(step));
        self.change_history(|history| {
            history.go_to(start);
            journey.steps.into_iter().for_each(|step| _ = history.take(step));
        });
        self.notice = example
            .map(|(name, rest)| Notice::plain(format!("The last step, {name}{rest}, is an example of that edge")));
    }
}

impl App {
    pub(in crate::window) fn poll_graphs(&mut self, ctx: &Context) {
        let graphs = &mut self.graphs;
        let loaded = self.session.as_ref().map(|session| &session.engine.loaded);
        if graphs.loaded.as_ref().map(Arc::as_ptr) != loaded.map(Arc::as_ptr) {
            let name = |loaded: Option<&Arc<Loaded>>| loaded.map(|it| it.model.machine().name.clone());
            let (is_edit, old) = (name(graphs.loaded.as_ref()) == name(loaded), std::mem::take(graphs));
            graphs.loaded = loaded.cloned();
            (graphs.choice.view, graphs.epoch) =
                (Some(old.choice.view).filter(|it| *it != View::Custom).unwrap_or_default(), old.epoch + 1);
            if is_edit {
                (graphs.choice, graphs.search, graphs.listing, graphs.sorting) =
                    (old.choice, old.search, old.listing, old.sorting);
            }
        }
        let Some(session) = &mut self.session else { return };
        graphs.explorer.poll();
        _ = (graphs.details.poll(), graphs.suggestions.poll(), graphs.table.poll());
        if graphs.scene.poll() {
            graphs.epoch += 1;
            graphs.near =
                graphs.scene().filter(|scene| scene.view == View::Neighbourhood).cloned().or(graphs.near.take());
        }
        let before = graphs.whereabouts.result().map(|it| (it.current, it.found.first().copied())).unwrap_or_default();
        if graphs.whereabouts.poll()
            && let Some(now) = graphs.whereabouts.result()
        {
            let is_followed = graphs.choice.view == View::Neighbourhood && now.current != before.0;
            let wanted = now
                .found
                .first()
                .copied()
                .filter(|it| Some(*it) != before.1)
                .or(now.current.filter(|_| is_followed).map(Part::Node));
            wanted.into_iter().for_each(|part| steer_diagram(ctx, graphs.diagram_id(), Steering::Reveal(part)));
        }
        match graphs.journey.take_if(|task| !task.is_working()).map(Task::take) {
            Some(Ok(journey)) => session.go_along(journey),
            Some(Err(reason)) => session.notice = Some(Notice::warning(reason)),
            None => {}
        }
    }

    /// Starts the work for what this frame has drawn, and drops the rest.
    pub(in crate::window) fn provide_graphs(&mut self, ctx: &Context, shown: Shown) {
        let (graphs, Some(session)) = (&mut self.graphs, &self.session) else { return };
        graphs.explore(session, shown);
        let (engine, space, extent) = (&session.engine, graphs.explorer.space.clone(), graphs.explorer.extent());
        match extent.filter(|_| shown.tables) {
            Some(extent) => {
                graphs.table.want((graphs.listing.clone(), graphs.sorting, engine.notation), extent, |ask| {
                    let ((listing, sorting, notation), space) = (ask.clone(), space.clone());
                    engine.attempt(move |_| space.read(|space| listing.table(space, sorting, notation)))
                })
            }
            None => graphs.table.rest(),
        }
        let is_too_large = matches!(graphs.scene.result(), Some(Err(Failure::TooLarge)))
            || graphs.scene().is_some_and(|it| it.is_excerpt);
        // While the space grows, suggestions that kept changing could not be clicked.
        let is_settled = !graphs.explorer.is_exploring() || graphs.suggestions.result().is_none();
        match extent.filter(|_| shown.graph && (graphs.choice.view == View::Projection || is_too_large)) {
            Some(extent) if is_settled => {
                graphs.suggestions.want((), extent, |()| engine.attempt(move |_| space.read(suggest)))
            }
            Some(_) => {}
            None => graphs.suggestions.rest(),
        }
        if shown.graph {
            let theme = picture_theme(ctx);
            graphs.build(
                session,
                self.pictures.picture().filter(|_| graphs.choice.shows_pictures).map(|it| (it.clone(), theme)),
            );
            graphs.annotate(session, shown.hovered);
        } else {
            graphs.scene.rest();
        }
    }

    pub(in crate::window) fn apply_to_graphs(&mut self, ctx: &Context, message: GraphMessage) {
        let (graphs, Some(session)) = (&mut self.graphs, &self.session) else { return };
        let machine = session.engine.model().machine();
        let mut revealed = None;
        match message {
            GraphMessage::Choose(choice) => {
                let is_other =
                    (choice.terms(), choice.shows_pictures) != (graphs.choice.terms(), graphs.choice.shows_pictures);
                graphs.choice = choice;
                if is_other {
                    steer_diagram(ctx, graphs.diagram_id(), Steering::Fit);
                }
            }
            GraphMessage::Search(text) => (graphs.search, graphs.found) = (text, 0),
            GraphMessage::NextMatch => {
                graphs.found += 1;
                let found = graphs.whereabouts.result().map_or(&[][..], |it| &it.found);
                let next = graphs.found.checked_rem(found.len()).map(|index| found[index]);
                next.into_iter().for_each(|part| steer_diagram(ctx, graphs.diagram_id(), Steering::Reveal(part)));
            }
            GraphMessage::Click(part) => match (graphs.choice.view, part, graphs.scene().cloned()) {
                (View::Hierarchy, Part::Node(node), _) => revealed = machine.components.get(node).map(|it| it.span),
                (View::Neighbourhood, Part::Node(node), _)
                    if graphs.whereabouts.result().is_some_and(|it| it.current == Some(node)) =>
                {
                    graphs.pages += 1
                }
                (view, _, Some(scene)) if view.shows_states() => {
                    graphs.journey = Some(session.engine.attempt(move |_| scene.journey(part)));
                }
                _ => {}
            },
            GraphMessage::Rearrange(drawing) => {
                if let Some(Ok(scene)) = graphs.scene.result_mut() {
                    *scene = Arc::new(Scene { drawing, ..Scene::clone(scene) });
                    graphs.near =
                        Some(scene.clone()).filter(|it| it.view == View::Neighbourhood).or(graphs.near.take());
                }
            }
            GraphMessage::ForgetNeighbourhood => {
                (graphs.near, graphs.scene) = Default::default();
                steer_diagram(ctx, graphs.diagram_id(), Steering::Fit);
            }
            GraphMessage::ExploreMore => {
                let states = graphs.explorer.extent().map_or(0, |it| it.counts.states);
                (graphs.explorer.halt, graphs.explorer.extra) = (None, graphs.explorer.extra.max(2 * states));
            }
            GraphMessage::PauseExploring => graphs.explorer.pause(),
            GraphMessage::List(listing) => {
                (graphs.listing, graphs.sorting, graphs.table) = (listing, None, Default::default())
            }
            GraphMessage::Sort(column) => {
                let descending = graphs.sorting.is_some_and(|it| it.column == column && !it.descending);
                graphs.sorting = Some(Sorting { column, descending });
            }
            GraphMessage::Visit(id) => {
                let space = graphs.explorer.space.clone();
                graphs.journey = Some(session.engine.attempt(move |_| space.read(|it| Journey::to(it, id))));
            }
            GraphMessage::RevealOperation(name) => {
                revealed = machine.operations.iter().find(|it| it.name == name).map(|it| it.span)
            }
        }
        revealed.into_iter().for_each(|span| self.apply(ctx, Message::Reveal(span)));
    }

    pub(in crate::window) fn show_graph(&mut self, view: View) {
        self.graphs.choice.view = view;
        self.saved.layout.bring_forward(Pane::Graph);
    }

    /// With no format, the table is written.
    pub(in crate::window) fn export_graph(&mut self, path: PathBuf, format: Option<Format>) {
        let (graphs, Some(session)) = (&self.graphs, &self.session) else { return };
        let highlights = graphs.whereabouts.result().map(|it| it.highlights.clone()).unwrap_or_default();
        let (scene, table) = (graphs.scene().cloned(), graphs.table.result().filter(|_| format.is_none()).cloned());
        self.exports.push(session.engine.export(path, move |_| match scene.zip(format) {
            Some((scene, format)) => scene.drawing.export(format, &highlights),
            None => table.map(|table| table.csv()).ok_or("there is nothing to export".into()),
        }));
    }
}

impl Graphs {
    fn explore(&mut self, session: &Session, shown: Shown) {
        let start = session.constants_state().filter(|_| self.choice.keeps_constants).unwrap_or_default();
        if start != self.explorer.start {
            self.explorer = Explorer::starting_at(start);
            (self.scene, self.table, self.suggestions) = Default::default();
        }
        let check = session.check.as_ref().filter(|check| check.prefix.is_empty());
        let checked = check.map_or(0, |check| check.counts().states);
        let is_exhausted = check.and_then(|check| check.findings()).is_some_and(|it| it.outcome.is_exhausted());
        let limit = match self.choice.view {
            view if shown.tables || shown.graph && matches!(view, View::Projection | View::Signature) => {
                Some(FIRST_LIMIT.max(self.explorer.extra).max(checked.min(MOST_FOLLOWED)))
            }
            _ if is_exhausted && checked <= SMALL_SPACE => Some(SMALL_SPACE),
            view => (shown.graph && view == View::Whole).then_some(MOST_NODES),
        };
        self.explorer.want(&session.engine, limit);
    }

    fn build(&mut self, session: &Session, picture: Option<(Arc<Picture>, Theme)>) {
        let (history, (picture, theme)) = (&session.history, picture.unzip());
        let stamp = match (self.choice.view, self.explorer.extent()) {
            (View::Hierarchy, _) => Stamp::Fixed,
            (view, _) if !view.needs_space() => {
                Stamp::Cursor { cursor: history.cursor(), loop_end: session.loop_end(), pages: self.pages }
            }
            (View::Projection, _) if self.choice.terms().is_empty() => return self.scene = Default::default(),
            (_, Some(extent)) => Stamp::Space(extent),
            (_, None) => return,
        };
        let wants_more = matches!(self.scene.stamp(), Some(Stamp::Cursor { pages, .. }) if *pages != self.pages);
        let order = Order { choice: self.choice.clone(), notation: session.engine.notation, theme };
        self.scene.want(order, stamp, |order| {
            let (recent, ahead) = (session.recent(NEAR_STEPS), session.rest_of_loop());
            let trail = (
                history.state(recent[0]).clone(),
                recent[1..].iter().filter_map(|&it| history.step(it).cloned()).collect(),
            );
            let (order, space, near) = (order.clone(), self.explorer.space.clone(), self.near.clone());
            let material = Material { order, space, picture, trail, ahead, near, wants_more };
            session.engine.spawn(move |engine| material.build(engine))
        });
    }

    fn annotate(&mut self, session: &Session, hovered: Option<Part>) {
        let Some(scene) = self.scene().cloned() else { return self.whereabouts = Default::default() };
        let (history, shown) = (&session.history, scene.clone());
        self.whereabouts.want(
            (self.epoch, self.search.clone()),
            (history.cursor(), session.loop_end()),
            |(_, search)| {
                let (walk, search) = (session.walk(), search.clone());
                session.engine.spawn(move |engine| Whereabouts::new(engine, &shown, &walk, &search))
            },
        );
        let describe =
            |part| -> Task<Details> { session.engine.spawn(move |engine| Details::new(engine, &scene, part)) };
        match hovered {
            Some(part) => self.details.want((self.epoch, part), (), |_| describe(part)),
            None => self.details.rest(),
        }
    }
}
