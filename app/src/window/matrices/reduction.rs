//! "Why no reduction here?": the pairs that keep a check from leaving out steps in the current state.

use std::sync::Arc;

use egui::Ui;
use itertools::Itertools;
use skep_kernel::analysis::{Link, Reason, Stubborn, Table, Unit};
use skep_kernel::{CheckPlan, Fault, Stage, State};

use super::footer::sentence;
use super::outline::Line;
use super::study::{Shared, Study};
use super::{MatrixMessage, Subject};
use crate::window::look::{colors, icons};
use crate::window::message::Outbox;
use crate::window::session::{Engine, Session};
use crate::window::task::Job;
use crate::window::widgets::{List, Row, Text, counted, failure, placeholder};

#[derive(Default)]
pub struct Reduction {
    /// The options that it was made for.
    plan: Option<CheckPlan>,
    stubborn: Job<Arc<Stubborn>>,
    state: Option<State>,
    report: Job<Report>,
}

struct Report {
    headline: String,
    entries: Vec<Entry>,
}

/// An enabled instance, or one of the pairs under it.
struct Entry {
    words: String,
    hint: &'static str,
    /// The cell that explains a pair.
    cell: Option<Subject>,
}

/// Only the options that say what is looked for.
fn kinds(plan: &CheckPlan) -> CheckPlan {
    let CheckPlan { invariant, deadlock, assertions, goal, .. } = *plan;
    CheckPlan { invariant, deadlock, assertions, goal, ..CheckPlan::default() }
}

impl Reduction {
    pub fn is_working(&self) -> bool {
        self.stubborn.is_working() || self.report.is_working()
    }

    pub fn poll(&mut self) {
        _ = (self.stubborn.poll(), self.report.poll());
    }

    fn failure(&self) -> Option<&str> {
        self.stubborn.failure().or(self.report.failure())
    }

    pub fn retry(&mut self) {
        if self.failure().is_some() {
            *self = Self::default();
        }
    }

    /// Whether [`Self::follow`] has something to start.
    pub fn lags(&self, session: &Session) -> bool {
        self.plan != Some(kinds(&session.workspace.plan))
            || self.stubborn.result().is_some() && self.state.as_ref() != Some(session.state())
    }

    pub fn follow(&mut self, session: &Session, shared: Arc<Shared>) {
        let (plan, state) = (kinds(&session.workspace.plan), session.state().clone());
        if self.plan.as_ref() != Some(&plan) {
            *self = Self { plan: Some(plan.clone()), ..Self::default() };
            let task = session.engine.attempt(move |engine| {
                let checks = plan.checks(engine.model(), 0).map_err(|report| Fault::cut(report.to_string()))?;
                Stubborn::new(engine.model(), &checks).map(Arc::new)
            });
            self.stubborn = task.into();
        } else if let Some(stubborn) = self.stubborn.result().cloned().filter(|_| self.lags(session)) {
            self.state = Some(state.clone());
            self.report = session.engine.attempt(move |engine| Report::new(engine, &shared, &stubborn, &state)).into();
        }
    }
}

impl Report {
    fn new(engine: &Engine, shared: &Shared, stubborn: &Stubborn, state: &State) -> Result<Self, Fault> {
        let plain = |headline: &str| Ok(Self { headline: headline.into(), entries: Vec::new() });
        match state.stage() {
            _ if stubborn.settles_all() => {
                return plain("induction shows that no operation can lead to a finding, so a reduced check takes none");
            }
            _ if engine.model().machine().scope.is_some() => return plain("no step can be left out under a SCOPE"),
            Stage::Root | Stage::Constants => {
                return plain("initialise the machine to see which steps a reduced check takes");
            }
            Stage::Initialised => {}
        }
        let (diagnosis, analysis) = (stubborn.diagnose(engine.model(), state)?, shared.analysis());
        let name = |index: usize| format!("`{}`", stubborn.instances()[index].label(engine.model(), engine.notation));
        let unit = |index: usize| {
            let instance = &stubborn.instances()[index];
            let mut same = analysis.members(Unit::Operation(instance.operation));
            let same = same.find(|&at| analysis.instances()[at].arguments == instance.arguments);
            same.map_or(Unit::Operation(instance.operation), Unit::Instance)
        };
        let pair = |Link { from, to, reason }: Link| {
            let (words, table, row, column) = match reason {
                Reason::Conflict => {
                    (format!("{} is not independent of {}", name(from), name(to)), Table::Independence, from, to)
                }
                Reason::Visibility => (
                    format!("{} can hide a violation that {} can cause", name(from), name(to)),
                    Table::Independence,
                    from,
                    to,
                ),
                Reason::Enabling => {
                    (format!("{} can be enabled by {}", name(from), name(to)), Table::Enabling, to, from)
                }
                Reason::Exclusion => {
                    (format!("{} must wait while {} is enabled", name(from), name(to)), Table::Independence, from, to)
                }
            };
            Entry { words, hint: "", cell: Some(Subject::Cell(table, unit(row), Line::Unit(unit(column)))) }
        };
        let mut entries = Vec::new();
        for obstacle in &diagnosis.obstacles {
            let words = match obstacle.chains.len() {
                0 => format!("{} needs no other", name(obstacle.instance)),
                count => format!("{} brings in {}", name(obstacle.instance), counted(count, "other")),
            };
            let hint = if diagnosis.taken.contains(&obstacle.instance) { "taken" } else { "left out" };
            entries.push(Entry { words, hint, cell: None });
            entries.extend(obstacle.chains.iter().flatten().copied().unique().map(pair));
        }
        let headline = match (diagnosis.taken.len(), diagnosis.obstacles.len()) {
            _ if diagnosis.has_gaps => "no reduction here: an operation fails or is cut, so every step is taken".into(),
            (_, 0 | 1) => "nothing to reduce here: fewer than two instances are enabled".into(),
            (taken, all) if taken == all => format!("no reduction here: all {all} enabled instances are taken"),
            (taken, all) => {
                format!("a reduced check takes {taken} of the {all} enabled instances here, unless that closes a cycle")
            }
        };
        Ok(Self { headline, entries })
    }
}

pub fn show(ui: &mut Ui, study: &Study, selected: Option<Subject>, out: &mut Outbox) {
    if let Some(reason) = study.reduction.failure() {
        return failure(ui, reason, out);
    }
    let (Some(report), colors) = (study.reduction.report.result(), colors(ui)) else {
        return placeholder(ui, "Relating the operations…");
    };
    sentence(ui, &report.headline, colors.strong);
    List::new("obstacles", report.entries.len()).show(ui, |ui, index| {
        let entry = &report.entries[index];
        let row = Row::new(Text::sentence_part(&entry.words, colors.text));
        match entry.cell {
            None => row.fill(colors.bar).hint(entry.hint.into()),
            cell => row
                .icon(icons::LINK, colors.subdued)
                .indent(8.0)
                .selected(cell == selected)
                .on_click(MatrixMessage::Select(cell)),
        }
        .show(ui, out);
    });
}
