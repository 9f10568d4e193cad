//! Egret's passes over the IR. They know ops only by their traits and their definitions.

mod saturate;

pub use saturate::{Spellings, saturate, scalar};
