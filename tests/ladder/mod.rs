//! Takes each program of `tests/ladder` down the ladder. Every rung must print what MLIR's own tools print
//! for the program as it is written: under those tools, under `egret run` and under the interpreter.
//!
//! Each line `// PASSES: a,b` adds a rung: the program after those passes. `LADDER=matmul` picks programs by a
//! part of their name. Starting a process costs more than any of these programs, so the library does what it can.

mod conversions;
mod faults;
mod runner;
mod upstream;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::common::{Ran, Scratch, project_file};
use egret_codegen::{Context, Format};
use egret_dialects::Interpreted;
use egret_ir::{Module, Source};
use egret_passes::{Pipeline, Settings};
use egret_rules::Library;
use rayon::prelude::*;

const FEWEST_PROGRAMS: usize = 30;

/// Each rung, the one that it is made from, and the passes between them.
const RUNGS: [(&str, &str, &str); 5] = [
    ("bufferized", "written", "linalg-bufferize"),
    ("affine", "bufferized", "convert-linalg-to-affine-loops"),
    ("scf", "bufferized", "convert-linalg-to-loops,lower-affine,convert-vector-to-scf"),
    ("cf", "scf", "convert-scf-to-cf"),
    ("llvm", "cf", "lower-to-llvm"),
];

/// A well-known way down, which has no pass for `math`, `ub` or `vector`.
const TUTORIAL: &str = "linalg-bufferize,convert-linalg-to-affine-loops,lower-affine,convert-scf-to-cf,\
    convert-cf-to-llvm,convert-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,\
    reconcile-unrealized-casts";

type Checked<T = ()> = Result<T, String>;

/// What a command printed. It must succeed, and have no complaint.
fn output(what: &str, ran: Ran) -> Checked<String> {
    match ran {
        Ran { status: Some(0), stdout, stderr } if stderr.is_empty() => Ok(stdout),
        Ran { status, stderr, .. } => Err(format!("{what} ended with {status:?}:\n{stderr}")),
    }
}

fn parse(name: &str, text: &str) -> Checked<Module> {
    let module =
        Module::parse(&Source::new(name, text), egret_dialects::registry()).map_err(|it| it.to_string())?;
    module.verify().map_err(|errors| errors.to_string())?;
    Ok(module)
}

fn transform(name: &str, text: &str, passes: &str) -> Checked<String> {
    let mut module = parse(name, text)?;
    let pipeline = Pipeline::parse(passes, egret_dialects::passes()).map_err(|error| error.to_string())?;
    pipeline.run(&mut module, Settings::default()).map_err(|errors| format!("`{passes}`: {errors}"))?;
    Ok(module.to_string())
}

/// What `main` prints, and what it leaves.
fn interpret(name: &str, text: &str) -> Checked<(String, Interpreted)> {
    static DEFINITIONS: LazyLock<Library> = LazyLock::new(egret_dialects::definitions);
    let (mut printed, arguments): (_, [&str; 0]) = (Vec::new(), []);
    let left = egret_dialects::interpret(&parse(name, text)?, &DEFINITIONS, "main", &arguments, &mut printed);
    Ok((String::from_utf8_lossy(&printed).into_owned(), left.map_err(|error| error.to_string())?))
}

/// `printMemref` shows an address, which differs from run to run.
fn without_addresses(printed: &str) -> String {
    let mut parts = printed.split("base@ = ");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.trim_start_matches(char::is_alphanumeric))).collect()
}

/// The name and the text of each rung. A rung that is the same as an earlier one is listed all the same.
fn rungs(source: &str) -> Checked<Vec<(String, String)>> {
    let mut rungs = vec![("written".to_owned(), parse("source", source)?.to_string())];
    let own = source.lines().filter_map(|line| line.strip_prefix("// PASSES:")).zip(1..);
    let own = own.map(|(passes, number)| (format!("transformed-{number}"), "written", passes.trim()));
    for (name, from, passes) in own.chain(RUNGS.map(|(name, from, passes)| (name.to_owned(), from, passes))) {
        let earlier = &rungs.iter().find(|rung| rung.0 == from).unwrap().1;
        rungs.push((name, transform(from, earlier, passes)?));
    }
    Ok(rungs)
}

