//! Control flow, memory and atomics on Vulkan, against the interpreter.

use crate::common::Scratch;

/// The integers that a program gives on Vulkan, and in the interpreter.
pub fn on_both(program: &str) -> [Vec<i64>; 2] {
    let scratch = Scratch::new();
    scratch.write("p.mlir", program);
    ["vulkan --no-saturate", "interpreter"].map(|device| {
        let text = scratch.egret(&format!("run p.mlir --device {device}")).succeeded();
        let words = text.split(|c: char| c != '-' && !c.is_ascii_digit()).filter(|word| !word.is_empty());
        words.map(|word| word.parse().unwrap()).collect()
    })
}

#[test]
fn control_flow_and_memory_work_as_in_the_interpreter() {
    let [actual, expected] = on_both(include_str!("control.mlir"));
    assert_eq!(actual, expected);
    assert_eq!(actual.len(), 6 * 8);
}

#[test]
fn branches_work_as_in_the_interpreter() {
    let [actual, expected] = on_both(include_str!("branches.mlir"));
    assert_eq!((actual.len(), &actual), (8 * 4, &expected));
    let scratch = Scratch::new();
    scratch
        .write("p.mlir", include_str!("branches.mlir"))
        .egret("compile p.mlir --no-saturate -o k.spv")
        .succeeded();
    scratch.run("spirv-val", &["--target-env", "vulkan1.1", "k.spv"]).succeeded();

    let lowered =
        scratch.write("c.mlir", include_str!("control.mlir")).egret("opt c.mlir --passes convert-scf-to-cf");
    let [actual, expected] = on_both(&lowered.succeeded());
    assert_eq!(actual, expected);
}

/// 24 threads update three neighbouring elements. All orders give one result, since the floats are powers of two.
fn atomics(ty: &str, kinds: &str) -> String {
    let (count, is_float) = (kinds.split(' ').count(), ty.starts_with('f'));
    let (buffer, result) = (format!("memref<{count}x6x{ty}>"), format!("{count}x6xi64"));
    let shared = format!("memref<{count}x3x{ty}, #gpu.address_space<workgroup>>");
    let (from, to) = if is_float { ("sitofp", "fptosi") } else { ("trunci", "extsi") };
    let convert = |name, value, from: &str, to: &str| match from == to {
        true => format!("arith.ori {value}, {value} : i64"),
        false => format!("arith.{name} {value} : {from} to {to}"),
    };
    let update = |(row, kind)| {
        format!(
            "%row{row} = arith.constant {row} : index
            %g{row} = memref.atomic_rmw {kind} %value, %data[%row{row}, %place] : ({ty}, {buffer}) -> {ty}
            %s{row} = memref.atomic_rmw {kind} %value, %shared[%row{row}, %place] : ({ty}, {shared}) -> {ty}\n"
        )
    };
    let updates: String = kinds.split(' ').enumerate().map(update).collect();
    let (start, value) = (convert(from, "%three", "i64", ty), convert(from, "%number", "i64", ty));
    let widened = convert(to, "%element", ty, "i64");
    format!(
        "func.func @main() -> tensor<{result}> {{
          %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c3 = arith.constant 3 : index
          %c6 = arith.constant 6 : index  %c24 = arith.constant 24 : index  %rows = arith.constant {count} : index
          %three = arith.constant 3 : i64
          %start = {start}
          %data = memref.alloc() : {buffer}
          scf.for %r = %c0 to %rows step %c1 {{
            scf.for %c = %c0 to %c6 step %c1 {{ memref.store %start, %data[%r, %c] : {buffer} }}
          }}
          gpu.launch blocks(%i, %j, %k) in (%gx = %c1, %gy = %c1, %gz = %c1)
                     threads(%x, %y, %z) in (%bx = %c24, %by = %c1, %bz = %c1) workgroup(%shared : {shared}) {{
            %place = arith.remui %x, %c3 : index
            %leads = arith.cmpi ult, %x, %c3 : index
            scf.if %leads {{
              scf.for %r = %c0 to %rows step %c1 {{ memref.store %start, %shared[%r, %x] : {shared} }}
            }}
            gpu.barrier
            %choices = arith.constant dense<[1, -2, 1, 4, -1]> : vector<5xi64>
            %c5 = arith.constant 5 : index
            %choice = arith.remui %x, %c5 : index
            %number = vector.extract %choices[%choice] : i64 from vector<5xi64>
            %value = {value}
            {updates}
            gpu.barrier
            scf.if %leads {{
              %column = arith.addi %x, %c3 : index
              scf.for %r = %c0 to %rows step %c1 {{
                %found = memref.load %shared[%r, %x] : {shared}
                memref.store %found, %data[%r, %column] : {buffer}
              }}
            }}
            gpu.terminator
          }}
          %all = tensor.generate {{
          ^bb0(%r: index, %c: index):
            %element = memref.load %data[%r, %c] : {buffer}
            %wide = {widened}
            tensor.yield %wide : i64
          }} : tensor<{result}>
          return %all : tensor<{result}>
        }}"
    )
}

#[test]
fn atomics_lose_no_update() {
    let (on_integers, on_floats) =
        ("addi muli andi ori xori maxs maxu mins minu", "addf mulf maximumf minnumf");
    let cases = [
        ("i8", "addi maxs minu"),
        ("i32", on_integers),
        ("i64", "addi muli mins"),
        ("f32", on_floats),
        ("f64", "addf"),
    ];
    for (ty, kinds) in cases {
        let [actual, expected] = on_both(&atomics(ty, kinds));
        assert_eq!((actual.len(), &actual), (6 * kinds.split(' ').count(), &expected), "{ty}");
    }
}

/// Mesa's software driver ends long loops early. That must be an error, and on any other device the sum is right.
#[test]
fn a_loop_is_never_cut_short_in_silence() {
    let scratch = Scratch::new();
    scratch.write("p.mlir", include_str!("long_loop.mlir"));
    assert_eq!(scratch.egret("run p.mlir --device vulkan --no-saturate 60000").succeeded(), "1799970000\n");
    let long = scratch.egret("run p.mlir --device vulkan --no-saturate 70000");
    if long.stdout != "2449965000\n" {
        long.ended(2, &["65,535"]);
    }
}
