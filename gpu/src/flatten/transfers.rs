//! Moves the lanes of the transfers that `convert-vector-to-scf` keeps one by one, which each back end can.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Builder, OpId, OpParts, Step, ValueId};

use crate::layout::is_memref;
use crate::numbers::{Arithmetic, Numbers, TRUE, Truth, lane_of};

/// Longer vectors are left to be refused.
const MAX_LANES: i64 = 1024;

/// `None` unless it moves a vector of one axis along an axis of a memref of numbers.
pub fn by_lanes(builder: &mut Builder, id: OpId) -> Option<Step> {
    let op = builder.module().op(id);
    let is_read = op.name() == "vector.transfer_read";
    let (base, vector) = (op.value("base"), if is_read { op.results()[0] } else { op.operands()[0] });
    let (ty, base_type) = (builder.type_of(vector), builder.type_of(base));
    (is_memref(&base_type) && base_type.element() == ty.element()).then_some(())?;
    let along = op.property("permutation_map")?.as_affine_map()?.as_projection()?;
    let (&[axis], &[Some(lanes @ ..=MAX_LANES)]) = (&along[..], &ty.sizes()[..]) else { return None };
    let stays_inside = op.property("in_bounds")?.as_array()?.first()?.as_bits() == Some(1);
    let (first, mask) = (op.group("indices").to_vec(), op.group("mask").first().copied());
    let padding = is_read.then(|| op.value("padding"));

    let (size, mut read): (Mixed, Vec<ValueId>) = (builder.size(base, axis), Vec::new());
    for lane in 0..lanes {
        let (index, mut indices) = (builder.sum(Dynamic(first[axis]), Static(lane)), first.clone());
        indices[axis] = builder.mixed(index);
        let is_inside = if stays_inside { TRUE } else { builder.less(index, size) };
        let is_set = mask.map_or(TRUE, |mask| Truth::Tested(lane_of(builder, mask, lane)));
        let moves = builder.both(is_inside, is_set);
        match padding {
            Some(padding) => read.extend(builder.branch(moves, &mut |builder, moves| {
                vec![if moves { builder.load(base, &indices) } else { padding }]
            })),
            None => builder.when(moves, |builder| {
                let value = lane_of(builder, vector, lane);
                builder.store(value, base, &indices);
            }),
        }
    }
    let results = is_read.then(|| builder.value("vector.from_elements", OpParts::new(read, [ty])));
    Some(Step::Replace(results.into_iter().collect()))
}
