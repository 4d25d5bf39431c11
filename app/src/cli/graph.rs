//! `skep graph`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::graph::{
    self, Coverage, Diagram, Drawing, Format, Grouping, Highlights, Lens, MOST_NODES, Quotient, Refusal, Spread,
    Statistics, Stroke, Table, Term,
};
use skep_kernel::picture::{Picture, Theme};
use skep_kernel::{
    Animator, Bulky, Checks, Diagnostic, Disk, Fault, Model, Notation, Report, Settings, StateSpace, counted,
};

use super::limit::Limit;
use super::output::{Conclusion, Status, error, placed, write};

#[derive(Args)]
pub(super) struct Options {
    /// The machine whose states are drawn
    model: PathBuf,
    /// Merge the states in which this expression has one value. May be given several times
    #[arg(long, value_name = "EXPRESSION", group = "view", allow_hyphen_values = true)]
    project: Vec<String>,
    /// Merge the states that have the same enabled operations
    #[arg(long, group = "view")]
    signature: bool,
    /// Draw something other than the state space. A state's graph is that of the first initial state
    #[arg(long, value_name = "SUBJECT", group = "view")]
    show: Option<Subject>,
    /// Print a table instead of a graph, or write it as CSV
    #[arg(long, group = "view")]
    table: Option<Listing>,
    /// Show only these operations
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    operations: Vec<String>,
    /// Leave out the edges from a node to itself
    #[arg(long)]
    no_loops: bool,
    /// Fill the nodes where this predicate holds
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true)]
    colour: Option<String>,
    /// Show in each node the picture of one of its states
    #[arg(long)]
    pictures: bool,
    /// Ends in .svg, .png or .dot, or for a table in .csv. Without it, the nodes and edges are listed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Explore no more than about this many states
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    /// The relations of a state
    Relations,
    /// The CUSTOM_GRAPH definitions in a state
    Custom,
    /// The machines and contexts that the model is made of
    Hierarchy,
}

#[derive(Clone, Copy, ValueEnum)]
enum Listing {
    Statistics,
    Coverage,
    Variables,
}

/// What is printed, and what is written to the output file.
struct Shown {
    text: String,
    json: Json,
    bytes: Vec<u8>,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let format = match (options.output.as_deref().map(Format::of), options.table) {
        (Some(Ok(_)), Some(_)) => return Err(error("a table is written as CSV, so its file should end in .csv")),
        (_, Some(_)) => None,
        (format, None) => format.transpose().map_err(error)?,
    };
    let model = limit.load(&options.model, settings)?;
    let (Shown { text, json, bytes }, status) = match options.show {
        Some(subject) => limit.all_or_nothing(|| show(options, format, &model, subject))?,
        None => explore(options, format, &model, limit)?,
    };
    options.output.iter().try_for_each(|path| write(path, &bytes))?;
    let report = Report { sources: model.sources().clone(), diagnostics: model.warnings().to_vec() };
    Ok(Conclusion { status, text, json, report })
}