fn llvm_ir(lowered: &str) -> Checked<Vec<u8>> {
    let context = Context::create();
    let module =
        egret_codegen::lower(&context, parse("llvm", lowered)?).map_err(|errors| errors.to_string())?;
    egret_codegen::emit(&module, Format::Llvm, None).map_err(|error| error.to_string())
}

fn climb(path: &Path) -> Checked {
    let (source, scratch) = (std::fs::read_to_string(path).unwrap(), Scratch::new());
    let mut rungs = rungs(&source)?;
    let text_of = |name| &rungs.iter().find(|rung| rung.0 == name).unwrap().1;
    scratch.write("lowered.ll", llvm_ir(text_of("llvm"))?);
    let suits_tutorial = !["math.", "ub.", "vector."].iter().any(|dialect| text_of("scf").contains(dialect));
    let mut seen = std::collections::HashSet::new();
    rungs.retain(|rung| seen.insert(rung.1.clone()));

    let mut runs = Vec::new();
    for (name, text) in &rungs {
        let (printed, left) = interpret(name, text)?;
        if let Some(leak) = left.leaks.first() {
            return Err(leak.to_string());
        }
        runs.push((format!("the interpreter on `{name}`"), printed));
        let line = format!("run {name}.mlir --jobs 1");
        runs.push((line.clone(), output(&line, scratch.write(&format!("{name}.mlir"), text).egret(&line))?));
    }
    let line = "run lowered.ll --no-saturate";
    runs.push((line.to_owned(), output(line, scratch.egret(line))?));

    if suits_tutorial {
        rungs.push(("tutorial".to_owned(), transform("source", &source, TUTORIAL)?));
    }
    rungs.insert(0, ("source".to_owned(), source));
    let theirs = upstream::run_all(&scratch, &rungs)?;
    let expected = without_addresses(&theirs[0]);
    if expected.is_empty() {
        return Err("it prints nothing".into());
    }
    runs.extend(rungs.iter().map(|rung| format!("mlir-runner on `{}`", rung.0)).zip(theirs));
    match runs.into_iter().find(|run| without_addresses(&run.1) != expected) {
        Some((what, printed)) => {
            Err(format!("{what} printed\n{printed}\nbut the program prints\n{expected}"))
        }
        None => Ok(()),
    }
}

#[test]
fn every_rung_of_every_program_prints_the_same() {
    let files = std::fs::read_dir(project_file("tests/ladder")).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|it| it == "mlir")).collect();
    programs.sort();
    assert!(programs.len() >= FEWEST_PROGRAMS, "only {} programs", programs.len());
    let wanted = std::env::var("LADDER").unwrap_or_default();
    programs.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&wanted));
    assert!(!programs.is_empty(), "no program is called like `{wanted}`");
    let failure = |path: &PathBuf| climb(path).err().map(|problem| format!("{}: {problem}", path.display()));
    let failures: Vec<String> = programs.par_iter().with_max_len(1).filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// MLIR writes to both here, so it cannot be the oracle.
#[test]
fn two_results_that_are_one_buffer_stay_two_tensors() {
    let text = "func.func private @twice(%t: tensor<1xi64>) -> (tensor<1xi64>, tensor<1xi64>) {
          return %t, %t : tensor<1xi64>, tensor<1xi64>
        }
        func.func @main() {
          %c0 = arith.constant 0 : index
          %old = arith.constant 1 : i64
          %new = arith.constant 2 : i64
          %first = tensor.from_elements %old : tensor<1xi64>
          %a, %b = call @twice(%first) : (tensor<1xi64>) -> (tensor<1xi64>, tensor<1xi64>)
          %changed = tensor.insert %new into %a[%c0] : tensor<1xi64>
          %x = tensor.extract %changed[%c0] : tensor<1xi64>
          %y = tensor.extract %b[%c0] : tensor<1xi64>
          vector.print %x : i64
          vector.print %y : i64
          return
        }";
    for (name, text) in rungs(text).unwrap() {
        assert_eq!(interpret(&name, &text).unwrap().0, "2\n1\n", "{name}");
    }
}
