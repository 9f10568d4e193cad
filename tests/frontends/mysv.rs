use crate::common::{Scratch, project_file};
use crate::frontends::{example, refuses, run};

#[test]
fn operators_have_verilogs_widths() {
    // With a = 200, b = 100 and z = 0, all of 8 bits.
    let cases: [(&str, u64); 26] = [
        ("a + b", 44),
        ("a + b + 0", 300),
        ("(a + b) >> 1", 22),
        ("{1'b0, a} + b", 300),
        ("b - a", 156),
        ("-b", 156),
        ("~a", 55),
        ("~a + 0", 0xffff_ff37),
        ("a * 8'd2 + 8'h1", 145),
        ("a / b + a % 8'd7", 6),
        ("a / z + a % z", 0),
        ("a << b", 0),
        ("a << 1", 144),
        ("a >> 9'h100", 0),
        ("a > b == 1", 1),
        ("a + b < b", 1),
        ("a & b | 8'o3 ^ 8'b1_0", 65),
        ("a ~^ b", 83),
        ("{&a, |a, ^a, ~&a, ~|z, ~^a, !a}", 0b0111100),
        ("a && z || b", 1),
        ("z ? a : b ? 4'd9 : a", 9),
        ("{a[7:6], b[2], {2{2'b01}}}", 0b1110101),
        ("{8{a}}", 0xc8c8_c8c8_c8c8_c8c8),
        ("'hffffffff + 1", 0),
        ("5_000_000_000 + a", 5_000_000_200),
        ("r0 + r1", 344),
    ];
    let body: String =
        cases.iter().zip(0..).map(|((text, _), it)| format!("assign r{it} = {text};\n")).collect();
    let expected: String = cases.iter().map(|case| format!("{}\n", case.1)).collect();
    let scratch = Scratch::new();
    scratch.write("open.mysv", format!("input [7:0] a, b, z;\n{body}"));
    assert_eq!(run(&scratch, "open.mysv 200 100 0"), expected);
    scratch.write("closed.mysv", format!("assign a = 8'd200, b = 8'd100, z = 8'd0;\n{body}"));
    assert_eq!(scratch.egret("run closed.mysv").succeeded(), format!("200\n100\n0\n{expected}"));
    let folded = scratch.egret("opt closed.mysv --emit mlir").succeeded();
    assert_eq!(folded.matches("arith.").count(), folded.matches("arith.constant").count(), "{folded}");
}

#[test]
fn errors_have_their_place() {
    refuses(
        "in.mysv",
        "",
        &[
            ("assign a = 1;\nassign b = a + c;", "2:16", "`c` is unknown"),
            ("assign a = a;", "1:12", "`a` is unknown"),
            ("assign a = 1;\nassign a = 2;", "2:8", "`a` is already defined"),
            ("input a; assign a = 1;", "1:17", "already defined"),
            ("output a;", "1:8", "never assigned"),
            ("assign a = 4'd16;", "1:12", "does not fit"),
            ("assign a = 4'b2;", "1:12", "base 2"),
            ("input [3:0] a; assign b = a[4];", "1:27", "[3:0]"),
            ("assign a = {3{1}};", "1:12", "64 bits"),
            ("assign a = ; assign b 1;", "1:23", "expected an expression"),
            (&format!("assign a = {}1;", "-(".repeat(9999)), "1:", "nests"),
        ],
    );
}

#[test]
fn the_tutorial_is_true() {
    let read = |path: &str| std::fs::read_to_string(project_file(path)).unwrap();
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["lex", "tree", "parse", "emit"].map(|name| read(&format!("frontends/src/mysv/{name}.rs")));
    assert!(files.iter().all(|text| !text.contains("crate::frontends::")), "it uses only what is public");
    let sources = squeeze(&(files.concat() + &read("tests/frontends/mysv.rs") + &example("average.mysv")));
    let tutorial = read("docs/your-own-language.md");
    for block in ["```rust\n", "```verilog\n"].iter().flat_map(|fence| tutorial.split(fence).skip(1)) {
        let code = block.split("```").next().unwrap();
        assert!(sources.contains(&squeeze(code)), "this is stale:\n{code}");
    }
    let scratch = Scratch::new();
    scratch.write("average.mysv", example("average.mysv"));
    for block in tutorial.split("```console\n").skip(1) {
        for step in block.split("```").next().unwrap().split("$ egret ").skip(1) {
            let (line, output) = step.split_once('\n').unwrap();
            assert_eq!(scratch.egret(line).succeeded(), output);
        }
    }
}

#[test]
fn a_driver_needs_only_the_facade() -> Result<(), Box<dyn std::error::Error>> {
    use egret::{codegen, dialects, egraph, ir, passes};
    use egret_frontends::Language;

    let source = ir::Source::new("average.mysv", &example("average.mysv"));
    let mut module = Language::Mysv.read(&source, dialects::registry())?;

    let (library, proofs) = (dialects::library(), dialects::proofs());
    let proved: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();
    passes::saturate(&mut module, &egraph::Engine::new(&library, &proved))?;

    let context = codegen::Context::create();
    let lowered = codegen::lower(&context, module)?;
    // SAFETY: the program only does arithmetic.
    let results = unsafe { codegen::run(&lowered, "main", &["255", "254"]) }?;
    assert_eq!(results[0].to_string(), "254");
    Ok(())
}
