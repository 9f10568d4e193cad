//! Every registered strategy against brute force.

use super::{Costs, WHOLE_COSTS, graphs, optimum};
use crate::{Budget, Error, STRATEGIES};

const COMPLETE: [&str; 3] = ["ilp", "exact", "auto"];

/// `tolerance` allows for the rounding in the brute force's own sums.
fn hold_to_brute_force(count: u64, costs: &[Costs], tolerance: f64) {
    for (seed, problem) in graphs(count, costs) {
        let least = optimum(&problem);
        for strategy in STRATEGIES {
            let found = problem.extract(strategy.extractor, Budget::unlimited());
            let context = format!("{}, seed {seed}: {found:?}, but the optimum is {least:?}", strategy.name);
            let (Ok(found), Some(least)) = (&found, least) else {
                assert!(least.is_none() && matches!(found, Err(Error::NoTerm(_))), "{context}");
                continue;
            };
            assert!(found.lower_bound <= least + tolerance && least <= found.dag + tolerance, "{context}");
            assert!(found.optimal || !COMPLETE.contains(&strategy.name), "{context}");
        }
    }
}

#[test]
fn whole_costs_of_both_signs() {
    hold_to_brute_force(1500, &WHOLE_COSTS, 0.0);
}

#[test]
fn decimal_and_arbitrary_costs() {
    let costs: [Costs; 2] = [|random| f64::from(random.i16(-100..2000)) / 1000.0, |random| random.f64()];
    hold_to_brute_force(300, &costs, 1e-12);
}

#[test]
fn differences_far_below_a_solvers_tolerance() {
    let costs: [Costs; 2] = [
        |random| 1.0 + f64::from(random.u8(..4)) / 2f64.powi(40),
        |random| f64::from(random.u8(..3)) * 1e13 + f64::from(random.u8(..4)),
    ];
    hold_to_brute_force(300, &costs, 0.0);
}

#[test]
fn a_search_that_is_cut_short_claims_nothing_false_and_repeats_itself() {
    let mut unproved = 0;
    for (seed, problem) in graphs(600, &WHOLE_COSTS) {
        let Some(least) = optimum(&problem) else { continue };
        for strategy in STRATEGIES {
            let run = || problem.extract(strategy.extractor, Budget::work(seed % 64 * 60)).unwrap();
            let found = run();
            assert!(found.lower_bound <= least && least <= found.dag, "{}, seed {seed}", strategy.name);
            assert_eq!(found, run(), "{}, seed {seed}", strategy.name);
            unproved += usize::from(strategy.name == "auto" && !found.optimal);
        }
    }
    assert!(unproved > 20, "the budgets are too large to cut anything short");
}
