//! The `vector` dialect: values of many lanes, in any number of dimensions.

mod build;
mod fold;
mod kind;
mod lower;
mod ops;
mod run;
mod shape;

use egret_ir::Registry;

pub use lower::{llvm_patterns, passes};

pub fn register(registry: &mut Registry) {
    ops::all().for_each(|op| registry.define(op.with(run::BEHAVIOUR)));
    crate::folders::attach(registry, fold::FOLDERS);
}
