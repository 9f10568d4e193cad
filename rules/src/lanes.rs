//! Instructions that move lanes and fields about, and so do not go lane by lane.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::body::ValueId;
use crate::concrete::mask;
use crate::op::{Flags, OpId};
use crate::types::{MAX_WIDTH, Scalar, Type};

/// What such an instruction does. All that it promises is in here, and none of it in its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneOp {
    /// A vector and an index. Poison if there is no such lane.
    Extract,
    /// A vector, a lane and an index. All poison if there is no such lane.
    Insert,
    /// Two vectors of one type, whose lanes the indices count through. `None` is poison.
    /// On scalable vectors the indices are all alike.
    Shuffle(Indices),
    /// The run of a vector's lanes from this index on. If the run is scalable, so is the index.
    Slice(u32),
    /// A vector, and a run of lanes that goes to this index, which counts likewise.
    SetSlice(u32),
    /// The lanes of a vector, last first.
    Reverse,
    /// The same bits in another shape. A lane is poison if it has a part of one that is.
    Bitcast,
    /// A `select` between two vectors on one condition.
    Pick,
    /// Addresses from a base and indices into arrays of the reader's type of this number, with the reader's
    /// flags. An operand that is no vector stands for every lane.
    Address(u32, Flags),
    /// Combines the lanes of its last operand by this op, in any order, with the reader's flags.
    /// An operand before that is a value to start from.
    Reduce(OpId, Flags),
    /// How many times its least number of lanes a scalable vector has. Poison if that does not fit.
    Scale,
    /// The part of an aggregate at this path.
    Field(Indices),
    /// An aggregate, and what replaces its part at this path.
    SetField(Indices),
    /// The pair of an op's result and whether it overflowed.
    Checked(Check),
    /// Its one operand, at the price of an instruction. It exists only while a function is optimised.
    Toll,
}

impl LaneOp {
    /// What to call it in a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::Extract => "extractelement",
            Self::Insert => "insertelement",
            Self::Shuffle(_) => "shufflevector",
            Self::Slice(_) => "vector.extract",
            Self::SetSlice(_) => "vector.insert",
            Self::Reverse => "vector.reverse",
            Self::Bitcast => "bitcast",
            Self::Pick => "select",
            Self::Address(..) => "getelementptr",
            Self::Reduce(..) => "vector.reduce",
            Self::Scale => "vscale",
            Self::Field(_) => "extractvalue",
            Self::SetField(_) => "insertvalue",
            Self::Checked(_) => "with.overflow",
            Self::Toll => "copy",
        }
    }
}

/// A list in [`LaneTables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indices(u32);

/// An op that reports its overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    /// The ops that the two fields are.
    pub fields: [OpId; 2],
    /// Whether the operands are read with a sign.
    pub is_signed: bool,
}

/// A constant that exists at every width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// 0.
    Zero,
    /// 1.
    One,
    /// -1.
    Ones,
    /// The least signed number.
    SignedMin,
    /// The greatest.
    SignedMax,
}

impl Landmark {
    /// Its bits.
    pub fn at(self, width: u32) -> u128 {
        match self {
            Self::Zero => 0,
            Self::One => 1,
            Self::Ones => mask(width),
            Self::SignedMin => 1 << (width - 1),
            Self::SignedMax => mask(width - 1),
        }
    }
}

/// The algebra of a binary op.
#[derive(Clone, Copy, Debug)]
pub struct Laws {
    /// The op.
    pub op: OpId,
    /// The second operand that gives back the first, whatever the flags, above one bit.
    pub neutral: Landmark,
    /// The second operand that is the result.
    pub absorbing: Option<Landmark>,
    /// Whether it gives back an operand that it gets twice.
    pub is_idempotent: bool,
}

