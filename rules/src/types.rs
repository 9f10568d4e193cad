//! The types of values, and the sorts that stand for them in definitions and rules.

use std::fmt;

use crate::float::Format;

/// The widest integer that rules apply to. To the optimiser, wider ones are [`Scalar::Opaque`].
pub const MAX_WIDTH: u32 = 128;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scalar {
    /// An integer of this many bits. Only the verifier meets one wider than [`MAX_WIDTH`].
    Int(u16),
    /// A float.
    Float(Format),
    /// An integer of 32 or 64 bits; which is not known. Its constants are kept at 64.
    Index,
    /// A 64-bit address with a provenance.
    Pointer,
    /// A type whose values are only passed along, numbered by whoever read the program.
    Opaque(u32),
}

impl Scalar {
    /// The type of conditions and flags.
    pub const BOOL: Self = Self::Int(1);

    /// The integer type of `width` bits, if rules apply to it.
    pub fn int(width: u32) -> Option<Self> {
        (1..=MAX_WIDTH).contains(&width).then_some(Self::Int(width as u16))
    }

    /// The bits that a value is evaluated in.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width.into(),
            Self::Float(format) => format.width(),
            Self::Index | Self::Pointer | Self::Opaque(_) => 64,
        }
    }

    /// The bytes that it fills in memory, if they are known and it fills them wholly.
    pub fn bytes(self) -> Option<u32> {
        let is_known = !matches!(self, Self::Index | Self::Opaque(_));
        (is_known && self.width().is_multiple_of(8)).then(|| self.width() / 8)
    }

    /// Reads a name such as `i8`, `f32` or `ptr`.
    pub fn named(name: &str) -> Option<Self> {
        let integer = || Self::int(name.strip_prefix('i')?.parse().ok()?);
        Format::named(name).map(Self::Float).or((name == "ptr").then_some(Self::Pointer)).or_else(integer)
    }

    /// The format, if it is a float.
    pub fn format(self) -> Option<Format> {
        if let Self::Float(format) = self { Some(format) } else { None }
    }

    /// `types` with an index taken at 32 bits, if there is one among them.
    #[inline]
    pub fn with_narrow_index(types: &[Self]) -> Option<Vec<Self>> {
        types.contains(&Self::Index).then(|| types.iter().map(|scalar| scalar.narrow()).collect())
    }

    /// This type, with an index taken at 32 bits.
    pub fn narrow(self) -> Self {
        if self == Self::Index { Self::Int(32) } else { self }
    }

    pub(crate) fn kind(self) -> Kinds {
        match self {
            Self::Int(_) | Self::Index => Kinds::INTEGER,
            Self::Float(_) => Kinds::FLOAT,
            Self::Pointer => Kinds::POINTER,
            Self::Opaque(_) => Kinds::OPAQUE,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(format) => format.fmt(f),
            Self::Index => f.write_str("index"),
            Self::Pointer => f.write_str("ptr"),
            Self::Opaque(number) => write!(f, "opaque{number}"),
        }
    }
}

/// A scalar, or a vector of them. Ops and rules apply to vectors lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    /// The type of a lane.
    pub scalar: Scalar,
    /// 0 for a scalar. Otherwise it names a shape; types of one shape have the same number.
    pub shape: u32,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, shape: 0 }
    }
}

/// The kinds of scalar that a type variable may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(pub(crate) u8);

impl Kinds {
    pub(crate) const INTEGER: Self = Self(1);
    pub(crate) const POINTER: Self = Self(2);
    pub(crate) const OPAQUE: Self = Self(4);
    pub(crate) const FLOAT: Self = Self(8);
    pub(crate) const COMPARABLE: Self = Self(Self::INTEGER.0 | Self::POINTER.0);
    pub(crate) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FLOAT.0);
    pub(crate) const ANY: Self = Self(15);

    /// Whether `scalar` is of one of these kinds.
    pub fn admits(self, scalar: Scalar) -> bool {
        self.0 & scalar.kind().0 != 0
    }
}

/// The type of a term in a definition or a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Always this type.
    Fixed(Scalar),
    /// The type variable of this number.
    Variable(u16),
}

impl Sort {
    /// The type, given those of the type variables.
    #[inline]
    pub fn resolve(self, types: &[Scalar]) -> Scalar {
        match self {
            Self::Fixed(scalar) => scalar,
            Self::Variable(number) => types[usize::from(number)],
        }
    }

    /// Whether `scalar` fits, given the variables that earlier calls have bound. Binds this one.
    #[inline]
    pub fn bind(self, scalar: Scalar, bound: &mut [Option<Scalar>]) -> bool {
        match self {
            Self::Fixed(fixed) => fixed == scalar,
            Self::Variable(number) => *bound[usize::from(number)].get_or_insert(scalar) == scalar,
        }
    }
}
