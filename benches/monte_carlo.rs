//! Monte Carlo experiments on the crossing's two lights.

use skep_kernel::simulate::{Bound, Claim, End, Experiment, Measure, Simulation, Start};
use skep_kernel::{Disk, Report, Settings, load};

use crate::{in_workspace, time};

pub fn run() -> Result<(), Report> {
    let folder = in_workspace("visualisations/crossing");
    let model = load(&folder.join("Signals.mch"), &Disk, &Settings::default())?;
    let simulation = Simulation::load(&model, &folder.join("Signals.simb.json"), &Disk)?;
    let test = Experiment {
        runs: 1_000_000,
        start: Start::Holds("cars = red & walkers = red".into()),
        end: End::Time(30_000),
        measure: Measure::Eventually("cars = green".into()),
        claim: Claim::Hypothesis { bound: Bound::AtLeast, probability: 0.8, significance: 0.01 },
        ..Experiment::default()
    };
    let temporal = Experiment { measure: Measure::Temporal("F {cars = green}".into()), ..test.clone() };
    let statistics = Experiment { runs: 10_000, statistics: true, ..Experiment::default() };
    for (name, experiment) in [("hypothesis test", test), ("the same in LTL", temporal), ("statistics", statistics)] {
        for (threads, cores) in [(1, "one core"), (0, "all cores")] {
            let summary = || simulation.run(&experiment, threads, |_| ()).expect("it is well formed").summary();
            time(&format!("{name}, {} runs on {cores}", experiment.runs), summary);
        }
    }
    Ok(())
}
