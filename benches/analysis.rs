//! Induction, the matrices and the reduction.

use std::sync::Arc;

use skep_kernel::analysis::{Analysis, Stubborn, Table, symbolic};
use skep_kernel::{Checks, Notation, Search};

use crate::machines::couriers;
use crate::{model, time_once};

pub fn run() {
    let couriers = |count| model(&couriers(count));
    let model = couriers(10);
    let checks = Checks { all: true, threads: 1, ..Checks::of(&model) };
    let states = |checks| format!("{} states", Search::new(&model, checks).run(|_| ()).progress.states);
    time_once("10 couriers, full search", || states(checks.clone()));
    time_once("10 couriers, reduced search", || {
        states(Checks { reduction: Some(Arc::new(Stubborn::new(&model, &checks).unwrap())), ..checks.clone() })
    });
    let model = couriers(4);
    time_once("4 couriers, symbolic deadlock", || symbolic::check(&model, &Checks::of(&model), |_| ()).summary());
    for count in [25, 125] {
        let (model, mut analysis) = (couriers(count), None);
        time_once(&format!("{count} couriers, induction"), || {
            format!("proved: {}", analysis.insert(Analysis::new(&model).unwrap()).is_inductive())
        });
        for (name, table) in [("enabling", Table::Enabling), ("independence", Table::Independence)] {
            time_once(&format!("{count} couriers, unrolled {name}"), || {
                format!("{} rows", analysis.as_mut().unwrap().table(table, true, Notation::Ascii).unwrap().len() - 1)
            });
        }
    }
}
