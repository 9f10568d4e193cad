//! Finds expressions for the constants of the right side.
//!
//! Many expressions give the example's constant. At narrow widths the right constants can be found
//! by trying them all, and the expression that agrees with those most often is the likely one.

use egret_rules::mask;
use rustc_hash::FxHashSet;

use super::bank::Bank;
use super::classes::BOOL;
use super::draft::{Draft, Hole};
use super::formula::{Formula, Point};
use super::points::Sampler;
use super::tester::{GLANCE, Label, Tester};

/// The expressions that are tried for one hole, and their size.
const CANDIDATES: usize = 2500;
const MAX_SIZE: usize = 7;

/// The search stops at this many points where some constants make the rule right, or this many in all.
const ENOUGH_POINTS: usize = 120;
const MAX_POINTS: usize = 900;

/// The values of all holes are tried at a point if they have at most this many bits.
const ALL_BITS: u32 = 8;

/// A second search for expressions keeps only those that suit most of this many points.
const TELLING_POINTS: usize = 12;

/// How many combinations of the best expressions are compared.
const COMBINATIONS: usize = 400;

/// An expression with one more term must be right this much more often.
const PRICE_OF_A_TERM: f64 = 0.12;

/// A point, with values of the holes that make the rule right there.
pub(super) struct Solved {
    pub point: Point,
    solutions: Vec<Vec<u128>>,
}

/// The best ways to fill the holes, best first, and the points that they were judged at.
pub(super) fn fill(
    draft: &Draft,
    bank: &Bank,
    sampler: &mut Sampler,
    tester: &mut Tester,
    wanted: Label,
) -> (Vec<Vec<Formula>>, Vec<Solved>) {
    let matches = |hole: &Hole, filter: &dyn Fn(&Formula) -> bool| {
        let is_fit = |formula: &Formula| {
            let may_vary = draft.classes[formula.class].is_generic || formula.reads(&|_| true);
            may_vary && !formula.reads(&|it| draft.symbols[it].fact.is_some()) && filter(formula)
        };
        let size = if hole.formula.class == BOOL { 0 } else { MAX_SIZE };
        bank.matches((hole.formula.class, hole.example), size, CANDIDATES, &is_fit)
    };
    let or_literal = |hole: &Hole| [matches(hole, &|_| true), vec![hole.formula.clone()]].concat();
    let candidates: Vec<Vec<Formula>> = draft.holes.iter().map(or_literal).collect();
    let solved = solve(&candidates, sampler, tester, wanted);
    let kept = (COMBINATIONS as f64).powf(1.0 / draft.holes.len().max(2) as f64) as usize;
    let mut combinations = vec![Vec::new()];
    for (hole, mut all) in candidates.into_iter().enumerate() {
        // So many expressions give a small number that the right one may not be among the first.
        let mut telling: Vec<&Solved> = solved.iter().collect();
        telling.sort_by_key(|solved| solved.solutions.len());
        let is_mostly_right = |formula: &Formula| {
            let misses = telling.iter().take(TELLING_POINTS).filter(|solved| !solved.allows(hole, formula));
            misses.take(TELLING_POINTS / 3 + 1).count() <= TELLING_POINTS / 3
        };
        if all.len() > CANDIDATES && !all.iter().any(is_mostly_right) {
            all.extend(matches(&draft.holes[hole], &is_mostly_right));
        }
        let best = rank(hole, all, &solved, kept);
        let longer = combinations
            .iter()
            .flat_map(|front| best.iter().map(move |last| [&front[..], std::slice::from_ref(last)].concat()));
        combinations = longer.collect();
    }
    let score = |formulas: Vec<Formula>| {
        let is_right = |solved: &&Solved| {
            let values: Vec<u128> = formulas.iter().map(|formula| formula.evaluate(&solved.point)).collect();
            solved.solutions.contains(&values) || tester.label_with(&solved.point, &values, GLANCE) >= wanted
        };
        let hits = solved.iter().filter(is_right).map(Solved::weight).sum();
        (merit(hits, formulas.iter().map(Formula::cost).sum()), formulas)
    };
    let mut scored: Vec<_> = combinations.into_iter().map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    (scored.into_iter().map(|(_, formulas)| formulas).collect(), solved)
}

