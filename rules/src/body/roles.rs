//! What a reader tells the optimiser about memory and control flow, beyond the kinds of instructions.
//!
//! All of it is optional. A reader that says nothing only loses the changes that need it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ValueId;
use crate::op::OpId;
use crate::types::{Scalar, Type};

/// What a value is, where its kind does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Nothing is known.
    #[default]
    Unknown,
    /// A parameter of the function, so it points into nothing that the function allocates.
    Argument,
    /// The start of this one of [`Storage::objects`].
    Object(u32),
    /// A constant: so many bytes into that global object.
    Offset(ValueId, i64),
    /// A pure instruction that moves its first operand within its object, by these bytes if they are known.
    Step(Option<i64>),
    /// A pure instruction that may be copied with other operands.
    Plain,
    /// A pure instruction that makes a pointer whose address is its operand.
    FromNumber,
    /// Copies to its first operand from its second as many bytes as its third says.
    Copy,
    /// Writes its second operand, a byte, from its first on as often as its third says.
    Fill,
    /// Brings the object at its first operand to life, with no contents.
    Begin,
    /// Ends the life of the object at its first operand.
    End,
    /// Gives the object at its first operand back to the heap, unless that is null.
    Free,
    /// Yields the top of the stack.
    SaveStack,
    /// Frees what the stack has above its first operand.
    RestoreStack,
    /// A call whose result may follow from its arguments.
    Routine(Routine),
    /// Goes to the successor after the first whose case is its operand, else to the first.
    Switch,
    /// It ends a block, and to reach it is undefined.
    Unreachable,
    /// No instruction but a phi may come before it in its block.
    Head,
    /// It must stay even where it never runs.
    Tied,
}

/// Where an object lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// It is there before the function runs, and its address is a constant.
    Global,
    /// The instruction allocates it, with no contents, until the function is left.
    Stack,
    /// The call allocates it, or yields null.
    Heap,
    /// It is a parameter. What is written through it is not accessed otherwise, nor the reverse.
    Exclusive,
}

/// A piece of memory that shares no byte with any other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Where it lives.
    pub home: Home,
    /// How many bytes it has.
    pub size: Option<u64>,
    /// How many low bits of its address are zero.
    pub alignment: u8,
    /// Whether it is undefined to write it.
    pub is_constant: bool,
    /// Whether it cannot be at the null address.
    pub is_never_null: bool,
    /// Whether no global and no object of another home can be at its address.
    pub has_own_address: bool,
    /// What a constant holds, with `None` for a byte that is no plain number.
    pub contents: Option<Arc<[Option<u8>]>>,
}

impl Object {
    /// An object of which nothing else is known.
    pub fn new(home: Home) -> Self {
        let (is_constant, is_never_null, has_own_address) = Default::default();
        Self { home, size: None, alignment: 0, is_constant, is_never_null, has_own_address, contents: None }
    }
}

/// The memory that a function knows of.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Storage {
    /// What [`Role::Object`] refers to.
    pub objects: Vec<Object>,
    /// The bytes that an access of an opaque type touches, by the type's number.
    pub opaque_sizes: FxHashMap<u32, u64>,
    /// Whether the most significant byte of a number comes first.
    pub is_big_endian: bool,
}

impl Storage {
    /// The bytes that an access of `ty` touches, if their number is fixed.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        match ty.scalar {
            _ if ty.is_scalable() => None,
            Scalar::Index => None,
            Scalar::Opaque(number) => self.opaque_sizes.get(&number).copied().filter(|_| ty.shape == 0),
            scalar => Some((u64::from(scalar.width()) * u64::from(ty.shape.max(1))).div_ceil(8)),
        }
    }
}

/// What is known of an argument of a [`Routine`].
#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    /// Equal for arguments that are one value.
    pub value: ValueId,
    /// The bits of a constant, or 0 for the null pointer.
    pub number: Option<u128>,
    /// For a pointer into a constant, the bytes from there to the constant's end.
    pub data: Option<&'a [Option<u8>]>,
}

/// The result of a call that has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// This number, wrapped to the result's width. A call without a result answers with any.
    Number(u128),
    /// The null pointer.
    Null,
    /// The argument at this position.
    Argument(usize),
    /// So many bytes into the data of the first argument.
    Found(usize),
    /// It is not known, so the call goes only if nothing uses it.
    Unknown,
}

/// A function that the reader knows.
#[derive(Clone, Copy, Debug)]
pub struct Routine(pub &'static (&'static str, Folder));

/// Answers for the arguments and the width of the result, if the call then has no effect.
pub type Folder = fn(&[Given], u32) -> Option<Answer>;

impl PartialEq for Routine {
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}

impl Eq for Routine {}

/// The ops that changes to memory and control flow look for and make.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "a field without a comment is the built-in op of its name")]
pub struct Vocabulary {
    pub add: OpId,
    pub sub: OpId,
    pub xor: OpId,
    pub zext: OpId,
    pub sext: OpId,
    pub trunc: OpId,
    pub bitcast: OpId,
    pub select: OpId,
    pub eq: OpId,
    pub ne: OpId,
    pub ult: OpId,
    pub ule: OpId,
    pub slt: OpId,
    pub sle: OpId,
    pub ptradd: OpId,
    pub ptrindex: OpId,
    pub ptrfield: OpId,
    pub ptrtoint: OpId,
    /// The commutative ops for which a second application with the same operand changes nothing.
    pub idempotent: Vec<OpId>,
}
