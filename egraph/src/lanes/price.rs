//! What a term costs the function, given what dies with the root.

use std::collections::VecDeque;

use egret_rules::{InstKind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::draft::{Choice, Drafter, Term};
use crate::cost::describe;

/// At most this many instructions are counted as dying with the root.
const MAX_CONE: usize = 160;

/// They are at most this many instructions below it, beside lane ops.
const MAX_CONE_DEPTH: u32 = 6;

/// Ties go to scalars, which rules can do more with.
const PER_VECTOR: f64 = 1.0 / (1u64 << 22) as f64;

/// A smaller difference in price is an error of rounding.
pub(super) const LEAST_GAIN: f64 = PER_VECTOR / 4.0;

impl Drafter<'_> {
    /// `root`, and the instructions of its block that only it keeps alive.
    pub fn cone(&self, root: ValueId) -> FxHashSet<ValueId> {
        let mut cone: FxHashSet<ValueId> = [root].into_iter().collect();
        let mut lost = FxHashMap::<ValueId, u32>::default();
        let mut pending = VecDeque::from([(root, 0)]);
        while let Some((dying, depth)) = pending.pop_front() {
            let depth = depth + u32::from(!matches!(self.inst(dying).kind, InstKind::Lanes(_)));
            for operand in self.program.body.operands(dying).filter(|_| depth <= MAX_CONE_DEPTH) {
                if self.program.is_here(operand) && self.program.is_mortal(operand) {
                    let lost = lost.entry(operand).or_default();
                    *lost += 1;
                    if *lost == self.program.uses(operand) && cone.len() < MAX_CONE {
                        cone.insert(operand);
                        pending.push_back((operand, depth));
                    }
                }
            }
        }
        cone
    }

    /// The drafts in `term`, and the instructions of the cone that it keeps alive. `None` if it
    /// uses a value that may come from `undef`.
    fn needs(&self, term: Term) -> Option<SmallVec<[Term; 16]>> {
        let mut needed = SmallVec::<[Term; 16]>::new();
        let mut pending: SmallVec<[(Term, bool); 16]> =
            smallvec::smallvec![(term, term != Term::Old(self.root))];
        while let Some((term, is_new_use)) = pending.pop() {
            match term {
                Term::Old(value) if is_new_use && self.program.maybe_undef(value) => return None,
                _ if needed.contains(&term) => continue,
                Term::Old(value) if !self.dies(value) => continue,
                Term::Old(value) => {
                    pending.extend(self.program.body.operands(value).map(|it| (Term::Old(it), false)))
                }
                Term::New(number) => {
                    pending.extend(self.drafts[number as usize].operands.iter().map(|&it| (it, true)))
                }
            }
            needed.push(term);
        }
        self.burn(needed.len() as u32);
        Some(needed)
    }

    /// What the function pays for `term` once the root is gone. Infinite if it may not have it.
    pub fn price(&self, term: Term) -> f64 {
        let Some(needed) = self.needs(term) else { return f64::INFINITY };
        let (mut price, mut taken) = (0.0, Vec::<Choice>::new());
        for &part in &needed {
            let cost = match part {
                Term::Old(value) => self.program.cost(self.strategy, value),
                Term::New(number) => {
                    let draft = &self.drafts[number as usize];
                    for &(value, lane) in &draft.choices {
                        let overlaps =
                            |it: &Choice| it.0 == value && it.1.zip(lane).is_none_or(|(a, b)| a == b);
                        if !self.dies(value)
                            || needed.contains(&Term::Old(value))
                            || taken.iter().any(overlaps)
                        {
                            return f64::INFINITY;
                        }
                        taken.push((value, lane));
                    }
                    let describe = |term| match term {
                        Term::Old(value) => describe(self.inst(value)),
                        Term::New(_) => (self.ty(term), None),
                    };
                    let operands = draft.operands.iter().copied();
                    self.strategy.cost(&self.strategy.sketch(draft.kind, draft.ty, operands, describe))
                }
            };
            price += cost + if self.ty(part).shape == 0 { 0.0 } else { PER_VECTOR };
        }
        price
    }

    /// The first of the cheapest terms that the function may have.
    pub fn cheapest(&self, terms: impl IntoIterator<Item = Option<Term>>) -> Option<Term> {
        let priced = terms.into_iter().flatten().map(|term| (term, self.price(term)));
        let best = priced.reduce(|best, next| if next.1 < best.1 - LEAST_GAIN { next } else { best })?;
        best.1.is_finite().then_some(best.0)
    }
}
