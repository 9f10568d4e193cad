//! The functions of `math`, and `arith.remf`, as plain arithmetic for machines without a math library.
//!
//! A formula in `f32` uses only 32-bit types, and none counts on a fused multiply-add. Narrower floats go
//! through `f32`. Series are Taylor's, cut where the next term is lost in rounding.

mod angles;
mod error_function;
mod exponentials;
mod integers;
mod logarithms;
mod number;
mod pair;

use std::cell::RefCell;

use egret_ir::{
    Builder, Diagnostic, Dimension, FloatFormat, Module, Op, OpId, OpParts, Order, Step, Type, ValueId,
};
use egret_passes::{Pass, Scope};
use number::Number;

use crate::runner::positions;
use crate::vector::BuildVector;

/// A formula is repeated for each lane.
const MAX_LANES: u64 = 64;

type Formula = for<'w> fn(&[Number<'w>]) -> Vec<Number<'w>>;

fn formula(name: &str) -> Option<Formula> {
    Some(match name.strip_prefix("math.").unwrap_or(name) {
        "acos" => |x| vec![angles::acos(x[0])],
        "acosh" => |x| vec![logarithms::acosh(x[0])],
        "asin" => |x| vec![angles::asin(x[0])],
        "asinh" => |x| vec![logarithms::asinh(x[0])],
        "atan" => |x| vec![angles::atan(x[0])],
        "atan2" => |x| vec![angles::atan2(x[0], x[1])],
        "atanh" => |x| vec![logarithms::atanh(x[0])],
        "cbrt" => |x| vec![logarithms::cbrt(x[0])],
        "cos" => |x| vec![angles::sin_and_cos(x[0])[1]],
        "cosh" => |x| vec![exponentials::cosh(x[0])],
        "erf" => |x| vec![error_function::erf(x[0])],
        "erfc" => |x| vec![error_function::erfc(x[0])],
        "exp" => |x| vec![exponentials::exp(x[0])],
        "exp2" => |x| vec![exponentials::exp2(x[0])],
        "expm1" => |x| vec![exponentials::expm1(x[0])],
        "fpowi" => |x| vec![integers::float_power(x[0], x[1])],
        "ipowi" => |x| vec![integers::integer_power(x[0], x[1])],
        "log" => |x| vec![logarithms::log(x[0])],
        "log10" => |x| vec![logarithms::log10(x[0])],
        "log1p" => |x| vec![logarithms::log1p(x[0])],
        "log2" => |x| vec![logarithms::log2(x[0])],
        "powf" => |x| vec![logarithms::pow(x[0], x[1])],
        "round" => |x| vec![integers::round(x[0])],
        "rsqrt" => |x| vec![x[0].like(1.0) / x[0].sqrt()],
        "sin" => |x| vec![angles::sin_and_cos(x[0])[0]],
        "sincos" => |x| angles::sin_and_cos(x[0]).into(),
        "sinh" => |x| vec![exponentials::sinh(x[0])],
        "tan" => |x| vec![angles::tan(x[0])],
        "tanh" => |x| vec![exponentials::tanh(x[0])],
        "arith.remf" => |x| vec![integers::remainder(x[0], x[1])],
        _ => return None,
    })
}

pub fn pass() -> Pass {
    let summary = "Writes out the functions of `math`, and `arith.remf`, so that they need no library.";
    Pass::new("math-expand-functions", Scope::Function, summary, |module, context| {
        let names: Vec<&str> =
            context.text("ops").split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
        if let Some(name) = names.iter().find(|name| formula(name).is_none()) {
            return Err(Diagnostic::new(format!("there is no formula for `{name}`")));
        }
        let is_named =
            |op: Op| names.iter().any(|it| op.name() == *it || op.name().strip_prefix("math.") == Some(it));
        expand_math(module, module.root(), &|op| names.is_empty() || is_named(op))
    })
    .text("ops", "", "only these ops, such as `exp,arith.remf`")
}

/// Writes out each op inside `root` that has a formula and that `is_wanted` holds of. That leaves ops of `arith`
/// and `scf`, the lanes of vectors, and `math.absf`, `copysign`, `floor`, `trunc`, `roundeven` and `sqrt`.
pub fn expand_math(
    module: &mut Module,
    root: OpId,
    is_wanted: &dyn Fn(Op) -> bool,
) -> Result<(), Diagnostic> {
    let expanded = module.rewrite(root, Order::OuterFirst, |builder, id| {
        let op = builder.module().op(id);
        let Some(formula) = formula(op.name()).filter(|_| op.is_known() && is_wanted(op)) else {
            return Ok(Step::Keep);
        };
        let (ty, operands, count) = (op.result_type(0).clone(), op.operands().to_vec(), op.results().len());
        if let Some(unfit) = op.module().types_of(&operands).find(|ty| !has_formulas(ty)) {
            return Err(op.error(format!(
                "`{}` cannot be written out for `{unfit}`, but for floats of 16, 32 or 64 bits, integers of at \
                 most 128, and vectors of at most {MAX_LANES}",
                op.name()
            )));
        }
        if ty.shaped().is_none() {
            return Ok(Step::Replace(on_scalars(builder, id, formula, &operands)));
        }
        let mut results = vec![Vec::new(); count];
        for position in positions(&ty.sizes().into_iter().flatten().collect::<Vec<_>>()) {
            let lanes: Vec<ValueId> = operands.iter().map(|&it| builder.part(it, &position)).collect();
            results.iter_mut().zip(on_scalars(builder, id, formula, &lanes)).for_each(|(all, it)| all.push(it));
        }
        let whole = |lanes| builder.value("vector.from_elements", OpParts::new(lanes, [ty.clone()]));
        Ok(Step::Replace(results.into_iter().map(whole).collect()))
    });
    expanded.map(drop)
}

fn has_formulas(ty: &Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64};
    match ty {
        Type::Vector(vector) => {
            vector.shape.iter().flatten().all(|it| matches!(it, Dimension::Fixed(_)))
                && vector.count().is_some_and(|count| count <= MAX_LANES)
                && has_formulas(&vector.element)
        }
        _ => matches!(ty, Type::Float(BF16 | F16 | F32 | F64) | Type::Integer(1..=128, _) | Type::Index),
    }
}

fn on_scalars(builder: &mut Builder, op: OpId, formula: Formula, operands: &[ValueId]) -> Vec<ValueId> {
    let (ty, block) = (builder.type_of(operands[0]), builder.block());
    let location = builder.module().op(op).location().clone();
    let writer = RefCell::new(Builder::new(builder.module_mut(), block).at(location));
    let is_narrow = matches!(ty, Type::Float(format) if format.width() < 32);
    let widened = |&value: &ValueId| match Number::new(&writer, value) {
        number if is_narrow && number.ty() == ty => {
            number.convert("arith.extf", Type::Float(FloatFormat::F32))
        }
        number => number,
    };
    let results = formula(&operands.iter().map(widened).collect::<Vec<_>>());
    results
        .into_iter()
        .map(|it| if is_narrow { it.convert("arith.truncf", ty.clone()) } else { it }.id)
        .collect()
}
