//! Moves lanes across an op: lanes that one op computes are that op on lanes of its operands.

use egret_rules::{Flags, InstKind, LaneOp, OpId, Scalar, Type, Value, ValueId, mask};
use smallvec::{SmallVec, smallvec};

use super::draft::{Choice, Draft, Drafter, Term};
use super::gather::MAX_DEPTH;
use super::trace::{Lane, Lanes, MAX_LANES, Reach};

/// How many different ops among the lanes are tried for all of them.
const MAX_HEADS: usize = 3;

/// What computes each lane.
#[derive(PartialEq)]
struct Head {
    kind: InstKind,
    operands: SmallVec<[Scalar; 3]>,
}

/// One lane, as a head computes it.
#[derive(Clone)]
struct Row {
    operands: Lanes,
    /// The flags that it can bear.
    flags: Flags,
    choice: Option<Choice>,
}

impl Row {
    fn new(operands: &[Lane], flags: Flags) -> Self {
        Self { operands: operands.into(), flags, choice: None }
    }
}

impl Drafter<'_> {
    /// The kind of `value`, if it goes lane by lane and may be made anew.
    pub fn lanewise_kind(&self, value: ValueId) -> Option<InstKind> {
        match self.inst(value).kind {
            InstKind::Op(op) if self.definition(op).has_choice() => None,
            InstKind::Lanes(LaneOp::Pick) => Some(InstKind::Op(self.ops.select)),
            kind @ (InstKind::Op(_) | InstKind::Lanes(LaneOp::Address(..))) => Some(kind),
            _ => None,
        }
    }

    pub fn may_trap(&self, kind: InstKind) -> bool {
        matches!(kind, InstKind::Op(op) if self.definition(op).undefined().is_some())
    }

    /// `lanes` as one op, which some instruction that dies has.
    pub fn across(&mut self, lanes: &[Lane], ty: Type, depth: u32) -> Option<Term> {
        let mut heads = SmallVec::<[Head; MAX_HEADS]>::new();
        let is_worth = lanes.iter().filter_map(|lane| lane.source()).any(|it| self.dies(it));
        for value in lanes.iter().filter_map(|lane| lane.source()).filter(|_| is_worth) {
            if let Some(head) =
                self.head(value, ty.scalar).filter(|it| heads.len() < MAX_HEADS && !heads.contains(it))
            {
                heads.push(head);
            }
        }
        let terms: SmallVec<[_; MAX_HEADS]> =
            heads.iter().map(|head| self.build(head, lanes, ty, depth)).collect();
        self.cheapest(terms)
    }

    /// A bitwise op and a `select` give a lane of any type; any other op only one of its own.
    fn head(&self, value: ValueId, scalar: Scalar) -> Option<Head> {
        let kind = self.lanewise_kind(value)?;
        let operands = match kind {
            InstKind::Op(op) if op == self.ops.select => smallvec![Scalar::BOOL, scalar, scalar],
            InstKind::Op(op) if self.ops.is_bitwise(op) && matches!(scalar, Scalar::Int(_)) => {
                smallvec![scalar; 2]
            }
            _ if self.inst(value).ty.scalar != scalar => return None,
            _ => self.operands(value).iter().map(|&it| self.inst(it).ty.scalar).collect(),
        };
        Some(Head { kind, operands })
    }

    fn build(&mut self, head: &Head, lanes: &[Lane], ty: Type, depth: u32) -> Option<Term> {
        let row = |&lane: &Lane| {
            if lane == Lane::Poison { Some(None) } else { self.row(head, lane, ty.scalar).map(Some) }
        };
        let rows: Vec<Option<Row>> = lanes.iter().map(row).collect::<Option<_>>()?;
        let present = || rows.iter().flatten();
        let (first, flags) = (present().next()?, present().fold(Flags::MAX, |flags, row| flags & row.flags));
        let choices = present().filter_map(|row| row.choice).collect();
        let model = lanes.iter().filter_map(|lane| lane.source()).find(|&it| self.inst(it).kind == head.kind);
        let fill = |(row, index): (&Option<Row>, u32)| match row {
            Some(row) => Some(row.operands.clone()),
            None if !self.may_trap(head.kind) => Some(smallvec![Lane::Poison; head.operands.len()]),
            None => {
                let in_place = model.filter(|&it| self.inst(it).ty == ty);
                let in_place = in_place.and_then(|it| self.own_row(it, index * ty.scalar.width(), ty.scalar));
                let row = in_place.as_ref().filter(|(own, _)| own == head).map_or(first, |(_, row)| row);
                self.safe_operands(head, row, ty.scalar)
            }
        };
        let rows: Vec<Lanes> = rows.iter().zip(0..).map(fill).collect::<Option<_>>()?;
        let mut operands = SmallVec::new();
        for (position, &scalar) in head.operands.iter().enumerate() {
            let column: Lanes = rows.iter().map(|row| row[position]).collect();
            let may_be_one = match head.kind {
                InstKind::Op(op) => op == self.ops.select && position == 0,
                // Some operand has to give the result its shape.
                _ => position + 1 < head.operands.len() || operands.iter().any(|&it| self.ty(it).shape != 0),
            };
            let one = (may_be_one && ty.shape != 0).then(|| self.uniform(&column, scalar.width())).flatten();
            let one = one.and_then(|lane| self.gather(smallvec![lane], scalar.into(), depth));
            let all = self.gather(column, Type { scalar, ..ty }, depth);
            operands.push(self.cheapest([one, all])?);
        }
        self.add_op(Draft { kind: head.kind, ty, flags, operands, choices })
    }

    /// The one lane that all of `lanes` are, where they are not poison.
    pub fn uniform(&self, lanes: &[Lane], width: u32) -> Option<Lane> {
        let traced = self.trace_all(lanes, width, Reach::LANES);
        let mut present = traced.iter().filter(|&&lane| lane != Lane::Poison);
        Some(present.next().copied().unwrap_or(Lane::Poison))
            .filter(|first| present.all(|other| other == first))
    }

    /// The operands for a lane that nobody wants, of an op that may trap: constants that are safe
    /// beside poison, or else those of `executed`, which has run.
    fn safe_operands(&self, head: &Head, executed: &Row, result: Scalar) -> Option<Lanes> {
        let InstKind::Op(op) = head.kind else { return None };
        let (definition, types) =
            (self.definition(op), self.definition(op).instantiate(&head.operands, result)?);
        let constant =
            |(&lane, scalar): (&Lane, &Scalar)| self.trace(lane, scalar.width(), Reach::LANES).bits();
        let constants: SmallVec<[Option<u128>; 3]> =
            executed.operands.iter().zip(&head.operands).map(constant).collect();
        let ones = constants.iter().map(|bits| bits.and(Some(1))).collect();
        let is_safe = |lanes: &SmallVec<[Option<u128>; 3]>| {
            let value = |bits: &Option<u128>| Value::integer(bits.unwrap_or(0), bits.is_none().into());
            definition.fold(&types, 0, &lanes.iter().map(value).collect::<Vec<_>>()).undefined == 0
        };
        let safe = [constants, ones].into_iter().find(is_safe);
        Some(safe.map_or_else(
            || executed.operands.clone(),
            |it| it.iter().map(|it| it.map_or(Lane::Poison, Lane::Bits)).collect(),
        ))
    }

    fn row(&self, head: &Head, lane: Lane, scalar: Scalar) -> Option<Row> {
        if let Lane::Of(value, position) = lane
            && let Some((own, row)) = self.own_row(value, position, scalar)
        {
            match (own.kind, head.kind) {
                _ if own == *head => return Some(row),
                (InstKind::Op(from), InstKind::Op(to)) => {
                    if let Some(row) = self.respell(value, from, to, &row, scalar.width()) {
                        return Some(row);
                    }
                }
                _ => {}
            }
        }
        let InstKind::Op(op) = head.kind else { return None };
        if let Some(laws) = self.ops.laws(op).filter(|_| scalar.width() > 1 || self.ops.is_bitwise(op)) {
            return Some(Row::new(&[lane, Lane::Bits(laws.neutral.at(scalar.width()))], Flags::MAX));
        }
        // A constant may be the cast of one.
        let (definition, bits) = (self.definition(op), lane.bits()?);
        let [from] = head.operands[..] else { return None };
        let (types, before) = (definition.instantiate(&[from], scalar)?, bits & mask(from.width()));
        let gives = |flags: &Flags| {
            let outcome = definition.fold(&types, *flags, &[Value::integer(before, 0)]);
            outcome.undefined == 0 && outcome.value == Value::integer(bits, 0)
        };
        let flags = [Flags::MAX, 0].into_iter().filter(|_| !definition.has_float_choice()).find(gives)?;
        Some(Row::new(&[Lane::Bits(before)], flags))
    }

    /// How the instruction `value` itself computes the lane at `position`.
    fn own_row(&self, value: ValueId, position: u32, scalar: Scalar) -> Option<(Head, Row)> {
        let (head, inst, operands) = (self.head(value, scalar)?, self.inst(value), self.operands(value));
        let (width, whole) = (scalar.width(), inst.ty.scalar.width());
        let (index, is_within) = (position / whole, position % whole + width <= whole);
        let same_bits = |operand: usize| Lane::Of(operands[operand], position);
        let mut lanes: Lanes = match head.kind {
            InstKind::Op(op) if self.ops.is_bitwise(op) => smallvec![same_bits(0), same_bits(1)],
            InstKind::Op(op)
                if op == self.ops.select && (is_within || self.inst(operands[0]).ty.shape == 0) =>
            {
                smallvec![self.lane_at(operands[0], index), same_bits(1), same_bits(2)]
            }
            _ if is_within && width == whole => operands.iter().map(|&it| self.lane_at(it, index)).collect(),
            _ => return None,
        };
        if let InstKind::Op(op) = head.kind
            && self.definition(op).is_commutative()
            && self.trace(lanes[0], head.operands[0].width(), Reach::LANES).is_constant()
        {
            lanes.swap(0, 1);
        }
        let choice = self.chooses(value).then_some((value, Some(index)));
        Some((head, Row { operands: lanes, flags: inst.flags, choice }))
    }

    /// A row of the op `from`, which `value` has, as a row of `to`.
    fn respell(&self, value: ValueId, from: OpId, to: OpId, row: &Row, width: u32) -> Option<Row> {
        let (ops, [nuw, nsw]) = (self.ops, self.ops.no_wrap);
        let [first, second] = row.operands[..] else { return None };
        let constant = |lane| self.trace(lane, width, Reach::LANES).bits();
        Some(if (from, to) == (ops.shl, ops.mul) {
            let amount = constant(second).filter(|&amount| amount < width.into())? as u32;
            Row::new(
                &[first, Lane::Bits(1 << amount)],
                row.flags & if amount + 1 < width { nuw | nsw } else { nuw },
            )
        } else if (from, to) == (ops.sub, ops.mul) && constant(first)? == 0 && width > 1 {
            Row::new(&[second, Lane::Bits(mask(width))], row.flags & nsw)
        } else if (from, to) == (ops.sub, ops.add) {
            Row::new(&[first, Lane::Bits(constant(second)?.wrapping_neg() & mask(width))], 0)
        } else if (from, to) == (ops.or, ops.add) && self.is_disjoint(value) {
            Row::new(&row.operands, nuw | nsw)
        } else {
            return None;
        })
    }

    /// An op on vectors that are shuffled alike is that shuffle of the op.
    pub fn shuffle_last(&mut self, root: ValueId) -> Option<Term> {
        let (kind, ty, operands) = (self.lanewise_kind(root)?, self.inst(root).ty, self.operands(root));
        let is_strict = !matches!(kind, InstKind::Op(op) if self.definition(op).is_lazy());
        let (mask, count) = operands.iter().find_map(|&operand| {
            let InstKind::Lanes(LaneOp::Shuffle(mask)) = self.inst(operand).kind else { return None };
            let (mask, count) = (self.tables[mask].clone(), self.inst(self.operands(operand)[0]).ty.shape);
            let fits = |index: &Option<u32>| index.map_or(is_strict, |index| index < count);
            (count.max(ty.shape) <= MAX_LANES && mask.iter().all(fits)).then_some((mask, count))
        })?;
        // Lanes that the shuffle fills from one place must be the same computation, poison included.
        let inputs = |index: u32| -> Lanes {
            let trace =
                |&it: &ValueId| self.trace_exactly(self.lane_at(it, index), self.inst(it).ty.scalar.width());
            operands.iter().map(trace).collect()
        };
        let mut first_users: Vec<Option<u32>> = vec![None; count as usize];
        for (from, index) in mask.iter().zip(0..).filter_map(|(from, index)| Some(((*from)?, index))) {
            let first = *first_users[from as usize].get_or_insert(index);
            if first != index && inputs(first) != inputs(index) {
                return None;
            }
        }
        let lanes: Lanes =
            first_users.iter().map(|it| it.map_or(Lane::Poison, |it| self.lane_at(root, it))).collect();
        let unshuffled = self.across(&lanes, Type { shape: count, ..ty }, MAX_DEPTH)?;
        Some(self.shuffle(unshuffled, None, &mask))
    }
}
