//! The host's ops and their errors, on a real driver.

use super::{SCALED, egret, program, software};
use crate::common::{Ran, Scratch};

fn run(scratch: &Scratch, line: &str) -> Ran {
    egret(scratch, &format!("run {line} --no-saturate --device {}", software()))
}

#[test]
fn a_kernel_gets_its_buffers_and_scalars() {
    let scratch = Scratch::new();
    assert_eq!(run(&scratch, "@scale.mlir 2 3 2.5 -3").succeeded(), SCALED);
    assert_eq!(
        run(&scratch, "@scale.mlir 0 3 2.5 -3").succeeded(),
        "[100.0, 100.0, 100.0, 100.0, 100.0, 100.0]\n"
    );
}

#[test]
fn a_launch_on_host_memory_keeps_its_aliases() {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(program("aliases.mlir")).unwrap();
    // The compiler mirrors the first, and the runtime lends the second.
    for allocation in ["memref.alloc", "gpu.alloc host_shared "] {
        scratch.write("in.mlir", text.replace("memref.alloc", allocation));
        assert_eq!(run(&scratch, "in.mlir 0 1").succeeded(), "[0, 10, 30, 60, 100, 5]\n");
        assert_eq!(run(&scratch, "in.mlir 2 0").succeeded(), "[12, 23, 34, 45, 4, 5]\n");
    }
}

#[test]
fn views_of_any_layout_are_copied_and_filled() {
    let scratch = Scratch::new();
    for (entry, expected) in [
        ("gaps", "[6, 7]\n[10, 11]\n[1, 2, 3, -1]\n[5, 6, 7, -1]\n[9, 10, 11, -1]\n"),
        ("overlap", "[12, 11, 8, 7, 6, 5, 4, 3, 2, 1, 2, 1]\n"),
        ("fills 3", "[7, 7, 7]\n[0.5, 0.5, 0.5]\n"),
        ("fills 0", ""),
        ("large", "1\n2\n"),
    ] {
        assert_eq!(run(&scratch, &format!("@copies.mlir --entry {entry}")).succeeded(), expected, "{entry}");
    }
}

#[test]
fn what_the_device_cannot_do_is_named() {
    let scratch = Scratch::new();
    for (line, words) in [
        (
            "@scale.mlir 4294967296 1 2.5 -3",
            ["a grid of 4294967296 x 1 x 1 blocks is too large", "scale.mlir:28"],
        ),
        ("@scale.mlir 1 5000 2.5 -3", ["a block of 5000 x 1 x 1 threads is too large", "scale.mlir:28"]),
        ("@scale.mlir -1 1 2.5 -3", ["cannot be launched", "scale.mlir:28"]),
        ("@copies.mlir --entry fills 1000000000000000", ["too little memory on", "a buffer needs"]),
    ] {
        run(&scratch, line).ended(2, &words);
    }
    egret(&scratch, "run @scale.mlir 1 1 2.5 -3 --device vulkan:99")
        .ended(2, &["there is no device `vulkan:99`"]);
    let nowhere = "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json";
    egret(&scratch, &format!("{nowhere} run @scale.mlir 1 1 2.5 -3 --device vulkan"))
        .ended(2, &["no Vulkan driver"]);
    scratch.write("libvulkan.so.1", "");
    egret(&scratch, "LD_LIBRARY_PATH=. run @scale.mlir 1 1 2.5 -3 --device vulkan").ended(2, &["libvulkan1"]);
}

#[test]
fn a_wrong_use_of_a_buffer_ends_the_run_after_its_output() {
    let scratch = Scratch::new();
    for (ops, words) in [
        ("memref.store %one, %a[%n] : !t", "the host reads, writes or frees this buffer"),
        ("memref.dealloc %a : !t", "the host reads, writes or frees this buffer"),
        ("gpu.dealloc %a : !t\n gpu.dealloc %a : !t", "freed already"),
        ("gpu.dealloc %a : !t\n gpu.memset %a, %one : !t, i32", "used after its `gpu.dealloc`"),
        ("%b = memref.alloc(%n) : !t\n gpu.dealloc %b : !t", "not from `gpu.alloc`"),
        ("%b = gpu.alloc (%n) : !t\n gpu.memcpy %a, %b : !t, !t", "has the sizes [8], but its source [2]"),
    ] {
        let text = format!(
            "!t = memref<?xi32>\n func.func @main(%n: index, %m: index) {{ %one = arith.constant 1 : i32
               vector.print %one : i32\n %a = gpu.alloc (%m) : !t\n {ops}\n return }}"
        );
        let ran = run(scratch.write("wrong.mlir", text), "wrong.mlir 2 8");
        ran.ended(2, &[words, "wrong.mlir:"]);
        assert_eq!(ran.stdout, "1\n");
    }
}