/// The defined ops that have a bearing on lanes. The optimiser knows no op by name, so a reader tells it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each op has its name")]
pub struct LaneVocabulary {
    pub add: OpId,
    pub sub: OpId,
    pub mul: OpId,
    pub and: OpId,
    pub or: OpId,
    pub xor: OpId,
    pub shl: OpId,
    pub lshr: OpId,
    pub ashr: OpId,
    pub trunc: OpId,
    pub zext: OpId,
    pub sext: OpId,
    pub bitcast: OpId,
    pub select: OpId,
    pub eq: OpId,
    pub ne: OpId,
    /// The flags of `add`, `sub`, `mul` and `shl` that make an unsigned and a signed overflow poison.
    pub no_wrap: [Flags; 2],
    pub laws: Vec<Laws>,
    pub checks: Vec<Check>,
    /// The ops that a [`LaneOp::Reduce`] can have, in the reader's order.
    pub reductions: Vec<OpId>,
    /// Whether the first lane of a vector has the highest bits of a number that it is cast to.
    pub is_big_endian: bool,
}

impl LaneVocabulary {
    /// The algebra of `op`, if it has any.
    pub fn laws(&self, op: OpId) -> Option<&Laws> {
        self.laws.iter().find(|laws| laws.op == op)
    }

    /// Whether `op` treats each bit alike and by itself.
    pub fn is_bitwise(&self, op: OpId) -> bool {
        [self.and, self.or, self.xor].contains(&op)
    }
}

/// What the lane ops of one function refer to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaneTables {
    /// Set by a reader whose IR can hold every [`LaneOp`]. Its shapes count lanes: see [`Type::lanes`].
    pub vocabulary: Option<Arc<LaneVocabulary>>,
    /// The fields of constant aggregates.
    pub fields: FxHashMap<ValueId, Vec<ValueId>>,
    /// Whether the optimiser has been over the lane ops before.
    pub is_visited: bool,
    /// For each instruction that it has looked at, a digest of what it saw.
    pub searched: FxHashMap<ValueId, u64>,
    lists: Vec<Arc<[Option<u32>]>>,
    numbers: FxHashMap<Arc<[Option<u32>]>, Indices>,
}

impl LaneTables {
    /// The name of `list`. Equal lists have one name.
    pub fn intern(&mut self, list: &[Option<u32>]) -> Indices {
        if let Some(&known) = self.numbers.get(list) {
            return known;
        }
        let (indices, list) = (Indices(self.lists.len() as u32), Arc::<[_]>::from(list));
        self.lists.push(list.clone());
        self.numbers.insert(list, indices);
        indices
    }
}

impl std::ops::Index<Indices> for LaneTables {
    type Output = Arc<[Option<u32>]>;

    fn index(&self, indices: Indices) -> &Self::Output {
        &self.lists[indices.0 as usize]
    }
}

/// Marks the opaque types that are pairs. The rest of their number is the type of the first field.
const PAIR: u32 = 1 << 31;

/// For a function that has a [`LaneVocabulary`], a shape is a number of lanes.
impl Type {
    /// The bit of a shape that makes it scalable. The bits below it count lanes.
    #[doc(hidden)]
    pub const SCALABLE: u32 = 1 << 20;

    /// How many lanes it has, or has at least if it is scalable. A scalar has one.
    pub fn lanes(self) -> u32 {
        (self.shape % Self::SCALABLE).max(1)
    }

    /// Whether its number of lanes is known only when the program runs.
    pub fn is_scalable(self) -> bool {
        self.shape >= Self::SCALABLE
    }

    /// The type of [`LaneOp::Checked`] on integers of this type.
    #[doc(hidden)]
    pub fn pair(self) -> Self {
        Scalar::Opaque(PAIR | (self.shape * MAX_WIDTH + self.scalar.width() - 1)).into()
    }

    /// The type that this one is the [`Self::pair`] of.
    #[doc(hidden)]
    pub fn first_of_pair(self) -> Option<Self> {
        let Scalar::Opaque(number @ PAIR..) = self.scalar else { return None };
        Some(Self { scalar: Scalar::int(number % MAX_WIDTH + 1)?, shape: (number - PAIR) / MAX_WIDTH })
    }
}
