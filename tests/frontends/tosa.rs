//! Each op must be read, written and lowered as MLIR does it.

use crate::common::{EGRET, Scratch};
use crate::frontends::refuses;

/// An op, its operands, its attributes and its result. An operand is a type, which gets random elements
/// unless a value follows `=`, or a shape.
fn cases() -> Vec<String> {
    let each =
        |names: &str, rest: &str| names.split(' ').map(|name| format!("{name} | {rest}")).collect::<Vec<_>>();
    let window = "pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 2, 1>";
    let convolution = format!("{window}, dilation = array<i64: 1, 2>, acc_type");
    let nans = "3x3xf32=[[1.0,N,N],[N,N,N],[N,-0.0,0.0]]".replace('N', "0x7FC00000");
    [
        each("abs ceil floor cos sin erf exp tanh sigmoid reciprocal identity", "2x3xf32 | | 2x3xf32"),
        each("log rsqrt", "2xf32=[0.5,3.0] | | 2xf32"),
        each("pow", "2xf32=[0.5,3.0] 2xf32 | | 2xf32"),
        each("add sub maximum minimum", "2x1xf32 1x3xf32 | | 2x3xf32"),
        each("maximum minimum", "2xf32=[0x7FC00000,1.0] 2xf32=[2.0,0x7FC00000] | nan_mode = IGNORE | 2xf32"),
        each("add sub maximum minimum bitwise_and bitwise_or bitwise_xor", "2x3xi32 2x1xi32 | | 2x3xi32"),
        each("abs clz bitwise_not", "5xi32 | | 5xi32"),
        each("intdiv logical_left_shift logical_right_shift", "6xi32 1xi32=3 | | 6xi32"),
        each("arithmetic_right_shift", "4xi32 4xi32=[0,1,2,3] | round = true | 4xi32"),
        each("arithmetic_right_shift", "4xi32 4xi32=[0,1,2,3] | round = false | 4xi32"),
        each("equal greater greater_equal", "3xf32=[1.0,2.0,3.0] 1xf32=2.0 | | 3xi1"),
        each("equal greater greater_equal", "3xi32=[-1,2,3] 1xi32=2 | | 3xi1"),
        each(
            "logical_and logical_or logical_xor",
            "2x1xi1=[[true],[false]] 1x2xi1=[[true,false]] | | 2x2xi1",
        ),
        each("logical_not", "2xi1=[true,false] | | 2xi1"),
        each("select", "2x1xi1=[[true],[false]] 2x3xf32 1x3xf32 | | 2x3xf32"),
        each("mul", "2x3xf32 1x3xf32 1xi8=0 | | 2x3xf32"),
        each("mul", "8xi32 8xi32 1xi8=3 | | 8xi32"),
        each("mul", "8xi8 8xi8 1xi8=0 | | 8xi32"),
        each("negate", "3xi8=[-128,5,127] 1xi8=3 1xi8=-1 | | 3xi8"),
        each("negate", "3xf32 1xf32=0.0 1xf32=0.0 | | 3xf32"),
        each("clamp", "8xf32 | min_val = -1.5 : f32, max_val = 2.0 : f32 | 8xf32"),
        each("clamp", "8xi8 | min_val = -20 : i8, max_val = 30 : i8 | 8xi8"),
        each("cast", "6xf32=[0.5,1.5,-2.5,127.5,3.0e10,-3.0e10] | | 6xi8"),
        each("cast", "4xf32=[2.5,-0.7,3.0e10,-3.0e10] | | 4xi32"),
        each("cast", "4xi8 | | 4xf32"),
        each("cast", "4xi8 | | 4xi32"),
        each("cast", "2xi32=[0,256] | | 2xi1"),
        each("cast", "2xi1=[true,false] | | 2xi32"),
        each("reduce_sum reduce_product reduce_max reduce_min", "2x3x2xf32 | axis = 1 : i32 | 2x1x2xf32"),
        each("reduce_sum reduce_max reduce_min", "4xi32 | axis = 0 : i32 | 1xi32"),
        each("reduce_max", "3xf32=[1.0,0x7FC00000,2.0] | axis = 0 : i32, nan_mode = IGNORE | 1xf32"),
        each("reduce_all reduce_any", "2x2xi1=[[true,false],[true,true]] | axis = 0 : i32 | 1x2xi1"),
        each("argmax", "2x3x2xf32 | axis = 1 : i32 | 2x2xi32"),
        each("argmax", "2x3xi8=[[1,7,7],[-128,-128,-128]] | axis = 1 : i32 | 2xi32"),
        each("argmax", &format!("{nans} | axis = 1 : i32 | 3xi32")),
        each("argmax", &format!("{nans} | axis = 1 : i32, nan_mode = IGNORE | 3xi32")),
        each("transpose", "2x3x4xf32 | perms = array<i32: 2, 0, 1> | 4x2x3xf32"),
        each("reshape", "2x3x2xf32 3,-1 | | 3x4xf32"),
        each("slice", "3x4xf32 1,1 2,3 | | 2x3xf32"),
        each("pad", "2x2xf32 1,0,2,1 1xf32=9.0 | | 3x5xf32"),
        each("concat", "2x1xf32 2x3xf32 | axis = 1 : i32 | 2x4xf32"),
        each("matmul", "1x2x3xf32 1x3x4xf32 1xf32=0.0 1xf32=0.0 | | 1x2x4xf32"),
        each("matmul", "2x2x3xi8 2x3x2xi8 1xi8=3 1xi8=-2 | | 2x2x2xi32"),
        each("max_pool2d", &format!("1x5x3x2xf32 | kernel = array<i64: 2, 2>, {window} | 1x3x3x2xf32")),
        each(
            "conv2d",
            &format!("2x5x4x2xf32 3x2x2x2xf32 3xf32 1xf32=0.0 1xf32=0.0 | {convolution} = f32 | 2x3x3x3xf32"),
        ),
        each(
            "conv2d",
            &format!("1x5x4x2xi8 3x2x2x2xi8 1xi32 1xi8=5 1xi8=-3 | {convolution} = i32 | 1x3x3x3xi32"),
        ),
    ]
    .concat()
}

