//! Draws the types and constants that a draft is tried at. Most are narrow, and most resemble the example.

use egret_rules::Primitive::{Ashr, Lshr, Shl};
use egret_rules::{Library, mask};
use fastrand::Rng;

use super::bank::{Bank, mentions};
use super::draft::{Draft, Kind, Symbol};
use super::formula::{Form, Formula, Point, Widths};
use super::tester::{Tester, draw};

/// Wide enough to show how constants relate, and narrow enough to try nearly all inputs.
const TYPICAL: [u32; 7] = [4, 4, 5, 5, 6, 6, 8];

/// For the narrower of several types.
const SMALL: [u32; 8] = [2, 3, 3, 4, 4, 5, 6, 8];

/// Where a guard that fits the typical widths may fail.
const UNUSUAL: [u32; 14] = [1, 1, 2, 2, 3, 3, 4, 7, 8, 9, 11, 16, 32, 64];

/// For ops that need whole bytes, and for drafts with a wide type that is fixed.
const WIDE: [u32; 6] = [16, 16, 24, 32, 48, 64];

const PROBES: usize = 14;
const SETTINGS: usize = 40;

/// For each symbol, how many ways to compute it from the others are kept, and how large they may be.
const DERIVATIONS: usize = 40;
const DERIVATION_SIZE: usize = 5;

pub(super) struct Sampler {
    pub random: Rng,
    pub example: Point,
    pub typical: Vec<Widths>,
    unusual: Vec<Widths>,
    classes: Vec<usize>,
    /// For each symbol, whether it is the amount of a shift.
    is_amount: Vec<bool>,
    /// For each symbol, expressions over the others that give it in the example.
    pub derivations: Vec<Vec<Formula>>,
    /// The example, and points that tell different expressions apart.
    pub probes: Vec<Point>,
}

fn is_amount(library: &Library, draft: &Draft, symbol: usize) -> bool {
    let shifts = draft.ops().filter(|&(_, op, _)| mentions(library.op(op).value(), &[Shl, Lshr, Ashr]));
    let mut amounts = shifts.filter_map(|(part, ..)| draft.parts[part].operands.last());
    amounts.any(
        |&amount| matches!(&draft.parts[amount].kind, Kind::Constant(it) if it.form == Form::Symbol(symbol)),
    )
}

impl Sampler {
    /// Also returns the expressions over the draft's symbols.
    pub fn new(library: &Library, draft: &Draft, tester: &mut Tester) -> (Self, Bank) {
        let (mut random, example, generic) = (Rng::with_seed(1), draft.example(), draft.generic_classes());
        let mut settings = |pool: &[u32], least: u32| {
            let mut found = Vec::new();
            for turn in 0..SETTINGS * 30 {
                let mut widths = example.widths.clone();
                generic.iter().for_each(|&class| widths[class] = pool[random.usize(..pool.len())]);
                // Every other one has the example's proportions, if there are such.
                let (widest, scale) = (
                    |widths: &Widths| generic.iter().map(|&it| widths[it]).max().unwrap_or(least),
                    widths.clone(),
                );
                if turn % 2 == 0 && generic.len() > 1 {
                    let scaled =
                        |class: usize| example.widths[class] * widest(&scale) / widest(&example.widths);
                    generic.iter().for_each(|&class| widths[class] = scaled(class).max(1));
                }
                if found.len() < SETTINGS && widest(&widths) >= least && tester.is_well_typed(&widths) {
                    found.push(widths);
                }
            }
            found
        };
        let mut typical = settings(if generic.len() > 1 { &SMALL } else { &TYPICAL }, TYPICAL[0]);
        let mut unusual = settings(&UNUSUAL, 1);
        if typical.is_empty() {
            typical = settings(&WIDE, 1);
        }
        typical.extend(typical.is_empty().then(|| example.widths.clone()));
        unusual.push(example.widths.clone());
        let classes = draft.symbols.iter().map(|symbol| symbol.class).collect();
        let (derivations, probes) = (vec![Vec::new(); draft.symbols.len()], vec![example.clone()]);
        let is_amount = (0..draft.symbols.len()).map(|symbol| is_amount(library, draft, symbol)).collect();
        let mut sampler = Self { random, example, typical, unusual, classes, is_amount, derivations, probes };
        for turn in 0..PROBES {
            let pool = if turn % 4 == 0 { &sampler.unusual } else { &sampler.typical };
            let widths = pool[sampler.random.usize(..pool.len())].clone();
            let probe = sampler.at(widths);
            sampler.probes.push(probe);
        }
        let bank = Bank::new(library, draft, &sampler.probes, &[], 4);
        let derive = |(number, symbol): (usize, &Symbol)| {
            let is_of_others = |formula: &Formula| !formula.reads(&|other| other == number);
            bank.matches((symbol.class, symbol.example), DERIVATION_SIZE, DERIVATIONS, &is_of_others)
        };
        sampler.derivations = draft.symbols.iter().enumerate().map(derive).collect();
        (sampler, bank)
    }

    pub fn point(&mut self) -> Point {
        let pool = if self.random.u8(..4) == 0 { &self.unusual } else { &self.typical };
        let widths = pool[self.random.usize(..pool.len())].clone();
        self.at(widths)
    }

    pub fn at(&mut self, widths: Widths) -> Point {
        let mut point = Point { widths, values: self.example.values.iter().map(|_| 0).collect() };
        (0..self.classes.len()).for_each(|symbol| point.values[symbol] = self.value(symbol, &point));
        self.derive(&mut point);
        point
    }

    /// `point` with one symbol drawn again.
    pub fn near(&mut self, point: &Point) -> Point {
        let mut point = point.clone();
        if !self.classes.is_empty() {
            let symbol = self.random.usize(..self.classes.len());
            point.values[symbol] = self.value(symbol, &point);
            self.derive(&mut point);
        }
        point
    }

    /// A rule that needs an equation among its constants holds at few points that are drawn blindly.
    fn derive(&mut self, point: &mut Point) {
        while !self.classes.is_empty() && self.random.u8(..5) < 2 {
            let symbol = self.random.usize(..self.classes.len());
            let (all, most) = (&self.derivations[symbol], self.random.usize(1..=DERIVATIONS));
            if !all.is_empty() {
                point.values[symbol] = all[self.random.usize(..most.min(all.len()))].evaluate(point);
            }
        }
    }

    /// Mostly of the example's shape: a shift amount, one bit, or a run of bits.
    fn value(&mut self, symbol: usize, point: &Point) -> u128 {
        let (class, example) = (self.classes[symbol], self.example.values[symbol]);
        let (width, own_width, random) = (point.widths[class], self.example.widths[class], &mut self.random);
        let (position, other) = (random.u32(..width), random.u32(..=width));
        let is_run =
            |bits: u128| bits != 0 && (bits >> bits.trailing_zeros()).wrapping_add(1).is_power_of_two();
        let inverse = !example & mask(own_width);
        let value = match random.u8(..8) {
            0..=5 if self.is_amount[symbol] => position.into(),
            0 if example <= own_width.into() => position.into(),
            2..=4 if example.is_power_of_two() => 1 << position,
            2..=4 if inverse.is_power_of_two() && random.bool() => !(1 << position),
            2..=4 if is_run(example) && example & 1 == 1 => mask(other),
            2..=4 if is_run(inverse) && inverse & 1 == 1 => !mask(position),
            2..=4 if is_run(example) => mask(other) << position,
            5 => draw(random, width, &point.values),
            _ => random.u128(..),
        };
        value & mask(width)
    }
}
