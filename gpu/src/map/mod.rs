//! Turns `linalg` on memrefs, and parallel loops, into launches on the program's own memrefs.
//!
//! `fuse` groups elementwise ops, and `nest` reads a group as loops with strides. Where its operands do not overlap,
//! one of `pointwise`, `turned`, `product`, `reduction` and `ordered` builds the kernel. Where they do, `ordered`
//! keeps to the op's own order. What `support` refuses stays on the host, with a remark.

mod fuse;
mod launch;
mod loops;
mod nest;
mod ordered;
mod overlap;
mod pointwise;
mod product;
mod reduction;
mod stage;
mod support;
mod tree;
mod turned;

use egret_dialects::internals::Mixed::Static;
use egret_dialects::internals::{Structured, decompose};
use egret_ir::{Builder, Diagnostic, Module, Op, OpId, Order, Step, Type, Uses, ValueId};
use egret_kernels::internals::{Splats, is_on_host, is_parallel};
use rustc_hash::FxHashSet;

use self::fuse::Groups;
use self::nest::Nest;
use self::product::Product;
use self::reduction::Reduction;
use self::turned::Turned;
use crate::Limits;
use crate::classes::{Classes, memrefs};
use crate::flatten::{copy_as_linalg, is_plain_copy};
use crate::numbers::{Numbers, TRUE};
use crate::stages::{self, top_level};

struct Mapper<'a> {
    limits: &'a Limits,
    classes: &'a Classes,
    splats: Splats,
}

fn host_ops(module: &Module) -> impl Iterator<Item = Op<'_>> {
    let all = top_level(module, "func.func").into_iter().flat_map(|function| module.walk(function));
    all.filter(|&op| is_on_host(op))
}

fn is_launch(op: Op) -> bool {
    matches!(op.name(), "gpu.launch" | "gpu.launch_func")
}

pub fn run(module: &mut Module, limits: &Limits) -> Result<Vec<Diagnostic>, Diagnostic> {
    let has_tensors = |op: &Op| module.types_of(op.operands()).any(|ty| matches!(ty, Type::Tensor(_)));
    if let Some(op) = host_ops(module).find(|op| op.name().starts_with("linalg.") && has_tensors(op)) {
        return Err(
            op.error("tensors must be bufferized before they go to a GPU; `linalg-bufferize` does that")
        );
    }
    if host_ops(module).any(|op| op.name().starts_with("affine.")) {
        stages::run(module, "affine-parallelize,lower-affine")?;
    }
    spell_out(module)?;
    loops::unshare_buffers(module)?;
    let classes = Classes::of(module);
    let (mapper, mut remarks) =
        (Mapper { limits, classes: &classes, splats: Splats::of(module) }, Vec::new());
    for function in top_level(module, "func.func") {
        let groups = Groups::find(module, function, &classes);
        module.rewrite::<Diagnostic>(function, Order::OuterFirst, |builder, id| {
            let op = builder.module().op(id);
            if !(Structured::is_one(op) || is_parallel(op)) || !is_on_host(op) {
                return Ok(Step::Keep);
            }
            if let Err(reason) = support::check(op, &classes) {
                remarks.push(op.error(format!("`{}` stays on the host: {reason}", op.name())));
                return Ok(Step::Keep);
            }
            if is_parallel(op) {
                return Ok(Step::Replace(loops::build(builder, id, limits)));
            }
            if let Some(group) = groups.ending_at(id) {
                mapper.group(builder, &group.ops, &group.temporaries);
            }
            Ok(Step::ERASE)
        })?;
    }
    remarks.extend(sequential_loops(module));
    if module.walk(module.root()).any(|op| is_launch(op) || op.name() == "gpu.module") {
        stages::run(module, "canonicalize,cse")?;
        remove_idle_buffers(module)?;
    } else {
        let message = "nothing runs on the device: no `linalg` op, parallel loop or launch is left for it";
        remarks.push(Diagnostic::new(message));
    }
    Ok(remarks)
}

