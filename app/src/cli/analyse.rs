//! `skep analyse`

use std::path::PathBuf;

use clap::builder::styling::{AnsiColor, Style};
use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::analysis::{Access, Analysis, Answer, Breach, Enabling, Proof, Relation, Table, Unit};
use skep_kernel::{Fault, Formula, Model, Notation, Report, Settings, State, graph};

use super::limit::Limit;
use super::output::{Conclusion, Status, headline, located, write};

const ASCII: Notation = Notation::Ascii;
const VALUE_CHARS: usize = 200;

#[derive(Args)]
pub(super) struct Options {
    /// The machine to analyse
    model: PathBuf,
    /// Give each instance of an operation, and each element of a variable, its own row and column
    #[arg(long)]
    unroll: bool,
    /// Write a matrix to this CSV file
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Which matrix to write
    #[arg(long, value_enum, default_value = "enabling", requires = "output")]
    matrix: Matrix,
}

#[derive(Clone, Copy, ValueEnum)]
enum Matrix {
    ReadWrite,
    Enabling,
    Independence,
}

/// All that is printed, by the positions of the units.
struct Findings {
    analysis: Analysis,
    names: Vec<String>,
    /// What each unit touches: variables, and if unrolled their parts too.
    variables: Vec<Access>,
    parts: Option<Vec<Access>>,
    initially: Vec<Enabling>,
    enabling: Vec<Vec<Enabling>>,
    /// For each pair of different units.
    relations: Vec<(usize, usize, Relation)>,
}

pub(super) fn run(options: &Options, settings: &Settings, limit: &Limit) -> Result<Conclusion, Report> {
    let (model, bar) = (limit.load(&options.model, settings)?, ProgressBar::new_spinner());
    let analysed = limit.all_or_nothing(|| {
        let mut findings = Findings::new(&model, options.unroll, &bar)?;
        let csv = options.output.as_ref().map(|_| findings.csv(options)).transpose()?;
        Ok((findings.text(), findings.json(), csv))
    });
    bar.finish_and_clear();
    let (text, json, csv) = analysed.unwrap_or_else(|reason: Fault| limit.give_up(&reason));
    let mut report = Report { sources: model.sources().clone(), diagnostics: model.warnings().to_vec() };
    report.diagnostics.extend(options.output.as_ref().zip(csv).and_then(|(path, csv)| write(path, &csv).err()));
    Ok(Conclusion { status: Status::Ok, text, json, report })
}

impl Findings {
    fn new(model: &Model, unroll: bool, bar: &ProgressBar) -> Result<Self, Fault> {
        bar.set_message("proving the invariant");
        let mut analysis = Analysis::new(model)?;
        let units = analysis.units(unroll);
        let mut row = |row: Unit| {
            bar.set_message(format!("what {} enables", analysis.label(row, ASCII)));
            units.iter().map(|&column| analysis.enabling(row, column)).collect::<Result<Vec<_>, _>>()
        };
        let (initially, enabling) = (row(Unit::Initialisation)?, units.iter().copied().map(row).try_collect()?);
        bar.set_message("which operations are independent");
        let relation = |(a, b)| analysis.relation(units[a], units[b]).map(|relation| (a, b, relation));
        let relations = (0..units.len()).tuple_combinations().map(relation).try_collect()?;
        Ok(Self {
            names: units.iter().map(|&unit| analysis.label(unit, ASCII)).collect(),
            variables: units.iter().map(|&unit| analysis.variable_access(unit)).collect(),
            parts: unroll.then(|| units.iter().map(|&unit| analysis.access(unit)).collect()),
            initially,
            enabling,
            relations,
            analysis,
        })
    }

    fn csv(&mut self, options: &Options) -> Result<Vec<u8>, Fault> {
        let table = match options.matrix {
            Matrix::ReadWrite => Table::ReadWrite,
            Matrix::Enabling => Table::Enabling,
            Matrix::Independence => Table::Independence,
        };
        self.analysis.table(table, options.unroll, ASCII).map(graph::csv)
    }

    fn model(&self) -> &Model {
        self.analysis.model()
    }

    fn variable_names(&self, indices: &[usize]) -> Vec<String> {
        indices.iter().map(|&index| self.model().machine().variables[index].name.to_string()).collect()
    }

    /// The four sets of one unit, as finely as was asked for.
    fn sets(&self, unit: usize) -> [Vec<String>; 4] {
        let access = &self.parts.as_ref().unwrap_or(&self.variables)[unit];
        [&access.guard_reads, &access.action_reads, &access.may_write, &access.must_write].map(|set| match self.parts {
            Some(_) => set.iter().map(|&part| self.analysis.part_label(part, ASCII)).collect(),
            None => self.variable_names(set),
        })
    }

    fn enables(&self, wanted: impl Fn(Answer) -> bool) -> Vec<[&str; 2]> {
        let pairs = itertools::iproduct!(0..self.names.len(), 0..self.names.len());
        pairs
            .filter(|&(a, b)| wanted(self.enabling[a][b].enables))
            .map(|(a, b)| [a, b].map(|it| &*self.names[it]))
            .collect()
    }

    fn related(&self, wanted: impl Fn(Relation) -> bool) -> Vec<[&str; 2]> {
        self.relations.iter().filter(|it| wanted(it.2)).map(|&(a, b, _)| [a, b].map(|it| &*self.names[it])).collect()
    }

    fn values(&self, state: &State) -> Vec<(String, String)> {
        let (machine, values) = (self.model().machine(), state.variables());
        let show = |(name, value): (&skep_kernel::Variable, _)| {
            (name.name.to_string(), self.model().show(value, &name.ty, ASCII, VALUE_CHARS))
        };
        machine.variables.iter().zip(values).map(show).collect()
    }

