//! Expressions that the builders of terms treat specially, and that chance alone would seldom make.
//!
//! They are in postfix order. Within a shape, a letter is the same word each time: `a` to `c` are of the
//! main type, `k` to `m` constants of it, `p` and `q` truth values, and `n` is of any width. `any` is
//! some primitive of two operands, and `float` likewise. [`super::Grower`] knows the other words.

use egret_rules::FloatPrimitive::{self, *};

pub(super) const ON_INTEGERS: &str = "
    a a any, a k any, k a any, a 0 any, 0 a any, a 1 any, a -1 any, -1 a any, a power any, a top any,
    a k any l any, a b any a any, a b any b a any any, a a not any, a not b any, a not not,
    p k l ite a any, a p k l ite any, p k l ite m any, m p k l ite any, p k l ite q l m ite any,
    a b and a not and, a not a b or or, a b and a or, a b or a and, a b and b and, a b or b or,
    a b and a b not and or, a b and b not a and or, b a not and c a and or, p q and p not q and or,
    a k xor l and, a k xor k not and, a k and l and, a k or l or, a k xor l xor, a b xor a xor,
    p a a ite, p not a b ite, p p a b ite c ite, p a p b c ite ite, p 1 q ite, p q any,
    p p q any q ite, p p p xor q ite, p q p p xor ite, p p p eq q ite, p q p p eq ite,
    a k add l eq, a k sub l eq, a k xor l eq, a k add a l add eq, a not k a sub eq, a b add b a add eq,
    n zext k eq, k n concat l eq, n a concat n b concat eq, a n concat b n concat eq,
    a b add b sub, a b sub a sub, a b add c mul a c mul sub, a b mul b a mul sub, a not a add,
    a b add a b sub mul, a k mul a l mul add, a k mul b add b sub, a k shl l shl, a b shl 1 b shl a mul sub,
    a b c add add k add a sub, a b add k add c mul a c mul sub, a power mul b mul power mul,
    a a mul a mul a mul a mul a mul a mul a mul a mul, a b add c add k add square square,
    a b add a b add sub c add, a b sub b add c sub,
    a slice slice, a b concat slice, n a concat slice, n sext slice, n sext trunc, n sext sext, n zext sext,
    n zext zext, p zext, p sext, k p concat, k l n concat concat, k p l m ite concat, p k l ite sext,
    a amount lshr slice, a amount ashr slice, a amount shl slice, a k lshr slice, a k shl slice,
    p k l ite slice, a rejoin, a b add c mul trunc, a b xor not k and trunc, a b any c any trunc,
    a bswap bswap, a bitreverse slice, a width any, a k smul-overflows, a k umul-overflows";

pub(super) const ON_FLOATS: &str = "
    a b float, a k float, k a float, a a float, a 1.0 float, a 0.0 float, a -0.0 float, a 2.0 float,
    a fneg b float, a fabs b fneg float, a b float fneg c float, a b float fabs, a k fdiv, a a fadd,
    a b fmul c fmul, a b fdiv fneg c fdiv, a b fcopysign c float, p a fneg a ite b float,
    p a a fneg ite b float, p k l ite a float, a p k l ite float, p k l ite fsqrt,
    a b c fma, a b -0.0 fma, a 1.0 b fma, -1.0 a b fma, a k b fma, a fneg b fneg c fma, a b k fma,
    a k xor b float, a k and b float, a b fadd k xor c float, a b fadd k and c float,
    a replace-nan b float, a b float replace-nan c float, a replace-nan replace-nan, k replace-nan,
    a replace-nan fneg b float, a replace-nan fabs fsqrt, p a replace-nan b ite c float,
    a replace-nan b replace-nan fcopysign, a replace-nan b replace-nan fmin, a replace-nan a feq,
    a replace-nan b flt, a replace-nan is-signalling, a replace-nan sign-bit, a replace-nan fquiet,
    a replace-nan any-nan, a replace-nan fneg any-nan, p a b fmul c replace-nan ite any-nan,
    n from-signed replace-nan, n from-unsigned fneg a float, a fneg fconvert, a replace-nan fconvert,
    a replace-nan to-signed, a fneg fround, a fneg ffloor, a fneg fceil, a fneg ftrunc, a fneg fround-even";

/// Every float primitive, with the number of values that it takes.
pub(crate) const FLOAT_PRIMITIVES: [(&[FloatPrimitive], usize); 6] = [
    (&[Neg, Abs, Sqrt, Floor, Ceil, Trunc, Round, RoundEven, Quiet], 1),
    (&[IsNan, IsSignalling, IsInf, IsZero, IsSubnormal, SignBit, FitsSigned, FitsUnsigned], 1),
    (&[Convert, FromSigned, FromUnsigned, ToSigned, ToUnsigned, Bitcast], 1),
    (&[Add, Sub, Mul, Div, Rem, Min, Max, Copysign], 2),
    (&[Less, Equal], 2),
    (&[Fma], 3),
];
