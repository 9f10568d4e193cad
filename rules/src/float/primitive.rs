//! The functions on floats that definitions and guards are written in.

use super::arithmetic::{Arithmetic, Rounding, integer_bounds};
use super::bits::Floats;
use crate::expr::Domain;
use crate::primitive::Primitive;
use crate::types::Scalar;

/// How a float primitive's operands and result are typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FloatSignature {
    /// This many floats of the result's type.
    Closed(usize),
    /// Likewise, for a function whose results no standard fixes.
    Approximate(usize),
    /// This many floats of one type, to a truth value.
    Test(usize),
    /// A float to a float of any type.
    Conversion,
    /// An integer to a float.
    FromInteger,
    /// A float to an integer.
    ToInteger,
    /// An integer or a float to either.
    Reinterpretation,
    /// A float and an integer type, to a truth value.
    Fit,
}

macro_rules! primitives {
    ($($signature:expr => $($variant:ident $name:literal),+;)+) => {
        /// A function on floats. The rule language's reference describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum FloatPrimitive {
            $($(#[doc = concat!("`", $name, "`")] $variant,)+)+
        }

        impl FloatPrimitive {
            pub(crate) const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            /// Its name in the rule language.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name { $($($name => Some(Self::$variant),)+)+ _ => None }
            }

            pub(crate) fn signature(self) -> FloatSignature {
                use FloatSignature::*;
                match self { $($(Self::$variant)|+ => $signature,)+ }
            }
        }
    };
}

primitives! {
    Closed(1) => Neg "fneg", Abs "fabs", Sqrt "fsqrt", Floor "ffloor", Ceil "fceil", Trunc "ftrunc",
        Round "fround", RoundEven "fround-even", Quiet "fquiet";
    Closed(2) => Add "fadd", Sub "fsub", Mul "fmul", Div "fdiv", Rem "frem", Min "fmin", Max "fmax",
        Copysign "fcopysign";
    Closed(3) => Fma "fma";
    Approximate(1) => Sin "fsin", Cos "fcos", Tan "ftan", Exp "fexp", Exp2 "fexp2", Exp10 "fexp10",
        Log "flog", Log2 "flog2", Log10 "flog10";
    Approximate(2) => Pow "fpow";
    Test(1) => IsNan "is-nan", IsSignalling "is-signalling", IsInf "is-inf", IsZero "is-zero",
        IsSubnormal "is-subnormal", IsLeastNormal "is-least-normal", SignBit "sign-bit";
    Test(2) => Less "flt", Equal "feq";
    Conversion => Convert "fconvert";
    FromInteger => FromSigned "from-signed", FromUnsigned "from-unsigned";
    ToInteger => ToSigned "to-signed", ToUnsigned "to-unsigned";
    Reinterpretation => Bitcast "bitcast";
    Fit => FitsSigned "rounds-to-signed", FitsUnsigned "rounds-to-unsigned";
}

impl FloatPrimitive {
    pub(crate) fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::Min | Self::Max | Self::Equal)
    }

    pub(crate) fn is_approximate(self) -> bool {
        matches!(self.signature(), FloatSignature::Approximate(_))
    }

    /// Whether the sign of a zero operand can change more than the sign of a zero result.
    pub(crate) fn sees_the_sign_of_zero(self) -> bool {
        matches!(self, Self::Div | Self::Copysign | Self::SignBit | Self::Bitcast | Self::Pow)
    }

    /// `from` is the type of the first operand. `to` is that of the result, or the one to fit in.
    pub(crate) fn evaluate<D: Domain>(
        self,
        domain: &mut D,
        from: Scalar,
        to: Scalar,
        operands: &[D::Bits],
    ) -> D::Bits {
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let rounds = |domain: &mut D, operation| domain.arithmetic(operation, from, to, operands);
        let mut floats = match (self, from) {
            (Self::Bitcast, _) => return domain.apply(Primitive::Zext, from.width(), to.width(), operands),
            (_, Scalar::Float(format)) => Floats(domain, format),
            (Self::FromSigned, _) => return rounds(domain, Arithmetic::FromSigned),
            _ => return rounds(domain, Arithmetic::FromUnsigned),
        };
        match self {
            Self::Add => rounds(domain, Arithmetic::Add),
            Self::Mul => rounds(domain, Arithmetic::Mul),
            Self::Div => rounds(domain, Arithmetic::Div),
            Self::Rem => rounds(domain, Arithmetic::Rem),
            Self::Fma => rounds(domain, Arithmetic::Fma),
            Self::Sqrt => rounds(domain, Arithmetic::Sqrt),
            Self::Floor => rounds(domain, Arithmetic::Round(Rounding::Down)),
            Self::Ceil => rounds(domain, Arithmetic::Round(Rounding::Up)),
            Self::Trunc => rounds(domain, Arithmetic::Round(Rounding::Inwards)),
            Self::Round => rounds(domain, Arithmetic::Round(Rounding::Nearest)),
            Self::RoundEven => rounds(domain, Arithmetic::Round(Rounding::NearestEven)),
            Self::Convert => rounds(domain, Arithmetic::Convert),
            Self::ToSigned => rounds(domain, Arithmetic::ToSigned),
            Self::ToUnsigned => rounds(domain, Arithmetic::ToUnsigned),
            Self::Sub => {
                let terms = [a.clone(), floats.negate(b)];
                domain.arithmetic(Arithmetic::Add, from, to, &terms)
            }
            Self::Neg => floats.negate(a),
            Self::Abs => floats.magnitude(a),
            Self::Copysign => {
                let sign_bit = floats.sign_bit(b);
                floats.with_sign(a, sign_bit)
            }
            Self::Quiet => {
                let (is_nan, quiet) = (floats.is_nan(a), floats.with(Primitive::Or, a, floats.1.quiet_bit()));
                floats.choose(is_nan, quiet, a.clone())
            }
            Self::Min | Self::Max => {
                let a_wins = if self == Self::Min { floats.precedes(a, b) } else { floats.precedes(b, a) };
                floats.pick(a_wins, a, b)
            }
            Self::IsNan => floats.is_nan(a),
            Self::IsSignalling => floats.is_signalling(a),
            Self::IsInf => floats.is_infinite(a),
            Self::IsZero => floats.is_zero(a),
            Self::IsSubnormal => floats.is_subnormal(a),
            Self::IsLeastNormal => {
                let size = floats.magnitude(a);
                floats.with(Primitive::Eq, &size, 1 << floats.1.fraction_bits())
            }
            Self::SignBit => floats.sign_bit(a),
            Self::Less => floats.is_less(a, b),
            Self::Equal => floats.is_equal(a, b),
            Self::FitsSigned | Self::FitsUnsigned => {
                let bounds = integer_bounds(floats.1, to.width(), self == Self::FitsSigned);
                let [below, above] = bounds.map(|bits| floats.constant(bits));
                let inside = [floats.is_less(&below, a), floats.is_less(a, &above)];
                domain.logic(Primitive::And, &inside)
            }
            Self::Bitcast | Self::FromSigned | Self::FromUnsigned => unreachable!("handled above"),
            Self::Sin
            | Self::Cos
            | Self::Tan
            | Self::Exp
            | Self::Exp2
            | Self::Exp10
            | Self::Log
            | Self::Log2
            | Self::Log10
            | Self::Pow => floats.0.approximation(self, floats.1, operands),
        }
    }
}
