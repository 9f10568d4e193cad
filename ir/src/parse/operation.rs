//! Operations, regions and blocks.

use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Argument, MAX_SHARED, Parsed, Parser, share};
use crate::definition::Syntax;
use crate::{
    AttributeKind, BlockId, Diagnostic, Location, NamedAttribute, OpDefinition, OpId, OpParts, RegionId,
    Traits, ValueId,
};

/// `%name` or `%name:count` before an op.
struct ResultGroup<'s> {
    name: &'s str,
    start: usize,
    count: usize,
}

impl<'s> Parser<'s> {
    /// Reads an op onto the end of `block`.
    pub(super) fn operation(&mut self, block: BlockId) -> Parsed<()> {
        let start = self.position;
        let mut groups = Vec::new();
        if self.at("%") {
            groups = self.separated(Self::result_group)?;
            self.expect("=")?;
        }
        let offset = Some(self.position as u32);
        let op = if self.at("\"") { self.generic_operation()? } else { self.custom_operation()? };
        self.module.ops[op.index()].location = Location { offset, written: self.trailing_location()? };
        self.module.append_op(block, op);
        self.name_results(op, start, &groups)
    }

    fn result_group(&mut self) -> Parsed<ResultGroup<'s>> {
        let start = self.position;
        let name = self.sigil_name(b'%', "a name such as `%x`")?;
        match if self.eat(":") { self.natural()? } else { 1 } {
            0 => Err(self.error(start, "a name stands for at least one result")),
            count => Ok(ResultGroup { name, start, count: count as usize }),
        }
    }

    fn name_results(&mut self, op: OpId, start: usize, groups: &[ResultGroup<'s>]) -> Parsed<()> {
        let results = SmallVec::<[ValueId; 4]>::from_slice(self.module.op(op).results());
        let named = groups.iter().fold(0, |sum: usize, group| sum.saturating_add(group.count));
        if !groups.is_empty() && named != results.len() {
            let message = format!("the numbers of names ({named}) and results ({}) differ", results.len());
            return Err(self.error(start, message));
        }
        let mut rest = &results[..];
        for group in groups {
            self.define(group.name, group.start, &rest[..group.count])?;
            rest = &rest[group.count..];
        }
        Ok(())
    }

    fn generic_operation(&mut self) -> Parsed<OpId> {
        let start = self.position;
        let name = self.name()?;
        if name.is_empty() || name.contains('\0') {
            return Err(self.error(start, "this is not the name of an op"));
        }
        let operands = self.list("(", ")", Self::operand)?;
        let mut parts = OpParts::default();
        if self.at("[") {
            parts.successors = self.list("[", "]", Self::successor)?;
        }
        let mut properties = None;
        if self.at("<") {
            let start = self.position;
            let value = self.within("<", ">", Self::attribute)?;
            let text = self.since(start);
            properties = Some(share(&mut self.shared_attributes, text, value));
        }
        if self.at("(") {
            parts.regions = self.list("(", ")", |parser| parser.region(&[]))?;
        }
        self.attributes(&mut parts)?;
        self.expect(":")?;
        let signature = self.function_type()?;
        parts.operands = self.resolve_all(&operands, &signature.inputs)?;
        parts.results = signature.results;
        let op = self.module.create_op(&name, parts);
        match (&self.module.op(op).data().properties, properties) {
            (_, None) => {}
            (None, written) => self.module.ops[op.index()].properties = written,
            // Some properties were written among the attributes.
            (Some(_), Some(written)) => {
                for (name, value) in written.as_dictionary().unwrap_or_default() {
                    self.module.set_property(op, name, Some(value.clone()));
                }
            }
        }
        Ok(op)
    }

    fn custom_operation(&mut self) -> Parsed<OpId> {
        let start = self.position;
        let name = self.identifier().ok_or_else(|| self.expected("an operation"))?;
        let definition = self.look_up(name);
        let Some((definition, syntax)) =
            definition.as_ref().and_then(|known| Some((known, known.syntax.as_ref()?)))
        else {
            let advice = "if it is spelled right, use the generic form (`mlir-opt --mlir-print-op-generic`)";
            return Err(self.error(start, format!("no custom syntax is known for `{name}`; {advice}")));
        };
        let mut parts = OpParts::default();
        let outer = self.current.replace(definition.clone());
        match syntax {
            Syntax::Hooks(parse, _) => parse(self, &mut parts)?,
            Syntax::Format(format) => format.parse(definition, self, &mut parts)?,
        }
        self.current = outer;
        let op = self.module.create_op(definition.name(), parts);
        self.share_properties(op);
        Ok(op)
    }

    fn share_properties(&mut self, op: OpId) {
        // Others may be large behind an alias, and would be hashed again at each use.
        let is_small = |(_, value): &NamedAttribute| match value.kind() {
            AttributeKind::Unit | AttributeKind::Number(..) | AttributeKind::AffineMap(_) => true,
            AttributeKind::Opaque(text, None) => text.len() <= 200,
            AttributeKind::DenseArray(elements, _) => elements.iter().len() <= 16,
            _ => false,
        };
        let Some(own) = &mut self.module.ops[op.index()].properties else { return };
        if !own.as_dictionary().is_some_and(|entries| entries.iter().all(is_small)) {
            return;
        }
        match self.shared_properties.get(own) {
            Some(known) => *own = known.clone(),
            None if self.shared_properties.len() < MAX_SHARED => {
                self.shared_properties.insert(own.clone());
            }
            None => {}
        }
    }

    fn look_up(&self, name: &str) -> Option<Arc<OpDefinition>> {
        let registry = self.module.registry();
        let in_dialect = |dialect: &str| registry.get(&format!("{dialect}.{name}"));
        let default = self.current.as_ref().and_then(|op| op.default_dialect.as_deref());
        registry.get(name).or_else(|| in_dialect(default?)).or_else(|| in_dialect("builtin")).cloned()
    }

    /// Takes a region. If `arguments` are given, they are those of its entry block, which then has no label.
    pub fn region(&mut self, arguments: &[Argument<'s>]) -> Result<RegionId, Diagnostic> {
        let (mark, outer_labels) = (self.values.mark(), mem::take(&mut self.labels));
        let region = self.nested(|parser| parser.blocks(arguments))?;
        self.check_labels()?;
        self.labels = outer_labels;
        self.values.forget_since(mark);
        Ok(region)
    }

    /// Takes a region, and ends it with the op `terminator` if it has no terminator of its own.
    pub fn region_ending_in(
        &mut self,
        arguments: &[Argument<'s>],
        terminator: &str,
    ) -> Result<RegionId, Diagnostic> {
        let region = self.region(arguments)?;
        let module = &mut self.module;
        let block = module.blocks(region).last().copied().unwrap_or_else(|| module.append_block(region, &[]));
        if !module.last_op(block).is_some_and(|last| last.traits().contains(Traits::TERMINATOR)) {
            let last = module.create_op(terminator, OpParts::default());
            module.append_op(block, last);
        }
        Ok(region)
    }

    fn blocks(&mut self, arguments: &[Argument<'s>]) -> Parsed<RegionId> {
        self.expect("{")?;
        let region = self.module.create_region();
        if !arguments.is_empty() && self.at("^") {
            return Err(self.expected("an operation, since the entry block's arguments are already named"));
        }
        if !arguments.is_empty() || !(self.at("^") || self.at("}")) {
            let entry = self.module.append_block(region, &[]);
            for argument in arguments {
                self.define_argument(entry, argument)?;
            }
            self.block_body(entry)?;
        }
        while !self.eat("}") {
            let block = self.block_header(region)?;
            self.block_body(block)?;
        }
        Ok(region)
    }

    fn block_header(&mut self, region: RegionId) -> Parsed<BlockId> {
        let block = self.label()?;
        self.module.place_block(region, block);
        if self.at("(") {
            self.list("(", ")", |parser| {
                let argument = parser.typed_argument()?;
                parser.define_argument(block, &argument)
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    fn block_body(&mut self, block: BlockId) -> Parsed<()> {
        loop {
            match self.peek() {
                Some(b'^' | b'}') => return Ok(()),
                None => return Err(self.expected("an operation or `}`")),
                Some(_) => self.operation(block)?,
            }
        }
    }
}