fn explore(options: &Options, format: Option<Format>, model: &Model, limit: &Limit) -> Result<(Shown, Status), Report> {
    let lens = lens(options, model, limit)?;
    let is_whole = matches!(lens.grouping, Grouping::States(_)) && options.table.is_none();
    let most = options.max_states.unwrap_or(usize::MAX).min(if is_whole { MOST_NODES } else { usize::MAX });
    let checks = Checks { max_states: Some(most.saturating_add(1)), ..Checks::of(model) };
    let space = limit.all_or_nothing(|| StateSpace::new(model, &checks, &lens.formulas()));
    let mut space = Bulky::from(space.unwrap_or_else(|reason| limit.give_up(&reason)));
    // The other half is for showing what was found.
    let stop = limit.until(limit.time / 2).run(|| grow(&mut space, most)).err();
    let mut shown = limit.all_or_nothing(|| match options.table {
        Some(listing) => Ok(tabulate(options, &table(&space, listing).map_err(error)?)),
        None => draw(options, format, &space, &lens),
    })?;
    let (Shown { text, json, .. }, counts) = (&mut shown, space.outcome().progress);
    let cuts = space.outcome().cuts.iter().map(|it| placed(it, model.sources())).collect_vec();
    let stopped =
        (!space.is_complete()).then(|| stop.as_ref().map_or("the limit on states was reached", Fault::message));
    *text += &format!("\n{}, {}", counted(counts.states, "state"), counted(counts.transitions, "transition"));
    let unexplored = counted(counts.states - counts.expanded, "state");
    text.extend(stopped.map(|reason| format!("\nIncomplete: {reason}, with {unexplored} unexplored")));
    text.extend(cuts.iter().map(|cut| format!("\nCut: {cut}")));
    let status = if space.is_complete() && cuts.is_empty() { Status::Ok } else { Status::Incomplete };
    let more = [
        ("states", json!(counts.states)),
        ("transitions", json!(counts.transitions)),
        ("exhausted", json!(space.is_complete())),
        ("stopped", json!(stopped)),
        ("cuts", json!(cuts)),
    ];
    more.into_iter().for_each(|(key, value)| json[key] = value);
    Ok((shown, status))
}

fn grow(space: &mut StateSpace, most: usize) -> Result<(), Fault> {
    /// So many states are found between two reports.
    const PORTION: usize = 1 << 16;
    let (bar, started) = (ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear), Instant::now());
    while !space.is_complete() && space.len() <= most {
        space.explore(most.min(space.len() + PORTION))?;
        bar.set_message(super::check::counts(space.outcome().progress, started));
    }
    Ok(())
}

fn lens(options: &Options, model: &Model, limit: &Limit) -> Result<Lens, Report> {
    let machine = model.machine();
    if let Some(unknown) = options.operations.iter().find(|name| machine.operation(name).is_none()) {
        return Err(error(format!("there is no operation `{unknown}`")));
    }
    let is_chosen = |name: &str| options.operations.is_empty() || options.operations.iter().any(|it| it == name);
    Ok(Lens {
        grouping: match &options.project[..] {
            _ if options.signature => Grouping::Signature,
            [] if options.max_states.is_some() || limit.time < Duration::MAX => Grouping::States(MOST_NODES),
            [] => Grouping::States(usize::MAX),
            texts => Grouping::Values(texts.iter().map(|text| Term::read(model, text)).try_collect()?),
        },
        hidden: machine.operation_ids().filter(|id| !is_chosen(&machine.operations[id.0].name)).collect(),
        hides_loops: options.no_loops,
        colour: options.colour.as_ref().map(|text| Term::predicate(model, text)).transpose()?,
    })
}

fn show(options: &Options, format: Option<Format>, model: &Model, subject: Subject) -> Result<(Shown, Status), Report> {
    let state = || {
        Ok::<_, Report>(super::eval::first_steps(&Animator::new(model))?.pop().map(|it| it.target).unwrap_or_default())
    };
    let (diagram, left_out) = match subject {
        Subject::Relations => graph::relations(model, &state()?, |_| true).map_err(error)?,
        Subject::Hierarchy => (graph::hierarchy(model.machine()), Vec::new()),
        Subject::Custom if graph::has_custom_graph(model) => {
            (graph::custom_graph(model, &state()?).map_err(error)?, Vec::new())
        }
        Subject::Custom => return Err(error("the model has no CUSTOM_GRAPH definitions")),
    };
    let mut shown = present(options, format, diagram, None)?;
    let cuts = left_out.iter().map(|name| format!("{name} is too large to draw")).collect_vec();
    shown.text.extend(cuts.iter().map(|cut| format!("\nCut: {cut}")));
    shown.json["cuts"] = json!(cuts);
    Ok((shown, if cuts.is_empty() { Status::Ok } else { Status::Incomplete }))
}