    fn proofs(&self, formulas: &[Formula], proofs: &[Proof]) -> Json {
        let describe = |(formula, proof): (&Formula, &Proof)| {
            let (status, breach) = match proof {
                Proof::Proved => ("proved", None),
                Proof::Unknown => ("unknown", None),
                Proof::Broken(breach) => (
                    "broken",
                    Some(json!({
                        "source": self.values(&breach.source).into_iter().collect::<Json>(),
                        "step": breach.step.label(self.model(), ASCII),
                        "target": self.values(&breach.step.target).into_iter().collect::<Json>(),
                        "reachable": breach.is_initial().then_some(true),
                    })),
                ),
            };
            let object = json!({ "text": self.model().print(formula, ASCII), "label": formula.label(), "status": status, "breach": breach });
            located(object, Some(formula.span), self.model().sources())
        };
        formulas.iter().zip(proofs).map(describe).collect()
    }

    fn json(&self) -> Json {
        let by_name = |value: &dyn Fn(usize) -> Json| {
            self.names.iter().enumerate().map(|(at, name)| (name, value(at))).collect::<Json>()
        };
        let categories = |row: &[Enabling]| row.iter().map(Enabling::name).collect::<Json>();
        let machine = self.model().machine();
        json!({
            "operations": self.names,
            "instances": self.analysis.instances().len(),
            "reads": by_name(&|at| self.variable_names(&self.variables[at].reads()).into()),
            "writes": by_name(&|at| self.variable_names(&self.variables[at].may_write).into()),
            "access": by_name(&|at| ["guard_reads", "action_reads", "may_write", "must_write"].into_iter().zip(self.sets(at)).collect()),
            "enables": self.enables(|answer| answer != Answer::No),
            "initially": categories(&self.initially),
            "enabling": self.enabling.iter().map(|row| categories(row)).collect::<Json>(),
            "independent": self.related(|relation| relation < Relation::Unknown),
            "unknown": {
                "enables": self.enables(|answer| answer == Answer::Unknown),
                "independent": self.related(|relation| relation == Relation::Unknown),
            },
            "inductive": self.analysis.is_inductive(),
            "invariant": self.proofs(&machine.invariant, self.analysis.invariant()),
            "assertions": self.proofs(&machine.assertions, self.analysis.assertions()),
        })
    }

    fn breach_lines(&self, breach: &Breach) -> Vec<String> {
        let (step, state) = (
            breach.step.label(self.model(), ASCII),
            if breach.is_initial() { &breach.step.target } else { &breach.source },
        );
        let first = match breach.is_initial() {
            true => "    false in this initial state".into(),
            false => format!("    broken by {step} in this state, which may be unreachable"),
        };
        [first]
            .into_iter()
            .chain(self.values(state).iter().map(|(name, value)| format!("        {name} = {value}")))
            .collect()
    }

    fn text(&self) -> String {
        let (bold, machine, mut lines) = (Style::new().bold(), self.model().machine(), Vec::new());
        let partners = |pairs: &[[&str; 2]]| pairs.iter().map(|&[a, b]| (a.to_owned(), b.to_owned())).into_group_map();
        let both_ways =
            |pairs: Vec<[&str; 2]>| partners(&pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect_vec());
        let relations = [
            ("can enable", partners(&self.enables(|it| it == Answer::Yes))),
            ("may enable (unknown)", partners(&self.enables(|it| it == Answer::Unknown))),
            ("depends on", both_ways(self.related(|it| it == Relation::Dependent))),
            ("may depend on (unknown)", both_ways(self.related(|it| it == Relation::Unknown))),
        ];
        for (at, name) in self.names.iter().enumerate() {
            let sets = ["guard reads", "action reads", "may write", "must write"].into_iter().zip(self.sets(at));
            let others = relations.iter().map(|(words, all)| (*words, all.get(name).cloned().unwrap_or_default()));
            lines.push(format!("{bold}{name}{bold:#}"));
            lines.extend(
                sets.chain(others)
                    .filter(|it| !it.1.is_empty())
                    .map(|(words, set)| format!("  {words:<13} {}", set.join(", "))),
            );
        }
        let proofs = self.analysis.invariant();
        lines.push(String::new());
        for (formula, proof) in
            machine.invariant.iter().zip(proofs).chain(machine.assertions.iter().zip(self.analysis.assertions()))
        {
            let text = formula.label().map_or_else(|| self.model().print(formula, ASCII), str::to_owned);
            match proof {
                Proof::Proved => {}
                Proof::Unknown => lines.push(format!("  not proved: {text}")),
                Proof::Broken(breach) => {
                    lines.extend([vec![format!("  not inductive: {text}")], self.breach_lines(breach)].concat())
                }
            }
        }
        let proved = proofs.iter().filter(|proof| proof.is_proved()).count();
        lines.push(match self.analysis.is_inductive() {
            true => headline(AnsiColor::Green, "The invariant is proved by induction"),
            false => headline(
                AnsiColor::Yellow,
                &format!("{proved} of the invariant's {} conjuncts are proved by induction", proofs.len()),
            ),
        });
        let independent = self.related(|relation| relation < Relation::Unknown).len();
        lines.push(format!(
            "  {} operations, {} instances; {independent} of {} pairs are independent",
            machine.operations.len(),
            self.analysis.instances().len(),
            self.relations.len(),
        ));
        lines.join("\n")
    }
}
