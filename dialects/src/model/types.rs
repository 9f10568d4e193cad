//! The lanes that a value of each type has.

use egret_ir::{Dimension, Signedness, Type};
use egret_rules::Scalar;

/// A longer vector or tensor has no model.
const MAX_LANES: u64 = 1024;

/// Nor has a wider integer.
const MAX_WIDTH: u32 = 4096;

/// The one lane of a value without a model.
const TOKEN: Scalar = Scalar::Int(64);

#[derive(Clone, Copy)]
pub(super) struct Types {
    pub index_width: u32,
}

impl Types {
    /// The type of each lane and their number, if `ty` has a model.
    pub fn model(self, ty: &Type) -> Option<(Scalar, usize)> {
        let count = match ty {
            Type::Vector(shaped) | Type::Tensor(shaped) => {
                let is_fixed = shaped.shape.as_ref()?.iter().all(|it| matches!(it, Dimension::Fixed(_)));
                shaped
                    .count()
                    .filter(|&count| is_fixed && count <= MAX_LANES && shaped.attributes.is_empty())?
            }
            Type::MemRef(_) => return None,
            _ => 1,
        };
        let integer = |width: u32| (1..=MAX_WIDTH).contains(&width).then_some(Scalar::Int(width as u16));
        let lane = match *ty.element() {
            Type::Index => integer(self.index_width),
            Type::Integer(width, Signedness::Signless) => integer(width),
            ref other => egret_passes::scalar(other),
        };
        Some((lane?, count as usize))
    }

    pub fn lanes(self, ty: &Type) -> Vec<Scalar> {
        let (lane, count) = self.model(ty).unwrap_or((TOKEN, 1));
        vec![lane; count]
    }
}
