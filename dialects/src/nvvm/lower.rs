//! From `gpu` to `nvvm`, and from there to LLVM's intrinsics.

use egret_ir::{
    Attribute, AttributeKind, Builder, Diagnostic, FloatFormat, NamedAttribute, Op, OpId, OpParts, Traits,
    Type, ValueId,
};

use super::{BARRIER, KIND, READ, REGISTERS, SHUFFLE, WITH_VALIDITY};
use crate::build::{Build, Mixed};
use crate::gpu::{Vendor, intrinsic, pass_through};
use crate::support::is_signless;
use crate::to_llvm::code::Code;
use crate::to_llvm::runtime::Runtime;
use crate::to_llvm::types::{I32, I64, pointer, structure};

const WARP: i64 = 32;
const KERNEL: &str = "nvvm.kernel";
const MOST_THREADS: &str = "nvvm.maxntid";

/// NVIDIA's GPUs.
pub struct Nvidia;

impl Vendor for Nvidia {
    fn dialect(&self) -> &'static str {
        "nvvm"
    }

    fn subgroup_size(&self) -> i64 {
        WARP
    }

    fn workgroup_bytes(&self) -> u64 {
        48 << 10
    }

    fn position(&self, builder: &mut Builder, name: &str, axis: &str) -> Option<ValueId> {
        let (_, register) = REGISTERS.into_iter().find(|it| it.0 == name)?;
        Some(builder.value(&format!("{READ}.{register}.{axis}"), OpParts::new([], [I32])))
    }

    fn lane(&self, builder: &mut Builder) -> ValueId {
        builder.value(&format!("{READ}.laneid"), OpParts::new([], [I32]))
    }

    fn barrier(&self, builder: &mut Builder) {
        builder.op(BARRIER, OpParts::default());
    }

    fn read_lane(&self, builder: &mut Builder, word: ValueId, source: ValueId, width: ValueId) -> ValueId {
        let [all, one, size, last] = [-1, 1, WARP, WARP - 1].map(|it| builder.integer(it, &I32));
        // A thread must be in the mask that it gives, so one past the width is a group of its own.
        let (lane, count) = (self.lane(builder), builder.alike("arith.minui", &[width, size]));
        let absent = builder.alike("arith.subi", &[size, count]);
        let (members, alone) =
            (builder.alike("arith.shrui", &[all, absent]), builder.alike("arith.shli", &[one, lane]));
        let takes_part = builder.compare("ult", lane, width);
        let mask = builder.select(takes_part, members, alone);
        builder
            .value(SHUFFLE, OpParts::new([mask, word, source, last], [I32]).with("kind", KIND.attribute(0)))
    }

    /// `vprintf` takes the values as C promotes them, each aligned to its size.
    fn print(&self, builder: &mut Builder, id: OpId, runtime: &Runtime) -> Result<(), Diagnostic> {
        let op = builder.module().op(id);
        let Some(AttributeKind::String(text, _)) = op.property("format").map(Attribute::kind) else {
            unreachable!("the op is valid")
        };
        let is_fit =
            |ty: &&Type| ty.width() <= Some(64) && (is_signless(ty) || !matches!(ty, Type::Integer(..)));
        if let Some(ty) = op.module().types_of(op.operands()).find(|ty| !is_fit(ty)) {
            return Err(op.error(format!("`gpu.printf` cannot print `{ty}`")));
        }
        let function = op.ancestors().find(|it| it.traits().contains(Traits::FUNCTION_LIKE));
        let entry =
            function.and_then(|it| it.entry(0)).ok_or_else(|| op.error("this must be in a function"))?;
        let (text, values) = ([text, &[0][..]].concat(), op.operands().to_vec());
        let values: Vec<ValueId> = values.into_iter().map(|value| promoted(builder, value)).collect();
        let slot = if values.is_empty() {
            builder.value("llvm.mlir.zero", OpParts::new([], [pointer()]))
        } else {
            let ty = structure(&builder.module().types_of(&values).cloned().collect::<Vec<_>>());
            let slot = builder.at_start(entry, |builder| builder.reserve(&ty, Mixed::Static(1)));
            let all = builder.aggregate(&ty, &values);
            builder.write(all, slot);
            slot
        };
        let format = runtime.string(builder, id, "format", &text);
        runtime.value(builder, id, "vprintf", &[format, slot], &I32).map(drop)
    }

    fn kernel_attributes(&self, block: Option<[i64; 3]>) -> Vec<NamedAttribute> {
        let bound = block.map(|sizes| (MOST_THREADS.into(), Attribute::i32_array(sizes.map(|it| it as i32))));
        [(KERNEL.into(), Attribute::unit())].into_iter().chain(bound).collect()
    }

    fn supplied(&self) -> &'static [&'static str] {
        &["vprintf", "malloc", "free"]
    }

    fn translate_marks(&self, function: Op, parts: &mut OpParts) {
        if function.attribute(KERNEL).is_some() {
            parts.set("CConv", Attribute::dialect("#llvm.cconv<ptx_kernelcc>"));
        }
        for name in [MOST_THREADS, "nvvm.reqntid"] {
            if let Some(sizes) = function.attribute(name).and_then(|it| it.as_integer_array(32)) {
                pass_through(parts, name, &sizes.iter().map(i64::to_string).collect::<Vec<_>>().join(","));
            }
        }
    }

    fn translate(&self, builder: &mut Builder, id: OpId) -> Option<Vec<ValueId>> {
        let op = builder.module().op(id);
        let (mut operands, result) =
            (op.operands().to_vec(), op.module().types_of(op.results()).next().cloned());
        let name = match op.name() {
            SHUFFLE => {
                let suffix = if op.property(WITH_VALIDITY).is_some() { "p" } else { "" };
                format!("{SHUFFLE}.{}.{}{suffix}", KIND.of(op)?, op.operand_type(1))
            }
            BARRIER => {
                operands.push(builder.number(0, &I32));
                "nvvm.barrier.cta.sync.aligned.all".into()
            }
            name if name.starts_with(READ) => name.into(),
            _ => return None,
        };
        Some(intrinsic(builder, &name, &operands, result))
    }
}

fn promoted(builder: &mut Builder, value: ValueId) -> ValueId {
    match builder.type_of(value) {
        Type::Index => builder.convert("arith.index_cast", value, &I64),
        Type::Float(FloatFormat::F64) | Type::Integer(32 | 64, _) => value,
        Type::Float(_) => builder.convert("arith.extf", value, &Type::Float(FloatFormat::F64)),
        Type::Integer(1, _) => builder.convert("arith.extui", value, &I32),
        ty => builder.convert("arith.extsi", value, &if ty.width() < Some(32) { I32 } else { I64 }),
    }
}
