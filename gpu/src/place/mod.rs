//! Decides where the buffers of flat kernels live.
//!
//! A buffer that only kernels touch is allocated on the device. One that the host touches too stays the host's, and
//! gets a *mirror* on the device at its first launch. The running program keeps a table of mirrors by address, which
//! says which side is stale, so a copy is made just when the other side has written: whatever views, branches and
//! calls lie between. When an entry of the module returns, all mirrors are copied back and freed.

mod accesses;
mod mirrors;

use egret_dialects::internals::gpu::launched;
use egret_ir::{Builder, Diagnostic, Module, Op, OpId, OpParts, Order, Step, Traits, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::accesses::{Need, needs};
use self::mirrors::Mirrors;
use crate::classes::{Classes, Facts, callee, memrefs, root};
use crate::layout::{is_scalar, is_strided};
use crate::stages::top_level;

const LAUNCH: &str = "gpu.launch_func";

#[derive(Clone, Copy, PartialEq)]
enum Home {
    /// It is left as it is. If that is the host, the runtime copies it at each launch.
    Unchanged,
    Device,
    Mirrored,
}

struct Homes {
    classes: Classes,
    by_class: FxHashMap<ValueId, Home>,
    /// Whether a buffer that is seen outside may have a mirror, so that each such buffer may.
    mirrors_external: bool,
}

impl Homes {
    fn new(module: &Module, functions: &[OpId], remarks: &mut Vec<Diagnostic>) -> Self {
        let (classes, ops) = (Classes::of(module), || functions.iter().flat_map(|&it| module.walk(it)));
        let accessed = ops().flat_map(|op| needs(op, &classes)).filter(|it| it.1 != Need::Discard);
        let on_host: FxHashSet<ValueId> = accessed.map(|it| classes.class(it.0)).collect();
        let leaks_external = ops().flat_map(|op| memrefs(module, op.operands())).any(|memref| {
            let facts = classes.facts(memref);
            facts.contains(Facts::EXTERNAL | Facts::ESCAPED) && !facts.contains(Facts::DEVICE)
        });
        let (mut by_class, mut mirrors_external) = (FxHashMap::default(), false);
        for launch in ops().filter(|op| op.name() == LAUNCH) {
            let mut is_slow = false;
            for memref in memrefs(module, launch.operands()) {
                let (class, facts) = (classes.class(memref), classes.facts(memref));
                by_class.entry(class).or_insert_with(|| {
                    let is_external = facts.contains(Facts::EXTERNAL);
                    if facts.intersects(Facts::DEVICE | Facts::ESCAPED) || is_external && leaks_external {
                        is_slow |= !facts.contains(Facts::DEVICE);
                        Home::Unchanged
                    } else if facts.is_empty() && !on_host.contains(&class) {
                        Home::Device
                    } else {
                        mirrors_external |= is_external;
                        Home::Mirrored
                    }
                });
            }
            let message = "a buffer of this kernel is copied at each launch, for the host may reach it unseen: \
                           through a stored memref, an address, a `memref.view`, or an `alloca` within a region";
            remarks.extend(is_slow.then(|| launch.error(message)));
        }
        Self { classes, by_class, mirrors_external }
    }

    fn of(&self, module: &Module, memref: ValueId) -> Home {
        let facts = self.classes.facts(memref);
        let may_share = self.mirrors_external
            && facts.contains(Facts::EXTERNAL)
            && !facts.contains(Facts::DEVICE)
            && is_scalar(module.type_of(memref).element());
        let other = if may_share { Home::Mirrored } else { Home::Unchanged };
        self.by_class.get(&self.classes.class(memref)).copied().unwrap_or(other)
    }
}

/// The ops of which `holds`, those around them, and the calls of the functions among those.
fn reaching(module: &Module, classes: &Classes, holds: impl Fn(Op) -> bool) -> FxHashSet<OpId> {
    let (mut calls, mut pending) = (FxHashMap::<OpId, Vec<OpId>>::default(), Vec::new());
    for op in classes.functions.values().flat_map(|&function| module.walk(function)) {
        if let Some(&function) = callee(op).and_then(|name| classes.functions.get(name)) {
            calls.entry(function).or_default().push(op.id());
        }
        pending.extend(holds(op).then_some(op.id()));
    }
    let mut all = FxHashSet::default();
    while let Some(op) = pending.pop() {
        if all.insert(op) {
            pending.extend(module.op(op).parent().map(Op::id));
            pending.extend(calls.remove(&op).unwrap_or_default());
        }
    }
    all
}

pub fn run(module: &mut Module) -> Result<Vec<Diagnostic>, Diagnostic> {
    let (functions, mut remarks) = (top_level(module, "func.func"), Vec::new());
    let launches: Vec<Op> =
        functions.iter().flat_map(|&it| module.walk(it)).filter(|op| op.name() == LAUNCH).collect();
    let is_flat = |&memref: &ValueId| {
        *module.type_of(memref) == egret_kernels::internals::flat(module.type_of(memref).element())
    };
    if let Some(launch) = launches.iter().find(|it| !memrefs(module, it.operands()).iter().all(is_flat)) {
        return Err(
            launch.error("the data of this launch cannot be placed before `gpu-flatten-kernels` has run")
        );
    }
    if launches.is_empty() {
        return Ok(remarks);
    }
    let written: FxHashMap<OpId, Vec<ValueId>> = launches.iter().map(|&it| (it.id(), written(it))).collect();
    let homes = Homes::new(module, &functions, &mut remarks);
    let launching =
        reaching(module, &homes.classes, |op| [LAUNCH, "func.call_indirect"].contains(&op.name()));
    let mut plan = accesses::plan(module, &functions, &homes, &launching);
    let is_mirrored = |module: &Module, memref| homes.of(module, memref) == Home::Mirrored;
    let adds_mirrors = |op: Op| match op.name() {
        LAUNCH => memrefs(module, op.operands()).into_iter().any(|it| is_mirrored(module, it)),
        name => name == "memref.alloc" && is_mirrored(module, op.results()[0]),
    };
    let leaving = reaching(module, &homes.classes, adds_mirrors);
    let operands = launches.iter().flat_map(|it| memrefs(module, it.operands()));
    let elements =
        operands.filter(|&it| is_mirrored(module, it)).map(|it| module.type_of(it).element().clone());
    let mirrors = Mirrors::new(module, elements.collect());

    let mut fresh = FxHashMap::default();
    for &function in &functions {
        for ops in module
            .walk(function)
            .flat_map(Op::regions)
            .flat_map(|&it| module.blocks(it))
            .map(|&it| module.ops(it))
        {
            let allocations = ops.windows(2).map(|pair| (pair[1], module.op(pair[0])));
            fresh.extend(
                allocations
                    .filter(|it| it.1.name() == "memref.alloc")
                    .map(|(next, op)| (next, op.results()[0])),
            );
        }
    }
    for &function in &functions {
        module.rewrite::<Diagnostic>(function, Order::OuterFirst, |builder, id| {
            if let Some(buffer) = fresh.remove(&id).filter(|&it| is_mirrored(builder.module(), it)) {
                mirrors.note(builder, buffer, true);
            }
            plan.remove(&id)
                .into_iter()
                .flatten()
                .for_each(|(memref, need)| mirrors.to_host(builder, memref, need));
            if let Some(written) = written.get(&id) {
                mirror_operands(builder, id, written, &homes, &mirrors);
            }
            Ok(Step::Keep)
        })?;
    }
    allocate_on_device(module, &functions, &homes)?;
    let entries =
        functions.into_iter().filter(|it| homes.classes.entries.contains(it) && leaving.contains(it));
    mirrors.define(module, entries.collect())?;
    Ok(remarks)
}

/// The buffers that a launch may write.
fn written(launch: Op) -> Vec<ValueId> {
    let marks =
        launched(launch).and_then(|kernel| kernel.property("arg_attrs")?.as_array()).unwrap_or_default();
    let is_read_only = |position: usize| {
        let marks = marks.get(position).and_then(|it| it.as_dictionary()).unwrap_or_default();
        marks.iter().any(|mark| &*mark.0 == "llvm.readonly")
    };
    let operands = launch.group("kernelOperands").iter().enumerate();
    operands.filter(|it| !is_read_only(it.0)).map(|it| *it.1).collect()
}

fn mirror_operands(
    builder: &mut Builder,
    launch: OpId,
    written: &[ValueId],
    homes: &Homes,
    mirrors: &Mirrors,
) {
    let (module, mut operands) = (builder.module(), builder.module().op(launch).operands().to_vec());
    let mut buffers = memrefs(module, &operands);
    buffers.retain(|&it| homes.of(module, it) == Home::Mirrored);
    // A mirror that is too short is replaced, so all are noted before any is used.
    for &buffer in &buffers {
        // With the whole of what it views, the next view will fit too.
        let (module, whole) = (builder.module(), root(builder.module(), buffer));
        let is_noted = module.defining_op(whole).is_some_and(|op| op.name() == "memref.alloc");
        if whole != buffer && !is_noted && is_strided(module.type_of(whole)) {
            mirrors.note(builder, whole, false);
        }
        mirrors.note(builder, buffer, false);
    }
    for operand in operands.iter_mut().filter(|it| buffers.contains(it)) {
        *operand = mirrors.to_device(builder, *operand, written.contains(operand));
    }
    builder.module_mut().set_operands(launch, &operands);
}

fn allocate_on_device(module: &mut Module, functions: &[OpId], homes: &Homes) -> Result<(), Diagnostic> {
    let is_moved = |op: &Op| match op.name() {
        "memref.alloc" => homes.of(module, op.results()[0]) == Home::Device,
        name => name == "memref.dealloc" && homes.of(module, op.operands()[0]) == Home::Device,
    };
    let moved: FxHashSet<OpId> =
        functions.iter().flat_map(|&it| module.walk(it)).filter(is_moved).map(Op::id).collect();
    let step = |builder: &mut Builder, id| {
        let op = builder.module().op(id);
        let operands = op.operands().to_vec();
        Ok(match op.results() {
            _ if !moved.contains(&id) => Step::Keep,
            [] => Step::Replace(builder.values("gpu.dealloc", OpParts::new(operands, []))),
            _ => {
                let parts = OpParts::grouped(&[&[], &operands, &[]], [op.result_type(0).clone()]);
                Step::Replace(builder.values("gpu.alloc", parts))
            }
        })
    };
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

fn is_loop(op: Op) -> bool {
    op.traits().contains(Traits::LOOP_LIKE)
}
