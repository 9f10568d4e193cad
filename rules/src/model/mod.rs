//! A function with all its meaning, for the verifier. [`crate::Body`] is the optimiser's view, in
//! which much is opaque.
//!
//! Every value is one lane. A reader takes vectors and aggregates apart, and writes shuffles,
//! attributes and intrinsics out in defined ops with a [`Builder`]. What is left for the verifier
//! to know is control flow, memory and calls.

mod builder;
mod call;
mod memory;

pub use builder::{Builder, Unsupported};
pub use call::{Call, Effects, Reach};
pub use memory::{Access, AccessKind, Global, PointerPromise};

use crate::float::Arithmetic;
use crate::op::{Flags, OpId};
use crate::primitive::Primitive;
use crate::types::Scalar;

/// A position in [`Function::steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lane(pub u32);

impl Lane {
    /// The position.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a step does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// This lane of the arguments. It is in no block.
    Parameter(usize),
    /// An integer, a float's bits, or an address without provenance. It is in no block.
    Constant(u128),
    /// Poison. It is in no block.
    Poison,
    /// One use of `undef`. It is in no block.
    Undef,
    /// The address of this one of [`Function::globals`]. It is in no block.
    Global(usize),
    /// A defined op.
    Op(OpId, Flags),
    /// A primitive on the bits of its operands, as in a guard. It never yields poison.
    Primitive(Primitive),
    /// Likewise on floats.
    Arithmetic(Arithmetic),
    /// Whether the operand is poison, as a fact in a guard may ask.
    IsPoison,
    /// One operand for each of these predecessors. Phis come first in their block.
    Phi(Vec<u32>),
    /// Undefined unless the operand is true.
    Require,
    /// Undefined if the operand is poison.
    RequireDefined,
    /// A new object on the stack. The operand is its size in bytes.
    Allocate {
        /// What its address is a multiple of.
        align: u64,
    },
    /// The operand's object on the stack comes alive without contents, or dies.
    Lifetime {
        /// Which of the two.
        starts: bool,
    },
    /// Undefined unless the first operand reaches as many bytes as the second says.
    Access(Access),
    /// Reads whole bytes, this far beyond the operand. An [`Action::Access`] has come before.
    Load(u64),
    /// Writes the first operand, likewise, this far beyond the second.
    Store(u64),
    /// Copies to the first operand from the second as many bytes as the third says.
    Copy {
        /// If not, it is undefined for the two to overlap without being the same.
        may_overlap: bool,
    },
    /// Fills the first operand with the second, for as many bytes as the third says.
    Fill,
    /// The address of a pointer, whose object others may then reach.
    Address,
    /// A pointer to an address.
    FromAddress,
    /// A call, or anything else that the surroundings see or answer.
    Call(Box<Call>),
    /// This lane of what the operand, a call, returns.
    Result(usize),
    /// The model allows more here than the program can do, for this reason. Proofs hold all the
    /// same, but a counterexample that passes here is not believed. An operand says when that is so.
    Inexact(String),
    /// Stands for an instruction that only moves lanes about, so that a counterexample shows it.
    Nothing,
}

/// An action on operands, and the type of what it yields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What it does.
    pub action: Action,
    /// Its operands.
    pub operands: Vec<Lane>,
    /// The type of its result; `i1` if it has none.
    pub ty: Scalar,
    /// The instruction that it is a part of, in [`Function::labels`].
    pub label: Option<usize>,
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Exit {
    /// To get here is undefined.
    #[default]
    Unreachable,
    /// Leaves the function with these lanes.
    Return(Vec<Lane>),
    /// Goes to the block of the first true condition, else to the last. Poison in one is undefined.
    Branch(Vec<(Lane, u32)>, u32),
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// What it does.
    pub steps: Vec<Lane>,
    /// How it ends.
    pub exit: Exit,
    /// The instruction that ends it, in [`Function::labels`].
    pub label: Option<usize>,
}

impl Block {
    /// Where control may go next.
    pub fn successors(&self) -> impl Iterator<Item = u32> {
        let (cases, otherwise) = match &self.exit {
            Exit::Branch(cases, otherwise) => (&cases[..], Some(*otherwise)),
            _ => (&[][..], None),
        };
        cases.iter().map(|&(_, block)| block).chain(otherwise)
    }
}

/// A parameter or an instruction as the user wrote it, for showing in a counterexample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// Its result's name, such as `%x`; empty if it has none.
    pub name: String,
    /// The rest of it.
    pub text: String,
    /// Its result.
    pub lanes: Vec<Lane>,
    /// The same on both sides for an instruction that an edit in place has kept; else 0.
    pub identity: usize,
}

/// A function in SSA form. Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// Its types and calling convention, as text. Both sides of a validation need the same.
    #[doc(hidden)]
    pub signature: String,
    /// All steps.
    #[doc(hidden)]
    pub steps: Vec<Step>,
    /// The blocks.
    #[doc(hidden)]
    pub blocks: Vec<Block>,
    /// The parameters, and then the instructions.
    #[doc(hidden)]
    pub labels: Vec<Label>,
    /// How many of the labels are parameters.
    #[doc(hidden)]
    pub parameters: usize,
    /// The globals that it names.
    #[doc(hidden)]
    pub globals: Vec<Global>,
    /// Whether the first byte in memory is the most significant.
    #[doc(hidden)]
    pub is_big_endian: bool,
    /// What it promises its callers.
    #[doc(hidden)]
    pub effects: Effects,
    /// What it promises about its pointer parameters.
    #[doc(hidden)]
    pub pointer_promises: Vec<(Lane, PointerPromise)>,
    /// Its other promises, which have no model, as text. The target may not add one.
    #[doc(hidden)]
    pub promises: Vec<String>,
}

#[doc(hidden)]
impl std::ops::Index<Lane> for Function {
    type Output = Step;

    fn index(&self, lane: Lane) -> &Step {
        &self.steps[lane.index()]
    }
}
