//! Pipelines, arguments, e-graphs, experiments and CLIF's run lines.

use egret_dialects::runner::{parse_float, parse_integer};
use egret_extract::{Budget, Extractor, Greedy, Serialized};
use egret_ir::{FloatFormat, Module};
use egret_passes::{Pipeline, Settings};

use super::samples::{files, quoted, without};
use super::{fuzz, fuzz_prepared, placed, source};
use crate::common::{Scratch, project_file};

/// A pipeline that is accepted is run, since its options may be extreme.
#[test]
fn pipelines() {
    const PROGRAM: &str = "func.func @f(%m: memref<8x8xi32>, %v: i32) {
      affine.for %i = 0 to 8 { affine.for %j = 0 to 8 { affine.store %v, %m[%i, %j] : memref<8x8xi32> } }
      return }";
    let texts = [files("tests/cases tests/ladder", ".mlir"), files("docs", ".md")].concat();
    let starts = texts
        .iter()
        .flat_map(|text| ["--passes ", "PASSES: ", "-pipeline="].map(|it| text.split(it).skip(1)));
    let samples = starts
        .flatten()
        .filter_map(|rest| Some(rest.lines().next()?.split('\'').find(|it| !it.is_empty())?.to_owned()));
    fuzz("pipeline", 300, samples.collect(), |text| {
        let Some(pipeline) = placed(Pipeline::parse(text, egret_dialects::passes())) else { return false };
        let mut module = Module::parse(&source(PROGRAM), egret_dialects::registry()).unwrap();
        if let Err(errors) = pipeline.run(&mut module, Settings::default()) {
            assert!(!errors.to_string().contains("left the module invalid"), "{errors}");
        }
        true
    });
}

#[test]
fn arguments_of_run() {
    let samples =
        ["0", "-128", "255", "0x7f", "-0x80", "true", "+17", "1.5", "-2.5e-3", "inf", "nan", "65504"];
    fuzz("argument", 500, samples.map(str::to_owned).to_vec(), |word| {
        for width in [1, 8, 64, 127, 128] {
            let Ok(bits) = parse_integer(word, width) else { continue };
            assert_eq!(parse_integer(&bits.to_string(), width), Ok(bits));
            assert!(word.parse::<i128>().ok().is_none_or(|it| it as u128 & egret_rules::mask(width) == bits));
        }
        let formats = [FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32, FloatFormat::F64];
        formats.into_iter().filter(|&format| parse_float(word, format).is_ok()).count() > 0
    });
}

#[test]
fn serialized_egraphs() {
    let scratch = Scratch::new();
    let [term, rules] =
        ["sexp", "rules"].map(|ending| project_file(&format!("examples/terms/intro.{ending}")));
    scratch.egret(&format!("saturate {term} --rules {rules} --trust --dump-egraph g.json")).succeeded();
    fuzz("egraph", 300, vec![String::from_utf8(scratch.read("g.json")).unwrap()], |text| {
        let graph = match Serialized::from_json(text.as_bytes()) {
            Ok(graph) => graph,
            Err(error) => {
                assert!(
                    ["line ", "node ", "root"].iter().any(|it| error.to_string().contains(it)),
                    "no place: {error}"
                );
                return false;
            }
        };
        drop(Greedy.extract(graph.problem(), &mut Budget::work(100_000)));
        // A class whose nodes are all subsumed cannot be written.
        if !text.contains("true") {
            let json = graph.to_json();
            let again = Serialized::from_json(json.as_bytes())
                .unwrap_or_else(|error| panic!("not read back: {error}"));
            assert_eq!(again.to_json(), json);
        }
        true
    });
}

/// Only the plan is made; no cell runs.
#[test]
fn experiment_files() {
    let option = |name| clap::Arg::new(name).long(name);
    let options = [
        "rules",
        "target",
        "extractor",
        "scheduler",
        "iter-limit",
        "node-limit",
        "work-limit",
        "timeout",
        "refinements",
        "no-default-rules",
        "only-rules",
        "disable-rules",
    ];
    let command = |name| clap::Command::new(name).args(options.map(option));
    let cli = clap::Command::new("egret")
        .subcommands(["opt", "extract", "saturate", "verify", "validate"].map(command));
    fuzz_prepared("experiment", 200, files("experiments", "experiment.toml"), move |sample| {
        let (scratch, cli) = (Scratch::new(), cli.clone());
        scratch.write("in.ll", "");
        let check = move |text: &str| {
            // A pattern from the root would search the whole machine.
            if text.lines().any(|line| line.contains("inputs") && line.contains(['/', '*'])) {
                return false;
            }
            match egret_experiments::Plan::new(&scratch.write("e.toml", text).path("e.toml"), None, &cli) {
                Err(errors) => {
                    assert!(errors.to_string().contains("e.toml"), "no place: {errors}");
                    false
                }
                Ok(_) => true,
            }
        };
        (format!("inputs = [\"in.ll\"]\n{}", without("inputs", &without("#", sample))), Box::new(check))
    });
}

#[test]
fn clif_with_run_lines() {
    let samples = [files("examples", ".clif"), quoted("tests/clif/functions.rs", "function %")].concat();
    fuzz("clif", 300, samples, |text| {
        egret_clif::File::recognises(text);
        let file = placed(egret_clif::File::parse(source(text)));
        file.inspect(|file| drop(file.run_lines(Some(1000)))).is_some()
    });
}
