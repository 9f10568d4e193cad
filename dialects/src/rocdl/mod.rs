//! The part of the `rocdl` dialect that device code for AMD's GPUs is lowered to.

mod lower;

use egret_ir::{Constraint, OpDefinition, Registry, Traits};
use egret_passes::Pass;
pub use lower::Amd;

use crate::gpu::{self, register_op};
use crate::support::PURE;
use crate::to_llvm::types::I32;

const BARRIER: &str = "rocdl.barrier";
const PERMUTE: &str = "rocdl.ds_bpermute";
const COUNT_LOW: &str = "rocdl.mbcnt.lo";
const COUNT_HIGH: &str = "rocdl.mbcnt.hi";

/// Each op of `gpu` that has an axis, and what it is called here.
const REGISTERS: [(&str, &str); 4] = [
    ("thread_id", "workitem.id"),
    ("block_dim", "workgroup.dim"),
    ("block_id", "workgroup.id"),
    ("grid_dim", "grid.dim"),
];

pub fn register(registry: &mut Registry) {
    let along_an_axis = REGISTERS.into_iter().flat_map(|(meaning, name)| {
        ["x", "y", "z"]
            .map(|axis| register_op(&format!("rocdl.{name}.{axis}"), format!("`gpu.{meaning} {axis}`.")))
    });
    let on_words = |name, traits, summary: &'static str| {
        OpDefinition::new(name, traits)
            .summary(summary)
            .operand("first", Constraint::exactly(I32))
            .operand("second", Constraint::exactly(I32))
            .result("res", Constraint::exactly(I32))
            .format("$first, $second attr-dict : functional-type(operands, results)")
    };
    let others = [
        register_op("rocdl.wavefrontsize", "`gpu.subgroup_size`.".into()),
        OpDefinition::new(BARRIER, Traits::empty()).summary("`gpu.barrier`.").format("attr-dict"),
        on_words(
            COUNT_LOW,
            PURE,
            "Adds to `second` how many of the lanes below this one `first` marks, of 0 to 31.",
        ),
        on_words(COUNT_HIGH, PURE, "Likewise, of the lanes 32 to 63."),
        on_words(PERMUTE, Traits::empty(), "The `second` of the lane whose number is a quarter of `first`."),
    ];
    along_an_axis.chain(others).for_each(|op| registry.define(op));
}

pub fn passes() -> Vec<Pass> {
    let summary = "Converts the code in each `gpu.module` to `llvm` and `rocdl`.";
    let pass =
        gpu::conversion("convert-gpu-to-rocdl", summary, |it| Ok(Box::new(Amd::new(it.text("chipset"))?)));
    vec![pass.text("chipset", "gfx90a", "the GPU, which sets the size of a wavefront")]
}
