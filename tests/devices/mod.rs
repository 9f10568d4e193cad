//! The runtime for GPUs: on Mesa's software driver for Vulkan, and on a mock of CUDA's.

mod cuda;
mod replay;
mod vulkan;

use crate::common::{EGRET, Ran, Scratch, project_file};

fn program(name: &str) -> String {
    project_file(&format!("tests/devices/{name}"))
}

/// `line` is split at spaces, and may start with variables. `@name` is a file of this folder.
fn egret(scratch: &Scratch, line: &str) -> Ran {
    let is_variable = |word: &String| word.contains('=');
    let file = |word: &str| word.strip_prefix('@').map_or_else(|| word.to_owned(), program);
    let mut words: Vec<String> = line.split(' ').map(file).collect();
    words.insert(words.iter().take_while(|word| is_variable(word)).count(), EGRET.to_owned());
    scratch.run("env", &words.iter().map(String::as_str).collect::<Vec<_>>())
}

/// `vulkan:N` for the software driver, whatever else the machine has.
fn software() -> &'static str {
    static NAME: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let list = Scratch::new().egret("devices").succeeded();
        let line =
            list.lines().find(|line| line.contains(": software, ")).expect("scripts/setup installs it");
        line.split(' ').next().unwrap().to_owned()
    });
    &NAME
}

const SCALED: &str = "[99.5, 102.0, 104.5, 107.0, 109.5, 112.0]\n";

#[test]
fn options_that_do_not_go_together_are_refused() {
    let scratch = Scratch::new();
    scratch.write("f.ll", "define i32 @main() { ret i32 0 }").write("f.mlir", "func.func @main() { return }");
    for (line, words) in [
        ("run f.mlir --device metal", "expected cpu, interpreter, vulkan, cuda"),
        ("run f.mlir --device cuda:x", "such as cuda:1"),
        ("run f.ll --device vulkan", "not of LLVM IR"),
        ("run @scale.mlir 1 1 2.5 -3", "has no code for the CPU"),
        ("compile f.mlir --chip sm_80", "`--chip` is for"),
        ("compile f.mlir --emit spirv --triple aarch64", "`--triple` does not go"),
        ("compile f.mlir --emit spirv", "no kernel to write"),
        ("compile @scale.mlir --emit ptx --chip gfx90a", "gfx90a"),
    ] {
        egret(&scratch, &format!("{line} --no-saturate")).ended(2, &[words]);
    }
}

#[test]
fn the_form_and_the_chip_are_those_asked_for() {
    let scratch = Scratch::new();
    scratch.write("f.mlir", "func.func @f(%x: i32) -> i32 { return %x : i32 }");
    for (line, file, part) in [
        ("@scale.mlir --chip sm_80", "a.ptx", &b".target sm_80"[..]),
        ("f.mlir --chip sm_75", "b.ptx", b".target sm_75"),
        ("@scale.mlir", "a.spv", b"\x03\x02\x23\x07"),
        ("@scale.mlir --emit amdgcn", "a.o", b"\x7fELF"),
        ("@scale.mlir --emit amdgcn --chip gfx1100", "a.s", b"amdhsa--gfx1100"),
    ] {
        egret(&scratch, &format!("compile {line} --no-saturate -o {file}")).succeeded();
        assert!(scratch.read(file).windows(part.len()).any(|it| it == part), "{line}");
    }
}
