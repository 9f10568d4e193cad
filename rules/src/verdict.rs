//! What was proved of a rule.

mod table;

use std::fmt;

use crate::concrete::mask;
use crate::float::Format;
use crate::rule::Rule;
use crate::types::{MAX_WIDTH, Scalar};
pub use table::ProofTable;
pub(crate) use table::word;

/// How a rule's right side stands to its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// The same value, poison and undefined behaviour: either side may replace the other.
    Equal,
    /// The right side may replace the left, but not the reverse.
    Refines,
    /// The sides are equal as real numbers. As floats they may differ, as fast-math flags allow.
    OverReals,
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["equal", "refines", "only-over-the-reals"][*self as usize])
    }
}

/// A set of types. A proof covers every way of giving a rule's type variables types from its scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Bit `w - 1` stands for `iw`.
    widths: u128,
    /// A bit for each of [`Format::ALL`].
    formats: u8,
    pointers: bool,
}

impl Scope {
    /// Adds a type.
    #[doc(hidden)]
    pub fn insert(&mut self, scalar: Scalar) {
        match scalar {
            Scalar::Int(width) => self.widths |= 1 << (width - 1),
            Scalar::Float(format) => self.formats |= 1 << format as u8,
            Scalar::Pointer => self.pointers = true,
            Scalar::Index | Scalar::Opaque(_) => {}
        }
    }

    /// Whether the scope has `scalar`. An index needs both its widths. A rule cannot look into an
    /// opaque value, so what holds for pointers holds for those.
    pub fn contains(self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Int(width) => self.widths.checked_shr(u32::from(width) - 1).unwrap_or(0) & 1 == 1,
            Scalar::Float(format) => self.formats >> format as u8 & 1 == 1,
            Scalar::Index => self.contains(Scalar::Int(32)) && self.contains(Scalar::Int(64)),
            Scalar::Pointer | Scalar::Opaque(_) => self.pointers,
        }
    }

    /// The integer types in the scope, narrowest first, then the floats and the pointer type.
    pub fn types(self) -> impl Iterator<Item = Scalar> {
        (1..=MAX_WIDTH)
            .filter_map(Scalar::int)
            .chain(Format::ALL.map(Scalar::Float))
            .chain([Scalar::Pointer])
            .filter(move |&scalar| self.contains(scalar))
    }

    /// The scope in words.
    #[doc(hidden)]
    pub fn describe(self) -> String {
        if self == Self::default() { "its fixed types".to_owned() } else { self.to_string() }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut scope = Self::default();
        for part in text.split(',').filter(|&part| part != "-") {
            if let Some(scalar) = Scalar::named(part) {
                scope.insert(scalar);
                continue;
            }
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let width = |text: &str| Scalar::int(text.strip_prefix('i')?.parse().ok()?).map(Scalar::width);
            scope.widths |= mask(width(last)?) & !mask(width(first)? - 1);
        }
        Some(scope)
    }
}

impl fmt::Display for Scope {
    /// For example `i1-i8,i16,ptr`. The empty scope, of a rule without type variables, is `-`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        let mut rest = self.widths;
        while rest != 0 {
            let first = rest.trailing_zeros() + 1;
            let last = first + (rest >> (first - 1)).trailing_ones() - 1;
            parts.push(if first == last { format!("i{first}") } else { format!("i{first}-i{last}") });
            rest &= !mask(last);
        }
        parts
            .extend(self.types().filter(|scalar| !matches!(scalar, Scalar::Int(_))).map(|it| it.to_string()));
        f.pad(&if parts.is_empty() { "-".to_owned() } else { parts.join(",") })
    }
}

/// How a proof covers its types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// One query for each combination of them.
    EachType,
    /// At once: the sides have one normal form, as polynomials or as bitwise terms.
    Algebra,
    /// At once: the widths were unknowns of one query on bits.
    SymbolicWidths,
    /// At once: an encoding in the integers, whose modulus was an unknown.
    Integers,
    /// It does not: the user has asked for the rule to be taken on trust.
    Trust,
}

impl Argument {
    const STORED: [Self; 4] = [Self::EachType, Self::Algebra, Self::SymbolicWidths, Self::Integers];

    fn name(self) -> &'static str {
        ["each-type", "algebra", "symbolic-widths", "integers", "trust"][self as usize]
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// That a rule is right, in which sense and for which types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The sense.
    pub relation: Relation,
    /// The types.
    pub scope: Scope,
    /// How they were covered.
    pub argument: Argument,
}

impl Proof {
    /// For the verifier.
    #[doc(hidden)]
    pub fn new(relation: Relation, scope: Scope, argument: Argument) -> Self {
        Self { relation, scope, argument }
    }
}

/// A rule that may fire, within the scope of its proof.
#[derive(Clone, Copy, Debug)]
pub struct ProvedRule<'a> {
    rule: &'a Rule,
    proof: Proof,
}

impl<'a> ProvedRule<'a> {
    /// Takes `rule` as a refinement at every type, on the user's word alone.
    pub fn trusted(rule: &'a Rule) -> Self {
        let scope = Scope { widths: mask(rule.max_width()), formats: u8::MAX, pointers: true };
        Self { rule, proof: Proof { relation: Relation::Refines, scope, argument: Argument::Trust } }
    }

    /// Whether it has no proof after all.
    pub fn is_trusted(&self) -> bool {
        self.proof.argument == Argument::Trust
    }

    /// The rule.
    pub fn rule(&self) -> &'a Rule {
        self.rule
    }

    /// Its proof.
    pub fn proof(&self) -> Proof {
        self.proof
    }
}
