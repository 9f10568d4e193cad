//! Seeded random functions in LLVM's text. A function depends on its family and its seed alone.
//!
//! [`flow`] draws a graph of blocks, and a [`writer::Writer`] fills them with statements on
//! [`integers`], [`floats`] and [`memory`], and with the [`shapes`] of rules. Functions that move
//! [`lanes`] about are grown from their result instead.

mod floats;
mod flow;
mod integers;
mod lanes;
mod memory;
mod shapes;
mod writer;

use fastrand::Rng;
use writer::{Theme, Writer};

const PRELUDE: &str = r#"@g = global [16 x i8] zeroinitializer, align 4
@h = global [16 x i8] zeroinitializer, align 4
@table = constant [16 x i8] c"\01\01\02\03\05\08\0D\15\00\00\00\00\FF\FE\80\7F", align 4
declare void @use(...) memory(inaccessiblemem: readwrite)
declare void @unknown()
declare void @take(ptr)
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
declare i8 @pure(i8) memory(none) nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)
"#;

/// A kind of generated function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Narrow integers in one block, mostly in the shapes of rules.
    Shapes,
    /// Narrow integers, with branches, switches and loops.
    Flow,
    /// Vectors of narrow integers, whose constants differ by lane.
    Vectors,
    /// Bytes in objects that often overlap.
    Memory,
    /// Floats of 16 bits.
    Floats,
    /// Shuffles, reductions and aggregates.
    Lanes,
    /// The same, on scalable vectors.
    Scalable,
}

impl Family {
    /// The function `@f` and `seed`.
    pub fn function(self, seed: u64) -> String {
        let mut random = Rng::with_seed(seed);
        let mut pick = |all: &[u16]| all[random.usize(..all.len())];
        let (narrow, wide) = match self {
            Self::Lanes | Self::Scalable => return lanes::function(seed, self == Self::Scalable),
            Self::Memory | Self::Floats => (8, 16),
            Self::Vectors => (pick(&[2, 3, 4]), 8),
            // A few have the widths of real programs, at which some changes first apply.
            _ if pick(&[0, 1, 1, 1, 1, 1, 1, 1]) == 0 => (8, pick(&[16, 32, 64])),
            _ => (pick(&[2, 3, 3, 3, 4]), pick(&[5, 6, 8, 8])),
        };
        let lanes = if self == Self::Vectors { pick(&[2, 2, 3]) } else { 0 };
        let blocks = match self {
            Self::Shapes => 1,
            Self::Vectors | Self::Floats => pick(&[1, 1, 3, 4]),
            _ => pick(&[1, 2, 3, 4, 4, 4, 5, 6, 7]),
        };
        let (has_undef, is_plain) = (random.u8(..10) == 0, self == Self::Memory && random.bool());
        let theme = Theme { family: self, narrow, wide, lanes, has_undef, is_plain };
        flow::function(Writer::new(random, theme), blocks.into(), seed)
    }
}

/// What a module of generated functions starts with.
pub fn prelude(is_big_endian: bool) -> String {
    let (order, machine) = if is_big_endian { ("E", "powerpc64") } else { ("e", "x86_64") };
    format!("target datalayout = \"{order}\"\ntarget triple = \"{machine}-unknown-linux-gnu\"\n{PRELUDE}")
}
