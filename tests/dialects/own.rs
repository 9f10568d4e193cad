//! A dialect in a file, through the command.

use egret_dialects::{definitions, load_dialect, registry};
use egret_ir::{Module, Source};

use crate::common::{Scratch, project_file};

/// A folder with `NAME.rules` and `NAME.mlir`, as `d.rules` and `in.mlir`.
fn with(name: &str) -> Scratch {
    let scratch = Scratch::new();
    for (copy, extension) in [("d.rules", "rules"), ("in.mlir", "mlir")] {
        scratch.write(copy, std::fs::read(project_file(&format!("{name}.{extension}"))).unwrap());
    }
    scratch
}

#[test]
fn leaky_relu_is_lowered_to_compare_and_select_by_a_proved_rule() {
    let scratch = with("examples/dialects/nn");
    assert!(scratch.egret("verify d.rules").succeeded().contains("proved  lower-leaky-relu"));
    let saturated = scratch.egret("opt in.mlir --dialect d.rules --validate");
    let text = saturated.stdout;
    assert_eq!((text.matches("nn.leaky_relu").count(), text.matches("nn.relu").count()), (2, 1), "{text}");

    let lowered = scratch.egret("opt in.mlir --dialect d.rules --passes apply-lowerings").succeeded();
    assert!(
        !lowered.contains("nn.") && lowered.contains("arith.cmpf olt") && lowered.contains("arith.select")
    );
    scratch.pipe("mlir-opt-22", &[], lowered.as_bytes()).succeeded();

    scratch.write(
        "scalar.mlir",
        "func.func @main(%x: f32) -> f32 { %y = nn.leaky_relu %x alpha 0.25 : f32 return %y : f32 }",
    );
    for device in ["cpu", "interpreter"] {
        let line = format!("run scalar.mlir --dialect d.rules --device {device} -- -3.0");
        assert_eq!(scratch.egret(&line).succeeded(), "-0.75\n");
    }
    assert_eq!(
        scratch.egret("run in.mlir --dialect d.rules --device interpreter").succeeded(),
        "-1.5\n7.0\n"
    );
}

#[test]
fn a_wrong_lowering_is_refuted_and_nothing_is_written() {
    let scratch = with("examples/dialects/nn");
    let right = String::from_utf8(scratch.read("d.rules")).unwrap();
    // It differs only at a zero, whose sign a negative alpha would flip.
    let wrong = right.replace("(select (folt ?x 0.0) (fmul", "(select (fole ?x 0.0) (fmul");
    scratch.write("d.rules", wrong);
    let ran = scratch.egret("opt in.mlir --dialect d.rules --passes apply-lowerings -o out.mlir");
    ran.ended(1, &["lower-leaky-relu", "?x"]);
    assert!(!scratch.path("out.mlir").exists());
}

#[test]
fn types_and_attributes_are_lowered_by_templates() {
    assert_eq!(with("examples/dialects/fixed").egret("run in.mlir --dialect d.rules").succeeded(), "1.75\n");
}

#[test]
fn generic_passes_go_by_traits_and_interfaces() {
    let scratch = with("tests/dialects/machine");
    let text =
        scratch.egret("opt in.mlir --dialect d.rules --passes inline,loop-invariant-code-motion,saturate");
    let text = text.succeeded();
    let counts =
        ["vm.func", "vm.call", "vm.jump", "vm.new", "vm.mean", "vm.set"].map(|op| text.matches(op).count());
    assert_eq!(counts, [1, 0, 0, 1, 1, 2], "{text}");
    assert_eq!(scratch.egret("run in.mlir --dialect d.rules 4").succeeded(), "7\n");

    let repeated = "func.func @f(%cell: !vm.cell<i32>, %n: i32, %x: i32) {
        vm.repeat %n {
          %mean = vm.mean %n, %x
          %old = vm.get %cell : !vm.cell<i32>
          %new = vm.mean %old, %mean
          vm.set %cell, %new : !vm.cell<i32>
        }
        return
      }";
    let text =
        scratch.write("in.mlir", repeated).egret("opt in.mlir --dialect d.rules -loop-invariant-code-motion");
    let text = text.succeeded();
    let (before, inside) = text.split_once("vm.repeat").unwrap();
    assert!(before.contains("vm.mean") && inside.contains("vm.get") && inside.contains("vm.mean"), "{text}");
}

