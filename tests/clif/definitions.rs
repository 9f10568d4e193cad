//! Each op's definition gives what Cranelift's interpreter does, traps included.

use egret_clif::File;
use egret_ir::Source;
use egret_rules::{OpDef, Scalar, Value, mask};

const HELPERS: [&str; 3] = ["truth", "within", "relates"];

/// A function that takes and returns the bits of the op's values, if Cranelift has the op at these types.
fn function(name: &str, operands: &[Scalar], result: Scalar) -> Option<File> {
    let bits = |ty: Scalar| format!("i{}", ty.width());
    let head = match name.strip_prefix("fcmp_") {
        Some(condition) => format!("fcmp {condition}"),
        None if ["eq", "ne", "ult", "ule", "slt", "sle"].contains(&name) => format!("icmp {name}"),
        None if name == "iconcat" => name.to_owned(),
        None => format!("{name}.{result}"),
    };
    let list = |item: &dyn Fn(usize) -> String, between| {
        (0..operands.len()).map(item).collect::<Vec<_>>().join(between)
    };
    let text = format!(
        "function %f({}) -> {} {{\nblock0({}):\n{}\nv20 = {head} {}\nv21 = bitcast.{1} v20\nreturn v21\n}}",
        list(&|it| bits(operands[it]), ", "),
        bits(result),
        list(&|it| format!("v{it}: {}", bits(operands[it])), ", "),
        list(&|it| format!("v1{it} = bitcast.{} v{it}", operands[it]), "\n"),
        list(&|it| format!("v1{it}"), ", "),
    );
    File::parse(Source::new("op.clif", &text)).ok()
}

fn sample(random: &mut fastrand::Rng, ty: Scalar) -> u128 {
    let (width, least) = (ty.width(), 1 << (ty.width() - 1));
    let floats = [0.0, -0.0, 1.5, -2.5, -0.5, 255.5, 2147483648.0, -3e9, 1e30, f64::INFINITY, f64::NAN];
    match ty.format() {
        Some(format) => format.encode(floats[random.usize(..floats.len())]),
        None => {
            [0, 1, u128::MAX, least, least - 1, width.into(), 3, random.u128(..)][random.usize(..8)]
                & mask(width)
        }
    }
}

/// How many inputs were compared.
fn compare(op: &OpDef, operands: &[Scalar], result: Scalar) -> Option<usize> {
    let types = op.instantiate(operands, result)?;
    let (file, mut random) =
        (function(&op.name()["clif.".len()..], operands, result)?, fastrand::Rng::with_seed(1));
    let count = if op.traps() { 100 } else { 24 };
    for _ in 0..count {
        let inputs: Vec<u128> = operands.iter().map(|&it| sample(&mut random, it)).collect();
        let ours = op.fold(&types, 0, &inputs.iter().map(|&it| Value::integer(it, 0)).collect::<Vec<_>>());
        let context = format!("{} from {operands:?} to {result} on {inputs:x?}", op.name());
        let texts: Vec<String> = inputs.iter().map(|it| format!("{it:#x}")).collect();
        match file.call("f", &texts) {
            Err(reason) if reason.contains("cannot run") => return None,
            // Cranelift's back ends and its constant folder give 0 for the least number modulo -1.
            Err(reason) if op.name() == "clif.srem" && reason.contains("int_ovf") => {
                assert_eq!(ours.value.bits, 0)
            }
            Err(reason) => assert!(reason.contains("traps") && ours.undefined == 1, "{context}: {reason}"),
            Ok(theirs) => {
                let theirs = theirs[0].parse::<i128>().unwrap() as u128 & mask(result.width());
                let is_nan = |bits| op.is_math() && result.format().is_some_and(|it| it.is_nan(bits));
                assert_eq!((ours.undefined, ours.value.poison), (0, 0), "{context}");
                assert!(
                    theirs == ours.value.bits || is_nan(theirs) && is_nan(ours.value.bits),
                    "{context}: {theirs:x}"
                );
            }
        }
    }
    Some(count)
}

#[test]
fn each_op_agrees_with_the_interpreter() {
    let library = egret_clif::definitions();
    let types = ["i8", "i16", "i32", "i64", "f32", "f64"].map(|it| Scalar::named(it).unwrap());
    for (_, op) in library.ops() {
        let Some(name) = op.name().strip_prefix("clif.").filter(|it| !HELPERS.contains(it)) else { continue };
        let mut compared = 0;
        for (from, to) in types.iter().flat_map(|&from| types.map(|to| (from, to))) {
            let mut operands = vec![from; op.arity()];
            if name == "select" {
                operands[0] = Scalar::Int(8);
            }
            compared += compare(op, &operands, to).unwrap_or(0);
        }
        if name == "iconcat" {
            compared += compare(op, &[Scalar::Int(64); 2], Scalar::Int(128)).unwrap_or(0);
        }
        assert!(compared > 0, "`{name}` was never run");
    }
}
