//! Learns a guard: a few small tests that the example passes, and that together turn away every point
//! where the rule is wrong and few where it is right.

use egret_rules::Primitive::{self, *};
use egret_rules::mask;

use super::bank::Bank;
use super::classes::{BOOL, COUNTING};
use super::conjunction::{Atom, Table};
use super::draft::Draft;
use super::formula::{Form, Formula, Function, Point};
use super::points::Sampler;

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

const OVERFLOWS: [Primitive; 7] =
    [UaddOverflows, SaddOverflows, SsubOverflows, UshlOverflows, SshlOverflows, UmulOverflows, SmulOverflows];

enum Test {
    /// A function of two entries of the bank, or of the first alone.
    Of(Function, usize, usize),
    Other(Formula),
}

pub(super) struct Learner<'a> {
    bank: &'a Bank,
    /// One for each atom of the table.
    tests: Vec<Test>,
    table: Table,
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
        [2, 8]
            .into_iter()
            .for_each(|step| test(Function::Plain(Eq), compute(Urem, width(a), number(step)), number(0)));
        for &b in classes.iter().filter(|&&b| b != a) {
            let sums =
                classes.iter().filter(|&&c| c > b && c != a).map(|&c| compute(Add, width(b), width(c)));
            let multiples = [2, 4].map(|factor| compute(Mul, width(b), number(factor)));
            for other in
                [width(b), compute(Add, width(b), number(1))].into_iter().chain(multiples).chain(sums)
            {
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
            atoms.push((test.cost() / 2.0, Test::Other(test)));
        }
        for class in 0..draft.classes.len() {
            let mut add = |function: Function, a: usize, b: usize| {
                let (first, second) = (&bank.entries[a], &bank.entries[b]);
                let holds = function.apply(example.widths[class], 1, first.values[0], second.values[0]) == 1;
                if holds && (first.reads_symbol || second.reads_symbol) {
                    let cost = 1.0 + function.cost() + first.cost + if a == b { 0.0 } else { second.cost };
                    atoms.push((cost, Test::Of(function, a, b)));
                }
            };
            for total in 1..=size {
                for &a in bank.level(class, total) {
                    [Function::IsPowerOfTwo, Function::IsLowMask].into_iter().for_each(|it| add(it, a, a));
                }
                let overflows = OVERFLOWS.map(Function::Not).into_iter().filter(|_| total <= 3);
                for (function, first) in
                    COMPARISONS.into_iter().chain(overflows).flat_map(|it| (1..total).map(move |at| (it, at)))
                {
                    for &a in bank.level(class, first) {
                        let seconds = bank.level(class, total - first).iter();
                        seconds
                            .filter(|&&b| a < b || a > b && !function.is_commutative())
                            .for_each(|&b| add(function, a, b));
                    }
                }
            }
        }
        for (number, (symbol, all)) in draft.symbols.iter().zip(&sampler.derivations).enumerate() {
            for derivation in all.iter().filter(|it| it.cost() > 4.0) {
                let test = Formula::call(
                    Function::Plain(Eq),
                    BOOL,
                    [Form::Symbol(number).of(symbol.class), derivation.clone()],
                );
                atoms.push((1.0 + test.cost(), Test::Other(test)));
            }
        }
        let (costs, tests): (Vec<f64>, _) = atoms.into_iter().unzip();
        let atoms = costs.into_iter().map(|cost| Atom { cost, right: 0 }).collect();
        let mut learner =
            Self { bank, tests, table: Table { atoms, right: mask(right.len() as u32), wrong: Vec::new() } };
        for (batch, shift) in right.chunks(BATCH).zip([0, BATCH]) {
            let passes = learner.passes(batch);
            learner
                .table
                .atoms
                .iter_mut()
                .zip(passes)
                .for_each(|(atom, bits)| atom.right |= u128::from(bits) << shift);
        }
        learner
    }

    /// For each atom, a bit for each of `points` that passes.
    fn passes(&self, points: &[Point]) -> Vec<u64> {
        let columns = self.bank.columns(points);
        let widths: Vec<Vec<u32>> = (0..self.bank.levels.len())
            .map(|class| points.iter().map(|point| point.widths[class]).collect())
            .collect();
        let passes = |test: &Test| match test {
            Test::Other(formula) => {
                points.iter().rev().fold(0, |all, point| all << 1 | formula.evaluate(point) as u64)
            }
            &Test::Of(function, a, b) => {
                let (widths, a, b, mut all) =
                    (&widths[self.bank.entries[a].class][..], &columns[a][..], &columns[b][..], 0);
                for at in 0..points.len() {
                    all |= (function.apply(widths[at], 1, a[at], b[at]) as u64) << at;
                }
                all
            }
        };
        self.tests.iter().map(passes).collect()
    }

    /// Adds up to [`BATCH`] points that a guard must turn away.
    pub fn forbid(&mut self, points: &[Point]) {
        self.table.wrong.push((self.passes(points), mask(points.len() as u32) as u64));
    }

    fn formula(&self, atom: usize) -> Formula {
        match self.tests[atom] {
            Test::Other(ref formula) => formula.clone(),
            Test::Of(function, a, b) if a == b => Formula::call(function, BOOL, [self.bank.formula(a)]),
            Test::Of(function, a, b) => Formula::call(function, BOOL, [a, b].map(|it| self.bank.formula(it))),
        }
    }

    /// The best guard that was found, and the share of the right points that it lets pass.
    pub fn best(&self) -> Option<(Vec<Formula>, f64)> {
        let (atoms, passing) = self.table.best()?;
        Some((atoms.into_iter().map(|atom| self.formula(atom)).collect(), passing))
    }
}
