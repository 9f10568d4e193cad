//! The arenas that hold a program.
//!
//! Nothing is ever freed, so ids stay valid: an op is removed by leaving it out of its block. There
//! are no use lists; see [`Module::rewrite`]. Ids from another module make these methods panic or answer nonsense.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::definition::Side;
use crate::{
    Attribute, Dominators, Location, NamedAttribute, Op, OpDefinition, OpParts, Registry, Source, Traits,
    Type,
};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a module holds fewer than 2^32 items of a kind"))
            }

            /// A small number, distinct within the module, for indexing side tables.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An operation.
    OpId,
    /// A list of operations, with arguments.
    BlockId,
    /// A list of blocks, the first of which is its entry.
    RegionId,
    /// An op's result or a block's argument.
    ValueId,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// The op's result at this position.
    Result(OpId, u32),
    /// The block's argument at this position.
    Argument(BlockId, u32),
}

#[derive(Clone, Debug)]
pub(crate) struct OpData {
    /// An index into [`Module::kinds`].
    pub kind: u32,
    pub block: Option<BlockId>,
    pub operands: SmallVec<[ValueId; 4]>,
    pub results: SmallVec<[ValueId; 4]>,
    pub regions: Box<[RegionId]>,
    pub successors: Box<[BlockId]>,
    /// A dictionary, except that an unknown op may have any attribute here.
    pub properties: Option<Attribute>,
    pub attributes: Option<Attribute>,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    /// The region, and the position in it. The parser makes blocks before it meets their labels.
    place: Option<(RegionId, u32)>,
    arguments: Vec<ValueId>,
    ops: Vec<OpId>,
}

#[derive(Clone, Debug, Default)]
struct RegionData {
    owner: Option<OpId>,
    blocks: Vec<BlockId>,
}

/// What an alias stands for.
#[derive(Clone, Debug)]
pub(crate) enum Aliased {
    Type(Type),
    Attribute(Attribute),
}

/// A program: a `builtin.module` op and everything in it.
#[derive(Clone, Debug)]
pub struct Module {
    registry: Registry,
    pub(crate) source: Option<Source>,
    pub(crate) origin: crate::origin::Origin,
    pub(crate) root: OpId,
    pub(crate) ops: Vec<OpData>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    values: Vec<(Type, Definition)>,
    pub(crate) kinds: Vec<(Arc<str>, Option<Arc<OpDefinition>>)>,
    kind_by_name: FxHashMap<Arc<str>, u32>,
    pub(crate) argument_locations: FxHashMap<ValueId, Attribute>,
    /// The source's aliases, with their sigils, in order. Opaque text may refer to them.
    pub(crate) aliases: Vec<(Box<str>, Aliased)>,
    /// The source's `{-# ... #-}` sections.
    pub(crate) metadata: Vec<Box<str>>,
    pub(crate) pending: crate::edit::Pending,
}

impl Module {
    /// An empty module whose ops get their definitions from `registry`.
    pub fn new(registry: &Registry) -> Self {
        let mut module = Self {
            registry: registry.clone(),
            source: None,
            origin: Default::default(),
            root: OpId(0),
            ops: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            values: Vec::new(),
            kinds: Vec::new(),
            kind_by_name: FxHashMap::default(),
            argument_locations: FxHashMap::default(),
            aliases: Vec::new(),
            metadata: Vec::new(),
            pending: Default::default(),
        };
        let region = module.create_region();
        module.append_block(region, &[]);
        module.create_op(crate::builtin::MODULE, OpParts { regions: vec![region], ..OpParts::default() });
        module
    }

    /// An empty module for a front end to fill. Errors at its ops point into `source`.
    pub fn for_source(source: &Source, registry: &Registry) -> Self {
        Self { source: Some(source.clone()), ..Self::new(registry) }
    }

    /// The definitions in force.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The outermost `builtin.module`.
    pub fn root(&self) -> OpId {
        self.root
    }

    /// The block of the root op.
    pub fn body(&self) -> BlockId {
        self.blocks(self.op(self.root).regions()[0])[0]
    }

