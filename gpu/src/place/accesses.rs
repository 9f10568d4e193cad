//! What the host's ops need of mirrored buffers, and the outermost place at which that can be seen to.

use egret_ir::{Effect, Module, Op, OpId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Home, Homes, LAUNCH, is_loop};
use crate::classes::{Classes, callee, is_at_top, is_flow, memrefs, returns, root};

/// The numbers are those of `mirrors.mlir`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Read = 0,
    Write = 1,
    /// The host gets the elements, and the mirror goes.
    Release = 2,
    /// The mirror goes.
    Discard = 3,
}

pub fn needs(op: Op, classes: &Classes) -> Vec<(ValueId, Need)> {
    let all = |need| memrefs(op.module(), op.operands()).into_iter().map(|memref| (memref, need)).collect();
    match (op.name(), callee(op)) {
        (_, Some(name)) if classes.functions.contains_key(name) => Vec::new(),
        (_, Some(name)) if name.starts_with("printMemref") => all(Need::Read),
        (LAUNCH | "func.return", _) => Vec::new(),
        _ if is_flow(op) => Vec::new(),
        ("memref.dealloc", _) => all(Need::Discard),
        ("gpu.host_register" | "gpu.host_unregister", _) => all(Need::Read),
        ("memref.realloc", _) => all(Need::Release),
        _ => {
            let need = |effect| match effect {
                Effect::Read(memref) => vec![(memref, Need::Read)],
                Effect::Write(memref) => vec![(memref, Need::Write)],
                Effect::Free(memref) => vec![(memref, Need::Release)],
                Effect::Allocate(_) => Vec::new(),
                _ => all(Need::Release),
            };
            // What is not known may also free the buffer.
            op.effects().map_or_else(|| all(Need::Release), |it| it.into_iter().flat_map(need).collect())
        }
    }
}

/// The outermost loop around `op` in which nothing is launched and `memref` does not change; else `op`.
fn anchor(op: Op, memref: ValueId, launching: &FxHashSet<OpId>) -> OpId {
    let module = op.module();
    let owner = module.defining_block(memref).and_then(|block| module.owner(module.region_of(block)));
    let is_quiet = |outer: &Op| Some(outer.id()) != owner && !launching.contains(&outer.id());
    op.ancestors().take_while(is_quiet).filter(|&outer| is_loop(outer)).last().unwrap_or(op).id()
}

/// For each op, what must be done before it. `launching` are the ops that may run a kernel.
pub fn plan(
    module: &Module,
    functions: &[OpId],
    homes: &Homes,
    launching: &FxHashSet<OpId>,
) -> FxHashMap<OpId, Vec<(ValueId, Need)>> {
    let mut plan: FxHashMap<OpId, Vec<(ValueId, Need)>> = FxHashMap::default();
    let is_mirrored = |memref| homes.of(module, memref) == Home::Mirrored;
    for &function in functions {
        for op in module.walk(function) {
            for (memref, need) in needs(op, &homes.classes).into_iter().filter(|it| is_mirrored(it.0)) {
                let memref = root(module, memref);
                let before = if need <= Need::Write { anchor(op, memref, launching) } else { op.id() };
                plan.entry(before).or_default().push((memref, need));
            }
            if op.name() == "memref.alloca" && is_at_top(op) && is_mirrored(op.results()[0]) {
                for end in returns(module, function) {
                    plan.entry(end.id()).or_default().push((op.results()[0], Need::Release));
                }
            }
        }
        for &block in module.walk(function).flat_map(Op::regions).flat_map(|&region| module.blocks(region)) {
            drop_repeats(module.ops(block), &mut plan, launching);
        }
    }
    plan
}

/// What the host has read or written stays its own until the next launch.
fn drop_repeats(ops: &[OpId], plan: &mut FxHashMap<OpId, Vec<(ValueId, Need)>>, launching: &FxHashSet<OpId>) {
    let mut done: FxHashMap<ValueId, Need> = FxHashMap::default();
    for op in ops {
        if let Some(list) = plan.get_mut(op) {
            list.sort_by_key(|it| std::cmp::Reverse(it.1));
            list.retain(|&(memref, need)| {
                let is_new = done.get(&memref).is_none_or(|&before| before < need);
                done.extend(is_new.then_some((memref, need)));
                is_new
            });
        }
        if launching.contains(op) {
            done.clear();
        }
    }
}
