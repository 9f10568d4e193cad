//! Everything that a set of `.rules` files defines.

use egret_ir::{Diagnostics, Source};
use rustc_hash::FxHashMap;

use crate::fingerprint::Fingerprint;
use crate::op::{OpDef, OpId};
use crate::parse::{self, Macro};
use crate::rule::Rule;
use crate::spelling::{LiteralSpelling, Spelling};

/// Ops, their spellings, abbreviations and rules. A file sees what earlier ones defined.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub(crate) ops: Vec<OpDef>,
    pub(crate) op_names: FxHashMap<String, OpId>,
    pub(crate) spellings: Vec<Spelling>,
    pub(crate) literals: Vec<LiteralSpelling>,
    pub(crate) functions: FxHashMap<String, Macro>,
    pub(crate) patterns: FxHashMap<String, Macro>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) rule_numbers: FxHashMap<String, usize>,
    /// How many of the ops are built in.
    pub(crate) sealed_ops: usize,
    /// The later ops that have the name of one of those. Only rules know them by it.
    pub(crate) shadowing_ops: FxHashMap<String, OpId>,
    /// A hash of all the texts that it has loaded.
    pub(crate) history: Fingerprint,
}

impl Library {
    /// Adds the definitions and rules of a file. A faulty form is reported and left out.
    pub fn load(&mut self, source: &Source) -> Result<(), Diagnostics> {
        parse::load(self, source, &mut |_| None)
    }

    /// Like [`Self::load`], for a file that also has the forms of `extension`.
    #[doc(hidden)]
    pub fn load_with(
        &mut self,
        source: &Source,
        extension: &mut parse::Extension,
    ) -> Result<(), Diagnostics> {
        parse::load(self, source, extension)
    }

    /// Marks all that is defined so far as built in. A later file may use those names for its own
    /// ops, abbreviations and rules, so it still loads when the built-in ones grow in number.
    #[doc(hidden)]
    pub fn seal(&mut self) {
        self.sealed_ops = self.ops.len();
        self.rule_numbers.clear();
        self.functions.values_mut().chain(self.patterns.values_mut()).for_each(|it| it.is_sealed = true);
    }

    /// The op that a rule means by `name`.
    pub(crate) fn op_in_scope(&self, name: &str) -> Option<OpId> {
        self.shadowing_ops.get(name).copied().or_else(|| self.op_named(name))
    }

    /// Whether an op or a pattern that is not built in has this name.
    pub(crate) fn is_taken_by_term(&self, name: &str) -> bool {
        self.op_in_scope(name).is_some_and(|op| op.index() >= self.sealed_ops)
            || self.patterns.get(name).is_some_and(|pattern| !pattern.is_sealed)
    }

    /// The ops, in the order of their definitions.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = (OpId, &OpDef)> {
        self.ops.iter().enumerate().map(|(index, op)| (OpId(index as u16), op))
    }

    /// An op's definition.
    pub fn op(&self, op: OpId) -> &OpDef {
        &self.ops[op.index()]
    }

    /// The first op that was defined as `name`.
    pub fn op_named(&self, name: &str) -> Option<OpId> {
        self.op_names.get(name).copied()
    }

    /// How MLIR writes the ops.
    #[doc(hidden)]
    pub fn spellings(&self) -> &[Spelling] {
        &self.spellings
    }

    /// How MLIR writes constants and poison.
    #[doc(hidden)]
    pub fn literals(&self) -> &[LiteralSpelling] {
        &self.literals
    }

    /// The rules, in the order they were read.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }
}
