//! Floats: their formats, the primitives on them, and the freedom that LLVM leaves in their results.
//!
//! A float is carried as its bits. Only what rounds is a [`crate::Domain`]'s business, as
//! [`Arithmetic`]; classes, signs and order are spelt out here in the integer primitives.

mod arithmetic;
mod bits;
mod format;
mod freedom;
mod primitive;

pub use arithmetic::{Arithmetic, Rounding};
pub(crate) use bits::Floats;
pub use format::Format;
pub(crate) use freedom::Freedom;
pub use freedom::{CHOICE_TYPE, Decision, FAST_MATH_FLAGS, REWRITE_FLAGS};
pub use primitive::FloatPrimitive;
pub(crate) use primitive::FloatSignature;
