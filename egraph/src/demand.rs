//! Demanded bits: an op goes if it changes none of the bits that any user looks at.
//!
//! This is true of a value's uses and not of the value, so it stays out of the e-graph. Uses are
//! visited before definitions. Each value then agrees with its old self in the bits that are demanded
//! of it; since it may differ in others, the ops that it reaches lose their flags.

use egret_rules::Primitive::{self, *};
use egret_rules::{Body, Concrete, Expr, ExprKind, Field, Input, InstKind, Library, Scalar, ValueId, mask};
use smallvec::SmallVec;

use crate::analysis::{Facts, OpAnalysis, facts_near};
use crate::edit::{Flow, remove_dead};
use crate::import::maybe_undef;
use crate::stats::Stats;

/// Rewrites `body`, which has no dead instructions, and says whether it changed.
pub(crate) fn simplify(
    body: &mut Body,
    flow: &Flow,
    library: &Library,
    analyses: &[OpAnalysis],
    stats: &mut Stats,
) -> bool {
    let order: Vec<ValueId> =
        flow.dominators.preorder().iter().flat_map(|&it| &body.blocks[it as usize].insts).copied().collect();
    let (mut demanded, mut is_ordered) = (vec![0; body.insts.len()], vec![false; body.insts.len()]);
    order.iter().for_each(|value| is_ordered[value.index()] = true);
    for user in
        body.listed().filter(|&user| !is_ordered[user.index()] || !is_transparent(body, library, user))
    {
        body.operands(user).for_each(|operand| demanded[operand.index()] = u128::MAX);
    }
    let (mut heirs, mut tainted) = (Vec::new(), None);
    for &value in order.iter().rev().filter(|&&value| is_transparent(body, library, value)) {
        let (InstKind::Op(op), all) = (body[value].kind, mask(body[value].ty.scalar.width())) else {
            continue;
        };
        let analysis = &analyses[op.index()];
        let (op, wanted, operands) =
            (library.op(op), demanded[value.index()] & all, body.operands(value).collect());
        let scalars: SmallVec<[Scalar; 3]> =
            body.operands(value).map(|operand| body[operand].ty.scalar).collect();
        let Some(types) = op.instantiate(&scalars, body[value].ty.scalar) else { continue };
        let mut call = Call { body, types: &types, operands, demanded: &mut demanded };
        let facts = |value| facts_near(call.body, library, analyses, value);
        let heir = (wanted != all).then(|| call.same_in(op.value(), wanted, facts)).flatten();
        match heir.filter(|_| !tainted.get_or_insert_with(|| maybe_undef(body))[value.index()]) {
            Some(heir) => {
                demanded[heir.index()] |= wanted;
                heirs.push((value, heir));
            }
            None => {
                // Which operand a lazy op takes decides whether it is poison, even if no bit is wanted.
                call.demand(op.value(), wanted.max(op.is_lazy().into()));
                analysis.plain_hazards().for_each(|cause| call.demand(cause, 1));
            }
        }
    }
    if heirs.is_empty() {
        return false;
    }
    let mut differs = vec![false; body.insts.len()];
    heirs.iter().for_each(|&(value, _)| differs[value.index()] = true);
    for &value in &order {
        if body.operands(value).any(|operand| differs[operand.index()])
            && is_transparent(body, library, value)
        {
            let all = mask(body[value].ty.scalar.width());
            body[value].flags = 0;
            differs[value.index()] |= demanded[value.index()] & all != all;
        }
    }
    heirs.iter().for_each(|&(value, _)| stats.note(value, "demanded bits"));
    // Definitions come first, so that a chain of heirs is followed once and not at each use.
    for (value, heir) in heirs.into_iter().rev() {
        body[value].replacement = Some(body.resolve(heir));
    }
    remove_dead(body, flow);
    true
}

/// Whether it is an op on integers that may need only some bits of its operands.
fn is_transparent(body: &Body, library: &Library, value: ValueId) -> bool {
    let InstKind::Op(op) = body[value].kind else { return false };
    let (op, is_integer) = (library.op(op), |it: ValueId| matches!(body[it].ty.scalar, Scalar::Int(_)));
    is_integer(value)
        && body.operands(value).all(is_integer)
        && op.undefined().is_none()
        && !op.has_choice()
        && !op.is_float_op()
}

/// All bits up to the highest of `bits`: those that a carry can come from.
fn up_to_highest(bits: u128) -> u128 {
    mask(128 - bits.leading_zeros())
}

struct Call<'a> {
    body: &'a Body,
    types: &'a [Scalar],
    operands: SmallVec<[ValueId; 3]>,
    demanded: &'a mut [u128],
}

