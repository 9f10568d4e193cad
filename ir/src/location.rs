//! Where an operation comes from.

use crate::Attribute;

/// An op's place in its module's source, and the `loc(...)` written on it. The default is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub(crate) offset: Option<u32>,
    pub(crate) written: Option<Attribute>,
}

impl Location {
    /// The place at a byte offset in the [source](crate::Module::for_source) of the op's module.
    pub fn at(offset: usize) -> Self {
        Self { offset: offset.try_into().ok(), written: None }
    }

    /// The byte offset in the module's source.
    pub fn offset(&self) -> Option<usize> {
        self.offset.map(|offset| offset as usize)
    }

    /// The `loc(...)` that the source gives.
    #[doc(hidden)]
    pub fn written(&self) -> Option<&Attribute> {
        self.written.as_ref()
    }
}
