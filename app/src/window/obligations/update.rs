//! What the board's messages do.

use std::path::PathBuf;
use std::sync::Arc;

use skep_kernel::validation::{Catalogue, Member, Run, Scenario, Technique, report, unused};
use skep_kernel::{CheckPlan, FindingKind, Record, Report, Step, write_atomically};

use super::{Board, BoardMessage, Item, Sequel};
use crate::window::App;
use crate::window::panes::Pane;
use crate::window::session::{Engine, Notice, Session, Standing};
use crate::window::update::plain_report;
use crate::window::widgets::counted;

impl App {
    pub(in crate::window) fn poll_board(&mut self) {
        let (Some(session), board) = (&mut self.session, &mut self.board) else { return self.board = Board::default() };
        let workspace = &session.workspace;
        // A project that was opened again has its own model in view.
        if board.project_path != workspace.store.project_path || board.home.is_some() != workspace.visiting.is_some() {
            let is_in_front = !workspace.catalogue.is_empty();
            *board = Board { project_path: workspace.store.project_path.clone(), is_in_front, ..Board::default() };
        }
        for (machine, task) in board.keeping.extract_if(.., |it| !it.1.is_working()).collect::<Vec<_>>() {
            match task.take() {
                Ok((technique, start)) => {
                    board.adopt(session, &machine, technique, start);
                    self.saved.layout.bring_forward(Pane::Checks);
                }
                Err(why) => session.notice = Some(Notice::warning(why)),
            }
        }
        if let Err(why) = board.examiner.poll(session) {
            session.notice = Some(Notice::warning(why));
        }
        board.accept_tables(session);
        self.poll_visit();
    }

    pub(in crate::window) fn apply_to_board(&mut self, message: BoardMessage) {
        let (Some(session), board) = (&mut self.session, &mut self.board) else { return };
        let machine = session.workspace.visiting.clone().unwrap_or_default();
        match message {
            BoardMessage::Show { requirements } => {
                board.is_in_front = requirements;
                self.saved.layout.bring_forward(Pane::Checks);
            }
            BoardMessage::Select(item) => board.selected = Some(item),
            BoardMessage::Unfold(id, is_open) => drop(board.unfolded.insert(id, is_open)),
            BoardMessage::Run(formulas) => board.examiner.request(formulas),
            BoardMessage::RunAll => {
                board.examiner.request(session.workspace.catalogue.agenda());
                self.apply_to_board(BoardMessage::Show { requirements: true });
            }
            BoardMessage::Stop => board.examiner.stop(),
            BoardMessage::Draft(technique) => {
                board.edit(session, &|catalogue| {
                    let id = catalogue.add_task(&machine, technique.clone());
                    Some(Item::task(catalogue, &id))
                });
            }
            BoardMessage::KeepFrom(start, technique) => self.keep_from(start, *technique),
            BoardMessage::KeepBranch => {
                let snapshot = session.history.snapshot_of(&[session.history.tip()]);
                self.keep_task(move |engine| (Technique::Trace(snapshot.expectations(engine.model())), Vec::new()));
            }
            BoardMessage::KeepCheck => {
                let plan = session.check.as_ref().map_or(&session.workspace.plan, |check| &check.plan);
                let technique = match session.check.as_ref().map(|check| check.standing()) {
                    Some(Standing::Found(FindingKind::Goal)) => Technique::Goal(String::new()),
                    _ => Technique::Check(CheckPlan { from_current_state: false, ..plan.clone() }),
                };
                let prefix = session.check.as_ref().map(|check| check.prefix.clone()).unwrap_or_default();
                self.keep_from(prefix, technique);
            }
            BoardMessage::KeepQuest => {
                let Some(quest) = &session.quest else { return };
                let (prefix, goal) = (quest.prefix.clone(), quest.goal.as_deref().unwrap_or_default().into());
                self.keep_from(prefix, Technique::Goal(goal));
            }
            BoardMessage::AddRequirement => {
                board.edit(session, &|catalogue| Some(Item::Requirement(catalogue.add_requirement())));
                self.apply_to_board(BoardMessage::Show { requirements: true });
            }
            BoardMessage::Edit(change) => board.edit(session, &*change),
            BoardMessage::Discard(change) => {
                let before = session.workspace.catalogue.clone();
                board.edit(session, &|catalogue| {
                    change(catalogue);
                    None
                });
                board.before_discard = Some(before);
            }
            BoardMessage::Undo => {
                if let Some(before) = board.before_discard.take() {
                    session.workspace.catalogue = before;
                    session.workspace.revision += 1;
                }
            }
            BoardMessage::Open(machine, sequel) => self.visit(machine, sequel),
            BoardMessage::SaveTraces(run) => self.save_traces(run),
        }
    }

    /// Adds a task that starts after these steps, on the machine in view, and runs it.
    fn keep_from(&mut self, start: Arc<[Step]>, technique: Technique) {
        self.keep_task(move |engine| (technique, Scenario::of(engine.model(), "", &start).steps));
    }

