//! Kernels give the bits that the interpreter and plain loops give. `EGRET_SEEDS=N` makes the hunt longer.

mod random;

use crate::common::{Scratch, project_file};
use egret_ir::{Module, Source};
use egret_kernels::{Cpu, Kernels, Options};

const CPUS: [Cpu; 3] = [Cpu::X86V4, Cpu::X86V3, Cpu::X86V1];

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("EGRET_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// The interpreter runs the kernels too, so it would catch a load outside a buffer.
#[test]
fn random_ops_agree_with_the_interpreter() {
    let scratch = Scratch::new();
    for seed in seeds(3) {
        let text = random::program(seed, 10, 400);
        let expected = scratch.write("in.mlir", &text).egret("run in.mlir --device interpreter").succeeded();
        assert_eq!(scratch.egret("run in.mlir --no-saturate -j1").succeeded(), expected, "seed {seed}");
        let mut module = Module::parse(&Source::new("in.mlir", &text), egret_dialects::registry()).unwrap();
        let kernels = Kernels::outline(&mut module, Options::new(CPUS[seed as usize % 3])).unwrap();
        kernels.define(&mut module).unwrap();
        let text = module.to_string();
        assert!(text.contains("vector.load"), "seed {seed}");
        let found = scratch.write("out.mlir", text).egret("run out.mlir --device interpreter").succeeded();
        assert_eq!(found, expected, "seed {seed}");
    }
}

/// These are large enough for panels, blocks and threads.
#[test]
fn large_random_ops_agree_with_plain_loops() {
    let scratch = Scratch::new();
    for seed in seeds(2) {
        scratch.write("in.mlir", random::program(seed, 8, [3_000_000, 60_000, 9_000][seed as usize % 3]));
        let cpu = if cfg!(target_arch = "x86_64") && seed % 4 == 1 { "x86-64" } else { "native" };
        assert_eq!(
            scratch.egret(&format!("run in.mlir --no-saturate -j3 --cpu {cpu}")).succeeded(),
            scratch.egret("run in.mlir --no-saturate --no-kernels").succeeded(),
            "seed {seed}"
        );
    }
}

#[test]
fn objects_with_threads_link_with_libc_alone() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", include_str!("threads.mlir"));
    let text = scratch.egret("compile in.mlir --no-saturate").succeeded();
    for name in ["@egret.loop.0(", "@egret.loop.1(", "@egret.kernel.0.part(", "@sched_getaffinity("] {
        assert!(text.contains(name), "{name}");
    }
    assert!(!text.contains("@egret.loop.2("), "a loop that calls stays in order");
    let expected = scratch.egret("run in.mlir --no-saturate --no-kernels --entry check").succeeded();
    assert_eq!(scratch.egret("run in.mlir -j5 --entry check").succeeded(), expected);
    scratch.egret("compile in.mlir --no-saturate -o in.o").succeeded();
    let main = "#include <stdio.h>\nlong check(void);\nint main(void) { printf(\"%ld\\n\", check()); }";
    scratch.write("main.c", main).run("cc", &["main.c", "in.o", "-pthread", "-o", "program"]).succeeded();
    assert_eq!(scratch.run(scratch.path("program").to_str().unwrap(), &[]).succeeded(), expected);
}

#[test]
fn options_choose_the_instructions() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", std::fs::read(project_file("bench/kernels/matmul-1024.mlir")).unwrap());
    let has = |options: &str, words: [&str; 3]| {
        let text = scratch
            .egret(&format!("compile in.mlir --no-saturate --emit asm --triple {options}"))
            .succeeded();
        words.map(|word| text.contains(word))
    };
    let words = ["zmm", "vfmadd", "pthread_create"];
    assert_eq!(has("x86_64-linux-gnu --cpu x86-64-v4 --fast-math -j2", words), [true, true, true]);
    assert_eq!(has("x86_64-linux-gnu --cpu x86-64-v4 -j1", words), [true, false, false]);
    assert_eq!(has("x86_64-linux-gnu --no-kernels", ["mulps", "mulss", "pthread"]), [false, true, false]);
    assert_eq!(has("aarch64-linux-gnu", [".4s", "fmla", "pthread_create"]), [true, false, true]);
    scratch.egret("compile in.mlir --triple aarch64-linux-gnu --cpu x86-64-v3").ended(2, &["no processor"]);
}

#[test]
fn bytes_are_computed_in_16_bits_only_where_they_fit() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", include_str!("bytes.mlir"));
    let expected = [257, 258].map(|factor| format!("{}\n", (0..256).map(|x| (x * factor) >> 9).sum::<u32>()));
    assert_eq!(scratch.egret("run in.mlir --no-saturate").succeeded(), expected.concat());
    let text = scratch.egret("compile in.mlir --no-saturate").succeeded();
    assert!(text.lines().any(|line| line.contains("lshr <") && line.contains("x i16>")));
}
