//! Changes each launch to match its flat kernel.

use egret_ir::{Attribute, Builder, Module, OpId, OpParts, Step, ValueId};
use rustc_hash::FxHashMap;

use super::{OPERANDS, Source};
use crate::layout::{flattened, metadata};

const DYNAMIC_BYTES: &str = "dynamicSharedMemorySize";
/// The last groups of a launch's operands, last first.
const GROUPS: [&str; 3] = ["asyncObject", OPERANDS, DYNAMIC_BYTES];

fn set_group(module: &mut Module, launch: OpId, group: &str, values: Vec<ValueId>) {
    let op = module.op(launch);
    let mut sizes =
        op.property("operandSegmentSizes").and_then(|it| it.as_integer_array(32)).expect("the op is valid");
    let size = sizes.iter_mut().rev().zip(GROUPS).find(|it| it.1 == group).expect("the group is listed").0;
    *size = values.len() as i64;
    let mut operands = op.operands().to_vec();
    operands.splice(op.operand_range(group).expect("the op is valid"), values);
    module.set_operands(launch, &operands);
    let sizes = Attribute::i32_array(sizes.into_iter().map(|size| size as i32));
    module.set_property(launch, "operandSegmentSizes", Some(sizes));
}

/// The most dynamic workgroup memory that a launch asks for, if there is one and each gives a constant.
pub fn dynamic_bytes(module: &Module, launches: &[OpId]) -> Option<i64> {
    let bytes = |&launch: &OpId| {
        module.op(launch).group(DYNAMIC_BYTES).first().map_or(Some(0), |&it| module.constant_integer(it))
    };
    launches.iter().map(bytes).collect::<Option<Vec<_>>>()?.into_iter().max()
}

pub fn drop_dynamic_bytes(module: &mut Module, launch: OpId) {
    set_group(module, launch, DYNAMIC_BYTES, Vec::new());
}

/// The base of a memref has one element by its type, but stands for all that the memref reaches.
fn whole(module: &Module, mut memref: ValueId) -> ValueId {
    while let Some(op) = module.defining_op(memref)
        && op.name() == "memref.extract_strided_metadata"
        && op.results()[0] == memref
    {
        memref = op.operands()[0];
    }
    memref
}

pub fn pass(
    builder: &mut Builder,
    launch: OpId,
    sources: &[Source],
    symbols: &FxHashMap<String, OpId>,
) -> Step {
    let (old, mut numbers) = (builder.module().op(launch).group(OPERANDS).to_vec(), FxHashMap::default());
    let operand = |source: &Source| match source {
        Source::Operand(position) => flattened(builder, whole(builder.module(), old[*position])),
        Source::Number(position, place) => {
            numbers.entry(*position).or_insert_with(|| metadata(builder, old[*position]))[*place]
        }
        Source::Global(name) => {
            let ty =
                builder.module().op(symbols[name]).property("type").and_then(Attribute::as_type).cloned();
            let whole = builder
                .value("memref.get_global", OpParts::new([], ty).with("name", Attribute::symbol(name)));
            flattened(builder, whole)
        }
    };
    let new = sources.iter().map(operand).collect();
    set_group(builder.module_mut(), launch, OPERANDS, new);
    Step::Changed
}
