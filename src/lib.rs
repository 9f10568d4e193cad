//! Egret optimises LLVM and MLIR programs by equality saturation, with rules that are proved sound.
//!
//! What this crate's documentation shows keeps working in later releases. The crates `egret-*` behind it, but for
//! `egret-extract`, promise nothing. [`Extensions`] gives the whole command line with parts of your own in it.
//!
//! ```
//! use egret::egraph::Engine;
//! use egret::ir::{Module, PrintOptions, Source};
//!
//! let text = "func.func @f(%x: i32, %y: i32) -> i32 {
//!   %sum = arith.addi %x, %y : i32
//!   %back = arith.subi %sum, %y : i32
//!   return %back : i32
//! }";
//! let mut module = Module::parse(&Source::new("f.mlir", text), egret::dialects::registry())?;
//! module.verify()?;
//!
//! let (library, proofs) = (egret::dialects::library(), egret::dialects::proofs());
//! let proved: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
//! egret::passes::saturate(&mut module, &Engine::new(&library, &proved))?;
//! assert!(module.print(PrintOptions::default()).contains("return %arg0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cli;

pub use cli::{Extensions, main};

/// Operations, regions, types and attributes, and MLIR's text.
pub mod ir {
    pub use egret_ir::{
        AffineExpr, AffineMap, AffineOp, Argument, Attribute, AttributeKind, BlockId, Builder, Constraint,
        Definition, Diagnostic, Diagnostics, Dimension, Effect, Elements, FloatFormat, FunctionType,
        IntegerSet, Location, Mapping, Module, NamedAttribute, Op, OpDefinition, OpId, OpParts, OpaqueType,
        Operand, Order, Parser, PrintOptions, Printer, Property, RegionId, RegionStyle, Registry, ShapedType,
        Signedness, Source, Step, Strided, Symbols, Traits, Type, ValueId,
    };
}

/// Rules, their proofs, and functions as an analysis sees them.
pub mod rules {
    pub use egret_rules::{
        Argument, Block, Body, Flags, Format, Inst, InstKind, Library, OpDef, OpId, Proof, ProofTable,
        ProvedRule, Relation, Rule, Scalar, Scope, Type, ValueId,
    };
}

/// The engine for functions, and the parts of it that can be replaced.
pub mod egraph {
    pub use egret_egraph::{
        Analysis, Backoff, Choice, CostModel, CostOperand, CostQuery, Destructive, Engine, Known, Limits,
        Objective, Questions, Remark, Scheduler, Simple, Size, Stats, Stop, Target, Turn,
    };
}

/// Extraction from any e-graph. The crate `egret-extract` has the same, and needs neither LLVM nor Z3.
pub mod extract {
    pub use egret_extract::*;
}

/// Proofs of rules and of functions.
pub mod verify {
    pub use egret_rules::model::{Function, Unsupported};
    pub use egret_verify::{
        Counterexample, Finding, Line, Loops, Options, Refinement, Verdict, prove, prove_into, validate,
    };
}

/// Saturation of bare terms.
pub mod terms {
    pub use egret_terms::{
        Admitted, Analysis, Best, Counterexample, Engine, Error, Judgement, Operator, Reason, Rule,
        Saturation, Stats, Step, Stop, Term, Theory, Verdict,
    };
}

/// Passes, pipelines and dialect conversion.
pub mod passes {
    pub use egret_passes::{
        Context, Conversion, Converting, Legality, Pass, Passes, Pipeline, Report, Scope, Settings,
        canonicalize, saturate,
    };
}

/// The built-in dialects, rules and cost models, and those that a file declares.
pub mod dialects {
    pub use egret_dialects::{
        Interpreted, apply_lowerings, definitions, interpret, library, load_dialect, models, passes, proofs,
        reference, registry, target,
    };
}

/// LLVM in and out. `Context` and `Module` are those of the crate `inkwell`.
pub mod codegen {
    pub use egret_codegen::{
        Context, Format, Module, Report, Returned, emit, export, import, lower, models, optimise, read, run,
    };
}
