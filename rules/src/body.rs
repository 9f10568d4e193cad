//! The flat view of a function that the optimiser reads and edits.
//!
//! A reader makes one from its own IR and remembers which value is which. After optimising, it
//! carries the differences back: new instructions, replaced values, cleared flags, what is returned,
//! and instructions that no block lists any more. Blocks and edges never change, but for the order of
//! a branch's two successors.

mod roles;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::lanes::{LaneOp, LaneTables};
use crate::library::Library;
use crate::op::{Flags, OpId};
use crate::types::{Scalar, Type};
pub use roles::{Answer, Folder, Given, Home, Object, Role, Routine, Storage, Vocabulary};

/// A value's position in [`Body::insts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

impl ValueId {
    /// The position.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the optimiser may assume of a value, and do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstKind {
    /// An argument or an unmodelled constant. It is in no block, and available everywhere.
    External,
    /// The same bits in each lane. It is in no block.
    Constant(u128),
    /// Poison. It is in no block.
    Poison,
    /// The null pointer, which to the e-graph is like any other. It is in no block.
    Null,
    /// A constant that may have `undef` in it: see [`Inst::is_undef`]. It is in no block.
    Undef,
    /// A value that its block receives. It must stay, but is no instruction and costs nothing.
    Parameter,
    /// A defined op.
    Op(OpId),
    /// It moves lanes or fields about, and has no effect.
    #[doc(hidden)]
    Lanes(LaneOp),
    /// No effect, and the result depends only on the operands and on this key.
    Pure(u32),
    /// No effect, but never merged with another, as an `alloca`.
    Unique,
    /// A plain read at its one operand.
    Load,
    /// A plain write of its first operand at its second.
    Store,
    /// One operand for each of the block's predecessors, in their order.
    Phi,
    /// Goes to the first successor if its operand is true or missing, else to the second.
    Branch,
    /// Leaves the function, with its one operand if it has one.
    Return,
    /// Undefined unless its one operand is true.
    Assume,
    /// Must stay, but writes no memory.
    Pinned,
    /// Must stay, and may write any memory.
    Effect,
}

impl InstKind {
    /// Whether the instruction may go when its result is unused.
    #[doc(hidden)]
    pub fn is_removable(self) -> bool {
        !matches!(
            self,
            Self::Parameter
                | Self::Store
                | Self::Branch
                | Self::Return
                | Self::Assume
                | Self::Pinned
                | Self::Effect
        )
    }

    /// Whether it is a constant or poison, so that the kind and a type say all about it.
    #[doc(hidden)]
    pub fn is_literal(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Poison)
    }

    /// Whether a load may see something else after it than before.
    #[doc(hidden)]
    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Effect)
    }
}

/// What the program promises about a value that the optimiser cannot see into.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Promises {
    /// It is neither poison nor `undef`.
    pub defined: bool,
    /// It is poison or within these unsigned bounds.
    pub range: Option<(u128, u128)>,
    /// It is a constant vector with these lanes, where `None` is poison. They are not all the same.
    pub lanes: Option<Box<[Option<u128>]>>,
    /// It is poison or in none of these float classes, which are the bits of `llvm.is.fpclass`.
    pub excluded_classes: u16,
    /// It is poison or a pointer other than null.
    pub non_null: bool,
    /// It is an [`InstKind::Undef`] with other parts too, so it cannot be taken for just any value.
    pub has_other_parts: bool,
    /// It may be replaced by this constant or op, which is in no block.
    pub refined_by: Option<ValueId>,
}

/// An instruction, or a value from outside the blocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inst {
    /// What it is.
    pub kind: InstKind,
    /// The type of its result.
    pub ty: Type,
    /// An op's flags; for other kinds, bits of the reader's own. Merging intersects them.
    pub flags: Flags,
    /// For a load or a store, how many low bits of its address are promised to be zero.
    #[doc(hidden)]
    pub alignment: u8,
    /// Whether a directed rule asked for it, so that only something cheaper may replace it.
    #[doc(hidden)]
    pub is_directed: bool,
    /// Its operands. Read them through [`Body::resolve`].
    #[doc(hidden)]
    pub operands: SmallVec<[ValueId; 4]>,
    /// What is promised of it.
    #[doc(hidden)]
    pub promises: Option<Box<Promises>>,
    /// The value that has taken over all its uses.
    #[doc(hidden)]
    pub replacement: Option<ValueId>,
    /// For a new instruction, the one that it was made to replace.
    #[doc(hidden)]
    pub origin: Option<ValueId>,
    /// Whether it is new, and is its origin again with other operands.
    #[doc(hidden)]
    pub is_copy: bool,
    /// What it is beyond its kind.
    #[doc(hidden)]
    pub role: Role,
}

