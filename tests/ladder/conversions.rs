//! Proves the conversions of `arith`: the LLVM IR for each op refines the op.

use egret_codegen::Context;
use egret_ir::{Module, Source};
use egret_rules::model::{Function, Unsupported};
use egret_verify::{Options, Verdict, validate};
use rayon::prelude::*;

/// The parameters, the op that computes `%r` from `%a`, `%b` and `%c`, and the type of `%r`.
type Case = (Vec<&'static str>, String, &'static str);

type Model = (String, Result<Function, Unsupported>);

fn binary(ops: &str, flags: &[&str], ty: &'static str) -> Vec<Case> {
    let case = |op, flag| (vec![ty; 2], format!("%r = arith.{op} %a, %b {flag} : {ty}"), ty);
    ops.split(' ').flat_map(|op| [""].iter().chain(flags).map(move |flag| case(op, flag))).collect()
}

fn comparisons(op: &str, predicates: &str, ty: &'static str) -> Vec<Case> {
    predicates
        .split(' ')
        .map(|it| (vec![ty; 2], format!("%r = arith.{op} {it}, %a, %b : {ty}"), "i1"))
        .collect()
}

fn cast(op: &str, from: &'static str, to: &'static str) -> Case {
    let (op, flag) = op.split_once(' ').unwrap_or((op, ""));
    (vec![from], format!("%r = arith.{op} %a {flag} : {from} to {to}"), to)
}

fn cases() -> Vec<Case> {
    let overflow = ["overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"];
    let fast = ["fastmath<nnan>", "fastmath<ninf>", "fastmath<nsz>"];
    let mut all = [
        binary("addi subi muli shli", &overflow, "i8"),
        binary("divsi divui shrsi shrui", &["exact"], "i8"),
        binary("remsi remui ceildivsi ceildivui floordivsi andi ori xori maxsi maxui minsi minui", &[], "i8"),
        binary("addi shrsi maxui", &[], "index"),
        binary("subi minsi", &[], "vector<2xi8>"),
        binary("addf subf mulf divf remf maximumf minimumf maxnumf minnumf", &fast, "f16"),
        comparisons("cmpi", "eq ne slt sle sgt sge ult ule ugt uge", "i8"),
        comparisons("cmpf", "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno", "f16"),
    ]
    .concat();
    all.extend(["extsi", "extui"].map(|op| cast(op, "i8", "i32")));
    all.extend(["trunci", "trunci overflow<nsw>", "trunci overflow<nuw>"].map(|op| cast(op, "i32", "i8")));
    all.extend(["sitofp", "uitofp", "bitcast"].map(|op| cast(op, "i16", "f16")));
    all.extend(["fptosi", "fptoui", "bitcast"].map(|op| cast(op, "f16", "i16")));
    all.extend([cast("extf", "f16", "f32"), cast("truncf", "f32", "f16")]);
    for (op, other) in
        ["index_cast", "index_castui"].into_iter().flat_map(|op| [(op, "i8"), (op, "i64"), (op, "i100")])
    {
        all.extend([cast(op, other, "index"), cast(op, "index", other)]);
    }
    for op in ["mulsi_extended", "mului_extended"] {
        all.extend(
            ["%r, %high", "%low, %r"]
                .map(|it| (vec!["i8"; 2], format!("{it} = arith.{op} %a, %b : i8"), "i8")),
        );
    }
    let others = [
        (&["i8", "i8"][..], "%r, %carry = arith.addui_extended %a, %b : i8, i1", "i8"),
        (&["i8", "i8"], "%sum, %r = arith.addui_extended %a, %b : i8, i1", "i1"),
        (&["i1", "i8", "i8"], "%r = arith.select %a, %b, %c : i8", "i8"),
        (&["f16"], "%r = arith.negf %a : f16", "f16"),
        (&[], "%r = arith.constant -3 : index", "index"),
        (&[], "%r = arith.constant -0.1 : f16", "f16"),
    ];
    all.extend(others.map(|(parameters, op, result)| (parameters.to_vec(), op.to_owned(), result)));
    all
}

#[test]
fn the_llvm_ir_for_each_op_of_arith_refines_it() {
    let cases = cases();
    let function = |(number, (parameters, op, result)): (usize, &Case)| {
        let parameters: Vec<_> =
            parameters.iter().zip('a'..).map(|(ty, name)| format!("%{name}: {ty}")).collect();
        format!(
            "func.func @f{number}({}) -> {result} {{\n{op}\nreturn %r : {result}\n}}\n",
            parameters.join(", ")
        )
    };
    let text: String = cases.iter().enumerate().map(function).collect();
    let module = Module::parse(&Source::new("arith.mlir", &text), egret_dialects::registry()).unwrap();
    let (context, library) = (Context::create(), egret_dialects::definitions());
    let sources = egret_dialects::models(&module, &library, 64);
    let targets = egret_codegen::models(&egret_codegen::lower(&context, module).unwrap(), &library);
    assert_eq!([sources.len(), targets.len()], [cases.len(); 2]);
    let unproved = |((case, source), target): ((&Case, Model), Model)| {
        let (source, mut target) = (source.1.unwrap(), target.1.unwrap());
        // Each IR spells the signature in its own way, so the lanes stand for it.
        assert_eq!(source.parameters, target.parameters);
        target.signature.clone_from(&source.signature);
        let verdict = validate(&library, &source, &target, Options::default()).verdict;
        let is_proved = matches!(&verdict, Verdict::Proved(refinement) if !refinement.is_vacuous);
        (!is_proved).then(|| format!("{}: {verdict:?}", case.1))
    };
    let failures: Vec<String> = cases.par_iter().zip(sources).zip(targets).filter_map(unproved).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
