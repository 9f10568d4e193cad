//! Which values may be the dimensions and symbols of an affine op.
//!
//! A scope is a function, a `gpu.launch` or a module. A symbol is fixed while the ops in a scope's loops run: it is defined
//! at the scope's top level, or is a constant, or is a pure function of symbols. A dimension is a symbol, the
//! counter of an affine loop, or an affine function of dimensions.

use egret_ir::{Definition, Module, Op, Traits, Type, ValueId};
use rustc_hash::FxHashSet;

use super::{APPLY, Applied, DELINEARIZE, FOR, LINEARIZE, PARALLEL};
use crate::support::Checked;

/// How many definitions are followed for one operand, so that a long chain takes linear time.
const MAX_FOLLOWED: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Dimension,
    Symbol,
}

/// An unknown op may be a scope.
fn is_scope(op: Op) -> bool {
    !op.is_known()
        || op.name() == crate::gpu::LAUNCH
        || op.traits().intersects(Traits::FUNCTION_LIKE | Traits::ISOLATED_FROM_ABOVE)
}

fn holder(module: &Module, value: ValueId) -> Option<Op<'_>> {
    Some(module.op(module.owner(module.region_of(module.defining_block(value)?))?))
}

/// Whether `value` is defined at the top level of the scope of `user`, or outside that scope.
fn is_top_level(user: Op, value: ValueId) -> bool {
    holder(user.module(), value).is_none_or(|holder| {
        is_scope(holder) || user.ancestors().take_while(|&op| !is_scope(op)).all(|op| op.id() != holder.id())
    })
}

/// The operands that must be symbols for the size that a `dim` op gives to be one.
fn size_sources<'m>(user: Op, dim: Op<'m>) -> Option<&'m [ValueId]> {
    let (module, &[shaped, axis]) = (dim.module(), dim.operands()) else { return None };
    if is_top_level(user, shaped) {
        return Some(&[]);
    }
    let axis = usize::try_from(module.constant_integer(axis)?).ok()?;
    let mut source = module.defining_op(shaped)?;
    if source.name() == "memref.cast" {
        source = module.defining_op(*source.operands().first()?)?;
    }
    let sizes = match source.name() {
        "memref.alloc" => source.group("dynamicSizes"),
        "memref.view" | "memref.subview" => source.group("sizes"),
        _ => return None,
    };
    let shape = module.type_of(*source.results().first()?).sizes();
    let position = shape.iter().take(axis).filter(|size| size.is_none()).count();
    if shape.get(axis)?.is_some() { Some(&[]) } else { sizes.get(position..=position) }
}

/// Whether `value` may have `role` as an operand of `user`; `None` if it is too far from its sources to tell.
pub fn may_be(role: Role, value: ValueId, user: Op) -> Option<bool> {
    let module = user.module();
    let (mut pending, mut seen) = (vec![(role, value)], FxHashSet::default());
    while let Some((role, value)) = pending.pop() {
        let value = module.resolved(value);
        if *module.type_of(value) != Type::Index {
            return Some(false);
        }
        if is_top_level(user, value) {
            continue;
        }
        let op = match module.definition(value) {
            Definition::Result(op, _) => module.op(op),
            Definition::Argument(_, position) => {
                let counts = |op: Op| op.name() == PARALLEL || op.name() == FOR && position == 0;
                if role == Role::Dimension && holder(module, value).is_some_and(counts) {
                    continue;
                }
                return Some(false);
            }
        };
        if !seen.insert((role, value)) {
            continue;
        }
        (seen.len() <= MAX_FOLLOWED).then_some(())?;
        let (role, sources) = match op.name() {
            APPLY | DELINEARIZE | LINEARIZE => (role, Some(op.operands())),
            "memref.dim" | "tensor.dim" => (Role::Symbol, size_sources(user, op)),
            _ => (Role::Symbol, is_pure(op).then(|| op.operands())),
        };
        let Some(sources) = sources else { return Some(false) };
        pending.extend(sources.iter().map(|&source| (role, source)));
    }
    Some(true)
}

/// A division counts if its divisor is a constant that cannot make it trap.
fn is_pure(op: Op) -> bool {
    let divisor = || op.module().constant_integer(*op.operands().get(1)?);
    op.traits().contains(Traits::PURE)
        || op.name().starts_with("arith.") && divisor().is_some_and(|divisor| divisor != 0 && divisor != -1)
}

/// Checks that the operands of `applied` may be its dimensions and symbols.
pub fn check_roles(op: Op, applied: &Applied) -> Checked {
    let is_refused = |role, values: &[ValueId]| values.iter().any(|&it| may_be(role, it, op) == Some(false));
    if is_refused(Role::Dimension, applied.dimensions()) {
        return Err("has an operand that cannot be used as a dimension: it must be a symbol, the counter \
                    of an affine loop, or affine in those"
            .into());
    }
    if is_refused(Role::Symbol, applied.symbols()) {
        return Err("has an operand that cannot be used as a symbol: it must be defined at the function's \
                    top level, or be a pure function of symbols"
            .into());
    }
    Ok(())
}
