//! Learns a guard: a few small tests that the example passes, and that together turn away every point
//! where the rule is wrong and few where it is right.

use egret_rules::Primitive::*;

use super::bank::Bank;
use super::classes::{BOOL, COUNTING};
use super::draft::Draft;
use super::formula::{Form, Formula, Function, Point};
use super::points::Sampler;

const MAX_TESTS: usize = 5;

/// A guard with one more term must let this much more through.
const PRICE_OF_A_TERM: f64 = 0.045;

/// The search goes on from the best guards so far by each of these weights on the wrong points left.
const CAUTIONS: [f64; 4] = [0.08, 0.2, 0.45, 1.0];

/// At most this many right points are weighed, a bit for each.
pub(super) const RIGHT_POINTS: usize = 128;
pub(super) const BATCH: usize = 64;

const COMPARISONS: [Function; 8] = [
    Function::Plain(Eq),
    Function::Plain(Ult),
    Function::Ule,
    Function::Plain(Slt),
    Function::Sle,
    Function::IsDisjoint,
    Function::IsSubset,
    Function::Not(Eq),
];

const OVERFLOWS: [egret_rules::Primitive; 7] =
    [UaddOverflows, SaddOverflows, SsubOverflows, UshlOverflows, SshlOverflows, UmulOverflows, SmulOverflows];

enum Test {
    /// A function of two entries of the bank, or of the first alone.
    Of(Function, usize, usize),
    Other(Formula),
}

struct Atom {
    test: Test,
    cost: f64,
    /// The right points that pass.
    right: u128,
}

#[derive(Clone)]
struct Conjunction {
    atoms: Vec<usize>,
    cost: f64,
    right: u128,
    wrong: Vec<u64>,
}

pub(super) struct Learner<'a> {
    bank: &'a Bank,
    atoms: Vec<Atom>,
    right_points: usize,
    /// For each batch of wrong points: those that each atom lets pass, and all of them.
    wrong: Vec<(Vec<u64>, u64)>,
}

/// Tests of widths alone. None bounds a width from above, which would tie the rule to the example.
fn tests_of_widths(draft: &Draft) -> Vec<Formula> {
    let width = |class| Form::Width(class).of(COUNTING);
    let number = |number| Form::Literal(number).of(COUNTING);
    let compute = |primitive, a, b| Formula::call(Function::Plain(primitive), COUNTING, [a, b]);
    let (classes, mut tests) = (draft.generic_classes(), Vec::new());
    let mut test = |function, a, b| tests.push(Formula::call(function, BOOL, [a, b]));
    for &a in &classes {
        [1, 2, 3, 4, 7].into_iter().for_each(|least| test(Function::Plain(Ult), number(least), width(a)));
        [2, 8].into_iter().for_each(|step| test(Function::Plain(Eq), compute(Urem, width(a), number(step)), number(0)));
        for &b in classes.iter().filter(|&&b| b != a) {
            let sums = classes.iter().filter(|&&c| c > b && c != a).map(|&c| compute(Add, width(b), width(c)));
            let multiples = [2, 4].map(|factor| compute(Mul, width(b), number(factor)));
            for other in [width(b), compute(Add, width(b), number(1))].into_iter().chain(multiples).chain(sums) {
                test(Function::Plain(Eq), width(a), other.clone());
                test(Function::Plain(Ult), other.clone(), width(a));
                test(Function::Ule, width(a), other.clone());
                test(Function::Ule, other, width(a));
            }
        }
    }
    tests.extend(classes.iter().map(|&class| Formula::call(Function::IsPowerOfTwo, BOOL, [width(class)])));
    tests
}

impl<'a> Learner<'a> {
    /// The operands of a test have up to `size` terms in all.
    pub fn new(draft: &Draft, bank: &'a Bank, sampler: &Sampler, right: &[Point], size: usize) -> Self {
        let (mut atoms, example) = (Vec::new(), &sampler.example);
        for test in tests_of_widths(draft).into_iter().filter(|test| test.evaluate(example) == 1) {
            atoms.push(Atom { cost: test.cost() / 2.0, test: Test::Other(test), right: 0 });
        }
        for class in 0..draft.classes.len() {
            let mut add = |function: Function, a: usize, b: usize| {
                let (first, second) = (&bank.entries[a], &bank.entries[b]);
                let holds = function.apply(example.widths[class], 1, first.values[0], second.values[0]) == 1;
                if holds && first.symbols | second.symbols != 0 {
                    let cost = 1.0 + function.cost() + first.cost + if a == b { 0.0 } else { second.cost };
                    atoms.push(Atom { test: Test::Of(function, a, b), cost, right: 0 });
                }
            };
            for total in 1..=size {
                for &a in bank.level(class, total) {
                    [Function::IsPowerOfTwo, Function::IsLowMask].into_iter().for_each(|it| add(it, a, a));
                }
                let overflows = OVERFLOWS.map(Function::Not).into_iter().filter(|_| total <= 3);
                for (function, first) in COMPARISONS.into_iter().chain(overflows).flat_map(|it| (1..total).map(move |at| (it, at))) {
                    for &a in bank.level(class, first) {
                        let seconds = bank.level(class, total - first).iter();
                        seconds.filter(|&&b| a < b || a > b && !function.is_commutative()).for_each(|&b| add(function, a, b));
                    }
                }
            }
        }
        for (number, (symbol, all)) in draft.symbols.iter().zip(&sampler.derivations).enumerate() {
            for derivation in all.iter().filter(|it| it.cost() > 4.0) {
                let test = Formula::call(Function::Plain(Eq), BOOL, [Form::Symbol(number).of(symbol.class), derivation.clone()]);
                atoms.push(Atom { cost: 1.0 + test.cost(), test: Test::Other(test), right: 0 });
            }
        }
        let mut learner = Self { bank, atoms, right_points: right.len(), wrong: Vec::new() };
        for (batch, shift) in right.chunks(BATCH).zip([0, BATCH]) {
            let passes = learner.passes(batch);
            learner.atoms.iter_mut().zip(passes).for_each(|(atom, bits)| atom.right |= u128::from(bits) << shift);
        }
        learner.atoms.retain(|atom| atom.right != 0);
        learner
    }

