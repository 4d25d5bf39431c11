//! The flags that describe an experiment.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use skep_kernel::simulate::{Aggregate, Bound, Claim, End, Experiment, Measure, Simulation, Start};

#[derive(Args)]
#[command(group(ArgGroup::new("start")), group(ArgGroup::new("end")))]
#[command(group(ArgGroup::new("measure")), group(ArgGroup::new("claim").requires("measure")))]
#[command(group(ArgGroup::new("value").args(["average", "sum", "minimum", "maximum"])))]
pub struct Options {
    /// The machine to simulate
    pub(super) model: PathBuf,
    /// A SimB file or a folder of timed traces [default: the model's own, or else the default simulation]
    pub(super) simulation: Option<PathBuf>,
    /// How many runs to make
    #[arg(long, value_name = "N", default_value_t = Experiment::default().runs)]
    runs: u64,
    /// The same seed gives the same runs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many threads make runs [default: one for each core]
    #[arg(long, value_name = "N")]
    pub(super) threads: Option<NonZero<u8>>,
    /// Count how often each operation is enabled [default: if nothing is measured]
    #[arg(long)]
    statistics: bool,
    /// List the steps of the run with this number
    #[arg(long, value_name = "N")]
    pub(super) show_run: Option<u64>,
    /// Write that run, or else the first that failed: as a .prob2trace, a .csv table or a .json timed trace
    #[arg(long, value_name = "FILE")]
    pub(super) save_trace: Option<PathBuf>,

    /// Start in the first state where this holds
    #[arg(long, group = "start", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Start")]
    from: Option<String>,
    /// Start when a step makes this true
    #[arg(long, group = "start", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Start")]
    from_change: Option<String>,
    /// Start after so many steps
    #[arg(long, group = "start", value_name = "N", help_heading = "Start")]
    from_step: Option<u64>,
    /// Start at this time
    #[arg(long, group = "start", value_name = "MS", help_heading = "Start")]
    from_time: Option<u64>,
    /// First take a random number of steps below N
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Start")]
    warm_up: u64,

    /// End so many steps after the start; the set-up and the initialisation count [default: 100]
    #[arg(long, group = "end", value_name = "N", help_heading = "End")]
    steps: Option<u64>,
    /// End this long after the start
    #[arg(long, group = "end", value_name = "MS", help_heading = "End")]
    time: Option<u64>,
    /// End in the first state where this holds
    #[arg(long, group = "end", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "End")]
    until: Option<String>,
    /// End when nothing is scheduled [default for a folder]
    #[arg(long, group = "end", help_heading = "End")]
    until_idle: bool,

    /// The probability that this holds after some step
    #[arg(long, group = "measure", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Measure")]
    eventually: Option<String>,
    /// The probability that this holds after every step
    #[arg(long, group = "measure", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Measure")]
    always: Option<String>,
    /// The probability that this holds in the last state
    #[arg(long, group = "measure", value_name = "PREDICATE", allow_hyphen_values = true, help_heading = "Measure")]
    finally: Option<String>,
    /// The probability that the invariant holds after every step
    #[arg(long, group = "measure", help_heading = "Measure")]
    invariant: bool,
    /// The probability that a run takes at most this long
    #[arg(long, group = "measure", value_name = "MS", help_heading = "Measure")]
    within: Option<u64>,
    /// The probability of an LTL formula, from the start to the end
    #[arg(long, group = "measure", value_name = "FORMULA", help_heading = "Measure")]
    ltl: Option<String>,
    /// The mean, over the runs, of this number's average
    #[arg(long, group = "measure", value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Measure")]
    average: Option<String>,
    /// The same, of its sum
    #[arg(long, group = "measure", value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Measure")]
    sum: Option<String>,
    /// The same, of its least value
    #[arg(long, group = "measure", value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Measure")]
    minimum: Option<String>,
    /// The same, of its greatest value
    #[arg(long, group = "measure", value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Measure")]
    maximum: Option<String>,
    /// Each step contributes the mean of the values at its two ends
    #[arg(long, requires = "value", help_heading = "Measure")]
    between_steps: bool,
    /// The level of the confidence interval
    #[arg(long, value_name = "LEVEL", default_value_t = Experiment::default().confidence, help_heading = "Measure")]
    confidence: f64,

    /// Claim that the probability or the mean is at least X
    #[arg(long, group = "claim", value_name = "X", allow_negative_numbers = true, help_heading = "Claim")]
    at_least: Option<f64>,
    /// Claim that it is at most X
    #[arg(long, group = "claim", value_name = "X", allow_negative_numbers = true, help_heading = "Claim")]
    at_most: Option<f64>,
    /// Claim that it is X
    #[arg(long, group = "claim", value_name = "X", allow_negative_numbers = true, help_heading = "Claim")]
    equal: Option<f64>,
    /// Reject a claim about a probability if the p-value is below this
    #[arg(long, value_name = "LEVEL", default_value_t = Claim::SIGNIFICANCE, help_heading = "Claim")]
    #[arg(requires = "claim", conflicts_with = "value")]
    significance: f64,
    /// Compare the estimate instead, and allow it to be off by this much
    #[arg(long, value_name = "X", requires = "claim", conflicts_with = "significance", help_heading = "Claim")]
    tolerance: Option<f64>,
}

impl Options {
    fn measure(&self) -> Measure {
        use Aggregate::*;
        let values = [(&self.average, Average), (&self.sum, Sum), (&self.minimum, Minimum), (&self.maximum, Maximum)];
        let value = values.into_iter().find_map(|(text, aggregate)| {
            Some(Measure::Value { expression: text.clone()?, aggregate, between_steps: self.between_steps })
        });
        (value.or(self.eventually.clone().map(Measure::Eventually)))
            .or(self.always.clone().map(Measure::Always))
            .or(self.finally.clone().map(Measure::Finally))
            .or(self.ltl.clone().map(Measure::Temporal))
            .or(self.within.map(Measure::Within))
            .unwrap_or(if self.invariant { Measure::Invariant } else { Measure::Nothing })
    }

    pub(super) fn experiment(&self, simulation: &Simulation) -> Experiment {
        let start = (self.from.clone().map(Start::Holds))
            .or(self.from_change.clone().map(Start::Becomes))
            .or(self.from_step.map(Start::Steps))
            .or(self.from_time.map(Start::Time));
        let end = (self.steps.map(End::Steps))
            .or(self.time.map(End::Time))
            .or(self.until.clone().map(End::Holds))
            .or((self.until_idle || simulation.trace_count().is_some()).then_some(End::Idle));
        let bounds = [(Bound::AtLeast, self.at_least), (Bound::AtMost, self.at_most), (Bound::Equal, self.equal)];
        let measure = self.measure();
        let claim = match (bounds.into_iter().find_map(|(bound, value)| Some((bound, value?))), self.tolerance) {
            (None, _) => Claim::None,
            (Some((bound, probability)), None) if measure.is_property() => {
                Claim::Hypothesis { bound, probability, significance: self.significance }
            }
            (Some((bound, value)), tolerance) => Claim::Estimate { bound, value, tolerance: tolerance.unwrap_or(0.0) },
        };
        Experiment {
            runs: self.runs,
            seed: self.seed,
            warm_up: self.warm_up,
            start: start.unwrap_or(Start::AtOnce),
            end: end.unwrap_or(Experiment::default().end),
            statistics: self.statistics || measure == Measure::Nothing,
            confidence: self.confidence,
            measure,
            claim,
        }
    }
}
