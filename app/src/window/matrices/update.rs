//! Applies the pane's messages, and takes in what its tasks have found.

use std::path::PathBuf;
use std::sync::Arc;

use skep_kernel::{NodeId, Notation, graph};

use super::detail::Detail;
use super::study::Study;
use super::{Matrices, MatrixMessage, Subject, View};
use crate::window::App;
use crate::window::panes::Pane;
use crate::window::task::Job;

impl Matrices {
    fn lay_out(&mut self) {
        let outline = self.study.as_ref().and_then(Study::outline).zip(self.view.table());
        self.axes =
            outline.map(|(outline, table)| outline.axes(table, &self.unfolded, &self.filters)).unwrap_or_default();
    }

    fn select(&mut self, subject: Option<Subject>) {
        (self.subject, self.case) = (subject, 0);
        self.study.iter_mut().for_each(|study| (study.detail, study.sightings) = Default::default());
    }

    /// Starts what the selection still lacks.
    fn explain(&mut self) {
        let Some((study, subject)) = self.study.as_mut().zip(self.subject) else { return };
        let Some(shared) = study.shared.result().cloned() else { return };
        if !study.detail.is_started() {
            study.detail =
                study.engine.attempt(move |engine| Detail::new(engine, &shared, subject).map(Arc::new)).into();
        } else if let Some(detail) = study.detail.result().cloned().filter(|_| !study.sightings.is_started()) {
            study.sightings = study.engine.attempt(move |engine| detail.sightings(engine, &shared)).into();
        }
    }
}

impl App {
    pub(in crate::window) fn poll_matrices(&mut self) {
        let (matrices, engine) = (&mut self.matrices, self.session.as_ref().map(|session| &session.engine));
        let is_stale = |study: &Study| {
            engine
                .is_none_or(|it| !Arc::ptr_eq(&it.loaded, &study.engine.loaded) || it.notation != study.engine.notation)
        };
        if matrices.study.as_ref().is_some_and(is_stale) {
            *matrices =
                Matrices { view: matrices.view, filters: std::mem::take(&mut matrices.filters), ..Matrices::default() };
        }
        if matrices.study.as_mut().is_some_and(Study::poll) {
            matrices.lay_out();
        }
        matrices.explain();
    }

    pub(in crate::window) fn apply_to_matrices(&mut self, message: MatrixMessage) {
        let (matrices, Some(session)) = (&mut self.matrices, &mut self.session) else { return };
        let study = matrices.study.get_or_insert_with(|| Study::new(&session.engine));
        match message {
            MatrixMessage::Want(cells) => {
                return match (matrices.view, matrices.view.table(), study.shared.result().cloned()) {
                    (View::Graph, ..) => study.draw(),
                    (View::Reduction, _, Some(shared)) => study.reduction.follow(session, shared),
                    (_, Some(table), _) => study.fill(table, cells),
                    _ => {}
                };
            }
            MatrixMessage::Show(view) => {
                self.saved.layout.bring_forward(Pane::Matrices);
                study.batch = Job::default();
                if view != View::Graph {
                    study.graph.rest();
                }
                matrices.view = view;
                matrices.select(None);
            }
            MatrixMessage::Filter(axis, text) => matrices.filters[axis] = text,
            MatrixMessage::Fold(line) => {
                if !matrices.unfolded.remove(&line) && study.outline().is_some_and(|it| it.can_unfold(line)) {
                    matrices.unfolded.insert(line);
                }
            }
            MatrixMessage::FoldAll => {
                let outline = study.outline().filter(|_| matrices.unfolded.is_empty());
                matrices.unfolded = outline.map(|outline| outline.foldable()).unwrap_or_default();
            }
            MatrixMessage::Select(subject) => matrices.select(subject),
            MatrixMessage::ShowCase(case) => matrices.case = case,
            MatrixMessage::GoTo(trace) => session.change_history(|history| {
                history.go_to(NodeId::ROOT);
                trace.into_iter().for_each(|step| _ = history.take(step));
            }),
        }
        matrices.lay_out();
        matrices.explain();
    }

    /// With anything unfolded, the file has every instance and every part. A `format` asks for the drawing.
    pub(in crate::window) fn export_matrix(&mut self, path: PathBuf, format: Option<graph::Format>) {
        let (matrices, unroll) = (&self.matrices, self.matrices.is_unfolded());
        let Some((study, table)) = matrices.study.as_ref().zip(matrices.view.table()) else { return };
        let Some(shared) = study.shared.result().cloned() else { return };
        let drawing = study.graph.result().map(|graph| graph.drawing.clone()).zip(format);
        self.exports.push(study.engine.export(path, move |_| match drawing {
            Some((drawing, format)) => drawing.export(format, &Default::default()),
            None => {
                shared.analysis().table(table, unroll, Notation::Ascii).map(graph::csv).map_err(|it| it.to_string())
            }
        }));
    }
}
