//! The verifier proves that LLVM's result refines each op, and that another result does not.

use egret_rules::{Library, REWRITE_FLAGS, Scalar};
use egret_verify::{Options, Verdict, validate};
use fastrand::Rng;

use crate::definitions::cases::{Case, cases, literal, type_name};
use crate::definitions::{assert_none, flags, llvm};

#[derive(Clone, Copy, PartialEq)]
enum Operands {
    Constants,
    /// Parameters that are assumed to be the constants, which keeps the op from being folded as it is read.
    Pinned,
}

/// The op, and a function that returns `result`.
fn pair(case: &Case, form: Operands, result: Option<u128>) -> String {
    let (mut operands, mut parameters, mut pins) = (case.literals(), Vec::new(), String::new());
    for (at, (&scalar, &value)) in case.types.iter().zip(&case.operands).enumerate() {
        let is_immediate = case.op.name() == "is-fpclass" && at == 1;
        if form == Operands::Pinned && value.is_some() && !is_immediate {
            let (width, bits) = (scalar.width(), literal(Scalar::Int(scalar.width() as u16), value));
            parameters.push(format!("i{width} noundef %bits{at}"));
            operands[at] = format!("%operand{at}");
            pins += &format!(
                "%is{at} = icmp eq i{width} %bits{at}, {bits}\ncall void @llvm.assume(i1 %is{at})\n\
                 %operand{at} = bitcast i{width} %bits{at} to {}\n",
                type_name(scalar)
            );
        }
    }
    let (ty, parameters, body) =
        (type_name(case.result), parameters.join(", "), case.fill(&case.spelling(), &operands));
    format!(
        "define {ty} @source({parameters}) {{\n{pins}{body}\nret {ty} %r\n}}\n\
         define {ty} @target({parameters}) {{\nret {ty} {}\n}}\n",
        literal(case.result, result)
    )
}

/// What is wrong with the verdict on replacing the op by `result`.
fn fault(
    library: &Library,
    case: &Case,
    form: Operands,
    result: Option<u128>,
    options: Options,
) -> Option<String> {
    let models = llvm::models(library, &pair(case, form, result));
    let verdict = validate(library, &models[0], &models[1], options).verdict;
    let is_right = match verdict {
        Verdict::Proved(_) => case.allows(result),
        Verdict::Refuted(_) => !case.allows(result),
        // A counterexample with a pointer that was made from a number is not believed.
        Verdict::Unknown(_) if case.types[0] == Scalar::Pointer => !case.allows(result),
        Verdict::Unknown(_) if case.flags.iter().any(|it| REWRITE_FLAGS.contains(it)) => !case.allows(result),
        Verdict::Unknown(ref reason) if reason.contains("signalling NaN") => !case.allows(result),
        // SMT-LIB has no such remainder.
        Verdict::Unknown(_) => case.op.name() == "frem" && options.only_z3,
    };
    (!is_right).then(|| format!("{case}: {verdict:?} for {result:x?}"))
}

/// Takes up to `count` of LLVM's results for each op, and near misses of them.
fn assert_verdicts(mut cases: Vec<Case>, count: usize, form: Operands, only_z3: bool) {
    let (library, mut options, mut random) =
        (egret_dialects::definitions(), Options::default(), Rng::with_seed(1));
    (options.only_z3, options.explain) = (only_z3, false);
    // Z3 builds the whole circuit of an op, whatever is pinned.
    cases.retain(|case| {
        !only_z3 || case.op.arity() == 1 || case.types[0].width() <= 16 || case.result == Scalar::Pointer
    });
    let (results, mut faults) = (llvm::results_of(cases), Vec::new());
    for of_one_op in results.chunk_by(|a, b| a.0.op.name() == b.0.op.name()) {
        for (case, theirs) in random.choose_multiple(of_one_op, count) {
            let flipped = theirs.map(|bits| bits ^ 1 << random.u32(..case.result.width()));
            for result in [*theirs, flipped.filter(|_| random.bool())] {
                faults.extend(fault(&library, case, form, result, options));
            }
        }
    }
    assert_none(faults.into_iter());
}

#[test]
fn llvms_results_refine_ops_on_constants() {
    assert_verdicts(cases(&egret_dialects::definitions(), 16), 24, Operands::Constants, false);
}

#[test]
fn llvms_results_refine_ops_on_pinned_unknowns() {
    assert_verdicts(cases(&egret_dialects::definitions(), 16), 12, Operands::Pinned, false);
}

#[test]
fn llvms_results_refine_ops_according_to_z3_alone() {
    assert_verdicts(cases(&egret_dialects::definitions(), 8), 2, Operands::Pinned, true);
}

#[test]
fn the_verifier_reads_each_flag() {
    let library = egret_dialects::definitions();
    let mut cases = flags::flagged_cases(&library, 24);
    // An address that was made from a number has no object to stay in.
    cases.retain(|case| case.flags != ["inbounds"]);
    assert_verdicts(cases, 30, Operands::Constants, false);
}