impl Inst {
    /// An instruction without flags or promises.
    #[doc(hidden)]
    pub fn new(kind: InstKind, ty: Type, operands: impl IntoIterator<Item = ValueId>) -> Self {
        let operands = operands.into_iter().collect();
        Self {
            kind,
            ty,
            flags: 0,
            alignment: 0,
            is_directed: false,
            operands,
            promises: None,
            replacement: None,
            origin: None,
            is_copy: false,
            role: Role::Unknown,
        }
    }

    /// The constant with these lanes, where `None` is poison.
    #[doc(hidden)]
    pub fn of_lanes(ty: Type, lanes: &[Option<u128>]) -> Self {
        let (Some(&least), Some(&most)) = (lanes.iter().flatten().min(), lanes.iter().flatten().max()) else {
            return Self::new(InstKind::Poison, ty, []);
        };
        let defined = lanes.iter().all(Option::is_some);
        if least == most && defined {
            return Self::new(InstKind::Constant(least), ty, []);
        }
        let range = ty.scalar.format().is_none().then_some((least, most));
        let promises = Promises { defined, range, lanes: Some(lanes.into()), ..Promises::default() };
        Self { promises: Some(Box::new(promises)), ..Self::new(InstKind::External, ty, []) }
    }

    /// The lanes of a constant vector that is no splat.
    #[doc(hidden)]
    pub fn lanes(&self) -> Option<&[Option<u128>]> {
        self.promises.as_ref()?.lanes.as_deref()
    }

    /// Whether it is `undef` itself, and not a constant that may have some in it.
    #[doc(hidden)]
    pub fn is_undef(&self) -> bool {
        self.kind == InstKind::Undef && !self.promises.as_ref().is_some_and(|it| it.has_other_parts)
    }

    /// Its promises, for filling in.
    #[doc(hidden)]
    pub fn promise(&mut self) -> &mut Promises {
        self.promises.get_or_insert_default()
    }
}

/// A basic block.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// Phis first. The last one ends the block, and stays last.
    pub insts: Vec<ValueId>,
    /// Where control may go next.
    #[doc(hidden)]
    pub successors: SmallVec<[u32; 2]>,
    /// Whether no instruction may be moved into it.
    #[doc(hidden)]
    pub sealed: bool,
    /// If it ends in a [`Role::Switch`], the value that leads to each successor but the first.
    #[doc(hidden)]
    pub cases: Vec<u128>,
}

impl Block {
    /// The blocks to which control may go next.
    pub fn successors(&self) -> &[u32] {
        &self.successors
    }
}

/// What the source calls a function and its values.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Without an `@`.
    pub function: String,
    /// Each with its `%` or `@`.
    pub values: FxHashMap<ValueId, String>,
}

/// A function in SSA form. Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Body {
    /// All values.
    pub insts: Vec<Inst>,
    /// The blocks.
    pub blocks: Vec<Block>,
    /// Pairs of a kept instruction and one merged into it, in order. The kept one may go on
    /// promising only what both did.
    #[doc(hidden)]
    pub merges: Vec<(ValueId, ValueId)>,
    /// What its lane ops refer to.
    #[doc(hidden)]
    pub lane_tables: LaneTables,
    /// How many elements each shape has, from shape 1 on. Empty where [`Type::lanes`] tells.
    #[doc(hidden)]
    pub shape_sizes: Vec<u64>,
    /// Whether an object may be at the null address, which proofs about memory rule out.
    #[doc(hidden)]
    pub may_access_null: bool,
    /// Whether a call may return again, as `setjmp` does, along a way that is no edge.
    #[doc(hidden)]
    pub has_second_returns: bool,
    /// Whether floats may round, trap or flush otherwise than their definitions say, or no op on them may be added.
    #[doc(hidden)]
    pub has_float_modes: bool,
    /// The memory that it knows of.
    #[doc(hidden)]
    pub storage: Storage,
    /// Without it, memory and control flow are left as they are.
    #[doc(hidden)]
    pub vocabulary: Option<Arc<Vocabulary>>,
    /// For explanations.
    #[doc(hidden)]
    pub names: Option<Arc<Names>>,
}

