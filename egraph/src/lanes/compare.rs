//! Equality of a whole vector, cast to one number, with a constant.

use egret_rules::{InstKind, OpId, Scalar, Type, ValueId, mask};
use smallvec::smallvec;

use super::casts::bit_count;
use super::draft::{Drafter, Term};
use super::gather::MAX_DEPTH;

impl Drafter<'_> {
    /// The predicate of such a comparison, its vector and its constant.
    fn whole_comparison(&self, root: ValueId) -> Option<(OpId, ValueId, u128)> {
        let op =
            [self.ops.eq, self.ops.ne].into_iter().find(|&op| self.inst(root).kind == InstKind::Op(op))?;
        let [number, constant] =
            self.parts(root, InstKind::Op(op)).filter(|_| self.inst(root).ty.shape == 0)?;
        let vector = self.cast_operand(number).filter(|&vector| self.inst(vector).ty.shape > 1)?;
        Some((op, vector, self.splat(constant)?))
    }

    /// A number whose parts are all one value equals a constant only if the constant's are too.
    pub fn compare_splat(&mut self, root: ValueId) -> Option<Term> {
        let (op, vector, bits) = self.whole_comparison(root)?;
        let (width, lanes) = (self.inst(vector).ty.scalar.width(), self.lanes_of(vector)?);
        let lane = self.uniform(&lanes, width)?;
        if (0..lanes.len() as u32).any(|index| bits >> (index * width) & mask(width) != bits & mask(width)) {
            return Some(self.literal((op == self.ops.ne).into(), Scalar::BOOL.into()));
        }
        let part = Type::from(Scalar::int(width)?);
        let operands =
            [self.gather(smallvec![lane], part, MAX_DEPTH)?, self.literal(bits & mask(width), part)];
        self.op(op, 0, Scalar::BOOL.into(), &operands)
    }

    /// Extended lanes are all zeros just when they were before, and with their signs all ones too.
    pub fn compare_unextended(&mut self, root: ValueId) -> Option<Term> {
        let (op, vector, bits) = self.whole_comparison(root)?;
        let signed = self.parts(vector, InstKind::Op(self.ops.sext));
        let is_kept = bits == 0 || signed.is_some() && bits == mask(bit_count(self.inst(vector).ty));
        let [narrow] = signed.or(self.parts(vector, InstKind::Op(self.ops.zext))).filter(|_| is_kept)?;
        let ty = Type::from(Scalar::int(bit_count(self.inst(narrow).ty))?);
        let operands = [self.cast(Term::Old(narrow), ty)?, self.literal(bits & mask(ty.scalar.width()), ty)];
        self.op(op, 0, Scalar::BOOL.into(), &operands)
    }
}
