//! Runs random MLIR functions, with and without saturation.

use crate::common::Scratch;
use egret_bench::{Recipe, mlir_module};

/// Set `EGRET_SEEDS` to a larger number for a longer hunt.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("EGRET_SEEDS").map_or(4, |count| count.parse().unwrap())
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
