//! Inputs for the property tests.

use egret_rules::Primitive::{self, *};
use egret_rules::mask;

/// The primitives that terms keep as they are.
pub(crate) const CORE: [Primitive; 24] = [
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Udiv,
    Urem,
    Sdiv,
    Srem,
    Shl,
    Lshr,
    Ashr,
    Ctpop,
    Ctlz,
    Cttz,
    Eq,
    Ult,
    Slt,
    UmulOverflows,
    SmulOverflows,
    Sext,
    Ite,
];

pub(crate) fn sample(random: &mut fastrand::Rng, width: u32) -> u128 {
    let corners = [0, 1, 2, u128::MAX, 1 << (width - 1), mask(width - 1), width.into(), (width - 1).into()];
    (if random.bool() { corners[random.usize(..corners.len())] } else { random.u128(..) }) & mask(width)
}
