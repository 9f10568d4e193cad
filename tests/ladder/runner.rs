//! `egret run` in the place of mlir-runner, and the calling conventions as C sees them.

use crate::common::{EGRET, Scratch, project_file};
use crate::ladder::upstream::RUNNER_LIBRARIES;

#[test]
fn the_options_of_mlir_runner_mean_the_same() {
    let text = "func.func private @half() -> f32 { %x = arith.constant -0.00125 : f32 return %x : f32 }
        func.func @count() -> i32 { %n = arith.constant -7 : i32 return %n : i32 }";
    let scratch = Scratch::new();
    let lowered = scratch.write("in.mlir", text).egret("opt in.mlir --passes lower-to-llvm").succeeded();
    for options in [
        ["-e", "half", "-entry-point-result=f32", "-O3"],
        ["--e=count", "--entry-point-result=i32", "--O1", &RUNNER_LIBRARIES],
    ] {
        let expected = scratch.pipe("mlir-runner-22", &options, lowered.as_bytes()).succeeded();
        for input in [text, &lowered] {
            assert_eq!(
                scratch.pipe(EGRET, &[&["run"], &options[..]].concat(), input.as_bytes()).succeeded(),
                expected
            );
        }
    }
    scratch.egret("run in.mlir -e half -entry-point-result=void").ended(2, &["--entry-point-result"]);
    assert_eq!(scratch.write("named.ll", &lowered).egret("run named.ll -e count").succeeded(), "-7\n");
}

#[test]
fn tensors_that_are_returned_are_printed_by_rows() {
    let text = "func.func @main(%n: index) -> (tensor<?x2xi16>, i32, tensor<f32>, tensor<3xi1>) {
          %all = arith.constant dense<[[1, -2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi16>
          %part = tensor.extract_slice %all[0, 1] [%n, 2] [2, 1] : tensor<3x3xi16> to tensor<?x2xi16>
          %seven = arith.constant 7 : i32
          %half = arith.constant dense<0.5> : tensor<f32>
          %bits = arith.constant dense<[true, false, true]> : tensor<3xi1>
          return %part, %seven, %half, %bits : tensor<?x2xi16>, i32, tensor<f32>, tensor<3xi1>
        }";
    let scratch = Scratch::new();
    for device in ["cpu", "interpreter"] {
        let run =
            |rows| scratch.write("in.mlir", text).egret(&format!("run in.mlir --device {device} {rows}"));
        assert_eq!(run(2).succeeded(), "[-2, 3]\n[8, 9]\n7\n[0.5]\n[1, 0, 1]\n");
        assert_eq!(run(0).succeeded(), "7\n[0.5]\n[1, 0, 1]\n");
    }
}

#[test]
fn tensors_and_memrefs_are_taken_as_arguments() {
    let text =
        "func.func @main(%t: tensor<?x2xi16>, %at: index, %m: memref<?xi16>) -> (tensor<?x2xi16>, i16) {
          %x = memref.load %m[%at] : memref<?xi16>
          %old = tensor.extract %t[%at, %at] : tensor<?x2xi16>
          memref.store %old, %m[%at] : memref<?xi16>
          %y = memref.load %m[%at] : memref<?xi16>
          %new = tensor.insert %x into %t[%at, %at] : tensor<?x2xi16>
          return %new, %y : tensor<?x2xi16>, i16
        }
        func.func @open(%t: tensor<?x?xf32>) { return }";
    let scratch = Scratch::new();
    scratch.write("in.mlir", text);
    for device in ["cpu", "interpreter"] {
        let run = |words| scratch.egret(&format!("run in.mlir --device {device} {words}"));
        assert_eq!(run("1,2,3,4 1 [8,-9]").succeeded(), "[1, 2]\n[3, -9]\n4\n");
        run("1,2").ended(2, &["in.mlir:1:1", "takes 3 arguments, but got 1"]);
        run("1,2,3 0 1").ended(2, &["argument 1 of `main`", "a multiple of 2 numbers"]);
        run("1,2 0 1.5").ended(2, &["argument 3 of `main`", "`1.5` is not a number of type `i16`"]);
        run("[[1,2],[3,4]] 0 1").ended(2, &["one list of numbers"]);
        run("-e open 1").ended(2, &["at most one `?`"]);
    }
}

