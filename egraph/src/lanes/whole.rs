//! Movements whose lanes cannot be listed: at an index that is a variable, or in a scalable vector.

use egret_rules::{InstKind, LaneOp, Scalar, Type, ValueId, mask};
use smallvec::{SmallVec, smallvec};

use super::draft::{Draft, Drafter, Term};
use super::gather::MAX_DEPTH;
use super::trace::Lane;

const EXTRACT: InstKind = InstKind::Lanes(LaneOp::Extract);
const INSERT: InstKind = InstKind::Lanes(LaneOp::Insert);
const REVERSE: InstKind = InstKind::Lanes(LaneOp::Reverse);

/// A movement that commutes with every lane-wise op.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    /// Takes the lane at this index.
    Extract(ValueId),
    Reverse,
    /// Gives a vector whose first lane is what all lanes were. It applies only to splats.
    Unsplat,
}

impl Drafter<'_> {
    pub fn extract_at_index(&mut self, root: ValueId) -> Option<Term> {
        let [vector, index] = self.parts(root, EXTRACT)?;
        self.moved(vector, Move::Extract(index), MAX_DEPTH)
    }

    /// Moves the result of an op, and not each operand.
    pub fn move_once(&mut self, root: ValueId) -> Option<Term> {
        let ty = Some(self.inst(root).ty).filter(|ty| ty.shape != 0)?;
        if let Some([vector]) = self.parts(root, REVERSE) {
            return self.moved(vector, Move::Reverse, MAX_DEPTH);
        }
        let reversed = self.moved_op(root, Move::Reverse, MAX_DEPTH);
        let reversed = reversed.map(|it| self.lane_op(LaneOp::Reverse, ty, &[it]));
        if !ty.is_scalable() {
            return reversed;
        }
        let first = match self.splat_lane(root) {
            Some(lane) if lane.is_constant() => return Some(self.constant(&[lane.bits()], ty)),
            Some(Lane::Of(source, 0)) if self.inst(source).ty == ty => Some(Term::Old(source)),
            Some(lane) => self.gather(smallvec![lane], ty.scalar.into(), MAX_DEPTH).map(|element| {
                let empty = self.poison(ty);
                self.insert(empty, element, 0)
            }),
            None => self.moved_op(root, Move::Unsplat, MAX_DEPTH),
        };
        let spread = first.map(|first| {
            let (mask, unused) = (self.tables.intern(&vec![Some(0); ty.lanes() as usize]), self.poison(ty));
            self.lane_op(LaneOp::Shuffle(mask), ty, &[first, unused])
        });
        self.cheapest([reversed, spread])
    }

    /// What every lane of `value` may be, if it is a constant or a shuffle that repeats one.
    pub fn splat_lane(&self, value: ValueId) -> Option<Lane> {
        let inst = self.inst(value);
        match inst.kind {
            InstKind::Poison => Some(Lane::Poison),
            InstKind::Lanes(LaneOp::Shuffle(mask)) => {
                let lanes: Vec<_> =
                    (0..self.tables[mask].len() as u32).map(|it| self.lane_at(value, it)).collect();
                self.uniform(&lanes, inst.ty.scalar.width())
            }
            _ => self.splat(value).map(Lane::Bits),
        }
    }

    fn moved(&mut self, value: ValueId, movement: Move, depth: u32) -> Option<Term> {
        let (ty, plain) = (self.inst(value).ty, Term::Old(value));
        let depth = depth.checked_sub(1).filter(|_| self.dies(value) && self.burn(20).is_some());
        let (splat, across) =
            (self.splat_lane(value), depth.and_then(|it| self.moved_op(value, movement, it)));
        let direct = match movement {
            _ if ty.shape == 0 => return Some(plain),
            Move::Extract(index) => match (splat, self.parts(value, INSERT)) {
                (Some(lane), _) => self.gather(smallvec![lane], ty.scalar.into(), MAX_DEPTH),
                (_, Some([_, element, at])) if self.same_index(at, index) == Some(true) => {
                    Some(Term::Old(element))
                }
                (_, Some([vector, _, at])) if self.same_index(at, index) == Some(false) => {
                    self.burn(200).and_then(|()| self.moved(vector, movement, MAX_DEPTH))
                }
                _ => Some(self.lane_op(LaneOp::Extract, ty.scalar.into(), &[plain, Term::Old(index)])),
            },
            // A splat of fixed length may have poison lanes, which would stay where they are.
            Move::Reverse if splat.is_some() && ty.is_scalable() || self.inst(value).kind.is_literal() => {
                Some(plain)
            }
            Move::Reverse => Some(match self.parts(value, REVERSE) {
                Some([vector]) => Term::Old(vector),
                None => self.lane_op(LaneOp::Reverse, ty, &[plain]),
            }),
            Move::Unsplat => splat.map(|_| match self.operands(value)[..] {
                [source, _] if self.inst(source).ty == ty => Term::Old(source),
                _ => plain,
            }),
        };
        self.cheapest([direct, across])
    }

    /// The op that `value` is, on moved operands.
    fn moved_op(&mut self, value: ValueId, movement: Move, depth: u32) -> Option<Term> {
        // Only a reversal keeps poison, which a division may not get, out of every lane.
        let kind = self.lanewise_kind(value).filter(|&it| movement == Move::Reverse || !self.may_trap(it))?;
        let operands = self.operands(value).into_iter().map(|operand| self.moved(operand, movement, depth));
        let operands = operands.collect::<Option<_>>()?;
        let inst = self.inst(value);
        let ty = if matches!(movement, Move::Extract(_)) { inst.ty.scalar.into() } else { inst.ty };
        let choices = self.chooses(value).then_some((value, None)).into_iter().collect();
        self.add_op(Draft { kind, ty, flags: inst.flags, operands, choices })
    }

    fn same_index(&self, first: ValueId, second: ValueId) -> Option<bool> {
        let constants = || Some(self.splat(first)? == self.splat(second)?);
        if first == second { Some(true) } else { constants() }
    }

    pub fn insert_at_index(&mut self, root: ValueId) -> Option<Term> {
        let [vector, element, index] = self.parts(root, INSERT)?;
        self.inserted(vector, element, index, MAX_DEPTH)
    }

    fn inserted(&mut self, vector: ValueId, element: ValueId, index: ValueId, depth: u32) -> Option<Term> {
        let is_at_index = |at| self.same_index(at, index) == Some(true);
        let is_put_back =
            self.parts(element, EXTRACT).is_some_and(|[from, at]| from == vector && is_at_index(at));
        let is_repeated =
            matches!(self.inst(vector).kind, InstKind::Constant(bits) if self.splat(element) == Some(bits));
        if is_put_back || is_repeated || self.inst(element).kind == InstKind::Poison {
            return Some(Term::Old(vector));
        }
        let overwritten = self.parts(vector, INSERT).filter(|&[_, _, at]| is_at_index(at));
        let operands = [overwritten.map_or(vector, |[before, ..]| before), element, index].map(Term::Old);
        let plain = self.lane_op(LaneOp::Insert, self.inst(vector).ty, &operands);
        let across = self.inserted_across(vector, element, index, depth);
        self.cheapest([Some(plain), across])
    }

    /// Inserting an op into the same op is that op on insertions.
    fn inserted_across(
        &mut self,
        vector: ValueId,
        element: ValueId,
        index: ValueId,
        depth: u32,
    ) -> Option<Term> {
        let depth = depth.checked_sub(1).filter(|_| self.burn(20).is_some())?;
        let (whole, part) = (self.inst(vector), self.inst(element));
        let (ty, flags) = (whole.ty, whole.flags & part.flags);
        let is_alike = matches!(whole.kind, InstKind::Op(_)) && whole.kind == part.kind;
        let kind = self.lanewise_kind(vector).filter(|&kind| is_alike && !self.may_trap(kind))?;
        let mut operands = SmallVec::new();
        for (whole, part) in self.operands(vector).into_iter().zip(self.operands(element)) {
            let fits = self.inst(whole).ty.scalar == self.inst(part).ty.scalar;
            operands.push(fits.then(|| self.inserted(whole, part, index, depth))??);
        }
        let choices =
            [vector, element].into_iter().filter(|&it| self.chooses(it)).map(|it| (it, None)).collect();
        self.add_op(Draft { kind, ty, flags, operands, choices })
    }

    /// Takes a run of lanes from where it was put, and does not put back one that was there.
    pub fn forward_slice(&mut self, root: ValueId) -> Option<Term> {
        let (ty, operands) = (self.inst(root).ty, self.operands(root));
        let start = match self.inst(root).kind {
            InstKind::Lanes(LaneOp::SetSlice(start)) => {
                let [from] = self.parts(operands[1], InstKind::Lanes(LaneOp::Slice(start)))?;
                return (from == operands[0]).then_some(Term::Old(from));
            }
            InstKind::Lanes(LaneOp::Slice(start)) => start,
            _ => return None,
        };
        let kind @ InstKind::Lanes(LaneOp::SetSlice(written)) = self.inst(operands[0]).kind else {
            return None;
        };
        let [before, part] = self.parts(operands[0], kind)?;
        let run = self.inst(part).ty;
        if (start, ty) == (written, run) {
            return Some(Term::Old(part));
        }
        let is_apart = start + ty.lanes() <= written || written + run.lanes() <= start;
        (is_apart && ty.is_scalable() == run.is_scalable())
            .then(|| self.lane_op(LaneOp::Slice(start), ty, &[Term::Old(before)]))
    }

    /// `vscale` can be asked for in any type that holds it.
    pub fn resize_scale(&mut self, root: ValueId) -> Option<Term> {
        let (InstKind::Op(op), ty @ Type { scalar: Scalar::Int(_), .. }) =
            (self.inst(root).kind, self.inst(root).ty)
        else {
            return None;
        };
        let scale = self.inst(self.parts::<1>(root, InstKind::Op(op))?[0]);
        let (_, most) =
            scale.promises.as_ref()?.range.filter(|_| scale.kind == InstKind::Lanes(LaneOp::Scale))?;
        let room = match op {
            _ if op == self.ops.zext => scale.ty.scalar.width(),
            _ if op == self.ops.sext => scale.ty.scalar.width() - 1,
            _ if op == self.ops.trunc => ty.scalar.width(),
            _ => return None,
        };
        (most <= mask(room)).then(|| self.lane_op(LaneOp::Scale, ty, &[]))
    }
}
