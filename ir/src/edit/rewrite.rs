//! The walk that passes are built on: it shows each op to a function, which may build others in its place.
//!
//! There are no use lists. A replaced value is noted in a table, and an op's operands are looked up there
//! when the walk comes to it, and once more in the end. So a whole pass takes linear time.

use rustc_hash::FxHashMap;

use crate::{BlockId, Builder, Module, OpId, RegionId, ValueId};

/// Ops that replace ops that replaced others are visited only to this depth, so that a walk ends.
const MAX_GENERATION: u32 = 1024;

/// What is to become of an op.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// It stays as it is.
    Keep,
    /// It stays, and was edited.
    Changed,
    /// It goes, and these values stand for its results. With none, its results must be unused.
    Replace(Vec<ValueId>),
}

impl Step {
    /// It goes. Its results must be unused.
    pub const ERASE: Self = Self::Replace(Vec::new());
}

/// When an op is visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Before the ops inside it, whose operands may still need [`Module::resolved`].
    OuterFirst,
    /// After the ops inside it.
    InnerFirst,
}

/// The edits that wait for [`Module::settle`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Pending {
    replaced: FxHashMap<ValueId, ValueId>,
    pub prepended: Vec<(BlockId, OpId)>,
    /// How many walks are under way.
    walks: u32,
}

enum Item {
    Block(BlockId),
    Op(OpId),
}

struct Walk<'a, E> {
    module: &'a mut Module,
    order: Order,
    visit: &'a mut dyn FnMut(&mut Builder, OpId) -> Result<Step, E>,
    /// Where new ops wait, so that the block being walked stays as it was until its end.
    scratch: BlockId,
    has_changed: bool,
}

impl Module {
    /// Notes that `new` stands for `old` in all its uses, from the next [`Self::settle`] at the latest.
    pub fn replace(&mut self, old: ValueId, new: ValueId) {
        let new = self.resolved(new);
        if new != old {
            self.pending.replaced.insert(old, new);
        }
    }

    /// The value that stands for `value` after the replacements that are noted.
    pub fn resolved(&self, mut value: ValueId) -> ValueId {
        while let Some(&new) = self.pending.replaced.get(&value) {
            value = new;
        }
        value
    }

    fn resolve_operands(&mut self, op: OpId) {
        if self.pending.replaced.is_empty() {
            return;
        }
        for position in 0..self.op(op).operands().len() {
            self.set_operand(op, position, self.resolved(self.op(op).operands()[position]));
        }
    }

    /// Carries out the noted replacements inside `root`, which must hold all their uses.
    #[doc(hidden)]
    pub fn settle(&mut self, root: OpId) {
        let is_outermost = self.pending.walks == 0;
        if is_outermost {
            let mut prepended = std::mem::take(&mut self.pending.prepended);
            prepended.sort_by_key(|&(block, _)| block);
            for run in prepended.chunk_by(|a, b| a.0 == b.0) {
                let block = run[0].0;
                self.set_ops(
                    block,
                    run.iter().map(|it| it.1).chain(self.ops(block).iter().copied()).collect(),
                );
            }
        }
        if !self.pending.replaced.is_empty() {
            let ops: Vec<OpId> = self.walk(root).map(|op| op.id()).collect();
            ops.into_iter().for_each(|op| self.resolve_operands(op));
        }
        if is_outermost {
            self.pending.replaced = FxHashMap::default();
        }
    }

    /// Shows `visit` each op inside `root`, and says whether anything changed. After an error the module
    /// may be invalid.
    ///
    /// - What `visit` builds goes before the op. If the op is replaced, the new ops are visited next.
    /// - The blocks around the op list their old ops until the walk leaves them, and `visit` must not
    ///   [set](Self::set_ops) those. [`Builder::at_start`] adds to one.
    /// - If `visit` makes blocks and leaves the builder in one, the ops after this one move there.
    pub fn rewrite<E>(
        &mut self,
        root: OpId,
        order: Order,
        mut visit: impl FnMut(&mut Builder, OpId) -> Result<Step, E>,
    ) -> Result<bool, E> {
        let scratch = self.create_block();
        self.pending.walks += 1;
        let mut walk = Walk { module: self, order, visit: &mut visit, scratch, has_changed: false };
        let outcome = walk.regions(root, 0).map(|()| walk.has_changed);
        self.pending.walks -= 1;
        self.settle(root);
        outcome
    }
}

