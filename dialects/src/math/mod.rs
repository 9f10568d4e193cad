//! The `math` dialect: the functions of a mathematical library, on scalars, vectors and tensors.

mod expand;

use egret_ir::{Constraint, OpDefinition, Registry, Traits, Type};
use egret_passes::Pass;
pub use expand::expand_math;

use crate::arith::fastmath_property;
use crate::support::{BOOL, PURE, is_signless_or_index, require};

const FLAGS: &str = "(fastmath `` $fastmath^)? attr-dict";

const OF_ONE_FLOAT: [(&str, &str); 30] = [
    ("absf", "Clears the sign of a float."),
    ("acos", "The inverse cosine."),
    ("acosh", "The inverse hyperbolic cosine."),
    ("asin", "The inverse sine."),
    ("asinh", "The inverse hyperbolic sine."),
    ("atan", "The inverse tangent."),
    ("atanh", "The inverse hyperbolic tangent."),
    ("cbrt", "The cube root."),
    ("ceil", "Rounds up to a whole number."),
    ("cos", "The cosine."),
    ("cosh", "The hyperbolic cosine."),
    ("erf", "The error function."),
    ("erfc", "One minus the error function."),
    ("exp", "Raises e to a power."),
    ("exp2", "Raises 2 to a power."),
    ("expm1", "Raises e to a power and takes 1 away, accurately near 0."),
    ("floor", "Rounds down to a whole number."),
    ("log", "The natural logarithm."),
    ("log10", "The logarithm to base 10."),
    ("log1p", "The natural logarithm of one more than its operand, accurate near 0."),
    ("log2", "The logarithm to base 2."),
    ("round", "Rounds to the nearest whole number, and halves away from zero."),
    ("roundeven", "Rounds to the nearest whole number, and halves to the even one."),
    ("rsqrt", "One over the square root."),
    ("sin", "The sine."),
    ("sinh", "The hyperbolic sine."),
    ("sqrt", "The square root."),
    ("tan", "The tangent."),
    ("tanh", "The hyperbolic tangent."),
    ("trunc", "Rounds towards zero to a whole number."),
];

const OF_TWO_FLOATS: [(&str, &str); 3] = [
    ("atan2", "The angle of the point whose y is `lhs` and whose x is `rhs`."),
    ("copysign", "The magnitude of `lhs` with the sign of `rhs`."),
    ("powf", "Raises a float to the power of a float."),
];

const OF_ONE_INTEGER: [(&str, &str); 4] = [
    ("absi", "The magnitude of a signed integer."),
    ("ctlz", "Counts the zeros above the highest set bit."),
    ("ctpop", "Counts the set bits."),
    ("cttz", "Counts the zeros below the lowest set bit."),
];

const TESTS: [(&str, &str); 4] = [
    ("isfinite", "Whether a float is neither infinite nor NaN."),
    ("isinf", "Whether a float is infinite."),
    ("isnan", "Whether a float is NaN."),
    ("isnormal", "Whether a float is finite, and neither zero nor subnormal."),
];

pub fn register(registry: &mut Registry) {
    let on_floats = |(name, summary), operands: &[&'static str], shown: &str| {
        uniform(name, summary, operands, &["result"], floats())
            .property("fastmath", fastmath_property())
            .format(format!("{shown} {FLAGS} : type($result)"))
    };
    let on_integers = |(name, summary), operands: &[&'static str], format: &'static str| {
        uniform(name, summary, operands, &["result"], integers()).format(format)
    };
    let ops = [
        on_floats(("fma", "Multiplies and adds with one rounding."), &["a", "b", "c"], "$a, $b, $c"),
        on_floats(
            ("clampf", "Confines a float to a range."),
            &["value", "min", "max"],
            "$value to ` ` [$min, $max]",
        ),
        on_integers(
            ("ipowi", "Raises a signed integer to the power of another."),
            &["lhs", "rhs"],
            "$lhs, $rhs attr-dict : type($result)",
        ),
        uniform("sincos", "The sine and the cosine.", &["operand"], &["sin", "cos"], floats())
            .property("fastmath", fastmath_property())
            .format(format!("$operand {FLAGS} : type($operand)")),
        integer_power(),
    ];
    ops.into_iter()
        .chain(OF_ONE_FLOAT.map(|it| on_floats(it, &["operand"], "$operand")))
        .chain(OF_TWO_FLOATS.map(|it| on_floats(it, &["lhs", "rhs"], "$lhs, $rhs")))
        .chain(OF_ONE_INTEGER.map(|it| on_integers(it, &["operand"], "$operand attr-dict : type($result)")))
        .chain(TESTS.map(classification))
        .for_each(|op| registry.define(op));
}

pub fn passes() -> Vec<Pass> {
    vec![expand::pass()]
}

fn floats() -> Constraint {
    Constraint::new("floats", |ty| !matches!(ty, Type::MemRef(_)) && matches!(ty.element(), Type::Float(_)))
}

fn integers() -> Constraint {
    Constraint::new("signless integers or `index`", |ty| {
        !matches!(ty, Type::MemRef(_)) && is_signless_or_index(ty.element())
    })
}

fn define(name: &str, summary: &'static str) -> OpDefinition {
    // Zero to a negative power divides by zero.
    let traits = if name == "ipowi" { Traits::NO_MEMORY_EFFECT } else { PURE };
    OpDefinition::new(&format!("math.{name}"), traits | Traits::ELEMENTWISE).summary(summary)
}

/// An op whose operands and results all have one type.
fn uniform(
    name: &str,
    summary: &'static str,
    operands: &[&'static str],
    results: &[&'static str],
    domain: Constraint,
) -> OpDefinition {
    let op = operands.iter().fold(define(name, summary), |op, &name| op.operand(name, domain.clone()));
    let op = results.iter().fold(op, |op, &name| op.result(name, domain.clone()));
    op.same_type(&[operands, results].concat())
}

fn classification((name, summary): (&str, &'static str)) -> OpDefinition {
    define(name, summary)
        .operand("operand", floats())
        .result("result", Constraint::any())
        .derived_type("result", "operand", |ty| Some(ty.with_element(BOOL)))
        .property("fastmath", fastmath_property())
        .format("$operand attr-dict : type($operand)")
}

fn integer_power() -> OpDefinition {
    define("fpowi", "Raises a float to the power of a signed integer.")
        .operand("lhs", floats())
        .operand("rhs", integers())
        .result("result", floats())
        .same_type(&["lhs", "result"])
        .property("fastmath", fastmath_property())
        .format(format!("$lhs, $rhs {FLAGS} : type($lhs), type($rhs)"))
        .verifier(|op| {
            let (base, power) = (op.operand_type(0), op.operand_type(1));
            require(base.with_element(power.element().clone()) == *power, "needs operands of one shape")
        })
}
