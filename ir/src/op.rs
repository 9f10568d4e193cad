//! The read-only view of an operation.

use std::ops::Range;

use crate::module::OpData;
use crate::{
    Attribute, BlockId, Diagnostic, Location, Module, NamedAttribute, OpDefinition, OpId, OpParts, RegionId,
    Traits, Type, ValueId,
};

/// An operation, seen through its module.
#[derive(Clone, Copy)]
pub struct Op<'m> {
    pub(crate) module: &'m Module,
    pub(crate) id: OpId,
}

fn entries(dictionary: &Option<Attribute>) -> &[NamedAttribute] {
    dictionary.as_ref().and_then(Attribute::as_dictionary).unwrap_or_default()
}

fn find<'a>(entries: &'a [NamedAttribute], name: &str) -> Option<&'a Attribute> {
    entries.binary_search_by(|entry| (*entry.0).cmp(name)).ok().map(|at| &entries[at].1)
}

impl<'m> Op<'m> {
    pub(crate) fn data(self) -> &'m OpData {
        &self.module.ops[self.id.index()]
    }

    pub(crate) fn definition(self) -> Option<&'m OpDefinition> {
        self.module.kinds[self.data().kind as usize].1.as_deref()
    }

    /// Its id.
    pub fn id(self) -> OpId {
        self.id
    }

    /// The module it lives in.
    pub fn module(self) -> &'m Module {
        self.module
    }

    /// Its name, such as `arith.addi`.
    pub fn name(self) -> &'m str {
        &self.module.kinds[self.data().kind as usize].0
    }

    /// Checks the op against its definition alone. [`Module::verify`] also checks its surroundings.
    #[doc(hidden)]
    pub fn check(self) -> Result<(), String> {
        self.definition().map_or(Ok(()), |definition| definition.check(self))
    }

    /// Whether the registry defines it.
    pub fn is_known(self) -> bool {
        self.definition().is_some()
    }

    /// Its traits; none if it is unknown.
    pub fn traits(self) -> Traits {
        self.definition().map_or(Traits::empty(), |definition| definition.traits)
    }

    /// The values it uses.
    pub fn operands(self) -> &'m [ValueId] {
        &self.data().operands
    }

    /// The values it defines.
    pub fn results(self) -> &'m [ValueId] {
        &self.data().results
    }

    /// The type of the operand at `position`, which must exist.
    pub fn operand_type(self, position: usize) -> &'m Type {
        self.module.type_of(self.operands()[position])
    }

    /// The type of the result at `position`, which must exist.
    pub fn result_type(self, position: usize) -> &'m Type {
        self.module.type_of(self.results()[position])
    }

    /// The regions it holds.
    pub fn regions(self) -> &'m [RegionId] {
        &self.data().regions
    }

    /// The blocks it may branch to.
    pub fn successors(self) -> &'m [BlockId] {
        &self.data().successors
    }

    /// For each successor, the positions of the operands that become its arguments. `None` if the op
    /// is unknown, malformed or no branch.
    pub fn successor_operands(self) -> Option<Vec<Range<usize>>> {
        self.definition()?.passed_operands(self)
    }

    /// The block it is in, unless it is the root or detached.
    pub fn block(self) -> Option<BlockId> {
        self.data().block
    }

    /// The op whose region it is in.
    pub fn parent(self) -> Option<Self> {
        let module = self.module;
        module.owner(module.region_of(self.block()?)).map(|owner| module.op(owner))
    }

    /// The ops whose regions it is in, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The first block of the region at `position`, if there is one.
    pub fn entry(self, position: usize) -> Option<BlockId> {
        self.module.blocks(*self.regions().get(position)?).first().copied()
    }

    /// All that it is made of, to make a changed op of. That op takes over the regions.
    pub fn parts(self) -> OpParts {
        let mut parts =
            OpParts::new(self.operands().iter().copied(), self.module.types_of(self.results()).cloned());
        (parts.regions, parts.successors) = (self.regions().to_vec(), self.successors().to_vec());
        (parts.properties, parts.attributes) = (self.properties().to_vec(), self.attributes().to_vec());
        parts.at(self.location().clone())
    }

    /// Its properties, sorted by name.
    pub fn properties(self) -> &'m [NamedAttribute] {
        entries(&self.data().properties)
    }

    /// Its properties as one attribute, which for an unknown op need not be a dictionary.
    #[doc(hidden)]
    pub fn all_properties(self) -> Option<&'m Attribute> {
        self.data().properties.as_ref()
    }

    /// The property called `name`.
    pub fn property(self, name: &str) -> Option<&'m Attribute> {
        find(self.properties(), name)
    }

    /// Its attributes, sorted by name.
    pub fn attributes(self) -> &'m [NamedAttribute] {
        entries(&self.data().attributes)
    }

    /// The attribute called `name`.
    pub fn attribute(self, name: &str) -> Option<&'m Attribute> {
        find(self.attributes(), name)
    }

    /// The symbol it defines.
    pub fn symbol_name(self) -> Option<&'m str> {
        self.property("sym_name").or_else(|| self.attribute("sym_name"))?.as_str()
    }

    /// Where it comes from.
    pub fn location(self) -> &'m Location {
        &self.data().location
    }

    /// An error at this op, or at the nearest enclosing op that has a place in the source.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let offset =
            std::iter::successors(Some(self), |op| op.parent()).find_map(|op| op.location().offset());
        let Some((source, start)) = self.module.source.as_ref().zip(offset) else {
            return Diagnostic::new(message);
        };
        let rest = source.text().get(start..).unwrap_or_default();
        let name = rest.find(|c: char| c.is_whitespace() || c == '(').unwrap_or(rest.len());
        source.error(start..start + name, message)
    }
}