    fn keep_task(&mut self, describe: impl FnOnce(&Engine) -> (Technique, Vec<Record>) + Send + 'static) {
        let Some(session) = &self.session else { return };
        self.board
            .keeping
            .push((session.workspace.visiting.clone().unwrap_or_default(), session.engine.spawn(describe)));
    }

    pub(in crate::window) fn add_machine(&mut self, model: PathBuf) -> Result<(), Report> {
        let Some(session) = &mut self.session else { return Ok(()) };
        if !model.exists() {
            return Err(plain_report("There is no such file"));
        }
        let (workspace, stem) = (&mut session.workspace, model.file_stem().unwrap_or_default().to_string_lossy());
        let name = unused(&stem, |name| workspace.catalogue.machines.iter().any(|it| it.name == name));
        let prob_defaults = workspace.settings.prob_defaults;
        workspace.catalogue.machines.push(Member { name: name.clone(), model, prob_defaults, ..Member::default() });
        workspace.revision += 1;
        self.board.before_discard = None;
        self.visit(name, Sequel::Nothing);
        Ok(())
    }

    /// What is stale counts as not run.
    pub(in crate::window) fn export_report(&mut self, path: PathBuf) {
        let Some(session) = &self.session else { return };
        let (contents, results) = (session.workspace.contents(None), self.board.examiner.fresh.clone());
        let title = self.board.project_path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.exports.push(self.workers.spawn(move || {
            let page = report(&title, &contents.into_project(), &results);
            Notice::of_export(&path, write_atomically(&path, page.as_bytes()))
        }));
    }

    fn save_traces(&mut self, run: Arc<Run>) {
        let project_path = self.board.project_path.clone();
        self.exports.push(self.workers.spawn(move || {
            let name = unused(&format!("{}-traces", run.task), |name| project_path.with_file_name(name).exists());
            let folder = project_path.with_file_name(name);
            match run.save_traces(&folder) {
                Ok(count) => Notice::plain(format!("Saved {} in {}", counted(count, "trace"), folder.display())),
                Err(error) => Notice::warning(format!("Cannot write to {}: {error}", folder.display())),
            }
        }));
    }
}

impl Board {
    fn edit(&mut self, session: &mut Session, change: &dyn Fn(&mut Catalogue) -> Option<Item>) {
        let mut edited = session.workspace.catalogue.clone();
        let selected = change(&mut edited);
        if let Some((_, objection)) = edited.bad_id() {
            return session.notice = Some(Notice::warning(format!("Not changed: {}", objection.replace('`', ""))));
        }
        if let Some(above) =
            edited.requirements.iter().find(|it| selected.as_ref().is_some_and(|item| item.lies_below(it)))
        {
            self.unfolded.insert(above.id.clone(), true);
        }
        (self.selected, self.before_discard) = (selected.or(self.selected.take()), None);
        session.workspace.catalogue = edited;
        session.workspace.revision += 1;
    }

    fn adopt(&mut self, session: &mut Session, machine: &str, technique: Technique, start: Vec<Record>) {
        let catalogue = &mut session.workspace.catalogue;
        let is_open = awaits_predicate(&technique);
        let id = catalogue.add_task(machine, technique);
        catalogue.tasks.last_mut().expect("one was just added").start = start;
        session.workspace.revision += 1;
        session.notice = Some(Notice::plain(format!("Kept as task {id}")));
        (self.is_in_front, self.selected, self.before_discard) =
            (true, Some(Item::task(&session.workspace.catalogue, &id)), None);
        self.accepting.extend(is_open.then(|| id.clone()));
        self.examiner.request(vec![id]);
    }

    fn accept_tables(&mut self, session: &mut Session) {
        for id in self.accepting.extract_if(.., |id| !self.examiner.is_waiting(id)).collect::<Vec<_>>() {
            let is_open = session.workspace.catalogue.task(&id).is_some_and(|task| awaits_predicate(&task.technique));
            let judgement = self.examiner.fresh.0.get(&id).filter(|_| is_open);
            if let Some(acceptance) = judgement.and_then(|it| it.runs().next()?.outcome.acceptance.clone()) {
                accept(&mut session.workspace.catalogue, &id, &acceptance);
                session.workspace.revision += 1;
                self.examiner.request(vec![id]);
            }
        }
    }
}

fn awaits_predicate(technique: &Technique) -> bool {
    matches!(technique, Technique::Inspect(_, predicate) if predicate.is_empty())
}

/// Gives an inspection this predicate.
pub(super) fn accept(catalogue: &mut Catalogue, id: &str, acceptance: &str) {
    let task = catalogue.tasks.iter_mut().find(|task| task.id == id);
    if let Some(Technique::Inspect(_, predicate)) = task.map(|task| &mut task.technique) {
        acceptance.clone_into(predicate);
    }
}