fn elements(ty: &str, random: &mut fastrand::Rng) -> String {
    match ty.split_once('x') {
        Some((size, rest)) => format!(
            "[{}]",
            (0..size.parse().unwrap()).map(|_| elements(rest, random)).collect::<Vec<_>>().join(", ")
        ),
        None if ty == "f32" => format!("{:?}", f32::from(random.i8(..)) / 32.0 + 0.015625),
        None => random.i8(..).to_string(),
    }
}

fn program() -> String {
    let (mut random, mut body, mut results) = (fastrand::Rng::with_seed(3), String::new(), Vec::new());
    for (number, case) in cases().iter().enumerate() {
        let [name, operands, attributes, result] = case.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{case}")
        };
        let operand = |(position, text): (usize, &str)| {
            let (name, count) = (format!("%v{number}_{position}"), text.split(',').count());
            if !text.contains('x') {
                body += &format!(
                    "{name} = tosa.const_shape {{values = dense<[{text}]> : tensor<{count}xindex>}} : () -> !tosa.shape<{count}>\n"
                );
                return (name, format!("!tosa.shape<{count}>"));
            }
            let (ty, values) = text
                .split_once('=')
                .map_or_else(|| (text, elements(text, &mut random)), |it| (it.0, it.1.into()));
            body += &format!(
                "{name} = \"tosa.const\"() <{{values = dense<{values}> : tensor<{ty}>}}> : () -> tensor<{ty}>\n"
            );
            (name, format!("tensor<{ty}>"))
        };
        let (names, types): (Vec<_>, Vec<_>) = operands.split(' ').enumerate().map(operand).unzip();
        let (names, types) = (names.join(", "), types.join(", "));
        body +=
            &format!("%r{number} = tosa.{name} {names} {{{attributes}}} : ({types}) -> tensor<{result}>\n");
        results.push((format!("%r{number}"), format!("tensor<{result}>")));
    }
    let (names, types): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    format!("func.func @main() -> ({0}) {{\n{body}return {1} : {0}\n}}", types.join(", "), names.join(", "))
}

#[test]
fn all_ops_agree_with_mlir() {
    let scratch = Scratch::new();
    scratch.write("in.mlir", program());
    let normal = |text: String| scratch.pipe("mlir-opt-22", &[], text.as_bytes()).succeeded();
    assert_eq!(normal(scratch.egret("opt in.mlir --passes=").succeeded()), normal(program()));

    let passes =
        "tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale},cse";
    let theirs = scratch
        .run("mlir-opt-22", &["in.mlir", &format!("--pass-pipeline=builtin.module(func.func({passes}))")])
        .succeeded();
    let ours = normal(scratch.egret("opt in.mlir -tosa-to-linalg").succeeded());
    assert!(!theirs.contains("tosa.") && !ours.contains("tosa."), "{theirs}");
    let bufferized =
        scratch.egret("opt in.mlir -tosa-to-linalg -linalg-bufferize -lower-to-llvm").succeeded();
    assert!(!bufferized.contains("tensor."));
    let [ours, theirs] = [ours, theirs]
        .map(|it| scratch.pipe(EGRET, &["run", "--device", "interpreter"], it.as_bytes()).succeeded());
    assert!(ours.lines().count() >= cases().len());
    assert_eq!(ours, theirs);
}