impl Solved {
    fn allows(&self, hole: usize, formula: &Formula) -> bool {
        let value = formula.evaluate(&self.point);
        self.solutions.iter().any(|tuple| tuple[hole] == value)
    }

    /// A point where anything goes says little.
    fn weight(&self) -> f64 {
        (self.solutions.len() as f64).sqrt().recip()
    }
}

fn merit(hits: f64, cost: f64) -> f64 {
    (hits + 0.1).ln() - PRICE_OF_A_TERM * cost
}

fn solve(
    candidates: &[Vec<Formula>],
    sampler: &mut Sampler,
    tester: &mut Tester,
    wanted: Label,
) -> Vec<Solved> {
    let (mut solved, mut seen): (Vec<Solved>, _) = (Vec::new(), FxHashSet::default());
    for turn in 0..MAX_POINTS {
        let point = match turn % 3 {
            0 if !solved.is_empty() && turn > ENOUGH_POINTS => {
                let earlier = sampler.random.usize(..solved.len());
                sampler.near(&solved[earlier].point)
            }
            _ => sampler.at(sampler.typical[turn % sampler.typical.len()].clone()),
        };
        if !seen.insert(point.clone()) {
            continue;
        }
        let widths: Vec<u32> = candidates.iter().map(|all| point.widths[all[0].class]).collect();
        let mut tuples: Vec<Vec<u128>> = Vec::new();
        if widths.iter().sum::<u32>() <= ALL_BITS {
            let split = |all: u128| {
                widths
                    .iter()
                    .scan(all, |rest, &width| Some(std::mem::replace(rest, *rest >> width) & mask(width)))
                    .collect()
            };
            tuples.extend((0..1 << widths.iter().sum::<u32>()).map(split));
        } else {
            for turn in 0..1 << ALL_BITS {
                let likely = |all: &Vec<Formula>| {
                    all[sampler.random.usize(..all.len().min(1 + turn * turn / 128))].evaluate(&point)
                };
                tuples.push(candidates.iter().map(likely).collect());
            }
            tuples.sort_unstable();
            tuples.dedup();
        }
        let mut solutions = Vec::new();
        for tuple in tuples {
            match tester.label_with(&point, &tuple, GLANCE) {
                Label::Wrong => {}
                label if label < wanted => break,
                _ => solutions.push(tuple),
            }
        }
        solved.extend((!solutions.is_empty()).then_some(Solved { point, solutions }));
        if solved.len() == ENOUGH_POINTS {
            break;
        }
    }
    solved
}

/// The `count` expressions for one hole that are most often part of a solution.
fn rank(hole: usize, candidates: Vec<Formula>, solved: &[Solved], count: usize) -> Vec<Formula> {
    let possible: Vec<FxHashSet<u128>> =
        solved.iter().map(|it| it.solutions.iter().map(|tuple| tuple[hole]).collect()).collect();
    let weights: Vec<f64> = possible.iter().map(|values| (values.len() as f64).sqrt().recip()).collect();
    let score = |formula: Formula| {
        let hit =
            |at: usize| Some(formula.evaluate(&solved[at].point)).filter(|it| possible[at].contains(it));
        let hits: Vec<Option<u128>> = (0..solved.len()).map(hit).collect();
        let total =
            hits.iter().zip(&weights).filter(|(hit, _)| hit.is_some()).map(|(_, weight)| weight).sum();
        (merit(total, formula.cost()), hits, formula)
    };
    let mut scored: Vec<_> = candidates.into_iter().map(score).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = FxHashSet::default();
    scored
        .into_iter()
        .filter_map(|(_, hits, formula)| seen.insert(hits).then_some(formula))
        .take(count)
        .collect()
}
