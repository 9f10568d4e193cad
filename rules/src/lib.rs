//! Egret's rule language: op definitions, rules, what was proved of them, and their interpreter.
//!
//! A [`Library`] reads `.rules` files. An op's meaning is written once, as an [`Expr`], and is
//! evaluated over a [`Domain`]: numbers here, formulas in the verifier. [`Body`] is the flat view
//! of a function that the optimiser works on, whichever IR it came from.
//!
//! ```
//! use egret_ir::Source;
//! use egret_rules::Library;
//!
//! let mut library = Library::default();
//! let text = "(defop xor ((a ?t) (b ?t)) -> ?t :value (xor a b))
//!             (rule xor-self (xor ?x ?x) => 0)";
//! library.load(&Source::new("example.rules", text))?;
//! assert_eq!(library.rules()[0].name(), "xor-self");
//! # Ok::<(), egret_ir::Diagnostics>(())
//! ```

mod body;
mod call;
mod concrete;
mod evaluation;
mod expr;
mod fingerprint;
mod float;
mod index;
mod interpret;
mod lanes;
mod library;
#[doc(hidden)]
pub mod logic;
pub mod model;
mod op;
mod outline;
mod parse;
mod primitive;
mod rule;
mod sequence;
mod show;
mod spelling;
mod types;
mod verdict;

pub use body::{
    Answer, Block, Body, Folder, Given, Home, Inst, InstKind, Names, Object, Promises, Role, Routine,
    Storage, ValueId, Vocabulary,
};
pub use concrete::{Concrete, mask, signed};
pub use evaluation::{Assignment, Evaluation};
pub use expr::{Domain, Expr, ExprKind, Fact, Field, Input};
pub use fingerprint::Fingerprint;
pub use float::{
    Arithmetic, CHOICE_TYPE, Decision, FAST_MATH_FLAGS, FloatPrimitive, Format, REWRITE_FLAGS, Rounding,
};
pub use interpret::{Ending, Trace, interpret};
pub use lanes::{Check, Indices, Landmark, LaneOp, LaneTables, LaneVocabulary, Laws};
pub use library::Library;
pub use op::{Flags, OpDef, OpId, Outcome, Value};
#[doc(hidden)]
pub use outline::{Outline, Piece};
#[doc(hidden)]
pub use parse::{Error as FormError, Sexp, Token, options, tokens, unknown};
pub use primitive::Primitive;
pub use rule::{Purpose, Rule, Term, TermKind, Variable, VariableKind};
pub use sequence::{Reference, StepKind};
pub use spelling::{FlagSpelling, IndexUse, LiteralSpelling, Spelling};
pub use types::{Kinds, MAX_WIDTH, Scalar, Sort, Type};
pub use verdict::{Argument, Proof, ProofTable, ProvedRule, Relation, Scope};