#[test]
fn ops_without_a_lowering_are_read_as_mlir_writes_them() {
    let text = "func.func @main(%a: tensor<1x4x4x2xf32>, %z: tensor<1xf32>, %x: i32, %y: i8, %u: tensor<*xf32>) {
      %ones = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
      %zeros = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
      %0 = tosa.avg_pool2d %a, %z, %z {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>,
        stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
      %1 = tosa.resize %a, %ones, %zeros, %zeros {mode = BILINEAR}
        : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x2xf32>
      %2 = tosa.apply_scale %x, %x, %y {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
      %3:2 = tosa.cast_to_block_scaled %u {block_size = BLOCK_SIZE_32}
        : (tensor<*xf32>) -> (tensor<*xf8E4M3FN>, tensor<*xf8E8M0FNU>)
      return
    }";
    let scratch = Scratch::new();
    let normal = |text: &str| scratch.pipe("mlir-opt-22", &[], text.as_bytes()).succeeded();
    assert_eq!(
        normal(&scratch.write("in.mlir", text).egret("opt in.mlir --passes=").succeeded()),
        normal(text)
    );
    scratch.egret("compile in.mlir").ended(2, &["in.mlir:4:12", "tosa.avg_pool2d"]);
}

#[test]
fn a_dynamic_size_of_one_is_repeated() {
    let text = "func.func @add(%a: tensor<?x2xf32>, %b: tensor<?x2xf32>) -> tensor<?xf32> {
      %sum = tosa.add %a, %b : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
      %rows = tosa.reduce_sum %sum {axis = 1 : i32} : (tensor<?x2xf32>) -> tensor<?x1xf32>
      %shape = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
      %flat = tosa.reshape %rows, %shape : (tensor<?x1xf32>, !tosa.shape<1>) -> tensor<?xf32>
      return %flat : tensor<?xf32>
    }
    func.func @main(%at: index) -> f32 {
      %one = arith.constant dense<[[10.0, 20.0]]> : tensor<1x2xf32>
      %two = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
      %a = tensor.cast %one : tensor<1x2xf32> to tensor<?x2xf32>
      %b = tensor.cast %two : tensor<2x2xf32> to tensor<?x2xf32>
      %r = call @add(%a, %b) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?xf32>
      %x = tensor.extract %r[%at] : tensor<?xf32>
      return %x : f32
    }";
    assert_eq!(crate::frontends::run(Scratch::new().write("in.mlir", text), "in.mlir 1"), "37.0\n");
}

#[test]
fn a_slice_of_minus_one_takes_the_rest() {
    let text = "func.func @rest(%a: tensor<?x3xi32>) -> tensor<?x2xi32> {
      %start = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
      %size = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
      %r = tosa.slice %a, %start, %size : (tensor<?x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x2xi32>
      return %r : tensor<?x2xi32>
    }
    func.func @main(%row: index, %column: index) -> (i32, index) {
      %all = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>
      %a = tensor.cast %all : tensor<3x3xi32> to tensor<?x3xi32>
      %r = call @rest(%a) : (tensor<?x3xi32>) -> tensor<?x2xi32>
      %x = tensor.extract %r[%row, %column] : tensor<?x2xi32>
      %rows = tensor.dim %r, %column : tensor<?x2xi32>
      return %x, %rows : i32, index
    }";
    assert_eq!(crate::frontends::run(Scratch::new().write("in.mlir", text), "in.mlir 1 0"), "8\n2\n");
}

#[test]
fn wrong_shapes_are_errors_at_their_op() {
    let case = |op: &str| {
        format!("func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) {{\n%r = tosa.{op}\nreturn }}")
    };
    refuses(
        "in.mlir",
        "tosa-to-linalg",
        &[
            (
                &case("add %a, %b : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x3xf32>"),
                "2:6",
                "cannot combine",
            ),
            (&case("exp %a : (tensor<2x3xf32>) -> tensor<3x2xf32>"), "2:6", "is declared to give"),
            (&case("clz %a : (tensor<2x3xf32>) -> tensor<2x3xf32>"), "2:6", "not defined on `f32`"),
            (&case("reduce_sum %a {axis = 2 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>"), "2:6", "`axis`"),
            (
                &case("transpose %a {perms = array<i32: 1, 1>} : (tensor<2x3xf32>) -> tensor<3x3xf32>"),
                "2:6",
                "each axis once",
            ),
        ],
    );
}
