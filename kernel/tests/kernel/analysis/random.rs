//! Each conclusion of the analysis against the plain search, on seeded random machines.

use fastrand::Rng;
use itertools::Itertools;
use skep_kernel::analysis::{Analysis, Answer, Change, Event, Proof, Sighting, Table, Unit, preserves, symbolic};
use skep_kernel::{Action, Animator, Checks, Model, Notation, Order, Outcome, StateSpace, Truth, Verdict};

use super::reduced;
use super::systems::system;
use crate::agreement::assert_replays;
use crate::{exhaustive, explore, generate, model};

/// `SKEP_SEEDS=20` makes each test try twenty times as many.
fn machines(count: u64) -> impl Iterator<Item = (String, Model)> {
    let factor = std::env::var("SKEP_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    (0..count * factor).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let text = if seed % 4 == 3 { generate::machine(random) } else { system(random) };
        let model = model(&text);
        (text, model)
    })
}

fn kinds(outcome: &Outcome) -> Vec<&'static str> {
    outcome.findings.iter().map(|finding| finding.kind.name()).sorted().collect()
}

#[test]
fn the_reduction_changes_no_finding() {
    let (mut smaller, mut smaller_and_violated) = (0, 0);
    for (number, (text, model)) in machines(160).enumerate() {
        let all = Checks {
            order: if number % 5 == 0 { Order::DepthFirst } else { Order::BreadthFirst },
            ..exhaustive(&model)
        };
        let deadlocks = Checks { invariant: false, assertions: false, goal: None, ..all.clone() };
        let claims = Checks { deadlock: false, symmetry: number % 8 == 3, ..all.clone() };
        for checks in [[deadlocks, claims][number % 2].clone(), all] {
            let (full, few) = (explore(&model, checks.clone()), reduced(&model, &checks));
            assert!(full.is_exhausted() && few.is_exhausted(), "{text}");
            assert_eq!(kinds(&few), kinds(&full), "{text}\n{checks:?}");
            assert_replays(&model, &few, &text);
            assert!(few.progress.states <= full.progress.states, "{text}");
            let is_smaller = few.progress.states < full.progress.states;
            smaller += usize::from(is_smaller);
            smaller_and_violated += usize::from(is_smaller && kinds(&full).contains(&"invariant"));
        }
    }
    assert!(smaller > 60 && smaller_and_violated > 3, "only {smaller} and {smaller_and_violated} were reduced");
}

#[test]
fn the_symbolic_check_agrees_with_the_search() {
    let mut verdicts = Vec::new();
    for (number, (text, model)) in machines(100).enumerate() {
        let checks = Checks { all: false, deadlock: number % 2 == 0, ..exhaustive(&model) };
        let expected = explore(&model, checks.clone());
        let found = symbolic::check(&model, &Checks { max_depth: Some(8), ..checks }, |_| ());
        let length = |findings: &[skep_kernel::Finding]| findings.first().map(|first| first.trace.len());
        if found.gaps.is_empty() {
            assert_eq!(
                (found.verdict(), length(&found.findings)),
                (expected.verdict(), length(&expected.findings)),
                "{text}"
            );
        }
        assert!([expected.verdict(), Verdict::Incomplete].contains(&found.verdict()), "{text}");
        verdicts.push(found.verdict());
        assert_replays(&model, &Outcome { findings: found.findings, ..Outcome::default() }, &text);
    }
    let count = |verdict| verdicts.iter().filter(|it| **it == verdict).count();
    assert!(count(Verdict::Holds) > 15 && count(Verdict::Violated) > 30, "{verdicts:?}");
}