fn draw(options: &Options, format: Option<Format>, space: &StateSpace, lens: &Lens) -> Result<Shown, Report> {
    let quotient = Quotient::new(space, lens).map_err(|refusal| match refusal {
        Refusal::TooLarge => {
            let suggested = graph::suggest(space).unwrap_or_default().into_iter().take(3);
            let mut ways =
                suggested.map(|it| it.terms.iter().map(|term| format!("--project '{}'", term.text)).join(" "));
            let hint = format!(
                "try {}",
                [ways.join(", or "), "--max-states 500".into()].iter().filter(|it| !it.is_empty()).join(", or ")
            );
            Diagnostic::error(None, refusal.to_string()).hint(hint).into()
        }
        Refusal::Interrupted(fault) => error(fault),
    })?;
    let mut diagram = quotient.diagram(space, Notation::Ascii).map_err(error)?;
    if options.pictures {
        let (picture, animator) = (Picture::load(space.model(), None, Arc::new(Disk)), Animator::new(space.model()));
        let example = |node: usize| space.state(quotient.classes[node].example);
        graph::illustrate(&mut diagram, (&picture, Theme::Light), &animator, example).map_err(error)?;
    }
    present(options, format, diagram, Some(&quotient))
}

fn present(
    options: &Options,
    format: Option<Format>,
    diagram: Diagram,
    quotient: Option<&Quotient>,
) -> Result<Shown, Report> {
    let flat = |text: &str| text.replace('\n', ", ");
    let nodes = diagram.node_weights().enumerate().map(|(index, node)| {
        let class = quotient.map(|it| &it.classes[index]);
        let (states, open) = (class.map_or(0, |it| it.states), class.map_or(0, |it| it.open));
        let remark = if node.caption.is_empty() { String::new() } else { format!("  ({})", flat(&node.caption)) };
        (
            format!("{index}: {}{remark}", flat(&node.label)),
            json!({ "label": flat(&node.label), "states": states, "open": open }),
        )
    });
    let edges = diagram.raw_edges().iter().map(|edge| {
        let (from, to, label) = (edge.source().index(), edge.target().index(), flat(&edge.weight.label));
        let (sources, remark) = match edge.weight.stroke {
            Stroke::Dashed => ("some", "  (from some states)"),
            Stroke::Dotted => ("unknown", "  (perhaps from all states)"),
            Stroke::Solid | Stroke::Double => ("all", ""),
        };
        (
            format!("{from} -> {to}: {label}{remark}"),
            json!({ "from": from, "to": to, "label": label, "sources": sources }),
        )
    });
    let ((node_lines, nodes), (edge_lines, edges)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
        (nodes.unzip(), edges.unzip());
    let (text, bytes) = match options.output.as_ref().zip(format) {
        Some((path, format)) => {
            let bytes = Drawing::new(diagram).map_err(error)?.export(format, &Highlights::default()).map_err(error)?;
            let (nodes, edges) = (counted(nodes.len(), "node"), counted(edges.len(), "edge"));
            (format!("Wrote {}, with {nodes} and {edges}", path.display()), bytes)
        }
        None => ([node_lines, edge_lines].concat().join("\n"), Vec::new()),
    };
    Ok(Shown { text, json: json!({ "nodes": nodes, "edges": edges }), bytes })
}

fn table(space: &StateSpace, listing: Listing) -> Result<Table, Fault> {
    Ok(match listing {
        Listing::Statistics => Statistics::of(space).table(),
        Listing::Coverage => Coverage::table(space.model(), &graph::coverage(space)),
        Listing::Variables => Spread::table(space, &graph::spreads(space)?, Notation::Ascii),
    })
}

fn tabulate(options: &Options, table: &Table) -> Shown {
    let rows = table.rows.iter().map(|row| row.cells.iter().map(|cell| &*cell.text).collect_vec()).collect_vec();
    let all = || std::iter::once(&table.columns).chain(&rows);
    let widths =
        (0..table.columns.len()).map(|at| all().map(|row| row[at].chars().count()).max().unwrap_or(0)).collect_vec();
    let line = |row: &Vec<&str>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).join("  ").trim_end().to_owned()
    };
    let text =
        options.output.as_ref().map_or_else(|| all().map(line).join("\n"), |it| format!("Wrote {}", it.display()));
    Shown { text, json: json!({ "columns": table.columns, "rows": rows }), bytes: table.csv() }
}