/// Makes structured ops of softmax, and of the copies from or to what kernels will use.
fn spell_out(module: &mut Module) -> Result<(), Diagnostic> {
    let classes = Classes::of(module);
    let is_work = |op: &Op| {
        Structured::is_one(*op) || op.name() == "linalg.softmax" || is_parallel(*op) || is_launch(*op)
    };
    let work = host_ops(module).filter(is_work).flat_map(|op| module.walk(op.id()));
    let used: FxHashSet<ValueId> =
        work.flat_map(|op| memrefs(module, op.operands())).map(|it| classes.class(it)).collect();
    let is_wanted = |op: &Op| {
        op.name() == "linalg.softmax"
            || is_plain_copy(*op) && op.operands().iter().any(|&it| used.contains(&classes.class(it)))
    };
    let wanted: FxHashSet<OpId> = host_ops(module).filter(is_wanted).map(Op::id).collect();
    let step = |builder: &mut Builder, op| match builder.module().op(op).name() {
        _ if !wanted.contains(&op) => Ok(Step::Keep),
        "memref.copy" => Ok(copy_as_linalg(builder, op)),
        _ => decompose(builder, op),
    };
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

/// Those that fusion has left with nothing but a `memref.dealloc`.
fn remove_idle_buffers(module: &mut Module) -> Result<(), Diagnostic> {
    let (uses, mut idle) = (Uses::new(module, module.root()), FxHashSet::default());
    for allocation in host_ops(module).filter(|op| op.name() == "memref.alloc") {
        let users = uses.of(allocation.results()[0]).iter().map(|it| it.0);
        if users.clone().all(|user| module.op(user).name() == "memref.dealloc") {
            idle.extend(users.chain([allocation.id()]));
        }
    }
    let step = |_: &mut Builder, op| Ok(if idle.contains(&op) { Step::ERASE } else { Step::Keep });
    module.rewrite(module.root(), Order::OuterFirst, step).map(drop)
}

/// One remark for the loops that work on memory, unless they print or call, or have a remark of their own.
fn sequential_loops(module: &Module) -> Option<Diagnostic> {
    let is_loop = |op: &Op| matches!(op.name(), "scf.for" | "scf.while");
    let computes = |op: &Op| {
        let is_other =
            |it: Op| is_launch(it) || is_parallel(it) || Structured::is_one(it) || it.effects().is_none();
        let accesses = |it: Op| it.effects().is_some_and(|all| !all.is_empty());
        module.walk(op.id()).any(accesses) && !module.walk(op.id()).any(is_other)
    };
    let is_told =
        |outer: Op| is_parallel(outer) || Structured::is_one(outer) || is_loop(&outer) && computes(&outer);
    let loops = host_ops(module).filter(is_loop).filter(|op| !op.ancestors().any(is_told));
    let loops: Vec<Op> = loops.filter(computes).collect();
    Some(loops.first()?.error(match loops.len() {
        1 => "this loop stays on the host, for it is sequential".to_owned(),
        count => format!("this loop and {} more stay on the host, for they are sequential", count - 1),
    }))
}

impl Mapper<'_> {
    /// Builds what stands for `ops`. Only they use the `temporaries`.
    fn group(&self, builder: &mut Builder, ops: &[OpId], temporaries: &[ValueId]) {
        let nest = Nest::read(builder, ops, temporaries, self);
        let has_work = nest.own_loops.iter().fold(TRUE, |all, it| {
            let has_trips = builder.less(Static(0), it.count);
            builder.both(all, has_trips)
        });
        builder.when(has_work, |builder| {
            let is_free = overlap::is_absent(builder, &nest, self.classes);
            builder.branch(is_free, &mut |builder, is_free| {
                match (is_free, ops) {
                    (true, _) => self.kernel(builder, &nest),
                    (false, [_]) => ordered::in_one_thread(builder, &nest, self.limits),
                    (false, _) => ops.iter().for_each(|&op| self.group(builder, &[op], &[])),
                }
                Vec::new()
            });
        });
    }

    fn kernel(&self, builder: &mut Builder, nest: &Nest) {
        let limits = self.limits;
        if nest.reductions.is_empty() {
            match Turned::of(nest, limits) {
                Some(turned) => turned.build(builder),
                None => pointwise::build(builder, nest, limits),
            }
        } else if let Some(product) = Product::of(builder.module(), nest) {
            product.build(builder, limits);
        } else if let Some(reduction) = Reduction::of(builder.module(), nest) {
            reduction.build(builder, limits);
        } else {
            ordered::by_output(builder, nest, limits);
        }
    }
}
