//! Modules from clang and rustc go through `egret opt` and still behave the same.

use crate::common::{Scratch, project_file};

/// Optimises `in.ll` into `out.ll`, which must differ, and runs both.
fn behaves_the_same(scratch: &Scratch, libraries: &[&str]) -> String {
    scratch.egret("opt in.ll -o out.ll").succeeded();
    assert_ne!(scratch.read("out.ll"), scratch.egret("opt in.ll --passes=").succeeded().as_bytes());
    scratch.run("opt-22", &["-passes=verify", "-disable-output", "out.ll"]).ended(0, &[]);
    let [before, after] = [("in.ll", "-O0"), ("out.ll", "-O2")].map(|(file, level)| {
        scratch.run("clang++-22", &[&[level, "-w", file, "-o", "program"], libraries].concat()).succeeded();
        scratch.run(scratch.path("program").to_str().unwrap(), &[]).succeeded()
    });
    assert_eq!(before, after);
    after
}

#[test]
fn cpp_with_exceptions_and_debug_info() {
    let (scratch, source) = (Scratch::new(), project_file("tests/programs/exceptions.cpp"));
    let options =
        ["-g", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", &source, "-o", "raw.bc"];
    scratch.run("clang++-22", &options).succeeded();
    for passes in ["-passes=verify", "-passes=sroa,simplifycfg", "-passes=cgscc(inline),function(sroa)"] {
        scratch.run("opt-22", &[passes, "-S", "raw.bc", "-o", "in.ll"]).succeeded();
        let output = behaves_the_same(&scratch, &[]);
        assert!(output.contains("range: scale") && output.contains("other at"));
        let [before, after] = ["in.ll", "out.ll"].map(|name| String::from_utf8(scratch.read(name)).unwrap());
        for kept in ["#dbg_", "landingpad", " invoke ", "distinct !DISubprogram"] {
            assert!(
                before.contains(kept) && before.matches(kept).count() == after.matches(kept).count(),
                "{kept}"
            );
        }
    }
}

#[test]
fn rust_with_panics_and_debug_info() {
    let (scratch, source) = (Scratch::new(), project_file("tests/programs/collections.rs"));
    let folder = scratch.run("rustc", &["--print", "target-libdir"]).succeeded();
    let files =
        std::fs::read_dir(folder.trim()).unwrap().map(|file| file.unwrap().path().display().to_string());
    let std = files.into_iter().find(|file| file.contains("/libstd-") && file.ends_with(".so")).unwrap();
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        scratch
            .run(
                "rustc",
                &[
                    "--edition=2024",
                    "-g",
                    level,
                    "-Ccodegen-units=1",
                    "--emit=llvm-ir",
                    &source,
                    "-o",
                    "in.ll",
                ],
            )
            .succeeded();
        let output = behaves_the_same(&scratch, &[&std, &format!("-Wl,-rpath,{}", folder.trim())]);
        assert!(output.contains("None") && output.contains("Some"));
    }
}

/// Runs the commands of the README's walk-through, and compares what it says they print.
#[test]
fn the_readme_is_true() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(project_file("examples"), scratch.path("examples")).unwrap();
    let mut commands = 0;
    for block in readme.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("egret() {{ '{}' \"$@\"; }}; exec 2>&1; {command}", crate::common::EGRET);
            assert_eq!(scratch.run("sh", &["-c", &script]).stdout.trim(), expected.trim(), "{command}");
            commands += 1;
        }
    }
    assert!(commands >= 6);
}

/// Translates `in.ll` to the dialect and back, also through the generic passes, and runs all three.
fn survives_the_dialect(scratch: &Scratch) -> String {
    scratch.egret("translate in.ll -o in.mlir").succeeded();
    scratch.run("mlir-opt-22", &["in.mlir"]).succeeded();
    scratch.egret("translate in.mlir -o back.ll").succeeded();
    scratch.egret("opt in.ll -inline -cse -licm -symbol-dce -o passed.ll").succeeded();
    let [before, back, passed] = ["in.ll", "back.ll", "passed.ll"].map(|file| {
        scratch.run("clang++-22", &["-w", file, "-o", "program"]).succeeded();
        scratch.run(scratch.path("program").to_str().unwrap(), &[]).succeeded()
    });
    assert_eq!([&back, &passed], [&before; 2]);
    before
}

#[test]
fn a_program_runs_with_its_own_operator_delete() {
    let (scratch, source) = (Scratch::new(), project_file("tests/programs/own-allocator.cpp"));
    for level in ["-O0", "-O2"] {
        scratch.run("clang++-22", &[level, "-S", "-emit-llvm", &source, "-o", "in.ll"]).succeeded();
        assert_eq!(scratch.egret("run in.ll").succeeded(), "1000\n");
    }
}

#[test]
fn c_and_cpp_go_through_the_llvm_dialect() {
    let scratch = Scratch::new();
    for (file, level, word) in
        [("ordinary.c", "-O0", "done"), ("ordinary.c", "-O2", "done"), ("exceptions.cpp", "-O1", "other at")]
    {
        let source = project_file(&format!("tests/programs/{file}"));
        scratch.run("clang-22", &[level, "-g", "-S", "-emit-llvm", &source, "-o", "in.ll"]).succeeded();
        assert!(survives_the_dialect(&scratch).contains(word));
    }
}
