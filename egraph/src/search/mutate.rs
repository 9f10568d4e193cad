//! Proposals that keep the window's ops but for one, which gives way to something that is there already.
//! That finds an op whose effect nobody sees: its bits are masked off, or it is in an arm that knows its value.

use smallvec::SmallVec;

use super::Recipe;
use super::formula::Formula;
use super::propose::Goal;
use super::samples::{Samples, members, ones};
use super::window::{Form, Part, Shape};

/// How many mutants of one window are run on the samples.
const MAX_MUTANTS: usize = 96;

/// The cheapest that gives the goal, with the instructions that it leaves of the dying ones.
pub(super) fn cheapest(formula: &mut Formula, samples: &mut Samples, goal: &Goal) -> Option<(u32, Recipe)> {
    let shape = formula.shape;
    let mut best: Option<(u32, Recipe)> = None;
    let mut budget = 0..MAX_MUTANTS;
    for victim in (0..shape.root).rev().filter(|victim| shape.dying >> victim & 1 == 1) {
        let (width, own) = (shape.parts[victim].width, samples.signature(formula, &formula.values[victim]));
        let mut faults = |recipe: &Recipe| {
            let value = formula.add(recipe);
            let given = samples.signature(formula, &value);
            let mut wrong = members(goal.matters);
            wrong.find(|&sample| given.bits[sample] != goal.bits[sample] || given.poison >> sample & 1 == 1)
        };
        let constant = |bits| Heir::Constant(bits & ones(width.into()));
        // Where 0 will not do, the victim's value is seen, so no other constant can.
        let seen = faults(&replace(shape, victim, constant(0), false).1).map_or(0, |sample| own.bits[sample]);
        let below = shape.parts[victim].operands().flat_map(|it| shape.parts[it].operands().chain([it]));
        let parts = below.filter(|&it| shape.parts[it].width == width).map(Heir::Part);
        for heir in [constant(seen), constant(u64::MAX)].into_iter().chain(parts) {
            let (cost, plain) = replace(shape, victim, heir, false);
            let is_better = cost < best.as_ref().map_or(shape.dying.count_ones(), |best| best.0);
            if is_better && budget.next().is_some() && faults(&plain).is_none() {
                let flagged = replace(shape, victim, heir, true).1;
                best = Some((cost, if faults(&flagged).is_none() { flagged } else { plain }));
            }
        }
    }
    best
}

#[derive(Clone, Copy)]
enum Heir {
    Part(usize),
    Constant(u64),
}

/// The root with `heir` for `victim`, and its cost.
fn replace(shape: &Shape, victim: usize, heir: Heir, keeps_flags: bool) -> (u32, Recipe) {
    let (mut parts, mut kept) = (Vec::new(), 0);
    let mut numbers: SmallVec<[usize; 32]> = (0..=shape.root).collect();
    numbers[victim] = match heir {
        Heir::Part(number) => number,
        Heir::Constant(bits) => {
            parts.push(Part { form: Form::Constant(bits), width: shape.parts[victim].width });
            shape.parts.len()
        }
    };
    let constants = parts.len();
    for (number, part) in shape.parts[..=shape.root].iter().enumerate().skip(victim + 1) {
        if let Form::Op(op, flags, _) = part.form
            && part.operands().any(|operand| numbers[operand] != operand)
        {
            kept = part.operands().fold(kept, |kept, operand| kept | shape.kept_by(numbers[operand]));
            let operands = part.operands().map(|operand| numbers[operand] as u16).collect();
            numbers[number] = shape.parts.len() + parts.len();
            parts.push(Part { form: Form::Op(op, if keeps_flags { flags } else { 0 }, operands), ..*part });
        }
    }
    ((parts.len() - constants) as u32 + kept.count_ones(), Recipe { parts, result: numbers[shape.root] })
}
