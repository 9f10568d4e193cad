//! Floats. Vulkan's own functions are loose, lack `f64`, and are undefined at the edges of their domains, so they
//! serve only where fast-math flags allow that. The others have been expanded to arithmetic.

use egret_dialects::arith_flags;
use egret_ir::{FloatFormat, Op, Type, ValueId};
use spirv::{GlslStd450Op as Gl, Op as Core};

use super::code::{BOOL, Code};

/// By the numbers of `arith.cmpf`, from `oeq` and from `ueq` on.
const PREDICATES: [[Core; 2]; 6] = [
    [Core::FOrdEqual, Core::FUnordEqual],
    [Core::FOrdGreaterThan, Core::FUnordGreaterThan],
    [Core::FOrdGreaterThanEqual, Core::FUnordGreaterThanEqual],
    [Core::FOrdLessThan, Core::FUnordLessThan],
    [Core::FOrdLessThanEqual, Core::FUnordLessThanEqual],
    [Core::FOrdNotEqual, Core::FUnordNotEqual],
];

/// What the fast-math flags of an op allow.
#[derive(Clone, Copy, Default)]
pub struct Licence {
    contracts: bool,
    ignores_nans: bool,
    ignores_zero_signs: bool,
}

fn has_flags(op: Op, wanted: &[&str]) -> bool {
    wanted.iter().all(|&flag| arith_flags(op).any(|it| it == flag))
}

impl Licence {
    pub fn of(op: Op) -> Self {
        Self {
            // SPIR-V has one decoration against both.
            contracts: has_flags(op, &["contract", "reassoc"]),
            ignores_nans: has_flags(op, &["nnan"]),
            ignores_zero_signs: has_flags(op, &["nsz"]),
        }
    }
}

/// The device's own function, if it may stand for `op`.
pub fn approximation(op: Op) -> Option<Gl> {
    let function = match op.name().strip_prefix("math.")? {
        "exp" => Gl::Exp,
        "exp2" => Gl::Exp2,
        "log" => Gl::Log,
        "log2" => Gl::Log2,
        "sin" => Gl::Sin,
        "cos" => Gl::Cos,
        "rsqrt" => Gl::InverseSqrt,
        _ => return None,
    };
    let is_single = *op.result_type(0).element() == Type::Float(FloatFormat::F32);
    (is_single && has_flags(op, &["afn", "nnan", "ninf"])).then_some(function)
}

