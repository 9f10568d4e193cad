//! Holds the op definitions, on which every proof rests, to what LLVM itself computes.

mod addresses;
mod arith;
mod c_library;
mod cases;
mod flags;
mod llvm;
mod spellings;
mod validation;

use egret_codegen::Context;
use egret_rules::{Ending, Library, Scalar, interpret};

use cases::{Case, cases};

/// The ops that LLVM has no instruction for, and what vouches for each.
const NOT_IN_LLVM: [(&str, &str); 11] = [
    ("ptrindex", "`addresses::an_indexed_address_is_a_step_by_the_product`"),
    ("ptrfield", "`addresses::an_indexed_address_is_a_step_by_the_product`"),
    ("ceildivui", "`arith::folding_agrees_with_running`"),
    ("ceildivsi", "`arith::folding_agrees_with_running`"),
    ("floordivsi", "`arith::folding_agrees_with_running`"),
    ("sext-or-trunc", "it is the primitive of `sext` and `trunc`, without their `:where`"),
    ("zext-or-trunc", "it is the primitive of `zext` and `trunc`, without their `:where`"),
    ("minnumf", "it is `minnum`, but for a free choice between two zeros"),
    ("maxnumf", "it is `maxnum`, but for a free choice between two zeros"),
    ("within", "no program has it, so proved rules alone give it a meaning"),
    ("relates", "proved rules tie it to each comparison"),
];

#[test]
fn every_op_is_checked_or_has_a_reason() {
    let library = egret_dialects::definitions();
    let checked: Vec<&str> = cases(&library, 1).iter().map(|case| case.op.name()).collect();
    // `c_library` runs the approximate ones.
    let exact = library.ops().filter(|(_, op)| !op.is_approximate());
    let unchecked = exact.map(|(_, op)| op.name()).filter(|name| !checked.contains(name));
    assert_eq!(unchecked.collect::<Vec<_>>(), NOT_IN_LLVM.map(|(name, _)| name));
}

#[test]
fn values_and_poison_agree_with_llvm() {
    let library = egret_dialects::definitions();
    let results = llvm::results_of(cases(&library, 256));
    let is_wrong = |(case, theirs): &&(Case, Option<u128>)| {
        // LLVM's folder shows all poison, but for some that came in, and the overflow of -1 / -1 in one bit.
        let may_be_hidden =
            case.operands.contains(&None) || case.op.undefined().is_some() && case.result == Scalar::BOOL;
        let hides_poison = !may_be_hidden && theirs.is_some() && case.is_poison();
        !case.allows(*theirs) || hides_poison
    };
    assert_none(
        results.iter().filter(is_wrong).map(|(case, theirs)| format!("{case}: LLVM gives {theirs:x?}")),
    );
    for name in cases(&library, 1).iter().map(|case| case.op.name()) {
        let count =
            results.iter().filter(|(case, theirs)| case.op.name() == name && theirs.is_some()).count();
        assert!(
            count >= if name.ends_with("-null") { 14 } else { 40 },
            "LLVM gave only {count} values for `{name}`"
        );
    }
}

/// Reports the first failure for each of the first words that failures have.
#[track_caller]
fn assert_none(failures: impl Iterator<Item = String>) {
    let mut failures: Vec<String> = failures.collect();
    let count = failures.len();
    failures.dedup_by_key(|failure| failure.split(' ').next().map(str::to_owned));
    assert!(count == 0, "{count} failures, such as\n{}", failures.join("\n"));
}

/// The optimiser has a reader of its own, which must find the same ops and flags.
fn assert_optimiser_reads_alike(library: &Library, cases: &[Case]) {
    let on_integers = |case: &&Case| {
        // Its interpreter knows no aggregates and no wider integers.
        let is_known = !["-high", "-overflows", "bitcast"].iter().any(|end| case.op.name().ends_with(end));
        is_known && case.types.iter().chain([&case.result]).all(|it| matches!(it, Scalar::Int(_)))
    };
    let cases: Vec<&Case> = cases.iter().filter(on_integers).collect();
    let (context, text) =
        (Context::create(), llvm::module(cases.iter().map(|case| (case.result, case.body()))));
    let module = egret_codegen::read(&context, "test.ll", text.as_bytes()).unwrap();
    let functions = egret_codegen::functions(&module, library);
    assert_eq!(functions.len(), cases.len());
    let is_misread = |(case, function): &(&Case, egret_codegen::Function)| {
        let trace = interpret(library, &function.body, &[], 0);
        let found = trace.events.first().and_then(|event| event[0]);
        trace.ending == Ending::Unknown || found != case.outcome(0)
    };
    assert_none(cases.into_iter().zip(functions).filter(is_misread).map(|(case, _)| case.to_string()));
}

#[test]
fn the_optimiser_reads_each_instruction_as_its_op() {
    let library = egret_dialects::definitions();
    assert_optimiser_reads_alike(&library, &cases(&library, 16));
    assert_optimiser_reads_alike(&library, &flags::flagged_cases(&library, 64));
}
