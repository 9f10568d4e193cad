//! The lists of built-in dialects and passes.

use std::sync::LazyLock;

use egret_ir::Registry;
use egret_passes::Passes;

use crate::{
    affine, arith, bufferization, cf, func, gpu, linalg, llvm, math, memref, nvvm, pdl, rocdl, scalar_folds,
    scf, tensor, to_llvm, ub, vector,
};

/// The ops of all built-in dialects. Clone it to add your own.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let mut registry = Registry::new();
        let plain = [arith::ops(), cf::ops(), func::ops(), scf::ops(), ub::ops()];
        plain.into_iter().flatten().for_each(|op| registry.define(op));
        // A dialect may attach interfaces to the ops of those before it.
        let dialects = [
            math::register,
            memref::register,
            tensor::register,
            affine::register,
            linalg::register,
            vector::register,
            gpu::register,
            llvm::register,
            nvvm::register,
            rocdl::register,
            pdl::register,
            bufferization::register,
            scalar_folds::register,
        ];
        dialects.into_iter().for_each(|register| register(&mut registry));
        registry
    });
    &REGISTRY
}

/// All built-in passes. Clone it to add your own.
pub fn passes() -> &'static Passes {
    static PASSES: LazyLock<Passes> = LazyLock::new(|| {
        let mut passes = Passes::new();
        let dialects = [
            math::passes,
            memref::passes,
            affine::passes,
            linalg::passes,
            vector::passes,
            gpu::passes,
            llvm::passes,
            nvvm::passes,
            rocdl::passes,
            bufferization::passes,
            crate::custom::passes,
            crate::lowerings::passes,
            to_llvm::passes,
        ];
        passes.extend(dialects.into_iter().flat_map(|passes| passes()));
        passes
    });
    &PASSES
}
