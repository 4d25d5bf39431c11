//! What each command does.

use egui::{Theme, ViewportCommand};
use egui_tiles::LinearDir;
use skep_kernel::NodeId;

use crate::window::app::Overlay;
use crate::window::command::Command;
use crate::window::graph::{GRAPH_EXPRESSION, GRAPH_SEARCH, View};
use crate::window::matrices::{self, MatrixMessage};
use crate::window::message::{Message, SessionMessage};
use crate::window::obligations::BoardMessage;
use crate::window::panes::{self, Layout, Pane, Side};
use crate::window::question::{Input, Output, Question};
use crate::window::session::{Check, Session};
use crate::window::simulation::SimulationMessage;
use crate::window::{App, temporal};

impl App {
    pub(super) fn execute(&mut self, ctx: &egui::Context, command: Command) {
        if !command.is_enabled(self) {
            return;
        }
        match command {
            Command::Open => self.browse(ctx),
            Command::OpenPath => self.ask(Question::Read(Input::Model)),
            Command::ChooseComponent => {
                if let Some(path) = self.workspace().map(|it| it.model_path.clone()) {
                    self.offer_components(&path, None);
                }
            }
            Command::Reload => self.reload(None),
            Command::Save => self.save_source(false),
            Command::SaveProject => self.in_session(|session| session.workspace.store.wants_project = true),
            Command::ExportTrace => self.ask(Question::Export(Output::Trace)),
            Command::ExportTable => self.ask(Question::Export(Output::Table)),
            Command::Present => self.switch_presenting(ctx),
            Command::ExportPicture => self.ask(Question::Export(Output::Picture)),
            Command::ChooseGlue => self.ask(Question::Read(Input::Glue)),
            Command::Inspect => self.switch_inspecting(),
            Command::ShowClickables => self.switch_clickables(),
            Command::FitPicture => self.zoom_picture(None),
            Command::ZoomIn => self.zoom_picture(Some(1.25)),
            Command::ZoomOut => self.zoom_picture(Some(0.8)),
            Command::ShowNeighbourhood => self.show_graph(View::Neighbourhood),
            Command::ShowSpace => self.show_graph(View::Whole),
            Command::Project => {
                self.show_graph(View::Projection);
                self.focus(Pane::Graph, GRAPH_EXPRESSION);
            }
            Command::FindInGraph => self.focus(Pane::Graph, GRAPH_SEARCH),
            Command::ShowReadWrite => self.apply_to_matrices(MatrixMessage::Show(matrices::View::ReadWrite)),
            Command::ShowEnabling => self.apply_to_matrices(MatrixMessage::Show(matrices::View::Enabling)),
            Command::ShowIndependence => self.apply_to_matrices(MatrixMessage::Show(matrices::View::Independence)),
            Command::ShowEnablingGraph => self.apply_to_matrices(MatrixMessage::Show(matrices::View::Graph)),
            Command::ShowProofs => self.apply_to_matrices(MatrixMessage::Show(matrices::View::Proofs)),
            Command::WhyNoReduction => self.apply_to_matrices(MatrixMessage::Show(matrices::View::Reduction)),
            Command::UnfoldMatrix => self.apply_to_matrices(MatrixMessage::FoldAll),
            Command::ExportMatrix => self.ask(Question::Export(Output::Matrix)),
            Command::ExportGraph => self.ask(Question::Export(Output::Graph)),
            Command::ShowFigures => self.saved.layout.bring_forward(Pane::Space),
            Command::ExportFigures => self.ask(Question::Export(Output::Figures)),
            Command::RestoreExample => self.restore_example(),
            Command::Check => self.in_session(Session::check),
            Command::PauseCheck => self.in_session(|session| session.searches().for_each(Check::pause)),
            Command::FindState => self.ask(Question::State),
            Command::WriteFormula => self.focus(Pane::Temporal, temporal::FORMULA),
            Command::CheckFormula => self.in_session(Session::check_draft),
            Command::CheckFormulas => self.in_session(Session::check_formulas),
            Command::CheckRefinement => self.check_refinement(),
            Command::PlayBranch => self.play_branch(),
            Command::Stop if Command::PlayBranch.is_on(self) => self.play_branch(),
            Command::Stop if self.session.as_ref().is_some_and(Session::is_judging) => {
                self.in_session(Session::stop_judging)
            }
            Command::Widen => self.widen(),
            Command::ProbDefaults => self.change_settings(|settings| settings.prob_defaults ^= true),
            Command::CheckOptions => self.apply_to_board(BoardMessage::Show { requirements: false }),
            Command::Requirements => self.apply_to_board(BoardMessage::Show { requirements: true }),
            Command::Validate => self.apply_to_board(BoardMessage::RunAll),
            Command::StopValidating => self.apply_to_board(BoardMessage::Stop),
            Command::KeepCheck => self.apply_to_board(BoardMessage::KeepCheck),
            Command::KeepBranch => self.apply_to_board(BoardMessage::KeepBranch),
            Command::AddRequirement => self.apply_to_board(BoardMessage::AddRequirement),
            Command::AddMachine => self.ask(Question::Read(Input::Machine)),
            Command::ExportReport => self.ask(Question::Export(Output::Report)),
            Command::Caption => {
                if let Some(session) = &self.session {
                    self.ask(Question::Caption(session.history.cursor()));
                }
            }
            Command::Compare => self.apply(ctx, Message::Pin(self.session.as_ref().map(|it| it.history.cursor()))),
            Command::ClearHistory => self.in_session(Session::clear_history),
            Command::FindText => self.focus(Pane::Source, panes::SOURCE_SEARCH),
            Command::Console => self.focus(Pane::Console, panes::CONSOLE_INPUT),
            Command::Close => self.close(),
            Command::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
            Command::RandomStep => self.in_session(|session| session.start_run(1, None)),
            Command::RandomSteps => self.ask(Question::StepCount),
            Command::RunUntil => self.ask(Question::Goal),
            Command::AddWatch => self.ask(Question::Watch),
            Command::Simulate | Command::Stop if Command::PauseSimulation.is_enabled(self) => {
                self.execute(ctx, Command::PauseSimulation);
            }
            Command::Simulate => self.play_simulation(false),
            Command::RestartSimulation => self.play_simulation(true),
            Command::PauseSimulation => self.in_session(|session| session.playback.pause()),
            Command::Slower => self.shift_speed(-1),
            Command::Faster => self.shift_speed(1),
            Command::ChooseSimulation => self.ask(Question::Read(Input::Simulation)),
            Command::ExportTimedTrace => self.ask(Question::Export(Output::TimedTrace)),
            Command::Experiment => self.start_experiment(),
            Command::Stop if self.simulator.is_experimenting() => self.apply_to_simulation(SimulationMessage::Stop),
            Command::Stop => {
                // During a run, Stop means the run. The state where it ends still has to be shown.
                match self.session.as_mut().filter(|session| session.run.is_some()) {
                    Some(session) => session.stop_run(),
                    None if self.workers.busy_for().is_some() => self.workers.stop_all(),
                    None if self.board.is_running() => self.apply_to_board(BoardMessage::Stop),
                    None => self.execute(ctx, Command::PauseCheck),
                }
            }
            Command::Retry => {
                self.graphs.retry();
                self.matrices.retry();
                self.in_session(|session| {
                    session.comparing.retry();
                    session.start_over();
                })
            }
            Command::First => self.go(|_| Some(NodeId::ROOT)),
            Command::Back => self.go(|session| session.history.parent(session.history.cursor())),
            Command::Forward => self.go(|session| session.history.next()),
            Command::Last => self.go(|session| Some(session.history.tip())),
            Command::NextBranch => self.go(|session| {
                let (tips, current) = (&session.history.rails().tips, session.history.tip());
                Some(tips[(tips.iter().position(|&tip| tip == current)? + 1) % tips.len()])
            }),
            Command::NameBranch => {
                if let Some(session) = &self.session {
                    self.ask(Question::BranchName(session.history.tip()));
                }
            }
            Command::DeleteBranch => {
                self.in_session(|session| session.apply(SessionMessage::DeleteBranch(session.history.tip())));
            }
            Command::UndoDelete => self.in_session(Session::undo_delete),
            Command::Palette => self.overlay = Some(Overlay::Palette { query: String::new(), selected: 0 }),
            // Someone who is editing means the text.
            Command::FilterOperations if panes::is_editing(ctx, self) => self.execute(ctx, Command::FindText),
            Command::FilterOperations => self.focus(Pane::Operations, panes::OPERATION_FILTER),
            Command::EnabledOnly => self.in_session(|session| session.view.enabled_only ^= true),
            Command::ChangedOnly => self.in_session(|session| session.view.changed_only ^= true),
            Command::Ascii => {
                self.saved.ascii ^= true;
                let notation = self.saved.notation();
                self.in_session(|session| {
                    session.engine.notation = notation;
                    session.start_over();
                });
            }
            Command::SwitchTheme => ctx.set_theme(if ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark }),
            Command::NextPane | Command::PreviousPane => {
                if let Some(pane) = self.saved.layout.neighbour(self.pane, command == Command::NextPane) {
                    self.show_pane(pane);
                }
            }
            Command::PaneLeft => self.arrange(|layout, pane| layout.move_pane(pane, Side::Left)),
            Command::PaneRight => self.arrange(|layout, pane| layout.move_pane(pane, Side::Right)),
            Command::PaneUp => self.arrange(|layout, pane| layout.move_pane(pane, Side::Top)),
            Command::PaneDown => self.arrange(|layout, pane| layout.move_pane(pane, Side::Bottom)),
            Command::TabLeft => self.arrange(|layout, pane| layout.move_tab(pane, -1)),
            Command::TabRight => self.arrange(|layout, pane| layout.move_tab(pane, 1)),
            Command::Wider => self.arrange(|layout, pane| layout.grow(pane, LinearDir::Horizontal, 1.0)),
            Command::Narrower => self.arrange(|layout, pane| layout.grow(pane, LinearDir::Horizontal, -1.0)),
            Command::Taller => self.arrange(|layout, pane| layout.grow(pane, LinearDir::Vertical, 1.0)),
            Command::Shorter => self.arrange(|layout, pane| layout.grow(pane, LinearDir::Vertical, -1.0)),
            Command::ResetLayout => self.saved.layout = Layout::default(),
        }
    }

    fn focus(&mut self, pane: Pane, field: &str) {
        self.saved.layout.bring_forward(pane);
        self.focus.request(egui::Id::new(field));
    }

    pub(super) fn show_pane(&mut self, pane: Pane) {
        self.saved.layout.bring_forward(pane);
        self.saved.layout.tab(pane).inspect(|&tab| self.focus.request(tab));
    }

    /// Moves or resizes the pane in use. Its tab takes the focus, which shows the pane that was meant.
    fn arrange(&mut self, change: impl FnOnce(&mut Layout, Pane) -> Option<()>) {
        let pane = self.pane.or_else(|| self.saved.layout.neighbour(None, true));
        if let Some(pane) = pane.filter(|_| !self.pictures.is_presenting()) {
            change(&mut self.saved.layout, pane);
            self.show_pane(pane);
        }
    }

    pub(in crate::window) fn in_session(&mut self, change: impl FnOnce(&mut Session)) {
        self.session.as_mut().map(change);
    }

    fn go(&mut self, target: impl FnOnce(&Session) -> Option<NodeId>) {
        self.in_session(|session| {
            if let Some(node) = target(session) {
                session.apply(SessionMessage::GoTo(node));
            }
        });
    }
}