impl Call<'_> {
    /// Facts are of no use here, since this pass may change the very bits that they are about.
    fn constant(&self, expr: &Expr) -> Option<u128> {
        let is_known = std::cell::Cell::new(true);
        let bits = expr.evaluate(&mut Concrete, self.types, Field::Bits, &|_, input, _| match input {
            Input::Variable(it) if let InstKind::Constant(bits) = self.body[self.operands[it]].kind => bits,
            _ => {
                is_known.set(false);
                0
            }
        });
        is_known.get().then_some(bits)
    }

    /// Marks the operands' bits that the `wanted` bits of `expr` depend on.
    fn demand(&mut self, expr: &Expr, wanted: u128) {
        let (parts, wanted) = (expr.operands(), wanted & mask(expr.sort.resolve(self.types).width()));
        let primitive = match expr.kind {
            _ if wanted == 0 => return,
            ExprKind::Input(Input::Variable(operand)) => {
                return self.demanded[self.operands[operand].index()] |= wanted;
            }
            ExprKind::Apply(primitive, _) => primitive,
            _ => return parts.iter().for_each(|part| self.demand(part, u128::MAX)),
        };
        for (position, part) in parts.iter().enumerate() {
            let other = parts.get(position ^ 1).and_then(|other| self.constant(other));
            self.demand(
                part,
                needed(primitive, position, wanted, other, part.sort.resolve(self.types).width()),
            );
        }
    }

    /// An operand that has the `wanted` bits of `value`.
    fn same_in(&self, value: &Expr, wanted: u128, facts: impl Fn(ValueId) -> Facts) -> Option<ValueId> {
        let ExprKind::Apply(primitive, parts) = &value.kind else { return None };
        let is_plain =
            parts.iter().zip(0..).all(|(part, it)| part.kind == ExprKind::Input(Input::Variable(it)));
        let (&[a, b], true) = (&self.operands[..], is_plain && parts.len() == 2) else { return None };
        let (low, lowest) = (up_to_highest(wanted), wanted & wanted.wrapping_neg());
        let all = mask(self.body[a].ty.scalar.width());
        let leaves_alone = |kept: ValueId, other: ValueId| match primitive {
            And => wanted & !(facts(other).ones | facts(kept).zeros) == 0,
            Or => wanted & !(facts(other).zeros | facts(kept).ones) == 0,
            Xor => wanted & !facts(other).zeros == 0,
            Add | Sub => low & !facts(other).zeros == 0,
            Mul => facts(other).ones & low == 1 && low & !facts(other).zeros == 1,
            Umax => facts(other).umax < lowest,
            Umin => all - facts(other).umin.min(all) < lowest,
            _ => false,
        };
        let orders = [(a, b), (b, a)].into_iter().take(if primitive.is_commutative() { 2 } else { 1 });
        orders.filter(|&(kept, other)| leaves_alone(kept, other)).map(|(kept, _)| kept).next()
    }
}

/// The bits of an operand of `width` bits that the `wanted` bits of a primitive depend on, if the other is `other`.
fn needed(primitive: Primitive, position: usize, wanted: u128, other: Option<u128>, width: u32) -> u128 {
    let apply = |primitive, operands: &[u128]| {
        egret_rules::Domain::apply(&mut Concrete, primitive, width, width, operands)
    };
    let sign_if = |is_needed: bool| u128::from(is_needed) << (width - 1);
    match (primitive, position, other) {
        (And, _, Some(kept)) => wanted & kept,
        (Or, _, Some(set)) => wanted & !set,
        (And | Or | Xor | Not | Zext, ..) | (Ite, 1.., _) => wanted,
        (Add | Sub | Mul | Neg, ..) | (Shl, 0, None) => up_to_highest(wanted),
        (Shl, 0, Some(amount)) => apply(Lshr, &[wanted, amount]),
        (Lshr, 0, Some(amount)) => apply(Shl, &[wanted, amount]),
        (Ashr, 0, Some(amount)) => {
            apply(Shl, &[wanted, amount]) | sign_if(wanted & !apply(Lshr, &[mask(width), amount]) != 0)
        }
        (Lshr | Ashr, 0, None) => !mask(wanted.trailing_zeros()),
        (Sext, ..) => wanted | sign_if(wanted > mask(width)),
        (Bswap | Bitreverse, ..) => apply(primitive, &[wanted]),
        (Slt, 0, Some(0)) => sign_if(true),
        (Slt, 1, Some(bound)) if bound == mask(width) => sign_if(true),
        (Ult, 0, Some(bound)) => !mask(bound.trailing_zeros()),
        (Ult, 1, Some(bound)) => !mask(bound.trailing_ones()),
        _ => u128::MAX,
    }
}
