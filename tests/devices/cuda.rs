//! What Egret asks of CUDA's driver, and what it makes of the answers.

use super::{SCALED, egret, program, software};
use crate::common::Scratch;

#[test]
fn the_driver_is_called_in_order_and_its_failures_are_named() {
    let scratch = Scratch::new();
    let build =
        |source, more: &[&str]| scratch.run("cc", &[&["-shared", "-fPIC", &program(source)], more].concat());
    let run = |line: &str| egret(&scratch, &format!("LD_LIBRARY_PATH=. {line}"));
    let scale = |failure: &str, device| {
        run(&format!("MOCK={failure} run @scale.mlir 2 3 2.5 -3 --no-saturate --device {device}"))
    };

    scratch.write("libcuda.so.1", "");
    scale("", "cuda").ended(2, &["no CUDA driver"]);
    assert!(run("devices").succeeded().contains("cuda         (no CUDA driver"));

    build("mock_cuda.c", &["-o", "libcuda.so.1"]).succeeded();
    assert!(run("devices").succeeded().ends_with("cuda:1       Mock B: discrete GPU, 64 MiB, sm_86\n"));
    let ran = scale("", "cuda:1");
    let calls: Vec<&str> = ran.stderr.lines().map(|line| line.trim_start_matches("mock: ")).collect();
    let expected = "retain 1; load sm_86; allocate 32; allocate 32; upload 24; fill 6; launch scale 2,1,1 3,1,1 0; \
                    download 24; free; free; release 1";
    assert_eq!(calls.join("; "), expected);
    assert_eq!(ran.succeeded(), SCALED);

    scale("", "cuda:2").ended(2, &["there is no device `cuda:2`; the last is `cuda:1`"]);
    scale("no-device", "cuda").ended(2, &["no CUDA device"]);
    scale("out-of-memory", "cuda")
        .ended(2, &["too little memory on Mock A: a buffer needs 24 bytes", "scale.mlir:24"]);
    scale("bad-ptx", "cuda")
        .ended(2, &["PTX of `scale`", "CUDA_ERROR_INVALID_PTX", "line 7: no such instruction"]);
    scale("fault", "cuda").ended(2, &["`scale` or a kernel before it failed", "CUDA_ERROR_ILLEGAL_ADDRESS"]);

    // What is recorded with Vulkan runs with CUDA.
    for folder in ["checks", "benchmarks"] {
        std::fs::create_dir(scratch.path(folder)).unwrap();
    }
    let record = |line: &str| run(&format!("run --no-saturate --device {} {line}", software())).succeeded();
    record("@scale.mlir 2 3 2.5 -3 --record checks/scale.recording");
    record("@product.mlir --rehearse --record benchmarks/matmul-large.recording");
    for file in ["libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"] {
        scratch.write(file, "");
    }
    let report = run("devices --replay .").stdout;
    assert!(
        report.contains("1 of 1 checks passed") && report.contains("not compared: cuBLAS is absent"),
        "{report}"
    );
    build("mock_cublas.c", &["-o", "libcublas.so.12", "-L.", "-l:libcuda.so.1"]).succeeded();
    let report = run("devices --replay .").stdout;
    assert!(report.contains("ok      matmul: 4 square") && report.contains("the target of 50%"), "{report}");
}