#[test]
fn an_unranked_memref_outlives_its_stack_scope() {
    let text = "func.func @main(%n: index, %bit: i1) -> (index, i1) {
          %m = memref.alloc(%n) : memref<?xf32>
          %u = memref.alloca_scope -> memref<*xf32> {
            %c = memref.cast %m : memref<?xf32> to memref<*xf32>
            memref.alloca_scope.return %c : memref<*xf32>
          }
          %zero = arith.constant 0 : index
          %ones = arith.constant -1 : index
          %later = memref.alloca(%n) : memref<?xindex>
          affine.for %i = 0 to %n { affine.store %ones, %later[%i] : memref<?xindex> }
          %size = memref.dim %u, %zero : memref<*xf32>
          memref.dealloc %m : memref<?xf32>
          %power = math.ipowi %bit, %bit : i1
          return %size, %power : index, i1
        }";
    let scratch = Scratch::new();
    for device in ["cpu", "interpreter"] {
        let ran = scratch.write("in.mlir", text).egret(&format!("run in.mlir --device {device} 30 true"));
        assert_eq!(ran.succeeded(), "30\n1\n");
    }
}

#[test]
fn the_passes_of_the_tutorial_work_as_flags() {
    let (scratch, program) = (Scratch::new(), project_file("tests/ladder/affine-polynomial-product.mlir"));
    let text = std::fs::read_to_string(program).unwrap();
    let line = format!("opt in.mlir -{}", crate::ladder::TUTORIAL.replace(',', " -"));
    let lowered = scratch.write("in.mlir", &text).egret(&line).succeeded();
    assert_eq!(
        lowered.trim(),
        crate::ladder::transform("in.mlir", &text, crate::ladder::TUTORIAL).unwrap().trim()
    );
}

#[test]
fn c_calls_and_is_called_through_descriptors() {
    let text = "!line = memref<?xi32, strided<[?], offset: ?>>
        func.func private @tail(!line) -> !line attributes {llvm.emit_c_interface}
        func.func @second_and_rest(%all: !line) -> (i32, !line) attributes {llvm.emit_c_interface} {
          %c0 = arith.constant 0 : index
          %rest = call @tail(%all) : (!line) -> !line
          %second = memref.load %rest[%c0] : !line
          return %second, %rest : i32, !line
        }";
    let program = "typedef struct { int *allocated, *aligned; long offset, size, stride; } Line;
        typedef struct { int second; Line rest; } Both;
        void _mlir_ciface_second_and_rest(Both *, Line *);
        void _mlir_ciface_tail(Line *rest, Line *all) {
          *rest = *all, rest->offset += all->stride, rest->size--;
        }
        int main(void) {
          int data[] = {0, 1, 2, 30, 4, 5};
          Both both;
          _mlir_ciface_second_and_rest(&both, &(Line){data, data, 1, 3, 2});
          return both.second + both.rest.size;
        }";
    let scratch = Scratch::new();
    scratch.write("in.mlir", text).write("main.c", program).egret("compile in.mlir -o in.o").succeeded();
    scratch.run("clang-22", &["main.c", "in.o", "-o", "program"]).succeeded();
    scratch.run(scratch.path("program").to_str().unwrap(), &[]).ended(32, &[]);
}

#[test]
fn loops_give_their_stack_memory_back() {
    // Without that, each of the two ops would take more than the whole stack.
    let text = "func.func @main(%rounds: index) -> i8 {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %seven = arith.constant 7 : i8
          %all = memref.alloca() : memref<4xi8>
          %even = memref.subview %all[0] [2] [2] : memref<4xi8> to memref<2xi8, strided<[2]>>
          scf.for %i = %c0 to %rounds step %c1 {
            memref.alloca_scope {
              %pair = memref.alloca() {alignment = 256} : memref<2xi8>
              affine.for %j = 0 to 2 { memref.store %seven, %pair[%j] : memref<2xi8> }
              memref.copy %pair, %even : memref<2xi8> to memref<2xi8, strided<[2]>>
            }
            memref.copy %even, %even : memref<2xi8, strided<[2]>> to memref<2xi8, strided<[2]>>
          }
          %last = memref.load %even[%c1] : memref<2xi8, strided<[2]>>
          return %last : i8
        }";
    assert_eq!(Scratch::new().write("in.mlir", text).egret("run in.mlir 4000000").succeeded(), "7\n");
}

#[test]
fn a_failed_assertion_shows_its_message() {
    let text = "func.func @main(%holds: i1) { cf.assert %holds, \"it does not hold\" return }";
    let scratch = Scratch::new();
    scratch.write("in.mlir", text).egret("run in.mlir true").succeeded();
    let ran = scratch.egret("run in.mlir false");
    assert!(ran.status != Some(0) && ran.stderr.contains("assertion failed: it does not hold\n"), "{ran:?}");
}
