//! Arithmetic on sizes, offsets and strides that builds no op for what is known.

use egret_ir::{Builder, Module, ValueId};

use super::Arithmetic;
use crate::build::Build;
use crate::build::Mixed::{self, Dynamic, Static};

/// A number in place of a constant, unless it is negative: the lists of a view cannot hold all of those.
pub fn known(module: &Module, value: Mixed) -> Mixed {
    let Dynamic(dynamic) = value else { return value };
    module.constant_integer(dynamic).filter(|&number| number >= 0).map_or(value, Static)
}

fn built(builder: &mut Builder, name: &str, operands: [Mixed; 2]) -> Mixed {
    let operands = operands.map(|operand| builder.mixed(operand));
    Dynamic(builder.alike(name, &operands))
}

/// `a + b`
pub fn sum(builder: &mut Builder, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Static(0), other) | (other, Static(0)) => other,
        (Static(a), Static(b)) if let Some(sum) = a.checked_add(b) => Static(sum),
        _ => built(builder, "arith.addi", [a, b]),
    }
}

/// `a * b`
pub fn product(builder: &mut Builder, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Static(0), _) | (_, Static(0)) => Static(0),
        (Static(1), other) | (other, Static(1)) => other,
        (Static(a), Static(b)) if let Some(product) = a.checked_mul(b) => Static(product),
        _ => built(builder, "arith.muli", [a, b]),
    }
}

fn if_one(builder: &mut Builder, value: ValueId, choices: [Mixed; 2]) -> ValueId {
    let [one, then, otherwise] = [Static(1), choices[0], choices[1]].map(|it| builder.mixed(it));
    let is_one = builder.compare("eq", value, one);
    builder.select(is_one, then, otherwise)
}

/// With the ops of `arith`, on `index`.
pub const INDICES: Arithmetic = Arithmetic { sum, product, if_one };

/// The strides of a memref of these sizes that has no layout.
pub fn row_major_strides(builder: &mut Builder, sizes: &[Mixed]) -> Vec<Mixed> {
    INDICES.packed_strides(builder, sizes, Static(1))
}
