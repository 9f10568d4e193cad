//! When flags make poison. LLVM's folder mostly ignores them, so it is given the language reference's
//! condition to compute, in ops without flags.

use std::collections::BTreeSet;

use egret_rules::{Format, Library, REWRITE_FLAGS, Scalar};

use crate::definitions::cases::{Case, OBJECT, cases};
use crate::definitions::spellings::overflows;
use crate::definitions::{assert_none, llvm};

/// Whether `$a` changes on the way there and back.
fn round_trip(there: &str, back: &str) -> String {
    format!("%there = {there}\n%back = {back}\n%r = icmp ne $T %back, $a")
}

/// Whether an operand or the result is a float of one of these classes.
fn has_class(case: &Case, classes: u32) -> String {
    let mut text = case.without_flags().spelling().replace("%r", "%result") + "\n%any0 = or i1 false, false";
    let operands = ["$T $a", "$T $b", "$T $c"].into_iter().take(case.types.len());
    // The flags of a `select` speak of its result alone.
    let operands = operands.filter(|_| case.op.name() != "fselect");
    let floats: Vec<&str> = operands.chain(case.result.format().map(|_| "$R %result")).collect();
    for (float, n) in floats.iter().zip(1..) {
        text += &format!("\n%is{n} = call i1 @llvm.is.fpclass({float}, i32 {classes})");
        text += &format!("\n%any{n} = or i1 %any{}, %is{n}", n - 1);
    }
    format!("{text}\n%r = or i1 %any{}, false", floats.len())
}

/// Whether an address with a signed offset leaves the address space, as `%wraps`.
const WRAPS: &str = "%x = zext i64 $a to i66\n%y = sext i64 $b to i66\n%sum = add i66 %x, %y\n\
    %wraps = icmp ugt i66 %sum, 18446744073709551615";

/// A text in the manner of [`crate::definitions::spellings::spellings`]: `%r` is true or poison if the flag makes poison.
fn condition(case: &Case) -> String {
    let (name, flag) = (case.op.name(), case.flags[0]);
    match (name, flag) {
        ("add" | "sub" | "mul", _) => overflows(&format!("{}{name}", &flag[1..2])),
        ("shl", "nuw") => round_trip("shl $T $a, $b", "lshr $T %there, $b"),
        ("shl", "nsw") => round_trip("shl $T $a, $b", "ashr $T %there, $b"),
        ("lshr" | "ashr", "exact") => round_trip(&format!("{name} $T $a, $b"), "shl $T %there, $b"),
        ("udiv" | "sdiv", "exact") => round_trip(&format!("{name} $T $a, $b"), "mul $T %there, $b"),
        ("trunc", "nuw") => round_trip("trunc $* to $R", "zext $R %there to $T"),
        ("trunc", "nsw") => round_trip("trunc $* to $R", "sext $R %there to $T"),
        ("or", "disjoint") => "%both = and $T $a, $b\n%r = icmp ne $T %both, 0".to_owned(),
        (_, "samesign") => "%either = xor $T $a, $b\n%r = icmp slt $T %either, 0".to_owned(),
        (_, "nneg") => "%r = icmp slt $*, 0".to_owned(),
        // Here the folder does show it.
        ("abs" | "ctlz" | "cttz", _) => case.spelling().replace("%r", "%n") + "\n%r = icmp ne $T %n, %n",
        ("ptradd", "nuw") => overflows("uadd"),
        ("ptradd", "nusw") => format!("{WRAPS}\n%r = or i1 %wraps, false"),
        ("ptradd", "inbounds") => format!(
            "{WRAPS}\n%least = call i66 @llvm.umin(i66 %x, i66 %sum)\n\
             %most = call i66 @llvm.umax(i66 %x, i66 %sum)\n\
             %below = icmp ult i66 %least, {}\n%above = icmp ugt i66 %most, {}\n\
             %outside = or i1 %below, %above\n\
             %moves = icmp ne i64 $b, 0\n%r = and i1 %outside, %moves",
            OBJECT[0], OBJECT[1]
        ),
        (_, "nnan") => has_class(case, 0x3),
        (_, "ninf") => has_class(case, 0x204),
        _ if flag == "nsz" || REWRITE_FLAGS.contains(&flag) => "%r = or i1 false, false".to_owned(),
        _ => panic!("say here when `{flag}` makes `{name}` poison"),
    }
}

