//! The checks and benchmarks that are made to run elsewhere.

use super::{egret, software};
use crate::common::{Scratch, project_file};

#[test]
fn recordings_are_repeated_and_wrong_results_are_found() {
    let (scratch, device) = (Scratch::new(), software());
    for folder in ["checks", "benchmarks"] {
        std::fs::create_dir(scratch.path(folder)).unwrap();
    }
    let record = |line: &str| egret(&scratch, &format!("run --device {device} {line}")).succeeded();
    record("@scale.mlir 2 3 2.5 -3 --no-saturate --record checks/scale.recording");
    for (name, large, small) in [("chain", "67108864", "1024"), ("matmul", "4096", "8")] {
        let text = std::fs::read_to_string(project_file(&format!("bench/gpu/{name}.mlir"))).unwrap();
        scratch.write("in.mlir", text.replace(large, small));
        record(&format!("in.mlir --fast-math --rehearse --record benchmarks/{name}-small.recording"));
    }
    let replay = || egret(&scratch, &format!("devices --replay . {device}"));
    let report = replay().succeeded();
    for part in [
        "ok      scale: 1 launches, 6 values, 0 of",
        "ok      chain: 1024 floats",
        "ok      matmul: 8 square",
    ] {
        assert!(report.contains(part), "{report}");
    }

    std::fs::remove_dir_all(scratch.path("benchmarks")).unwrap();
    let recording = scratch.read("checks/scale.recording");
    let cut = &recording[..recording.len() - 4];
    scratch.write("checks/near.recording", [cut, &112.001f32.to_le_bytes()].concat());
    scratch.write("checks/far.recording", [cut, &113f32.to_le_bytes()].concat());
    scratch.write("checks/cut.recording", cut).write("checks/other.recording", "egret recording 0\n");
    let feature = recording.windows(11).position(|it| it == b"shaderInt64").unwrap();
    scratch.write(
        "checks/wide.recording",
        [&recording[..feature], b"shaderInt99", &recording[feature + 11..]].concat(),
    );
    let ran = replay();
    assert_eq!(ran.status, Some(1));
    for part in [
        "ok      near: 1 launches, 6 values, 1 of",
        "FAILED  far: after 1 launches, element 5 is 112, and not 113",
        "FAILED  cut: the recording lacks some of its data",
        "FAILED  other: this is no recording, or one of another version",
        "FAILED  wide: `scale` needs 64-bit integers",
        "2 of 6 checks passed",
    ] {
        assert!(ran.stdout.contains(part), "{}", ran.stdout);
    }
}
