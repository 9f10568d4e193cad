//! Copies ops, within a module or from one to another.

use rustc_hash::FxHashMap;

use crate::module::OpData;
use crate::{BlockId, Definition, Module, OpId, RegionId, ValueId};

/// For each value of an original, the value that stands for it in a copy.
pub type Mapping = FxHashMap<ValueId, ValueId>;

struct Copier<'a> {
    /// `None` if it is the target too.
    source: Option<&'a Module>,
    target: &'a mut Module,
    values: &'a mut Mapping,
    blocks: FxHashMap<BlockId, BlockId>,
    /// The copies. They get their operands in the end, since a use may come before its definition.
    ops: Vec<OpId>,
}

impl<'a> Copier<'a> {
    fn new(source: Option<&'a Module>, target: &'a mut Module, values: &'a mut Mapping) -> Self {
        Self { source, target, values, blocks: FxHashMap::default(), ops: Vec::new() }
    }

    fn source(&self) -> &Module {
        self.source.unwrap_or(self.target)
    }

    fn value(&mut self, original: ValueId, definition: Definition) -> ValueId {
        let copy = self.target.create_value(self.source().type_of(original).clone(), definition);
        if let Some(source) = self.source {
            self.target.inherit_value(copy, source, original);
        }
        self.values.insert(original, copy);
        copy
    }

    fn op(&mut self, original: OpId) -> OpId {
        let mut data = OpData { block: None, ..self.source().op(original).data().clone() };
        data.regions.iter_mut().for_each(|region| *region = self.region(*region));
        let copy = self.target.next_op();
        for (result, position) in data.results.iter_mut().zip(0..) {
            *result = self.value(*result, Definition::Result(copy, position));
        }
        if let Some(source) = self.source {
            data.kind = self.target.kind(source.op(original).name());
            self.target.inherit_op(copy, source, original);
        }
        self.target.push_op(data);
        self.ops.push(copy);
        copy
    }

    fn region(&mut self, original: RegionId) -> RegionId {
        let region = self.target.create_region();
        for block in self.source().blocks(original).to_vec() {
            let copy = self.target.append_block(region, &[]);
            self.blocks.insert(block, copy);
            let arguments = self.source().arguments(block).to_vec().into_iter().zip(0..);
            let arguments =
                arguments.map(|(value, at)| self.value(value, Definition::Argument(copy, at))).collect();
            self.target.set_arguments(copy, arguments);
            let ops = self.source().ops(block).to_vec().into_iter().map(|op| self.op(op)).collect();
            self.target.set_ops(copy, ops);
        }
        region
    }

    fn finish(mut self) {
        for op in std::mem::take(&mut self.ops) {
            let mut operands = std::mem::take(&mut self.target.ops[op.index()].operands);
            for operand in &mut operands {
                let original = self.source().resolved(*operand);
                *operand = self.values.get(&original).copied().unwrap_or(original);
            }
            let data = &mut self.target.ops[op.index()];
            data.operands = operands;
            data.successors.iter_mut().for_each(|block| *block = *self.blocks.get(block).unwrap_or(block));
        }
    }
}

impl Module {
    /// A copy of `op` and all inside it, in no block yet. Operands go through `mapping`, which gains
    /// the values that are copied.
    pub fn copy_op(&mut self, op: OpId, mapping: &mut Mapping) -> OpId {
        let mut copier = Copier::new(None, self, mapping);
        let copy = copier.op(op);
        copier.finish();
        copy
    }

    /// Likewise for a region, which no op owns yet.
    pub fn copy_region(&mut self, region: RegionId, mapping: &mut Mapping) -> RegionId {
        let mut copier = Copier::new(None, self, mapping);
        let copy = copier.region(region);
        copier.finish();
        copy
    }

    /// A copy of an op of another module, in no block yet. The op must use no value or block from outside.
    /// If one module is a [fork](Self::fork) of the other, the copy keeps its names and its identity.
    #[doc(hidden)]
    pub fn import(&mut self, source: &Self, op: OpId) -> OpId {
        let mut mapping = Mapping::default();
        let mut copier = Copier::new(Some(source), self, &mut mapping);
        let copy = copier.op(op);
        copier.finish();
        copy
    }

    /// A [fork](Self::fork) whose root is a copy of the nested `builtin.module` `op`.
    #[doc(hidden)]
    pub fn fork_module(&self, op: OpId) -> Self {
        let mut fork = self.fork(&[]);
        fork.root = fork.import(self, op);
        fork
    }

    /// A module of the same source and registry that holds copies of `ops`, as [`Self::import`] makes them.
    #[doc(hidden)]
    pub fn fork(&self, ops: &[OpId]) -> Self {
        let mut fork = Self::new(self.registry());
        (fork.source, fork.aliases) = (self.source.clone(), self.aliases.clone());
        fork.origin = self.origin.forked();
        let copies = ops.iter().map(|&op| fork.import(self, op)).collect();
        fork.set_ops(fork.body(), copies);
        fork
    }
}
