//! Converts device code to `llvm` and the dialect of a vendor.
//!
//! The members of a `gpu.module` are taken out into a module of their own. There the ops of `gpu` and the
//! functions of `math` are written out, and the rest goes down as it does for a CPU.

mod functions;
mod link;
mod threads;

use egret_ir::{
    Attribute, Builder, Constraint, Diagnostic, Diagnostics, Module, NamedAttribute, Op, OpDefinition, OpId,
    OpParts, Property, Type, ValueId,
};
use egret_passes::{Context, Pass, Scope};
pub use link::{Entry, link};

use super::{MODULE, lower_all_reduce};
use crate::math::expand_math;
use crate::support::{PURE, is_signless};
use crate::to_llvm::runtime::Runtime;
use crate::to_llvm::{lower_beside, lower_to_loops};

/// What differs between the makers of GPUs. All numbers are `i32`.
pub trait Vendor {
    /// `nvvm` or `rocdl`.
    fn dialect(&self) -> &'static str;
    /// The number of threads of a subgroup.
    fn subgroup_size(&self) -> i64;
    /// The most bytes of workgroup memory that a kernel may declare.
    fn workgroup_bytes(&self) -> u64;
    /// What the op `gpu.NAME`, such as `thread_id`, gives along an axis, if there is such a thing.
    fn position(&self, builder: &mut Builder, name: &str, axis: &str) -> Option<ValueId>;
    /// The thread's position in its subgroup.
    fn lane(&self, builder: &mut Builder) -> ValueId;
    /// Waits for the block.
    fn barrier(&self, builder: &mut Builder);
    /// The `word` of the lane `source`. The first `width` lanes take part; any other reads its own.
    fn read_lane(&self, builder: &mut Builder, word: ValueId, source: ValueId, width: ValueId) -> ValueId;
    /// Lowers a `gpu.printf`.
    fn print(&self, builder: &mut Builder, op: OpId, runtime: &Runtime) -> Result<(), Diagnostic>;
    /// The marks of a kernel whose blocks have this size.
    fn kernel_attributes(&self, block: Option<[i64; 3]>) -> Vec<NamedAttribute>;
    /// The functions that the driver supplies.
    fn supplied(&self) -> &'static [&'static str];
    /// Gives `function` the calling convention and the attributes that its marks stand for.
    fn translate_marks(&self, function: Op, parts: &mut OpParts);
    /// What an op is in `llvm` alone; `None` if it may stay.
    fn translate(&self, builder: &mut Builder, op: OpId) -> Option<Vec<ValueId>>;
}

const BARE: &str = "use-bare-ptr-memref-call-conv";

/// The pass `name`, which converts each `gpu.module` for the vendor that `choose` gives.
pub fn conversion(
    name: &str,
    summary: &str,
    choose: fn(&Context) -> Result<Box<dyn Vendor>, Diagnostic>,
) -> Pass {
    crate::to_llvm::conversion(name, Scope::Any, summary, move |module, context| {
        let vendor = choose(context)?;
        let holders: Vec<OpId> =
            module.walk(module.root()).filter(|op| op.name() == MODULE).map(Op::id).collect();
        for holder in holders {
            let body = module.op(holder).entry(0).expect("the module is valid");
            let mut code = module.fork(module.ops(body));
            convert(&mut code, &*vendor, context.flag(BARE))
                .map_err(|errors| errors.as_slice()[0].clone())?;
            let members = code.ops(code.body()).iter().map(|&op| module.import(&code, op)).collect();
            module.set_ops(body, members);
        }
        Ok(())
    })
    .flag(BARE, false, "pass a static or flat memref to a kernel as one pointer")
}

/// `code` holds the members of a `gpu.module`.
fn convert(code: &mut Module, vendor: &dyn Vendor, has_bare_pointers: bool) -> Result<(), Diagnostics> {
    lower_all_reduce(code)?;
    functions::number_spaces(code);
    threads::lower(code, vendor)?;
    functions::lower(code, vendor, has_bare_pointers)?;
    lower_to_loops(code)?;
    expand_math(code, code.root(), &|_| true)?;
    lower_beside(code, vendor.dialect())
}

/// Calls one of LLVM's intrinsics, whose name goes on after `llvm.`.
pub fn intrinsic(
    builder: &mut Builder,
    name: &str,
    operands: &[ValueId],
    result: Option<Type>,
) -> Vec<ValueId> {
    let parts = OpParts::grouped(&[operands, &[]], result).with("op_bundle_sizes", Attribute::i32_array([]));
    builder.values("llvm.call_intrinsic", parts.with("intrin", Attribute::string(format!("llvm.{name}"))))
}

/// Gives a function one more of LLVM's attributes that have a text.
pub fn pass_through(parts: &mut OpParts, name: &str, value: &str) {
    let mut all = parts.get("passthrough").and_then(Attribute::as_array).unwrap_or_default().to_vec();
    all.push(Attribute::array(vec![Attribute::string(name), Attribute::string(value)]));
    parts.set("passthrough", Attribute::array(all));
}

/// An op that reads a number of the machine, as in `nvvm.read.ptx.sreg.tid.x : i32`.
pub fn register_op(name: &str, summary: String) -> OpDefinition {
    let range = Property::dialect("#llvm.constant_range", |_| true).optional();
    OpDefinition::new(name, PURE)
        .summary(summary)
        .result("res", Constraint::new("an integer", is_signless))
        .property("range", range)
        .format("(range $range^)? attr-dict : type($res)")
}
