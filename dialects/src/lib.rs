//! Egret's built-in dialects and rule library.

mod affine;
mod arith;
mod bufferization;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod build;
mod cf;
#[doc(hidden)]
pub mod choice;
mod custom;
mod folders;
mod func;
mod gpu;
mod interpret;
mod library;
mod linalg;
mod llvm;
mod lowerings;
mod math;
mod memref;
mod model;
mod nvvm;
mod pdl;
mod reference;
mod registry;
mod rocdl;
#[doc(hidden)]
pub mod runner;
mod scalar_folds;
mod scf;
mod support;
mod tensor;
mod to_llvm;
mod ub;
mod vector;

pub use arith::arith_flags;
pub use custom::{apply_lowerings, has_lowerings, load_dialect};
pub use interpret::{Interpreted, interpret};
pub use library::{definitions, library, library_for_targets, library_index, proofs, target, target_names};
#[doc(hidden)]
pub use linalg::{Generic, IteratorKind, Structured};
pub use llvm::{LlvmType, llvm_flag_properties, llvm_flags, llvm_keyword, llvm_keyword_attribute};
pub use model::{function_texts, models};
pub use pdl::export_pdl;
pub use reference::{dialects, reference};
pub use registry::{passes, registry};
pub use to_llvm::{lower_to_llvm, lower_to_loops};

/// For Egret's own crates; no promise.
#[doc(hidden)]
pub mod internals {
    pub use crate::affine::Applied;
    pub use crate::build::{Build, Mixed};
    pub use crate::linalg::{Structured, decompose};
    pub use crate::llvm::{implements_math_op, math_op};
    pub use crate::math::expand_math;
    pub use crate::to_llvm::lower_to_buffers;
    pub use crate::to_llvm::types::convert_type;

    /// The accesses of `memref` and `vector`, and arithmetic on sizes.
    pub mod memref {
        pub use crate::memref::{ACCESSES, product, row_major_strides, sum};
    }

    /// Views of the ops of `gpu`, and its passes as functions.
    pub mod gpu {
        pub use crate::gpu::{
            Entry, Kernel, address_space, axis, id, is_in_workgroup, known_block_size, launch_sizes,
            launched, link, lower_all_reduce, outline_kernels, space_of,
        };
        pub use crate::nvvm::Nvidia;
        pub use crate::rocdl::Amd;
    }
}
