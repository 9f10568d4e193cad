//! Egret's intermediate representation and its MLIR text form.
//!
//! A [`Module`] owns operations, blocks, regions and values, and hands out ids for them. A
//! [`Registry`] says what is known about each operation; any other passes through untouched.
//!
//! ```
//! use egret_ir::{Module, PrintOptions, Registry, Source};
//!
//! let source = Source::new("example.mlir", r#"%x = "toy.answer"() {value = 42 : i8} : () -> i8"#);
//! let module = Module::parse(&source, &Registry::new())?;
//! module.verify()?;
//! let answer = module.op(module.ops(module.body())[0]);
//! assert_eq!(answer.attribute("value").and_then(|value| value.as_bits()), Some(42));
//! assert!(module.print(PrintOptions::default()).starts_with("module {"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod affine;
mod attribute;
mod builder;
mod builtin;
mod cfg;
mod definition;
mod diagnostic;
mod edit;
mod elements;
mod float;
mod format;
mod input;
mod location;
mod messages;
mod module;
mod op;
mod origin;
mod parse;
mod print;
mod registry;
mod types;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp, IntegerSet, Strided};
pub use attribute::{Attribute, AttributeKind, NamedAttribute};
pub use builder::{Builder, OpParts};
pub use cfg::Dominators;
pub use definition::{Canonicalizer, Constraint, Effect, OpDefinition, Property, Traits};
pub use diagnostic::{Diagnostic, Diagnostics, Source};
pub use edit::{Mapping, Order, Step, Uses};
pub use elements::Elements;
pub use float::FloatFormat;
pub use format::{DYNAMIC, Fields};
pub use input::read_input;
pub use location::Location;
pub use module::{BlockId, Definition, Module, OpId, RegionId, ValueId};
pub use op::Op;
pub use parse::{Argument, MAX_AFFINE_OPERATORS, MAX_NESTING, Operand, Parser};
pub use print::{Outline, PrintOptions, Printer, RegionStyle};
pub use registry::Registry;
pub use types::{Dimension, FunctionType, OpaqueType, ShapedType, Signedness, Type};
pub use verify::Symbols;