#[test]
fn what_the_tables_rule_out_never_happens_and_what_they_affirm_has_an_example() {
    let (mut denied, mut affirmed, mut shown) = (0, 0, 0);
    for (number, (text, model)) in machines(40).enumerate() {
        let (mut analysis, mut space) =
            (Analysis::new(&model).unwrap(), StateSpace::new(&model, &exhaustive(&model), &[]).unwrap());
        space.explore(40).unwrap();
        let (units, random) = (analysis.units(number % 2 == 0), &mut Rng::with_seed(number as u64));
        let pairs = itertools::iproduct!(units.iter().copied().chain([Unit::Initialisation]), units.iter().copied());
        for (row, column) in random.choose_multiple(pairs, 6) {
            let enabling = analysis.enabling(row, column).unwrap();
            let mut claims = Change::ALL.map(|it| (Event::Change(row, column, it), enabling.answer(it))).to_vec();
            if row != Unit::Initialisation {
                let found = analysis.independence(row, column).unwrap();
                claims.push((Event::Clash(row, column), found.diverges.max(found.disables[0]).max(found.disables[1])));
            }
            for (event, answer) in claims {
                if answer == Answer::No {
                    let sighting = analysis.sighting(event, &space).unwrap();
                    assert!(!matches!(sighting, Sighting::Seen(..)), "{text}\n{event:?} {sighting:?}");
                    denied += 1;
                } else if answer == Answer::Yes {
                    affirmed += 1;
                    shown += usize::from(analysis.example(event).unwrap().is_some());
                }
            }
        }
    }
    // An operation whose guard holds counts as enabled even where its action fails, and then has no step to show.
    assert!(denied > 300 && shown * 10 > affirmed * 8, "{denied} denied, {shown} of {affirmed} shown");
}

#[test]
fn the_independence_table_has_the_relation_of_each_pair() {
    for (number, (text, model)) in machines(10).enumerate() {
        let (mut analysis, unroll) = (Analysis::new(&model).unwrap(), number % 2 == 0);
        let (rows, units) =
            (analysis.table(Table::Independence, unroll, Notation::Ascii).unwrap(), analysis.units(unroll));
        for ((row, &a), (column, &b)) in itertools::iproduct!(units.iter().enumerate(), units.iter().enumerate()) {
            assert_eq!(rows[row + 1][column + 1], analysis.independence(a, b).unwrap().relation.name(), "{text}");
        }
    }
}

#[test]
fn proofs_hold_in_every_state_and_breaches_are_real() {
    let (mut proved, mut broken) = (0, 0);
    for (text, model) in machines(60) {
        let (analysis, animator) = (Analysis::new(&model).unwrap(), Animator::new(&model));
        let mut space = StateSpace::new(&model, &exhaustive(&model), &[]).unwrap();
        space.explore(300).unwrap();
        let truths =
            space.ids().map(|id| animator.invariant(&space.state(id))).filter(|it| !it.is_empty()).collect_vec();
        for (index, proof) in analysis.invariant().iter().enumerate() {
            match proof {
                Proof::Proved => assert!(truths.iter().all(|truths| truths[index] == Truth::True), "{text}"),
                Proof::Broken(breach) => {
                    assert!(
                        animator.steps(&breach.source, breach.step.action, usize::MAX).steps.contains(&breach.step),
                        "{text}"
                    );
                    assert_eq!(animator.invariant(&breach.step.target)[index], Truth::False, "{text}");
                }
                Proof::Unknown => {}
            }
            proved += usize::from(proof.is_proved());
            broken += usize::from(matches!(proof, Proof::Broken(_)));
        }
        let action = Action::Operation(model.machine().operation_ids().next().unwrap());
        if preserves(&model, action, &model.machine().invariant).unwrap().is_proved() {
            let holds = |state: &_| animator.invariant(state).iter().all(|truth| *truth == Truth::True);
            for state in space.ids().map(|id| space.state(id)).filter(|it| !it.variables().is_empty() && holds(it)) {
                assert!(
                    animator.steps(&state, action, usize::MAX).steps.iter().all(|step| holds(&step.target)),
                    "{text}"
                );
            }
        }
    }
    assert!(proved > 150 && broken > 10, "{proved} proved, {broken} broken");
}