impl<E> Walk<'_, E> {
    fn regions(&mut self, op: OpId, generation: u32) -> Result<(), E> {
        let regions = self.module.op(op).regions().to_vec();
        regions.into_iter().try_for_each(|region| self.region(region, generation))
    }

    fn region(&mut self, region: RegionId, generation: u32) -> Result<(), E> {
        let blocks = self.module.blocks(region).iter().rev();
        let mut waiting: Vec<(Item, u32)> = blocks.map(|&block| (Item::Block(block), generation)).collect();
        let (mut blocks, mut kept): (Vec<BlockId>, Vec<OpId>) = Default::default();
        loop {
            let next = waiting.pop();
            if let Some((Item::Op(op), generation)) = next {
                self.op(
                    op,
                    generation,
                    *blocks.last().expect("a block comes before its ops"),
                    &mut kept,
                    &mut waiting,
                )?;
                continue;
            }
            if let Some(&done) = blocks.last() {
                self.module.set_ops(done, std::mem::take(&mut kept));
            }
            let Some((Item::Block(block), generation)) = next else { break };
            blocks.push(block);
            waiting.extend(self.module.ops(block).iter().rev().map(|&op| (Item::Op(op), generation)));
        }
        self.module.set_blocks(region, blocks);
        Ok(())
    }

    fn op(
        &mut self,
        op: OpId,
        generation: u32,
        block: BlockId,
        kept: &mut Vec<OpId>,
        waiting: &mut Vec<(Item, u32)>,
    ) -> Result<(), E> {
        self.module.ops[op.index()].block = Some(block);
        if generation > MAX_GENERATION {
            kept.push(op);
            return Ok(());
        }
        if self.order == Order::InnerFirst {
            self.regions(op, generation)?;
        }
        self.module.resolve_operands(op);
        let region = self.module.region_of(block);
        let known_blocks = self.module.blocks(region).len();
        self.module.lend_block(self.scratch, region);
        let location = self.module.op(op).location().clone();
        let mut builder = Builder::new(self.module, self.scratch).at(location);
        let step = (self.visit)(&mut builder, op)?;
        let last = builder.block();
        let built = self.module.take_ops(self.scratch);
        built.iter().for_each(|op| self.module.ops[op.index()].block = Some(block));
        self.has_changed |= step != Step::Keep || !built.is_empty();

        let mut made = self.module.blocks(region)[known_blocks..].to_vec();
        made.sort_by_key(|&block| block == last);
        let made = made.into_iter().rev().map(|block| (Item::Block(block), generation + 1));
        if last == self.scratch {
            // They are no part of this block's run of ops, so they come after it.
            let end = made
                .len()
                .checked_sub(1)
                .map(|_| waiting.iter().rposition(|it| matches!(it.0, Item::Block(_))));
            if let Some(end) = end.map(|next| next.map_or(0, |next| next + 1)) {
                waiting.splice(end..end, made);
            }
        } else {
            assert!(matches!(step, Step::Replace(_)), "an op that splits its block is replaced");
            waiting.extend(made);
        }
        let Step::Replace(values) = step else {
            kept.extend(built);
            kept.push(op);
            return if self.order == Order::OuterFirst { self.regions(op, generation) } else { Ok(()) };
        };
        for (position, value) in values.into_iter().enumerate() {
            self.module.replace(self.module.op(op).results()[position], value);
        }
        self.module.ops[op.index()].block = None;
        waiting.extend(built.into_iter().rev().map(|op| (Item::Op(op), generation + 1)));
        Ok(())
    }
}