impl Body {
    /// Adds a value that is in no block.
    #[doc(hidden)]
    pub fn add(&mut self, inst: Inst) -> ValueId {
        self.insts.push(inst);
        ValueId(self.insts.len() as u32 - 1)
    }

    /// Adds an instruction at the end of `block`.
    #[doc(hidden)]
    pub fn append(&mut self, block: u32, inst: Inst) -> ValueId {
        let value = self.add(inst);
        self.blocks[block as usize].insts.push(value);
        value
    }

    /// An instruction of `op`, if it has a meaning on these operands, lane by lane.
    #[doc(hidden)]
    pub fn typed_op(
        &self,
        library: &Library,
        op: OpId,
        flags: Flags,
        ty: Type,
        operands: &[ValueId],
    ) -> Option<Inst> {
        let scalars: SmallVec<[Scalar; 4]> =
            operands.iter().map(|&operand| self[operand].ty.scalar).collect();
        let is_lanewise = operands.iter().all(|&operand| self[operand].ty.shape == ty.shape);
        library.op(op).instantiate(&scalars, ty.scalar).filter(|_| is_lanewise)?;
        Some(Inst { flags, ..Inst::new(InstKind::Op(op), ty, operands.iter().copied()) })
    }

    /// Notes that `kept` is to stand for `gone` too, and leaves it the promises that both make.
    #[doc(hidden)]
    pub fn merge(&mut self, kept: ValueId, gone: ValueId) {
        self.merges.push((kept, gone));
        let theirs = self[gone].promises.as_ref();
        let (defined, non_null, range, classes) = theirs
            .map_or((false, false, None, 0), |it| (it.defined, it.non_null, it.range, it.excluded_classes));
        if let Some(promises) = &mut self[kept].promises {
            promises.excluded_classes &= classes;
            promises.defined &= defined;
            promises.non_null &= non_null;
            promises.range = promises.range.filter(|_| promises.range == range);
        }
    }

    /// The value that stands for `value` now.
    #[inline]
    #[doc(hidden)]
    pub fn resolve(&self, mut value: ValueId) -> ValueId {
        while let Some(next) = self[value].replacement {
            value = next;
        }
        value
    }

    /// The operands of `value` as they are now.
    #[inline]
    pub fn operands(&self, value: ValueId) -> impl ExactSizeIterator<Item = ValueId> {
        self[value].operands.iter().map(|&operand| self.resolve(operand))
    }

    /// What a pattern sees in `value`: itself, or the plain op or constant that refines it.
    #[inline]
    #[doc(hidden)]
    pub fn meaning(&self, value: ValueId) -> &Inst {
        &self[self[value].promises.as_ref().and_then(|it| it.refined_by).unwrap_or(value)]
    }

    /// Each block's predecessors, ascending and without repeats.
    #[doc(hidden)]
    pub fn predecessors(&self) -> Vec<SmallVec<[u32; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for (from, to) in self.edges() {
            if predecessors[to as usize].last() != Some(&from) {
                predecessors[to as usize].push(from);
            }
        }
        predecessors
    }

    /// The edges between blocks, by ascending source.
    #[doc(hidden)]
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.blocks
            .iter()
            .zip(0..)
            .flat_map(|(block, from)| block.successors.iter().map(move |&to| (from, to)))
    }

    /// How many instructions the blocks hold.
    pub fn size(&self) -> usize {
        self.listed().filter(|&value| self[value].kind != InstKind::Parameter).count()
    }

    /// All that the blocks list.
    pub fn listed(&self) -> impl Iterator<Item = ValueId> {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }
}

impl std::ops::Index<ValueId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, value: ValueId) -> &Inst {
        &self.insts[value.index()]
    }
}

impl std::ops::IndexMut<ValueId> for Body {
    #[inline]
    fn index_mut(&mut self, value: ValueId) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}
