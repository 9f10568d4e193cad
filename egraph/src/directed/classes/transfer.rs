//! The classes of an op's result, from its definition and the classes of its operands.

use egret_rules::{Expr, ExprKind, Flags, FloatPrimitive, Format, Input, OpDef, Primitive, Scalar};
use smallvec::SmallVec;

use super::{ALL, Classes, INFINITE, NAN, NEGATIVE, NORMAL, POSITIVE, SIGNALLING, SUBNORMAL, ZERO, class_of};

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub classes: Classes,
    pub scalar: Scalar,
    /// Operands with the same number are one value.
    pub identity: u32,
}

fn has(classes: Classes, wanted: Classes) -> bool {
    classes & wanted != 0
}

fn when(condition: bool, classes: Classes) -> Classes {
    if condition { classes } else { 0 }
}

fn negated(classes: Classes) -> Classes {
    classes & NAN | (classes & !NAN).reverse_bits() >> 4
}

fn with_either_sign(classes: Classes) -> Classes {
    classes | negated(classes)
}

pub(super) fn of_op(op: &OpDef, flags: Flags, operands: &[Operand], format: Format) -> Classes {
    let is_set =
        |name| flags & op.fast_math_flags() != 0 && flags & op.fast_math_flags() & op.flag(name) != 0;
    let (allowed, nsz) = (!(when(is_set("nnan"), NAN) | when(is_set("ninf"), INFINITE)), is_set("nsz"));
    let loosened = |classes: Classes| classes & allowed | when(nsz && has(classes, ZERO), ZERO);
    let operands: SmallVec<[Operand; 3]> =
        operands.iter().map(|&it| Operand { classes: loosened(it.classes), ..it }).collect();
    let result = of_expr(op.value(), &operands, format, op.value());
    loosened(result | when(op.is_math() && has(result, NAN), NAN))
}

fn operand<'a>(expr: &Expr, operands: &'a [Operand]) -> Option<(usize, &'a Operand)> {
    let ExprKind::Input(Input::Variable(number)) = expr.kind else { return None };
    Some((number, &operands[number]))
}

/// `format` is that of `whole`, of which `expr` is a part.
fn of_expr(expr: &Expr, operands: &[Operand], format: Format, whole: &Expr) -> Classes {
    let of = |part: &Expr| of_expr(part, operands, format, whole);
    match &expr.kind {
        ExprKind::Input(Input::Variable(number)) => operands[*number].classes,
        _ if expr.sort != whole.sort => ALL,
        ExprKind::Decimal(bits) => class_of(format, format.encode(f64::from_bits(*bits))),
        ExprKind::Apply(Primitive::Ite, parts) => {
            [true, false].into_iter().zip(&parts[1..]).fold(0, |all, (truth, part)| {
                all | assuming(&parts[0], truth, operands)
                    .map_or(0, |narrowed| of_expr(part, &narrowed, format, whole))
            })
        }
        ExprKind::Float(primitive, parts) => {
            let [first, last] = [&parts[0], &parts[parts.len() - 1]];
            let [from, other] = [first, last].map(|part| operand(part, operands).map(|it| it.1));
            let is_same = from.zip(other).is_some_and(|(a, b)| a.identity == b.identity);
            match (primitive, from.map(|it| it.scalar)) {
                (FloatPrimitive::FromSigned, Some(from)) => {
                    from_integer(from, format) | negated(from_integer(from, format)) & !ZERO
                }
                (FloatPrimitive::FromUnsigned, Some(from)) => from_integer(from, format),
                (FloatPrimitive::Convert, Some(Scalar::Float(from))) => converted(of(first), from, format),
                (FloatPrimitive::Mul, _) if is_same => {
                    product(of(first), of(first)) & POSITIVE | of(first) & NAN
                }
                _ if parts.len() == 1 => unary(*primitive, of(first)),
                _ if parts.len() == 2 => binary(*primitive, of(first), of(last)),
                _ => ALL,
            }
        }
        _ => ALL,
    }
}

/// The operands where `condition` is `truth`, or `None` if it never is.
fn assuming(condition: &Expr, truth: bool, operands: &[Operand]) -> Option<SmallVec<[Operand; 3]>> {
    let mut narrowed = SmallVec::from_slice(operands);
    match &condition.kind {
        ExprKind::Apply(Primitive::Or, parts) if truth => {
            parts.iter().any(|part| assuming(part, true, operands).is_some()).then_some(())?
        }
        ExprKind::Float(test, parts) => {
            let tested = match test {
                FloatPrimitive::IsNan => NAN,
                FloatPrimitive::IsSignalling => SIGNALLING,
                FloatPrimitive::IsZero => ZERO,
                _ => return Some(narrowed),
            };
            if let Some((number, _)) = operand(&parts[0], operands) {
                narrowed[number].classes &= if truth { tested } else { !tested };
                (narrowed[number].classes != 0).then_some(())?;
            }
        }
        _ => {}
    }
    Some(narrowed)
}

