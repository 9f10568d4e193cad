//! The core of `tosa`, as MLIR 22 writes it.
//!
//! The verifier checks counts and kinds only, so that all which MLIR accepts is read. Shapes and element types
//! are checked by the lowering.

mod elements;
mod structure;

use egret_ir::{
    Attribute, AttributeKind, Constraint, Diagnostic, Module, Op, OpDefinition, OpParts, Parser, Printer,
    Property, Traits, Type,
};
use egret_passes::Pass;

use crate::lowering::{self, Lowering, PURE};

const NAN_MODE: &str = "#tosa.nan_mode";

/// A name, a summary, the operands, and the properties.
type Row = (&'static str, &'static str, &'static [&'static str], &'static [&'static str]);

const ONE: &[&str] = &["input1"];
const TWO: &[&str] = &["input1", "input2"];

const ELEMENTWISE: [Row; 38] = [
    ("abs", "The magnitude.", ONE, &[]),
    ("add", "The sum.", TWO, &[]),
    ("arithmetic_right_shift", "A signed shift, which may round.", TWO, &["round"]),
    ("bitwise_and", "The bits that both have.", TWO, &[]),
    ("bitwise_not", "The other bits.", ONE, &[]),
    ("bitwise_or", "The bits that either has.", TWO, &[]),
    ("bitwise_xor", "The bits that just one has.", TWO, &[]),
    ("cast", "Converts; to an integer it rounds to even and saturates.", ONE, &[]),
    ("ceil", "Rounds up.", ONE, &[]),
    ("clamp", "The nearest number between two bounds.", ONE, &["min_val", "max_val", "nan_mode"]),
    ("clz", "The number of leading zeros.", ONE, &[]),
    ("cos", "The cosine.", ONE, &[]),
    ("equal", "Whether they are equal.", TWO, &[]),
    ("erf", "The error function.", ONE, &[]),
    ("exp", "The exponential.", ONE, &[]),
    ("floor", "Rounds down.", ONE, &[]),
    ("greater", "Whether the first is larger.", TWO, &[]),
    ("greater_equal", "Whether the first is at least as large.", TWO, &[]),
    ("intdiv", "The signed quotient.", TWO, &[]),
    ("log", "The natural logarithm.", ONE, &[]),
    ("logical_and", "Whether both hold.", TWO, &[]),
    ("logical_left_shift", "A shift to the left.", TWO, &[]),
    ("logical_not", "Whether it does not hold.", ONE, &[]),
    ("logical_or", "Whether either holds.", TWO, &[]),
    ("logical_right_shift", "An unsigned shift to the right.", TWO, &[]),
    ("logical_xor", "Whether just one holds.", TWO, &[]),
    ("maximum", "The larger.", TWO, &["nan_mode"]),
    ("minimum", "The smaller.", TWO, &["nan_mode"]),
    ("mul", "The product; of `i32`, rounded and shifted.", &["input1", "input2", "shift"], &[]),
    ("negate", "The negation, about zero points.", &["input1", "input1_zp", "output_zp"], &[]),
    ("pow", "The power.", TWO, &[]),
    ("reciprocal", "One over it.", ONE, &[]),
    ("rsqrt", "One over the square root.", ONE, &[]),
    ("select", "The second where the first holds, else the third.", &["input1", "input2", "input3"], &[]),
    ("sigmoid", "The logistic function.", ONE, &[]),
    ("sin", "The sine.", ONE, &[]),
    ("sub", "The difference.", TWO, &[]),
    ("tanh", "The hyperbolic tangent.", ONE, &[]),
];

const STRUCTURED: [Row; 17] = [
    ("const", "A constant.", &[], &["values"]),
    ("identity", "Its operand.", ONE, &[]),
    ("matmul", "The products of two batches of matrices.", &["a", "b", "a_zp", "b_zp"], &[]),
    (
        "conv2d",
        "A convolution of images.",
        &["input", "weight", "bias", "input_zp", "weight_zp"],
        &["pad", "stride", "dilation", "acc_type", "local_bound"],
    ),
    ("max_pool2d", "The largest element under each window.", ONE, &["kernel", "pad", "stride", "nan_mode"]),
    ("transpose", "Reorders the axes.", ONE, &["perms"]),
    ("reshape", "The same elements in another shape.", &["input1", "shape"], &[]),
    ("slice", "A box of the elements.", &["input1", "start", "size"], &[]),
    ("pad", "Adds a border.", &["input1", "padding", "pad_const"], &[]),
    ("concat", "Joins tensors along an axis.", &["inputs"], &["axis"]),
    ("argmax", "The position of the first largest along an axis.", ONE, &["axis", "nan_mode"]),
    ("reduce_all", "Whether all along an axis hold.", ONE, &["axis"]),
    ("reduce_any", "Whether any along an axis holds.", ONE, &["axis"]),
    ("reduce_max", "The largest along an axis.", ONE, &["axis", "nan_mode"]),
    ("reduce_min", "The smallest along an axis.", ONE, &["axis", "nan_mode"]),
    ("reduce_product", "The product along an axis.", ONE, &["axis"]),
    ("reduce_sum", "The sum along an axis.", ONE, &["axis"]),
];

/// These have the same custom form as the others, but no lowering.
const PASSED_THROUGH: &str = "add_shape apply_scale avg_pool2d cast_from_block_scaled cast_to_block_scaled \
    concat_shape conv3d custom depthwise_conv2d dim div_ceil_shape div_floor_shape exp2_shape fft2d gather \
    log2_ceil_shape log2_floor_shape matmul_t_block_scaled max_shape min_shape mod_shape mul_shape rescale resize \
    reverse rfft2d scatter slice_shape sub_shape table tile transpose_conv2d";

