use crate::common::Scratch;
use crate::frontends::{example, refuses, run};

#[test]
fn the_example_loses_its_transposes_and_runs() {
    let scratch = Scratch::new();
    scratch.write("in.toy", example("scale.toy"));
    assert!(scratch.egret("opt in.toy --emit ast").succeeded().contains("    VarDecl weights<2, 3> @8:7\n"));
    let raw = scratch.egret("opt in.toy --passes=").succeeded();
    assert_eq!(scratch.write("raw.mlir", &raw).egret("opt raw.mlir --passes=").succeeded(), raw);
    let optimised = scratch.egret("opt raw.mlir").succeeded();
    assert!(
        ["transpose", "reshape", "call", "*"].iter().all(|it| raw.contains(it) && !optimised.contains(it)),
        "{optimised}"
    );
    let expected = "10.000000 20.000000 30.000000 \n2.000000 2.500000 3.000000 \n";
    assert_eq!(run(&scratch, "in.toy"), expected);

    scratch.egret("opt in.toy -convert-toy-to-linalg -o linalg.mlir").succeeded();
    scratch.run("mlir-opt-22", &["linalg.mlir"]).succeeded();
    let ladder = "-convert-toy-to-linalg -linalg-bufferize -convert-linalg-to-affine-loops -lower-affine \
        -convert-scf-to-cf -convert-cf-to-llvm -convert-memref-to-llvm -convert-arith-to-llvm \
        -convert-func-to-llvm -reconcile-unrealized-casts";
    scratch.egret(&format!("opt raw.mlir {ladder} -o out.ll")).succeeded();
    assert_eq!(scratch.egret("run out.ll --no-saturate -entry-point-result=void").succeeded(), expected);
}

#[test]
fn a_compiled_program_ends_with_the_status_zero() {
    let scratch = Scratch::new();
    let plain = "llvm.func @putchar(i32) -> i32
        func.func @main() { %c = arith.constant 49 : i32 %r = llvm.call @putchar(%c) : (i32) -> i32 return }";
    for (name, text, output) in [
        ("in.toy", "def main() { print(1); }", "out.ll"),
        ("in.toy", "def main() { print(1); return [[1, 2], [3, 4]]; }", "out.o"),
        ("in.mlir", plain, "out.o"),
    ] {
        scratch.write(name, text).egret(&format!("compile {name} -o {output}")).succeeded();
        scratch.run("clang-22", &[output, "-o", "program"]).succeeded();
        assert!(scratch.run(scratch.path("program").to_str().unwrap(), &[]).succeeded().starts_with('1'));
    }
}

#[test]
fn structs_numbers_and_three_axes() {
    let program = "struct Pair { var left; var right; }
        struct Box { Pair pair; var scale; }
        def gap(Box box) { return (box.pair.left - box.pair.right) * box.scale; }
        def main() {
          Box box = {{[5, 7], [1, -1]}, 0.5};
          print(gap(box));
          var filled<1, 2> = 3;
          print(filled + 1);
          var cube<2, 1, 2> = [1, 2, 3, 4];
          var flat<4> = transpose(cube);
          print(flat);
          print(2 * 3 + 1);
        }";
    let output = run(Scratch::new().write("in.toy", program), "in.toy").replace("00000 ", "");
    assert_eq!(output.replace(".0", " "), "2 4 \n4 4 \n1 3 2 4 \n7 \n");
}

