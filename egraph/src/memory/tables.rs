//! Turns a test of an entry in a constant table into a test of its index.

use egret_rules::{Inst, InstKind, Scalar, ValueId, mask};
use smallvec::SmallVec;

use super::accesses::Walk;
use super::bytes;
use super::places::Place;
use crate::control::{Values, evaluate};

/// A table with more entries is left alone.
const MAX_ENTRIES: usize = 256;

/// One test of the index tells apart at most this many runs of entries.
const MAX_RUNS: usize = 3;

/// At most this many ops lead from the load to the test.
const MAX_OPS: usize = 3;

impl Walk<'_, '_> {
    /// Applies where the entries that pass `test` are a run, or all but a run.
    pub(super) fn test_index(&mut self, test: ValueId) -> Option<()> {
        let (ops, load) = self.ops_on_load(test)?;
        let (index, first, stride) = self.entries(self.draft.operand(load, 0))?;
        let (draft, ty) = (&*self.draft, self.draft.body[index].ty);
        let data = bytes::data(draft, first)?;
        let size = draft.body.storage.size_of(draft.body[load].ty)? as usize;
        let count = data.len().checked_sub(size)? / stride + 1;
        // No entry comes before the first, and the index can name each.
        let is_whole = (first.offset as usize) < stride && count as u128 <= mask(ty.scalar.width() - 1);
        (is_whole && count <= MAX_ENTRIES).then_some(())?;
        let passes = |found: Inst| {
            let result = ops.iter().rev().try_fold(found, |found, &op| {
                let operand = |it| if draft.block_of(it).is_some() { &found } else { &draft.body[it] };
                evaluate(
                    draft,
                    &draft.body[op],
                    &draft.body.operands(op).map(operand).collect::<SmallVec<[_; 3]>>(),
                )
            })?;
            Some(result.kind == InstKind::Constant(1))
        };
        // Neighbours are often equal, and most tables have too many runs, which shows early.
        let (mut runs, mut starts_true) = (SmallVec::<[usize; MAX_RUNS]>::new(), false);
        let mut last: Option<(&[Option<u8>], bool)> = None;
        for entry in (0..count).map(|entry| &data[entry * stride..][..size]) {
            let answer = match last {
                Some((before, answer)) if before == entry => answer,
                _ => passes(bytes::constant(draft, draft.body[load].ty, |at| entry[at as usize])?)?,
            };
            starts_true |= answer && runs.is_empty();
            if last.replace((entry, answer)).is_none_or(|(_, before)| before != answer) {
                (runs.len() < MAX_RUNS).then(|| runs.push(0))?;
            }
            *runs.last_mut()? += 1;
        }
        let vocabulary = draft.ops;
        let (index, limit, is_below) = match runs[..] {
            [_] => {
                let answer = self.draft.truth(starts_true);
                self.draft.replace(test, answer, "test-of-table");
                return Some(());
            }
            [limit, _] => (index, limit, starts_true),
            [start, length, _] => {
                let operands = [index, self.draft.number(start as u128, ty)];
                let moved = Inst::new(InstKind::Op(vocabulary.sub), ty, operands);
                (self.draft.insert(moved, (self.block, test), test), length, !starts_true)
            }
            _ => return None,
        };
        let limit = self.draft.number(limit as u128, ty);
        let (op, operands) =
            if is_below { (vocabulary.ult, [index, limit]) } else { (vocabulary.ule, [limit, index]) };
        let inst = Inst::new(InstKind::Op(op), Scalar::BOOL.into(), operands);
        self.draft.rewrite(test, self.block, inst, "test-of-table");
        Some(())
    }

    /// The ops from `test` down to a load, if each has only constants beside, and the load no other use.
    fn ops_on_load(&self, test: ValueId) -> Option<(Values, ValueId)> {
        let (mut ops, mut value) = (Values::new(), test);
        while let InstKind::Op(_) = self.draft.body[value].kind {
            ops.push(value);
            let mut variables = self.draft.body.operands(value).filter(|&it| self.draft.bits(it).is_none());
            let (Some(only), None) = (variables.next(), variables.next()) else { return None };
            value = (self.draft.uses(only) == 1 && ops.len() <= MAX_OPS).then_some(only)?;
        }
        (self.draft.body[value].kind == InstKind::Load).then_some((ops, value))
    }

    /// The index in `pointer`, the place of entry 0, and the bytes from one entry to the next. The
    /// offset cannot wrap, so only the index of an entry reaches it.
    fn entries(&self, pointer: ValueId) -> Option<(ValueId, Place, usize)> {
        let (draft, ops) = (&*self.draft, self.draft.ops);
        let plain = draft.body[pointer].promises.as_ref().and_then(|it| it.refined_by).unwrap_or(pointer);
        let InstKind::Op(op) = draft.body[plain].kind else { return None };
        let (base, index, stride, offset) = match draft.operands(plain)[..] {
            [base, index] if op == ops.ptradd => (base, index, 1, 0),
            [base, index, size] if op == ops.ptrindex => (base, index, draft.bits(size)?, 0),
            [base, index, size, offset] if op == ops.ptrfield => {
                (base, index, draft.bits(size)?, draft.bits(offset)?)
            }
            _ => return None,
        };
        let (stride, offset) = (u16::try_from(stride).ok()?, u16::try_from(offset).ok()?);
        let (width, no_wrap) =
            (draft.body[index].ty.scalar.width(), draft.strategy.library.op(op).flag("nusw"));
        let cannot_wrap = draft.body[plain].flags & no_wrap != 0 || width <= 32 || stride == 1;
        let base = self.places.of(draft, base);
        let first = Place { offset: base.offset + i64::from(offset), ..base };
        (cannot_wrap && stride > 0).then_some((index, first, stride.into()))
    }
}
