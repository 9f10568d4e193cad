//! From `gpu` to `rocdl`, and from there to LLVM's intrinsics.

use egret_ir::{Attribute, Builder, Diagnostic, NamedAttribute, Op, OpId, OpParts, Type, ValueId};

use super::{BARRIER, COUNT_HIGH, COUNT_LOW, PERMUTE, REGISTERS};
use crate::build::{Build, Mixed};
use crate::gpu::{Vendor, intrinsic, pass_through};
use crate::llvm_keyword_attribute;
use crate::to_llvm::code::Code;
use crate::to_llvm::runtime::Runtime;
use crate::to_llvm::types::{I32, pointer, pointer_in};

const KERNEL: &str = "rocdl.kernel";
const THREADS: &str = "rocdl.flat_work_group_size";
const CONSTANT_SPACE: u32 = 4;
const STACK_SPACE: u32 = 5;

/// AMD's GPUs.
pub struct Amd {
    wavefront: i64,
}

impl Amd {
    /// The GPU called `chip`, such as `gfx90a`.
    pub fn new(chip: &str) -> Result<Self, Diagnostic> {
        // From the tenth generation on, a wavefront has 32 lanes.
        match chip.strip_prefix("gfx").filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit())).map(str::len)
        {
            Some(3) => Ok(Self { wavefront: 64 }),
            Some(4) => Ok(Self { wavefront: 32 }),
            _ => Err(Diagnostic::new(format!(
                "`{chip}` is no GPU of AMD's; those have names such as `gfx90a`"
            ))),
        }
    }
}

impl Vendor for Amd {
    fn dialect(&self) -> &'static str {
        "rocdl"
    }

    fn subgroup_size(&self) -> i64 {
        self.wavefront
    }

    fn workgroup_bytes(&self) -> u64 {
        64 << 10
    }

    fn position(&self, builder: &mut Builder, name: &str, axis: &str) -> Option<ValueId> {
        let (_, register) = REGISTERS.into_iter().find(|it| it.0 == name)?;
        Some(builder.value(&format!("rocdl.{register}.{axis}"), OpParts::new([], [I32])))
    }

    fn lane(&self, builder: &mut Builder) -> ValueId {
        let [all, zero] = [-1, 0].map(|it| builder.integer(it, &I32));
        let low = builder.alike(COUNT_LOW, &[all, zero]);
        builder.alike(COUNT_HIGH, &[all, low])
    }

    fn barrier(&self, builder: &mut Builder) {
        builder.op(BARRIER, OpParts::default());
    }

    fn read_lane(&self, builder: &mut Builder, word: ValueId, source: ValueId, _: ValueId) -> ValueId {
        let bytes = builder.integer(4, &I32);
        let address = builder.alike("arith.muli", &[source, bytes]);
        builder.alike(PERMUTE, &[address, word])
    }

    fn print(&self, builder: &mut Builder, op: OpId, _: &Runtime) -> Result<(), Diagnostic> {
        Err(builder
            .module()
            .op(op)
            .error("`gpu.printf` needs AMD's device library, which Egret does not link"))
    }

    fn kernel_attributes(&self, block: Option<[i64; 3]>) -> Vec<NamedAttribute> {
        let count = block.map(|sizes| sizes.into_iter().fold(1, i64::saturating_mul));
        let bounds = count.map(|count| (THREADS.into(), Attribute::string(format!("{count},{count}"))));
        [(KERNEL.into(), Attribute::unit())].into_iter().chain(bounds).collect()
    }

    fn supplied(&self) -> &'static [&'static str] {
        &[]
    }

    fn translate_marks(&self, function: Op, parts: &mut OpParts) {
        if function.attribute(KERNEL).is_some() {
            parts.set("CConv", Attribute::dialect("#llvm.cconv<amdgpu_kernelcc>"));
            pass_through(parts, "uniform-work-group-size", "true");
        }
        if let Some(bounds) = function.attribute(THREADS).and_then(Attribute::as_str) {
            pass_through(parts, "amdgpu-flat-work-group-size", bounds);
        }
    }

    fn translate(&self, builder: &mut Builder, id: OpId) -> Option<Vec<ValueId>> {
        let op = builder.module().op(id);
        if op.name() == "llvm.alloca" && *op.result_type(0) == pointer() {
            let mut parts = op.parts();
            parts.results = vec![pointer_in(STACK_SPACE)];
            let slot = builder.value("llvm.alloca", parts);
            return Some(vec![builder.convert("llvm.addrspacecast", slot, &pointer())]);
        }
        let name = op.name().strip_prefix("rocdl.")?.replace('_', ".");
        let (operands, result) = (op.operands().to_vec(), op.module().types_of(op.results()).next().cloned());
        Some(match name.split_once(".dim.").zip(result.clone()) {
            Some(((level, axis), ty)) => vec![launch_size(builder, level, "xyz".find(axis)? as i64, &ty)],
            None if name == "barrier" => {
                fence(builder, "release");
                intrinsic(builder, "amdgcn.s.barrier", &[], None);
                fence(builder, "acquire")
            }
            None => intrinsic(builder, &format!("amdgcn.{name}"), &operands, result),
        })
    }
}

fn fence(builder: &mut Builder, ordering: &str) -> Vec<ValueId> {
    let ordering = llvm_keyword_attribute("llvm.fence", "ordering", ordering).expect("the ordering exists");
    let parts =
        OpParts::default().with("ordering", ordering).with("syncscope", Attribute::string("workgroup"));
    builder.values("llvm.fence", parts)
}

/// Since version 5 of the code object, a kernel's hidden arguments start with the number of blocks as three
/// `i32`, and the size of a block as three `i16`.
fn launch_size(builder: &mut Builder, level: &str, axis: i64, ty: &Type) -> ValueId {
    let (field, position) = if level == "grid" { (I32, axis) } else { (Type::integer(16), 6 + axis) };
    let start = intrinsic(builder, "amdgcn.implicitarg.ptr", &[], Some(pointer_in(CONSTANT_SPACE)))[0];
    let address = builder.advance(start, &field, Mixed::Static(position));
    let size = builder.read(address, &field);
    if field == *ty { size } else { builder.convert("llvm.zext", size, ty) }
}
