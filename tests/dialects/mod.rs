//! Dialects as their users meet them: one of their own, `pdl`, the reference pages, loop nests, kernels, and math.

mod from_rust;
mod gpu;
mod loops;
mod math;
mod own;
mod pdl;
mod reference;
