//! Finds the orders in which two ops may touch the same element.
//!
//! The check may report a dependence that no run has, and never misses one. It takes accesses to be in bounds,
//! and affine expressions not to overflow. Start reading at [`Checker::directions`].

mod alias;
mod encode;
mod system;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use egret_ir::{Effect, Module, Op, OpId, ValueId};

pub use alias::Arguments;
use alias::Origin;
pub use encode::is_inside;
use encode::{Encoder, Run};
use system::{Row, System, Work, combine};

use super::{Access, Applied, PREFETCH};

/// The budget of one [`Checker`], in entries of rows.
const MAX_WORK: usize = 1 << 24;
/// An op that holds more ops than this counts as having every effect.
const MAX_OPS: usize = 4096;

/// For each of some loops, how its counter at the first op compares with that at the second.
pub type Direction = Vec<Ordering>;

/// A read or a write, somewhere inside `root`.
#[derive(Clone)]
pub struct Reference {
    pub op: OpId,
    root: OpId,
    pub memory: ValueId,
    pub is_write: bool,
    /// `None` if it may touch any element.
    pub subscripts: Option<Applied>,
}

/// All that `root` and the ops inside it do to memory; `None` if that is unknown.
pub fn references(root: Op) -> Option<Vec<Reference>> {
    let mut all = Vec::new();
    for (count, op) in root.module().walk(root.id()).filter(|op| op.name() != PREFETCH).enumerate() {
        (count < MAX_OPS).then_some(())?;
        let subscripts = Access::of(op).filter(|access| !access.is_vector).map(|access| access.subscripts);
        for effect in op.effects()? {
            let (memory, is_write) = match effect {
                Effect::Read(memory) => (memory, false),
                Effect::Write(memory) | Effect::Free(memory) => (memory, true),
                Effect::Allocate(_) => continue,
                _ => return None,
            };
            let (memory, subscripts) = (op.module().resolved(memory), subscripts.clone());
            all.push(Reference { op: op.id(), root: root.id(), memory, is_write, subscripts });
        }
    }
    Some(all)
}

/// Answers the questions of one transformation, within one budget.
pub struct Checker<'m> {
    module: &'m Module,
    arguments: Arguments,
    work: Work,
}

impl<'m> Checker<'m> {
    pub fn new(module: &'m Module, arguments: Arguments) -> Self {
        Self { module, arguments, work: Work(MAX_WORK) }
    }

    /// The ways that the `counters` may compare when `a` and `b` touch one element, and one of them writes it.
    /// Each pair is a counter around `a` and one around `b`. Values from outside their roots are the same for
    /// both. `None` if the budget is spent.
    pub fn directions(
        &mut self,
        a: &Reference,
        b: &Reference,
        counters: &[[ValueId; 2]],
    ) -> Option<Vec<Direction>> {
        let (module, arguments) = (self.module, self.arguments);
        self.work.spend(4)?;
        if !(a.is_write || b.is_write) || !arguments.may_alias(module, a.memory, b.memory) {
            return Some(Vec::new());
        }
        let runs = [Run { root: a.root, is_second: false }, Run { root: b.root, is_second: true }];
        let mut encoder = Encoder::new(module);
        encoder.reach(module.op(a.op), runs[0]);
        encoder.reach(module.op(b.op), runs[1]);
        // A view that is made inside a loop may be another in each iteration.
        let is_fixed = |memory| {
            !is_inside(module, memory, a.root)
                || arguments.origin(module, memory) == Origin::Allocation(memory)
        };
        if let Some((first, second)) = a.subscripts.as_ref().zip(b.subscripts.as_ref())
            && a.memory == b.memory
            && is_fixed(a.memory)
            && arguments.is_injective(module, a.memory)
        {
            let (first, second) = (encoder.results(first, runs[0]), encoder.results(second, runs[1]));
            first.iter().zip(&second).for_each(|(first, second)| encoder.equate(first, second));
        }
        let mut gaps = Vec::new();
        for pair in counters {
            let (first, second) = (encoder.value(pair[0], runs[0]), encoder.value(pair[1], runs[1]));
            if pair[0] == pair[1] && self.is_private(a, b, pair[0]) {
                encoder.equate(&first, &second);
            }
            gaps.push(combine(&first, &second, -1)?);
        }
        self.work.spend(16 * encoder.parts)?;
        self.refine(encoder.system, &gaps)
    }

    /// Whether both touch a buffer that each iteration of the counter's loop allocates anew.
    fn is_private(&self, a: &Reference, b: &Reference, counter: ValueId) -> bool {
        let module = self.module;
        let [first, second] = [a, b].map(|it| self.arguments.origin(module, it.memory));
        let owner = module.defining_block(counter).and_then(|block| module.owner(module.region_of(block)));
        matches!((first, owner), (Origin::Allocation(buffer), Some(owner)) if first == second && is_inside(module, buffer, owner))
    }

    /// The signs that `gaps` may have together.
    fn refine(&mut self, system: System, gaps: &[Row]) -> Option<Vec<Direction>> {
        let (mut found, mut pending) = (Vec::new(), vec![(system, Direction::new())]);
        while let Some((system, signs)) = pending.pop() {
            self.work.spend(1)?;
            if !system.may_hold(&mut self.work) {
                continue;
            }
            let Some(gap) = gaps.get(signs.len()) else {
                found.push(signs);
                continue;
            };
            for sign in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
                let mut narrowed = system.clone();
                match sign {
                    Ordering::Equal => narrowed.equalities.push(gap.clone()),
                    _ => narrowed.inequalities.push(combine(&[-1], gap, sign as i64)?),
                }
                pending.push((narrowed, [&signs[..], &[sign]].concat()));
            }
        }
        Some(found)
    }

    /// The directions of all dependences inside `root`, each from the earlier iteration to the later.
    pub fn dependences(&mut self, root: Op, counters: &[ValueId]) -> Option<BTreeSet<Direction>> {
        let counters: Vec<_> = counters.iter().map(|&counter| [counter; 2]).collect();
        let (all, mut found) = (references(root)?, BTreeSet::new());
        for (position, a) in all.iter().enumerate() {
            for b in &all[position..] {
                for direction in self.directions(a, b, &counters)? {
                    let reverse = direction.iter().map(|sign| sign.reverse()).collect();
                    found.insert(direction.min(reverse));
                }
            }
        }
        Some(found)
    }
}
