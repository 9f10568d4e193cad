//! The conditions that hold at a place, because a branch on them or an assumption of them dominates it.
//!
//! Both are undefined on poison, so such a condition is not poison there. What follows from it is used
//! only to replace an instruction at that place, and never enters the e-graph.

use egret_rules::{InstKind, Library, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::window::is_open;
use crate::edit::Flow;
use crate::program::Program;

/// A condition is filed under this many of the values that it is made of.
const MAX_SUBJECTS: usize = 10;

/// Of the conditions about one value, only the latest are kept.
const MAX_PER_SUBJECT: usize = 6;

#[derive(Clone, Copy)]
struct Known {
    condition: ValueId,
    truth: bool,
    /// It holds in what has yet to be read of this block, and in all that the block dominates.
    block: u32,
}

#[derive(Default)]
pub(super) struct Conditions {
    by_subject: FxHashMap<ValueId, SmallVec<[Known; 2]>>,
}

impl Conditions {
    /// Learns from the one edge into `block`, if it has but one. Blocks come dominators first.
    pub fn enter(&mut self, program: &Program, library: &Library, flow: &Flow, block: u32) {
        let &[from] = &flow.predecessors[block as usize][..] else { return };
        let (body, source) = (&*program.body, &program.body.blocks[from as usize]);
        let branch = source.insts.last().filter(|&&last| body[last].kind == InstKind::Branch);
        if let (Some(condition), &[then, otherwise]) =
            (branch.and_then(|&branch| body.operands(branch).next()), &source.successors[..])
            && then != otherwise
        {
            self.learn(program, library, flow, Known { condition, truth: block == then, block });
        }
    }

    /// Learns from `value`, which was just read, if it is an assumption.
    pub fn pass(&mut self, program: &Program, library: &Library, flow: &Flow, value: ValueId, block: u32) {
        if program.body[value].kind == InstKind::Assume {
            for condition in program.body.operands(value) {
                self.learn(program, library, flow, Known { condition, truth: true, block });
            }
        }
    }

    fn learn(&mut self, program: &Program, library: &Library, flow: &Flow, known: Known) {
        let body = &*program.body;
        if program.maybe_undef(known.condition) || body[known.condition].kind.is_literal() {
            return;
        }
        let mut subjects: SmallVec<[ValueId; MAX_SUBJECTS]> = smallvec::smallvec![known.condition];
        let mut next = 0;
        while let Some(&subject) = subjects.get(next) {
            for operand in body.operands(subject).filter(|_| is_open(body, library, subject)) {
                if subjects.len() < MAX_SUBJECTS
                    && !body[operand].kind.is_literal()
                    && !subjects.contains(&operand)
                {
                    subjects.push(operand);
                }
            }
            next += 1;
        }
        for subject in subjects {
            // In a preorder walk, a block that does not dominate this one never dominates a later one.
            let filed = self.by_subject.entry(subject).or_default();
            filed.retain(|earlier| flow.dominators.dominates(earlier.block, known.block));
            if filed.len() == MAX_PER_SUBJECT {
                filed.remove(0);
            }
            filed.push(known);
        }
    }

    /// The conditions that hold at this point of `block` and depend on `subject`, latest first.
    pub fn about(&self, subject: ValueId, flow: &Flow, block: u32) -> impl Iterator<Item = (ValueId, bool)> {
        let filed = self.by_subject.get(&subject).into_iter().flatten().rev();
        filed
            .filter(move |known| flow.dominators.dominates(known.block, block))
            .map(|it| (it.condition, it.truth))
    }
}
