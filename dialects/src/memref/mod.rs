//! The `memref` dialect: buffers, strided views of them, and accesses.

mod access;
mod aliases;
mod allocation;
mod axes;
mod expand;
mod fold;
mod global;
mod layout;
mod numbers;
mod reshape;
mod transfer;
mod view;

use egret_ir::{Attribute, Constraint, Op, Property, Registry, Type};
use egret_passes::Pass;

pub use access::ATOMIC_KINDS;
pub use aliases::ACCESSES;
pub use allocation::{check_dynamic_sizes, check_symbols};
pub use axes::{Arithmetic, Axes};
pub use layout::{collapsed_type, dropped_axes, expanded_type, rank_reduced_type};
pub use numbers::{product, row_major_strides, sum};
pub use reshape::{permutation, reassociation, reassociation_attribute};
pub use view::Window;

use crate::support::Checked;

pub fn register(registry: &mut Registry) {
    let all = [allocation::ops(), access::ops(), transfer::ops(), global::ops(), view::ops(), reshape::ops()];
    all.into_iter().flatten().for_each(|op| registry.define(op));
    crate::folders::attach(registry, fold::FOLDERS);
}

pub fn passes() -> Vec<Pass> {
    expand::passes().into_iter().chain([aliases::pass()]).collect()
}

pub fn any_memref() -> Constraint {
    Constraint::new("a memref", |ty| matches!(ty, Type::MemRef(_)))
}

pub fn ranked() -> Constraint {
    Constraint::new("a ranked memref", |ty| matches!(ty, Type::MemRef(_)) && ty.rank().is_some())
}

fn strided() -> Constraint {
    Constraint::new("a memref with strides", |ty| layout::strides_of(ty).is_some())
}

fn index() -> Constraint {
    Constraint::exactly(Type::Index)
}

fn element_of(ty: &Type) -> Option<Type> {
    Some(ty.shaped()?.element.clone())
}

fn space_of(ty: &Type) -> Option<&Attribute> {
    ty.shaped()?.memory_space()
}

pub fn has_identity_layout(ty: &Type) -> bool {
    ty.shaped().is_some_and(|shaped| shaped.layout().is_none())
}

fn is_power_of_two(value: &Attribute) -> bool {
    value.as_integer().is_some_and(|value| value > 0 && value.count_ones() == 1)
}

fn alignment() -> Property {
    let accepts = |value: &Attribute| {
        value.ty() == Some(&Type::integer(64)) && value.as_integer().is_some_and(|value| value >= 0)
    };
    Property::new("an `i64` that is not negative", accepts).optional()
}

/// Checks that the group `indices` has one value for each axis of the group `memref`.
fn check_indices(op: Op, memref: &str, indices: &str) -> Checked {
    let (rank, count) = (op.module().type_of(op.value(memref)).sizes().len(), op.group(indices).len());
    if rank == count { Ok(()) } else { Err(format!("needs {rank} indices, but has {count}")) }
}

/// Checks that the first operand and the first result hold the same elements in the same space.
fn check_same_memory(op: Op) -> Checked {
    let (source, result) = (op.operand_type(0), op.result_type(0));
    crate::support::require(source.element() == result.element(), "cannot change the element type")?;
    crate::support::require(space_of(source) == space_of(result), "cannot change the memory space")
}
