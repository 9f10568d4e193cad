//! The part of the `nvvm` dialect that device code for NVIDIA's GPUs is lowered to.

mod lower;

use egret_ir::{Constraint, FloatFormat, OpDefinition, Property, Registry, Traits, Type};
use egret_passes::Pass;
pub use lower::Nvidia;

use crate::gpu::{self, Keyword, register_op};
use crate::support::{BOOL, require_types};
use crate::to_llvm::types::{I32, structure};

const READ: &str = "nvvm.read.ptx.sreg";
const BARRIER: &str = "nvvm.barrier0";
const SHUFFLE: &str = "nvvm.shfl.sync";
const WITH_VALIDITY: &str = "return_value_and_is_valid";
const KIND: Keyword =
    Keyword { property: "kind", dialect: "nvvm", kind: "shfl_kind", names: &["idx", "bfly", "up", "down"] };

/// Each op of `gpu` that has an axis, and PTX's register for it.
const REGISTERS: [(&str, &str); 8] = [
    ("thread_id", "tid"),
    ("block_dim", "ntid"),
    ("block_id", "ctaid"),
    ("grid_dim", "nctaid"),
    ("cluster_id", "clusterid"),
    ("cluster_dim", "nclusterid"),
    ("cluster_block_id", "cluster.ctaid"),
    ("cluster_dim_blocks", "cluster.nctaid"),
];

pub fn register(registry: &mut Registry) {
    let along_an_axis = REGISTERS.into_iter().flat_map(|(meaning, name)| {
        ["x", "y", "z"]
            .map(|axis| register_op(&format!("{READ}.{name}.{axis}"), format!("`gpu.{meaning} {axis}`.")))
    });
    let word = Constraint::exactly(I32);
    let shuffled = Constraint::new("`i32` or `f32`", |ty| [I32, Type::Float(FloatFormat::F32)].contains(ty));
    let others = [
        register_op(&format!("{READ}.laneid"), "`gpu.lane_id`.".into()),
        register_op(&format!("{READ}.warpsize"), "`gpu.subgroup_size`.".into()),
        OpDefinition::new(BARRIER, Traits::empty()).summary("`gpu.barrier`.").format("attr-dict"),
        OpDefinition::new(SHUFFLE, Traits::empty())
            .summary("PTX's `shfl.sync`: the value of another thread of the warp.")
            .operand("thread_mask", word.clone())
            .operand("val", shuffled)
            .operand("offset", word.clone())
            .operand("mask_and_clamp", word)
            .result("res", Constraint::any())
            .property("kind", KIND.declaration())
            .property(WITH_VALIDITY, Property::unit())
            .format("$kind $thread_mask, $val, $offset, $mask_and_clamp attr-dict : type($val) -> type($res)")
            .verifier(|op| {
                let value = op.operand_type(1).clone();
                let wanted =
                    if op.property(WITH_VALIDITY).is_some() { structure(&[value, BOOL]) } else { value };
                require_types("a result", [op.result_type(0)], [&wanted])
            }),
    ];
    along_an_axis.chain(others).for_each(|op| registry.define(op));
}

pub fn passes() -> Vec<Pass> {
    let summary = "Converts the code in each `gpu.module` to `llvm` and `nvvm`.";
    vec![gpu::conversion("convert-gpu-to-nvvm", summary, |_| Ok(Box::new(Nvidia)))]
}
