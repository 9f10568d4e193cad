//! Bitcasts, and lanes that are parts of other lanes.

use egret_rules::{InstKind, LaneOp, Scalar, Type, ValueId, mask};

use super::draft::{Drafter, Term};
use super::gather::MAX_DEPTH;
use super::trace::{Lane, Lanes, MAX_LANES};

pub(super) fn bit_count(ty: Type) -> u32 {
    ty.lanes() * ty.scalar.width()
}

impl Drafter<'_> {
    /// What `value` is a bitcast of.
    pub fn cast_operand(&self, value: ValueId) -> Option<ValueId> {
        let inst = self.inst(value);
        let is_cast = [InstKind::Lanes(LaneOp::Bitcast), InstKind::Op(self.ops.bitcast)].contains(&inst.kind);
        is_cast.then(|| self.program.body.resolve(inst.operands[0]))
    }

    /// The bits of `term`, which are as many as those of `ty`.
    pub fn cast(&mut self, mut term: Term, ty: Type) -> Option<Term> {
        while let Term::Old(value) = term
            && let Some(operand) = self.cast_operand(value).filter(|_| self.ty(term) != ty)
        {
            self.burn(1)?;
            term = Term::Old(operand);
        }
        let from = self.ty(term);
        let is_number = |ty: Type| matches!(ty.scalar, Scalar::Int(_) | Scalar::Float(_));
        if from == ty || !is_number(from) || !is_number(ty) {
            return (from == ty).then_some(term);
        }
        match from.shape == ty.shape {
            true => self.op(self.ops.bitcast, 0, ty, &[term]),
            false => Some(self.lane_op(LaneOp::Bitcast, ty, &[term])),
        }
    }

    /// The bits of `term` in lanes of `scalar`.
    pub fn view(&mut self, term: Term, scalar: Scalar) -> Option<Term> {
        let from = self.ty(term);
        if from.scalar == scalar {
            return Some(term);
        }
        let count = Some(bit_count(from) / scalar.width()).filter(|&count| count < Type::SCALABLE)?;
        let shape = if from.is_scalable() {
            count | Type::SCALABLE
        } else if count == 1 {
            0
        } else {
            count
        };
        bit_count(from).is_multiple_of(scalar.width()).then(|| self.cast(term, Type { scalar, shape }))?
    }

    /// The bits of the scalar `term` from its bit `low` up, as a `ty`.
    pub fn cut(&mut self, term: Term, low: u32, ty: Type) -> Option<Term> {
        let [wide, narrow] = [self.ty(term), ty].map(|ty| Type::from(Scalar::Int(ty.scalar.width() as u16)));
        if wide == narrow {
            return self.cast(term, ty);
        }
        let mut bits = self.cast(term, wide)?;
        if low > 0 {
            let amount = self.literal(low.into(), wide);
            bits = self.op(self.ops.lshr, 0, wide, &[bits, amount])?;
        }
        let bits = self.op(self.ops.trunc, 0, narrow, &[bits])?;
        self.cast(bits, ty)
    }

    /// Gathers `lanes` in the type that their source has, and converts the result.
    pub fn regroup(&mut self, lanes: &[Lane], ty: Type, depth: u32) -> Option<Term> {
        let mut scalars = lanes.iter().filter_map(|lane| Some(self.inst(lane.source()?).ty.scalar));
        let scalar = scalars.find(|&scalar| scalar != ty.scalar)?;
        let terms = [self.recut(lanes, ty, scalar, depth), self.narrowed(lanes, ty, scalar, depth)];
        self.cheapest(terms)
    }

    /// The same bits, gathered as lanes of `scalar`.
    fn recut(&mut self, lanes: &[Lane], ty: Type, scalar: Scalar, depth: u32) -> Option<Term> {
        let (width, other) = (ty.scalar.width(), scalar.width());
        let count = bit_count(ty) / other;
        let recut: Lanes = if count > MAX_LANES || !bit_count(ty).is_multiple_of(other) {
            return None;
        } else if width.is_multiple_of(other) {
            let parts = lanes.iter().flat_map(|&lane| (0..width / other).map(move |part| (lane, part)));
            parts.map(|(lane, part)| self.part(lane, part * other, other, width)).collect()
        } else if other.is_multiple_of(width) {
            // A part that nobody wants must not bring poison from another lane of the source.
            let join = |parts| self.join(parts, width).filter(|&lane| self.is_whole(lane, other));
            lanes.chunks((other / width) as usize).map(join).collect::<Option<_>>()?
        } else {
            return None;
        };
        let gathered =
            self.gather(recut, Type { scalar, shape: if count == 1 { 0 } else { count } }, depth)?;
        self.cast(gathered, ty)
    }

    /// Whether `lane` is a constant, or one lane of a value whose lanes have this width.
    fn is_whole(&self, lane: Lane, width: u32) -> bool {
        let Lane::Of(value, position) = lane else { return true };
        self.inst(value).ty.scalar.width() == width && position.is_multiple_of(width)
    }

    /// The low bits of lanes of `scalar`, by a truncation.
    fn narrowed(&mut self, lanes: &[Lane], ty: Type, scalar: Scalar, depth: u32) -> Option<Term> {
        let (width, whole) = (ty.scalar.width(), scalar.width());
        let offset = (ty.shape != 0 && width < whole).then(|| self.significance(0, width, whole))?;
        let widen = |&lane: &Lane| match lane {
            Lane::Of(value, at) => {
                Some(Lane::Of(value, at.checked_sub(offset)?)).filter(|&it| self.is_whole(it, whole))
            }
            constant => Some(constant),
        };
        let wide =
            self.gather(lanes.iter().map(widen).collect::<Option<_>>()?, Type { scalar, ..ty }, depth)?;
        self.op(self.ops.trunc, 0, ty, &[wide])
    }

    /// A bitcast of a bitcast, or of bits that are all alike.
    pub fn cast_once(&mut self, root: ValueId) -> Option<Term> {
        let (operand, ty) = (self.cast_operand(root)?, self.inst(root).ty);
        match self.inst(operand).kind {
            InstKind::Poison => Some(self.poison(ty)),
            InstKind::Constant(0) => Some(self.literal(0, ty)),
            InstKind::Constant(bits) if bits == mask(self.inst(operand).ty.scalar.width()) => {
                Some(self.literal(mask(ty.scalar.width()), ty))
            }
            _ => self.cast(Term::Old(operand), ty),
        }
    }

    /// A bitwise op or a `select` on bitcasts is done in the type that they come from, or in which
    /// its condition compares them.
    pub fn cast_last(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Op(op) = self.lanewise_kind(root)? else { return None };
        let (operands, is_select) = (self.operands(root), op == self.ops.select);
        let values = (is_select || self.ops.is_bitwise(op)).then(|| &operands[is_select.into()..])?;
        let before = values.iter().find_map(|&operand| self.cast_operand(operand))?;
        let compared = self.operands(operands[0]).first().copied().filter(|_| is_select);
        let (lanes, ty) = (self.lanes_of(root)?, self.inst(root).ty);
        let terms =
            [Some(before), compared].map(|it| self.recut(&lanes, ty, self.inst(it?).ty.scalar, MAX_DEPTH));
        self.cheapest(terms)
    }
}
