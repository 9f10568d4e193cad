//! Runs functions on every input, poison too, before and after `egret opt`.

use crate::common::{Scratch, project_file};
use egret_bench::{Recipe, llvm_module, mlir_module};
use egret_codegen::{Context, Function};
use egret_rules::{Ending, InstKind, Library, interpret};

fn functions(library: &Library, text: &str) -> Vec<Function> {
    let context = Context::create();
    egret_codegen::functions(&egret_codegen::read(&context, "test.ll", text.as_bytes()).unwrap(), library)
}

fn all_inputs(function: &Function) -> Vec<Vec<Option<u128>>> {
    function.parameters.iter().fold(vec![Vec::new()], |inputs, &parameter| {
        let inst = &function.body[parameter];
        let may_be_poison = !inst.promises.as_ref().is_some_and(|promises| promises.defined);
        let values = (0..1 << inst.ty.scalar.width()).map(Some).chain(may_be_poison.then_some(None));
        values.flat_map(|value| inputs.iter().map(move |front| [front, &[value][..]].concat())).collect()
    })
}

/// Each function has at most one `freeze`, of at most four bits, which runs at most once.
fn counterexample(library: &Library, before: &Function, after: &Function) -> Option<Vec<Option<u128>>> {
    let freeze = InstKind::Op(library.op_named("freeze").unwrap());
    let choices = 0..if before.body.insts.iter().any(|inst| inst.kind == freeze) { 16 } else { 1 };
    all_inputs(before).into_iter().find(|input| {
        let run = |function: &Function, choice| {
            let arguments: Vec<_> = function.parameters.iter().copied().zip(input.iter().copied()).collect();
            interpret(library, &function.body, &arguments, choice)
        };
        let allowed: Vec<_> = choices.clone().map(|choice| run(before, choice)).collect();
        assert_ne!(allowed[0].ending, Ending::Unknown, "{} cannot be interpreted", before.name);
        choices
            .clone()
            .map(|choice| run(after, choice))
            .any(|new| !allowed.iter().any(|old| new.refines(old)))
    })
}

/// The functions that `options` miscompile, and how many got smaller.
fn check(scratch: &Scratch, text: &str, options: &str) -> (Vec<String>, usize) {
    let library = egret_dialects::definitions();
    let optimised = scratch.write("in.ll", text).egret(format!("opt in.ll {options}").trim()).succeeded();
    let pairs: Vec<_> = functions(&library, text).into_iter().zip(functions(&library, &optimised)).collect();
    assert!(pairs.iter().all(|(before, after)| after.body.size() <= before.body.size()));
    let wrong = |(before, after): &(Function, Function)| {
        Some(format!("{} at {:?}", before.name, counterexample(&library, before, after)?))
    };
    (
        pairs.iter().filter_map(wrong).collect(),
        pairs.iter().filter(|(before, after)| after.body.size() < before.body.size()).count(),
    )
}

fn traps() -> String {
    std::fs::read_to_string(project_file("tests/programs/refinement.ll")).unwrap()
}

#[test]
fn no_trap_is_sprung() {
    let (wrong, improved) = check(&Scratch::new(), &traps(), "");
    assert_eq!(wrong, [""; 0]);
    assert!(improved >= 6);
}

#[test]
fn a_planted_fault_is_caught() {
    let scratch = Scratch::new();
    scratch.write("wrong.rules", "(rule wrong (select ?a true ?b) => (or ?a ?b))");
    let (wrong, _) = check(&scratch, &traps(), "--rules wrong.rules --trust --timeout 0.000001");
    assert_eq!(wrong, ["a_short_circuit_hides_poison at [Some(1), None]"]);
}

/// Set `EGRET_SEEDS` to a larger number for a longer hunt.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("EGRET_SEEDS").map_or(4, |count| count.parse().unwrap())
}

#[test]
fn random_functions_are_refined() {
    for seed in seeds() {
        let size = [8, 14, 24, 40][seed as usize % 4];
        let text = llvm_module(Recipe { seed, functions: 250, size, narrow: 3, wide: 8 });
        let (wrong, improved) = check(&Scratch::new(), &text, "");
        assert_eq!(wrong, [""; 0], "seed {seed}");
        assert!(improved > 200);
    }
}

#[test]
fn random_mlir_functions_return_the_same() {
    for seed in seeds() {
        let functions = 40;
        let mut text = mlir_module(Recipe { seed, functions, size: 16, narrow: 32, wide: 64 });
        let (results, types): (Vec<_>, Vec<_>) =
            (0..functions).map(|number| (format!("%r{number}"), "i32")).unzip();
        text += &format!("func.func @main(%x: i32, %y: i32, %c: i1) -> ({}) {{\n", types.join(", "));
        text.extend(
            (0..functions)
                .map(|number| format!("%r{number} = call @f{number}(%x, %y, %c) : (i32, i32, i1) -> i32\n")),
        );
        text += &format!("return {} : {}\n}}\n", results.join(", "), types.join(", "));
        let scratch = Scratch::new();
        scratch.write("in.mlir", text);
        for arguments in ["-7 1234567 1", "2147483647 2 0"] {
            let expected = scratch.egret(&format!("run in.mlir --no-saturate {arguments}")).succeeded();
            assert_eq!(expected.lines().count(), functions);
            assert_eq!(
                scratch.egret(&format!("run in.mlir {arguments}")).succeeded(),
                expected,
                "seed {seed}"
            );
        }
    }
}
