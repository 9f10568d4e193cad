//! Moves the ops that do not change in a loop out of it.

use std::convert::Infallible;

use egret_ir::{BlockId, Module, Op, OpId, Order, RegionId, Step, Traits};
use rustc_hash::FxHashSet;

use crate::Speculation;

/// Whether `op` may run where it would not have. A loop is left where it is, since it may not end.
fn is_speculatable(op: Op) -> bool {
    let is_safe = |op: Op| {
        let traits = op.traits();
        let is_shell =
            traits.contains(Traits::NO_MEMORY_EFFECT | Traits::TERMINATOR) && op.successors().is_empty();
        let is_pure = traits.contains(Traits::PURE) && !traits.contains(Traits::LOOP_LIKE);
        op.interface::<Speculation>().map_or(is_pure || is_shell, |holds| holds.0(op))
    };
    !op.traits().contains(Traits::TERMINATOR) && op.module().walk(op.id()).all(is_safe)
}

fn is_invariant(op: Op, the_loop: OpId) -> bool {
    let module = op.module();
    let owner = |&value| module.owner(module.region_of(module.defining_block(module.resolved(value))?));
    is_speculatable(op)
        && module.walk(op.id()).flat_map(Op::operands).all(|value| owner(value) != Some(the_loop))
}

/// Hoists out of the loops inside `root`, innermost first. Returns how many moves there were, apart from
/// those of constants.
pub(crate) fn hoist_invariants(module: &mut Module, root: OpId) -> usize {
    let mut count = 0;
    let Ok(_) = module.rewrite::<Infallible>(root, Order::InnerFirst, |builder, id| {
        let (module, op) = (builder.module(), builder.module().op(id));
        if !op.traits().contains(Traits::LOOP_LIKE) || op.traits().contains(Traits::ISOLATED_FROM_ABOVE) {
            return Ok(Step::Keep);
        }
        let blocks: Vec<_> = op.regions().iter().flat_map(|&region| module.blocks(region)).copied().collect();
        for block in blocks {
            let mut staying = builder.module().ops(block).to_vec();
            staying.retain(|&inner| {
                let is_hoisted = is_invariant(builder.module().op(inner), id);
                if is_hoisted {
                    count +=
                        usize::from(!builder.module().op(inner).traits().contains(Traits::CONSTANT_LIKE));
                    builder.append(inner);
                }
                !is_hoisted
            });
            builder.module_mut().set_ops(block, staying);
        }
        Ok(Step::Keep)
    });
    count
}

/// Each loop of a nest visits all that is in it, so only so many from the inside are worked on.
const MAX_NESTING: u8 = 32;

/// Hoists out of the loops that branches form, innermost first.
pub(super) fn hoist_from_cycles(module: &mut Module) {
    super::branching_regions(module).into_iter().for_each(|region| hoist_in(module, region));
}

/// A loop is the blocks that lead back to a header which dominates them. Its invariants go to the block
/// that dominates the header.
fn hoist_in(module: &mut Module, region: RegionId) {
    let (blocks, tree) = (module.blocks(region).to_vec(), module.dominators(region));
    let (mut predecessors, mut rank) = (vec![Vec::new(); blocks.len()], vec![0; blocks.len()]);
    for (number, &from) in tree.preorder().iter().enumerate() {
        rank[from as usize] = number;
        for &to in module.last_op(blocks[from as usize]).map_or(&[][..], Op::successors) {
            predecessors[module.position(to) as usize].push(from);
        }
    }
    let mut visits = vec![0; blocks.len()];
    'loops: for &header in tree.preorder().iter().rev() {
        let mut pending = predecessors[header as usize].clone();
        pending.retain(|&from| tree.dominates(header, from));
        let Some(above) = tree.parent(header).filter(|_| !pending.is_empty()) else { continue };
        let above = blocks[above as usize];
        // A branch that may skip the loop is taken as often as the loop is met, unless it closes another.
        let leads_back = |end: Op| {
            end.successors().iter().any(|&to| tree.dominates(module.position(to), module.position(above)))
        };
        if module.last_op(above).is_none_or(|end| !end.results().is_empty() || leads_back(end)) {
            continue;
        }
        let mut members = FxHashSet::from_iter([header]);
        while let Some(member) = pending.pop() {
            if members.insert(member) {
                if visits[member as usize] == MAX_NESTING {
                    continue 'loops;
                }
                visits[member as usize] += 1;
                pending.extend(&predecessors[member as usize]);
            }
        }
        let mut members: Vec<u32> = members.into_iter().collect();
        members.sort_by_key(|&member| rank[member as usize]);
        hoist_to(module, above, &members.iter().map(|&member| blocks[member as usize]).collect::<Vec<_>>());
    }
}

/// `members` are the blocks of a loop, dominators first.
fn hoist_to(module: &mut Module, above: BlockId, members: &[BlockId]) {
    let (inside, mut hoisted): (FxHashSet<_>, _) = (members.iter().copied().collect(), FxHashSet::default());
    let mut ops = module.ops(above).to_vec();
    let end = ops.pop();
    for &block in members {
        let mut staying = module.ops(block).to_vec();
        staying.retain(|&id| {
            let op = module.op(id);
            let is_fixed = |&value| {
                hoisted.contains(&value)
                    || module.defining_block(value).is_some_and(|it| !inside.contains(&it))
            };
            let moves = op.regions().is_empty() && is_speculatable(op) && op.operands().iter().all(is_fixed);
            if moves {
                hoisted.extend(op.results().iter().copied());
                ops.push(id);
            }
            !moves
        });
        module.set_ops(block, staying);
    }
    ops.extend(end);
    module.set_ops(above, ops);
}