/// Cases with one flag each, and no poison among the operands.
pub fn flagged_cases(library: &Library, count: usize) -> Vec<Case<'_>> {
    let mut all = Vec::new();
    for (number, case) in
        cases(library, count).into_iter().filter(|it| !it.operands.contains(&None)).enumerate()
    {
        let mut flags: Vec<&str> = case.op.flags().iter().map(String::as_str).collect();
        if case.op.fast_math_flags() != 0 {
            // They are many, and the same code serves every op.
            flags =
                [flags[number % 2], flags[2 + number / 8 % 5]][..1 + usize::from(number % 8 == 0)].to_vec();
        }
        all.extend(flags.into_iter().map(|flag| case.with_flags(&[flag])));
    }
    all
}

#[test]
fn flags_make_poison_when_the_language_reference_says() {
    let library = egret_dialects::definitions();
    let mut cases = flagged_cases(&library, 256);
    cases.retain(|case| case.types[0].format().is_none_or(|it| it == Format::Single || case.op.arity() == 1));
    let conditions =
        llvm::folded(cases.iter().map(|it| (Scalar::BOOL, it.fill(&condition(it), &it.literals()))));
    let known: Vec<(&Case, bool)> =
        cases.iter().zip(conditions).filter_map(|(case, it)| Some((case, it? != Some(0)))).collect();
    let is_wrong = |&&(case, fails): &&(&Case, bool)| {
        case.outcome(0) != case.without_flags().outcome(0).filter(|_| !fails)
    };
    assert_none(known.iter().filter(is_wrong).map(|(case, _)| case.to_string()));
    let key = |case: &Case| (case.op.name().to_owned(), case.flags[0].to_owned());
    let poisonous = cases.iter().filter(|case| case.is_poison()).map(key).collect::<BTreeSet<_>>();
    let seen = known.iter().filter(|it| it.1).map(|it| key(it.0)).collect::<BTreeSet<_>>();
    assert_eq!(poisonous.difference(&seen).next(), None);
}

/// With an operand that it does not know, LLVM reasons from the flags and not from numbers.
#[test]
fn what_llvm_makes_of_fast_math_flags_is_allowed() {
    let (library, float) = (egret_dialects::definitions(), Format::Single);
    let special =
        [0.0, -0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|it| Some(float.encode(it)));
    let mut forms = Vec::new();
    for case in
        cases(&library, 1).into_iter().filter(|it| it.op.fast_math_flags() != 0 && it.types.len() == 2)
    {
        for flags in [&["nnan"][..], &["ninf"], &["nsz"], &["nnan", "nsz"], &["nnan", "ninf"]] {
            for (constant, open) in special.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
                let mut form = case.with_flags(flags);
                form.operands = vec![constant; 2];
                forms.extend((case.types[0].format() == Some(float)).then_some((form, open)));
            }
        }
    }
    let body = |(case, open): &(Case, usize)| {
        let mut operands = case.literals();
        operands[*open] = "%unknown".to_owned();
        (case.result, case.fill(&case.spelling(), &operands))
    };
    let (results, mut failures) = (llvm::folded(forms.iter().map(body)), Vec::new());
    assert!(results.iter().filter(|it| **it == Some(None)).count() > 50);
    for ((mut case, open), theirs) in
        forms.into_iter().zip(results).filter_map(|(form, it)| Some((form, it?)))
    {
        for value in special.into_iter().chain([Some(float.encode(-2.5)), Some(float.infinity() + 1)]) {
            case.operands[open] = value;
            failures.extend(
                (!case.allows(theirs))
                    .then(|| format!("{case}: LLVM gives {theirs:x?} for any operand {open}")),
            );
        }
    }
    assert_none(failures.into_iter());
}
