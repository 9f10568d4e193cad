//! Lets a branch or a switch test an earlier value, so that the instruction between can go.

use egret_rules::{InstKind, OpId, Role, ValueId, mask, signed};
use rustc_hash::FxHashMap;

use super::Draft;

/// The latest comparison without flags for each op and pair of operands.
#[derive(Default)]
pub(super) struct Comparisons(FxHashMap<(OpId, ValueId, ValueId), ValueId>);

impl Comparisons {
    pub fn record(&mut self, draft: &Draft, value: ValueId, op: OpId) {
        if opposite_op(draft, op).is_some() && draft.body[value].flags == 0 {
            self.0.insert((op, draft.operand(value, 0), draft.operand(value, 1)), value);
        }
    }

    /// One that is true where `test` is false, and is there at the end of `block`.
    fn opposite(&self, draft: &Draft, test: ValueId, block: u32) -> Option<ValueId> {
        let InstKind::Op(op) = draft.body[test].kind else { return None };
        let (op, a, b) = (opposite_op(draft, op)?, draft.operand(test, 0), draft.operand(test, 1));
        let is_commutative = draft.strategy.library.op(op).is_commutative();
        let found = self.0.get(&(op, b, a)).or(self.0.get(&(op, a, b)).filter(|_| is_commutative))?;
        draft.flow.dominators.dominates(draft.block_of(*found)?, block).then_some(*found)
    }
}

/// The comparison that gives the other answer once the operands are swapped.
fn opposite_op(draft: &Draft, op: OpId) -> Option<OpId> {
    let ops = draft.ops;
    let pairs = [(ops.eq, ops.ne), (ops.ult, ops.ule), (ops.slt, ops.sle)];
    pairs.iter().find_map(|&(a, b)| (op == a).then_some(b).or((op == b).then_some(a)))
}

impl Draft<'_> {
    pub(super) fn simplify_terminator(&mut self, block: u32, comparisons: &Comparisons) -> Option<()> {
        let last = self.terminator(block);
        let is_switch = self.body[last].role == Role::Switch;
        let test = self.body.operands(last).next().filter(|&test| self.block_of(test).is_some())?;
        let successors = &self.body.blocks[block as usize].successors;
        if !is_switch && self.body[last].kind != InstKind::Branch {
            return None;
        }
        if successors.iter().all(|&next| next == successors[0]) {
            let zero = self.number(0, self.body[test].ty);
            self.set_operand(last, 0, zero, "branch-with-one-destination");
        } else if is_switch {
            let (source, cases) = self.cases_before(test, &self.body.blocks[block as usize].cases)?;
            self.body.blocks[block as usize].cases = cases;
            self.set_operand(last, 0, source, "switch-on-operand");
        } else {
            let negated = self.with_constant(test).filter(|it| self.is_op(test, self.ops.xor) && it.1 == 1);
            let opposite = || comparisons.opposite(self, test, block).filter(|_| self.uses(test) == 1);
            let opposite = negated.map(|it| it.0).or_else(opposite)?;
            self.body.blocks[block as usize].successors.swap(0, 1);
            self.set_operand(last, 0, opposite, "branch-on-opposite");
        }
        Some(())
    }

    /// The other operand of a binary op on a constant, the constant, and whether that comes first.
    fn with_constant(&self, value: ValueId) -> Option<(ValueId, u128, bool)> {
        let [a, b] = self.operands(value)[..] else { return None };
        self.bits(b).map(|bits| (a, bits, false)).or(self.bits(a).map(|bits| (b, bits, true)))
    }

    /// The operand of `test`, if that is one to one, and the value of it that gives each of `cases`.
    fn cases_before(&self, test: ValueId, cases: &[u128]) -> Option<(ValueId, Vec<u128>)> {
        let (InstKind::Op(op), ops) = (self.body[test].kind, self.ops) else { return None };
        let wide = mask(self.body[test].ty.scalar.width());
        if op == ops.zext || op == ops.sext {
            let source = self.operand(test, 0);
            let width = self.body[source].ty.scalar.width();
            let extend = |bits| if op == ops.zext { bits } else { signed(bits, width) as u128 & wide };
            let narrow = |&case: &u128| Some(case & mask(width)).filter(|&bits| extend(bits) == case);
            return Some((source, cases.iter().map(narrow).collect::<Option<_>>()?));
        }
        let (source, constant, is_first) = self.with_constant(test)?;
        let undo = |&case: &u128| match op {
            _ if op == ops.xor => Some(case ^ constant),
            _ if op == ops.add => Some(case.wrapping_sub(constant) & wide),
            _ if op == ops.sub && is_first => Some(constant.wrapping_sub(case) & wide),
            _ => (op == ops.sub).then_some(case.wrapping_add(constant) & wide),
        };
        Some((source, cases.iter().map(undo).collect::<Option<_>>()?))
    }
}
