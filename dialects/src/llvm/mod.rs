//! The `llvm` dialect: LLVM's instructions, globals and intrinsics as ops.

mod aggregates;
mod arithmetic;
mod branches;
mod calls;
mod facts;
mod flags;
mod fold;
mod function;
mod globals;
mod intrinsics;
mod keywords;
mod math_library;
mod memory;
mod module;
mod signature;
mod types;

use egret_ir::{OpDefinition, Registry, Traits};
use egret_passes::Pass;

pub use flags::{llvm_flag_properties, llvm_flags};
pub use keywords::{llvm_keyword, llvm_keyword_attribute};
pub use math_library::{implements_math_op, math_op};
pub use types::LlvmType;

pub fn register(registry: &mut Registry) {
    let families = [
        aggregates::ops(),
        arithmetic::ops(),
        branches::ops(),
        calls::ops(),
        vec![function::definition()],
        globals::ops(),
        intrinsics::ops(),
        memory::ops(),
        module::ops(),
    ];
    families.into_iter().flatten().for_each(|op| registry.define(op));
    facts::attach(registry);
}

pub fn passes() -> Vec<Pass> {
    Vec::new()
}

/// The op `llvm.NAME`.
fn define(name: &str, traits: Traits, summary: impl Into<std::borrow::Cow<'static, str>>) -> OpDefinition {
    OpDefinition::new(&format!("llvm.{name}"), traits).summary(summary)
}
