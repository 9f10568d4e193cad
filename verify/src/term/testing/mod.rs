//! Inputs for the property tests.

mod grower;
mod shapes;
mod twin;

use egret_rules::Primitive::{self, *};
use egret_rules::{Arithmetic, Format, Rounding, Scalar, mask};

pub(crate) use grower::Grower;
pub(crate) use shapes::FLOAT_PRIMITIVES;
pub(crate) use twin::{Twin, Word};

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

/// `count` seeds. Set `EGRET_SEEDS` to a number above 4 for a hunt that is longer in proportion.
pub(crate) fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("EGRET_SEEDS").map_or(4, |text| text.parse::<u64>().unwrap().max(4)) / 4
}

/// The floats at which something changes, with both signs.
pub(crate) fn corner_floats(format: Format) -> Vec<u128> {
    let (least_normal, infinity) = (1 << format.fraction_bits(), format.infinity());
    let numbers = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 128.0, 256.0].map(|number| format.encode(number));
    let small = [1, least_normal / 2, least_normal - 1, least_normal];
    let large =
        [infinity - least_normal, infinity - 1, infinity, infinity + 1, format.nan(), format.nan() + 1];
    numbers.into_iter().chain(small).chain(large).flat_map(|size| [size, size | format.sign()]).collect()
}

pub(crate) fn sample_of(random: &mut fastrand::Rng, scalar: Scalar) -> u128 {
    match (scalar.format(), random.u8(..4)) {
        (Some(format), 0..2) => random.choice(corner_floats(format)).unwrap(),
        (Some(format), 2) => format.encode(f64::from(random.i32(-2000..2000)) / 7.0),
        _ => sample(random, scalar.width()),
    }
}

/// Every operation that takes or gives `format`, with the types of its operands and of its result.
pub(crate) fn float_operations(format: Format) -> Vec<(Arithmetic, Vec<Scalar>, Scalar)> {
    use Arithmetic::*;
    use Rounding::*;
    let float = Scalar::Float(format);
    let unary = [Down, Up, Inwards, Nearest, NearestEven].map(Round).into_iter().chain([Sqrt]);
    let closed = unary.map(|it| (it, 1)).chain([(Add, 2), (Mul, 2), (Div, 2), (Rem, 2), (Fma, 3)]);
    let mut all: Vec<_> = closed.map(|(operation, count)| (operation, vec![float; count], float)).collect();
    all.extend(Format::ALL.map(|to| (Convert, vec![float], Scalar::Float(to))));
    for integer in [1, 8, 33, 128].map(Scalar::Int) {
        all.extend([FromSigned, FromUnsigned].map(|operation| (operation, vec![integer], float)));
        all.extend([ToSigned, ToUnsigned].map(|operation| (operation, vec![float], integer)));
    }
    all
}
