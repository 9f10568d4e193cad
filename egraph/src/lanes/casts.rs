//! Bitcasts, and lanes that are parts of other lanes.

use egret_rules::{InstKind, LaneOp, Scalar, Type, Value, ValueId, mask};
use smallvec::{SmallVec, smallvec};

use super::draft::{Drafter, Term};
use super::gather::MAX_DEPTH;
use super::trace::{Lane, Lanes, MAX_LANES};

/// The truth tables of a blend's mask and of the two values that it chooses between.
const TABLES: [u128; 3] = [0xF0, 0xCC, 0xAA];

/// How many bitwise ops and casts deep a blend may be.
const MAX_BLEND_DEPTH: u32 = 6;

/// The leaves of a tree of bitwise ops.
#[derive(Default)]
struct Blend {
    condition: Option<ValueId>,
    values: SmallVec<[ValueId; 2]>,
}

fn bit_count(ty: Type) -> u32 {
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
        match () {
            _ if from == ty => Some(term),
            _ if !is_number(from) || !is_number(ty) => None,
            _ if from.shape == ty.shape => self.op(self.ops.bitcast, 0, ty, &[term]),
            _ => Some(self.lane_op(LaneOp::Bitcast, ty, &[term])),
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

    pub fn cast_once(&mut self, root: ValueId) -> Option<Term> {
        self.cast(Term::Old(self.cast_operand(root)?), self.inst(root).ty)
    }

    /// A bitwise op or a `select` on bitcasts is done in the type that they come from.
    pub fn cast_last(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Op(op) = self.lanewise_kind(root)? else { return None };
        let first =
            (self.ops.is_bitwise(op) || op == self.ops.select).then_some((op == self.ops.select).into())?;
        let before = self.operands(root)[first..].iter().find_map(|&operand| self.cast_operand(operand))?;
        self.recut(&self.lanes_of(root)?, self.inst(root).ty, self.inst(before).ty.scalar, MAX_DEPTH)
    }

    /// Bitwise ops that choose between two values by a mask, which is a condition spread over lanes
    /// of another width.
    pub fn blend(&mut self, root: ValueId) -> Option<Term> {
        let (ty, mut blend) = (self.inst(root).ty, Blend::default());
        matches!(self.inst(root).kind, InstKind::Op(op) if self.ops.is_bitwise(op)).then_some(())?;
        let table = self.truth_table(root, &mut blend, MAX_BLEND_DEPTH, true)?;
        let (condition, [mask, first, second]) = (blend.condition?, TABLES);
        let arms = match blend.values[..] {
            [yes, no] if table == mask & first | !mask & second => [yes, no],
            [no, yes] if table == mask & second | !mask & first => [yes, no],
            _ => return None,
        };
        let shape = self.inst(condition).ty.shape;
        // In wider lanes, one lane's poison would spread to its neighbours.
        let count =
            Some(self.inst(condition).ty.lanes()).filter(|it| shape == 0 || it.is_multiple_of(ty.lanes()))?;
        let chosen =
            if shape == 0 { ty } else { Type { scalar: Scalar::int(bit_count(ty) / count)?, shape } };
        let [yes, no] = arms.map(|arm| self.cast(Term::Old(arm), chosen));
        let select = self.op(self.ops.select, 0, chosen, &[Term::Old(condition), yes?, no?])?;
        self.cast(select, ty)
    }

    /// `value` as a function of the leaves of `blend`. Below a cast, only the mask may be a leaf.
    fn truth_table(&self, value: ValueId, blend: &mut Blend, depth: u32, takes_values: bool) -> Option<u128> {
        let (inst, operands) = (self.inst(value), self.operands(value));
        self.burn(1)?;
        let below = depth.checked_sub(1);
        match (inst.kind, self.splat(value), below) {
            (_, Some(0), _) => return Some(0),
            (_, Some(bits), _) if bits == mask(inst.ty.scalar.width()) => return Some(mask(8)),
            (InstKind::Op(op), _, Some(depth))
                if self.ops.is_bitwise(op)
                    && (self.dies(value) || !takes_values || self.splat(operands[1]).is_some()) =>
            {
                let mut side = |it: usize| {
                    Some(Value::integer(self.truth_table(operands[it], blend, depth, takes_values)?, 0))
                };
                return Some(
                    self.definition(op).fold(&[Scalar::Int(8)], 0, &[side(0)?, side(1)?]).value.bits,
                );
            }
            (InstKind::Op(op), ..)
                if op == self.ops.sext && self.inst(operands[0]).ty.scalar == Scalar::BOOL =>
            {
                let negated = self
                    .parts(operands[0], InstKind::Op(self.ops.xor))
                    .filter(|[_, it]| self.splat(*it) == Some(1));
                let condition = negated.map_or(operands[0], |[condition, _]| condition);
                if *blend.condition.get_or_insert(condition) == condition {
                    return Some(if negated.is_some() { TABLES[0] ^ mask(8) } else { TABLES[0] });
                }
            }
            _ => {}
        }
        let known = blend.condition;
        let cast = self.cast_operand(value).zip(below);
        if let Some(table) = cast.and_then(|(operand, depth)| self.truth_table(operand, blend, depth, false))
        {
            return Some(table);
        }
        blend.condition = known;
        if takes_values && !blend.values.contains(&value) {
            blend.values.push(value);
        }
        let position = blend.values.iter().position(|&it| it == value).filter(|_| takes_values)?;
        TABLES.get(position + 1).copied()
    }

    /// A number whose parts are all one value equals a constant only if the constant's are too.
    pub fn compare_splat(&mut self, root: ValueId) -> Option<Term> {
        let InstKind::Op(op) = self.inst(root).kind else { return None };
        let [number, constant] =
            self.parts(root, InstKind::Op(op)).filter(|_| op == self.ops.eq || op == self.ops.ne)?;
        let vector = self.cast_operand(number).filter(|_| self.inst(root).ty.shape == 0)?;
        let (bits, scalar) = (self.splat(constant)?, self.inst(vector).ty.scalar);
        let (width, lanes) = (scalar.width(), self.lanes_of(vector).filter(|lanes| lanes.len() > 1)?);
        let lane = self.uniform(&lanes, width)?;
        if (0..lanes.len() as u32).any(|index| bits >> (index * width) & mask(width) != bits & mask(width)) {
            return Some(self.literal((op == self.ops.ne).into(), Scalar::BOOL.into()));
        }
        let part = Type::from(Scalar::int(width)?);
        let operands =
            [self.gather(smallvec![lane], part, MAX_DEPTH)?, self.literal(bits & mask(width), part)];
        self.op(op, 0, Scalar::BOOL.into(), &operands)
    }
}
