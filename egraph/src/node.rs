//! The e-nodes that egg stores.

use egg::{Id, Language};
use egret_rules::{Flags, OpId, Type, ValueId};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Head {
    /// A value that rules cannot see into, identified by its position.
    Leaf(ValueId),
    /// The high and the low half, which keeps nodes small.
    Constant(u64, u64),
    /// A constant that is no splat, by its number in the graph.
    Lanes(u32),
    Poison,
    /// An op. One that makes a free choice names its instruction, so no two are ever merged.
    Op(OpId, Flags, Option<ValueId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Node {
    pub head: Head,
    pub ty: Type,
    pub children: SmallVec<[Id; 4]>,
}

impl Head {
    pub fn constant(bits: u128) -> Self {
        Self::Constant((bits >> 64) as u64, bits as u64)
    }

    pub fn bits(self) -> Option<u128> {
        if let Self::Constant(high, low) = self {
            Some(u128::from(high) << 64 | u128::from(low))
        } else {
            None
        }
    }
}

impl Node {
    pub fn leaf(head: Head, ty: Type) -> Self {
        Self { head, ty, children: SmallVec::new() }
    }
}

impl Language for Node {
    /// egg indexes classes by this on every rebuild. The matcher has its own index.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.ty == other.ty && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}
