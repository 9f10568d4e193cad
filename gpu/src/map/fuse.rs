//! Groups elementwise ops that follow one another, so that a group becomes one kernel.
//!
//! The ops of a group have the same loops, and each buffer that one writes is indexed alike by all. Whether
//! different memrefs overlap is left to the running program. The kernel takes the place of the last op.

use egret_dialects::internals::Structured;
use egret_ir::{AffineMap, BlockId, Effect, Module, Op, OpId, Uses, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage::read_by_body;
use super::support;
use crate::classes::Classes;
use crate::layout::is_memref;

const MAX_OPS: usize = 64;
/// Devices limit the buffers of a kernel.
const MAX_BUFFERS: usize = 12;

#[derive(Default)]
pub struct Group {
    pub ops: Vec<OpId>,
    /// The buffers that the group writes before it reads them, and that nothing else reads.
    pub temporaries: Vec<ValueId>,
}

pub struct Groups {
    /// By their last op.
    groups: FxHashMap<OpId, Group>,
}

#[derive(PartialEq)]
struct Access {
    memref: ValueId,
    map: AffineMap,
    is_read: bool,
    is_written: bool,
}

/// A group that may still grow.
#[derive(Default)]
struct Open {
    ops: Vec<OpId>,
    accesses: Vec<Access>,
    ranges: Vec<Option<i64>>,
    /// The `memref.dealloc`s since its first op, which must wait for its last.
    frees: Vec<OpId>,
}

fn accesses(module: &Module, view: &Structured) -> Vec<Access> {
    let operands = view.operands().into_iter().zip(&view.maps).zip(view.used_elements(module)).enumerate();
    let access = |(position, ((memref, map), is_read)): (usize, ((ValueId, &AffineMap), bool))| {
        let is_written = position >= view.inputs.len();
        is_memref(module.type_of(memref)).then(|| Access { memref, map: map.clone(), is_read, is_written })
    };
    operands.filter_map(access).collect()
}

fn is_elementwise(op: Op, view: &Structured) -> bool {
    view.maps[view.inputs.len()..].iter().all(AffineMap::is_identity)
        && read_by_body(op.module(), view.body).is_empty()
}

impl Open {
    fn takes(&self, ranges: &[Option<i64>], accesses: &[Access], is_local: impl Fn(ValueId) -> bool) -> bool {
        let shared = || {
            let pairs = self.accesses.iter().flat_map(|old| accesses.iter().map(move |new| (old, new)));
            pairs.filter(|(old, new)| old.memref == new.memref)
        };
        let has_same_loops = ranges.len() == self.ranges.len()
            && shared().any(|(old, new)| old.map.is_identity() && new.map.is_identity());
        let is_pointwise =
            shared().all(|(old, new)| old.map == new.map || !(old.is_written || new.is_written));
        let all = self.accesses.iter().chain(accesses).filter(|it| !is_local(it.memref));
        let buffers: FxHashSet<ValueId> = all.map(|it| it.memref).collect();
        has_same_loops && is_pointwise && self.ops.len() < MAX_OPS && buffers.len() <= MAX_BUFFERS
    }
}

impl Groups {
    /// Moves each `memref.dealloc` from within a group to after it.
    pub fn find(module: &mut Module, function: OpId, classes: &Classes) -> Self {
        let (uses, mut groups) = (Uses::new(module, function), Self { groups: FxHashMap::default() });
        let regions = module.walk(function).flat_map(Op::regions);
        let blocks: Vec<BlockId> = regions.flat_map(|&region| module.blocks(region)).copied().collect();
        for block in blocks {
            let ops = groups.block(module, block, &uses, classes);
            module.set_ops(block, ops);
        }
        groups
    }

    /// `None` for an op that the kernel of a later one does.
    pub fn ending_at(&self, op: OpId) -> Option<&Group> {
        self.groups.get(&op)
    }

    fn block(&mut self, module: &Module, block: BlockId, uses: &Uses, classes: &Classes) -> Vec<OpId> {
        let (mut order, mut open) = (Vec::new(), Open::default());
        let is_linalg_here = |&(user, _): &(OpId, usize)| {
            let user = module.op(user);
            Structured::is_one(user) && user.block() == Some(block) || is_bookkeeping(user)
        };
        let is_local = |memref| is_allocated(module, memref) && uses.of(memref).iter().all(is_linalg_here);
        for op in module.ops(block).iter().map(|&op| module.op(op)) {
            let is_idle = |all: Vec<Effect>| all.iter().all(|it| matches!(it, Effect::Allocate(_)));
            match Structured::of(op).filter(|_| support::check(op, classes).is_ok()) {
                Some(view) => {
                    let (ranges, accesses) = (view.static_ranges(module), accesses(module, &view));
                    let is_elementwise = is_elementwise(op, &view);
                    if !(is_elementwise && open.takes(&ranges, &accesses, is_local)) {
                        self.close(module, std::mem::take(&mut open), uses, &mut order);
                    }
                    (open.ranges, open.accesses) =
                        (ranges, open.accesses.into_iter().chain(accesses).collect());
                    open.ops.push(op.id());
                    order.push(op.id());
                    if !is_elementwise {
                        self.close(module, std::mem::take(&mut open), uses, &mut order);
                    }
                }
                None if op.name() == "memref.dealloc" && !open.ops.is_empty() => open.frees.push(op.id()),
                None => {
                    let is_last = module.ops(block).last() == Some(&op.id());
                    if is_last || !op.regions().is_empty() || !op.effects().is_some_and(is_idle) {
                        self.close(module, std::mem::take(&mut open), uses, &mut order);
                    }
                    order.push(op.id());
                }
            }
        }
        self.close(module, open, uses, &mut order);
        order
    }

    fn close(&mut self, module: &Module, open: Open, uses: &Uses, order: &mut Vec<OpId>) {
        let Some(&last) = open.ops.last() else { return };
        let is_inside =
            |&(user, _): &(OpId, usize)| open.ops.contains(&user) || is_bookkeeping(module.op(user));
        let is_temporary = |(position, it): &(usize, &Access)| {
            let is_first = open.accesses[..*position].iter().all(|other| other.memref != it.memref);
            let is_own = is_allocated(module, it.memref) && uses.of(it.memref).iter().all(is_inside);
            is_first && it.is_written && !it.is_read && is_own && open.ops.len() > 1
        };
        let temporaries =
            open.accesses.iter().enumerate().filter(is_temporary).map(|it| it.1.memref).collect();
        order.extend(open.frees);
        self.groups.insert(last, Group { ops: open.ops, temporaries });
    }
}

fn is_allocated(module: &Module, memref: ValueId) -> bool {
    module.defining_op(memref).is_some_and(|op| matches!(op.name(), "memref.alloc" | "memref.alloca"))
}

fn is_bookkeeping(op: Op) -> bool {
    matches!(op.name(), "memref.dealloc" | "memref.dim")
}