fn greatest_exponent(format: Format) -> u32 {
    (1 << (format.exponent_bits() - 1)) - 1
}

fn from_integer(from: Scalar, to: Format) -> Classes {
    POSITIVE & (ZERO | NORMAL | when(from.width() > greatest_exponent(to), INFINITE))
}

/// Applies `image`, which looks at magnitudes, to each sign by itself.
fn keeping_signs(a: Classes, image: impl Fn(Classes) -> Classes) -> Classes {
    when(has(a, NAN), NAN) | image(a & NEGATIVE) & NEGATIVE | image(a & POSITIVE) & POSITIVE
}

fn converted(a: Classes, from: Format, to: Format) -> Classes {
    let is_exact = to.exponent_bits() >= from.exponent_bits() && to.fraction_bits() >= from.fraction_bits();
    let spread = if is_exact { NORMAL } else { ALL };
    keeping_signs(a, |it| it | when(has(it, SUBNORMAL) || !is_exact && has(it, NORMAL), spread))
}

fn unary(primitive: FloatPrimitive, a: Classes) -> Classes {
    use FloatPrimitive::*;
    match primitive {
        Neg => negated(a),
        Abs => with_either_sign(a) & !NEGATIVE,
        Quiet => a | when(has(a, NAN), NAN),
        Floor | Ceil | Trunc | Round | RoundEven => {
            keeping_signs(a, |it| it & !SUBNORMAL | when(has(it, SUBNORMAL | NORMAL), ZERO | NORMAL))
        }
        Sqrt => {
            a & (ZERO | INFINITE & POSITIVE)
                | when(has(a, POSITIVE & (SUBNORMAL | NORMAL)), POSITIVE & NORMAL)
                | when(has(a, NAN | NEGATIVE & !ZERO), NAN)
        }
        _ => ALL,
    }
}

fn binary(primitive: FloatPrimitive, a: Classes, b: Classes) -> Classes {
    use FloatPrimitive::*;
    let nan = when(has(a | b, NAN), NAN);
    match primitive {
        Add => sum(a, b),
        Sub => sum(a, negated(b)),
        Mul => product(a, b),
        Div => product(
            a,
            keeping_signs(b, |it| {
                when(has(it, ZERO), INFINITE)
                    | when(has(it, INFINITE), ZERO)
                    | when(has(it, SUBNORMAL | NORMAL), NORMAL)
            }),
        ),
        Rem => {
            nan | when(has(a, INFINITE) || has(b, ZERO), NAN)
                | keeping_signs(a, |it| when(it != 0, !INFINITE))
        }
        Copysign => {
            with_either_sign(a)
                & (NAN | when(has(b, NAN | NEGATIVE), NEGATIVE) | when(has(b, NAN | POSITIVE), POSITIVE))
        }
        Min => nan | least(a & !NAN, b & !NAN),
        Max => nan | negated(least(negated(a & !NAN), negated(b & !NAN))),
        _ => ALL,
    }
}

/// The classes are in order, so those above all of either operand's drop out.
fn least(a: Classes, b: Classes) -> Classes {
    let up_to_greatest = |classes: Classes| Classes::MAX.checked_shr(classes.leading_zeros()).unwrap_or(0);
    (a | b) & up_to_greatest(a) & up_to_greatest(b)
}

fn sum(a: Classes, b: Classes) -> Classes {
    let nan = when(has(a | b, NAN) || has(a & INFINITE, negated(b)), NAN);
    let overflows =
        when(has(a & b & NORMAL, NEGATIVE), NEGATIVE) | when(has(a & b & NORMAL, POSITIVE), POSITIVE);
    let signs = when(has(a | b, NEGATIVE & !ZERO), NEGATIVE) | when(has(a | b, POSITIVE & !ZERO), POSITIVE);
    let cancels = has(a, negated(b) & !INFINITE & !NAN);
    nan | (a | b | overflows) & INFINITE
        | signs & (NORMAL | SUBNORMAL)
        | a & b & ZERO
        | when(cancels, ZERO & POSITIVE)
}

fn product(a: Classes, b: Classes) -> Classes {
    let meet =
        |ours: Classes, theirs: Classes| has(a, ours) && has(b, theirs) || has(a, theirs) && has(b, ours);
    let finite = NORMAL | SUBNORMAL;
    let sizes = when(meet(finite, finite), !NAN)
        | when(meet(ZERO, ZERO | finite), ZERO)
        | when(meet(INFINITE, INFINITE | finite), INFINITE);
    let signs = when(meet(NEGATIVE, POSITIVE), NEGATIVE)
        | when(meet(NEGATIVE, NEGATIVE) || meet(POSITIVE, POSITIVE), POSITIVE);
    sizes & signs | when(has(a | b, NAN) || meet(ZERO, INFINITE), NAN)
}
