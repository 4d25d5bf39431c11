//! Applies the simulation's messages and commands, and keeps a run up with the clock.

use std::path::PathBuf;

use skep_kernel::simulate::{TimedRun, seconds};
use skep_kernel::{Diagnostic, NodeId, Report};

use super::playback::{Ending, Standing};
use super::study::Stand;
use super::{SimulationMessage, Simulator, Study, Supply};
use crate::window::App;
use crate::window::panes::Pane;
use crate::window::saved::absolute;
use crate::window::session::{Notice, Session};
use crate::window::update::plain_report;
use crate::window::widgets::grouped;

impl App {
    pub(in crate::window) fn poll_simulation(&mut self, ctx: &egui::Context) {
        let open = self.session.as_ref().map(|session| &session.workspace.model_path);
        if self.simulator.supply.as_ref().is_some_and(|supply| Some(&supply.model_path) != open) {
            self.simulator = Simulator::default();
        }
        let Some(session) = &self.session else { return };
        if let Some(path) = self.simulator.first_choice.take() {
            self.choose_simulation(Some(path));
        } else if self.simulator.supply.as_ref().is_none_or(|supply| supply.is_out_of_date(session)) {
            self.load_simulation();
        }
        let is_hidden = self.visible_session().is_none();
        let Some(session) = &mut self.session else { return };
        // A reload starts over whenever the history changes, and a random run takes its steps from the cursor.
        if is_hidden || self.reloading.is_some() || session.run.is_some() {
            session.playback.pause();
        }
        // Each step closes the picker, so the clock waits while the user chooses there.
        let speed = if session.picker.is_some() { 0.0 } else { self.simulator.speed() };
        let was_playing = session.playback.is_playing();
        if let Some(wait) = session.playback.poll(&session.engine, &mut session.history, speed) {
            ctx.request_repaint_after(wait);
        }
        if was_playing {
            session.follow_cursor();
            match session.playback.standing() {
                Standing::Over(Ending::Finished) => session.notice = Some(Notice::plain("The simulated run is over")),
                Standing::Over(Ending::Halted(error)) => {
                    session.notice = Some(Notice::warning(format!("The simulation stopped: {error}")));
                }
                Standing::Paused => {
                    let time = seconds(session.playback.time());
                    session.notice = Some(Notice::plain(format!("The simulation is paused at {time}")));
                }
                Standing::Ready | Standing::Playing | Standing::Listening => {}
            }
        }
        if let Some((number, task)) = self.simulator.opening.take_if(|(_, task)| !task.is_working()) {
            let run = task.take().unwrap_or_else(|reason| Err(plain_report(&reason)));
            open_run(session, number, run);
        }
    }

    fn load_simulation(&mut self) {
        let (simulator, Some(session)) = (&mut self.simulator, &mut self.session) else { return };
        let chosen = self.saved.simulations.get(&absolute(&session.workspace.model_path));
        (simulator.supply, simulator.opening) = (Some(Supply::new(session, chosen.cloned())), None);
        session.playback.forget();
        if let Some(study) = &mut simulator.study {
            study.stop();
            study.is_stale = true;
        }
    }

    /// `None` goes back to the model's own.
    pub(in crate::window) fn choose_simulation(&mut self, path: Option<PathBuf>) {
        let Some(model) = self.session.as_ref().map(|session| absolute(&session.workspace.model_path)) else { return };
        match path {
            Some(path) => self.saved.simulations.insert(model, absolute(&path)),
            None => self.saved.simulations.remove(&model),
        };
        self.load_simulation();
        self.saved.layout.bring_forward(Pane::Simulation);
    }

    /// Goes on with the run that is under way, unless `anew`.
    pub(in crate::window) fn play_simulation(&mut self, anew: bool) {
        self.saved.layout.bring_forward(Pane::Simulation);
        let (Some(simulation), Some(session)) = (self.simulator.simulation(), &mut self.session) else { return };
        (session.run, session.notice) = (None, None);
        if anew || !session.playback.resume(&mut session.history) {
            session.playback.start(simulation, &mut session.history);
        }
    }

    pub(in crate::window) fn shift_speed(&mut self, steps: isize) {
        self.simulator.gear += steps;
    }

    pub(in crate::window) fn start_experiment(&mut self) {
        self.saved.layout.bring_forward(Pane::MonteCarlo);
        let (Some(simulation), Some(session)) = (self.simulator.simulation().cloned(), &self.session) else { return };
        let simulator = &mut self.simulator;
        match simulator.form.experiment() {
            Ok(experiment) => {
                simulator.study = Some(Study::start(&session.engine, simulation, experiment));
                simulator.objection = None;
            }
            Err(objection) => simulator.objection = Some(plain_report(&objection)),
        }
    }

    pub(in crate::window) fn apply_to_simulation(&mut self, message: SimulationMessage) {
        let simulator = &mut self.simulator;
        match (message, &simulator.study) {
            (SimulationMessage::Edit(form), _) => (simulator.form, simulator.objection) = (*form, None),
            (SimulationMessage::Stop, Some(study)) => study.stop(),
            (SimulationMessage::Open(number), Some(study)) if let Stand::Done(results, _) = study.stand() => {
                let (simulation, experiment) = (study.simulation.clone(), results.experiment.clone());
                let replay = move || simulation.replay(&experiment, number);
                simulator.opening = (!study.is_stale).then(|| (number, self.workers.spawn(replay)));
            }
            _ => {}
        }
    }

    pub(in crate::window) fn export_timed_trace(&mut self, path: PathBuf) {
        let Some(session) = &self.session else { return };
        let run = session.playback.timed_branch(&session.history);
        self.exports.push(session.engine.export(path, move |engine| Ok(run.to_json(engine.model()).into())));
    }
}

/// Adds a run as a branch, with the cursor at its end.
fn open_run(session: &mut Session, number: u64, run: Result<TimedRun, Report>) {
    let name = format!("Run {}", grouped(number as usize));
    let notice = match run {
        Ok(run) => {
            let halt = run.halt.clone().map(Diagnostic::from);
            session.run = None;
            session.playback.forget();
            session.history.go_to(NodeId::ROOT);
            session.playback.add(run, &mut session.history);
            let end = session.history.cursor();
            if session.history.is_tip(end) && !session.history.is_named(end) {
                session.history.name_branch(end, &name);
            }
            session.follow_cursor();
            halt.map_or(Notice::plain(format!("{name} is in the history")), |it| {
                Notice::warning(format!("{name} stops here: {it}"))
            })
        }
        Err(report) => Notice::warning(
            report.diagnostics.iter().map(|it| format!("Cannot open that run: {it}")).collect::<String>(),
        ),
    };
    session.notice = Some(notice);
}
