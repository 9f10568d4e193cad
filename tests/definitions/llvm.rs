//! Asks LLVM for results: from its folder, or else from running the code.

use egret_codegen::Context;
use egret_rules::model::{Action, Exit, Function};
use egret_rules::{Format, Library, Scalar};

use crate::common::Scratch;
use crate::definitions::cases::{Case, type_name};

/// A function for each body, which computes `%r` of the given type. It may use `%unknown`, a `float`.
pub fn module(bodies: impl Iterator<Item = (Scalar, String)>) -> String {
    let function = |((result, body), number): ((Scalar, String), usize)| {
        let parameters = if body.contains("%unknown") { "float %unknown" } else { "" };
        format!("define {0} @f{number}({parameters}) {{\n{body}\nret {0} %r\n}}\n", type_name(result))
    };
    bodies.zip(0..).map(function).collect()
}

pub fn models(library: &Library, text: &str) -> Vec<Function> {
    let context = Context::create();
    let module = egret_codegen::read(&context, "test.ll", text.as_bytes()).unwrap();
    egret_codegen::models(&module, library).into_iter().map(|(_, model)| model.unwrap()).collect()
}

/// For each body, `None` if it is left unfolded, and `Some(None)` for poison.
pub fn folded(bodies: impl Iterator<Item = (Scalar, String)>) -> Vec<Option<Option<u128>>> {
    let arguments = ["-S", "-passes=instsimplify", "in.ll"];
    let text = Scratch::new().write("in.ll", module(bodies)).run("opt-22", &arguments).succeeded();
    let constant = |function: &Function| {
        let Exit::Return(lanes) = &function.blocks[0].exit else { return None };
        match function[lanes[0]].action {
            Action::Constant(bits) => Some(Some(bits)),
            Action::Poison => Some(None),
            _ => None,
        }
    };
    models(&egret_dialects::definitions(), &text).iter().map(constant).collect()
}

/// Whether the machine has the types, and there is one right kind of answer.
fn can_run(case: &Case) -> bool {
    let is_native = |scalar: &Scalar| {
        scalar.width() <= 64 && scalar.format().is_none_or(|it| matches!(it, Format::Single | Format::Double))
    };
    case.types.iter().chain([&case.result]).all(is_native)
        && !case.is_poison()
        && !case.operands.contains(&None)
}

fn run(cases: &[&Case]) -> Vec<u128> {
    let mut text = module(cases.iter().map(|case| (case.result, case.body())));
    text += "@format = constant [6 x i8] c\"%llx\\0A\\00\"\n";
    text += "declare i32 @printf(ptr, ...)\ndefine i32 @main() {\n";
    for (number, case) in cases.iter().enumerate() {
        let (ty, width) = (type_name(case.result), case.result.width());
        let widen = if width == 64 { "bitcast" } else { "zext" };
        text += &format!(
            "%r{number} = call {ty} @f{number}()\n%bits{number} = bitcast {ty} %r{number} to i{width}\n\
             %wide{number} = {widen} i{width} %bits{number} to i64\n\
             call i32 (ptr, ...) @printf(ptr @format, i64 %wide{number})\n"
        );
    }
    let printed =
        Scratch::new().write("in.ll", text + "ret i32 0\n}\n").run("lli-22", &["-O0", "in.ll"]).succeeded();
    printed.lines().map(|line| u128::from_str_radix(line, 16).unwrap()).collect()
}

/// The cases for which LLVM gives a result, each with it.
pub fn results_of(cases: Vec<Case>) -> Vec<(Case, Option<u128>)> {
    let mut results = folded(cases.iter().map(|case| (case.result, case.body())));
    let open: Vec<usize> =
        (0..cases.len()).filter(|&at| results[at].is_none() && can_run(&cases[at])).collect();
    let values = run(&open.iter().map(|&at| &cases[at]).collect::<Vec<_>>());
    assert_eq!(values.len(), open.len());
    open.into_iter().zip(values).for_each(|(at, bits)| results[at] = Some(Some(bits)));
    cases.into_iter().zip(results).filter_map(|(case, result)| Some((case, result?))).collect()
}
