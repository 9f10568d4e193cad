//! What the kernels and the host's code look like, and what the user is told.

use egret_egraph::{Engine, Target};
use egret_gpu::Limits;
use egret_ir::{Module, Source};

use super::assert_close;
use crate::common::{Scratch, project_file};

fn lowered(text: &str, passes: &str) -> (String, String) {
    let ran = Scratch::new().write("in.mlir", text).egret(&format!("opt in.mlir --passes {passes}"));
    (ran.stderr.clone(), ran.succeeded())
}

fn project_text(path: &str) -> String {
    std::fs::read_to_string(project_file(path)).unwrap()
}

fn count(text: &str, word: &str) -> usize {
    text.matches(word).count()
}

#[test]
fn a_chain_is_one_kernel_with_vectors_and_no_temporaries() {
    let (notes, text) =
        lowered(&project_text("bench/kernels/polynomial.mlir"), "linalg-bufferize,lower-to-gpu");
    let words = ["gpu.launch_func", "vector.load", "vector.store", "memref.alloc()"];
    assert_eq!((&*notes, words.map(|word| count(&text, word))), ("", [1; 4]));
}

#[test]
fn the_large_product_has_vectors_and_registers_for_its_sums() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", project_text("bench/kernels/matmul-1024.mlir").replace("1024", "4096"));
    let ptx = scratch.egret("compile in.mlir --emit ptx").succeeded();
    let counts =
        ["fma.rn.f32", "ld.shared.v4", "bar.sync", "ld.shared.b", ".local"].map(|word| count(&ptx, word));
    assert_eq!(counts, [512, 32, 2, 0, 0]);
}

/// Pretending to a tiny device gives NVIDIA's large tiles at a small size, and a grid that takes several rounds.
#[test]
fn large_tiles_and_rounds_give_the_same_products() {
    let text = project_text("tests/gpu/programs/products.mlir");
    let (start, end) = (text.find("func.func @main").unwrap(), text.find("// Whole numbers").unwrap());
    let main = "func.func @main() {\n%m = arith.constant 131 : index\n%n = arith.constant 260 : index
        %k = arith.constant 20 : index\ncall @matmul(%m, %n, %k) : (index, index, index) -> ()
        call @matmul(%n, %m, %m) : (index, index, index) -> ()\nreturn\n}\n";
    let scratch = Scratch::new();
    scratch.write("in.mlir", [&text[..start], main, &text[end..]].concat());
    let passes = "symbol-dce,gpu-map-to-launches{device=nvptx grid=4 processors=1}";
    scratch.run(crate::common::EGRET, &["opt", "in.mlir", "--passes", passes, "-o", "out.mlir"]).succeeded();
    assert_close(
        &scratch.egret("run out.mlir --no-saturate --device vulkan").succeeded(),
        &scratch.egret("run in.mlir --no-saturate --no-kernels").succeeded(),
    );
}

#[test]
fn saturation_simplifies_the_indices_of_kernels() {
    let (library, proofs) = (egret_dialects::library(), egret_dialects::proofs());
    let rules: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
    let target =
        Target::parse(&egret_dialects::target("nvptx").unwrap(), &library, egret_dialects::target).unwrap();
    let engine = Engine::new(&library, &rules).with_costs(&target);
    let divisions = |engine| {
        let source = Source::new("indices.mlir", include_str!("indices.mlir"));
        let mut module = Module::parse(&source, egret_dialects::registry()).unwrap();
        assert_eq!(egret_gpu::lower(&mut module, &Limits::NVPTX, engine).unwrap(), []);
        ["arith.divui", "arith.remui"].map(|op| count(&module.to_string(), op))
    };
    assert_eq!([divisions(None), divisions(Some(&engine))], [[1, 1], [0, 0]]);
}

/// Prints 1 at each copy to the device, and 2 at each copy from it.
fn copies(text: &str) -> String {
    let mark = |line: &str| match line.trim_start().starts_with("gpu.memcpy") {
        true => format!("%mark = arith.constant MARK : i32\nvector.print %mark : i32\n{line}\n"),
        false => format!("{line}\n"),
    };
    let marked: String = lowered(text, "lower-to-gpu").1.lines().map(mark).collect();
    let marked = marked.replacen("MARK", "2", 1).replacen("MARK", "1", 1);
    let ran = Scratch::new().write("in.mlir", marked).egret("run in.mlir --no-saturate --device interpreter");
    assert_eq!(ran.stderr, "");
    ran.succeeded().replace('\n', " ")
}

#[test]
fn data_is_copied_only_when_the_other_side_has_written() {
    assert_eq!(copies(include_str!("steps.mlir")), "1 2 80 2 10240 10240 ");
}

#[test]
fn what_stays_on_the_host_is_told() {
    let fill = |ty: &str| {
        format!(
            "func.func @f(%x: {ty}, %m: memref<8x{ty}>) {{\nlinalg.fill ins(%x : {ty}) outs(%m : memref<8x{ty}>)\nreturn\n}}"
        )
    };
    let (notes, text) = lowered(&fill("bf16"), "lower-to-gpu");
    let words = [
        "note: `linalg.fill` stays on the host: kernels have no type `bf16`",
        "in.mlir:2:1",
        "note: nothing runs",
    ];
    assert!(words.iter().all(|word| notes.contains(word)) && text.contains("linalg.fill"), "{notes}");
    let printing = "func.func @f() {\nscf.forall (%i) in (4) {\nvector.print %i : index\n}\nreturn\n}";
    assert!(lowered(printing, "lower-to-gpu").0.contains("a kernel cannot hold its `vector.print`"));
    assert_eq!(lowered(&fill("f16"), "lower-to-gpu").0, "");
}

#[test]
fn a_memref_that_cannot_be_followed_is_an_error_at_its_op() {
    let text = "gpu.module @m {\ngpu.func @k(%a: memref<4xi32>, %b: memref<4xi32>, %c: i1, %i: index, %x: i32) kernel {
        %m = arith.select %c, %a, %b : memref<4xi32>\nmemref.store %x, %m[%i] : memref<4xi32>\ngpu.return\n}\n}";
    let ran = Scratch::new().write("in.mlir", text).egret("opt in.mlir --passes gpu-flatten-kernels");
    ran.ended(2, &["cannot go through `arith.select`", "in.mlir:3:"]);
}
