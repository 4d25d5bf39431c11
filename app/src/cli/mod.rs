//! The command line.

mod analyse;
mod check;
mod eval;
mod explanation;
mod graph;
mod limit;
mod manual;
mod output;
mod refines;
mod render;
mod replay;
mod simulate;
mod temporal;
mod validate;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use serde_json::json;
use skep_kernel::Settings;

use crate::window::{Launch, StageView};
use limit::Limited;
use output::{Conclusion, error};

const EXIT_STATUSES: &str = "A command exits with 0 if all holds, 1 if it found something, 2 on bad input or usage,
and 3 if a limit or a cut left something unexplored.";
const COMMON: &str = "Options of every command";

/// An animator and model checker for the B method. With no subcommand, it opens the window.
#[derive(Parser)]
#[command(name = "skep", version, override_usage = "skep [OPTIONS] [MODEL]\n       skep COMMAND [OPTIONS] ARGUMENTS")]
#[command(after_help = EXIT_STATUSES)]
struct Arguments {
    /// The machine or the project to open
    model: Option<PathBuf>,
    /// Replay this .prob2trace file as a branch of the history
    #[arg(long, value_name = "FILE", requires = "model")]
    trace: Option<PathBuf>,
    /// Draw the picture with this glue: VisB JSON, RON, a .def file or a bare drawing
    #[arg(long, value_name = "FILE", requires = "model")]
    visb: Option<PathBuf>,
    /// Simulate with this SimB file
    #[arg(long, value_name = "FILE", requires = "model")]
    simb: Option<PathBuf>,
    /// Start in the full-screen presenting view
    #[arg(long, requires = "model")]
    present: bool,
    /// Start with this pane in front
    #[arg(long, requires = "model")]
    view: Option<StageView>,
    #[command(flatten)]
    preferences: Preferences,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = COMMON)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct Preferences {
    /// Take ProB's MININT and MAXINT of -1 and 3
    #[arg(long, global = true, help_heading = COMMON)]
    prob_defaults: bool,
    /// Set MININT, MAXINT, DEFAULT_SETSIZE, or scope_S for a deferred set S
    #[arg(short = 'p', long = "preference", global = true, value_name = "NAME=VALUE", value_parser = assignment)]
    #[arg(help_heading = COMMON)]
    assignments: Vec<(String, String)>,
}

#[derive(Subcommand)]
enum Command {
    /// List what operations read, write and enable, which are independent, and what induction proves
    Analyse(Limited<analyse::Options>),
    /// Search the state space for invariant violations, deadlocks, false assertions and the goal
    Check(Limited<check::Options>),
    /// Evaluate an expression, or solve a predicate
    Eval(Limited<eval::Options>),
    /// Draw the state space or a projection of it, or list its statistics and coverage
    Graph(Limited<graph::Options>),
    /// Check that a machine refines another, in traces, failures or divergences
    Refines(Limited<refines::Options>),
    /// Draw a state as SVG or PNG, or a trace as an animated GIF or a web page
    Render(Limited<render::Options>),
    /// Replay a .prob2trace file, and test its states and postconditions
    Replay(Limited<replay::Options>),
    /// Make many timed, random runs of a SimB file, and estimate or test a probability
    Simulate(Box<Limited<simulate::Options>>),
    /// Run the validation obligations of a project, and write a report
    Validate(Limited<validate::Options>),
    /// Print the completions for a shell
    Completions {
        /// The shell that reads them
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Manual {
        /// It is made if it is not there
        folder: PathBuf,
    },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn parse() -> Result<Arguments, clap::Error> {
    let mut commands = Command::augment_subcommands(clap::Command::new("skep"));
    let first = std::env::args_os().nth(1).unwrap_or_default();
    let is_word = first.to_str().is_some_and(|it| !it.is_empty() && it.chars().all(char::is_alphabetic));
    // A word that names no file is a mistyped command, for which clap suggests the right one.
    if is_word && first != "help" && commands.find_subcommand(&first).is_none() && !Path::new(&first).exists() {
        commands.try_get_matches_from_mut(std::env::args_os())?;
    }
    let arguments = Arguments::try_parse()?;
    match arguments.model.is_some() && arguments.command.is_some() {
        true => Err(Arguments::command().error(ErrorKind::ArgumentConflict, "the command goes before the model")),
        false => Ok(arguments),
    }
}

pub fn run() -> ExitCode {
    let arguments = match parse() {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let message = usage.to_string();
            let summary = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            return Conclusion::from(error(summary)).print(true).into();
        }
        Err(usage) => usage.exit(),
    };
    let Arguments { model, trace, visb, simb, present, view, preferences, json: is_json, command } = arguments;
    let Preferences { prob_defaults, assignments } = preferences;
    let settings = Settings { prob_defaults, preferences: assignments.into_iter().collect(), ..Settings::default() };
    let searched = json!({ "states": 0, "transitions": 0, "exhausted": false, "cuts": [], "findings": [] });
    let conclusion = match command {
        Some(Command::Analyse(it)) => it.run(analyse::run, &settings, is_json, json!({})),
        Some(Command::Check(it)) => it.run(check::run, &settings, is_json, searched),
        Some(Command::Eval(it)) => it.run(eval::run, &settings, is_json, json!({ "cuts": [] })),
        Some(Command::Graph(it)) => {
            it.run(graph::run, &settings, is_json, json!({ "nodes": [], "edges": [], "exhausted": false }))
        }
        Some(Command::Refines(it)) => it.run(refines::run, &settings, is_json, searched),
        Some(Command::Render(it)) => {
            it.run(render::run, &settings, is_json, json!({ "warnings": ["nothing was written"] }))
        }
        Some(Command::Replay(it)) => it.run(replay::run, &settings, is_json, json!({ "replayed": 0 })),
        Some(Command::Simulate(it)) => {
            it.run(simulate::run, &settings, is_json, json!({ "runs": 0, "probability": null }))
        }
        Some(Command::Validate(it)) => it.run(validate::run, &settings, is_json, json!({ "obligations": [] })),
        Some(Command::Completions { shell }) => Ok(manual::completions(Arguments::command(), shell)),
        Some(Command::Manual { folder }) => manual::pages(Arguments::command(), &folder),
        None => match crate::window::run(Launch { model, trace, visb, simb, present, view, settings, data: None }) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(message) => Err(error(message)),
        },
    };
    conclusion.unwrap_or_else(Conclusion::from).print(is_json).into()
}
