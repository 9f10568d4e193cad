//! Whether a device can do a structured op or a parallel loop, and if not, why.

use egret_dialects::internals::Structured;
use egret_dialects::internals::gpu::is_in_workgroup;
use egret_ir::{Attribute, Effect, Op, OpId, Type};
use egret_kernels::internals::{is_parallel, written_along};

use super::reduction::MAX_TOTALS;
use crate::classes::{Classes, callee, is_view, memrefs, root};
use crate::flatten::is_plain_copy;
use crate::layout::{is_row_major, is_scalar, is_strided};
use crate::stages::members;

/// Comparing the operands and the axes takes quadratic time.
const MAX_LOOPS: usize = 16;
const MAX_OPERANDS: usize = 64;
/// The most elements of a buffer that a thread has to itself.
const MAX_PRIVATE: u64 = 4096;
const MAX_CALL_DEPTH: usize = 16;
/// The most ops that are looked at, with those of a function counted at each call.
const MAX_OPS: usize = 1 << 16;

type Checked = Result<(), String>;

fn require(holds: bool, reason: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(reason()) }
}

pub fn check(op: Op, classes: &Classes) -> Checked {
    if let Some(view) = Structured::of(op) {
        let is_small = view.iterators.len() <= MAX_LOOPS && view.maps.len() <= MAX_OPERANDS;
        require(is_small, || format!("it has more than {MAX_LOOPS} loops or {MAX_OPERANDS} operands"))?;
        let along: Vec<_> = view.maps[view.inputs.len()..].iter().map(written_along).collect();
        let agree = along.first().is_some_and(|first| first.is_some() && along.iter().all(|it| it == first));
        require(agree, || "its outputs are not all indexed by the same loops, one to an axis".into())?;
    }
    require(op.results().len() <= MAX_TOTALS, || format!("it has more than {MAX_TOTALS} reductions"))?;
    let mut walk = Walk { classes, may_write: is_parallel(op), callers: Vec::new(), ops: 0 };
    op.module().walk(op.id()).try_for_each(|inner| walk.op(inner, inner.id() == op.id()))
}

fn is_constant(reference: Op) -> bool {
    let (module, name) = (reference.module(), reference.property("name").and_then(Attribute::as_symbol));
    members(module, module.root()).any(|op| op.symbol_name() == name && op.property("constant").is_some())
}

struct Walk<'a> {
    classes: &'a Classes,
    /// The iterations of a structured op are reordered, so its body must not write.
    may_write: bool,
    callers: Vec<OpId>,
    ops: usize,
}

impl Walk<'_> {
    fn op(&mut self, op: Op, is_outermost: bool) -> Checked {
        let (module, name) = (op.module(), op.name());
        self.ops += 1;
        require(self.ops <= MAX_OPS, || format!("it has more than {MAX_OPS} ops"))?;
        let is_taken = |ty: &&Type| is_scalar(ty) || is_strided(ty) && is_scalar(ty.element());
        if let Some(ty) = module.types_of(&[op.operands(), op.results()].concat()).find(|ty| !is_taken(ty)) {
            return Err(format!("kernels have no type `{ty}`"));
        }
        let is_shared = op.operands().iter().any(|&it| is_in_workgroup(module.type_of(root(module, it))));
        require(!is_shared, || "it uses workgroup memory that it does not allocate".into())?;
        if let Some(function) = callee(op) {
            return self.call(op, function);
        }
        let has_memref_result = !memrefs(module, op.results()).is_empty();
        let is_allowed = match name.split_once('.').unwrap_or_default() {
            _ if !op.is_known() || op.regions().iter().any(|&region| module.blocks(region).len() > 1) => {
                false
            }
            // A function's own work becomes launches, which no kernel can hold.
            _ if !self.callers.is_empty()
                && (is_parallel(op) || Structured::is_one(op) || is_plain_copy(op)) =>
            {
                false
            }
            ("arith" | "math" | "ub", _) => !has_memref_result,
            ("scf", own) => {
                !has_memref_result && own != "index_switch" && memrefs(module, op.operands()).is_empty()
            }
            ("linalg", own) => own != "softmax",
            ("func", "return") => memrefs(module, op.operands()).is_empty(),
            ("memref", "alloc" | "alloca") => {
                let (ty, is_own) = (op.result_type(0), self.callers.is_empty());
                is_own
                    && is_row_major(ty)
                    && ty.shaped().and_then(|it| it.count()).is_some_and(|it| it <= MAX_PRIVATE)
            }
            ("memref", "alloca_scope" | "alloca_scope.return") => !has_memref_result,
            ("memref", "dealloc") => {
                module.defining_op(op.operands()[0]).is_some_and(|it| it.block() == op.block())
            }
            // Nothing tells how much of the buffer behind a bare base the device must be given.
            ("memref", "reinterpret_cast") => {
                module.type_of(root(module, op.operands()[0])).rank() != Some(0)
                    || op.result_type(0).shaped().and_then(|it| it.strided()?.offset.zip(it.count()))
                        == Some((0, 1))
            }
            ("memref", "load" | "store" | "atomic_rmw" | "dim" | "rank" | "get_global") => true,
            ("memref", own) => is_view(op) && own != "reshape" || is_plain_copy(op),
            _ => false,
        };
        require(is_allowed, || format!("a kernel cannot hold its `{name}`"))?;
        let writes = op.effects().is_some_and(|all| all.iter().any(|it| !matches!(it, Effect::Read(_))));
        require(self.may_write || is_outermost || !writes, || format!("its body has effects, by `{name}`"))?;
        // Neither the test for overlaps nor outlining sees a variable that is not taken from around the op.
        let is_unseen = name == "memref.get_global" && !(self.may_write && self.callers.is_empty());
        require(!is_unseen || is_constant(op), || "it reaches a global variable from within its body".into())
    }

    fn call(&mut self, op: Op, name: &str) -> Checked {
        let module = op.module();
        let function = self.classes.functions.get(name).copied().filter(|function| {
            let is_straight = module.blocks(module.op(*function).regions()[0]).len() == 1;
            let may_move = [op, module.op(*function)].iter().all(|it| it.property("no_inline").is_none());
            is_straight && may_move && !self.callers.contains(function) && self.callers.len() < MAX_CALL_DEPTH
        });
        let function = function.ok_or_else(|| format!("it calls `@{name}`, which cannot be inlined"))?;
        self.callers.push(function);
        module.walk(function).skip(1).try_for_each(|inner| self.op(inner, false))?;
        self.callers.pop();
        Ok(())
    }
}
