//! Tells the optimiser which defined op is which.

use egret_rules::Landmark::{self, *};
use egret_rules::{Check, LaneVocabulary, Laws, Library};

/// Ops, and how the names of their `llvm.vector.reduce` intrinsics end.
pub(super) const REDUCTIONS: [(&str, &str); 15] = [
    ("add", "add"),
    ("mul", "mul"),
    ("and", "and"),
    ("or", "or"),
    ("xor", "xor"),
    ("umin", "umin"),
    ("umax", "umax"),
    ("smin", "smin"),
    ("smax", "smax"),
    ("fadd", "fadd"),
    ("fmul", "fmul"),
    ("minnum", "fmin"),
    ("maxnum", "fmax"),
    ("minimum", "fminimum"),
    ("maximum", "fmaximum"),
];

/// Ops, and their neutral and absorbing second operands. Those with both, but for `mul`, are idempotent.
const LAWS: [(&str, Landmark, Option<Landmark>); 19] = [
    ("add", Zero, None),
    ("sub", Zero, None),
    ("mul", One, Some(Zero)),
    ("udiv", One, None),
    ("sdiv", One, None),
    ("and", Ones, Some(Zero)),
    ("or", Zero, Some(Ones)),
    ("xor", Zero, None),
    ("shl", Zero, None),
    ("lshr", Zero, None),
    ("ashr", Zero, None),
    ("umin", Ones, Some(Zero)),
    ("umax", Zero, Some(Ones)),
    ("smin", SignedMax, Some(SignedMin)),
    ("smax", SignedMin, Some(SignedMax)),
    ("uadd-sat", Zero, None),
    ("sadd-sat", Zero, None),
    ("usub-sat", Zero, None),
    ("ssub-sat", Zero, None),
];

/// `None` if `library` lacks one of the ops, which leaves every lane op opaque.
pub(super) fn of(library: &Library, is_big_endian: bool) -> Option<LaneVocabulary> {
    let op = |name: &str| library.op_named(name);
    let laws = LAWS.map(|(name, neutral, absorbing)| {
        Some(Laws { op: op(name)?, neutral, absorbing, is_idempotent: absorbing.is_some() && name != "mul" })
    });
    let checks = ["uadd", "sadd", "usub", "ssub", "umul", "smul"].map(|name| {
        let fields = [op(&name[1..])?, op(&format!("{name}-overflows"))?];
        Some(Check { fields, is_signed: name.starts_with('s') })
    });
    let add = op("add")?;
    Some(LaneVocabulary {
        add,
        sub: op("sub")?,
        mul: op("mul")?,
        and: op("and")?,
        or: op("or")?,
        xor: op("xor")?,
        shl: op("shl")?,
        lshr: op("lshr")?,
        ashr: op("ashr")?,
        trunc: op("trunc")?,
        zext: op("zext")?,
        sext: op("sext")?,
        bitcast: op("bitcast")?,
        select: op("select")?,
        eq: op("eq")?,
        ne: op("ne")?,
        no_wrap: ["nuw", "nsw"].map(|flag| library.op(add).flag(flag)),
        laws: laws.into_iter().collect::<Option<_>>()?,
        checks: checks.into_iter().collect::<Option<_>>()?,
        reductions: REDUCTIONS.iter().map(|(name, _)| op(name)).collect::<Option<_>>()?,
        is_big_endian,
    })
}
