//! The e-nodes that egg stores.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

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

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Node {
    pub head: Head,
    pub ty: Type,
    pub children: SmallVec<[Id; 4]>,
    pub birth: Birth,
}

/// The id that a node of the graph was made for. It takes no part in comparing nodes.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Birth(pub Id);

impl PartialEq for Birth {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Ord for Birth {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Birth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let head = match self.head {
            Head::Leaf(ValueId(number)) | Head::Lanes(number) => number.into(),
            Head::Constant(high, low) => high.rotate_left(32) ^ low,
            Head::Poison => 0,
            Head::Op(op, flags, _) => (op.index() as u64) << 16 | u64::from(flags),
        };
        state.write_u64(head);
        state.write_u32(self.ty.scalar.width());
        self.children.iter().for_each(|&child| state.write_usize(child.into()));
    }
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
    pub fn new(head: Head, ty: Type, children: SmallVec<[Id; 4]>) -> Self {
        Self { head, ty, children, birth: Birth::default() }
    }

    pub fn leaf(head: Head, ty: Type) -> Self {
        Self::new(head, ty, SmallVec::new())
    }
}

/// Nearly all lists of operands fit in place, where a loop or a call of `memcpy` costs more than the copy.
#[inline(always)]
pub(crate) fn short_map<T: Copy>(items: &[T], filler: T, map: impl Fn(T) -> T) -> SmallVec<[T; 4]> {
    if items.len() > 4 {
        return items.iter().copied().map(map).collect();
    }
    let item = |at: usize| items.get(at).map_or(filler, |&it| map(it));
    SmallVec::from_buf_and_len([item(0), item(1), item(2), item(3)], items.len())
}

impl Clone for Node {
    #[inline]
    fn clone(&self) -> Self {
        Self { children: short_map(&self.children, Id::default(), |it| it), ..*self }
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
