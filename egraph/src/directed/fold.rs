//! Folds float ops on constants, which the e-graph never sees.

use egret_rules::{Inst, InstKind, OpDef, Scalar, Type, Value};
use smallvec::SmallVec;

/// The constant that `op` may give for these operands, if they are all constants. What it is free to
/// choose is chosen as IEEE 754 has it.
pub(super) fn fold(op: &OpDef, inst: &Inst, operands: &[&Inst]) -> Option<Inst> {
    if !op.is_float_op() || op.undefined().is_some() {
        return None;
    }
    if !op.is_lazy() && operands.iter().any(|it| it.kind == InstKind::Poison) {
        return Some(Inst::new(InstKind::Poison, inst.ty, []));
    }
    operands.iter().all(|it| it.kind.is_literal() || it.lanes().is_some()).then_some(())?;
    let scalars: SmallVec<[Scalar; 4]> = operands.iter().map(|it| it.ty.scalar).collect();
    let has_index = scalars.iter().chain([&inst.ty.scalar]).any(|&it| it == Scalar::Index);
    let types = op.instantiate(&scalars, inst.ty.scalar).filter(|_| !has_index && !op.is_approximate())?;
    let result = |lane: usize| {
        let value = |operand: &&Inst| {
            let bits = match operand.kind {
                InstKind::Constant(bits) => Some(bits),
                _ => operand.lanes().and_then(|lanes| lanes[lane]),
            };
            Value::integer(bits.unwrap_or(0), bits.is_none().into())
        };
        let values: SmallVec<[_; 3]> = operands.iter().map(value).collect();
        let value = op.fold(&types, inst.flags, &values).value;
        (value.poison == 0).then_some(value.bits)
    };
    let count = operands.iter().find_map(|it| it.lanes()).map_or(1, <[_]>::len);
    Some(constant(inst.ty, (0..count).map(result)))
}

/// The constant with these lanes, of which one stands for all.
pub(super) fn constant(ty: Type, lanes: impl Iterator<Item = Option<u128>>) -> Inst {
    Inst::of_lanes(ty, &lanes.collect::<SmallVec<[_; 4]>>())
}
