//! The functions on bit-vectors that all meanings are built from.
//!
//! Each is total. Division and shifts follow SMT-LIB, and a truth value is one bit.

/// How a primitive's operands and result are typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signature {
    /// `t -> t`
    Unary,
    /// `t t -> t`
    Binary,
    /// `t t ... -> t`
    Chain,
    /// `t t -> i1`, on integers or addresses.
    Comparison,
    /// `t t -> i1`, on integers.
    Test,
    /// `s -> t`
    Resize,
    /// `i1 t t -> t`
    Choice,
}

macro_rules! primitives {
    ($($signature:ident: $($variant:ident $name:literal),+;)+) => {
        /// A function on bit-vectors. The rule language's reference describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive {
            $($(#[doc = concat!("`", $name, "`")] $variant,)+)+
        }

        impl Primitive {
            /// Every primitive.
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            /// Its name in the rule language.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name { $($($name => Some(Self::$variant),)+)+ _ => None }
            }

            pub(crate) fn signature(self) -> Signature {
                match self { $($(Self::$variant)|+ => Signature::$signature,)+ }
            }
        }
    };
}

primitives! {
    Unary: Not "not", Neg "neg", Abs "abs", Ctpop "ctpop", Ctlz "ctlz", Cttz "cttz",
        Bswap "bswap", Bitreverse "bitreverse";
    Chain: Add "add", Mul "mul", And "and", Or "or", Xor "xor";
    Binary: Sub "sub", Udiv "udiv", Urem "urem", Sdiv "sdiv", Srem "srem",
        Shl "shl", Lshr "lshr", Ashr "ashr", Umin "umin", Umax "umax", Smin "smin", Smax "smax",
        UmulHigh "umul-high", SmulHigh "smul-high";
    Comparison: Eq "eq", Ult "ult", Slt "slt";
    Test: UaddOverflows "uadd-overflows", SaddOverflows "sadd-overflows",
        UsubOverflows "usub-overflows", SsubOverflows "ssub-overflows",
        UmulOverflows "umul-overflows", SmulOverflows "smul-overflows",
        UshlOverflows "ushl-overflows", SshlOverflows "sshl-overflows";
    Resize: Zext "zext", Sext "sext";
    Choice: Ite "ite";
}

impl Primitive {
    /// How many operands [`crate::Domain::apply`] gets.
    pub fn arity(self) -> usize {
        match self.signature() {
            Signature::Unary | Signature::Resize => 1,
            Signature::Choice => 3,
            _ => 2,
        }
    }

    /// Whether its two operands may change places.
    pub fn is_commutative(self) -> bool {
        use Primitive::*;
        matches!(self, Add | Mul | And | Or | Xor | Umin | Umax | Smin | Smax | UmulHigh | SmulHigh)
            || matches!(self, Eq | UaddOverflows | SaddOverflows | UmulOverflows | SmulOverflows)
    }

    /// The result's width for operands of `width` bits, unless the primitive resizes.
    pub fn result_width(self, width: u32) -> Option<u32> {
        match self.signature() {
            Signature::Resize => None,
            Signature::Comparison | Signature::Test => Some(1),
            _ => Some(width),
        }
    }
}
