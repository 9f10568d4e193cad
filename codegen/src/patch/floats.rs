//! What a function says about floats beyond the plain instructions.

use egret_rules::{Inst, Type};

use super::reader::Reader;
use crate::handle::Handle;

impl Reader<'_> {
    pub(super) fn float_instruction(&mut self, _: Handle, _: Type) -> Option<Inst> {
        None
    }

    /// Runs once all instructions are read.
    pub(super) fn promise_float_classes(&mut self, _: Handle) {}
}