    /// For each atom, a bit for each of `points` that passes.
    fn passes(&self, points: &[Point]) -> Vec<u64> {
        let columns = self.bank.columns(points);
        let widths: Vec<Vec<u32>> =
            (0..self.bank.levels.len()).map(|class| points.iter().map(|point| point.widths[class]).collect()).collect();
        let passes = |atom: &Atom| match &atom.test {
            Test::Other(formula) => points.iter().rev().fold(0, |all, point| all << 1 | formula.evaluate(point) as u64),
            &Test::Of(function, a, b) => {
                let (widths, a, b, mut all) = (&widths[self.bank.entries[a].class][..], &columns[a][..], &columns[b][..], 0);
                for at in 0..points.len() {
                    all |= (function.apply(widths[at], 1, a[at], b[at]) as u64) << at;
                }
                all
            }
        };
        self.atoms.iter().map(passes).collect()
    }

    /// Adds up to [`BATCH`] points that a guard must turn away.
    pub fn forbid(&mut self, points: &[Point]) {
        self.wrong.push((self.passes(points), egret_rules::mask(points.len() as u32) as u64));
    }

    fn formula(&self, atom: usize) -> Formula {
        match self.atoms[atom].test {
            Test::Other(ref formula) => formula.clone(),
            Test::Of(function, a, b) if a == b => Formula::call(function, BOOL, [self.bank.formula(a)]),
            Test::Of(function, a, b) => Formula::call(function, BOOL, [a, b].map(|it| self.bank.formula(it))),
        }
    }

    fn extend(&self, old: &Conjunction, atom: usize) -> Conjunction {
        Conjunction {
            atoms: [&old.atoms[..], &[atom]].concat(),
            cost: old.cost + self.atoms[atom].cost,
            right: old.right & self.atoms[atom].right,
            wrong: old.wrong.iter().zip(&self.wrong).map(|(left, batch)| left & batch.0[atom]).collect(),
        }
    }

    /// The best guard that a beam search finds, and the share of the right points that it lets pass.
    pub fn best(&self) -> Option<(Vec<Formula>, f64)> {
        let logarithms: Vec<f64> = (0..=RIGHT_POINTS.max(BATCH * self.wrong.len()) + 1).map(|it| (it as f64).ln()).collect();
        let merit = |right: u128, cost: f64| logarithms[right.count_ones() as usize] - PRICE_OF_A_TERM * cost;
        let (right, wrong) = (egret_rules::mask(self.right_points as u32), self.wrong.iter().map(|batch| batch.1).collect());
        let start = Conjunction { atoms: Vec::new(), cost: 0.0, right, wrong };
        if self.wrong.is_empty() {
            return Some((Vec::new(), 1.0));
        }
        let (mut beam, mut best, mut to_beat) = (vec![start], None, f64::MIN);
        for _ in 0..MAX_TESTS {
            let mut next: Vec<Conjunction> = Vec::new();
            let mut leaders = [[(f64::MIN, 0, 0); 2]; CAUTIONS.len()];
            for (position, old) in beam.iter().enumerate() {
                let before: u32 = old.wrong.iter().map(|bits| bits.count_ones()).sum();
                for (number, atom) in self.atoms.iter().enumerate() {
                    let (score, mut left) = (merit(old.right & atom.right, old.cost + atom.cost), 0);
                    if score <= to_beat {
                        continue;
                    }
                    for batch in 0..self.wrong.len() {
                        left += (old.wrong[batch] & self.wrong[batch].0[number]).count_ones();
                    }
                    if left == 0 {
                        (best, to_beat) = (Some(self.extend(old, number)), score + 1e-9);
                    } else if left < before {
                        for (pair, caution) in leaders.iter_mut().zip(CAUTIONS) {
                            let promise = score - caution * logarithms[left as usize + 1];
                            if promise > pair[0].0 + 1e-9 {
                                *pair = [(promise, position, number), pair[0]];
                            } else if promise > pair[1].0 && promise < pair[0].0 - 1e-9 {
                                pair[1] = (promise, position, number);
                            }
                        }
                    }
                }
            }
            for &(_, position, atom) in leaders.iter().flatten().filter(|leader| leader.0 > f64::MIN) {
                let longer = self.extend(&beam[position], atom);
                if next.iter().all(|other| (other.right, &other.wrong) != (longer.right, &longer.wrong)) {
                    next.push(longer);
                }
            }
            beam = next;
        }
        let atoms = self.needed(best?.atoms);
        let passing = atoms.iter().fold(right, |all, &atom| all & self.atoms[atom].right).count_ones();
        Some((atoms.into_iter().map(|atom| self.formula(atom)).collect(), f64::from(passing) / self.right_points as f64))
    }

    /// A later test may have made an earlier one needless.
    fn needed(&self, mut atoms: Vec<usize>) -> Vec<usize> {
        for atom in atoms.clone() {
            let others: Vec<usize> = atoms.iter().copied().filter(|&other| other != atom).collect();
            if self.wrong.iter().all(|(passes, all)| others.iter().fold(*all, |left, &it| left & passes[it]) == 0) {
                atoms = others;
            }
        }
        atoms
    }
}