#[test]
fn random_programs_print_the_same_with_and_without_the_rules() {
    let (mut random, mut body) = (fastrand::Rng::with_seed(7), String::new());
    let mut shapes = vec![[2, 3], [3, 2]];
    for new in 2..120 {
        let a = random.usize(new - new.min(4)..new);
        let alike: Vec<usize> = (0..new).filter(|&it| shapes[it] == shapes[a]).collect();
        let (b, [rows, columns]) = (alike[random.usize(..alike.len())], shapes[a]);
        let (text, shape) = match random.u8(..5) {
            0 => (format!("= transpose(v{a})"), [columns, rows]),
            1 => (format!("= transpose(v{a}) - transpose(v{b}) * 0.5"), [columns, rows]),
            2 => (format!("= transpose(transpose(v{a}) + transpose(v{b}))"), [rows, columns]),
            3 => (format!("<{columns}, {rows}> = v{a}"), [columns, rows]),
            _ => (format!("<{rows}, {columns}> = v{a}"), [rows, columns]),
        };
        body += &format!(
            "var v{new} {text};\n{}",
            if new % 7 == 0 { format!("print(v{new});") } else { String::new() }
        );
        shapes.push(shape);
    }
    let scratch = Scratch::new();
    scratch.write(
        "in.toy",
        format!("def main() {{ var v0 = [[1, 2, 3], [5, 7, 11]]; var v1 = transpose(v0 * v0);\n{body} }}"),
    );
    let [before, after] = ["toy-infer-shapes", "saturate"].map(|pass| {
        let text = scratch.egret(&format!("opt in.toy --passes={pass} -o out.mlir")).succeeded()
            + &String::from_utf8(scratch.read("out.mlir")).unwrap();
        (text.matches("transpose").count(), scratch.egret("run out.mlir --device interpreter").succeeded())
    });
    assert!(after.0 < before.0 / 2, "{} of {} transposes stay", after.0, before.0);
    assert_eq!(before.1, after.1);
}

#[test]
fn other_spellings_are_read() {
    let text = r#"toy.func @f(%a: tensor<1x4xf64>, %b: tensor<4x1xf64>) -> tensor<*xf64> {
      %t = toy.transpose(%a) {mapping = [1, 0]} : tensor<1x4xf64> -> tensor<4x1xf64>
      %u = "toy.transpose"(%t) {inplace = true} : (tensor<4x1xf64>) -> tensor<1x4xf64>
      %k = "toy.constant"() {value = dense<2.0> : tensor<1x4xf64>} : () -> tensor<1x4xf64>
      %p = toy.mul(%u, %k) : tensor<1x4xf64>
      %c = toy.cast(%p) : tensor<1x4xf64> to tensor<*xf64>
      toy.return %c : tensor<*xf64>
    }"#;
    let scratch = Scratch::new();
    assert!(
        scratch
            .write("in.mlir", text)
            .egret("opt in.mlir")
            .succeeded()
            .contains("toy.mul %arg0, %0 : tensor<1x4xf64>")
    );
    refuses(
        "in.mlir",
        "",
        &[(
            &text.replace("to tensor<*xf64>", "to tensor<2x3xf64>").replace('*', "2x3"),
            "6:12",
            "cannot change the shape",
        )],
    );
}

#[test]
fn errors_have_their_place() {
    let doubling: String =
        (0..40).map(|it| format!("def f{it}(x) {{ return f{0}(x) + f{0}(x); }}\n", it + 1)).collect();
    refuses(
        "in.toy",
        "convert-toy-to-linalg",
        &[
            ("def main() { print(a); }", "1:20", "no variable `a`"),
            ("def main() { var a = 1; var a = 2; }", "1:29", "already defined"),
            ("def main() { var a = [[1, 2], [3]]; }", "1:31", "another shape"),
            ("def main() { var a<2, 2> = [1, 2, 3]; }", "1:18", "needs 4 elements"),
            (
                "def f(a) {\n return a * transpose(a); }\ndef main() { print(f([[1, 2]])); }",
                "2:11",
                "one shape",
            ),
            ("def f(a) { return f(a); } def main() { f(1); }", "1:19", "recursive"),
            ("def main() { print(print(1)); }", "1:20", "returns nothing"),
            ("def main() { print(1, 2) }", "1:26", "expected `;`"),
            (&format!("def main() {{ var a<{}1> = 1; }}", "1, ".repeat(9999)), "1:18", "64 axes"),
            ("def f(a) { return a + a; }", "1:21", "rank"),
            (&format!("def main() {{ print({}", "(".repeat(9999)), "1:", "nests"),
            (
                &format!("{doubling} def f40(x) {{ return x; }} def main() {{ f0(1); }}"),
                "",
                "inlining takes more",
            ),
        ],
    );
}