/// The attributes that the custom form gives as a bare word: each one's name, its kind, and the words.
const ENUMERATIONS: [(&str, &str, &[&str]); 4] = [
    ("nan_mode", NAN_MODE, &["PROPAGATE", "IGNORE"]),
    ("rounding_mode", "#tosa.rounding_mode", &["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"]),
    ("mode", "#tosa.resize_mode", &["NEAREST_NEIGHBOR", "BILINEAR"]),
    ("block_size", "#tosa.block_size", &["BLOCK_SIZE_32"]),
];

fn tensor() -> Constraint {
    Constraint::new("a tensor", |ty| matches!(ty, Type::Tensor(_)))
}

fn shape() -> Constraint {
    Constraint::new("a `!tosa.shape`", |ty| ty.dialect_body("!tosa.shape").is_some())
}

fn property(name: &str) -> Property {
    match name {
        "nan_mode" => Property::dialect(NAN_MODE, |mode| ["PROPAGATE", "IGNORE"].contains(&mode))
            .default(Attribute::dialect("#tosa.nan_mode<PROPAGATE>")),
        "axis" => Property::number(Type::integer(32)),
        "perms" => Property::integers(32),
        "round" => Property::boolean(),
        "local_bound" => Property::boolean().optional(),
        "acc_type" => Property::ty(),
        "min_val" | "max_val" => {
            Property::new("a number", |it| matches!(it.kind(), AttributeKind::Number(..)))
        }
        "values" => Property::new("elements", |it| it.ty().is_some_and(|ty| ty.shaped().is_some())),
        _ => Property::integers(64),
    }
}

fn define(&(name, summary, operands, properties): &Row) -> OpDefinition {
    let traits = if name == "intdiv" { Traits::NO_MEMORY_EFFECT } else { PURE };
    let mut op = OpDefinition::new(&format!("tosa.{name}"), traits).summary(summary);
    for &operand in operands {
        op = match operand {
            "shape" | "start" | "size" | "padding" => op.operand(operand, shape()),
            "inputs" => op.operand(operand, tensor().many()),
            _ => op.operand(operand, tensor()),
        };
    }
    op = properties.iter().fold(op, |op, &name| op.property(name, property(name)));
    op = op.result("output", if name == "const_shape" { shape() } else { tensor() });
    // MLIR has no custom form of `tosa.const`.
    if name == "const" { op } else { op.syntax(parse, print) }
}

fn pass_through(name: &str) -> OpDefinition {
    let op = OpDefinition::new(&format!("tosa.{name}"), Traits::empty()).operands(..).results(..);
    op.summary("Is read, and written in the generic form. It cannot be run.").syntax(parse, |_, _| None)
}

pub fn ops() -> Vec<OpDefinition> {
    let elementwise = ELEMENTWISE.iter().map(|row| define(row).with(Lowering(elements::lower)));
    let structured = STRUCTURED.iter().map(|row| define(row).with(Lowering(structure::lower)));
    elementwise
        .chain(structured)
        .chain([define(&("const_shape", "A constant shape.", &[], &["values"]))])
        .chain(PASSED_THROUGH.split(' ').map(pass_through))
        .collect()
}

pub fn lower(module: &mut Module) -> Result<(), Diagnostic> {
    lowering::apply(module, "tosa")
}

/// MLIR lowers `tosa` in several passes, so a pipeline of those works here.
pub fn other_names() -> impl Iterator<Item = Pass> {
    let names = ["tosa-to-linalg-named", "tosa-to-tensor", "tosa-to-arith", "tosa-to-linalg-pipeline"];
    names.into_iter().map(|name| Pass::pipeline(name, "Another name.", "tosa-to-linalg"))
}

fn ignores_nans(parts: &OpParts) -> bool {
    parts.get("nan_mode").and_then(|mode| mode.dialect_body(NAN_MODE)) == Some("IGNORE")
}

/// `%a, %b {name = value} : (t, u) -> v`
fn parse(parser: &mut Parser, parts: &mut OpParts) -> Result<(), Diagnostic> {
    let operands = parser.operands()?;
    if parser.at("{") {
        parts.attributes = parser.list("{", "}", |parser| {
            let name = parser.name()?;
            let enumeration = ENUMERATIONS.iter().find(|it| name == it.0);
            let value = match parser.eat("=") {
                false => Attribute::unit(),
                true if let Some((_, kind, words)) = enumeration
                    && !parser.at("#") =>
                {
                    Attribute::dialect(&format!("{kind}<{}>", words[parser.one_of(words)?]))
                }
                true => parser.attribute()?,
            };
            Ok((name.into(), value))
        })?;
    }
    parser.expect(":")?;
    let signature = parser.function_type()?;
    parts.operands = parser.resolve_all(&operands, &signature.inputs)?;
    parts.results = signature.results;
    Ok(())
}

fn print(printer: &mut Printer, op: Op) -> Option<()> {
    if op.property("nan_mode").is_some_and(|mode| mode.dialect_body(NAN_MODE) == Some("IGNORE")) {
        // A dictionary cannot show a bare word, and MLIR reads the generic form too.
        return None;
    }
    if !op.operands().is_empty() {
        printer.text(" ").values(op.operands());
    }
    printer.attributes(op, &[]).text(" : ").signature(op.operands(), op.results()).done()
}
