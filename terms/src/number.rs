//! Sorts, and their values. Every value is a fraction: a truth value is 0 or 1, and a bit-vector is unsigned.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::Ratio;
use num_traits::{Euclid, One, Zero};

use crate::known::{ANY, Signs, ZERO};

/// Squaring doubles a number's length, so a longer result is left unfolded. It is the widest sort too.
pub(crate) const MAX_BITS: u32 = 4096;

pub(crate) type Number = Ratio<BigInt>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Int,
    Real,
    Bool,
    Bits(u32),
    /// An uninterpreted one.
    Named(Arc<str>),
}

impl Sort {
    /// The sort of whatever nothing is declared about.
    pub fn universal() -> Self {
        Self::Named("term".into())
    }

    pub fn built_in(name: &str) -> Option<Self> {
        match name {
            "int" => Some(Self::Int),
            "real" => Some(Self::Real),
            "bool" => Some(Self::Bool),
            "term" => Some(Self::universal()),
            _ => {
                name.strip_prefix('i')?.parse().ok().filter(|it| (1..=MAX_BITS).contains(it)).map(Self::Bits)
            }
        }
    }

    pub fn is_interpreted(&self) -> bool {
        !matches!(self, Self::Named(_))
    }

    /// Whether it makes sense to say that a value has one of `signs`. A bit-vector is only zero or not.
    pub fn allows_test(&self, signs: Signs) -> bool {
        match self {
            Self::Bits(_) => signs | ZERO == ANY,
            Self::Bool => signs == ANY,
            _ => true,
        }
    }

    /// The value that the literal `number` has at this sort. A bit-vector may be written signed.
    pub fn admit(&self, number: Number) -> Option<Number> {
        match self {
            Self::Real | Self::Named(_) => Some(number),
            Self::Int => number.is_integer().then_some(number),
            Self::Bool => None,
            &Self::Bits(width) => {
                let range = -power(width - 1)..power(width);
                (number.is_integer() && range.contains(number.numer())).then(|| wrap(number.numer(), width))
            }
        }
    }

    pub fn show(&self, value: &Number) -> String {
        if *self == Self::Bool { (!value.is_zero()).to_string() } else { value.to_string() }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => f.write_str("int"),
            Self::Real => f.write_str("real"),
            Self::Bool => f.write_str("bool"),
            Self::Bits(width) => write!(f, "i{width}"),
            Self::Named(name) => f.write_str(name),
        }
    }
}

pub(crate) fn power(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

pub(crate) fn wrap(integer: &BigInt, width: u32) -> Number {
    Euclid::rem_euclid(integer, &power(width)).into()
}

pub(crate) fn signed(bits: &BigInt, width: u32) -> BigInt {
    if bits.bit(u64::from(width) - 1) { bits - power(width) } else { bits.clone() }
}

pub(crate) fn truth(holds: bool) -> Number {
    BigInt::from(u8::from(holds)).into()
}

pub(crate) fn is_small(number: &Number) -> bool {
    number.numer().bits().max(number.denom().bits()) <= MAX_BITS.into()
}

pub(crate) fn looks_numeric(atom: &str) -> bool {
    atom.strip_prefix('-').unwrap_or(atom).starts_with(|first: char| first.is_ascii_digit())
}

/// Reads `12`, `-0x1f`, `2.5` or `1/3`.
pub(crate) fn parse(atom: &str) -> Option<Number> {
    let natural = |digits: &str, radix| {
        let is_plain = digits.len() <= MAX_BITS as usize && digits.chars().all(|it| it.is_digit(radix));
        is_plain.then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
    };
    let digits = looks_numeric(atom).then(|| atom.strip_prefix('-').unwrap_or(atom))?;
    let magnitude = if let Some(hex) = digits.strip_prefix("0x") {
        natural(hex, 16)?.into()
    } else if let Some((whole, fraction)) = digits.split_once('.') {
        Ratio::new(natural(&[whole, fraction].concat(), 10)?, BigInt::from(10).pow(fraction.len() as u32))
    } else if let Some((above, below)) = digits.split_once('/') {
        Ratio::new(natural(above, 10)?, natural(below, 10).filter(|it| !it.is_zero())?)
    } else {
        natural(digits, 10)?.into()
    };
    is_small(&magnitude).then(|| if atom.starts_with('-') { -magnitude } else { magnitude })
}
