//! The binary formats of IEEE 754, and `bf16`.

use std::fmt;

use crate::concrete::mask;

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// `f16`
    Half,
    /// `bf16`
    BFloat,
    /// `f32`
    Single,
    /// `f64`
    Double,
    /// `f128`
    Quad,
}

/// Evaluates `$body` with `$float` as the software float of `$format`.
macro_rules! with_float {
    ($format:expr, $float:ident => $body:expr) => {
        with_float!($format, $float, $body, Half BFloat Single Double Quad)
    };
    ($format:expr, $float:ident, $body:expr, $($name:ident)+) => {
        match $format {
            $(Format::$name => {
                type $float = rustc_apfloat::ieee::$name;
                $body
            })+
        }
    };
}
pub(super) use with_float;

impl Format {
    /// Every format, narrowest first.
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Half, Self::BFloat, Self::Single, Self::Double, Self::Quad];

    /// Reads MLIR's name or LLVM's.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "f16" | "half" => Self::Half,
            "bf16" | "bfloat" => Self::BFloat,
            "f32" | "float" => Self::Single,
            "f64" | "double" => Self::Double,
            "f128" | "fp128" => Self::Quad,
            _ => return None,
        })
    }

    /// The bits of the exponent.
    pub fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11, 15][self as usize]
    }

    /// The stored bits of the significand.
    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52, 112][self as usize]
    }

    /// All its bits.
    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    /// The sign bit.
    #[doc(hidden)]
    pub fn sign(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// Positive infinity.
    #[doc(hidden)]
    pub fn infinity(self) -> u128 {
        mask(self.exponent_bits()) << self.fraction_bits()
    }

    /// The positive quiet NaN without a payload.
    #[doc(hidden)]
    pub fn nan(self) -> u128 {
        self.infinity() | self.quiet_bit()
    }

    pub(crate) fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    /// Whether `bits` are a NaN.
    #[doc(hidden)]
    pub fn is_nan(self, bits: u128) -> bool {
        bits & !self.sign() > self.infinity()
    }

    /// The bits nearest to `value`.
    #[doc(hidden)]
    pub fn encode(self, value: f64) -> u128 {
        super::arithmetic::convert(Self::Double, self, value.to_bits().into())
    }

    /// `bits` for a reader. A NaN shows its sign and payload, since these can be what differs.
    #[doc(hidden)]
    pub fn show(self, bits: u128) -> String {
        use rustc_apfloat::Float;
        let sign = if bits & self.sign() == 0 { "" } else { "-" };
        let (magnitude, payload) = (bits & !self.sign(), bits & (self.quiet_bit() - 1));
        if self.is_nan(bits) {
            let kind = if bits & self.quiet_bit() == 0 { "snan" } else { "nan" };
            return if payload == 0 {
                format!("{sign}{kind}")
            } else {
                format!("{sign}{kind}({payload:#x})")
            };
        }
        let double = f64::from_bits(super::arithmetic::convert(self, Self::Double, magnitude) as u64);
        let shortest = (0..17).find_map(|digits| {
            format!("{double:.digits$e}").parse().ok().filter(|&rounded| self.encode(rounded) == magnitude)
        });
        match shortest {
            Some(number) => format!("{sign}{number:?}"),
            None => with_float!(self, F => F::from_bits(bits).to_string()),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["f16", "bf16", "f32", "f64", "f128"][*self as usize])
    }
}