#[test]
fn its_page_shows_a_summary_as_text() {
    let page = with("tests/dialects/machine").egret("dialects doc vm --dialect d.rules").succeeded();
    for part in
        [r"A \<small\> machine \| of \*tests\*.", "## `!vm.cell<content>`", "(defop vm.mean", "not proved"]
    {
        assert!(page.contains(part), "{part}\n{page}");
    }
}

#[test]
fn a_misused_op_is_an_error_at_its_line() {
    let (mut registry, mut library) = (registry().clone(), definitions());
    let more = "(op vm.any :results ((output any)) :attributes ((value any)) :traits (pure constant-like))";
    let file = Source::new("machine.rules", &[include_str!("machine.rules"), more].concat());
    load_dialect(&file, &mut registry, &mut library).unwrap();
    for (line, wanted) in [
        ("%r = vm.new : i32", "!vm.cell"),
        ("%r = vm.new : !vm.cell<3>", "needs a type as its `content`"),
        ("%r = memref.alloc() : memref<!vm.box>", "has no `!vm.box`"),
        ("%r = vm.number 1.0 : f32", "integer"),
        (r#"%r = "vm.any"() {value = 1 : i64} : () -> i32"#, "of its result's type"),
        ("%r = vm.call @f(%x) : (i32) -> i32", "needs results of type ()"),
        ("vm.call @g() : () -> ()", "to name a function"),
        ("vm.repeat %x { vm.return }", "vm.again"),
    ] {
        let source = Source::new("in.mlir", &format!("func.func @f(%x: i32) {{\n{line}\nreturn }}"));
        let error = match Module::parse(&source, &registry) {
            Ok(module) => module.verify().expect_err(line).as_slice()[0].clone(),
            Err(error) => error,
        };
        assert!(
            error.message().contains(wanted) && error.line_and_column().unwrap().0 == 2,
            "{line}\n{error}"
        );
    }
}

/// `^` stands before what the error must point at.
const BAD: [(&str, &str); 17] = [
    ("(dialect ^arith)", "already a dialect"),
    ("(op ^e.x)", "no `(dialect e)`"),
    ("^(op d.x", "never closed"),
    ("(op d.x) (op ^d.x)", "already declared"),
    ("(op d.x ^:operand ((a i32)))", "expected one of"),
    ("(op d.x :operands ((a ^i33x)))", "is no type"),
    ("(op d.x :traits (^puer))", "did you mean `pure`"),
    ("(op d.x :traits ^(commutative))", "two operands"),
    ("(op d.x :traits ^(symbol-table))", "one region"),
    ("(op d.x :jumps ^cf.br)", "`function-like`"),
    ("(op d.x :operands ((a any)) :format ^\"$a attr-dict\")", "does not tell the type of `a`"),
    ("(op d.x :attributes ((n i8 :default ^300)))", "out of range"),
    ("(op d.x :effects ((read ^p)))", "name of an operand"),
    ("(type d.t :parameters ((n (range 3 ^1))))", "empty"),
    ("(type d.t :lowers-to ^\"$n\")", "no parameter"),
    ("(template ^d.x \"return\")", "no `(op d.x"),
    ("(op ^d.x :results ((r i32))) (defop d.x ((a ?t)) -> ?t :value a)", "must have 1 operand"),
];

#[test]
fn a_bad_file_gets_an_error_at_its_place() {
    let definitions = definitions();
    for (marked, wanted) in BAD {
        let source = Source::new("d.rules", &format!("(dialect d)\n{}", marked.replace('^', "")));
        let errors =
            load_dialect(&source, &mut registry().clone(), &mut definitions.clone()).expect_err(marked);
        let (error, column) = (&errors.as_slice()[0], marked.find('^').unwrap() + 1);
        assert!(error.message().contains(wanted) && error.line_and_column() == Some((2, column)), "{error}");
    }
}
