//! What the tests of the text form share. The dialects' tests use it too.

use std::io::Write;
use std::process::{Command, Stdio};

use egret_ir::{Diagnostics, Module, PrintOptions, Registry, Source};

pub const GENERIC: PrintOptions = PrintOptions { generic: true, locations: false, inline_maps: false };

pub fn read(text: &str, registry: &Registry) -> Result<Module, Diagnostics> {
    let module = Module::parse(&Source::new("test.mlir", text), registry)?;
    module.verify()?;
    Ok(module)
}

/// The generic form that mlir-opt gives `text`, or its complaint.
pub fn mlir_opt(text: &str, flags: &[&str]) -> Result<String, String> {
    let (printed, complaint) = run_mlir_opt(text, flags);
    complaint.map_or(Ok(printed), Err)
}

fn run_mlir_opt(text: &str, flags: &[&str]) -> (String, Option<String>) {
    let mut child = Command::new("mlir-opt-22")
        .args(["--allow-unregistered-dialect", "--mlir-print-op-generic"])
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("mlir-opt-22 is installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (text(&output.stdout), (!output.status.success()).then(|| text(&output.stderr)))
}

/// Both printed forms must be the same module to mlir-opt, and print the same when read again.
pub fn assert_round_trip(text: &str, registry: &Registry) {
    let expected = mlir_opt(text, &[]).unwrap_or_else(|complaint| panic!("{complaint}"));
    for input in [text, &expected] {
        let module = read(input, registry).unwrap_or_else(|errors| panic!("{errors}"));
        for options in [PrintOptions::default(), GENERIC] {
            let printed = module.print(options);
            assert_eq!(mlir_opt(&printed, &[]).as_ref(), Ok(&expected), "{printed}");
            assert_eq!(read(&printed, registry).unwrap().print(options), printed);
        }
    }
}

/// Each paragraph must be refused, by mlir-opt too. Our first error must lie on the line that ends in
/// `// error: TEXT`, and contain TEXT.
pub fn assert_errors(cases: &str, registry: &Registry) {
    let cases: Vec<_> = cases.split("\n\n").collect();
    for case in &cases {
        let marked =
            case.lines().zip(1..).find_map(|(text, line)| Some((text.split_once("// error: ")?.1, line)));
        let (wanted, line) = marked.expect("each case marks its error");
        let Err(errors) = read(case, registry) else { panic!("accepted:\n{case}") };
        let error = &errors.as_slice()[0];
        assert!(error.message().contains(wanted), "{case}\n{error}");
        assert_eq!(error.line_and_column().map(|place| place.0), Some(line), "{case}\n{error}");
    }
    // Every line of mlir-opt's output that is no separator belongs to a case that it accepted.
    let (accepted, _) = run_mlir_opt(&cases.join("\n// -----\n"), &["--split-input-file"]);
    assert!(accepted.lines().all(|line| line == "// -----"), "mlir-opt accepts:\n{accepted}");
}