    /// A view of an op.
    pub fn op(&self, id: OpId) -> Op<'_> {
        Op { module: self, id }
    }

    /// The ops of a block, in order.
    pub fn ops(&self, block: BlockId) -> &[OpId] {
        &self.blocks[block.index()].ops
    }

    /// The last op of a block, which is its terminator if it needs one.
    pub fn last_op(&self, block: BlockId) -> Option<Op<'_>> {
        self.ops(block).last().map(|&op| self.op(op))
    }

    /// The arguments of a block.
    pub fn arguments(&self, block: BlockId) -> &[ValueId] {
        &self.blocks[block.index()].arguments
    }

    /// The region that holds a block.
    pub fn region_of(&self, block: BlockId) -> RegionId {
        self.place(block).0
    }

    /// The position of a block in its region, which is its number in [`Self::dominators`].
    pub fn position(&self, block: BlockId) -> u32 {
        self.place(block).1
    }

    fn place(&self, block: BlockId) -> (RegionId, u32) {
        self.blocks[block.index()].place.expect("only the parser holds blocks outside a region")
    }

    /// The blocks of a region.
    pub fn blocks(&self, region: RegionId) -> &[BlockId] {
        &self.regions[region.index()].blocks
    }

    /// The op that holds a region.
    pub fn owner(&self, region: RegionId) -> Option<OpId> {
        self.regions[region.index()].owner
    }

    /// The type of a value.
    pub fn type_of(&self, value: ValueId) -> &Type {
        &self.values[value.index()].0
    }

    /// The types of several values.
    pub fn types_of(&self, values: &[ValueId]) -> impl ExactSizeIterator<Item = &Type> + Clone {
        values.iter().map(|&value| self.type_of(value))
    }

    /// Where a value comes from.
    pub fn definition(&self, value: ValueId) -> Definition {
        self.values[value.index()].1
    }

    /// The op whose result a value is.
    pub fn defining_op(&self, value: ValueId) -> Option<Op<'_>> {
        let Definition::Result(op, _) = self.definition(value) else { return None };
        Some(self.op(op))
    }

    /// The block that defines a value, unless its op is detached.
    pub fn defining_block(&self, value: ValueId) -> Option<BlockId> {
        match self.definition(value) {
            Definition::Result(op, _) => self.op(op).block(),
            Definition::Argument(block, _) => Some(block),
        }
    }

    /// The attribute that a value is, if a constant op gives it.
    pub fn constant(&self, value: ValueId) -> Option<&Attribute> {
        let op = self.defining_op(self.resolved(value))?;
        op.property("value").filter(|_| op.traits().contains(Traits::CONSTANT_LIKE))
    }

    /// The number that a value is, as [`Attribute::as_integer`] reads its [constant](Self::constant).
    pub fn constant_integer(&self, value: ValueId) -> Option<i64> {
        self.constant(value)?.as_integer()
    }

    /// The ops directly inside the root that define symbols, by name.
    #[doc(hidden)]
    pub fn symbols(&self) -> FxHashMap<String, OpId> {
        let named = |&op: &OpId| Some((self.op(op).symbol_name()?.to_owned(), op));
        self.ops(self.body()).iter().filter_map(named).collect()
    }

    /// A bound on [`ValueId::index`].
    #[doc(hidden)]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// `op` and all ops nested in it, in the order they are printed.
    pub fn walk(&self, op: OpId) -> impl Iterator<Item = Op<'_>> {
        let mut pending = vec![op];
        std::iter::from_fn(move || {
            let op = self.op(pending.pop()?);
            let blocks = op.regions().iter().flat_map(|&region| self.blocks(region));
            pending.extend(blocks.flat_map(|&block| self.ops(block)).rev());
            Some(op)
        })
    }

    /// The dominator tree of a region's blocks, by their [positions](Self::position).
    #[doc(hidden)]
    pub fn dominators(&self, region: RegionId) -> Dominators {
        let blocks = self.blocks(region);
        let edges =
            blocks.iter().filter_map(|&block| Some((block, self.last_op(block)?))).flat_map(|(from, op)| {
                let local = op.successors().iter().filter(move |&&to| self.region_of(to) == region);
                local.map(move |&to| (self.position(from), self.position(to)))
            });
        Dominators::new(blocks.len().max(1), edges)
    }

    /// A new region without blocks, to be given to a new op.
    pub fn create_region(&mut self) -> RegionId {
        self.regions.push(RegionData::default());
        RegionId::new(self.regions.len() - 1)
    }

    /// A new block at the end of `region`.
    pub fn append_block(&mut self, region: RegionId, arguments: &[Type]) -> BlockId {
        let block = self.create_block();
        self.place_block(region, block);
        for ty in arguments {
            self.append_argument(block, ty.clone());
        }
        block
    }

    pub(crate) fn create_block(&mut self) -> BlockId {
        self.blocks.push(BlockData::default());
        BlockId::new(self.blocks.len() - 1)
    }

    pub(crate) fn place_block(&mut self, region: RegionId, block: BlockId) {
        let blocks = &mut self.regions[region.index()].blocks;
        self.blocks[block.index()].place = Some((region, blocks.len() as u32));
        blocks.push(block);
    }

    /// Lets a block that no region lists stand in `region`, so that the ops built in it have a parent.
    pub(crate) fn lend_block(&mut self, block: BlockId, region: RegionId) {
        self.blocks[block.index()].place = Some((region, 0));
    }

    /// Replaces the blocks of a region. To move a block between regions, set the blocks of both.
    pub fn set_blocks(&mut self, region: RegionId, blocks: Vec<BlockId>) {
        for (block, position) in blocks.iter().zip(0..) {
            self.blocks[block.index()].place = Some((region, position));
        }
        self.regions[region.index()].blocks = blocks;
    }

    /// Moves all blocks of `from` to the end of `to`, and returns them.
    #[doc(hidden)]
    pub fn move_blocks(&mut self, from: RegionId, to: RegionId) -> Vec<BlockId> {
        let blocks = std::mem::take(&mut self.regions[from.index()].blocks);
        blocks.iter().for_each(|&block| self.place_block(to, block));
        blocks
    }

    /// Replaces the arguments of a block by some that it has had, in any order.
    pub fn set_arguments(&mut self, block: BlockId, arguments: Vec<ValueId>) {
        for (argument, position) in arguments.iter().zip(0..) {
            self.values[argument.index()].1 = Definition::Argument(block, position);
        }
        self.blocks[block.index()].arguments = arguments;
    }

    /// Changes the type of a value.
    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.values[value.index()].0 = ty;
    }

    /// A new last argument of `block`.
    pub fn append_argument(&mut self, block: BlockId, ty: Type) -> ValueId {
        let value = self.create_value(ty, Definition::Argument(block, self.arguments(block).len() as u32));
        self.blocks[block.index()].arguments.push(value);
        value
    }

    pub(crate) fn create_value(&mut self, ty: Type, definition: Definition) -> ValueId {
        self.values.push((ty, definition));
        ValueId::new(self.values.len() - 1)
    }

    /// Puts `placeholder`, which is already in use, in the place of the still unused `fresh`.
    pub(crate) fn adopt(&mut self, placeholder: ValueId, fresh: ValueId) {
        let definition = self.definition(fresh);
        self.values[placeholder.index()].1 = definition;
        match definition {
            Definition::Result(op, at) => self.ops[op.index()].results[at as usize] = placeholder,
            Definition::Argument(block, at) => {
                self.blocks[block.index()].arguments[at as usize] = placeholder
            }
        }
    }

    /// Makes room for so many ops and values, if there is any.
    pub(crate) fn reserve(&mut self, count: usize) {
        let _ = self.ops.try_reserve(count).and(self.values.try_reserve(count));
    }

    pub(crate) fn next_op(&self) -> OpId {
        OpId::new(self.ops.len())
    }

    pub(crate) fn push_op(&mut self, data: OpData) {
        let id = self.next_op();
        data.regions.iter().for_each(|region| self.regions[region.index()].owner = Some(id));
        self.ops.push(data);
    }

    pub(crate) fn kind(&mut self, name: &str) -> u32 {
        if let Some(&kind) = self.kind_by_name.get(name) {
            return kind;
        }
        let (name, kind) = (Arc::<str>::from(name), self.kinds.len() as u32);
        self.kinds.push((name.clone(), self.registry.get(&name).cloned()));
        self.kind_by_name.insert(name, kind);
        kind
    }

    /// A new op that is in no block yet.
    pub fn create_op(&mut self, name: &str, mut parts: OpParts) -> OpId {
        let (id, kind) = (self.next_op(), self.kind(name));
        if let Some(definition) = &self.kinds[kind as usize].1 {
            parts
                .properties
                .extend(parts.attributes.extract_if(.., |entry| definition.has_property(&entry.0)));
            let sizes = Side::Operands.sizes_property();
            if !parts.sizes.is_empty() && definition.has_property(sizes) {
                parts.set(sizes, Attribute::i32_array(parts.sizes.clone()));
            }
        }
        let results = parts.results.into_iter().zip(0..);
        let results = results.map(|(ty, at)| self.create_value(ty, Definition::Result(id, at))).collect();
        self.push_op(OpData {
            kind,
            block: None,
            operands: SmallVec::from_slice(&parts.operands),
            results,
            regions: parts.regions.into(),
            successors: parts.successors.into(),
            properties: dictionary(parts.properties),
            attributes: dictionary(parts.attributes),
            location: parts.location,
        });
        id
    }

    /// Puts an op that is in no block at the end of `block`.
    pub fn append_op(&mut self, block: BlockId, op: OpId) {
        self.ops[op.index()].block = Some(block);
        self.blocks[block.index()].ops.push(op);
    }

    /// Replaces the ops of a block. Those left out are detached. To move an op between blocks, set
    /// the ops of both, in either order.
    pub fn set_ops(&mut self, block: BlockId, ops: Vec<OpId>) {
        self.take_ops(block);
        for new in &ops {
            self.ops[new.index()].block = Some(block);
        }
        self.blocks[block.index()].ops = ops;
    }

    /// Empties a block, and returns its ops.
    #[doc(hidden)]
    pub fn take_ops(&mut self, block: BlockId) -> Vec<OpId> {
        let ops = std::mem::take(&mut self.blocks[block.index()].ops);
        for op in &ops {
            self.ops[op.index()].block.take_if(|parent| *parent == block);
        }
        ops
    }

    /// Replaces all operands of `op`.
    pub fn set_operands(&mut self, op: OpId, operands: &[ValueId]) {
        self.ops[op.index()].operands = SmallVec::from_slice(operands);
    }

    /// Makes `op` branch to `block` as its successor at `position`.
    pub fn set_successor(&mut self, op: OpId, position: usize, block: BlockId) {
        self.ops[op.index()].successors[position] = block;
    }

    /// Makes `op` use `value` as its operand at `position`.
    pub fn set_operand(&mut self, op: OpId, position: usize, value: ValueId) {
        self.ops[op.index()].operands[position] = value;
    }

    /// Sets a property, or with `None` removes it.
    pub fn set_property(&mut self, op: OpId, name: &str, value: Option<Attribute>) {
        self.ops[op.index()].properties = updated(self.op(op).properties(), name, value);
    }

    /// Sets an attribute, or with `None` removes it.
    pub fn set_attribute(&mut self, op: OpId, name: &str, value: Option<Attribute>) {
        self.ops[op.index()].attributes = updated(self.op(op).attributes(), name, value);
    }
}

fn dictionary(entries: Vec<NamedAttribute>) -> Option<Attribute> {
    (!entries.is_empty()).then(|| Attribute::dictionary(entries))
}

fn updated(entries: &[NamedAttribute], name: &str, value: Option<Attribute>) -> Option<Attribute> {
    let others = entries.iter().filter(|entry| &*entry.0 != name).cloned();
    dictionary(others.chain(value.map(|value| (name.into(), value))).collect())
}
