//! Globals, and what a function says about the memory that it touches.

use super::Lane;

/// What an [`Access`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// A read.
    Read,
    /// A write.
    Write,
    /// Nothing is touched; the program only promises that it could be read.
    Promise,
}

/// The check before memory is touched. It passes for zero bytes, whatever the pointer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Access {
    /// What it is for.
    pub kind: AccessKind,
    /// What the address must be a multiple of.
    pub align: u64,
    /// Promises without a model, such as alias tags. The source must make them for the same access.
    pub tags: Vec<String>,
}

impl Access {
    /// An access without tags.
    pub fn new(kind: AccessKind, align: u64) -> Self {
        Self { kind, align, tags: Vec::new() }
    }
}

/// What a function promises about a pointer parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerPromise {
    /// What it reaches is not also reached in another way, if either writes.
    NoAlias,
    /// Nothing is read through it.
    NoRead,
    /// Nothing is written through it.
    NoWrite,
    /// It is not kept, or not wholly.
    NoCapture,
}

/// An object that outlives the function. The two sides of a validation match them by name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Global {
    /// Its name, without the `@`.
    pub name: String,
    /// Its bytes.
    pub size: u64,
    /// Whether its definition, which is elsewhere, may be larger.
    pub may_be_larger: bool,
    /// What its address is a multiple of.
    pub align: u64,
    /// Whether it may share its address with another.
    pub may_overlap: bool,
    /// Whether it is never written.
    pub is_constant: bool,
    /// A constant's lanes by offset, each of whole bytes and in no block. Gaps hold anything.
    pub contents: Vec<(u64, Lane)>,
    /// A hash of a constant's contents, also where they were too many to list; 0 if they are unknown.
    pub digest: u64,
}