impl Code<'_> {
    /// The float of the type of `model` that is nearest to `value`.
    fn float(&self, model: ValueId, value: f64) -> ValueId {
        let Type::Float(format) = self.type_of(model) else { unreachable!("it is a float") };
        self.like(model, format.encode(value).expect("the format is one of IEEE's") as i64)
    }

    fn is_nan(&self, value: ValueId) -> ValueId {
        self.test(Core::IsNan, &[value])
    }

    fn are_unordered(&self, operands: &[ValueId]) -> ValueId {
        self.test(Core::LogicalOr, &[self.is_nan(operands[0]), self.is_nan(operands[1])])
    }

    pub fn bits(&self, float: ValueId) -> ValueId {
        self.cast(Core::Bitcast, float, Type::integer(self.width(float)))
    }

    pub fn compare_floats(&self, predicate: usize, operands: &[ValueId]) -> ValueId {
        match predicate {
            0 | 15 => self.constant(&BOOL, (predicate == 15).into()),
            7 => self.not(self.are_unordered(operands)),
            14 => self.are_unordered(operands),
            _ => self.test(PREDICATES[predicate % 7 - 1][predicate / 7], operands),
        }
    }

    /// The op of `arith` or `math` called `name`, whose operands are floats of one type.
    pub fn float_op(&self, name: &str, operands: &[ValueId], licence: Licence) -> Option<ValueId> {
        let x = operands[0];
        let rounded = |value| if licence.contracts { value } else { self.keep_exact(value) };
        let magnitude = || self.call(Gl::FAbs, &[x]);
        let is_finite = || self.test(Core::FOrdLessThan, &[magnitude(), self.float(x, f64::INFINITY)]);
        Some(match name {
            "addf" => rounded(self.alike(Core::FAdd, operands)),
            "subf" => rounded(self.alike(Core::FSub, operands)),
            "mulf" => rounded(self.alike(Core::FMul, operands)),
            "divf" => rounded(self.alike(Core::FDiv, operands)),
            "fma" => rounded(self.call(Gl::Fma, operands)),
            "negf" => rounded(self.alike(Core::FNegate, operands)),
            "absf" => magnitude(),
            "copysign" => self.copy_sign(x, operands[1]),
            // Some drivers drop the sign where these give a zero.
            "floor" => self.copy_sign(self.call(Gl::Floor, operands), x),
            "ceil" => self.copy_sign(self.call(Gl::Ceil, operands), x),
            "roundeven" => self.copy_sign(self.call(Gl::RoundEven, operands), x),
            "trunc" => self.copy_sign(self.call(Gl::Floor, &[magnitude()]), x),
            "sqrt" if licence.ignores_nans => self.call(Gl::Sqrt, operands),
            "sqrt" => {
                let is_negative = self.test(Core::FOrdLessThan, &[x, self.float(x, 0.0)]);
                self.select(
                    is_negative,
                    self.float(x, f64::NAN),
                    self.keep_exact(self.call(Gl::Sqrt, operands)),
                )
            }
            "minimumf" | "maximumf" => self.extremum(name == "minimumf", operands, licence),
            "minnumf" | "maxnumf" if licence.ignores_nans => self.pick(name == "minnumf", operands),
            "minnumf" | "maxnumf" => {
                let y = operands[1];
                self.select(
                    self.is_nan(x),
                    y,
                    self.select(self.is_nan(y), x, self.pick(name == "minnumf", operands)),
                )
            }
            "clampf" => {
                self.extremum(false, &[self.extremum(true, &[x, operands[2]], licence), operands[1]], licence)
            }
            "isnan" => self.is_nan(x),
            "isinf" => self.test(Core::IsInf, operands),
            "isfinite" => is_finite(),
            "isnormal" => {
                let fraction_bits = [10, 23, 52][self.width(x) as usize / 32];
                let is_large =
                    self.test(Core::FOrdGreaterThanEqual, &[magnitude(), self.like(x, 1 << fraction_bits)]);
                self.test(Core::LogicalAnd, &[is_large, is_finite()])
            }
            _ => return None,
        })
    }

    pub fn convert_float(&self, mut value: ValueId, ty: Type) -> ValueId {
        let convert = |value, ty| self.keep_exact(self.typed(Core::FConvert, &[value], ty));
        // Drivers go from 64 to 16 bits through 32, and round twice. Rounding to odd first makes that harmless.
        if (self.width(value), ty.width()) == (64, Some(16)) {
            let single = convert(value, Type::Float(FloatFormat::F32));
            let sizes = [convert(single, self.type_of(value)), value].map(|it| self.call(Gl::FAbs, &[it]));
            let (bits, overshot) = (self.bits(single), self.test(Core::FOrdGreaterThan, &sizes));
            let truncated = self.alike(Core::ISub, &[bits, self.unsigned(overshot)]);
            let is_inexact = self.test(Core::FOrdNotEqual, &sizes);
            let odd = self.alike(Core::BitwiseOr, &[truncated, self.unsigned(is_inexact)]);
            value = self.cast(Core::Bitcast, odd, self.type_of(single));
        }
        convert(value, ty)
    }

    fn copy_sign(&self, magnitude: ValueId, sign: ValueId) -> ValueId {
        let top = 1 << (self.width(sign) - 1);
        let part = |float, mask: i64| {
            let bits = self.bits(float);
            self.alike(Core::BitwiseAnd, &[bits, self.like(bits, mask)])
        };
        let joined = self.alike(Core::BitwiseOr, &[part(magnitude, !top), part(sign, top)]);
        self.cast(Core::Bitcast, joined, self.type_of(sign))
    }

    /// Either of two zeros, and anything for a NaN.
    fn pick(&self, is_least: bool, operands: &[ValueId]) -> ValueId {
        self.call(if is_least { Gl::FMin } else { Gl::FMax }, operands)
    }

    /// NaN if an operand is, and -0 is below +0.
    fn extremum(&self, is_least: bool, operands: &[ValueId], licence: Licence) -> ValueId {
        let mut result = self.pick(is_least, operands);
        if !licence.ignores_zero_signs {
            let code = if is_least { Core::BitwiseOr } else { Core::BitwiseAnd };
            let merged = self.alike(code, &[self.bits(operands[0]), self.bits(operands[1])]);
            let merged = self.cast(Core::Bitcast, merged, self.type_of(result));
            result = self.select(self.test(Core::FOrdEqual, operands), merged, result);
        }
        match licence.ignores_nans {
            true => result,
            false => self.select(self.are_unordered(operands), self.float(result, f64::NAN), result),
        }
    }
}
