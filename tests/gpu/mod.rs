//! Programs give the CPU's results on a GPU, and their kernels pass the vendors' tools. `EGRET_SEEDS=N` makes the
//! hunts longer.

mod memory;
mod shapes;
mod traffic;

use crate::common::{Scratch, project_file};
use crate::kernels::random::{self, Kind};
use crate::kernels::seeds;

/// How far a float may be from the CPU's, relative to that. Both are printed with six digits.
const TOLERANCE: f64 = 2e-5;

#[track_caller]
fn assert_close(found: &str, expected: &str) {
    let [found, expected] = [found, expected].map(|text| text.split_whitespace().collect::<Vec<_>>());
    assert!(
        found.len() == expected.len() && !found.is_empty(),
        "{} numbers for {}",
        found.len(),
        expected.len()
    );
    for (position, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        let are_integers = [found, expected].iter().all(|it| it.parse::<i64>().is_ok());
        let [a, b] = [found, expected].map(|it| it.parse::<f64>().unwrap());
        let is_close = !are_integers && (a - b).abs() <= TOLERANCE * b.abs();
        assert!(found == expected || is_close, "number {position} is {found}, not {expected}");
    }
}

/// Runs a program of `programs/` on Vulkan, and gives its kernels to each vendor's tool.
fn check(name: &str) {
    let scratch = Scratch::new();
    scratch.write(name, std::fs::read(project_file(&format!("tests/gpu/programs/{name}"))).unwrap());
    let egret = |line: &str| scratch.egret(&format!("{line} {name}"));
    let reference = if name == "launch.mlir" { "--device interpreter" } else { "--no-kernels" };
    let ran = egret("run --device vulkan");
    assert!(
        !ran.stderr.contains("` stays on the host") && !ran.stderr.contains("nothing runs"),
        "{}",
        ran.stderr
    );
    assert_close(
        &ran.succeeded(),
        &scratch.egret(&format!("run {name} --no-saturate {reference}")).succeeded(),
    );

    egret("compile --emit ptx -o out.ptx").succeeded();
    let assembled = scratch.run("ptxas", &["-arch=sm_90", "-v", "out.ptx", "-o", "out.cubin"]);
    let spills: Vec<&str> = assembled.stderr.lines().filter(|line| line.contains("spill")).collect();
    let has_none = |line: &&str| line.contains(" 0 bytes spill stores");
    assert!(
        assembled.status == Some(0) && !spills.is_empty() && spills.iter().all(has_none),
        "{}",
        assembled.stderr
    );
    egret("compile --emit amdgcn --chip gfx90a -o out.o").succeeded();
    scratch.run("ld.lld-22", &["-shared", "--no-undefined", "out.o", "-o", "out.hsaco"]).succeeded();
    egret("compile --emit spirv -o out.spv").succeeded();
    scratch.run("spirv-val", &["--target-env", "vulkan1.1", "out.spv"]).succeeded();
}

#[test]
fn chains_broadcasts_and_transposes() {
    check("elementwise.mlir");
}

#[test]
fn reductions_and_softmax() {
    check("reductions.mlir");
}

#[test]
fn products_and_convolutions() {
    check("products.mlir");
}

#[test]
fn a_hand_written_launch() {
    check("launch.mlir");
}

#[test]
fn parallel_loops() {
    check("loops.mlir");
}

#[test]
fn buffers_between_host_and_device() {
    check("placement.mlir");
}

#[test]
fn a_toy_program() {
    check("weigh.toy");
}

#[test]
fn random_ops_agree_with_the_cpu() {
    let scratch = Scratch::new();
    for seed in seeds(2) {
        let (kind, points) =
            [(Kind::Exact, 3_000), (Kind::Product, 60_000), (Kind::Exact, 200_000)][seed as usize % 3];
        scratch.write("in.mlir", random::program(seed, 4, points, kind));
        let options = if seed % 4 == 3 { "" } else { " --no-saturate" };
        assert_eq!(
            scratch.egret(&format!("run in.mlir --device vulkan{options}")).succeeded(),
            scratch.egret("run in.mlir --no-saturate --no-kernels").succeeded(),
            "seed {seed}"
        );
    }
}

/// The interpreter would stop at an access outside a buffer, and tells of leaks.
#[test]
fn random_traffic_keeps_both_sides_in_step() {
    let scratch = Scratch::new();
    for seed in seeds(2) {
        let expected =
            scratch.write("in.mlir", traffic::program(seed)).egret("run in.mlir --device interpreter");
        scratch.egret("opt in.mlir --passes lower-to-gpu -o out.mlir").succeeded();
        let found = scratch.egret("run out.mlir --device interpreter");
        assert_eq!(
            (found.status, &*found.stderr, found.stdout),
            (Some(0), "", expected.succeeded()),
            "seed {seed}"
        );
    }
}
