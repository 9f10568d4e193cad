//! Cranelift's IR in Egret.
//!
//! The `clif` dialect defines Cranelift's scalar instructions with Cranelift's own semantics. A
//! [`File`] is read, checked and interpreted by Cranelift's crates, and optimised with rules on that
//! dialect. [`carry`] makes such rules of LLVM's, [`isle`] writes them for Cranelift's mid-end, and
//! [`gap`] says whether that has them already.

mod carry;
mod emit;
mod execute;
mod file;
mod gaps;
mod interpret;
mod isle;
mod library;
mod meaning;
mod model;
mod optimise;
mod peer;
mod print;
mod read;
mod score;
mod surface;
mod tidy;
mod write;

pub use carry::{Carried, Fate, Prover, carry};
pub use file::File;
pub use gaps::{Gap, gap};
pub use interpret::RunLine;
pub use isle::{isle, isle_helpers};
pub use library::{define, definitions, is_defined, is_native, library, library_index, proofs};
pub use optimise::Instructions;
pub use score::{Score, score};
